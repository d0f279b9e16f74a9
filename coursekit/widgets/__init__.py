"""Explorers: live pictures with controls. Each chapter's are in the package named after it."""

from coursekit.widgets.engine import Explorer, Pointer, catalog, interactive

__all__ = ["Explorer", "Pointer", "catalog", "interactive"]
