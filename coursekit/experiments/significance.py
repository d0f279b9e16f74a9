"""Is the difference between groups A and B more than chance? Differences are always B − A."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtr as normal_cdf
from scipy.special import stdtr as student_cdf
from scipy.special import stdtrit as student_quantile

from coursekit.experiments.counts import as_count, as_count_arrays, as_counts
from coursekit.intervals import critical_z, left_out, wilson_interval
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_flags,
    as_keys,
    as_labels,
    as_vector,
    check_between,
    check_count,
    check_positive,
    checked,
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


def _many_counts(successes_a: Data, n_a: Data, successes_b: Data, n_b: Data) -> dict[str, Any]:
    k_a, n_a = as_count_arrays(successes_a, n_a, "successes_a", "n_a")
    k_b, n_b = as_count_arrays(successes_b, n_b, "successes_b", "n_b")
    # Counts that hold no evidence would give 0/0. One of two in each group gives 0 instead.
    tells = (n_a > 0) & (n_b > 0) & (k_a + k_b > 0) & (k_a + k_b < n_a + n_b)
    k_a, k_b = np.where(tells, k_a, 1), np.where(tells, k_b, 1)
    n_a, n_b = np.where(tells, n_a, 2), np.where(tells, n_b, 2)
    return {"successes_a": k_a, "n_a": n_a, "successes_b": k_b, "n_b": n_b}


def _two_groups(successes_a: int, n_a: int, successes_b: int, n_b: int) -> dict[str, Any]:
    (k_a, n_a), (k_b, n_b) = as_counts(successes_a, n_a, "_a"), as_counts(successes_b, n_b, "_b")
    return {"successes_a": k_a, "n_a": n_a, "successes_b": k_b, "n_b": n_b}


@checked(_many_counts)
def pooled_z(successes_a: Data, n_a: Data, successes_b: Data, n_b: Data) -> Array:
    """The difference of two rates in standard errors, supposing that they are equal.

    Takes counts, or arrays of counts. With an empty group, no success or no failure, z is 0.
    """
    p_a, p_b = successes_a / n_a, successes_b / n_b
    # p = (k_A + k_B) / (n_A + n_B)
    p = (successes_a + successes_b) / (n_a + n_b)
    # z = (p_B − p_A) / √(p(1 − p)(1/n_A + 1/n_B))
    return (p_b - p_a) / np.sqrt(p * (1 - p) * (1 / n_a + 1 / n_b))


@checked(_two_groups)
def difference_interval(
    successes_a: int, n_a: int, successes_b: int, n_b: int, *, confidence: float = 0.95
) -> tuple[float, float]:
    """Agresti and Caffo's interval for p_B − p_A.

    Each group gets one extra success and one extra failure. Large samples do not notice, and
    a group with no successes no longer looks certain.
    """
    p_a, p_b = (successes_a + 1) / (n_a + 2), (successes_b + 1) / (n_b + 2)
    # Var(p_B − p_A) = p_A(1 − p_A)/n_A + p_B(1 − p_B)/n_B
    error = np.sqrt(p_a * (1 - p_a) / (n_a + 2) + p_b * (1 - p_b) / (n_b + 2))
    margin = critical_z(left_out(confidence)) * error
    return max(float(p_b - p_a - margin), -1.0), min(float(p_b - p_a + margin), 1.0)


@checked(_two_groups)
def two_proportion_test(
    successes_a: int, n_a: int, successes_b: int, n_b: int, *, confidence: float = 0.95
) -> Comparison:
    """The pooled, two-sided z test of two rates.

    The normal approximation wants about ten successes and ten failures in each group; with
    fewer, use `permutation_test`.

    >>> print(two_proportion_test(40, 200, 60, 200))
    B − A = 0.1, 95% interval [0.0148, 0.183], p = 0.021
    """
    difference = successes_b / n_b - successes_a / n_a
    z = float(pooled_z(successes_a, n_a, successes_b, n_b))
    # p = 2Φ(−|z|), both tails of the standard normal
    p_value = float(2 * normal_cdf(-abs(z)))
    interval = difference_interval(successes_a, n_a, successes_b, n_b, confidence=confidence)
    return Comparison(difference, interval, z, p_value, confidence)


def rate_interval(successes: int, n: int, *, confidence: float = 0.95) -> tuple[float, float]:
    """Wilson's interval for one rate: every p with |successes/n − p| ≤ z √(p(1 − p)/n)."""
    successes, n = as_counts(successes, n)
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
    # Each group is measured from its own first value, in a unit whose squares fit a float.
    gap, a, b = b[0] - a[0], a - a[0], b - b[0]
    unit = float(max(np.abs(a).max(), np.abs(b).max())) or 1.0
    a, b = a / unit, b / unit
    summary = a.mean(), a.var(ddof=1), len(a), gap / unit + b.mean(), b.var(ddof=1), len(b)
    result = welch_from_summary(*summary, confidence=confidence)
    low, high = result.interval
    return replace(result, difference=unit * result.difference, interval=(unit * low, unit * high))


