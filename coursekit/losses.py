"""Losses, which say how bad a score is, and penalties, which say how complex a model is.

Each loss takes labels y of −1 and +1 and real scores f(x), and gives one value per example.
The margin y·f(x) is positive when the score has the right sign.
"""

import numpy as np

from coursekit.validation import Array, Data, as_vector, same_length


def zero_one_loss(y: Data, scores: Data) -> Array:
    """1 for a wrong prediction, 0 for a right one. A score of exactly 0 predicts +1."""
    y, scores = _signs_and_scores(y, scores)
    return (np.where(scores >= 0, 1, -1) != y).astype(float)


def squared_loss(y: Data, scores: Data) -> Array:
    """(f − y)², which equals (1 − y·f)². It punishes a score for being too right."""
    y, scores = _signs_and_scores(y, scores)
    return (scores - y) ** 2


def hinge_loss(y: Data, scores: Data) -> Array:
    """max(0, 1 − y·f): nothing once the margin reaches 1.

    >>> hinge_loss([1, 1, -1], [2.0, 0.25, 0.5])
    array([0.  , 0.75, 1.5 ])
    """
    y, scores = _signs_and_scores(y, scores)
    return np.maximum(0, 1 - y * scores)


def logistic_loss(y: Data, scores: Data) -> Array:
    """log(1 + exp(−y·f)): the log loss of the probability σ(f)."""
    y, scores = _signs_and_scores(y, scores)
    return np.logaddexp(0, -y * scores)


def l0_penalty(w: Data) -> int:
    """The number of weights that are not zero."""
    return int(np.count_nonzero(as_vector(w, "w")))


def l1_penalty(w: Data) -> float:
    """Σ |wⱼ|"""
    return float(np.abs(as_vector(w, "w")).sum())


def l2_penalty(w: Data) -> float:
    """Σ wⱼ², the squared length of w."""
    return float(np.square(as_vector(w, "w")).sum())


def as_signs(y: Data) -> Array:
    """Labels that must be −1 and +1, as floats. With 0 and 1 a margin would mean nothing."""
    y = as_vector(y)
    if not (np.abs(y) == 1).all():
        raise ValueError("y must hold only -1 and +1 here; for labels 0 and 1, pass 2 * y - 1")
    return y


def _signs_and_scores(y: Data, scores: Data) -> tuple[Array, Array]:
    y, scores = as_signs(y), as_vector(scores, "scores")
    same_length(y=y, scores=scores)
    return y, scores
