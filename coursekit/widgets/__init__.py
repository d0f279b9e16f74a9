"""Explorers: live pictures with controls. Each chapter's are in the module named after it."""

from coursekit.widgets.explorer import Explorer
from coursekit.widgets.pointer import Pointer
from coursekit.widgets.registry import catalog, interactive

__all__ = ["Explorer", "Pointer", "catalog", "interactive"]
