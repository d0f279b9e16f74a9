"""Training error against test error."""

import functools
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator

from coursekit.datasets import load_nyc_weather
from coursekit.preprocessing.binning import bin_numbers, equal_width_cuts
from coursekit.validation import Array, Data, as_vector, check_count, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.data_preparation.data import read_target
from coursekit.widgets.engine.style import BLUE, INK, RED
from coursekit.widgets.own_data import given, name_of, noted, sample
from coursekit.widgets.plots import legend_below, literal, own_units, readable

MOST_BINS_FITTED, MOST_ROWS = 100, 10_000


@interactive
def overfitting_explorer(x: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """Predict y by its training mean in each bin of x, and score that on a third of the rows."""
    if not (own := given({"x": x, "y": y}, positive=positive)):
        x, y = _noon_temperatures()
        x, y = x.rename("Day of 2013"), y.rename("Noon temperature at JFK (°F)")
    x_name, x, (y, y_name) = name_of(x, "x"), as_vector(x, "x"), read_target(y, positive, "y")
    kept, sampled = sample(check_count(same_length(x=x, y=y), "The number of rows", 30), MOST_ROWS)
    x, y, n = x[kept], y[kept], len(kept)
    most = n - n // 3
    explorer = Explorer(
        noted("Training error against test error", sampled),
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
    left.set(xlabel=literal(x_name), ylabel=literal(y_name), title="The training mean in each bin")
    if own:
        own_units(left.xaxis)
        own_units(left.yaxis)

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
            f"{readable(errors[k - 1, 0])} on those rows and "
            f"{readable(errors[k - 1, 1])} on the test rows. "
            f"The test error is lowest, {readable(errors[best, 1])}, "
            f"at a bin count of {ks[best]}."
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
