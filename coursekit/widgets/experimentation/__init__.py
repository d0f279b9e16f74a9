"""Explorers for chapter 15: experimentation."""

from coursekit.widgets.experimentation.peeking import peeking_explorer
from coursekit.widgets.experimentation.power import power_explorer
from coursekit.widgets.experimentation.price import price_explorer
from coursekit.widgets.experimentation.regret import regret_explorer

__all__ = ["peeking_explorer", "power_explorer", "price_explorer", "regret_explorer"]
