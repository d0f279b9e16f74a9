"""Pieces of pictures that several chapters share, made to be updated in place."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import contourpy
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import Formatter, Locator, MaxNLocator

from coursekit.validation import Array, Data
from coursekit.widgets.engine import Pointer
from coursekit.widgets.engine.style import INK, NEGATIVE, POSITIVE


def legend_below(figure: Figure, columns: int = 4) -> None:
    """One legend for all the panels, outside them, with each label once."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels())
    }
    for ncols in range(columns, 0, -1):  # long names get more rows
        legend = figure.legend(
            list(entries.values()), list(entries), loc="outside lower center", ncols=ncols
        )
        if ncols == 1 or legend.get_window_extent().width <= figure.bbox.width:
            return
        legend.remove()


def literal(name: object, width: int = 34, lines: int = 3) -> str:
    r"""A user's words for matplotlib: wrapped, and never a formula. Too many lose their middle.

    >>> print(literal("$ spent in $", 8))
    \$ spent
    in \$
    """
    text = " ".join(str(name).split())
    keep, wrapped = width * lines // 2, textwrap.wrap(text, width)
    while len(wrapped) > lines:
        keep -= 1
        wrapped = textwrap.wrap(f"{text[:keep]}…{text[len(text) - keep :]}", width)
    shield = "\N{ZERO WIDTH SPACE}" * text.startswith("_")  # a legend would leave it out
    return shield + "\n".join(wrapped).replace("$", r"\$")


def literal_label(text: str) -> str:
    """A user's words as a control's label, where Jupyter takes "$…$" for a formula."""
    return text.replace("$", "\N{FULLWIDTH DOLLAR SIGN}") if text.count("$") > 1 else text


def readable(value: float, digits: int = 3) -> str:
    """So many significant digits, but large numbers in full.

    >>> readable(0.12345), readable(2013.2), readable(52_345.6)
    ('0.123', '2013', '52,346')
    """
    text = f"{value:.{digits}g}"
    if "e+" not in text or abs(value) >= 1e15:
        return text
    return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.0f}"


def decimals(size: float) -> int:
    """Two decimal places, or as many as show a hundredth of `size`, or none for thousands."""
    return 0 if size >= 1000 else max(2, 1 - math.floor(math.log10(size or 1)))


def own_units(axis: Axis, centre: float = 0, spread: float = 1, ticks: int = 6) -> None:
    """Number an axis with round values of centre + spread·x, with no offset or power aside."""
    locator = _OwnTicks(centre, spread, ticks)
    axis.set_major_locator(locator)
    axis.set_major_formatter(_OwnNumbers(centre, spread))


class _OwnTicks(Locator):
    def __init__(self, centre: float, spread: float, most: int) -> None:
        self._centre, self._spread, self._most = centre, spread, most

    def __call__(self) -> Any:
        axis: Any = self.axis
        low, high = self._centre + self._spread * np.sort(axis.get_view_interval())
        room = 4 * axis.get_tick_space() if axis.axis_name == "x" else np.inf  # in characters
        for most in range(self._most, 0, -1):
            values = np.array(MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high))
            values = values[(low <= values) & (values <= high)]
            widest = max(map(len, _tick_labels(values)), default=0)
            if len(values) < 2 or (widest + 2) * (high - low) / (values[1] - values[0]) <= room:
                break
        else:
            values = values[::2]
        return (values - self._centre) / self._spread


class _OwnNumbers(Formatter):
    def __init__(self, centre: float, spread: float) -> None:
        self._centre, self._spread = centre, spread

    def __call__(self, x: float, pos: int | None = None) -> str:
        return readable(self._centre + self._spread * x)

    def format_ticks(self, values: Any) -> list[str]:
        return _tick_labels(self._centre + self._spread * np.array(values))


def _tick_labels(values: Array) -> list[str]:
    """Evenly spaced round numbers, each as short as tells it from the next."""
    if len(values) < 2:
        return [readable(value, 6) for value in values]
    power = math.floor(math.log10(1.01 * (values[1] - values[0])))
    values = np.round(values / 10.0 ** (power - 1)) * 10.0 ** (power - 1) + 0.0
    top, unit, suffix = np.abs(values).max(), 1.0, ""
    for size, letter in [(3, "k"), (6, "M"), (9, "B"), (12, "T")]:
        if top >= max(10**size, 10_000) and power >= max(size - 2, 3):
            unit, suffix = 10.0**size, letter
    form = ",.12g" if top / unit >= 10_000 else ".12g"
    return [f"{v / unit:{form}}{suffix * bool(v)}".replace("-", "−") for v in values]


