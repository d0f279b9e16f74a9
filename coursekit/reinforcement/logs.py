"""Logs of past steps: their form, their checks, and samples from a known process."""

from typing import NamedTuple

import numpy as np

from coursekit.reinforcement.mdp import as_mdp, as_policy, as_rewards
from coursekit.validation import Array, Data, Seed, as_matrix, as_vector, check_count, same_length


class Transitions(NamedTuple):
    """A row per step ⟨s, a, r, s′⟩, in any order. States are rows of features.

    `ended` marks the steps after which nothing more can be earned. `forbidden`, steps × actions,
    marks the actions that each step's state did not allow. None means that there are none.
    """

    states: Array
    actions: Array
    rewards: Array
    next_states: Array
    ended: Data = None
    forbidden: Data = None


def sample_transitions(
    P: Data, R: Data, n: int, policy: Data = None, *, seed: Seed = 0
) -> Transitions:
    """n steps from random states, as one-hot rows. By default, any allowed action is taken."""
    (P, R), n = as_mdp(P, R), check_count(n, "n")
    rng, (n_states, n_actions), forbidden = np.random.default_rng(seed), R.shape, -np.inf == R
    s, a = rng.integers(n_states, size=n), rng.integers(n_actions, size=n)
    if policy is not None:
        policy = as_policy(policy, R)
        if (barred := forbidden[np.arange(n_states), policy]).any():
            raise ValueError(f"policy takes a forbidden action in state {barred.argmax()}")
        a = policy[s]
    while (again := forbidden[s, a]).any():
        a[again] = rng.integers(n_actions, size=again.sum())
    s_next = (P[s, a].cumsum(axis=1)[:, :-1] <= rng.random((n, 1))).sum(axis=1)
    log = Transitions(np.eye(n_states)[s], a, R[s, a], np.eye(n_states)[s_next])
    return log._replace(forbidden=forbidden[s]) if forbidden.any() else log


def as_log(log: Transitions) -> Transitions:
    """The log with its states and rewards as floats, and `ended` as a mask."""
    n = same_length(**{name: part for name, part in log._asdict().items() if part is not None})
    states = as_matrix(log.states, "states")
    next_states = as_states(log.next_states, column_names(log.states), "next_states")
    if states.shape != next_states.shape:
        raise ValueError(
            f"states has {states.shape[1]} columns, but next_states has {next_states.shape[1]}"
        )
    if (rewards := as_rewards(log.rewards, "rewards")).size != n:
        raise ValueError(f"rewards must have one value per step, but its shape is {rewards.shape}")
    ended = np.zeros(n, dtype=bool) if log.ended is None else as_vector(log.ended, "ended") != 0
    return log._replace(
        states=states, rewards=rewards.ravel(), next_states=next_states, ended=ended
    )


def column_names(states: Data) -> list[str]:
    return list(getattr(states, "columns", []))


def as_states(states: Data, columns: list[str], name: str = "states") -> Array:
    """Rows of features. A table that has just these columns may have them in any order."""
    own = column_names(states)
    return as_matrix(states[columns] if own != columns and {*own} == {*columns} else states, name)
