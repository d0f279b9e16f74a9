"""Matrices as products of thin factors: SVD, PCA, LSA, completion and NMF."""

from coursekit.decomposition.completion import complete_matrix, fit_known_entries
from coursekit.decomposition.lsa import LSA, LogEntropyWeighting, entropy_weights
from coursekit.decomposition.nmf import NMF, multiplicative_step
from coursekit.decomposition.pca import PCA, principal_components
from coursekit.decomposition.svd import (
    SVD,
    approximation_errors,
    low_rank_approximation,
    power_iteration,
    power_steps,
    svd_by_deflation,
    truncated_svd,
)

__all__ = [
    "LSA",
    "LogEntropyWeighting",
    "NMF",
    "PCA",
    "SVD",
    "approximation_errors",
    "complete_matrix",
    "entropy_weights",
    "fit_known_entries",
    "low_rank_approximation",
    "multiplicative_step",
    "power_iteration",
    "power_steps",
    "principal_components",
    "svd_by_deflation",
    "truncated_svd",
]
