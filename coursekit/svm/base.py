"""What the linear and the kernel SVM share."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from coursekit.base import Classifier
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_weights,
    check_positive,
    same_length,
    two_classes,
)

ClassWeight: TypeAlias = Mapping[Any, float] | str | None


class MarginClassifier(Classifier):
    """Two classes, told apart by the sign of a score."""

    _accepts_sparse = True
    C: float
    class_weight: ClassWeight

    def decision_function(self, X: Data) -> Array:
        raise NotImplementedError

    def predict(self, X: Data) -> Array:
        """`classes_[1]` where the score is at least 0, and otherwise `classes_[0]`."""
        positive = self.decision_function(X) >= 0
        return self.classes_[positive.astype(int)]

    def _problem(self, X: Data, y: Data, sample_weight: Data) -> tuple[Matrix, Array, Array]:
        """X, the labels as −1 and +1, and each row's own C."""
        C = check_positive(self.C, "C")
        X = self._training_matrix(X)
        self.classes_, positive = two_classes(y)
        weights = as_weights(sample_weight, same_length(X=X, y=positive))
        totals = np.bincount(positive, weights)
        if totals.min() == 0:
            raise ValueError("sample_weight is zero for every row of one class")
        weights = weights * self._class_weights(totals)[positive.astype(int)]
        return X, np.where(positive, 1.0, -1.0), C * weights

    def _class_weights(self, totals: Array) -> Array:
        chosen, labels = self.class_weight, self.classes_.tolist()
        if chosen is None:
            return np.ones(2)
        if isinstance(chosen, str) and chosen == "balanced":
            return totals.mean() / totals
        if not isinstance(chosen, Mapping) or not set(chosen) <= set(labels):
            raise ValueError(
                f"class_weight must be None, 'balanced' or a dict whose keys are among the "
                f"labels {labels}, not {chosen!r}"
            )
        return np.array([check_positive(chosen.get(c, 1), "A class weight") for c in labels])
