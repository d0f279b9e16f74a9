"""Whether probabilities mean what they say."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.intervals import wilson_interval
from coursekit.validation import (
    Array,
    Data,
    as_probabilities,
    check_choice,
    check_count,
    positives,
    same_length,
)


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
