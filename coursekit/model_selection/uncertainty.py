"""How much of a measured score is the luck of the test rows."""

from collections.abc import Callable
from dataclasses import dataclass
from math import exp, isnan, lgamma, log
from typing import Any

import numpy as np

from coursekit.intervals import Interval
from coursekit.validation import (
    Data,
    Seed,
    check_between,
    check_count,
    checked,
    labels_agree,
    same_length,
    take_rows,
)


def _check_bootstrap(
    statistic: Callable[..., float], columns: tuple[Data, ...], confidence: float, n_resamples: int
) -> dict[str, Any]:
    if not columns:
        raise ValueError("Pass the statistic's arguments too: bootstrap_interval(rmse, y, guesses)")
    same_length(**{f"column {i}": column for i, column in enumerate(columns, 1)})

    wide = [_widened(column) for column in columns]
    if indexes := [column.index for column in wide if hasattr(column, "iloc")]:
        # Rows pair up by position, but pandas would pair them by their indexes.
        wide = [each.set_axis(indexes[0]) if hasattr(each, "iloc") else each for each in wide]

    def defined(*sample: Data) -> float:
        if isnan(value := float(statistic(*sample))):
            raise ValueError("The statistic is undefined on some resamples; it needs more rows")
        return value

    return {
        "statistic": defined,
        "columns": tuple(wide),
        "confidence": check_between(confidence, "confidence", 0, 1, ends=False),
        "n_resamples": check_count(n_resamples, "n_resamples"),
    }


@checked(_check_bootstrap)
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
    m = columns[0].shape[0]
    rng = np.random.default_rng(seed)
    values = []
    for _ in range(n_resamples):
        rows = rng.integers(m, size=m)  # m of the m rows, with replacement
        resample = [take_rows(column, rows) for column in columns]
        values.append(statistic(*resample))
    tail = (1 - confidence) / 2
    low, high = np.quantile(values, [tail, 1 - tail])
    return Interval(statistic(*columns), float(low), float(high))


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


def _widened(column: Data) -> Data:
    """With 64-bit numbers, so that the statistic's arithmetic does not wrap round or overflow."""
    if hasattr(column, "columns"):
        return column.astype({name: _wide(dtype) for name, dtype in column.dtypes.items()})
    column = column if hasattr(column, "shape") else np.asarray(column)
    return column.astype(_wide(column.dtype))


def _wide(dtype: Any) -> Any:
    if dtype.kind not in "iuf" or dtype.itemsize >= 8:
        return dtype
    name = "Float64" if dtype.kind == "f" else "Int64"  # pandas' own, which allow gaps
    return name.lower() if isinstance(dtype, np.dtype) else name
