"""A decision tree in its plainest form: try every cut, take the best, and do the same on each side.

`targets` is n × c: a 0/1 column per class, or one column of numbers. A leaf predicts the mean of
its targets, and a split lowers the squared error about those means. For 0/1 columns that error is
the number of rows times the Gini impurity, so one criterion serves both kinds of tree.

Each cut is scored from scratch, in time n²d for a node. Beyond a thousand rows use the estimators.
"""

from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from coursekit.validation import Array, Data, as_matrix, as_vector, checked, same_length


@dataclass(frozen=True)
class Node:
    """A prediction and, unless it is a leaf, a question with a subtree for each answer."""

    value: Array
    split: tuple[int, float] | None = None
    children: tuple["Node", ...] = ()

    def predict(self, x: Data) -> Array:
        """The value of the leaf that the row x reaches."""
        node, x = self, as_vector(x, "x")
        while node.split is not None:
            j, t = node.split
            node = node.children[int(x[j] > t)]
        return node.value


def _as_tables(X: Data, targets: Data) -> dict[str, Any]:
    same_length(X=X, targets=targets)
    if np.ndim(targets) == 1:
        targets = as_vector(targets, "targets")[:, None]
    return {"X": as_matrix(X), "targets": as_matrix(targets, "targets")}


def _at_unit_scale(X: Data, targets: Data) -> dict[str, Any]:
    """A power of 2 changes no digit and no split, and keeps the squares from overflowing."""
    X, targets = _as_tables(X, targets).values()
    return {"X": X, "targets": np.ldexp(targets, -np.frexp(np.abs(targets).max())[1])}


def squared_error(targets: Array) -> float:
    """What a leaf loses by predicting its mean. For classes, n times the Gini impurity."""
    return float(np.sum((targets - np.mean(targets, axis=0, dtype=float)) ** 2))


@checked(_at_unit_scale)
def best_split(X: Array, targets: Array) -> tuple[int, float] | None:
    """The feature j and threshold t for which "is xⱼ ≤ t?" leaves the least squared error.

    X is n × d and targets is n × c. If all the rows of X are alike, there is no split.
    """
    best, least_error = None, inf
    for j in range(X.shape[1]):
        for t in midpoints(X[:, j]):
            left, right = X[:, j] <= t, X[:, j] > t
            error = squared_error(targets[left]) + squared_error(targets[right])
            if error < least_error:
                best, least_error = (j, t), error
    return best


@checked(_as_tables)
def grow_tree(X: Array, targets: Array, max_depth: float = inf) -> Node:
    """Split greedily until each leaf is pure, cannot be cut, or is max_depth questions down."""
    mean = targets.mean(axis=0)
    is_pure = (targets == targets[0]).all()
    if is_pure or max_depth < 1:
        return Node(mean)
    split = best_split(X, targets)
    if split is None:
        return Node(mean)
    j, t = split
    left, right = X[:, j] <= t, X[:, j] > t
    if_yes = grow_tree(X[left], targets[left], max_depth - 1)
    if_no = grow_tree(X[right], targets[right], max_depth - 1)
    return Node(mean, split, (if_yes, if_no))


def midpoints(column: Array) -> list[float]:
    """The thresholds worth trying: one between each value and the next.

    >>> midpoints(np.array([4.0, 1.0, 2.0, 1.0]))
    [1.5, 3.0]
    """
    values = np.unique(column)
    return list(map(float, halfway(values[:-1], values[1:])))


def halfway(low: Array, high: Array) -> Array:
    """Halfway from low to high, but never high itself, to which neighbouring floats can round."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)
