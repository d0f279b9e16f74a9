"""Instance-based classification: keep the training rows, and let the nearest ones vote."""

from typing import Self

import numpy as np

from coursekit.base import Classifier
from coursekit.validation import Array, Data, as_labels, check_count, same_length

DISTANCES_AT_ONCE = 2**19  # queries go in batches, so memory does not grow with their number


def neighbor_shares(X: Array, labels: Array, queries: Array, k: int) -> Array:
    """Each class's share of the k rows of X nearest to each query. Labels are 0, 1, 2, ….

    Rows that tie for the last places share them, so the order of the rows does not matter.

    >>> neighbor_shares(np.array([[0], [1], [5]]), np.array([0, 1, 1]), np.array([[0]]), k=2)
    array([[0.5, 0.5]])
    """
    from scipy.spatial.distance import cdist

    distances = cdist(queries, X, "sqeuclidean")  # queries × rows
    radius = np.partition(distances, k - 1, axis=1)[:, k - 1]  # as far as the kth nearest
    query, row = np.nonzero(distances <= radius[:, None])
    on_edge = distances[query, row] == radius[query]
    places_left = k - np.bincount(query, ~on_edge)
    vote = np.where(on_edge, (places_left / np.bincount(query, on_edge))[query], 1)
    votes = np.zeros((len(queries), labels.max() + 1))
    np.add.at(votes, (query, labels[row]), vote)
    return votes / votes.sum(axis=1, keepdims=True)


class KNearestNeighbors(Classifier):
    """The commonest class among the k nearest rows, by Euclidean distance. Standardise first.

    A tied vote goes to the class that is first in order.
    """

    def __init__(self, k: int = 5) -> None:
        self.k = k

    def fit(self, X: Data, y: Data) -> Self:
        X, y = self._training_matrix(X), as_labels(y)
        check_count(self.k, "k", 1, same_length(X=X, y=y))
        self.X_ = X.copy()
        self.classes_, self.labels_ = np.unique(y, return_inverse=True)
        return self

    def predict_proba(self, X: Data) -> Array:
        X = self._query_matrix(X)
        size = max(1, DISTANCES_AT_ONCE // len(self.X_))
        batches = (X[start : start + size] for start in range(0, len(X), size))
        return np.vstack([neighbor_shares(self.X_, self.labels_, b, self.k) for b in batches])

    def predict(self, X: Data) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
