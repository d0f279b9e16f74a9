"""Two distributions over the counts in a document: the multinomial, and the bursty DCM."""

from typing import Any, Self

import numpy as np
from scipy.special import betaln, digamma, gammaln

from coursekit.base import warn
from coursekit.numerics import with_values
from coursekit.text.counts import CountModel, as_counts, document_frequency, refuse_negative
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    as_vector,
    check_count,
    check_positive,
    checked,
)


def _totals(totals: Data, pseudocount: float) -> dict[str, Any]:
    c = check_positive(pseudocount, "pseudocount", zero=True)
    T = as_vector(totals, "totals") if np.ndim(totals) == 1 else as_matrix(totals, "totals")
    refuse_negative(T, "totals")
    # No counts and no smoothing would give 0 / 0. As c falls to 0, the limit is a fair die.
    return {"totals": T if c > 0 else T + ~T.any(axis=-1, keepdims=True), "pseudocount": c}


@checked(_totals)
def word_probabilities(totals: Array, pseudocount: float) -> Array:
    """The die θ from each word's total count Tⱼ. A row of totals per class gives a θ for each."""
    # θⱼ = (Tⱼ + c) / (T + d c)
    smoothed = totals + pseudocount
    return smoothed / smoothed.sum(axis=-1, keepdims=True)


def log_or_minus_infinity(p: Array) -> Array:
    """The log of probabilities, some of which may be 0."""
    with np.errstate(divide="ignore"):
        return np.log(p)


def log_orderings(X: Matrix) -> Array:
    """For each document, the log of the number of word sequences that have its counts."""
    # log L! − Σⱼ log xⱼ!
    return gammaln(X.sum(axis=1) + 1) - with_values(X, gammaln(X.data + 1)).sum(axis=1)


def _log_rising(a: Array | float, n: Array) -> Array:
    """log of a(a + 1)…(a + n − 1). Unlike log Γ(a + n) − log Γ(a), it stays exact for a huge a."""
    some = np.where(n > 0, n, 1)
    return np.where(n > 0, gammaln(some) - betaln(a, some), 0)


def dcm_log_probability(X: Data, beta: Data) -> Array:
    """log p(x; β) for each row of X, from an urn that starts with βⱼ of word j."""
    X, beta = as_counts(X), as_vector(beta, "beta")
    check_positive(beta.min(), "Each beta")
    if len(beta) != X.shape[1]:
        raise ValueError(f"beta has {len(beta)} values for {X.shape[1]} words")
    # βⱼ(βⱼ + 1)…(βⱼ + xⱼ − 1) for each word that is present, over s(s + 1)…(s + L − 1)
    words = with_values(X, _log_rising(beta[X.indices], X.data)).sum(axis=1)
    return log_orderings(X) + words - _log_rising(beta.sum(), X.sum(axis=1))


def fit_dcm(
    X: Matrix, pseudocount: float = 0.1, *, max_iter: int = 2000, tol: float = 1e-7
) -> tuple[Array, list[float]]:
    """β by Minka's fixed point, and the objective before each step, which never falls.

    The objective is Σᵢ log p(xᵢ; β) + c Σⱼ log(βⱼ / s). Its second term is the multinomial's
    smoothing: it keeps a word that no training document has from being impossible.
    """
    X, c = as_counts(X), check_positive(pseudocount, "pseudocount")
    max_iter, tol = check_count(max_iter, "max_iter"), check_positive(tol, "tol")
    d, lengths = X.shape[1], X.sum(axis=1)
    # Documents that have word j equally often give equal terms, so each term is computed once.
    pairs, repeats = np.unique(X.indices + 1j * X.data, return_counts=True)
    j, x = pairs.real.astype(int), pairs.imag
    orderings = log_orderings(X).sum()
    beta = word_probabilities(document_frequency(X), c) * max(lengths.mean(), 1)
    history: list[float] = []
    for _ in range(max_iter):
        s = beta.sum()
        words = repeats @ (gammaln(x + beta[j]) - gammaln(beta[j]))
        urns = np.sum(gammaln(lengths + s) - gammaln(s))
        history.append(float(orderings + words - urns + c * np.log(beta / s).sum()))
        if has_settled(history, tol):
            break
        # βⱼ ← (c + βⱼ Σᵢ [ψ(xᵢⱼ + βⱼ) − ψ(βⱼ)]) / (d c / s + Σᵢ [ψ(Lᵢ + s) − ψ(s)])
        gains = np.bincount(j, repeats * (digamma(x + beta[j]) - digamma(beta[j])), d)
        beta = (c + beta * gains) / (d * c / s + np.sum(digamma(lengths + s) - digamma(s)))
    else:
        warn_unsettled("The DCM's fit", max_iter)
    return beta, history


def draw_from_urn(beta: Data, length: int, n_documents: int = 1, *, seed: Seed = 0) -> Array:
    """Counts (documents × words) from Pólya's urn: each ball goes back with another like it."""
    start = as_vector(beta, "beta")
    check_positive(start.min(), "Each beta")
    rng = np.random.default_rng(seed)
    counts = np.zeros((check_count(n_documents, "n_documents"), len(start)), dtype=int)
    for drawn in range(check_count(length, "length", 0)):
        # p(next word is j) = (βⱼ + xⱼ) / (s + the number drawn so far)
        counts += rng.multinomial(1, (start + counts) / (start.sum() + drawn))
    return counts


def has_settled(history: list[float], tol: float) -> bool:
    """Whether the last step changed the objective by at most that share of its size."""
    return len(history) > 1 and abs(history[-1] - history[-2]) <= tol * max(abs(history[-2]), 1)


def warn_unsettled(method: str, max_iter: int) -> None:
    warn(f"{method} had not settled after {max_iter} steps; raise max_iter or tol")


class Distribution(CountModel):
    """A probability for each document, given its length."""

    def log_probability(self, X: Data) -> Array:
        raise NotImplementedError

    def score(self, X: Data, y: Data = None) -> float:
        """The mean log probability of a document."""
        return float(self.log_probability(X).mean())


class Multinomial(Distribution):
    """Every word of a document is drawn afresh from the same probabilities, `theta_`.

    >>> Multinomial(pseudocount=1).fit([[3, 0], [2, 1]]).theta_
    array([0.75, 0.25])
    """

    def __init__(self, pseudocount: float = 1.0) -> None:
        self.pseudocount = pseudocount

    def fit(self, X: Data, y: Data = None) -> Self:
        self.theta_ = word_probabilities(self._training_matrix(X).sum(axis=0), self.pseudocount)
        return self

    def log_probability(self, X: Data) -> Array:
        X = self._query_matrix(X)
        return log_orderings(X) + X @ log_or_minus_infinity(self.theta_)


class DCM(Distribution):
    """The Dirichlet compound multinomial: a word that has appeared is likelier to appear again.

    `beta_` holds the urn's first balls. The smaller their sum, the burstier the words; as the sum
    grows, the distribution becomes the multinomial.
    """

    def __init__(
        self, pseudocount: float = 0.1, *, max_iter: int = 2000, tol: float = 1e-7
    ) -> None:
        self.pseudocount = pseudocount
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Data, y: Data = None) -> Self:
        self.beta_, self.history_ = fit_dcm(
            self._training_matrix(X), self.pseudocount, max_iter=self.max_iter, tol=self.tol
        )
        self.n_iter_ = len(self.history_)
        return self

    def log_probability(self, X: Data) -> Array:
        return dcm_log_probability(self._query_matrix(X), self.beta_)
