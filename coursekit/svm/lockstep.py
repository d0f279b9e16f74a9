"""SMO for a whole grid of problems at once: the fast twin of `smo_steps`."""

from typing import Any

import numpy as np

from coursekit.svm.dual import FLAT, intercept, warn_of_early_stop
from coursekit.validation import Array, Data, as_vector, check_count, check_positive, checked

STEPS_BETWEEN_LOOKS = 12  # at which problems are solved; a few steps too many do no harm
STRETCH = 1.2  # β is stretched to a new C if the dual would stretch it by this much


def _check_grid(kernels: Data, y: Data, Cs: Data, tol: float, max_iter: int) -> dict[str, Any]:
    kernels, y = np.ascontiguousarray(kernels, dtype=float), np.asarray(y, dtype=float)
    if kernels.shape[1:] != 2 * y.shape[-1:] or not np.allclose(kernels.diagonal(0, 1, 2), 1):
        raise ValueError("kernels must be k × n × n for n labels, with 1s on each diagonal")
    if not (np.isin(y, (-1, 0, 1)).all() and (np.ptp(y, axis=-1) == 2).all()):
        raise ValueError("y must have both -1 and +1, and otherwise only 0 for a row left out")
    Cs = np.array([check_positive(C, "Each of Cs") for C in as_vector(Cs, "Cs")])
    limits = {"tol": check_positive(tol, "tol"), "max_iter": check_count(max_iter, "max_iter")}
    return {"kernels": kernels, "y": y, "Cs": Cs} | limits


@checked(_check_grid)
def smo_in_lockstep(
    kernels: Array, y: Array, Cs: Array, *, tol: float = 1e-3, max_iter: int = 1_000_000
) -> tuple[Array, Array]:
    """`smo` for every C with every one of k kernels (k × n × n) that have 1s on the diagonal.

    Gives β (Cs × k × n) and b (Cs × k). Each step is taken in all the unfinished problems at once,
    so they share Python's cost for it. Each goes from small C to large, starting from its last β.

    y may be … × k × n, for labels that differ by kernel or for several sets of them; the results
    are then Cs × … × k × n and Cs × … × k. A label of 0 leaves its row out.
    """
    shape, n = np.broadcast_shapes(y.shape, kernels.shape[:2]), kernels.shape[1]
    problems = _Problems(kernels, np.broadcast_to(y, shape).reshape(-1, n))
    count, order = len(problems.y), np.argsort(Cs)
    betas, bs = np.empty((len(Cs), count, n)), np.empty((len(Cs), count))
    solved, steps, stopped_early = np.zeros(count, int), np.zeros(count, int), False
    for p in range(count):
        problems.raise_C(p, Cs[order[0]])
    while len(numbers := problems.numbers):
        run = min(STEPS_BETWEEN_LOOKS, max_iter - steps[numbers].max())
        problems.take_steps(run)
        steps[numbers] += run
        unsolved = ~(problems.steepest_slopes() < tol)
        for p in np.flatnonzero(~unsolved | (steps[numbers] == max_iter)).tolist():
            number, stopped_early = numbers[p], stopped_early or unsolved[p]
            c = order[solved[number]]
            betas[c, number], bs[c, number] = problems.solution(p)
            solved[number], steps[number] = solved[number] + 1, 0
            if solved[number] < len(Cs):
                problems.raise_C(p, Cs[order[solved[number]]])
        problems.keep(solved[numbers] < len(Cs))
    if stopped_early:
        warn_of_early_stop(max_iter)
    return betas.reshape(-1, *shape), bs.reshape(-1, *shape[:-1])


class _Problems:
    """The state of SMO, with a row for each unfinished problem."""

    def __init__(self, kernels: Array, y: Array) -> None:
        count, n = y.shape
        self.kernel_rows = kernels.reshape(-1, n)
        self.numbers, self.C = np.arange(count), np.ones(count)
        self.first_row = self.numbers % len(kernels) * n
        self.y, self.r, self.beta = y.copy(), y.copy(), np.zeros(y.shape)
        self.low, self.high = np.zeros(y.shape), np.zeros(y.shape)
        # ∞ where β can rise, or fall, no further, and otherwise 0: adding is quicker than masking.
        self.at_top, self.at_bottom = np.zeros(y.shape), np.zeros(y.shape)

    def keep(self, wanted: Array) -> None:
        if not wanted.all():
            for name in vars(self).keys() - {"kernel_rows"}:
                setattr(self, name, getattr(self, name)[wanted])

    def raise_C(self, p: int, C: float) -> None:
        y, beta, r = self.y[p], self.beta[p], self.r[p]
        # The dual's best multiple of β is β·y / βᵀKβ, which is 1 if no β was held at its bound.
        if beta @ y > STRETCH * (beta @ (y - r)):
            beta[:], r[:] = beta / self.C[p] * C, y - (y - r) / self.C[p] * C
        self.C[p], self.low[p], self.high[p] = C, np.minimum(0, C * y), np.maximum(0, C * y)
        self.at_top[p] = np.where(beta < self.high[p], 0, np.inf)
        self.at_bottom[p] = np.where(beta > self.low[p], 0, np.inf)

    def steepest_slopes(self) -> Array:
        return (self.r - self.at_top).max(axis=1) - (self.r + self.at_bottom).min(axis=1)

    def solution(self, p: int) -> tuple[Array, float]:
        beta, y = self.beta[p], self.y[p]
        return beta, intercept(beta, self.r[p], y, self.C[p] * np.abs(y))

    def take_steps(self, count: int) -> None:
        """The lines of `smo_steps`, in arrays that are used again rather than made afresh."""
        r, beta, low, high = self.r, self.beta.ravel(), self.low.ravel(), self.high.ravel()
        slope, gain, K_i, other = np.empty((4, *r.shape))
        starts = np.arange(len(r)) * r.shape[1]  # of the problems, in the flattened arrays
        for _ in range(count):
            i = np.subtract(r, self.at_top, out=gain).argmax(axis=1)
            self.kernel_rows.take(self.first_row + i, axis=0, out=K_i, mode="clip")
            i += starts
            np.subtract(gain.take(i)[:, None], np.add(r, self.at_bottom, out=slope), out=slope)
            np.multiply(slope, np.abs(slope, out=gain), out=gain)
            half_curvature = np.subtract(1 + FLAT, K_i, out=other)
            j = np.divide(gain, half_curvature, out=gain).argmax(axis=1)
            row_j = self.first_row + j
            j += starts
            room = np.minimum(high[i] - beta[i], beta[j] - low[j])
            t = np.maximum(np.minimum(slope.take(j) / (2 * half_curvature.take(j)), room), 0)
            K_i -= self.kernel_rows.take(row_j, axis=0, out=other, mode="clip")
            K_i *= t[:, None]
            r -= K_i
            beta[i] += t
            beta[j] -= t
            moved = np.concatenate([i, j])
            values = beta[moved]
            self.at_top.put(moved, np.where(values < high[moved], 0, np.inf))
            self.at_bottom.put(moved, np.where(values > low[moved], 0, np.inf))
