"""Two-class data in the plane, and the panels that the boundary explorers share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from coursekit.datasets import simulate_shape
from coursekit.folds import holdout_split
from coursekit.validation import Array, Data, as_matrix, same_length, two_classes
from coursekit.widgets.plots import Surface
from coursekit.widgets.style import GREEN, INK, NEGATIVE, POSITIVE, PURPLE

CLASS_LOOKS = [(NEGATIVE, "o"), (POSITIVE, "^")]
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


class ErrorCurves:
    """Training and test error against a setting, with a line at its present value."""

    def __init__(self, axes: Axes, settings: Data, label: str, log: bool = False) -> None:
        self._settings = list(settings)
        first, last = self._settings[0], self._settings[-1]
        axes.set(ylim=(-0.01, 0.5), xlabel=label, ylabel="error", title="Error")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        if log:
            ticks = [tick for tick in (1, 3, 10, 30, 100) if tick <= last]
            axes.set(xscale="log", xlim=(0.9 * first, 1.1 * last))
            axes.set_xticks(ticks, map(str, ticks))
            axes.minorticks_off()
        else:
            axes.set(xlim=(first - 0.3, last + 0.3), xticks=self._settings)
        (self._train,) = axes.plot([], [], "--", color=PURPLE, label="training error")
        (self._test,) = axes.plot([], [], color=GREEN, label="test error")
        self._marker = axes.axvline(first, color=INK, lw=0.8)
        self.artists: list[Artist] = [self._train, self._test, self._marker]

    def set(self, errors: Data, setting: int) -> str:
        """Draw a (training, test) pair per setting, and say the present pair in words."""
        train, test = np.transpose(errors)
        self._train.set_data(self._settings, train)
        self._test.set_data(self._settings, test)
        self._marker.set_xdata([setting, setting])
        at = self._settings.index(setting)
        return f"wrong on {train[at]:.1%} of the training rows and {test[at]:.1%} of the test rows"

    def nearest(self, x: float) -> int:
        return min(self._settings, key=lambda setting: abs(setting - x))
