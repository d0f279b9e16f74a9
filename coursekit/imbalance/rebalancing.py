"""Changing the balance of the classes, and what that does to precision."""

from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, clone
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_labels,
    as_probabilities,
    check_between,
    check_positive,
    same_length,
    take_rows,
    two_classes,
)


def undersample(y: Data, ratio: float = 1.0, *, seed: Seed = 0) -> Array:
    """Row numbers, in order: all of the rarer class, and `ratio` times as many of the other.

    No row is repeated, so if the common class is too small, all of it is kept.

    >>> len(undersample([1, 1, 0, 0, 0, 0, 0, 0, 0], ratio=2))
    6
    """
    _, is_second = two_classes(y)
    rare, common = sorted([np.flatnonzero(is_second), np.flatnonzero(~is_second)], key=len)
    wanted = max(1, round(check_positive(ratio, "ratio") * len(rare)))
    kept = np.random.default_rng(seed).permutation(common)[:wanted]
    return np.sort(np.concatenate([rare, kept]))


def balanced_weights(y: Data) -> Array:
    """A weight per row that gives every class the same total, and has mean 1.

    >>> balanced_weights([1, 0, 0, 0, 0])
    array([2.5  , 0.625, 0.625, 0.625, 0.625])
    """
    _, class_of, sizes = np.unique(as_labels(y), return_inverse=True, return_counts=True)
    # weight = n / (number of classes × size of the row's class)
    return len(class_of) / (len(sizes) * sizes[class_of])


def precision_at_base_rate(recall: Data, false_positive_rate: Data, base_rate: float) -> Any:
    """The precision of a classifier in a population with this share of positives.

    Recall and the false-positive rate are each measured within one class, so they carry over
    from a test set with any balance. They may be numbers or whole curves. Where both are 0,
    nothing is called positive and the result is NaN.

    >>> round(precision_at_base_rate(0.9, 0.1, base_rate=0.01), 3)
    0.083
    """
    check_between(base_rate, "base_rate", 0, 1)
    tpr = as_probabilities(np.atleast_1d(recall), "recall")
    fpr = as_probabilities(np.atleast_1d(false_positive_rate), "false_positive_rate")
    same_length(recall=tpr, false_positive_rate=fpr)
    # precision = π tpr / (π tpr + (1 − π) fpr)
    with np.errstate(invalid="ignore"):
        precision = base_rate * tpr / (base_rate * tpr + (1 - base_rate) * fpr)
    return precision if np.ndim(recall) else precision.item()


class Undersampled(Classifier):
    """Any classifier, trained on `undersample(y, ratio)`.

    Inside cross-validation only the training folds are thinned, so the test folds keep the true
    base rate. Probabilities are those of the thinned data: `calibration.correct_base_rate` takes
    them from `sample_rate_` back to `base_rate_`, the shares of `classes_[1]`.
    """

    _accepts_sparse = _accepts_missing = True  # the model decides

    def __init__(self, model: Any, ratio: float = 1.0, *, seed: Seed = 0) -> None:
        self.model = model
        self.ratio = ratio
        self.seed = seed

    def fit(self, X: Data, y: Data) -> Self:
        same_length(X=X, y=y)
        rows, labels = undersample(y, self.ratio, seed=self.seed), as_labels(y)
        self.model_ = clone(self.model).fit(take_rows(X, rows), labels[rows])
        self.classes_, is_second = two_classes(labels)
        self.rows_ = rows
        self.base_rate_, self.sample_rate_ = float(is_second.mean()), float(is_second[rows].mean())
        return self

    def predict(self, X: Data) -> Array:
        self._require_fit()
        return self.model_.predict(X)

    def __getattr__(self, name: str) -> Any:
        """Offer `decision_function` and `predict_proba` exactly when the model has them."""
        if name not in ("decision_function", "predict_proba") or not hasattr(self.model, name):
            raise AttributeError(f"Undersampled has no attribute {name!r}")

        def delegated(X: Data) -> Array:
            self._require_fit()
            return getattr(self.model_, name)(X)

        delegated.__name__ = name  # scikit-learn's scorers go by it
        return delegated
