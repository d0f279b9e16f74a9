"""The kernel SVM, trained in the dual."""

from collections.abc import Callable
from typing import Self

import numpy as np

from coursekit.kernels import linear_kernel, percentile_gammas, polynomial_kernel, rbf_kernel
from coursekit.numerics import blocks
from coursekit.svm.base import (
    ClassWeight,
    MarginClassifier,
    Problem,
    by_class,
    far_offsets,
    shifted,
    signs_by_class,
)
from coursekit.svm.dual import smo
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_matrix,
    check_between,
    check_choice,
    check_count,
    check_memory,
    check_positive,
    is_sparse,
)

BLOCK = 2**21  # kernel values held at once while predicting
SWAMPED = 10  # the columns' means may add this many times their own variance to that of X


class KernelSVM(MarginClassifier):
    """f(x) = Σ αᵢyᵢK(xᵢ, x) + b, with α from SMO. Training holds the n × n kernel matrix.

    `kernel` is "linear", "poly" for (γ x·x′ + coef0)^degree, "rbf" for exp(−γ‖x − x′‖²), or a
    function from two tables to their kernel matrix. `gamma` is a number, "median" for the
    percentile rule, or "scale" for 1 / (d · variance of X); for "rbf", the columns are centred
    first if their means would swamp that variance. `class_weight` multiplies C by class: a dict
    from label to weight, or "balanced".

    After `fit`: `alpha_` with a value per training row, the rows `support_` where it is positive,
    their `support_vectors_` and `dual_coef_` (αᵢyᵢ), `intercept_`, the dual's `history_`, and
    its length `n_iter_`. With more than two classes, each has a machine that tells it from the
    rest. `support_` is then the rows that any of them uses, and the results have a row per class.

    >>> corners, y = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "differ", "differ"]
    >>> KernelSVM(C=10, gamma=1).fit(corners, y).predict([[0.9, 0.8], [0.1, 0.9]]).tolist()
    ['same', 'differ']
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        kernel: str | Callable[[Matrix, Matrix], Array] = "rbf",
        gamma: float | str = "scale",
        class_weight: ClassWeight = None,
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        max_iter: int = 1_000_000,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.class_weight = class_weight
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        tol = check_between(self.tol, "tol", 0, 1, ends=False)
        max_iter = check_count(self.max_iter, "max_iter")
        X, labels, C, weights, kept = problem = self._problem(X, y, sample_weight)
        check_memory(2 * labels.shape, "The kernel matrix", "use fewer rows, or LinearSVM")
        self.gamma_ = self._choose_gamma(problem)
        # A shift of the rows changes only a linear model's intercept, and it saves their digits.
        self._offsets = far_offsets(X) if self.kernel == "linear" else np.zeros(X.shape[1])
        near = shifted(X, self._offsets)
        with np.errstate(over="ignore", invalid="ignore"):
            K = self._kernel_matrix(near, near)
        if not np.isfinite(K.diagonal()).all():
            raise ValueError("The kernel's values overflow; standardise X, or lower the degree")
        signs = signs_by_class(labels, len(self.classes_))
        solutions = [smo(K, y, C * weights, tol=tol, max_iter=max_iter) for y in signs]
        alphas, bs, histories = map(list, zip(*solutions))
        self._keep_duals(alphas, histories, kept)
        betas, used = signs * alphas, np.any(alphas, axis=0)
        self.support_vectors_, self.dual_coef_ = X[used], by_class(betas[:, used])
        self.intercept_ = by_class((bs - betas @ (near @ self._offsets)).tolist())
        return self

    def decision_function(self, X: Data) -> Array:
        """f(x) = Σ αᵢyᵢK(xᵢ, x) + b. More than two classes give a column for each."""
        X = self._query_matrix(X)
        vectors = shifted(self.support_vectors_, self._offsets)  # no change to f, since Σ αᵢyᵢ = 0
        sums = [
            self._kernel_matrix(X[rows], vectors) @ self.dual_coef_.T
            for rows in blocks(X.shape[0], len(self.support_), size=BLOCK)
        ]
        return np.concatenate(sums) + self.intercept_

    def _choose_gamma(self, problem: Problem) -> float:
        if not isinstance(self.gamma, str):
            return check_positive(self.gamma, "gamma")
        check_choice(self.gamma, "gamma, if it is not a number,", ["scale", "median"])
        X, labels, _, weights, _ = problem
        if self.gamma == "median":
            return float(percentile_gammas(X, labels, 50, sample_weight=weights)[0])
        means, variances = _moments(X, weights / weights.sum())
        within, between = variances.mean(), means.var()  # together, the variance of all of X
        # Distances do not see the columns' means, so those must not swamp their scale.
        is_swamped = self.kernel == "rbf" and between > SWAMPED * within
        variance = within if is_swamped else within + between
        return float(1 / (X.shape[1] * variance)) if variance > 0 else 1.0

    def _kernel_matrix(self, A: Matrix, B: Matrix) -> Array:
        if callable(self.kernel):
            K, wanted = as_matrix(self.kernel(A, B), "The kernel matrix"), (A.shape[0], B.shape[0])
            if K.shape != wanted:
                raise ValueError(f"kernel(A, B) must have the shape {wanted}, not {K.shape}")
            return K
        check_choice(self.kernel, "kernel", ["linear", "poly", "rbf"])
        if self.kernel == "poly":
            return polynomial_kernel(A, B, self.degree, gamma=self.gamma_, coef0=self.coef0)
        return rbf_kernel(A, B, self.gamma_) if self.kernel == "rbf" else linear_kernel(A, B)


def _moments(X: Matrix, shares: Array) -> tuple[Array, Array]:
    """Each column's mean and variance, where the rows count by shares that add up to 1."""
    X = shifted(X, offsets := far_offsets(X))
    means = shares @ X
    if is_sparse(X):  # no column is far from 0 beside its range, so few digits cancel
        return offsets + means, np.maximum(shares @ (X * X) - means**2, 0)
    return offsets + means, shares @ (X - means) ** 2
