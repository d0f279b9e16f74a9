"""A straight-line method that draws curves."""

from functools import lru_cache

import numpy as np
from matplotlib.collections import LineCollection

from coursekit.folds import k_fold
from coursekit.linear import PolynomialBasis, RBFBasis, ridge_cv, ridge_path
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREEN, GREY, INK, RED
from coursekit.widgets.linear_regression.data import Points, crash_test
from coursekit.widgets.plots import legend_below, readable

SIZES = np.arange(1, 25)
ALPHAS = [0, 1e-6, 1e-4, 0.01, 0.1, 1, 10]


@interactive
def basis_explorer(x: Data = None, y: Data = None) -> Explorer:
    """A fit with more and more powers or bumps. By default, on the motorcycle crash test."""
    points = crash_test() if x is None and y is None else Points(x, y)
    low, span, ceiling = points.x.min(), np.ptp(points.x), 1.25 * points.y.std()
    explorer = Explorer(
        points.title("A straight-line method that draws curves"),
        {
            "basis": controls.choice("Basis", ["Polynomial", "RBF"]),
            "size": controls.int_slider("Functions (degree)", 3, 1, int(SIZES[-1])),
            "alpha": controls.step_slider("Ridge α", [(f"{a:g}", a) for a in ALPHAS], 0),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[3, 2])
    points.attach(explorer, left)
    left.set_title("The fit")
    right.set(xlim=(0, SIZES[-1] + 1), ylim=(0, ceiling * 1.04), title="The error")
    right.set(xlabel="Basis functions", ylabel="RMSE (held at the top if higher)")
    (start, stop), (bottom, top) = left.get_xlim(), left.get_ylim()
    grid = np.linspace(start, stop, 200)

    bumps = LineCollection([], colors=GREEN, linewidths=0.7, label="Basis functions, not to scale")
    left.add_collection(bumps, autolim=False)
    (dots,) = left.plot([], [], "o", color=GREY, markersize=3.5)
    (curve,) = left.plot([], [], color=INK, linewidth=2.2, label="Fit")
    (training,) = right.plot([], [], "--", color=BLUE, label="Training error")
    (held_out,) = right.plot([], [], color=RED, label="Held-out error")
    (marks,) = right.plot([], [], "o", color=INK)

    def expand(basis: str, size: int, at: Array) -> Array:
        unit = 2 * (at[:, None] - low) / span - 1  # the original points lie in [−1, 1]
        if basis == "Polynomial":
            return PolynomialBasis(size).fit_transform(unit)
        centres = np.linspace(-1, 1, size)[:, None] if size > 1 else [[0]]
        return RBFBasis(centres, bandwidth=2 / max(size - 1, 2)).fit_transform(unit)

    @lru_cache(maxsize=2)
    def errors(basis: str, version: int) -> Array:
        """Training and held-out RMSE, each sizes × alphas."""
        at, y = points.settled.T
        folds, found = k_fold(len(y), 5), []
        for size in SIZES.tolist():
            columns = expand(basis, size, at)
            W, b = ridge_path(columns, y, ALPHAS)
            fitted = np.sqrt(np.mean((y[:, None] - columns @ W.T - b) ** 2, axis=0))
            found.append([fitted, ridge_cv(columns, y, ALPHAS, folds).rmse])
        return np.swapaxes(found, 0, 1)

    def update(basis: str, size: int, alpha: float) -> str:
        (w,), (b,) = ridge_path(expand(basis, size, points.x), points.y, [alpha])
        columns = expand(basis, size, grid)
        dots.set_data(points.x, points.y)
        curve.set_data(grid, columns @ w + b)
        shapes = columns if basis == "RBF" else (columns.clip(-1, 1) + 1) / 2
        strip = bottom + (top - bottom) * (0.01 + 0.13 * shapes)
        bumps.set_segments([np.column_stack([grid, shape]) for shape in strip.T])
        fit, test = errors(basis, points.version)[..., ALPHAS.index(alpha)]
        training.set_data(SIZES, fit.clip(max=ceiling))
        held_out.set_data(SIZES, test.clip(max=ceiling))
        marks.set_data([size, size], np.minimum([fit[size - 1], test[size - 1]], ceiling))
        rounded = float(f"{test[size - 1]:.3g}")  # it can run to thousands
        return (
            f"With {size} of these functions the RMSE is {readable(fit[size - 1])} on the training "
            f"rows and {rounded:,g} on held-out rows. The held-out error is lowest, "
            f"{readable(test.min())}, with {SIZES[test.argmin()]} of them."
        )

    def pick(pointer: Pointer) -> None:
        explorer.set(size=round(pointer.x))

    explorer.on_pointer(right, pick, "On the right, click to pick a number of functions.")
    legend_below(explorer.figure)
    return explorer.start(update, [bumps, dots, curve, training, held_out, marks])
