"""Relations that should not exist: with the id, with time, or with a randomised group."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from coursekit.preprocessing import Binner, OneHotEncoder, mean_and_scale
from coursekit.preprocessing.dates import as_dates, date_columns
from coursekit.preprocessing.tables import as_table, choose_columns, is_numeric, numbers
from coursekit.validation import Array, Data, check_count, positives, same_length

MAX_LEVELS = 50  # indicators for each text column


def correlation_with_id(table: Data, id_column: Hashable = None) -> pd.DataFrame:
    """Each feature's rank correlation with the id, or with the row number, strongest first.

    Text is compared level by level, and gaps as `<name>_missing`. If the order means nothing,
    z = r √(n − 1) is about standard normal, so a value beyond ±4 needs an explanation.
    """
    table = as_table(table, name="table")
    order = pd.Series(np.arange(len(table)))
    if id_column is not None:
        order = table[choose_columns(table, [id_column])[0]].reset_index(drop=True)
        table = table.drop(columns=[id_column])
    rows = {}
    for name, x in _as_numbers(table).items():
        pair = pd.DataFrame({"x": x, "id": order}).dropna()
        r = _correlation(pair.rank().to_numpy(float)) if len(pair) > 1 else 0.0
        rows[name] = r, r * np.sqrt(max(len(pair) - 1, 0))
    return _strongest_first(rows, ["correlation", "z"])


def means_by_interval(table: Data, by: Hashable = None, *, n_bins: int = 10) -> pd.DataFrame:
    """The rows and each mean in equal intervals of a number or a date, or of the row number.

    It shows crowded ranges of ids, and rises and falls in time that a correlation would miss.
    """
    table = as_table(table, name="table")
    position = pd.Series(np.arange(len(table)), name="row")
    if by is not None:
        position, table = table[choose_columns(table, [by])[0]], table.drop(columns=[by])
    if date_columns(position.to_frame()):
        interval = pd.cut(as_dates(position), check_count(n_bins, "n_bins"), right=False)
    else:
        binner = Binner(n_bins, equal="width", columns=[position.name])
        interval = binner.fit_transform(position).iloc[:, 0]
    groups = _as_numbers(table).groupby(interval.reset_index(drop=True), observed=False)
    return pd.concat([groups.size().rename("rows"), groups.mean()], axis=1)


def standardized_difference(a: Array, b: Array) -> float:
    """How far b's mean is above a's, in standard deviations.

    >>> standardized_difference(np.array([1.0, 2.0, 3.0]), np.array([3.0, 4.0, 5.0]))
    2.0
    """
    # d = (b̄ − ā) / √((s²_a + s²_b) / 2)
    return _ratio(b.mean() - a.mean(), np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2), a, b)


def balance(table: Data, group: Data, treated: Any = None) -> pd.DataFrame:
    """Compare each feature between two groups that should be alike, the most doubtful first.

    `group` is a label per row, or a column's name. Labels other than 0/1 need `treated`.
    `difference` is the `standardized_difference`, and `z` is the gap in standard errors. Text is
    compared level by level. A feature with under two known values in a group is left out, but its
    gaps are still compared.
    """
    table = as_table(table, name="table")
    if isinstance(group, str):
        group, table = table[choose_columns(table, group)[0]], table.drop(columns=group)
    same_length(table=table, group=group)
    if treated is None and not is_numeric(as_table(pd.Series(group)).iloc[:, 0]):
        raise ValueError("Say which label of group is the treated one, as in treated='b'")
    in_b = positives(group, treated, "group")
    if min(in_b.sum(), (~in_b).sum()) < 2:
        raise ValueError("Each of the two groups needs at least two rows")
    rows = {}
    for name, column in _as_numbers(table).items():
        a, b = column[~in_b].dropna().to_numpy(), column[in_b].dropna().to_numpy()
        if min(len(a), len(b)) >= 2:
            # z = (b̄ − ā) / √(s²_a / n_a + s²_b / n_b)
            error = np.sqrt(a.var(ddof=1) / len(a) + b.var(ddof=1) / len(b))
            z = _ratio(b.mean() - a.mean(), error, a, b)
            rows[name] = a.mean(), b.mean(), standardized_difference(a, b), z
    return _strongest_first(rows, ["control", "treated", "difference", "z"])


def _as_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Indicators for text, and for the gaps in numbers, which stay NaN."""
    columns = {}
    for name, column in OneHotEncoder(max_categories=MAX_LEVELS).fit_transform(table).items():
        columns[name] = numbers(column)
        if column.hasnans:
            columns[f"{name}_missing"] = column.isna().to_numpy(float)
    return pd.DataFrame(columns)


def _correlation(pair: Array) -> float:
    """The mean product of the z-scores of two columns; 0 if either is constant."""
    mean, scale = mean_and_scale(pair)
    return float(((pair - mean) / scale).prod(axis=1).mean())


def _ratio(gap: float, spread: float, a: Array, b: Array) -> float:
    """gap / spread. Between two constant groups it is 0 or infinite, whatever the rounding."""
    if np.ptp(a) == np.ptp(b) == 0:
        return 0.0 if a[0] == b[0] else float(np.copysign(np.inf, b[0] - a[0]))
    return float(gap / spread)


def _strongest_first(rows: dict[Hashable, Any], headings: list[str]) -> pd.DataFrame:
    report = pd.DataFrame(list(rows.values()), index=list(rows), columns=headings)
    return report.sort_values("z", key=lambda z: -z.abs().round(9), kind="stable")
