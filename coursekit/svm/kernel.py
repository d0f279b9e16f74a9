"""The kernel SVM, trained in the dual."""

from collections.abc import Callable
from typing import Self

import numpy as np

from coursekit.kernels import linear_kernel, percentile_gammas, polynomial_kernel, rbf_kernel
from coursekit.svm.base import ClassWeight, MarginClassifier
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


class KernelSVM(MarginClassifier):
    """f(x) = Σ αᵢyᵢK(xᵢ, x) + b, with α from SMO. Training holds the n × n kernel matrix.

    `kernel` is "linear", "poly" for (γ x·x′ + coef0)^degree, "rbf" for exp(−γ‖x − x′‖²), or a
    function from two tables to their kernel matrix. `gamma` is a number, "scale" for
    1 / (d · variance of X), or "median" for the percentile rule. `class_weight` multiplies C by
    class: a dict from label to weight, or "balanced".

    After `fit`: `alpha_` with a value per training row, the rows `support_` where it is positive,
    their `support_vectors_` and `dual_coef_` (αᵢyᵢ), `intercept_`, and the dual's `history_`.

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
        X, y, C = self._problem(X, y, sample_weight)
        check_memory((len(y), len(y)), "The kernel matrix", "use fewer rows, or LinearSVM")
        self.gamma_ = self._choose_gamma(X, y)
        K = self._kernel_matrix(X, X)
        if not np.isfinite(K.diagonal()).all():
            raise ValueError("The kernel's values overflow; standardise X, or lower the degree")
        self.alpha_, self.intercept_, self.history_ = smo(K, y, C, tol=tol, max_iter=max_iter)
        self.support_ = np.flatnonzero(self.alpha_)
        self.support_vectors_ = X[self.support_]
        self.dual_coef_ = (self.alpha_ * y)[self.support_]
        return self

    def decision_function(self, X: Data) -> Array:
        """f(x) = Σ αᵢyᵢK(xᵢ, x) + b, over the support vectors."""
        X = self._query_matrix(X)
        rows = max(1, BLOCK // len(self.support_))
        blocks = (X[start : start + rows] for start in range(0, X.shape[0], rows))
        sums = [self._kernel_matrix(A, self.support_vectors_) @ self.dual_coef_ for A in blocks]
        return np.concatenate(sums) + self.intercept_

    def _choose_gamma(self, X: Matrix, y: Array) -> float:
        if not isinstance(self.gamma, str):
            return check_positive(self.gamma, "gamma")
        check_choice(self.gamma, "gamma, if it is not a number,", ["scale", "median"])
        if self.gamma == "median":
            return float(percentile_gammas(X, y, 50)[0])
        variance = (X * X).mean() - X.mean() ** 2 if is_sparse(X) else X.var()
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
