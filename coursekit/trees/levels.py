"""The same tree as `grow_tree`, grown a level at a time so that ensembles are affordable.

Each feature is replaced, once, by the number of its bin. One `bincount` then sums the targets by
node, feature and bin, and a running sum over the bins scores every cut of every node at once.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from coursekit.trees.plain import midpoint
from coursekit.validation import Array, Seed

LEAF = -1
CELLS_AT_ONCE = 2**21  # bounds the histograms' memory when a level has many nodes


@dataclass(frozen=True)
class Tree:
    """Arrays with an entry per node. Node 0 is the root; a right child is its left sibling + 1."""

    feature: Array  # LEAF at a leaf
    threshold: Array
    left: Array
    value: Array  # the weighted mean of the targets
    weight: Array
    depth: Array

    def predict(self, X: Array, max_depth: int | None = None) -> Array:
        """Send all the rows down together. `max_depth` gives the tree cut off at that depth."""
        node, rows = np.zeros(len(X), dtype=np.intp), np.arange(len(X))
        for _ in range(self.depth.max() if max_depth is None else max_depth):
            rows = rows[self.feature[node[rows]] != LEAF]
            at = node[rows]
            node[rows] = self.left[at] + (X[rows, self.feature[at]] > self.threshold[at])
        return self.value[node]


def bin_features(X: Array, max_bins: int) -> Array:
    """Bin numbers: a bin for each value if they fit, and otherwise bins of about equal count.

    >>> bin_features(np.array([[5.0], [1.0], [5.0], [2.5]]), 8).ravel().tolist()
    [2, 0, 2, 1]
    """
    bins = np.empty(X.shape, dtype=np.intp)
    for j, column in enumerate(X.T):
        tops = np.unique(column)
        if len(tops) > max_bins:
            shares = np.arange(1, max_bins + 1) / max_bins
            tops = np.unique(np.quantile(column, shares, method="inverted_cdf"))
        bins[:, j] = np.searchsorted(tops, column)
    return bins


def grow_by_levels(
    X: Array,
    bins: Array,
    targets: Array,
    weights: Array,
    max_depth: int | None = None,
    *,
    min_samples_leaf: int = 1,
    max_features: int | None = None,
    seed: Seed = 0,
) -> Tree:
    """A tree in which a row counts `weights` times and a node tries `max_features` features."""
    X, bins, targets, weights = (part[weights > 0] for part in (X, bins, targets, weights))
    (n, d), rng = X.shape, np.random.default_rng(seed)
    amounts = np.vstack([weights, weights * targets.T])  # what each row adds to a histogram
    feature, left, depth = np.full(2 * n, LEAF), np.full(2 * n, LEAF), np.zeros(2 * n, dtype=int)
    threshold, sums = np.zeros(2 * n), np.zeros((len(amounts), 2 * n))
    batch = max(1, CELLS_AT_ONCE // (len(amounts) * (max_features or d) * (int(bins.max()) + 1)))
    node_of_row, done, n_nodes = np.zeros(n, dtype=np.intp), 0, 1

    while done < n_nodes:
        nodes = np.arange(done, min(n_nodes, done + batch))
        rows = np.flatnonzero((node_of_row >= done) & (node_of_row <= nodes[-1]))
        at, done = node_of_row[rows] - done, done + len(nodes)  # `at` indexes `nodes`
        sums[:, nodes] = [np.bincount(at, amount[rows]) for amount in amounts]
        is_open = _is_mixed(targets[rows], at) & (np.bincount(at) >= 2 * min_samples_leaf)
        is_open &= depth[nodes] < (inf if max_depth is None else max_depth)
        feature[nodes], last_bin = _choose_splits(
            bins, amounts, rows, at, is_open, min_samples_leaf, max_features or d, rng
        )

        is_parent = feature[nodes] != LEAF
        parents, rows, at = nodes[is_parent], rows[is_parent[at]], at[is_parent[at]]
        left[parents] = n_nodes + 2 * np.arange(len(parents))
        depth[left[parents]] = depth[left[parents] + 1] = depth[parents] + 1
        n_nodes += 2 * len(parents)
        asked = feature[nodes[at]]
        values, goes_right = X[rows, asked], bins[rows, asked] > last_bin[at]
        threshold[parents] = _middle_of_gap(values, goes_right, at, is_parent)
        node_of_row[rows] = left[nodes[at]] + goes_right

    weight, totals = sums[0, :n_nodes], sums[1:, :n_nodes]
    feature, threshold, left, depth = (
        a[:n_nodes].copy() for a in (feature, threshold, left, depth)
    )
    return Tree(feature, threshold, left, (totals / weight).T, weight.copy(), depth)


def best_cuts(bins: Array, amounts: Array, at: Array, min_samples_leaf: int) -> tuple[Array, Array]:
    """For each node: the best column of `bins` (LEAF if none can be cut), and its last left bin.

    Row i is in node at[i]. `amounts` holds the weights, then the weighted targets: (1 + c) × n.
    """
    n_nodes, m, n_bins = int(at.max()) + 1, bins.shape[1], int(bins.max()) + 1
    cell = (bins * (m * n_nodes) + np.arange(m) * n_nodes + at[:, None]).ravel()

    def on_each_side(amount: Array | None) -> tuple[Array, Array]:
        each = None if amount is None else np.repeat(amount, m)
        histogram = np.bincount(cell, each, n_bins * m * n_nodes).reshape(n_bins, m, n_nodes)
        left = histogram.cumsum(axis=0)
        return left, left[-1] - left

    weight_left, weight_right = on_each_side(amounts[0])
    can_cut = (weight_left > 0) & (weight_right > 0)
    if min_samples_leaf > 1:
        can_cut &= np.minimum(*on_each_side(None)) >= min_samples_leaf
    purity = np.where(can_cut, 0, -inf)
    weight_left, weight_right = weight_left[can_cut], weight_right[can_cut]
    for left, right in map(on_each_side, amounts[1:]):
        # ‖S_left‖²/W_left + ‖S_right‖²/W_right, as in best_split, with weights for counts
        purity[can_cut] += left[can_cut] ** 2 / weight_left + right[can_cut] ** 2 / weight_right
    column = purity.max(axis=0).argmax(axis=0)
    last_bin = purity[:, column, np.arange(n_nodes)].argmax(axis=0)
    return np.where(can_cut.any(axis=(0, 1)), column, LEAF), last_bin


def _choose_splits(
    bins: Array,
    amounts: Array,
    rows: Array,
    at: Array,
    is_open: Array,
    min_samples_leaf: int,
    m: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Each open node draws m features, and draws again only if it can cut none of them."""
    d = bins.shape[1]
    feature, last_bin = np.full(len(is_open), LEAF), np.zeros(len(is_open), dtype=int)
    order = np.tile(np.arange(d), (len(is_open), 1))
    if m < d:
        order = rng.permuted(order, axis=1)
    for start in range(0, d, m):
        waiting = is_open & (feature == LEAF)
        if not waiting.any():
            break
        rows, at, drawn = rows[waiting[at]], at[waiting[at]], order[:, start : start + m]
        candidates = bins[rows[:, None], drawn[at]] if m < d else bins[rows]
        column, last_bin[waiting] = best_cuts(
            candidates, amounts[:, rows], (np.cumsum(waiting) - 1)[at], min_samples_leaf
        )
        feature[waiting] = np.where(column == LEAF, LEAF, drawn[waiting, column])
    return feature, last_bin


def _is_mixed(targets: Array, at: Array) -> Array:
    """Whether each node holds more than one target."""
    example = np.empty((at.max() + 1, targets.shape[1]))
    example[at] = targets
    return np.bincount(at, (targets != example[at]).any(axis=1)) > 0


def _middle_of_gap(values: Array, goes_right: Array, at: Array, is_parent: Array) -> Array:
    """For each parent, halfway from the highest value that goes left to the lowest going right."""
    low, high = np.full(len(is_parent), -inf), np.full(len(is_parent), inf)
    np.maximum.at(low, at[~goes_right], values[~goes_right])
    np.minimum.at(high, at[goes_right], values[goes_right])
    return midpoint(low[is_parent], high[is_parent])
