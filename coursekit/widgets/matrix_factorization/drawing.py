"""What several of this chapter's explorers draw."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy import sparse

from coursekit.validation import Array, Matrix
from coursekit.widgets.engine.style import PALETTE
from coursekit.widgets.own_data import Plane

MARKERS = "o^sDvP"


def frame_points(axes: Axes, X: Array, title: str, own: Plane | None = None) -> None:
    low, high, margin = X.min(axis=0), X.max(axis=0), 0.05 * np.ptp(X, axis=0).max() or 1
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))
    axes.set(aspect="equal", xticks=[], yticks=[], xlabel="x₁", ylabel="x₂", title=title)
    if own:
        axes.set_aspect("auto" if own.scaled else "equal")
        own.label(axes, 26, ticks=5)


def group_markers(axes: Axes, count: int) -> list[Line2D]:
    return [axes.plot([], [], m, color=c, ms=4, mew=0)[0] for m, c in zip(MARKERS[:count], PALETTE)]


def show_groups(markers: list[Line2D], points: Array, groups: Array) -> None:
    for group, marker in enumerate(markers):
        marker.set_data(*points[groups == group].T)


def show_links(line: Line2D, points: Array, W: Matrix) -> None:
    x, y = sparse.triu(W).nonzero()
    gaps = np.full((len(x), 2), np.nan)  # one broken line draws faster than many short ones
    line.set_data(*np.stack([points[x], points[y], gaps], axis=1).reshape(-1, 2).T)
