"""Confidence intervals that several chapters share."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from coursekit.validation import Array, Data, check_between


class Interval(NamedTuple):
    """A measured value with its confidence interval."""

    estimate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.estimate:.3f} (from {self.low:.3f} to {self.high:.3f})"


def critical_z(alpha: float) -> float:
    """The z that a standard normal variable exceeds, on either side, with probability alpha.

    >>> round(critical_z(0.05), 2)
    1.96
    """
    return -NormalDist().inv_cdf(check_between(alpha, "alpha", 0, 1, ends=False) / 2)


def left_out(confidence: float) -> float:
    """α = 1 − confidence: how often an interval misses."""
    return 1 - check_between(confidence, "confidence", 0, 1, ends=False)


def wilson_interval(rate: Data, n: Data, *, confidence: float = 0.95) -> tuple[Array, Array]:
    """Every p with |rate − p| ≤ z √(p(1 − p)/n), for one observed rate or an array of them.

    >>> np.round(wilson_interval(0.0, 10), 3)
    array([0.   , 0.278])
    """
    z, n = critical_z(left_out(confidence)), np.asarray(n, dtype=float)
    centre = (n * rate + z**2 / 2) / (n + z**2)
    margin = z * np.sqrt(n * rate * (1 - rate) + z**2 / 4) / (n + z**2)
    return np.clip(centre - margin, 0, rate), np.clip(centre + margin, rate, 1)
