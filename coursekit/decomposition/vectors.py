"""A standard sign for vectors."""

import numpy as np

from coursekit.validation import Array


def standard_signs(rows: Array) -> Array:
    """The ±1 per row that makes its largest entry positive: the first, if several tie.

    A singular vector is as good as its negative. This rule picks the same one every time.
    """
    sizes = np.abs(rows)
    largest = (sizes >= (1 - 1e-8) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.where(rows[np.arange(len(rows)), largest] < 0, -1.0, 1.0)
