"""One number per user and one per item, learned by stochastic gradient descent; and stacks."""

import copy
from collections.abc import Sequence
from math import copysign
from typing import Any, Self

import numpy as np

from coursekit.base import clone, warn
from coursekit.decomposition.entries import Ratings, as_ratings
from coursekit.progress import track
from coursekit.recommenders.ids import look_up
from coursekit.recommenders.ratings import Recommender
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_vector,
    check_choice,
    check_count,
    check_positive,
    checked,
)

COMBINE = {"add": np.add, "multiply": np.multiply}


def _epoch(
    known: Ratings,
    row_values: Data,
    column_values: Data,
    combine: str,
    power: float,
    alpha: float,
    rate: float,
) -> dict[str, Any]:
    check_choice(combine, "combine", COMBINE)
    return {
        "known": as_ratings(known),
        "row_values": as_vector(row_values, "row_values"),
        "column_values": as_vector(column_values, "column_values"),
        "power": check_positive(power, "power"),
        "alpha": check_positive(alpha, "alpha", zero=True),
        "rate": check_positive(rate, "rate", zero=True),
    }


@checked(_epoch)
def sgd_epoch(
    known: Ratings,
    order: Array,
    row_values: Array,
    column_values: Array,
    combine: str,
    power: float,
    alpha: float,
    rate: float,
) -> tuple[Array, Array]:
    """One pass over the ratings, down the slope of Σ |f(rᵢ, cⱼ) − xᵢⱼ|ᵖ + α(‖r‖² + ‖c‖²)."""
    r, c = row_values.tolist(), column_values.tolist()
    # Row i is visited once for each of its nᵢ ratings, so a visit pays 1/nᵢ of the slope 2αrᵢ.
    row_decay = (2 * alpha / np.maximum(known.counts(), 1)).tolist()
    column_decay = (2 * alpha / np.maximum(known.T.counts(), 1)).tolist()
    for i, j, x in known.in_order(order):
        if combine == "add":
            e, df_dr, df_dc = r[i] + c[j] - x, 1.0, 1.0
        else:
            e, df_dr, df_dc = r[i] * c[j] - x, c[j], r[i]
        # d|e|ᵖ/de = p |e|ᵖ⁻¹ sign(e)
        slope = power * copysign(abs(e) ** (power - 1), e) if e else 0.0
        r[i] -= rate * (slope * df_dr + row_decay[i] * r[i])
        c[j] -= rate * (slope * df_dc + column_decay[j] * c[j])
    return np.array(r), np.array(c)


class RowColumnModel(Recommender):
    """Predicts μ + rᵢ + cⱼ (`combine="add"`) or rᵢcⱼ ("multiply"), with the loss |error|^power.

    Power 2 aims at the mean and power 1 at the median. Epoch e, from 0, takes steps of
    learning_rate · 5 / (5 + e). `history_` has the objective after each; a warning says if the last
    still lowered it by over 1%. A new id gets the mean of `row_values_` or of `column_values_`.
    """

    def __init__(
        self,
        combine: str = "add",
        *,
        power: float = 2.0,
        alpha: float = 0.0,
        learning_rate: float = 0.01,
        epochs: int = 20,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.combine = combine
        self.power = power
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.seed = seed
        self.progress = progress

    def _learn(self, known: Ratings) -> None:
        check_choice(self.combine, "combine", COMBINE)
        power = check_positive(self.power, "power")
        alpha = check_positive(self.alpha, "alpha", zero=True)
        first_rate = check_positive(self.learning_rate, "learning_rate")
        rng, mean = np.random.default_rng(self.seed), float(known.values.mean())
        r, c = np.zeros(known.shape[0]), np.zeros(known.shape[1])
        if self.combine == "multiply":
            # Start near the mean, but not at r = c = 0, where it is flat.
            root = np.sqrt(abs(mean))
            r, c = rng.normal(root, 0.1, len(r)), rng.normal(copysign(root, mean), 0.02, len(c))
        offset = mean if self.combine == "add" else 0.0
        known, history = known.minus(offset), []
        for epoch in track(range(check_count(self.epochs, "epochs")), "SGD", show=self.progress):
            order, rate = rng.permutation(len(known.values)), first_rate * 5 / (5 + epoch)
            try:
                r, c = sgd_epoch(known, order, r, c, self.combine, power, alpha, rate)
                history.append(self._objective(known, r, c, power, alpha))
            except (OverflowError, FloatingPointError):
                raise ValueError(f"SGD diverged; lower learning_rate from {first_rate:g}") from None
        if len(history) < 2 or history[-1] < 0.99 * history[-2] - 1e-9:
            warn(f"SGD was still improving after {self.epochs} epochs; raise epochs")
        self.offset_, self.row_values_, self.column_values_, self.history_ = offset, r, c, history
        self.n_iter_ = len(history)

    def _objective(self, known: Ratings, r: Array, c: Array, p: float, alpha: float) -> float:
        with np.errstate(all="ignore"):
            errors = COMBINE[self.combine](r[known.rows], c[known.columns]) - known.values
            objective = np.sum(np.abs(errors) ** p) + alpha * (r @ r + c @ c)
        if not np.abs(errors).max() <= 1e3 * (1 + np.abs(known.values).max()):
            raise FloatingPointError
        return float(objective)

    def _estimate(self, rows: Array, columns: Array) -> Array:
        r = look_up(self.row_values_, rows, self.row_values_.mean())
        c = look_up(self.column_values_, columns, self.column_values_.mean())
        return self.offset_ + COMBINE[self.combine](r, c)


class ResidualStack(Recommender):
    """Each model in turn is fitted to what those before it left over; their predictions add up."""

    def __init__(self, models: Sequence[Recommender], *, progress: bool = False) -> None:
        self.models = models
        self.progress = progress

    def _learn(self, known: Ratings) -> None:
        if len(self.models) == 0:
            raise ValueError("models is empty; a stack needs at least one recommender")
        fitted = []
        for model in track(clone(list(self.models)), "Fitting residuals", show=self.progress):
            model._learn(known)
            known = known.minus(model._estimate(known.rows, known.columns))
            fitted.append(model)
        self._fitted = fitted

    def first(self, count: int) -> Self:
        """The fitted stack cut after its first `count` models."""
        self._require_fit()
        count, stack = check_count(count, "count", 1, len(self._fitted)), copy.copy(self)
        stack.models, stack._fitted = self.models[:count], self._fitted[:count]
        return stack

    def _estimate(self, rows: Array, columns: Array) -> Array:
        return np.sum([model._estimate(rows, columns) for model in self._fitted], axis=0)


def rank_by_rank(
    rank: int, alpha: float = 10.0, *, epochs: int = 20, seed: int = 0, progress: bool = False
) -> ResidualStack:
    """A sum of `rank` products rᵢcⱼ, learned one after another.

    The first carries the level of the ratings, so it is not pulled towards 0. The residuals are
    smaller, so the later ones take longer steps.
    """
    seed = check_count(seed, "seed", 0)
    first = RowColumnModel("multiply", learning_rate=0.003, epochs=epochs, seed=seed)
    later = [
        RowColumnModel("multiply", alpha=alpha, learning_rate=0.04, epochs=epochs, seed=seed + k)
        for k in range(1, check_count(rank, "rank"))
    ]
    return ResidualStack([first, *later], progress=progress)
