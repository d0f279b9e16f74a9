"""Explorers for chapter 7: rare classes."""

from coursekit.widgets.rare_classes.base_rate import base_rate_explorer
from coursekit.widgets.rare_classes.remedies import remedies_explorer
from coursekit.widgets.rare_classes.threshold import threshold_explorer

__all__ = ["base_rate_explorer", "remedies_explorer", "threshold_explorer"]
