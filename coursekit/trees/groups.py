"""Rows kept in order of their nodes, so that a sum over each node is one pass."""

from typing import Self

import numpy as np

from coursekit.validation import Array


class Groups:
    """Consecutive groups of the given sizes, none empty, along the last axis of an array.

    >>> groups = Groups(np.array([2, 1]))
    >>> groups.sum(np.array([1, 2, 7])), groups.spread(np.array([5, 6]))
    (array([3, 7]), array([5, 5, 6]))
    """

    def __init__(self, sizes: Array) -> None:
        self.sizes = sizes
        self.ends = sizes.cumsum()
        self.starts = self.ends - sizes

    @classmethod
    def of_equal(cls, labels: Array) -> Self:
        """The runs of equal labels."""
        changes = np.flatnonzero(labels[1:] != labels[:-1]) + 1
        return cls(np.diff(np.concatenate([[0], changes, [len(labels)]])))

    def __len__(self) -> int:
        return len(self.sizes)

    def sum(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts, axis=-1)

    def min(self, values: Array) -> Array:
        return np.minimum.reduceat(values, self.starts, axis=-1)

    def max(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.starts, axis=-1)

    def spread(self, values: Array) -> Array:
        """From a value for each group to a value for each member."""
        return values.repeat(self.sizes, axis=-1)

    def pick(self, chosen: Array) -> tuple[Self, Array]:
        """The groups at these positions, and the positions of their members."""
        picked = type(self)(self.sizes[chosen])
        shift = picked.spread(self.starts[chosen] - picked.starts)
        return picked, shift + np.arange(len(shift))
