"""The sums of the rows' amounts by node, feature and bin, for many nodes at once.

A histogram has a run of cells for each pair of a node and a feature, one cell to a bin, and a
column for each amount. Only rows outside a feature's commonest bin are visited. That bin gets what
they leave of the node's total.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coursekit.trees.bins import BinnedTable
from coursekit.trees.bits import pack, set_bits
from coursekit.trees.groups import Groups
from coursekit.validation import Array

COUNT, WEIGHT, TARGETS = 0, 1, slice(2, None)  # a histogram's columns


@dataclass
class Nodes:
    """Some nodes, and their rows in order of node."""

    table: BinnedTable
    groups: Groups
    rows: Array
    amounts: list[Array]  # what the rows add to each of a histogram's columns but COUNT
    totals: Array  # nodes × columns

    @cached_property
    def bits(self) -> Array:
        return self.table.uncommon_bits.take(self.rows, axis=1)

    def pick(self, chosen: Array) -> "Nodes":
        """Those at these rising positions."""
        if len(chosen) == len(self.groups):
            return self
        groups, members = self.groups.pick(chosen)
        amounts = [amount.take(members) for amount in self.amounts]
        return Nodes(self.table, groups, self.rows.take(members), amounts, self.totals[chosen])

    def histogram_of_all(self) -> Array:
        """For every feature of every node, as one sparse product: (cells × rows) @ amounts."""
        from scipy.sparse import csc_array

        table, groups, width = self.table, self.groups, len(self.table.tops)
        is_root = len(groups) == 1 and len(self.rows) == table.n
        entries = table.uncommon if is_root else table.uncommon[table.place.take(self.rows)]
        counts = entries.indptr[groups.ends] - entries.indptr[groups.starts]
        cells = np.arange(0, len(groups) * width, width, dtype=np.int32).repeat(counts)
        cells += entries.indices
        shape = (len(groups) * width, len(self.rows))
        falls_in = csc_array((np.ones(len(cells)), cells, entries.indptr), shape)
        amounts = np.column_stack([np.ones(len(self.rows)), *self.amounts])
        return self._completed(falls_in @ amounts, *self.all_pairs())

    def all_pairs(self) -> tuple[Array, Array]:
        return np.divmod(np.arange(len(self.groups) * self.table.d), self.table.d)

    def histogram(self, node: Array, feature: Array) -> Array:
        """For the given pairs. A row's bits and its node's show which of them it must add to."""
        table, groups, runs = self.table, self.groups, Groups(self.table.sizes[feature])
        wanted = np.zeros((len(groups), table.d), dtype=bool)
        start = np.empty(wanted.shape, dtype=np.int32)
        wanted[node, feature], start[node, feature] = True, runs.starts
        member, j = set_bits(self.bits & groups.spread(pack(wanted)))
        cells = start.take(groups.spread(np.arange(len(groups)) * table.d).take(member) + j)
        cells = np.add(cells, table.bins.take(j * table.n + self.rows.take(member)), dtype=np.intp)
        sums = np.empty((runs.ends[-1], self.totals.shape[1]))
        sums[:, COUNT] = np.bincount(cells, minlength=len(sums))
        for k, amount in enumerate(self.amounts, WEIGHT):
            sums[:, k] = np.bincount(cells, amount.take(member), len(sums))
        return self._completed(sums, node, feature)

    def _completed(self, sums: Array, node: Array, feature: Array) -> Array:
        starts = Groups(self.table.sizes[feature]).starts
        rest = self.totals.take(node, axis=0) - np.add.reduceat(sums, starts)
        sums[starts + self.table.commonest[feature]] = rest
        return sums
