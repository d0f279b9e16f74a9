"""Classifiers, regressors and transformers, and what can be asked of any of them."""

from typing import Any, Self

import numpy as np

from coursekit.base.estimator import Estimator
from coursekit.validation import Array, Data, as_vector, labels_agree, same_length


class Classifier(Estimator):
    """Predicts one of `classes_`. With two, scores are for `classes_[1]`, the later in order."""

    _estimator_type = "classifier"
    classes_: Array

    def predict(self, X: Data) -> Array:
        """The class with the highest score or probability; of equals, the first in order."""
        scores = model_scores(self, X)  # the largest probability is never tiny
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]

    def score(self, X: Data, y: Data) -> float:
        """Accuracy."""
        same_length(X=X, y=y)
        return float(np.mean(labels_agree(y, self.predict(X))))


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


def model_scores(model: Any, X: Data, *, centred: bool = True) -> Array:
    """Any classifier's scores: its `decision_function`, or else its probabilities less ½.

    Two classes give one score a row, above 0 for the later class. More give a column for each.
    To rank or calibrate, use `centred=False`: taking ½ away would tie all tiny probabilities.
    """
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(X))
    if hasattr(model, "predict_proba"):
        p = np.asarray(model.predict_proba(X))
        return (p[:, 1] if p.shape[1] == 2 else p) - 0.5 * centred
    raise ValueError(f"{type(model).__name__} has neither decision_function nor predict_proba")


def estimator_type(model: Any) -> str | None:
    """Whether it is a "classifier" or a "regressor", for our estimators and scikit-learn's."""
    if type(model).__module__.startswith("coursekit") or not hasattr(model, "__sklearn_tags__"):
        return getattr(model, "_estimator_type", None)
    return getattr(model, "_estimator_type", None) or model.__sklearn_tags__().estimator_type
