"""One threshold, seen five ways."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from coursekit.metrics import (
    Confusion,
    ThresholdCounts,
    average_precision,
    roc_auc,
    threshold_counts,
)
from coursekit.validation import Array, Data, as_vector
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import GREY, INK, NEGATIVE, ORANGE, POSITIVE
from coursekit.widgets.own_data import Labels, name_of, noted
from coursekit.widgets.plots import literal, own_units
from coursekit.widgets.rare_classes.data import scored_examples
from coursekit.widgets.rare_classes.drawing import CLEARED, MISSED

BINS = 60


@interactive
def threshold_explorer(
    y: Data = None, scores: Data = None, *, positive: Any = None, threshold: float | None = None
) -> Explorer:
    """Link a threshold to the score histograms, confusion matrix, ROC, precision and lift.

    Pass held-out labels and scores. With none, it shows an SVM on the bank's sales calls.
    """
    name = name_of(scores, "Score")
    labels, scores = scored_examples(y, scores, positive)
    actual = labels.is_positive
    auc, counts = roc_auc(actual, scores), threshold_counts(actual, scores)
    low, high, step = _score_range(actual, scores, threshold)
    stops = np.linspace(low, high, round((high - low) / step) + 1).round(3 - int(np.log10(step)))
    if threshold is None:
        threshold = _first_threshold(actual, scores, stops)
    slider = controls.slider("Threshold", threshold, low, high, step)
    title = noted("Where to put the threshold", labels.note)
    explorer = Explorer(title, {"threshold": slider}, height=5.2)
    panels = explorer.figure.subplot_mosaic([["H", "H", "C"], ["R", "P", "L"]])
    histograms = _Histograms(panels["H"], labels, scores, name, low, high)
    matrix = _Fourfold(panels["C"], labels)

    tp, fp = counts.tp[1:], counts.fp[1:]
    base_rate, recall, precision = actual.mean(), tp / tp[-1], tp / (tp + fp)
    fpr, rate, lift = fp / fp[-1], (tp + fp) / len(actual), precision / base_rate
    shares = PercentFormatter(1, decimals=0)
    ap = average_precision(actual, scores)
    panels["R"].set(title=f"ROC, area {auc:.3f}", xlabel="False-positive rate", ylabel="Recall")
    panels["P"].set(title=f"Precision, average {ap:.3f}", xlabel="Recall", ylabel="Precision")
    panels["L"].set(title="Lift", xlabel="Share called positive", ylabel="Precision / base rate")
    panels["R"].plot(np.r_[0, fpr], np.r_[0, recall], color=INK, lw=1.4)
    panels["P"].step(np.r_[0, recall], np.r_[precision[0], precision], color=INK, lw=1.4)
    rates = np.union1d(rate, np.linspace(0.005, 1, 200))  # ties count in proportion
    panels["L"].plot(rates, np.interp(rates, np.r_[0, rate], np.r_[0, recall]) / rates, INK, lw=1.4)
    markers = []
    for key, top, chance in [
        ("R", 1, [0, 1]),
        ("P", 1, [base_rate] * 2),
        ("L", lift.max(), [1, 1]),
    ]:
        axes = panels[key]
        axes.set(xlim=(-0.04, 1.04), ylim=(-0.04 * top, 1.05 * top), xticks=[0, 0.5, 1])
        axes.xaxis.set_major_formatter(shares)
        if key != "L":
            axes.set_yticks([0, 0.5, 1])
            axes.yaxis.set_major_formatter(shares)
        axes.plot([0, 1], chance, "--", color=GREY, lw=1)
        markers.append(_marker(axes))
    panels["R"].text(0.56, 0.47, "chance", color=GREY, size=8.5, va="top", zorder=1)

    steering = _Steering(explorer, counts, stops)
    steering.connect(panels)

    def update(threshold: float) -> str:
        threshold = steering.threshold(threshold)
        now = counts.at(threshold)
        histograms.set(threshold, now)
        matrix.set(now)
        places = [
            (now.false_positive_rate, now.recall),
            (now.recall, now.precision),
            (now.prediction_rate, now.lift),
        ]
        for marker, (across, up) in zip(markers, places):
            marker.set_data([across, across, -1], [-1e3, up, up])
        return _reading(threshold, now, labels)

    return explorer.start(update, moving=[*histograms.artists, *matrix.artists, *markers])


class _Steering:
    """Lets the pointer and the buttons reach every cut of the ranking.

    The slider can rest only on its own steps, since the browser rounds any other value. Scores may
    crowd within one step, as naive Bayes's do near 1. A threshold among those is kept here, for as
    long as the slider stays on the nearest step. For a threshold among outliers beyond its ends,
    the slider grows.
    """

    def __init__(self, explorer: Explorer, counts: ThresholdCounts, stops: Array) -> None:
        self._explorer, self._counts, self._stops = explorer, counts, stops
        self._slider = explorer.controls["threshold"]
        self._between: float | None = None

    def threshold(self, slider: float) -> float:
        """The threshold in force when the slider has this value."""
        if abs(self._stop(slider) - slider) < 1e-9 * (self._stops[1] - self._stops[0]):
            slider = self._stop(slider)  # 0.30000000000000004 must call a score of 0.3
        if self._between is not None and self._stop(self._between) != slider:
            self._between = None
        if self._stops[0] <= slider <= self._stops[-1]:
            self._slider.min, self._slider.max = self._stops[[0, -1]].tolist()
        return slider if self._between is None else self._between

    def connect(self, panels: dict[str, Axes]) -> None:
        explorer, tp, fp = self._explorer, self._counts.tp, self._counts.fp
        n_pos, n_neg = tp[-1], fp[-1]
        hint = "Pull the threshold in the histogram, or drag the dot along any curve."
        explorer.on_pointer(panels["H"], lambda pointer: self._go_to(self._stop(pointer.x)), hint)
        explorer.on_pointer(panels["R"], partial(self._follow, fp / n_neg, tp / n_pos))
        explorer.on_pointer(panels["P"], partial(self._follow, tp / n_pos, None))
        explorer.on_pointer(panels["L"], partial(self._follow, (tp + fp) / (n_pos + n_neg), None))
        for label, merit in {
            "Best accuracy": tp - fp,
            "Best F1": 2 * tp / (tp + fp + n_pos),
            "Break even": -np.abs(tp + fp - n_pos),
            "Top 10%": -np.abs(tp + fp - (n_pos + n_neg) / 10),
        }.items():
            explorer.on_click(label, partial(self._go_to_best, merit))

    def _follow(self, across: Array, up: Array | None, pointer: Pointer) -> None:
        """Go to the nearest point of a curve, or to the one above or below the pointer."""
        self._go_to_best(-np.hypot(across - pointer.x, 0 if up is None else up - pointer.y))

    def _go_to_best(self, merit: Array) -> None:
        # Any threshold above the next score down, and at most this one, makes the same calls.
        cut = int(merit.argmax())
        top, bottom = np.append(self._counts.thresholds, -np.inf)[cut : cut + 2].tolist()
        stops = self._stops[(bottom < self._stops) & (self._stops <= top)]
        self._go_to(float(stops[-1]) if len(stops) else _roundest(bottom, top))

    def _go_to(self, threshold: float) -> None:
        stop = self._stop(threshold)
        self._between = None if threshold == stop else threshold
        self._slider.min, self._slider.max = (
            min(self._slider.min, stop),
            max(self._slider.max, stop),
        )
        self._explorer.set(threshold=stop)

    def _stop(self, value: float) -> float:
        low, step = self._stops[0], self._slider.step
        return float(np.round(low + round((value - low) / step) * step, 3 - int(np.log10(step))))


def _roundest(bottom: float, top: float) -> float:
    """A number with few digits that is above `bottom` and at most `top`. One may be infinite."""
    middle = (bottom + top) / 2
    if np.isinf(middle):
        middle = bottom + (abs(bottom) or 1) / 10 if middle > 0 else top - (abs(top) or 1) / 10
    candidates = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((value for value in candidates if bottom < value <= top), top)


def _first_threshold(actual: Array, scores: Array, stops: Array) -> float:
    """The score's own zero or one half, where it has one, and otherwise about break-even."""
    if scores.min() < 0 < scores.max():
        return 0.0
    if 0 <= scores.min() < 0.5 < scores.max() <= 1:
        return 0.5
    return float(stops[stops <= np.sort(scores)[-actual.sum()]].max(initial=stops[0]))


