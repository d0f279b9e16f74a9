"""Is the difference between groups A and B more than chance? Differences are always B − A."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from coursekit.intervals import critical_z, left_out, wilson_interval
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_flags,
    as_labels,
    as_vector,
    check_count,
    same_length,
)


@dataclass(frozen=True)
class Comparison:
    """B − A, an interval for it, and a two-sided test of "no difference"."""

    difference: float
    interval: tuple[float, float]
    statistic: float
    p_value: float
    confidence: float

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"B − A = {self.difference:.3g}, {100 * self.confidence:g}% interval "
            f"[{low:.3g}, {high:.3g}], p = {self.p_value:.2g}"
        )


def pooled_z(successes_a: Data, n_a: Data, successes_b: Data, n_b: Data) -> Array:
    """The difference of two rates in standard errors, supposing that they are equal.

    Takes counts, or arrays of counts. With an empty group, no success or no failure, z is 0.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        difference = np.divide(successes_b, n_b) - np.divide(successes_a, n_a)
        # p = (k_A + k_B) / (n_A + n_B)
        p = np.divide(np.add(successes_a, successes_b), np.add(n_a, n_b))
        # z = (p_B − p_A) / √(p(1 − p)(1/n_A + 1/n_B))
        z = difference / np.sqrt(p * (1 - p) * (np.divide(1, n_a) + np.divide(1, n_b)))
    return np.where(np.isnan(z), 0.0, z)


def difference_interval(
    successes_a: int, n_a: int, successes_b: int, n_b: int, *, confidence: float = 0.95
) -> tuple[float, float]:
    """Agresti and Caffo's interval for p_B − p_A.

    Each group gets one extra success and one extra failure. Large samples do not notice, and
    a group with no successes no longer looks certain.
    """
    check_counts(successes_a, n_a, "a")
    check_counts(successes_b, n_b, "b")
    p_a, p_b = (successes_a + 1) / (n_a + 2), (successes_b + 1) / (n_b + 2)
    # Var(p_B − p_A) = p_A(1 − p_A)/n_A + p_B(1 − p_B)/n_B
    error = np.sqrt(p_a * (1 - p_a) / (n_a + 2) + p_b * (1 - p_b) / (n_b + 2))
    margin = critical_z(left_out(confidence)) * error
    return max(float(p_b - p_a - margin), -1.0), min(float(p_b - p_a + margin), 1.0)


def two_proportion_test(
    successes_a: int, n_a: int, successes_b: int, n_b: int, *, confidence: float = 0.95
) -> Comparison:
    """The pooled, two-sided z test of two rates.

    The normal approximation wants about ten successes and ten failures in each group; with
    fewer, use `permutation_test`.

    >>> print(two_proportion_test(40, 200, 60, 200))
    B − A = 0.1, 95% interval [0.0148, 0.183], p = 0.021
    """
    interval = difference_interval(successes_a, n_a, successes_b, n_b, confidence=confidence)
    z = float(pooled_z(successes_a, n_a, successes_b, n_b))
    p_value = float(2 * ndtr(-abs(z)))  # both tails of the standard normal
    difference = float(successes_b / n_b - successes_a / n_a)
    return Comparison(difference, interval, z, p_value, confidence)


def rate_interval(successes: int, n: int, *, confidence: float = 0.95) -> tuple[float, float]:
    """Wilson's interval for one rate: every p with |successes/n − p| ≤ z √(p(1 − p)/n)."""
    check_counts(successes, n)
    low, high = wilson_interval(successes / n, n, confidence=confidence)
    return float(low), float(high)


def welch_test(a: Data, b: Data, *, confidence: float = 0.95) -> Comparison:
    """Welch's t test of two means. The groups may differ in size and in variance.

    >>> print(welch_test([1, 2, 3], [4, 6, 8]))
    B − A = 4, 95% interval [-0.155, 8.16], p = 0.055
    """
    a, b = as_vector(a, "a"), as_vector(b, "b")
    if min(len(a), len(b)) < 2:
        raise ValueError("Each group needs at least two values, or its variance is unknown")
    return welch_from_summary(
        a.mean(), _variance(a), len(a), b.mean(), _variance(b), len(b), confidence=confidence
    )


