"""A generative classifier: within a class, each feature is an independent Gaussian.

Naive Bayes for word counts is `coursekit.text.MultinomialNB`.
"""

from typing import Self

import numpy as np

from coursekit.base import Classifier
from coursekit.numerics import softmax
from coursekit.validation import (
    Array,
    Data,
    as_classes,
    as_matrix,
    as_probabilities,
    check_positive,
    checked,
    same_length,
)


def _check_bells(X: Data, priors: Data, means: Data, variances: Data) -> dict[str, Array]:
    X, priors = as_matrix(X), as_probabilities(priors, "priors")
    means, variances = as_matrix(means, "means"), as_matrix(variances, "variances")
    if not means.shape == variances.shape == (wanted := (len(priors), X.shape[1])):
        raise ValueError(f"means and variances must both be classes × features, {wanted}")
    if variances.min() <= 0 or priors.max() == 0:
        raise ValueError("Every variance must be above 0, and so must some prior")
    return {"X": X, "priors": priors, "means": means, "variances": variances}


@checked(_check_bells)
def gaussian_posterior(X: Array, priors: Array, means: Array, variances: Array) -> Array:
    """P(c | x) for each row x of X: n × classes. `means` and `variances` are classes × d.

    >>> gaussian_posterior([[1]], [0.5, 0.5], means=[[0], [2]], variances=[[1], [4]]).round(2)
    array([[0.58, 0.42]])
    """
    log_joint = np.zeros((len(X), len(priors)))
    for c in range(len(priors)):
        mu, sigma = means[c], np.sqrt(variances[c])
        # log P(xⱼ | c) = −log(√(2π) σ) − (xⱼ − μ)² / 2σ²
        log_bells = -np.log(np.sqrt(2 * np.pi) * sigma) - ((X - mu) / sigma) ** 2 / 2
        # log P(c) P(x | c) = log P(c) + Σⱼ log P(xⱼ | c)
        log_joint[:, c] = np.log(priors[c]) + log_bells.sum(axis=1)
    # Bayes' rule: softmax undoes the logs, and divides by the sum over the classes.
    return softmax(log_joint)


class GaussianNB(Classifier):
    """Learns `priors_`, `means_` and `variances_` by maximum likelihood.

    `var_smoothing` times the largest variance of any feature is added to every variance. Raise it
    for 0/1 features, which are often constant within a class. Where that would exceed a feature's
    whole range, squared, the range is used instead: a column in huge units drowns no other.
    """

    def __init__(self, var_smoothing: float = 1e-9) -> None:
        self.var_smoothing = var_smoothing

    def fit(self, X: Data, y: Data) -> Self:
        smoothing = check_positive(self.var_smoothing, "var_smoothing")
        X, (self.classes_, labels) = self._training_matrix(X), as_classes(y)
        self.priors_ = np.bincount(labels) / same_length(X=X, y=labels)
        with np.errstate(over="ignore", invalid="ignore"):
            gaps, ranges = X - X[0], np.ptp(X, axis=0)  # an offset would cost the sums their digits
            groups = [gaps[labels == c] for c in range(len(self.classes_))]
            self._varies = ranges > 0
            largest = gaps.var(axis=0).max()
            is_drowned = smoothing * largest > ranges**2
            spread = np.where(self._varies, np.where(is_drowned, ranges**2, largest), 1)
            self.means_ = X[0] + np.array([rows.mean(axis=0) for rows in groups])
            self.variances_ = np.array([rows.var(axis=0) for rows in groups]) + smoothing * spread
        if not np.isfinite(self.variances_).all() or self.variances_.min() < np.finfo(float).tiny:
            raise ValueError("X has a column too large or too small to square; standardise it")
        return self

    def predict_proba(self, X: Data) -> Array:
        X = self._query_matrix(X)
        # A feature that never varied says the same of every class, however far from it x is.
        X = np.where(self._varies, X, self.means_[0])
        with np.errstate(over="ignore", invalid="ignore"):
            p = gaussian_posterior(X, self.priors_, self.means_, self.variances_)
        if np.isnan(p).any():
            raise ValueError("X has a value so far from every class that its square overflows")
        return p
