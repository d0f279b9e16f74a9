"""Experiments that send more people to whichever arm looks best so far.

A policy takes `successes` and `pulls`, both runs × arms, and a generator. It gives every arm a
score, and the arm with the highest is pulled. Set a policy's options with `functools.partial`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from coursekit.experiments.counts import as_count_arrays
from coursekit.progress import track
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_vector,
    check_between,
    check_count,
    check_memory,
    check_positive,
    checked,
)

Policy: TypeAlias = Callable[[Array, Array, Generator], Array]


def _record(successes: Data, pulls: Data) -> dict[str, Any]:
    successes, pulls = as_count_arrays(successes, pulls, "successes", "pulls")
    return {"successes": successes, "pulls": pulls}


def _observed_rates(successes: Array, pulls: Array) -> Array:
    """Each arm's share of successes. An untried arm gets infinity, so that it is tried first."""
    return np.where(pulls > 0, successes / np.maximum(pulls, 1), np.inf)


@checked(_record)
def even_split(successes: Array, pulls: Array, rng: Generator) -> Array:
    """An A/B test that never ends: the arm with the fewest pulls is next."""
    return -pulls


def _record_and_epsilon(successes: Data, pulls: Data, epsilon: float) -> dict[str, Any]:
    return _record(successes, pulls) | {"epsilon": check_between(epsilon, "epsilon", 0, 1)}


@checked(_record_and_epsilon)
def epsilon_greedy(successes: Array, pulls: Array, rng: Generator, epsilon: float = 0.1) -> Array:
    """With probability epsilon any arm at random, and otherwise the one that looks best."""
    exploring = rng.random(pulls[..., :1].shape) < epsilon  # one coin for each run
    random_scores = rng.random(pulls.shape)
    return np.where(exploring, random_scores, _observed_rates(successes, pulls))


def _record_and_width(successes: Data, pulls: Data, width: float) -> dict[str, Any]:
    return _record(successes, pulls) | {"width": check_positive(width, "width", zero=True)}


@checked(_record_and_width)
def ucb(successes: Array, pulls: Array, rng: Generator, width: float = 2.0) -> Array:
    """The highest upper confidence bound. A width of 2 is the rule known as UCB1."""
    n = np.maximum(pulls, 1)  # an untried arm already has an infinite rate
    t = np.maximum(pulls.sum(axis=-1, keepdims=True), 1)
    # p̂ + √(width · log t / n)
    return _observed_rates(successes, pulls) + np.sqrt(width * np.log(t) / n)


@checked(_record)
def thompson(successes: Array, pulls: Array, rng: Generator) -> Array:
    """One plausible rate for each arm, drawn from its posterior under a uniform prior."""
    # p ~ Beta(1 + k, 1 + n − k)
    return rng.beta(1 + successes, 1 + pulls - successes)


@dataclass(frozen=True)
class BanditRuns:
    """`arms` and `rewards` are runs × rounds. `successes` and `pulls`, the totals, runs × arms."""

    rates: Array
    arms: Array
    rewards: Array
    successes: Array
    pulls: Array

    @property
    def regret(self) -> Array:
        """Runs × rounds: the expected successes lost so far by not always pulling the best arm."""
        return np.cumsum(self.rates.max() - self.rates[self.arms], axis=1)


def run_bandit(
    rates: Data,
    policy: Policy = thompson,
    *,
    rounds: int = 1000,
    runs: int = 100,
    seed: Seed = 0,
    progress: bool = False,
) -> BanditRuns:
    """Simulate independent runs of a policy on arms with these success rates.

    Ties are broken at random. With one seed, all policies meet the same visitors.

    >>> run_bandit([0.2, 0.6], even_split, rounds=10, runs=1).regret[0, -1].round(2).item()
    2.0
    """
    rates = as_vector(rates, "rates").copy()
    if rates.min() < 0 or rates.max() > 1:
        raise ValueError("rates must be probabilities of success, between 0 and 1")
    runs, rounds = shape = check_count(runs, "runs"), check_count(rounds, "rounds")
    check_memory((3, *shape), "The record of the runs", "use fewer runs or rounds")
    rng, run = np.random.default_rng(seed), np.arange(runs)
    reluctance = rng.random(shape)  # a visitor succeeds on any arm whose rate is above this
    successes, pulls = np.zeros((2, runs, len(rates)), dtype=int)
    arms, rewards = np.empty(shape, dtype=int), np.empty(shape, dtype=bool)
    for t in track(range(rounds), "Pulling arms", show=progress):
        scores = np.asarray(policy(successes, pulls, rng))
        if scores.shape != pulls.shape or np.isnan(scores).any():
            raise ValueError(
                f"policy must return a score for each run and arm, {pulls.shape}, none NaN"
            )
        best = scores == scores.max(axis=1, keepdims=True)
        arms[:, t] = arm = np.argmax(best + rng.random(best.shape), axis=1)
        rewards[:, t] = reward = reluctance[:, t] < rates[arm]
        pulls[run, arm] += 1
        successes[run, arm] += reward
    return BanditRuns(rates, arms, rewards, successes, pulls)
