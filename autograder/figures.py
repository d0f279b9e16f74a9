"""A matplotlib figure as plain data.

Each series is a sorted array of points, whether it was drawn as a line, as dots or as bars.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from unittest import mock

import numpy as np

Panel = dict[str, Any]
MOST_CLASSES = 12  # more colours than this are a scale


def drawn_by(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> list[Panel]:
    """What a call draws, on figures of its own that are then closed."""
    from matplotlib import pyplot as plt

    current, make, made = plt.gcf() if plt.get_fignums() else None, plt.figure, []
    before = [make(number) for number in plt.get_fignums()]

    def figure(*args: Any, **kwargs: Any) -> Any:
        made.append(make(*args, **kwargs))
        return made[-1]

    try:
        with mock.patch.multiple(plt, figure=figure, show=lambda *args, **kwargs: None):
            figure()
            signature = inspect.signature(function)
            if "ax" in signature.parameters.keys() - signature.bind_partial(*args).arguments:
                kwargs["ax"] = made[0].add_subplot()
            result = function(*args, **kwargs)
        return read(_figure_of(result) or next((f for f in made[::-1] if f.axes), made[0]))
    finally:
        for each in made:
            if each not in before:
                plt.close(each)
        if current:
            make(current.number)


def _figure_of(value: Any) -> Any:
    """Of a figure, an artist in it, or a list that starts with one."""
    if isinstance(value, list | tuple | np.ndarray):
        return _figure_of(value[0]) if len(value) else None
    return getattr(value, "figure", None)


def read(value: Any) -> list[Panel]:
    if not hasattr(figure := _figure_of(value), "axes"):
        raise TypeError(f"this is a {type(value).__name__}, where a figure or its axes is wanted")
    panels = [_panel(axes) for axes in figure.axes if axes.get_label() != "<colorbar>"]
    return [panel for panel in panels if panel["series"]]


def _panel(axes: Any) -> Panel:
    """Bars that lie on their side are read as if they stood up."""
    figure = axes.figure
    lies = {getattr(each, "orientation", "") for each in axes.containers} == {"horizontal"}
    turned = slice(None, None, -1 if lies else 1)
    drawn = [
        (name, in_order(points[:, turned]), is_line) for name, points, is_line in _series(axes)
    ]
    drawn = [each for each in drawn if len(each[1])]
    legends = filter(None, [axes.get_legend(), *figure.legends])
    titles = [axes.get_title(place) for place in ("left", "center", "right")]
    x, y = [
        axes.get_xlabel() or figure.get_supxlabel(),
        axes.get_ylabel() or figure.get_supylabel(),
    ][turned]
    has_bar = any(each.get_label() == "<colorbar>" for each in figure.axes)
    return {
        "series": [points for _, points, _ in drawn],
        "names": ["" if name.startswith("_") else name for name, _, _ in drawn],
        "lines": [is_line for _, _, is_line in drawn],
        "x": x,
        "y": y,
        "title": "".join(titles) or figure.get_suptitle(),
        "legend": ", ".join(text.get_text() for each in legends for text in each.get_texts()),
        "colour bar": "present" * has_bar,
        "scales": [axes.get_xscale(), axes.get_yscale()][turned],
    }


def _series(axes: Any) -> Iterator[tuple[str, np.ndarray, bool]]:
    """Each one's name and points, and whether it is a line."""
    has_bars = any(hasattr(container, "orientation") for container in axes.containers)
    for artist, places in _places(axes):
        points: np.ndarray = np.ma.filled(np.ma.asarray(places, float), np.nan).copy()
        for column, axis in enumerate((axes.xaxis, axes.yaxis)):
            points[:, column] = _by_category(points[:, column], axis, has_bars)
        is_line = artist in axes.lines and artist.get_linestyle() != "None"
        yield str(artist.get_label()), points, is_line
    meshes = [each for each in axes.collections if hasattr(each, "get_coordinates")]
    for image in [*axes.images, *meshes]:
        cells: np.ndarray = np.ma.filled(np.ma.asarray(image.get_array(), float), np.nan).ravel()
        yield "", np.column_stack([np.arange(len(cells)), cells]), False


def _places(axes: Any) -> Iterator[tuple[Any, Any]]:
    """Without reference lines, as from `axhline`, which can be drawn in too many ways."""
    from matplotlib.collections import PathCollection
    from matplotlib.container import BarContainer
    from matplotlib.patches import StepPatch

    for line in axes.lines:
        if line.get_transform() is axes.transData:
            yield line, line.get_xydata()
    for dots in axes.collections:
        if isinstance(dots, PathCollection):
            yield from ((dots, group) for group in _by_colour(dots))
    for bars in axes.containers:
        if isinstance(bars, BarContainer) and len(bars):
            middles = np.array([bar.get_center() for bar in bars])
            middles[:, int(bars.orientation == "vertical")] = bars.datavalues
            yield bars, middles
    for patch in axes.patches:
        if isinstance(patch, StepPatch):
            heights, edges, _ = patch.get_data()
            yield patch, np.column_stack([(edges[:-1] + edges[1:]) / 2, heights])


def _by_colour(dots: Any) -> list[Any]:
    """One call with a colour for each class draws the same as a call for each."""
    places, values = dots.get_offsets(), dots.get_array()
    colours = dots.get_facecolors() if values is None else np.asarray(values)
    if len(colours) != len(places):
        return [places]
    groups = np.unique(colours, axis=0, return_inverse=True)[1].ravel()
    count = groups.max(initial=0) + 1
    is_by_class = count <= MOST_CLASSES
    return [places[groups == group] for group in range(count)] if is_by_class else [places]


def _by_category(places: np.ndarray, axis: Any, has_bars: bool) -> np.ndarray:
    """Categories stand at 0, 1, … in any order. Give each its number, or its alphabetical rank."""
    from matplotlib.category import UnitData
    from matplotlib.ticker import FixedLocator

    is_set = has_bars and isinstance(axis.get_major_locator(), FixedLocator)
    if not (is_set or isinstance(axis.get_units(), UnitData)):
        return places
    ticks, nearest = axis.get_majorticklocs(), np.round(places)
    if not (np.array_equal(ticks, np.arange(len(ticks))) and np.isin(nearest, ticks).all()):
        return places
    names = [label.get_text() for label in axis.get_ticklabels()]
    with suppress(ValueError):
        return np.array([float(name.replace("−", "-")) for name in names])[nearest.astype(int)]
    return np.argsort(np.argsort(names))[nearest.astype(int)]


def in_order(points: Any) -> np.ndarray:
    points = np.asarray(points, float).reshape(-1, 2)
    points = points[np.isfinite(points).all(axis=1)]
    return points[np.lexsort(points.round(10).astype(np.float32).T[::-1])]
