"""How far a campaign's total may land from what was expected.

`profits` holds what a rule earned from each held-out person, with 0 for those it passed over. If
responders were oversampled, also give `y` (who responded) and the population's `base_rate`.
"""

from math import erf, inf, sqrt
from typing import Any, NamedTuple

import numpy as np

from coursekit.intervals import critical_z, left_out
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
    checked,
    same_length,
)

TWO_STANDARD_DEVIATIONS = erf(2 / sqrt(2))  # 0.9545: the confidence of a Gaussian's mean ± 2 sd


def sum_interval(
    mean: float,
    variance: float,
    n: int,
    *,
    confidence: float = TWO_STANDARD_DEVIATIONS,
    standard_error: float = 0.0,
) -> tuple[float, float]:
    """The expected sum of n independent outcomes, by default ± 2 standard deviations.

    If the mean is itself an estimate, give its `standard_error`. That error is shared by all n
    outcomes, so it grows with n, where their luck grows only with √n.

    >>> sum_interval(mean=1, variance=4, n=100)
    (60.0, 140.0)
    """
    mean, n = check_between(mean, "mean", -inf, inf, ends=False), check_count(n, "n")
    variance = check_positive(variance, "variance", zero=True)
    standard_error = check_positive(standard_error, "standard_error", zero=True)
    alpha = left_out(confidence)
    z = 2.0 if alpha == 1 - TWO_STANDARD_DEVIATIONS else critical_z(alpha)
    # Var S = n s² + n² se²
    margin = z * sqrt(n * variance + (n * standard_error) ** 2)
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
    gift_variance = check_positive(gift_variance, "gift_variance", zero=True)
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


def _check_campaign(
    profits: Data, n: int, y: Data, base_rate: float, n_resamples: int
) -> dict[str, Any]:
    y = as_flags(y, "y")
    (base_rate, _), _ = _groups(profits, y, base_rate)
    return {
        "profits": as_vector(profits, "profits"),
        "n": check_count(n, "n"),
        "y": y,
        "base_rate": base_rate,
        "n_resamples": check_count(n_resamples, "n_resamples"),
    }


@checked(_check_campaign)
def bootstrap_by_person(
    profits: Data, n: int, y: Data, base_rate: float, *, n_resamples: int = 2000, seed: Seed = 0
) -> Array:
    """Simulated totals of a future campaign on n people, of whom a share `base_rate` give.

    `profits` holds what the rule earned from each held-out person, and y is True if they gave.
    """
    rng = np.random.default_rng(seed)
    totals = []
    for _ in range(n_resamples):
        # Estimation: a population that might be the true one. rng.choice draws with replacement.
        donors = rng.choice(profits[y], size=np.sum(y))
        others = rng.choice(profits[~y], size=np.sum(~y))
        # Luck: a list of n people from that population.
        n_donors = rng.binomial(n, base_rate)
        from_donors = rng.choice(donors, size=n_donors).sum()
        from_others = rng.choice(others, size=n - n_donors).sum()
        totals.append(from_donors + from_others)
    return np.array(totals)


def bootstrap_totals(
    profits: Data,
    n: int,
    y: Data = None,
    base_rate: float | None = None,
    *,
    n_resamples: int = 2000,
    seed: Seed = 0,
    progress: bool = False,
) -> Array:
    """Simulated totals of a future campaign on a list of n people.

    They have the distribution of `bootstrap_by_person`, but the time does not grow with n.
    """
    n, rng = check_count(n, "n"), np.random.default_rng(seed)
    # Resampling people is drawing a count for each distinct profit, which is far quicker.
    tallies = [
        (share, len(group), *np.unique(group, return_counts=True))
        for share, group in _groups(profits, y, base_rate)
    ]
    values = np.concatenate([distinct for _, _, distinct, _ in tallies])
    totals = []
    for _ in track(range(check_count(n_resamples, "n_resamples")), "Resampling", show=progress):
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
    n_resamples: int = 2000,
    seed: Seed = 0,
    progress: bool = False,
) -> tuple[float, float]:
    """The middle `confidence` of `bootstrap_totals`. It needs no Gaussian shape.

    It holds the rule fixed, and cannot foresee a gift larger than any in the sample.
    """
    tail = left_out(confidence) / 2
    totals = bootstrap_totals(
        profits, n, y, base_rate, n_resamples=n_resamples, seed=seed, progress=progress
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
