"""The one class behind every explorer."""

import base64
import html
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import ipywidgets as widgets
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from coursekit.validation import check_choice
from coursekit.widgets.engine.pointer import Pointer, PointerSensor
from coursekit.widgets.engine.screen import CSS_PIXELS_PER_INCH, Screen
from coursekit.widgets.engine.style import RED, course_style

WIDTH = 9.0  # inches; 864 CSS pixels fit a laptop's notebook


class Explorer:
    """Controls, a figure, and a sentence that reads the figure aloud.

    An explorer declares `controls`, builds artists on `figure`, and calls `start` with a function
    that moves them. `panel` is an optional arrangement of some of the controls, such as a grid;
    the others flow above it.
    """

    def __init__(
        self,
        title: str,
        controls: Mapping[str, widgets.ValueWidget],
        *,
        height: float = 3.6,
        panel: widgets.Widget | None = None,
    ) -> None:
        self.title = title
        self.controls = dict(controls)
        self.buttons: dict[str, widgets.Button] = {}
        self.pointer_handlers: dict[Axes, Callable[[Pointer], object]] = {}
        self.reading = ""
        self.screen = Screen(WIDTH, height)
        self.figure = self.screen.figure
        self._panel = panel
        self._hints: list[str] = []
        self._changing = False
        self._dragged_panel: Axes | None = None
        self._sensor: PointerSensor | None = None
        self.picture, self.caption, self.banner = (
            widgets.HTML(layout={"margin": "0", "width": "100%"}) for _ in range(3)
        )

    def on_click(self, label: str, action: Callable[[], object]) -> None:
        """Add a button. A frame is drawn after its action."""

        def clicked(_: widgets.Button) -> None:
            with self._one_frame():
                action()

        self.buttons[label] = widgets.Button(description=label, layout={"width": "auto"})
        self.buttons[label].on_click(clicked)

    def on_pointer(self, axes: Axes, handler: Callable[[Pointer], object], hint: str = "") -> None:
        """Send clicks and drags in a panel to `handler`. `hint` tells the student what they do."""
        self.pointer_handlers[axes] = handler
        self._hints += [hint] if hint and hint not in self._hints else []

    def start(self, update: Callable[..., str], moving: Iterable[Artist] = ()) -> Self:
        """Draw the first frame and go live.

        `update` gets each control's value by name, changes the artists and returns the reading.
        Changing only the `moving` artists is fast; changing anything else redraws the figure.
        """
        self._update = update
        self.screen.moving = list(moving)
        for artist in self.screen.moving:
            if artist.axes is not None and artist in artist.axes.texts:
                artist.set_in_layout(False)  # a moving label must not move the panels
        self.widget = self._assemble()
        self.set()
        for control in self.controls.values():
            control.observe(self._control_changed, "value")
        return self

    def set(self, **values: Any) -> Self:
        """Move several controls and draw one frame."""
        with self._one_frame():
            for name, value in values.items():
                check_choice(name, "A control's name", self.controls)
                self.controls[name].value = value
        return self

    def point(self, axes: Axes, pointer: Pointer) -> None:
        """Act as a click or a drag in that panel does."""
        with self._one_frame():
            before = {control: control.value for control in self.controls.values()}
            self.pointer_handlers[axes](pointer)
            for control, value in before.items():
                if control.value != value:
                    _snap_to_step(control)

    def save(self, path: str | Path) -> None:
        """Write the current frame as a PNG, with the title and the reading."""
        Path(path).write_bytes(self._png())

    def _control_changed(self, _: Any) -> None:
        self.set()

    @contextmanager
    def _one_frame(self) -> Iterator[None]:
        if self._changing:  # a handler or `update` is moving a control
            yield
            return
        self._changing = True
        try:
            with course_style():
                yield
                self._draw()
            self.banner.value = ""
        except Exception as error:  # Jupyter does not show what a callback raises
            problem = html.escape(f"{type(error).__name__}: {error}")
            style = f"border-left:4px solid {RED};padding:4px 8px"
            self.banner.value = f'<div role="alert" style="{style}">{problem}</div>'
            raise
        finally:
            self._changing = False

    def _draw(self) -> None:
        self.reading = self._update(**{name: c.value for name, c in self.controls.items()})
        self.screen.draw()
        frame = base64.b64encode(self.screen.jpeg()).decode()
        width, height = np.rint(self.figure.get_size_inches() * CSS_PIXELS_PER_INCH).astype(int)
        self.picture.value = (
            f'<img alt="{html.escape(f"{self.title}. {self.reading}")}" draggable="false" '
            f'width="{width}" height="{height}" style="display:block;max-width:100%;height:auto" '
            f'src="data:image/jpeg;base64,{frame}">'
        )
        self.caption.value = _paragraph(self.reading, "min-height:2.8em;padding-top:4px")
        if self._sensor:
            shares = self.figure.transFigure.inverted()
            self._sensor.panels = [
                shares.transform(axes.bbox.get_points()).ravel().tolist()
                for axes in self.pointer_handlers
            ]

    def _assemble(self) -> widgets.Widget:
        placed = set(_descendants(self._panel)) if self._panel else set()
        loose = [control for control in self.controls.values() if control not in placed]
        row = widgets.Box([*loose, *self.buttons.values()], layout={"flex_flow": "row wrap"})
        stage = widgets.VBox([self.picture], layout={"overflow": "hidden"})
        stage.add_class("coursekit-stage")
        if self.pointer_handlers:
            self._sensor = PointerSensor(
                layout={"height": "0", "margin": "0", "overflow": "hidden"}
            )
            self._sensor.on_msg(self._pointer_moved)
            stage.children += (self._sensor,)
        heading = widgets.HTML(
            _paragraph(self.title, "font-weight:bold")
            + _paragraph(" ".join(self._hints), "color:var(--jp-ui-font-color2)")
        )
        parts = [heading, row, self._panel, self.banner, stage, self.caption]
        box = widgets.VBox([part for part in parts if part is not None])
        box.layout.max_width = f"{WIDTH * CSS_PIXELS_PER_INCH:.0f}px"
        return box.add_class("coursekit-explorer")

    def _pointer_moved(self, sensor: PointerSensor, event: dict[str, Any], _: Any) -> None:
        try:
            pixel = self.figure.transFigure.transform((event["x"], event["y"]))
            if event["phase"] == "down":
                under = (axes for axes in self.pointer_handlers if axes.bbox.contains(*pixel))
                self._dragged_panel = next(under, None)
            if axes := self._dragged_panel:
                inside = np.clip(pixel, axes.bbox.min, axes.bbox.max)
                x, y = axes.transData.inverted().transform(inside).tolist()
                self.point(axes, Pointer(x, y, event["phase"], event["shift"]))
        finally:
            sensor.send({})  # ready for the next event

    def _png(self) -> bytes:
        with course_style():
            return self.screen.png(self.title, self.reading)

    def __repr__(self) -> str:
        return f"Explorer: {self.title} (run this cell for the controls)"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        still = {"image/png": base64.b64encode(self._png()).decode(), "text/plain": repr(self)}
        size = {"image/png": {"width": round(WIDTH * CSS_PIXELS_PER_INCH)}}
        return self.widget._repr_mimebundle_() | still, size


def _paragraph(words: str, style: str) -> str:
    # The class stops MathJax from reading "$5 and $7" as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.4;{style}">'
        f"{html.escape(words)}</div>"
    )


def _descendants(widget: widgets.Widget) -> Iterator[widgets.Widget]:
    yield widget
    for child in getattr(widget, "children", ()):
        yield from _descendants(child)


def _snap_to_step(control: widgets.ValueWidget) -> None:
    """Round a slider as the browser would. Otherwise it sends its own rounding back mid-drag."""

    def nearest(position: float) -> float:
        return round(
            control.min + round((position - control.min) / control.step) * control.step, 10
        )

    if isinstance(control, widgets.FloatSlider):
        control.value = nearest(control.value)
    elif isinstance(control, widgets.FloatLogSlider):
        control.value = control.base ** nearest(math.log(control.value, control.base))
