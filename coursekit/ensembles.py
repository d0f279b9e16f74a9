"""Many trees in place of one: averaged (bagging, random forests) or added in turn (boosting)."""

import warnings
from collections.abc import Callable, Iterable
from typing import Self

import numpy as np

from coursekit.base import Classifier, ConvergenceWarning
from coursekit.progress import track
from coursekit.trees import Tree, bin_features, grow_by_levels
from coursekit.trees.estimators import check_tree_settings, class_columns, class_shares
from coursekit.validation import Array, Data, Seed, check_count, same_length, two_classes

Grow = Callable[[Array], Tree]  # from a weight for each training row to a tree


def bag(grow: Grow, X: Array, rounds: Iterable[int], *, seed: Seed = 0) -> tuple[list[Tree], Array]:
    """A tree a round, each on a bootstrap sample; and the out-of-bag prediction for each row.

    That is the mean over the trees that did not see the row, and NaN if all of them did.
    """
    n, rng, trees = len(X), np.random.default_rng(seed), []
    total, count = 0.0, np.zeros((n, 1))
    for _ in rounds:
        times_drawn = np.bincount(rng.integers(n, size=n), minlength=n)  # n draws with replacement
        trees.append(grow(times_drawn))
        left_out = (times_drawn == 0)[:, None]
        total, count = total + left_out * trees[-1].predict(X), count + left_out
    return trees, total / np.where(count > 0, count, np.nan)


def vote(tree: Tree, X: Array) -> Array:
    """h(x): +1 where the tree's leaf is mostly positive, and −1 elsewhere."""
    return np.where(tree.predict(X)[:, 0] > 0.5, 1.0, -1.0)


def adaboost(
    grow: Grow, X: Array, y: Array, rounds: Iterable[int]
) -> list[tuple[Tree, float, float]]:
    """Lower Σ exp(−yᵢ F(xᵢ)), with F = Σ aₜ hₜ and y in {−1, +1}, by adding one tree a round.

    Gives each round's tree, its say aₜ, and its weighted error εₜ.
    """
    weights = np.full(len(y), 1 / len(y))
    steps: list[tuple[Tree, float, float]] = []
    for _ in rounds:
        tree = grow(weights)
        h = vote(tree, X)
        error = weights[h != y].sum()  # ε
        if error >= 0.5 - 1e-12:  # no better than a coin, so the weights would not change
            break
        if error == 0:  # a is infinite: any say that outvotes all the others will do
            return [*steps, (tree, 1 + sum(say for _, say, _ in steps), 0.0)]
        # a = ½ log((1 − ε) / ε)
        say = 0.5 * np.log((1 - error) / error)
        # wᵢ ← wᵢ exp(−a yᵢ h(xᵢ)), rescaled to sum to 1. Last digits settle tied cuts, so eᵃ is
        # taken as a square root, which every processor rounds alike.
        stretch = np.sqrt((1 - error) / error)
        weights = np.where(h == y, weights / stretch, weights * stretch)
        weights /= weights.sum()
        steps.append((tree, say, error))
    return steps


