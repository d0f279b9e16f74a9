"""The distinct values of a column, called its levels. None stands for a missing value.

A blank is a missing value. Values that differ only in type, or by the spaces around them, are
one level.
"""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from coursekit.validation import UNKNOWN, Array, as_keys, find_keys

_CAST_FROM_A_FLOAT = re.compile(r"-?\d+\.0")


def distinct_cells(column: pd.Series) -> tuple[Array, list[Any]]:
    """For each row its place among the distinct cells, or −1 if it is NaN; and those cells."""
    values = column.to_numpy(na_value=np.nan) if column.dtype.kind == "f" else column
    if isinstance(column.dtype, pd.StringDtype) and column.dtype.storage == "python":
        values = np.asarray(values)  # its own factorize takes twice as long
    try:
        place, cells = pd.factorize(values)
    except TypeError:  # lists and dicts are compared as they are written
        place, cells = pd.factorize(column.map(str, na_action="ignore"))
    if column.dtype.kind == "f" and values.itemsize < 8:  # a narrow 0.1 is still 0.1
        cells = cells.astype(values.dtype)
        cells = np.where(cells == cells.round(), cells, cells.astype(str).astype(float))
    return place, cells.tolist()


def find_levels(column: pd.Series) -> tuple[Array, list[Any]]:
    """For each row its place among the levels, or −1 if it is missing; and those levels."""
    place, cells = distinct_cells(column)
    if column.dtype.kind != "O" or all(type(c) is str and c == _bare(c) for c in cells):
        return place, cells
    bare = pd.Series([_bare(cell) for cell in cells], dtype=object)
    merged, levels = pd.factorize(as_keys(bare, f"In the column {column.name!r}, the value"))
    return np.append(merged, -1)[place], levels.tolist()


def as_levels(column: pd.Series) -> pd.Series:
    """Each row's level, or None."""
    place, levels = find_levels(column)
    spelled = pd.Series([*levels, None], dtype=object).take(place)
    return spelled.set_axis(column.index).rename(column.name)


def is_missing(column: pd.Series) -> Array:
    """Whether each cell is NaN or blank."""
    if column.dtype.kind != "O":
        return column.isna().to_numpy()
    place, cells = distinct_cells(column)
    return np.array([*(_bare(cell) is None for cell in cells), True])[place]


def count_levels(column: pd.Series) -> dict[Any, int]:
    """The rows at each level that occurs, in sorted order, with None last.

    >>> count_levels(pd.Series(["b", None, "a", "b", " "]))
    {'a': 1, 'b': 2, None: 2}
    """
    place, levels = find_levels(column)
    absent, *rows = np.bincount(place + 1, minlength=1).tolist()
    pairs = sorted(zip(levels, rows), key=lambda pair: _sorting_key(pair[0]))
    return dict(pairs) | ({None: absent} if absent else {})


def most_common(counts: dict[Any, int]) -> Any:
    """The level with the most rows; of tied levels, the first."""
    return max(counts, key=counts.__getitem__)


def level_positions(column: pd.Series, levels: Sequence[Any]) -> Array:
    """For each row, where its value stands in `levels`, or −1 if it is not there."""
    place, cells = distinct_cells(column)
    found, known = [*map(_bare, cells), None], [_bare(level) for level in levels]
    exact = {level: j for j, level in reversed(list(enumerate(known)))}
    position = np.array([exact.get(cell, UNKNOWN) for cell in found])
    for spell in (lambda cell: cell, _before_casting):
        if unknown := [i for i in np.flatnonzero(position == UNKNOWN) if found[i] is not None]:
            position[unknown] = find_keys(
                pd.Series([spell(found[i]) for i in unknown], dtype=object),
                pd.Series([spell(level) for level in known], dtype=object),
                f"In the column {column.name!r}, the value",
            )
    return position[place]


def _bare(cell: Any) -> Any:
    if isinstance(cell, str):
        return cell.strip() or None
    return None if pd.isna(cell) is True else cell


def _before_casting(cell: Any) -> Any:
    """A cast leaves its mark: "7.0" from a column with a gap, 0.10000000149 from a float32."""
    if isinstance(cell, float) and abs(cell) < 1e5 and float(np.float32(cell)) == cell:
        return float(str(np.float32(cell)))
    return cell[:-2] if isinstance(cell, str) and _CAST_FROM_A_FLOAT.fullmatch(cell) else cell


def _sorting_key(level: Any) -> tuple[bool, str, Any]:
    """Numbers come first and text last."""
    is_text = isinstance(level, str)
    return is_text, "" if is_text or isinstance(level, Real) else type(level).__name__, level
