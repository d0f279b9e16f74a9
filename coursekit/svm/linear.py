"""The linear SVM: trained in the primal, or in the dual when that is much the smaller problem."""

import warnings
from typing import NamedTuple, Self

import numpy as np

from coursekit.base import ConvergenceWarning
from coursekit.kernels import linear_kernel
from coursekit.svm.base import ClassWeight, MarginClassifier
from coursekit.svm.dual import smo
from coursekit.svm.objectives import primal_objective
from coursekit.validation import Array, Data, Matrix, check_between, check_count, is_sparse

DIRECT_SOLVE_COLUMNS = 500  # beyond this, Newton's system is solved without being formed
DUAL_ROWS = 4000  # up to this many rows, wide data is worth an n × n matrix


def subgradient_descent(X: Matrix, y: Array, C: float, steps: int = 2000) -> tuple[Array, float]:
    """The plainest trainer: walk downhill on ½‖w‖² + C Σ hinge. Labels are −1 and +1."""
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(1, steps + 1):
        # Only a point with margin below 1 has a slope, and it pulls with a force of C.
        pull = C * y * (y * (X @ w + b) < 1)
        learning_rate = 1 / (t + 1)
        w = w - learning_rate * (w - X.T @ pull)
        b = b + learning_rate * pull.sum()
    return w, float(b)


class LinearSolution(NamedTuple):
    w: Array
    b: float
    alpha: Array
    history: list[float]  # the objective at each step


def method_of_multipliers(
    X: Matrix, y: Array, C: Array, *, tol: float = 1e-6, max_iter: int = 1000
) -> LinearSolution:
    """Solve the primal and the dual together. X is n × d, y is ±1, and C has a value per row.

    Point i pulls on the boundary with a force αᵢ in [0, Cᵢ]. At the hinge's corner that force
    jumps from 0 to Cᵢ; here it rises along a ramp, so Newton's method can balance the forces.
    Each round centres the ramp on the forces just found and makes it steeper, until the primal
    and the dual agree to a share `tol`.
    """
    w, b, anchor, history = np.zeros(X.shape[1]), 0.0, np.zeros(len(y)), []
    slope = float(C.mean())
    for _ in range(max_iter):
        shortfall = 1 - y * (X @ w + b)
        ramp = anchor + slope * shortfall
        alpha = np.clip(ramp, 0, C)
        history.append(primal_objective(w, b, X, y, C))
        # The forces balance when w = Σ αᵢyᵢxᵢ and Σ αᵢyᵢ = 0.
        gradient = np.append(w - X.T @ (alpha * y), -alpha @ y)
        imbalance = gradient[:-1] @ gradient[:-1] / 2 + abs(gradient[-1]) * (1 + abs(b))
        # Once they do, primal − dual = Σ (Cᵢ·hingeᵢ − αᵢ·shortfallᵢ).
        gap = C @ np.maximum(0, shortfall) - alpha @ shortfall
        if gap + imbalance <= tol * history[-1]:
            break
        if imbalance <= gap / 2:
            anchor, slope = alpha, 3 * slope
            continue
        step = _newton_step(X[(ramp > 0) & (ramp < C)], slope, gradient)
        length = _step_length(w, step[:-1], ramp, y * (X @ step[:-1] + step[-1]), slope, C)
        w, b = w + length * step[:-1], b + length * step[-1]
    else:
        warnings.warn(
            f"LinearSVM has not converged after {max_iter} steps; standardise the features, "
            "lower C or raise max_iter",
            ConvergenceWarning,
            stacklevel=3,
        )
    return LinearSolution(w, float(b), alpha, history)


def _newton_step(A: Matrix, slope: float, gradient: Array) -> Array:
    """Solve H·step = −gradient for (w, b). Only the rows A that are on the ramp add curvature."""
    n, d = A.shape
    # Measuring the rows from their mean takes b out of the system: H = I + slope·ĀᵀĀ.
    mean = A.sum(axis=0) / max(n, 1)
    target = mean * gradient[-1] - gradient[:-1]
    if d <= DIRECT_SOLVE_COLUMNS:
        scatter = (
            (A.T @ A).toarray() - n * np.outer(mean, mean)
            if is_sparse(A)
            else (A - mean).T @ (A - mean)
        )
        step = np.linalg.solve(np.eye(d) + slope * scatter, target)
    else:
        from scipy.sparse.linalg import LinearOperator, cg

        H = LinearOperator((d, d), lambda v: v + slope * (A.T @ (A @ v - mean @ v)), dtype=float)
        step, _ = cg(H, target, rtol=0.02)
    return np.append(step, -gradient[-1] / (slope * max(n, 1)) - mean @ step)


def _step_length(w: Array, step: Array, ramp: Array, gains: Array, slope: float, C: Array) -> float:
    """How far to go along a step that adds `gains` to the margins: until it stops descending."""
    from scipy.optimize import brentq

    along, squared_length = w @ step, step @ step

    def derivative(t: float) -> float:
        return along + t * squared_length - np.clip(ramp - t * slope * gains, 0, C) @ gains

    if derivative(0) >= 0:
        return 0.0
    far = 1.0
    while derivative(far) < 0:
        far *= 2
    return brentq(derivative, 0, far, xtol=1e-300, rtol=1e-8, disp=False)


class LinearSVM(MarginClassifier):
    """Minimise ½‖w‖² + C Σ max(0, 1 − yᵢ(w·xᵢ + b)), on dense or sparse X. b is not penalised.

    `class_weight` multiplies C by class: a dict from label to weight, or "balanced".
    After `fit`: `coef_` (w), `intercept_` (b), the dual solution `alpha_` with a value per
    training row, the rows `support_` where it is positive, and the objective's `history_`.

    A few thousand rows of far more columns, such as documents, go to SMO. `max_iter` then counts
    rounds of n steps, and `history_` is the dual objective, which climbs to the same value.

    >>> svm = LinearSVM(C=10).fit([[0], [1], [3], [5]], ["no", "no", "yes", "yes"])
    >>> svm.coef_.round(3), round(svm.intercept_, 3), svm.support_
    (array([1.]), -2.0, array([1, 2]))
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        class_weight: ClassWeight = None,
        tol: float = 1e-6,
        max_iter: int = 1000,
    ) -> None:
        self.C = C
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        tol = check_between(self.tol, "tol", 0, 1, ends=False)
        max_iter = check_count(self.max_iter, "max_iter")
        X, y, C = self._problem(X, y, sample_weight)
        n, d = X.shape
        if n <= DUAL_ROWS and d > max(n, DIRECT_SOLVE_COLUMNS):
            # SMO's tolerance is on the margins, and the dual's error goes as its square.
            alpha, b, history = smo(linear_kernel(X), y, C, tol=tol**0.5, max_iter=max_iter * n)
            solution = LinearSolution(X.T @ (alpha * y), b, alpha, history)
        else:
            solution = method_of_multipliers(X, y, C, tol=tol, max_iter=max_iter)
        self.coef_, self.intercept_, self.alpha_, self.history_ = solution
        self.support_ = np.flatnonzero(self.alpha_)
        return self

    def decision_function(self, X: Data) -> Array:
        """f(x) = w·x + b"""
        return self._query_matrix(X) @ self.coef_ + self.intercept_
