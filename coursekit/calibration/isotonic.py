"""Isotonic regression: the best non-decreasing map from score to probability."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from coursekit.calibration.calibrator import Calibrator
from coursekit.validation import (
    Array,
    Data,
    as_vector,
    as_weights,
    checked,
)


def _check_values(values: Data, weights: Data) -> dict[str, Array]:
    values = as_vector(values, "values")
    weights = as_weights(weights, len(values), "weights")
    if not weights.all():
        raise ValueError("weights must be above 0; leave out the values that have no weight")
    return {"values": values, "weights": weights}


@checked(_check_values)
def pav(values: Data, weights: Data = None) -> Array:
    """Pool adjacent violators: the non-decreasing g that minimises Σ weightⱼ (valueⱼ − gⱼ)².

    By default every weight is 1. Each pooling removes a block for good, so the time is linear.

    >>> pav([0, 1, 0, 0, 1, 1]).round(2)
    array([0.  , 0.33, 0.33, 0.33, 1.  , 1.  ])
    """
    blocks: list[tuple[float, float, int]] = []  # the mean, weight and length of each
    for mean, weight in zip(values.tolist(), weights.tolist()):
        length = 1
        while blocks and blocks[-1][0] > mean:  # the block on the left is higher: pool with it
            left_mean, left_weight, left_length = blocks.pop()
            # the pooled value is the weighted mean of the two
            mean = (left_weight * left_mean + weight * mean) / (left_weight + weight)
            weight += left_weight
            length += left_length
        blocks.append((mean, weight, length))
    g = []
    for mean, _, length in blocks:
        g += [mean] * length
    return np.array(g)


@checked(_check_values)
def pav_steps(values: Data, weights: Data = None) -> Iterator[tuple[Array, slice]]:
    """PAV slowly, for watching: g after each pooling, and the positions that were pooled."""
    g, block = values.copy(), np.arange(len(values))
    while (falls := np.flatnonzero(g[:-1] > g[1:])).size:
        left, right = block[falls[0]], block[falls[0] + 1]
        block[block == right] = left
        members = np.flatnonzero(block == left)
        g[members] = np.average(values[members], weights=weights[members])
        yield g.copy(), slice(int(members[0]), int(members[-1]) + 1)


def pool_ties(scores: Array, y: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The distinct scores in order, with the mean label and the total weight (above 0) at each."""
    distinct, group = np.unique(scores, return_inverse=True)
    totals = np.bincount(group, weights)
    return distinct, np.bincount(group, weights * y) / totals, totals


class IsotonicCalibrator(Calibrator):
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
        self.scores_, rates, totals = pool_ties(*self._training_data(scores, y, sample_weight))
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
