"""Q(s, a) = sᵀWa, for states and actions that are both vectors."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from coursekit.linear.ridge import ridge_weights, ridge_weights_by_svd
from coursekit.progress import track
from coursekit.reinforcement.logs import Transitions, as_log
from coursekit.reinforcement.mdp import as_rewards
from coursekit.validation import (
    Array,
    Data,
    as_matrix,
    as_vector,
    check_between,
    check_count,
    check_memory,
    check_positive,
    checked,
    same_length,
)

Chooser = Callable[[Array, Array], Array]  # from each row's gains and state to its best action
Regression = Callable[[Array], Array]  # from a target for each step of a log to W


def action_gains(W: Data, states: Data) -> Array:
    """x = Wᵀs for each row of states. An entry of −inf in W counts only where sᵢ is not 0."""
    W, states = as_rewards(W, "W"), np.asarray(states, dtype=float)
    if not (forbidden := -np.inf == W).any():
        return states @ W
    return np.where((states != 0) @ forbidden, -np.inf, states @ np.where(forbidden, 0, W))


def bilinear_values(W: Data, states: Data, actions: Data) -> Array:
    """sᵀWa for each row of states and actions."""
    actions = np.asarray(actions, dtype=float)
    return (np.where(actions != 0, action_gains(W, states), 0) * actions).sum(axis=-1)


def _examples(states: Data, actions: Data, targets: Data, alpha: float) -> dict[str, Any]:
    states, actions = as_matrix(states, "states"), as_matrix(actions, "actions")
    n = same_length(states=states, actions=actions, targets=targets)
    shape = states.shape[1], actions.shape[1]
    check_memory((max(n, shape[0] * shape[1]), *shape), "The products of states and actions")
    targets, alpha = as_vector(targets, "targets"), check_positive(alpha, "alpha")
    return {"states": states, "actions": actions, "targets": targets, "alpha": alpha}


@checked(_examples)
def fit_bilinear(states: Data, actions: Data, targets: Data, alpha: float = 1e-6) -> Array:
    """The W that minimises Σ (v − sᵀWa)² + α‖W‖², with a row per sᵢ and a column per aⱼ.

    >>> fit_bilinear([[1, 0], [0, 1]], [[2], [2]], [6, 8]).round(3)
    array([[3.],
           [4.]])
    """
    # sᵀWa = Σᵢⱼ Wᵢⱼ sᵢaⱼ, a linear model whose features are the products sᵢaⱼ
    X = np.array([np.outer(s, a).ravel() for s, a in zip(states, actions)])
    w = _ridge_regression(X, targets, alpha)
    return w.reshape(states.shape[1], actions.shape[1])


def _log_of_vectors(log: Transitions, gamma: float) -> dict[str, Any]:
    log = as_log(log)._replace(actions=as_matrix(log.actions, "actions"))
    if (log.rewards == -np.inf).any():
        raise ValueError(
            "The log has a forbidden step, with a reward of −inf, which no sᵀWa can fit; leave "
            "such steps out, and let `choose` keep to the allowed actions"
        )
    return {"log": log, "gamma": check_between(gamma, "gamma", 0, 1)}


@checked(_log_of_vectors)
def bilinear_q_rounds(
    log: Transitions, choose: Chooser, gamma: float, regress: Regression
) -> Iterator[Array]:
    """Fitted Q iteration for Q(s, a) = sᵀWa. It yields W after each round.

    `choose(x, states)` solves each row's linear program, and `regress(v)` fits W to the targets.
    """
    r, s_next = log.rewards, log.next_states
    W = np.zeros((log.states.shape[1], log.actions.shape[1]))  # Q₀ = 0
    while True:
        # argmax_b Q(s′, b) = argmax_b x·b, with the gains x = Wᵀs′
        b = choose(action_gains(W, s_next), s_next)
        # v = r + γ s′ᵀWb, or just r where the episode ended
        v = r + gamma * np.where(log.ended, 0, bilinear_values(W, s_next, b))
        W = regress(v)
        yield W


def bilinear_q_iteration(
    log: Transitions,
    choose: Chooser,
    gamma: float,
    horizon: int,
    regress: Regression | None = None,
    *,
    progress: bool = False,
) -> Array:
    """The W of `horizon` rounds of fitted Q iteration, when the log's actions are rows of numbers.

    `choose(gains, states)` gives for each row the allowed action b with the largest gains·b.
    `regress(targets)` gives W, and is by default least squares on the log, by `fit_bilinear`.
    """
    log = _log_of_vectors(log, gamma)["log"]
    rounds = bilinear_q_rounds(log, choose, gamma, regress or partial(_least_squares, log))
    for _ in track(range(check_count(horizon, "horizon")), "Horizon", show=progress):
        W = next(rounds)
    return W


def _ridge_regression(X: Array, y: Array, alpha: float) -> Array:
    """By the normal equations, unless they are ill-conditioned or far outnumber the rows."""
    if X.shape[1] <= max(4 * len(X), 100):
        with suppress(ValueError):
            return ridge_weights(X, y, alpha)
    return ridge_weights_by_svd(X, y, np.array([alpha]))[0]


def _least_squares(log: Transitions, targets: Array) -> Array:
    """The penalty takes a small share of the targets, which is much if they are all huge.

    Fitting what was left gives it back.
    """
    fit = partial(fit_bilinear, log.states, log.actions)
    W = fit(targets)
    return W + fit(targets - bilinear_values(W, log.states, log.actions))
