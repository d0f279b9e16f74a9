"""Platt scaling: a sigmoid from score to probability."""

from typing import Self

import numpy as np

from coursekit.calibration.calibrator import Calibrator
from coursekit.linear import LogisticRegression
from coursekit.numerics import sigmoid
from coursekit.validation import (
    Array,
    Data,
    as_vector,
    check_choice,
    two_classes,
)


class PlattCalibrator(Calibrator):
    """p = σ(`slope_` · score + `intercept_`): logistic regression on the score alone.

    `smooth` uses Platt's targets, (n₊ + 1)/(n₊ + 2) for 1 and 1/(n₋ + 2) for 0, which keep the
    slope finite when the scores separate the classes. `loss` is "log" or "squared". Of two
    labels, the later in order is the positive one.

    >>> PlattCalibrator().fit([-1, -1, 1, 1], [0, 0, 1, 1]).predict([-1, 0, 1]).round(3)
    array([0.25, 0.5 , 0.75])
    """

    def __init__(self, *, smooth: bool = True, loss: str = "log") -> None:
        self.smooth = smooth
        self.loss = loss

    def fit(self, scores: Data, y: Data, sample_weight: Data = None) -> Self:
        check_choice(self.loss, "loss", ["log", "squared"])
        scores, targets, weights = self._training_data(scores, y, sample_weight)
        if self.smooth:
            n_positive, n_negative = weights @ targets, weights @ (1 - targets)
            targets = np.where(targets, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
        else:
            two_classes(targets)
        # A target t is a positive row of weight t and a negative row of weight 1 − t.
        model = LogisticRegression(C=np.inf).fit(
            np.tile(scores, 2)[:, None],
            np.repeat([1, 0], len(scores)),
            np.concatenate([weights * targets, weights * (1 - targets)]),
        )
        line = np.array([model.coef_[0], model.intercept_])
        if self.loss == "squared":
            line = _least_squares_sigmoid(scores, targets, weights, start=line)
        self.slope_, self.intercept_ = line.tolist()
        return self

    def predict(self, scores: Data) -> Array:
        self._require_fit()
        return sigmoid(self.slope_ * as_vector(scores, "scores") + self.intercept_)


def _least_squares_sigmoid(scores: Array, targets: Array, weights: Array, start: Array) -> Array:
    """The slope and intercept with the least squared error, searched for from those in `start`."""
    from scipy.optimize import least_squares

    # Fitting σ(a·f + c) to the starting log odds f makes the scores' units irrelevant.
    f, root = start[0] * scores + start[1], np.sqrt(weights / weights.mean())
    a, c = least_squares(lambda x: root * (sigmoid(x[0] * f + x[1]) - targets), [1, 0]).x
    return a * start + [0, c]
