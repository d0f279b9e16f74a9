"""Models for a y with missing labels, written NaN or None. They wrap any model whose `fit` takes
`sample_weight`. Missing labels cannot be stratified, so cross-validate on `k_fold(n)`."""

from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, Regressor, clone
from coursekit.base.delegation import Forwarding, positive_probability
from coursekit.linear import LinearRegression, LogisticRegression
from coursekit.selection_bias.mechanisms import known_labels
from coursekit.selection_bias.weights import (
    effective_sample_size,
    estimate_propensity,
    importance_weights,
    shift_weights,
)
from coursekit.validation import (
    Data,
    Seed,
    as_probabilities,
    check_choice,
    check_positive,
    same_length,
    take_rows,
    two_classes,
)


def fit_soft_labels(model: Any, X: Data, p: Data, classes: Data = (0, 1)) -> Any:
    """A copy of the model, trained on each row twice: as positive with weight p, and as negative
    with weight 1 − p. Copies with no weight are left out."""
    p = as_probabilities(p)
    n = same_length(X=X, p=p)
    rows, labels = np.tile(np.arange(n), 2), np.repeat(classes, n)
    weights = np.concatenate([1 - p, p])
    kept = weights > 0
    return clone(model).fit(take_rows(X, rows[kept]), labels[kept], sample_weight=weights[kept])


class _PartlyLabelled(Forwarding):
    _default_model: Any = LogisticRegression()

    def score(self, X: Data, y: Data) -> float:
        """The model's score on the rows that have labels. These are as biased as the training
        rows, so prefer a test set that is labelled throughout."""
        model, (selected, labels) = self._fitted_model(), known_labels(y)
        return float(model.score(take_rows(X, selected), labels))


class _ImportanceWeighted(_PartlyLabelled):
    def __init__(
        self,
        model: Any = None,
        *,
        selection_model: Any = None,
        target: str = "all",
        ceiling: float = np.inf,
        folds: int | None = None,
        seed: Seed = 0,
    ) -> None:
        self.model = model
        self.selection_model = selection_model
        self.target = target
        self.ceiling = ceiling
        self.folds = folds
        self.seed = seed

    def fit(self, X: Data, y: Data) -> Self:
        check_choice(self.target, "target", ["all", "unlabelled"])
        selected, labels = known_labels(y)
        n = same_length(X=X, y=selected)
        if selected.all() and self.target == "all":
            propensity = np.ones(n)
        elif selected.all():
            raise ValueError('target="unlabelled" needs rows whose label in y is NaN or None')
        else:
            propensity = estimate_propensity(
                X, selected, self.selection_model, folds=self.folds, seed=self.seed
            )
        weigh = importance_weights if self.target == "all" else shift_weights
        weights = weigh(propensity[selected], self.ceiling)
        self.effective_size_ = effective_sample_size(weights)
        # With a mean of 1, the weights leave the strength of the model's penalty as it was.
        self.propensity_, self.weights_ = propensity, weights / weights.mean()
        self.model_ = self._new_model()
        self.model_.fit(take_rows(X, selected), labels, sample_weight=self.weights_)
        self._note_columns(X)
        return self


class ImportanceWeightedClassifier(_ImportanceWeighted, Classifier):
    """Learns who gets a label, then trains `model` on the labelled rows with importance weights.

    With `target="all"` the weights are 1/p, for use on rows like all of X. With "unlabelled" they
    are (1 − p)/p, for covariate shift: stack the new population's rows under the old, without
    labels. `ceiling` limits those weights. Both models are logistic regression by default, and
    `folds` and `seed` are as in `estimate_propensity`. It learns `propensity_` for every row,
    `weights_` for the labelled rows, `effective_size_` and `model_`.
    """


class ImportanceWeightedRegressor(_ImportanceWeighted, Regressor):
    """`ImportanceWeightedClassifier` for a numeric y. The default model is least squares."""

    _default_model = LinearRegression()


class RejectInference(_PartlyLabelled, Classifier):
    """Fills in the missing labels with probabilities, under a stated assumption, and trains again.

    The assumption is that a rejected row's odds of `classes_[1]` are `odds_ratio` times those of an
    approved row with the same x. 1 is MAR, and for logistic regression changes nothing. The data
    cannot tell the ratio: try several, and see whether the decision depends on it. `inferred_`
    holds every row's label or probability.
    """

    _two_classes_only = True

    def __init__(self, model: Any = None, *, odds_ratio: float = 1.0) -> None:
        self.model = model
        self.odds_ratio = odds_ratio

    def fit(self, X: Data, y: Data) -> Self:
        ratio = check_positive(self.odds_ratio, "odds_ratio")
        approved, labels = known_labels(y)
        same_length(X=X, y=approved)
        classes, positive = two_classes(labels)
        model = self._new_model().fit(take_rows(X, approved), labels)
        p = positive_probability(model, X)
        # odds among the rejected = ratio × p / (1 − p)
        inferred = ratio * p / (ratio * p + (1 - p))
        inferred[approved] = positive
        self.model_ = fit_soft_labels(model, X, inferred, classes)
        self.inferred_ = inferred
        self._note_columns(X)
        return self
