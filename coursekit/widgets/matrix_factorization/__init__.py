"""Explorers for chapter 13: matrix factorization and clustering."""

from coursekit.widgets.matrix_factorization.clusters import (
    kmeans_explorer,
    label_smoothing_explorer,
    spectral_clustering_explorer,
)
from coursekit.widgets.matrix_factorization.low_rank import (
    photograph_explorer,
    principal_direction_explorer,
    sample_photograph,
)
from coursekit.widgets.matrix_factorization.search import lsa_search_explorer

__all__ = [
    "kmeans_explorer",
    "label_smoothing_explorer",
    "lsa_search_explorer",
    "photograph_explorer",
    "principal_direction_explorer",
    "sample_photograph",
    "spectral_clustering_explorer",
]
