"""Explorers for chapter 8: probabilities."""

from coursekit.widgets.probabilities.pav import pav_explorer
from coursekit.widgets.probabilities.reliability import reliability_explorer
from coursekit.widgets.probabilities.separation import separation_explorer

__all__ = ["pav_explorer", "reliability_explorer", "separation_explorer"]
