"""Sequential minimal optimisation: solve the dual by moving two variables at a time.

The code works with βᵢ = αᵢyᵢ. The dual is then: maximise β·y − ½ βᵀKβ, with Σβᵢ = 0 and each βᵢ
between 0 and Cyᵢ. Its gradient is the residual r = y − Kβ.
"""

import inspect
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coursekit.base import warn
from coursekit.svm.checks import check_dual
from coursekit.validation import Array, check_count, checked

FLAT = 1e-12  # stands in for the curvature between two equal points


@checked(check_dual)
def smo_steps(
    K: Array, y: Array, C: float | Array, *, tol: float = 0.001
) -> Iterator[tuple[int, int, Array, Array]]:
    """Climb D = β·y − ½ βᵀKβ, for K of n × n and y of ±1. Yield i, j, β and r after each step."""
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    beta, r, K_jj = np.zeros(len(y)), y, np.diag(K).copy()
    while True:
        # Of the β that can rise, i has the largest residual.
        i = np.where(beta < high, r, -np.inf).argmax()
        # Moving t to βᵢ from a βⱼ that can fall adds t·slope − ½ t²·curvature to D.
        slope = np.maximum(r[i] - r, 0) * (beta > low)
        curvature = np.maximum(K[i, i] + K_jj - 2 * K[i], FLAT)  # equal points would give 0
        if slope.max() < tol:
            return
        # Each parabola peaks at t = slope / curvature, with a gain of slope² / (2·curvature).
        j = (slope**2 / curvature).argmax()
        t = min(slope[j] / curvature[j], high[i] - beta[i], beta[j] - low[j])
        beta[i] += t
        beta[j] -= t
        # r = y − Kβ, in which only two terms have changed
        r = r - t * (K[i] - K[j])
        yield int(i), int(j), beta.copy(), r


def intercept(beta: Array, residual: Array, y: Array, C: float | Array) -> float:
    """b, from yᵢf(xᵢ) = 1 at each point with 0 < αᵢ < C. Without one, the middle of b's range."""
    alpha, edge = beta * y, 1e-12 * np.abs(beta).max()  # rounding can stop short of a bound
    can_grow, can_shrink = alpha < C - edge, alpha > edge
    if (on_margin := can_grow & can_shrink).any():
        return float(residual[on_margin].mean())
    at_least = residual[np.where(y > 0, can_grow, can_shrink)].max()
    at_most = residual[np.where(y > 0, can_shrink, can_grow)].min()
    return float(at_least + at_most) / 2


class DualSolution(NamedTuple):
    alpha: Array
    b: float
    history: list[float]  # the dual objective after each step


@checked(check_dual)
def smo(
    K: Array, y: Array, C: float | Array, *, tol: float = 1e-3, max_iter: int = 1_000_000
) -> DualSolution:
    """Solve the dual for an n × n kernel matrix and labels of −1 and +1.

    >>> x = np.array([0.0, 1, 3, 5])
    >>> solution = smo(np.outer(x, x), np.array([-1, -1, 1, 1]), C=10)
    >>> solution.alpha, solution.b
    (array([0. , 0.5, 0.5, 0. ]), -2.0)
    """
    max_iter, history = check_count(max_iter, "max_iter"), []
    beta, r, steps = np.zeros(len(y)), y, inspect.unwrap(smo_steps)(K, y, C, tol=tol)
    for _, _, beta, r in itertools.islice(steps, max_iter):
        history.append(float(beta @ (y + r)) / 2)
    # A score is a sum of terms βᵢKᵢⱼ, and |Kᵢⱼ| ≤ √(KᵢᵢKⱼⱼ). Its rounding must be small beside 1.
    lengths = np.sqrt(np.abs(K.diagonal()))
    if np.finfo(float).eps * (np.abs(beta) @ lengths) * lengths[beta != 0].max(initial=0) > 0.1:
        raise ValueError(
            "The kernel's values are so large that rounding decides the scores; "
            "standardise the features, or lower C"
        )
    if next(steps, None):
        warn_of_early_stop(max_iter)
    return DualSolution(np.abs(beta), intercept(beta, r, y, C), history)


def warn_of_early_stop(max_iter: int) -> None:
    warn(
        f"SMO has not converged after {max_iter:,} steps; standardise the features, "
        "lower C or raise max_iter"
    )
