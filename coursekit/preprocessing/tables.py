"""Reading a table: what each column is, and which columns a caller means.

One blank in a file makes pandas read a whole column as text. So a column's kind comes from its
cells, not from its dtype. A step decides the kinds in `fit`, and reads later tables as those.
"""

import functools
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import Enum, auto
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from coursekit.preprocessing.levels import distinct_cells
from coursekit.validation import (
    Array,
    Data,
    as_matrix,
    as_vector,
    check_table_shape,
    is_sparse,
    read_numerals,
)

# A name, a list of names, a compiled pattern for whole names, or a function of the table.
Columns: TypeAlias = (
    str | int | Sequence[Hashable] | re.Pattern[str] | Callable[[pd.DataFrame], Any] | None
)

FEW_CODES = 31  # as many as the days of a month
ROWS_PER_CODE = 10  # enough to learn something of each

_TRUTH = {"true": 1, "false": 0}
_AS_CAST = re.compile(r"-?\d+(\.0)?|nan|None|<NA>")  # all that astype(str) makes of whole numbers
_NO_AMOUNT = re.compile(r"0\d+|\d{16,}")  # a leading zero, or more digits than a float keeps


class Kind(Enum):
    """What a column holds."""

    NUMBERS = auto()  # or True and False
    CODES = auto()  # categories that are written in digits
    MANY_CODES = auto()  # so many that, away from their table, they would pass for amounts
    OTHER = auto()  # words, dates and all the rest


def as_table(X: Data, *, name: str = "X") -> pd.DataFrame:
    """X as a DataFrame. The columns of an array are named 0, 1, 2, …"""
    if isinstance(X, pd.DataFrame | pd.Series):
        table = X.to_frame() if X.ndim == 1 else X
    elif is_sparse(X):
        table = pd.DataFrame(as_matrix(X, name, missing=True))
    else:
        cells = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
        check_table_shape(cells.shape, name)
        table = pd.DataFrame(cells)
    check_table_shape(table.shape, name)
    refuse_repeated_names(table.columns, name)
    if any(dtype.kind == "c" for dtype in table.dtypes):
        raise ValueError(f"Complex data not supported: {name} must hold real numbers or text")
    return table


def read_table(X: Data, *, name: str = "X") -> pd.DataFrame:
    """X as a DataFrame in which the columns of numbers are numeric, however they were written.

    >>> read_table(pd.DataFrame({"gift": ["5", " ", "n/a"], "zip": ["02134", "?", "10001"]}))
       gift    zip
    0   5.0  02134
    1   NaN    NaN
    2   NaN  10001
    """
    table = as_table(X, name=name)
    return read_as(table, column_kinds(table))


def column_kinds(
    table: pd.DataFrame, *, expect_codes: bool = False, rows_per_code: int = ROWS_PER_CODE
) -> dict[Hashable, Kind]:
    """What each column holds.

    Many different whole numbers in flawless text may be amounts or codes. They are codes if the
    typical one has `rows_per_code` rows, and if they were made text on purpose: other columns are
    numeric, or the caller says to `expect_codes`.
    """
    stored = dict.fromkeys(_stored_as_numbers(table), Kind.NUMBERS)
    kinds = {name: stored.get(name) or _kind_of_text(table[name]) for name in table}
    for name in [name for name, kind in kinds.items() if kind is Kind.MANY_CODES]:
        is_repeated = table[name].value_counts().median() >= rows_per_code
        if not (is_repeated and (stored or expect_codes)):
            kinds[name] = Kind.NUMBERS
    return kinds


def read_as(table: pd.DataFrame, kinds: Mapping[Hashable, Kind]) -> pd.DataFrame:
    """The table with numbers for numerals, and with NaN for "?" and the like among them.

    A column of numbers with a word in it is left as it is, for `numbers` to refuse.
    """
    read = table.copy(deep=False)
    for name, dtype in table.dtypes.items():
        kind = kinds.get(name, Kind.OTHER)
        if kind is Kind.OTHER or dtype.kind != "O":
            continue
        x, is_word = cell_numbers(column := table[name])
        if kind is not Kind.NUMBERS:
            codes = column.mask(np.isnan(x) & ~is_word)
            read[name] = codes.astype("category") if kind is Kind.MANY_CODES else codes
        elif not is_word.any():
            read[name] = x.astype(np.int64) if ((x == x.round()) & (abs(x) < 2**53)).all() else x
    return read


def cell_numbers(column: pd.Series) -> tuple[Array, Array]:
    """Each cell's number, or else NaN; and whether it holds a word instead of a number or a gap."""
    place, cells = distinct_cells(column)
    x, is_word = _numerals([*cells, None])
    return x[place], is_word[place]


def refuse_repeated_names(names: Sequence[Hashable], what: str) -> None:
    index = pd.Index(names)
    if index.has_duplicates:
        repeated = index[index.duplicated()].tolist()[0]
        raise ValueError(f"{what} has more than one column named {repeated!r}; rename one")


def is_numeric(column: pd.Series) -> bool:
    """Whether a column is stored as numbers or booleans, not as text, categories or dates."""
    return column.dtype.kind in "biuf"


