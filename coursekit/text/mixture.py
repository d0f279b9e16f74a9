"""Clustering documents: naive Bayes without the labels."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import logsumexp, softmax, xlogy

from coursekit.progress import track
from coursekit.text.bayes import fit_multinomials, joint_log_probability
from coursekit.text.distributions import Distribution, has_settled, log_orderings, warn_unsettled
from coursekit.validation import Array, Data, Matrix, Seed, check_count, check_positive


class Mixture(NamedTuple):
    prior: Array  # k
    theta: Array  # k × d
    history: list[float]


def mixture_em(
    X: Matrix, members: Array, pseudocount: float, *, max_iter: int = 200, tol: float = 1e-6
) -> Mixture:
    """Expectation-maximisation from a first guess at p(cluster k given document i), n × k.

    No step lowers Σᵢ log Σₖ πₖ p(xᵢ; θₖ) + c Σₖⱼ log θₖⱼ, which is what `history` records.
    """
    orderings, history = log_orderings(X).sum(), []
    for _ in range(max_iter):
        # M step: train naive Bayes, with each document shared among the clusters
        prior, theta = fit_multinomials(X, members, pseudocount)
        # E step: share each document out again, by Bayes' rule
        joint = joint_log_probability(X, prior, theta)
        members = softmax(joint, axis=1)
        smoothing = xlogy(pseudocount, theta).sum()
        history.append(float(orderings + logsumexp(joint, axis=1).sum() + smoothing))
        if has_settled(history, tol):
            break
    else:
        warn_unsettled("EM", max_iter)
    return Mixture(prior, theta, history)


class MultinomialMixture(Distribution):
    """Each document comes from one of `n_clusters` multinomials; the best of `restarts` runs of EM.

    It learns `prior_`, `theta_` (clusters × words) and the training documents' `labels_`.

    >>> labels = MultinomialMixture(2).fit([[9, 0], [8, 1], [0, 9], [1, 8]]).labels_
    >>> (labels == labels[0]).tolist()
    [True, True, False, False]
    """

    def __init__(
        self,
        n_clusters: int = 5,
        *,
        pseudocount: float = 0.1,
        restarts: int = 5,
        max_iter: int = 200,
        tol: float = 1e-6,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.pseudocount = pseudocount
        self.restarts = restarts
        self.max_iter = max_iter
        self.tol = tol
        self.seed = seed
        self.progress = progress

    def fit(self, X: Data, y: Data = None) -> Self:
        X, rng = self._training_matrix(X), np.random.default_rng(self.seed)
        k = check_count(self.n_clusters, "n_clusters", 1, X.shape[0])
        c = check_positive(self.pseudocount, "pseudocount", zero=True)
        max_iter, tol = check_count(self.max_iter, "max_iter"), check_positive(self.tol, "tol")
        runs = (
            mixture_em(X, rng.dirichlet(np.ones(k), X.shape[0]), c, max_iter=max_iter, tol=tol)
            for _ in track(range(check_count(self.restarts, "restarts")), "EM", show=self.progress)
        )
        self.prior_, self.theta_, self.history_ = max(runs, key=lambda run: run.history[-1])
        self.labels_ = self.predict(X)
        return self

    def predict_proba(self, X: Data) -> Array:
        """p(cluster given document). An empty or impossible document gets the prior."""
        joint = joint_log_probability(self._query_matrix(X), self.prior_, self.theta_)
        possible = np.isfinite(joint).any(axis=1, keepdims=True)
        return np.where(possible, softmax(np.where(possible, joint, 0), axis=1), self.prior_)

    def predict(self, X: Data) -> Array:
        return self.predict_proba(X).argmax(axis=1)

    def log_probability(self, X: Data) -> Array:
        X = self._query_matrix(X)
        joint = joint_log_probability(X, self.prior_, self.theta_)
        return log_orderings(X) + logsumexp(joint, axis=1)
