"""Missing values: unmasking them, and filling them in."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from coursekit.preprocessing.levels import count_levels, most_common
from coursekit.preprocessing.tables import (
    Columns,
    Recoder,
    as_table,
    choose_columns,
    is_numeric,
    numbers,
)
from coursekit.validation import Data, check_choice


def mark_missing(table: Data, codes: Any) -> pd.DataFrame:
    """A copy with NaN in place of codes that mean "missing".

    `codes` is a value or a list for all columns, or a dict of them by column. A text column in
    which only numbers remain becomes numeric.

    >>> mark_missing(pd.DataFrame({"age": ["31", "?"]}), "?")["age"].tolist()
    [31.0, nan]
    """
    table = as_table(table, name="table").copy()
    by_column = codes if isinstance(codes, Mapping) else dict.fromkeys(table, codes)
    for name in choose_columns(table, list(by_column)):
        listed = (
            by_column[name] if pd.api.types.is_list_like(by_column[name]) else [by_column[name]]
        )
        if (found := table[name].isin(listed)).any():
            table[name] = table[name].mask(found)
            with suppress(ValueError, TypeError):  # it is real text
                if pd.api.types.is_string_dtype(table[name].dtype):
                    table[name] = pd.to_numeric(table[name])
    return table


def fill_value(column: pd.Series, strategy: str = "mean") -> Any:
    """What stands in for a missing value: the mean, median or mode of the known ones.

    Text always takes its mode. With no known value, the result is 0 or "missing".
    """
    if not is_numeric(column):
        counts = count_levels(column)
        counts.pop(None, None)
        return most_common(counts) if counts else "missing"
    x = numbers(column)
    known = x[~np.isnan(x)]
    if len(known) == 0:
        return 0.0
    if strategy == "mode":
        return most_common(count_levels(pd.Series(known)))
    return float(np.mean(known) if strategy == "mean" else np.median(known))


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

    def _learn(self, table: pd.DataFrame, y: Data) -> None:
        check_choice(self.strategy, "strategy", ["mean", "median", "mode"])
        self.columns_ = choose_columns(table, self.columns)
        self.fill_ = {name: fill_value(table[name], self.strategy) for name in self.columns_}
        self.indicated_ = [n for n in self.columns_ if self.indicators and table[n].hasnans]
        self._numeric = {name for name in self.columns_ if is_numeric(table[name])}

    def _recode(self, column: pd.Series) -> list[Data]:
        fill, gaps = self.fill_[column.name], column.isna().to_numpy()
        if column.name in self._numeric:
            filled = np.where(gaps, fill, numbers(column))
        else:
            filled = _able_to_hold(column, fill).mask(gaps, fill) if gaps.any() else column
        return [filled, gaps.astype(float)] if column.name in self.indicated_ else [filled]

    def _new_suffixes(self, name: Hashable) -> list[str]:
        return ["", "_missing"] if name in self.indicated_ else [""]


def _able_to_hold(column: pd.Series, value: Any) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column if value in column.cat.categories else column.cat.add_categories([value])
    return column.astype(object) if is_numeric(column) or column.isna().all() else column
