"""Linear models: least squares, its penalised and flexible variants, and logistic regression."""

from coursekit.linear.bases import PolynomialBasis, RBFBasis
from coursekit.linear.lasso import Lasso, coordinate_sweep, lasso_path, soft_threshold
from coursekit.linear.likelihood import LogisticLoss, newton_steps, sgd_steps
from coursekit.linear.local import LocallyWeightedRegression, local_line, local_weights
from coursekit.linear.logistic import LogisticRegression
from coursekit.linear.model import centre
from coursekit.linear.ordinary import (
    LinearRegression,
    gradient_descent,
    normal_equations,
    variance_inflation,
)
from coursekit.linear.ridge import (
    PenaltyErrors,
    Ridge,
    ridge_cv,
    ridge_path,
    ridge_weights,
    ridge_weights_by_svd,
)
from coursekit.numerics import logit, sigmoid

__all__ = [
    "Lasso",
    "LinearRegression",
    "LocallyWeightedRegression",
    "LogisticLoss",
    "LogisticRegression",
    "PenaltyErrors",
    "PolynomialBasis",
    "RBFBasis",
    "Ridge",
    "centre",
    "coordinate_sweep",
    "gradient_descent",
    "lasso_path",
    "local_line",
    "local_weights",
    "logit",
    "newton_steps",
    "normal_equations",
    "ridge_cv",
    "ridge_path",
    "ridge_weights",
    "ridge_weights_by_svd",
    "sgd_steps",
    "sigmoid",
    "soft_threshold",
    "variance_inflation",
]
