"""Looking at an experiment while it runs.

If every visitor is sent to B by a coin that shows B with probability `share_b`, and B makes no
difference, then each success comes from B with that probability, whatever the success rate is and
however it drifts. The sequential test bets against this. A fair bet multiplies its stake by
1/alpha with probability at most alpha (Ville's inequality), however long it goes on.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaln

from coursekit.experiments.counts import as_count_array
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_flags,
    check_between,
    check_count,
    check_memory,
    check_positive,
    checked,
    same_length,
)


class RunningCounts(NamedTuple):
    """Totals so far, each experiments × looks, in the order that `pooled_z` takes them."""

    successes_a: Array
    n_a: Array
    successes_b: Array
    n_b: Array


def simulate_experiments(
    rate_a: float,
    rate_b: float,
    visitors: int,
    looks: int = 1,
    *,
    experiments: int = 1000,
    seed: Seed = 0,
) -> RunningCounts:
    """Many A/B tests of `visitors` people in all, each seen at evenly spaced looks."""
    rate_a, rate_b = check_between(rate_a, "rate_a", 0, 1), check_between(rate_b, "rate_b", 0, 1)
    visitors = check_count(visitors, "visitors")
    looks = check_count(looks, "looks", 1, visitors)
    shape = check_count(experiments, "experiments"), looks
    check_memory((8, *shape), "The simulated counts", "use fewer experiments or looks")
    # A RandomState's binomial draws are the same in every version of numpy; a Generator's are not.
    rng = np.random.RandomState(np.random.default_rng(seed).bit_generator)
    arrivals = np.diff(np.arange(looks + 1) * visitors // looks)
    n_b = rng.binomial(arrivals, 0.5, shape)
    n_a = arrivals - n_b
    new = rng.binomial(n_a, rate_a), n_a, rng.binomial(n_b, rate_b), n_b
    return RunningCounts(*(counts.cumsum(axis=1) for counts in new))


def _bets(from_b: Data, prior: float) -> dict[str, Any]:
    return {"from_b": as_flags(from_b, "from_b"), "prior": check_positive(prior, "prior")}


@checked(_bets)
def betting_wealth(from_b: Data, prior: float = 50) -> Array:
    """The gambler's wealth after each success, starting from 1, when the coin is fair.

    `from_b` says whether each success came from B. `prior` is a number of imagined earlier
    successes in each group: a large one bets gently, which suits small effects.

    >>> betting_wealth([True, True, False], prior=1).round(2).tolist()
    [1.0, 1.33, 0.67]
    """
    wealth, k_a, k_b = 1.0, 0, 0
    path = []
    for came_from_b in from_b:
        # q = (k_B + a) / (k_A + k_B + 2a), the share of her wealth that she puts on B
        q = (k_b + prior) / (k_a + k_b + 2 * prior)
        if came_from_b:
            wealth *= 2 * q
            k_b += 1
        else:
            wealth *= 2 * (1 - q)
            k_a += 1
        path.append(wealth)
    return np.array(path)


def log_wealth(
    successes_a: Data, successes_b: Data, prior: float = 50, *, share_b: float = 0.5
) -> Array:
    """The log of `betting_wealth` from the two totals alone, for any coin. Takes arrays."""
    share_b = check_between(share_b, "share_b", 0, 1, ends=False)
    prior_a, prior_b = 2 * check_positive(prior, "prior") * np.array([1 - share_b, share_b])
    k_a, k_b = (
        as_count_array(successes_a, "successes_a"),
        as_count_array(successes_b, "successes_b"),
    )
    # W = B(a + k_A, b + k_B) / B(a, b) / ((1 − share)^k_A share^k_B), with B the beta function
    forecast = betaln(prior_a + k_a, prior_b + k_b) - betaln(prior_a, prior_b)
    return forecast - k_a * np.log(1 - share_b) - k_b * np.log(share_b)


@dataclass(frozen=True)
class SequentialResult:
    """`p_values` has an entry per visitor, never rises, and may be read at any moment.

    `stopped_at` is the number of visitors at which it first reached alpha, and `winner` the group
    that then led, "A" or "B". Both are None if it never did.
    """

    p_values: Array
    stopped_at: int | None
    winner: str | None

    @property
    def p_value(self) -> float:
        """The latest p-value."""
        return float(self.p_values[-1])


def sequential_test(
    success: Data, in_b: Data, alpha: float = 0.05, *, prior: float = 50, share_b: float = 0.5
) -> SequentialResult:
    """A test of two rates that may be read after every visitor. Rows are in order of arrival.

    Fix `prior` beforehand; about 2/lift² suits a relative lift of that size, so 50 for 20%.
    `share_b` must be the coin that was really used. The test ignores failures, so where most
    visitors succeed, pass the failures as `success` (and the winner has more of them).

    >>> result = sequential_test([0, 1] * 20, [0, 1] * 20, prior=1)
    >>> result.stopped_at, result.winner
    (16, 'B')
    """
    alpha = check_between(alpha, "alpha", 0, 1, ends=False)
    same_length(success=success, in_b=in_b)
    success, in_b = as_flags(success, "success"), as_flags(in_b, "in_b")
    k_a, k_b = np.cumsum(success & ~in_b), np.cumsum(success & in_b)
    # p = 1 / (the greatest wealth so far)
    p_values = np.exp(-np.maximum.accumulate(log_wealth(k_a, k_b, prior, share_b=share_b).clip(0)))
    if p_values[-1] > alpha:
        return SequentialResult(p_values, None, None)
    stop = int(np.argmax(p_values <= alpha))
    b_leads = k_b[stop] > float(share_b) * (k_a[stop] + k_b[stop])
    return SequentialResult(p_values, stop + 1, "B" if b_leads else "A")