def numbers(column: pd.Series) -> Array:
    """A column as floats, with NaN where it is missing."""
    name = f"The column {column.name!r}"
    if column.dtype.kind != "O":
        return as_vector(column, name, missing=True)
    x, is_word = cell_numbers(column)
    if is_word.any():
        row, word = first_cell(column, is_word)
        raise ValueError(
            f"{name} must hold only numbers, but has {word!r} in row {row!r}; mend it, or if it "
            f"means that the number is unknown, use mark_missing(table, {word!r})"
        )
    return as_vector(x, name, missing=True)


def starts_with_a_word(column: pd.Series) -> bool:
    """A quick test, which spares most columns of words a reading of all their cells."""
    return len(column) > 0 and isinstance(first := column.array[0], str) and _is_word(first)


def first_cell(column: pd.Series, where: Array) -> tuple[Hashable, Any]:
    """The row's label and the value, for a message to quote."""
    first = column.iloc[[where.argmax()]]
    return first.index.tolist()[0], first.tolist()[0]


def looks_like_codes(column: pd.Series) -> bool:
    """Whether it has digits that would be lost in a number, as in 02134."""
    cells = distinct_cells(column)[1]
    return any(isinstance(cell, str) and _NO_AMOUNT.fullmatch(cell.strip()) for cell in cells)


def numeric_columns(table: pd.DataFrame) -> list[Hashable]:
    """The names of the columns that hold numbers or booleans, even if pandas read them as text."""
    return [name for name, kind in column_kinds(table).items() if kind is Kind.NUMBERS]


def text_columns(table: pd.DataFrame) -> list[Hashable]:
    """The names of all other columns."""
    return [name for name, kind in column_kinds(table).items() if kind is not Kind.NUMBERS]


def choose_columns(table: pd.DataFrame, columns: Columns) -> list[Hashable]:
    """The names that `columns` stands for; None stands for all.

    Where all the names are text, a whole number is a position.

    >>> table = pd.DataFrame(columns=["LASTGIFT", "GIFTS", "AGE"])
    >>> choose_columns(table, re.compile(".*GIFT|AGE"))
    ['LASTGIFT', 'AGE']
    """
    present = table.columns.tolist()
    if columns is None:
        return present
    if isinstance(columns, re.Pattern):
        matches = [name for name in present if columns.fullmatch(str(name))]
        if not matches:
            raise ValueError(f"No column's whole name matches the pattern {columns.pattern!r}")
        return matches
    if callable(columns):
        columns = list(columns(table))
    listed: Any = columns if pd.api.types.is_list_like(columns) else [columns]
    if all(isinstance(name, str) for name in present):
        listed = [present[each] if _is_position(each, len(present)) else each for each in listed]
    names = list(dict.fromkeys(listed))
    refuse_absent(table, names)
    return names


def refuse_absent(table: pd.DataFrame, names: Sequence[Hashable]) -> None:
    present = table.columns.tolist()
    if absent := [name for name in names if name not in present]:
        shown = ", ".join(map(repr, present[:8])) + ", …" * (len(present) > 8)
        raise ValueError(f"The table has no column {absent[0]!r}; it has {shown}")


def like(X: Data, table: pd.DataFrame) -> Data:
    """A DataFrame for a caller who gave one, and otherwise an array."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return table
    if all(dtype.kind in "biuf" for dtype in table.dtypes):
        return table.to_numpy(dtype=float, copy=True)
    return table.to_numpy(dtype=object, copy=True)


def _stored_as_numbers(table: pd.DataFrame) -> list[Hashable]:
    objects = {"integer", "floating", "mixed-integer-float", "boolean", "decimal"}
    return [
        name
        for name, dtype in table.dtypes.items()
        if dtype.kind in "biuf"
        or (dtype == np.dtype(object) and pd.api.types.infer_dtype(table[name]) in objects)
    ]


def _kind_of_text(column: pd.Series) -> Kind:
    """What a column that is not stored as numbers holds, by its own cells alone."""
    if column.dtype.kind != "O" or starts_with_a_word(column):
        return Kind.OTHER
    cells = distinct_cells(column)[1]
    x, is_word = _numerals(cells)
    if is_word.any() or np.isnan(x).all():
        return Kind.OTHER
    if isinstance(column.dtype, pd.CategoricalDtype) or looks_like_codes(column):
        return Kind.CODES
    if not all(_AS_CAST.fullmatch(str(cell)) for cell in cells):  # a fraction, a "?" or a space
        return Kind.NUMBERS
    few = np.clip(len(column) / 2, 10, FEW_CODES)  # codes repeat, unless the table is tiny
    return Kind.CODES if len(np.unique(x[~np.isnan(x)])) <= few else Kind.MANY_CODES


@functools.lru_cache(maxsize=256)
def _is_word(cell: str) -> bool:
    return bool(_numerals([cell])[1][0])


def _numerals(cells: list[Any]) -> tuple[Array, Array]:
    cells = [_TRUTH.get(c.strip().lower(), c) if isinstance(c, str) else c for c in cells]
    return read_numerals(cells)


def _is_position(value: Any, width: int) -> bool:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    return is_whole and -width <= value < width
