"""Clicks and drags on an explorer's picture."""

from typing import Literal, NamedTuple


class Pointer(NamedTuple):
    """Where the pointer is, in the data coordinates of the panel in which the drag began."""

    x: float
    y: float
    phase: Literal["down", "move", "up"] = "down"
    shift: bool = False
