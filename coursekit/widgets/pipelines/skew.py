"""A skewed feature under each transformation."""

from collections.abc import Callable

import numpy as np

from coursekit.linear import LinearRegression
from coursekit.preprocessing import (
    RangeScaler,
    Standardizer,
    bin_numbers,
    equal_count_cuts,
    numeric_columns,
    signed_log,
    skewness,
)
from coursekit.preprocessing.tables import numbers
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, RED
from coursekit.widgets.own_data import given, name_of
from coursekit.widgets.pipelines.data import gift_sizes, table_and_target
from coursekit.widgets.plots import Bars, literal, readable

TRANSFORMATIONS: dict[str, Callable[[Array], Array]] = {
    "as it is": lambda x: x,
    "z-score": lambda x: Standardizer().fit_transform(x[:, None])[:, 0],
    "range 0 to 1": lambda x: RangeScaler().fit_transform(x[:, None])[:, 0],
    "square root": lambda x: np.sign(x) * np.sqrt(np.abs(x)),
    "log(1 + x)": signed_log,
    "decile": lambda x: 1.0 + bin_numbers(x, equal_count_cuts(x, 10)),
}


@interactive
def skew_explorer(X: Data = None, y: Data = None) -> Explorer:
    """A numeric column of X under each transformation, with the straight line that predicts y."""
    y_name = name_of(y, "Target")
    if not given({"X": X, "y": y}):
        X, y = gift_sizes()
        X, y_name = X[["MAXRAMNT", "AVGGIFT", "LASTGIFT", "RAMNTALL"]], "Gift (dollars)"
    table, target = table_and_target(X, y)
    features = [name for name in numeric_columns(table) if table[name].count() >= 10]
    if not features:
        raise ValueError("X needs a numeric column with at least 10 known values")
    removable = min(20, min(table[name].count() for name in features) // 2)
    explorer = Explorer(
        "A skewed feature under each transformation",
        {
            "feature": controls.choice("Feature", [(str(name), name) for name in features]),
            "transformation": controls.choice("Transformation", TRANSFORMATIONS),
            "removed": controls.int_slider("Leave out the largest", 0, 0, removable),
        },
    )
    explorer.controls["feature"].disabled = len(features) == 1
    left, right = explorer.figure.subplots(1, 2)
    edges = np.linspace(0, 1, 41)
    bars = Bars(left, (edges[:-1] + edges[1:]) / 2, 0.023, color=BLUE)
    left.set(ylim=(0, 100), ylabel="Share of the rows (%)", title="Where the rows lie")
    (dots,) = right.plot([], [], "o", color=BLUE, markersize=3, alpha=0.35, markeredgewidth=0)
    (line,) = right.plot([], [], color=RED)
    margin = 0.04 * np.ptp(target) or 1
    right.set(ylim=(target.min() - margin, target.max() + margin), ylabel=literal(y_name))
    right.set_title("The least-squares line")
    places, ticks = [0, 0.5, 1], []
    for axes in (left, right):  # the ticks' numbers move, so that the background need not
        axes.set_xlim(-0.06, 1.06)
        axes.set_xticks(places, [""] * 3)
        axes.set_xlabel("The feature, transformed", labelpad=15)
        below = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "top", "size": 8.5}
        ticks += [axes.text(place, -0.03, "", **below) for place in places]

    def update(feature: str, transformation: str, removed: int) -> str:
        raw = numbers(table[feature])
        rows = np.argsort(raw, kind="stable")[: np.isfinite(raw).sum() - removed]
        x, y = TRANSFORMATIONS[transformation](raw[rows]), target[rows]
        place = RangeScaler().fit_transform(x[:, None])
        model = LinearRegression().fit(place, y)
        bars.set(100 * np.histogram(place, edges)[0] / len(x))
        shown = slice(None, None, -(len(x) // 4000 + 1))  # from the largest down
        dots.set_data(place[shown, 0], y[shown])
        line.set_data([0, 1], model.predict([[0], [1]]))
        for tick, share in zip(ticks, places * 2):
            tick.set_text(readable(x.min() + share * np.ptp(x), 4))
        return (
            f"{feature} has a skewness of {skewness(x[:, None])[0]:.1f}, and the middle 90% of the "
            f"rows take up {np.ptp(np.quantile(place, [0.05, 0.95])):.0%} of the axis. The line "
            f"explains {model.score(place, y):.0%} of the target's variance."
        )

    return explorer.start(update, moving=[bars.artist, dots, line, *ticks])
