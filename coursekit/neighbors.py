"""Instance-based classification: keep the training rows, and let the nearest ones vote."""

from typing import Any, Self

import numpy as np

from coursekit.base import Classifier
from coursekit.numerics import blocks
from coursekit.validation import (
    Array,
    Data,
    as_classes,
    as_labels,
    as_matrix,
    check_count,
    checked,
    same_length,
)

DISTANCES_AT_ONCE = 2**22  # queries go in batches, so memory does not grow with their number
LARGEST_GROUP = 32  # of rows that the shortlist can rule out together


def _check_search(X: Data, labels: Data, queries: Data, k: int) -> dict[str, Any]:
    X, labels, queries = as_matrix(X), as_labels(labels, "labels"), as_matrix(queries, "queries")
    k = check_count(k, "k", 1, same_length(X=X, labels=labels))
    if labels.dtype.kind not in "biuf" or labels.min() < 0 or (labels % 1).any():
        raise ValueError("labels must be 0, 1, 2, …; KNearestNeighbors takes any labels")
    if X.shape[1] != queries.shape[1]:
        raise ValueError(f"X has {X.shape[1]} columns, but queries has {queries.shape[1]}")
    X, queries = _in_safe_units(X, queries)
    return {"X": X, "labels": labels.astype(int), "queries": queries, "k": k}


@checked(_check_search)
def neighbor_shares(X: Array, labels: Array, queries: Array, k: int) -> Array:
    """Each class's share of the k rows of X nearest to each query: queries × classes.

    Labels are 0, 1, 2, …. Of rows that are equally far, the earlier counts as nearer.

    >>> neighbor_shares([[1], [2], [4], [7], [8]], [0, 0, 1, 1, 1], [[3.2]], k=3).round(2)
    array([[0.67, 0.33]])
    """
    shares = []
    for x in queries:
        distances = np.linalg.norm(X - x, axis=1)
        nearest = np.argsort(distances, stable=True)[:k]
        shares.append([np.mean(labels[nearest] == c) for c in range(labels.max() + 1)])
    return np.array(shares)


class KNearestNeighbors(Classifier):
    """The commonest class among the k nearest rows, by Euclidean distance. Standardise first.

    This is `neighbor_shares` made fast, except that rows which tie for the last places share them,
    so the order of the rows does not matter. A tied vote goes to the class that is first in order.
    """

    def __init__(self, k: int = 5) -> None:
        self.k = k

    def fit(self, X: Data, y: Data) -> Self:
        X, (self.classes_, self.labels_) = self._training_matrix(X), as_classes(y)
        n = same_length(X=X, y=self.labels_)
        check_count(self.k, f"With n_samples = {n}, k", 1, n)
        self.X_ = X.copy()
        return self

    def predict_proba(self, X: Data) -> Array:
        queries = self._query_matrix(X)
        k = check_count(self.k, "k", 1, len(self.X_))
        search = _Search(*_in_safe_units(self.X_, queries), k)
        votes = np.zeros((len(queries), len(self.classes_)))
        for batch in blocks(len(queries), len(self.X_), size=DISTANCES_AT_ONCE):
            distances, rows = search.candidates(batch)
            votes[batch] = _votes(distances, self.labels_[rows], k, len(self.classes_))
        return votes / votes.sum(axis=1, keepdims=True)


def _votes(distances: Array, labels: Array, k: int, n_classes: int) -> Array:
    """Each class's votes, from a row of candidates' distances and labels for each query."""
    radius = np.partition(distances, k - 1, axis=1)[:, k - 1, None]  # as far as the kth nearest
    cells = labels + n_classes * np.arange(len(distances))[:, None]
    inside, on_edge = (
        np.bincount(cells[chosen], minlength=len(cells) * n_classes).reshape(-1, n_classes)
        for chosen in (distances < radius, distances == radius)
    )
    places_left = k - inside.sum(axis=1, keepdims=True)
    return inside + on_edge * places_left / on_edge.sum(axis=1, keepdims=True)


