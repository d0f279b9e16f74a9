"""Measures of predicted probabilities. `p` is the probability of the positive class.

`brier_score` and `log_loss` also take what `predict_proba` gives: a column for each class, in
sorted order. If y lacks some of those classes, or the order is another, pass them as `classes`.
"""

from typing import Any, NamedTuple

import numpy as np

from coursekit.intervals import critical_z, left_out
from coursekit.validation import (
    UNKNOWN,
    Array,
    Data,
    as_classes,
    as_labels,
    as_matrix,
    as_probabilities,
    check_count,
    find_keys,
    positives,
    same_length,
)


def brier_score(y: Data, p: Data, *, positive: Any = None, classes: Data = None) -> float:
    """The mean squared error of the probabilities: mean (p − y)².

    With more than two classes it is summed over them, and runs from 0 to 2, as in scikit-learn.

    >>> round(brier_score([1, 1], [0.9, 0.7]), 3)
    0.05
    """
    happened, P = _a_column_per_class(y, p, positive, classes)
    errors = (P - happened) ** 2
    return float(np.mean(errors[:, 1] if P.shape[1] == 2 else errors.sum(axis=1)))


def log_loss(y: Data, p: Data, *, positive: Any = None, classes: Data = None) -> float:
    """The mean of −log(the probability given to what happened), also called cross-entropy.

    A certain prediction that is wrong would cost infinity. It is charged 36.04, the loss at the
    smallest probability that can be subtracted from 1, as in scikit-learn.

    >>> round(log_loss([1, 0], [0.5, 0.5]), 3)
    0.693
    """
    happened, P = _a_column_per_class(y, p, positive, classes)
    return float(np.mean(-np.log(np.maximum(P[happened], np.finfo(float).eps))))


class BrierParts(NamedTuple):
    """Brier score = reliability − resolution + uncertainty + within_bins."""

    reliability: float  # how far predictions are from the frequencies that follow them; 0 is best
    resolution: float  # how far those frequencies are from the base rate; more is better
    uncertainty: float  # the score of always predicting the base rate
    within_bins: float  # what binning hides; 0 when every bin holds a single value of p

    @property
    def total(self) -> float:
        return self.reliability - self.resolution + self.uncertainty + self.within_bins


def brier_decomposition(y: Data, p: Data, bins: int = 10, *, positive: Any = None) -> BrierParts:
    """Murphy's split of the Brier score into calibration, sharpness and the task's own noise.

    Examples are grouped by p into at most `bins` bins of about equal count, with equal values
    kept together. If p takes no more than `bins` values, each has a bin of its own.

    >>> brier_decomposition([0, 0, 1, 1], [0.25, 0.25, 0.75, 0.75])
    BrierParts(reliability=0.0625, resolution=0.25, uncertainty=0.25, within_bins=0.0)
    """
    y, p = _outcomes_and_probabilities(y, p, positive)
    bin_of = _equal_count_bins(p, check_count(bins, "bins"))
    # For each example, the mean prediction and the share of positives in its bin
    p_bin, y_bin = ((np.bincount(bin_of, v) / np.bincount(bin_of))[bin_of] for v in (p, y))
    base_rate = y.mean()
    return BrierParts(
        reliability=float(np.mean((p_bin - y_bin) ** 2)),
        resolution=float(np.mean((y_bin - base_rate) ** 2)),
        uncertainty=float(base_rate * (1 - base_rate)),
        within_bins=float(np.mean((p - p_bin) ** 2 - 2 * (p - p_bin) * (y - y_bin))),
    )


def brier_interval(
    y: Data, p: Data, n: int | None = None, *, confidence: float = 0.95, positive: Any = None
) -> tuple[float, float]:
    """An interval for the Brier score on a future test set of n examples, from held-out ones.

    The score is a mean of independent squared errors, so it is nearly Gaussian. Both the m
    examples at hand and the n to come are samples, and their variances add. Without n, the
    interval is for the score on the whole population.
    """
    y, p = _outcomes_and_probabilities(y, p, positive)
    m = check_count(len(y), "The number of examples", 2)
    future = np.inf if n is None else check_count(n, "n")
    z = critical_z(left_out(confidence))
    errors = (p - y) ** 2
    # mean ± z s √(1/m + 1/n)
    margin = z * errors.std(ddof=1) * np.sqrt(1 / m + 1 / future)
    return float(max(errors.mean() - margin, 0)), float(min(errors.mean() + margin, 1))


def as_distributions(probabilities: Data, name: str) -> Array:
    """n × classes, with rows that sum to 1."""
    P = as_matrix(probabilities, name)
    if (faulty := (P < 0).any(axis=1) | (np.abs(P.sum(axis=1) - 1) > 1e-5)).any():
        raise ValueError(
            f"Each row of {name} must sum to 1 and have no negative value, but row "
            f"{faulty.argmax()} is {P[faulty.argmax()].tolist()}"
        )
    return P


def _outcomes_and_probabilities(y: Data, p: Data, positive: Any) -> tuple[Array, Array]:
    y, p = positives(y, positive).astype(float), as_probabilities(p)
    same_length(y=y, p=p)
    return y, p


def _a_column_per_class(y: Data, p: Data, positive: Any, classes: Data) -> tuple[Array, Array]:
    """Whether each class is the row's own, and its probability: both n × classes."""
    if np.ndim(p) != 2 or np.shape(p)[1] == 1:
        y, p = _outcomes_and_probabilities(y, p, positive)
        return np.column_stack([y == 0, y == 1]), np.column_stack([1 - p, p])
    P, y = as_distributions(p, "p"), as_labels(y)
    same_length(y=y, p=P)
    if classes is None:
        classes = as_classes(y)[0]
        if hasattr(p, "columns") and UNKNOWN not in find_keys(classes, p.columns):
            classes = p.columns
    column = find_keys(y, classes, "The label")
    if len(classes) != P.shape[1] or UNKNOWN in column:
        raise ValueError(
            f"p has {P.shape[1]} columns, which do not match the classes "
            f"{np.asarray(classes).tolist()} and the labels of y; pass classes=model.classes_"
        )
    return column[:, None] == np.arange(len(classes)), P


def _equal_count_bins(p: Array, bins: int) -> Array:
    """Each example's bin, numbered from 0 without gaps."""
    values, value_of, counts = np.unique(p, return_inverse=True, return_counts=True)
    if len(values) <= bins:
        return value_of
    middle_rank = np.cumsum(counts) - counts / 2
    return np.unique(middle_rank * bins // len(p), return_inverse=True)[1][value_of]
