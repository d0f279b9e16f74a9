"""Principal component analysis."""

from typing import Self

import numpy as np
from scipy.sparse.linalg import aslinearoperator

from coursekit.base import Transformer
from coursekit.decomposition.svd import svd_of_operator, truncated_svd
from coursekit.validation import Array, Data, Matrix, as_matrix, check_count, is_sparse


def principal_components(X: Array, k: int) -> tuple[Array, Array]:
    """The k directions along which the rows vary most (k × d), and the variance along each."""
    # B = X − mean = USVᵀ, so the covariance BᵀB / (n − 1) is V S² Vᵀ / (n − 1)
    _, s, Vt = truncated_svd(X - X.mean(axis=0), k)
    return Vt, s**2 / (len(X) - 1)


def sparse_principal_components(X: Matrix, k: int) -> tuple[Array, Array]:
    """The same for a sparse X, which subtracting the means would fill."""
    n = X.shape[0]
    # Bv = Xv − 1 (mean·v)
    means = aslinearoperator(np.ones((n, 1))) @ aslinearoperator(X.mean(axis=0)[None, :])
    _, s, Vt = svd_of_operator(aslinearoperator(X) - means, k)
    return Vt, s**2 / (n - 1)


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
        n, most = X.shape[0], min(X.shape)
        if n < 2:
            raise ValueError("PCA needs at least two rows, because one row does not vary")
        k = most if self.n_components is None else self.n_components
        k = check_count(k, "n_components", 1, most)
        self.mean_ = X.mean(axis=0)
        if is_sparse(X) and k < most:
            self.components_, self.explained_variance_ = sparse_principal_components(X, k)
            total = ((X * X).sum() - n * self.mean_ @ self.mean_) / (n - 1)
        else:
            X = as_matrix(X)
            self.components_, self.explained_variance_ = principal_components(X, k)
            total = X.var(axis=0, ddof=1).sum()
        self.explained_variance_ratio_ = self.explained_variance_ / (total if total > 0 else 1)
        return self

    def transform(self, X: Data) -> Array:
        # (X − mean) V, in an order that leaves a sparse X sparse
        return self._query_matrix(X) @ self.components_.T - self.mean_ @ self.components_.T

    def inverse_transform(self, Z: Data) -> Array:
        """The points that have these coordinates, in the original columns."""
        self._require_fit()
        Z = as_matrix(Z, "Z")
        if Z.shape[1] != len(self.components_):
            raise ValueError(f"Z has {Z.shape[1]} columns for {len(self.components_)} components")
        return Z @ self.components_ + self.mean_
