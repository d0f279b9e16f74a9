"""Measures of yes/no predictions, rankings, probabilities and predicted numbers.

The true values always come first. Labels spelled 0/1, -1/+1 or False/True speak for themselves;
any others need `positive`, the label of the class that is being looked for.
"""

from coursekit.metrics.counts import Confusion, accuracy, confusion
from coursekit.metrics.probabilities import (
    BrierParts,
    brier_decomposition,
    brier_interval,
    brier_score,
    log_loss,
)
from coursekit.metrics.ranking import (
    ThresholdCounts,
    auc_by_pairs,
    average_precision,
    break_even_point,
    counts_by_sweep,
    gains_curve,
    lift,
    precision_recall_curve,
    roc_auc,
    roc_curve,
    threshold_counts,
    threshold_for_budget,
)
from coursekit.metrics.regression import mae, rmse

__all__ = [
    "BrierParts",
    "Confusion",
    "ThresholdCounts",
    "accuracy",
    "auc_by_pairs",
    "average_precision",
    "break_even_point",
    "brier_decomposition",
    "brier_interval",
    "brier_score",
    "confusion",
    "counts_by_sweep",
    "gains_curve",
    "lift",
    "log_loss",
    "mae",
    "precision_recall_curve",
    "rmse",
    "roc_auc",
    "roc_curve",
    "threshold_counts",
    "threshold_for_budget",
]
