"""How much of a measured score is the luck of the test rows."""

from collections.abc import Callable
from dataclasses import dataclass
from math import exp, lgamma, log

import numpy as np

from coursekit.intervals import Interval
from coursekit.validation import (
    Data,
    Seed,
    check_between,
    check_count,
    labels_agree,
    same_length,
    take_rows,
)


def bootstrap_interval(
    statistic: Callable[..., float],
    *columns: Data,
    confidence: float = 0.95,
    n_resamples: int = 2000,
    seed: Seed = 0,
) -> Interval:
    """The percentile interval of statistic(*columns), such as accuracy(y, predicted).

    >>> print(bootstrap_interval(np.mean, [1] * 90 + [0] * 10))
    0.900 (from 0.8... to 0.9...)
    """
    check_between(confidence, "confidence", 0, 1, ends=False)
    if not columns:
        raise ValueError("Pass the statistic's arguments too: bootstrap_interval(rmse, y, guesses)")
    n = same_length(**{f"column {i}": column for i, column in enumerate(columns, 1)})
    arrays = [column if hasattr(column, "shape") else np.asarray(column) for column in columns]
    estimate, rng, values = float(statistic(*arrays)), np.random.default_rng(seed), []
    for _ in range(check_count(n_resamples, "n_resamples")):
        rows = rng.integers(n, size=n)  # with replacement, and the same rows of every column
        values.append(statistic(*(take_rows(column, rows) for column in arrays)))
    if np.isnan(values).any():
        raise ValueError("The statistic is undefined on some resamples; it needs more rows")
    low, high = np.quantile(values, [(1 - confidence) / 2, (1 + confidence) / 2])
    return Interval(estimate, float(low), float(high))


@dataclass(frozen=True)
class McNemar:
    """The rows that only one of two classifiers gets right, and the two-sided p value."""

    only_a: int
    only_b: int
    p_value: float


def mcnemar_test(y: Data, predicted_a: Data, predicted_b: Data) -> McNemar:
    """The exact test of whether two classifiers, tried on the same rows, are equally accurate.

    >>> round(mcnemar_test([1] * 6, [1] * 6, [0] * 5 + [1]).p_value, 4)
    0.0625
    """
    same_length(y=y, predicted_a=predicted_a, predicted_b=predicted_b)
    a_right, b_right = labels_agree(y, predicted_a), labels_agree(y, predicted_b)
    only_a, only_b = int(np.sum(a_right & ~b_right)), int(np.sum(b_right & ~a_right))
    m = only_a + only_b
    # If they are equally good, each of the m disagreements is the toss of a fair coin:
    # p = 2 Σ C(m, i) / 2ᵐ, for i from 0 to the smaller count
    tail = sum(exp(_log_choose(m, i) - m * log(2)) for i in range(min(only_a, only_b) + 1))
    return McNemar(only_a, only_b, min(1.0, 2 * tail))


def _log_choose(m: int, i: int) -> float:
    return lgamma(m + 1) - lgamma(i + 1) - lgamma(m - i + 1)
