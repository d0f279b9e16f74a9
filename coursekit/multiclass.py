"""Many classes, or many labels at once, from a classifier that knows only two."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, clone, model_scores
from coursekit.base.delegation import positive_probability
from coursekit.progress import track
from coursekit.validation import (
    UNKNOWN,
    Array,
    Data,
    as_matrix,
    find_keys,
    is_sparse,
    same_length,
    several_classes,
)


class OneVsRest(Classifier):
    """A copy of `model` for each class, trained to tell that class from all the others.

    With one label per row, `predict` gives the class whose copy scores highest. Two classes need
    only one copy, and a tie goes to the later. If y is an n × L table of 0s and 1s, a row may have
    any number of labels: each copy decides its own, and `predict` gives such a table. X goes to the
    copies untouched, so `model` may be a pipeline that starts from raw text.

    >>> from coursekit.text import MultinomialNB
    >>> X = [[3, 0, 0], [0, 3, 0], [0, 0, 3]]
    >>> OneVsRest(MultinomialNB()).fit(X, ["a", "b", "c"]).predict([[0, 2, 1]]).tolist()
    ['b']
    """

    def __init__(self, model: Any, *, progress: bool = False) -> None:
        self.model = model
        self.progress = progress

    def fit(self, X: Data, y: Data) -> Self:
        same_length(X=X, y=y)
        self._note_columns(X)
        multilabel = is_sparse(y) or np.asarray(y).shape[1:] > (1,)
        classes, targets = _label_columns(y) if multilabel else _class_columns(y)
        self.models_ = [
            clone(self.model).fit(X, target) if np.ptp(target) else _Constant(target[0])
            for target in track(targets.T, "One against the rest", show=self.progress)
        ]
        self.classes_, self.multilabel_ = classes, multilabel
        self._labels_are_named = hasattr(y, "columns")
        return self

    def decision_function(self, X: Data) -> Array:
        """A column of scores per class, above 0 for "yes". Two classes give a single vector."""
        self._require_fit()
        scores = np.column_stack([model_scores(model, X) for model in self.models_])
        return scores[:, 0] if len(self.models_) == 1 and not self.multilabel_ else scores

    def predict(self, X: Data) -> Array:
        self._require_fit()
        if self.multilabel_ or len(self.models_) == 1:
            says_yes = (self.decision_function(X) >= 0).astype(int)
            return says_yes if self.multilabel_ else self.classes_[says_yes]
        scores = [model_scores(model, X, centred=False) for model in self.models_]
        return self.classes_[np.argmax(scores, axis=0)]

    @property
    def predict_proba(self) -> Callable[[Data], Array]:
        """Each copy's probability. Classes exclude each other, so their rows are scaled to 1."""
        if not hasattr(self.model, "predict_proba"):
            raise AttributeError(f"{self.model!r} has no predict_proba; calibrate it first")

        def predict_proba(X: Data) -> Array:
            self._require_fit()
            p = np.column_stack([positive_probability(model, X) for model in self.models_])
            if self.multilabel_:
                return p
            if len(self.models_) == 1:
                return np.column_stack([1 - p, p])
            p[p.sum(axis=1) == 0] = 1  # every copy is certain that the row is not its own
            return p / p.sum(axis=1, keepdims=True)

        return predict_proba

    def score(self, X: Data, y: Data) -> float:
        """Accuracy. With many labels, a row counts only if all of them are right."""
        self._require_fit()
        if not self.multilabel_:
            return super().score(X, y)
        same_length(X=X, y=y)
        names, table = _label_columns(y)
        if len(names) != len(self.classes_):
            raise ValueError(f"y has {len(names)} labels, but it had {len(self.classes_)} in fit")
        if self._labels_are_named and hasattr(y, "columns"):
            if UNKNOWN in (places := find_keys(self.classes_, names)):
                raise ValueError(f"y must have the columns {self.classes_.tolist()}, as in fit")
            table = table[:, places]
        return float((self.predict(X) == table).all(axis=1).mean())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = tags.classifier_tags.multi_label = True
        return tags


class _Constant:
    """Stands in for the copy of a label that no training row has, or that all have."""

    def __init__(self, answer: int) -> None:
        self.answer = answer

    def predict_proba(self, X: Data) -> Array:
        return np.tile([1.0 - self.answer, self.answer], (same_length(X=X), 1))


def _class_columns(y: Data) -> tuple[Array, Array]:
    classes, labels = several_classes(y)
    wanted = [1] if len(classes) == 2 else range(len(classes))
    return classes, (labels[:, None] == wanted).astype(int)


def _label_columns(y: Data) -> tuple[Array, Array]:
    table = as_matrix(y, "y")
    if not np.isin(table, (0, 1)).all():
        raise ValueError("y has a column per label, so it must hold only 0s and 1s")
    return np.asarray(getattr(y, "columns", range(table.shape[1]))), table.astype(int)
