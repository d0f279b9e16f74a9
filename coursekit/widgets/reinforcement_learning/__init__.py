"""Explorers for chapter 16: reinforcement learning."""

from coursekit.widgets.reinforcement_learning.blood_bank import blood_bank_explorer
from coursekit.widgets.reinforcement_learning.discount import discount_explorer
from coursekit.widgets.reinforcement_learning.exploration import exploration_explorer
from coursekit.widgets.reinforcement_learning.value_iteration import value_iteration_explorer

__all__ = [
    "blood_bank_explorer",
    "discount_explorer",
    "exploration_explorer",
    "value_iteration_explorer",
]
