"""What the linear and the kernel SVM share: labels, weights, and one machine for each class."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from coursekit.base import Classifier
from coursekit.numerics import with_values
from coursekit.validation import (
    UNKNOWN,
    Array,
    Data,
    Matrix,
    as_labels,
    as_weights,
    check_magnitude,
    check_positive,
    find_keys,
    is_sparse,
    same_length,
    several_classes,
)

ClassWeight: TypeAlias = Mapping[Any, float] | str | None
FAR = 100  # a column is far from 0 if it is this many times its own range away


class Problem(NamedTuple):
    """The training rows that have some weight."""

    X: Matrix
    labels: Array  # 0, 1, 2, …
    C: Array  # for each row, with its class's weight
    weights: Array
    kept: Array  # for each row that was given, whether it is here


class MarginClassifier(Classifier):
    """Two classes are told apart by the sign of a score. Of more, each has a score of its own."""

    _accepts_sparse = True
    C: float
    class_weight: ClassWeight

    def decision_function(self, X: Data) -> Array:
        raise NotImplementedError

    def predict(self, X: Data) -> Array:
        """The class with the highest score. Of two, `classes_[1]` where the score is at least 0."""
        scores = self.decision_function(X)
        return self.classes_[predicted_labels(np.atleast_2d(scores.T))]

    def _problem(self, X: Data, y: Data, sample_weight: Data) -> Problem:
        C = check_positive(self.C, "C")
        X, y = self._training_matrix(X), as_labels(y)
        weights = as_weights(sample_weight, same_length(X=X, y=y))
        if (kept := weights > 0).all():
            self.classes_, labels = several_classes(y)
        else:
            X, weights = X[kept], weights[kept]
            self.classes_, labels = several_classes(y[kept], "y, in the rows of some weight,")
        check_magnitude(X)
        class_weights = self._class_weights(np.bincount(labels, weights), np.unique(y))
        return Problem(X, labels, C * class_weights[labels], weights, kept)

    def _class_weights(self, totals: Array, spelled: Array) -> Array:
        chosen = self.class_weight
        if chosen is None or (isinstance(chosen, Mapping) and not chosen):
            return np.ones(len(totals))
        if isinstance(chosen, str) and chosen == "balanced":
            return totals.mean() / totals
        places = find_keys(list(chosen), spelled) if isinstance(chosen, Mapping) else [UNKNOWN]
        if not isinstance(chosen, Mapping) or UNKNOWN in places or len(set(places)) < len(places):
            raise ValueError(
                f"class_weight must be None, 'balanced' or a dict whose keys are among the "
                f"labels {spelled.tolist()}, once each, not {chosen!r}"
            )
        weights = np.ones(len(spelled))
        weights[places] = [check_positive(weight, "A class weight") for weight in chosen.values()]
        return weights[np.isin(spelled, self.classes_)]

    def _keep_duals(self, alphas: list[Array], histories: list[list[float]], kept: Array) -> None:
        alpha = np.zeros((len(alphas), len(kept)))
        alpha[:, kept] = alphas
        self.alpha_, self.support_ = by_class(alpha), np.flatnonzero(alpha.any(axis=0))
        self.history_ = histories[0] if len(histories) == 1 else histories
        self.n_iter_ = by_class([len(history) for history in histories])


def signs_by_class(labels: Array, n_classes: int) -> Array:
    """Labels of ±1 for each machine: one class against the rest. Two classes need one machine."""
    positive = np.arange(n_classes) if n_classes > 2 else np.array([1])
    return np.where(labels == positive[:, None], 1.0, -1.0)


def predicted_labels(scores: Array) -> Array:
    """0, 1, 2, …, from scores that are … × machines × rows."""
    return (scores[..., 0, :] >= 0).astype(int) if scores.shape[-2] == 1 else scores.argmax(axis=-2)


def by_class(values: Sequence[Any] | Array) -> Any:
    """The only machine's value, or else an array with one for each class."""
    return values[0] if len(values) == 1 else np.array(values)


def far_offsets(X: Matrix) -> Array:
    """What to take from each column so that dot products keep their digits: 0 unless it is far."""
    low, high = X.min(axis=0), X.max(axis=0)
    if is_sparse(X):
        low, high = low.toarray().ravel(), high.toarray().ravel()
    return np.where(np.abs(low) / FAR > high - low, low, 0)


def shifted(X: Matrix, offsets: Array) -> Matrix:
    """X less its `far_offsets`. A far column has no zeros, so a sparse X stays as sparse."""
    if not offsets.any():
        return X
    return with_values(X, X.data - offsets[X.indices]) if is_sparse(X) else X - offsets
