"""Explorers for chapter 3, linear regression."""

from coursekit.widgets.linear_regression.curves import basis_explorer, local_fit_explorer
from coursekit.widgets.linear_regression.line import least_squares_explorer
from coursekit.widgets.linear_regression.penalties import (
    coefficient_path_explorer,
    collinearity_explorer,
)

__all__ = [
    "basis_explorer",
    "coefficient_path_explorer",
    "collinearity_explorer",
    "least_squares_explorer",
    "local_fit_explorer",
]
