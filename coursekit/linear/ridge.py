"""Ridge regression: SSE + α‖w‖², for one penalty or for many at once."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from coursekit.base import warn
from coursekit.linear.conditioning import MAX_CONDITION, condition_number, factorise, svd
from coursekit.linear.coordinates import Coordinates
from coursekit.linear.model import LinearModel, as_examples, centre
from coursekit.validation import Array, Data, Matrix, as_vector, check_positive, checked, is_sparse

MAX_DENSE_CELLS = 10_000_000  # a sparse X that is larger than this is never made dense


def _check_equations(X: Data, y: Data, alpha: float) -> dict[str, Any]:
    data, alpha = as_examples(X, y), check_positive(alpha, "alpha", zero=True)
    X = data["X"]
    if not _is_strong(alpha, X) and (
        condition_number(X.T @ X + alpha * np.eye(X.shape[1])) > MAX_CONDITION
    ):
        raise ValueError(
            f"XᵀX + αI is too ill-conditioned to solve with alpha={alpha:g}; standardise X, raise "
            "alpha, or use ridge_weights_by_svd or Ridge"
        )
    return data | {"alpha": alpha}


@checked(_check_equations)
def ridge_weights(X: Array, y: Array, alpha: float) -> Array:
    """The w that minimises ‖y − Xw‖² + α‖w‖², for centred X (n × d) and y."""
    # (XᵀX + αI) w = Xᵀy
    return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)


def _check_penalties(X: Data, y: Data, alphas: Data) -> dict[str, Any]:
    data, alphas = as_examples(X, y), _as_penalties(alphas)
    if not _is_strong(alphas.min(), data["X"]):
        factorise(data["X"]).check(alphas.min())
    return data | {"alphas": alphas}


@checked(_check_penalties)
def ridge_weights_by_svd(X: Array, y: Array, alphas: Array) -> Array:
    """The same for many penalties, a row each. The costly SVD does not depend on α."""
    # X = U diag(s) Vᵀ
    U, s, V = svd(X)
    plain = U.T @ y / s  # the least-squares weight in each direction
    # w(α) = V diag(s² / (s² + α)) plain
    return np.array([V @ (s**2 / (s**2 + alpha) * plain) for alpha in alphas])


def ridge_path(X: Data, y: Data, alphas: Data) -> tuple[Array, Array]:
    """Weights (a row per penalty) and intercepts for many penalties, from one SVD."""
    return _path(X, y, _as_penalties(alphas))


def _path(X: Data, y: Data, alphas: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """`ridge_weights_by_svd` for all penalties at once, knowing the means that centring took."""
    X, y, x_mean, y_mean = centre(X, y, weights)
    factors = factorise(X, x_mean, len(X) if weights is None else weights.sum())
    factors.check(alphas.min())
    if (decomposition := factors.try_svd()) and not factors.blurred(alphas.min()).any():
        U, s, V = decomposition
        with np.errstate(over="ignore"):
            W = (U.T @ y / (s + alphas[:, None] / s)) @ V.T
    else:
        W = np.array([_stacked(X, y, alpha) if alpha else factors.solve(y) for alpha in alphas])
    return W, y_mean - W @ x_mean


def _stacked(X: Array, y: Array, alpha: float) -> Array:
    """Ridge as least squares: the penalty is d more rows, whose targets are 0."""
    d = X.shape[1]
    factors = factorise(np.vstack([X, np.sqrt(alpha) * np.eye(d)]), means=np.zeros(d))
    return factors.solve(np.append(y, np.zeros(d)))


@dataclass(frozen=True)
class PenaltyErrors:
    """Held-out error by penalty. `rmse` pools all held-out rows; `fold_rmse` is folds × alphas."""

    alphas: Array
    rmse: Array
    fold_rmse: Array

    @property
    def best_alpha(self) -> float:
        return float(self.alphas[self.rmse.argmin()])


@checked(as_examples)
def ridge_cv(
    X: Data, y: Data, alphas: Data, folds: Data = 10, *, standardize: bool = False
) -> PenaltyErrors:
    """Cross-validate every penalty with one decomposition a fold.

    `folds` is a list of (train, test) indices, or a number of shuffled folds. `standardize`
    scales the columns in each fold, by its training rows alone.
    """
    from coursekit.folds import as_folds
    from coursekit.preprocessing import Standardizer

    alphas = _as_penalties(alphas)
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
        n, d = X.shape
        if is_sparse(X) and n * d > MAX_DENSE_CELLS:
            self.coef_, b = _sparse_ridge(X, y, weights, alpha)
        else:
            self.coef_, b = _dense_ridge(X.toarray() if is_sparse(X) else X, y, weights, alpha)
        self.intercept_ = float(b)
        return self


def _dense_ridge(X: Array, y: Array, weights: Array, alpha: float) -> tuple[Array, float]:
    Z, target, x_mean, y_mean = centre(X, y, weights)
    if not _is_strong(alpha, Z):
        if alpha and len(Z) >= Z.shape[1] and (w := _refined(Z, target, alpha)) is not None:
            return w, y_mean - x_mean @ w
        (w,), (b,) = _path(X, y, np.array([alpha]), weights)
        return w, b
    if len(Z) >= Z.shape[1]:
        w = ridge_weights(Z, target, alpha)
    else:  # w = Xᵀ(XXᵀ + αI)⁻¹y is the same, from fewer equations
        w = Z.T @ np.linalg.solve(Z @ Z.T + alpha * np.eye(len(Z)), target)
    return w, y_mean - x_mean @ w


def _refined(X: Array, y: Array, alpha: float) -> Array | None:
    """Solve (XᵀX + αI) w = Xᵀy, then again for the error that is left. None if that fails."""
    H = X.T @ X + alpha * np.eye(X.shape[1])
    units, w = np.sqrt(H.diagonal()), np.zeros(X.shape[1])
    try:
        inverse = np.linalg.inv(H / units / units[:, None])
    except np.linalg.LinAlgError:
        return None
    if not np.abs(inverse).max() < 1e14:
        return None
    for _ in range(8):
        step = inverse @ (((y - X @ w) @ X - alpha * w) / units)
        w += step / units
        if np.abs(step).max() <= 1e-8 * np.abs(w * units).max():
            return w
    return None


def _sparse_ridge(X: Matrix, y: Array, weights: Array, alpha: float) -> tuple[Array, Any]:
    """Centring would fill in the zeros, so the means are subtracted inside each product."""
    from scipy.sparse.linalg import LinearOperator, lsqr

    space = Coordinates.of(X, weights, C=1 / alpha if alpha else np.inf)
    X, penalty = space.A[:, :-1], space.penalty[:-1]
    (n, d), root, damping = X.shape, np.sqrt(weights), np.sqrt(penalty)
    x_mean, y_mean = weights @ X / weights.sum(), np.average(y, weights=weights)
    # Only columns of an unusual size change their units, since that slows the search.
    lengths = np.sqrt(weights @ X**2 + penalty)
    sizes = lengths / np.median(lengths[lengths > 0]) if lengths.any() else lengths
    units = np.where((sizes > 1000) | ((sizes > 0) & (sizes < 1 / 1000)), sizes, 1)

    def times(w: Array) -> Array:  # the penalty is d more rows, whose targets are 0
        w = w / units
        return np.append(root * (X @ w - x_mean @ w), damping * w)

    def transposed_times(r: Array) -> Array:
        return ((root * r[:n]) @ X - (root @ r[:n]) * x_mean + damping * r[n:]) / units

    centred = LinearOperator((n + d, d), times, transposed_times, dtype=float)
    target = np.append(root * (y - y_mean), np.zeros(d))
    w, reason, steps, *_ = lsqr(centred, target, atol=1e-12, btol=1e-12, iter_lim=10_000)
    if reason in (3, 6):
        raise ValueError("X is too ill-conditioned for a sparse fit; scale X or raise alpha")
    if reason == 7:
        warn(f"Ridge had not converged after {steps} steps; scale X or raise alpha")
    return space.line(np.append(w / units, y_mean - x_mean @ (w / units)))


def _is_strong(alpha: float, X: Array) -> bool:
    """Whether the penalty alone keeps XᵀX + αI well conditioned."""
    return bool(alpha > 1e-9 * np.vdot(X, X))


def _as_penalties(alphas: Data) -> Array:
    alphas = as_vector(np.atleast_1d(alphas), "alphas")
    check_positive(alphas.min(), "Each alpha", zero=True)
    return alphas.copy()
