"""Low-rank models of a matrix with unknown entries, by alternating least squares."""

from dataclasses import dataclass

import numpy as np

from coursekit.decomposition.als import alternating_least_squares, first_guess, offsets
from coursekit.decomposition.entries import Ratings
from coursekit.validation import (
    UNKNOWN,
    Array,
    Data,
    Seed,
    as_matrix,
    check_count,
    check_magnitude,
    check_positive,
    find_keys,
    is_sparse,
    same_length,
)


@dataclass(frozen=True, eq=False, repr=False)
class LowRankModel:
    """Aᵢⱼ ≈ μ + bᵢ + cⱼ + uᵢ·vⱼ. Its users and items are A's row and column numbers.

    A row or a column without a known entry has a bias and factors of 0.
    """

    mean_: float
    user_bias_: Array
    item_bias_: Array
    user_factors_: Array
    item_factors_: Array
    history_: list[float]
    range_: tuple[float, float]

    def predict(self, users: Data, items: Data, *, clip: bool = True) -> Array:
        """The entry at each (row, column). `clip` keeps it within the range of the known ones."""
        same_length(users=users, items=items)
        predicted = self.mean_ + offsets(
            _rows_of(self.user_bias_, self.user_factors_, users, "row"),
            _rows_of(self.item_bias_, self.item_factors_, items, "column"),
        )
        return predicted.clip(*self.range_) if clip else predicted


def fit_known_entries(A: Data, rank: int, alpha: float = 1.0, *, seed: Seed = 0) -> LowRankModel:
    """Minimise Σ (Aᵢⱼ − μ − bᵢ − cⱼ − uᵢ·vⱼ)² over the known entries, plus α times the squares of
    all the biases and factors.

    NaN means unknown. In a sparse A, the stored entries are the known ones, stored zeros included.
    """
    import pandas as pd

    A = as_matrix(A, "A", sparse=True, missing=True)
    rank, alpha = check_count(rank, "rank", 0), check_positive(alpha, "alpha")
    at = A.tocoo().coords if is_sparse(A) else np.nonzero(~np.isnan(A))
    values = A.data if is_sparse(A) else A[at]
    if len(values) == 0:
        raise ValueError("A has no known entry to learn from")
    check_magnitude(values, "A")
    # Rows and columns without a known entry take no part.
    (rows, used_rows), (columns, used_columns) = map(pd.factorize, at)
    mean = float(values.mean())
    centred = Ratings(rows, columns, values - mean, (len(used_rows), len(used_columns)))
    start, penalties = first_guess(centred, rank, seed), np.full(1 + rank, alpha)
    U, V = (np.zeros((size, 1 + rank)) for size in A.shape)
    U[used_rows], V[used_columns], history = alternating_least_squares(
        centred, start, penalties, max_iter=1000, tol=5e-4
    )
    limits = values.min(), values.max()
    return LowRankModel(mean, U[:, 0], V[:, 0], U[:, 1:], V[:, 1:], history, limits)


def complete_matrix(A: Data, rank: int, alpha: float = 1.0, *, seed: Seed = 0) -> Array:
    """A copy of A with each NaN replaced by the prediction of `fit_known_entries`.

    >>> A = np.outer([1, 2, 3, 4], [1.0, 2, 3, 4])
    >>> A[1, 2] = np.nan
    >>> complete_matrix(A, rank=1, alpha=0.01)[1].round(1)
    array([2., 4., 6., 8.])
    """
    if is_sparse(A):
        raise ValueError("Completing a sparse A would make it dense; use fit_known_entries")
    completed = as_matrix(A, "A", missing=True).copy()
    model, unknown = fit_known_entries(completed, rank, alpha, seed=seed), np.isnan(completed)
    if unknown.any():
        completed[unknown] = model.predict(*np.nonzero(unknown), clip=False)
    return completed


def _rows_of(bias: Array, factors: Array, numbers: Data, name: str) -> Array:
    at = find_keys(numbers, np.arange(len(bias)), f"The {name}")
    if (at == UNKNOWN).any():
        raise ValueError(f"Each {name} must be a number from 0 to {len(bias) - 1}")
    return np.column_stack([bias[at], factors[at]])
