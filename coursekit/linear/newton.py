"""The faster twin of `newton_steps`, for either loss and for large, wide or sparse tables.

It keeps the scores Aθ, so that trying a step's length needs no pass over A, and it forms the
Hessian H only as often and as exactly as the table's shape repays.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from coursekit.linear.conditioning import TINY
from coursekit.linear.likelihood import Loss, scores
from coursekit.validation import Array, Matrix, is_sparse

CACHE_CELLS = 65_536  # a block of rows that stays in the processor's cache
SAMPLE_ROWS = 30  # for each column, in a Hessian that only guides conjugate gradients

Operator = Callable[[Array], Array]


class Curvature:
    """The Hessian of a loss at the scores f."""

    def __init__(self, loss: Loss, f: Array, variances: Array) -> None:
        self.loss, self.f, self.D = loss, f, loss.weights * variances

    @cached_property
    def p(self) -> Array:
        return self.loss.probabilities(self.f)

    def times(self, v: Array) -> Array:
        """Hv, without forming H."""
        loss, u = self.loss, scores(self.loss.A, v)
        if u.ndim == 1:
            return (self.D * u) @ loss.A + loss.penalty * v
        # A row's curvature is diag(p) − ppᵀ. It ignores a shift of u, which saves digits.
        u -= np.sum(loss.y * u, axis=0)
        u -= np.sum(self.p * u, axis=0)
        return (loss.weights * self.p * u) @ loss.A + loss.penalty * v

    def matrix(self, every: int = 1) -> Array:
        """H, or an estimate of it from every so many rows."""
        loss, rows = self.loss, slice(None, None, every)
        A, penalty = loss.A[rows] if every > 1 else loss.A, np.diag(loss.penalty)
        if self.f.ndim == 1:
            return every * _gram(A, self.D[rows]) + penalty
        classes, d = len(self.f), len(penalty)
        H, s, p = np.zeros((classes, d, classes, d)), loss.weights[rows], self.p[:, rows]
        for j in range(classes):
            H[j, :, j] += penalty
            for k in range(j):  # diag(p) − ppᵀ = Σ pⱼpₖ (eⱼ − eₖ)(eⱼ − eₖ)ᵀ over pairs
                G = every * _gram(A, s * p[j] * p[k])
                H[j, :, k] = H[k, :, j] = -G
                H[j, :, j] += G
                H[k, :, k] += G
        return H.reshape(classes * d, -1)


Solver = Callable[[Curvature, Array, float], Array]  # from H, b and a tolerance, about H⁻¹b


def fast_newton_steps(loss: Loss, solve: Solver) -> Iterator[tuple[Array, float, float]]:
    """θ after each step, J there, and how far the parabola said that J would fall."""
    theta = loss.start()
    f = scores(loss.A, theta)
    value = gain = loss.value(theta, f)
    while True:
        errors, variances = loss.errors(f)
        gradient = (loss.weights * errors) @ loss.A + loss.penalty * theta
        # Far from the optimum a rough direction is as good as an exact one.
        accuracy = np.clip(np.sqrt(max(gain, 0) / (value + TINY)), 1e-3, 0.1)
        delta = solve(Curvature(loss, f, variances), -gradient, accuracy)
        gain, move = -np.vdot(gradient, delta) / 2, scores(loss.A, delta)
        length, value = _step_length(loss, theta, delta, f, move, value, gain)
        theta, f = theta + length * delta, f + length * move
        yield theta, value, gain


def solve_exactly(H: Curvature, b: Array, accuracy: float) -> Array:
    return _inverse(H.matrix())(b)


class SolveWithOldHessian:
    """For a narrow dense table. While no score has moved by m, H is within a factor of about eᵐ."""

    f: Array | None = None

    def __call__(self, H: Curvature, b: Array, accuracy: float) -> Array:
        if self.f is None or np.abs(H.f - self.f).max() > 0.05:
            self.f, self.inverse = H.f, _inverse(H.matrix())
        return self.inverse(b)


class SolveWithSampledHessian:
    """For a narrow sparse table, where forming H costs as much as dozens of products with it.

    The Hessian of a sample of the rows guides conjugate gradients. If they stall, it grows.
    """

    def __init__(self, n: int, d: int) -> None:
        self.every = n // (SAMPLE_ROWS * d)

    def __call__(self, H: Curvature, b: Array, accuracy: float) -> Array:
        while self.every > 1:
            guide = _inverse(H.matrix(self.every))
            x, solved = _conjugate_gradients(H.times, b, guide, accuracy, max_iter=25)
            if solved:
                return x
            self.every //= 4
        return solve_exactly(H, b, accuracy)


def solve_without_hessian(H: Curvature, b: Array, accuracy: float) -> Array:
    """For a wide table: conjugate gradients, guided by the diagonal of H alone."""
    diagonal = H.loss.hessian_diagonal(H.D)

    def guide(r: Array) -> Array:
        return _balanced(_balanced(r) / diagonal)

    return _conjugate_gradients(H.times, b, guide, accuracy / 10, max_iter=500)[0]


def _step_length(
    loss: Loss, theta: Array, delta: Array, f: Array, move: Array, value: float, gain: float
) -> tuple[float, float]:
    """A multiple of δ that lowers J, and J there."""

    def at(length: float) -> float:
        return loss.value(theta + length * delta, f + length * move)

    length, lower = 1.0, at(1.0)
    if value - lower > 1.05 * gain > 1e-6 * value and (further := at(1.5)) < lower:
        return 1.5, further  # J is flatter than its parabola, as it is while the scores grow
    while lower > value * (1 + 1e-12):
        length /= 2
        lower = at(length)
    return length, lower


def _gram(A: Matrix, D: Array) -> Array:
    """AᵀDA, a block of rows at a time."""
    (n, d), root = A.shape, np.sqrt(D)[:, None]
    if is_sparse(A) and A.nnz < 0.05 * n * d:
        B = (A * root).tocsr()
        return (B.T @ B).toarray()
    G, size = np.zeros((d, d)), max(CACHE_CELLS // d, d) * (8 if is_sparse(A) else 1)
    for start in range(0, n, size):
        rows = slice(start, start + size)
        B = (A[rows].toarray() if is_sparse(A) else A[rows]) * root[rows]
        G += B.T @ B
    return G


def _inverse(H: Array) -> Operator:
    """b ↦ H⁻¹b. A trace more on the diagonal keeps H invertible when columns are related."""
    from scipy.linalg import cho_factor, cho_solve

    for share in 1e-13, 1e-10, 1e-6:
        try:
            factor = cho_factor(H + np.diag(share * H.diagonal() + TINY))
        except np.linalg.LinAlgError:
            continue
        return lambda b: _balanced(cho_solve(factor, _balanced(b).ravel()).reshape(b.shape))
    raise ValueError("X is too ill-conditioned for Newton's method; standardise it or lower C")


def _balanced(theta: Array) -> Array:
    """Adding one vector to every class's θ changes no probability, so keep their sum at 0."""
    return theta if theta.ndim == 1 else theta - theta.mean(axis=0)


def _conjugate_gradients(
    times: Operator, b: Array, guide: Operator, accuracy: float, max_iter: int
) -> tuple[Array, bool]:
    """The x with Hx = b, and whether it was reached. It is quick if `guide` is close to H⁻¹.

    scipy's `cg` judges the residual in the columns' own units; this judges it by the guide.
    """
    x, residual, direction = np.zeros_like(b), b, guide(b)
    size = first = np.vdot(b, direction)
    for _ in range(max_iter):
        image = times(direction)
        if (curvature := np.vdot(direction, image)) <= 0:
            return x, not size
        x, residual = x + size / curvature * direction, residual - size / curvature * image
        guided = guide(residual)
        previous, size = size, np.vdot(residual, guided)
        if size <= accuracy**2 * min(first, np.vdot(b, x)):
            return x, True
        direction = guided + size / previous * direction
    return x, False
