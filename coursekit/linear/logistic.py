"""Logistic regression: P(y = 1 given x) = σ(w·x + b), by Newton's method or by SGD."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from coursekit.base import Classifier, ConvergenceWarning
from coursekit.linear.model import column_means
from coursekit.numerics import logit, sigmoid
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_weights,
    check_choice,
    check_count,
    check_memory,
    check_positive,
    is_sparse,
    same_length,
    two_classes,
)

MAX_HESSIAN_COLUMNS = 200  # with more, conjugate gradients beat forming the Hessian
TINY = 1e-100  # keeps a curvature of exactly 0 from being divided by

Steps = Iterator[tuple[Array, float]]  # θ after each step, and an estimate of the gain left


@dataclass(frozen=True)
class LogisticLoss:
    """J(θ) = Σ sᵢ log(1 + exp(−yᵢ θ·aᵢ)) + ‖w‖² / 2C, where θ = (w, b) and yᵢ is −1 or +1."""

    A: Matrix  # X and a last column of ones
    signs: Array  # y
    weights: Array  # s
    penalty: Array  # 1/C for each weight, and 0 for the intercept

    @classmethod
    def of(cls, X: Matrix, positive: Array, C: float, weights: Array | None = None) -> Self:
        n, d = X.shape
        if is_sparse(X):
            from scipy.sparse import csr_array, hstack

            A = hstack([X, csr_array(np.ones((n, 1)))], format="csr")
        else:
            A = np.column_stack([X, np.ones(n)])
        signs, penalty = np.where(positive, 1.0, -1.0), np.append(np.full(d, 1 / C), 0)
        return cls(A, signs, as_weights(weights, n), penalty)

    def start(self) -> Array:
        """The best θ that ignores the features: w = 0, and b the log odds of the base rate."""
        base_rate = np.average(self.signs > 0, weights=self.weights).clip(1e-9, 1 - 1e-9)
        return np.append(np.zeros(self.A.shape[1] - 1), logit(base_rate))

    def margins(self, theta: Array) -> Array:
        return self.signs * (self.A @ theta)

    def value(self, theta: Array) -> float:
        losses = np.logaddexp(0, -self.margins(theta))
        return float(self.weights @ losses + self.penalty @ theta**2 / 2)

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        """The gradient, and each row's curvature dᵢ: the Hessian is Aᵀ diag(d) A + I/C."""
        margins = self.margins(theta)
        wrong = sigmoid(-margins)  # the probability given to the wrong class
        # ∇J = Σ sᵢ (pᵢ − [yᵢ = 1]) aᵢ + w/C
        gradient = (self.weights * -self.signs * wrong) @ self.A + self.penalty * theta
        # dᵢ = sᵢ pᵢ (1 − pᵢ)
        return gradient, self.weights * wrong * sigmoid(margins)

    def hessian(self, curvature: Array) -> Array:
        B = _scale_rows(self.A, np.sqrt(curvature))
        return B.T @ B + np.diag(self.penalty)

    def hessian_diagonal(self, curvature: Array) -> Array:
        return curvature @ self.A**2 + self.penalty + TINY


def solve_exactly(loss: LogisticLoss, gradient: Array, curvature: Array) -> Array:
    """H⁻¹∇J, by forming the Hessian H."""
    return np.linalg.solve(_damped(loss.hessian(curvature)), gradient)


def solve_by_conjugate_gradients(loss: LogisticLoss, gradient: Array, curvature: Array) -> Array:
    """Nearly H⁻¹∇J, from products with H alone. No d × d array is made, so X may be wide."""
    from scipy.sparse import diags_array

    units = diags_array(loss.hessian_diagonal(curvature) ** -0.5)
    return _conjugate_gradients(loss, gradient, curvature, units, limit=500)[0]


class SolveWithOldHessian:
    """Nearly H⁻¹∇J for narrow sparse X, where forming H costs as much as dozens of products.

    H changes slowly, so an old one guides conjugate gradients. It is renewed when they stall.
    """

    units: Array | None = None

    def __call__(self, loss: LogisticLoss, gradient: Array, curvature: Array) -> Array:
        if self.units is not None:
            step, solved = _conjugate_gradients(loss, gradient, curvature, self.units, limit=12)
            if solved:
                return step
        H = _damped(loss.hessian(curvature), 1e-10)
        self.units = np.linalg.inv(np.linalg.cholesky(H)).T  # H⁻¹ = units unitsᵀ
        return self.units @ (gradient @ self.units)


