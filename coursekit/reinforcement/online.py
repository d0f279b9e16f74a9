"""Q-learning: an agent learns a table of action values from its own steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from coursekit.progress import track
from coursekit.reinforcement.planning import Solution, as_mdp, check_discount
from coursekit.validation import Array, Data, Seed, check_between, check_count, check_positive

Strategy = Callable[[Array], Array]  # from one state's Q values to each action's probability


def epsilon_greedy(epsilon: float) -> Strategy:
    """Take the best action, or with probability ε one of the others. Ties are drawn by lot.

    >>> epsilon_greedy(0.2)(np.array([1.0, 5.0, 2.0]))
    array([0.1, 0.8, 0.1])
    """
    check_between(epsilon, "epsilon", 0, 1)

    def chances(q: Array) -> Array:
        tied = q == q.max()
        best = tied / np.count_nonzero(tied)
        return (1 - epsilon) * best + epsilon * (1 - best) / (len(q) - 1) if len(q) > 1 else best

    return chances


def softmax(b: float) -> Strategy:
    """Take each action with probability proportional to exp(bQ). A small b explores more."""
    check_positive(b, "b", zero=True)

    def chances(q: Array) -> Array:
        weights = np.exp(b * (q - q.max()))  # the shift cancels, and prevents overflow
        return weights / weights.sum()

    return chances


def q_update(Q: Array, s: int, a: int, r: float, s_next: int, gamma: float, eta: float) -> float:
    """The new Q(s, a), after action a in state s paid r and led to s′."""
    # Q(s, a) ← (1 − η) Q(s, a) + η [r + γ max_b Q(s′, b)]
    return (1 - eta) * Q[s, a] + eta * (r + gamma * Q[s_next].max())


@dataclass(frozen=True)
class Learning(Solution):
    """The final Q. `history_` is a copy of Q at the start and after every `record_every` steps."""

    visited: Array  # the state at each step
    rewards: Array  # what each step paid


def q_learning(
    P: Data,
    R: Data,
    gamma: float,
    explore: Strategy | None = None,
    *,
    steps: int = 20_000,
    learning_rate: float | None = None,
    start: int = 0,
    initial: float = 0.0,
    record_every: int = 1000,
    seed: Seed = 0,
    progress: bool = False,
) -> Learning:
    """Learn Q by acting. P and R only play the environment: the update never reads them.

    `explore` is `epsilon_greedy(0.2)` unless given. Without a `learning_rate`, the nth update of an
    entry has η = n^−0.7. Q starts at `initial`. A state that pays nothing and cannot be left ends
    an episode: it is worth 0, and the agent goes back to `start`.
    """
    P, R = as_mdp(P, R)
    gamma, explore = check_discount(gamma), explore or epsilon_greedy(0.2)
    s = check_count(start, "start", 0, len(R) - 1)
    check_count(record_every, "record_every")
    if learning_rate is not None:
        check_between(check_positive(learning_rate, "learning_rate"), "learning_rate", 0, 1)
    if not np.isfinite(initial):
        raise ValueError(f"initial must be a finite number, not {initial}")
    is_end = (np.diagonal(P, axis1=0, axis2=2).T == 1).all(axis=1) & (R == 0).all(axis=1)
    Q, tries = np.full(R.shape, float(initial)), np.zeros(R.shape)
    Q[is_end] = 0
    luck = np.random.default_rng(seed).random((check_count(steps, "steps"), 2)).tolist()
    history, visited, rewards = [Q.copy()], [], []
    for t, (u, v) in enumerate(track(luck, "Steps", show=progress), 1):
        a = _draw(explore(Q[s]), u)
        r, s_next = R[s, a], _draw(P[s, a], v)
        tries[s, a] += 1
        Q[s, a] = q_update(Q, s, a, r, s_next, gamma, learning_rate or tries[s, a] ** -0.7)
        visited.append(s)
        rewards.append(r)
        if t % record_every == 0:
            history.append(Q.copy())
        s = start if is_end[s_next] else s_next
    return Learning(Q, np.array(history), np.array(visited), np.array(rewards))


def _draw(chances: Array, uniform: float) -> int:
    totals = chances.cumsum()
    return int(totals.searchsorted(uniform * totals[-1], side="right"))
