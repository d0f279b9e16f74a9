"""The estimator protocol. It is scikit-learn's, so that the two libraries' parts can be mixed.

A constructor only stores its arguments, `fit` returns self, and learned names end in `_`.
"""

from coursekit.base.errors import ConvergenceWarning, NotFittedError, warn
from coursekit.base.estimator import Estimator, clone, is_estimator
from coursekit.base.kinds import Classifier, Regressor, Transformer, estimator_type, model_scores

__all__ = [
    "Classifier",
    "ConvergenceWarning",
    "Estimator",
    "NotFittedError",
    "Regressor",
    "Transformer",
    "clone",
    "estimator_type",
    "is_estimator",
    "model_scores",
    "warn",
]
