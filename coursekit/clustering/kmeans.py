"""k-means, by distance or by cosine, for dense and sparse rows."""

import warnings
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from coursekit.base import ConvergenceWarning, Transformer
from coursekit.kernels import squared_distances
from coursekit.numerics import unit_rows
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    check_choice,
    check_count,
    check_memory,
    is_sparse,
)


class Clustering(NamedTuple):
    """One run of k-means. `history` is the sum of squared distances after each assignment."""

    centres: Array
    labels: Array
    history: list[float]
    converged: bool


def spread_out_centres(X: Matrix, k: int, *, seed: Seed = 0) -> Array:
    """k-means++: draw each centre with odds that are its squared distance from those so far."""
    rng = np.random.default_rng(seed)
    n = X.shape[0]
    centres, nearest = [], np.full(n, np.inf)
    for _ in range(k):
        total = nearest.sum()
        row = X[[rng.choice(n, p=nearest / total if 0 < total < np.inf else None)]]
        centres.append(_dense(row))
        nearest = np.minimum(nearest, squared_distances(X, centres[-1])[:, 0])
    return np.vstack(centres)


def lloyd(X: Matrix, centres: Array, *, max_iter: int = 300, spherical: bool = False) -> Clustering:
    """Minimise Σᵢ ‖xᵢ − centre of i‖² by turns: assign the rows, then move the centres.

    `spherical` keeps the centres at length 1; for rows of length 1 the distance is then
    ‖x − c‖² = 2 − 2 cos(x, c). A centre that has no rows stays where it is.

    >>> lloyd(np.array([[0.0], [2], [9], [11]]), np.array([[0.0], [2]])).centres.ravel()
    array([ 1., 10.])
    """
    rows, labels, history = np.arange(X.shape[0]), np.empty(0), []
    for step in range(max_iter + 1):
        squares = squared_distances(X, centres)
        previous, labels = labels, squares.argmin(axis=1)
        history.append(float(squares[rows, labels].sum()))
        if step == max_iter or np.array_equal(labels, previous):
            break
        members = sparse.csr_array((np.ones(len(rows)), (labels, rows)), squares.T.shape)
        sums, sizes = _dense(members @ X), members.sum(axis=1)[:, None]
        # cⱼ = the mean of cluster j's rows
        centres = np.where(sizes > 0, sums / np.maximum(sizes, 1), centres)
        centres = unit_rows(centres) if spherical else centres
    return Clustering(centres, labels, history, np.array_equal(labels, previous))


class KMeans(Transformer):
    """The best of `restarts` runs of `lloyd`, each from `spread_out_centres`.

    With `metric="cosine"` only the direction of a row counts. It learns `cluster_centers_`,
    `labels_`, `inertia_` (the sum of squared distances) and `history_`.

    >>> KMeans(2).fit([[0], [2], [9], [11]]).inertia_
    4.0
    """

    _estimator_type = "clusterer"
    _accepts_sparse = True

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        seed: Seed = 0,
        metric: str = "euclidean",
        restarts: int = 10,
        max_iter: int = 300,
    ) -> None:
        self.n_clusters = n_clusters
        self.seed = seed
        self.metric = metric
        self.restarts = restarts
        self.max_iter = max_iter

    def fit(self, X: Data, y: Data = None) -> Self:
        check_choice(self.metric, "metric", ["euclidean", "cosine"])
        X = self._training_matrix(X)
        k = check_count(self.n_clusters, "n_clusters", 1, X.shape[0])
        check_memory((max(X.shape), k), "The table of centres or distances", "use fewer clusters")
        max_iter, spherical = check_count(self.max_iter, "max_iter"), self.metric == "cosine"
        X, rng = self._prepared(X), np.random.default_rng(self.seed)
        runs = (
            lloyd(X, spread_out_centres(X, k, seed=rng), max_iter=max_iter, spherical=spherical)
            for _ in range(check_count(self.restarts, "restarts"))
        )
        best = min(runs, key=lambda run: run.history[-1])
        self.cluster_centers_, self.labels_, self.history_, converged = best
        self.inertia_ = self.history_[-1]
        if not converged:
            problem = f"k-means was still moving after {max_iter} rounds; raise max_iter"
            warnings.warn(problem, ConvergenceWarning, stacklevel=2)
        elif (found := len(np.unique(self.labels_))) < k:
            problem = f"k-means filled only {found} of {k} clusters; X may have few distinct rows"
            warnings.warn(problem, ConvergenceWarning, stacklevel=2)
        return self

    def transform(self, X: Data) -> Array:
        """The distance from each row to each centre; by cosine, it is √(2 − 2 cos)."""
        X = self._prepared(self._query_matrix(X))
        return np.sqrt(squared_distances(X, self.cluster_centers_))

    def predict(self, X: Data) -> Array:
        """The number of each row's nearest centre."""
        return self.transform(X).argmin(axis=1)

    def fit_predict(self, X: Data, y: Data = None) -> Array:
        return self.fit(X).labels_

    def score(self, X: Data, y: Data = None) -> float:
        """Minus the sum of squared distances to the nearest centres, so that higher is better."""
        return -float(np.sum(self.transform(X).min(axis=1) ** 2))

    def _prepared(self, X: Matrix) -> Matrix:
        return unit_rows(X) if self.metric == "cosine" else X


def _dense(X: Matrix) -> Array:
    return X.toarray() if is_sparse(X) else X
