"""What a decision process must look like, and how to compare its actions despite rounding.

P[s, a, s′] is the probability that action a in state s leads to s′, and R[s, a] is its reward.
A reward of −inf forbids the action in that state. A policy has an action for each state.
"""

import numpy as np

from coursekit.validation import Array, Data, as_vector, check_between, is_sparse

EPSILON = np.finfo(float).eps


def as_mdp(P: Data, R: Data) -> tuple[Array, Array]:
    """P[s, a, s′] and R[s, a], checked. Rewards may also be given as R[s] or R[s, a, s′]."""
    P, R = np.asarray(P, dtype=float), as_rewards(R, "R")
    if P.ndim != 3 or P.shape[0] != P.shape[2] or P.size == 0:
        raise ValueError(f"P must have the shape (states, actions, states), not {P.shape}")
    totals = P.sum(axis=2)
    if (faulty := ~((np.abs(totals - 1) <= 1e-6) & (P >= 0).all(axis=2))).any():
        s, a = np.argwhere(faulty)[0]
        raise ValueError(f"P[{s}, {a}] must be probabilities that sum to 1, but is {P[s, a]}")
    if np.abs(totals - 1).max() > 1e-14:  # a leak would act as a discount on that action alone
        P = P / totals[:, :, None]
    if R.ndim == 0 or R.shape != P.shape[: R.ndim]:
        raise ValueError(f"R must have the shape (states, actions) = {P.shape[:2]}, not {R.shape}")
    if R.ndim == 1:
        R = np.repeat(R[:, None], P.shape[1], axis=1)
    elif R.ndim == 3:
        R = (P * np.where(P > 0, R, 0)).sum(axis=2)
    check_allowed(-np.inf < R, "R")
    return P, R


def as_rewards(values: Data, name: str) -> Array:
    """Rewards or values, in any shape, as floats. Each is finite, or −inf."""
    values = values.toarray() if is_sparse(values) else values
    try:
        numbers: Array = np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold only numbers, in rows of one length: {error}") from None
    if not (numbers < np.inf).all():
        raise ValueError(
            f"{name} has a missing value or +inf; only −inf, which forbids, is allowed"
        )
    return np.asarray(numbers)


def as_actions(actions: Data, n_actions: int, name: str) -> Array:
    """Action numbers, checked."""
    numbers = as_vector(actions, name)
    if not np.isin(numbers, np.arange(n_actions)).all():
        raise ValueError(f"{name} must hold whole numbers from 0 to {n_actions - 1}")
    return numbers.astype(int)


def as_policy(policy: Data, R: Array) -> Array:
    """An action number for each state."""
    policy = as_actions(policy, R.shape[1], "policy")
    if len(policy) != len(R):
        raise ValueError(f"policy has {len(policy)} actions for {len(R)} states")
    return policy


def check_allowed(allowed: Array, name: str) -> None:
    """Refuse a table, states × actions, with a row that allows nothing."""
    if (stuck := ~allowed.any(axis=1)).any():
        raise ValueError(
            f"Every action is forbidden (−inf) in row {stuck.argmax()} of {name}; each state "
            "needs an allowed action, if only to stay where it is"
        )


def check_discount(gamma: float) -> float:
    """A discount under which an endless sum of rewards is finite."""
    if (gamma := check_between(gamma, "gamma", 0, 1)) == 1:
        raise ValueError(
            "gamma must be below 1, or an endless sum of rewards may be infinite; "
            "for a fixed number of steps use backward_induction"
        )
    return gamma


def check_total(R: Array, steps: float) -> None:
    """Refuse rewards whose sum over so many steps could overflow."""
    if np.abs(R.max(axis=1)).max() > np.finfo(float).max / 4 / steps:
        raise ValueError("The rewards are too large to add up; measure them in a larger unit")


def common_offset(R: Array, dwarfs: float = 1e6) -> float:
    """An amount near every row's best reward, if it is `dwarfs` times their differences; else 0.

    Taking one amount from every reward of an endless task changes no choice, and frees the digits
    that tell the actions apart.

    >>> common_offset(np.array([[1e9, 1e9 + 1]])), common_offset(np.array([[1, 1e9], [1, 2]]))
    (1000000001.0, 0.0)
    """
    best = R.max(axis=1)
    offset = float(np.quantile(best, 0.5, method="lower"))
    if (np.abs(best - offset) > np.abs(best)).any():
        return 0.0
    gaps = np.abs(R[np.isfinite(R) & (offset != R)] - offset)
    is_large = len(gaps) and abs(offset) / dwarfs > np.quantile(gaps, 0.25, method="lower")
    return offset if is_large else 0.0


def best_of(Q: Array) -> Array:
    """Whether each action is the best of its row, ignoring the best value's last digit."""
    best = Q.max(axis=-1, keepdims=True)
    return best - 4 * EPSILON * np.abs(best) <= Q


def best_policy(P: Array, R: Array, gamma: float, V: Array) -> Array:
    """argmaxₐ Q(s, a), the first of equals. V may be short by a constant.

    Two actions are compared by what differs between them, so that a huge value to which both
    lead cannot hide a small difference in their rewards.
    """
    s, best = np.arange(len(R)), (-np.inf < R).argmax(axis=1)
    for a in range(1, R.shape[1]):
        moved = gamma * (P[:, a] - P[s, best])
        advantage = R[:, a] - R[s, best] + moved @ V
        rounding = EPSILON * np.abs(R[s, best]) + 16 * EPSILON * np.abs(moved) @ np.abs(V)
        best = np.where(advantage > rounding, a, best)
    return best
