"""The linear SVM: trained in the primal, or in the dual when that is much the smaller problem."""

from typing import Any, NamedTuple, Self

import numpy as np

from coursekit.base import warn
from coursekit.kernels import linear_kernel
from coursekit.svm.base import (
    ClassWeight,
    MarginClassifier,
    by_class,
    far_offsets,
    shifted,
    signs_by_class,
)
from coursekit.svm.checks import check_primal
from coursekit.svm.dual import smo
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_weights,
    check_between,
    check_count,
    check_magnitude,
    checked,
    is_sparse,
)

DIRECT_SOLVE_COLUMNS = 500  # beyond this, Newton's system is solved without being formed
DUAL_ROWS = 4000  # up to this many rows, wide data is worth an n × n matrix


def _check_descent(X: Data, y: Data, C: float, steps: int) -> dict[str, Any]:
    return check_primal(X, y, C) | {"steps": check_count(steps, "steps", 0)}


@checked(_check_descent)
def subgradient_descent(X: Matrix, y: Array, C: float, steps: int = 2000) -> tuple[Array, float]:
    """Walk downhill on P = ½‖w‖² + C Σ hinge, to w and b. X is n × d, and y is −1 or +1."""
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(1, steps + 1):
        margins = y * (X @ w + b)
        # Each point with a margin below 1 pulls with a force of C yᵢ. The others do not pull.
        pull = np.where(margins < 1, C * y, 0)
        # ∂P/∂w = w − Σ pullᵢ xᵢ, and ∂P/∂b = −Σ pullᵢ
        slope_w, slope_b = w - X.T @ pull, -pull.sum()
        learning_rate = 1 / (t + 1)
        w, b = w - learning_rate * slope_w, b - learning_rate * slope_b
    return w, float(b)


class LinearSolution(NamedTuple):
    w: Array
    b: float
    alpha: Array
    history: list[float]  # the objective at each step


@checked(check_primal)
def method_of_multipliers(
    X: Matrix,
    y: Array,
    C: float | Array,
    *,
    sample_weight: Data = None,
    tol: float = 1e-6,
    max_iter: int = 1000,
) -> LinearSolution:
    """Solve the primal and the dual together. X is n × d, y is ±1, and C may differ by row.

    Point i pulls on the boundary with a force αᵢ in [0, Cᵢ]. At the hinge's corner that force
    jumps from 0 to Cᵢ; here it rises along a ramp, so Newton's method can balance the forces.
    Each round centres the ramp on the forces just found and makes it steeper, until the primal
    and the dual agree to a share `tol`. A row of weight 2 pulls, at each step, as two copies would.
    """
    weights, offsets = as_weights(sample_weight, len(y)), far_offsets(X)
    check_magnitude(X)
    X, C = shifted(X, offsets), C * weights
    w, b, anchor, history = np.zeros(X.shape[1]), 0.0, np.zeros(len(y)), []
    slope = float(C.sum() / weights.sum())
    for _ in range(check_count(max_iter, "max_iter")):
        shortfall = 1 - y * (X @ w + b)
        ramp = anchor + slope * weights * shortfall
        alpha, hinges = np.clip(ramp, 0, C), C @ np.maximum(0, shortfall)
        history.append(float(w @ w / 2 + hinges))
        # The forces balance when w = Σ αᵢyᵢxᵢ and Σ αᵢyᵢ = 0.
        gradient = np.append(w - X.T @ (alpha * y), -alpha @ y)
        imbalance = gradient[:-1] @ gradient[:-1] / 2 + abs(gradient[-1]) * (1 + abs(b))
        # Once they do, primal − dual = Σ (Cᵢ·hingeᵢ − αᵢ·shortfallᵢ).
        gap = hinges - alpha @ shortfall
        if gap + imbalance <= tol * history[-1]:
            break
        if imbalance <= gap / 2:
            anchor, slope = alpha, 3 * slope
            continue
        on_ramp = (ramp > 0) & (ramp < C)
        step = _newton_step(X[on_ramp], weights[on_ramp], slope, gradient)
        gains = y * (X @ step[:-1] + step[-1])
        length = _step_length(w, step[:-1], ramp, gains, slope * weights, C)
        w, b = w + length * step[:-1], b + length * step[-1]
    else:
        warn(
            f"LinearSVM has not converged after {max_iter} steps; standardise the features, "
            "lower C or raise max_iter"
        )
    return LinearSolution(w, float(b - w @ offsets), alpha, history)


