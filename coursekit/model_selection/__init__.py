"""Valid experiments: folds, cross-validation, searches for settings, and error bars."""

from coursekit.folds import (
    Fold,
    Folds,
    folds_from_numbers,
    forward_folds,
    group_k_fold,
    holdout_split,
    k_fold,
    leave_one_out,
    stratified_k_fold,
)
from coursekit.intervals import Interval
from coursekit.model_selection.evaluation import (
    LearningCurve,
    cross_val_confusion,
    cross_val_predict,
    cross_val_rmse,
    cross_val_scores,
    fit_on_rows,
    learning_curve,
)
from coursekit.model_selection.search import (
    GridSearch,
    NestedResult,
    RandomSearch,
    nested_cross_val,
)
from coursekit.model_selection.uncertainty import McNemar, bootstrap_interval, mcnemar_test

__all__ = [
    "Fold",
    "Folds",
    "GridSearch",
    "Interval",
    "LearningCurve",
    "McNemar",
    "NestedResult",
    "RandomSearch",
    "bootstrap_interval",
    "cross_val_confusion",
    "cross_val_predict",
    "cross_val_rmse",
    "cross_val_scores",
    "fit_on_rows",
    "folds_from_numbers",
    "forward_folds",
    "group_k_fold",
    "holdout_split",
    "k_fold",
    "learning_curve",
    "leave_one_out",
    "mcnemar_test",
    "nested_cross_val",
    "stratified_k_fold",
]
