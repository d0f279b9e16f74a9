"""Which steps does this table need?"""

import functools
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle
from matplotlib.ticker import NullLocator

from coursekit.base import clone
from coursekit.datasets import load_german_credit, load_nyc_weather
from coursekit.folds import k_fold
from coursekit.linear import ridge_path
from coursekit.pipeline import Pipeline, standard_recipe
from coursekit.preprocessing import SelectColumns, date_columns, numeric_columns
from coursekit.validation import Array, Data, take_rows
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, INK, PALE, RED, SKY
from coursekit.widgets.own_data import given, name_of, noted, sample
from coursekit.widgets.pipelines.data import gift_sizes, table_and_target
from coursekit.widgets.plots import legend_below, readable

SAMPLE_ROWS, MOST_ROWS = 1500, 5000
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


@interactive
def recipe_explorer(X: Data = None, y: Data = None) -> Explorer:
    """The cross-validated error of ridge regression, as steps of the recipe go on and off.

    An indicator is rare with under 100 training rows, or under a tenth of a small table.
    """
    bundled = {"Temperature": _temperatures, "Gift size": gift_sizes, "Loan size": _loans}
    tables, sampled = dict(bundled), ""
    if given({"X": X, "y": y}):
        own_table, target = table_and_target(X, y)
        rows, sampled = sample(len(target), MOST_ROWS)
        tables = {name_of(y, "Your table"): lambda: (take_rows(own_table, rows), target[rows])}
    explorer = Explorer(
        noted("Which steps does this table need?", sampled),
        {
            "table": controls.choice("Predict", tables),
            "alpha": controls.log_slider("α", 10, ALPHAS[0], ALPHAS[-1], len(ALPHAS) - 1),
            **{step: controls.switch(text, step in USUAL_STEPS) for step, text in STEPS.items()},
        },
        height=3.8,
    )
    explorer.controls["table"].disabled = len(tables) == 1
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
        return table_and_target(*tables[table]())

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
        if not np.isclose(alpha, ALPHAS[at]):  # typed between two steps
            explorer.controls["alpha"].value = ALPHAS[at]
        dot.set_data([ALPHAS[at]], [errors[at]])
        return (
            f"With {_columns(columns[-1])} and α = {ALPHAS[at]:,.1f}, the RMSE is "
            f"{_error(errors[at])}. At the best α it is {_error(errors.min())}, against "
            f"{_error(evaluate(table, frozenset())[0].min())} with every step off."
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


def _error(value: float) -> str:
    return readable(value) if value >= 1e4 else f"{value:,.4g}"


def _columns(count: int) -> str:
    return f"{count} column{'s' * (count != 1)}"


def _temperatures() -> tuple[Data, Data]:
    weather = load_nyc_weather().query("wind_speed < 200").dropna(subset="temp")
    hours = weather.iloc[np.random.default_rng(0).permutation(len(weather))[:SAMPLE_ROWS]]
    # The calendar is in time_hour, and the dew point with the humidity gives the answer away.
    return hours.drop(columns=["year", "month", "day", "hour", "dewp", "temp"]), hours["temp"]


def _loans() -> tuple[Data, Data]:
    loans = load_german_credit()
    return loans.drop(columns=["amount", "credit"]), loans["amount"]
