"""The confusion matrix, and the summaries that are computed from its four counts."""

from dataclasses import dataclass
from math import inf, nan
from numbers import Integral
from typing import Any

import numpy as np

from coursekit.validation import (
    Array,
    Data,
    as_labels,
    check_positive,
    labels_agree,
    positives,
    same_length,
)


@dataclass(frozen=True, kw_only=True)
class Confusion:
    """Counts of true and false positives and negatives. A summary that would be 0/0 is NaN.

    >>> counts = Confusion(tp=5, fp=45, fn=5, tn=945)
    >>> counts.accuracy, counts.precision, counts.recall, counts.lift
    (0.95, 0.1, 0.5, 10.0)
    """

    tp: int
    fp: int
    fn: int
    tn: int

    def __post_init__(self) -> None:
        for name, count in vars(self).items():  # as Python's own numbers, which cannot overflow
            number = check_positive(count, name, zero=True)
            object.__setattr__(self, name, int(count) if isinstance(count, Integral) else number)

    @property
    def n(self) -> int:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def accuracy(self) -> float:
        return _ratio(self.tp + self.tn, self.n)

    @property
    def precision(self) -> float:
        """Of the examples called positive, the share that are."""
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        """Of the positives, the share that were found: the true-positive rate, or sensitivity."""
        return _ratio(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall, and 0 when no positive was found."""
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def false_positive_rate(self) -> float:
        return _ratio(self.fp, self.fp + self.tn)

    @property
    def false_negative_rate(self) -> float:
        return _ratio(self.fn, self.tp + self.fn)

    @property
    def specificity(self) -> float:
        return _ratio(self.tn, self.fp + self.tn)

    @property
    def base_rate(self) -> float:
        return _ratio(self.tp + self.fn, self.n)

    @property
    def prediction_rate(self) -> float:
        """The share of all examples that were called positive."""
        return _ratio(self.tp + self.fp, self.n)

    @property
    def lift(self) -> float:
        """How many times denser positives are among those called positive than overall."""
        return _ratio(self.precision, self.base_rate)

    @property
    def positive_likelihood_ratio(self) -> float:
        """The factor by which a positive call multiplies the odds of being positive."""
        return _ratio(self.recall, self.false_positive_rate)

    @property
    def negative_likelihood_ratio(self) -> float:
        """The factor by which a negative call multiplies the odds of being positive."""
        return _ratio(self.false_negative_rate, self.specificity)

    @property
    def kappa(self) -> float:
        """Cohen's kappa: accuracy on a scale from 0, for as many calls made at random, to 1."""
        tp, fp, fn, tn = self.tp, self.fp, self.fn, self.tn
        # (accuracy − chance) / (1 − chance), multiplied out, to stay exact for a rare class
        return _ratio(2 * (tp * tn - fn * fp), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))

    def __add__(self, other: "Confusion") -> "Confusion":
        """The pooled counts of two test sets."""
        return Confusion(**{name: n + getattr(other, name) for name, n in vars(self).items()})

    def table(self) -> Any:
        """A DataFrame with a row per actual class and a column per predicted class."""
        import pandas as pd

        return pd.DataFrame(
            [[self.tp, self.fn], [self.fp, self.tn]],
            index=["actual positive", "actual negative"],
            columns=["predicted positive", "predicted negative"],
        )

    def __str__(self) -> str:
        return self.table().to_string()

    def _repr_html_(self) -> str:
        return self.table().to_html(border=0)


def confusion(y: Data, predicted: Data, *, positive: Any = None) -> Confusion:
    """Count the four outcomes. `predicted` holds labels, or booleans such as `scores >= t`.

    >>> confusion([1, 1, 0, 0, 0], [1, 0, 1, 0, 0])
    Confusion(tp=1, fp=1, fn=1, tn=2)
    """
    y, predicted = as_labels(y), as_labels(predicted, "predicted")
    same_length(y=y, predicted=predicted)
    actual, called = positives(y, positive), _called_positive(y, predicted, positive)
    return Confusion(
        tp=int(np.sum(actual & called)),
        fp=int(np.sum(~actual & called)),
        fn=int(np.sum(actual & ~called)),
        tn=int(np.sum(~actual & ~called)),
    )


def accuracy(y: Data, predicted: Data) -> float:
    """The share of predictions that are right, for any number of classes.

    >>> accuracy(["a", "b", "c", "a"], ["a", "b", "a", "a"])
    0.75
    """
    same_length(y=y, predicted=predicted)
    return float(np.mean(labels_agree(y, predicted)))


def _called_positive(y: Array, predicted: Array, positive: Any) -> Array:
    if predicted.dtype == bool and positive != 0:  # True is not a label, but a call
        return predicted
    if positive is None:
        return positives(predicted, name="predicted")
    labels_agree(y, predicted)  # refuses labels that could not match
    return positives(np.concatenate([predicted, y]), positive, "y with predicted")[: len(y)]


def _ratio(top: float, bottom: float) -> float:
    if bottom == 0:
        return inf if top > 0 else nan
    return top / bottom
