"""An editable cost matrix, followed all the way to the profit."""

import html
from collections.abc import Sequence
from functools import cache
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from coursekit.datasets import load_german_credit
from coursekit.decisions import (
    decide,
    expected_costs,
    has_one_baseline,
    is_reasonable,
    optimal_threshold,
    regrets,
)
from coursekit.decisions.costs import as_costs
from coursekit.folds import stratified_k_fold
from coursekit.linear import LogisticRegression
from coursekit.metrics import threshold_counts
from coursekit.model_selection import cross_val_predict
from coursekit.pipeline import make_pipeline, standard_recipe
from coursekit.validation import Array, Data, as_probabilities, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import GREY, INK, NEGATIVE, ORANGE, POSITIVE, RED
from coursekit.widgets.money import compact, money, round_up
from coursekit.widgets.optimal_decisions.drawing import COLOURS, TINTS
from coursekit.widgets.own_data import Labels, given
from coursekit.widgets.plots import Bars, legend_below, literal, literal_label

LOAN_COSTS = ((-100, 500), (0, 0))
MOST_COST = 1e12
ENTRIES = ("c00", "c01", "c10", "c11")


@interactive
def cost_matrix_explorer(
    y: Data = None,
    p: Data = None,
    costs: Data = None,
    decisions: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
    *,
    idle: int | None = None,
    positive: Any = None,
) -> Explorer:
    """Edit a 2 × 2 cost matrix and see p*, the decisions and their profit on held-out examples.

    `p` is the probability of the positive class, which is the second column of `costs`.
    `decisions` and `classes` name the rows and the columns. `idle` is the row, if any, after
    which no money moves; it is checked for mixed baselines. With no data, it shows 1,000 loans.
    """
    if not given({"y": y, "p": p}, positive=positive):
        y, p = loan_risks()
        decisions, classes = decisions or ("approve", "refuse"), classes or ("repays", "defaults")
        costs, idle = LOAN_COSTS if costs is None else costs, 1 if idle is None else idle
    labels = Labels.to_measure(y, positive)
    actual, p = labels.is_positive, as_probabilities(p)
    n = same_length(y=actual, p=p)
    start = as_costs([[0, 5], [1, 0]] if costs is None else costs, per_example=False)
    decisions = decisions or labels.called("decide 0", "decide 1", "predict {}")
    classes = classes or labels.called("negative", "positive")
    if (len(decisions), len(classes), *start.shape) != (2, 2, 2, 2):
        raise ValueError("This explorer takes a 2 × 2 matrix, with two decisions and two classes")

    size = round_up(np.abs(start).max() or 1)
    most = max(MOST_COST, size)
    boxes = {
        name: controls.number("", value, -most, most, round_up(size / 50))
        for name, value in zip(ENTRIES, start.flat)
    }
    verdict = widgets.HTML(layout={"flex": "1 1 180px"})
    explorer = Explorer(
        "From a cost matrix to a profit",
        {**boxes, "rival": controls.slider("Other threshold", 0.5, 0, 1, 0.01, ".2f")},
        height=2.9,
        panel=_editor(list(boxes.values()), decisions, classes, verdict),
    )
    panels = explorer.figure.subplot_mosaic(
        [["lines", "profit", "ledger"], ["people", "profit", "ledger"]],
        height_ratios=[2.6, 1],
        width_ratios=[1.2, 1.1, 1],
    )
    lines = _CostLines(panels["lines"], decisions)
    people = _People(panels["people"], actual, p, classes)
    profit = _ProfitCurve(panels["profit"], actual, p, decisions[1])
    ledger = _Ledger(panels["ledger"], decisions, classes)
    held: list[str] = []  # the entry that is being dragged

    measured_as_regrets = False

    def matrix() -> Array:
        return np.reshape([box.value for box in boxes.values()], (2, 2))

    def fill(values: Data) -> None:
        for box, value in zip(boxes.values(), np.ravel(values).tolist()):
            # Clipping one entry would move p*.
            box.min, box.max = min(box.min, value), max(box.max, value)
            box.value = value

    def fill_regrets(values: Data) -> None:
        nonlocal measured_as_regrets
        fill(values)
        measured_as_regrets = True

    def reset() -> None:
        nonlocal measured_as_regrets
        fill(start)
        measured_as_regrets = False
        explorer.set(rival=0.5)

    def update(rival: float, **_: float) -> str:
        nonlocal measured_as_regrets
        costs = matrix()
        measured_as_regrets &= np.array_equal(costs, regrets(costs))
        best = optimal_threshold(costs) if is_reasonable(costs) else None
        counts = np.bincount(2 * decide(p, costs) + actual, minlength=4).reshape(2, 2)
        earned = -float(np.sum(counts * costs))
        regions = lines.set(costs, rescale=not held)
        people.set(regions)
        ledger.set(counts, costs)
        rival_earned = profit.set(costs, best, earned, rival, rescale=not held)
        warning = _warning(costs, decisions, classes, None if measured_as_regrets else idle)
        verdict.value = _verdict(costs, best, warning)
        rule = "" if best is None else f"Choose “{decisions[1]}” when p ≥ p* = {best:.3g}. "
        return (
            f"{warning} {rule}Of {n:,} examples, {counts[0].sum():,} get “{decisions[0]}” and "
            f"{counts[1].sum():,} get “{decisions[1]}”, for a profit of {money(earned)}. "
            f"A threshold of {rival:.2f} makes {money(rival_earned)}."
            + " These are regrets: perfect decisions would make $0."
            * measured_as_regrets
        ).strip()

    def pull_entry(pointer: Pointer) -> None:
        if pointer.phase == "down" or not held:
            column = int(pointer.x > 0.5)
            row = np.abs(matrix()[:, column] - pointer.y).argmin()
            held[:] = [ENTRIES[2 * row + column]]
        step = round_up(np.ptp(panels["lines"].get_ylim()) / 150)
        explorer.set(**{held[0]: float(f"{round(pointer.y / step) * step:.6g}")})
        if pointer.phase == "up":
            held.clear()

    def pull_rival(pointer: Pointer) -> None:
        explorer.set(rival=round(pointer.x, 2))

    hint = "Type the costs, or drag the lines' ends."
    explorer.on_pointer(panels["lines"], pull_entry, hint)
    explorer.on_pointer(
        panels["profit"],
        pull_rival,
        "Drag along the profit curve to try a threshold.",
    )
    explorer.on_click("Double all", lambda: fill(2 * matrix()))
    explorer.on_click("As regrets", lambda: fill_regrets(regrets(matrix())))
    explorer.on_click("Equal errors", lambda: fill_regrets([0, size, size, 0]))
    explorer.on_click("Reset", reset)
    legend_below(explorer.figure, columns=6)
    parts = (lines, people, profit, ledger)
    return explorer.start(update, moving=[artist for part in parts for artist in part.artists])


