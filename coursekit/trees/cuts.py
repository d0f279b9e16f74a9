"""The best cut of each of many nodes, from running sums over their histograms.

A side with weight W, whose targets differ from the node's mean by a weighted sum S, lowers the
squared error by ‖S‖²/W. So a cut is scored by sums alone, and the next cut differs by one bin.
"""

import numpy as np

from coursekit.trees.draws import draw_features, in_turn, may_vary
from coursekit.trees.groups import Groups
from coursekit.trees.histograms import COUNT, TARGETS, WEIGHT, Nodes
from coursekit.trees.tree import LEAF
from coursekit.validation import Array

SUMS_AT_ONCE = 2**19  # bounds the histograms' memory when a level has many nodes
# Amounts are counts, or shares of their node's, so these need no scale.
LEAST_WEIGHT = 1e-12  # a side lighter than this is lost in rounding
TIE, NO_GAIN = 1e-9, 1e-18  # gains this close are equal, and the first of them wins


class Search:
    """Finds each node's best `feature` (LEAF if it has none), and the `last_bin` that goes left."""

    def __init__(self, nodes: Nodes, min_samples_leaf: int) -> None:
        self.nodes, self.min_samples_leaf = nodes, min_samples_leaf
        self.feature, self.last_bin = np.full((2, len(nodes.groups)), LEAF)

    def try_all(self, opened: Array) -> None:
        """Try every feature for the nodes at these positions."""
        for batch in self._batches(np.full(len(opened), len(self.nodes.table.tops))):
            nodes = self.nodes.pick(opened[batch])
            node, feature = nodes.all_pairs()
            self._keep_best(nodes.histogram_of_all(), opened[batch][node], feature)

    def try_drawn(self, opened: Array, keys: Array, m: int) -> None:
        """Try m random features. A node that can cut none of them draws on until it can."""
        usable = may_vary(self.nodes, opened)
        turn, drawn = draw_features(keys[opened], usable, m)
        node, feature = in_turn(usable & drawn, turn)
        self._try_pairs(opened[node], feature, first_only=False)
        stuck = np.flatnonzero(self.feature[opened] == LEAF)
        node, feature = in_turn(usable[stuck] & ~drawn[stuck], turn[stuck])
        self._try_pairs(opened[stuck[node]], feature, first_only=True)

    def _try_pairs(self, node: Array, feature: Array, first_only: bool) -> None:
        if len(node) == 0:
            return
        cells = np.bincount(node, self.nodes.table.sizes[feature])
        asking = np.flatnonzero(cells)
        for batch in self._batches(cells[asking]):
            chosen = asking[batch]
            pairs = slice(*np.searchsorted(node, [chosen[0], chosen[-1] + 1]))
            if 4 * self.nodes.groups.sizes[chosen].sum() > len(self.nodes.rows):
                sums = self.nodes.histogram(node[pairs], feature[pairs])
            else:  # so few of the rows that it pays to copy them out
                nodes = self.nodes.pick(chosen)
                sums = nodes.histogram(np.searchsorted(chosen, node[pairs]), feature[pairs])
            self._keep_best(sums, node[pairs], feature[pairs], first_only)

    def _batches(self, cells: Array) -> list[Array]:
        """Positions in `cells`, in runs whose histograms hold about SUMS_AT_ONCE numbers."""
        batch = cells.cumsum() * self.nodes.totals.shape[1] // SUMS_AT_ONCE
        return np.split(np.arange(len(cells)), np.flatnonzero(np.diff(batch)) + 1)

    def _keep_best(
        self, sums: Array, node: Array, feature: Array, first_only: bool = False
    ) -> None:
        """Score each cut in the pairs' histogram; or only in a node's first pair that has one."""
        runs, totals = Groups(self.nodes.table.sizes[feature]), self.nodes.totals.take(node, axis=0)
        cells = np.flatnonzero(sums[:, COUNT] > 0)  # a cut after an empty bin is nothing new
        pair = runs.spread(np.arange(len(runs))).take(cells)
        left = _running_sums(sums.take(cells, axis=0), pair, totals)
        whole = totals.take(pair, axis=0)
        smaller = np.minimum(left[:, COUNT], whole[:, COUNT] - left[:, COUNT])
        cuts = np.flatnonzero(smaller >= self.min_samples_leaf)
        if len(cuts) == 0:
            return
        gain, pair = _fall_in_error(left, whole).take(cuts), pair.take(cuts)
        by_node = Groups.of_equal(node.take(pair))
        if first_only:
            gain[pair != by_node.spread(by_node.min(pair))] = -1
        tied = np.flatnonzero(gain >= by_node.spread(by_node.max(gain) * (1 - TIE) - NO_GAIN))
        best = tied[np.searchsorted(tied, by_node.starts)]
        self.feature[node[pair[best]]] = feature[pair[best]]
        self.last_bin[node[pair[best]]] = cells[cuts[best]] - runs.starts[pair[best]]


def _running_sums(sums: Array, run: Array, run_totals: Array) -> Array:
    """Cumulative sums that start again at each run. `sums` is overwritten."""
    firsts = np.flatnonzero(run[1:] != run[:-1]) + 1
    sums[firsts] -= run_totals[:-1]
    return np.cumsum(sums, axis=0, out=sums)


def _fall_in_error(left: Array, whole: Array) -> Array:
    """‖S‖²/W for each side. The right side's S is minus the left's."""
    W_left, W = left[:, WEIGHT], whole[:, WEIGHT]
    S = left[:, TARGETS] - whole[:, TARGETS] * (W_left / W)[:, None]
    per_weight = 1 / np.maximum(W_left, LEAST_WEIGHT) + 1 / np.maximum(W - W_left, LEAST_WEIGHT)
    return np.einsum("ij,ij->i", S, S) * per_weight
