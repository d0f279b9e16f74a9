"""Explorers for chapter 10."""

from coursekit.widgets.nonstandard_labels.frequency import label_frequency_explorer
from coursekit.widgets.nonstandard_labels.selection import (
    missing_labels_explorer,
    selection_curves_explorer,
)
from coursekit.widgets.nonstandard_labels.shift import covariate_shift_explorer

__all__ = [
    "covariate_shift_explorer",
    "label_frequency_explorer",
    "missing_labels_explorer",
    "selection_curves_explorer",
]
