"""Learning when some positives are labelled (s = 1) and everything else is unlabelled (s = 0).

Every positive is supposed to have had the same chance c of a label, whatever its x. Then
g(x) = P(s = 1 given x) = c · P(y = 1 given x).
"""

from typing import Any, Self

import numpy as np

from coursekit.base import Classifier
from coursekit.base.delegation import Wrapper, positive_probability
from coursekit.linear import LogisticRegression
from coursekit.selection_bias import estimate_propensity, fit_soft_labels
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_flags,
    as_probabilities,
    as_vector,
    check_between,
    check_choice,
    check_count,
    checked,
    positives,
    same_length,
    two_classes,
)


def hide_positives(y: Data, c: float, *, seed: Seed = 0) -> Array:
    """s for a simulation: each positive keeps its label with probability c."""
    y = as_flags(y, "y")
    return y & (np.random.default_rng(seed).random(len(y)) < _as_c(c))


def _check_held_out(g: Data, s: Data) -> dict[str, Any]:
    g = as_probabilities(g, "g")
    return {"g": g, "s": _labelled(s, g)}


def _check_top(g: Data, s: Data, share: float) -> dict[str, Any]:
    g, share = as_vector(g, "g"), check_between(share, "share", 0, 1, ends=False)
    return {"g": g, "s": _labelled(s, g), "share": share}


def _check_scaling(g: Data, c: float) -> dict[str, Any]:
    return {"g": as_probabilities(np.atleast_1d(g), "g"), "c": _as_c(c)}


@checked(_check_held_out)
def label_frequency(g: Data, s: Data) -> float:
    """Elkan and Noto's estimate of c: the mean of g over held-out labelled rows.

    With the true g it comes to c · E[P(y = 1 given x) given y = 1], so it is too low unless the
    classes do not overlap.

    >>> label_frequency([0.5, 0.3, 0.4, 0.0], [1, 1, 0, 0])
    0.4
    """
    return float(np.mean(g[s == 1]))


@checked(_check_top)
def top_label_frequency(g: Data, s: Data, share: float = 0.05) -> float:
    """An estimate of c: the labelled share of the held-out rows that score highest.

    It takes the top `share` of the rows, and any that tie with them. It is right if those are all
    positive, whatever happens lower down, and g need not be calibrated. But it is noisy.

    >>> top_label_frequency([0.5, 0.3, 0.4, 0.0], [1, 1, 0, 0], share=0.5)
    0.5
    """
    count = max(round(share * len(g)), 1)
    cutoff = np.sort(g)[-count]
    return float(np.mean(s[g >= cutoff]))


@checked(_check_scaling)
def scale_probabilities(g: Data, c: float, *, clip: bool = True) -> Array:
    """P(y = 1 given x) = g / c. Clipping at 1 makes ties, so rank by the unclipped value.

    >>> scale_probabilities([0.2, 0.8], c=0.5).tolist()
    [0.4, 1.0]
    """
    return np.minimum(g / c, 1) if clip else g / c


@checked(_check_scaling)
def unlabelled_weights(g: Data, c: float) -> Array:
    """P(y = 1 given x, s = 0): the chance that an unlabelled row is a hidden positive.

    >>> unlabelled_weights([0.0, 0.2, 0.8], c=0.5).tolist()
    [0.0, 0.25, 1.0]
    """
    if c == 1:  # no positive is hidden
        return np.zeros(len(g))
    p = np.minimum(g / c, 1)
    # w = (1 − c) p / (1 − c p), which is (1 − c)/c · g/(1 − g)
    return (1 - c) * p / (1 - c * p)


class PositiveUnlabelled(Wrapper, Classifier):
    """Predicts y after training on s, which is 1 for labelled positives and 0 for all other rows.

    `model` learns g, and is logistic regression by default. `method="scale"` predicts g / c.
    "weight" trains the model again, with each unlabelled row as both a positive and a negative.
    `c` is a number if it is known, or "mean" or "top" to estimate it from out-of-fold scores by
    `label_frequency` or `top_label_frequency`. It learns `c_`, and `base_rate_` = P(s = 1) / c.
    If s is not spelled 0/1, −1/+1 or False/True, `positive` names the labelled rows' value. A row
    whose probability is exactly ½ is called positive.

    The rows must be one sample of the population: c has no meaning if the positives were collected
    apart. Tune on AUC against s, which orders models as AUC against y does; accuracy does not.
    """

    _default_model = LogisticRegression()
    _two_classes_only = True

    def __init__(
        self,
        model: Any = None,
        *,
        method: str = "scale",
        c: float | str = "mean",
        folds: int = 3,
        positive: Any = None,
        seed: Seed = 0,
    ) -> None:
        self.model = model
        self.method = method
        self.c = c
        self.folds = folds
        self.positive = positive
        self.seed = seed

    def fit(self, X: Data, y: Data) -> Self:
        """`y` is s: whether each row is a labelled positive."""
        check_choice(self.method, "method", ["scale", "weight"])
        classes, is_later = two_classes(y)
        s = positives(y, self.positive)
        same_length(X=X, y=s)
        if s.sum() < 2:
            raise ValueError("Only one row is labelled; holding some out needs at least two")
        model = self._new_model()
        g = estimate_propensity(
            X, s, model, folds=check_count(self.folds, "folds", 2), seed=self.seed
        )
        c = self._frequency(g, s)
        if self.method == "scale":
            self.model_, self._divisor = model.fit(X, s.astype(int)), c
        else:
            soft = np.where(s, 1, unlabelled_weights(g, c))
            self.model_, self._divisor = fit_soft_labels(model, X, soft), 1.0
        self.classes_, self.c_, self.base_rate_ = classes, c, float(min(s.mean() / c, 1))
        self._positive_is_later = bool(is_later[s].all())
        self._note_columns(X)
        return self

    def decision_function(self, X: Data) -> Array:
        """The unclipped probability less ½, so rank by this. Like any score, it is for
        `classes_[1]`: it is negated if `positive` is the other class."""
        margin = self._unclipped(X) - 0.5
        return margin if self._positive_is_later else -margin

    def predict_proba(self, X: Data) -> Array:
        """A column for each of `classes_`: usually P(y = 0) and P(y = 1)."""
        p = np.minimum(self._unclipped(X), 1)
        return np.column_stack([1 - p, p] if self._positive_is_later else [p, 1 - p])

    def predict(self, X: Data) -> Array:
        is_later = (self._unclipped(X) >= 0.5) == self._positive_is_later
        return self.classes_[is_later.astype(int)]

    def _unclipped(self, X: Data) -> Array:
        self._require_fit()
        return positive_probability(self.model_, X) / self._divisor

    def _frequency(self, g: Array, s: Array) -> float:
        if not isinstance(self.c, str):
            return _as_c(self.c)
        check_choice(self.c, "c, if it is not a number,", ["mean", "top"])
        c = label_frequency(g, s) if self.c == "mean" else top_label_frequency(g, s)
        if c == 0:
            raise ValueError("The estimate of c is 0: the model finds no labelled row. Pass c")
        return c


def _labelled(s: Data, g: Array) -> Array:
    s = as_flags(s, "s")
    same_length(g=g, s=s)
    if not s.any():
        raise ValueError("No row of s is labelled, so c cannot be estimated")
    return s


def _as_c(c: Any) -> float:
    if (c := check_between(c, "c", 0, 1)) == 0:
        raise ValueError("c must be above 0: it is the chance that a positive is labelled")
    return c
