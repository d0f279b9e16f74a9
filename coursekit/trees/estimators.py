"""Trees for classes and for numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from coursekit.base import Classifier, Estimator, Regressor
from coursekit.trees.levels import LEAF, Tree, bin_features, grow_by_levels
from coursekit.validation import (
    Array,
    Data,
    as_labels,
    as_vector,
    as_weights,
    check_count,
    same_length,
)


def class_columns(y: Data) -> tuple[Array, Array]:
    """The classes, and a 0/1 column for each. Of two, the first is left out: it adds nothing."""
    classes, index = np.unique(as_labels(y), return_inverse=True)
    columns = (index[:, None] == np.arange(len(classes))).astype(float)
    return classes, columns[:, 1:] if len(classes) == 2 else columns


def class_shares(means: Array, classes: Array) -> Array:
    """From means of `class_columns` to a probability for every class."""
    return np.column_stack([1 - means, means]) if len(classes) == 2 else means


def check_tree_settings(max_depth: int | None, min_samples_leaf: int, max_bins: int) -> None:
    if max_depth is not None:
        check_count(max_depth, "max_depth")
    check_count(min_samples_leaf, "min_samples_leaf")
    check_count(max_bins, "max_bins", 2)


class _SingleTree(Estimator):
    tree_: Tree

    def __init__(
        self, max_depth: int | None = None, *, min_samples_leaf: int = 1, max_bins: int = 256
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins

    def _grow(self, X: Data, targets: Array, sample_weight: Data) -> Tree:
        check_tree_settings(self.max_depth, self.min_samples_leaf, self.max_bins)
        X = self._training_matrix(X)
        weights = as_weights(sample_weight, same_length(X=X, y=targets))
        bins = bin_features(X, self.max_bins)
        return grow_by_levels(
            X, bins, targets, weights, self.max_depth, min_samples_leaf=self.min_samples_leaf
        )

    def rules(self, names: Sequence[str] | None = None) -> str:
        """The tree as indented text, with each leaf's prediction and number of training rows."""
        self._require_fit()
        if names is None:
            names = self._columns or [f"x{j}" for j in range(self.n_features_in_)]
        if len(names) != self.n_features_in_:
            raise ValueError(f"names has {len(names)} entries for {self.n_features_in_} features")
        return "\n".join(self._lines(0, list(names)))

    def _lines(self, node: int, names: list[str]) -> Iterator[str]:
        tree, indent = self.tree_, "    " * self.tree_.depth[node]
        if tree.feature[node] == LEAF:
            yield f"{indent}{self._describe(tree.value[node])} of {tree.weight[node]:g} rows"
            return
        yield f"{indent}if {names[tree.feature[node]]} <= {tree.threshold[node]:g}:"
        yield from self._lines(tree.left[node], names)
        yield f"{indent}else:"
        yield from self._lines(tree.left[node] + 1, names)

    def _describe(self, value: Array) -> str:
        raise NotImplementedError


class DecisionTree(_SingleTree, Classifier):
    """Greedy splits by Gini impurity; a leaf's probabilities are its shares of the classes.

    A feature with more than `max_bins` distinct values is cut only between bins of equal count.

    >>> print(DecisionTree().fit([[1], [2], [4], [5]], ["no", "no", "yes", "yes"]).rules(["age"]))
    if age <= 3:
        no: 100% of 2 rows
    else:
        yes: 100% of 2 rows
    """

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        classes, targets = class_columns(y)
        self.tree_, self.classes_ = self._grow(X, targets, sample_weight), classes
        return self

    def predict_proba(self, X: Data) -> Array:
        X = self._query_matrix(X)
        return class_shares(self.tree_.predict(X), self.classes_)

    def predict(self, X: Data) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _describe(self, value: Array) -> str:
        shares = class_shares(value[None], self.classes_)[0]
        return f"{self.classes_[shares.argmax()]}: {shares.max():.0%}"


class RegressionTree(_SingleTree, Regressor):
    """Greedy splits by squared error; a leaf predicts the mean of its rows."""

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        y = as_vector(y)
        tree = self._grow(X, (y - y.mean())[:, None], sample_weight)  # centred, to keep precision
        self.tree_ = replace(tree, value=tree.value + y.mean())
        return self

    def predict(self, X: Data) -> Array:
        X = self._query_matrix(X)
        return self.tree_.predict(X)[:, 0]

    def _describe(self, value: Array) -> str:
        return f"{value[0]:.4g}: the mean"
