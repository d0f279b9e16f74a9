"""A network with one hidden layer: logistic regression on features that are themselves learned.

f(x) = v·tanh(Wᵀx + c) + b, and P(y = 1 given x) = σ(f(x)). With more than two classes, each has
its own v and b, and softmax takes the place of σ.
"""

import inspect
from math import ceil
from typing import NamedTuple, Self

import numpy as np

from coursekit.base import Classifier, warn
from coursekit.numerics import sigmoid, softmax
from coursekit.progress import track
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_matrix,
    as_vector,
    check_between,
    check_count,
    check_positive,
    checked,
    same_length,
    several_classes,
)

# Convergence is this long without progress. Momentum overshoots for a few dozen steps at a time.
PATIENT_EPOCHS, PATIENT_STEPS = 10, 100
# A column suits tanh units as it is, unless its root mean square is larger or its range smaller.
LARGEST_SIZE, SMALLEST_RANGE = 3, 0.1


class Weights(NamedTuple):
    """For d features and m hidden units."""

    W: Array  # d × m
    c: Array  # m
    v: Array  # m, or m × classes if there are more than two
    b: Array  # one number, or one for each class


def _check_batch(weights: Weights, X: Data, y: Data) -> dict[str, Weights | Array]:
    weights, y = Weights(*(np.asarray(part, dtype=float) for part in weights)), as_vector(y)
    same_length(X=X, y=y)
    if y.min() < 0 or y.max() > 1 or weights.v.ndim != 1:
        raise ValueError("y must hold 0s and 1s here, and the network must have a single output")
    return {"weights": weights, "X": as_matrix(X), "y": y}


def forward(weights: Weights, X: Array) -> tuple[Array, Array]:
    """For the n rows of X: the m hidden units' values h, n × m, and the scores f."""
    W, c, v, b = weights
    # hⱼ = tanh zⱼ, where zⱼ = Σₖ xₖ Wₖⱼ + cⱼ
    h = np.tanh(X @ W + c)
    # f = Σⱼ vⱼ hⱼ + b
    f = h @ v + b
    return h, f


@checked(_check_batch)
def backpropagate(weights: Weights, X: Array, y: Array, penalty: float) -> Weights:
    """The gradient of L = mean log loss + (penalty / 2)(‖W‖² + ‖v‖²), for labels 0 and 1."""
    W, c, v, b = weights
    h, f = forward(weights, X)
    # ∂L/∂f = (p − y) / n, for each row
    dL_df = (sigmoid(f) - y) / len(y)
    # ∂L/∂zⱼ = ∂L/∂f · vⱼ · (1 − hⱼ²), for each row and unit
    dL_dz = np.outer(dL_df, v) * (1 - h**2)
    # A weight's gradient is its input times the error at its output, summed over the rows.
    return Weights(
        W=X.T @ dL_dz + penalty * W,
        c=dL_dz.sum(axis=0),
        v=h.T @ dL_df + penalty * v,
        b=dL_df.sum(),
    )


def _backpropagate_softmax(weights: Weights, X: Array, y: Array, penalty: float) -> Weights:
    """The same for labels 0, 1, 2, …: a unit gathers the errors of all the outputs."""
    W, c, v, b = weights
    h, f = forward(weights, X)
    dL_df = (softmax(f) - (y[:, None] == np.arange(len(b)))) / len(y)
    dL_dz = dL_df @ v.T * (1 - h**2)
    return Weights(
        X.T @ dL_dz + penalty * W, dL_dz.sum(axis=0), h.T @ dL_df + penalty * v, dL_df.sum(axis=0)
    )


def _loss(weights: Weights, X: Array, y: Array, penalty: float) -> float:
    _, f = forward(weights, X)
    if f.ndim == 1:
        losses = np.logaddexp(0, f) - y * f
    else:
        losses = np.logaddexp.reduce(f, axis=1) - f[np.arange(len(y)), y]
    return float(losses.mean() + penalty / 2 * (np.sum(weights.W**2) + np.sum(weights.v**2)))


def _units(X: Array) -> tuple[Array, Array]:
    """Each column's centre and scale: 0 and 1 where it suits tanh units already."""
    ranges = np.ptp(X, axis=0)
    unit = np.where(ranges > 0, ranges, 1)
    shares = (X - X[0]) / unit  # at most 1, so their squares are safe
    mean, deviation = X[0] + unit * shares.mean(axis=0), unit * shares.std(axis=0)
    suits = (np.hypot(mean, deviation) <= LARGEST_SIZE) & (unit >= SMALLEST_RANGE)
    return np.where(suits, 0, mean), np.where(suits | (ranges == 0), 1, deviation)


