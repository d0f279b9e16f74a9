"""Learning when the rows with labels are not a fair sample of the rows that matter."""

from coursekit.selection_bias.drift import drift_auc, estimate_base_rate, window_folds
from coursekit.selection_bias.learners import (
    ImportanceWeightedClassifier,
    ImportanceWeightedRegressor,
    RejectInference,
    fit_soft_labels,
)
from coursekit.selection_bias.mechanisms import (
    MECHANISMS,
    Selection,
    mean_bounds,
    simulate_selection,
)
from coursekit.selection_bias.treatment import (
    TwoModelUplift,
    UpliftCurve,
    inverse_propensity_effect,
    naive_effect,
    uplift_curve,
)
from coursekit.selection_bias.weights import (
    effective_sample_size,
    estimate_propensity,
    importance_weights,
    shift_weights,
    weighted_mean,
)

__all__ = [
    "ImportanceWeightedClassifier",
    "ImportanceWeightedRegressor",
    "MECHANISMS",
    "RejectInference",
    "Selection",
    "TwoModelUplift",
    "UpliftCurve",
    "drift_auc",
    "effective_sample_size",
    "estimate_base_rate",
    "estimate_propensity",
    "fit_soft_labels",
    "importance_weights",
    "inverse_propensity_effect",
    "mean_bounds",
    "naive_effect",
    "shift_weights",
    "simulate_selection",
    "uplift_curve",
    "weighted_mean",
    "window_folds",
]
