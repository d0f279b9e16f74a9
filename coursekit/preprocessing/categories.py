"""From categories to numbers."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from coursekit.preprocessing.encoding import Encoder
from coursekit.preprocessing.levels import count_levels, level_positions
from coursekit.preprocessing.tables import Columns, numbers
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    check_count,
    check_memory,
    checked,
    same_length,
)


def one_hot(column: pd.Series, levels: Sequence[Any]) -> Array:
    """An n × k table whose entry (i, j) is 1 if row i has level j, and otherwise 0.

    >>> one_hot(pd.Series(["b", "a", "z"]), ["a", "b"])
    array([[0., 1.],
           [1., 0.],
           [0., 0.]])
    """
    position = level_positions(pd.Series(column), levels)  # −1 for a value that is not listed
    return (np.arange(len(levels))[:, None] == position).T.astype(float)


def _check_limits(counts: Any, min_count: int, max_categories: int | None) -> dict[str, Any]:
    if max_categories is not None:
        max_categories = check_count(max_categories, "max_categories")
    return {
        "counts": {level: int(rows) for level, rows in counts.items()},
        "min_count": check_count(min_count, "min_count", low=0),
        "max_categories": max_categories,
    }


@checked(_check_limits)
def levels_to_keep(
    counts: dict[Any, int],
    min_count: int = 0,
    *,
    drop_most_common: bool = False,
    max_categories: int | None = None,
) -> list[Any]:
    """The levels that get an indicator. `counts` has the training rows at each level."""
    n = sum(counts.values())
    kept = []
    for level, ones in counts.items():
        zeros = n - ones
        if ones >= min_count and zeros >= min_count:
            kept.append(level)
    if drop_most_common:
        baseline = max(counts, key=lambda level: counts[level])
        kept = [level for level in kept if level != baseline]
    if max_categories is not None:
        commonest = sorted(kept, key=lambda level: counts[level], reverse=True)[:max_categories]
        kept = [level for level in kept if level in commonest]
    return kept


class OneHotEncoder(Encoder):
    """Replaces each text column, or each of `columns`, by 0/1 columns named `<name>=<level>`.

    Numbers pass through unless `columns` names them. The levels, `categories_`, are those of the
    training rows, where "missing" counts as one; any other value gives all zeros. Text that
    looks like spoiled numbers or dates, such as "$1,200", is refused unless `columns` names it.

    `min_count` drops an indicator with fewer training rows than that at 1, or at 0.
    `drop_most_common` drops the commonest level's, as a model without a penalty needs.
    `max_categories` keeps only so many of a column's commonest. `sparse` gives a sparse matrix.

    >>> OneHotEncoder().fit_transform(pd.DataFrame({"age": [30, 40], "job": ["nurse", "cook"]}))
       age  job=cook  job=nurse
    0   30       0.0        1.0
    1   40       1.0        0.0
    """

    def __init__(
        self,
        columns: Columns = None,
        *,
        min_count: int = 0,
        drop_most_common: bool = False,
        max_categories: int | None = None,
        sparse: bool = False,
    ) -> None:
        self.columns, self.min_count, self.drop_most_common = columns, min_count, drop_most_common
        self.max_categories, self.sparse = max_categories, sparse

    @property
    def _settles(self) -> tuple[str, ...]:
        return () if self.sparse else ("sparse",)

    def _learn(self, table: pd.DataFrame, y: Data) -> None:
        _check_limits({}, self.min_count, self.max_categories)
        self.columns_ = self._columns_of_categories(table)
        self.categories_ = {
            name: levels_to_keep(
                count_levels(table[name]),
                self.min_count,
                drop_most_common=self.drop_most_common,
                max_categories=self.max_categories,
            )
            for name in self.columns_
        }

    def transform(self, X: Data) -> Data:
        self._require_fit()
        if self.sparse:
            return self._sparse_matrix(self._query_table(X))
        if self.categories_:
            widest = max(self.categories_, key=lambda name: len(self.categories_[name]))
            check_memory(
                (same_length(X=X), len(self.get_feature_names_out())),
                "The encoded table",
                f"drop the column {widest!r}, or use sparse=True or max_categories",
            )
        return super().transform(X)

    def _recode(self, column: pd.Series) -> list[Data]:
        return list(one_hot(column, self.categories_[column.name]).T)

    def _new_suffixes(self, name: Hashable) -> list[str]:
        return ["=(missing)" if level is None else f"={level}" for level in self.categories_[name]]

    def _sparse_matrix(self, table: pd.DataFrame) -> Matrix:
        from scipy.sparse import csc_array, hstack

        def block(column: pd.Series) -> Matrix:
            if column.name not in self.categories_:
                return csc_array(numbers(column)[:, None])
            levels = self.categories_[column.name]
            position = level_positions(column, levels).astype(np.int32)
            rows = np.flatnonzero(position >= 0).astype(np.int32)  # as scikit-learn's solvers need
            ones = np.ones(len(rows))
            return csc_array((ones, (rows, position[rows])), shape=(len(column), len(levels)))

        return hstack([block(column) for _, column in table.items()], format="csc").tocsr()
