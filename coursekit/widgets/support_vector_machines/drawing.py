"""What several of this chapter's explorers draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.validation import Array
from coursekit.widgets.engine.style import INK, NEGATIVE, POSITIVE
from coursekit.widgets.own_data import Plane
from coursekit.widgets.plots import Surface, literal

EDIT_HINT = (
    "Drag a point to move it, click an empty spot to add one, and shift-click a point to remove it."
)


def new_points(classes: Sequence[str]) -> list[tuple[str, float]]:
    """The menu of classes that a click can add."""
    return [(classes[1], 1.0), (classes[0], -1.0)]


def window(X: Array, aspect: float = 1.15) -> dict[str, Any]:
    """Limits that hold the points, `aspect` times as wide as they are high."""
    x, y = (X.min(axis=0) + X.max(axis=0)) / 2
    half = 0.58 * (np.ptp(X, axis=0) / [aspect, 1]).max() or 1.0
    return {"xlim": (x - aspect * half, x + aspect * half), "ylim": (y - half, y + half)}


def frame(axes: Axes, plane: Plane, X: Array, aspect: float) -> None:
    """Hold X and name the axes. Columns in different units fill the panel; others share a scale."""
    if plane.scaled:
        room = 0.06 * np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 10)
        xlim, ylim = zip(X.min(axis=0) - room, X.max(axis=0) + room)
        axes.set(xlim=xlim, ylim=ylim)
    else:
        axes.set(**window(X, aspect), aspect="equal")
    plane.label(axes)


def dot_size(n: int) -> float:
    return 5.5 if n <= 100 else 4


class Scene:
    """Two classes of points over a score's regions, boundary and margins."""

    def __init__(
        self, axes: Axes, classes: Sequence[str], size: float = 5.5, ringed: str = "support vector"
    ) -> None:
        self.axes = axes
        # The surface lives on the unit square of the panel, so it follows any change of limits.
        limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        axes.set(xlim=(0, 1), ylim=(0, 1))
        self.surface = Surface(axes, margins=(-1, 1))
        axes.set(**limits)
        for artist in self.surface.artists:
            artist.set_transform(axes.transAxes)
        no, yes = (literal(name, 20) for name in classes)
        dot: dict[str, Any] = {"linestyle": "", "markersize": size, "markeredgewidth": 0}
        (self.negatives,) = axes.plot([], [], marker="o", color=NEGATIVE, label=no, **dot)
        (self.positives,) = axes.plot([], [], marker="^", color=POSITIVE, label=yes, **dot)
        self.positives.set_markersize(1.15 * size)
        (self.rings,) = axes.plot(
            [], [], "o", ms=1.9 * size, mfc="none", mec=INK, mew=0.7, label=ringed
        )
        axes.plot([], [], color=INK, linewidth=1.6, label="boundary", zorder=0)
        axes.plot([], [], "--", color=INK, linewidth=0.8, label="edge of the margin", zorder=0)
        self.artists = [*self.surface.artists, self.negatives, self.positives, self.rings]

    @property
    def mesh(self) -> Array:
        """The places, in data coordinates, whose scores `show` needs."""
        low, high = np.transpose([self.axes.get_xlim(), self.axes.get_ylim()])
        return low + self.surface.points * (high - low)

    def show(self, X: Array, y: Array, scores: Array | None, ringed: Any = ()) -> None:
        self.negatives.set_data(*X[y < 0].T)
        self.positives.set_data(*X[y > 0].T)
        self.rings.set_data(*X[np.array(ringed, dtype=int)].T)
        for artist in self.surface.artists:
            artist.set_visible(scores is not None)
        if scores is not None:
            self.surface.set(scores)
