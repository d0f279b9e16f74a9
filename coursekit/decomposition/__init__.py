"""Matrices as products of thin factors: SVD, PCA, LSA, completion and NMF."""

from coursekit.decomposition.completion import complete_matrix, fit_known_entries
from coursekit.decomposition.lsa import LSA, LogEntropyWeighting, entropy_weights
from coursekit.decomposition.nmf import NMF, multiplicative_step, squared_error
from coursekit.decomposition.pca import PCA, principal_components, sparse_principal_components
from coursekit.decomposition.svd import (
    SVD,
    approximation_errors,
    low_rank_approximation,
    power_iteration,
    svd_by_deflation,
    truncated_svd,
)
from coursekit.numerics import standard_signs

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
    "principal_components",
    "sparse_principal_components",
    "squared_error",
    "standard_signs",
    "svd_by_deflation",
    "truncated_svd",
]
