"""A policy for the bank, by fitted Q iteration on the log of another policy."""

from collections.abc import Callable

import numpy as np

from coursekit.linear import Ridge
from coursekit.reinforcement.bilinear import bilinear_q_iteration, fit_bilinear
from coursekit.reinforcement.blood_bank.rules import (
    AGES,
    DEMAND,
    IS_OLDEST,
    STOCK,
    USES,
    Rewards,
    allocate,
)
from coursekit.reinforcement.blood_bank.simulation import Run
from coursekit.reinforcement.fitted import Transitions
from coursekit.validation import Array

Regression = Callable[[Array], Array]  # from a target for each step of a log to W


def learn_policy(
    run: Run,
    rewards: Rewards,
    gamma: float = 0.9,
    *,
    horizon: int = 4,
    alpha: float = 0.03,
    plain: bool = False,
    progress: bool = False,
) -> Array:
    """The 33 × 82 matrix W of a Q function, learned from the steps of `run`.

    The regression has the help of `guided_regression`. `plain` leaves all 2,706 entries to it,
    and then it needs a far longer log.
    """
    log = run.transitions(rewards)
    regress = plain_regression(log, alpha) if plain else guided_regression(log, rewards, alpha)
    return bilinear_q_iteration(log, allocate, gamma, horizon, regress, progress=progress)


def plain_regression(log: Transitions, alpha: float, summary: Array | None = None) -> Regression:
    """Regress on the products of the state with the action, or with `summary @ action`.

    Both are centred and measured in periods' worth of demand. That makes their products small, so
    the penalty lets the state change an action's worth only where the evidence is strong.
    """
    summary = np.eye(81) if summary is None else summary
    unit = max(log.states[:, DEMAND].sum(axis=1).mean(), 1)
    S, A = _rescaling(np.eye(32), log.states, unit), _rescaling(summary, log.actions, unit)
    states, actions = log.states @ S.T, log.actions @ A.T
    # (Ss)ᵀ V (Aa) = sᵀ (SᵀVA) a
    return lambda targets: S.T @ fit_bilinear(states, actions, targets, alpha) @ A


def guided_regression(log: Transitions, rewards: Rewards, alpha: float) -> Regression:
    """The same regression, told three things that any manager knows."""
    # 1. Tomorrow depends on which stocks were drawn down, not on who got the blood,
    #    and not on the oldest stocks, which will be gone either way.
    regress = plain_regression(log, alpha, summary=USES[STOCK][~IS_OLDEST])
    # 2. Tomorrow's donors and patients are luck, which no action changes.
    luck = np.column_stack([log.next_states[:, STOCK][:, ::AGES], log.next_states[:, DEMAND]])

    def fit(targets: Array) -> Array:
        # 3. Today's reward is known exactly, so only the future needs estimating.
        future = targets - log.rewards
        by_luck = (luck - luck.mean(axis=0)) @ Ridge().fit(luck, future).coef_
        return rewards.matrix() + regress(future - by_luck)

    return fit


def _rescaling(summary: Array, rows: Array, unit: float) -> Array:
    """The matrix that takes (x, 1) to (summary @ (x − mean of x) / unit, 1)."""
    centred = np.column_stack([summary, -summary @ rows[:, :-1].mean(axis=0)])
    return np.vstack([centred / unit, np.eye(rows.shape[1])[-1]])
