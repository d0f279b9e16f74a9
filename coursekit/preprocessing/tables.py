"""What all recoding steps share: reading a table, choosing its columns, and rebuilding it."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from coursekit.base import Transformer
from coursekit.validation import Array, Data, as_matrix, as_vector, check_table_shape, is_sparse

# A name, a list of names, a compiled pattern for whole names, or a function of the table.
Columns: TypeAlias = (
    str | int | Sequence[Hashable] | re.Pattern[str] | Callable[[pd.DataFrame], Any] | None
)

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "boolean", "decimal"}


def as_table(X: Data, *, name: str = "X") -> pd.DataFrame:
    """X as a DataFrame. The columns of an array are named 0, 1, 2, …"""
    if isinstance(X, pd.DataFrame | pd.Series):
        table = X.to_frame() if X.ndim == 1 else X
    elif is_sparse(X):
        table = pd.DataFrame(as_matrix(X, name, missing=True))
    else:
        cells = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
        check_table_shape(cells.shape, name)
        table = pd.DataFrame(cells)
    check_table_shape(table.shape, name)
    refuse_repeated_names(table.columns, name)
    for label, dtype in table.dtypes.items():
        if dtype == np.dtype(object) and pd.api.types.infer_dtype(table[label]) in _NUMBER_KINDS:
            table = table.copy(deep=False)
            table[label] = numbers(table[label])
    return table


def refuse_repeated_names(names: Sequence[Hashable], what: str) -> None:
    index = pd.Index(names)
    if index.has_duplicates:
        repeated = index[index.duplicated()].tolist()[0]
        raise ValueError(f"{what} has more than one column named {repeated!r}; rename one")


def is_numeric(column: pd.Series) -> bool:
    """Whether a column holds numbers or booleans, not text, categories or dates."""
    return column.dtype.kind in "biuf"


def numbers(column: pd.Series) -> Array:
    """A column as floats, with NaN where it is missing."""
    values = (
        column if is_numeric(column) else np.where(column.isna(), np.nan, column.astype(object))
    )
    return as_vector(values, f"The column {column.name!r}", missing=True)


def numeric_columns(table: pd.DataFrame) -> list[Hashable]:
    """The names of the columns that hold numbers or booleans."""
    return [name for name, dtype in table.dtypes.items() if dtype.kind in "biuf"]


def text_columns(table: pd.DataFrame) -> list[Hashable]:
    """The names of all other columns."""
    return [name for name, dtype in table.dtypes.items() if dtype.kind not in "biuf"]


def choose_columns(table: pd.DataFrame, columns: Columns) -> list[Hashable]:
    """The names that `columns` stands for; None stands for all.

    >>> table = pd.DataFrame(columns=["LASTGIFT", "GIFTS", "AGE"])
    >>> choose_columns(table, re.compile(".*GIFT|AGE"))
    ['LASTGIFT', 'AGE']
    """
    present = table.columns.tolist()
    if columns is None:
        return present
    if isinstance(columns, re.Pattern):
        matches = [name for name in present if columns.fullmatch(str(name))]
        if not matches:
            raise ValueError(f"No column's whole name matches the pattern {columns.pattern!r}")
        return matches
    if callable(columns):
        columns = list(columns(table))
    listed: Sequence[Hashable] = [columns] if isinstance(columns, str | int) else columns
    names = list(dict.fromkeys(listed))
    if absent := [name for name in names if name not in present]:
        shown = ", ".join(map(repr, present[:8])) + ", …" * (len(present) > 8)
        raise ValueError(f"The table has no column {absent[0]!r}; it has {shown}")
    return names


def like(X: Data, table: pd.DataFrame) -> Data:
    """A DataFrame for a caller who gave one, and otherwise an array."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return table
    return table.to_numpy(dtype=object if text_columns(table) else float, copy=True)


class TableTransformer(Transformer):
    """A step that remembers the names of its training columns, and finds them again by name."""

    _accepts_missing = True

    def _training_table(self, X: Data) -> pd.DataFrame:
        table = as_table(X)
        self._remember(table.columns.tolist(), named=isinstance(X, pd.DataFrame))
        return table

    def _remember(self, names: list[Hashable], named: bool) -> None:
        self.n_features_in_, self._names = len(names), names
        self._columns = names if named else None

    def _query_table(self, X: Data) -> pd.DataFrame:
        table = as_table(self._in_training_order(X))
        self._check_width(table.shape[1])
        return table if list(table) == self._names else table.set_axis(self._names, axis=1)

    def _suffixes(self, name: Hashable) -> list[str]:
        """What is added to a column's name, for each column that is made from it."""
        return [""]

    def _input_names(self, input_features: Data) -> dict[Hashable, str]:
        self._require_fit()
        if input_features is None:
            named = self._columns is not None
            input_features = [n if named or isinstance(n, str) else f"x{n}" for n in self._names]
        return dict(zip(self._names, map(str, input_features), strict=True))

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """The names of the columns that `transform` gives."""
        stems = self._input_names(input_features)
        names = [stem + suffix for name, stem in stems.items() for suffix in self._suffixes(name)]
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
            for name, column in table.reset_index(drop=True).items():
                made = recode(column) if name in self.columns_ else [column]
                for suffix, values in zip(self._suffixes(name), made, strict=True):
                    yield f"{name}{suffix}" if suffix else name, values

        if not self.columns_:
            return table.copy()
        pairs = list(new_columns())
        if any(isinstance(name, str) for name, _ in pairs):  # scikit-learn refuses mixed names
            pairs = [(str(name), values) for name, values in pairs]
        refuse_repeated_names([name for name, _ in pairs], "The recoded table")
        return pd.DataFrame(dict(pairs), index=range(len(table))).set_axis(table.index)
