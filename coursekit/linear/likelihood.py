"""The objective of logistic regression, and the textbook's two ways down it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from coursekit.linear.conditioning import (
    MAX_CONDITION,
    TINY,
    check_squares,
    condition_number,
    factorise,
    solve,
)
from coursekit.linear.model import column_means, with_ones
from coursekit.numerics import logit, sigmoid, softmax
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_flags,
    as_matrix,
    as_weights,
    check_count,
    check_memory,
    check_positive,
    checked,
    same_length,
)

Steps = Iterator[tuple[Array, float]]  # θ after each step, and an estimate of the gain left


@dataclass(frozen=True)
class Loss(ABC):
    """J(θ) = Σ sᵢ (log loss of row i) + ‖w‖² / 2C, as a solver sees it: through the scores f."""

    A: Matrix  # X and a last column of ones
    y: Array  # 0 or 1
    weights: Array  # s
    penalty: Array  # 1/C for each weight, and 0 for the intercept

    def value(self, theta: Array, f: Array | None = None) -> float:
        """J(θ). Pass the scores f if they are known already."""
        losses = self.row_losses(scores(self.A, theta) if f is None else f)
        return float(self.weights @ losses + np.vdot(self.penalty * theta, theta) / 2)

    def hessian_diagonal(self, D: Array) -> Array:
        return D @ self.A**2 + self.penalty + TINY

    @abstractmethod
    def start(self) -> Array:
        """The best θ that ignores the features: w = 0, and b gives the base rates."""

    @abstractmethod
    def margins(self, theta: Array) -> Array:
        """How far the score of each row's own class is above that of each other class."""

    @abstractmethod
    def probabilities(self, f: Array) -> Array:
        """p, in the shape of y."""

    @abstractmethod
    def row_losses(self, f: Array) -> Array:
        """Minus the logarithm of the probability of each row's own class, without overflow."""

    @abstractmethod
    def errors(self, f: Array) -> tuple[Array, Array]:
        """p − y and p(1 − p), with all their digits even where p rounds to 1."""


class LogisticLoss(Loss):
    """J(θ) = −Σ sᵢ [yᵢ log pᵢ + (1 − yᵢ) log(1 − pᵢ)] + ‖w‖² / 2C, with p = σ(Aθ), θ = (w, b)."""

    @classmethod
    def of(cls, X: Data, positive: Data, C: float, weights: Data = None) -> Self:
        X, y = as_matrix(X, sparse=True), as_flags(positive, "positive").astype(float)
        check_squares(X)
        penalty = np.append(np.full(X.shape[1], 1 / check_positive(C, "C", infinite=True)), 0)
        weights = as_weights(weights, same_length(X=X, positive=y), "weights")
        return cls(with_ones(X), y, weights, penalty)

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        """The gradient ∇J, and the diagonal of D: each row's curvature."""
        A, y, s = self.A, self.y, self.weights
        # pᵢ = σ(fᵢ), where fᵢ = w·xᵢ + b
        p = sigmoid(A @ theta)
        # ∇J = Σ sᵢ (pᵢ − yᵢ) aᵢ + w/C
        gradient = A.T @ (s * (p - y)) + self.penalty * theta
        # Dᵢᵢ = sᵢ pᵢ (1 − pᵢ)
        D = s * p * (1 - p)
        return gradient, D

    def hessian(self, D: Array) -> Array:
        """The second derivatives of J, (d + 1) × (d + 1)."""
        # H = AᵀDA + I/C
        return (self.A.T * D) @ self.A + np.diag(self.penalty)

    @property
    def signs(self) -> Array:
        """The labels as −1 and +1."""
        return 2 * self.y - 1

    def start(self) -> Array:
        base_rate = np.average(self.y, weights=self.weights).clip(1e-9, 1 - 1e-9)
        return np.append(np.zeros(self.A.shape[1] - 1), logit(base_rate))

    def margins(self, theta: Array) -> Array:
        return self.signs * (self.A @ theta)

    def probabilities(self, f: Array) -> Array:
        return sigmoid(f)

    def row_losses(self, f: Array) -> Array:
        return np.log1p(np.exp(-np.abs(f))) - np.minimum(self.signs * f, 0)

    def errors(self, f: Array) -> tuple[Array, Array]:
        odds = np.exp(-np.abs(f))  # of the less likely class
        unlikely = odds / (1 + odds)
        return ~np.signbit(f) - self.y - np.copysign(unlikely, f), unlikely * (1 - unlikely)