def _reading(threshold: float, now: Confusion, labels: Labels) -> str:
    yes, group = (
        labels.called("", "positive", "“{}”")[1],
        labels.called("", "positives", "“{}” rows")[1],
    )
    start = f"Threshold {threshold + 0.0}: ".replace(".0:", ":").replace("-", "−")
    if now.tp + now.fp == 0:
        return (
            f"{start}nothing is called {yes}: recall is 0 and precision is undefined. "
            f"Accuracy is still {now.accuracy:.1%}."
        )
    return (
        f"{start}{now.tp + now.fp:,} of {now.n:,} are called {yes}. They include "
        f"{now.recall:.1%} of the {group} (recall), and {now.precision:.1%} of them are "
        f"{yes} (precision), a lift of {now.lift:.2f}. F1 is {now.f1:.3f}. Accuracy is "
        f"{now.accuracy:.1%}, against {1 - now.base_rate:.1%} for calling nothing {yes}."
    )


def _score_range(actual: Array, scores: Array, start: float | None) -> tuple[float, float, float]:
    """Round ends and a step for the slider. Far outliers are left beyond the ends."""
    bulk = np.array([np.quantile(scores[rows], [0.01, 0.99]) for rows in (actual, ~actual)])
    ends = bulk if 0 < 1.6 * np.ptp(bulk) < np.ptp(scores) else scores
    ends = np.append(ends, [] if start is None else as_vector([start], "threshold"))
    margin = np.ptp(ends) / 1000 or 0.5
    ticks = MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(ends.min(), ends.max() + margin)
    return float(ticks[0]), float(ticks[-1]), float(f"{(ticks[1] - ticks[0]) / 50:.1g}")


