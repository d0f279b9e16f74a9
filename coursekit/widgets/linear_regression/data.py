"""The data that several of this chapter's explorers show."""

import numpy as np
from matplotlib.axes import Axes

from coursekit.validation import Array, Data, as_vector, same_length
from coursekit.widgets import Explorer, Pointer
from coursekit.widgets.own_data import given, name_of, noted, sample
from coursekit.widgets.plots import literal, nearest_point, own_units

FEWEST = 5  # enough for five folds
MOST = 1000


class Points:
    """`xy` is where the points are now; `settled` is where they were when the last drag ended.

    Work that is too slow to follow a drag is cached under `version`, which counts settlings.
    """

    xy: Array
    settled: Array

    def __init__(self, x: Data, y: Data, own: bool = True) -> None:
        given({"x": x, "y": y})
        self.names, self._own = (name_of(x, "x"), name_of(y, "y")), own
        x, y = as_vector(x, "x"), as_vector(y)
        rows, self._sampled = sample(same_length(x=x, y=y), MOST)
        x, y = x[rows], y[rows]
        if len(x) < FEWEST or np.ptp(x) == 0 or np.ptp(y) == 0:
            raise ValueError(f"This explorer needs at least {FEWEST} points, and x and y must vary")
        self.original, self.version = np.column_stack([x, y]), 0
        self._held: int | None = None
        self._settle(self.original)

    @property
    def x(self) -> Array:
        return self.xy[:, 0]

    @property
    def y(self) -> Array:
        return self.xy[:, 1]

    def title(self, title: str) -> str:
        return noted(title, self._sampled)

    def attach(self, explorer: Explorer, axes: Axes) -> None:
        """Frame the points in `axes`, and listen to the pointer there."""
        low, high = self.original.min(axis=0), self.original.max(axis=0)
        margin = (high - low) * [0.05, 0.25]
        (left, bottom), (right, top) = low - margin, high + margin
        axes.set(xlim=(left, right), ylim=(bottom, top))
        axes.set(xlabel=literal(self.names[0], 50), ylabel=literal(self.names[1]))
        if self._own:
            own_units(axes.xaxis)
            own_units(axes.yaxis)
        outlier = [high[0], bottom + margin[1] / 4]
        explorer.on_click("Add an outlier", lambda: self._settle(np.vstack([self.xy, outlier])))
        explorer.on_click("Reset the points", lambda: self._settle(self.original))
        explorer.on_pointer(
            axes,
            lambda pointer: self._edit(axes, pointer),
            "On the left, click to add a point, drag to move one, and shift-click to remove one.",
        )

    def _edit(self, axes: Axes, pointer: Pointer) -> None:
        place = np.array([pointer.x, pointer.y])
        if pointer.phase == "down":
            self._held = nearest_point(axes, self.xy, pointer)
            if pointer.shift:
                if self._held is not None and len(self.xy) > FEWEST:
                    self._settle(np.delete(self.xy, self._held, axis=0))
                self._held = None
            elif self._held is None:
                self.xy, self._held = np.vstack([self.xy, place]), len(self.xy)
        elif self._held is not None:
            self.xy[self._held] = place
            if pointer.phase == "up":
                self._settle(self.xy)

    def _settle(self, xy: Array) -> None:
        self.xy, self.settled = xy.copy(), xy.copy()
        self._held, self.version = None, self.version + 1


def crash_test() -> Points:
    from coursekit.datasets import load_motorcycle

    crash = load_motorcycle()
    x, y = crash["times"].rename("Time (ms)"), crash["accel"].rename("Acceleration (g)")
    return Points(x, y, own=False)
