"""AdaBoost: each tree attends to the rows that the earlier ones got wrong."""

from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, warn
from coursekit.progress import track
from coursekit.trees.estimators import class_columns, class_shares
from coursekit.trees.levels import Grower
from coursekit.trees.tree import Tree
from coursekit.validation import (
    Array,
    Data,
    as_flags,
    as_matrix,
    check_count,
    checked,
    same_length,
    several_classes,
)

Grow = Callable[[Array], Tree]  # from a weight for each training row to a tree
Step = tuple[Tree, float, float]  # a round's tree, its say and its weighted error
TIE = 1e-12  # shares of the weight that are this close differ only by rounding


def vote(tree: Tree, X: Array) -> Array:
    """h(x): +1 where the tree's leaf is mostly positive, and −1 elsewhere."""
    return np.where(tree.predict(X)[:, -1] > 0.5 + TIE, 1.0, -1.0)


def favourite(tree: Tree, X: Array) -> Array:
    """The position of the class with most weight in each row's leaf; of equals, the first."""
    shares = tree.predict(X)
    return (shares >= shares.max(axis=1, keepdims=True) - TIE).argmax(axis=1)


def _with_signs(X: Data, y: Data) -> dict[str, Any]:
    same_length(X=X, y=y)
    return {"X": as_matrix(X), "y": np.where(as_flags(y, "y"), 1, -1)}


@checked(_with_signs)
def adaboost(grow: Grow, X: Array, y: Array, rounds: Iterable[int]) -> list[Step]:
    """Lower Σ exp(−yᵢ F(xᵢ)), with F = Σ aₜ hₜ and y in {−1, +1}, by adding one tree a round.

    Gives each round's tree, its say a, and its weighted error ε.
    """
    w = np.full(len(y), 1 / len(y))
    steps: list[Step] = []
    for _ in rounds:
        tree = grow(w)
        wrong = vote(tree, X) != y
        error = w[wrong].sum()
        if error >= 0.5:  # no better than a coin
            break
        if error == 0:  # a is infinite
            return with_last_word(steps, tree)
        # a = ½ log((1 − ε) / ε)
        say = 0.5 * np.log((1 - error) / error)
        steps.append((tree, say, error))
        # wᵢ ∝ wᵢ exp(−a yᵢ h(xᵢ)), so a wrong row gains on a right one by e²ᵃ = (1 − ε) / ε
        w = np.where(wrong, w * (1 - error) / error, w)
        w = w / w.sum()
    return steps


def _with_positions(X: Data, y: Data) -> dict[str, Any]:
    same_length(X=X, y=y)
    return {"X": as_matrix(X), "y": several_classes(y)[1]}


@checked(_with_positions)
def samme(grow: Grow, X: Array, y: Array, rounds: Iterable[int]) -> list[Step]:
    """`adaboost` for c classes, where a tree need only beat a guess, which is right 1 time in c.

    The trees have a column for each class, in sorted order. The method is Zhu and others' SAMME.
    """
    w, c = np.full(len(y), 1 / len(y)), y.max() + 1
    steps: list[Step] = []
    for _ in rounds:
        tree = grow(w)
        wrong = favourite(tree, X) != y
        error = w[wrong].sum()
        if error >= 1 - 1 / c:
            break
        if error == 0:
            return with_last_word(steps, tree)
        # e²ᵃ = (c − 1)(1 − ε) / ε
        odds = (c - 1) * (1 - error) / error
        steps.append((tree, 0.5 * np.log(odds), error))
        w = np.where(wrong, w * odds, w)
        w = w / w.sum()
    return steps


def with_last_word(steps: list[Step], tree: Tree) -> list[Step]:
    """Add a tree that makes no mistake, with a say that outvotes all the others."""
    return [*steps, (tree, 1 + sum(say for _, say, _ in steps), 0.0)]


class BoostedTrees(Classifier):
    """AdaBoost, or SAMME for more than two classes. With `max_depth=1` the trees are stumps.

    Learns `trees_`, their `says_`, and in `history_` their weighted errors. `predict_proba` is the
    share of the weighted vote, which stays far too even: calibrate it.

    >>> BoostedTrees(3, max_depth=1).fit([[0], [1], [2]], [0, 1, 0]).predict([[0], [1], [2]])
    array([0, 1, 0])
    """

    def __init__(
        self,
        n_trees: int = 100,
        *,
        max_depth: int | None = 3,
        min_samples_leaf: int = 1,
        max_bins: int = 64,
        progress: bool = False,
    ) -> None:
        self.n_trees = n_trees
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins
        self.progress = progress

    def fit(self, X: Data, y: Data) -> Self:
        rounds = track(range(check_count(self.n_trees, "n_trees")), "Trees", show=self.progress)
        X, (self.classes_, index) = self._training_matrix(X), several_classes(y)
        same_length(X=X, y=index)
        targets = class_columns(index, self.classes_)
        grower = Grower(
            X,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            max_bins=self.max_bins,
        )
        boost = adaboost if len(self.classes_) == 2 else samme
        steps = boost(lambda w: grower.grow(targets, w), np.asfortranarray(X), index, rounds)
        steps = list(takewhile(lambda step: step[1] > TIE, steps))  # chance, but for rounding
        self.trees_ = [tree for tree, _, _ in steps]
        self.says_ = np.array([say for _, say, _ in steps])
        self.history_ = np.array([error for _, _, error in steps])
        if len(steps) < self.n_trees and self.history_.all():
            warn(
                f"Boosting stopped after {len(steps)} of {self.n_trees} rounds, because the next "
                "tree was no better than chance; try a larger max_depth"
            )
        return self

    def decision_function(self, X: Data) -> Array:
        """F(x) / Σ aₜ, from −1 (all the trees say no) to +1 (all say yes).

        More than two classes have a column each: the share of the vote, less an even share.
        """
        X, c = np.asfortranarray(self._query_matrix(X)), len(self.classes_)
        scores = np.zeros(len(X) if c == 2 else (len(X), c))
        for tree, say in zip(self.trees_, self.says_ / self.says_.sum()):
            scores += say * (vote(tree, X) if c == 2 else np.eye(c)[favourite(tree, X)] - 1 / c)
        return np.clip(scores, -1, 1)

    def predict_proba(self, X: Data) -> Array:
        scores, c = self.decision_function(X), len(self.classes_)
        shares = (1 + scores) / 2 if c == 2 else np.clip(scores + 1 / c, 0, 1)
        return class_shares(shares, self.classes_)
