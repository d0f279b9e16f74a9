"""Q-learning: an agent learns a table of action values from its own steps."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import unwrap
from typing import Any

import numpy as np

from coursekit import numerics
from coursekit.progress import track
from coursekit.reinforcement.mdp import (
    as_mdp,
    as_rewards,
    best_of,
    check_allowed,
    check_discount,
    check_total,
    common_offset,
)
from coursekit.reinforcement.planning import Solution
from coursekit.validation import (
    Array,
    Data,
    Seed,
    check_between,
    check_count,
    check_positive,
    checked,
)

# From one state's Q values to each action's probability. A forbidden action has the value −inf.
Strategy = Callable[[Array], Array]


def epsilon_greedy(epsilon: float) -> Strategy:
    """Take the best action, or with probability ε another allowed one. Ties are drawn by lot.

    >>> epsilon_greedy(0.2)(np.array([1.0, 5.0, 2.0, -np.inf]))
    array([0.1, 0.8, 0.1, 0. ])
    """
    epsilon = check_between(epsilon, "epsilon", 0, 1)

    def chances(q: Array) -> Array:
        q, highest = _one_state(q)
        tied, allowed = q == highest, q > -np.inf
        best, others = tied / np.count_nonzero(tied), np.count_nonzero(allowed) - 1
        return (1 - epsilon) * best + epsilon * (allowed - best) / others if others else best

    return chances


def softmax(b: float) -> Strategy:
    """Take each action with probability proportional to exp(bQ). A small b explores more."""
    b = check_positive(b, "b", zero=True)

    def chances(q: Array) -> Array:
        q, highest = _one_state(q)
        with np.errstate(over="ignore"):
            return numerics.softmax(b * (q - highest) if b else np.where(q > -np.inf, 0, q))

    return chances


def _step(
    Q: Data, s: int, a: int, r: float, s_next: int, gamma: float, eta: float
) -> dict[str, Any]:
    Q, r = as_rewards(Q, "Q"), float(as_rewards(r, "r"))
    if Q.ndim != 2:
        raise ValueError(f"Q must have the shape (states, actions), not {Q.shape}")
    check_allowed(-np.inf < Q, "Q")
    s, s_next = check_count(s, "s", 0, len(Q) - 1), check_count(s_next, "s_next", 0, len(Q) - 1)
    a = check_count(a, "a", 0, Q.shape[1] - 1)
    if min(Q[s, a], r) == -np.inf:
        raise ValueError(f"Action {a} is forbidden (−inf) in state {s}, so no step can take it")
    gamma, eta = check_between(gamma, "gamma", 0, 1), check_between(eta, "eta", 0, 1)
    return {"Q": Q, "s": s, "a": a, "r": r, "s_next": s_next, "gamma": gamma, "eta": eta}


@checked(_step)
def q_update(Q: Array, s: int, a: int, r: float, s_next: int, gamma: float, eta: float) -> float:
    """The new Q(s, a), after action a in state s paid r and led to s′. Q is states × actions."""
    # r + γ max_b Q(s′, b)
    target = r + gamma * Q[s_next].max()
    # Q(s, a) ← (1 − η) Q(s, a) + η · target
    return (1 - eta) * Q[s, a] + eta * target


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
    initial: float | None = None,
    record_every: int = 1000,
    seed: Seed = 0,
    progress: bool = False,
) -> Learning:
    """Learn Q by acting. P and R play the environment: the update never reads them.

    `explore` is `epsilon_greedy(0.2)` unless given, and a forbidden action is never taken. Without
    a `learning_rate`, the nth update of an entry has η = n^−0.7. A state that pays nothing and
    cannot be left ends an episode: it is worth 0, and the agent goes back to `start`.

    Q starts at `initial`. By default that is 0, or c / (1 − γ) if all rewards lie close to a large
    c: on the long climb from 0, whichever action was tried most would look best.
    """
    P, R = as_mdp(P, R)
    gamma, explore = check_discount(gamma), explore or epsilon_greedy(0.2)
    check_total(R, 1 / (1 - gamma))
    s = start = check_count(start, "start", 0, len(R) - 1)
    record_every = check_count(record_every, "record_every")
    if learning_rate is not None:
        learning_rate = check_positive(learning_rate, "learning_rate")
        check_between(learning_rate, "learning_rate", 0, 1)
    if initial is not None and not np.isfinite(initial):
        raise ValueError(f"initial must be a finite number, not {initial}")
    allowed, offset = -np.inf < R, common_offset(R, dwarfs=10)
    is_end = ((np.diagonal(P, axis1=0, axis2=2).T == 1) & (R == 0) | ~allowed).all(axis=1)
    base = offset / (1 - gamma)  # the table holds Q − base, which keeps the digits that matter
    Q, tries = (
        np.full(R.shape, 0.0 if initial is None else float(initial) - base),
        np.zeros(R.shape),
    )
    Q[is_end], Q[~allowed] = 0, -np.inf
    luck = np.random.default_rng(seed).random((check_count(steps, "steps"), 2)).tolist()
    history, visited, rewards, update = [Q + base], [], [], unwrap(q_update)
    for t, (u, v) in enumerate(track(luck, "Steps", show=progress), 1):
        a = _draw(explore(Q[s]) * allowed[s], u)
        r, s_next = R[s, a], _draw(P[s, a], v)
        tries[s, a] += 1
        Q[s, a] = update(Q, s, a, r - offset, s_next, gamma, learning_rate or tries[s, a] ** -0.7)
        visited.append(s)
        rewards.append(r)
        if t % record_every == 0:
            history.append(Q + base)
        s = start if is_end[s_next] else s_next
    policy = best_of(Q).argmax(axis=1)
    return Learning(Q + base, np.array(history), policy, np.array(visited), np.array(rewards))


def _one_state(q: Data) -> tuple[Array, float]:
    q = np.asarray(q, dtype=float)
    if not -np.inf < (highest := q.max()) < np.inf:
        raise ValueError(f"q needs an allowed action, and no missing value or +inf, but is {q}")
    return q, highest


def _draw(chances: Array, uniform: float) -> int:
    totals = chances.cumsum()
    if not totals[-1] > 0:
        raise ValueError(f"explore must give an allowed action some chance, but gave {chances}")
    return int(totals.searchsorted(uniform * totals[-1], side="right"))
