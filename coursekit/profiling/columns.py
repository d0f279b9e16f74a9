"""One column at a time: its range, its commonest value, and its gaps."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from coursekit.preprocessing.encoding import words_among_numbers
from coursekit.preprocessing.levels import (
    count_levels,
    distinct_cells,
    is_missing,
    level_positions,
    most_common,
)
from coursekit.preprocessing.tables import as_table, cell_numbers, is_numeric, read_table
from coursekit.validation import UNKNOWN, Data, check_positive

PLACEHOLDERS = {"", "?", ".", "-", "na", "n/a", "nk", "nan", "null", "missing", "unknown"}
MOST_WORDS = 5  # listed for one column, since every amount may have its "$"
_NINES = re.compile(r"-9+|99+|9{3,}(-9+)+")


def summarize(table: Data) -> pd.DataFrame:
    """A row per column: its kind, gaps and distinct values, its range, and its commonest value.

    `share` is the share of all rows that hold the commonest value. Blanks count as missing, and
    among numbers so do "?" and the like.
    """
    rows = {}
    for name, column in read_table(table, name="table").items():
        known = column[~is_missing(column)]
        counts = count_levels(known)
        spread = [np.nan] * 3
        if is_numeric(column) and counts:
            x = known.astype(float)
            spread = [x.min(), x.median(), x.max()]
        commonest = most_common(counts) if counts else None
        kind = "number" if is_numeric(column) else "date" if column.dtype.kind == "M" else "text"
        share = counts.get(commonest, 0) / len(column)
        rows[name] = [kind, len(column) - len(known), len(counts), *spread, commonest, share]
    headings = ["kind", "missing", "distinct", "min", "median", "max", "commonest", "share"]
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=headings)


def suspicious_codes(table: Data, spike: float = 5) -> pd.DataFrame:
    """Values that may stand for "missing", with their rows and a reason. These are only leads.

    It lists placeholders such as "?", words among numbers, infinities, a largest or smallest value
    made of nines, a lone −1, and a number in at least 5% of the rows that is `spike` times as
    common as the two values on each side of it. A code that is none of these, such as 0 for a calm
    wind's direction, is not found.

    >>> suspicious_codes(pd.DataFrame({"age": [31, 999, 45], "job": ["?", "cook", "?"]}))
      column value  rows                reason
    0    age   999     1  nines at the extreme
    1    job     ?     2         a placeholder
    """
    spike, raw, found = check_positive(spike, "spike"), as_table(table, name="table"), []
    for name, column in read_table(raw).items():
        if raw[name].dtype.kind == "O":
            found += [(name, *lead) for lead in _odd_words(raw[name], is_numeric(column))]
        if column.dtype.kind == "O" and words_among_numbers(column).any():
            column = pd.Series(cell_numbers(column)[0])
        if is_numeric(column):
            counts = count_levels(column.dropna())
            found += [(name, x, counts[x], reason) for x, reason in _odd_numbers(counts, spike)]
    report = pd.DataFrame(found, columns=["column", "value", "rows", "reason"], dtype=object)
    return report.astype({"rows": int})


def bitmap(table: Data, value: Any = None) -> pd.DataFrame:
    """True in each cell that holds `value`, or by default in each that is missing."""
    if pd.isna(value):
        table = read_table(table, name="table")
        marks = [is_missing(column) for _, column in table.items()]
    else:
        table = as_table(table, name="table")
        marks = [level_positions(column, [value]) != UNKNOWN for _, column in table.items()]
    return pd.DataFrame(np.column_stack(marks), table.index, table.columns)


def missing_patterns(table: Data) -> pd.DataFrame:
    """Each set of columns that is missing together, with its number of rows, commonest first.

    >>> missing_patterns(pd.DataFrame({"a": [1, None, None], "b": [2, None, None]}))
       missing  rows
    0     a, b     2
    1  nothing     1
    """
    gaps = bitmap(table)
    patterns, rows = np.unique(gaps.to_numpy(), axis=0, return_counts=True)
    names = [", ".join(map(str, gaps.columns[pattern])) or "nothing" for pattern in patterns]
    report = pd.DataFrame({"missing": names, "rows": rows})
    return report.sort_values("rows", ascending=False, kind="stable", ignore_index=True)


def _odd_words(column: pd.Series, holds_numbers: bool) -> Iterator[tuple[Any, int, str]]:
    """Each lead as it is written, with its rows."""
    place, cells = distinct_cells(column)
    rows = np.bincount(place + 1, minlength=len(cells) + 1)[1:].tolist()
    x, is_word = cell_numbers(column)
    strays = set(place[words_among_numbers(column)].tolist())
    gaps = set(place[np.isnan(x) & ~is_word].tolist())
    holds_numbers = holds_numbers or bool(strays)
    listed = sorted(strays, key=lambda j: (-rows[j], j))[:MOST_WORDS]
    for j in sorted(range(len(cells)), key=lambda j: str(cells[j])):
        word = str(cells[j]).strip().lower()
        is_nines = "999" in word and _NINES.fullmatch(word) and not holds_numbers
        if word in PLACEHOLDERS or is_nines or (holds_numbers and j in gaps):
            yield cells[j], rows[j], "a placeholder"
        elif j in listed:
            yield cells[j], rows[j], "text among numbers"


def _odd_numbers(counts: dict[Any, int], spike: float) -> Iterator[tuple[Any, str]]:
    yield from ((value, "infinite") for value in counts if np.isinf(float(value)))
    counts = {value: rows for value, rows in counts.items() if np.isfinite(float(value))}
    values, rows, n = list(counts), list(counts.values()), sum(counts.values())
    if len(values) < 3:  # a flag, whose two values may be anything
        return
    for j, value in enumerate(values):
        inner = 1 if j == 0 else j - 1
        apart = rows[j] > rows[inner] or abs(value) > 1.5 * abs(values[inner])
        if j in (0, len(values) - 1) and apart and _NINES.fullmatch(str(value).removesuffix(".0")):
            yield value, "nines at the extreme"
        elif j == 0 and value == -1 and values[1] >= 0:
            yield value, "the only negative value"
        elif rows[j] >= 0.05 * n:
            beside = max(rows[max(j - 2, 0) : j] + rows[j + 1 : j + 3])
            if rows[j] >= spike * beside:
                yield value, f"{rows[j] / beside:,.0f} times as common as its neighbours"
