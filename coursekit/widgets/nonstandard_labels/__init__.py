"""Explorers for chapter 10: nonstandard labels."""

from coursekit.widgets.nonstandard_labels.covariate_shift import covariate_shift_explorer
from coursekit.widgets.nonstandard_labels.label_frequency import label_frequency_explorer
from coursekit.widgets.nonstandard_labels.missing_labels import missing_labels_explorer
from coursekit.widgets.nonstandard_labels.selection_curves import selection_curves_explorer

__all__ = [
    "covariate_shift_explorer",
    "label_frequency_explorer",
    "missing_labels_explorer",
    "selection_curves_explorer",
]
