"""Compare a figure with the solution's: its data, its labels and its scales.

The solution's points are in any form that `fits` can compare with a student's: plain, or locked.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.figures import Panel, in_order

Fits = Callable[[Any, Any], bool]
Wanted = list[list[Any]]  # for each series of a panel, the forms in which it is right
LABELS = {"x": "x label", "y": "y label", "title": "title", "legend": "legend"}
LABELS["colour bar"] = "colour bar"


def _forms(points: np.ndarray, is_line: bool) -> list[np.ndarray]:
    """Its points and, since a straight line can be drawn through any, its slope and intercept."""
    x, y = points.T
    if not is_line or np.ptp(x) == 0:
        return [points]
    slope = (y[-1] - y[0]) / (x[-1] - x[0])
    is_straight = np.allclose(y, y[0] + slope * (x - x[0]), rtol=0, atol=1e-9 * abs(y).max())
    return [points, np.array([slope, y[0] - slope * x[0]])] if is_straight else [points]


def wanted_in(panel: Panel, form: Callable[[Any], Any]) -> Wanted:
    series = [_forms(*each) for each in zip(panel["series"], panel["lines"])]
    if all(len(points) == 1 for points in panel["series"]):  # as with a call for each bar
        series = [[in_order(np.concatenate(panel["series"]))]]
    return [list(map(form, forms)) for forms in series]


def _matching(forms: list[Any], panel: Panel, fits: Fits) -> list[int]:
    """Which of a panel's series it is. The last number stands for all of them together."""
    drawn = [_forms(*each) for each in zip(panel["series"], panel["lines"], strict=True)]
    drawn.append([in_order(np.concatenate(panel["series"]))])
    return [n for n, own in enumerate(drawn) if any(map(fits, forms, own))]


def has_data(expected: Sequence[Wanted], panels: Sequence[Panel], fits: Fits) -> bool:
    """Further series, such as a diagonal, do no harm."""
    return len(expected) == len(panels) and all(
        _matching(forms, panel, fits) for wanted, panel in zip(expected, panels) for forms in wanted
    )


def legend_fault(wanted: Wanted, names: Sequence[str], panel: Panel, fits: Fits) -> str:
    """A series may have any name but another's."""
    names = [name.casefold() for name in names]
    for forms, name in zip(wanted, names):
        given = [[*panel["names"], ""][n].casefold() for n in _matching(forms, panel, fits)]
        if given and name and all(each and each != name and each in names for each in given):
            return "The legend gives a series the name of another."
    return ""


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


def data_fault(expected: Sequence[Wanted], panels: Sequence[Panel], fits: Fits) -> str:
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
                mended = [
                    p | {"series": [in_order(change(s)) for s in p["series"]]} for p in panels
                ]
                if has_data(expected, mended, fits):
                    return text
    for wanted, panel in zip(expected, panels):
        found = sum(bool(_matching(forms, panel, fits)) for forms in wanted)
        if 0 < found < len(wanted):
            return f"Of the {len(wanted)} series that are asked for, it has {found}."
        if len(panel["series"]) < len(wanted):
            return (
                f"It has {len(panel['series'])} series or colours, and should have {len(wanted)}."
            )
    return ""