def _editor(
    boxes: list[widgets.Widget], rows: Sequence[str], columns: Sequence[str], note: widgets.Widget
) -> widgets.Widget:
    """The four boxes as a table with labelled rows and columns, beside a note."""

    def heading(kind: str, name: str, colour: str) -> widgets.HTML:
        return widgets.HTML(
            layout={"margin": "0"},
            value=f'<span style="line-height:1.4;border-bottom:3px solid {colour}">'
            f"{kind} <b>{html.escape(name)}</b></span>",
        )

    cells = [widgets.HTML("<i>Cost (a gain is negative)</i>", layout={"margin": "0"})]
    cells += [heading("Truth:", *column) for column in zip(columns, (NEGATIVE, POSITIVE))]
    for i, row in enumerate(rows):
        cells += [heading("Decision:", row, COLOURS[i]), *boxes[2 * i : 2 * i + 2]]
        for box, column in zip(cells[-2:], columns):
            # The label has no width, so only a screen reader meets it.
            box.description = literal_label(f"The cost of “{row}” when the truth is “{column}”")
            box.tooltip, box.style.description_width = box.description, "0"
            box.layout.width, box.layout.margin = "120px", "1px 0"
    grid = {
        "grid_template_columns": "repeat(3, minmax(min-content, max-content))",
        "grid_gap": "0 10px",
    }
    table = widgets.GridBox(cells, layout={**grid, "margin": "0 12px 0 0", "max_width": "100%"})
    return widgets.Box([table, note], layout={"flex_flow": "row wrap", "align_items": "center"})


def _warning(
    costs: Array, decisions: Sequence[str], classes: Sequence[str], idle: int | None
) -> str:
    failed = [j for j in (0, 1) if costs[1 - j, j] <= costs[j, j]]
    if (costs[0] == costs[1]).all():
        return "Unreasonable: the two rows are the same, so the decision makes no difference."
    if (costs[1, 0] < costs[0, 0]) and (costs[0, 1] < costs[1, 1]):
        return "Unreasonable: both errors cost less than being right. Are these benefits?"
    if failed:
        winner = int((costs[1] <= costs[0]).all())
        return (
            f"Unreasonable: even when the truth is “{classes[1 - winner]}”, "
            f"“{decisions[winner]}” costs no more than “{decisions[1 - winner]}”, "
            "so no model is needed."
        )
    if idle is not None and not has_one_baseline(costs, idle):
        return (
            f"Mixed baselines: no money moves after “{decisions[idle]}”, yet its two costs "
            "differ, so the profit shown is not a cash flow."
        )
    return ""


