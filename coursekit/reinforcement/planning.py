"""The best policy for a Markov decision process whose rules are known.

P[s, a, s′] is the probability that action a in state s leads to s′, and R[s, a] is its reward.
A policy is an array with an action for each state.
"""

import warnings
from dataclasses import dataclass

import numpy as np

from coursekit.base import ConvergenceWarning
from coursekit.validation import Array, Data, as_vector, check_between, check_count, check_positive


@dataclass(frozen=True)
class Solution:
    """Action values Q[s, a], and the state values at each stage of finding them."""

    Q: Array
    history_: Array

    @property
    def values(self) -> Array:
        """V(s) = maxₐ Q(s, a)."""
        return self.Q.max(axis=-1)

    @property
    def policy(self) -> Array:
        """The best action in each state; of equal ones, the first."""
        return best_of(self.Q).argmax(axis=-1)


def best_of(Q: Array) -> Array:
    """Whether each action is the best of its row, ignoring rounding errors."""
    return Q.max(axis=-1, keepdims=True) - Q <= 1e-12 * np.abs(Q).max(axis=-1, keepdims=True)


def look_ahead(P: Array, R: Array, gamma: float, V: Array) -> Array:
    """The worth of each action in each state, if the next state is worth V."""
    # Q(s, a) = r(s, a) + γ Σ p(s′ | s, a) V(s′)
    return R + gamma * (P @ V)


def evaluate_policy(P: Data, R: Data, gamma: float, policy: Data) -> Array:
    """The expected discounted reward from each state, for an agent who follows the policy."""
    P, R = as_mdp(P, R)
    gamma, policy = check_discount(gamma), as_actions(policy, R.shape[1], "policy")
    if len(policy) != len(R):
        raise ValueError(f"policy has {len(policy)} actions for {len(R)} states")
    s = np.arange(len(R))
    # V = r_π + γ P_π V, so (I − γ P_π) V = r_π
    return np.linalg.solve(np.eye(len(s)) - gamma * P[s, policy], R[s, policy])


def value_iteration(
    P: Data, R: Data, gamma: float, *, tol: float = 1e-8, max_iter: int = 100_000
) -> Solution:
    """Sweep from V = 0 until every value is within `tol` of the optimal one.

    >>> P = [[[1, 0], [0, 1]], [[0, 1], [0, 1]]]  # stay for 1 each time, or leave for 5 once
    >>> best = value_iteration(P, [[1, 5], [0, 0]], gamma=0.9)
    >>> print(best.values.round(3), best.policy)
    [10.  0.] [0 0]
    """
    P, R = as_mdp(P, R)
    gamma, tol = check_discount(gamma), check_positive(tol, "tol")
    history = [np.zeros(len(R))]
    for _ in range(check_count(max_iter, "max_iter")):
        Q = look_ahead(P, R, gamma, history[-1])
        history.append(Q.max(axis=1))
        # ‖V − V*‖ ≤ γ/(1 − γ) × the last change
        if gamma / (1 - gamma) * np.abs(history[-1] - history[-2]).max() <= tol:
            break
    else:
        message = f"The values still moved after {max_iter} sweeps; try policy_iteration"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return Solution(Q, np.array(history))


def policy_iteration(P: Data, R: Data, gamma: float) -> Solution:
    """From the myopic policy, evaluate and improve in turn, until a policy comes round again."""
    P, R = as_mdp(P, R)
    policy, tried, history = R.argmax(axis=1), set(), []
    while tuple(policy) not in tried:
        tried.add(tuple(policy))
        history.append(evaluate_policy(P, R, gamma, policy))
        Q = look_ahead(P, R, gamma, history[-1])
        policy = best_of(Q).argmax(axis=1)
    return Solution(Q, np.array(history))


def backward_induction(P: Data, R: Data, horizon: int, gamma: float = 1.0) -> Solution:
    """The best plan for exactly `horizon` decisions. Row t of `policy` and `values` is time t."""
    P, R = as_mdp(P, R)
    gamma = check_between(gamma, "gamma", 0, 1)
    history, tables = [np.zeros(len(R))], []
    for _ in range(check_count(horizon, "horizon")):
        tables.append(look_ahead(P, R, gamma, history[-1]))
        history.append(tables[-1].max(axis=1))
    return Solution(np.array(tables[::-1]), np.array(history))


def as_mdp(P: Data, R: Data) -> tuple[Array, Array]:
    """P[s, a, s′] and R[s, a], checked. Rewards may also be given as R[s] or R[s, a, s′]."""
    P, R = np.asarray(P, dtype=float), np.asarray(R, dtype=float)
    if P.ndim != 3 or P.shape[0] != P.shape[2] or P.size == 0:
        raise ValueError(f"P must have the shape (states, actions, states), not {P.shape}")
    if (faulty := ~(np.isclose(P.sum(axis=2), 1, rtol=0, atol=1e-6) & (P >= 0).all(axis=2))).any():
        s, a = np.argwhere(faulty)[0]
        raise ValueError(f"P[{s}, {a}] must be probabilities that sum to 1, but is {P[s, a]}")
    if R.ndim == 0 or R.shape != P.shape[: R.ndim]:
        raise ValueError(f"R must have the shape (states, actions) = {P.shape[:2]}, not {R.shape}")
    if not np.isfinite(R).all():
        raise ValueError("R has a missing or infinite reward; to forbid an action, make it costly")
    if R.ndim == 1:
        return P, np.repeat(R[:, None], P.shape[1], axis=1)
    return P, R if R.ndim == 2 else (P * R).sum(axis=2)


def as_actions(actions: Data, n_actions: int, name: str) -> Array:
    """Action numbers, checked."""
    numbers = as_vector(actions, name)
    if not np.isin(numbers, np.arange(n_actions)).all():
        raise ValueError(f"{name} must hold whole numbers from 0 to {n_actions - 1}")
    return numbers.astype(int)


def check_discount(gamma: float) -> float:
    """A discount under which an endless sum of rewards is finite."""
    if check_between(gamma, "gamma", 0, 1) == 1:
        raise ValueError(
            "gamma must be below 1, or an endless sum of rewards may be infinite; "
            "for a fixed number of steps use backward_induction"
        )
    return float(gamma)
