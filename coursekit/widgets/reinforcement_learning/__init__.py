"""Explorers for chapter 16."""

from coursekit.widgets.reinforcement_learning.bank import blood_bank_explorer
from coursekit.widgets.reinforcement_learning.discount import discount_explorer
from coursekit.widgets.reinforcement_learning.grid import (
    exploration_explorer,
    value_iteration_explorer,
)

__all__ = [
    "blood_bank_explorer",
    "discount_explorer",
    "exploration_explorer",
    "value_iteration_explorer",
]
