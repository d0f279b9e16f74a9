"""What a treatment does. Each person shows one of two outcomes; the other is a missing label.

Every estimate here supposes that, among people with the same x, treatment was as good as random,
and that each of them could have gone either way.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from coursekit.base import estimator_type
from coursekit.base.delegation import Wrapper, positive_probability, require_probabilities
from coursekit.linear import LogisticRegression
from coursekit.selection_bias.weights import importance_weights, weighted_mean
from coursekit.validation import (
    Array,
    Data,
    as_flags,
    as_probabilities,
    as_vector,
    checked,
    same_length,
    take_rows,
)


def naive_effect(y: Data, treated: Data) -> float:
    """The treated people's mean outcome less the others'. Right only if a coin chose them."""
    y, t = _outcomes(y, treated)
    return float(y[t].mean() - y[~t].mean())


def _check_study(y: Data, treated: Data, propensity: Data) -> dict[str, Array]:
    y, treated = _outcomes(y, treated)
    propensity = as_probabilities(propensity, "propensity")
    same_length(y=y, propensity=propensity)
    return {"y": y, "treated": treated, "propensity": propensity}


@checked(_check_study)
def inverse_propensity_effect(
    y: Data, treated: Data, propensity: Data, ceiling: float = np.inf
) -> float:
    """The average effect, with each group weighted to look like everyone.

    `propensity` is e(x) = P(t = 1 given x) for every row.

    >>> inverse_propensity_effect([1, 0, 1, 0], [1, 1, 0, 0], [0.25, 0.75, 0.25, 0.75])
    0.5
    """
    t, e = treated, propensity
    # The treated count 1/e times each, and the untreated 1/(1 − e).
    if_treated = weighted_mean(y[t], importance_weights(e[t], ceiling))
    if_untreated = weighted_mean(y[~t], importance_weights(1 - e[~t], ceiling))
    return if_treated - if_untreated


class TwoModelUplift(Wrapper):
    """Predicts uplift, E[y given x, t = 1] − E[y given x, t = 0], with one model for each group.

    `model` is logistic regression by default, for outcomes of 0 and 1; others need a regressor.
    """

    _default_model = LogisticRegression()
    _needs_y = True

    def __init__(self, model: Any = None) -> None:
        self.model = model

    def fit(self, X: Data, y: Data, treated: Data) -> Self:
        y, t = _outcomes(y, treated)
        same_length(X=X, y=y)
        if _classifies(model := self._new_model()):
            require_probabilities(model)  # the difference of two labels is no uplift
            if not all(set(y[group]) == {0, 1} for group in (t, ~t)):
                raise ValueError(
                    "A classifier needs outcomes of both 0 and 1, and no others, in each group; "
                    "otherwise pass a regressor as the model"
                )
        self.untreated_ = self._new_model().fit(take_rows(X, ~t), y[~t])
        self.treated_ = self._new_model().fit(take_rows(X, t), y[t])
        self._note_columns(X)
        return self

    def predict_outcomes(self, X: Data) -> Array:
        """Two columns: each row's expected outcome if untreated, and if treated."""
        self._require_fit()
        models = self.untreated_, self.treated_
        if _classifies(self.treated_):
            return np.column_stack([positive_probability(model, X) for model in models])
        return np.column_stack([model.predict(X) for model in models])

    def predict(self, X: Data) -> Array:
        untreated, treated = self.predict_outcomes(X).T
        return treated - untreated


class UpliftCurve(NamedTuple):
    """The share of people treated, and the rise in everyone's mean outcome that it brings."""

    share: Array
    gain: Array


def uplift_curve(y: Data, treated: Data, scores: Data) -> UpliftCurve:
    """The gain from treating people in order of score, measured on held-out rows of a randomised
    trial. Tied people enter together. Until both groups are present, the gain is 0.

    >>> uplift_curve([1, 0, 1, 1], [1, 0, 1, 0], [0.9, 0.9, 0.1, 0.1]).gain.tolist()
    [0.0, 0.5, 0.5]
    """
    y, t = _outcomes(y, treated)
    n = same_length(y=y, scores=scores)
    level = np.unique(-as_vector(scores, "scores"), return_inverse=True)[1]
    n_1, n_0, y_1, y_0 = (np.bincount(level, v).cumsum() for v in (t, ~t, y * t, y * ~t))
    effect = (y_1 / np.maximum(n_1, 1) - y_0 / np.maximum(n_0, 1)) * (np.minimum(n_1, n_0) > 0)
    # gain = share treated × the effect among them
    share = (n_1 + n_0) / n
    return UpliftCurve(np.append(0, share), np.append(0, share * effect))


def _outcomes(y: Data, treated: Data) -> tuple[Array, Array]:
    y, t = as_vector(y), as_flags(treated, "treated")
    same_length(y=y, treated=t)
    if t.all() or not t.any():
        raise ValueError("An effect needs both treated and untreated rows, but one kind is absent")
    return y, t


def _classifies(model: Any) -> bool:
    return estimator_type(model) == "classifier" or hasattr(model, "predict_proba")
