"""A standard length and a standard sign for vectors."""

import numpy as np
from scipy import sparse

from coursekit.validation import Array, Matrix


def unit_rows(X: Matrix) -> Matrix:
    """Each row divided by its length. A zero row stays zero, and a sparse X stays sparse."""
    lengths = np.sqrt((X * X).sum(axis=1))
    return sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ X


def standard_signs(rows: Array) -> Array:
    """The ±1 per row that makes its largest entry positive: the first, if several tie.

    A singular vector is as good as its negative. This rule picks the same one every time.
    """
    sizes = np.abs(rows)
    largest = (sizes >= (1 - 1e-8) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.where(rows[np.arange(len(rows)), largest] < 0, -1.0, 1.0)
