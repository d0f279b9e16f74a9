"""Different steps for different columns."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from coursekit.base import Transformer, clone
from coursekit.pipeline.parts import Composite, fit_transform, is_off
from coursekit.preprocessing.tables import Columns, TableTransformer, choose_columns, like
from coursekit.validation import Array, Data, as_matrix, check_choice, is_sparse


class ColumnGroups(Composite, TableTransformer):
    """Gives each group of columns to its own step, and sets the results side by side.

    A group is (name, step, columns). The columns are a list of names, a compiled pattern, or a
    function of the table. A single name, not in a list, gives the step a Series, as BagOfWords
    needs. A step of None keeps its columns as they are, and "drop" leaves them out. `rest` is
    "drop" or "keep", for columns in no group.

    Results are named `<group>__<column>`, and are sparse if any step's are. Copies of the steps
    are fitted, so that one step can serve several groups; reach them as `groups["name"]`.

    >>> from coursekit.preprocessing import RangeScaler
    >>> table = pd.DataFrame({"id": [7, 8], "age": [20, 40]})
    >>> ColumnGroups([("unit", RangeScaler(), ["age"])]).fit_transform(table)
       unit__age
    0        0.0
    1        1.0
    """

    _parts_name = "groups"

    def __init__(self, groups: Sequence[tuple[str, Any, Columns]], rest: str = "drop") -> None:
        self.groups, self.rest = groups, rest

    def fit(self, X: Data, y: Data = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Data, y: Data = None) -> Data:
        self._check_parts(("name", "step", "columns"), words=["drop"])
        check_choice(self.rest, "rest", ["drop", "keep"])
        table = self._training_table(X)
        groups, used = {}, set[Hashable]()
        for name, step, columns in self.groups:
            names = choose_columns(table, columns)
            used.update(names)
            if names and not (isinstance(step, str) and step == "drop"):
                groups[name] = clone(step), columns if isinstance(columns, str) else names
        if self.rest == "keep" and (rest := [name for name in table if name not in used]):
            groups["rest"] = None, rest
        if not groups:
            raise ValueError("No group has any columns, so nothing is left of the table")
        blocks = {
            name: table[columns] if is_off(step) else fit_transform(step, table[columns], y)
            for name, (step, columns) in groups.items()
        }
        self.groups_ = groups
        self._labels = {name: _labels(groups[name][0], block) for name, block in blocks.items()}
        return self._join(X, table.index, blocks)

    def transform(self, X: Data) -> Data:
        self._require_fit()
        by_name = self._columns and isinstance(X, pd.DataFrame)  # unused columns may be absent
        table = X if by_name else self._query_table(X)
        blocks = {}
        for name, (step, columns) in self.groups_.items():
            choose_columns(table, columns)
            blocks[name] = table[columns] if is_off(step) else step.transform(table[columns])
        return self._join(X, table.index, blocks)

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        self._require_fit()
        names = [f"{name}__{label}" for name, labels in self._labels.items() for label in labels]
        return np.array(names, dtype=object)

    def __getitem__(self, name: str) -> Any:
        self._require_fit()
        return self.groups_[name][0]

    def _join(self, X: Data, index: pd.Index, blocks: dict[str, Data]) -> Data:
        for name, block in blocks.items():
            if block.shape[0] != len(index):
                raise ValueError(f"The step {name!r} made {block.shape[0]} rows of {len(index)}")
        if any(map(is_sparse, blocks.values())):
            from scipy.sparse import csr_array, hstack

            matrices = [
                block if is_sparse(block) else as_matrix(pd.DataFrame(block), f"The group {name!r}")
                for name, block in blocks.items()
            ]
            return hstack([csr_array(matrix) for matrix in matrices], format="csr")
        tables = [pd.DataFrame(block).set_axis(index) for block in blocks.values()]
        return like(X, pd.concat(tables, axis=1).set_axis(self.get_feature_names_out(), axis=1))


class FunctionStep(Transformer):
    """A step that applies a function to the table, for features that you work out yourself.

    It learns nothing, so the function must treat each row alone: no means, ranks or counts.

    >>> FunctionStep(np.sqrt).fit_transform([[4, 9]])
    array([[2., 3.]])
    """

    _accepts_sparse = _accepts_missing = True

    def __init__(self, function: Callable[[Data], Data]) -> None:
        self.function = function

    def fit(self, X: Data, y: Data = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Data, y: Data = None) -> Data:
        result = self.transform(X)
        self._names = list(result.columns) if hasattr(result, "columns") else None
        self._width = np.shape(result)[1:]
        return result

    def transform(self, X: Data) -> Data:
        return self.function(X.copy() if hasattr(X, "copy") else X)  # it may write into its table

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        self._require_fit()
        if self._names is not None:
            return np.array(self._names, dtype=object)
        return np.array([f"x{j}" for j in range(*self._width or [1])], dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_width")


def _labels(step: Any, block: Data) -> list[Hashable]:
    if isinstance(block, pd.DataFrame | pd.Series):
        return list(pd.DataFrame(block))
    try:
        return list(step.get_feature_names_out())
    except AttributeError:  # it, or a step inside it, does not name its columns
        return list(range(block.shape[1] if block.ndim == 2 else 1))