class Bars:
    """Many bars as one artist, which draws far faster than a rectangle each."""

    def __init__(
        self, axes: Axes, centres: Data, width: float = 0.8, horizontal: bool = False, **style: Any
    ) -> None:
        self._across = np.add.outer(centres, np.array([-1, -1, 1, 1]) * width / 2)
        self._order = slice(None, None, -1 if horizontal else 1)
        self.artist = PolyCollection([], **{"linewidths": 0, **style})
        axes.add_collection(self.artist, autolim=False)

    def set(self, ends: Data, starts: Data = 0.0) -> None:
        starts, ends = np.broadcast_arrays(starts, ends)
        along = np.column_stack([starts, ends, ends, starts])
        corners: Any = np.stack([self._across, along][self._order], axis=-1)
        self.artist.set_verts(corners)


class Ranking:
    """Horizontal bars from the top down. Names lie on them, as new tick labels would be slow."""

    def __init__(self, axes: Axes, places: int, **style: Any) -> None:
        axes.set(ylim=(places - 0.4, -0.6), yticks=[])
        self.bars = Bars(axes, np.arange(places), 0.8, horizontal=True, **style)
        beside = axes.get_yaxis_transform()
        self.names = [
            axes.text(0.015, y, "", transform=beside, va="center", parse_math=False, clip_on=True)
            for y in range(places)
        ]
        self.artists = [self.bars.artist, *self.names]

    def set(self, names: Sequence[str], ends: Data, starts: Data = 0.0) -> None:
        """Fill the first places and leave the rest empty."""
        spare = (0, len(self.names) - len(names))
        self.bars.set(*(np.pad(np.broadcast_to(x, len(names)), spare) for x in (ends, starts)))
        for text, name in zip(self.names, [*names, *[""] * spare[1]]):
            text.set_text(name)


class Surface:
    """The plane shaded by the sign of a score, with the boundary and optional margins.

    Score `points`, a grid over the panel's present limits, and pass the scores to `set`. Filled
    contours draw several times faster than an image.
    """

    def __init__(self, axes: Axes, margins: Sequence[float] = (), resolution: int = 60) -> None:
        self._x = np.linspace(*axes.get_xlim(), resolution)
        self._y = np.linspace(*axes.get_ylim(), resolution)
        self._margin_levels = margins
        self.points = np.column_stack([grid.ravel() for grid in np.meshgrid(self._x, self._y)])
        self._regions = [
            PathPatch(Path(np.empty((0, 2))), facecolor=_tint(colour), linewidth=0, zorder=0.6)
            for colour in (NEGATIVE, POSITIVE)
        ]
        self._boundary = LineCollection([], colors=INK, linewidths=1.6, zorder=0.8)
        self._margins = LineCollection([], colors=INK, linewidths=0.8, linestyles="--", zorder=0.8)
        self.artists = [*self._regions, self._boundary, self._margins]
        for artist in self.artists:
            axes.add_artist(artist)

    def set(self, scores: Array) -> None:
        heights = np.reshape(scores, (len(self._y), len(self._x)))
        contours: Any = contourpy.contour_generator(
            self._x, self._y, heights, fill_type="OuterCode"
        )
        for region, band in zip(self._regions, [(-np.inf, 0.0), (0.0, np.inf)]):
            region.set_path(Path.make_compound_path(*map(Path, *contours.filled(*band))))
        self._boundary.set_segments(contours.lines(0.0))
        self._margins.set_segments([s for at in self._margin_levels for s in contours.lines(at)])


def nearest_point(axes: Axes, points: Array, pointer: Pointer, pixels: float = 20) -> int | None:
    """The row of `points` under the pointer, or None if none is within that many pixels."""
    if len(points) == 0:
        return None
    gaps = axes.transData.transform(points) - axes.transData.transform((pointer.x, pointer.y))
    distances = np.hypot(*gaps.T)
    return int(distances.argmin()) if distances.min() <= pixels else None


def _tint(colour: str) -> tuple[float, float, float]:
    red, green, blue, _ = 1 - 0.16 * (1 - np.array(to_rgba(colour)))
    return red, green, blue
