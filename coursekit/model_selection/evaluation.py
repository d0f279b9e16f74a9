"""Cross-validation: every score comes from rows that the model did not learn from.

`folds` is a list of (train, test) row numbers, or a count; a count stratifies for a classifier.
A `metric` is a function of (y, predictions). `method` names what predicts: "predict",
"predict_proba" or "decision_function". The model that is passed in is never fitted.
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from coursekit import metrics
from coursekit.base import clone, estimator_type
from coursekit.folds import Fold, Folds, as_folds
from coursekit.progress import track
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_classes,
    check_choice,
    check_count,
    checked,
    same_length,
    take_rows,
)

Metric: TypeAlias = Callable[[Any, Any], float]
METHODS = ("predict", "predict_proba", "decision_function")
RANKING_METRICS = (
    metrics.roc_auc,
    metrics.auc_by_pairs,
    metrics.average_precision,
    metrics.break_even_point,
    metrics.lift,
)
PROBABILITY_METRICS = (metrics.brier_score, metrics.log_loss)
_SKLEARN_NEEDS_SCORES = ("roc_auc_score", "average_precision_score", "brier_score_loss", "log_loss")


def _check_partition(model: Any, X: Data, y: Data, folds: Folds, progress: bool) -> dict[str, Any]:
    """`folds` becomes (train, test) pairs, under a progress bar if one is wanted."""
    pairs = folds_for(model, X, y, folds)
    tested = np.concatenate([test for _, test in pairs])
    if not np.array_equal(np.sort(tested), np.arange(same_length(X=X))):
        raise ValueError("The folds must test every row exactly once; try cross_val_scores")
    return {"folds": track(pairs, "Folds", show=progress)}


@checked(_check_partition)
def cross_val_predict(
    model: Any,
    X: Data,
    y: Data,
    folds: Folds = 5,
    method: str = "predict",
    *,
    progress: bool = False,
) -> Array:
    """For each row, the prediction of a model that was trained without that row's fold.

    A count of `folds` is first made into (train, test) pairs of row numbers.
    With "predict_proba" there is a column for each class of y, in sorted order.
    """
    tested, predictions = [], []
    for train, test in folds:
        fitted = fit_on_rows(model, X, y, train)
        predictions.append(predict_on_rows(fitted, X, y, test, method))
        tested.append(test)
    original_order = np.argsort(np.concatenate(tested))
    return np.concatenate(predictions)[original_order]


def cross_val_scores(
    model: Any,
    X: Data,
    y: Data,
    folds: Folds = 5,
    metric: Metric | None = None,
    method: str = "predict",
    *,
    progress: bool = False,
) -> Array:
    """One score per fold: the metric, or else the model's own `score` (accuracy or R²).

    With two classes, the metric gets the probability or score of the later one in sorted order,
    unless it names the other, as `partial(roc_auc, positive="fraud")` does. With more, it gets a
    column for each class of y, in sorted order.
    """
    scores = []
    for train, test in track(folds_for(model, X, y, folds), "Folds", show=progress):
        fitted = fit_on_rows(model, X, y, train)
        scores.append(score_on_rows(fitted, X, y, test, metric, method))
    return np.array(scores)


def cross_val_confusion(
    model: Any, X: Data, y: Data, folds: Folds = 5, *, positive: Any = None
) -> metrics.Confusion:
    """The confusion matrix whose four counts are summed over the folds."""
    return metrics.confusion(y, cross_val_predict(model, X, y, folds), positive=positive)


def cross_val_rmse(model: Any, X: Data, y: Data, folds: Folds = 5) -> float:
    """√(Σ SSE / n), summed over the folds. The mean of the folds' RMSEs is a little lower."""
    return metrics.rmse(y, cross_val_predict(model, X, y, folds))


@dataclass(frozen=True)
class LearningCurve:
    """Scores on the rows used for training and on the test fold, each sizes × folds."""

    sizes: Array
    train: Array
    test: Array


def learning_curve(
    model: Any,
    X: Data,
    y: Data,
    sizes: Sequence[int],
    folds: Folds = 5,
    *,
    metric: Metric | None = None,
    method: str = "predict",
    seed: Seed = 0,
    progress: bool = False,
) -> LearningCurve:
    """Cross-validate on ever more of each training fold. The test folds stay the same."""
    pairs, rng = folds_for(model, X, y, folds), np.random.default_rng(seed)
    most = min(len(train) for train, _ in pairs)
    counts = [check_count(size, "Each of the sizes", 1, most) for size in sizes]
    scores = np.empty((2, len(counts), len(pairs)))
    for j, (train, test) in enumerate(track(pairs, "Folds", show=progress)):
        order = rng.permutation(train)
        for i, size in enumerate(counts):
            fitted = fit_on_rows(model, X, y, order[:size])
            for part, rows in enumerate([order[:size], test]):
                scores[part, i, j] = score_on_rows(fitted, X, y, rows, metric, method)
    return LearningCurve(np.array(counts), *scores)


