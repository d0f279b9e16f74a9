"""Low-rank models of a matrix with unknown entries, by the recommender's ALS."""

import numpy as np

from coursekit.recommenders import MatrixFactorization
from coursekit.validation import Array, Data, Seed, as_matrix, is_sparse


def fit_known_entries(
    A: Data, rank: int, alpha: float = 1.0, *, seed: Seed = 0
) -> MatrixFactorization:
    """Minimise Σ (Aᵢⱼ − μ − bᵢ − cⱼ − uᵢ·vⱼ)² over the known entries, plus α times the squares of
    all the biases and factors. The model's users and items are A's row and column numbers.

    NaN means unknown. In a sparse A, the stored entries are the known ones, stored zeros included.
    """
    A = as_matrix(A, "A", sparse=True, missing=True)
    if is_sparse(A):
        (rows, columns), values = A.tocoo().coords, A.data
    else:
        rows, columns = np.nonzero(~np.isnan(A))
        values = A[rows, columns]
    if len(values) == 0:
        raise ValueError("A has no known entry to learn from")
    model = MatrixFactorization(
        rank, alpha=alpha, bias_alpha=alpha, max_iter=1000, tol=5e-4, seed=seed
    )
    return model.fit(rows, columns, values)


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
        rows, columns = np.nonzero(unknown)
        completed[rows, columns] = model.predict(rows, columns, clip=False)
    return completed
