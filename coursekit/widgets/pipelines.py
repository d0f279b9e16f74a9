"""Explorers for chapter 4: the steps of a pipeline, and a skewed feature."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle
from matplotlib.ticker import NullLocator

from coursekit.base import clone
from coursekit.datasets import load_donations, load_german_credit, load_nyc_weather
from coursekit.folds import k_fold
from coursekit.linear import LinearRegression, ridge_path
from coursekit.pipeline import Pipeline, standard_recipe
from coursekit.preprocessing import (
    RangeScaler,
    SelectColumns,
    Standardizer,
    bin_numbers,
    date_columns,
    equal_count_cuts,
    numeric_columns,
    signed_log,
    skewness,
)
from coursekit.preprocessing.tables import as_table, numbers
from coursekit.validation import Array, Data, as_vector, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.plots import Bars, legend_below
from coursekit.widgets.style import BLUE, GREY, INK, PALE, RED, SKY

SAMPLE_ROWS = 1500
ALPHAS = np.logspace(-1, 5, 25)
STEPS = {
    "dates": "Date parts",
    "log": "log(1 + x) if skewed",
    "impute": "Mark the gaps",
    "prune": "Drop rare indicators",
    "scale": "z-scores",
    "encode": "Indicators for text",
}
USUAL_STEPS = {"dates", "scale", "encode"}
TRANSFORMATIONS: dict[str, Callable[[Array], Array]] = {
    "as it is": lambda x: x,
    "z-score": lambda x: Standardizer().fit_transform(x[:, None])[:, 0],
    "range 0 to 1": lambda x: RangeScaler().fit_transform(x[:, None])[:, 0],
    "square root": lambda x: np.sign(x) * np.sqrt(np.abs(x)),
    "log(1 + x)": signed_log,
    "decile": lambda x: 1.0 + bin_numbers(x, equal_count_cuts(x, 10)),
}


def switched_recipe(on: frozenset[str], min_count: int = 100) -> Pipeline:
    """The standard recipe with only these STEPS. Gaps are always filled; unused text is dropped."""
    rare = min_count if "prune" in on else 0
    recipe = standard_recipe(log="log" in on, min_count=rare)
    off: dict[str, Any] = {
        "dates": SelectColumns(drop=date_columns),
        "scale": None,
        "encode": SelectColumns(numeric_columns),
    }
    return recipe.set_params(
        impute__indicators="impute" in on, **{step: off[step] for step in off.keys() - on}
    )


@interactive
def recipe_explorer(X: Data = None, y: Data = None) -> Explorer:
    """The cross-validated error of ridge regression, as steps of the recipe go on and off.

    An indicator is rare with under 100 training rows, or under a tenth of a small table.
    """
    bundled = {"Temperature": _temperatures, "Gift size": _gifts, "Loan size": _loans}
    tables = bundled if X is None else {"Your table": lambda: (X, y)}
    explorer = Explorer(
        "Which steps does this table need?",
        {
            "table": controls.choice("Predict", tables),
            "alpha": controls.log_slider("α", 10, ALPHAS[0], ALPHAS[-1], len(ALPHAS) - 1),
            **{step: controls.switch(text, step in USUAL_STEPS) for step, text in STEPS.items()},
        },
        height=3.8,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1, 1.5])
    left.set(xlim=(0, 1), ylim=(len(STEPS) + 0.5, -1.4), title="The pipeline")
    left.set_axis_off()
    left.annotate("", (0.33, 5.7), (0.33, -0.75), arrowprops={"arrowstyle": "->"}, zorder=0.5)
    left.text(0.33, -1, "Training rows", ha="center", va="center")
    left.text(0.33, 6.05, "Ridge regression", ha="center", va="center")
    boxes = [left.add_patch(Rectangle((0.02, i - 0.36), 0.62, 0.72)) for i in range(len(STEPS))]
    for i, text in enumerate(STEPS.values()):
        left.text(0.33, i, text, ha="center", va="center")
    widths = [left.text(0.68, i, "", va="center", color=INK) for i in range(-1, len(STEPS))]
    (bare,) = right.plot([], [], "--", color=GREY, label="Every step off")
    (curve,) = right.plot([], [], color=BLUE, label="These steps")
    (dot,) = right.plot([], [], "o", color=RED, label="This α")
    right.set(xscale="log", xlim=(ALPHAS[0] / 1.5, ALPHAS[-1] * 1.5), title="Five-fold error")
    right.set(xlabel="Ridge penalty α", ylabel="RMSE on the held-out folds")
    right.xaxis.set_minor_locator(NullLocator())

    @functools.cache
    def data(table: str) -> tuple[pd.DataFrame, Array]:
        return _checked(*tables[table]())

    @functools.cache
    def evaluate(table: str, on: frozenset[str]) -> tuple[Array, list[int]]:
        X, y = data(table)
        return _cross_validate(switched_recipe(on, min(100, len(y) // 10)), X, y)

    @functools.lru_cache(maxsize=1)  # the background changes only with its arguments
    def draw_background(table: str, on: frozenset[str]) -> None:
        errors, columns = evaluate(table, on)
        baseline = evaluate(table, frozenset())[0]
        bare.set_data(ALPHAS, baseline)
        curve.set_data(ALPHAS, errors)
        both = np.concatenate([errors, baseline, [0.9 * baseline.min(), data(table)[1].std()]])
        right.set_ylim(0.98 * both.min(), 1.02 * both.max() or 1)
        for box, step in zip(boxes, STEPS):
            box.set_facecolor(SKY if step in on else PALE)
        for label, count in zip(widths, columns):
            label.set_text(_columns(count))

    def update(table: str, alpha: float, **switches: bool) -> str:
        on = frozenset(step for step in STEPS if switches[step])
        draw_background(table, on)
        (errors, columns), at = evaluate(table, on), np.abs(np.log(ALPHAS / alpha)).argmin()
        dot.set_data([ALPHAS[at]], [errors[at]])
        return (
            f"With {_columns(columns[-1])} and α = {ALPHAS[at]:,.1f}, the RMSE is "
            f"{errors[at]:,.4g}. At the best α it is {errors.min():,.4g}, against "
            f"{evaluate(table, frozenset())[0].min():,.4g} with every step off."
        )

    def toggle(pointer: Pointer) -> None:
        if pointer.phase == "down" and 0 <= round(pointer.y) < len(STEPS):
            step = list(STEPS)[round(pointer.y)]
            explorer.set(**{step: not explorer.controls[step].value})

    def drag(pointer: Pointer) -> None:
        explorer.set(alpha=pointer.x)

    explorer.on_pointer(left, toggle, "Click a step to switch it on or off.")
    explorer.on_pointer(right, drag, "Drag on the curve to set α.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[dot])


@interactive
def skew_explorer(X: Data = None, y: Data = None) -> Explorer:
    """A numeric column of X under each transformation, with the straight line that predicts y."""
    y_name = "Target"
    if X is None:
        X, y = _gifts()
        X, y_name = X[["MAXRAMNT", "AVGGIFT", "LASTGIFT", "RAMNTALL"]], "Gift (dollars)"
    table, target = _checked(X, y)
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
    left, right = explorer.figure.subplots(1, 2)
    edges = np.linspace(0, 1, 41)
    bars = Bars(left, (edges[:-1] + edges[1:]) / 2, 0.023, color=BLUE)
    left.set(ylim=(0, 100), ylabel="Share of the rows (%)", title="Where the rows lie")
    (dots,) = right.plot([], [], "o", color=BLUE, markersize=3, alpha=0.35, markeredgewidth=0)
    (line,) = right.plot([], [], color=RED)
    margin = 0.04 * np.ptp(target) or 1
    right.set(ylim=(target.min() - margin, target.max() + margin), ylabel=y_name)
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
            tick.set_text(f"{x.min() + share * np.ptp(x):.4g}")
        return (
            f"{feature} has a skewness of {skewness(x[:, None])[0]:.1f}, and the middle 90% of the "
            f"rows take up {np.ptp(np.quantile(place, [0.05, 0.95])):.0%} of the axis. The line "
            f"explains {model.score(place, y):.0%} of the target's variance."
        )

    return explorer.start(update, moving=[bars.artist, dots, line, *ticks])


def _cross_validate(recipe: Pipeline, X: pd.DataFrame, y: Array) -> tuple[Array, list[int]]:
    """The RMSE at each of ALPHAS, and the table's width before and after each step in one fold."""
    sse = np.zeros(len(ALPHAS))
    for train, test in k_fold(len(y), 5):
        fitted, Z, columns = clone(recipe), X.iloc[train], [X.shape[1]]
        for _, step in fitted.steps:
            Z = Z if step is None else step.fit_transform(Z)
            columns.append(Z.shape[1])
        W, b = ridge_path(Z, y[train], ALPHAS)
        predicted = fitted.transform(X.iloc[test]).to_numpy(float) @ W.T + b
        sse += np.sum((y[test, None] - predicted) ** 2, axis=0)
    return np.sqrt(sse / len(y)), columns


def _columns(count: int) -> str:
    return f"{count} column{'s' * (count != 1)}"


def _checked(X: Data, y: Data) -> tuple[pd.DataFrame, Array]:
    if y is None:
        raise ValueError("Give y as well: the number to predict for each row")
    table, target = as_table(X), as_vector(y)
    same_length(X=table, y=target)
    if not numeric_columns(table):
        raise ValueError("X needs at least one numeric column")
    return table, target


def _temperatures() -> tuple[Data, Data]:
    weather = load_nyc_weather().query("wind_speed < 200").dropna(subset="temp")
    hours = weather.iloc[np.random.default_rng(0).permutation(len(weather))[:SAMPLE_ROWS]]
    # The calendar is in time_hour, and the dew point with the humidity gives the answer away.
    return hours.drop(columns=["year", "month", "day", "hour", "dewp", "temp"]), hours["temp"]


def _loans() -> tuple[Data, Data]:
    loans = load_german_credit()
    return loans.drop(columns=["amount", "credit"]), loans["amount"]


def _gifts() -> tuple[Data, Data]:
    donors = load_donations().query("TARGET_B == 1")
    return donors.drop(columns=["Row Id", "Row Id.", "TARGET_B", "TARGET_D"]), donors["TARGET_D"]