def _marker(axes: Axes) -> Line2D:
    """A dot with guides to both axes, as one artist: the middle of its three points is the dot."""
    style: dict[str, Any] = {"ms": 9, "mec": INK, "mew": 1, "lw": 1, "markevery": [1]}
    return axes.plot([], [], "o-", color=ORANGE, zorder=4, **style)[0]


class _Histograms:
    """Positives above the axis and negatives below, in full colour where called positive."""

    def __init__(
        self, axes: Axes, labels: Labels, scores: Array, name: str, low: float, high: float
    ) -> None:
        actual, (no, yes) = labels.is_positive, labels.called("negatives", "positives", "“{}”")
        self._edges = np.linspace(low, high, int(np.clip(3 * len(scores) ** 0.5, 20, BINS)) + 1)
        self._heights = [
            sign * np.histogram(scores[rows].clip(low, high), self._edges)[0] / rows.sum()
            for sign, rows in [(1, actual), (-1, ~actual)]
        ]
        up, down = self._heights[0].max(), -self._heights[1].min()
        room = 0.3 * (up + down)
        piled = bool(low > scores.min() or high < scores.max())
        axes.set(
            title="Scores of each class",
            xlabel=literal(name + " (the end bars include all beyond them)" * piled, 70),
            ylabel="Share of the class",
            xlim=(low, high),
            ylim=(-down - room / 2, up + room / 2),
        )
        if not 0.01 <= max(-low, high) < 1e4:
            own_units(axes.xaxis)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda share, _: f"{abs(100 * share):.3g}%")
        axes.add_collection(PolyCollection(self._top(1, 1), fc=[MISSED, CLEARED], lw=0, zorder=1))
        for rows, group, colour, height, side in [
            (actual, yes, POSITIVE, 0.98, "top"),
            (~actual, no, NEGATIVE, 0.02, "bottom"),
        ]:
            place: dict[str, Any] = {"transform": axes.transAxes, "ha": "right", "va": side}
            count = literal(f"{rows.sum():,} {group}", 60)
            axes.text(0.99, height, count, color=colour, zorder=1.5, **place)
        self._called = PolyCollection([], fc=[POSITIVE, NEGATIVE], lw=0, zorder=2)
        axes.add_collection(self._called, autolim=False)
        self._handle = axes.plot(
            [], [], "o-", color=INK, mfc=ORANGE, ms=11, lw=1.4, markevery=[1], clip_on=False
        )[0]
        self._handle.set(zorder=4, in_layout=False)
        self._span = axes.get_ylim()
        self.artists = [self._called, self._handle]

    def set(self, threshold: float, now: Confusion) -> None:
        self._called.set_verts(self._top(now.recall, now.false_positive_rate))
        place = np.clip(threshold, self._edges[0], self._edges[-1])
        self._handle.set_data([place] * 3, [self._span[0], 0, self._span[1]])

    def _top(self, *shares: float) -> list[Array]:
        """The right-hand part of each histogram that has this share of its area.

        Cutting by area keeps a bar of tied scores all in one colour.
        """
        outlines = []
        for share, heights in zip(shares, self._heights):
            cut = np.interp(1 - share, np.r_[0, np.abs(heights).cumsum()], self._edges)
            x = np.repeat(np.maximum(self._edges, cut), 2)
            outlines.append(np.column_stack([x, np.r_[0, np.repeat(heights, 2), 0]]))
        return outlines


