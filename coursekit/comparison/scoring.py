"""The study's eight metrics, and a common scale for them."""

import numpy as np

from coursekit import metrics
from coursekit.validation import Array, Data, as_flags, as_probabilities, as_vector

METRICS = ("accuracy", "F", "lift", "AUC", "avg precision", "break-even", "RMS", "cross-entropy")
LOSSES = ("RMS", "cross-entropy")  # lower is better
LIFT_RATE = 0.25
SMALLEST_P = 0.001  # for cross-entropy, so that one wrong certainty does not decide the study


def eight_metrics(y: Data, p: Data) -> dict[str, float]:
    """Two that cut p at ½, four that use its order, and two that use its values.

    >>> scores = eight_metrics([1, 0, 1, 0], [0.9, 0.6, 0.6, 0.1])
    >>> scores["accuracy"], scores["F"], scores["AUC"]
    (0.75, 0.8, 0.875)
    """
    y, p = as_flags(y, "y"), as_probabilities(p)
    counts = metrics.confusion(y, p >= 0.5)
    return {
        "accuracy": counts.accuracy,
        "F": counts.f1,
        "lift": metrics.lift(y, p, LIFT_RATE),
        "AUC": metrics.roc_auc(y, p),
        "avg precision": metrics.average_precision(y, p),
        "break-even": metrics.break_even_point(y, p),
        "RMS": metrics.brier_score(y, p) ** 0.5,
        "cross-entropy": metrics.log_loss(y, np.clip(p, SMALLEST_P, 1 - SMALLEST_P)),
    }


def normalise(values: Data, baseline: float, *, lower_is_better: bool = False) -> Array:
    """0 at the baseline and 1 at the best of the values; worse than the baseline is negative.

    If nothing beats the baseline there is no scale, and all the scores are 0.

    >>> normalise([0.1, 0.2, 0.6], baseline=0.5, lower_is_better=True)
    array([ 1.  ,  0.75, -0.25])
    """
    values = as_vector(np.ravel(values), "values").reshape(np.shape(values))
    (baseline,) = as_vector([baseline], "baseline")
    gains = (values - baseline) * (-1 if lower_is_better else 1)
    # (value − baseline) / (best − baseline)
    return gains / gains.max() if gains.max() > 1e-12 * abs(baseline) else np.zeros_like(gains)
