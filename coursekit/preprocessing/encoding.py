"""What the encoders share: which columns are categories, and which only look like them."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from coursekit.preprocessing.dates import ISO_DATE
from coursekit.preprocessing.levels import distinct_cells
from coursekit.preprocessing.steps import Recoder
from coursekit.preprocessing.tables import (
    FEW_CODES,
    Columns,
    Kind,
    cell_numbers,
    choose_columns,
    column_kinds,
    first_cell,
    has_few_values,
    looks_like_codes,
    text_columns,
)
from coursekit.validation import Array

_CURRENCY = "USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|NZD|HKD|SGD|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|KRW|Rs"
# A spreadsheet puts ' before a number to keep it as text.
_SIGNS = rf"'?[-+−(]?\s?([A-Z]{{0,2}}[$€£¥₹₩₽]|{_CURRENCY})?\s?[-+−]?"
_DIGITS = r"(\d+(,\d\d)*([,.'’\s]\d{3})*([.,]\d+)?|[.,]\d+)"
_AMOUNT = re.compile(rf"{_SIGNS}{_DIGITS}\s?[%$€£¥₹₩₽]?[-)]?")
_WITH_A_UNIT = re.compile(rf"{_SIGNS}{_DIGITS}\s?(?P<unit>(°|[^\W\d])[^\d\s]{{0,9}})")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_OTHER_DATE = re.compile(
    rf"(\d\d?[-/. ](\d\d?|{_MONTH})[-/. ](\d\d|\d{{4}})|\d{{4}}[-/.]\d\d?[-/.]\d\d?"
    rf"|{_MONTH} \d\d?,? \d{{4}})([T ,]+\d\d?:.*)?",
    re.IGNORECASE,
)


class Encoder(Recoder):
    """Recodes categories: the columns named in `columns`, or else all that are not numbers."""

    columns: Columns
    _accepts_text = False  # to scikit-learn, that means any object; these take categories

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags

    def _decide_kinds(self, table: pd.DataFrame) -> dict[Hashable, Kind]:
        kinds = column_kinds(table, expect_codes=True)
        if self.columns is not None and not callable(self.columns):
            for name in choose_columns(table, self.columns):
                kinds[name] = Kind.OTHER if kinds[name] is Kind.OTHER else Kind.CODES
        return kinds

    def _columns_of_categories(self, table: pd.DataFrame) -> list[Hashable]:
        if self.columns is not None and self.columns is not text_columns:
            return choose_columns(table, self.columns)
        for name in table:
            if self._kinds[name] is Kind.OTHER:
                _refuse_false_categories(table[name])
        return [name for name in table if self._kinds[name] is not Kind.NUMBERS]


def words_among_numbers(column: pd.Series) -> Array:
    """In a column that mostly holds numbers, or amounts such as $1,200: the cells that are none."""
    x, is_word = cell_numbers(column)
    place, cells = distinct_cells(column)
    texts = [str(cell).strip() for cell in cells]
    is_amount = np.array([*(bool(_AMOUNT.fullmatch(text)) for text in texts), False])
    if len(cells) > FEW_CODES:  # "36 months" and "60 months" make good categories
        units = [match and match["unit"] for match in map(_WITH_A_UNIT.fullmatch, texts)]
        ((usual, _),) = Counter(units).most_common(1)
        is_amount[:-1] |= [unit is not None and unit == usual for unit in units]
    is_number = ~np.isnan(x) | is_amount[place]
    mostly = is_number.sum() > (is_word & ~is_number).sum()
    values, words = (len(np.unique(place[rows])) for rows in (is_number, is_word & ~is_number))
    mostly |= values > max(words, FEW_CODES)  # "unknown" is one word, however many rows have it
    return is_word & (mostly and not looks_like_codes(column[~np.isnan(x)]))


def _refuse_false_categories(column: pd.Series) -> None:
    """Amounts and dates that could not be read would each become a level that is seen once."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "M":
        return
    name = f"The column {column.name!r}"
    otherwise = "If they are categories, name the column in columns=, or use astype('category')"
    if column.dtype.kind == "m":
        raise ValueError(
            f"{name} holds time spans; divide it by a unit, such as pd.Timedelta(days=1). "
            + otherwise
        )
    if column.dtype == object and (nested := _nested(column)).any():
        row, cell = first_cell(column, nested)
        raise TypeError(
            f"{name} has a {type(cell).__name__} in row {row!r}; each cell of the argument must "
            "be a string or a number"
        )
    texts = [str(cell) for cell in distinct_cells(column)[1]]
    for mark in ";\t|":
        if mark in str(column.name) and sum(mark in text for text in texts) > len(texts) / 2:
            raise ValueError(
                f"{name} looks like several columns in one; read the file with sep={mark!r}, and "
                f"with decimal=',' if it writes 1,5. {otherwise}"
            )
    if not any(re.search(r"\d", text) for text in texts):
        return
    x, is_word = cell_numbers(column)
    known = (is_word | ~np.isnan(x)).sum()
    is_iso, is_date = _matches(column, ISO_DATE), _matches(column, _OTHER_DATE)
    if (is_iso | is_date).sum() > known / 2 and (odd := is_word & ~is_iso).any():
        row, cell = first_cell(column, odd)
        raise ValueError(
            f"{name} looks like dates, but {cell!r} in row {row!r} is not written as 2013-01-31; "
            f"use DateParts(columns={column.name!r}, format=...) first, with a format such as "
            f"'%d/%m/%Y', and mark_missing for a word that means unknown. {otherwise}"
        )
    is_whole = (np.isnan(x) | (x == x.round())).all()
    if is_whole and has_few_values(column) and not (is_word & _matches(column, _AMOUNT)).any():
        return  # levels such as 0, 1, 2 and 3+
    if (odd := words_among_numbers(column)).any():
        row, cell = first_cell(column, odd)
        advice = (
            "remove the signs, units and separators with str.replace, leaving a point for decimals"
            if _AMOUNT.fullmatch(text := str(cell).strip()) or _WITH_A_UNIT.fullmatch(text)
            else f"mend it, or if it means unknown, use mark_missing(table, {cell!r})"
        )
        raise ValueError(
            f"{name} looks like numbers, but {cell!r} in row {row!r} is not one; {advice}. "
            + otherwise
        )


def _matches(column: pd.Series, pattern: re.Pattern[str]) -> Array:
    place, cells = distinct_cells(column)
    return np.array([*(bool(pattern.fullmatch(str(cell).strip())) for cell in cells), False])[place]


def _nested(column: pd.Series) -> Array:
    if not pd.api.types.infer_dtype(column).startswith("mixed"):
        return np.zeros(len(column), dtype=bool)
    return np.array([isinstance(cell, dict | list | set | np.ndarray) for cell in column])
