"""k-means, by distance or by cosine, for dense and sparse rows."""

from typing import Any, NamedTuple, Self

import numpy as np

from coursekit.base import Transformer, warn
from coursekit.kernels import squared_distances
from coursekit.numerics import unit_rows
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    check_choice,
    check_count,
    check_magnitude,
    check_memory,
    checked,
    same_length,
)


class Clustering(NamedTuple):
    """One run of k-means. `history` is the sum of squared distances after each assignment."""

    centres: Array
    labels: Array
    history: list[float]
    converged: bool


def spread_out_centres(X: Matrix, k: int, *, seed: Seed = 0) -> Array:
    """k-means++: draw each centre with odds that are its squared distance from those so far."""
    X, rng = as_matrix(X, sparse=True), np.random.default_rng(seed)
    check_magnitude(X)
    n = X.shape[0]
    centres, nearest = [], np.full(n, np.inf)
    for _ in range(check_count(k, "k", 1, n)):
        total = nearest.sum()
        row = X[[rng.choice(n, p=nearest / total if 0 < total < np.inf else None)]]
        centres.append(as_matrix(row))
        nearest = np.minimum(nearest, squared_distances(X, centres[-1])[:, 0])
    return np.vstack(centres)


def _rows_and_centres(X: Data, centres: Data) -> dict[str, Any]:
    X, centres = as_matrix(X, sparse=True), as_matrix(centres, "centres")
    if X.shape[1] != centres.shape[1]:
        raise ValueError(f"X has {X.shape[1]} columns, but centres has {centres.shape[1]}")
    return {"X": X, "centres": centres}


def _rows_and_clusters(X: Data, z: Data, centres: Data) -> dict[str, Any]:
    tidy, z = _rows_and_centres(X, centres), np.asarray(z)
    same_length(X=X, z=z)
    if z.dtype.kind not in "iu" or z.min() < 0 or z.max() >= len(centres):
        raise ValueError(f"z must hold the numbers of centres, from 0 to {len(centres) - 1}")
    return tidy | {"z": z}


def _first_round(X: Data, centres: Data, max_iter: int) -> dict[str, Any]:
    tidy = _rows_and_centres(X, centres)
    check_magnitude(tidy["X"])
    return tidy | {"max_iter": check_count(max_iter, "max_iter", 0)}


@checked(_rows_and_centres)
def assign_rows(X: Matrix, centres: Array) -> tuple[Array, float]:
    """Each row's cluster zᵢ, that of its nearest centre; and the sum of those squared distances."""
    squares = squared_distances(X, centres)  # n × k
    z = squares.argmin(axis=1)
    return z, float(squares[np.arange(len(z)), z].sum())


@checked(_rows_and_clusters)
def move_centres(X: Matrix, z: Array, centres: Array) -> Array:
    """Each centre cⱼ moves to the mean of its rows. One that has no rows stays where it is."""
    moved = centres.copy()
    for j in np.unique(z):
        moved[j] = X[z == j].mean(axis=0)
    return moved


@checked(_first_round)
def lloyd(X: Matrix, centres: Array, *, max_iter: int = 300, spherical: bool = False) -> Clustering:
    """k-means for the rows of X (n × d), from these first centres (k × d).

    `spherical` keeps the centres at length 1, for clustering by cosine.

    >>> lloyd([[0], [2], [9], [11]], centres=[[0], [2]]).centres.ravel()
    array([ 1., 10.])
    """
    z, objective = assign_rows(X, centres)
    history = [objective]
    for _ in range(max_iter):
        centres = move_centres(X, z, centres)
        if spherical:
            centres = unit_rows(centres)
        before = z
        z, objective = assign_rows(X, centres)
        history.append(objective)
        if np.array_equal(z, before):  # no row has changed sides
            return Clustering(centres, z, history, converged=True)
    return Clustering(centres, z, history, converged=False)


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
        self.inertia_, self.n_iter_ = self.history_[-1], len(self.history_) - 1
        if not converged:
            warn(f"k-means was still moving after {max_iter} rounds; raise max_iter")
        elif (found := len(np.unique(self.labels_))) < k:
            warn(f"k-means filled only {found} of {k} clusters; X may have few distinct rows")
        return self

    def transform(self, X: Data) -> Array:
        """The distance from each row to each centre; by cosine, it is √(2 − 2 cos)."""
        X = self._prepared(self._query_matrix(X))
        return np.sqrt(squared_distances(X, self.cluster_centers_))

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        self._require_fit()
        return self._numbered_names(len(self.cluster_centers_), input_features)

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
