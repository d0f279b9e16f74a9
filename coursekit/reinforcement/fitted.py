"""Fitted Q iteration: a policy from a log of past steps, by repeated regression."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from coursekit.base import clone
from coursekit.progress import track
from coursekit.reinforcement.logs import Transitions, as_log, as_states, column_names
from coursekit.reinforcement.mdp import check_allowed, common_offset
from coursekit.validation import (
    Array,
    Data,
    as_matrix,
    as_vector,
    check_between,
    check_count,
    checked,
)


@dataclass(frozen=True)
class FittedQ:
    """A regressor per action. `history_` is the largest change of a target in each round.

    If all rewards share a huge amount, both leave it out, and `offset` is what it adds to Q.
    """

    models: list[Any]
    history_: Array
    offset: float = 0.0
    columns: list[str] = field(default_factory=list)

    def Q(self, states: Data) -> Array:
        """A row per state and a column per action."""
        return self._predictions(states) + self.offset

    def policy(self, states: Data) -> Array:
        """The best action in each state."""
        Q = self._predictions(states)
        check_allowed(~np.isneginf(Q), "states")
        return Q.argmax(axis=1)

    def _predictions(self, states: Data) -> Array:
        states = as_states(states, self.columns)
        return np.column_stack([model.predict(states) for model in self.models])


def _model_and_log(model: Any, log: Transitions, gamma: float) -> dict[str, Any]:
    log = _with_numbered_actions(as_log(log))
    if (log.rewards == -np.inf).any():
        model = _WhereAllowed(model)
        took = [log.actions == b for b in range(log.actions.max() + 1)]
        going_on = np.flatnonzero(np.logical_not(log.ended) & (log.rewards > -np.inf))
        allowed = np.ones((len(log.actions), len(took)), dtype=bool)
        for b, rows in enumerate(took):
            allows = _Nearest(log.states[rows], log.rewards[rows] > -np.inf)
            allowed[going_on, b] = allows.at(log.next_states[going_on])
        check_allowed(allowed, "next_states")
        log = log._replace(ended=log.ended | (log.rewards == -np.inf))
    return {"model": model, "log": log, "gamma": check_between(gamma, "gamma", 0, 1)}


@checked(_model_and_log)
def fitted_q_rounds(
    model: Any, log: Transitions, gamma: float
) -> Iterator[tuple[Array, list[Any]]]:
    """Fitted Q iteration. Each round yields its targets, and Q as a regressor for each action."""
    s, a, r, s_next = log.states, log.actions, log.rewards, log.next_states
    future = np.zeros(len(r))  # Q₀ = 0
    while True:
        # 1. v = r + γ max_b Qₕ(s′, b), or just r where the episode ended
        v = r + gamma * np.where(log.ended, 0, future)
        # 2. Train Qₕ₊₁(·, b) on the rows that took action b
        Q = [clone(model).fit(s[a == b], v[a == b]) for b in np.unique(a)]
        yield v, Q
        future = np.max([Q_b.predict(s_next) for Q_b in Q], axis=0)


def fitted_q_iteration(
    model: Any, log: Transitions, gamma: float, horizon: int = 50, *, progress: bool = False
) -> FittedQ:
    """Learn Q for `horizon` steps of lookahead, with a copy of any regressor for each action.

    Actions are numbered from 0, and each must be in the log. A reward of −inf, or the log's
    `forbidden`, forbids an action. Any other state follows the nearest of which the log can tell.
    """
    gamma, horizon = check_between(gamma, "gamma", 0, 1), check_count(horizon, "horizon")
    columns, log = column_names(log.states), as_log(log)
    earned = log.rewards[log.rewards > -np.inf]
    check_allowed(log.rewards[None] > -np.inf, "states")
    offset = 0.0 if np.any(log.ended) else common_offset(earned[:, None])
    rounds = fitted_q_rounds(model, log._replace(rewards=log.rewards - offset), gamma)
    previous, changes = np.zeros(len(earned)), []
    for _ in track(range(horizon), "Horizon", show=progress):
        targets, models = next(rounds)
        targets = targets[targets != -np.inf]
        changes.append(np.abs(targets - previous).max())
        previous = targets
    return FittedQ(
        models, np.array(changes), offset * sum(gamma**t for t in range(horizon)), columns
    )


def _with_numbered_actions(log: Transitions) -> Transitions:
    """Check the actions, and add a step that pays −inf for each one that `forbidden` marks."""
    log = log._replace(actions=as_vector(log.actions, "actions"))
    if log.forbidden is not None:
        rows, b = np.nonzero(as_matrix(log.forbidden, "forbidden"))
        more = (
            log.states[rows],
            b,
            np.full(len(b), -np.inf),
            log.states[rows],
            np.ones_like(b, bool),
        )
        log = Transitions(*map(np.concatenate, zip(log, more)))
    seen = np.unique(log.actions)
    if not np.array_equal(seen, np.arange(len(seen))):
        raise ValueError(
            "actions must be numbered 0, 1, 2, … with none left out, since nothing can be learned "
            f"about an action that was never tried; the log has {seen}"
        )
    return log._replace(actions=log.actions.astype(int))


class _Nearest:
    """Whether an action is allowed in the nearest state on record, in standardised features."""

    def __init__(self, states: Array, allowed: Array) -> None:
        from scipy.spatial import KDTree

        spread = (states - states[0]).std(axis=0)
        self.unit = np.where(spread > 0, spread, 1)
        distinct, which = np.unique(states, axis=0, return_inverse=True)
        self.tree = KDTree(distinct / self.unit)
        self.allowed = np.bincount(which.ravel(), ~allowed) == 0

    def at(self, states: Array) -> Array:
        return self.allowed[self.tree.query(states / self.unit)[1]]


class _WhereAllowed:
    """A regressor whose targets may be −inf. The model itself sees only the others."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: Array, y: Array) -> Self:
        allowed = y > -np.inf
        self.allowed_ = _Nearest(X, allowed)
        self.model_ = clone(self.model).fit(X[allowed], y[allowed]) if allowed.any() else None
        return self

    def predict(self, X: Array) -> Array:
        values = -np.inf if self.model_ is None else self.model_.predict(X)
        return np.where(self.allowed_.at(X), values, -np.inf)
