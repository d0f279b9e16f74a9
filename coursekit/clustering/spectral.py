"""Two uses of a graph's Laplacian: to cut the graph, and to smooth labels over it."""

import warnings
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import aslinearoperator, cg

from coursekit.base import ConvergenceWarning, Estimator
from coursekit.clustering.kmeans import KMeans
from coursekit.graphs import as_graph, laplacian, neighbor_graph, top_eigenvectors
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    as_weights,
    check_choice,
    check_count,
    check_positive,
    same_length,
)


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
        k = check_count(self.n_clusters, "n_clusters", 1, X.shape[0])
        if self.metric == "precomputed":
            self.graph_ = as_graph(X, name="X")
        else:
            self.graph_ = neighbor_graph(X, self.n_neighbors, metric=self.metric)
        if (pieces := connected_components(self.graph_, directed=False)[0]) > k:
            warnings.warn(
                f"The graph falls into {pieces} pieces, so many splits into {k} clusters cut "
                "nothing and this one is arbitrary; link more neighbours or ask for more clusters",
                stacklevel=2,
            )
        self.eigenvalues_, self.embedding_ = spectral_embedding(self.graph_, k, seed=self.seed)
        self.labels_ = KMeans(k, seed=self.seed).fit(self.embedding_).labels_
        return self

    def fit_predict(self, X: Data, y: Data = None) -> Array:
        return self.fit(X).labels_


def smooth_labels(W: Data, z: Data, strength: float = 1.0, trust: Data = None) -> Array:
    """Minimise Σᵢ cᵢ (fᵢ − zᵢ)² + λ Σᵢⱼ Wᵢⱼ (fᵢ − fⱼ)², where λ is `strength` and c is `trust`.

    z has a suggested value per node, or a column of them per class. Trust is 1 by default; give 0
    to a node without a label. Where no trusted node can be reached, f is the trusted mean of z.

    >>> smooth_labels([[0, 1], [1, 0]], [1, 0], strength=0.5).round(3)
    array([0.667, 0.333])
    """
    W = check_positive(strength, "strength", zero=True) * as_graph(W, name="W")
    Z = as_matrix(np.reshape(z, (-1, 1)) if np.ndim(z) == 1 else z, "z")
    c = as_weights(trust, same_length(W=W, z=Z), "trust")
    mean = c @ Z / c.sum()
    # The gradient is zero where (C + 2λL) f = Cz. L ignores a constant, so solve for f − mean.
    system = sparse.diags_array(c) + 2 * laplacian(W)
    F = np.column_stack([solve_sparse(system, c * column) for column in (Z - mean).T]) + mean
    return F[:, 0] if np.ndim(z) == 1 else F


def solve_sparse(M: Matrix, b: Array) -> Array:
    """Solve Mx = b for a positive semidefinite M by conjugate gradients, which only multiply by M.

    A separate piece of M on which b is zero gets x = 0.
    """
    scale = sparse.diags_array(1 / np.where(M.diagonal() > 0, M.diagonal(), 1))
    x, unfinished = cg(M, b, rtol=1e-12, M=scale)
    if unfinished:
        problem = "The linear system was not solved in full; its weights differ too much in size"
        warnings.warn(problem, ConvergenceWarning, stacklevel=3)
    return x
