"""Fitted Q iteration: a policy from a log of past steps, by repeated regression."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from coursekit.base import clone
from coursekit.progress import track
from coursekit.reinforcement.planning import as_actions, as_mdp
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_matrix,
    as_vector,
    check_between,
    check_count,
    same_length,
)


class Transitions(NamedTuple):
    """A row per step ⟨s, a, r, s′⟩, in any order. States are rows of features.

    `ended` marks the steps after which nothing more can be earned; None means that there are none.
    """

    states: Array
    actions: Array
    rewards: Array
    next_states: Array
    ended: Array | None = None


@dataclass(frozen=True)
class FittedQ:
    """A regressor per action. `history_` is the largest change of a target in each round."""

    models: list[Any]
    history_: Array

    def Q(self, states: Data) -> Array:
        """A row per state and a column per action."""
        return np.column_stack([model.predict(as_matrix(states)) for model in self.models])

    def policy(self, states: Data) -> Array:
        return self.Q(states).argmax(axis=1)


def fitted_q_iteration(
    model: Any, log: Transitions, gamma: float, horizon: int = 50, *, progress: bool = False
) -> FittedQ:
    """Learn Q for `horizon` steps of lookahead, with a copy of any regressor for each action.

    Actions are numbered from 0, and each must be in the log.
    """
    states, rewards, next_states, discounts = checked_log(log, gamma)
    took = _rows_by_action(log.actions)
    future, targets = np.zeros(len(rewards)), np.zeros(len(rewards))  # Q₀ = 0
    changes = []
    for _ in track(range(check_count(horizon, "horizon")), "Horizon", show=progress):
        # v = r + γ max_b Qₕ(s′, b)
        previous, targets = targets, rewards + discounts * future
        models = [clone(model).fit(states[rows], targets[rows]) for rows in took]
        future = np.max([fitted.predict(next_states) for fitted in models], axis=0)
        changes.append(np.abs(targets - previous).max())
    return FittedQ(models, np.array(changes))


def sample_transitions(
    P: Data, R: Data, n: int, policy: Data = None, *, seed: Seed = 0
) -> Transitions:
    """n steps from random states, which are one-hot rows. Without a policy, actions are random."""
    P, R = as_mdp(P, R)
    rng, (n_states, n_actions) = np.random.default_rng(seed), R.shape
    s, a = rng.integers(n_states, size=check_count(n, "n")), rng.integers(n_actions, size=n)
    if policy is not None:
        same_length(P=P, policy=policy)
        a = as_actions(policy, n_actions, "policy")[s]
    s_next = (P[s, a].cumsum(axis=1)[:, :-1] <= rng.random((n, 1))).sum(axis=1)
    return Transitions(np.eye(n_states)[s], a, R[s, a], np.eye(n_states)[s_next])


def checked_log(log: Transitions, gamma: float) -> tuple[Array, Array, Array, Array]:
    """States, rewards, next states, and each step's discount: γ, or 0 where an episode ended."""
    same_length(**{name: part for name, part in log._asdict().items() if part is not None})
    states, next_states = as_matrix(log.states, "states"), as_matrix(log.next_states, "next_states")
    if states.shape != next_states.shape:
        raise ValueError(
            f"states has {states.shape[1]} columns, but next_states has {next_states.shape[1]}"
        )
    goes_on = np.ones(len(states)) if log.ended is None else as_vector(log.ended, "ended") == 0
    discounts = check_between(gamma, "gamma", 0, 1) * goes_on
    return states, as_vector(log.rewards, "rewards"), next_states, discounts


def _rows_by_action(actions: Data) -> list[Array]:
    numbers = as_vector(actions, "actions")
    seen = np.unique(numbers)
    if not np.array_equal(seen, np.arange(len(seen))):
        raise ValueError(
            "actions must be numbered 0, 1, 2, … with none left out, since nothing can be learned "
            f"about an action that was never tried; the log has {seen}"
        )
    return [numbers == a for a in seen]
