"""Labelled points in the plane: how they are drawn, and how a student changes them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.validation import Array, Data, as_matrix, same_length, two_classes
from coursekit.widgets.plots import Surface, nearest_point
from coursekit.widgets.pointer import Pointer
from coursekit.widgets.style import INK, NEGATIVE, POSITIVE

EDIT_HINT = (
    "Drag a point to move it, click an empty spot to add one, and shift-click a point to remove it."
)
NEW_POINTS = [("class +1", 1.0), ("class −1", -1.0)]


def signed_points(X: Data, y: Data) -> tuple[Array, Array]:
    """An n × 2 table, and its labels as −1 and +1."""
    if X is None or y is None:
        raise ValueError("Pass both X and y, or neither")
    X, (_, positive) = as_matrix(X), two_classes(y)
    same_length(X=X, y=positive)
    if X.shape[1] != 2:
        raise ValueError(f"X must have two columns to be drawn, but has {X.shape[1]}")
    return X, np.where(positive, 1.0, -1.0)


def window(X: Array, aspect: float = 1.15) -> dict[str, Any]:
    """Limits that hold the points, `aspect` times as wide as they are high."""
    x, y = (X.min(axis=0) + X.max(axis=0)) / 2
    half = 0.58 * (np.ptp(X, axis=0) / [aspect, 1]).max() or 1.0
    return {"xlim": (x - aspect * half, x + aspect * half), "ylim": (y - half, y + half)}


class Scene:
    """Two classes of points over a score's regions, boundary and margins."""

    def __init__(self, axes: Axes, size: float = 5.5, ringed: str = "support vector") -> None:
        self.axes = axes
        # The surface lives on the unit square of the panel, so it follows any change of limits.
        limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        axes.set(xlim=(0, 1), ylim=(0, 1))
        self.surface = Surface(axes, margins=(-1, 1))
        axes.set(**limits)
        for artist in self.surface.artists:
            artist.set_transform(axes.transAxes)
        dot: dict[str, Any] = {"linestyle": "", "markersize": size, "markeredgewidth": 0}
        (self.negatives,) = axes.plot([], [], marker="o", color=NEGATIVE, label="class −1", **dot)
        (self.positives,) = axes.plot([], [], marker="^", color=POSITIVE, label="class +1", **dot)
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


class Points:
    """A copy of some points, for a student to drag, add to and take from."""

    def __init__(self, X: Array, y: Array) -> None:
        self.start_from(X, y)

    def start_from(self, X: Array, y: Array) -> None:
        self._start = X, y
        self.reset()

    def reset(self) -> None:
        self.X, self.y = (part.copy() for part in self._start)
        self._held: int | None = None

    def edit(self, axes: Axes, pointer: Pointer, new_label: float) -> None:
        if pointer.phase != "down":
            if self._held is not None and pointer.phase == "move":
                self.X[self._held] = pointer.x, pointer.y
            return
        self._held = row = nearest_point(axes, self.X, pointer)
        if pointer.shift:
            self._held = None
            if row is not None and np.sum(self.y == self.y[row]) > 1:  # keep both classes
                self.X, self.y = np.delete(self.X, row, axis=0), np.delete(self.y, row)
        elif row is None:
            self._held = len(self.y)
            self.X = np.vstack([self.X, [pointer.x, pointer.y]])
            self.y = np.append(self.y, new_label)
