"""Explorers for chapter 15."""

from coursekit.widgets.experimentation.planning import peeking_explorer, power_explorer
from coursekit.widgets.experimentation.prices import price_explorer
from coursekit.widgets.experimentation.regret import regret_explorer

__all__ = ["peeking_explorer", "power_explorer", "price_explorer", "regret_explorer"]
