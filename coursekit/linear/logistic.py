"""Logistic regression: P(y = 1 given x) = σ(w·x + b), and for more classes its softmax."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, warn
from coursekit.linear import newton
from coursekit.linear.conditioning import check_squares
from coursekit.linear.coordinates import Coordinates
from coursekit.linear.likelihood import LogisticLoss, Loss, SoftmaxLoss, sgd_steps
from coursekit.numerics import sigmoid, softmax
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_labels,
    as_weights,
    check_choice,
    check_count,
    check_memory,
    check_positive,
    is_sparse,
    same_length,
    several_classes,
)

MAX_HESSIAN_COLUMNS = 200  # with more, conjugate gradients beat forming the Hessian
FEW_CELLS = 200_000  # in a table this small, an exact Hessian at every step costs little
LOOK_AHEAD = 40  # Newton steps; enough to get past a value 10¹⁶ times the others


class LogisticRegression(Classifier):
    """Minimises ½‖w‖² − C Σ sᵢ log pᵢ(yᵢ), where pᵢ(yᵢ) is the chance given to row i's class.

    With two classes p = σ(w·x + b): `coef_` has a weight per column, and `intercept_` is a number.
    With more, p is the softmax of a score wₖ·x + bₖ for each class: `coef_` is classes × columns,
    and `intercept_` has a number per class. X may be sparse.

    `C=np.inf` turns the penalty off. `solver` is "newton", "newton-cg" (for wide X), "auto"
    (the variant that suits X) or "sgd", which alone uses `learning_rate`, `batch_size` and `seed`.
    Training stops when the gain left is under `tol` of the objective: by default 1e-8, or 1e-3
    for SGD. `history_` holds the objective, divided by C, at the start and after each step or
    epoch.

    >>> model = LogisticRegression(C=np.inf).fit([[0]] * 4 + [[1]] * 4, [0, 0, 0, 1, 0, 1, 1, 1])
    >>> model.predict_proba([[0], [1]])[:, 1].round(3)
    array([0.25, 0.75])
    >>> model.fit([[0]] * 4 + [[1]] * 4, list("aabcabcc")).predict_proba([[0]]).round(3)
    array([[0.5 , 0.25, 0.25]])
    """

    _accepts_sparse = True
    intercept_: Any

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
        check_choice(self.solver, "solver", ["auto", "newton", "newton-cg", "sgd"])
        X, y = self._training_matrix(X), as_labels(y)
        weights = as_weights(sample_weight, same_length(X=X, y=y))
        if not (counted := weights > 0).all():
            X, y, weights = X[counted], y[counted], weights[counted]
        self.classes_, index = several_classes(
            y, "y" if counted.all() else "y, where it has weight,"
        )
        check_squares(X)
        space = Coordinates.of(X, weights, C, rescale=self.solver == "sgd")
        if len(self.classes_) == 2:
            loss: Loss = LogisticLoss(space.A, index.astype(float), weights, space.penalty)
        else:
            indicators = np.equal.outer(np.arange(len(self.classes_)), index).astype(float)
            loss = SoftmaxLoss(space.A, indicators, weights, space.penalty)
        self.coef_, b = space.line(self._minimise(loss, space.has_far_rows))
        self.intercept_ = b if b.ndim else float(b)
        return self

    def decision_function(self, X: Data) -> Array:
        """The log odds of `classes_[1]`; or with more than two classes, a score for each."""
        return self._query_matrix(X) @ self.coef_.T + self.intercept_

    def predict_proba(self, X: Data) -> Array:
        """A column for each of `classes_`."""
        f = self.decision_function(X)
        return np.column_stack([sigmoid(-f), sigmoid(f)]) if f.ndim == 1 else softmax(f)

    def predict(self, X: Data) -> Array:
        """The most probable class. Of two, a probability of exactly ½ counts as positive."""
        f = self.decision_function(X)
        return self.classes_[(f >= 0).astype(int) if f.ndim == 1 else f.argmax(axis=1)]

    def _steps(self, loss: Loss) -> Iterator[tuple[Array, float, float]]:
        """θ, the objective and the gain left, after each step."""
        if self.solver == "sgd":
            epochs = sgd_steps(loss, self.learning_rate, self.batch_size, self.seed)
            return ((theta, loss.value(theta), gain) for theta, gain in epochs)
        (n, d), size = loss.A.shape, loss.start().size
        is_wide = d > MAX_HESSIAN_COLUMNS or size > 3 * MAX_HESSIAN_COLUMNS
        if self.solver == "newton-cg" or (self.solver == "auto" and is_wide):
            return newton.fast_newton_steps(loss, newton.solve_without_hessian)
        check_memory((size, size), "The Hessian", 'use solver="newton-cg"')
        if self.solver == "newton" or n * d <= FEW_CELLS:
            return newton.fast_newton_steps(loss, newton.solve_exactly)
        # With next to no penalty, a column that the sample misses would have no curvature.
        if is_sparse(loss.A) and self.C * loss.weights.mean() <= 1e3:
            return newton.fast_newton_steps(loss, newton.SolveWithSampledHessian(n, d))
        return newton.fast_newton_steps(loss, newton.SolveWithOldHessian())

    def _minimise(self, loss: Loss, has_far_rows: bool) -> Array:
        usual_tol = 1e-3 if self.solver == "sgd" else 1e-8
        tol = usual_tol if self.tol is None else check_positive(self.tol, "tol")
        limit, steps = check_count(self.max_iter, "max_iter"), self._steps(loss)
        theta, converged, rushing = loss.start(), False, False
        history = [loss.value(theta)]
        while not converged and len(history) <= limit:
            previous, (theta, value, gain) = theta, next(steps)
            history.append(value)
            enough = tol * max(value, 1e-8 * history[0])
            converged = gain <= enough
            rushing = converged and self.solver != "sgd" and _rushes(loss, theta, previous)
            # One far row can own nearly all the curvature, and J then looks flat until that row
            # has been pushed well to its side. Look further before believing it.
            if rushing and has_far_rows and value > 1e-8 * history[0]:
                ahead = list(islice(steps, LOOK_AHEAD))
                if lower := [step for step in ahead if step[1] < value - 10 * enough]:
                    steps, converged, rushing = chain(lower, steps), False, False
        self.history_, self.n_iter_ = history, len(history) - 1

        if not loss.penalty.any() and (rushing or loss.margins(theta).min() > 0):
            warn(
                "The classes are separable, wholly or in part, so without a penalty the weights "
                "grow without limit and these are arbitrary; use a finite C"
            )
        elif not converged:
            warn(
                f"LogisticRegression had not converged after {limit} iterations; "
                "standardise X, lower C or raise max_iter"
            )
        return theta


def _rushes(loss: Loss, theta: Array, previous: Array) -> bool:
    """Whether the last step pushed outwards some row that still had any loss to lose."""
    pushed = loss.margins(theta - previous) > 0.5
    return bool(pushed.any() and loss.margins(previous)[pushed].min() < 100)