def _verdict(costs: Array, best: float | None, warning: str) -> str:
    """The formula for p* with the student's numbers in it, and any warning."""
    lines = []
    if best is not None:
        alarm, miss = (f"{costs[1 - j, j] - costs[j, j]:,.10g}" for j in (0, 1))
        lines.append(f"p* = {alarm} / ({alarm} + {miss}) = <b>{best:.3g}</b>")
    if warning:
        style = f"border-left:4px solid {RED};padding-left:8px"
        lines.append(f'<div role="alert" style="{style}">{html.escape(warning)}</div>')
    return f'<div style="line-height:1.4">{"".join(lines)}</div>'


def _probability_axis(axes: Axes, label: str) -> None:
    axes.set(xlim=(-0.04, 1.04), xticks=np.linspace(0, 1, 5))
    axes.set_xlabel(literal(label, 36, 2))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(compact)


def _fit_height(axes: Axes, values: Array) -> None:
    """Show the values and 0. The limits are round, so that most edits leave them alone."""
    low, high = min(values.min(), 0), max(values.max(), 0)
    step = round_up((high - low or 1) / 8)
    limits = step * (np.floor(low / step - 0.3) - 0.1), step * (np.ceil(high / step + 0.3) + 0.1)
    if limits != axes.get_ylim():
        axes.set_ylim(*limits)


class _Regions:
    """The probability axis, tinted by the best decision."""

    def __init__(self, axes: Axes) -> None:
        self.artist = PolyCollection([], lw=0, zorder=0.6, transform=axes.get_xaxis_transform())
        axes.add_collection(self.artist, autolim=False)

    def set(self, regions: list[tuple[float, float, int]]) -> None:
        self.artist.set_verts([[(a, 0), (a, 1), (b, 1), (b, 0)] for a, b, _ in regions])
        self.artist.set_facecolor([TINTS[decision] for _, _, decision in regions])


class _CostLines:
    """Each decision's expected cost as a line in p, whose two ends are its row of the matrix."""

    def __init__(self, axes: Axes, decisions: Sequence[str]) -> None:
        self._axes, self._regions = axes, _Regions(axes)
        axes.set(title="The lower line wins", ylabel="Expected\ncost, $")
        _probability_axis(axes, "")
        axes.tick_params(labelbottom=False)
        self._lines = [
            axes.plot(
                [], [], shape, color=colour, ms=9, mec=INK, lw=2.2, label=literal(name, 30, 2)
            )[0]
            for shape, colour, name in zip(("o-", "s-"), COLOURS, decisions)
        ]
        self._cut = axes.plot([], [], color=INK, lw=1, transform=axes.get_xaxis_transform())[0]
        self._crossing = axes.plot([], [], "*", color=ORANGE, mec=INK, mew=0.7, ms=15)[0]
        self.artists = [self._regions.artist, *self._lines, self._cut, self._crossing]

    def set(self, costs: Array, rescale: bool) -> list[tuple[float, float, int]]:
        """Returns each stretch of p, from and to, with its best decision."""
        if rescale:
            _fit_height(self._axes, costs)
        for line, row in zip(self._lines, costs):
            line.set_data([0, 1], row)
        at_0, at_1 = costs[1] - costs[0]
        cuts = [at_0 / (at_0 - at_1)] if at_0 * at_1 < 0 else []
        self._cut.set_data(cuts * 2, [0, 1] * len(cuts))
        self._crossing.set_data(cuts, [expected_costs(cut, costs)[0, 0] for cut in cuts])
        edges = np.array([0, *cuts, 1])
        regions = list(zip(edges, edges[1:], decide((edges[:-1] + edges[1:]) / 2, costs)))
        self._regions.set(regions)
        return regions


