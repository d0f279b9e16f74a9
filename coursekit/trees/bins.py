"""Each feature is replaced, once, by the number of its bin. Trees cut only between bins."""

from functools import cached_property

import numpy as np

from coursekit.trees.bits import pack
from coursekit.validation import Array, Matrix


class BinnedTable:
    """X by columns, d × n: each value's rank among its feature's `values`, and its bin.

    Both are narrow integers, which are much quicker to gather than floats. `values` and `tops`
    (each bin's highest rank) hold all the features end to end, and `sizes` counts their bins.
    """

    def __init__(self, X: Array, max_bins: int, weights: Array | None = None) -> None:
        (self.n, self.d), columns = X.shape, np.ascontiguousarray(X.T)
        values = [np.unique(column) for column in columns]
        counts = np.array([len(each) for each in values])
        self.ranks = np.empty(columns.shape, np.min_scalar_type(counts.max()))
        self.bins = np.empty(columns.shape, np.min_scalar_type(min(counts.max(), max_bins) - 1))
        tops = []
        for j, column in enumerate(columns):
            self.ranks[j] = np.searchsorted(values[j], column)
            tops.append(bin_tops(np.bincount(self.ranks[j], weights), max_bins))
            self.bins[j] = np.searchsorted(tops[j], np.arange(counts[j])).take(self.ranks[j])
        self.values, self.value_starts = np.concatenate(values), counts.cumsum() - counts
        self.sizes = np.array([len(each) for each in tops])
        self.tops, self.starts = np.concatenate(tops), self.sizes.cumsum() - self.sizes
        self.commonest = np.array([np.bincount(column).argmax() for column in self.bins])
        # Rows with equally many uncommon bins go together, so the processor foresees loops' ends.
        self.order = np.argsort((self.commonest != self.bins.T).sum(axis=1), kind="stable")
        self.place = np.argsort(self.order)

    @cached_property
    def uncommon(self) -> Matrix:
        """Sparse, rows in `order` × all bins: each of a row's bins that is not the commonest.

        After one-hot coding that is a small part of the table.
        """
        from scipy.sparse import csr_array

        bins = self.bins.T[self.order]
        rows, features = np.nonzero(bins != self.commonest)
        cells = self.starts[features] + bins[rows, features]
        places = rows.astype(np.int32), cells.astype(np.int32)
        return csr_array((np.ones(len(rows), dtype=bool), places), (self.n, len(self.tops)))

    @cached_property
    def uncommon_bits(self) -> Array:
        """Whether each feature of each row is outside its commonest bin, as `pack` keeps it."""
        return pack(self.commonest != self.bins.T)


def bin_tops(amounts: Array, max_bins: int) -> Array:
    """From each value's weight to each bin's last value: about equal weights, if they must share.

    >>> bin_tops(np.ones(6), 3)
    array([1, 3, 5])
    """
    if len(amounts) <= max_bins:
        return np.arange(len(amounts))
    so_far = amounts.cumsum()
    tops = np.searchsorted(so_far, np.arange(1, max_bins) * so_far[-1] / max_bins)
    tops = np.append(tops, len(amounts) - 1)
    # A value that fills several bins gets one to itself, so that it can be cut from those below.
    tops[:-1] -= (tops[:-1] == tops[1:]) & (tops[:-1] > 0)
    return np.unique(tops)
