"""Small pieces of arithmetic that several chapters share."""

import numpy as np

from coursekit.validation import Array, Data, Matrix, as_matrix, is_sparse

BLOCK_SIZE = 4_000_000  # the most numbers in a temporary dense block


def sigmoid(z: Data) -> Array:
    """σ(z) = 1 / (1 + e⁻ᶻ), without overflow for any z.

    >>> sigmoid([-1000, 0, 1000])
    array([0. , 0.5, 1. ])
    """
    z = np.asarray(z, dtype=float)
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, small) / (1 + small)


def logit(p: Data) -> Array:
    """The log odds, log(p / (1 − p)): the inverse of σ. It is infinite at 0 and 1."""
    p = np.asarray(p, dtype=float)
    if not ((p >= 0) & (p <= 1)).all():
        raise ValueError("p must hold probabilities between 0 and 1")
    with np.errstate(divide="ignore"):
        return np.log(p) - np.log1p(-p)


def softmax(scores: Array) -> Array:
    """exp(sₖ) / Σⱼ exp(sⱼ), along the last axis: from scores, or log joints, to probabilities.

    >>> softmax(np.log([[1, 3], [2, 2]]))
    array([[0.25, 0.75],
           [0.5 , 0.5 ]])
    """
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))  # the shift prevents overflow
    return weights / weights.sum(axis=-1, keepdims=True)


def unit_rows(X: Matrix) -> Matrix:
    """Each row divided by its length. A zero row stays zero, and a sparse X stays sparse.

    >>> unit_rows([[3, 4], [0, 0]])
    array([[0.6, 0.8],
           [0. , 0. ]])
    """
    X = as_matrix(X, sparse=True)
    largest = abs(X).max(axis=1)
    largest = largest.toarray().ravel() if is_sparse(X) else largest
    X = _divide_rows(X, np.ldexp(0.5, np.frexp(largest)[1]))  # exactly, so that the squares fit
    return _divide_rows(X, np.sqrt((X * X).sum(axis=1)))


def _divide_rows(X: Matrix, sizes: Array) -> Matrix:
    sizes = np.where(sizes == 0, 1, sizes)
    if is_sparse(X):
        return with_values(X, X.data / np.repeat(sizes, np.diff(X.indptr)))
    return X / sizes[:, None]


def with_values(X: Matrix, values: Array) -> Matrix:
    """A CSR table with X's pattern of zeros, and these values in the other places."""
    return type(X)((values, X.indices.copy(), X.indptr.copy()), X.shape)


def standard_signs(rows: Array) -> Array:
    """The ±1 per row that makes its largest entry positive: the first, if several tie.

    A singular vector is as good as its negative. This rule picks the same one every time.
    """
    sizes = np.abs(rows)
    largest = (sizes >= (1 - 1e-8) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.where(rows[np.arange(len(rows)), largest] < 0, -1.0, 1.0)


def blocks(count: int, width: int, *, size: int | None = None) -> list[Array]:
    """0 … count − 1 in runs so short that `width` numbers for each come to at most `size`.

    >>> [rows.tolist() for rows in blocks(5, 10, size=20)]
    [[0, 1], [2, 3], [4]]
    """
    step = max(1, (size or BLOCK_SIZE) // max(width, 1))
    return [np.arange(start, min(start + step, count)) for start in range(0, count, step)]
