"""CPU per slider move, beside drawing the same scene as a new figure, as `interact` does."""

import base64
import io
import statistics
from collections.abc import Callable, Sequence
from time import process_time
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.figure import Figure

from coursekit.widgets import Explorer, catalog
from coursekit.widgets.engine.style import course_style

MOVES, NEW_FIGURES = 8, 2


def stops(control: Any) -> list[Any]:
    """Values spread over a slider, or none for another kind of control."""
    shares = np.linspace(0.1, 0.9, MOVES)
    if isinstance(control, widgets.SelectionSlider):
        options = control._options_values
        values = [options[round(share * (len(options) - 1))] for share in shares]
    elif isinstance(control, widgets.FloatSlider | widgets.IntSlider | widgets.FloatLogSlider):
        steps = np.rint(shares * (control.max - control.min) / control.step)
        values = (control.min + steps * control.step).tolist()
        if isinstance(control, widgets.FloatLogSlider):
            values = [control.base**exponent for exponent in values]
    else:
        return []
    return [value for value in dict.fromkeys(values) if value != control.value]


def seconds_each(work: Callable[[Any], object], items: Sequence[Any]) -> float:
    started = process_time()
    for item in items:
        work(item)
    return (process_time() - started) / len(items)


def drawing_anew(explorer: Explorer) -> float:
    """Make a figure with as many panels, lay the scene out, draw it all, and send it as a PNG.

    The artists and their ticks are reused and not built again, which flatters the new figure.
    """
    figure = explorer.figure
    for artist in figure.findobj(lambda artist: artist.get_animated()):
        artist.set_animated(False)

    def draw(_: int) -> None:
        Figure(figure.get_size_inches(), figure.dpi).subplots(1, len(figure.axes))
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=figure.dpi, bbox_inches="tight")
        base64.b64encode(file.getvalue())

    with course_style():
        figure.set_layout_engine("constrained")
        return seconds_each(draw, range(NEW_FIGURES))


def measure(explorer: Explorer) -> tuple[float, float] | None:
    """Seconds per move, and per new figure. Both include the move's own calculations."""
    update, calculating = explorer._update, []

    def timed_update(**values: Any) -> str:
        started = process_time()
        reading = update(**values)
        calculating.append(process_time() - started)
        return reading

    explorer._update = timed_update
    moves, calculations = [], []
    for name, control in explorer.controls.items():
        if values := stops(control):
            start = control.value
            calculating.clear()
            moves.append(
                seconds_each(lambda value, name=name: explorer.set(**{name: value}), values)
            )
            calculations.append(statistics.fmean(calculating))
            control.value = start
    if not moves:
        return None
    return statistics.fmean(moves), statistics.fmean(calculations) + drawing_anew(explorer)


def report(only: str = "") -> bool:
    ratios = {}
    print("| Explorer | A move, ms | A new figure, ms | Ratio |\n|---|---|---|---|")
    for name, build in sorted(catalog().items()):
        if only in name and (times := measure(build())):
            ratios[name] = times[1] / times[0]
            print(
                f"| `{name}` | {1000 * times[0]:.0f} | {1000 * times[1]:.0f} | {ratios[name]:.1f} |"
            )
    median, least = statistics.median(ratios.values()), min(ratios.values())
    print(
        f"\n{len(ratios)} explorers with sliders: median {median:.1f}× (target 15), "
        f"least {least:.1f}× (target 3)."
    )
    if threshold := ratios.get("threshold_explorer"):
        print(f"The threshold explorer: {threshold:.1f}× (target 10).")
    return median >= 15 and least >= 3 and (threshold is None or threshold >= 10)
