"""Gradient boosting: each tree takes a short Newton step down the log loss."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, warn
from coursekit.numerics import logit, sigmoid, softmax
from coursekit.progress import track
from coursekit.trees.estimators import class_columns
from coursekit.trees.levels import Grower
from coursekit.trees.tree import Tree
from coursekit.validation import (
    Array,
    Data,
    as_flags,
    as_matrix,
    check_count,
    check_positive,
    checked,
    same_length,
    several_classes,
)

Grow = Callable[[Array, Array], Tree]  # from each row's residual and curvature to a tree
# Where the model is sure, the loss is nearly straight, and Newton's step has no bound.
LEAST_CURVATURE = 1e-16
LONGEST_STEP = 10.0


def _with_flags(X: Data, y: Data, learning_rate: float) -> dict[str, Any]:
    same_length(X=X, y=y)
    several_classes(y)
    rate = check_positive(learning_rate, "learning_rate")
    return {"X": as_matrix(X), "y": as_flags(y, "y").astype(float), "learning_rate": rate}


@checked(_with_flags)
def gradient_boost(
    grow: Grow, X: Array, y: Array, rounds: Iterable[int], learning_rate: float
) -> Iterator[tuple[Tree, Array]]:
    """Lower the log loss of p = σ(F), for y in {0, 1}. Gives each round's tree and the new F.

    `grow(r, h)` makes a tree whose leaves predict Σ r / Σ h over their rows.
    """
    F = np.full(len(y), logit(y.mean()))  # the best constant
    for _ in rounds:
        p = sigmoid(F)
        # r = −∂L/∂F = y − p, and h = ∂²L/∂F² = p(1 − p)
        tree = grow(y - p, p * (1 - p))
        # F ← F + η tree(x)
        F = F + learning_rate * tree.predict(X)[:, 0]
        yield tree, F


def _with_positions(X: Data, y: Data, learning_rate: float) -> dict[str, Any]:
    same_length(X=X, y=y)
    rate = check_positive(learning_rate, "learning_rate")
    return {"X": as_matrix(X), "y": several_classes(y)[1], "learning_rate": rate}


@checked(_with_positions)
def softmax_boost(
    grow: Grow, X: Array, y: Array, rounds: Iterable[int], learning_rate: float
) -> Iterator[tuple[list[Tree], Array]]:
    """`gradient_boost` for c classes: F is n × c, p = softmax(F), and a round grows c trees."""
    Y = np.eye(y.max() + 1)[y]
    F = np.tile(np.log(Y.mean(axis=0)), (len(Y), 1))
    for _ in rounds:
        trees = [grow(y_k - p, p * (1 - p)) for y_k, p in zip(Y.T, softmax(F).T)]
        F = F + learning_rate * np.hstack([tree.predict(X) for tree in trees])
        yield trees, F


class GradientBoosting(Classifier):
    """A sum of small trees that estimates the log odds, fitted to the log loss.

    More than two classes get a score each, and `n_trees` trees each. Learns the starting scores
    `intercept_`, a list of `trees_` for each round, and in `history_` the mean training loss after
    it. A leaf's step is at most LONGEST_STEP, before `learning_rate` shortens it.

    >>> model = GradientBoosting(min_samples_leaf=1).fit([[0], [1], [2]], list("aba"))
    >>> model.predict([[0], [1], [2]]).tolist()
    ['a', 'b', 'a']
    """

    def __init__(
        self,
        n_trees: int = 100,
        *,
        learning_rate: float = 0.1,
        max_depth: int | None = 5,
        min_samples_leaf: int = 20,
        max_bins: int = 255,
        progress: bool = False,
    ) -> None:
        self.n_trees = n_trees
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins
        self.progress = progress

    def fit(self, X: Data, y: Data) -> Self:
        rounds = track(range(check_count(self.n_trees, "n_trees")), "Trees", show=self.progress)
        self._rate = check_positive(self.learning_rate, "learning_rate")
        X, (self.classes_, index) = self._training_matrix(X), several_classes(y)
        same_length(X=X, y=index)
        grower = Grower(
            X,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            max_bins=self.max_bins,
        )

        def grow(r: Array, h: Array) -> Tree:
            # The mean of r / h, weighted by h, is Σ r / Σ h.
            h = np.maximum(h, LEAST_CURVATURE)
            tree = grower.grow((r / h)[:, None], h)
            return replace(tree, value=tree.value.clip(-LONGEST_STEP, LONGEST_STEP))

        shares, are_two = class_columns(index, self.classes_).mean(axis=0), len(self.classes_) == 2
        self.intercept_ = logit(shares) if are_two else np.log(shares)
        boost = gradient_boost if are_two else softmax_boost
        self.trees_: list[list[Tree]] = []
        losses = []
        for grown, F in boost(grow, np.asfortranarray(X), index, rounds, self._rate):
            self.trees_.append([grown] if isinstance(grown, Tree) else grown)
            losses.append(_log_loss(F, index))
        self.history_ = np.array(losses)
        self._warn_if_unlearned(grower.table.sizes.max() > 1, np.bincount(index) / len(index))
        return self

    def _warn_if_unlearned(self, rows_differ: bool, shares: Array) -> None:
        if rows_differ and len(self.trees_[0][0].feature) == 1:
            warn(
                f"No cut leaves min_samples_leaf={self.min_samples_leaf} rows on each side, so "
                "every row gets the same prediction; lower min_samples_leaf"
            )
        elif self.history_[-1] > 1e-9 - shares @ np.log(shares):  # the best constant's loss
            warn("The training loss rose as trees were added; lower learning_rate")

    def decision_function(self, X: Data) -> Array:
        """F(x): the log odds of the second class, or with more classes a score for each."""
        X = np.asfortranarray(self._query_matrix(X))
        F = np.tile(self.intercept_, (len(X), 1))
        for trees in self.trees_:
            F += self._rate * np.hstack([tree.predict(X) for tree in trees])
        return F[:, 0] if len(self.classes_) == 2 else F

    def predict_proba(self, X: Data) -> Array:
        F = self.decision_function(X)
        return np.column_stack([sigmoid(-F), sigmoid(F)]) if F.ndim == 1 else softmax(F)


def _log_loss(F: Array, index: Array) -> float:
    """The mean of −log p(the row's own class), from scores, so that it is never infinite."""
    if F.ndim == 1:  # log(1 + eᶠ) − yF
        return float(np.mean(np.maximum(F, 0) + np.log1p(np.exp(-np.abs(F))) - index * F))
    F = F - F.max(axis=1, keepdims=True)
    return float(np.mean(np.log(np.exp(F).sum(axis=1)) - F[np.arange(len(F)), index]))