def _in_safe_units(X: Array, queries: Array, power: int = 490) -> tuple[Array, Array]:
    """Both, scaled exactly to just under 2^power, where squares neither overflow nor vanish."""
    _, largest = np.frexp(max(X.max(), -X.min(), queries.max(), -queries.min()))
    return np.ldexp(X, power - largest), np.ldexp(queries, power - largest)


class _Search:
    """Rough distances, from one float32 matrix product, rule out most rows. The rest are measured.

    With rows measured from a centre, the product gives ‖x − q‖² to within e(‖x‖² + ‖q‖²). Taking
    that much off makes it a lower bound L. Since ‖x‖² ≤ 2‖q‖² + 2‖x − q‖², the distance is also at
    most (L + 6e‖q‖²) / (1 − 4e). So no row that could be among the nearest, or tie, is lost.
    """

    def __init__(self, X: Array, queries: Array, k: int) -> None:
        self.X, self.queries, self.k, (n, d) = X, queries, k, X.shape
        self.error = (2 * d + 16) * float(np.finfo(np.float32).eps)
        self.group = int(np.clip(np.sqrt(n / k) / 2, 1, LARGEST_GROUP))
        centre = np.median(X[:: 1 + n // 256], axis=0)
        x, q = _in_safe_units(X - centre, queries - centre, 40)
        x_squares, self.q_squares = np.einsum("ij,ij->i", x, x), np.einsum("ij,ij->i", q, q)
        # (x, ‖x‖², 1) · (−2q, 1, ‖q‖²) = ‖x − q‖². Endlessly distant rows fill the last groups.
        self.left = np.zeros((n + -n % self.group, d + 2), np.float32)
        self.left[:n, :d], self.left[:n, d], self.left[:, -1] = x, (1 - self.error) * x_squares, 1
        self.left[n:, d] = 2.0**126
        self.right = np.column_stack(
            [-2 * q, np.ones(len(q)), (1 - self.error) * self.q_squares]
        ).astype(np.float32)

    def candidates(self, batch: Array) -> tuple[Array, Array]:
        """Exact squared distances from these queries, and to which rows. Spare places hold ∞."""
        from scipy.spatial.distance import cdist

        queries, (n, d) = self.queries[batch], self.X.shape
        if (shortlist := self._shortlist(batch)) is None:
            return cdist(queries, self.X, "sqeuclidean"), np.arange(n)
        query, row = shortlist
        counts = np.bincount(query)
        place = np.arange(len(query)) - (np.cumsum(counts) - counts)[query]
        distances = np.full((len(batch), counts.max()), np.inf)
        rows = np.zeros(distances.shape, int)
        rows[query, place] = row
        for pairs in blocks(len(query), d, size=2**16):
            gaps = self.X[row[pairs]] - queries[query[pairs]]
            squares = cdist(gaps, np.zeros((1, d)), "sqeuclidean")  # rounded as it is above
            distances[query[pairs], place[pairs]] = squares[:, 0]
        return distances, rows

    def _shortlist(self, batch: Array) -> tuple[Array, Array] | None:
        """(query, row) pairs in order of query, or None if measuring every row is less work."""
        most = len(batch) * len(self.X) / 16
        if len(batch) * self.k > most or self.error > 0.1:
            return None
        lower = (self.left @ self.right[batch].T).reshape(self.group, -1, len(batch))
        least = lower.min(axis=0).T.copy()  # queries × groups
        # k groups each have a row within `reach`, so the kth nearest row is within it too.
        kth = np.partition(least, self.k - 1, axis=1)[:, self.k - 1]
        reach = (kth + 6 * self.error * self.q_squares[batch]) / (1 - 4 * self.error)
        reach += 2.0**-100  # more than float32 loses by underflow
        query, group = np.nonzero(least <= reach[:, None])
        pair, member = np.nonzero(reach[query, None] >= lower[:, group, query].T)
        return (query[pair], member * least.shape[1] + group[pair]) if len(pair) <= most else None
