"""How far a campaign's total may land from what was expected.

`profits` holds what a rule earned from each held-out person, with 0 for those it passed over. If
responders were oversampled, also give `y` (who responded) and the population's `base_rate`.
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from coursekit.progress import track
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_flags,
    as_vector,
    check_between,
    check_count,
    check_positive,
    same_length,
)


def sum_interval(
    mean: float, variance: float, n: int, z: float = 2.0, *, standard_error: float = 0.0
) -> tuple[float, float]:
    """The expected sum of n independent outcomes ± z standard deviations; z = 2 covers about 95%.

    If the mean is itself an estimate, give its `standard_error`. That error is shared by all n
    outcomes, so it grows with n, where their luck grows only with √n.

    >>> sum_interval(mean=1, variance=4, n=100)
    (60.0, 140.0)
    """
    mean, n = check_between(mean, "mean", -inf, inf, ends=False), check_count(n, "n")
    variance = check_positive(variance, "variance", zero=True)
    standard_error = check_positive(standard_error, "standard_error", zero=True)
    # Var S = n s² + n² se²
    margin = check_positive(z, "z") * sqrt(n * variance + (n * standard_error) ** 2)
    return n * mean - margin, n * mean + margin


def contact_moments(
    response_rate: float, gift_mean: float, gift_variance: float, cost: float
) -> tuple[float, float]:
    """The mean and variance of F = Y·A − c, where Y is 0 or 1 and A is the gift when Y = 1.

    >>> [round(moment, 4) for moment in contact_moments(0.05, 15, 200, cost=0.68)]
    [0.07, 20.6875]
    """
    p = check_between(response_rate, "response_rate", 0, 1)
    a = check_between(gift_mean, "gift_mean", -inf, inf, ends=False)
    check_positive(gift_variance, "gift_variance", zero=True)
    # Var F = E[Y²A²] − E[YA]² = p Var A + p (1 − p) E[A]². The constant c shifts only the mean.
    variance = p * gift_variance + p * (1 - p) * a**2
    return p * a - check_positive(cost, "cost", zero=True), variance


class ProfitSummary(NamedTuple):
    mean: float  # per person in the population
    variance: float  # from person to person
    standard_error: float  # of the mean, because the held-out sample is finite


def profit_summary(profits: Data, y: Data = None, base_rate: float | None = None) -> ProfitSummary:
    """The profit per person, with what `sum_interval` needs to put an interval on a total.

    >>> profit_summary([9, 9, -1, -1], y=[1, 1, 0, 0], base_rate=0.25)
    ProfitSummary(mean=1.5, variance=18.75, standard_error=0.0)
    """
    groups = _groups(profits, y, base_rate)
    mean = sum(share * group.mean() for share, group in groups)
    variance = sum(share * np.mean((group - mean) ** 2) for share, group in groups)
    # The groups are sampled separately, so the variances of their means add.
    error = sqrt(sum(share**2 * group.var(ddof=1) / len(group) for share, group in groups))
    return ProfitSummary(float(mean), float(variance), error)


def bootstrap_totals(
    profits: Data,
    n: int,
    y: Data = None,
    base_rate: float | None = None,
    *,
    resamples: int = 2000,
    seed: Seed = 0,
    progress: bool = False,
) -> Array:
    """Simulated totals of a future campaign on a list of n people."""
    n, rng = check_count(n, "n"), np.random.default_rng(seed)
    # Resampling people is drawing a count for each distinct profit, which is far quicker.
    tallies = [
        (share, len(group), *np.unique(group, return_counts=True))
        for share, group in _groups(profits, y, base_rate)
    ]
    values = np.concatenate([distinct for _, _, distinct, _ in tallies])
    totals = []
    for _ in track(range(check_count(resamples, "resamples")), "Resampling", show=progress):
        # First a population that our sample could have come from, then n people out of it.
        population = [share * rng.multinomial(m, seen / m) / m for share, m, _, seen in tallies]
        totals.append(rng.multinomial(n, np.concatenate(population)) @ values)
    return np.array(totals)


def profit_interval(
    profits: Data,
    n: int,
    y: Data = None,
    base_rate: float | None = None,
    *,
    confidence: float = 0.95,
    resamples: int = 2000,
    seed: Seed = 0,
    progress: bool = False,
) -> tuple[float, float]:
    """The middle `confidence` of `bootstrap_totals`. It needs no Gaussian shape.

    It holds the rule fixed, and cannot foresee a gift larger than any in the sample.
    """
    tail = (1 - check_between(confidence, "confidence", 0, 1, ends=False)) / 2
    totals = bootstrap_totals(
        profits, n, y, base_rate, resamples=resamples, seed=seed, progress=progress
    )
    low, high = np.quantile(totals, [tail, 1 - tail])
    return float(low), float(high)


def _groups(profits: Data, y: Data, base_rate: float | None) -> list[tuple[float, Array]]:
    """Each separately sampled group's share of the population, with its profits."""
    profits = as_vector(profits, "profits")
    if (y is None) != (base_rate is None):
        raise ValueError("Give both y and base_rate for an oversampled test set, or neither")
    if base_rate is None:
        groups = [(1.0, profits)]
    else:
        rate, responded = check_between(base_rate, "base_rate", 0, 1, ends=False), as_flags(y, "y")
        same_length(profits=profits, y=responded)
        groups = [(rate, profits[responded]), (1 - rate, profits[~responded])]
    if min(len(group) for _, group in groups) < 2:
        whom = "people" if base_rate is None else "responders and two others"
        raise ValueError(f"Measuring a spread takes at least two {whom}")
    return groups
