"""A generative classifier: within a class, each feature is an independent Gaussian.

Naive Bayes for word counts is `coursekit.text.MultinomialNB`.
"""

from typing import Self

import numpy as np

from coursekit.base import Classifier
from coursekit.validation import Array, Data, as_labels, check_positive, same_length


def gaussian_posterior(X: Array, priors: Array, means: Array, variances: Array) -> Array:
    """P(class given x), n × classes. `means` and `variances` are classes × d.

    >>> priors, means = np.array([0.8, 0.2]), np.array([[-1], [1]])
    >>> gaussian_posterior(np.array([[0]]), priors, means, np.ones((2, 1)))
    array([[0.8, 0.2]])
    """
    log_joint = np.empty((len(X), len(priors)))
    for c, (prior, mean, variance) in enumerate(zip(priors, means, variances)):
        # log P(c) + Σⱼ log N(xⱼ; μ, σ²), where log N = −½ log(2πσ²) − (xⱼ − μ)² / 2σ²
        log_density = -0.5 * np.log(2 * np.pi * variance) - (X - mean) ** 2 / (2 * variance)
        log_joint[:, c] = np.log(prior) + log_density.sum(axis=1)
    # Bayes' rule. Subtracting each row's largest value changes nothing, and prevents 0 / 0.
    joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
    return joint / joint.sum(axis=1, keepdims=True)


class GaussianNB(Classifier):
    """Learns `priors_`, `means_` and `variances_` by maximum likelihood.

    `var_smoothing` times the largest variance of any feature is added to every variance. Raise it
    for 0/1 features, which are often constant within a class.
    """

    def __init__(self, var_smoothing: float = 1e-9) -> None:
        self.var_smoothing = var_smoothing

    def fit(self, X: Data, y: Data) -> Self:
        X, y = self._training_matrix(X), as_labels(y)
        same_length(X=X, y=y)
        largest = X.var(axis=0).max() if np.ptp(X, axis=0).any() else 1.0
        floor = check_positive(self.var_smoothing, "var_smoothing") * largest
        self.classes_, counts = np.unique(y, return_counts=True)
        self.priors_ = counts / len(y)
        self.means_ = np.array([X[y == c].mean(axis=0) for c in self.classes_])
        self.variances_ = np.array([X[y == c].var(axis=0) for c in self.classes_]) + floor
        return self

    def predict_proba(self, X: Data) -> Array:
        X = self._query_matrix(X)
        return gaussian_posterior(X, self.priors_, self.means_, self.variances_)

    def predict(self, X: Data) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
