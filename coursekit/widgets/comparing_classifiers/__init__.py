"""Explorers for chapter 17: comparing classifiers."""

from coursekit.widgets.comparing_classifiers.boundaries import boundaries_explorer
from coursekit.widgets.comparing_classifiers.ensemble import ensemble_explorer
from coursekit.widgets.comparing_classifiers.league_table import league_table_explorer
from coursekit.widgets.comparing_classifiers.neighbors import neighbors_explorer
from coursekit.widgets.comparing_classifiers.tree import tree_explorer

__all__ = [
    "boundaries_explorer",
    "ensemble_explorer",
    "league_table_explorer",
    "neighbors_explorer",
    "tree_explorer",
]
