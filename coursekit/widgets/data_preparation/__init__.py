"""Explorers for chapter 2: the bitmap, bins, overfitting and leaks."""

from coursekit.widgets.data_preparation.bins import binning_explorer, overfitting_explorer
from coursekit.widgets.data_preparation.cells import bitmap_explorer
from coursekit.widgets.data_preparation.leaks import leak_explorer

__all__ = ["binning_explorer", "bitmap_explorer", "leak_explorer", "overfitting_explorer"]
