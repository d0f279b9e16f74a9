"""Kernels: dot products in a space of features that is never written down.

Each takes A (n × d) and B (m × d), dense or sparse, and gives the n × m matrix K(aᵢ, bⱼ).
Without B it compares A with itself.
"""

import numpy as np

from coursekit.numerics import blocks
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_labels,
    as_matrix,
    as_weights,
    check_between,
    check_count,
    check_magnitude,
    check_memory,
    check_positive,
    is_sparse,
    same_length,
    several_classes,
)

CANCELLED = 1e-6  # a difference this small beside its terms has lost too many digits


def linear_kernel(A: Data, B: Data = None) -> Array:
    """a·b"""
    return _products(*_two_tables(A, B))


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
    """‖a − b‖² for every pair of rows. It is exactly 0 for equal rows, wherever they lie."""
    A, B = _two_tables(A, B)
    with np.errstate(over="ignore", invalid="ignore"):
        a, b = A, B
        if not (is_sparse(A) or is_sparse(B)):
            centre = B.mean(axis=0)  # the nearer the origin, the fewer digits the sum below loses
            a, b = A - centre, B - centre
        # ‖a − b‖² = ‖a‖² − 2 a·b + ‖b‖²
        distances, sizes = _products(-2 * a, b), (a * a).sum(axis=1)[:, None]
        distances += sizes
        distances += (b * b).sum(axis=1)
        # Pairs that are close beside their own size, or that overflowed, are measured directly.
        for rows in blocks(A.shape[0], B.shape[0]):
            part = slice(rows[0], rows[-1] + 1)
            doubtful = np.flatnonzero(~(distances[part] > CANCELLED * sizes[part]))
            for pairs in blocks(len(doubtful), _row_length(A, B), size=2**18):
                i, j = np.divmod(doubtful[pairs], B.shape[0])
                gaps = A[rows[i]] - B[j]
                distances[rows[i], j] = (gaps * gaps).sum(axis=1)
    return distances


def percentile_gammas(
    X: Data, y: Data, percentiles: Data = (10, 50, 90), *, sample_weight: Data = None
) -> Array:
    """Values of γ worth trying: 1/σ², with σ² a percentile of ‖x − x′‖² between different classes.

    Pairs at distance 0 say nothing about scale, and are left out. A row of weight 2 counts twice.

    >>> percentile_gammas([[0], [1], [2], [4]], [0, 1, 1, 1], [0, 50, 100])
    array([1.    , 0.25  , 0.0625])
    """
    X, y = as_matrix(X, sparse=True), as_labels(y)
    weights = as_weights(sample_weight, same_length(X=X, y=y))
    X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    check_magnitude(X)
    classes, labels = several_classes(y)
    levels = [check_between(p, "A percentile", 0, 100) for p in np.atleast_1d(percentiles)]
    sides = [(labels == c, labels < c) for c in range(1, len(classes))]
    distances = np.concatenate([squared_distances(X[a], X[b]).ravel() for a, b in sides])
    if not (apart := distances > 0).any():
        raise ValueError("All rows of X are the same, so there is no distance to set gamma by")
    if (weights == 1).all():
        return 1 / np.percentile(distances[apart], levels)
    weights = weights / min(1, weights.min())  # the lightest row counts at least once
    counts = np.concatenate([np.outer(weights[a], weights[b]).ravel() for a, b in sides])
    return 1 / _percentiles(distances[apart], counts[apart], levels)


def _percentiles(values: Array, counts: Array, levels: list[float]) -> Array:
    """`np.percentile` of the values, each repeated its count of times, which is at least 1."""
    order = np.argsort(values)
    last = np.cumsum(counts[order]) - 1  # where each value's run of copies ends
    places = np.column_stack([last - (counts[order] - 1), last]).ravel()
    return np.interp(np.multiply(levels, last[-1] / 100), places, values[order].repeat(2))


def _row_length(A: Matrix, B: Matrix) -> int:
    """How many numbers the difference of two rows takes to store."""
    if is_sparse(A) and is_sparse(B):
        return A.nnz // A.shape[0] + B.nnz // B.shape[0] + 1
    return A.shape[1]


def _products(A: Matrix, B: Matrix) -> Array:
    return _sparse_products(A, B) if is_sparse(A) and is_sparse(B) else A @ B.T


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
