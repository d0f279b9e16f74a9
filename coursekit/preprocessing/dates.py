"""Features that are hidden in a date."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from coursekit.preprocessing.levels import distinct_cells
from coursekit.preprocessing.steps import Recoder
from coursekit.preprocessing.tables import Columns, cell_numbers, choose_columns, starts_with_a_word
from coursekit.validation import Data, check_choice

PARTS = {
    "year": lambda when: when.dt.year.astype(float),
    "month": lambda when: when.dt.month_name(),
    "day": lambda when: when.dt.day.astype(float),
    "weekday": lambda when: when.dt.day_name(),
    "hour": lambda when: when.dt.hour.astype(float),
    "day_of_year": lambda when: when.dt.day_of_year.astype(float),
}
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.]*(Z|[+-][\d:]+)?)?")
_DIGITS_ONLY = re.compile(r"%[dmyjHMS](%[dmyYjHMS])*")
_TIME_ZONE = r"(:[\d.]+)(?:Z|[+-][\d:]+)$"


def date_columns(table: pd.DataFrame) -> list[Hashable]:
    """The columns of dates, or of text all written as 2013-01-31, perhaps with a time."""
    return [
        name
        for name, dtype in table.dtypes.items()
        if dtype.kind == "M" or (dtype.kind == "O" and _written_as_dates(table[name]))
    ]


def as_dates(column: pd.Series, format: str = "ISO8601") -> pd.Series:
    """A column as dates. The clock time is taken as it is written, whatever its time zone."""
    if column.dtype.kind == "M":
        return column
    codes, distinct = pd.factorize(_without_gaps(column))
    if column.dtype.kind == "f" and (distinct == np.round(distinct)).all():
        distinct = distinct.astype(int)  # one gap makes 20130409 a float
    written = pd.Series(distinct, dtype=object).astype(str).str.strip()
    written = written.str.replace(_TIME_ZONE, r"\1", regex=True)
    if _DIGITS_ONLY.fullmatch(format):  # read as a number, 01122020 loses its zero
        written = written.str.zfill(len(pd.Timestamp("2000-01-01").strftime(format)))
    dates = pd.to_datetime(written, format=format, errors="coerce")
    if dates.hasnans:
        raise ValueError(
            f"The column {column.name!r} holds {written[dates.isna()].iloc[0]!r}, which is not a "
            f"date in the format {format}; mend it, or give the format, as in format='%d/%m/%Y'"
        )
    return dates.reindex(codes).set_axis(column.index)


class DateParts(Recoder):
    """Replaces each date column by its `parts`, as `<name>_<part>`.

    The month and the weekday are names, so that an encoder treats them as categories.

    >>> DateParts(["weekday", "hour"]).fit_transform(pd.DataFrame({"t": ["2013-04-09 14:30"]}))
      t_weekday  t_hour
    0   Tuesday    14.0
    """

    def __init__(
        self,
        parts: Sequence[str] = ("year", "month", "day", "weekday", "hour"),
        *,
        columns: Columns = None,
        format: str = "ISO8601",
    ) -> None:
        self.parts, self.columns, self.format = parts, columns, format

    def _learn(self, table: pd.DataFrame, y: Data) -> None:
        self.parts_ = [self.parts] if isinstance(self.parts, str) else list(self.parts)
        for part in self.parts_:
            check_choice(part, "Each of parts", PARTS)
        self.columns_ = choose_columns(
            table, date_columns if self.columns is None else self.columns
        )

    def _recode(self, column: pd.Series) -> list[Data]:
        when = as_dates(column, self.format)
        return [PARTS[part](when) for part in self.parts_]

    def _new_suffixes(self, name: Hashable) -> list[str]:
        return [f"_{part}" for part in self.parts_]


def _without_gaps(column: pd.Series) -> pd.Series:
    """With NaN for blanks, "?" and the like."""
    x, is_word = cell_numbers(column)
    return column.mask(np.isnan(x) & ~is_word)


def _written_as_dates(column: pd.Series) -> bool:
    if starts_with_a_word(column) and not ISO_DATE.fullmatch(column.array[0].strip()):
        return False
    cells = distinct_cells(_without_gaps(column))[1]
    return bool(cells) and all(ISO_DATE.fullmatch(str(cell).strip()) for cell in cells)
