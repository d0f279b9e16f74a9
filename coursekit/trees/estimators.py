"""Trees for classes and for numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from coursekit.base import Classifier, Estimator, Regressor
from coursekit.trees.levels import Grower
from coursekit.trees.tree import LEAF, Tree
from coursekit.validation import (
    Array,
    Data,
    as_classes,
    as_vector,
    as_weights,
    same_length,
    take_rows,
)


def class_columns(index: Array, classes: Array) -> Array:
    """A 0/1 column for each class. Of two, the first is left out: it adds nothing."""
    columns = (index[:, None] == np.arange(len(classes))).astype(float)
    return columns[:, 1:] if len(classes) == 2 else columns


def class_shares(means: Array, classes: Array) -> Array:
    """From means of `class_columns` to a probability for every class."""
    return np.column_stack([1 - means, means]) if len(classes) == 2 else means


class _SingleTree(Estimator):
    tree_: Tree

    def __init__(
        self, max_depth: int | None = None, *, min_samples_leaf: int = 1, max_bins: int = 256
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins

    def _weighted_rows(self, X: Data, y: Data, sample_weight: Data) -> tuple[Array, Data, Array]:
        """X, y and the weights, without the rows of weight 0."""
        X = self._training_matrix(X)
        weights = as_weights(sample_weight, same_length(X=X, y=y))
        if weights.all():
            return X, y, weights
        return X[weights > 0], take_rows(y, weights > 0), weights[weights > 0]

    def _grow(self, X: Array, targets: Array, weights: Array) -> Tree:
        if np.abs(targets).max() > np.finfo(float).max / (2 * len(X)):
            raise ValueError("y is too large to be added up; change its units")
        unit = 2.0 ** (np.frexp(weights.max())[1] - 1)  # changes no digit, and prevents overflow
        grower = Grower(
            X,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            max_bins=self.max_bins,
            weights=weights / unit,
        )
        tree = grower.grow(targets, weights / unit)
        return replace(tree, weight=tree.weight * unit)

    def rules(self, names: Sequence[str] | None = None) -> str:
        """The tree as indented text, with each leaf's prediction and number of training rows."""
        self._require_fit()
        names = self._names_in() if names is None else names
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

    A feature with more than `max_bins` distinct values is cut only between bins of equal weight.
    `min_samples_leaf` counts rows whatever their weights, as in scikit-learn.

    >>> print(DecisionTree().fit([[1], [2], [4], [5]], ["no", "no", "yes", "yes"]).rules(["age"]))
    if age <= 3:
        no: 100% of 2 rows
    else:
        yes: 100% of 2 rows
    """

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        X, y, weights = self._weighted_rows(X, y, sample_weight)
        self.classes_, index = as_classes(y)
        self.tree_ = self._grow(X, class_columns(index, self.classes_), weights)
        return self

    def predict_proba(self, X: Data) -> Array:
        X = self._query_matrix(X)
        return class_shares(self.tree_.predict(X), self.classes_)

    def _describe(self, value: Array) -> str:
        shares = class_shares(value[None], self.classes_)[0]
        return f"{self.classes_[shares.argmax()]}: {shares.max():.0%}"


class RegressionTree(_SingleTree, Regressor):
    """Greedy splits by squared error; a leaf predicts the mean of its rows."""

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        X, y, weights = self._weighted_rows(X, y, sample_weight)
        self.tree_ = self._grow(X, as_vector(y)[:, None], weights)
        return self

    def predict(self, X: Data) -> Array:
        X = self._query_matrix(X)
        return self.tree_.predict(X)[:, 0]

    def _describe(self, value: Array) -> str:
        return f"{value[0]:.4g}: the mean"
