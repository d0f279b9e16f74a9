"""Ridge regression: SSE + α‖w‖², for one penalty or for many at once."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from coursekit.base import ConvergenceWarning
from coursekit.linear.model import LinearModel, centre
from coursekit.linear.ordinary import factorise
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_matrix,
    as_vector,
    check_positive,
    is_sparse,
    same_length,
)

MAX_DENSE_CELLS = 10_000_000  # a sparse X that is larger than this is never made dense


def ridge_weights(X: Array, y: Array, alpha: float) -> Array:
    """The w that minimises ‖y − Xw‖² + α‖w‖², for centred X and y."""
    # (XᵀX + αI) w = Xᵀy
    return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)


def ridge_weights_by_svd(X: Array, y: Array, alphas: Array) -> Array:
    """The same for many penalties, a row each. The costly SVD does not depend on α."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s > s[0] * max(X.shape) * np.finfo(float).eps  # the rest is rounding error
    U, s, Vt = U[:, keep], s[keep], Vt[keep]
    # w(α) = V diag(s / (s² + α)) Uᵀy
    W = (s / (s**2 + alphas[:, None]) * (U.T @ y)) @ Vt
    if (alphas == 0).any():  # ordinary least squares, in which the units must not matter
        W[alphas == 0] = factorise(X).solve(y)
    return W


def ridge_path(X: Data, y: Data, alphas: Data) -> tuple[Array, Array]:
    """Weights (a row per penalty) and intercepts for many penalties, from one SVD."""
    X, y, alphas = as_matrix(X), as_vector(y), _as_penalties(alphas)
    same_length(X=X, y=y)
    X, y, x_mean, y_mean = centre(X, y)
    W = ridge_weights_by_svd(X, y, alphas)
    return W, y_mean - W @ x_mean


@dataclass(frozen=True)
class PenaltyErrors:
    """Held-out error by penalty. `rmse` pools all held-out rows; `fold_rmse` is folds × alphas."""

    alphas: Array
    rmse: Array
    fold_rmse: Array

    @property
    def best_alpha(self) -> float:
        return float(self.alphas[self.rmse.argmin()])


def ridge_cv(
    X: Data, y: Data, alphas: Data, folds: Data = 10, *, standardize: bool = False
) -> PenaltyErrors:
    """Cross-validate every penalty with one decomposition a fold.

    `folds` is a list of (train, test) indices, or a number of shuffled folds. `standardize`
    scales the columns in each fold, by its training rows alone.
    """
    from coursekit.folds import as_folds
    from coursekit.preprocessing import Standardizer

    X, y, alphas = as_matrix(X), as_vector(y), _as_penalties(alphas)
    same_length(X=X, y=y)
    sse, counts = [], []
    for train, test in as_folds(folds, X, y):
        Z = np.asarray(Standardizer().fit(X[train]).transform(X)) if standardize else X
        W, b = ridge_path(Z[train], y[train], alphas)
        residuals = y[test, None] - (Z[test] @ W.T + b)
        sse.append(np.sum(residuals**2, axis=0))
        counts.append([len(residuals)])
    pooled = np.sum(sse, axis=0) / np.sum(counts)
    return PenaltyErrors(alphas, np.sqrt(pooled), np.sqrt(np.divide(sse, counts)))


class Ridge(LinearModel):
    """Minimises Σ sᵢ (yᵢ − w·xᵢ − b)² + α‖w‖². X may be sparse.

    >>> model = Ridge(alpha=2).fit([[-1], [1]], [9, 11])
    >>> print(model.coef_, model.intercept_)
    [0.5] 10.0
    """

    _accepts_sparse = True

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        alpha = check_positive(self.alpha, "alpha", zero=True)
        X, y, weights = self._training_data(X, y, sample_weight)
        if is_sparse(X) and X.shape[0] * X.shape[1] > MAX_DENSE_CELLS:
            self.coef_, self.intercept_ = _sparse_ridge(X, y, weights, alpha)
            return self
        X, y, x_mean, y_mean = centre(X.toarray() if is_sparse(X) else X, y, weights)
        if len(X) >= X.shape[1] and alpha > 1e-9 * np.vdot(X, X):
            self.coef_ = ridge_weights(X, y, alpha)
        else:  # XᵀX + αI would be needlessly large, or close to singular
            self.coef_ = ridge_weights_by_svd(X, y, np.array([alpha]))[0]
        self.intercept_ = float(y_mean - x_mean @ self.coef_)
        return self


def _sparse_ridge(X: Matrix, y: Array, weights: Array, alpha: float) -> tuple[Array, float]:
    """Centring would fill in the zeros, so the means are subtracted inside each product."""
    from scipy.sparse.linalg import LinearOperator, lsqr

    root = np.sqrt(weights)
    x_mean, y_mean = weights @ X / weights.sum(), np.average(y, weights=weights)
    centred = LinearOperator(
        X.shape,
        matvec=lambda w: root * (X @ w - x_mean @ w),
        rmatvec=lambda r: (root * r) @ X - (root @ r) * x_mean,
    )
    w, reason, steps, *_ = lsqr(
        centred, root * (y - y_mean), np.sqrt(alpha), atol=1e-12, btol=1e-12, iter_lim=10_000
    )
    if reason in (3, 6, 7):  # too ill-conditioned, or out of steps
        message = f"Ridge had not converged after {steps} steps; scale X or raise alpha"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return w, float(y_mean - x_mean @ w)


def _as_penalties(alphas: Data) -> Array:
    alphas = as_vector(np.atleast_1d(alphas), "alphas")
    check_positive(alphas.min(), "Each alpha", zero=True)
    return alphas.copy()
