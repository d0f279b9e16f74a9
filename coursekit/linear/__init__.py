"""Linear models: least squares, its penalised and flexible variants, and logistic regression."""

from coursekit.linear.logistic import LogisticRegression, logit, sigmoid
from coursekit.linear.ordinary import LinearRegression
from coursekit.linear.ridge import Ridge

__all__ = ["LinearRegression", "LogisticRegression", "Ridge", "logit", "sigmoid"]
