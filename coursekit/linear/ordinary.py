"""Ordinary least squares: three ways to the same weights, and how far to trust them."""

import warnings
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from coursekit.base import ConvergenceWarning
from coursekit.linear.model import LinearModel, centre, column_means
from coursekit.validation import (
    Array,
    Data,
    as_matrix,
    as_vector,
    check_between,
    check_count,
    check_positive,
    same_length,
)

if TYPE_CHECKING:
    import pandas as pd

NEGLIGIBLE = 1e-11  # a singular value this much smaller than the largest is rounding error


def normal_equations(X: Data, y: Data) -> tuple[Array, float]:
    """The w and b that minimise SSE = Σ (yᵢ − w·xᵢ − b)², if they are unique.

    >>> w, b = normal_equations([[0], [1], [2], [3]], [1, 1, 4, 4])
    >>> print(w.round(3), round(b, 3))
    [1.2] 0.7
    """
    X, y = as_matrix(X), as_vector(y)
    A = np.column_stack([X, np.ones(same_length(X=X, y=y))])
    if np.linalg.matrix_rank(A / _lengths(A)) < A.shape[1]:
        raise ValueError("X's columns are linearly related; use LinearRegression or Ridge")
    # AᵀA θ = Aᵀy
    theta = np.linalg.solve(A.T @ A, A.T @ y)
    return theta[:-1], float(theta[-1])


def gradient_descent(
    X: Data, y: Data, learning_rate: float = 0.1, *, max_iter: int = 10_000, tol: float = 1e-6
) -> tuple[Array, float, list[float]]:
    """w, b and the mean squared error before each step downhill. Standardise X first.

    It stops when the gradient has shrunk to `tol` of its first length.
    """
    X, y = as_matrix(X), as_vector(y)
    n, rate = same_length(X=X, y=y), check_positive(learning_rate, "learning_rate")
    A = np.column_stack([X, np.ones(n)])
    theta, history = np.append(np.zeros(X.shape[1]), y.mean()), []
    flat = check_positive(tol, "tol") * np.linalg.norm(2 / n * A.T @ (y - y.mean()))
    problem = f"was still going downhill after {max_iter} steps; standardise X or raise max_iter"
    for _ in range(check_count(max_iter, "max_iter")):
        residuals = y - A @ theta
        history.append(float(np.mean(residuals**2)))
        # ∇MSE = −(2/n) Aᵀ(y − Aθ)
        gradient = -2 / n * A.T @ residuals
        if np.linalg.norm(gradient) <= flat:
            return theta[:-1], float(theta[-1]), history
        if history[-1] > 2 * history[0]:
            problem = "is overshooting, and the error grows; lower learning_rate or standardise X"
            break
        theta = theta - rate * gradient
    warnings.warn(f"Gradient descent {problem}", ConvergenceWarning, stacklevel=2)
    return theta[:-1], float(theta[-1]), history


class Factors(NamedTuple):
    """X = U diag(s) Vᵀ diag(lengths), without the directions in which X does not vary."""

    U: Array
    s: Array
    V: Array
    lengths: Array

    def solve(self, y: Array) -> Array:
        """The w that minimises ‖y − Xw‖²; the shortest such w if there are many."""
        w = self.V @ (self.U.T @ y / self.s) / self.lengths
        if len(self.s) < len(w):  # keep only the part of w that X can see
            rows = np.linalg.qr(self.V * self.lengths[:, None]).Q
            w = rows @ (rows.T @ w)
        return w

    def variances(self, combinations: Array | None = None) -> Array:
        """cᵀ(XᵀX)⁻¹c for each row c, or for each single weight. NaN where X leaves c·w open."""
        if combinations is None:
            along, size = self.V / self.lengths[:, None], self.lengths**-2
        else:
            scaled = combinations / self.lengths
            along, size = scaled @ self.V, np.sum(scaled**2, axis=1)
        determined = np.sum(along**2, axis=1) >= size * (1 - 1e-10)
        return np.where(determined, np.sum((along / self.s) ** 2, axis=1), np.nan)


def factorise(X: Array) -> Factors:
    """The SVD of X with columns of unit length, so that their units do not decide its rank."""
    lengths = _lengths(X)
    U, s, Vt = np.linalg.svd(X / lengths, full_matrices=False)
    keep = s > NEGLIGIBLE * s[0]
    return Factors(U[:, keep], s[keep], Vt[keep].T, lengths)


def variance_inflation(X: Data) -> Array:
    """For each column, 1 / (1 − R²), where R² says how well the other columns predict it.

    Collinearity multiplies the variance of that column's weight by this factor. It is infinite
    for a column that is constant, or that the others determine exactly.
    """
    X = as_matrix(X)
    factors = factorise(X - column_means(X, np.ones(len(X))))
    inflation = factors.variances() * factors.lengths**2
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
        factors = factorise(X)
        self.coef_ = factors.solve(y)
        self.intercept_ = float(y_mean - x_mean @ self.coef_)

        self.rank_ = len(factors.s)
        self.degrees_of_freedom_ = int(np.count_nonzero(weights)) - self.rank_ - 1
        # σ² = SSE / (n − d − 1)
        sse = np.sum((y - X @ self.coef_) ** 2)
        variance = sse / self.degrees_of_freedom_ if self.degrees_of_freedom_ > 0 else np.nan
        self.noise_ = float(np.sqrt(variance))
        # Var w = σ² (XᵀX)⁻¹, and Var b = σ²/n + x̄ᵀ (Var w) x̄
        self.standard_errors_ = self.noise_ * np.sqrt(factors.variances())
        spread = 1 / weights.sum() + factors.variances(x_mean[None])[0]
        self.intercept_error_ = float(self.noise_ * np.sqrt(spread))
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
        check_between(confidence, "confidence", 0, 1, ends=False)
        names = ["intercept", *(self._columns or [f"x{j}" for j in range(len(self.coef_))])]
        estimate = pd.Series([self.intercept_, *self.coef_], index=names)
        error = np.append(self.intercept_error_, self.standard_errors_)
        t = estimate / error
        reach = stdtrit(self.degrees_of_freedom_, (1 + confidence) / 2) * error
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


def _lengths(X: Array) -> Array:
    lengths = np.linalg.norm(X, axis=0)
    return np.where(lengths > 0, lengths, 1.0)
