"""The blood bank, one period at a time and in the long run."""

from functools import cache

import numpy as np
from matplotlib.ticker import PercentFormatter

from coursekit.reinforcement.blood_bank import (
    COMPATIBLE,
    DONOR,
    PATIENT,
    REWARDS,
    TYPES,
    Run,
    Study,
    compare_policies,
)
from coursekit.reinforcement.blood_bank.rules import AGES, STOCK
from coursekit.validation import Array
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY
from coursekit.widgets.plots import Bars, legend_below

ROWS, LABELS = np.arange(len(TYPES)), [blood.replace("-", "−") for blood in TYPES]
SUPPLIES = (0.85, 0.9, 0.95, 1, 1.05, 1.1)  # as multiples of the study's own


@interactive
def blood_bank_explorer(study: Study | None = None) -> Explorer:
    """Each policy of a study on the same draws. With none, it learns from 40 trajectories first.

    Another ratio of supply to demand tests the same policies again, with fewer donors or more.
    """
    study = study or _small_study()
    baseline, *_ = names = list(study.runs)
    n, periods, _ = study.runs[baseline].actions.shape
    ratio = study.supply_ratio
    ratios = [(f"{m * ratio:.2f}" if 0 < ratio < np.inf else f"× {m}", m) for m in SUPPLIES]
    explorer = Explorer(
        "A simulated blood bank: the same donors and patients under each policy",
        {
            "policy": controls.choice(
                "Policy", names, "learned (ii)" if "learned (ii)" in names else None
            ),
            # A menu, since a slider would simulate every ratio that it passed.
            "supply": controls.choice("Supply ÷ demand", ratios, 1),
            "trajectory": controls.int_slider("Trajectory", 1, 1, n),
            "period": controls.int_slider("Period", min(4, periods), 1, periods),
        },
        height=3.7,
    )
    shelves, flows, record = explorer.figure.subplots(1, 3, width_ratios=[1, 1.5, 1])
    for axes in (shelves, flows, record):
        axes.set_yticks(ROWS, LABELS)
        axes.set_ylim(len(TYPES) + 0.6, -0.6)
    fullest = max(1, *(_stocks(run).sum(axis=3).max() for run in study.runs.values()))
    shelves.set(xlim=(0, fullest), xlabel="Units", ylabel="Type of blood", title="On the shelves")
    layers = [
        Bars(shelves, ROWS, horizontal=True, facecolors=colour, label=age)
        for age, colour in {"Fresh": SKY, "One period old": ORANGE, "Last chance": INK}.items()
    ]

    flows.set(xlim=(-0.6, len(TYPES) - 0.4), xlabel="Type of patient", title="Who gets it")
    flows.set_ylabel("Type of blood", labelpad=-10)
    flows.set_xticks(ROWS, LABELS)
    flows.set_yticks([*ROWS, len(TYPES)], [*LABELS, "unmet"])
    flows.axhline(len(TYPES) - 0.5, color=GREY, linewidth=0.6)
    donors, patients = np.nonzero(COMPATIBLE)
    flows.plot(patients, donors, "+", color=GREY, ms=4, mew=0.6, zorder=0.5, label="Compatible")
    given = flows.scatter(patients, donors, color=BLUE, linewidths=0, label="Given (area is units)")
    short = flows.scatter(ROWS, np.full(8, 8), color=RED, marker="s", linewidths=0, label="Unmet")
    area = 550 / max(study.runs[baseline].demand.max(), 1)

    rates = Bars(record, ROWS, horizontal=True, facecolors=PURPLE, label="This policy")
    (marks,) = record.plot([], [], "|", ms=15, mew=2, color=GREEN, label=baseline.capitalize())
    record.set(xlim=(0, 1), xticks=[0, 0.5, 1], title="Severe shortage")
    record.set(xlabel=f"Share of all {n * periods:,} periods", ylabel="Type of patient")
    record.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend_below(explorer.figure)

    @cache
    def tested(policy: str, supply: float) -> tuple[Run, Array, Array]:
        run = study.with_supply(supply, policy).runs[policy]
        return run, run.unmet, run.severe.mean(axis=(0, 1))

    def update(policy: str, supply: float, trajectory: int, period: int) -> str:
        (run, unmet, severe), now = tested(policy, supply), (trajectory - 1, period - 1)
        stocks = _stocks(run)
        if (limit := max(fullest, stocks.sum(axis=3).max())) != shelves.get_xlim()[1]:
            shelves.set_xlim(0, limit)
        tops = stocks[now].cumsum(axis=1)
        for age, layer in enumerate(layers):
            layer.set(tops[:, age], tops[:, age] - stocks[now][:, age])
        units = np.zeros(COMPATIBLE.shape)
        np.add.at(units, (DONOR, PATIENT), run.actions[now][:-1])
        given.set_sizes(area * units[COMPATIBLE])
        short.set_sizes(area * np.pi / 4 * unmet[now])  # a square of a circle's area
        rates.set(severe)
        marks.set_data(tested(baseline, supply)[2], ROWS)
        a_plus, worst = TYPES.index("A+"), severe.argmax()
        return (
            f"In this period {policy} meets {units.sum():.0f} of {run.demand[now].sum():.0f} units "
            f"of demand. Over all periods it leaves "
            f"{unmet.sum() / max(run.demand.sum(), 1):.1%} unmet; A+ is severely short in "
            f"{severe[a_plus]:.1%} of them, and the worst-served type, {LABELS[worst]}, in "
            f"{severe[worst]:.1%}."
        )

    moving = [*(bars.artist for bars in (*layers, rates)), given, short, marks]
    return explorer.start(update, moving=moving)


def _stocks(run: Run) -> Array:
    """[trajectory, period, type, age]"""
    return run.states[:, :-1, STOCK].reshape(*run.actions.shape[:2], len(TYPES), AGES)


@cache
def _small_study() -> Study:
    return compare_policies(40, rewards={name: REWARDS[name] for name in ("i", "ii")})
