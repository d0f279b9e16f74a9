"""The bank through time. A policy is a 33 × 82 matrix W: it takes the action with the best sᵀWa.

The problem is that of Yu (2007) and Powell (2007), as Elkan describes it. He gives A+'s shares of
supply and demand, and no other distribution. The other shares, the Poisson counts, the volume, the
equal totals of supply and demand, and the empty shelves at the start are this course's assumptions.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coursekit.progress import track
from coursekit.reinforcement.bilinear import action_gains, bilinear_values
from coursekit.reinforcement.blood_bank.rules import (
    AGES,
    DEMAND,
    IS_OLDEST,
    STOCK,
    TYPES,
    USES,
    Rewards,
    allocate,
)
from coursekit.reinforcement.logs import Transitions
from coursekit.reinforcement.mdp import as_rewards
from coursekit.validation import Array, Data, Seed, as_vector, check_count

# Mean units a period, in the order of TYPES. Each sums to 100, so they are also percentages.
MEAN_SUPPLY = (3.40, 0.65, 27.94, 5.17, 11.63, 2.13, 39.82, 9.26)
MEAN_DEMAND = (3.0, 1.0, 34.0, 6.0, 9.0, 2.0, 38.0, 7.0)
GULF = 1000  # times the usual gap between two gains
SEVERE = 0.10  # a shortage is severe when more than this share of a type's demand is unmet


class Draws(NamedTuple):
    """All the luck of some trajectories, so that every policy can meet the same."""

    supply: Array  # [trajectory, period, type], with one more period for the last next state
    demand: Array
    lots: Array  # [trajectory, period, action component], in [0, 1), to settle ties


def draw_periods(
    trajectories: int,
    periods: int = 10,
    *,
    mean_supply: Data = MEAN_SUPPLY,
    mean_demand: Data = MEAN_DEMAND,
    seed: Seed = 0,
) -> Draws:
    """Independent Poisson counts of each type's supply and demand."""
    n, periods = check_count(trajectories, "trajectories"), check_count(periods, "periods")
    rng, shape = np.random.default_rng(seed), (n, periods + 1, len(TYPES))
    supply = rng.poisson(_as_means(mean_supply, "mean_supply"), shape)
    demand = rng.poisson(_as_means(mean_demand, "mean_demand"), shape)
    return Draws(supply, demand, rng.random((n, periods, 82)))


@dataclass(frozen=True)
class Run:
    """What a policy saw and did. Every array starts [trajectory, period]."""

    states: Array  # one more period than the actions
    actions: Array

    @property
    def demand(self) -> Array:
        return self.states[:, :-1, DEMAND]

    @property
    def unmet(self) -> Array:
        """Units of each type's demand that were not met."""
        return left_over(self.states[:, :-1], self.actions)[..., DEMAND]

    @property
    def discarded(self) -> Array:
        """Units of each type that grew too old."""
        return left_over(self.states[:, :-1], self.actions)[..., STOCK][..., IS_OLDEST]

    @property
    def unmet_share(self) -> Array:
        """The share of each type's demand that was not met; 0 where there was no demand."""
        return self.unmet / np.where(self.demand > 0, self.demand, 1)

    @property
    def severe(self) -> Array:
        """Whether more than a tenth of each type's demand was not met."""
        return self.unmet_share > SEVERE

    def earned(self, rewards: Rewards) -> Array:
        """Each period's reward."""
        return bilinear_values(rewards.matrix(), self.states[:, :-1], self.actions)

    def transitions(self, rewards: Rewards) -> Transitions:
        """The run as a log to learn from."""
        before, after = self.states[:, :-1].reshape(-1, 33), self.states[:, 1:].reshape(-1, 33)
        return Transitions(
            before, self.actions.reshape(-1, 82), self.earned(rewards).ravel(), after
        )


def left_over(states: Array, actions: Array) -> Array:
    """The 24 stocks and 8 demands that remain after an action."""
    return states[..., :-1] - actions[..., :-1] @ USES.T


def next_period(kept: Array, supply: Array, demand: Array) -> Array:
    """The next states: kept blood ages, the oldest goes, and fresh blood and new patients come."""
    n = len(kept)
    stock = np.dstack([supply, kept.reshape(n, len(TYPES), AGES)[:, :, :-1]])
    return np.column_stack([stock.reshape(n, -1), demand, np.ones(n)])


def one_period(W: Array, states: Array, draws: Draws, t: int) -> tuple[Array, Array]:
    """What the policy W does in period t, and the states that follow. A row is a trajectory."""
    # x = Wᵀs, the gain from a unit of each of the 81 amounts
    gains = action_gains(W, states)
    # a = argmax x·a within the stocks and demands: a linear program
    actions = allocate(_break_ties(gains, draws.lots[:, t]), states)
    kept = left_over(states, actions)[:, STOCK]
    # What was kept grows older, and new donors and patients arrive.
    return actions, next_period(kept, draws.supply[:, t + 1], draws.demand[:, t + 1])


def simulate(W: Data, draws: Draws, *, progress: bool = False) -> Run:
    """Follow a policy from empty shelves, through all the trajectories side by side."""
    W, (n, periods, _) = as_rewards(W, "W"), draws.lots.shape
    if W.shape != (33, 82):
        raise ValueError(f"W must have the shape (33, 82), as Rewards.matrix() has, not {W.shape}")
    states = [next_period(np.zeros((n, 24)), draws.supply[:, 0], draws.demand[:, 0])]
    actions = []
    for t in track(range(periods), "Periods", show=progress):
        given, following = one_period(W, states[t], draws, t)
        actions.append(given)
        states.append(following)
    return Run(np.stack(states, axis=1), np.stack(actions, axis=1))


def _break_ties(gains: Array, lots: Array) -> Array:
    """Many allocations tie. A tiny nudge lets chance choose, rather than the solver's habits.

    It is a share of the largest gain, less any gulf between gains that would make it matter.
    """
    finite = np.where(gains[:, :-1] > -np.inf, gains[:, :-1], 0)
    levels = np.sort(np.pad(finite, [(0, 0), (0, 1)]))
    gaps = np.diff(levels)
    is_real = gaps > 1e-14 * np.abs(levels[:, 1:])
    quartile = (is_real.sum(axis=1, keepdims=True) - 1) // 4
    usual = np.take_along_axis(np.sort(np.where(is_real, gaps, np.inf)), quartile, axis=1)
    span = gaps.sum(axis=1, where=gaps / GULF <= usual)
    return gains + 1e-4 * np.minimum(np.abs(finite).max(axis=1), span)[:, None] * lots


def _as_means(means: Data, name: str) -> Array:
    means = as_vector(means, name)
    if len(means) != len(TYPES) or means.min() < 0:
        raise ValueError(f"{name} must give a mean of 0 or more for each of {', '.join(TYPES)}")
    return means
