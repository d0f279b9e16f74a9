"""Estimators that are built around another, their `model`, and what they ask of it."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from coursekit.base.estimator import Estimator, clone
from coursekit.validation import Array, Data


def require_probabilities(model: Any) -> None:
    """Refuse a model that has no `predict_proba`."""
    if not hasattr(model, "predict_proba"):
        raise TypeError(f"{model!r} gives no probabilities; calibrate it first")


def positive_probability(model: Any, X: Data) -> Array:
    """For each row, the probability of `classes_[1]`, from a fitted model of two classes."""
    require_probabilities(model)
    p = np.asarray(model.predict_proba(X), dtype=float)
    if p.shape[1] != 2:
        raise ValueError(
            f"A positive class needs a model of two classes, but {model!r} has {p.shape[1]}"
        )
    return p[:, 1]


class Wrapper(Estimator):
    """Trains copies of `model`, and passes X on untouched: so it takes what its model takes."""

    model: Any
    _default_model: Any = None  # what model=None stands for

    def _new_model(self) -> Any:
        return clone(self._default_model if self.model is None else self.model)

    def __sklearn_tags__(self) -> Any:
        explicit = copy.copy(self)
        explicit.model = self._new_model()
        return super(Wrapper, explicit).__sklearn_tags__()


def _if_the_model_has(name: str) -> Any:
    """A method that `hasattr` finds exactly when the model has it, before `fit` as well."""

    def find(self: "Forwarding") -> Callable[[Data], Array]:
        getattr(self._fitted_model() if self.__sklearn_is_fitted__() else self._new_model(), name)

        def method(X: Data) -> Array:
            return getattr(self._fitted_model(), name)(X)

        method.__name__ = name  # scikit-learn's scorers go by it
        return method

    return property(find, doc=f"The model's `{name}`, if it has one.")


class Forwarding(Wrapper):
    """A wrapper that changes only the training. Its answers are those of `model_`."""

    model_: Any
    classes_: Any = property(lambda self: self._fitted_model().classes_)
    predict_proba = _if_the_model_has("predict_proba")
    decision_function = _if_the_model_has("decision_function")

    def predict(self, X: Data) -> Array:
        return self._fitted_model().predict(X)

    def _fitted_model(self) -> Any:
        self._require_fit()
        return self.model_
