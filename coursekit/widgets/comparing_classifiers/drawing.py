"""What several of this chapter's explorers draw."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from coursekit.comparison import raw_probabilities
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer
from coursekit.widgets.engine.style import GREEN, INK, NEGATIVE, POSITIVE, PURPLE

TIE = 1e-9  # a probability of exactly ½ counts as class 0, as in `predict`
CLASS_LOOKS = [(NEGATIVE, "o"), (POSITIVE, "^")]


def lean(model: Any, points: Array) -> Array:
    """Above 0 where the model predicts class 1."""
    return raw_probabilities(model, points) - 0.5 - TIE


def move_control(explorer: Explorer, name: str, value: int) -> None:
    explorer.controls[name].value = value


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