def _newton_step(A: Matrix, weights: Array, slope: float, gradient: Array) -> Array:
    """Solve H·step = −gradient for (w, b). Only the rows A that are on the ramp add curvature."""
    total, d = weights.sum() or 1, A.shape[1]
    # Measuring the rows from their mean takes b out of the system: H = I + slope·Σ weightᵢ āᵢāᵢᵀ.
    mean = weights @ A / total
    target = mean * gradient[-1] - gradient[:-1]
    if d <= DIRECT_SOLVE_COLUMNS:
        rows = (A if is_sparse(A) else A - mean) * np.sqrt(weights)[:, None]
        scatter = rows.T @ rows
        if is_sparse(A):
            scatter = scatter.toarray() - total * np.outer(mean, mean)
        step = np.linalg.solve(np.eye(d) + slope * scatter, target)
    else:
        from scipy.sparse.linalg import LinearOperator, cg

        def times_H(v: Array) -> Array:
            return v + slope * (A.T @ (weights * (A @ v - mean @ v)))

        step, _ = cg(LinearOperator((d, d), times_H, dtype=float), target, rtol=0.02)
    return np.append(step, -gradient[-1] / (slope * total) - mean @ step)


def _step_length(
    w: Array, step: Array, ramp: Array, gains: Array, slopes: Array, C: Array
) -> float:
    """How far to go along a step that adds `gains` to the margins: until it stops descending."""
    from scipy.optimize import brentq

    along, squared_length, falls = w @ step, step @ step, slopes * gains

    def derivative(t: float) -> float:
        return along + t * squared_length - np.clip(ramp - t * falls, 0, C) @ gains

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
    training row, the rows `support_` where it is positive, the objective's `history_`, and its
    length `n_iter_`. With more than two classes, each has a machine that tells it from the rest.
    `support_` is then the rows that any of them uses, and the other results have a row per class.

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
        X, labels, C, weights, kept = self._problem(X, y, sample_weight)
        signs, (n, d) = signs_by_class(labels, len(self.classes_)), X.shape
        if n <= DUAL_ROWS and d > max(n, DIRECT_SOLVE_COLUMNS):
            solutions = _by_smo(X, signs, C * weights, tol, max_iter)
        else:
            solutions = [
                method_of_multipliers(X, y, C, sample_weight=weights, tol=tol, max_iter=max_iter)
                for y in signs
            ]
        ws, bs, alphas, histories = map(list, zip(*solutions))
        self.coef_, self.intercept_ = by_class(ws), by_class(bs)
        self._keep_duals(alphas, histories, kept)
        return self

    def decision_function(self, X: Data) -> Array:
        """f(x) = w·x + b. More than two classes give a column for each."""
        return self._query_matrix(X) @ self.coef_.T + self.intercept_


def _by_smo(X: Matrix, signs: Array, C: Array, tol: float, rounds: int) -> list[LinearSolution]:
    X = shifted(X, offsets := far_offsets(X))
    K, solutions = linear_kernel(X), []
    for y in signs:
        # SMO's tolerance is on the margins, and the dual's error goes as its square.
        alpha, b, history = smo(K, y, C, tol=tol**0.5, max_iter=rounds * len(y))
        w = X.T @ (alpha * y)
        solutions.append(LinearSolution(w, float(b - w @ offsets), alpha, history))
    return solutions
