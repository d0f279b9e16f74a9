"""The machinery behind every explorer. It knows nothing of any chapter."""

from coursekit.widgets.engine.explorer import Explorer
from coursekit.widgets.engine.pointer import Pointer
from coursekit.widgets.engine.registry import catalog, interactive

__all__ = ["Explorer", "Pointer", "catalog", "interactive"]
