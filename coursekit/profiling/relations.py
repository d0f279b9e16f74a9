"""Relations that should not exist: with the id, with time, or with a randomised group."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from coursekit.preprocessing import Binner, OneHotEncoder, mean_and_scale
from coursekit.preprocessing.dates import as_dates, date_columns
from coursekit.preprocessing.levels import as_levels, level_positions
from coursekit.preprocessing.tables import (
    cell_numbers,
    choose_columns,
    is_numeric,
    numbers,
    read_table,
)
from coursekit.validation import (
    Array,
    Data,
    as_vector,
    check_count,
    checked,
    positives,
    same_length,
)

MAX_LEVELS = 50  # indicators for each text column


def correlation_with_id(table: Data, id_column: Hashable = None) -> pd.DataFrame:
    """Each feature's rank correlation with the id, or with the row number, strongest first.

    Text is compared level by level, and gaps as `<name>_missing`. If the order means nothing,
    z = r √(n − 1) is about standard normal, so a value beyond ±4 needs an explanation.
    """
    table = read_table(table, name="table")
    order = pd.Series(np.arange(len(table)))
    if id_column is not None:
        order = _sortable(table.pop(choose_columns(table, [id_column])[0]))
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
    table = read_table(table, name="table")
    position = pd.Series(np.arange(len(table)), name="row")
    if by is not None:
        position = table.pop(choose_columns(table, [by])[0])
    if date_columns(position.to_frame()):
        interval = pd.cut(as_dates(position), check_count(n_bins, "n_bins"), right=False)
    else:
        binner = Binner(n_bins, equal="width", columns=[position.name])
        interval = binner.fit_transform(position).iloc[:, 0]
    groups = _as_numbers(table).groupby(interval.reset_index(drop=True), observed=False)
    return pd.concat([groups.size().rename("rows"), groups.mean()], axis=1)


def _two_samples(a: Data, b: Data) -> dict[str, Array]:
    """Both in the units of their joint spread, so that no square overflows."""
    a, b = as_vector(a, "a"), as_vector(b, "b")
    if min(len(a), len(b)) < 2:
        raise ValueError("Each of the two groups needs at least two rows")
    mean, scale = mean_and_scale(np.concatenate([a, b]))
    unit = 2.0 ** np.round(np.log2(scale))  # dividing by a power of two loses nothing
    return {"a": (a - mean) / unit, "b": (b - mean) / unit}


@checked(_two_samples)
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
    table = read_table(table, name="table")
    if isinstance(group, str):
        group = table.pop(choose_columns(table, group)[0])
    same_length(table=table, group=group)
    in_b = _is_treated(pd.Series(group), treated)
    if min(in_b.sum(), (~in_b).sum()) < 2:
        raise ValueError("Each of the two groups needs at least two rows")
    rows = {}
    for name, column in _as_numbers(table).items():
        a, b = column[~in_b].dropna().to_numpy(), column[in_b].dropna().to_numpy()
        if min(len(a), len(b)) >= 2:
            rows[name] = a.mean(), b.mean(), standardized_difference(a, b), _welch_z(a, b)
    return _strongest_first(rows, ["control", "treated", "difference", "z"])


@checked(_two_samples)
def _welch_z(a: Array, b: Array) -> float:
    # z = (b̄ − ā) / √(s²_a / n_a + s²_b / n_b)
    error = np.sqrt(a.var(ddof=1) / len(a) + b.var(ddof=1) / len(b))
    return _ratio(b.mean() - a.mean(), error, a, b)


def _is_treated(group: pd.Series, treated: Any) -> Array:
    if treated is None:
        x, is_word = cell_numbers(group)
        if is_word.any():
            raise ValueError("Say which label of group is the treated one, as in treated='b'")
        return positives(x, name="group")
    labels = as_levels(group)
    if (is_it := level_positions(labels, [treated]) == 0).any():
        treated = labels[is_it].iloc[0]  # in the group's own spelling
    return positives(labels, treated, "group")


def _sortable(ids: pd.Series) -> pd.Series:
    """Ids that are all numerals go by size, since as text 10 comes before 9."""
    ids = ids.reset_index(drop=True)
    if ids.dtype.kind != "O":
        return ids
    if cell_numbers(ids)[1].any():
        return as_levels(ids).map(str, na_action="ignore")
    return pd.to_numeric(as_levels(ids), dtype_backend="numpy_nullable")


def _as_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Indicators for text, and for the gaps in numbers, which stay NaN."""
    columns, text = {}, [name for name, column in table.items() if not is_numeric(column)]
    encoder = OneHotEncoder(text, max_categories=MAX_LEVELS)
    for name, column in encoder.fit_transform(table).items():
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
