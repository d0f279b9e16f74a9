"""Different steps for different columns."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from coursekit.base import Transformer, clone
from coursekit.pipeline.parts import (
    Composite,
    fit_transform,
    is_off,
    pass_on_output,
    settles,
    tags_of,
)
from coursekit.preprocessing.encoding import Encoder
from coursekit.preprocessing.steps import TableTransformer
from coursekit.preprocessing.tables import (
    Columns,
    Kind,
    as_table,
    choose_columns,
    like,
    read_as,
    refuse_absent,
)
from coursekit.validation import Array, Data, as_matrix, check_choice, is_sparse, same_length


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
        pass_on_output(self, [step for step, _ in groups.values()])
        raw, blocks = as_table(X), {}
        for name, (step, columns) in groups.items():
            part = self._part(raw, step, columns)
            blocks[name] = part if is_off(step) else fit_transform(step, part, y)
        self.groups_ = groups
        self._labels = {name: _labels(groups[name][0], block) for name, block in blocks.items()}
        return self._join(X, table.index, blocks)

    def transform(self, X: Data) -> Data:
        self._require_fit()
        by_name = self._columns and isinstance(X, pd.DataFrame)  # unused columns may be absent
        table = X if by_name else self._with_training_names(X)
        blocks = {}
        for name, (step, columns) in self.groups_.items():
            part = self._part(table, step, columns)
            blocks[name] = part if is_off(step) else step.transform(part)
        return self._join(X, table.index, blocks)

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        self._names_in(input_features)
        names = [f"{name}__{label}" for name, labels in self._labels.items() for label in labels]
        return np.array(names, dtype=object)

    def __getitem__(self, name: str) -> Any:
        self._require_fit()
        return self.groups_[name][0]

    def __sklearn_tags__(self) -> Any:
        """It takes what all its steps take. They get a sparse table as a dense one."""
        tags = super().__sklearn_tags__()
        theirs = [tags_of(step) for step in self._steps_in_use()]
        tags.input_tags.allow_nan = all(each.input_tags.allow_nan for each in theirs)
        tags.input_tags.string = all(each.input_tags.string for each in theirs)
        tags.input_tags.categorical = any(each.input_tags.categorical for each in theirs)
        tags.input_tags.positive_only = any(each.input_tags.positive_only for each in theirs)
        tags.target_tags.required = any(each.target_tags.required for each in theirs)
        return tags

    @property
    def _settles(self) -> list[str]:
        steps = [step for _, step, *_ in self._parts() if step != "drop"]
        fills = self.rest == "drop" and all(settles(step, "allow_nan") for step in steps)
        return ["allow_nan"] * fills

    def _steps_in_use(self) -> list[Any]:
        fitted = [step for step, _ in getattr(self, "groups_", {}).values() if not is_off(step)]
        return super()._steps_in_use() + fitted

    def _part(self, table: pd.DataFrame, step: Any, columns: str | list[Hashable]) -> Data:
        """A group's columns, read as in training. An encoder decides for itself what is a code."""
        names = [columns] if isinstance(columns, str) else columns
        refuse_absent(table, names)
        kinds = self._kinds
        if isinstance(step, Encoder):
            kinds = {name: kind for name, kind in kinds.items() if kind is Kind.CODES}
        return read_as(as_table(table[names]), kinds)[columns]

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

    _accepts_sparse = _accepts_missing = _accepts_text = True  # the function decides

    def __init__(self, function: Callable[[Data], Data]) -> None:
        self.function = function

    def fit(self, X: Data, y: Data = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Data, y: Data = None) -> Data:
        if same_length(X=X) == 0:
            raise ValueError("X is empty")
        vars(self).pop("n_features_in_", None)  # a list of documents has none
        self._note_columns(X)
        result = self._apply(X)
        self._names = list(pd.DataFrame(result)) if hasattr(result, "iloc") else None
        self._width = np.shape(result)[1:]
        return result

    def transform(self, X: Data) -> Data:
        if self._fit_failed:
            self._require_fit()
        if self._columns and set(getattr(X, "columns", ())) >= set(self._columns):
            X = self._in_training_order(X)
        return self._apply(X)

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        self._require_fit()
        if self._names is not None:
            return np.array(list(map(str, self._names)), dtype=object)
        return np.array([f"x{j}" for j in range(*self._width or [1])], dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_width") and not self._fit_failed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.no_validation = False, True
        return tags

    def _apply(self, X: Data) -> Data:
        return self.function(X.copy() if hasattr(X, "copy") else X)  # it may write into its table


def _labels(step: Any, block: Data) -> list[Hashable]:
    if isinstance(block, pd.DataFrame | pd.Series):
        return list(pd.DataFrame(block))
    try:
        return list(step.get_feature_names_out())
    except AttributeError:  # it, or a step inside it, does not name its columns
        return list(range(block.shape[1] if block.ndim == 2 else 1))
