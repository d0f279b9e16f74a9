"""For when the average is the wrong guide: stakes that could ruin you, and opponents."""

import numpy as np

from coursekit.decisions.costs import as_costs, expected_costs
from coursekit.validation import Array, Data, as_vector, check_positive, same_length


def certainty_equivalent(benefits: Data, probabilities: Data, wealth: float) -> float:
    """The sure benefit that is as good as a gamble, to someone whose utility is log(wealth).

    It is at most the expected benefit, and approaches it as the stakes become small.

    >>> round(certainty_equivalent([300, -75], [0.5, 0.5], wealth=100), 6) == 0
    True
    """
    after = check_positive(wealth, "wealth") + as_vector(benefits, "benefits")
    p = as_vector(probabilities, "probabilities")
    same_length(benefits=after, probabilities=p)
    if after.min() <= 0:
        raise ValueError("wealth must exceed the largest loss, because log(0) is −∞: ruin")
    # log(wealth + equivalent) = Σⱼ pⱼ log(wealth + benefitⱼ)
    return float(np.exp(expected_costs([p], [np.log(after)]).item()) - wealth)


def minimax_decision(costs: Data) -> int:
    """The decision whose worst case costs least. It uses no probabilities. Ties go to the later.

    >>> minimax_decision([[-100, 500], [0, 0]])
    1
    """
    worst = as_costs(costs, per_example=False).max(axis=1)
    return int(np.flatnonzero(worst == worst.min())[-1])


def minimax_mixture(costs: Data) -> tuple[Array, float]:
    """How often to take each decision when an opponent knows the policy and picks the class.

    Also gives the expected cost that this random policy guarantees.

    >>> shares, cost = minimax_mixture([[0, 3], [1, 0]])
    >>> shares.round(2), round(cost, 2)
    (array([0.25, 0.75]), 0.75)
    """
    from scipy.optimize import linprog

    costs = as_costs(costs, per_example=False)
    decisions, classes = costs.shape
    unit = np.abs(costs).max() or 1.0  # the solver's tolerances are absolute
    # Minimise v over (shares, v), where Σᵢ shareᵢ c(i, j) ≤ v for every class j and Σᵢ shareᵢ = 1.
    best = linprog(
        c=np.r_[np.zeros(decisions), 1],
        A_ub=np.column_stack([costs.T / unit, -np.ones(classes)]),
        b_ub=np.zeros(classes),
        A_eq=[np.r_[np.ones(decisions), 0]],
        b_eq=[1],
        bounds=[(0, 1)] * decisions + [(None, None)],
    )
    return best.x[:-1], float(best.fun * unit)
