"""What the linear models share: f(x) = w·x + b, with an intercept that is never penalised."""

from typing import Any

import numpy as np

from coursekit.base import Regressor
from coursekit.linear.conditioning import check_squares
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_matrix,
    as_vector,
    as_weights,
    checked,
    is_sparse,
    same_length,
)


def as_examples(X: Data, y: Data) -> dict[str, Any]:
    """A dense table and its targets, by name, as `checked` wants them."""
    X, y = as_matrix(X), as_vector(y)
    same_length(X=X, y=y)
    check_squares(X)
    check_squares(y, "y")
    return {"X": X, "y": y}


def with_ones(X: Matrix) -> Matrix:
    """A: the table X and a last column of ones."""
    if not is_sparse(X):
        return np.column_stack([X, np.ones(len(X))])
    from scipy.sparse import csr_array, hstack

    return hstack([X, csr_array(np.ones((X.shape[0], 1)))], format="csr")


def column_means(X: Array, weights: Array | None = None) -> Array:
    """Weighted means. That of a constant column is exact, so centring turns it into zeros."""
    weights = np.ones(len(X)) if weights is None else weights
    first, means = X[weights.argmax()], weights / weights.sum() @ X
    # Where the first row is close to the mean, the small differences from it keep more digits.
    close = np.abs(means - first) <= 1e-6 * np.abs(first)
    means[close] = first[close] + weights / weights.sum() @ (X[:, close] - first[close])
    return means


def _check_centre(X: Data, y: Data, weights: Data) -> dict[str, Any]:
    return as_examples(X, y) | {"weights": as_weights(weights, same_length(y=y), "weights")}


@checked(_check_centre)
def centre(X: Data, y: Data, weights: Data = None) -> tuple[Array, Array, Array, float]:
    """X and y less their weighted means, with row i scaled by √sᵢ; and those means.

    The best intercept for any w is b = ȳ − w·x̄. Putting that into Σ sᵢ (yᵢ − w·xᵢ − b)² leaves
    the plain SSE of the result, with no intercept. By default every weight sᵢ is 1.
    """
    # x̄ = Σ sᵢxᵢ / Σ sᵢ, and the same for ȳ
    x_mean = column_means(X, weights)
    y_mean = float(np.average(y, weights=weights))
    root = np.sqrt(weights)
    return root[:, None] * (X - x_mean), root * (y - y_mean), x_mean, y_mean


class LinearModel(Regressor):
    """Predicts `X @ coef_ + intercept_`."""

    coef_: Array
    intercept_: float

    def predict(self, X: Data) -> Array:
        return self._query_matrix(X) @ self.coef_ + self.intercept_

    def _training_data(self, X: Data, y: Data, weights: Data) -> tuple[Matrix, Array, Array]:
        """X, y and the weights, without the rows of weight 0."""
        X, y = self._training_matrix(X), as_vector(y)
        weights = as_weights(weights, same_length(X=X, y=y))
        if not (counted := weights > 0).all():
            X, y, weights = X[counted], y[counted], weights[counted]
        check_squares(X)
        return X, y, weights
