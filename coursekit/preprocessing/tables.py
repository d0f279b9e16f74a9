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
from coursekit.validation.numerals import AS_CAST, WITH_GAPS, is_written_gap, written_as_codes

# A name, a list of names, a compiled pattern for whole names, or a function of the table.
Columns: TypeAlias = (
    str | int | Sequence[Hashable] | re.Pattern[str] | Callable[[pd.DataFrame], Any] | None
)

FEW_CODES = 31  # as many as the days of a month
ROWS_PER_CODE = 10  # enough to learn something of each

_TRUTH = {"true": 1, "false": 0}


class Kind(Enum):
    """What a column holds."""

    NUMBERS = auto()  # or True and False
    CODES = auto()  # categories that are written in digits
    LIKELY_CODES = auto()  # a guess: flawless numerals, such as astype(str) makes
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


def column_kinds(table: pd.DataFrame, *, expect_codes: bool = False) -> dict[Hashable, Kind]:
    """What each column holds.

    Flawless numerals in text may be amounts or codes. They are codes to a caller who says to
    `expect_codes`, and otherwise if they repeat, unless the whole file was read as text.
    """
    stored = dict.fromkeys(_stored_as_numbers(table), Kind.NUMBERS)
    kinds = {name: stored.get(name) or _kind_of_text(table[name]) for name in table}
    guessed = [name for name, kind in kinds.items() if kind is Kind.LIKELY_CODES]
    for name in guessed:
        had_gaps = name in table.attrs.get(WITH_GAPS, ())
        if had_gaps or not (expect_codes or _repeats(table[name])):
            kinds[name] = Kind.NUMBERS
    if not (expect_codes or stored) and Kind.NUMBERS in kinds.values():  # read with dtype=str
        kinds |= dict.fromkeys(guessed, Kind.NUMBERS)
    return kinds


def _refuse_wrong_guesses(table: pd.DataFrame, kinds: Mapping[Hashable, Kind]) -> None:
    """A blank among numerals that were taken for codes shows that they came from a file."""
    for name, column in table.items():
        if kinds.get(name) is not Kind.LIKELY_CODES or column.dtype.name == "category":
            continue
        place, cells = distinct_cells(column)
        if (is_gap := np.array([*map(is_written_gap, cells), False])[place]).any():
            row, cell = first_cell(column, is_gap)
            raise ValueError(
                f"The column {name!r} held numerals as text in training and was taken for "
                f"categories, but {cell!r} in row {row!r} suggests numbers with gaps. Say which "
                f"on the whole table, before splitting it: for numbers, table = mark_missing("
                f"table, {cell!r}) or table[{name!r}] = pd.to_numeric(table[{name!r}], "
                f"errors='coerce'); for categories, table[{name!r}] = "
                f"table[{name!r}].astype('category')"
            )


def has_few_values(column: pd.Series) -> bool:
    """Up to 10 different cells, or up to `FEW_CODES` if there are twice as many rows."""
    return bool(len(distinct_cells(column)[1]) <= np.clip(len(column) / 2, 10, FEW_CODES))


def read_as(table: pd.DataFrame, kinds: Mapping[Hashable, Kind]) -> pd.DataFrame:
    """The table with numbers for numerals, and with NaN for "?" and the like among them.

    A column of numbers with a word in it is left as it is, for `numbers` to refuse.
    """
    _refuse_wrong_guesses(table, kinds)
    read = table.copy(deep=False)
    for name, dtype in table.dtypes.items():
        kind = kinds.get(name, Kind.OTHER)
        if kind is Kind.OTHER or dtype.kind != "O":
            continue
        x, is_word = cell_numbers(column := table[name])
        if kind is not Kind.NUMBERS:
            read[name] = column.mask(np.isnan(x) & ~is_word)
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
    return written_as_codes(distinct_cells(column)[1])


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
    is_flawless = all(AS_CAST.fullmatch(str(cell)) for cell in cells)  # no "?", space or 1.50
    return Kind.LIKELY_CODES if is_flawless else Kind.NUMBERS


def _repeats(column: pd.Series) -> bool:
    return has_few_values(column) or bool(column.value_counts().median() >= ROWS_PER_CODE)


@functools.lru_cache(maxsize=256)
def _is_word(cell: str) -> bool:
    return bool(_numerals([cell])[1][0])


def _numerals(cells: list[Any]) -> tuple[Array, Array]:
    cells = [_TRUTH.get(c.strip().lower(), c) if isinstance(c, str) else c for c in cells]
    return read_numerals(cells)


def _is_position(value: Any, width: int) -> bool:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    return is_whole and -width <= value < width
