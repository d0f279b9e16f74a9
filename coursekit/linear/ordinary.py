"""Ordinary least squares: three ways to the same weights, and how far to trust them."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from coursekit.base import warn
from coursekit.intervals import left_out
from coursekit.linear.conditioning import (
    EPSILON,
    MAX_CONDITION,
    check_squares,
    column_lengths,
    condition_number,
    factorise,
)
from coursekit.linear.model import LinearModel, as_examples, centre, column_means, with_ones
from coursekit.validation import Array, Data, as_matrix, check_count, check_positive, checked

if TYPE_CHECKING:
    import pandas as pd


def _check_normal_equations(X: Data, y: Data) -> dict[str, Any]:
    data = as_examples(X, y)
    A, y = with_ones(data["X"]), data["y"]
    # The digits that a large mean of y takes up are lost to the weights too.
    offset = np.abs(y).max() / np.ptp(y) if np.ptp(y) else 1
    G = A.T @ A
    condition = condition_number(G) * max(offset, 1) if G.diagonal().min() > 1e-290 else np.inf
    if condition > MAX_CONDITION and not (condition < 1 / EPSILON and _come_out_right(A, y)):
        raise ValueError(
            "The normal equations are too ill-conditioned to solve: X's columns and the constant "
            "are linearly related, or nearly so, or y is far from 0. Standardise X, before taking "
            "any powers, and centre y; or use LinearRegression or Ridge"
        )
    return data


def _come_out_right(A: Array, y: Array) -> bool:
    """A condition number gives the worst case. Often, four digits of the weights survive."""
    X, centred_y = centre(A[:, :-1], y)[:2]
    w, right = np.linalg.solve(A.T @ A, A.T @ y)[:-1], least_squares(X, centred_y)
    lengths = column_lengths(X)
    return bool(np.linalg.norm((w - right) * lengths) <= 1e-4 * np.linalg.norm(right * lengths))


@checked(_check_normal_equations)
def normal_equations(X: Data, y: Data) -> tuple[Array, float]:
    """The w and b that minimise SSE = Σ (yᵢ − w·xᵢ − b)², for an n × d table X.

    >>> w, b = normal_equations([[0], [1], [2], [3]], [1, 1, 4, 4])
    >>> print(w.round(3), round(b, 3))
    [1.2] 0.7
    """
    A = np.column_stack([X, np.ones(len(X))])
    # AᵀA θ = Aᵀy, where θ = (w, b)
    theta = np.linalg.solve(A.T @ A, A.T @ y)
    return theta[:-1], float(theta[-1])


@checked(as_examples)
def gradient_descent(
    X: Data, y: Data, learning_rate: float = 0.1, *, max_iter: int = 10_000, tol: float = 1e-6
) -> tuple[Array, float, list[float]]:
    """w, b and the mean squared error before each step downhill. Standardise X first.

    It stops when the predictions are within `tol` of the best ones, as a share of the spread of
    y. A short gradient would prove nothing, since it depends on the columns' units.
    """
    rate, limit = check_positive(learning_rate, "learning_rate"), check_count(max_iter, "max_iter")
    n, A, y_mean = len(y), with_ones(X), column_means(y[:, None])
    theta, history = np.append(np.zeros(X.shape[1]), y_mean), []
    directions = factorise(with_ones(X - column_means(X))).U
    flat = check_positive(tol, "tol") * np.linalg.norm(y - y_mean)
    problem = f"was still going downhill after {limit} steps; standardise X or raise max_iter"
    for _ in range(limit):
        residuals = y - A @ theta
        history.append(float(np.mean(residuals**2)))
        if np.linalg.norm(residuals @ directions) <= flat:
            return theta[:-1], float(theta[-1]), history
        if history[-1] > 2 * history[0]:
            problem = "is overshooting, and the error grows; lower learning_rate or standardise X"
            break
        # θ ← θ + η (2/n) Aᵀ(y − Aθ)
        theta = theta + rate * 2 / n * (A.T @ residuals)
    warn(f"Gradient descent {problem}")
    return theta[:-1], float(theta[-1]), history


def least_squares(X: Array, y: Array) -> Array:
    """The w that minimises ‖y − Xw‖²; the shortest such w if there are many."""
    return factorise(X).solve(y)


def variance_inflation(X: Data) -> Array:
    """For each column, 1 / (1 − R²), where R² says how well the other columns predict it.

    Collinearity multiplies the variance of that column's weight by this factor. It is infinite
    for a column that is constant, or that the others determine exactly.
    """
    X = as_matrix(X)
    check_squares(X)
    means = column_means(X)
    X = X - means
    factors = factorise(X, means, len(X))
    factors.check(alpha=0)
    inflation = factors._replace(lengths=np.ones(len(means))).spreads() ** 2
    return np.where(np.isnan(inflation), np.inf, inflation)


class LinearRegression(LinearModel):
    """Minimises Σ sᵢ (yᵢ − w·xᵢ − b)², where sᵢ is the `sample_weight`, by default 1.

    It works from the SVD, which is more accurate than the normal equations and gives the
    shortest w when columns are linearly related.

    `standard_errors_`, `t_values_` and `p_values_` go with `coef_`; `summary()` adds the
    intercept. They assume independent noise of variance σ²/sᵢ, and are NaN for a weight that
    the data do not determine. `noise_` is the estimate of σ.

    >>> model = LinearRegression().fit([[0], [1], [2], [3]], [1, 1, 4, 4])
    >>> print(model.coef_.round(3), model.standard_errors_.round(3))
    [1.2] [0.424]
    """

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        X, y, weights = self._training_data(X, y, sample_weight)
        X, y, x_mean, y_mean = centre(X, y, weights)
        factors = factorise(X, x_mean, weights.sum())
        self.coef_ = factors.solve(y)
        self.intercept_ = float(y_mean - x_mean @ self.coef_)

        self.rank_ = len(factors.s)
        self.degrees_of_freedom_ = len(y) - self.rank_ - 1
        # σ² = SSE / (n − d − 1)
        residuals = y - factors.U @ (factors.U.T @ y)
        root_sse = column_lengths(residuals[:, None])[0] if residuals.any() else 0.0
        freedom = self.degrees_of_freedom_
        self.noise_ = float(root_sse / np.sqrt(freedom)) if freedom > 0 else np.nan
        # Var w = σ² (XᵀX)⁻¹, and Var b = σ²/n + x̄ᵀ (Var w) x̄
        self.standard_errors_ = self.noise_ * factors.spreads()
        spread = np.hypot(weights.sum() ** -0.5, factors.spreads(x_mean))
        self.intercept_error_ = float(self.noise_ * spread)
        return self

    @property
    def t_values_(self) -> Array:
        return self.summary()["t"].to_numpy()[1:]

    @property
    def p_values_(self) -> Array:
        return self.summary()["p"].to_numpy()[1:]

    def summary(self, *, confidence: float = 0.95) -> "pd.DataFrame":
        """Each coefficient with its standard error, t, two-sided p and confidence interval."""
        import pandas as pd
        from scipy.special import stdtr, stdtrit

        self._require_fit()
        names = ["intercept", *(self._columns or self._names_in())]
        estimate = pd.Series([self.intercept_, *self.coef_], index=names)
        error = np.append(self.intercept_error_, self.standard_errors_)
        t = estimate / error
        reach = stdtrit(self.degrees_of_freedom_, 1 - left_out(confidence) / 2) * error
        return pd.DataFrame(
            {
                "coefficient": estimate,
                "standard error": error,
                "t": t,
                "p": 2 * stdtr(self.degrees_of_freedom_, -abs(t)),
                "low": estimate - reach,
                "high": estimate + reach,
            }
        )
