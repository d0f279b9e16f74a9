"""What a typed number means to a control."""

import math
import re
from typing import Any

import ipywidgets as widgets


def typed_value(control: widgets.ValueWidget, text: str) -> Any:
    """The control's value that is nearest to the text. A ValueError says what it would take."""
    number = _number(text)
    if isinstance(control, widgets.SelectionSlider):
        options = dict(zip(control._options_labels, control._options_values))
        if text.strip() in options:
            return options[text.strip()]
        numbers = {n: options[label] for label in options if math.isfinite(n := _number(label))}
        if numbers and min(numbers) <= number <= max(numbers):
            return numbers[min(numbers, key=lambda each: abs(each - number))]
        wanted = f"one of {'; '.join(options)}"
    else:
        low, high = control.min, control.max
        if isinstance(control, widgets.FloatLogSlider):
            low, high = control.base**low, control.base**high
        in_percent = getattr(control, "readout_format", "").endswith("%")
        if in_percent and "%" not in text:
            number /= 100  # 5, typed over 10%
        if low <= number <= high or math.isclose(number, low) or math.isclose(number, high):
            return nearest_step(control, number)
        ends = (f"{100 * end:g}%" if in_percent else f"{end:,.10g}" for end in (low, high))
        wanted = "a number from {} to {}".format(*ends)
    name = control.description or "That box"
    raise ValueError(f"“{name}” takes {wanted}, not {f'“{text}”' if text else 'nothing'}.")


def nearest_step(control: widgets.ValueWidget, value: Any) -> Any:
    """Round for a slider as the browser would. Otherwise it sends its own rounding back."""

    def nearest(position: float) -> float:
        steps = round((position - control.min) / control.step)
        return round(control.min + steps * control.step, 10)

    if isinstance(control, widgets.FloatLogSlider):
        return control.base ** nearest(math.log(value, control.base))
    return nearest(value) if isinstance(control, widgets.FloatSlider | widgets.IntSlider) else value


def _number(text: str) -> float:
    """A number as a readout shows it, or NaN. A comma only separates thousands.

    >>> [_number(text) for text in ("−1,000", "$2.50", "1/128", "5 %", "1,5")]
    [-1000.0, 2.5, 0.0078125, 0.05, nan]
    """
    plain = re.sub(r"[$\s]", "", text).replace("−", "-")
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", plain):
        plain = plain.replace(",", "")
    top, _, bottom = plain.replace("%", "/100").partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        return math.nan
