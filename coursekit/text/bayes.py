"""Classifying documents by Bayes' rule."""

from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, clone
from coursekit.numerics import softmax
from coursekit.text.counts import CountModel, as_counts, refuse_negative
from coursekit.text.distributions import log_or_minus_infinity, word_probabilities
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_matrix,
    as_probabilities,
    checked,
    same_length,
    several_classes,
)


def counts_and_members(X: Data, members: Data) -> dict[str, Any]:
    """Counts (n × d), and each document's share in each class (n × k)."""
    X, members = as_counts(X), refuse_negative(as_matrix(members, "members"), "members")
    same_length(X=X, members=members)
    return {"X": X, "members": members}


def _counts_and_dice(X: Data, prior: Data, theta: Data) -> dict[str, Any]:
    prior, theta = as_probabilities(prior, "prior"), as_matrix(theta, "theta")
    same_length(prior=prior, theta=theta)
    return {"X": as_counts(X), "prior": prior, "theta": refuse_negative(theta, "theta")}


@checked(counts_and_members)
def fit_multinomials(X: Matrix, members: Array, pseudocount: float) -> tuple[Array, Array]:
    """The prior π (k) and the word probabilities θ (k × d) of each class, from counts X (n × d).

    members[i, k] is 1 if document i is in class k. It may also be a probability of that.
    """
    prior = members.mean(axis=0)
    # Tₖⱼ = how often the documents of class k have word j
    totals = members.T @ X
    return prior, word_probabilities(totals, pseudocount)


@checked(_counts_and_dice)
def joint_log_probability(X: Matrix, prior: Array, theta: Array) -> Array:
    """log p(x, y = k) for each document and class (n × k), less a term that all classes share."""
    # log πₖ + Σⱼ xⱼ log θₖⱼ
    return log_or_minus_infinity(prior) + X @ log_or_minus_infinity(theta).T


def prior_if_impossible(joint: Array, prior: Array) -> Array:
    """The joint log probabilities, with the prior for a document that no class could write."""
    impossible = np.isneginf(joint).all(axis=1, keepdims=True)
    return np.where(impossible, log_or_minus_infinity(prior), joint)


class _Generative(CountModel, Classifier):
    prior_: Array

    def _joint(self, X: Matrix) -> Array:
        raise NotImplementedError

    def _members(self, X: Matrix, y: Data) -> Array:
        self.classes_, index = several_classes(y)
        same_length(X=X, y=index)
        return index[:, None] == np.arange(len(self.classes_))

    def _scores(self, X: Data) -> Array:
        return prior_if_impossible(self._joint(self._query_matrix(X)), self.prior_)

    def decision_function(self, X: Data) -> Array:
        """With two classes, the log odds of the second. With more, a score for each."""
        joint = self._scores(X)
        return joint[:, 1] - joint[:, 0] if len(self.classes_) == 2 else joint

    def predict_proba(self, X: Data) -> Array:
        """p(y = k given x), a column per class. An empty or impossible document gets the prior."""
        return softmax(self._scores(X))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on measurements, as opposed to counts
        return tags


class MultinomialNB(_Generative):
    """Naive Bayes: a smoothed multinomial for each class, `theta_`, and the classes' `prior_`.

    It is a linear classifier. With two classes the log odds are X @ `coef_` + `intercept_`; with
    more, `coef_` has a row per class. With a pseudocount of 0 a weight can be infinite, and a word
    that no class has is ignored.

    >>> MultinomialNB(pseudocount=0).fit([[2, 0], [1, 1]], ["a", "b"]).predict_proba([[1, 0]])
    array([[0.66666667, 0.33333333]])
    """

    def __init__(self, pseudocount: float = 1.0) -> None:
        self.pseudocount = pseudocount

    def fit(self, X: Data, y: Data) -> Self:
        X = self._training_matrix(X)
        self.prior_, self.theta_ = fit_multinomials(X, self._members(X, y), self.pseudocount)
        self._evidence = np.where(self.theta_.any(axis=0), self.theta_, 1.0)
        w, b = log_or_minus_infinity(self._evidence), np.log(self.prior_)
        self.coef_ = w[1] - w[0] if len(b) == 2 else w
        self.intercept_ = b[1] - b[0] if len(b) == 2 else b
        return self

    def _joint(self, X: Matrix) -> Array:
        return joint_log_probability(X, self.prior_, self._evidence)


class BayesClassifier(_Generative):
    """Bayes' rule with any `distribution`, such as DCM(), fitted to each class on its own."""

    def __init__(self, distribution: Any) -> None:
        self.distribution = distribution

    def fit(self, X: Data, y: Data) -> Self:
        X = self._training_matrix(X)
        members = self._members(X, y)
        self.prior_ = members.mean(axis=0)
        self.distributions_ = [clone(self.distribution).fit(X[rows]) for rows in members.T]
        return self

    def _joint(self, X: Matrix) -> Array:
        likelihoods = [each.log_probability(X) for each in self.distributions_]
        return np.log(self.prior_) + np.column_stack(likelihoods)
