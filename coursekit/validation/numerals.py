"""Numbers that arrive as text, as a whole column does when one cell of a file is not a number."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from coursekit.validation.types import Array, Data

# What people and programs write for "no number", without its case and spaces.
GAPS = {
    "",
    "?",
    "-",
    "--",
    "–",
    "—",
    ".",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "nan",
    "null",
    "none",
    "\\n",
}


def read_numerals(values: Data) -> tuple[Array, Array]:
    """Each cell's number, or else NaN; and whether it holds something besides a number or a gap.

    >>> read_numerals(["12", " ", 7.5, "n/a", "12 kg"])
    (array([12. ,  nan,  7.5,  nan,  nan]), array([False, False, False, False,  True]))
    """
    import pandas as pd

    column = pd.Series(values, dtype=object)
    if pd.api.types.infer_dtype(column).startswith("mixed"):  # a list in a cell cannot be hashed
        column = column.map(lambda cell: cell if isinstance(cell, Hashable) else repr(cell))
    codes, distinct = pd.factorize(column)  # a missing value's code is −1
    cells = [cell.strip() if isinstance(cell, str) else cell for cell in distinct]
    numbers = np.array([*map(_number, cells), np.nan])
    is_gap = np.array([*(isinstance(cell, str) and cell.lower() in GAPS for cell in cells), True])
    return numbers[codes], (np.isnan(numbers) & ~is_gap)[codes]


def _number(cell: Any) -> float:
    try:
        return np.nan if isinstance(cell, str) and "_" in cell else float(cell)  # not "2013_01"
    except (TypeError, ValueError):
        return np.nan
