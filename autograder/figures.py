"""A matplotlib figure as plain data, and what is compared of it.

Each series is a sorted array of points, whether it was drawn as a line, as dots or as bars.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from unittest import mock

import numpy as np

Panel = dict[str, Any]
LABELS = {"x": "x label", "y": "y label", "title": "title", "legend": "legend"}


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
    panels = []
    for axes in figure.axes:
        series = [points for points in map(in_order, _series(axes)) if len(points)]
        legends = filter(None, [axes.get_legend(), *figure.legends])
        titles = [axes.get_title(place) for place in ("left", "center", "right")]
        if series and axes.get_label() != "<colorbar>":
            panels.append(
                {
                    "series": series,
                    "x": axes.get_xlabel() or figure.get_supxlabel(),
                    "y": axes.get_ylabel() or figure.get_supylabel(),
                    "title": "".join(titles) or figure.get_suptitle(),
                    "legend": ", ".join(t.get_text() for each in legends for t in each.get_texts()),
                    "scales": [axes.get_xscale(), axes.get_yscale()],
                }
            )
    return panels


def _series(axes: Any) -> Iterator[np.ndarray]:
    """Without reference lines, as from `axhline`, which can be drawn in too many ways."""
    from matplotlib.collections import PathCollection, QuadMesh
    from matplotlib.container import BarContainer
    from matplotlib.patches import StepPatch

    drawn = [line.get_xydata() for line in axes.lines if line.get_transform() is axes.transData]
    drawn += [c.get_offsets() for c in axes.collections if isinstance(c, PathCollection)]
    bars = [container for container in axes.containers if isinstance(container, BarContainer)]
    for container in bars:
        middles, lengths = np.array([bar.get_center() for bar in container]), container.datavalues
        if len(container):
            middles[:, int(container.orientation == "vertical")] = lengths
            drawn.append(middles)
    for patch in axes.patches:
        if isinstance(patch, StepPatch):
            heights, edges, _ = patch.get_data()
            drawn.append(np.column_stack([(edges[:-1] + edges[1:]) / 2, heights]))
    for series in drawn:
        points: np.ndarray = np.ma.filled(np.ma.asarray(series, float), np.nan).copy()
        for column, axis in enumerate((axes.xaxis, axes.yaxis)):
            points[:, column] = _by_category(points[:, column], axis, bool(bars))
        yield points
    for image in [*axes.images, *(c for c in axes.collections if isinstance(c, QuadMesh))]:
        cells: np.ndarray = np.ma.filled(np.ma.asarray(image.get_array(), float), np.nan).ravel()
        yield np.column_stack([np.arange(len(cells)), cells])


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


def candidates(panel: Panel) -> list[np.ndarray]:
    """Each series, and then all of them as one."""
    return [*panel["series"], in_order(np.concatenate(panel["series"]))]


def has_data(
    expected: Sequence[Sequence[Any]], panels: Sequence[Panel], fits: Callable[[Any, Any], bool]
) -> bool:
    """`expected` has each panel's `candidates`. Further series, such as a diagonal, do no harm."""

    def has(wanted: Sequence[Any], panel: Panel) -> bool:
        *each, whole = wanted
        drawn = candidates(panel)
        return any(fits(whole, points) for points in drawn) or all(
            any(fits(series, points) for points in drawn) for series in each
        )

    return len(expected) == len(panels) and all(map(has, expected, panels))


def without_data(panels: Sequence[Panel]) -> list[Panel]:
    return [{name: value for name, value in panel.items() if name != "series"} for panel in panels]


def label_fault(
    expected: Sequence[Panel], panels: Sequence[Panel], words: Mapping[str, str]
) -> str:
    """What the solution labels must be labelled, with one of the `words` if there are any."""
    for want, got in zip(expected, panels):
        says = {part: str(got[part]).strip().casefold() for part in LABELS}
        if want["x"] != want["y"] and [says["y"], says["x"]] == [want[a].casefold() for a in "xy"]:
            return "The labels of the two axes have changed places."
        for part, name in LABELS.items():
            options = words[part].split("|") if part in words and want[part] else [""]
            if want[part] and not says[part]:
                return f"The figure has no {name}."
            if not any(option.casefold() in says[part] for option in options):
                return f"The {name} does not mention {options[0]}."
    return ""


def scale_fault(expected: Sequence[Panel], panels: Sequence[Panel]) -> str:
    for want, got in zip(expected, panels):
        for axis, wanted, scale in zip("xy", want["scales"], got["scales"], strict=True):
            if wanted != scale:
                return f"The {axis} axis does not have the scale that the question asks for."
    return ""


def data_fault(
    expected: Sequence[Sequence[Any]], panels: Sequence[Panel], fits: Callable[[Any, Any], bool]
) -> str:
    """Why `has_data` fails, where that can be told."""
    if not panels:
        return "Nothing is drawn on the figure."
    if len(panels) != len(expected):
        return f"The figure has {len(panels)} panels with data, and should have {len(expected)}."
    changes: dict[str, Any] = {
        "The x and y values have changed places.": lambda points: points[:, ::-1],
        "The x values are logarithms. Plot the values themselves, and set the axis's scale.": [
            lambda points: np.c_[10 ** points[:, 0], points[:, 1]],
            lambda points: np.c_[np.exp(points[:, 0]), points[:, 1]],
        ],
        "The y values are logarithms. Plot the values themselves, and set the axis's scale.": [
            lambda points: np.c_[points[:, 0], 10 ** points[:, 1]],
            lambda points: np.c_[points[:, 0], np.exp(points[:, 1])],
        ],
        "The x values start one too low.": lambda points: points + [1, 0],
        "The x values start one too high.": lambda points: points - [1, 0],
        "The y values are 100 times too large.": lambda points: points / [1, 100],
        "The y values are 100 times too small.": lambda points: points * [1, 100],
    }
    for text, ways in changes.items():
        for change in ways if isinstance(ways, list) else [ways]:
            with np.errstate(all="ignore"):
                mended = [{"series": [in_order(change(s)) for s in p["series"]]} for p in panels]
                if has_data(expected, mended, fits):
                    return text
    for wanted, panel in zip(expected, panels):
        drawn = candidates(panel)
        found = sum(any(fits(series, points) for points in drawn) for series in wanted[:-1])
        if 0 < found < len(wanted) - 1:
            return f"Only {found} of the {len(wanted) - 1} series that are asked for is right."
    return ""
