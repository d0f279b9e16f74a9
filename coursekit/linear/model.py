"""What the linear models share: f(x) = w·x + b, with an intercept that is never penalised."""

import numpy as np

from coursekit.base import Regressor
from coursekit.validation import Array, Data, Matrix, as_vector, as_weights, same_length


def column_means(X: Array, weights: Array | None = None) -> Array:
    """Weighted means. That of a constant column is exact, so centring turns it into zeros."""
    weights = np.ones(len(X)) if weights is None else weights
    first, means = X[weights.argmax()], weights / weights.sum() @ X
    # Where the first row is close to the mean, the small differences from it keep more digits.
    close = np.abs(means - first) <= 1e-6 * np.abs(first)
    means[close] = first[close] + weights / weights.sum() @ (X[:, close] - first[close])
    return means


def centre(X: Array, y: Array, weights: Array | None = None) -> tuple[Array, Array, Array, float]:
    """X and y less their means, and those means. With weights, each row is also scaled by √weight.

    The best intercept for any w is b = ȳ − w·x̄. Putting that into the (weighted) SSE leaves the
    plain SSE of the centred data, with no intercept.
    """
    weights = np.ones(len(y)) if weights is None else weights
    x_mean, y_mean = column_means(X, weights), float(np.average(y, weights=weights))
    root = np.sqrt(weights)
    return root[:, None] * (X - x_mean), root * (y - y_mean), x_mean, y_mean


class LinearModel(Regressor):
    """Predicts `X @ coef_ + intercept_`."""

    coef_: Array
    intercept_: float

    def predict(self, X: Data) -> Array:
        return self._query_matrix(X) @ self.coef_ + self.intercept_

    def _training_data(self, X: Data, y: Data, weights: Data) -> tuple[Matrix, Array, Array]:
        X, y = self._training_matrix(X), as_vector(y)
        return X, y, as_weights(weights, same_length(X=X, y=y))
