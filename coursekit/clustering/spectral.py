"""Cutting a graph into clusters, by the eigenvectors of its Laplacian."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import aslinearoperator

from coursekit.base import Estimator, warn
from coursekit.clustering.kmeans import KMeans
from coursekit.graphs import as_graph, laplacian, neighbor_graph, top_eigenvectors
from coursekit.validation import Array, Data, Matrix, Seed, check_choice, check_count


def spectral_embedding(W: Data, k: int, *, seed: Seed = 0) -> tuple[Array, Array]:
    """The k smallest μ in Lf = μDf, and their vectors f as columns: the relaxed normalised cut.

    Each separate piece of the graph gives μ = 0 and an f that marks it, the largest piece first.

    >>> spectral_embedding([[0, 1, 0], [1, 0, 1], [0, 1, 0]], 3)[0].round(6)
    array([0., 1., 2.])
    """
    W = as_graph(W, name="W")
    k = check_count(k, "k", 1, W.shape[0])
    degrees = W.sum(axis=1)
    root = np.sqrt(np.where(degrees > 0, degrees, 1))
    # With u = D^½ f, the problem is D^−½ L D^−½ u = μu.
    U = _piece_vectors(W, root, k)
    values = np.zeros(U.shape[1])
    if len(values) < k:
        # Lanczos can miss a repeated eigenvalue, so the known zeros are moved out of its way.
        known = aslinearoperator(U) @ aslinearoperator(U.T)
        flipped = aslinearoperator(2 * sparse.eye_array(len(U)) - laplacian(W, "normalized"))
        highest, others = top_eigenvectors(flipped - 3 * known, k - len(values), seed=seed)
        values, U = np.append(values, 2 - highest), np.hstack([U, others])
    return values, U / root[:, None]


def _piece_vectors(W: Matrix, root: Array, k: int) -> Array:
    _, piece = connected_components(W, directed=False)
    largest = np.argsort(-np.bincount(piece), kind="stable")[:k]
    U = root[:, None] * (piece[:, None] == largest)
    return U / np.linalg.norm(U, axis=0)


class SpectralClustering(Estimator):
    """k-means on the `spectral_embedding` of a graph that links each row to its nearest.

    With `metric="precomputed"`, X is the graph itself. It learns `graph_`, `eigenvalues_`,
    `embedding_` and `labels_`, and has no rule for new rows.
    """

    _estimator_type = "clusterer"
    _accepts_sparse = True

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        n_neighbors: int = 10,
        metric: str = "euclidean",
        seed: Seed = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.seed = seed

    def fit(self, X: Data, y: Data = None) -> Self:
        check_choice(self.metric, "metric", ["euclidean", "cosine", "precomputed"])
        X = self._training_matrix(X)
        if X.shape[0] < 2:
            raise ValueError("X must have at least two rows, because one sample has no neighbours")
        k = check_count(self.n_clusters, "n_clusters", 1, X.shape[0])
        if self.metric == "precomputed":
            self.graph_ = as_graph(X, name="X")
        else:
            self.graph_ = neighbor_graph(X, self.n_neighbors, metric=self.metric)
        if (pieces := connected_components(self.graph_, directed=False)[0]) > k:
            warn(
                f"The graph falls into {pieces} pieces, so many splits into {k} clusters cut "
                "nothing and this one is arbitrary; link more neighbours or ask for more clusters",
                UserWarning,
            )
        self.eigenvalues_, self.embedding_ = spectral_embedding(self.graph_, k, seed=self.seed)
        self.labels_ = KMeans(k, seed=self.seed).fit(self.embedding_).labels_
        return self

    def fit_predict(self, X: Data, y: Data = None) -> Array:
        return self.fit(X).labels_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
