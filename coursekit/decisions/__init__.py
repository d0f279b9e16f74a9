"""From probabilities to decisions, and from decisions to a profit with its uncertainty.

A cost matrix has a row per decision and a column per true class. A benefit is a negative cost,
so for a matrix of benefits pass `-benefits`.
"""

from coursekit.decisions.campaigns import (
    CampaignPlan,
    rule_of_thumb,
    rule_of_thumb_lift,
    worth_contacting,
)
from coursekit.decisions.costs import (
    decide,
    dominated_decisions,
    expected_costs,
    fraud_costs,
    has_one_baseline,
    incurred_costs,
    is_reasonable,
    normal_form,
    optimal_threshold,
    regrets,
)
from coursekit.decisions.intervals import (
    TWO_STANDARD_DEVIATIONS,
    ProfitSummary,
    bootstrap_by_person,
    bootstrap_totals,
    contact_moments,
    profit_interval,
    profit_summary,
    sum_interval,
)
from coursekit.decisions.risk import certainty_equivalent, minimax_decision, minimax_mixture

__all__ = [
    "CampaignPlan",
    "ProfitSummary",
    "TWO_STANDARD_DEVIATIONS",
    "bootstrap_by_person",
    "bootstrap_totals",
    "certainty_equivalent",
    "contact_moments",
    "decide",
    "dominated_decisions",
    "expected_costs",
    "fraud_costs",
    "has_one_baseline",
    "incurred_costs",
    "is_reasonable",
    "minimax_decision",
    "minimax_mixture",
    "normal_form",
    "optimal_threshold",
    "profit_interval",
    "profit_summary",
    "regrets",
    "rule_of_thumb",
    "rule_of_thumb_lift",
    "sum_interval",
    "worth_contacting",
]
