"""A simulated blood bank: its rules, its learned policies, and their comparison."""

from coursekit.reinforcement.blood_bank.learning import (
    guided_regression,
    learn_policy,
)
from coursekit.reinforcement.blood_bank.rules import (
    AGE,
    COMPATIBLE,
    DONOR,
    PATIENT,
    REWARDS,
    TYPES,
    USES,
    Rewards,
    allocate,
)
from coursekit.reinforcement.blood_bank.simulation import (
    MEAN_DEMAND,
    MEAN_SUPPLY,
    SEVERE,
    Draws,
    Run,
    draw_periods,
    one_period,
    simulate,
)
from coursekit.reinforcement.blood_bank.study import Study, compare_policies

__all__ = [
    "AGE",
    "COMPATIBLE",
    "DONOR",
    "MEAN_DEMAND",
    "MEAN_SUPPLY",
    "PATIENT",
    "REWARDS",
    "SEVERE",
    "TYPES",
    "USES",
    "Draws",
    "Rewards",
    "Run",
    "Study",
    "allocate",
    "compare_policies",
    "draw_periods",
    "guided_regression",
    "learn_policy",
    "one_period",
    "simulate",
]
