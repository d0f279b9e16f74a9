"""A tree kept in arrays, so that many rows can go down it together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coursekit.validation import Array

LEAF = -1


@dataclass(frozen=True)
class Tree:
    """Arrays with an entry per node. Node 0 is the root; a right child is its left sibling + 1."""

    feature: Array  # LEAF at a leaf
    threshold: Array
    left: Array
    value: Array  # the weighted mean of the targets: nodes × c
    weight: Array
    depth: Array

    def predict(
        self, X: Array, max_depth: int | None = None, *, rows: Array | None = None
    ) -> Array:
        """Each row's leaf's value. `max_depth` gives the tree cut off at that depth.

        With `rows`, the result is that for X[rows], which is not copied.
        """
        X = np.asarray(X)
        if self.feature.max() >= X.shape[1]:
            raise ValueError(f"The tree asks for feature {self.feature.max()}, which X lacks")
        # A leaf sends its rows to itself, so those that have arrived need only be dropped at times.
        is_leaf = self.feature == LEAF
        left = np.where(is_leaf, np.arange(len(is_leaf)), self.left)
        threshold = np.where(is_leaf, np.inf, self.threshold)
        row_step, column_step = (1, len(X)) if X.flags.f_contiguous else (X.shape[1], 1)
        cells, column = X.ravel("A"), self.feature.clip(0) * column_step
        start = (np.arange(len(X)) if rows is None else rows) * row_step
        reached = np.zeros(len(start), dtype=np.intp)
        moving, node = np.arange(len(start)), reached.copy()
        for depth in range(1, 1 + (self.depth.max() if max_depth is None else max_depth)):
            node = left.take(node) + (cells.take(start + column.take(node)) > threshold.take(node))
            if depth % 6 == 0:
                reached[moving] = node
                going = np.flatnonzero(~is_leaf[node])
                moving, node, start = moving[going], node[going], start[going]
        reached[moving] = node
        return self.value.take(reached, axis=0)


class GrownLevel(NamedTuple):
    """Nodes of some trees. The next level starts with their left children, then the right."""

    tree: Array
    feature: Array
    threshold: Array
    value: Array
    weight: Array
    depth: Array


def assemble(levels: list[GrownLevel]) -> list[Tree]:
    """Each tree by itself, with its nodes in order of depth and siblings side by side."""
    tree, feature, threshold, value, weight, depth = map(np.concatenate, zip(*levels))
    # Within a tree, a child is ranked by where its parent stands among all the nodes.
    rank, left, first = np.full(len(tree), -1), np.zeros(len(tree), dtype=np.intp), 0
    for level in levels:
        parents = first + np.flatnonzero(level.feature != LEAF)
        first += len(level.feature)
        left[parents] = first + np.arange(len(parents))
        rank[left[parents]], rank[left[parents] + len(parents)] = 2 * parents, 2 * parents + 1
    order, sizes = np.argsort(tree * 2 * len(tree) + rank), np.bincount(tree)
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - (sizes.cumsum() - sizes).repeat(sizes)
    left = np.where(feature == LEAF, LEAF, place[left])
    return [
        Tree(*(facts[nodes] for facts in (feature, threshold, left, value, weight, depth)))
        for nodes in np.split(order, sizes.cumsum()[:-1])
    ]