def _summaries(
    mean_a: float, variance_a: float, n_a: int, mean_b: float, variance_b: float, n_b: int
) -> dict[str, Any]:
    tidy: dict[str, Any] = {}
    for name, mean, variance, n in [("a", mean_a, variance_a, n_a), ("b", mean_b, variance_b, n_b)]:
        tidy[f"mean_{name}"] = check_between(mean, f"mean_{name}", -np.inf, np.inf, ends=False)
        tidy[f"variance_{name}"] = check_positive(variance, f"variance_{name}", zero=True)
        tidy[f"n_{name}"] = as_count(n, f"n_{name}", 2)
    if variance_a == variance_b == 0:
        raise ValueError("Neither group varies, so there is no noise to measure a difference by")
    return tidy


@checked(_summaries)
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
    # v = s² / n, the variance of a group's mean
    v_a, v_b = variance_a / n_a, variance_b / n_b
    # 1/ν = Σ (the group's share of the noise)² / (n − 1)
    share_a, share_b = v_a / (v_a + v_b), v_b / (v_a + v_b)
    freedom = 1 / (share_a**2 / (n_a - 1) + share_b**2 / (n_b - 1))
    return t_test(mean_b - mean_a, np.sqrt(v_a + v_b), freedom, confidence=confidence)


def _estimate(difference: float, error: float, freedom: float, confidence: float) -> dict[str, Any]:
    return {
        "difference": check_between(difference, "difference", -np.inf, np.inf, ends=False),
        "error": check_positive(error, "error"),
        "freedom": check_positive(freedom, "freedom"),
        "confidence": check_between(confidence, "confidence", 0, 1, ends=False),
    }


@checked(_estimate)
def t_test(
    difference: float, error: float, freedom: float, *, confidence: float = 0.95
) -> Comparison:
    """Judge a difference by its standard error, with ν degrees of freedom."""
    t = difference / error
    p_value = float(2 * student_cdf(freedom, -abs(t)))  # both tails
    margin = float(student_quantile(freedom, (1 + confidence) / 2)) * error
    interval = difference - margin, difference + margin
    return Comparison(difference, interval, t, p_value, confidence)


def shuffled_differences(a: Data, b: Data, shuffles: int = 9999, *, seed: Seed = 0) -> Array:
    """The difference of means after each of many new, random divisions into the two groups."""
    a, b = _from_the_middle(a, b)
    everyone, rng = np.concatenate([a, b]), np.random.default_rng(seed)
    differences = np.empty(check_count(shuffles, "shuffles"))
    for i in range(len(differences)):
        dealt = rng.permutation(everyone)
        differences[i] = dealt[len(a) :].mean() - dealt[: len(a)].mean()
    return differences


def permutation_test(a: Data, b: Data, shuffles: int = 9999, *, seed: Seed = 0) -> float:
    """The two-sided p-value of "the group makes no difference to anyone", by shuffling.

    The real division counts as one of the shuffles, so the p-value is never 0.
    """
    a, b = _from_the_middle(a, b)
    # A tie must count as a tie, despite rounding in the values and in their sums.
    sizes = np.abs(np.concatenate([a, b]))
    usual = np.quantile(sizes[sizes > 0], 0.5, method="lower") if sizes.any() else 0
    rounding = 1e-12 * usual + 4 * np.finfo(float).eps * sizes.sum() / min(len(a), len(b))
    observed = abs(b.mean() - a.mean())
    as_large = np.abs(shuffled_differences(a, b, shuffles, seed=seed)) >= observed - rounding
    return float((1 + as_large.sum()) / (1 + len(as_large)))


def stratified_test(
    outcome: Data, in_b: Data, strata: Data, *, confidence: float = 0.95
) -> Comparison:
    """B − A within strata, such as villages or days, averaged with weights n_A n_B / n.

    This is least squares with an intercept per stratum and a standard error that allows unequal
    variances (HC1). A stratum that holds only one of the groups says nothing, and is left out.
    """
    same_length(outcome=outcome, in_b=in_b, strata=strata)
    y, b = as_vector(outcome, "outcome"), as_flags(in_b, "in_b").astype(float)
    strata = as_labels(as_keys(strata, "The stratum") if np.ndim(strata) == 1 else strata, "strata")
    _, first, stratum = np.unique(strata, return_index=True, return_inverse=True)
    y = y - y[first][stratum]  # an offset within a stratum changes nothing but the rounding
    y, b = (v - (np.bincount(stratum, v) / np.bincount(stratum))[stratum] for v in (y, b))
    y, b, stratum = (v[b != 0] for v in (y, b, stratum))
    freedom = len(y) - len(np.unique(stratum)) - 1
    if freedom < 1:
        raise ValueError("Too few rows share a stratum with a row of the other group")
    unit = np.abs(y).max() or 1  # in which squares fit a float
    difference = b @ y / (b @ b)
    residuals = (y - difference * b) / unit
    error = np.sqrt(np.sum((b * residuals) ** 2) * len(y) / freedom) / (b @ b)
    if np.abs(residuals).max() <= 1e-14:
        raise ValueError("The outcome has no noise within strata to measure a difference by")
    return t_test(difference, unit * error, freedom, confidence=confidence)


def _from_the_middle(a: Data, b: Data) -> tuple[Array, Array]:
    """Both groups less one middle value, since a common offset changes nothing but the rounding."""
    a, b = as_vector(a, "a"), as_vector(b, "b")
    middle = np.quantile(np.concatenate([a, b]), 0.5, method="lower")
    return a - middle, b - middle
