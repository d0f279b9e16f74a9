"""Locally weighted regression: a new line for each query, fitted mostly to its neighbours."""

from typing import Any, Self

import numpy as np

from coursekit.base import Regressor
from coursekit.kernels import squared_distances
from coursekit.linear.conditioning import TINY
from coursekit.linear.model import as_examples, centre
from coursekit.linear.ordinary import least_squares
from coursekit.numerics import blocks
from coursekit.validation import Array, Data, as_vector, check_positive, checked

FAINT = 1e-8  # a row with less than this share of the nearest row's weight gets none


def local_weights(X: Data, queries: Data, bandwidth: float) -> Array:
    """exp(−‖xᵢ − q‖² / 2h²), with a row for each query q, scaled to sum to 1."""
    distances, h = squared_distances(queries, X), check_positive(bandwidth, "bandwidth")
    # Measuring from the nearest row cancels in the scaling, and keeps far queries from 0/0.
    weights = np.exp(-(distances - distances.min(axis=1, keepdims=True)) / h / h / 2)
    weights[weights < FAINT] = 0
    return weights / weights.sum(axis=1, keepdims=True)


def _check_query(X: Data, y: Data, query: Data) -> dict[str, Any]:
    return as_examples(X, y) | {"query": as_vector(np.atleast_1d(query), "query")}


@checked(_check_query)
def local_line(X: Array, y: Array, query: Array, bandwidth: float) -> tuple[Array, float]:
    """The w and b that minimise Σ sᵢ (yᵢ − w·xᵢ − b)², where sᵢ falls with distance from query."""
    # sᵢ = exp(−‖xᵢ − q‖² / 2h²)
    (s,) = local_weights(X, [query], bandwidth)
    X, y, x_mean, y_mean = centre(X, y, s)
    w = least_squares(X, y)
    # b = ȳ − w·x̄
    return w, float(y_mean - x_mean @ w)


def _local_predictions(X: Array, y: Array, queries: Array, bandwidth: float) -> Array:
    """The height of `local_line` at each query, with all the small systems solved in one call."""
    weights = local_weights(X, queries, bandwidth)
    nearest = X[weights.argmax(axis=1)]
    offsets = X - nearest[:, None]  # queries × rows × features; a constant column is exactly 0
    x_means, y_means = (weights[:, None] @ offsets)[:, 0], weights @ y
    offsets -= x_means[:, None]
    weighted = (weights[..., None] * offsets).transpose(0, 2, 1)
    G, pull = weighted @ offsets, (weighted @ (y - y_means[:, None])[..., None])[..., 0]

    units = np.sqrt(G.diagonal(axis1=1, axis2=2))
    units[units == 0] = np.inf  # a constant gets no slope
    G = G / units[:, None] / units[..., None]
    G[:, *np.diag_indices(X.shape[1])] = 1
    if (relations := _exact_relations(X)).size:  # the shortest w is at right angles to these
        M = relations / units[..., None]
        M /= np.linalg.norm(M, axis=1, keepdims=True).clip(TINY)
        G += M @ M.transpose(0, 2, 1)
    sound = np.linalg.eigvalsh(G)[:, 0] > 1e-7
    slopes = np.zeros_like(queries)
    slopes[sound] = np.linalg.solve(G[sound], (pull / units)[sound, :, None])[..., 0] / units[sound]
    for i in np.flatnonzero(~sound):
        near = weights[i] > 0
        root = np.sqrt(weights[i, near])
        A, target = root[:, None] * offsets[i, near], root * (y[near] - y_means[i])
        slopes[i] = _shortest(A, target, units[i])
    return y_means + np.sum(slopes * (queries - nearest - x_means), axis=1)


def _exact_relations(X: Array) -> Array:
    """Columns v with Xv constant, as a full set of indicators has; none if that is in doubt."""
    X = X - X[0]
    _, s, Vt = np.linalg.svd(np.linalg.qr(X, mode="r"))
    rank, sizes = np.sum(s > 1e-14 * s[0]), np.abs(X).max(axis=0)
    if rank == 0 or min(s[rank - 1], sizes[sizes > 0].min()) < 1e-4 * s[0]:
        return Vt[:0].T
    return np.where(np.abs(Vt[rank:]) > 1e-10, Vt[rank:], 0).T


def _shortest(X: Array, y: Array, lengths: Array) -> Array:
    """`least_squares`, by a quicker route if each direction is clearly present or absent."""
    w, _, rank, s = np.linalg.lstsq(X, y, rcond=1e-14)
    clear = rank == 0 or min(s[rank - 1], lengths.min()) > 1e-8 * s[0]
    return w if clear else least_squares(X, y)


class LocallyWeightedRegression(Regressor):
    """Predicts at q with the line that `local_line` fits around q. `fit` only stores the rows.

    `bandwidth` is in the units of X, so standardise columns whose units differ.

    >>> model = LocallyWeightedRegression(bandwidth=0.3).fit([[-2], [-1], [1], [2]], [2, 1, 1, 2])
    >>> model.predict([[-1.5], [1.5]]).round(3)
    array([1.5, 1.5])
    """

    def __init__(self, bandwidth: float = 1.0) -> None:
        self.bandwidth = bandwidth

    def fit(self, X: Data, y: Data) -> Self:
        check_positive(self.bandwidth, "bandwidth")
        data = as_examples(self._training_matrix(X), y)
        self.X_, self.y_ = data["X"].copy(), data["y"].copy()
        return self

    def predict(self, X: Data) -> Array:
        queries, (n, d) = self._query_matrix(X), self.X_.shape
        batches = (queries[rows] for rows in blocks(len(queries), 2 * max(n, d) * d))
        return np.concatenate(
            [_local_predictions(self.X_, self.y_, batch, self.bandwidth) for batch in batches]
        )
