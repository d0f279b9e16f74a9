"""Pieces of pictures that several chapters share, made to be updated in place."""

from collections.abc import Sequence
from typing import Any

import contourpy
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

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
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)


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
