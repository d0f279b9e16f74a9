"""A policy for the bank, by fitted Q iteration on the log of another policy."""

import numpy as np

from coursekit.linear import Ridge
from coursekit.reinforcement.bilinear import Regression, bilinear_q_iteration, fit_bilinear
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
from coursekit.reinforcement.logs import Transitions
from coursekit.validation import Array

FRESH = slice(0, STOCK.stop, AGES)  # in a state
TAKEN_FROM_KEEPABLE_STOCKS = USES[STOCK][~IS_OLDEST]  # 16 × 81: from amounts given to totals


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
    forbidden = rewards.matrix() == -np.inf

    def fit(targets: Array) -> Array:
        return np.where(forbidden, -np.inf, regress(targets))

    return bilinear_q_iteration(log, allocate, gamma, horizon, fit, progress=progress)


def plain_regression(log: Transitions, alpha: float, summary: Array | None = None) -> Regression:
    """Regress on the products of the state with the action, or with `summary @ action`.

    Both are centred and measured in periods' worth of demand. That makes their products small, so
    the penalty lets the state change an action's worth only where the evidence is strong.
    """
    summary = np.eye(81) if summary is None else summary
    unit = max(log.states[:, DEMAND].sum(axis=1).mean(), 1)
    S, A = _rescaling(np.eye(32), log.states, unit), _rescaling(summary, log.actions, unit)
    A = A[(log.actions @ A.T).any(axis=0)]  # an amount never used would only get weights of 0
    states, actions = log.states @ S.T, log.actions @ A.T
    # (Ss)ᵀ V (Aa) = sᵀ (SᵀVA) a
    return lambda targets: S.T @ fit_bilinear(states, actions, targets, alpha) @ A


def guided_regression(log: Transitions, rewards: Rewards, alpha: float) -> Regression:
    """A function that fits W to the log's targets, with three things that any manager knows."""
    # 1. Tomorrow depends only on how much is taken from the 16 stocks that can be kept.
    regress = plain_regression(log, alpha, summary=TAKEN_FROM_KEEPABLE_STOCKS)
    # 2. Tomorrow's donors and patients are luck, which no action changes.
    arrivals = np.column_stack([log.next_states[:, FRESH], log.next_states[:, DEMAND]])
    luck = arrivals - arrivals.mean(axis=0)

    def fit(targets: Array) -> Array:
        # 3. Today's reward is known exactly, so only the future needs estimating.
        future = targets - log.rewards
        due_to_luck = luck @ Ridge().fit(luck, future).coef_
        return rewards.matrix() + regress(future - due_to_luck)

    return fit


def _rescaling(summary: Array, rows: Array, unit: float) -> Array:
    """The matrix that takes (x, 1) to (summary @ (x − mean of x) / unit, 1)."""
    centred = np.column_stack([summary, -summary @ rows[:, :-1].mean(axis=0)])
    return np.vstack([centred / unit, np.eye(rows.shape[1])[-1]])
