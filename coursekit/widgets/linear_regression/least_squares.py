"""Fit a line by hand, and see the bowl that least squares descends."""

import numpy as np
from matplotlib.collections import LineCollection

from coursekit.datasets import load_diabetes
from coursekit.linear import LinearRegression
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, INK, RED
from coursekit.widgets.linear_regression.data import Points
from coursekit.widgets.own_data import given
from coursekit.widgets.plots import legend_below, own_units, readable


@interactive
def least_squares_explorer(x: Data = None, y: Data = None) -> Explorer:
    """Your line against the least-squares line. By default, on 15 diabetes patients."""
    if not (own := given({"x": x, "y": y})):
        patients = load_diabetes()[::30]
        x, y = patients["bmi"].rename("Body mass index"), patients["target"].rename("Progression")
    points = Points(x, y, own)
    pivot, level = points.x.mean(), points.y.mean()
    steepest, reach = 2 * points.y.std() / points.x.std(), 2 * points.y.std()
    lowest, highest = level - reach, level + reach
    explorer = Explorer(
        points.title("Can you beat least squares?"),
        {
            "slope": controls.slider("Slope", 0, -steepest, steepest, steepest / 100),
            "height": controls.slider(
                f"Height at {readable(pivot)}", level + reach / 4, lowest, highest, reach / 100
            ),
            "reveal": controls.switch("Show the best line"),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[3, 2])
    points.attach(explorer, left)
    left.set_title("The data")
    right.set(xlim=(-steepest, steepest), ylim=(lowest, highest), title="Lines of equal SSE")
    right.set(xlabel="Slope", ylabel=f"Height at {readable(pivot)}")
    if own:
        own_units(right.xaxis)
        own_units(right.yaxis)
    ends = np.array(left.get_xlim())
    digits = max(4 - int(np.log10(len(points.y) * points.y.var())), 0)

    misses = LineCollection([], colors=RED, linewidths=0.9, alpha=0.6, label="Your residuals")
    rings = LineCollection([], colors=GREY, linewidths=0.8)
    left.add_collection(misses, autolim=False)
    right.add_collection(rings, autolim=False)
    (dots,) = left.plot([], [], "o", color=INK, markersize=5)
    (yours,) = left.plot([], [], color=RED, label="Your line")
    (best,) = left.plot([], [], "--", color=BLUE, label="Least squares")
    (your_spot,) = right.plot([], [], "o", color=RED, markersize=8)
    (best_spot,) = right.plot([], [], "*", color=BLUE, markersize=12)

    def update(slope: float, height: float, reveal: bool) -> str:
        offsets = points.x - pivot
        model = LinearRegression().fit(offsets[:, None], points.y)
        optimum = np.array([model.coef_[0], model.intercept_])
        predicted = height + slope * offsets
        sse = np.sum((points.y - predicted) ** 2)
        least = np.sum((points.y - model.predict(offsets[:, None])) ** 2)

        dots.set_data(points.x, points.y)
        misses.set_segments([[(at, y), (at, on)] for (at, y), on in zip(points.xy, predicted)])
        yours.set_data(ends, height + slope * (ends - pivot))
        best.set_data(ends, model.predict(ends[:, None] - pivot) if reveal else [np.nan] * 2)
        your_spot.set_data([slope], [height])
        best_spot.set_data(*(optimum[:, None] if reveal else ([], [])))
        radii = reach * np.sqrt(len(offsets)) * np.arange(1, 9) / 6
        rings.set_segments([optimum + ring for ring in _rings(offsets, radii)])
        reading = f"Your line has SSE {sse:,.{digits}f}; the least possible is {least:,.{digits}f}."
        if reveal:
            reading += " The best line has slope {} and height {}.".format(*map(readable, optimum))
        return reading

    def steer(pointer: Pointer) -> None:
        explorer.set(slope=pointer.x, height=pointer.y)

    explorer.on_pointer(right, steer, "On the right, drag to move your line.")
    legend_below(explorer.figure)
    return explorer.start(update, [misses, rings, dots, yours, best, your_spot, best_spot])


def _rings(x: Array, radii: Array) -> Array:
    """The changes δ of (slope, height) that add radius² to the least SSE: δᵀAᵀAδ = radius²."""
    _, s, Vt = np.linalg.svd(np.column_stack([x, np.ones(len(x))]), full_matrices=False)
    angles = np.linspace(0, 2 * np.pi, 80)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return radii[:, None, None] * (circle / s.clip(min=1e-9 * s[0]) @ Vt)
