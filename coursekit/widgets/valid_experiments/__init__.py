"""Explorers for chapter 6: valid experiments."""

from coursekit.widgets.valid_experiments.duplicates import duplicates_explorer
from coursekit.widgets.valid_experiments.fold import fold_explorer
from coursekit.widgets.valid_experiments.optimism import optimism_explorer
from coursekit.widgets.valid_experiments.subsampled_test import subsampled_test_explorer

__all__ = ["duplicates_explorer", "fold_explorer", "optimism_explorer", "subsampled_test_explorer"]
