"""Before the result: how many people, who goes where, and whether the draw was really random."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from scipy.special import ndtr as normal_cdf
from scipy.special import ndtri as normal_quantile

from coursekit.intervals import critical_z
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_flags,
    as_matrix,
    as_vector,
    check_between,
    check_count,
    check_positive,
    checked,
    same_length,
)


def _rates(rate_a: float, rate_b: float) -> dict[str, Any]:
    rates = {"rate_a": rate_a, "rate_b": rate_b}
    return {name: check_between(rate, name, 0, 1, ends=False) for name, rate in rates.items()}


@checked(_rates)
def standard_errors(rate_a: float, rate_b: float, n_a: float, n_b: float) -> tuple[float, float]:
    """The standard error of p_B − p_A that the pooled test supposes, and the true one."""
    n_a, n_b = check_positive(n_a, "n_a"), check_positive(n_b, "n_b")
    p = (n_a * rate_a + n_b * rate_b) / (n_a + n_b)
    supposed = math.sqrt(p * (1 - p) * (1 / n_a + 1 / n_b))
    true = math.sqrt(rate_a * (1 - rate_a) / n_a + rate_b * (1 - rate_b) / n_b)
    return supposed, true


@checked(_rates)
def power(
    rate_a: float, rate_b: float, n_a: float, n_b: float | None = None, *, alpha: float = 0.05
) -> float:
    """The chance that `two_proportion_test` gives p ≤ alpha. By default B is as large as A.

    >>> round(power(0.10, 0.12, 1000), 2)
    0.3
    """
    supposed, true = standard_errors(rate_a, rate_b, n_a, n_a if n_b is None else n_b)
    gap, bar = rate_b - rate_a, critical_z(alpha) * supposed
    # P(D > bar) + P(D < −bar), where D is normal with mean gap and the true standard error
    return float(normal_cdf((gap - bar) / true) + normal_cdf((-gap - bar) / true))


def _aim(rate_a: float, rate_b: float, power: float, alpha: float) -> dict[str, Any]:
    rates, alpha = _rates(rate_a, rate_b), check_between(alpha, "alpha", 0, 1, ends=False)
    if rates["rate_a"] == rates["rate_b"]:
        raise ValueError("rate_a equals rate_b: no sample can detect a difference of 0")
    return rates | {"power": check_between(power, "power", alpha, 1, ends=False), "alpha": alpha}


@checked(_aim)
def sample_size(rate_a: float, rate_b: float, power: float = 0.8, *, alpha: float = 0.05) -> int:
    """The number of people in each of two equal groups that gives this power.

    As usual, it leaves out the small chance of a significant result with the wrong sign.

    >>> sample_size(0.10, 0.12)
    3841
    """
    delta = abs(rate_b - rate_a)
    p = (rate_a + rate_b) / 2
    sigma_0 = math.sqrt(2 * p * (1 - p))
    sigma_1 = math.sqrt(rate_a * (1 - rate_a) + rate_b * (1 - rate_b))
    z_alpha = -normal_quantile(alpha / 2)  # Φ⁻¹(1 − α/2), by symmetry
    z_power = normal_quantile(power)
    # δ = (z_α σ₀ + z_power σ₁) / √n
    return math.ceil(((z_alpha * sigma_0 + z_power * sigma_1) / delta) ** 2)


def randomise(n: int, share_b: float = 0.5, *, seed: Seed = 0) -> Array:
    """Whether each of n people goes to group B, by a toss of a coin each."""
    share_b = check_between(share_b, "share_b", 0, 1, ends=False)
    return np.random.default_rng(seed).random(check_count(n, "n")) < share_b


def sample_ratio_test(counts: Data, shares: Data = None) -> float:
    """The p-value of "the groups have the planned shares", which are equal by default.

    A tiny value means that people were lost or added after the draw.

    >>> round(sample_ratio_test([50_600, 49_400]), 5)
    0.00015
    """
    counts = as_vector(counts, "counts")
    shares = np.ones(len(counts)) if shares is None else as_vector(shares, "shares")
    same_length(counts=counts, shares=shares)
    if len(counts) < 2 or counts.min() < 0 or counts.sum() == 0 or (counts % 1).any():
        raise ValueError("counts must be the numbers of people in two or more groups")
    if shares.min() <= 0:
        raise ValueError("shares must all be above 0")
    expected = counts.sum() * shares / shares.sum()
    # χ² = Σ (observed − expected)² / expected
    return float(chdtrc(len(counts) - 1, np.sum((counts - expected) ** 2 / expected)))


def check_randomisation(
    X: Data, in_b: Data, shuffles: int = 999, *, seed: Seed = 0
) -> pd.DataFrame:
    """Could a fair draw have left the groups this different in what was known beforehand?

    A row per column of X: the two means, their gap in standard deviations, and the share of new
    draws whose largest gap, in any column, is as large. So the p-values already allow for the
    number of columns.
    """
    same_length(X=X, in_b=in_b)
    values, in_b = as_matrix(X), as_flags(in_b, "in_b")
    if in_b.all() or not in_b.any():
        raise ValueError("in_b must mark some rows as group B and leave some in group A")
    centred = values - values[0]
    centred /= np.where(centred.any(axis=0), np.abs(centred).max(axis=0), 1)  # so squares fit
    spread = centred.std(axis=0)
    standardised = centred / np.where(spread > 0, spread, 1)
    contrast = np.where(in_b, 1 / in_b.sum(), -1 / (~in_b).sum())  # contrast · x = mean B − mean A
    gaps, rng = contrast @ standardised, np.random.default_rng(seed)
    draws = range(check_count(shuffles, "shuffles"))
    largest = np.array([np.abs(rng.permutation(contrast) @ standardised).max() for _ in draws])
    as_large = largest[:, None] >= np.abs(gaps) - 1e-12
    columns = {
        "mean_a": values[~in_b].mean(axis=0),
        "mean_b": values[in_b].mean(axis=0),
        "gap": gaps,
        "p_value": (1 + as_large.sum(axis=0)) / (1 + len(draws)),
    }
    return pd.DataFrame(columns, index=getattr(X, "columns", None))
