"""The data that several of this chapter's explorers show."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.datasets import simulate_shape
from coursekit.validation import Array, Data
from coursekit.widgets import Pointer
from coursekit.widgets.own_data import Labels, Plane
from coursekit.widgets.plots import nearest_point

MOST_ROWS = 400  # each frame trains again


def signed_points(
    X: Data, y: Data, positive: Any = None, any_size: bool = False
) -> tuple[Plane, Array, tuple[str, str]]:
    """Two comparable columns, their labels as −1 and +1, and the names of those classes."""
    labels = Labels.to_train(y, positive)
    plane = Plane.of(X, MOST_ROWS, labels).comparable(any_size)
    return plane, labels.signs[plane.rows], labels.names


def simulated(shape: str, n: int, noise: float) -> tuple[Array, Array]:
    X, y = simulate_shape(shape, n=n, noise=noise)
    return X, 2.0 * y - 1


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
