"""Explorers for chapter 3: linear regression."""

from coursekit.widgets.linear_regression.basis import basis_explorer
from coursekit.widgets.linear_regression.coefficient_path import coefficient_path_explorer
from coursekit.widgets.linear_regression.collinearity import collinearity_explorer
from coursekit.widgets.linear_regression.least_squares import least_squares_explorer
from coursekit.widgets.linear_regression.local_fit import local_fit_explorer

__all__ = [
    "basis_explorer",
    "coefficient_path_explorer",
    "collinearity_explorer",
    "least_squares_explorer",
    "local_fit_explorer",
]
