"""A table of which only some entries are known. Ratings are the usual case, and lend the words."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from coursekit.validation import Array, Matrix, as_vector, same_length


class Ratings(NamedTuple):
    """The known entries of a users × items table: x[rows[e], columns[e]] = values[e]."""

    rows: Array
    columns: Array
    values: Array
    shape: tuple[int, int]

    @property
    def T(self) -> "Ratings":
        """The same ratings with a row per item."""
        return Ratings(self.columns, self.rows, self.values, self.shape[::-1])

    def minus(self, amounts: Array | float) -> "Ratings":
        return self._replace(values=np.subtract(self.values, amounts, dtype=float))

    def counts(self) -> Array:
        """The number of ratings in each row."""
        return np.bincount(self.rows, minlength=self.shape[0])

    def means(self) -> Array:
        """The mean of the ratings in each row; 0 where there are none."""
        return np.bincount(self.rows, self.values, self.shape[0]) / np.maximum(self.counts(), 1)

    def in_order(self, order: Array) -> Iterator[tuple[int, int, float]]:
        """(i, j, xᵢⱼ) for each of the ratings that `order` lists."""
        return zip(*(part[order].tolist() for part in self[:3]))

    def sparse(self) -> Matrix:
        """A sparse matrix that stores just the known ratings, even those that equal 0."""
        return csr_array((self.values, (self.rows, self.columns)), self.shape, dtype=float)


def as_ratings(known: Ratings) -> Ratings:
    """The same ratings as arrays of full width, however they were given."""
    same_length(rows=known.rows, columns=known.columns, values=known.values)
    values, shape = as_vector(known.values, "values"), (int(known.shape[0]), int(known.shape[1]))
    rows, columns = np.asarray(known.rows), np.asarray(known.columns)
    for name, at, size in [("rows", rows, shape[0]), ("columns", columns, shape[1])]:
        if at.dtype.kind not in "iu" or at.min() < 0 or at.max() >= size:
            raise ValueError(f"{name} must hold positions from 0 to {size - 1}, not ids")
    return Ratings(rows.astype(int, copy=False), columns.astype(int, copy=False), values, shape)


def stored_rows(R: Matrix) -> Iterator[tuple[Array, Array]]:
    """For each row of a CSR matrix: the columns in which it has an entry, and those entries."""
    for start, end in pairwise(R.indptr):
        yield R.indices[start:end], R.data[start:end]