class _People:
    """The examples along the same axis, stacked by their true class."""

    def __init__(self, axes: Axes, actual: Array, p: Array, classes: Sequence[str]) -> None:
        edges = np.linspace(0, 1, 41)
        yes, no = (np.histogram(p[rows], edges)[0] for rows in (actual, ~actual))
        axes.set(ylabel="Rows", ylim=(0, 1.1 * max(yes + no)))
        _probability_axis(axes, f"p, the probability of “{classes[1]}”")
        axes.locator_params(axis="y", nbins=2)
        no_name, yes_name = (literal(name, 30, 2) for name in classes)
        centres = edges[:-1] + 1 / 80
        Bars(axes, centres, 0.021, fc=NEGATIVE, alpha=0.55, label=no_name).set(yes + no, yes)
        Bars(axes, centres, 0.021, fc=POSITIVE, label=yes_name).set(yes)
        self._regions = _Regions(axes)
        self._cut = axes.plot([], [], color=INK, lw=1, transform=axes.get_xaxis_transform())[0]
        self.artists = [self._regions.artist, self._cut]

    def set(self, regions: list[tuple[float, float, int]]) -> None:
        self._regions.set(regions)
        cuts = [start for start, _, _ in regions[1:]]
        self._cut.set_data(cuts * 2, [0, 1] * len(cuts))


class _ProfitCurve:
    """What every threshold would have earned on these examples."""

    def __init__(self, axes: Axes, actual: Array, p: Array, second_decision: str) -> None:
        self._axes, self._counts = axes, threshold_counts(actual, p)
        self._grid = np.union1d(np.linspace(0, 1, 201), np.quantile(p, np.linspace(0, 1, 201)))
        self._tallies = np.array([self._tally(threshold) for threshold in self._grid])
        axes.set(title="Profit at every threshold", ylabel="Profit, dollars")
        _probability_axis(axes, f"Threshold for “{second_decision}”")
        axes.locator_params(axis="y", nbins=8)  # a small profit beside a large loss needs a tick
        axes.axhline(0, color=GREY, lw=0.8, zorder=1)
        self.artists = [
            *axes.plot([], [], color=INK, lw=1.4),
            *axes.plot([], [], "*", color=ORANGE, mec=INK, mew=0.7, ms=15, label="p*", zorder=3),
            *axes.plot([], [], "D", color="white", mec=INK, ms=7, label="the other threshold"),
        ]

    def set(
        self, costs: Array, best: float | None, earned: float, rival: float, rescale: bool
    ) -> float:
        """Returns the profit at the rival threshold."""
        curve, star, diamond = self.artists
        profits, rival_earned = -self._tallies @ costs.ravel(), -self._tally(rival) @ costs.ravel()
        if rescale:
            _fit_height(self._axes, profits)
        curve.set_data(self._grid, profits)
        star.set_data(*(([], []) if best is None else ([best], [earned])))
        diamond.set_data([rival], [rival_earned])
        return float(rival_earned)

    def _tally(self, threshold: float) -> Array:
        """How many examples fall in each cell of the cost matrix, row by row."""
        counts = self._counts.at(threshold)
        return np.array([counts.tn, counts.fn, counts.fp, counts.tp])


class _Ledger:
    """The cost matrix again, with how often each cell happened and what that earned."""

    def __init__(self, axes: Axes, decisions: Sequence[str], classes: Sequence[str]) -> None:
        axes.set(title="Where it comes from", xlabel="Truth", ylabel="Decision")
        axes.set(xlim=(-0.5, 1.5), ylim=(1.5, -0.5))
        axes.set_xticks([0, 1], [literal(name, 13) for name in classes])
        axes.set_yticks([0, 1], [literal(name, 11) for name in decisions], rotation=90, va="center")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        self.artists = []
        for i, j in np.ndindex(2, 2):
            axes.fill_between([j - 0.49, j + 0.49], i - 0.47, i + 0.47, color=TINTS[i], lw=0)
            self.artists.append(
                axes.text(j, i, "", ha="center", va="center", size=8.5, parse_math=False)
            )

    def set(self, counts: Array, costs: Array) -> None:
        for cell, count, cost in zip(self.artists, counts.flat, costs.flat):
            cell.set_text(f"{count:,}\n× {money(-cost)}\n= {money(-cost * count)}")


@cache
def loan_risks() -> tuple[Array, Array]:
    """Whether each German loan went bad, and its out-of-fold probability of doing so."""
    loans = load_german_credit()
    table, bad = loans.drop(columns="credit"), (loans["credit"] == "bad").to_numpy()
    model = make_pipeline(standard_recipe(), LogisticRegression(C=0.1))
    return bad, cross_val_predict(model, table, bad, stratified_k_fold(bad), "predict_proba")[:, 1]
