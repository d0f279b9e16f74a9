"""Q(s, a) = sᵀWa, for states and actions that are both vectors."""

from collections.abc import Callable

import numpy as np

from coursekit.linear.ridge import ridge_weights
from coursekit.progress import track
from coursekit.reinforcement.fitted import Transitions, checked_log
from coursekit.validation import (
    Array,
    Data,
    as_matrix,
    as_vector,
    check_count,
    check_memory,
    check_positive,
    same_length,
)


def bilinear_values(W: Array, states: Array, actions: Array) -> Array:
    """sᵀWa for each row of states and actions."""
    return ((states @ W) * actions).sum(axis=-1)


def fit_bilinear(states: Data, actions: Data, targets: Data, alpha: float = 1e-6) -> Array:
    """The W that minimises Σ (v − sᵀWa)² + α‖W‖². For an intercept, end s and a with a 1.

    >>> fit_bilinear([[1, 0], [0, 1]], [[2], [2]], [6, 8]).round(3)
    array([[3.],
           [4.]])
    """
    states, actions = as_matrix(states, "states"), as_matrix(actions, "actions")
    n = same_length(states=states, actions=actions, targets=targets)
    shape = states.shape[1], actions.shape[1]
    check_memory((max(n, shape[0] * shape[1]), *shape), "The products of states and actions")
    # sᵀWa = Σᵢⱼ Wᵢⱼ sᵢaⱼ, a linear model whose features are the products sᵢaⱼ
    products = (states[:, :, None] * actions[:, None, :]).reshape(n, -1)
    w = ridge_weights(products, as_vector(targets, "targets"), check_positive(alpha, "alpha"))
    return w.reshape(shape)


def bilinear_q_iteration(
    log: Transitions,
    choose: Callable[[Array, Array], Array],
    gamma: float,
    horizon: int,
    regress: Callable[[Array], Array] | None = None,
    *,
    progress: bool = False,
) -> Array:
    """Fitted Q iteration for W, when the log's actions are rows of numbers.

    `choose(gains, states)` gives for each row the allowed action b with the largest gains·b.
    `regress(targets)` gives W, and is by default `fit_bilinear` on the log.
    """
    states, rewards, next_states, discounts = checked_log(log, gamma)
    actions = as_matrix(log.actions, "actions")
    regress = regress or (lambda targets: fit_bilinear(states, actions, targets))
    W = np.zeros((states.shape[1], actions.shape[1]))
    for _ in track(range(check_count(horizon, "horizon")), "Horizon", show=progress):
        # argmax_b Q(s′, b) = argmax_b (s′ᵀW)·b, a linear program
        best = choose(next_states @ W, next_states)
        W = regress(rewards + discounts * bilinear_values(W, next_states, best))
    return W
