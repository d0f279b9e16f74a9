"""Learning when some positives are labelled (s = 1) and everything else is unlabelled (s = 0).

Every positive is supposed to have had the same chance c of a label, whatever its x. Then
g(x) = P(s = 1 given x) = c · P(y = 1 given x).
"""

from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, clone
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
    same_length,
    two_classes,
)


def hide_positives(y: Data, c: float, *, seed: Seed = 0) -> Array:
    """s for a simulation: each positive keeps its label with probability c."""
    y = as_flags(y, "y")
    return y & (np.random.default_rng(seed).random(len(y)) < _checked(c))


def label_frequency(g: Data, s: Data) -> float:
    """Elkan and Noto's estimate of c: the mean of g over held-out labelled rows.

    With the true g it comes to c · E[P(y = 1 given x) given y = 1], so it is too low unless the
    classes do not overlap.

    >>> label_frequency([0.5, 0.3, 0.4, 0.0], [1, 1, 0, 0])
    0.4
    """
    g = as_probabilities(g, "g")
    return float(g[_labelled(s, g)].mean())


def top_label_frequency(g: Data, s: Data, share: float = 0.05) -> float:
    """An estimate of c: the labelled share of the held-out rows that score highest.

    It takes the top `share` of the rows, and any that tie with them. It is right if those are all
    positive, whatever happens lower down, and g need not be calibrated. But it is noisy.

    >>> top_label_frequency([0.5, 0.3, 0.4, 0.0], [1, 1, 0, 0], share=0.5)
    0.5
    """
    g = as_vector(g, "g")
    count = max(round(check_between(share, "share", 0, 1, ends=False) * len(g)), 1)
    return float(_labelled(s, g)[g >= np.sort(g)[-count]].mean())


def scale_probabilities(g: Data, c: float, *, clip: bool = True) -> Array:
    """P(y = 1 given x) = g / c. Clipping at 1 makes ties, so rank by the unclipped value.

    >>> scale_probabilities([0.2, 0.8], c=0.5).tolist()
    [0.4, 1.0]
    """
    p = as_probabilities(np.atleast_1d(g), "g") / _checked(c)
    return np.minimum(p, 1) if clip else p


def unlabelled_weights(g: Data, c: float) -> Array:
    """P(y = 1 given x, s = 0): the chance that an unlabelled row is a hidden positive.

    >>> unlabelled_weights([0.0, 0.2, 0.8], c=0.5).tolist()
    [0.0, 0.25, 1.0]
    """
    p = scale_probabilities(g, c)
    if c == 1:  # no positive is hidden
        return np.zeros(len(p))
    # w = (1 − c) p / (1 − c p), which is (1 − c)/c · g/(1 − g)
    return (1 - c) * p / (1 - c * p)


class PositiveUnlabelled(Classifier):
    """Predicts y after training on s, which is 1 for labelled positives and 0 for all other rows.

    `model` learns g, and is logistic regression by default. `method="scale"` predicts g / c.
    "weight" trains the model again, with each unlabelled row as both a positive and a negative.
    `c` is a number if it is known, or "mean" or "top" to estimate it from out-of-fold scores by
    `label_frequency` or `top_label_frequency`. It learns `c_`, and `base_rate_` = P(s = 1) / c.

    The rows must be one sample of the population: c has no meaning if the positives were collected
    apart. Tune on AUC against s, which orders models as AUC against y does; accuracy does not.
    """

    _accepts_sparse = _accepts_missing = True  # the model decides

    def __init__(
        self,
        model: Any = None,
        *,
        method: str = "scale",
        c: float | str = "mean",
        folds: int = 3,
        seed: Seed = 0,
    ) -> None:
        self.model = model
        self.method = method
        self.c = c
        self.folds = folds
        self.seed = seed

    def fit(self, X: Data, y: Data) -> Self:
        """`y` is s: whether each row is a labelled positive."""
        check_choice(self.method, "method", ["scale", "weight"])
        classes, s = two_classes(y)
        if classes.tolist() not in ([0, 1], [-1, 1]):
            raise ValueError("y must be 1 or True for labelled positives, and 0 for all other rows")
        same_length(X=X, y=s)
        if s.sum() < 2:
            raise ValueError("Only one row is labelled; holding some out needs at least two")
        model = LogisticRegression() if self.model is None else self.model
        g = estimate_propensity(X, s, model, check_count(self.folds, "folds", 2), seed=self.seed)
        c = self._frequency(g, s)
        if self.method == "scale":
            self.model_, self._divisor = clone(model).fit(X, s.astype(int)), c
        else:
            soft = np.where(s, 1, unlabelled_weights(g, c))
            self.model_, self._divisor = fit_soft_labels(model, X, soft), 1.0
        self.classes_, self.c_, self.base_rate_ = classes, c, float(min(s.mean() / c, 1))
        return self

    def decision_function(self, X: Data) -> Array:
        """The unclipped probability less ½. Rank by this."""
        return self._unclipped(X) - 0.5

    def predict_proba(self, X: Data) -> Array:
        """Two columns: P(y = 0) and P(y = 1)."""
        p = np.minimum(self._unclipped(X), 1)
        return np.column_stack([1 - p, p])

    def predict(self, X: Data) -> Array:
        positive = self.decision_function(X) >= 0
        return self.classes_[positive.astype(int)]

    def _unclipped(self, X: Data) -> Array:
        self._require_fit()
        return scale_probabilities(self.model_.predict_proba(X)[:, 1], self._divisor, clip=False)

    def _frequency(self, g: Array, s: Array) -> float:
        if not isinstance(self.c, str):
            return _checked(self.c)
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


def _checked(c: float) -> float:
    if check_between(c, "c", 0, 1) == 0:
        raise ValueError("c must be above 0: it is the chance that a positive is labelled")
    return float(c)
