"""What must hold for any explorer in any state."""

import itertools
import re

import ipywidgets as widgets
import numpy as np
from matplotlib.text import Text

from coursekit.widgets.engine.style import course_style


def extremes(control):
    """The values that a control is taken through."""
    if isinstance(control, widgets.FloatLogSlider):
        return [control.base**control.min, control.base**control.max]
    if hasattr(control, "min"):
        return [control.min, control.max]
    if isinstance(control, widgets.SelectMultiple):
        return [(), control._options_values]
    if hasattr(control, "options"):
        values = list(control._options_values)
        few = len(values) <= 6 and not isinstance(control, widgets.SelectionSlider)
        return values if few else [values[0], values[-1]]
    if isinstance(control.value, bool):
        return [False, True]
    return ["", "<b>$x^$ naïve</b> " * 20]


def visible_texts(figure):
    """Each piece of text that is drawn, with its box."""
    hidden = set()
    for axes in figure.findobj(lambda artist: hasattr(artist, "xaxis")):
        if not axes.get_visible():
            hidden.update(axes.findobj(Text))
        for axis in (axes.xaxis, axes.yaxis):
            drawn = axis._update_ticks() if axes.axison and axis.get_visible() else None
            if drawn is None:
                hidden.update(axis.findobj(Text))
            for tick in set(axis.majorTicks + axis.minorTicks) - set(drawn or []):
                hidden.update([tick.label1, tick.label2])
    renderer = figure.canvas.get_renderer()
    return [
        (text, Text.get_window_extent(text, renderer))
        for text in dict.fromkeys(figure.findobj(Text))
        if text.get_visible() and text.get_text().strip() and text not in hidden
    ]


def assert_sound(explorer):
    """The reading is a sentence with real numbers, and no label is cut off or overprinted."""
    state = {name: control.value for name, control in explorer.controls.items()}
    assert explorer.banner.value == ""
    assert len(explorer.reading) > 10 and not re.search(r"\b(nan|inf)\b", explorer.reading), state
    with course_style():
        texts = visible_texts(explorer.figure)
    explorer.figure.stale = False  # measuring the ticks must not force a full draw next
    page = explorer.figure.bbox.padded(2)
    for text, box in texts:
        assert page.contains(*box.min) and page.contains(*box.max), f"{text} is cut off at {state}"
    level = [(text, box.padded(-3)) for text, box in texts if text.get_rotation() % 90 == 0]
    for (first, box), (second, other) in itertools.combinations(level, 2):
        assert not box.overlaps(other), f"{first} overlaps {second} at {state}"


def assert_frame_equals_full_draw(explorer):
    """The blitted frame is the picture that drawing everything again gives."""
    figure, screen = explorer.figure, explorer.screen
    blitted = np.array(screen.image(), dtype=np.int16)
    animated = figure.findobj(lambda artist: artist.get_animated())
    for artist in animated:
        artist.set_animated(False)
    figure.set_layout_engine("none")
    with course_style():
        screen.canvas.draw()
    for artist in animated:
        artist.set_animated(True)
    differing = np.abs(blitted - np.array(screen.image(), dtype=np.int16)).max(axis=-1) > 40
    assert differing.mean() < 2e-4
