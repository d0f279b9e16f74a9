"""Explorers for chapter 9: optimal decisions."""

from coursekit.widgets.optimal_decisions.cost_matrix import cost_matrix_explorer
from coursekit.widgets.optimal_decisions.fraud import fraud_explorer
from coursekit.widgets.optimal_decisions.mailing_interval import mailing_interval_explorer

__all__ = ["cost_matrix_explorer", "fraud_explorer", "mailing_interval_explorer"]