class _Fourfold:
    """The confusion matrix as four squares, with areas as the counts, placed like the histogram."""

    CELLS = {  # the direction from the centre, the colour and the name
        "fn": ((-1, 1), MISSED, "false negatives"),
        "tp": ((1, 1), POSITIVE, "true positives"),
        "tn": ((-1, -1), CLEARED, "true negatives"),
        "fp": ((1, -1), NEGATIVE, "false positives"),
    }

    def __init__(self, axes: Axes, labels: Labels) -> None:
        names = [literal(name, 11) for name in labels.called("negative", "positive")]
        axes.set(title="Confusion matrix", xlabel="Predicted", ylabel="Actual")
        axes.set(xlim=(-1, 1), ylim=(-1, 1))
        axes.set_xticks([-0.5, 0.5], names)
        axes.set_yticks([-0.5, 0.5], names, rotation=90, va="center")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.plot([-1, 1, np.nan, 0, 0], [0, 0, np.nan, -1, 1], color=GREY, lw=0.8)
        self._squares = PolyCollection([], fc=[c for _, c, _ in self.CELLS.values()], lw=0)
        axes.add_collection(self._squares, autolim=False)
        self._numbers = []
        for (x, y), _, name in self.CELLS.values():
            middle: dict[str, Any] = {"ha": "center", "va": "center"}
            axes.text(x / 2, 0.92 * y, name, size=8.5, color=INK, zorder=0.5, **middle)
            self._numbers.append(axes.text(x / 2, 0.73 * y, "", size=11, weight="bold", **middle))
        self.artists = [self._squares, *self._numbers]

    def set(self, now: Confusion) -> None:
        unit, squares = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]), []
        for (cell, (direction, _, _)), number in zip(self.CELLS.items(), self._numbers):
            number.set_text(f"{getattr(now, cell):,}")
            squares.append(unit * direction * 0.6 * np.sqrt(getattr(now, cell) / now.n))
        self._squares.set_verts(squares)