class _AveragedTrees(Classifier):
    n_trees: int
    max_depth: int | None
    min_samples_leaf: int
    max_bins: int
    seed: Seed
    progress: bool

    def _features_tried(self, d: int) -> int:
        return d

    def fit(self, X: Data, y: Data) -> Self:
        check_tree_settings(self.max_depth, self.min_samples_leaf, self.max_bins)
        rounds = track(range(check_count(self.n_trees, "n_trees")), "Trees", show=self.progress)
        X, (self.classes_, targets) = self._training_matrix(X), class_columns(y)
        same_length(X=X, y=targets)
        bins, rng = bin_features(X, self.max_bins), np.random.default_rng(self.seed)
        limits = {
            "min_samples_leaf": self.min_samples_leaf,
            "max_features": self._features_tried(X.shape[1]),
        }

        def grow(weights: Array) -> Tree:
            return grow_by_levels(X, bins, targets, weights, self.max_depth, **limits, seed=rng)

        self.trees_, out_of_bag = bag(grow, X, rounds, seed=rng)
        self.oob_proba_ = class_shares(out_of_bag, self.classes_)
        right = self.oob_proba_.argmax(axis=1) == class_shares(targets, self.classes_).argmax(
            axis=1
        )
        tested = ~np.isnan(out_of_bag[:, 0])
        self.oob_score_ = float(right[tested].mean()) if tested.any() else np.nan
        return self

    def predict_proba(self, X: Data) -> Array:
        X = self._query_matrix(X)
        mean = sum(tree.predict(X) for tree in self.trees_) / len(self.trees_)
        return class_shares(np.asarray(mean), self.classes_)

    def predict(self, X: Data) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class BaggedTrees(_AveragedTrees):
    """The mean of trees grown on bootstrap samples.

    Learns `trees_`, and from the rows that each tree missed, `oob_proba_` and `oob_score_`.
    """

    def __init__(
        self,
        n_trees: int = 100,
        *,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_bins: int = 64,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.n_trees = n_trees
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins
        self.seed = seed
        self.progress = progress


class RandomForest(_AveragedTrees):
    """Bagged trees in which each node may use only `max_features` features, drawn at random.

    `max_features` is a count, or "sqrt" for √d rounded down.

    >>> RandomForest(25).fit([[0], [1], [2], [7], [8], [9]], list("aaabbb")).predict([[1], [8]])
    array(['a', 'b'], dtype='<U1')
    """

    def __init__(
        self,
        n_trees: int = 100,
        *,
        max_features: int | str = "sqrt",
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_bins: int = 64,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.n_trees = n_trees
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins
        self.seed = seed
        self.progress = progress

    def _features_tried(self, d: int) -> int:
        if self.max_features == "sqrt":
            return int(np.sqrt(d))
        return check_count(self.max_features, 'max_features, unless it is "sqrt",', 1, d)


class BoostedTrees(Classifier):
    """AdaBoost for two classes. With `max_depth=1` the trees are stumps.

    Learns `trees_`, their `says_`, and in `history_` their weighted errors. `predict_proba` is the
    share of the weighted vote, which stays far too close to ½: calibrate it.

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
        check_tree_settings(self.max_depth, self.min_samples_leaf, self.max_bins)
        rounds = track(range(check_count(self.n_trees, "n_trees")), "Trees", show=self.progress)
        X, (self.classes_, is_positive) = self._training_matrix(X), two_classes(y)
        same_length(X=X, y=is_positive)
        bins, targets = bin_features(X, self.max_bins), is_positive[:, None].astype(float)

        def grow(weights: Array) -> Tree:
            return grow_by_levels(
                X, bins, targets, weights, self.max_depth, min_samples_leaf=self.min_samples_leaf
            )

        steps = adaboost(grow, X, np.where(is_positive, 1, -1), rounds)
        self.trees_ = [tree for tree, _, _ in steps]
        self.says_ = np.array([say for _, say, _ in steps])
        self.history_ = np.array([error for _, _, error in steps])
        if len(steps) < self.n_trees and self.history_.all():
            warnings.warn(
                f"Boosting stopped after {len(steps)} of {self.n_trees} rounds, because the next "
                "tree was no better than chance; try a larger max_depth",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def decision_function(self, X: Data) -> Array:
        """F(x) / Σ aₜ, from −1 (all the trees say no) to +1 (all say yes)."""
        X = self._query_matrix(X)
        scores = np.zeros(len(X))
        for tree, say in zip(self.trees_, self.says_ / self.says_.sum()):
            scores += say * vote(tree, X)
        return np.clip(scores, -1, 1)

    def predict_proba(self, X: Data) -> Array:
        return class_shares((1 + self.decision_function(X)) / 2, self.classes_)

    def predict(self, X: Data) -> Array:
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]
