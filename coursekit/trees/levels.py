"""The same tree as `grow_tree`, grown a level at a time so that ensembles are affordable.

Nothing loops over nodes or rows. A level may hold the nodes of several trees, which then share the
cost of Python's own steps: whenever there is room, the root of another tree joins it.
"""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

import numpy as np

from coursekit.trees.bins import BinnedTable
from coursekit.trees.cuts import Search
from coursekit.trees.draws import child_keys
from coursekit.trees.groups import Groups
from coursekit.trees.histograms import Nodes
from coursekit.trees.plain import halfway
from coursekit.trees.tree import LEAF, GrownLevel, Tree, assemble
from coursekit.validation import Array, Seed, check_count

ROWS_AT_ONCE = 2**17  # few enough that a level's arrays stay in the processor's cache
WIDE = 128  # beyond this many features or classes, fewer rows fit


class _Level(NamedTuple):
    """Nodes that wait to be split, and their rows in order of node."""

    tree: Array
    depth: Array
    key: Array  # of the node's random numbers
    size: Array
    rows: Array  # positions in the table
    weights: Array


class Grower:
    """Grows any number of trees on one table, which it bins once.

    Each node may use `max_features` features, drawn at random. `weights` shape only the bins.
    """

    def __init__(
        self,
        X: Array,
        *,
        max_depth: int | None,
        min_samples_leaf: int,
        max_bins: int,
        max_features: int | None = None,
        weights: Array | None = None,
        seed: Seed = 0,
    ) -> None:
        self.max_depth = inf if max_depth is None else check_count(max_depth, "max_depth")
        self.min_samples_leaf = check_count(min_samples_leaf, "min_samples_leaf")
        self.table = BinnedTable(X, check_count(max_bins, "max_bins", 2), weights)
        self.max_features = max_features or self.table.d
        self.rng = np.random.default_rng(seed)

    def grow(self, targets: Array, weights: Array) -> Tree:
        """A tree for n × c targets, in which each row counts `weights` times."""
        return self.grow_several(targets, [weights])[0]

    def grow_several(
        self, targets: Array, weightings: Iterable[Array], *, counts: bool = False
    ) -> list[Tree]:
        """A tree for each set of weights.

        `counts` promises whole weights and 0/1 targets, whose sums are exact without rescaling.
        """
        columns = np.ascontiguousarray(targets.T)
        room = ROWS_AT_ONCE * WIDE // max(WIDE, self.table.d, len(columns))
        roots = (self._root(tree, weights) for tree, weights in enumerate(weightings))
        grown: list[GrownLevel] = []
        waiting: list[_Level] = []
        while True:
            while sum(len(part.rows) for part in waiting) <= room and (root := next(roots, None)):
                waiting.append(root)
            if not waiting:
                return assemble(grown)
            level = _Level(*map(np.concatenate, zip(*waiting))) if waiting[1:] else waiting[0]
            nodes, children = self._split(level, columns, counts)
            grown.append(nodes)
            waiting = [children] if children else []

    def _root(self, tree: int, weights: Array) -> _Level:
        order, is_forest = self.table.order, self.max_features < self.table.d
        # Each kind of histogram has an order of rows in which it is quickest.
        rows = np.flatnonzero(weights > 0) if is_forest else order[weights.take(order) > 0]
        key = np.array([self.rng.integers(2**32) if is_forest else 0], dtype=np.uint32)
        number, depth, size = np.array([[tree], [0], [len(rows)]])
        return _Level(number, depth, key, size, rows, weights.take(rows).astype(float))

    def _split(
        self, level: _Level, columns: Array, counts: bool
    ) -> tuple[GrownLevel, _Level | None]:
        """All that is known of the level's nodes, and their children if they have any."""
        groups, targets = Groups(level.size), columns.take(level.rows, axis=1)
        amounts = [level.weights, *(level.weights * targets)]
        totals = list(map(groups.sum, amounts))
        weight, mean = totals[0], np.array(totals[1:]) / totals[0]
        is_open = (level.depth < self.max_depth) & (level.size >= 2 * self.min_samples_leaf)
        if counts:
            is_open &= ((mean > 0) & (mean < 1)).any(axis=0)
        elif is_open.any():
            is_open &= (groups.min(targets) < groups.max(targets)).any(axis=0)
            amounts = _rescaled(groups, level.weights, targets, weight, mean)
            totals = list(map(groups.sum, amounts))
        nodes = Nodes(
            self.table, groups, level.rows, amounts, np.column_stack([level.size, *totals])
        )
        feature, last_bin = self._search(nodes, np.flatnonzero(is_open), level.key)
        threshold, children = np.zeros(len(groups)), None
        if (feature != LEAF).any():
            threshold[feature != LEAF], children = self._divide(level, feature, last_bin)
        return GrownLevel(level.tree, feature, threshold, mean.T, weight, level.depth), children

    def _search(self, nodes: Nodes, opened: Array, keys: Array) -> tuple[Array, Array]:
        search = Search(nodes, self.min_samples_leaf)
        if len(opened) and self.max_features < self.table.d:
            search.try_drawn(opened, keys, self.max_features)
        elif len(opened):
            search.try_all(opened)
        return search.feature, search.last_bin

    def _divide(self, level: _Level, feature: Array, last_bin: Array) -> tuple[Array, _Level]:
        """Thresholds midway between the sides; and the left children, followed by the right."""
        table, groups, parents = self.table, Groups(level.size), np.flatnonzero(feature != LEAF)
        asked, is_parent = np.maximum(feature, 0), feature != LEAF
        # A leaf asks about feature 0, and then its rows go neither way.
        top = table.tops[table.starts[asked] + last_bin].astype(table.ranks.dtype)
        ranks = table.ranks.take(level.rows + groups.spread(asked * table.n))
        goes_left, goes_on = ranks <= groups.spread(top), groups.spread(is_parent)
        lefts, rights = np.flatnonzero(goes_on & goes_left), np.flatnonzero(goes_on & ~goes_left)
        n_left = np.add.reduceat(goes_left, groups.starts, dtype=np.int32)[parents]
        n_right, first = level.size[parents] - n_left, table.value_starts[feature[parents]]
        threshold = halfway(
            table.values[first + Groups(n_left).max(ranks.take(lefts))],
            table.values[first + Groups(n_right).min(ranks.take(rights))],
        )
        order = np.concatenate([lefts, rights])
        twice = np.concatenate([parents, parents])
        return threshold, _Level(
            level.tree[twice],
            level.depth[twice] + 1,
            child_keys(level.key[parents]),
            np.concatenate([n_left, n_right]),
            level.rows.take(order),
            level.weights.take(order),
        )


def _rescaled(
    groups: Groups, weights: Array, targets: Array, weight: Array, mean: Array
) -> list[Array]:
    """Each row's share of its node's weight, and its weighted residuals.

    Residuals are taken from the node's own mean and scaled to its own spread, so that an offset,
    or a huge target in another node, costs no precision.
    """
    shares = weights / groups.spread(weight)
    residuals = shares * (targets - groups.spread(mean))
    size = groups.sum(np.abs(residuals)).sum(axis=0)
    residuals /= groups.spread(np.where(size > 0, size, 1))
    return [shares, *residuals]
