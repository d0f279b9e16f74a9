"""Steps that drop columns."""

from collections.abc import Hashable
from typing import Self

import numpy as np
import pandas as pd

from coursekit.preprocessing.levels import find_levels
from coursekit.preprocessing.steps import TableTransformer
from coursekit.preprocessing.tables import (
    Columns,
    as_table,
    choose_columns,
    like,
    read_as,
    refuse_absent,
)
from coursekit.validation import Data, check_count


class _Selector(TableTransformer):
    """Keeps `columns_`. A later table needs only those."""

    def fit(self, X: Data, y: Data = None) -> Self:
        table = self._training_table(X)
        if not (kept := self._choose(table)):
            raise ValueError(f"{self!r} leaves no column (n_samples = {len(table)})")
        self.columns_ = kept
        return self

    def transform(self, X: Data) -> Data:
        self._require_fit()
        by_name = self._columns and isinstance(X, pd.DataFrame)
        table = X if by_name else self._with_training_names(X)
        refuse_absent(table, self.columns_)
        return like(X, read_as(as_table(table[self.columns_]), self._kinds))

    def _choose(self, table: pd.DataFrame) -> list[Hashable]:
        raise NotImplementedError

    def _suffixes(self, name: Hashable) -> list[str]:
        return [""] if name in self.columns_ else []


class SelectColumns(_Selector):
    """Keeps the columns in `keep` that are not in `drop`, in the table's order.

    Each is a name, a list of names, a compiled pattern for whole names, or a function.

    >>> import re
    >>> table = pd.DataFrame({"id": [7], "LASTGIFT": [5], "AVGGIFT": [4]})
    >>> list(SelectColumns(re.compile(".*GIFT")).fit_transform(table))
    ['LASTGIFT', 'AVGGIFT']
    """

    def __init__(self, keep: Columns = None, *, drop: Columns = ()) -> None:
        self.keep, self.drop = keep, drop

    def _choose(self, table: pd.DataFrame) -> list[Hashable]:
        dropped = [] if self.drop is None else choose_columns(table, self.drop)
        wanted = set(choose_columns(table, self.keep)) - set(dropped)
        return [name for name in table if name in wanted]


class DropUseless(_Selector):
    """Drops a column if fewer than `min_count` training rows differ from its commonest value.

    1 drops constant columns. 100 also drops 0/1 columns with under 100 rows at either value.
    """

    def __init__(self, min_count: int = 1) -> None:
        self.min_count = min_count

    def _choose(self, table: pd.DataFrame) -> list[Hashable]:
        least = check_count(self.min_count, "min_count", low=0)
        return [
            name
            for name, column in table.items()
            if len(column) - np.bincount(find_levels(column)[0] + 1).max() >= least
        ]
