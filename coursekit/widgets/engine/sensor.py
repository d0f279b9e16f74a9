"""An explorer's ears in the browser. Its controls work without them."""

from pathlib import Path

import anywidget
import traitlets

_SCRIPTS = ("sensor.js", "pointer.js", "typed.js")


class Sensor(anywidget.AnyWidget):
    """Invisible. It reports the pointer and typed numbers, and notices a kernel that is gone."""

    _esm = "".join(Path(__file__).with_name(name).read_text("utf-8") for name in _SCRIPTS)
    # [left, bottom, right, top] of each panel that listens, as shares of the picture
    panels = traitlets.List().tag(sync=True)  # type: ignore[var-annotated]
