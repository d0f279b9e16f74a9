"""Clicks and drags on an explorer's picture."""

from pathlib import Path
from typing import Literal, NamedTuple

import anywidget
import traitlets


class Pointer(NamedTuple):
    """Where the pointer is, in the data coordinates of the panel in which the drag began."""

    x: float
    y: float
    phase: Literal["down", "move", "up"] = "down"
    shift: bool = False


class PointerSensor(anywidget.AnyWidget):
    """Invisible. It reports the pointer over the picture beside it, as shares of its size."""

    _esm = Path(__file__).with_name("pointer.js").read_text(encoding="utf-8")
    # [left, bottom, right, top] of each panel that listens
    panels = traitlets.List[list[float]]().tag(sync=True)
