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
from coursekit.trees.histograms import COUNT, RESIDUALS, WEIGHT, Nodes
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

    def grow_several(self, targets: Array, weightings: Iterable[Array]) -> list[Tree]:
        """A tree for each set of weights."""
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
            nodes, children = self._split(level, columns)
            grown.append(nodes)
            waiting = [children] if children else []

    def _root(self, tree: int, weights: Array) -> _Level:
        order, is_forest = self.table.order, self.max_features < self.table.d
        rows = np.flatnonzero(weights > 0) if is_forest else order[weights.take(order) > 0]
        key = np.array([self.rng.integers(2**32) if is_forest else 0], dtype=np.uint32)
        number, depth, size = np.array([[tree], [0], [len(rows)]])
        return _Level(number, depth, key, size, rows, weights.take(rows).astype(float))

    def _split(self, level: _Level, columns: Array) -> tuple[GrownLevel, _Level | None]:
        """All that is known of the level's nodes, and their children if they have any."""
        groups, targets = Groups(level.size), columns.take(level.rows, axis=1)
        weight = groups.sum(level.weights)
        shares = level.weights / groups.spread(weight)
        mean = groups.sum(level.weights * targets) / weight
        feature, threshold, children = np.full(len(groups), LEAF), np.zeros(len(groups)), None
        is_open = (level.depth < self.max_depth) & (level.size >= 2 * self.min_samples_leaf)
        if is_open.any():
            is_open &= (groups.min(targets) < groups.max(targets)).any(axis=0)
        if is_open.any():
            amounts = _amounts(groups, shares, targets - groups.spread(mean))
            search = Search(Nodes(self.table, groups, level.rows, amounts), self.min_samples_leaf)
            if self.max_features < self.table.d:
                search.try_drawn(np.flatnonzero(is_open), level.key, self.max_features)
            else:
                search.try_all(np.flatnonzero(is_open))
            feature = search.feature
            if (feature != LEAF).any():
                threshold[feature != LEAF], children = self._divide(level, feature, search.last_bin)
        return GrownLevel(level.tree, feature, threshold, mean.T, weight, level.depth), children

    def _divide(self, level: _Level, feature: Array, last_bin: Array) -> tuple[Array, _Level]:
        """Thresholds midway between the sides; and the left children, followed by the right."""
        table, groups, parents = self.table, Groups(level.size), np.flatnonzero(feature != LEAF)
        top = np.full(len(groups), np.nan)  # so that a leaf's rows go neither way
        top[parents] = table.tops[table.starts[feature[parents]] + last_bin[parents]]
        top = groups.spread(top)
        values = table.values.take(level.rows + groups.spread(np.maximum(feature, 0) * table.n))
        goes_left = values <= top
        order = np.concatenate([np.flatnonzero(goes_left), np.flatnonzero(values > top)])
        n_left = np.add.reduceat(goes_left, groups.starts, dtype=np.intp)[parents]
        sides, values = (
            Groups(np.concatenate([n_left, level.size[parents] - n_left])),
            values.take(order),
        )
        threshold = halfway(sides.max(values)[: len(parents)], sides.min(values)[len(parents) :])
        twice = np.concatenate([parents, parents])
        return threshold, _Level(
            level.tree[twice],
            level.depth[twice] + 1,
            child_keys(level.key[parents]),
            sides.sizes,
            level.rows.take(order),
            level.weights.take(order),
        )


def _amounts(groups: Groups, shares: Array, residuals: Array) -> Array:
    """Each row's amounts: 1, its share of its node's weight, and its weighted residuals.

    Residuals are taken from the node's own mean and scaled to its own spread, so that an offset,
    or a huge target in another node, costs no precision.
    """
    amounts = np.empty((2 + len(residuals), len(shares)))
    amounts[COUNT], amounts[WEIGHT] = 1, shares
    residuals *= shares
    size = groups.sum(np.abs(residuals)).sum(axis=0)
    np.divide(residuals, groups.spread(np.where(size > 0, size, 1)), out=amounts[RESIDUALS])
    return amounts
