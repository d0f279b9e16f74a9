"""The lasso: SSE / 2n + α‖w‖₁, which sets some weights to exactly 0."""

from typing import Any, Self

import numpy as np

from coursekit.base import warn
from coursekit.linear.conditioning import factorise, solve
from coursekit.linear.model import LinearModel, as_examples, centre
from coursekit.validation import (
    Array,
    Data,
    as_vector,
    check_between,
    check_count,
    check_positive,
    checked,
)


def _check_threshold(z: float, alpha: float) -> dict[str, Any]:
    z = check_between(z, "z", -np.inf, np.inf)
    return {"z": z, "alpha": check_positive(alpha, "alpha", zero=True)}


@checked(_check_threshold)
def soft_threshold(z: float, alpha: float) -> float:
    """The w that minimises ½(w − z)² + α|w|: move z towards 0 by α, and stop at 0.

    >>> [soft_threshold(z, 1) for z in (-3, 0.5, 3)]
    [-2.0, 0.0, 2.0]
    """
    if z > alpha:
        return z - alpha
    if z < -alpha:
        return z + alpha
    return 0.0


@checked(lambda X, y, w: as_examples(X, y) | {"w": as_vector(w, "w")})
def coordinate_sweep(X: Array, y: Array, w: Array, alpha: float) -> Array:
    """Give each weight in turn its best value, with the others held still. X and y are centred."""
    n, w = len(y), w.copy()
    r = y - X @ w  # the residuals
    for j, x in enumerate(X.T):
        r += w[j] * x  # what the other features leave unexplained
        variance = x @ x / n  # 1 for a standardised feature
        # wⱼ = soft_threshold(xⱼ·r / n, α) / (xⱼ·xⱼ / n)
        w[j] = soft_threshold(x @ r / n, alpha) / variance if variance else 0
        r -= w[j] * x
    return w


def _quick_sweep(X: Array, y: Array, w: Array, alpha: float) -> Array:
    """`coordinate_sweep` without the checks, which cost more than the arithmetic."""
    w, r, limit = w.copy(), y - X @ w, len(y) * float(alpha)
    for j, (x, square) in enumerate(zip(X.T, np.einsum("ij,ij->j", X, X), strict=True)):
        z = x @ r + w[j] * square
        best = (z - max(-limit, min(z, limit))) / square if square else 0
        if best != w[j]:
            r -= (best - w[j]) * x
            w[j] = best
    return w


def _lasso_weights(
    X: Array, y: Array, alpha: float, start: Array, *, max_iter: int = 1000, tol: float = 1e-8
) -> tuple[Array, list[float]]:
    """Coordinate descent on centred data: w, and the objective at the start and after each sweep.

    At the optimum xⱼ·r / n is α·sign(wⱼ) where wⱼ ≠ 0, and within ±α elsewhere. It stops when
    each of these holds to within `tol` of the product of the standard deviations of xⱼ and y,
    and no combination of columns could lower the objective by more than `tol` of itself.
    """

    def objective(w: Array) -> float:
        return float(np.mean((y - X @ w) ** 2) / 2 + alpha * np.abs(w).sum())

    w, history, slack = start, [objective(start)], tol * X.std(axis=0) * y.std()
    for sweep in range(max_iter):
        w = _quick_sweep(X, y, w, alpha)
        if sweep % 5 == 4:
            w = min(w, _leap(X, y, w, alpha), key=objective)
        history.append(objective(w))
        pull = X.T @ (y - X @ w) / len(y)
        unmet = pull - np.where(w == 0, pull.clip(-alpha, alpha), alpha * np.sign(w))
        free = (w != 0) | (abs(pull) + slack >= alpha)
        if (abs(unmet) <= slack).all() and (
            abs(unmet).max() <= tol * alpha
            or _gain(X[:, free], unmet[free]) <= tol * max(history[-1], 1e-16 * history[0])
        ):
            return w, history
    warn(
        f"The lasso had not converged after {max_iter} sweeps; standardise X, before taking any "
        "powers, or raise alpha or max_iter"
    )
    return w, history


def lasso_path(X: Data, y: Data, alphas: Data) -> tuple[Array, Array]:
    """Weights (a row per penalty) and intercepts. Each fit starts from the next stronger one."""
    alphas = as_vector(np.atleast_1d(alphas), "alphas")
    check_positive(alphas.min(), "Each alpha")
    X, y, x_mean, y_mean = centre(X, y)
    W, w = np.empty((len(alphas), X.shape[1])), np.zeros(X.shape[1])
    for row in np.argsort(-alphas):
        W[row] = w = _lasso_weights(X, y, alphas[row], start=w)[0]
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
        self.coef_, self.history_ = _lasso_weights(
            np.asfortranarray(X), y, alpha, start, max_iter=limit, tol=tol
        )
        self.intercept_ = float(y_mean - x_mean @ self.coef_)
        self.n_iter_ = len(self.history_) - 1
        return self


def _gain(X: Array, slope: Array) -> float:
    """½ gᵀ(XᵀX / n)⁻¹g: how far the objective can fall from where its gradient is g."""
    factors = factorise(X)
    factors.check(alpha=0)
    return float(len(X) * np.sum((slope / factors.lengths @ factors.V / factors.s) ** 2) / 2)


def _leap(X: Array, y: Array, w: Array, alpha: float) -> Array:
    """A short cut, since sweeps crawl when columns are correlated.

    While no weight changes sign the objective is a parabola. Head for its bottom. If a weight
    reaches 0 on the way, leave it there and head on with the others.
    """
    w, used = w.copy(), np.flatnonzero(w)
    A = X[:, used]
    H = A.T @ A
    for _ in range(min(len(used), 10)):
        active = w[used] != 0
        now = w[used[active]]
        downhill = ((y - A @ w[used]) @ A)[active] - len(y) * alpha * np.sign(now)
        step = solve(H[np.ix_(active, active)], downhill)
        share = 1 / np.max(-step / now, initial=1)
        w[used[active]] = np.where(-share * step / now > 1 - 1e-12, 0, now + share * step)
        if share == 1:
            break
    return w
