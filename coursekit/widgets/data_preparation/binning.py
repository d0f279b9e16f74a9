"""Cutting a number into bins."""

import functools
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator, PercentFormatter

from coursekit.datasets import load_bank_marketing
from coursekit.preprocessing.binning import CUTS, bin_numbers
from coursekit.preprocessing.tables import numbers, numeric_columns, read_table
from coursekit.validation import Array, Data, as_vector, same_length
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.data_preparation.data import read_target
from coursekit.widgets.engine.style import BLUE, GREY, RED
from coursekit.widgets.own_data import given
from coursekit.widgets.plots import Bars, literal, own_units

MOST_BINS_SHOWN = 20


@interactive
def binning_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """Equal-width and equal-count bins of a numeric column of X, with the mean of y in each."""
    if own := given({"X": X, "y": y}, positive=positive):
        target, name = read_target(y, positive, "the target")
        target_name = f"{'Share' if np.isin(target, (0, 1)).all() else 'Mean'} of {name}"
    else:
        calls = load_bank_marketing()
        X, target = calls[["balance", "age", "campaign", "pdays"]], as_vector(calls["y"] == "yes")
        target_name = "Share who made a deposit"
    table = read_table(X.to_frame() if isinstance(X, pd.Series) else X)
    same_length(X=table, y=target)
    features = [name for name in numeric_columns(table) if table[name].nunique() > 1]
    if not features:
        raise ValueError("X has no numeric column that varies, so there is nothing to cut")
    explorer = Explorer(
        "Cutting a number into bins",
        {
            "feature": controls.choice("Feature", [(str(name), name) for name in features]),
            "equal": controls.choice("Bins of equal", list(CUTS)),
            "k": controls.int_slider("Bins", 10, 2, MOST_BINS_SHOWN),
        },
    )
    explorer.controls["feature"].disabled = len(features) == 1
    left, middle, right = explorer.figure.subplots(1, 3, width_ratios=[1.35, 1, 1])
    histogram = left.stairs([1], [0, 1], fill=True, color=GREY)
    lines = LineCollection([], colors=RED, linewidths=1, transform=left.get_xaxis_transform())
    left.add_collection(lines, autolim=False)
    left.set(ylabel="Rows", title="The cuts")
    left.xaxis.set_major_locator(MaxNLocator(4))
    if own:
        own_units(left.xaxis)
    places = np.arange(1, MOST_BINS_SHOWN + 1)
    bars = Bars(middle, places, color=BLUE)
    middle.set(ylim=(0, 1), ylabel="Share of the rows", title="How full each bin is")
    middle.yaxis.set_major_formatter(PercentFormatter(1))
    (dots,) = right.plot([], [], "o", color=BLUE, markersize=4)
    errors = right.add_collection(LineCollection([], colors=BLUE, linewidths=1), autolim=False)
    right.axhline(target.mean(), color=GREY, linewidth=1, linestyle="--", zorder=0.9)
    reach = (3 * target.std() or 1) * np.array([-1, 1])
    margin = 0.01 * np.ptp(reach) * np.array([-1, 1])
    right.set_ylim(*np.clip(target.mean() + reach, target.min(), target.max()) + margin)
    right.set(ylabel=literal(f"{target_name} ± 2 s.e.", 36), title="What each bin says")
    for axes in (middle, right):
        axes.set(xlim=(0.3, MOST_BINS_SHOWN + 0.7), xticks=[1, 5, 10, 15, 20], xlabel="Bin")

    @functools.lru_cache(maxsize=1)  # so the background changes only with the feature
    def show(feature: str) -> tuple[Array, Array]:
        x = numbers(table[feature])
        known = np.argsort(x)[: np.isfinite(x).sum()]  # sorted values are quick to cut
        heights, edges = np.histogram(x[known], _bar_edges(x[known]))
        histogram.set_data(heights, edges)
        left.set(xlim=(edges[0], edges[-1]), ylim=(0, 1.05 * heights.max()))
        left.set_xlabel(literal(feature))
        return x[known], target[known]

    def update(feature: str, equal: str, k: int) -> str:
        x, y = show(feature)
        cuts = CUTS[equal](x, k)
        which = bin_numbers(x, cuts)
        rows = np.bincount(which, minlength=MOST_BINS_SHOWN)
        used = rows > 0
        means = np.bincount(which, y, MOST_BINS_SHOWN)[used] / rows[used]
        spread = 2 * y.std() / np.sqrt(rows[used])
        lines.set_segments([[(cut, 0), (cut, 1)] for cut in cuts])
        bars.set(rows / len(x))
        dots.set_data(places[used], means)
        errors.set_segments(
            [[(j, m - s), (j, m + s)] for j, m, s in zip(places[used], means, spread)]
        )
        rows = rows[: len(cuts) + 1]
        fewer = f"Ties leave only {len(rows)} of the {k} bins. " if len(rows) < k else ""
        return (
            f"{fewer}The fullest bin holds {rows.max():,} rows ({rows.max() / len(x):.0%}), "
            f"and the emptiest {rows.min():,}."
        )

    return explorer.start(update, moving=[lines, bars.artist, dots, errors])


def _bar_edges(x: Array) -> Array:
    """About 60 bars. Over whole numbers each spans equally many, or some would stand out."""
    if (x % 1).any() or np.ptp(x) > 1e4:
        return np.histogram_bin_edges(x, 60)
    width = np.ceil((np.ptp(x) + 1) / 60)
    return np.arange(x.min(), x.max() + width + 1, width) - 0.5
