"""Rows that should not be there, or that lack a counterpart."""

import numpy as np
import pandas as pd

from coursekit.clustering import KMeans
from coursekit.pipeline import standard_recipe
from coursekit.preprocessing.levels import as_levels, is_missing
from coursekit.preprocessing.tables import (
    Columns,
    as_table,
    cell_numbers,
    choose_columns,
    read_table,
)
from coursekit.validation import UNKNOWN, Data, Seed, as_keys, check_count, find_keys


def repeated_keys(table: Data, key: Columns = None) -> pd.DataFrame:
    """All rows that share their `key`, by default the whole row, with like rows together.

    Keys that differ only in type, such as 7 and "7", are the same.

    >>> repeated_keys(pd.DataFrame({"id": [7, 8, 7], "age": [30, 41, 52]}), "id")
       id  age
    0   7   30
    2   7   52
    """
    table = as_table(table, name="table")
    keys = [_as_written(table[name]) for name in choose_columns(table, key)]
    return _rows_that_repeat(table, keys)


def likely_duplicates(table: Data, key: Columns = None) -> pd.DataFrame:
    """Like `repeated_keys`, but text is compared without case, spaces or punctuation.

    This is the simplest record linkage: it joins "12 Elm St." with "12 elm st", but not with
    "12 Elm Street". Rows with NaN or a blank in the key are left out, but "?" matches "?".
    """
    table = as_table(table, name="table")
    names = choose_columns(table, key)
    keys = [_loosely(table[name]) for name in names]
    whole = ~np.any([is_missing(table[name]) for name in names], axis=0)
    return _rows_that_repeat(table[whole], [column[whole] for column in keys])


def orphans(table: Data, parent: Data, key: Columns, parent_key: Columns = None) -> pd.DataFrame:
    """The rows of `table` whose key is in no row of `parent`. A missing key matches nothing.

    Keys that differ only in type, such as 7 and "7", match.

    >>> orphans(pd.DataFrame({"card": [1, 5, 1]}), pd.DataFrame({"card": [1, 2]}), "card")
       card
    1     5
    """
    table, parent = as_table(table, name="table"), as_table(parent, name="parent")
    own = choose_columns(table, key)
    theirs = choose_columns(parent, own if parent_key is None else parent_key)
    if len(own) != len(theirs):
        raise ValueError(f"key has {len(own)} columns, but parent_key has {len(theirs)}")
    asked, known = [], []  # each part of the key, as a position among the parent's values
    for mine, other in zip(own, theirs):
        values = _as_written(parent[other])
        asked.append(find_keys(_as_written(table[mine]), values.dropna()).tolist())
        known.append(find_keys(values, values.dropna()).tolist())
    parents = {row for row in zip(*known) if UNKNOWN not in row}
    return table[[row not in parents for row in zip(*asked)]]


def anomalous_records(
    table: Data, n_clusters: int = 20, *, max_size: int = 5, seed: Seed = 0
) -> pd.DataFrame:
    """The rows that k-means puts in clusters of at most `max_size`, the smallest cluster first.

    The table goes through the standard recipe first, so leave out ids. The result has one more
    column, `cluster_size`.
    """
    table = as_table(table, name="table")
    max_size, read = check_count(max_size, "max_size"), read_table(table)
    for name in [name for name, dtype in read.dtypes.items() if dtype.kind in "Om"]:
        read[name] = as_levels(read[name]).astype("category")  # even spoiled numbers are welcome
    cluster = KMeans(n_clusters, seed=seed).fit(standard_recipe().fit_transform(read)).labels_
    size = np.bincount(cluster)[cluster]
    order = np.lexsort((cluster, size))
    return table.assign(cluster_size=size).iloc[order[size[order] <= max_size]]


def _rows_that_repeat(table: pd.DataFrame, keys: list[pd.Series]) -> pd.DataFrame:
    codes = np.column_stack([pd.factorize(column)[0] for column in keys])
    rows = np.flatnonzero(pd.DataFrame(codes).duplicated(keep=False))
    return table.iloc[rows[np.lexsort(codes[rows].T[::-1])]]


def _as_written(column: pd.Series) -> pd.Series:
    """Keys with one type for each, and NaN for blanks. Spaces count, as they do in a join."""
    if column.dtype.kind != "O":
        return as_levels(column) if column.dtype.kind == "f" else column
    return as_keys(column.mask(is_missing(column)), f"In the column {column.name!r}, the key")


def _loosely(column: pd.Series) -> pd.Series:
    """Words without case, spaces or punctuation. A number keeps its sign and its point."""
    column = read_table(column).iloc[:, 0]
    if column.dtype.kind != "O" or not cell_numbers(column)[1].any():
        return as_levels(column)
    return as_levels(column).map(_letters_and_digits, na_action="ignore")


def _letters_and_digits(value: object) -> str | None:
    return "".join(filter(str.isalnum, str(value).casefold())) or None
