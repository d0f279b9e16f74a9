"""Numbers that arrive as text, as a whole column does when one cell of a file is not a number."""

import re
from collections.abc import Hashable, Iterable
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

# All that astype(str) makes of numbers, known or not.
AS_CAST = re.compile(r"-?(0|[1-9]\d*)(\.0|\.\d*[1-9])?(e[-+]\d+)?|nan|None|<NA>")
WITH_GAPS = "coursekit_numerals_with_gaps"  # the key in `attrs` under which `take_rows` names them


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


def is_written_gap(cell: Any) -> bool:
    """Whether it is a blank, "?" or the like, which a file may hold but astype(str) never makes."""
    return isinstance(cell, str) and cell.strip().lower() in GAPS and not AS_CAST.fullmatch(cell)


def written_as_codes(distinct: Iterable[Any]) -> bool:
    """Whether these cells have digits that a number would lose, as in 02134.

    A single leading zero is a slip, unless it fills the width that all the others have.
    """
    texts = (cell.strip() for cell in distinct if isinstance(cell, str))
    digits = {text for text in texts if text.isdecimal()}
    widths = set(map(len, digits))
    padded = [text for text in digits if text[0] == "0" and text.strip("0")]
    too_long = max(widths, default=0) > 15  # for a float
    return too_long or len(padded) > (0 if len(widths) == 1 else 1)


def numerals_with_gaps(table: Data) -> tuple[Hashable, ...]:
    """The names of a DataFrame's text columns that hold numbers and at least one written gap."""
    names = list(table.attrs.get(WITH_GAPS, ()))
    for j, (name, dtype) in enumerate(table.dtypes.items()):
        if dtype.kind != "O" or dtype.name == "category" or name in names or not len(table):
            continue
        column = table.iloc[:, j]
        first = column.iloc[0]
        if (
            isinstance(first, str)
            and np.isnan(_number(first))
            and first.strip().lower() not in GAPS
        ):
            continue
        cells = {cell for cell in column.tolist() if isinstance(cell, str)}
        has_gap = any(map(is_written_gap, cells))
        if has_gap and not written_as_codes(cells) and not read_numerals(list(cells))[1].any():
            names.append(name)
    return tuple(names)


def _number(cell: Any) -> float:
    try:
        return np.nan if isinstance(cell, str) and "_" in cell else float(cell)  # not "2013_01"
    except (TypeError, ValueError):
        return np.nan