def welch_from_summary(
    mean_a: float,
    variance_a: float,
    n_a: int,
    mean_b: float,
    variance_b: float,
    n_b: int,
    *,
    confidence: float = 0.95,
) -> Comparison:
    """Welch's test from each group's mean, sample variance (dividing by n − 1) and size."""
    if variance_a == variance_b == 0:
        raise ValueError("Neither group varies, so there is no noise to measure a difference by")
    # v = s² / n, the variance of a group's mean
    v_a, v_b = variance_a / n_a, variance_b / n_b
    # ν = (v_A + v_B)² / (v_A²/(n_A − 1) + v_B²/(n_B − 1))
    freedom = (v_a + v_b) ** 2 / (v_a**2 / (n_a - 1) + v_b**2 / (n_b - 1))
    return _t_comparison(mean_b - mean_a, np.sqrt(v_a + v_b), freedom, confidence)


def shuffled_differences(a: Data, b: Data, shuffles: int = 9999, *, seed: Seed = 0) -> Array:
    """The difference of means after each of many new, random divisions into the two groups."""
    a, b = as_vector(a, "a"), as_vector(b, "b")
    everyone, rng = np.concatenate([a, b]), np.random.default_rng(seed)
    differences = np.empty(check_count(shuffles, "shuffles"))
    for i in range(shuffles):
        dealt = rng.permutation(everyone)
        differences[i] = dealt[len(a) :].mean() - dealt[: len(a)].mean()
    return differences


def permutation_test(a: Data, b: Data, shuffles: int = 9999, *, seed: Seed = 0) -> float:
    """The two-sided p-value of "the group makes no difference to anyone", by shuffling.

    The real division counts as one of the shuffles, so the p-value is never 0.
    """
    a, b = as_vector(a, "a"), as_vector(b, "b")
    a, b = a - a[0], b - a[0]  # a common offset changes nothing but the rounding
    rounding = 1e-12 * max(np.abs(a).max(), np.abs(b).max())  # a tie must count as a tie
    observed = abs(b.mean() - a.mean())
    as_large = np.abs(shuffled_differences(a, b, shuffles, seed=seed)) >= observed - rounding
    return float((1 + as_large.sum()) / (1 + shuffles))


def stratified_test(
    outcome: Data, in_b: Data, strata: Data, *, confidence: float = 0.95
) -> Comparison:
    """B − A within strata, such as villages or days, averaged with weights n_A n_B / n.

    This is least squares with an intercept per stratum and a standard error that allows unequal
    variances (HC1). A stratum that holds only one of the groups says nothing, and is left out.
    """
    same_length(outcome=outcome, in_b=in_b, strata=strata)
    y, b = as_vector(outcome, "outcome"), as_flags(in_b, "in_b").astype(float)
    stratum = np.unique(as_labels(strata, "strata"), return_inverse=True)[1]
    y, b = (v - (np.bincount(stratum, v) / np.bincount(stratum))[stratum] for v in (y, b))
    y, b, stratum = (v[b != 0] for v in (y, b, stratum))
    freedom = len(y) - len(np.unique(stratum)) - 1
    if freedom < 1:
        raise ValueError("Too few rows share a stratum with a row of the other group")
    difference = b @ y / (b @ b)
    residuals = y - difference * b
    error = np.sqrt(np.sum((b * residuals) ** 2) * len(y) / freedom) / (b @ b)
    if error <= 1e-12 * np.abs(y).max():
        raise ValueError("The outcome has no noise within strata to measure a difference by")
    return _t_comparison(difference, error, freedom, confidence)


def check_counts(successes: Data, n: Data, group: str = "") -> None:
    """Refuse counts that cannot be so many successes in n trials."""
    suffix = f"_{group}" if group else ""
    # Summing a column of 0.0 and 1.0 gives a whole number as a float.
    successes, n = (
        int(v) if isinstance(v, float) and v.is_integer() else v for v in (successes, n)
    )
    check_count(successes, f"successes{suffix}", 0, check_count(n, f"n{suffix}"))


def _variance(values: Array) -> float:
    return float(np.var(values - values[0], ddof=1))  # exactly 0 for a constant


def _t_comparison(difference: float, error: float, freedom: float, confidence: float) -> Comparison:
    t = float(difference / error)
    margin = -stdtrit(freedom, left_out(confidence) / 2) * error
    interval = float(difference - margin), float(difference + margin)
    p_value = float(2 * stdtr(freedom, -abs(t)))
    return Comparison(float(difference), interval, t, p_value, confidence)
