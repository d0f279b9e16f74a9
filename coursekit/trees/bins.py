"""Each feature is replaced, once, by the number of its bin. Trees cut only between bins."""

from functools import cached_property

import numpy as np

from coursekit.trees.bits import pack
from coursekit.validation import Array, Matrix


class BinnedTable:
    """X by columns, d × n: its `values` and their `bins`. `sizes` counts each feature's bins."""

    def __init__(self, X: Array, max_bins: int, weights: Array | None = None) -> None:
        self.n, self.d = X.shape
        self.values = np.ascontiguousarray(X.T)
        tops = [bin_tops(column, max_bins, weights) for column in self.values]
        self.sizes = np.array([len(each) for each in tops])
        self.starts = self.sizes.cumsum() - self.sizes  # with all features' bins laid end to end
        self.tops = np.concatenate(tops)
        self.bins = np.empty(self.values.shape, dtype=np.min_scalar_type(self.sizes.max() - 1))
        for j, column in enumerate(self.values):
            self.bins[j] = np.searchsorted(tops[j], column)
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


def bin_tops(column: Array, max_bins: int, weights: Array | None = None) -> Array:
    """Each bin's highest value: a bin for each value if they fit, or else of about equal weight.

    >>> bin_tops(np.arange(1, 7), 3)
    array([2, 4, 6])
    """
    values, amounts = np.unique(column, return_counts=True)
    if len(values) <= max_bins:
        return values
    if weights is not None:
        amounts = np.bincount(np.searchsorted(values, column), weights)
    so_far = amounts.cumsum()
    places = np.searchsorted(so_far, np.arange(1, max_bins) * so_far[-1] / max_bins)
    places = np.append(places, len(values) - 1)
    # A value that fills several bins gets one to itself, so that it can be cut from those below.
    places[:-1] -= (places[:-1] == places[1:]) & (places[:-1] > 0)
    return values[np.unique(places)]
