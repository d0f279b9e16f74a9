"""Settings, learned state and columns: what every estimator has."""

import copy
import inspect
from typing import Any, Self

import numpy as np

from coursekit.base.errors import not_fitted
from coursekit.base.wrapping import all_or_nothing, learned_names, with_chosen_output
from coursekit.validation import Array, Data, Matrix, as_matrix, check_choice

WRAPPED = [
    (all_or_nothing, ["fit", "fit_transform", "fit_predict"]),
    (with_chosen_output, ["transform", "fit_transform"]),
]


class Estimator:
    """Anything that learns from data."""

    _estimator_type: str | None = None
    _accepts_sparse = _accepts_missing = _accepts_text = False
    _needs_non_negative = _needs_y = _two_classes_only = False
    _takes_a_table = True  # not documents, scores, ids or a graph
    _fit_failed = False
    _columns: list[Any] | None = None

    def __init_subclass__(cls) -> None:
        for wrap, names in WRAPPED:
            for name in names:
                if inspect.isfunction(vars(cls).get(name)):
                    setattr(cls, name, wrap(vars(cls)[name]))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments; with `deep`, also those of parts, as `part__name`."""
        params = {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}
        if deep:
            for name, part in list(params.items()):
                if is_estimator(part):
                    params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change arguments, by the names that `get_params` gives."""
        known = self.get_params(deep=False)
        for key in sorted(params, key=lambda key: "__" in key):  # a part before its settings
            name, _, inner = key.partition("__")
            if name not in known:
                raise ValueError(
                    f"{type(self).__name__} has no parameter {name!r}; "
                    f"it has {', '.join(known) or 'none'}"
                )
            if inner:
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                setattr(self, name, params[key])
        return self

    def set_output(self, *, transform: str | None = None) -> Self:
        """With "pandas", `transform` gives a DataFrame of named columns. "default" undoes that."""
        if transform is not None:
            check_choice(transform, "transform", ["default", "pandas"])
            self._sklearn_output_config = {"transform": transform}  # both libraries' clones keep it
        return self

    @property
    def feature_names_in_(self) -> Array:
        """The names of the training columns, if they had names."""
        names = self._columns if self.__sklearn_is_fitted__() else None
        if not names or not all(isinstance(name, str) for name in names):
            raise AttributeError(f"This {type(self).__name__} has not learned from named columns")
        return np.array(names, dtype=object)

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params(deep=False).items()
            if repr(value) != repr(defaults[name].default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return bool(learned_names(self))

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # only scikit-learn calls this

        kind, many = self._estimator_type, not self._two_classes_only
        inputs = utils.InputTags(
            two_d_array=self._takes_a_table,
            sparse=self._accepts_sparse or self._takes_a_table,  # if need be, it is made dense
            allow_nan=self._accepts_missing,
            string=self._accepts_text,
            positive_only=self._needs_non_negative,
        )
        if is_estimator(model := getattr(self, "model", None)):  # it takes what its model takes
            inner = utils.get_tags(model)
            inputs = inner.input_tags if self._takes_a_table else inputs
            many = many and getattr(inner.classifier_tags, "multi_class", True)
        return utils.Tags(
            estimator_type=kind,
            target_tags=utils.TargetTags(self._needs_y or kind in ("classifier", "regressor")),
            classifier_tags=utils.ClassifierTags(multi_class=many)
            if kind == "classifier"
            else None,
            regressor_tags=utils.RegressorTags() if kind == "regressor" else None,
            transformer_tags=utils.TransformerTags() if hasattr(self, "transform") else None,
            input_tags=inputs,
        )

    def _require_fit(self) -> None:
        if self._fit_failed or not self.__sklearn_is_fitted__():
            why = ": its last fit did not finish" * self._fit_failed
            raise not_fitted(f"This {type(self).__name__} has not learned yet{why}; call fit first")

    def _training_matrix(self, X: Data) -> Matrix:
        """Check X at the start of `fit`, and remember its columns."""
        matrix = self._as_matrix(X)
        self._note_columns(X if hasattr(X, "columns") else matrix)
        return matrix

    def _query_matrix(self, X: Data) -> Matrix:
        """Check X at the start of `predict` or `transform`. Named columns may be in any order."""
        matrix = self._as_matrix(self._in_training_order(X))
        self._check_width(matrix.shape[1])
        return matrix

    def _as_matrix(self, X: Data) -> Matrix:
        matrix = as_matrix(X, sparse=self._accepts_sparse, missing=self._accepts_missing)
        if self._needs_non_negative and matrix.min() < 0:
            raise ValueError(
                f"Negative values in data: {type(self).__name__} takes counts or amounts of 0 or "
                f"more, but X has {matrix.min():g}"
            )
        return matrix

    def _note_columns(self, X: Data) -> None:
        """All that an estimator needs, if it passes X on to a model untouched."""
        self._columns = list(X.columns) if hasattr(X, "columns") else None
        shape = X.shape if hasattr(X, "shape") else np.asarray(X, dtype=object).shape
        if len(shape) == 2:
            self.n_features_in_ = shape[1]

    def _in_training_order(self, X: Data) -> Data:
        self._require_fit()
        if not self._columns or not hasattr(X, "columns") or list(X.columns) == self._columns:
            return X
        if absent := [name for name in self._columns if name not in X.columns]:
            raise ValueError(f"X lacks the column {absent[0]!r}, which it had in fit")
        return X[self._columns]

    def _check_width(self, width: int) -> None:
        if width != self.n_features_in_:
            raise ValueError(
                f"X has {width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input: the columns that it had in fit"
            )

    def _names_in(self, input_features: Data = None) -> list[str]:
        """For `get_feature_names_out`: the training columns' names, or else x0, x1, …"""
        self._require_fit()
        own = getattr(self, "feature_names_in_", None)
        if input_features is None:
            return list(map(str, self._columns or [f"x{j}" for j in range(self.n_features_in_)]))
        if own is not None and list(input_features) != list(own):
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(input_features) != self.n_features_in_:
            raise ValueError(f"input_features should have length equal to {self.n_features_in_}")
        return list(map(str, input_features))

    def _numbered_names(self, count: int, input_features: Data = None) -> Array:
        """For `get_feature_names_out`, where the results have no names: pca0, pca1, …"""
        self._names_in(input_features)
        return np.array([f"{type(self).__name__.lower()}{j}" for j in range(count)], dtype=object)


def clone(original: Any) -> Any:
    """An estimator with the same settings that has learned nothing: ours or scikit-learn's."""
    if hasattr(original, "__sklearn_clone__") and is_estimator(original):
        return original.__sklearn_clone__()
    if is_estimator(original):
        fresh = type(original)(**clone(original.get_params(deep=False)))
        if hasattr(original, "_sklearn_output_config"):
            fresh._sklearn_output_config = dict(original._sklearn_output_config)
        return fresh
    if type(original) in (list, tuple):
        return type(original)(clone(part) for part in original)
    if type(original) is dict:
        return type(original)({name: clone(part) for name, part in original.items()})
    return copy.deepcopy(original)


def is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)
