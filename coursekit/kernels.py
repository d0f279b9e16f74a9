"""Kernels: dot products in a space of features that is never written down.

Each takes A (n × d) and B (m × d), dense or sparse, and gives the n × m matrix K(aᵢ, bⱼ).
Without B it compares A with itself.
"""

import numpy as np

from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_matrix,
    check_between,
    check_count,
    check_memory,
    check_positive,
    is_sparse,
    same_length,
    two_classes,
)


def linear_kernel(A: Data, B: Data = None) -> Array:
    """a·b"""
    A, B = _two_tables(A, B)
    return _sparse_products(A, B) if is_sparse(A) and is_sparse(B) else A @ B.T


def polynomial_kernel(
    A: Data, B: Data = None, degree: int = 3, *, gamma: float = 1.0, coef0: float = 1.0
) -> Array:
    """(γ a·b + coef0)^degree. With coef0 > 0 its features are all products up to that degree.

    >>> polynomial_kernel([[1, 2]], [[3, 1]], degree=2)
    array([[36.]])
    """
    K = linear_kernel(A, B)
    K *= check_positive(gamma, "gamma")
    K += check_positive(coef0, "coef0", zero=True)
    K **= check_count(degree, "degree")
    return K


def rbf_kernel(A: Data, B: Data = None, gamma: float = 1.0) -> Array:
    """exp(−γ‖a − b‖²): 1 for equal points, and near 0 at distances well beyond 1/√γ.

    >>> rbf_kernel([[0, 0]], [[0, 0], [1, 1]], gamma=0.5).round(3)
    array([[1.   , 0.368]])
    """
    K = squared_distances(A, B)
    K *= -check_positive(gamma, "gamma")
    return np.exp(K, out=K)  # in place, since K may take most of the memory


def squared_distances(A: Data, B: Data = None) -> Array:
    """‖a − b‖² for every pair of rows."""
    A, B = _two_tables(A, B)
    if not (is_sparse(A) or is_sparse(B)):
        centre = B.mean(axis=0)  # far from the origin, the sum below would lose its digits
        A, B = A - centre, B - centre
    # ‖a − b‖² = ‖a‖² − 2 a·b + ‖b‖²
    distances = linear_kernel(-2 * A, B)
    distances += (A * A).sum(axis=1)[:, None]
    distances += (B * B).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def percentile_gammas(X: Data, y: Data, percentiles: Data = (10, 50, 90)) -> Array:
    """Values of γ worth trying: 1/σ², with σ² a percentile of ‖x − x′‖² between the classes.

    Pairs at distance 0 say nothing about scale, and are left out.

    >>> percentile_gammas([[0], [1], [2], [4]], [0, 1, 1, 1], [0, 50, 100])
    array([1.    , 0.25  , 0.0625])
    """
    X, (_, positive) = as_matrix(X, sparse=True), two_classes(y)
    same_length(X=X, y=y)
    levels = [check_between(p, "A percentile", 0, 100) for p in np.atleast_1d(percentiles)]
    distances = squared_distances(X[positive], X[~positive])
    apart = distances[distances > 1e-12 * distances.max()]
    if apart.size == 0:
        raise ValueError("All rows of X are the same, so there is no distance to set gamma by")
    return 1 / np.percentile(apart, levels)


def _sparse_products(A: Matrix, B: Matrix, block: int = 500) -> Array:
    """ABᵀ, dense. A few common columns cause most of the work, and dense arithmetic suits them."""
    filled = np.bincount(A.indices, minlength=A.shape[1]) / A.shape[0]
    common = filled * np.bincount(B.indices, minlength=B.shape[1]) / B.shape[0] > 0.005
    products = A[:, common].toarray() @ B[:, common].toarray().T
    A, B_transposed = A[:, ~common], B[:, ~common].T.tocsr()
    for start in range(0, A.shape[0], block):
        products[start : start + block] += (A[start : start + block] @ B_transposed).toarray()
    return products


def _two_tables(A: Data, B: Data) -> tuple[Matrix, Matrix]:
    A = as_matrix(A, "A", sparse=True)
    B = A if B is None else as_matrix(B, "B", sparse=True)
    if A.shape[1] != B.shape[1]:
        raise ValueError(f"A has {A.shape[1]} columns and B has {B.shape[1]}; they must agree")
    check_memory((A.shape[0], B.shape[0]), "The kernel matrix", "use fewer rows, or LinearSVM")
    return A, B
