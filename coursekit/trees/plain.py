"""A decision tree in its plainest form: try every cut, take the best, and do the same on each side.

`targets` is n × c: a 0/1 column per class, or one column of numbers. A leaf predicts the mean of
its targets, and a split lowers the squared error about those means. For 0/1 columns that error is
the number of rows times the Gini impurity, so one criterion serves both kinds of tree.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from coursekit.validation import Array


def gini(counts: Array) -> float:
    """The chance that two rows drawn with replacement differ in class: 1 − Σ pₖ².

    >>> gini(np.array([3, 1]))
    0.375
    """
    return float(1 - np.sum((counts / np.sum(counts)) ** 2))


def best_split(X: Array, targets: Array) -> tuple[int, float] | None:
    """The feature j and threshold t for which "xⱼ ≤ t" leaves the least error, if there is a cut.

    >>> best_split(np.array([[1.0], [2.0], [4.0]]), np.eye(2)[[0, 0, 1]])
    (0, 3.0)
    """
    order = np.argsort(X, axis=0)
    values = np.take_along_axis(X, order, axis=0)  # each column sorted
    can_cut = values[:-1] < values[1:]  # equal values cannot be parted
    if not can_cut.any():
        return None
    # The sums S of the targets on each side of every cut of every feature: (n − 1) × d × c
    left = np.cumsum(targets[order], axis=0)[:-1]
    right = targets.sum(axis=0) - left
    n_left = np.arange(1, len(X))[:, None]
    # error = Σ‖target‖² − ‖S_left‖²/n_left − ‖S_right‖²/n_right, and the first term is fixed
    purity = (left**2).sum(axis=2) / n_left + (right**2).sum(axis=2) / (len(X) - n_left)
    j, i = divmod(int(np.where(can_cut, purity, -inf).T.argmax()), len(X) - 1)
    return j, float(midpoint(values[i, j], values[i + 1, j]))


@dataclass(frozen=True)
class Node:
    """A prediction and, unless it is a leaf, a question with a subtree for each answer."""

    value: Array
    split: tuple[int, float] | None = None
    children: tuple["Node", ...] = ()

    def predict(self, x: Array) -> Array:
        if self.split is None:
            return self.value
        j, threshold = self.split
        return self.children[int(x[j] > threshold)].predict(x)


def grow_tree(X: Array, targets: Array, max_depth: float = inf) -> Node:
    """Split greedily until each leaf is pure, cannot be cut, or is max_depth questions down."""
    value, is_pure = targets.mean(axis=0), (targets == targets[0]).all()
    if is_pure or max_depth == 0 or (split := best_split(X, targets)) is None:
        return Node(value)
    j, threshold = split
    sides = (X[:, j] <= threshold, X[:, j] > threshold)
    return Node(value, split, tuple(grow_tree(X[s], targets[s], max_depth - 1) for s in sides))


def midpoint(low: Array, high: Array) -> Array:
    """Halfway from low to high, but never high itself, to which neighbouring floats can round."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)
