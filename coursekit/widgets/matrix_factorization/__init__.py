"""Explorers for chapter 13: matrix factorization."""

from coursekit.widgets.matrix_factorization.kmeans import kmeans_explorer
from coursekit.widgets.matrix_factorization.label_smoothing import label_smoothing_explorer
from coursekit.widgets.matrix_factorization.lsa_search import lsa_search_explorer
from coursekit.widgets.matrix_factorization.photograph import photograph_explorer, sample_photograph
from coursekit.widgets.matrix_factorization.principal_direction import principal_direction_explorer
from coursekit.widgets.matrix_factorization.spectral_clustering import spectral_clustering_explorer

__all__ = [
    "kmeans_explorer",
    "label_smoothing_explorer",
    "lsa_search_explorer",
    "photograph_explorer",
    "principal_direction_explorer",
    "sample_photograph",
    "spectral_clustering_explorer",
]
