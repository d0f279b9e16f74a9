"""Whom to contact, and what a campaign can be expected to earn before any model exists."""

from typing import Any, NamedTuple

import numpy as np

from coursekit.validation import (
    Array,
    Data,
    as_probabilities,
    as_vector,
    check_between,
    check_positive,
    same_length,
)


def worth_contacting(p: Data, amounts: Data, cost: float) -> Array:
    """Whether each person's expected response covers the cost of asking.

    `p` is the probability of a response, and `amounts` its expected size if there is one: a
    number for each person, or one for all.

    >>> worth_contacting([0.02, 0.02, 0.10], [10, 50, 10], cost=0.68)
    array([False,  True,  True])
    """
    p = as_probabilities(p)
    a = as_vector(amounts if np.ndim(amounts) else np.full(len(p), amounts), "amounts")
    same_length(p=p, amounts=a)
    # p (a − c) + (1 − p)(−c) ≥ 0
    return p * a >= check_positive(cost, "cost", zero=True)


def rule_of_thumb_lift(q: Data, base_rate: float | None = None) -> Any:
    """√(1/q): the lift that models typically reach in the top share q. Trust it for q > 0.02.

    No lift can pass 1 / `base_rate`; if that is given, it caps the result.

    >>> rule_of_thumb_lift(0.25)
    2.0
    """
    shares = as_probabilities(np.atleast_1d(q), "q")
    check_positive(shares.min(), "q")
    lift = np.sqrt(1 / shares)
    if base_rate is not None:
        lift = np.minimum(lift, 1 / check_between(base_rate, "base_rate", 0, 1, ends=False))
    return lift if np.ndim(q) else lift.item()


class CampaignPlan(NamedTuple):
    """What the √(1/q) rule expects. Money is per person on the whole list, contacted or not."""

    k: float  # the revenue of contacting someone at random, over its cost
    q: float  # the best share of the list to contact
    revenue: float
    spending: float

    @property
    def profit(self) -> float:
        return self.revenue - self.spending

    @property
    def in_sweet_spot(self) -> bool:
        """Above k = 2 one contacts everybody and needs no model; below 0.4, under 4% are left."""
        return 0.4 <= self.k <= 2 and self.q > 0

    def benefit_to_recipients(self, gain: float, nuisance: float) -> float:
        """The net effect on those contacted, which the campaign's own accounts leave out.

        A responder gains `gain` times what the sender does; everyone contacted loses `nuisance`
        times what the contact cost. If revenue is twice spending, it is positive when
        nuisance < 2 gain.
        """
        gain = check_between(gain, "gain", -np.inf, np.inf, ends=False)
        nuisance = check_between(nuisance, "nuisance", -np.inf, np.inf, ends=False)
        return gain * self.revenue - nuisance * self.spending


def rule_of_thumb(base_rate: float, benefit: float, cost: float) -> CampaignPlan:
    """The best campaign if lift is √(1/q), a response brings `benefit` and a contact costs `cost`.

    The lift is capped at 1 / `base_rate`, which matters only if `benefit` is under twice `cost`.

    >>> plan = rule_of_thumb(base_rate=0.05, benefit=15, cost=0.68)
    >>> round(plan.k, 3), round(plan.q, 3), round(plan.profit, 3)
    (1.103, 0.304, 0.207)
    """
    base_rate = check_between(base_rate, "base_rate", 0, 1)
    benefit, cost = check_positive(benefit, "benefit", zero=True), check_positive(cost, "cost")
    k = base_rate * benefit / cost
    # The profit per person, c (k√q − q), is greatest at q = (k/2)².
    q = min(k / 2, 1.0) ** 2
    # Up to q = π² the lift is at its cap and everyone contacted responds: take them all, or none.
    q = max(q, base_rate**2) if benefit > cost else 0.0
    return CampaignPlan(k, q, revenue=cost * k * q**0.5, spending=cost * q)
