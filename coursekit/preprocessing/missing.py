"""Missing values: unmasking them, and filling them in."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from coursekit.preprocessing.levels import count_levels, is_missing, level_positions, most_common
from coursekit.preprocessing.steps import Recoder
from coursekit.preprocessing.tables import (
    Columns,
    Kind,
    as_table,
    cell_numbers,
    choose_columns,
    is_numeric,
    looks_like_codes,
    numbers,
)
from coursekit.validation import UNKNOWN, Array, Data, check_choice


def mark_missing(table: Data, codes: Any) -> pd.DataFrame:
    """A copy with NaN in place of codes that mean "missing".

    `codes` is a value or a list for all columns, or a dict of them by column. 999 and "999" are
    the same code. A text column in which only numbers remain becomes numeric, unless they have
    leading zeros.

    >>> mark_missing(pd.DataFrame({"age": ["31", "?"]}), "?")["age"].tolist()
    [31.0, nan]
    """
    table = as_table(table, name="table").copy()
    by_column = codes if isinstance(codes, Mapping) else dict.fromkeys(table, codes)
    for chosen, listed in by_column.items():
        (name,) = choose_columns(table, [chosen])
        listed = list(listed) if pd.api.types.is_list_like(listed) else [listed]
        if (found := level_positions(table[name], listed) != UNKNOWN).any():
            table[name] = column = table[name].mask(found)
            if pd.api.types.is_string_dtype(column.dtype):
                x, is_word = cell_numbers(column)
                if not (is_word.any() or looks_like_codes(column)):
                    table[name] = x
    return table


def _fill_and_gaps(column: pd.Series, strategy: str) -> tuple[Any, int]:
    """What stands in for a missing value, and how many rows need it.

    Text always takes its mode. With no known value, the stand-in is 0 or "missing".
    """
    if not is_numeric(column):
        counts = count_levels(column)
        gaps = counts.pop(None, 0)
        return most_common(counts) if counts else "missing", gaps
    x = numbers(column)
    known = x[~np.isnan(x)]
    return _typical(known, strategy) if len(known) else 0.0, len(x) - len(known)


def _typical(x: Array, strategy: str) -> float:
    if strategy == "mode":
        return most_common(count_levels(pd.Series(x)))
    if strategy == "median":
        return float(np.median(x))
    return float(np.clip(x.mean(), x.min(), x.max()))  # so that a constant stays one


class Imputer(Recoder):
    """Fills each gap with a typical training value of its column, kept in `fill_`.

    With `indicators`, a column that had gaps in training is followed by `<name>_missing`, which
    is 1 where the value was filled in.

    >>> Imputer(indicators=True).fit([[1], [None], [5]]).transform([[None], [4]])
    array([[3., 1.],
           [4., 0.]])
    """

    def __init__(
        self, strategy: str = "mean", *, indicators: bool = False, columns: Columns = None
    ) -> None:
        self.strategy, self.indicators, self.columns = strategy, indicators, columns

    @property
    def _settles(self) -> tuple[str, ...]:
        return ("sparse", "allow_nan") if self.columns is None else ("sparse",)

    def _learn(self, table: pd.DataFrame, y: Data) -> None:
        check_choice(self.strategy, "strategy", ["mean", "median", "mode"])
        self.columns_ = choose_columns(table, self.columns)
        self.fill_, self.indicated_, self._empty = {}, [], set()
        for name in self.columns_:
            self.fill_[name], gaps = _fill_and_gaps(table[name], self.strategy)
            if self.indicators and gaps:
                self.indicated_.append(name)
            if gaps == len(table):
                self._empty.add(name)

    def _recode(self, column: pd.Series) -> list[Data]:
        name, fill = column.name, self.fill_[column.name]
        if self._kinds[name] is Kind.NUMBERS:
            if name in self._empty:  # pandas calls an empty column numeric, whatever it was for
                column = column.mask(cell_numbers(column)[1])
            gaps = np.isnan(x := numbers(column))
            filled = np.where(gaps, fill, x)
        else:
            gaps = is_missing(column)
            filled = _able_to_hold(column, fill).mask(gaps, fill) if gaps.any() else column
        return [filled, gaps.astype(float)] if column.name in self.indicated_ else [filled]

    def _new_suffixes(self, name: Hashable) -> list[str]:
        return ["", "_missing"] if name in self.indicated_ else [""]


def _able_to_hold(column: pd.Series, value: Any) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column if value in column.cat.categories else column.cat.add_categories([value])
    is_alike = isinstance(value, str if column.dtype.kind == "O" else pd.Timestamp | pd.Timedelta)
    return column if is_alike and not is_numeric(column) else column.astype(object)
