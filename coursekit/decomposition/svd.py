"""The singular value decomposition: by power iteration, and by the library solvers."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import aslinearoperator, svds

from coursekit.base import ConvergenceWarning
from coursekit.numerics import standard_signs
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    check_count,
    check_memory,
    check_positive,
    is_sparse,
)


class SVD(NamedTuple):
    """A ≈ U diag(s) Vt, with U n × k, s falling, and Vt k × d."""

    U: Array
    s: Array
    Vt: Array


def power_iteration(
    A: Matrix,
    found: Array | None = None,
    *,
    tol: float = 1e-10,
    max_iter: int = 5000,
    seed: Seed = 0,
) -> tuple[Array, list[float]]:
    """The unit vector v that makes ‖Av‖ largest, and ‖Av‖ at each step.

    v is kept at right angles to the orthonormal rows of `found`. The error shrinks by the
    factor (σ₂/σ₁)² a step.
    """
    found = np.empty((0, A.shape[1])) if found is None else found

    def deflated(v: Array) -> Array:
        return v - found.T @ (found @ v)

    v = deflated(np.random.default_rng(seed).normal(size=A.shape[1]))
    v, history = v / np.linalg.norm(v), []
    rounding = 1e-13 * np.linalg.norm(A @ found.T)
    for _ in range(max_iter):
        Av = A @ v
        history.append(float(np.linalg.norm(Av)))
        if history[-1] <= rounding:  # nothing of A is left
            return v, history
        # v ← AᵀAv / ‖AᵀAv‖
        previous, v = v, deflated(A.T @ Av)
        v /= np.linalg.norm(v)
        if np.linalg.norm(v - previous) < tol:
            return v, history
    problem = f"Power iteration was still turning after {max_iter} steps; raise max_iter"
    warnings.warn(problem, ConvergenceWarning, stacklevel=2)
    return v, history


def svd_by_deflation(
    A: Data, k: int, *, tol: float = 1e-10, max_iter: int = 5000, seed: Seed = 0
) -> SVD:
    """The k leading singular triples, one at a time, each sought among the directions left.

    >>> svd_by_deflation([[3, 0], [4, 5]], 2).s ** 2
    array([45.,  5.])
    """
    A, rng = as_matrix(A, "A", sparse=True), np.random.default_rng(seed)
    tol, max_iter = check_positive(tol, "tol"), check_count(max_iter, "max_iter")
    Vt = np.empty((0, A.shape[1]))
    for _ in range(check_count(k, "k", 1, min(A.shape))):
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
    k = check_count(k, "k", 1, min(A.shape))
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
    if not np.any(A @ rng.normal(size=d)):  # the solver cannot start on a matrix of zeros
        return SVD(np.eye(n, k), np.zeros(k), np.eye(k, d))
    U, s, Vt = svds(A, k, v0=rng.normal(size=min(n, d)), rng=rng)
    # Lanczos can miss copies of a repeated singular value, so look for a larger one in the rest.
    for _ in range(k - 1):
        rest = aslinearoperator(A) - aslinearoperator(U * s) @ aslinearoperator(Vt)
        rounding, lowest = 1e-8 * s.max(), s.argmin()
        if np.linalg.norm(rest @ rng.normal(size=d)) <= rounding:  # nothing of A is left
            break
        u, (value,), vt = svds(rest, 1, tol=1e-5, v0=rng.normal(size=min(n, d)), rng=rng)
        if value <= s[lowest] + rounding:
            break
        U[:, lowest], s[lowest], Vt[lowest] = u[:, 0], value, vt[0]
    return _in_standard_form(U, s, Vt)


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
    # Eckart–Young: ‖A − Aₖ‖² = ‖A‖² − (σ₁² + … + σₖ²)
    explained = np.cumsum([0, *truncated_svd(A, k).s ** 2])
    return np.maximum((A * A).sum() - explained, 0)


def _in_standard_form(U: Array, s: Array, Vt: Array) -> SVD:
    order, signs = np.argsort(-s, kind="stable"), standard_signs(Vt)
    return SVD((U * signs)[:, order], s[order], (Vt * signs[:, None])[order])
