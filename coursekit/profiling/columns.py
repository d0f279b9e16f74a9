"""One column at a time: its range, its commonest value, and its gaps."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from coursekit.preprocessing.levels import count_levels, most_common
from coursekit.preprocessing.tables import as_table, is_numeric
from coursekit.validation import Data, check_positive

PLACEHOLDERS = {"", "?", ".", "-", "na", "n/a", "nk", "nan", "null", "missing", "unknown"}
_NINES = re.compile(r"-9+|99+|9{3,}(-9+)+")


def summarize(table: Data) -> pd.DataFrame:
    """A row per column: its kind, gaps and distinct values, its range, and its commonest value.

    `share` is the share of all rows that hold the commonest value.
    """
    rows = {}
    for name, column in as_table(table, name="table").items():
        known = column.dropna()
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

    It lists placeholders such as "?", a largest or smallest value made of nines, a lone −1, and a
    number in at least 5% of the rows that is `spike` times as common as the two values on each
    side of it. A code that is none of these, such as 0 for a calm wind's direction, is not found.

    >>> suspicious_codes(pd.DataFrame({"age": [31, 999, 45], "job": ["?", "cook", "?"]}))
      column value  rows                reason
    0    age   999     1  nines at the extreme
    1    job     ?     2         a placeholder
    """
    check_positive(spike, "spike")
    found = []
    for name, column in as_table(table, name="table").items():
        counts = count_levels(column.dropna())
        leads = _odd_numbers(counts, spike) if is_numeric(column) else _odd_words(counts)
        found += [(name, value, counts[value], reason) for value, reason in leads]
    report = pd.DataFrame(found, columns=["column", "value", "rows", "reason"], dtype=object)
    return report.astype({"rows": int})


def bitmap(table: Data, value: Any = None) -> pd.DataFrame:
    """True in each cell that holds `value`, or by default in each that is missing."""
    table = as_table(table, name="table")
    return table.isna() if pd.isna(value) else table.isin([value]).astype(bool)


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


def _odd_words(counts: dict[Any, int]) -> Iterator[tuple[Any, str]]:
    for level in counts:
        word = str(level).strip().lower()
        if word in PLACEHOLDERS or ("999" in word and _NINES.fullmatch(word)):
            yield level, "a placeholder"


def _odd_numbers(counts: dict[Any, int], spike: float) -> Iterator[tuple[Any, str]]:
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
