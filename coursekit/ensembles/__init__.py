"""Many trees in place of one: averaged (bagging, random forests) or added in turn (boosting)."""

from coursekit.ensembles.adaptive import BoostedTrees, adaboost, samme, vote
from coursekit.ensembles.bagging import BaggedTrees, RandomForest, bag
from coursekit.ensembles.gradient import GradientBoosting, gradient_boost, softmax_boost

__all__ = [
    "BaggedTrees",
    "BoostedTrees",
    "GradientBoosting",
    "RandomForest",
    "adaboost",
    "bag",
    "gradient_boost",
    "samme",
    "softmax_boost",
    "vote",
]
