"""Greedy and learned policies, compared on the same draws."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from coursekit.intervals import Interval
from coursekit.model_selection import bootstrap_interval
from coursekit.progress import track
from coursekit.reinforcement.blood_bank.learning import learn_policy
from coursekit.reinforcement.blood_bank.rules import REWARDS, TYPES, Rewards
from coursekit.reinforcement.blood_bank.simulation import (
    MEAN_DEMAND,
    MEAN_SUPPLY,
    Draws,
    Run,
    draw_periods,
    simulate,
)
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_vector,
    check_choice,
    check_count,
    check_positive,
)

# Elkan's table 16.2: the mean share of A+ demand unmet, and how often the shortage is severe.
# He does not say which reward his greedy policy has; here it is taken to be (i).
REPORTED = {
    "greedy (i)": ("7.3%", "46%"),
    "learned (i)": ("18.4%", "29%"),
    "learned (ii)": ("7.55%", "12%"),
}


@dataclass(frozen=True)
class Study:
    """Each policy's W and its run on the test draws, and the log that the learners had.

    The 95% intervals resample whole test trajectories, because a trajectory's periods depend on
    each other. They hold the policies fixed, so they leave out the luck of the training log.
    """

    policies: dict[str, Array]
    runs: dict[str, Run]
    log: Run
    test_draws: Draws
    mean_supply: Data = MEAN_SUPPLY  # of the test draws
    mean_demand: Data = MEAN_DEMAND

    @property
    def supply_ratio(self) -> float:
        """Mean supply over mean demand, with all types together; inf if nothing is demanded."""
        demand = float(np.sum(self.mean_demand))
        return float(np.sum(self.mean_supply)) / demand if demand else np.inf

    def with_policy(self, name: str, W: Data, *, progress: bool = False) -> "Study":
        """A study with one more policy, tested on the same draws."""
        run = simulate(W, self.test_draws, progress=progress)
        return replace(
            self, policies=self.policies | {name: np.array(W)}, runs=self.runs | {name: run}
        )

    def with_supply(
        self, multiple: float, names: str | Iterable[str] | None = None, *, seed: Seed = 0
    ) -> "Study":
        """The named policies, or all, tested with `multiple` times the mean supply of every type.

        The patients stay the same, and no policy learns again. Below 1 each donor still comes with
        that probability, and above 1 more donors join them, so the counts remain Poisson.
        """
        multiple, rng = check_positive(multiple, "multiple", zero=True), np.random.default_rng(seed)
        names = self.runs if names is None else [names] if isinstance(names, str) else names
        runs = {name: self._run(name) for name in names}
        policies, means = {n: self.policies[n] for n in runs}, np.asarray(self.mean_supply)
        draws = self.test_draws
        if multiple != 1:
            supply = rng.binomial(draws.supply, min(multiple, 1))
            supply += rng.poisson(max(multiple - 1, 0) * means, supply.shape)
            draws = draws._replace(supply=supply)
            runs = {name: simulate(W, draws) for name, W in policies.items()}
        return Study(policies, runs, self.log, draws, multiple * means, self.mean_demand)

    def table(self, blood: str = "A+", *, reported: bool = True) -> pd.DataFrame:
        """Percentages with intervals: one type's two measures, and all types' unmet units.

        For A+, `reported` adds the figures that Elkan gives for his own simulator.
        """
        k, rows = _index(blood), {}
        for name, run in self.runs.items():
            unmet, demand = run.unmet.sum(axis=(1, 2)), run.demand.sum(axis=(1, 2))
            rows[name] = {
                f"{blood} unmet": _percent(_mean(run.unmet_share[..., k])),
                f"{blood} severe": _percent(_mean(run.severe[..., k])),
                "all unmet": _percent(
                    bootstrap_interval(lambda u, d: u.sum() / max(d.sum(), 1), unmet, demand)
                ),
            }
            if reported and blood == "A+":
                rows[name]["Elkan: unmet, severe"] = ", ".join(REPORTED.get(name, ()))
        return pd.DataFrame.from_dict(rows, orient="index")

    def severe_ratio(
        self, name: str, baseline: str = "greedy (i)", *, blood: str = "A+"
    ) -> Interval:
        """One policy's rate of severe shortage over another's, paired by trajectory."""
        counts = [self._run(n).severe[..., _index(blood)].sum(axis=1) for n in (name, baseline)]
        if np.count_nonzero(counts[1]) < 15:  # or some resamples would divide by zero
            raise ValueError(f"{baseline} has too few severe {blood} shortages to divide by")
        return bootstrap_interval(lambda a, b: a.sum() / b.sum(), *counts)

    def gain(self, name: str, baseline: str, rewards: Rewards) -> Interval:
        """How much more one policy earns a period than another, paired by trajectory."""
        return _mean(self._run(name).earned(rewards) - self._run(baseline).earned(rewards))

    def _run(self, name: str) -> Run:
        check_choice(name, "A policy's name", self.runs)
        return self.runs[name]


def compare_policies(
    trajectories: int = 1000,
    *,
    periods: int = 10,
    rewards: Mapping[str, Rewards] = REWARDS,
    mean_supply: Data = MEAN_SUPPLY,
    mean_demand: Data = MEAN_DEMAND,
    seed: Seed = 0,
    progress: bool = False,
) -> Study:
    """For each table of rewards, test its greedy policy and a learned one.

    All learn from one log of the first table's greedy policy, and all are tested on the same fresh
    draws. Training and testing each have this many trajectories.
    """
    check_count(trajectories, "trajectories", 2)
    if not rewards:
        raise ValueError("rewards is empty; name at least one table, as REWARDS does")
    training, test = (
        draw_periods(
            trajectories, periods, mean_supply=mean_supply, mean_demand=mean_demand, seed=stream
        )
        for stream in np.random.default_rng(seed).spawn(2)
    )
    log = simulate(next(iter(rewards.values())).matrix(), training, progress=progress)
    policies = {}
    for label, table in track(rewards.items(), "Learning policies", show=progress):
        policies[f"greedy ({label})"] = table.matrix()
        policies[f"learned ({label})"] = learn_policy(log, table)
    runs = {
        n: simulate(W, test) for n, W in track(policies.items(), "Testing policies", show=progress)
    }
    means = as_vector(mean_supply, "mean_supply"), as_vector(mean_demand, "mean_demand")
    return Study(policies, runs, log, test, *means)


def _index(blood: str) -> int:
    check_choice(blood, "blood", TYPES)
    return TYPES.index(blood)


def _mean(by_period: Array) -> Interval:
    return bootstrap_interval(np.mean, by_period.mean(axis=1))


def _percent(share: Interval) -> str:
    # A count such as 123 of 2,000 lies on a half, where the order of a sum would pick the digit.
    estimate, low, high = (round(100 * each, 9) for each in share)
    return f"{estimate:.1f}% ({low:.1f}–{high:.1f})"
