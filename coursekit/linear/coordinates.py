"""The same penalised linear model in coordinates that suit a solver: centred, and untangled."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coursekit.base import warn
from coursekit.linear.conditioning import column_lengths, condition_number, factorise
from coursekit.linear.model import column_means, with_ones
from coursekit.validation import Array, Matrix, is_sparse

MAX_SVD_WORK = 2e9  # operations; with more, only columns of large numbers are untangled


@dataclass(frozen=True)
class Coordinates:
    """A = [X[:, plain] − shift[plain], (X[:, mixed] − shift[mixed]) T, 1], with its penalty.

    A penalty keeps the Hessian well conditioned along columns of small numbers. The columns that
    it is too weak for are `mixed` by T into uncorrelated ones, each of mean square 1.
    """

    A: Matrix
    penalty: Array
    shift: Array
    mixed: Array  # a mask of X's columns
    T: Array
    has_far_rows: bool

    @classmethod
    def of(cls, X: Matrix, weights: Array, C: float, *, rescale: bool = False) -> Self:
        """`rescale` also mixes all columns whose spread is far from 1, as SGD needs."""
        (n, d), share = X.shape, weights / weights.sum()
        if is_sparse(X):  # centring would fill in the zeros, so only mixed columns get it
            shift, A, mean = np.zeros(d), with_ones(X), share @ X
            squares = share @ type(X)((X.data**2, X.indices, X.indptr), X.shape)
        else:
            shift = mean = column_means(X, weights)
            A = np.ones((n, d + 1))
            np.subtract(X, shift, out=A[:, :d])
            squares = np.einsum("i,ij,ij->j", share, A[:, :d], A[:, :d])
        mixed = squares >= min(100 * n, 1e9) / C / weights.sum()
        unsuited = rescale & ((squares > 9) | ((squares < 1e-4) & (not is_sparse(X))))
        mixed |= unsuited
        if mixed.any():
            mixed &= ~_are_indicators(X)
        if n * int(mixed.sum()) * min(n, int(mixed.sum())) > MAX_SVD_WORK:
            mixed &= (2 * mean**2 > squares) | (squares > 1e6)
        if not mixed.any():
            return cls(A, np.append(np.full(d, 1 / C), 0), shift, mixed, np.empty((0, 0)), False)

        block = X[:, mixed].toarray() if is_sparse(X) else X[:, mixed]
        # One code such as 999999999 would drag the mean far away from all the other rows.
        ordinary = _ordinary_rows(block)
        if (unsuited & mixed).any() and not ordinary.all():
            warn(
                "X is too ill-conditioned for SGD to converge: some values are a thousand times "
                'further out than is usual in their column. Clip them, or use solver="auto"'
            )
        shift[mixed] = column_means(block, weights * ordinary if ordinary.any() else weights)
        block = block - shift[mixed]
        T, spreads = _untangle(block, shift[mixed], share, alpha=1 / C / weights.sum())
        A = _joined(X[:, ~mixed] if is_sparse(X) else A[:, :d][:, ~mixed], block @ T)
        # ‖w‖² = Σ (θⱼ / spreadⱼ)², since the columns of T are at right angles
        root = np.concatenate([np.ones(d - mixed.sum()), spreads]) * np.sqrt(C)
        return cls(A, np.append(root.clip(1e-100) ** -2, 0), shift, mixed, T, not ordinary.all())

    def line(self, theta: Array) -> tuple[Array, Array]:
        """w and b for the columns of X itself; a row and a number for each row of θ."""
        w, plain = np.empty((*theta.shape[:-1], len(self.mixed))), np.sum(~self.mixed)
        w[..., ~self.mixed], w[..., self.mixed] = (
            theta[..., :plain],
            theta[..., plain:-1] @ self.T.T,
        )
        return w, theta[..., -1] - w @ self.shift


def _are_indicators(X: Matrix) -> Array:
    """Which columns hold only 0 and 1. A relation between those is exact, and so harmless."""
    if is_sparse(X):
        return np.bincount(X.indices[(X.data != 0) & (X.data != 1)], minlength=X.shape[1]) == 0
    return ((X == 0) | (X == 1)).all(axis=0)


def _ordinary_rows(X: Array) -> Array:
    """Whether each row has no value that is a thousand times further out than is usual."""
    gaps = np.abs(X - np.median(X, axis=0))
    halfway = (len(X) - 1 + np.sum(gaps == 0, axis=0)) // 2  # among the gaps above 0
    usual = np.sort(gaps, axis=0)[halfway, np.arange(X.shape[1])]
    return (gaps <= 1000 * usual).all(axis=1)


def _untangle(X: Array, means: Array, share: Array, alpha: float) -> tuple[Array, Array]:
    """T for centred columns, and one over the length of each of its own columns."""
    X = np.sqrt(share)[:, None] * X
    lengths = column_lengths(X)
    if len(X) > X.shape[1] and condition_number((Z := X / lengths).T @ Z) < 100:
        return np.diag(1 / lengths), lengths
    factors = factorise(X, means)
    factors.check(alpha)
    if not (decomposition := factors.try_svd()):
        return np.diag(1 / lengths), lengths
    _, s, V = decomposition
    return V / s, s


def _joined(X: Matrix, block: Array) -> Matrix:
    if not is_sparse(X):
        return with_ones(np.hstack([X, block]))
    from scipy.sparse import csr_array, hstack

    return hstack([X, csr_array(with_ones(block))], format="csr")
