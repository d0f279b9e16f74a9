"""Turn scores into probabilities, and check whether probabilities mean what they say."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, Estimator, clone, model_scores
from coursekit.folds import stratified_k_fold
from coursekit.intervals import wilson_interval
from coursekit.linear import LogisticRegression
from coursekit.numerics import sigmoid
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_labels,
    as_probabilities,
    as_vector,
    as_weights,
    check_between,
    check_choice,
    check_count,
    positives,
    same_length,
    take_rows,
    two_classes,
)


def pav(values: Data, weights: Data = None) -> Array:
    """Pool adjacent violators: the non-decreasing g that minimises Σ weightⱼ (valueⱼ − gⱼ)².

    Each pooling removes a block for good, so the time is linear.

    >>> pav([0, 1, 0, 0, 1, 1]).round(2)
    array([0.  , 0.33, 0.33, 0.33, 1.  , 1.  ])
    """
    values, weights = _values_and_weights(values, weights)
    blocks: list[tuple[float, float, int]] = []  # the mean, weight and length of each
    for mean, weight in zip(values.tolist(), weights.tolist()):
        length = 1
        while blocks and blocks[-1][0] > mean:  # the block on the left is higher: pool with it
            left_mean, left_weight, left_length = blocks.pop()
            mean = (left_weight * left_mean + weight * mean) / (left_weight + weight)
            weight, length = left_weight + weight, left_length + length
        blocks.append((mean, weight, length))
    means, _, lengths = zip(*blocks)
    return np.repeat(means, lengths)


def pav_steps(values: Data, weights: Data = None) -> Iterator[tuple[Array, slice]]:
    """PAV slowly, for watching: g after each pooling, and the positions that were pooled."""
    values, weights = _values_and_weights(values, weights)
    g, block = values.copy(), np.arange(len(values))
    while (falls := np.flatnonzero(g[:-1] > g[1:])).size:
        left, right = block[falls[0]], block[falls[0] + 1]
        block[block == right] = left
        members = np.flatnonzero(block == left)
        g[members] = np.average(values[members], weights=weights[members])
        yield g.copy(), slice(int(members[0]), int(members[-1]) + 1)


def pool_ties(scores: Array, y: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The distinct scores in order, with the mean label and the total weight at each."""
    counted = weights > 0
    distinct, group = np.unique(scores[counted], return_inverse=True)
    totals = np.bincount(group, weights[counted])
    return distinct, np.bincount(group, (weights * y)[counted]) / totals, totals


class IsotonicCalibrator(Estimator):
    """The non-decreasing map from score to probability that has the least squared error.

    Between two training scores it interpolates, or with `interpolate=False` keeps the value of
    the lower one. Beyond them it is flat. Of two labels, the later in order is the positive one.

    >>> IsotonicCalibrator().fit([1, 1, 1, 2], [1, 1, 0, 0]).predict([0, 1, 2])
    array([0.5, 0.5, 0.5])
    """

    def __init__(self, *, interpolate: bool = True) -> None:
        self.interpolate = interpolate

    def fit(self, scores: Data, y: Data, sample_weight: Data = None) -> Self:
        # Equal scores must get one probability, whatever the order of their rows.
        self.scores_, rates, totals = pool_ties(*_calibration_data(scores, y, sample_weight))
        self.probabilities_ = pav(rates, totals)
        return self

    def predict(self, scores: Data) -> Array:
        self._require_fit()
        scores = as_vector(scores, "scores")
        below = np.searchsorted(self.scores_, scores, side="right") - 1
        low, high = (self.probabilities_.take(j, mode="clip") for j in (below, below + 1))
        if not self.interpolate:
            return low
        # The clip matters when two scores are so close that the slope between them overflows.
        return np.interp(scores, self.scores_, self.probabilities_).clip(low, high)


