"""A network with one hidden layer: logistic regression on features that are themselves learned.

f(x) = v·tanh(Wᵀx + c) + b, and P(y = 1 given x) = σ(f(x)).
"""

import warnings
from math import ceil
from typing import NamedTuple, Self

import numpy as np

from coursekit.base import Classifier, ConvergenceWarning
from coursekit.numerics import sigmoid
from coursekit.progress import track
from coursekit.validation import (
    Array,
    Data,
    Seed,
    check_between,
    check_count,
    check_positive,
    same_length,
    two_classes,
)

# Convergence is this long without progress. Momentum overshoots for a few dozen steps at a time.
PATIENT_EPOCHS, PATIENT_STEPS = 10, 100


class Weights(NamedTuple):
    """For d features and m hidden units."""

    W: Array  # d × m
    c: Array  # m
    v: Array  # m
    b: Array  # one number


def forward(weights: Weights, X: Array) -> tuple[Array, Array]:
    """The hidden units' values, n × m, and the scores f(x)."""
    hidden = np.tanh(X @ weights.W + weights.c)
    return hidden, hidden @ weights.v + weights.b


def network_loss(weights: Weights, X: Array, y: Array, penalty: float) -> float:
    """The mean log loss, for y in {0, 1}, plus (penalty / 2)(‖W‖² + ‖v‖²)."""
    _, scores = forward(weights, X)
    size = np.sum(weights.W**2) + np.sum(weights.v**2)
    return float(np.mean(np.logaddexp(0, scores) - y * scores) + penalty / 2 * size)


def backpropagate(weights: Weights, X: Array, y: Array, penalty: float) -> Weights:
    """The gradient of `network_loss`: the chain rule, from the output back to the input."""
    hidden, scores = forward(weights, X)
    # ∂L/∂fᵢ = (pᵢ − yᵢ) / n
    at_output = (sigmoid(scores) - y) / len(y)
    # ∂L/∂zᵢⱼ = ∂L/∂fᵢ · vⱼ · (1 − hᵢⱼ²), where h = tanh z
    at_hidden = np.outer(at_output, weights.v) * (1 - hidden**2)
    return Weights(
        W=X.T @ at_hidden + penalty * weights.W,
        c=at_hidden.sum(axis=0),
        v=hidden.T @ at_output + penalty * weights.v,
        b=at_output.sum(),
    )


class NeuralNetwork(Classifier):
    """Minimises Σ log loss + (α/2)(‖W‖² + ‖v‖²) by mini-batch descent with momentum.

    It takes two classes, and features that have been standardised. Training ends when ten epochs,
    and at least 100 steps, fail to lower the loss per row (`history_`) by `tol`. With `tol=None`
    it runs exactly `max_epochs`, and stopping there is a choice rather than a fault.

    >>> corners = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    >>> NeuralNetwork(8, alpha=0.01, tol=None).fit(corners, [0, 1, 1, 0]).predict(corners)
    array([0, 1, 1, 0])
    """

    def __init__(
        self,
        n_hidden: int = 32,
        *,
        alpha: float = 1.0,
        learning_rate: float = 0.1,
        momentum: float = 0.9,
        batch_size: int = 100,
        max_epochs: int = 1000,
        tol: float | None = 1e-4,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.n_hidden = n_hidden
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.tol = tol
        self.seed = seed
        self.progress = progress

    def fit(self, X: Data, y: Data) -> Self:
        self._check_settings()
        X, (self.classes_, y) = self._training_matrix(X), two_classes(y)
        n, d, m = same_length(X=X, y=y), X.shape[1], self.n_hidden
        rng, penalty = np.random.default_rng(self.seed), self.alpha / n
        # Units that started alike would stay alike, so they start at random.
        W, c, v = rng.normal(0, d**-0.5, (d, m)), rng.normal(0, 0.5, m), rng.normal(0, m**-0.5, m)
        weights = Weights(W, c, v, np.zeros(()))
        velocities = [np.zeros_like(part) for part in weights]
        history: list[float] = []
        n_batches = ceil(n / self.batch_size)
        for _ in track(range(self.max_epochs), "Epochs", show=self.progress):
            with np.errstate(over="ignore", invalid="ignore"):
                for rows in np.array_split(rng.permutation(n), n_batches):
                    gradients = backpropagate(weights, X[rows], y[rows], penalty)
                    for part, velocity, gradient in zip(weights, velocities, gradients):
                        velocity[...] = self.momentum * velocity - self.learning_rate * gradient
                        part += velocity
                history.append(network_loss(weights, X, y, penalty))
            if not np.isfinite(history[-1]):
                raise ValueError("Training diverged; lower learning_rate, or standardise X")
            if settled := self._has_settled(history, n_batches):
                break
        self._warn_if_unfinished(history, settled)
        self.weights_, self.history_ = weights, np.array(history)
        return self

    def decision_function(self, X: Data) -> Array:
        X = self._query_matrix(X)
        return forward(self.weights_, X)[1]

    def predict_proba(self, X: Data) -> Array:
        p = sigmoid(self.decision_function(X))
        return np.column_stack([1 - p, p])

    def predict(self, X: Data) -> Array:
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def _has_settled(self, history: list[float], n_batches: int) -> bool:
        patience = max(PATIENT_EPOCHS, PATIENT_STEPS // n_batches)
        if self.tol is None or len(history) <= patience:
            return False
        return min(history[-patience:]) > min(history[:-patience]) - self.tol

    def _warn_if_unfinished(self, history: list[float], settled: bool) -> None:
        if history[-1] > 1.1 * np.log(2):  # zero weights would give log 2
            problem = "is worse than a coin's; lower learning_rate, or standardise X"
        elif self.tol is not None and not settled:
            problem = "was still falling; raise max_epochs"
        else:
            return
        message = f"After {len(history)} epochs the network's loss {problem}"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _check_settings(self) -> None:
        for name in ("n_hidden", "batch_size", "max_epochs"):
            check_count(getattr(self, name), name)
        check_positive(self.alpha, "alpha", zero=True)
        check_positive(self.learning_rate, "learning_rate")
        check_between(self.momentum, "momentum", 0, 0.999)
        if self.tol is not None:
            check_positive(self.tol, "tol", zero=True)
