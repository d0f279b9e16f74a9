"""What all recoding steps share: remembering the training columns, and rebuilding a table."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, Self

import numpy as np
import pandas as pd

from coursekit.base import Estimator, Transformer
from coursekit.preprocessing.tables import (
    Columns,
    Kind,
    as_table,
    choose_columns,
    column_kinds,
    like,
    read_as,
    refuse_repeated_names,
)
from coursekit.validation import Array, Data


class TableReader(Estimator):
    """Remembers the names and kinds of its training columns, and reads later tables as those."""

    _accepts_missing = _accepts_text = True

    @property
    def _names(self) -> list[Hashable]:
        return self._columns or list(range(self.n_features_in_))

    def _training_table(self, X: Data) -> pd.DataFrame:
        table = as_table(X)
        self._note_columns(table if hasattr(X, "iloc") else np.broadcast_to(0, table.shape))
        self._kinds = self._decide_kinds(table)
        return read_as(table, self._kinds)

    def _decide_kinds(self, table: pd.DataFrame) -> dict[Hashable, Kind]:
        return column_kinds(table)

    def _query_table(self, X: Data) -> pd.DataFrame:
        return read_as(self._with_training_names(X), self._kinds)

    def _with_training_names(self, X: Data) -> pd.DataFrame:
        table = as_table(self._in_training_order(X))
        self._check_width(table.shape[1])
        return table if list(table) == self._names else table.set_axis(self._names, axis=1)

    def _columns_of_numbers(self, table: pd.DataFrame, columns: Columns) -> list[Hashable]:
        """The names that `columns` stands for; None stands for all that hold numbers."""
        if columns is None:
            return [name for name, kind in self._kinds.items() if kind is Kind.NUMBERS]
        return choose_columns(table, columns)


class TableTransformer(TableReader, Transformer):
    """A step from a table to a table."""

    # The input tags that stop mattering after this step, which makes a sparse table dense.
    _settles: Any = ("sparse",)

    def _suffixes(self, name: Hashable) -> list[str]:
        """What is added to a column's name, for each column that is made from it."""
        return [""]

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """The names of the columns that `transform` gives."""
        stems = zip(self._names_in(input_features), self._names, strict=True)
        names = [stem + suffix for stem, name in stems for suffix in self._suffixes(name)]
        return np.array(names, dtype=object)


class Recoder(TableTransformer):
    """Replaces each of `columns_` by new columns, where it stood. Other columns pass through."""

    columns_: list[Hashable]

    def fit(self, X: Data, y: Data = None) -> Self:
        self._learn(self._training_table(X), y)
        return self

    def transform(self, X: Data) -> Data:
        return like(X, self._rebuild(self._query_table(X), self._recode))

    def _learn(self, table: pd.DataFrame, y: Data) -> None:
        raise NotImplementedError

    def _recode(self, column: pd.Series) -> list[Data]:
        """The new columns, one for each of `_new_suffixes`."""
        raise NotImplementedError

    def _new_suffixes(self, name: Hashable) -> list[str]:
        return [""]

    def _suffixes(self, name: Hashable) -> list[str]:
        return self._new_suffixes(name) if name in self.columns_ else [""]

    def _rebuild(
        self, table: pd.DataFrame, recode: Callable[[pd.Series], list[Data]]
    ) -> pd.DataFrame:
        def new_columns() -> Iterator[tuple[Hashable, Data]]:
            for name, column in table.items():
                made = recode(column) if name in self.columns_ else [column]
                for suffix, values in zip(self._suffixes(name), made, strict=True):
                    if isinstance(values, pd.Series):  # labels may repeat, so go by position
                        values = values.reset_index(drop=True)
                    yield f"{name}{suffix}" if suffix else name, values

        if not self.columns_:
            return table.copy()
        pairs = list(new_columns())
        if any(isinstance(name, str) for name, _ in pairs):  # scikit-learn refuses mixed names
            pairs = [(str(name), values) for name, values in pairs]
        refuse_repeated_names([name for name, _ in pairs], "The recoded table")
        return pd.DataFrame(dict(pairs), index=range(len(table))).set_axis(table.index)
