"""The data that several of this chapter's explorers show."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.datasets import simulate_shape
from coursekit.folds import holdout_split
from coursekit.validation import Array, Data, as_matrix, same_length, two_classes
from coursekit.widgets.comparing_classifiers.drawing import CLASS_LOOKS
from coursekit.widgets.plots import Surface

SIMULATED_ROWS = 150


@dataclass(frozen=True)
class Plane:
    """Training and test points with 0/1 labels, and the words for the axes and the classes."""

    X: Array
    y: Array
    X_test: Array
    y_test: Array
    names: tuple[str, ...] = ("x₁ (simulated)", "x₂ (simulated)")
    classes: tuple[str, ...] = ("class 0", "class 1")

    @classmethod
    def simulated(cls, shape: str = "moons", noise: float = 0.45) -> "Plane":
        train = simulate_shape(shape, n=SIMULATED_ROWS, noise=noise)
        return cls(*train, *simulate_shape(shape, n=1000, noise=noise, seed=1))

    @classmethod
    def of(cls, X: Data, y: Data) -> "Plane":
        """The user's two columns, as z-scores, with 30% of the rows held out; or else moons."""
        if X is None:
            return cls.simulated()
        points, (classes, is_second) = as_matrix(X), two_classes(y)
        if points.shape[1] != 2:
            raise ValueError(f"X must have two columns to be drawn, but has {points.shape[1]}")
        train, test = holdout_split(same_length(X=points, y=is_second), stratify=is_second)
        spread = points[train].std(axis=0)
        z = (points - points[train].mean(axis=0)) / np.where(spread > 0, spread, 1)
        names = tuple(f"{name} (z-score)" for name in getattr(X, "columns", ["x₁", "x₂"]))
        labels = is_second.astype(int)
        return cls(z[train], labels[train], z[test], labels[test], names, tuple(map(str, classes)))

    def frame(self, axes: Axes, title: str, resolution: int) -> Surface:
        """Fit a panel around the points, and give it a surface to shade."""
        low, high = self.X.min(axis=0) - 0.3, self.X.max(axis=0) + 0.3
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), title=title)
        axes.set(xlabel=self.names[0], ylabel=self.names[1])
        return Surface(axes, resolution=resolution)

    def draw_points(self, axes: Axes, size: float = 4) -> list[Any]:
        return [
            axes.plot(*self.X[self.y == c].T, marker, color=colour, ms=size, mew=0, label=name)[0]
            for c, (name, (colour, marker)) in enumerate(zip(self.classes, CLASS_LOOKS))
        ]

    def errors(self, on_train: Array, on_test: Array) -> tuple[float, float]:
        """The error rates of scores that are above 0 for class 1."""
        wrong = (on_train > 0) != self.y, (on_test > 0) != self.y_test
        return float(wrong[0].mean()), float(wrong[1].mean())
