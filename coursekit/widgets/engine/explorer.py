"""The one class behind every explorer."""

import base64
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import ipywidgets as widgets
import numpy as np
from IPython.display import display
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from coursekit.validation import check_choice
from coursekit.widgets.engine import markup
from coursekit.widgets.engine.pointer import Pointer
from coursekit.widgets.engine.screen import CSS_PIXELS_PER_INCH, Screen
from coursekit.widgets.engine.sensor import Sensor
from coursekit.widgets.engine.style import course_style
from coursekit.widgets.engine.typed import nearest_step, typed_value

WIDTH = 9.0  # inches; 864 CSS pixels fit a laptop's notebook
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class Explorer:
    """Controls, a figure, and a sentence that reads the figure aloud.

    An explorer declares `controls`, builds artists on `figure`, and calls `start` with a function
    that moves them. `panel` is an optional arrangement of some of the controls, such as a grid;
    the others flow above it. Panels listed in `photographs` keep their colours in a dark theme.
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
        self.photographs: list[Axes] = []
        self.reading = ""
        self.screen = Screen(WIDTH, height)
        self.figure = self.screen.figure
        self._panel = panel
        self._hints: list[str] = []
        self._changing = False
        self._dragged_panel: Axes | None = None
        self._sensor = Sensor(layout={"height": "0", "margin": "0"}).add_class("coursekit-sensor")
        self._sensor.on_msg(self._heard)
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
                    control.value = nearest_step(control, control.value)

    def enter(self, name: str, text: str) -> None:
        """Act as typing the text over that control's number does."""
        try:
            value = typed_value(self.controls[name], text)
        except ValueError as refusal:
            self.banner.value = markup.alert(str(refusal))
        else:
            self.set(**{name: value})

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
            self.banner.value = markup.alert(f"{type(error).__name__}: {error}")
            raise
        finally:
            self._changing = False

    def _draw(self) -> None:
        self.reading = self._update(**{name: c.value for name, c in self.controls.items()})
        self.screen.draw()
        frame = base64.b64encode(self.screen.jpeg()).decode()
        size = np.rint(self.figure.get_size_inches() * CSS_PIXELS_PER_INCH).astype(int).tolist()
        photographs = self._shares(self.photographs)
        self.picture.value = markup.picture(frame, self._description(), size, photographs)
        self.caption.value = markup.paragraph(self.reading, "min-height:2.8em;padding-top:4px")
        self._sensor.panels = self._shares(self.pointer_handlers)

    def _description(self) -> str:
        return f"{self.title}. {self.reading}"

    def _shares(self, panels: Iterable[Axes]) -> list[list[float]]:
        to_shares = self.figure.transFigure.inverted()
        return [to_shares.transform(axes.bbox.get_points()).ravel().tolist() for axes in panels]

    def _assemble(self) -> widgets.Widget:
        placed = set(_descendants(self._panel)) if self._panel else set()
        loose = [control for control in self.controls.values() if control not in placed]
        row = widgets.Box([*loose, *self.buttons.values()], layout={"flex_flow": "row wrap"})
        for number, control in enumerate(self.controls.values()):
            control.add_class("coursekit-control").add_class(f"coursekit-control-{number}")
        stage = widgets.VBox([self.picture, self._sensor], layout={"overflow": "hidden"})
        stage.add_class("coursekit-stage")
        heading = widgets.HTML(markup.heading(self.title, self._hints, self._sensor.model_id))
        parts = [heading, row, self._panel, self.banner, stage, self.caption]
        box = widgets.VBox([part for part in parts if part is not None])
        box.layout.max_width = f"{WIDTH * CSS_PIXELS_PER_INCH:.0f}px"
        return box.add_class("coursekit-explorer")

    def _heard(self, sensor: Sensor, event: dict[str, Any], _: Any) -> None:
        try:
            if "phase" in event:
                self._pointer_moved(event)
            elif "typed" in event:
                self.enter(list(self.controls)[event["control"]], event["typed"])
        finally:
            sensor.send({})  # alive, and ready for the next event

    def _pointer_moved(self, event: dict[str, Any]) -> None:
        pixel = self.figure.transFigure.transform((event["x"], event["y"]))
        if event["phase"] == "down":
            under = (axes for axes in self.pointer_handlers if axes.bbox.contains(*pixel))
            self._dragged_panel = next(under, None)
        if axes := self._dragged_panel:
            inside = np.clip(pixel, axes.bbox.min, axes.bbox.max)
            x, y = axes.transData.inverted().transform(inside).tolist()
            self.point(axes, Pointer(x, y, event["phase"], event["shift"]))

    def _png(self) -> bytes:
        with course_style():
            return self.screen.png(self.title, self.reading)

    def __repr__(self) -> str:
        return f"Explorer: {self.title} (run this cell for the controls)"

    def _ipython_display_(self) -> None:
        """The widget, or else its picture; then the picture again, for when the widget is lost."""
        png, width = base64.b64encode(self._png()).decode(), round(WIDTH * CSS_PIXELS_PER_INCH)
        view = {"model_id": self.widget.model_id, "version_major": 2, "version_minor": 0}
        live = {WIDGET_VIEW: view, "image/png": png, "text/plain": repr(self)}
        display(live, metadata={"image/png": {"width": width}}, raw=True)
        saved = markup.saved(png, self._description(), width, self._sensor.model_id)
        display({"text/html": saved}, raw=True)


def _descendants(widget: widgets.Widget) -> Iterator[widgets.Widget]:
    yield widget
    for child in getattr(widget, "children", ()):
        yield from _descendants(child)
