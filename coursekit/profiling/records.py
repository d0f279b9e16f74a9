"""Rows that should not be there, or that lack a counterpart."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from coursekit.clustering import KMeans
from coursekit.pipeline import standard_recipe
from coursekit.preprocessing.tables import Columns, as_table, choose_columns, is_numeric
from coursekit.validation import Data, Seed, check_count


def repeated_keys(table: Data, key: Columns = None) -> pd.DataFrame:
    """All rows that share their `key`, by default the whole row, with like rows together.

    >>> repeated_keys(pd.DataFrame({"id": [7, 8, 7], "age": [30, 41, 52]}), "id")
       id  age
    0   7   30
    2   7   52
    """
    table = as_table(table, name="table")
    return _rows_that_repeat(table, table[choose_columns(table, key)])


def likely_duplicates(table: Data, key: Columns = None) -> pd.DataFrame:
    """Like `repeated_keys`, but text is compared without case, spaces or punctuation.

    This is the simplest record linkage: it joins "12 Elm St." with "12 elm st", but not with
    "12 Elm Street". Rows with a gap in the key are left out.
    """
    table = as_table(table, name="table")
    names = choose_columns(table, key)
    table = table.dropna(subset=names)
    keys = table[names].copy()
    for name in names:
        if not is_numeric(keys[name]):
            keys[name] = ["".join(filter(str.isalnum, str(v).casefold())) for v in keys[name]]
    return _rows_that_repeat(table, keys)


def orphans(table: Data, parent: Data, key: Columns, parent_key: Columns = None) -> pd.DataFrame:
    """The rows of `table` whose key is in no row of `parent`. A missing key matches nothing.

    >>> orphans(pd.DataFrame({"card": [1, 5, 1]}), pd.DataFrame({"card": [1, 2]}), "card")
       card
    1     5
    """
    table, parent = as_table(table, name="table"), as_table(parent, name="parent")
    own = choose_columns(table, key)
    theirs = choose_columns(parent, own if parent_key is None else parent_key)
    if len(own) != len(theirs):
        raise ValueError(f"key has {len(own)} columns, but parent_key has {len(theirs)}")
    for mine, other in zip(own, theirs):
        _refuse_unlike_keys(table[mine], parent[other], mine)
    known = set(parent[theirs].dropna().itertuples(index=False, name=None))
    return table[[row not in known for row in table[own].itertuples(index=False, name=None)]]


def anomalous_records(
    table: Data, n_clusters: int = 20, *, max_size: int = 5, seed: Seed = 0
) -> pd.DataFrame:
    """The rows that k-means puts in clusters of at most `max_size`, the smallest cluster first.

    The table goes through the standard recipe first, so leave out ids. The result has one more
    column, `cluster_size`.
    """
    table = as_table(table, name="table")
    check_count(max_size, "max_size")
    cluster = KMeans(n_clusters, seed=seed).fit(standard_recipe().fit_transform(table)).labels_
    size = np.bincount(cluster)[cluster]
    order = np.lexsort((cluster, size))
    return table.assign(cluster_size=size).iloc[order[size[order] <= max_size]]


def _rows_that_repeat(table: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    codes = np.column_stack([pd.factorize(column)[0] for _, column in keys.items()])
    rows = np.flatnonzero(pd.DataFrame(codes).duplicated(keep=False))
    return table.iloc[rows[np.lexsort(codes[rows].T[::-1])]]


def _refuse_unlike_keys(own: pd.Series, theirs: pd.Series, name: Hashable) -> None:
    if own.notna().any() and theirs.notna().any() and is_numeric(own) != is_numeric(theirs):
        raise ValueError(
            f"The key {name!r} holds numbers in one table and text in the other, so no row "
            "could match; convert one of them first"
        )
