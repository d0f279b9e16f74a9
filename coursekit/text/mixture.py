"""Clustering documents: naive Bayes without the labels."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from scipy.special import logsumexp, xlogy

from coursekit.numerics import softmax
from coursekit.progress import track
from coursekit.text.bayes import (
    counts_and_members,
    fit_multinomials,
    joint_log_probability,
    prior_if_impossible,
)
from coursekit.text.distributions import Distribution, has_settled, log_orderings, warn_unsettled
from coursekit.validation import Array, Data, Matrix, Seed, check_count, check_positive, checked


class Mixture(NamedTuple):
    prior: Array  # k
    theta: Array  # k × d
    history: list[float]


@checked(counts_and_members)
def em_steps(X: Matrix, members: Array, pseudocount: float) -> Iterator[tuple[Array, Array, Array]]:
    """EM from a first guess at the responsibilities rᵢₖ, `members` (n × k).

    After each step it gives π (k), θ (k × d) and the joint log probabilities (n × k).
    """
    while True:
        # M step: train naive Bayes, with document i counted rᵢₖ times in class k
        prior, theta = fit_multinomials(X, members, pseudocount)
        # E step: rᵢₖ = πₖ p(xᵢ; θₖ) / Σₗ πₗ p(xᵢ; θₗ), which is the softmax of the logs
        joint = joint_log_probability(X, prior, theta)
        members = softmax(joint)
        yield prior, theta, joint


@checked(counts_and_members)
def mixture_em(
    X: Matrix, members: Array, pseudocount: float, *, max_iter: int = 200, tol: float = 1e-6
) -> Mixture:
    """`em_steps` until one changes the objective by less than `tol` of it.

    No step lowers Σᵢ log Σₖ πₖ p(xᵢ; θₖ) + c Σₖⱼ log θₖⱼ, which is what `history` records.
    """
    c = check_positive(pseudocount, "pseudocount", zero=True)
    max_iter, tol = check_count(max_iter, "max_iter"), check_positive(tol, "tol", zero=True)
    orderings, history, steps = log_orderings(X).sum(), [], em_steps(X, members, c)
    for _ in range(max_iter):
        prior, theta, joint = next(steps)
        smoothing = xlogy(c, theta).sum()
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
        self.labels_, self.n_iter_ = self.predict(X), len(self.history_)
        return self

    def predict_proba(self, X: Data) -> Array:
        """p(cluster given document). An empty or impossible document gets the prior."""
        joint = joint_log_probability(self._query_matrix(X), self.prior_, self.theta_)
        return softmax(prior_if_impossible(joint, self.prior_))

    def predict(self, X: Data) -> Array:
        return self.predict_proba(X).argmax(axis=1)

    def log_probability(self, X: Data) -> Array:
        X = self._query_matrix(X)
        joint = joint_log_probability(X, self.prior_, self.theta_)
        return log_orderings(X) + logsumexp(joint, axis=1)
