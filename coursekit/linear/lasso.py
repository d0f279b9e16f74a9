"""The lasso: SSE / 2n + α‖w‖₁, which sets some weights to exactly 0."""

import warnings
from typing import Self

import numpy as np

from coursekit.base import ConvergenceWarning
from coursekit.linear.model import LinearModel, centre
from coursekit.validation import (
    Array,
    Data,
    as_matrix,
    as_vector,
    check_count,
    check_positive,
    same_length,
)


def soft_threshold(z: float, alpha: float) -> float:
    """Move z towards 0 by α, and stop at 0.

    >>> [soft_threshold(z, 1) for z in (-3, 0.5, 3)]
    [-2, 0.0, 2]
    """
    return z - max(-alpha, min(z, alpha))


def coordinate_sweep(X: Array, y: Array, w: Array, alpha: float) -> Array:
    """Give each weight in turn its best value, with the others held still. X and y are centred."""
    n, w, residuals = len(y), w.copy(), y - X @ w
    for j, column in enumerate(X.T):
        if variance := column @ column / n:
            # wⱼ = S(xⱼ·r / n, α) / (xⱼ·xⱼ / n), where r is what the other features leave
            residuals += w[j] * column
            w[j] = soft_threshold(column @ residuals / n, alpha) / variance
            residuals -= w[j] * column
    return w


def lasso_weights(
    X: Array, y: Array, alpha: float, start: Array, *, max_iter: int = 1000, tol: float = 1e-8
) -> tuple[Array, list[float]]:
    """Coordinate descent on centred data: w, and the objective at the start and after each sweep.

    At the optimum xⱼ·r / n is α·sign(wⱼ) where wⱼ ≠ 0, and within ±α elsewhere. It stops when
    each of these holds to within `tol` of the product of the standard deviations of xⱼ and y.
    """

    def objective(w: Array) -> float:
        return float(np.mean((y - X @ w) ** 2) / 2 + alpha * np.abs(w).sum())

    w, history, slack = start, [objective(start)], tol * X.std(axis=0) * y.std()
    for sweep in range(max_iter):
        w = coordinate_sweep(X, y, w, alpha)
        if sweep % 5 == 4:
            w = min(w, _leap(X, y, w, alpha), key=objective)
        history.append(objective(w))
        pull = X.T @ (y - X @ w) / len(y)
        if (np.where(w == 0, abs(pull) - alpha, abs(pull - alpha * np.sign(w))) <= slack).all():
            return w, history
    message = f"The lasso had not converged after {max_iter} sweeps; raise alpha or max_iter"
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return w, history


def lasso_path(X: Data, y: Data, alphas: Data) -> tuple[Array, Array]:
    """Weights (a row per penalty) and intercepts. Each fit starts from the next stronger one."""
    X, y, alphas = as_matrix(X), as_vector(y), as_vector(np.atleast_1d(alphas), "alphas")
    same_length(X=X, y=y)
    check_positive(alphas.min(), "Each alpha")
    X, y, x_mean, y_mean = centre(X, y)
    W, w = np.empty((len(alphas), X.shape[1])), np.zeros(X.shape[1])
    for row in np.argsort(-alphas):
        W[row] = w = lasso_weights(X, y, alphas[row], start=w)[0]
    return W, y_mean - W @ x_mean


class Lasso(LinearModel):
    """Minimises SSE / 2n + α‖w‖₁. As in scikit-learn, this α is per row, unlike that of Ridge.

    On standardised columns every weight is 0 once α reaches the largest |xⱼ·y| / n.

    >>> Lasso(alpha=1).fit([[-1, -1], [-1, 1], [1, -1], [1, 1]], [-3.5, -2.5, 2.5, 3.5]).coef_
    array([2., 0.])
    """

    def __init__(self, alpha: float = 1.0, *, max_iter: int = 1000, tol: float = 1e-8) -> None:
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        alpha, tol = check_positive(self.alpha, "alpha"), check_positive(self.tol, "tol")
        limit = check_count(self.max_iter, "max_iter")
        X, y, weights = self._training_data(X, y, sample_weight)
        X, y, x_mean, y_mean = centre(X, y, weights / weights.mean())
        start = np.zeros(X.shape[1])
        self.coef_, self.history_ = lasso_weights(
            np.asfortranarray(X), y, alpha, start, max_iter=limit, tol=tol
        )
        self.intercept_ = float(y_mean - x_mean @ self.coef_)
        self.n_iter_ = len(self.history_) - 1
        return self


def _leap(X: Array, y: Array, w: Array, alpha: float) -> Array:
    """A short cut, since sweeps crawl when columns are correlated.

    While no weight changes sign the objective is a parabola. Head for its bottom, and stop if a
    weight reaches 0 on the way.
    """
    w, active = w.copy(), np.flatnonzero(w)
    if active.size:
        A, now = X[:, active], w[active]
        downhill = A.T @ (y - A @ now) - len(y) * alpha * np.sign(now)
        H = A.T @ A
        step = np.linalg.solve(H + 1e-12 * np.diag(H.diagonal()), downhill)
        share = 1 / max(1, np.max(-step / now))
        w[active] = np.where(-share * step / now > 1 - 1e-12, 0, now + share * step)
    return w
