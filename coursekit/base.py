"""The estimator protocol. It is scikit-learn's, so that the two libraries' parts can be mixed.

A constructor only stores its arguments, `fit` returns self, and learned names end in `_`.
"""

import copy
import inspect
from typing import Any, Self

import numpy as np

from coursekit.validation import Array, Data, Matrix, as_labels, as_matrix, as_vector, same_length


class ConvergenceWarning(UserWarning):
    """An iterative method stopped before it reached its answer."""


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before `fit`."""


class Estimator:
    """Anything that learns from data."""

    _estimator_type: str | None = None
    _accepts_sparse = False
    _accepts_missing = False

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments; with `deep`, also those of parts, as `part__name`."""
        params = {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}
        if deep:
            for name, part in list(params.items()):
                if _is_estimator(part):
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

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params(deep=False).items()
            if repr(value) != repr(defaults[name].default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") and not name.startswith("_") for name in vars(self))

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # only scikit-learn calls this

        kind = self._estimator_type
        return utils.Tags(
            estimator_type=kind,
            target_tags=utils.TargetTags(required=kind in ("classifier", "regressor")),
            classifier_tags=utils.ClassifierTags() if kind == "classifier" else None,
            regressor_tags=utils.RegressorTags() if kind == "regressor" else None,
            transformer_tags=utils.TransformerTags() if hasattr(self, "transform") else None,
            input_tags=utils.InputTags(
                sparse=self._accepts_sparse, allow_nan=self._accepts_missing
            ),
        )

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} has not learned yet; call fit first")

    def _training_matrix(self, X: Data) -> Matrix:
        """Check X at the start of `fit`, and remember its columns."""
        matrix = as_matrix(X, sparse=self._accepts_sparse, missing=self._accepts_missing)
        self.n_features_in_ = matrix.shape[1]
        self._columns = list(X.columns) if hasattr(X, "columns") else None
        return matrix

    def _query_matrix(self, X: Data) -> Matrix:
        """Check X at the start of `predict` or `transform`. Named columns may be in any order."""
        self._require_fit()
        if self._columns and hasattr(X, "columns") and list(X.columns) != self._columns:
            if absent := [name for name in self._columns if name not in X.columns]:
                raise ValueError(f"X lacks the column {absent[0]!r}, which it had in fit")
            X = X[self._columns]
        matrix = as_matrix(X, sparse=self._accepts_sparse, missing=self._accepts_missing)
        if matrix.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {matrix.shape[1]} columns, but this {type(self).__name__} "
                f"learned from {self.n_features_in_}"
            )
        return matrix


class Classifier(Estimator):
    """Predicts one of `classes_`. With two, scores are for `classes_[1]`, the later in order."""

    _estimator_type = "classifier"
    classes_: Array

    def predict(self, X: Data) -> Array:
        raise NotImplementedError

    def score(self, X: Data, y: Data) -> float:
        """Accuracy."""
        same_length(X=X, y=y)
        return float(np.mean(self.predict(X) == as_labels(y)))


class Regressor(Estimator):
    """Predicts a number."""

    _estimator_type = "regressor"

    def predict(self, X: Data) -> Array:
        raise NotImplementedError

    def score(self, X: Data, y: Data) -> float:
        """R² = 1 − SSE / (SSE of the mean). For a constant y it is 1 if exact, and otherwise 0."""
        same_length(X=X, y=y)
        y = as_vector(y)
        sse, spread = np.sum((y - self.predict(X)) ** 2), np.sum((y - y.mean()) ** 2)
        return float(1 - sse / spread) if spread > 0 else float(sse == 0)


class Transformer(Estimator):
    """Learns from training rows how to recode any rows."""

    def fit(self, X: Data, y: Data = None) -> Self:
        raise NotImplementedError

    def transform(self, X: Data) -> Data:
        raise NotImplementedError

    def fit_transform(self, X: Data, y: Data = None) -> Data:
        return self.fit(X, y).transform(X)


def clone(original: Any) -> Any:
    """An estimator with the same settings that has learned nothing: ours or scikit-learn's."""
    if hasattr(original, "__sklearn_clone__") and _is_estimator(original):
        return original.__sklearn_clone__()
    if _is_estimator(original):
        return type(original)(**clone(original.get_params(deep=False)))
    if type(original) in (list, tuple):
        return type(original)(clone(part) for part in original)
    if type(original) is dict:
        return type(original)({name: clone(part) for name, part in original.items()})
    return copy.deepcopy(original)


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)
