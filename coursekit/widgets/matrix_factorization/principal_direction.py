"""Find the principal direction."""

import functools

import numpy as np
from matplotlib.ticker import NullLocator

from coursekit.datasets import load_breast_cancer_diagnostic
from coursekit.decomposition import principal_components
from coursekit.preprocessing import Standardizer
from coursekit.validation import Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, INK, RED
from coursekit.widgets.own_data import Plane, needs_scaling
from coursekit.widgets.plots import legend_below, own_units

MOST_ROWS = 10_000


@interactive
def principal_direction_explorer(X: Data = None) -> Explorer:
    """Turn a line through two columns until the points spread most along it."""
    if not (own := X is not None):
        X = load_breast_cancer_diagnostic()[["mean radius", "mean texture"]]
    plane = Plane.of(X, MOST_ROWS)
    X = plane.X
    if np.ptp(X, axis=0).min() == 0:
        raise ValueError("X must have two columns, and both must vary")
    explorer = Explorer(
        plane.title("Find the principal direction"),
        {
            "angle": controls.int_slider("Angle", 15, 0, 180),
            "factor": controls.log_slider("Multiply the horizontal feature by", 1, 0.1, 10, 20),
            "standardise": controls.switch("Standardise", needs_scaling(X, any_size=True)),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1, 1.4])
    left.set(xlim=(-4, 4), ylim=(-4, 4), aspect="equal", xticks=[], yticks=[])
    left.set_title("Centred, on one scale")
    plane.label(left)
    (drops,) = left.plot([], [], color=GREY, linewidth=0.6, label="what the line loses")
    (points,) = left.plot([], [], ".", color=BLUE, markersize=3, label="examples")
    (line,) = left.plot([], [], color=INK, linewidth=1)
    (feet,) = left.plot([], [], "s", color=RED, markersize=2, label="their projections")
    right.set(xlim=(0, 180), ylim=(0, 1.03), xticks=range(0, 181, 45), title="What the line keeps")
    right.set(xlabel="angle in degrees", ylabel="share of the variance")
    (curve,) = right.plot([], [], color=INK)
    (dot,) = right.plot([], [], "o", color=RED)
    degrees = np.arange(181)
    directions = np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    z_scores = np.asarray(Standardizer().fit_transform(X))
    drawn = np.random.default_rng(0).permutation(len(X))[:600]

    @functools.lru_cache(maxsize=1)  # so the background does not change while the factor moves
    def number_the_axes(standardise: bool, stretched: bool) -> None:
        deviations = X.std(axis=0)
        spreads = deviations * 2**0.5 if standardise else [np.hypot(*deviations)] * 2
        left.set_title("Standardised" if standardise else "Centred, on one scale")
        for axis, centre, spread in zip((left.xaxis, left.yaxis), X.mean(axis=0), spreads):
            if stretched:
                axis.set_major_locator(NullLocator())
            else:
                own_units(axis, centre, spread)

    def update(angle: int, factor: float, standardise: bool) -> str:
        explorer.controls["factor"].disabled = standardise
        if own:
            number_the_axes(standardise, not standardise and not np.isclose(factor, 1))
        B = z_scores if standardise else (X - X.mean(axis=0)) * [factor, 1]
        B = B / np.sqrt(B.var(axis=0).sum())
        kept, w = np.sum(directions @ (B.T @ B) * directions, axis=1) / len(B), directions[angle]
        projections = np.outer(B[drawn] @ w, w)
        points.set_data(*B[drawn].T)
        feet.set_data(*projections.T)
        strokes = np.stack([B[drawn], projections, np.full_like(projections, np.nan)], axis=1)
        drops.set_data(*strokes[:60].reshape(-1, 2).T)
        line.set_data(*np.outer(w, [-6, 6]))
        curve.set_data(degrees, kept)
        dot.set_data([angle], [kept[angle]])
        ((across, up),), _ = principal_components(B, 1)
        return (
            f"At {angle}° the line keeps {kept[angle]:.0%} of the variance and loses "
            f"{abs(1 - kept[angle]):.0%}. The first principal component, at "
            f"{np.degrees(np.arctan2(up, across)) % 180:.0f}°, keeps {kept.max():.0%}."
        )

    def turn(at: Pointer) -> None:
        explorer.set(angle=round(np.degrees(np.arctan2(at.y, at.x)) % 180))

    explorer.on_pointer(left, turn, "Drag in either panel to turn the line.")
    explorer.on_pointer(right, lambda at: explorer.set(angle=round(at.x)))
    legend_below(explorer.figure)
    return explorer.start(update, moving=[drops, points, line, feet, curve, dot])
