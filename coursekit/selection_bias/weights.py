"""Importance weights: each labelled row stands in for the rows like it that have no label."""

from typing import Any

import numpy as np

from coursekit.base import clone
from coursekit.base.delegation import positive_probability, require_probabilities
from coursekit.folds import stratified_k_fold
from coursekit.linear import LogisticRegression
from coursekit.model_selection import cross_val_predict
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_flags,
    as_matrix,
    as_probabilities,
    as_vector,
    as_weights,
    check_count,
    check_positive,
    checked,
    is_sparse,
)


def estimate_propensity(
    X: Data, selected: Data, model: Data = None, *, folds: int | None = None, seed: Seed = 0
) -> Array:
    """P(s = 1 given x) for every row, from a classifier: by default, logistic regression.

    A flexible model remembers which rows were selected. Give it a number of `folds`, and each row
    is predicted by a model that did not see it.
    """
    s = as_flags(selected, "selected").astype(int)
    if s.min() == s.max():
        raise ValueError("A propensity needs both kinds of row: some selected and some not")
    if model is None:
        model, X = LogisticRegression(), _in_visible_units(X)
    require_probabilities(model)
    if folds is None:
        return positive_probability(clone(model).fit(X, s), X)
    splits = stratified_k_fold(s, check_count(folds, "folds", 2, len(s)), seed=seed)
    return cross_val_predict(model, X, s, splits, method="predict_proba")[:, 1]


def _in_visible_units(X: Data) -> Data:
    """The default model's penalty would hide a column in tiny units, so it is given σ = 1."""
    X = as_matrix(X, sparse=True)
    if is_sparse(X):
        return X
    spread = X.std(axis=0)
    return X / np.where(
        (spread < 0.1) & (np.ptp(X, axis=0) > 0) & (np.ptp(X, axis=0) < 1), spread, 1
    )


def _check_propensity(propensity: Data, ceiling: float) -> dict[str, Any]:
    ceiling = check_positive(ceiling, "ceiling", infinite=True)
    p, least = as_probabilities(propensity, "propensity"), 1e-300
    if p.min() < least and ceiling == np.inf:
        raise ValueError(
            "A row that was selected has a propensity of 0, so its weight is infinite; "
            "set a ceiling, or penalise the propensity model more"
        )
    return {"propensity": np.maximum(p, least), "ceiling": ceiling}


@checked(_check_propensity)
def importance_weights(propensity: Data, ceiling: float = np.inf) -> Array:
    """Weights that make the selected rows look like all rows. Pass the selected rows' propensities.

    >>> importance_weights([0.5, 0.1, 0.001], ceiling=50).tolist()
    [2.0, 10.0, 50.0]
    """
    # w = 1 / P(s = 1 given x)
    return np.minimum(1 / propensity, ceiling)


@checked(_check_propensity)
def shift_weights(propensity: Data, ceiling: float = np.inf) -> Array:
    """Weights that make the selected rows look like the other rows, for covariate shift.

    >>> shift_weights([0.5, 0.2, 1.0]).tolist()
    [1.0, 4.0, 0.0]
    """
    # w = P(s = 0 given x) / P(s = 1 given x)
    return np.minimum((1 - propensity) / propensity, ceiling)


def _check_weighted(values: Data, weights: Data, n: int | None) -> dict[str, Any]:
    values = as_vector(values, "values")
    weights = as_weights(weights, len(values), "weights")
    if n is None:  # the weights' scale cancels, so take it out before it can overflow
        return {"values": values, "weights": np.ldexp(weights, -np.frexp(weights.max())[1])}
    return {
        "values": values,
        "weights": weights,
        "n": check_count(n, "n", int(np.count_nonzero(weights))),
    }


@checked(_check_weighted)
def weighted_mean(values: Data, weights: Data, n: int | None = None) -> float:
    """An estimate of the population's mean, from the selected rows' values and weights.

    Given n, the number of rows selected or not, it is the plug-in estimate Σwf / n, which is
    unbiased when the weights are right. Otherwise it is Σwf / Σw, which is usually steadier, and
    stays within the range of the values.

    >>> weighted_mean([1, 0], [2, 6]), weighted_mean([1, 0], [2, 6], n=10)
    (0.25, 0.2)
    """
    if n is None:
        n = np.sum(weights)  # the people for whom the selected rows stand
    # E[f] ≈ Σ wᵢ fᵢ / n
    return float(np.sum(weights * values) / n)


def effective_sample_size(weights: Data) -> float:
    """How many equally weighted rows would give a mean with the same variance.

    >>> effective_sample_size([1, 1, 1, 1]), effective_sample_size([9, 1, 1, 1])
    (4.0, 1.714...)
    """
    w = as_weights(weights, np.size(weights), "weights")
    w = w / w.max()  # the scale does not matter, and squares could overflow
    # n_eff = (Σw)² / Σw²
    return float(w.sum() ** 2 / np.sum(w**2))
