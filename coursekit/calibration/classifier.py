"""A classifier whose probabilities are learned from held-out scores."""

from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, is_estimator, model_scores
from coursekit.base.delegation import Wrapper
from coursekit.calibration.isotonic import IsotonicCalibrator
from coursekit.calibration.platt import PlattCalibrator
from coursekit.folds import stratified_k_fold
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_labels,
    check_choice,
    same_length,
    several_classes,
    take_rows,
)

CALIBRATORS = {"platt": PlattCalibrator, "isotonic": IsotonicCalibrator}


class CalibratedClassifier(Wrapper, Classifier):
    """Any classifier, with probabilities learned from scores on rows it had not seen.

    Each of k stratified folds is scored by a model trained on the others. A calibrator ("platt"
    or "isotonic") learns from all those scores; then `model_` learns from all the rows. With more
    than two classes, `calibrators_` has one for each class against the rest, and their
    probabilities are scaled to sum to 1.
    """

    def __init__(self, model: Any, method: str = "platt", *, k: int = 5, seed: Seed = 0) -> None:
        self.model = model
        self.method = method
        self.k = k
        self.seed = seed

    def fit(self, X: Data, y: Data) -> Self:
        check_choice(self.method, "method", CALIBRATORS)
        y = as_labels(y)
        self.classes_, index = several_classes(y)
        n, counts = same_length(X=X, y=y), np.bincount(index)
        self.model_ = self._new_model().fit(X, y)
        self._note_columns(X)
        if counts.min() < 2:
            raise ValueError(
                "y needs two rows of each class, so that one can be held out, but has only one "
                f"of {self.classes_[counts.argmin()].item()!r}"
            )
        scored = [1] if len(counts) == 2 else range(len(counts))
        held_out = np.empty((len(scored), n))
        for train, test in stratified_k_fold(y, self.k, seed=self.seed):
            model = self._new_model().fit(take_rows(X, train), y[train])
            held_out[:, test] = self._scores(model, take_rows(X, test))
        calibrator = CALIBRATORS[self.method]
        self.calibrators_ = [calibrator().fit(f, index == j) for j, f in zip(scored, held_out)]
        return self

    def predict_proba(self, X: Data) -> Array:
        """A column for each of `classes_`."""
        self._require_fit()
        scores = self._scores(self.model_, X)
        p = np.column_stack([each.predict(f) for each, f in zip(self.calibrators_, scores)])
        if p.shape[1] == 1:
            return np.hstack([1 - p, p])
        p[~p.any(axis=1)] = 1  # every calibrator says "not mine", so none is favoured
        return p / p.sum(axis=1, keepdims=True)

    def predict(self, X: Data) -> Array:
        """The most probable class. Of two, a probability of exactly ½ counts as positive."""
        p = self.predict_proba(X)
        return self.classes_[(p[:, 1] >= 0.5).astype(int) if p.shape[1] == 2 else p.argmax(axis=1)]

    def _scores(self, model: Any, X: Data) -> Array:
        """A row of scores for each calibrator."""
        if len(self.classes_) > 2 and "ovo" in _shapes_of_scores(model):
            raise ValueError('The model scores pairs of classes; set decision_function_shape="ovr"')
        return np.atleast_2d(model_scores(model, X, centred=False).T)


def _shapes_of_scores(model: Any) -> list[Any]:
    """With three classes, scikit-learn's scores for pairs look like scores for classes."""
    settings = model.get_params() if is_estimator(model) else {}
    return [value for name, value in settings.items() if name.endswith("decision_function_shape")]
