"""Principal component analysis."""

from typing import Any, Self

import numpy as np
from scipy.sparse.linalg import aslinearoperator

from coursekit.base import Transformer
from coursekit.decomposition.svd import check_rank, svd_of_operator, truncated_svd
from coursekit.numerics import with_values
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_matrix,
    check_count,
    check_magnitude,
    checked,
    is_sparse,
)


def _check_rows(X: Matrix) -> None:
    if X.shape[0] < 2:
        raise ValueError("PCA needs at least two rows, because one sample does not vary")
    check_magnitude(X)


def _from_first_row(X: Data) -> dict[str, Any]:
    X = as_matrix(X)
    _check_rows(X)
    return {"X": X - X[0]}  # else the rounding of a huge constant's mean would pass for variance


@checked(_from_first_row)
def principal_components(X: Array, k: int) -> tuple[Array, Array]:
    """The k directions along which the n rows of X vary most (k × d), and the variance of each."""
    B = X - X.mean(axis=0)
    # B = USVᵀ. Component j is vⱼ, and its variance is σⱼ² / (n − 1).
    U, s, Vt = truncated_svd(B, k)
    return Vt, s**2 / (len(X) - 1)


def _sparse_components(X: Matrix, k: int) -> tuple[Array, Array, float]:
    """The same, and the total variance, for a sparse X, which subtracting the means would fill."""
    n, d = X.shape
    # Only a full column can lie far from 0, where the differences below would lose their digits.
    origin = np.where(np.bincount(X.indices, minlength=d) == n, X[[0]].toarray()[0], 0)
    X = with_values(X, X.data - origin[X.indices])
    mean = X.mean(axis=0)
    # Bv = Xv − 1 (mean·v)
    means = aslinearoperator(np.ones((n, 1))) @ aslinearoperator(mean[None, :])
    _, s, Vt = svd_of_operator(aslinearoperator(X) - means, check_rank(X, k))
    return Vt, s**2 / (n - 1), (X.data @ X.data - n * mean @ mean) / (n - 1)


class PCA(Transformer):
    """Recode each row by its coordinates along the principal components. None keeps them all.

    It centres the columns but does not scale them. It learns `mean_`, `components_` (a row each),
    `explained_variance_` (dividing by n − 1) and `explained_variance_ratio_`.

    >>> PCA(1).fit([[1, -2], [0, 0], [-1, 2]]).components_.round(3)
    array([[-0.447,  0.894]])
    """

    _accepts_sparse = True

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: Data, y: Data = None) -> Self:
        X = self._training_matrix(X)
        _check_rows(X)
        most = min(X.shape)
        k = most if self.n_components is None else self.n_components
        k = check_count(k, "n_components", 1, most)
        if is_sparse(X) and k < most:
            self.components_, self.explained_variance_, total = _sparse_components(X, k)
            self.mean_ = X.mean(axis=0)
        else:
            X = as_matrix(X)
            self.components_, self.explained_variance_ = principal_components(X, k)
            self.mean_, total = X[0] + (X - X[0]).mean(axis=0), (X - X[0]).var(axis=0, ddof=1).sum()
        self.explained_variance_ratio_ = self.explained_variance_ / (total if total > 0 else 1)
        return self

    def transform(self, X: Data) -> Array:
        X, V = self._query_matrix(X), self.components_.T
        # (X − mean) V, in an order that leaves a sparse X sparse
        return X @ V - self.mean_ @ V if is_sparse(X) else (X - self.mean_) @ V

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        self._require_fit()
        return self._numbered_names(len(self.components_), input_features)

    def inverse_transform(self, Z: Data) -> Array:
        """The points that have these coordinates, in the original columns."""
        self._require_fit()
        Z = as_matrix(Z, "Z")
        if Z.shape[1] != len(self.components_):
            raise ValueError(f"Z has {Z.shape[1]} columns for {len(self.components_)} components")
        return Z @ self.components_ + self.mean_
