"""What looking at an experiment early costs."""

from functools import cache

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from coursekit import experiments
from coursekit.intervals import critical_z
from coursekit.validation import Array, Seed, check_between, check_count
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREEN, GREY, INK, RED
from coursekit.widgets.plots import legend_below

EXPERIMENTS, PATHS_SHOWN, MOST_LOOKS = 2000, 40, 100


@interactive
def peeking_explorer(rate: float = 0.1, *, visitors: int = 20_000, seed: Seed = 0) -> Explorer:
    """Simulated A/B tests that stop at the first look that seems significant."""
    rate = check_between(rate, "rate", 0, 0.8)
    visitors = check_count(visitors, "visitors", MOST_LOOKS)
    rules = ["z test", "sequential test"]
    truths = [("B is no better", 0.0), ("B is 10% better", 0.1), ("B is 20% better", 0.2)]
    explorer = Explorer(
        f"Stop as soon as it looks significant ({EXPERIMENTS:,} simulated experiments)",
        {
            "looks": controls.step_slider("Looks", [1, 2, 4, 5, 10, 20, 50, MOST_LOOKS], 10),
            "lift": controls.choice("Truth", truths),
            "rule": controls.choice("Follow the", rules),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[3, 2])
    left.set_title(f"{PATHS_SHOWN} of the experiments")
    right.set(ylim=(0, 1.02), ylabel="Share of all experiments", title="Stopped as significant")
    right.yaxis.set_major_formatter(PercentFormatter(1))
    for axes in (left, right):
        axes.set(xlim=(0, 1.02 * visitors), xlabel="Visitors so far")
        axes.set_xticks(np.linspace(0, visitors, 5))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    right.axhline(0.05, color=INK, linewidth=0.8, linestyle="--", label="The 5% level")
    going, stopped = (
        LineCollection([], colors=c, linewidths=w) for c, w in [(GREY, 0.4), (RED, 0.9)]
    )
    left.add_collection(going, autolim=False)
    left.add_collection(stopped, autolim=False)
    (bars,) = left.plot([], [], "--", color=INK, linewidth=0.8)
    (stops,) = left.plot([], [], "o", color=RED, markersize=5, label="Stopped here")
    totals = [
        right.plot([], [], line, color=colour, drawstyle="steps-post", label=rule)[0]
        for rule, colour, line in zip(rules, [RED, GREEN], ["-", "-."])
    ]
    seen = np.arange(MOST_LOOKS + 1) * visitors // MOST_LOOKS
    z_bar, wealth_bar = critical_z(0.05), np.log10(20)

    @cache
    def evidence(lift: float) -> dict[str, Array]:
        """Each rule's statistic, from before the first visitor to the last."""
        counts = experiments.simulate_experiments(
            rate, rate * (1 + lift), visitors, MOST_LOOKS, experiments=EXPERIMENTS, seed=seed
        )
        wealth = experiments.log_wealth(counts.successes_a, counts.successes_b) / np.log(10)
        paths = experiments.pooled_z(*counts), wealth
        return {rule: np.pad(path, [(0, 0), (1, 0)]) for rule, path in zip(rules, paths)}

    def update(looks: int, lift: float, rule: str) -> str:
        at, paths = np.arange(0, MOST_LOOKS + 1, MOST_LOOKS // looks), evidence(lift)
        crossed = np.abs(paths[rules[0]][:, at]) >= z_bar, paths[rules[1]][:, at] >= wealth_bar
        shares = [np.logical_or.accumulate(alarm, axis=1).mean(axis=0) for alarm in crossed]
        for line, share in zip(totals, shares):
            line.set_data([*seen[at], 1.02 * visitors], [*share, share[-1]])

        is_z = rule == rules[0]
        if left.get_ylabel() != (label := "z" if is_z else "log₁₀ of the gambler's wealth"):
            left.set(ylabel=label, ylim=(-4.5, 4.5) if is_z else (-1.2, 3))
        levels = [z_bar, z_bar, np.nan, -z_bar, -z_bar] if is_z else [wealth_bar] * 5
        bars.set_data([0, visitors, np.nan, 0, visitors], levels)
        alarms = crossed[rules.index(rule)][:PATHS_SHOWN]
        rang = np.asarray(alarms.any(axis=1))
        ends = np.where(rang, alarms.argmax(axis=1), looks)
        lines = [np.column_stack([seen[at], p[at]])[: end + 1] for p, end in zip(paths[rule], ends)]
        going.set_segments([line for line, stop in zip(lines, rang) if not stop])
        stopped.set_segments([line for line, stop in zip(lines, rang) if stop])
        stops.set_data(*np.array([line[-1] for line in lines])[rang].T)
        event = "finds a difference" if lift else "raises a false alarm"
        return (
            f"With {looks} {'look' if looks == 1 else 'looks'}, the z test {event} in "
            f"{shares[0][-1]:.1%} of experiments, and the sequential test in {shares[1][-1]:.1%}."
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=[going, stopped, bars, stops, *totals])
