"""Non-negative matrix factorization."""

import warnings
from typing import Self

import numpy as np

from coursekit.base import ConvergenceWarning, Transformer
from coursekit.progress import track
from coursekit.validation import Array, Data, Matrix, Seed, check_count, check_positive

TINY = 1e-300  # turns 0 / 0 into 0


def multiplicative_step(A: Matrix, W: Array, H: Array) -> tuple[Array, Array]:
    """One round of Lee and Seung's updates for ‖A − WH‖². It never raises the error.

    Each entry is multiplied by a ratio of non-negative numbers, so none can turn negative.
    """
    # W ← W ∘ AHᵀ / WHHᵀ
    W = W * (A @ H.T) / (W @ (H @ H.T) + TINY)
    # H ← H ∘ WᵀA / WᵀWH
    H = H * (W.T @ A) / ((W.T @ W) @ H + TINY)
    return W, H


def squared_error(A: Matrix, W: Array, H: Array) -> float:
    """‖A − WH‖², without forming the dense WH."""
    # ‖A‖² − 2 Σ W ∘ AHᵀ + Σ WᵀW ∘ HHᵀ
    error = (A * A).sum() - 2 * np.sum(W * (A @ H.T)) + np.sum((W.T @ W) * (H @ H.T))
    return max(float(error), 0.0)


class NMF(Transformer):
    """X ≈ WH with no negative entry. `components_` is H, in rows of length 1; `transform` gives W.

    It stops when a round takes less than `tol` of the error away. The problem is not convex, so
    the seed matters. `history_` is the squared error after each round.

    >>> NMF(1).fit([[3, 4], [6, 8]]).components_.round(3)
    array([[0.6, 0.8]])
    """

    _accepts_sparse = True

    def __init__(
        self,
        n_components: int = 10,
        *,
        tol: float = 1e-5,
        max_iter: int = 2000,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.n_components = n_components
        self.tol = tol
        self.max_iter = max_iter
        self.seed = seed
        self.progress = progress

    def fit(self, X: Data, y: Data = None) -> Self:
        X = _non_negative(self._training_matrix(X))
        k = check_count(self.n_components, "n_components", 1, min(X.shape))
        tol, rng = check_positive(self.tol, "tol"), np.random.default_rng(self.seed)
        # Uneven starting values keep the components from all setting out the same way.
        W, H = rng.exponential(size=(X.shape[0], k)), rng.exponential(size=(k, X.shape[1]))
        W, H = multiplicative_step(X, W, H)
        self.history_ = [squared_error(X, W, H)]
        near_zero = tol * (X * X).sum()
        for _ in track(range(check_count(self.max_iter, "max_iter")), "NMF", show=self.progress):
            W, H = multiplicative_step(X, W, H)
            self.history_.append(squared_error(X, W, H))
            before, after = self.history_[-2:]
            if before - after <= tol * max(before, near_zero):
                break
        else:
            problem = f"NMF was still improving after {self.max_iter} rounds; raise max_iter or tol"
            warnings.warn(problem, ConvergenceWarning, stacklevel=2)
        lengths = np.linalg.norm(H, axis=1)
        strongest = np.argsort(-lengths * np.linalg.norm(W, axis=0), kind="stable")
        self.components_ = (H / (lengths[:, None] + TINY))[strongest]
        return self

    def transform(self, X: Data) -> Array:
        """For each row x, the w ≥ 0 that minimises ‖x − wH‖²."""
        from scipy.optimize import nnls

        X = _non_negative(self._query_matrix(X))
        Q, R = np.linalg.qr(self.components_.T)  # the same problem in k dimensions
        return np.array([nnls(R, target)[0] for target in X @ Q])


def _non_negative(X: Matrix) -> Matrix:
    if X.min() < 0:
        raise ValueError(f"NMF needs X without negative values, but it has {X.min():g}; try PCA")
    return X
