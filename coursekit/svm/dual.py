"""Sequential minimal optimisation: solve the dual by moving two variables at a time.

The code works with βᵢ = αᵢyᵢ. The dual is then: maximise β·y − ½ βᵀKβ, with Σβᵢ = 0 and each βᵢ
between 0 and Cyᵢ. Its gradient is the residual y − Kβ.
"""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coursekit.base import ConvergenceWarning
from coursekit.validation import Array

FLAT = 1e-12  # stands in for the curvature between two equal points


def smo_steps(
    K: Array, y: Array, C: float | Array, *, tol: float = 1e-3
) -> Iterator[tuple[int, int, Array, Array]]:
    """Yield each pair moved, with β and the residuals, which the next step overwrites."""
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    beta, residual, diagonal = np.zeros(len(y)), y.astype(float), K.diagonal().copy()
    while True:
        # Raise the β that most wants to rise, and lower one that wants it less.
        i = int(np.where(beta < high, residual, -np.inf).argmax())
        slope = np.maximum(residual[i] - residual, 0) * (beta > low)
        if slope.max() < tol:
            return
        # A step t gains slope·t − ½·curvature·t², which is at most slope² / (2·curvature).
        curvature = np.maximum(diagonal[i] + diagonal - 2 * K[i], FLAT)
        j = int((slope**2 / curvature).argmax())
        step = min(slope[j] / curvature[j], high[i] - beta[i], beta[j] - low[j])
        beta[i] += step
        beta[j] -= step
        residual -= step * (K[i] - K[j])
        yield i, j, beta, residual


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


def smo(
    K: Array, y: Array, C: float | Array, *, tol: float = 1e-3, max_iter: int = 1_000_000
) -> DualSolution:
    """Solve the dual for an n × n kernel matrix and labels of −1 and +1.

    >>> x = np.array([0.0, 1, 3, 5])
    >>> solution = smo(np.outer(x, x), np.array([-1, -1, 1, 1]), C=10)
    >>> solution.alpha, solution.b
    (array([0. , 0.5, 0.5, 0. ]), -2.0)
    """
    beta, residual, history = np.zeros(len(y)), y.astype(float), []
    for step, (_, _, beta, residual) in enumerate(smo_steps(K, y, C, tol=tol)):
        history.append(float(beta @ (y + residual)) / 2)
        if step == max_iter:
            _warn_of_early_stop(max_iter)
            break
    return DualSolution(np.abs(beta), intercept(beta, residual, y, C), history)


def smo_in_lockstep(
    kernels: Array, y: Array, Cs: Array, *, tol: float = 1e-3, max_iter: int = 1_000_000
) -> tuple[Array, Array]:
    """`smo` for every C with every one of k kernels (k × n × n) that have 1s on the diagonal.

    Gives β (Cs × k × n) and b (Cs × k). Each line of `smo_steps` is done for all the unfinished
    problems at once, so Python's cost for a step is shared among them.
    """
    shape, n = (len(Cs), len(kernels)), len(y)
    which_C, which_K = np.indices(shape).reshape(2, -1)
    betas, bs = np.empty((*shape, n)), np.empty(shape)
    beta, residual = np.zeros((len(which_C), n)), np.tile(y.astype(float), (len(which_C), 1))
    low, high = np.minimum(0, np.outer(Cs, y)), np.maximum(0, np.outer(Cs, y))
    can_rise, can_fall = beta < high[which_C], beta > low[which_C]
    for count in range(max_iter + 1):
        each = np.arange(len(beta))
        i = np.where(can_rise, residual, -np.inf).argmax(axis=1)
        slope = np.maximum(residual[each, i, None] - residual, 0) * can_fall
        going = slope.max(axis=1) >= tol
        if count == max_iter and going.any():
            _warn_of_early_stop(max_iter)
            going[:] = False
        if not going.all():
            for p in each[~going]:
                betas[which_C[p], which_K[p]] = beta[p]
                bs[which_C[p], which_K[p]] = intercept(beta[p], residual[p], y, Cs[which_C[p]])
            if not going.any():
                break
            state = which_C, which_K, beta, residual, can_rise, can_fall, i, slope
            which_C, which_K, beta, residual, can_rise, can_fall, i, slope = (
                part[going] for part in state
            )
            each = np.arange(len(beta))
        K_i = kernels[which_K, i]
        curvature = np.maximum(2 - 2 * K_i, FLAT)
        j = (slope**2 / curvature).argmax(axis=1)
        room = np.minimum(high[which_C, i] - beta[each, i], beta[each, j] - low[which_C, j])
        step = np.minimum(slope[each, j] / curvature[each, j], room)
        residual -= step[:, None] * (K_i - kernels[which_K, j])
        for moved, change in ((i, step), (j, -step)):
            beta[each, moved] = value = beta[each, moved] + change
            can_rise[each, moved] = value < high[which_C, moved]
            can_fall[each, moved] = value > low[which_C, moved]
    return betas, bs


def _warn_of_early_stop(max_iter: int) -> None:
    warnings.warn(
        f"SMO has not converged after {max_iter:,} steps; standardise the features, "
        "lower C or raise max_iter",
        ConvergenceWarning,
        stacklevel=4,
    )