class SoftmaxLoss(Loss):
    """J(θ) = −Σ sᵢ log pᵢ(yᵢ) + Σₖ ‖wₖ‖² / 2C, where pᵢ is the softmax of the scores θₖ·aᵢ.

    θ has a row (wₖ, bₖ) for each class. The scores f, the probabilities p and y are classes × n,
    and y is 1 for an example's own class.
    """

    def start(self) -> Array:
        theta, log_counts = np.zeros((len(self.y), self.A.shape[1])), np.log(self.y @ self.weights)
        theta[:, -1] = log_counts - log_counts.mean()
        return theta

    def margins(self, theta: Array) -> Array:
        f = scores(self.A, theta)
        return (np.sum(self.y * f, axis=0) - f)[self.y == 0]

    def probabilities(self, f: Array) -> Array:
        return softmax(f.T).T

    def row_losses(self, f: Array) -> Array:
        ahead = f - np.sum(self.y * f, axis=0)
        top = ahead.max(axis=0)
        return top + np.log1p(np.sum((1 - self.y) * np.exp(ahead - top), axis=0) + np.expm1(-top))

    def errors(self, f: Array) -> tuple[Array, Array]:
        p = self.probabilities(f)
        wrong = (1 - self.y) * p
        errors = wrong - self.y * wrong.sum(axis=0)
        return errors, p * np.where(self.y, -errors, 1 - p)


def scores(A: Matrix, theta: Array) -> Array:
    """f = Aθ; with a row of θ for each class, a row of scores for each."""
    return np.ascontiguousarray((A @ theta.T).T)


def _check_conditioning(loss: LogisticLoss) -> None:
    check_memory((loss.A.shape[1],) * 2, "The Hessian", "use LogisticRegression")
    if condition_number(H := loss.hessian(loss.weights / 4)) <= MAX_CONDITION:
        return
    # Columns that are exactly related do no harm: H has no more flat directions than they explain.
    X = as_matrix(loss.A)[loss.weights > 0, :-1]
    rank, root = len(factorise(X - column_means(X)).s) + 1, np.sqrt(H.diagonal() + TINY)
    if np.linalg.matrix_rank(H / root / root[:, None], rtol=1 / MAX_CONDITION) < rank:
        raise ValueError(
            "X is too ill-conditioned for plain Newton steps; standardise it, before taking any "
            "powers, or use LogisticRegression"
        )


@checked(_check_conditioning)
def newton_steps(loss: LogisticLoss) -> Steps:
    """Jump again and again to the bottom of the parabola that matches J at θ.

    Each step gives the new θ, and how far the parabola said that J would fall.
    """
    theta = loss.start()
    while True:
        gradient, D = loss.derivatives(theta)
        H = loss.hessian(D)
        # Hδ = −∇J: the normal equations of a least-squares fit with the weights D
        delta = solve(H, -gradient)
        gain = -gradient @ delta / 2
        while loss.value(theta + delta) > loss.value(theta):
            delta = delta / 2  # the parabola misled us: go less far
        theta = theta + delta
        yield theta, gain


def _check_sgd(learning_rate: float, batch_size: int) -> dict[str, Any]:
    return {
        "learning_rate": check_positive(learning_rate, "learning_rate"),
        "batch_size": check_count(batch_size, "batch_size"),
    }


@checked(_check_sgd)
def sgd_steps(loss: Loss, learning_rate: float, batch_size: int, seed: Seed) -> Steps:
    """Step against the gradient of a few random rows at a time. Standardise X first.

    Each epoch gives its mean θ, and an estimate of how much further J can fall.
    """
    A, y, s = loss.A, loss.y, loss.weights / loss.weights.mean()
    penalty = loss.penalty / loss.weights.sum()  # one row's share
    rng, theta, updates = np.random.default_rng(seed), loss.start(), 0
    while True:
        batches, mean = shuffled_batches(len(s), batch_size, rng), np.zeros_like(theta)
        for rows in batches:
            updates += 1
            eta = learning_rate / np.sqrt(1 + updates / 200)
            p = loss.probabilities(scores(A[rows], theta))
            # θ ← θ + η · mean of sᵢ (yᵢ − pᵢ) aᵢ
            theta = theta + eta * (s[rows] * (y[..., rows] - p)) @ A[rows] / len(rows)
            theta = theta / (1 + eta * penalty)  # the penalty shrinks w
            mean += theta / len(batches)  # θ jitters around the optimum; its mean is closer
        yield mean, gain_left(loss, mean)


def shuffled_batches(n: int, size: int, rng: np.random.Generator) -> list[Array]:
    """The row numbers in a random order, cut into batches of about this size."""
    return np.array_split(rng.permutation(n), max(n // size, 1))


def gain_left(loss: Loss, theta: Array) -> float:
    """½ ∇JᵀH⁻¹∇J, with the diagonal of H standing in for all of it."""
    errors, variances = loss.errors(scores(loss.A, theta))
    gradient = (loss.weights * errors) @ loss.A + loss.penalty * theta
    return float(np.sum(gradient**2 / loss.hessian_diagonal(loss.weights * variances)) / 2)
