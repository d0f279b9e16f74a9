"""The best policy for a Markov decision process whose rules are known.

P[s, a, s′] is the probability that action a in state s leads to s′, and R[s, a] is its reward.
A reward of −inf forbids the action in that state. A policy has an action for each state.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from coursekit.base import warn
from coursekit.reinforcement.mdp import (
    as_mdp,
    as_policy,
    as_rewards,
    best_policy,
    check_discount,
    check_total,
    common_offset,
)
from coursekit.validation import Array, Data, check_between, check_count, check_positive, checked


@dataclass(frozen=True)
class Solution:
    """Action values Q[s, a], and the state values at each stage of finding them.

    `policy` has the best action in each state; of equal ones, the first.
    """

    Q: Array
    history_: Array
    policy: Array

    @property
    def values(self) -> Array:
        """V(s) = maxₐ Q(s, a)."""
        return self.Q.max(axis=-1)


def _problem(P: Data, R: Data, gamma: float) -> dict[str, Any]:
    (P, R), gamma = as_mdp(P, R), check_discount(gamma)
    check_total(R, 1 / (1 - gamma))
    return {"P": P, "R": R, "gamma": gamma}


def _problem_and_policy(P: Data, R: Data, gamma: float, policy: Data) -> dict[str, Any]:
    problem = _problem(P, R, gamma)
    return problem | {"policy": as_policy(policy, problem["R"])}


def _problem_and_values(P: Data, R: Data, gamma: float, V: Data) -> dict[str, Any]:
    (P, R), gamma, V = as_mdp(P, R), check_between(gamma, "gamma", 0, 1), as_rewards(V, "V")
    if V.shape != (len(R),):
        raise ValueError(
            f"V must have a value for each of {len(R)} states, not the shape {V.shape}"
        )
    # 0 × −inf is NaN, so a value of −inf moves to the rewards of the actions that risk it.
    lost = -np.inf == V
    R = np.where(gamma * P[:, :, lost].sum(axis=2) > 0, -np.inf, R)
    return {"P": P, "R": R, "gamma": gamma, "V": np.where(lost, 0, V)}


@checked(_problem_and_policy)
def evaluate_policy(P: Data, R: Data, gamma: float, policy: Data) -> Array:
    """V[s], the expected return from each state, for an agent who takes the action policy[s].

    P is states × actions × states, and R is states × actions.
    """
    states = np.arange(len(R))
    P_pi = P[states, policy]  # p(s′ | s, π(s))
    r_pi = R[states, policy]  # r(s, π(s))
    # V = r_π + γ P_π V, so (I − γ P_π) V = r_π
    return _solve_equations(np.eye(len(states)) - gamma * P_pi, r_pi)


@checked(_problem_and_values)
def look_ahead(P: Data, R: Data, gamma: float, V: Data) -> Array:
    """Q[s, a], the worth of each action in each state, if the next state is worth V."""
    # Q(s, a) = r(s, a) + γ Σ p(s′ | s, a) V(s′)
    return R + gamma * (P @ V)


@checked(_problem)
def policy_improvements(P: Data, R: Data, gamma: float) -> Iterator[Array]:
    """Policy iteration. It yields the values V of each policy, and the last are optimal."""
    V = evaluate_policy(P, R, gamma, R.argmax(axis=1))  # the myopic policy
    while True:
        yield V
        # π(s) ← argmaxₐ Q(s, a)
        policy = look_ahead(P, R, gamma, V).argmax(axis=1)
        new_V = evaluate_policy(P, R, gamma, policy)
        if (new_V <= V).all():  # no state gained
            return
        V = np.maximum(V, new_V)  # which is new_V, apart from rounding


def _problem_and_tol(P: Data, R: Data, gamma: float, tol: float) -> dict[str, Any]:
    return _problem(P, R, gamma) | {"tol": check_positive(tol, "tol")}


@checked(_problem_and_tol)
def value_sweeps(P: Data, R: Data, gamma: float, tol: float) -> Iterator[Array]:
    """Value iteration. It yields V after each sweep, until V is within `tol` of V*."""
    V = np.zeros(len(R))
    while True:
        # V(s) ← maxₐ [r(s, a) + γ Σ p(s′ | s, a) V(s′)]
        new_V = (R + gamma * (P @ V)).max(axis=1)
        delta = np.abs(new_V - V).max()
        V = new_V
        yield V
        # all later changes add up to at most γδ / (1 − γ)
        if gamma * delta / (1 - gamma) <= tol:
            return


@checked(_problem)
def policy_iteration(P: Data, R: Data, gamma: float) -> Solution:
    """From the myopic policy, evaluate and improve in turn, until no state gains."""
    history, precise = _with_and_without_offset(lambda R: [*policy_improvements(P, R, gamma)], R)
    policy = best_policy(P, R, gamma, precise[-1])
    return Solution(look_ahead(P, R, gamma, history[-1]), history, policy)


@checked(_problem)
def value_iteration(
    P: Data, R: Data, gamma: float, *, tol: float = 1e-8, max_iter: int = 100_000
) -> Solution:
    """Sweep from V = 0 until every value is within `tol` of the optimal one.

    If some rewards are below 1 in size, `tol` is a share of the smallest that is not 0.

    >>> P = [[[1, 0], [0, 1]], [[0, 1], [0, 1]]]  # stay for 1 each time, or leave for 5 once
    >>> best = value_iteration(P, [[1, 5], [0, 0]], gamma=0.9)
    >>> print(best.values.round(3), best.policy)
    [10.  0.] [0 0]
    """
    tol, max_iter = check_positive(tol, "tol"), check_count(max_iter, "max_iter")
    history, precise = _with_and_without_offset(lambda R: _sweep(P, R, gamma, tol, max_iter), R)
    policy = best_policy(P, R, gamma, precise[-2])
    return Solution(look_ahead(P, R, gamma, history[-2]), history, policy)


def backward_induction(P: Data, R: Data, horizon: int, gamma: float = 1.0) -> Solution:
    """The best plan for exactly `horizon` decisions. Row t of `policy` and `values` is time t."""
    P, R = as_mdp(P, R)
    gamma, horizon = check_between(gamma, "gamma", 0, 1), check_count(horizon, "horizon")
    check_total(R, horizon)

    def sweep(R: Array) -> list[Array]:
        history = [np.zeros(len(R))]
        for _ in range(horizon):
            history.append((R + gamma * (P @ history[-1])).max(axis=1))
        return history

    history, precise = _with_and_without_offset(sweep, R)
    Q = [R + gamma * (P @ V) for V in history[-2::-1]]
    policy = [best_policy(P, R, gamma, V) for V in precise[-2::-1]]
    return Solution(np.array(Q), history, np.array(policy))


def _sweep(P: Array, R: Array, gamma: float, tol: float, max_iter: int) -> list[Array]:
    """V = 0, and V after each sweep."""
    tol = max(tol * np.abs(R[R != 0]).min(initial=1), np.finfo(float).tiny)
    # δ shrinks by γ a sweep, so whatever still moves after `enough` sweeps is rounding error.
    first = np.abs(R.max(axis=1)).max()
    shrink = math.log(tol * (1 - gamma)) - math.log(first) if first else 0
    enough = 1 + math.ceil(max(shrink / math.log(gamma), 0)) if gamma else 1
    sweeps = value_sweeps(P, R, gamma, tol)
    history = [np.zeros(len(R)), *islice(sweeps, min(enough, max_iter))]
    if enough > max_iter and next(sweeps, None) is not None:
        warn(f"The values still moved after {max_iter} sweeps; try policy_iteration")
    return history


def _with_and_without_offset(plan: Callable[[Array], list[Array]], R: Array) -> tuple[Array, Array]:
    """The values to report, and the values to choose by: those without the `common_offset`."""
    history, offset = np.array(plan(R)), common_offset(R)
    return history, np.array(plan(R - offset)) if offset else history


def _solve_equations(M: Array, r: Array) -> Array:
    """The V with MV = r, for M = I − γP. It is −inf wherever an r of −inf can be reached."""
    from scipy.linalg import lu_factor, lu_solve

    # Mᵀ needs no row swaps, which would mix a huge reward into states that never reach it.
    factors, forbidden = lu_factor(M.T), r == -np.inf
    V, risk = lu_solve(factors, np.column_stack([np.where(forbidden, 0, r), forbidden]), trans=1).T
    return np.where(risk > 0, -np.inf, V)
