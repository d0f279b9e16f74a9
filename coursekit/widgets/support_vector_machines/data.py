"""The data that several of this chapter's explorers show."""

import numpy as np
from matplotlib.axes import Axes

from coursekit.validation import Array, Data, as_matrix, same_length, two_classes
from coursekit.widgets import Pointer
from coursekit.widgets.plots import nearest_point


def signed_points(X: Data, y: Data) -> tuple[Array, Array]:
    """An n × 2 table, and its labels as −1 and +1."""
    if X is None or y is None:
        raise ValueError("Pass both X and y, or neither")
    X, (_, positive) = as_matrix(X), two_classes(y)
    same_length(X=X, y=positive)
    if X.shape[1] != 2:
        raise ValueError(f"X must have two columns to be drawn, but has {X.shape[1]}")
    return X, np.where(positive, 1.0, -1.0)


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
