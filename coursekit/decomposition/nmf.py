"""Non-negative matrix factorization."""

from inspect import unwrap
from typing import Any, NamedTuple, Self

import numpy as np

from coursekit.base import Transformer, warn
from coursekit.decomposition.svd import squared_error, truncated_svd
from coursekit.progress import track
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    check_count,
    check_magnitude,
    check_positive,
    checked,
    is_sparse,
)


def _factors(A: Data, W: Data, H: Data) -> dict[str, Any]:
    tables = {"A": as_matrix(A, "A", sparse=True), "W": as_matrix(W, "W"), "H": as_matrix(H, "H")}
    for name, table in tables.items():
        check_positive(table.min(), f"Each entry of {name}", zero=True)
    check_magnitude(tables["A"], "A")
    return tables


@checked(_factors)
def multiplicative_step(A: Matrix, W: Array, H: Array) -> tuple[Array, Array]:
    """One round of Lee and Seung's updates of W (n × k) and H (k × d). ‖A − WH‖² never rises."""
    # W ← W ∘ AHᵀ / WHHᵀ
    W = W * divide_or_zero(A @ H.T, W @ (H @ H.T))
    # H ← H ∘ WᵀA / WᵀWH
    H = H * divide_or_zero(W.T @ A, (W.T @ W) @ H)
    return W, H


def divide_or_zero(above: Array, below: Array) -> Array:
    """above / below, entry by entry, but 0 where `below` is 0 or about to underflow."""
    return above / np.where(below > 1e-200, below, np.inf)


def _typical_total(A: Matrix) -> float:
    """What ‖A‖² would be if each entry above 0 were their median, so that no huge one counts."""
    entries = A.data if is_sparse(A) else A
    entries = entries[entries > 0]
    return float(len(entries) * np.median(entries) ** 2) if len(entries) else 0.0


def _larger_halves(W: Array, H: Array) -> tuple[Array, Array]:
    """A start from the SVD's layers: each with the signs that keep more, and the rest made small.

    They are not made 0, since a multiplication could never bring them back.
    """

    def kept(sign: int) -> Array:
        parts = np.maximum(sign * W.T, 0), np.maximum(sign * H, 0)
        return np.linalg.norm(parts[0], axis=1) * np.linalg.norm(parts[1], axis=1)

    signs = np.where(kept(1) >= kept(-1), 1, -1)
    W, H = W * signs, H * signs[:, None]
    return np.maximum(W, -W / 10), np.maximum(H, -H / 10)


class _Run(NamedTuple):
    W: Array
    H: Array
    history: list[float]
    converged: bool


class NMF(Transformer):
    """X ≈ WH with no negative entry. `components_` is H, in rows of length 1; `transform` gives W.

    It stops when a round takes less than `tol` of the error away. The problem is not convex, so
    the seed matters. A run that ends far above the SVD's error is tried again from its layers.
    `history_` is the squared error after each round.

    >>> NMF(1).fit([[3, 4], [6, 8]]).components_.round(3)
    array([[0.6, 0.8]])
    """

    _accepts_sparse = _needs_non_negative = True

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
        X = self._training_matrix(X)
        check_magnitude(X)
        k = check_count(self.n_components, "n_components", 1, min(X.shape))
        rng = np.random.default_rng(self.seed)
        # Uneven starting values keep the components from all setting out the same way.
        run = self._descend(
            X, rng.exponential(size=(X.shape[0], k)), rng.exponential(size=(k, X.shape[1]))
        )
        # One huge row or column draws all the random components to itself, and there they stay.
        U, s, Vt = truncated_svd(X, k)
        if run.history[-1] > 1.5 * squared_error(X, U * s, Vt) + 1e-3 * _typical_total(X):
            second = self._descend(X, *_larger_halves(U * s, Vt))
            run = second if second.history[-1] < 0.9 * run.history[-1] else run
        W, H, self.history_, converged = run
        self.n_iter_ = len(self.history_) - 1
        if not converged:
            warn(f"NMF was still improving after {self.max_iter} rounds; raise max_iter or tol")
        lengths = np.linalg.norm(H, axis=1)
        strongest = np.argsort(-lengths * np.linalg.norm(W, axis=0), kind="stable")
        self.components_ = divide_or_zero(H, lengths[:, None])[strongest]
        return self

    def _descend(self, X: Matrix, W: Array, H: Array) -> _Run:
        tol, max_iter = check_positive(self.tol, "tol"), check_count(self.max_iter, "max_iter")
        near_zero, step = tol * _typical_total(X), unwrap(multiplicative_step)  # X is checked
        W, H = step(X, W, H)
        history = [squared_error(X, W, H)]
        for _ in track(range(max_iter), "NMF", show=self.progress):
            W, H = step(X, W, H)
            history.append(squared_error(X, W, H))
            if history[-2] - history[-1] <= tol * max(history[-2], near_zero):
                return _Run(W, H, history, converged=True)
        return _Run(W, H, history, converged=False)

    def transform(self, X: Data) -> Array:
        """For each row x, the w ≥ 0 that minimises ‖x − wH‖²."""
        from scipy.optimize import nnls

        X = self._query_matrix(X)
        Q, R = np.linalg.qr(self.components_.T)  # the same problem in k dimensions
        return np.array([nnls(R, target)[0] for target in X @ Q])

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        self._require_fit()
        return self._numbered_names(len(self.components_), input_features)
