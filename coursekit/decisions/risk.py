"""For when the average is the wrong guide: stakes that could ruin you, and opponents."""

from fractions import Fraction

import numpy as np

from coursekit.decisions.costs import as_costs
from coursekit.metrics.probabilities import as_distributions
from coursekit.validation import Array, Data, as_vector, check_positive, same_length


def certainty_equivalent(benefits: Data, probabilities: Data, wealth: float) -> float:
    """The sure benefit that is as good as a gamble, to someone whose utility is log(wealth).

    It is at most the expected benefit, and approaches it as the stakes become small.

    >>> round(certainty_equivalent([300, -75], [0.5, 0.5], wealth=100), 6) == 0
    True
    """
    wealth, benefits = check_positive(wealth, "wealth"), as_vector(benefits, "benefits")
    (p,) = as_distributions([as_vector(probabilities, "probabilities")], "probabilities")
    same_length(benefits=benefits, probabilities=p)
    benefits, p = benefits[p > 0], p[p > 0]
    if benefits.min() <= -wealth:
        raise ValueError("wealth must exceed the largest loss, because log(0) is −∞: ruin")
    # log(1 + equivalent / wealth) = Σⱼ pⱼ log(1 + benefitⱼ / wealth)
    return float(wealth * np.expm1(p @ np.log1p(benefits / wealth)))


def minimax_decision(costs: Data) -> int:
    """The decision whose worst case costs least. It uses no probabilities. Ties go to the later.

    >>> minimax_decision([[-100, 500], [0, 0]])
    1
    """
    worst = _with_a_safe_decision(costs).max(axis=1)
    return int(np.flatnonzero(worst == worst.min())[-1])


def minimax_mixture(costs: Data) -> tuple[Array, float]:
    """How often to take each decision when an opponent knows the policy and picks the class.

    Also gives the expected cost that this random policy guarantees.

    >>> shares, cost = minimax_mixture([[0, 3], [1, 0]])
    >>> shares.round(2), round(cost, 2)
    (array([0.25, 0.75]), 0.75)
    """
    costs = _with_a_safe_decision(costs)
    allowed = np.isfinite(costs).all(axis=1)
    # In exact fractions: a solver's tolerance would lose the small costs beside one huge one.
    exact = np.frompyfunc(Fraction, 1, 1)(costs[allowed])
    shift = 1 - exact.min()  # so that the guarantee v is above 0
    # Minimise v, where Σᵢ shareᵢ c(i, j) ≤ v for every class j. With x = shares / v, Σx = 1 / v.
    x = _largest_sum((exact + shift).T)
    shares = np.zeros(len(costs))
    shares[allowed] = x / x.sum()
    return shares, float(1 / x.sum() - shift)


def _with_a_safe_decision(costs: Data) -> Array:
    costs = as_costs(costs, per_example=False, infinite=True)
    if np.isinf(costs).any(axis=1).all():
        raise ValueError("Every decision risks an infinite cost")
    return costs


def _largest_sum(A: Array) -> Array:
    """The x ≥ 0 with Ax ≤ 1 whose sum is largest, by the simplex method. A holds fractions > 0."""
    m, n = A.shape
    table = np.hstack([A, np.eye(m, dtype=object), np.ones((m, 1), dtype=object)])
    gain, basis = np.array([1] * n + [0] * (m + 1), dtype=object), list(range(n, n + m))
    while (gain[:-1] > 0).any():
        column = int(np.argmax(gain > 0))  # the first to enter and to leave, so it cannot cycle
        limiting = np.flatnonzero(table[:, column] > 0)
        *_, row = min((table[i, -1] / table[i, column], basis[i], i) for i in limiting)
        pivot = table[row] / table[row, column]
        table, gain = table - np.outer(table[:, column], pivot), gain - gain[column] * pivot
        table[row], basis[row] = pivot, column
    x = np.zeros(n + m, dtype=object)
    x[basis] = table[:, -1]
    return x[:n]
