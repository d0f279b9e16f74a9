"""Locally weighted regression: a new line for each query, fitted mostly to its neighbours."""

from typing import Self

import numpy as np

from coursekit.base import Regressor
from coursekit.kernels import squared_distances
from coursekit.linear.model import centre
from coursekit.linear.ridge import ridge_weights
from coursekit.validation import Array, Data, as_vector, check_positive, same_length

# Where a single row has all the weight, no slope is determined. This trace of a ridge penalty,
# on standardised columns, makes the line flat there and is too small to matter elsewhere.
STEADYING = 1e-10
CELLS_AT_ONCE = 2_000_000


def local_weights(X: Array, queries: Array, bandwidth: float) -> Array:
    """exp(−‖xᵢ − q‖² / 2h²), with a row for each query q, scaled to sum to 1."""
    distances = squared_distances(queries, X)
    # Measuring from the nearest row cancels in the scaling, and keeps far queries from 0/0.
    weights = np.exp(-(distances - distances.min(axis=1, keepdims=True)) / (2 * bandwidth**2))
    return weights / weights.sum(axis=1, keepdims=True)


def local_line(X: Array, y: Array, query: Array, bandwidth: float) -> tuple[Array, float]:
    """The w and b that minimise Σ sᵢ (yᵢ − w·xᵢ − b)², where sᵢ falls with distance from query."""
    weights, units = local_weights(X, query[None], bandwidth)[0], _units(X)
    X, y, x_mean, y_mean = centre(X, y, weights)
    w = ridge_weights(X / units, y, STEADYING) / units
    return w, float(y_mean - x_mean @ w)


def local_predictions(X: Array, y: Array, queries: Array, bandwidth: float) -> Array:
    """The height of `local_line` at each query, with all the small systems solved in one call."""
    weights, units = local_weights(X, queries, bandwidth), _units(X)
    x_means, y_means = weights @ X, weights @ y
    offsets = (X - x_means[:, None]) / units  # queries × rows × features
    weighted = (weights[..., None] * offsets).transpose(0, 2, 1)
    slopes = np.linalg.solve(
        weighted @ offsets + STEADYING * np.eye(X.shape[1]),
        weighted @ (y - y_means[:, None])[..., None],
    )[..., 0]
    return y_means + np.sum(slopes * (queries - x_means) / units, axis=1)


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
        X, y = self._training_matrix(X), as_vector(y)
        same_length(X=X, y=y)
        self.X_, self.y_ = X.copy(), y.copy()
        return self

    def predict(self, X: Data) -> Array:
        queries, bandwidth = self._query_matrix(X), check_positive(self.bandwidth, "bandwidth")
        n, d = self.X_.shape
        size = max(CELLS_AT_ONCE // (max(n, d) * d), 1)
        batches = np.split(queries, range(size, len(queries), size))
        return np.concatenate([local_predictions(self.X_, self.y_, q, bandwidth) for q in batches])


def _units(X: Array) -> Array:
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)  # a constant gets no slope
