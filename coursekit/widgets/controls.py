"""Controls with the course's sizes and labels."""

import math
from collections.abc import Iterable
from typing import Any

import ipywidgets as widgets
import numpy as np


def _look(label: str, width: str = "auto") -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "initial"},
        "layout": {"width": width, "max_width": "100%", "margin": "2px 18px 2px 0"},
    }


def _slider_look(label: str) -> dict[str, Any]:
    return _look(label, f"{250 + 7 * len(label)}px")


def slider(
    label: str, value: float, low: float, high: float, step: float, format: str | None = None
) -> widgets.FloatSlider:
    """A real number. `format` is a d3 format, such as ".0%"; by default, the step's decimals."""
    # Fixed decimals, because the browser's min + k·step is 4e-16 where it should be 0.
    decimals = np.format_float_positional(step, 2, fractional=False, trim="-").partition(".")[2]
    format = format or f".{len(decimals)}f"
    return widgets.FloatSlider(
        value, min=low, max=high, step=step, readout_format=format, **_slider_look(label)
    )


def int_slider(label: str, value: int, low: int, high: int, step: int = 1) -> widgets.IntSlider:
    return widgets.IntSlider(value, min=low, max=high, step=step, **_slider_look(label))


def log_slider(
    label: str, value: float, low: float, high: float, steps: int = 40
) -> widgets.FloatLogSlider:
    """A positive number, in `steps` equal ratios from low to high."""
    start, stop = math.log10(low), math.log10(high)
    return widgets.FloatLogSlider(
        value,
        min=start,
        max=stop,
        step=(stop - start) / steps,
        readout_format=".3r",
        **_slider_look(label),
    )


def step_slider(label: str, options: Iterable[Any], value: Any) -> widgets.SelectionSlider:
    """One of a few ordered values, or of (text, value) pairs."""
    return widgets.SelectionSlider(options=list(options), value=value, **_slider_look(label))


def choice(label: str, options: Iterable[Any], value: Any = None) -> widgets.Dropdown:
    """One of a few values, or of (text, value) pairs; the first unless `value` is given."""
    start = {} if value is None else {"value": value}
    return widgets.Dropdown(options=list(options), **start, **_look(label))


def switch(label: str, value: bool = False) -> widgets.Checkbox:
    return widgets.Checkbox(value, indent=False, **_look(label))


def number(
    label: str, value: float, low: float, high: float, step: float = 1
) -> widgets.BoundedFloatText:
    """A number that is typed."""
    look = _look(label, f"{90 + 8 * len(label)}px")
    return widgets.BoundedFloatText(value, min=low, max=high, step=step, **look)


def text(label: str, value: str, rows: int = 1) -> widgets.Text | widgets.Textarea:
    if rows == 1:
        return widgets.Text(value, **_look(label, "96%"))
    return widgets.Textarea(value, rows=rows, **_look(label, "96%"))