def newton_steps(loss: LogisticLoss, solve: Callable[..., Array] = solve_exactly) -> Steps:
    """Jump again and again to the bottom of the parabola that matches J at θ."""
    theta = loss.start()
    value = loss.value(theta)
    while True:
        gradient, curvature = loss.derivatives(theta)
        # θ ← θ − H⁻¹∇J, which by the parabola gains ½ ∇JᵀH⁻¹∇J
        step = solve(loss, gradient, curvature)
        gain = gradient @ step / 2
        while (lower := loss.value(theta - step)) > value * (1 + 1e-12):
            step = step / 2  # the parabola misled us: go less far
        theta, value = theta - step, lower
        yield theta, gain


def sgd_steps(loss: LogisticLoss, learning_rate: float, batch_size: int, seed: Seed) -> Steps:
    """Step against the gradient of a few random rows at a time. Report each epoch's mean θ."""
    rng, (n, d) = np.random.default_rng(seed), loss.A.shape
    weights, penalty = loss.weights / loss.weights.mean(), loss.penalty / loss.weights.sum()
    theta, updates = loss.start(), 0
    while True:
        batches, mean = np.array_split(rng.permutation(n), max(n // batch_size, 1)), np.zeros(d)
        for rows in batches:
            A, y, updates = loss.A[rows], loss.signs[rows] > 0, updates + 1
            rate = learning_rate / np.sqrt(1 + updates / 200)
            # θ ← θ + η · mean of (yᵢ − pᵢ) aᵢ, and then the penalty shrinks w
            theta = theta + rate * (weights[rows] * (y - sigmoid(A @ theta))) @ A / len(rows)
            theta = theta / (1 + rate * penalty)
            mean += theta / len(batches)  # θ jitters around the optimum; its mean is closer
        gradient, curvature = loss.derivatives(mean)
        yield mean, np.sum(gradient**2 / loss.hessian_diagonal(curvature)) / 2


class LogisticRegression(Classifier):
    """Minimises ½‖w‖² + C Σ sᵢ log(1 + exp(−yᵢ(w·xᵢ + b))) for two classes. X may be sparse.

    `C=np.inf` turns the penalty off. `solver` is "newton", "newton-cg" (for wide X), "auto"
    (the variant that suits X) or "sgd", which needs standardised columns and alone uses
    `learning_rate`, `batch_size` and `seed`. Training stops when the gain left is under `tol` of
    the objective: by default 1e-8, or 1e-3 for SGD. `history_` holds the objective, divided by C,
    at the start and after each step or epoch. `coef_` has one weight per column.

    >>> model = LogisticRegression(C=np.inf).fit([[0]] * 4 + [[1]] * 4, [0, 0, 0, 1, 0, 1, 1, 1])
    >>> model.predict_proba([[0], [1]])[:, 1].round(3)
    array([0.25, 0.75])
    """

    _accepts_sparse = True

    def __init__(
        self,
        C: float = 1.0,
        *,
        solver: str = "auto",
        max_iter: int = 100,
        tol: float | None = None,
        learning_rate: float = 0.5,
        batch_size: int = 32,
        seed: Seed = 0,
    ) -> None:
        self.C = C
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.seed = seed

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        C = check_positive(self.C, "C", infinite=True)
        X, (classes, positive) = self._training_matrix(X), two_classes(y)
        weights = as_weights(sample_weight, same_length(X=X, y=positive))
        if not (weights[positive].any() and weights[~positive].any()):
            raise ValueError("sample_weight is zero for every row of one class")
        # Centring changes only the intercept, and makes the steps better conditioned.
        shift = np.zeros(X.shape[1]) if is_sparse(X) else column_means(X, weights)
        theta = self._minimise(
            LogisticLoss.of(X if is_sparse(X) else X - shift, positive, C, weights)
        )
        self.classes_, self.coef_ = classes, theta[:-1]
        self.intercept_ = float(theta[-1] - shift @ self.coef_)
        return self

    def decision_function(self, X: Data) -> Array:
        """The log odds of `classes_[1]`."""
        return self._query_matrix(X) @ self.coef_ + self.intercept_

    def predict_proba(self, X: Data) -> Array:
        """A column for each of `classes_`."""
        scores = self.decision_function(X)
        return np.column_stack([sigmoid(-scores), sigmoid(scores)])

    def predict(self, X: Data) -> Array:
        positive = self.decision_function(X) >= 0
        return self.classes_[positive.astype(int)]

    def _steps(self, loss: LogisticLoss) -> Steps:
        check_choice(self.solver, "solver", ["auto", "newton", "newton-cg", "sgd"])
        d = loss.A.shape[1]
        if self.solver == "sgd":
            rate = check_positive(self.learning_rate, "learning_rate")
            return sgd_steps(loss, rate, check_count(self.batch_size, "batch_size"), self.seed)
        if self.solver == "newton-cg" or (self.solver == "auto" and d > MAX_HESSIAN_COLUMNS):
            return newton_steps(loss, solve_by_conjugate_gradients)
        # With next to no penalty, H can shrink too fast for an old one to help.
        if self.solver == "auto" and is_sparse(loss.A) and loss.penalty.max() >= 1e-4:
            return newton_steps(loss, SolveWithOldHessian())
        check_memory((d, d), "The Hessian", 'use solver="newton-cg"')
        return newton_steps(loss)

    def _minimise(self, loss: LogisticLoss) -> Array:
        usual_tol = 1e-3 if self.solver == "sgd" else 1e-8
        tol = usual_tol if self.tol is None else check_positive(self.tol, "tol")
        limit, steps = check_count(self.max_iter, "max_iter"), self._steps(loss)
        theta, converged = loss.start(), False
        history = [loss.value(theta)]
        while not converged and len(history) <= limit:
            previous, (theta, gain) = theta, next(steps)
            history.append(loss.value(theta))
            converged = gain <= tol * max(history[-1], 1e-8 * history[0])
        self.history_, self.n_iter_ = history, len(history) - 1

        if not loss.penalty.any() and self._runs_away(loss, theta, previous, converged):
            message = (
                "The classes are separable, wholly or in part, so without a penalty the weights "
                "grow without limit and these are arbitrary; use a finite C"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        elif not converged:
            message = (
                f"LogisticRegression had not converged after {limit} iterations; "
                "standardise X, lower C or raise max_iter"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return theta

    def _runs_away(self, loss: LogisticLoss, theta: Array, previous: Array, flat: bool) -> bool:
        """Whether every row is on its own side, or some still rush outwards though J is flat."""
        counted = loss.weights > 0
        margins, moves = loss.margins(theta)[counted], loss.margins(theta - previous)[counted]
        return bool(margins.min() > 0 or (flat and self.solver != "sgd" and moves.max() > 0.5))


def _scale_rows(A: Matrix, factors: Array) -> Matrix:
    if not is_sparse(A):
        return A * factors[:, None]
    entries = A.data * np.repeat(factors, np.diff(A.indptr))  # scipy's product changes format
    return type(A)((entries, A.indices, A.indptr), shape=A.shape)


def _damped(H: Array, share: float = 1e-12) -> Array:
    """A trace more on the diagonal keeps H invertible when columns are linearly related."""
    return H + np.diag(share * H.diagonal() + TINY)


def _conjugate_gradients(
    loss: LogisticLoss, gradient: Array, curvature: Array, units: Matrix, limit: int
) -> tuple[Array, bool]:
    """The step, and whether it is within 1%. It is quick if unitsᵀ H units is close to I."""
    from scipy.sparse.linalg import LinearOperator, cg

    A, At, back, d = loss.A, loss.A.T, units.T, len(gradient)

    def times_hessian(v: Array) -> Array:
        v = units @ v
        return back @ (At @ (curvature * (A @ v)) + loss.penalty * v)

    H = LinearOperator((d, d), times_hessian, dtype=float)
    step, unfinished = cg(H, back @ gradient, rtol=0.01, maxiter=limit)
    return units @ step, not unfinished
