"""The data that several of this chapter's explorers show."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.datasets import simulate_shape
from coursekit.folds import holdout_split
from coursekit.validation import Array, Data
from coursekit.widgets import own_data
from coursekit.widgets.comparing_classifiers.drawing import CLASS_LOOKS
from coursekit.widgets.own_data import Labels, given
from coursekit.widgets.plots import Surface, literal

SIMULATED_ROWS, MOST_ROWS = 150, 1000


@dataclass(frozen=True)
class Plane:
    """Training and test points with 0/1 labels, and the words for the axes and the classes."""

    X: Array
    y: Array
    X_test: Array
    y_test: Array
    classes: tuple[str, ...] = ("class 0", "class 1")
    own: own_data.Plane | None = None  # the names and the units of a user's columns

    @classmethod
    def simulated(cls, shape: str = "moons", noise: float = 0.45) -> "Plane":
        train = simulate_shape(shape, n=SIMULATED_ROWS, noise=noise)
        return cls(*train, *simulate_shape(shape, n=1000, noise=noise, seed=1))

    @classmethod
    def of(cls, X: Data, y: Data, positive: Any = None) -> "Plane":
        """The user's two columns, as z-scores, with 30% of the rows held out; or else moons."""
        if not given({"X": X, "y": y}, positive=positive):
            return cls.simulated()
        labels = Labels.to_train(y, positive)
        own = own_data.Plane.of(X, MOST_ROWS, labels, fewest=4)
        ones = labels.is_positive[own.rows].astype(int)
        if np.bincount(ones).min() < 2:
            raise ValueError("y needs at least two rows of each class: to train on, and to test")
        train, test = holdout_split(len(ones), stratify=ones)
        own = own.standardised(train)
        return cls(own.X[train], ones[train], own.X[test], ones[test], labels.names, own)

    def title(self, title: str) -> str:
        return self.own.title(title) if self.own else title

    def frame(self, axes: Axes, title: str, resolution: int) -> Surface:
        """Fit a panel around the points, and give it a surface to shade."""
        low, high = self.X.min(axis=0) - 0.3, self.X.max(axis=0) + 0.3
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), title=title)
        axes.set(xlabel="x₁ (simulated)", ylabel="x₂ (simulated)")
        if self.own:
            self.own.label(axes)
        return Surface(axes, resolution=resolution)

    @property
    def legend(self) -> list[str]:
        return [literal(name, 24) for name in self.classes]

    def draw_points(self, axes: Axes, size: float = 4) -> list[Any]:
        return [
            axes.plot(*self.X[self.y == c].T, marker, color=colour, ms=size, mew=0, label=name)[0]
            for c, (name, (colour, marker)) in enumerate(zip(self.legend, CLASS_LOOKS))
        ]

    def errors(self, on_train: Array, on_test: Array) -> tuple[float, float]:
        """The error rates of scores that are above 0 for class 1."""
        wrong = (on_train > 0) != self.y, (on_test > 0) != self.y_test
        return float(wrong[0].mean()), float(wrong[1].mean())
