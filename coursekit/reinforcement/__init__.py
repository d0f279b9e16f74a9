"""Decisions whose effects last: planning, Q-learning and fitted Q iteration.

The blood bank is in `coursekit.reinforcement.blood_bank`.
"""

from coursekit.reinforcement.bilinear import bilinear_q_iteration, bilinear_q_rounds, fit_bilinear
from coursekit.reinforcement.fitted import FittedQ, fitted_q_iteration, fitted_q_rounds
from coursekit.reinforcement.logs import Transitions, sample_transitions
from coursekit.reinforcement.online import Learning, epsilon_greedy, q_learning, q_update, softmax
from coursekit.reinforcement.planning import (
    Solution,
    backward_induction,
    evaluate_policy,
    look_ahead,
    policy_improvements,
    policy_iteration,
    value_iteration,
    value_sweeps,
)
from coursekit.reinforcement.programs import best_action, best_actions
from coursekit.reinforcement.worlds import GridWorld, World, grid_world, mailing_problem

__all__ = [
    "FittedQ",
    "GridWorld",
    "Learning",
    "Solution",
    "Transitions",
    "World",
    "backward_induction",
    "best_action",
    "best_actions",
    "bilinear_q_iteration",
    "bilinear_q_rounds",
    "epsilon_greedy",
    "evaluate_policy",
    "fit_bilinear",
    "fitted_q_iteration",
    "fitted_q_rounds",
    "grid_world",
    "look_ahead",
    "mailing_problem",
    "policy_improvements",
    "policy_iteration",
    "q_learning",
    "q_update",
    "sample_transitions",
    "softmax",
    "value_iteration",
    "value_sweeps",
]
