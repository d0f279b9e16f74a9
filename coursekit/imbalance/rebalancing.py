"""Changing the balance of the classes, and what that does to precision."""

from collections import Counter
from typing import Any, Self

import numpy as np

from coursekit.base import Classifier
from coursekit.base.delegation import Forwarding
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_classes,
    as_labels,
    as_probabilities,
    check_between,
    check_positive,
    checked,
    same_length,
    take_rows,
    two_classes,
)


def _check_undersample(y: Data, ratio: float) -> dict[str, Any]:
    """y becomes True for the later of its two classes."""
    return {"y": two_classes(y)[1], "ratio": min(check_positive(ratio, "ratio"), same_length(y=y))}


def _check_classes(y: Data) -> dict[str, Any]:
    return {"y": as_classes(y)[1].tolist()}


@checked(_check_undersample)
def undersample(y: Data, ratio: float = 1.0, *, seed: Seed = 0) -> Array:
    """Row numbers, in order: all of the rarer class, and `ratio` times as many of the other.

    No row is repeated, so if the common class is too small, all of it is kept.

    >>> len(undersample([1, 1, 0, 0, 0, 0, 0, 0, 0], ratio=2))
    6
    """
    rare, common = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
    if len(rare) > len(common):
        rare, common = common, rare
    wanted = max(1, round(ratio * len(rare)))
    kept = np.random.default_rng(seed).permutation(common)[:wanted]
    return np.sort(np.concatenate([rare, kept]))


@checked(_check_classes)
def balanced_weights(y: Data) -> Array:
    """A weight per row that gives every class the same total, and has mean 1.

    >>> balanced_weights([1, 0, 0, 0, 0])
    array([2.5  , 0.625, 0.625, 0.625, 0.625])
    """
    size: Counter[Any] = Counter(y)
    # weight = n / (number of classes × size of the row's class)
    return np.array([len(y) / (len(size) * size[label]) for label in y])


def precision_at_base_rate(recall: Data, false_positive_rate: Data, base_rate: float) -> Any:
    """The precision of a classifier in a population with this share of positives.

    Recall and the false-positive rate are each measured within one class, so they carry over
    from a test set with any balance. They may be numbers or whole curves. Where both are 0,
    nothing is called positive and the result is NaN.

    >>> round(precision_at_base_rate(0.9, 0.1, base_rate=0.01), 3)
    0.083
    """
    base_rate = check_between(base_rate, "base_rate", 0, 1)
    tpr = as_probabilities(np.atleast_1d(recall), "recall")
    fpr = as_probabilities(np.atleast_1d(false_positive_rate), "false_positive_rate")
    same_length(recall=tpr, false_positive_rate=fpr)
    # precision = π tpr / (π tpr + (1 − π) fpr)
    with np.errstate(invalid="ignore"):
        precision = base_rate * tpr / (base_rate * tpr + (1 - base_rate) * fpr)
    return precision if np.ndim(recall) else precision.item()


class Undersampled(Forwarding, Classifier):
    """Any classifier, trained on `undersample(y, ratio)`.

    Inside cross-validation only the training folds are thinned, so the test folds keep the true
    base rate. Probabilities are those of the thinned data: `calibration.correct_base_rate` takes
    them from `sample_rate_` back to `base_rate_`, the shares of `classes_[1]`.
    """

    _two_classes_only = True

    def __init__(self, model: Any, ratio: float = 1.0, *, seed: Seed = 0) -> None:
        self.model = model
        self.ratio = ratio
        self.seed = seed

    def fit(self, X: Data, y: Data) -> Self:
        same_length(X=X, y=y)
        rows, labels = undersample(y, self.ratio, seed=self.seed), as_labels(y)
        self.model_ = self._new_model().fit(take_rows(X, rows), labels[rows])
        self._note_columns(X)
        _, is_second = two_classes(labels)
        self.rows_ = rows
        self.base_rate_, self.sample_rate_ = float(is_second.mean()), float(is_second[rows].mean())
        return self