class PlattCalibrator(Estimator):
    """p = σ(`slope_` · score + `intercept_`): logistic regression on the score alone.

    `smooth` uses Platt's targets, (n₊ + 1)/(n₊ + 2) for 1 and 1/(n₋ + 2) for 0, which keep the
    slope finite when the scores separate the classes. `loss` is "log" or "squared". Of two
    labels, the later in order is the positive one.

    >>> PlattCalibrator().fit([-1, -1, 1, 1], [0, 0, 1, 1]).predict([-1, 0, 1]).round(3)
    array([0.25, 0.5 , 0.75])
    """

    def __init__(self, *, smooth: bool = True, loss: str = "log") -> None:
        self.smooth = smooth
        self.loss = loss

    def fit(self, scores: Data, y: Data, sample_weight: Data = None) -> Self:
        check_choice(self.loss, "loss", ["log", "squared"])
        scores, targets, weights = _calibration_data(scores, y, sample_weight)
        if self.smooth:
            n_positive, n_negative = weights @ targets, weights @ (1 - targets)
            targets = np.where(targets, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
        else:
            two_classes(targets[weights > 0])
        # A target t is a positive row of weight t and a negative row of weight 1 − t.
        model = LogisticRegression(C=np.inf).fit(
            np.tile(scores, 2)[:, None],
            np.repeat([1, 0], len(scores)),
            np.concatenate([weights * targets, weights * (1 - targets)]),
        )
        line = np.array([model.coef_[0], model.intercept_])
        if self.loss == "squared":
            line = _least_squares_sigmoid(scores, targets, weights, start=line)
        self.slope_, self.intercept_ = line.tolist()
        return self

    def predict(self, scores: Data) -> Array:
        self._require_fit()
        return sigmoid(self.slope_ * as_vector(scores, "scores") + self.intercept_)


CALIBRATORS = {"platt": PlattCalibrator, "isotonic": IsotonicCalibrator}


class CalibratedClassifier(Classifier):
    """Any two-class model, with probabilities learned from scores on rows it had not seen.

    Each of k stratified folds is scored by a model trained on the others. One calibrator
    ("platt" or "isotonic") learns from all those scores; then `model_` learns from all the rows.
    """

    _accepts_sparse = _accepts_missing = True  # that is for the model to say

    def __init__(self, model: Any, method: str = "platt", *, k: int = 5, seed: Seed = 0) -> None:
        self.model = model
        self.method = method
        self.k = k
        self.seed = seed

    def fit(self, X: Data, y: Data) -> Self:
        check_choice(self.method, "method", CALIBRATORS)
        y = as_labels(y)
        classes, positive = two_classes(y)
        if min(positive.sum(), (~positive).sum()) < 2:
            raise ValueError("y needs two rows of each class, so that one can be held out")
        held_out = np.empty(same_length(X=X, y=y))
        for train, test in stratified_k_fold(y, self.k, seed=self.seed):
            model = clone(self.model).fit(take_rows(X, train), y[train])
            held_out[test] = model_scores(model, take_rows(X, test))
        self.calibrator_ = CALIBRATORS[self.method]().fit(held_out, positive)
        self.classes_, self.model_ = classes, clone(self.model).fit(X, y)
        return self

    def predict_proba(self, X: Data) -> Array:
        self._require_fit()
        p = self.calibrator_.predict(model_scores(self.model_, X))
        return np.column_stack([1 - p, p])

    def predict(self, X: Data) -> Array:
        positive = self.predict_proba(X)[:, 1] >= 0.5
        return self.classes_[positive.astype(int)]


def correct_base_rate(p: Data, old_rate: float, new_rate: float) -> Any:
    """Probabilities learned where `old_rate` were positive, for where `new_rate` are.

    It is exact when only the mix of the classes differs, not what each class looks like. A single
    number gives a single number.

    >>> correct_base_rate([0.5, 0.9, 1.0], old_rate=0.5, new_rate=0.1).round(3)
    array([0.1, 0.5, 1. ])
    """
    old = check_between(old_rate, "old_rate", 0, 1, ends=False)
    new = check_between(new_rate, "new_rate", 0, 1, ends=False)
    p = as_probabilities(p) if np.ndim(p) else check_between(np.asarray(p).item(), "p", 0, 1)
    # Each class is reweighted by how much more common it has become.
    positive, negative = p * new / old, (1 - p) * (1 - new) / (1 - old)
    return positive / (positive + negative)


@dataclass(frozen=True)
class Reliability:
    """For each bin that has rows: the mean prediction, and the share of positives observed.

    `low` and `high` are the ends of Wilson's interval for that share.
    """

    predicted: Array
    observed: Array
    counts: Array
    low: Array
    high: Array

    @property
    def error(self) -> float:
        """The expected calibration error: the gap |observed − predicted|, averaged over rows."""
        return float(np.average(np.abs(self.observed - self.predicted), weights=self.counts))


def reliability_curve(
    y: Data,
    p: Data,
    bins: int = 10,
    *,
    strategy: str = "uniform",
    confidence: float = 0.95,
    positive: Any = None,
) -> Reliability:
    """The points of a reliability diagram.

    Bins have equal widths ("uniform") or about equal counts ("quantile"). A prediction on an
    edge belongs to the lower bin.

    >>> reliability_curve([0, 0, 1, 1, 1], [0.2, 0.2, 0.2, 0.9, 0.7], bins=2).observed.round(2)
    array([0.33, 1.  ])
    """
    y, p = positives(y, positive), as_probabilities(p)
    same_length(y=y, p=p)
    check_choice(strategy, "strategy", ["uniform", "quantile"])
    shares = np.arange(1, check_count(bins, "bins")) / bins
    edges = shares if strategy == "uniform" else np.quantile(p, shares)
    _, group, n = np.unique(np.searchsorted(edges, p), return_inverse=True, return_counts=True)
    predicted, observed = np.bincount(group, p) / n, np.bincount(group, y) / n

    low, high = wilson_interval(observed, n, confidence=confidence)
    return Reliability(predicted, observed, n, low, high)


def _values_and_weights(values: Data, weights: Data) -> tuple[Array, Array]:
    values = as_vector(values, "values")
    weights = as_weights(weights, len(values), "weights")
    if not weights.all():
        raise ValueError("weights must be above 0; leave out the values that have no weight")
    return values, weights


def _calibration_data(scores: Data, y: Data, weights: Data) -> tuple[Array, Array, Array]:
    scores, y = as_vector(scores, "scores"), as_labels(y)
    lone_flag = y.dtype.kind in "biuf" and y[0] in (-1, 0, 1) and (y == y[0]).all()
    positive = positives(y) if lone_flag else two_classes(y)[1]
    return scores, positive.astype(float), as_weights(weights, same_length(scores=scores, y=y))


def _least_squares_sigmoid(scores: Array, targets: Array, weights: Array, start: Array) -> Array:
    from scipy.optimize import least_squares

    def residuals(line: Array) -> Array:
        return np.sqrt(weights) * (sigmoid(line[0] * scores + line[1]) - targets)

    return least_squares(residuals, start, x_scale="jac").x
