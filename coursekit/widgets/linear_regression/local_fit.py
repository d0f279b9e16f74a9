"""A new line for every question."""

from functools import lru_cache

import numpy as np
from matplotlib.patches import Polygon

from coursekit.folds import k_fold
from coursekit.linear import LocallyWeightedRegression, local_line, local_weights
from coursekit.model_selection import cross_val_rmse
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, INK, ORANGE, RED
from coursekit.widgets.linear_regression.data import Points, crash_test
from coursekit.widgets.plots import legend_below, readable


@interactive
def local_fit_explorer(x: Data = None, y: Data = None) -> Explorer:
    """One local line, its weights, and the curve that all such lines trace."""
    points = crash_test() if x is None and y is None else Points(x, y)
    low, span, ceiling = points.x.min(), np.ptp(points.x), 1.25 * points.y.std()
    widths = [float(f"{width:.2g}") for width in np.geomspace(span / 200, span, 24)]
    explorer = Explorer(
        points.title("A new line for every question"),
        {
            "query": controls.slider("Predict at", low + span * 0.42, low, low + span, span / 200),
            "bandwidth": controls.step_slider("Bandwidth", widths, widths[11]),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[3, 2])
    points.attach(explorer, left)
    left.set_title("The local line; heavier points are larger")
    right.set(xscale="log", xlim=(widths[0] / 1.2, widths[-1] * 1.2), ylim=(0, ceiling * 1.04))
    right.set(xlabel="Bandwidth", ylabel="Held-out RMSE", title="The error")
    right.xaxis.set_major_formatter("{x:g}")
    right.minorticks_off()
    (start, stop), (bottom, top) = left.get_xlim(), left.get_ylim()
    grid = np.linspace(start, stop, 160)

    hill = Polygon(np.zeros((3, 2)), color=ORANGE, alpha=0.3, linewidth=0, label="Weight")
    left.add_patch(hill)
    (dots,) = left.plot([], [], "o", color=GREY, markersize=2.5, zorder=1.1)
    heavy = left.scatter([], [], color=ORANGE, edgecolors=INK, linewidths=0.4, zorder=1.2)
    (curve,) = left.plot([], [], color=BLUE, label="Predictions at every x")
    (tangent,) = left.plot([], [], "--", color=RED, label="Local line")
    (answer,) = left.plot([], [], "D", color=RED, markeredgecolor="white", label="Its prediction")
    (held_out,) = right.plot([], [], color=INK)
    (mark,) = right.plot([], [], "o", color=INK)

    @lru_cache(maxsize=1)
    def errors(version: int) -> Array:
        X, y, folds = points.settled[:, :1], points.settled[:, 1], k_fold(len(points.settled), 5)
        return np.array([cross_val_rmse(LocallyWeightedRegression(h), X, y, folds) for h in widths])

    def update(query: float, bandwidth: float) -> str:
        X, at = points.xy[:, :1], np.array([query])
        weights = local_weights(X, at[None], bandwidth)[0]
        (w,), b = local_line(X, points.y, at, bandwidth)
        model = LocallyWeightedRegression(bandwidth).fit(X, points.y)
        near = weights > 0.02 * weights.max()
        around = query + bandwidth * np.linspace(-4, 4, 61)
        heights = np.exp(-(((around - query) / bandwidth) ** 2) / 2)
        ends = query + np.array([-1, 1]) * max(2 * bandwidth, span / 12)

        hill.set_xy(np.column_stack([around, bottom + 0.2 * (top - bottom) * heights]))
        dots.set_data(points.x, points.y)
        heavy.set_offsets(points.xy[near])
        heavy.set_sizes(6 + 40 * weights[near] / weights.max())
        curve.set_data(grid, model.predict(grid[:, None]))
        tangent.set_data(ends, w * ends + b)
        answer.set_data(at, w * at + b)
        rmse, chosen = errors(points.version), widths.index(bandwidth)
        held_out.set_data(widths, rmse.clip(max=ceiling))
        mark.set_data([bandwidth], [min(rmse[chosen], ceiling)])
        return (
            f"The line at {readable(query)} rests on about {1 / np.sum(weights**2):.0f} of the "
            f"{len(X)} points and predicts {readable(w * query + b)}. The held-out RMSE is "
            f"{readable(rmse[chosen])}; it is lowest, {readable(rmse.min())}, at bandwidth "
            f"{widths[rmse.argmin()]:g}."
        )

    def pick(pointer: Pointer) -> None:
        explorer.set(bandwidth=min(widths, key=lambda width: abs(np.log(width / pointer.x))))

    explorer.on_pointer(right, pick, "On the right, click to pick a bandwidth.")
    legend_below(explorer.figure)
    return explorer.start(update, [hill, dots, heavy, curve, tangent, answer, held_out, mark])
