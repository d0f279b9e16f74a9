"""Explorers for chapter 2: data preparation."""

from coursekit.widgets.data_preparation.binning import binning_explorer
from coursekit.widgets.data_preparation.bitmap import bitmap_explorer
from coursekit.widgets.data_preparation.leak import leak_explorer
from coursekit.widgets.data_preparation.overfitting import overfitting_explorer

__all__ = ["binning_explorer", "bitmap_explorer", "leak_explorer", "overfitting_explorer"]
