"""Where to cut a number into bins, and how many bins are too many."""

import functools

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from coursekit.datasets import load_bank_marketing, load_nyc_weather
from coursekit.preprocessing.binning import CUTS, bin_numbers, equal_width_cuts
from coursekit.preprocessing.tables import as_table, numbers, numeric_columns
from coursekit.validation import Array, Data, as_vector, check_count, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.plots import Bars, legend_below
from coursekit.widgets.style import BLUE, GREY, INK, RED

MOST_BINS_SHOWN, MOST_BINS_FITTED = 20, 100


@interactive
def binning_explorer(X: Data = None, y: Data = None) -> Explorer:
    """Equal-width and equal-count bins of a numeric column of X, with the mean of y in each."""
    target_name = "Mean of the target"
    if X is None:
        calls = load_bank_marketing()
        X, y = calls[["balance", "age", "campaign", "pdays"]], calls["y"] == "yes"
        target_name = "Share who made a deposit"
    table, target = as_table(X), _required(y)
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
    left, middle, right = explorer.figure.subplots(1, 3, width_ratios=[1.35, 1, 1])
    histogram = left.stairs([1], [0, 1], fill=True, color=GREY)
    lines = LineCollection([], colors=RED, linewidths=1, transform=left.get_xaxis_transform())
    left.add_collection(lines, autolim=False)
    left.set(ylabel="Rows", title="The cuts")
    left.xaxis.set_major_locator(MaxNLocator(4))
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
    right.set(ylabel=f"{target_name} ± 2 s.e.", title="What each bin says")
    for axes in (middle, right):
        axes.set(xlim=(0.3, MOST_BINS_SHOWN + 0.7), xticks=[1, 5, 10, 15, 20], xlabel="Bin")

    @functools.lru_cache(maxsize=1)  # so the background changes only with the feature
    def show(feature: str) -> tuple[Array, Array]:
        x = numbers(table[feature])
        known = np.argsort(x)[: np.isfinite(x).sum()]  # sorted values are quick to cut
        heights, edges = np.histogram(x[known], 60)
        histogram.set_data(heights, edges)
        left.set(xlim=(edges[0], edges[-1]), ylim=(0, 1.05 * heights.max()))
        left.set_xlabel(str(feature), parse_math=False)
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


@interactive
def overfitting_explorer(x: Data = None, y: Data = None) -> Explorer:
    """Predict y by its training mean in each bin of x, and score that on a third of the rows."""
    x_name, y_name = "x", "y"
    if x is None:
        x, y = _noon_temperatures()
        x_name, y_name = "Day of 2013", "Noon temperature at JFK (°F)"
    x, y = as_vector(x, "x"), _required(y)
    n = check_count(same_length(x=x, y=y), "The number of rows", 30)
    most = n - n // 3
    explorer = Explorer(
        "Training error against test error",
        {
            "k": controls.int_slider("Bins", 6, 1, MOST_BINS_FITTED),
            "rows": controls.int_slider("Training rows", max(10, most // 3), 10, most),
            "seed": controls.int_slider("Split", 1, 1, 20),
        },
        height=3.8,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.4, 1])
    left.update_datalim(np.column_stack([x, y]))
    (train_dots,) = left.plot([], [], "o", color=BLUE, markersize=3.5, label="Training rows")
    (test_dots,) = left.plot([], [], "x", color=RED, markersize=3.5, alpha=0.7, label="Test rows")
    (steps,) = left.plot([], [], color=INK, drawstyle="steps-post", lw=1.3, label="The model")
    left.autoscale_view()
    left.set(xlabel=x_name, ylabel=y_name, title="The training mean in each bin")
    ks = np.arange(1, MOST_BINS_FITTED + 1)
    (train_curve,) = right.plot([], [], color=BLUE, label="Training error")
    (test_curve,) = right.plot([], [], "--", color=RED, label="Test error")
    (gap,) = right.plot([], [], "o-", color=INK, linewidth=1)
    right.set(xscale="log", xlim=(0.9, 110), ylim=(0, 1.4 * y.std() or 1))
    right.set(xlabel="Bins", ylabel="Root mean squared error", title="The error of each model")
    right.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    right.xaxis.set_minor_locator(NullLocator())

    @functools.lru_cache(maxsize=64)
    def experiment(rows: int, seed: int) -> tuple[Array, Array, Array]:
        order = np.random.default_rng(seed).permutation(n)
        train, test = order[:rows], order[most:]
        errors = []
        for k in ks.tolist():
            cuts, means = _bin_means(x[train], y[train], k)
            squares = (y - means[bin_numbers(x, cuts)]) ** 2
            errors.append([squares[train].mean(), squares[test].mean()])
        return train, test, np.sqrt(errors)

    def update(k: int, rows: int, seed: int) -> str:
        train, test, errors = experiment(rows, seed)
        cuts, means = _bin_means(x[train], y[train], k)
        train_dots.set_data(x[train[:1000]], y[train[:1000]])
        test_dots.set_data(x[test[:1000]], y[test[:1000]])
        steps.set_data([x.min(), *cuts, x.max()], [*means, means[-1]])
        train_curve.set_data(ks, errors[:, 0])
        test_curve.set_data(ks, errors[:, 1])
        gap.set_data([k, k], errors[k - 1])
        best = errors[:, 1].argmin()
        return (
            f"With {k} bin{'s' * (k > 1)} and {rows:,} training rows, the error is "
            f"{errors[k - 1, 0]:.3g} on those rows and {errors[k - 1, 1]:.3g} on the test rows. "
            f"The test error is lowest, {errors[best, 1]:.3g}, at a bin count of {ks[best]}."
        )

    def choose(pointer: Pointer) -> None:
        explorer.set(k=round(pointer.x))

    explorer.on_pointer(right, choose, "Drag in the right panel to change the number of bins.")
    legend_below(explorer.figure, columns=5)
    return explorer.start(update, [train_dots, test_dots, steps, train_curve, test_curve, gap])


def _bin_means(x: Array, y: Array, k: int) -> tuple[Array, Array]:
    """The cuts, and the mean of y in each bin. An empty bin gets the mean of all."""
    cuts = equal_width_cuts(x, k)
    which = bin_numbers(x, cuts)
    rows, totals = (np.bincount(which, weights, len(cuts) + 1) for weights in (None, y))
    return cuts, np.where(rows > 0, totals / np.maximum(rows, 1), y.mean())


def _noon_temperatures() -> tuple[Data, Data]:
    noon = load_nyc_weather().query("origin == 'JFK' and hour == 12")
    return pd.to_datetime(noon[["year", "month", "day"]]).dt.day_of_year, noon["temp"]


def _required(y: Data) -> Array:
    if y is None:
        raise ValueError("Give y as well: a number, or True or False, for each row")
    return as_vector(y)
