"""Chapter 17: what each kind of classifier draws in the plane, and how they rank on real data."""

from coursekit.widgets.comparing_classifiers.boundaries import (
    boundaries_explorer,
    ensemble_explorer,
    neighbors_explorer,
    tree_explorer,
)
from coursekit.widgets.comparing_classifiers.league import league_table_explorer

__all__ = [
    "boundaries_explorer",
    "ensemble_explorer",
    "league_table_explorer",
    "neighbors_explorer",
    "tree_explorer",
]