def folds_for(
    model: Any, X: Data, y: Data, folds: Folds, groups: Data = None, *, seed: Seed = 0
) -> list[Fold]:
    """`as_folds`, stratified when the model is a classifier of one label per row."""
    stratify = estimator_type(model) == "classifier" and _is_one_column(y)
    return as_folds(folds, X, y, stratify=stratify, groups=groups, seed=seed)


def fit_on_rows(model: Any, X: Data, y: Data, rows: Array) -> Any:
    """A fresh copy of the model that has seen only these rows."""
    return clone(model).fit(take_rows(X, rows), take_rows(y, rows))


def predict_on_rows(fitted: Any, X: Data, y: Data, rows: Array, method: str) -> Array:
    """What `method` gives for these rows. Its columns, if any, stand for all the classes of y."""
    check_choice(method, "method", METHODS)
    if not hasattr(fitted, method):
        raise ValueError(f"{type(fitted).__name__} has no {method}; choose another method")
    predictions = np.asarray(getattr(fitted, method)(take_rows(X, rows)))
    if method == "predict" or not _is_one_column(y) or not hasattr(fitted, "classes_"):
        return predictions
    classes = _classes_of(y)
    if len(fitted.classes_) >= len(classes):
        return predictions
    if method == "decision_function":
        raise ValueError("A class is absent from a training fold, so it has no score; stratify")
    aligned = np.zeros((len(predictions), len(classes)))  # a class never seen gets probability 0
    aligned[:, np.searchsorted(classes, fitted.classes_)] = predictions
    return aligned


def score_on_rows(
    fitted: Any, X: Data, y: Data, rows: Array, metric: Metric | None, method: str
) -> float:
    """How well a fitted model does on these rows."""
    if metric is None:
        if method != "predict":
            raise ValueError(f"method={method!r} needs a metric that takes scores, such as roc_auc")
        return float(fitted.score(take_rows(X, rows), take_rows(y, rows)))
    if _needs_scores(metric) and method == "predict" and estimator_type(fitted) == "classifier":
        raise ValueError(
            "This metric needs more than the labels that predict gives; pass "
            "method='predict_proba', or for a ranking method='decision_function'"
        )
    truth, predictions = take_rows(y, rows), predict_on_rows(fitted, X, y, rows, method)
    if _is_one_column(y):
        truth = _flat(truth)  # or y − predictions would be n × n
        if method == "predict":
            predictions = _flat(predictions)
        else:
            metric, predictions = _for_the_metric(metric, predictions, method, y)
    value = metric(truth, predictions)
    if np.ndim(value):
        raise ValueError("The metric must give one number, not one per row; take their mean")
    return float(value)


def check_metric(metric: Metric) -> Callable[..., float]:
    """The metric's function, seen through `functools.partial`."""
    if not callable(metric):
        raise ValueError(f"metric must be a function of (y, predictions), not {metric!r}")
    return metric.func if isinstance(metric, partial) else metric


def sklearn_name(function: Callable[..., float]) -> str:
    """The name of a function of `sklearn.metrics`, and "" for any other. It imports nothing."""
    name = getattr(function, "__name__", "")
    return name if function is getattr(sys.modules.get("sklearn.metrics"), name, None) else ""


def _needs_scores(metric: Metric) -> bool:
    """Whether it is a known metric that would take labels for scores, and give a wrong number."""
    function = check_metric(metric)
    ours = function in RANKING_METRICS + PROBABILITY_METRICS
    return ours or sklearn_name(function) in _SKLEARN_NEEDS_SCORES


def _for_the_metric(metric: Metric, scores: Array, method: str, y: Data) -> tuple[Metric, Array]:
    """Of two classes, the scores of the one that the metric looks for. Of more, all of them."""
    function, options = check_metric(metric), getattr(metric, "keywords", {})
    theirs = inspect.signature(metric).parameters if sklearn_name(function) else {}
    if scores.ndim == 1 or scores.shape[1] == 2:
        default = theirs["pos_label"].default if "pos_label" in theirs else None
        positive = options.get("positive", options.get("pos_label", default))
        first = positive is not None and _classes_of(y).tolist()[:-1] == [positive]
        if method == "predict_proba":
            return metric, scores[:, 0 if first else 1]
        return metric, -scores if first else scores
    if function in RANKING_METRICS:
        raise ValueError(
            f"{function.__name__} ranks one class against another, but y has {scores.shape[1]}; "
            "use log_loss or brier_score, or make two classes, as in y == 'rare'"
        )
    if function in PROBABILITY_METRICS:  # one fold may lack a class
        return partial(metric, classes=_classes_of(y)), scores  # type: ignore[call-arg]
    return metric, scores


def _classes_of(y: Data) -> Array:
    """In sorted order. Some learners take rows whose label is missing."""
    import pandas as pd

    known = np.ravel(pd.notna(y))
    return as_classes(y if known.all() else take_rows(y, known))[0]


def _is_one_column(y: Data) -> bool:
    shape = y.shape if hasattr(y, "shape") else np.asarray(y, dtype=object).shape
    return len(shape) > 0 and shape[1:] in ((), (1,))


def _flat(values: Data) -> Data:
    """A table with a single column as that column, and anything else as it is."""
    return np.asarray(values)[:, 0] if np.shape(values)[1:] == (1,) else values
