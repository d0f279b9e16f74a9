"""Trees grown independently and averaged: bagging and random forests."""

from collections.abc import Callable, Iterable, Iterator
from math import isqrt
from typing import Self

import numpy as np

from coursekit.base import Classifier
from coursekit.progress import track
from coursekit.trees.estimators import class_columns, class_shares
from coursekit.trees.levels import Grower
from coursekit.trees.tree import Tree
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_classes,
    as_matrix,
    check_count,
    checked,
    same_length,
)


@checked(lambda X: {"X": as_matrix(X)})
def bag(
    grow: Callable[[Array], Tree], X: Array, rounds: Iterable[int], *, seed: Seed = 0
) -> tuple[list[Tree], Array]:
    """A tree a round, each on a bootstrap sample; and the out-of-bag prediction for each row."""
    n, rng = len(X), np.random.default_rng(seed)
    trees, missed = [], []
    for _ in rounds:
        sample = rng.integers(n, size=n)  # n rows, drawn with replacement
        times_drawn = np.bincount(sample, minlength=n)
        trees.append(grow(times_drawn))
        missed.append(times_drawn == 0)
    return trees, out_of_bag(trees, missed, X)


def out_of_bag(trees: list[Tree], missed: list[Array], X: Array) -> Array:
    """For each row, the mean prediction of the trees that missed it, or NaN if none did."""
    total = np.zeros((len(X), trees[0].value.shape[1]))
    for tree, rows in zip(trees, map(np.flatnonzero, missed)):
        total[rows] += tree.predict(X, rows=rows)
    count = np.sum(missed, axis=0)
    return total / np.where(count > 0, count, np.nan)[:, None]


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
        rounds = track(range(check_count(self.n_trees, "n_trees")), "Trees", show=self.progress)
        X, (self.classes_, index) = self._training_matrix(X), as_classes(y)
        same_length(X=X, y=index)
        targets, rng = class_columns(index, self.classes_), np.random.default_rng(self.seed)
        grower = Grower(
            X,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            max_bins=self.max_bins,
            max_features=self._features_tried(X.shape[1]),
            seed=rng,
        )
        n, missed = len(X), []

        def samples() -> Iterator[Array]:  # as in `bag`, but several trees grow at once
            for _ in rounds:
                times_drawn = np.bincount(rng.integers(n, size=n), minlength=n)
                missed.append(times_drawn == 0)
                yield times_drawn

        self.trees_ = grower.grow_several(targets, samples(), counts=True)
        means = out_of_bag(self.trees_, missed, np.asfortranarray(X))
        self.oob_proba_ = class_shares(means, self.classes_)
        right, tested = self.oob_proba_.argmax(axis=1) == index, ~np.isnan(means[:, 0])
        self.oob_score_ = float(right[tested].mean()) if tested.any() else np.nan
        return self

    def predict_proba(self, X: Data) -> Array:
        X = np.asfortranarray(self._query_matrix(X))
        mean = sum(tree.predict(X) for tree in self.trees_) / len(self.trees_)
        return class_shares(np.asarray(mean), self.classes_)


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
            return isqrt(d)
        return check_count(self.max_features, 'max_features, unless it is "sqrt",', 1, d)
