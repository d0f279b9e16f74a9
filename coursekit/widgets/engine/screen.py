"""Turn a figure into frames, redrawing only the artists that move."""

import io
import textwrap
from collections.abc import Iterable
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

CSS_PIXELS_PER_INCH = 96
DPI = 2 * CSS_PIXELS_PER_INCH  # sharp on a high-density display


class Screen:
    """One Agg figure, with a saved copy of everything on it that stands still."""

    def __init__(self, width: float, height: float) -> None:
        self.figure = Figure((width, height), dpi=DPI)
        self.canvas = FigureCanvasAgg(self.figure)
        self.moving: list[Artist] = []
        self.full_draws = 0
        self._layers: list[Artist] = []
        self._background: Any = None

    def draw(self) -> None:
        # An animated artist does not pass on its staleness, so a stale figure means that
        # something else changed: a limit, a label, a new artist.
        if self.figure.stale or self._background is None:
            self._draw_background()
        else:
            self.canvas.restore_region(self._background)
        renderer = self.canvas.get_renderer()
        for artist in self._layers:
            artist.draw(renderer)
        self.figure.stale = False

    def _draw_background(self) -> None:
        for artist in self._layers:
            artist.set_animated(False)
        self._layers = _with_artists_above(self.moving, self.figure)
        for artist in self._layers:
            artist.set_animated(True)
        self.figure.set_layout_engine("constrained" if self._automatic_layout() else "none")
        self.canvas.draw()
        self._background = self.canvas.copy_from_bbox(self.figure.bbox)
        self.full_draws += 1

    def _automatic_layout(self) -> bool:
        return any(axes.get_subplotspec() for axes in self.figure.axes)

    def image(self) -> Image.Image:
        """The current frame. It shares the canvas's memory."""
        pixels: Any = self.canvas.buffer_rgba()
        return Image.frombuffer("RGBX", pixels.shape[1::-1], pixels, "raw", "RGBX", 0, 1)

    def jpeg(self) -> bytes:
        """The frame for the live widget. Chroma subsampling would blur thin coloured lines."""
        file = io.BytesIO()
        self.image().save(file, "JPEG", quality=80, subsampling=0)
        return file.getvalue()

    def png(self, heading: str, caption: str) -> bytes:
        """The frame between two lines of text, for a reader who has no kernel."""
        width = self.figure.get_figwidth()
        parts = [_strip(heading, width, "bold"), self.image(), _strip(caption, width, "normal")]
        page = Image.new("RGB", (parts[1].width, sum(part.height for part in parts)), "white")
        top = 0
        for part in parts:
            page.paste(part.convert("RGB"), (0, top))
            top += part.height
        file = io.BytesIO()
        page.quantize(256, Image.Quantize.MEDIANCUT).save(file, "PNG")
        return file.getvalue()


def _with_artists_above(moving: Iterable[Artist], figure: Figure) -> list[Artist]:
    """The moving artists and those that lie on top of them, in the order of a full draw."""
    wanted = set(moving)
    layers: list[Artist] = []
    for axes in figure.axes:
        if axes in wanted:
            layers.append(axes)
            continue
        covered = False
        for artist in sorted(axes.get_children(), key=Artist.get_zorder):
            if artist in wanted or (covered and _lies_inside(artist, axes)):
                layers.append(artist)
                covered = covered or _lies_inside(artist, axes)
    return layers + [a for a in figure.get_children() if a in wanted and a not in layers]


def _lies_inside(artist: Artist, axes: Axes) -> bool:
    if artist in axes.spines.values():
        return axes.axison and axes.get_frame_on()
    titles = [getattr(axes, name) for name in ("title", "_left_title", "_right_title")]
    return not isinstance(artist, Axis) and artist is not axes.patch and artist not in titles


def _strip(words: str, width: float, weight: str) -> Image.Image:
    lines = textwrap.wrap(words, int(13 * width))
    strip = Screen(width, 0.12 + 0.19 * len(lines))
    strip.figure.text(0.008, 0.5, "\n".join(lines), va="center", weight=weight, parse_math=False)
    strip.draw()
    return strip.image().copy()
