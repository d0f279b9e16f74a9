"""The singular value decomposition: by power iteration, and by the library solvers."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.linalg import aslinearoperator, svds

from coursekit.base import warn
from coursekit.numerics import blocks, standard_signs
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    as_vector,
    check_count,
    check_magnitude,
    check_memory,
    check_positive,
    checked,
    is_sparse,
)


class SVD(NamedTuple):
    """A ≈ U diag(s) Vt, with U n × k, s falling, and Vt k × d."""

    U: Array
    s: Array
    Vt: Array


def _as_found(found: Data, d: int) -> Array:
    return np.empty((0, d)) if found is None or len(found) == 0 else as_matrix(found, "found")


def _matrix_and_start(A: Data, v: Data, found: Data) -> dict[str, Any]:
    A, v = as_matrix(A, "A", sparse=True), as_vector(v, "v")
    found = _as_found(found, len(v))
    # Only directions matter, so scale to where the squares fit a float. Deflate twice, since a
    # singular value far above the rest would magnify what rounding leaves after once.
    return {"A": A / _unit(A), "v": v / _unit(v), "found": np.vstack([found, found])}


@checked(_matrix_and_start)
def power_steps(A: Matrix, v: Array, found: Array) -> Iterator[Array]:
    """From a random v: unit vectors that turn towards the one that makes ‖Av‖ largest.

    They stay at right angles to the singular vectors found so far, the rows of `found`.
    """
    while True:
        for earlier in found:  # deflation
            v = v - (v @ earlier) * earlier
        if not v.any():  # nothing of A is left
            return
        v = v / np.linalg.norm(v)
        yield v
        # v ← AᵀAv
        v = A.T @ (A @ v)


def power_iteration(
    A: Matrix,
    found: Array | None = None,
    *,
    tol: float = 1e-10,
    max_iter: int = 5000,
    seed: Seed = 0,
) -> tuple[Array, list[float]]:
    """The unit vector v that makes ‖Av‖ largest, and ‖Av‖ at each step.

    It takes `power_steps` until one moves v by less than `tol`. v is kept at right angles to the
    orthonormal rows of `found`. The error shrinks by the factor (σ₂/σ₁)² a step.
    """
    A = as_matrix(A, "A", sparse=True)
    tol, max_iter = check_positive(tol, "tol"), check_count(max_iter, "max_iter")
    found, unit = _as_found(found, A.shape[1]), _unit(A)
    if len(found) >= A.shape[1]:
        raise ValueError("found already holds every direction, so there is none left to find")
    A, start = A / unit, np.random.default_rng(seed).normal(size=A.shape[1])
    rounding, previous, history = 1e-15 * np.linalg.norm(A @ found.T), np.zeros(len(start)), []
    for v in islice(power_steps(A, start, found), max_iter):
        stretch = np.linalg.norm(A @ v)
        history.append(float(unit * stretch))
        if stretch <= rounding or np.linalg.norm(v - previous) < tol:
            return v, history
        previous = v
    if len(history) == max_iter:
        warn(f"Power iteration was still turning after {max_iter} steps; raise max_iter")
    return v, history


def svd_by_deflation(
    A: Data, k: int, *, tol: float = 1e-10, max_iter: int = 5000, seed: Seed = 0
) -> SVD:
    """The k leading singular triples, one at a time, each sought among the directions left.

    >>> svd_by_deflation([[3, 0], [4, 5]], 2).s ** 2
    array([45.,  5.])
    """
    A, rng = as_matrix(A, "A", sparse=True), np.random.default_rng(seed)
    Vt = np.empty((0, A.shape[1]))
    for _ in range(check_rank(A, k)):
        v, _history = power_iteration(A, Vt, tol=tol, max_iter=max_iter, seed=rng)
        Vt = np.vstack([Vt, v])
    # Avⱼ = σⱼuⱼ. QR divides each column by its length, and finds a uⱼ even where σⱼ = 0.
    U, R = np.linalg.qr(A @ Vt.T)
    return _in_standard_form(U * np.copysign(1, np.diag(R)), np.abs(np.diag(R)), Vt)


def truncated_svd(A: Data, k: int, *, seed: Seed = 0) -> SVD:
    """U, s and Vᵀ for the k largest singular values. A sparse A is only multiplied by vectors.

    >>> U, s, Vt = truncated_svd([[3, 0], [4, 5]], 1)
    >>> U * s @ Vt
    array([[1.5, 1.5],
           [4.5, 4.5]])
    """
    A = as_matrix(A, "A", sparse=True)
    k = check_rank(A, k)
    check_memory((max(A.shape), k), "The singular vectors", "use a smaller k")
    if is_sparse(A) and k < min(A.shape):
        return svd_of_operator(A, k, seed=seed)
    # With every singular vector wanted, the result is as large as a dense A.
    U, s, Vt = np.linalg.svd(as_matrix(A, "A"), full_matrices=False)
    return _in_standard_form(U[:, :k], s[:k], Vt[:k])


def svd_of_operator(A: Matrix, k: int, *, seed: Seed = 0) -> SVD:
    """The SVD of anything that can multiply a vector, by Lanczos's refinement of power iteration.

    k must be below both of A's dimensions.
    """
    rng, (n, d) = np.random.default_rng(seed), A.shape
    if not np.any(probe := A @ rng.normal(size=d)):  # the solver cannot start on a matrix of zeros
        return SVD(np.eye(n, k), np.zeros(k), np.eye(k, d))
    unit = _unit(probe)  # it squares A, and stops too soon on very small numbers
    A = aslinearoperator(A / unit)
    U, s, Vt = svds(A, k, v0=rng.normal(size=min(n, d)), rng=rng)
    # Lanczos can miss copies of a repeated singular value, so look for a larger one in the rest.
    for _ in range(k - 1):
        rest = A - aslinearoperator(U * s) @ aslinearoperator(Vt)
        rounding, lowest = 1e-8 * s.max(), s.argmin()
        if np.linalg.norm(rest @ rng.normal(size=d)) <= rounding:  # nothing of A is left
            break
        u, (value,), vt = svds(rest, 1, tol=1e-5, v0=rng.normal(size=min(n, d)), rng=rng)
        if value <= s[lowest] + rounding:
            break
        U[:, lowest], s[lowest], Vt[lowest] = u[:, 0], value, vt[0]
    return _in_standard_form(U, unit * s, Vt)


def low_rank_approximation(A: Data, k: int) -> Array:
    """Aₖ = Σⱼ σⱼuⱼvⱼᵀ over j ≤ k: of all matrices of rank k, the closest to A. It is dense."""
    A = as_matrix(A, "A", sparse=True)
    check_memory(A.shape, "The approximation", "keep the factors of truncated_svd instead")
    U, s, Vt = truncated_svd(A, k)
    return U * s @ Vt


def approximation_errors(A: Data, k: int) -> Array:
    """The sum of squared errors of A₀ = 0, A₁, …, Aₖ, without forming any of them.

    >>> approximation_errors([[3, 0], [4, 5]], 2).round(6)
    array([50.,  5.,  0.])
    """
    A = as_matrix(A, "A", sparse=True)
    check_magnitude(A, "A")
    U, s, Vt = truncated_svd(A, k)
    # Eckart–Young: ‖A − Aⱼ‖² = ‖A − Aₖ‖² + σⱼ₊₁² + … + σₖ²
    return squared_error(A, U * s, Vt) + np.append(np.cumsum(s[::-1] ** 2)[::-1], 0)


def squared_error(A: Matrix, W: Array, H: Array) -> float:
    """‖A − WH‖², without forming the dense WH."""
    # For each row, ‖a − wH‖² = ‖a‖² + w·(wHHᵀ − 2aHᵀ)
    sizes = (A * A).sum(axis=1)
    errors = sizes + np.sum(W * (W @ (H @ H.T) - 2 * (A @ H.T)), axis=1)
    close = np.flatnonzero(errors < 1e-8 * sizes)  # there the sum has lost its digits
    for part in blocks(len(close), A.shape[1]):
        rows = close[part]
        errors[rows] = np.sum((A[rows] - W[rows] @ H) ** 2, axis=1)
    return float(errors.sum())


def check_rank(A: Matrix, k: int) -> int:
    """k, unless it reaches singular values that a few huge rows or columns would drown."""
    k, sizes = check_count(k, "k", 1, min(A.shape)), abs(A)
    for axis, name in enumerate(["columns", "rows"]):
        totals = sizes.sum(axis=axis)
        huge = totals > 1e13 * np.median(totals[totals > 0]) if totals.any() else totals
        if 0 < huge.sum() < k:
            raise ValueError(
                f"Some {name} are over 10¹³ times the size of the rest, which would be lost in "
                f"rounding; put the {name} on one scale first, for example with Standardizer"
            )
    return k


def _unit(A: Matrix) -> float:
    """A power of 2 near A's largest entry. Dividing by it rounds nothing."""
    return float(np.ldexp(0.5, np.frexp(abs(A).max())[1]))


def _in_standard_form(U: Array, s: Array, Vt: Array) -> SVD:
    order, signs = np.argsort(-s, kind="stable"), standard_signs(Vt)
    return SVD((U * signs)[:, order], s[order], (Vt * signs[:, None])[order])