class NeuralNetwork(Classifier):
    """Minimises Σ log loss + (α/2)(‖W‖² + ‖v‖²) by mini-batch descent with momentum.

    Standardise the features. A column that is far from standard would jam the units, so it is
    trained and penalised as z-scores; `weights_` are always for the columns as they were given.

    Training ends when ten epochs, and at least 100 steps, fail to lower the loss per row
    (`history_`) by `tol`, after `n_iter_` epochs. With `tol=None` it runs exactly `max_epochs`, and
    stopping there is a choice rather than a fault.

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
        max_epochs: int = 5000,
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
        X, (self.classes_, y) = self._training_matrix(X), several_classes(y)
        same_length(X=X, y=y)
        centre, scale = _units(X)
        (W, c, v, b), history = self._descend((X - centre) / scale, y)
        self.weights_ = Weights(W / scale[:, None], c - (centre / scale) @ W, v, b)
        self.history_, self.n_iter_ = np.array(history), len(history)
        return self

    def decision_function(self, X: Data) -> Array:
        """f(x): one score a row for two classes, and otherwise a column for each class."""
        X = self._query_matrix(X)
        return forward(self.weights_, X)[1]

    def predict_proba(self, X: Data) -> Array:
        f = self.decision_function(X)
        return softmax(f) if f.ndim == 2 else np.column_stack([1 - sigmoid(f), sigmoid(f)])

    def _descend(self, X: Array, y: Array) -> tuple[Weights, list[float]]:
        penalty = check_positive(self.alpha, "alpha", zero=True) / len(y)
        learning_rate = check_positive(self.learning_rate, "learning_rate")
        momentum = check_between(self.momentum, "momentum", 0, 0.999)
        n_batches = ceil(len(y) / check_count(self.batch_size, "batch_size"))
        epochs = range(check_count(self.max_epochs, "max_epochs"))
        tol = None if self.tol is None else check_positive(self.tol, "tol", zero=True)
        rng = np.random.default_rng(self.seed)
        weights = self._starting_weights(X.shape[1], rng)
        # The rows were checked once, so each batch need not be.
        slopes = _backpropagate_softmax if weights.b.ndim else inspect.unwrap(backpropagate)
        velocities = [np.zeros_like(part) for part in weights]
        history: list[float] = []
        for _ in track(epochs, "Epochs", show=self.progress):
            with np.errstate(over="ignore", invalid="ignore"):
                for rows in np.array_split(rng.permutation(len(y)), n_batches):
                    gradients = slopes(weights, X[rows], y[rows], penalty)
                    for part, velocity, gradient in zip(weights, velocities, gradients):
                        velocity[...] = momentum * velocity - learning_rate * gradient
                        part += velocity
                history.append(_loss(weights, X, y, penalty))
            if not np.isfinite(history[-1]):
                raise ValueError("Training diverged; lower learning_rate, or standardise X")
            if settled := tol is not None and _has_settled(history, n_batches, tol):
                break
        loss = f"After {len(history)} epochs the network's loss"
        if history[-1] > 1.1 * np.log(len(self.classes_)):  # zero weights would give that log
            warn(f"{loss} is worse than a guess's; lower learning_rate, or standardise X")
        elif tol is not None and not settled:
            warn(f"{loss} was still falling; raise max_epochs")
        return weights, history

    def _starting_weights(self, d: int, rng: np.random.Generator) -> Weights:
        """Units that started alike would stay alike, so they start at random."""
        m = check_count(self.n_hidden, "n_hidden")
        outputs = self.classes_.shape if len(self.classes_) > 2 else ()
        W, c = rng.normal(0, d**-0.5, (d, m)), rng.normal(0, 0.5, m)
        return Weights(W, c, rng.normal(0, m**-0.5, (m, *outputs)), np.zeros(outputs))


def _has_settled(history: list[float], n_batches: int, tol: float) -> bool:
    patience = max(PATIENT_EPOCHS, PATIENT_STEPS // n_batches)
    return len(history) > patience and min(history[-patience:]) > min(history[:-patience]) - tol
