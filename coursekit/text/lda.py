"""Latent Dirichlet allocation: each document is its own blend of topics that all documents share.

`topics` (φ, k × d) holds each topic's word probabilities, and `shares` (θ, n × k) each document's
blend. Variational inference keeps a Dirichlet for each row of both, as smoothed counts of words.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, find
from scipy.special import digamma, gammaln

from coursekit.base import Transformer
from coursekit.numerics import blocks, with_values
from coursekit.progress import track
from coursekit.text.counts import CountModel, as_counts, refuse_negative
from coursekit.text.distributions import has_settled, warn_unsettled
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    check_count,
    check_positive,
    checked,
)

BLOCK = 4096  # entries of X handled at once, so that their rows of factors stay in the cache
TINY = 1e-300  # stands for a probability that has underflowed


class Corpus(NamedTuple):
    counts: Matrix
    shares: Array
    topics: Array


def simulate_corpus(
    n_documents: int = 200,
    *,
    n_words: int = 100,
    n_topics: int = 4,
    length: int = 100,
    alpha: float = 0.1,
    beta: float = 0.1,
    seed: Seed = 0,
) -> Corpus:
    """Documents written by LDA's generative process, with the shares and topics behind them."""
    n, d = check_count(n_documents, "n_documents"), check_count(n_words, "n_words")
    k, length = check_count(n_topics, "n_topics"), check_count(length, "length")
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(d, check_positive(beta, "beta")), size=k)
    shares = rng.dirichlet(np.full(k, check_positive(alpha, "alpha")), size=n)
    # For each place in each document, draw a topic z from the document's shares …
    z = np.array([rng.choice(k, size=length, p=theta) for theta in shares])
    # … and then a word from that topic.
    words = np.empty_like(z)
    for topic, phi in enumerate(topics):
        words[z == topic] = rng.choice(d, size=np.sum(z == topic), p=phi)
    documents = np.repeat(np.arange(n), length)
    return Corpus(csr_array((np.ones(z.size), (documents, words.ravel())), (n, d)), shares, topics)


def _blend_at(X: Matrix, shares: Array, topics: Array) -> Array:
    """Σₖ θᵢₖ φₖⱼ at each stored entry (i, j) of X, without forming the n × d product."""
    lengths, by_word, blend = np.diff(X.indptr), topics.T.copy(), np.empty(X.nnz)
    ones = np.ones(len(topics))
    for rows in blocks(len(lengths), X.nnz // len(lengths), size=BLOCK):
        part = slice(X.indptr[rows[0]], X.indptr[rows[-1] + 1])
        products = by_word.take(X.indices[part], axis=0)
        products *= shares[rows].repeat(lengths[rows], axis=0)
        blend[part] = products @ ones  # quicker than a sum over so few columns
    return np.maximum(blend, TINY, out=blend)


def _counts_and_blends(X: Data, shares: Data, topics: Data) -> dict[str, Any]:
    X, shares = as_counts(X), refuse_negative(as_matrix(shares, "shares"), "shares")
    topics = refuse_negative(as_matrix(topics, "topics"), "topics")
    if (*shares.shape, topics.shape[1]) != (X.shape[0], len(topics), X.shape[1]):
        raise ValueError(
            f"shares must be documents × topics and topics must be topics × words, but their "
            f"shapes are {shares.shape} and {topics.shape}, and that of X is {X.shape}"
        )
    if (_blend_at(X, shares, topics) <= TINY).any():
        raise ValueError("A document has a word to which none of its topics gives any probability")
    return {"X": X, "shares": shares, "topics": topics}


@checked(_counts_and_blends)
def share_out_each(X: Matrix, shares: Array, topics: Array) -> tuple[Array, Array]:
    """Divide each count of X (n × d) among the topics, given θ (n × k) and φ (k × d).

    Gives the parts added up by document (n × k) and by word (k × d).
    """
    by_document, by_word = np.zeros(shares.shape), np.zeros(topics.shape)
    documents, words, counts = find(X)  # the entries that are not 0
    for i, j, x in zip(documents, words, counts):
        # rᵢⱼₖ = θᵢₖ φₖⱼ / Σₗ θᵢₗ φₗⱼ, for all the topics k
        r = shares[i] * topics[:, j] / (shares[i] @ topics[:, j])
        by_document[i] += x * r
        by_word[:, j] += x * r
    return by_document, by_word


@checked(_counts_and_blends)
def share_out(X: Matrix, shares: Array, topics: Array) -> tuple[Array, Array, float]:
    """What `share_out_each` gives, for all the counts at once; and Σᵢⱼ xᵢⱼ log Σₖ θᵢₖ φₖⱼ."""
    by_document, by_word, blend = _share_out(X, shares, topics)
    return by_document, by_word, float(X.data @ np.log(blend))


def _share_out(X: Matrix, shares: Array, topics: Array) -> tuple[Array, Array, Array]:
    blend = _blend_at(X, shares, topics)
    # Topic k's part of xᵢⱼ is θᵢₖ φₖⱼ · ratioᵢⱼ.
    ratio = with_values(X, X.data / blend)
    return shares * (ratio @ topics.T), topics * (ratio.T @ shares).T, blend


def _proportions(counts: Array) -> Array:
    """The mean of each row's Dirichlet."""
    return counts / counts.sum(axis=1, keepdims=True)


def expected_log(counts: Array) -> Array:
    """E[log p] under each row's Dirichlet. Its exp is about (count − ½) / total."""
    return digamma(counts) - digamma(counts.sum(axis=1, keepdims=True))


def _divergence_from_prior(counts: Array, logs: Array, prior: float) -> float:
    """Σ over the rows of KL(Dirichlet(counts) ‖ Dirichlet(prior)); `logs` is their expected_log."""
    rows, size = counts.shape
    posterior = gammaln(counts.sum(axis=1)).sum() - gammaln(counts).sum()
    flat = rows * (gammaln(size * prior) - size * gammaln(prior))
    return float(posterior - flat + np.sum((counts - prior) * logs))


def variational_step(
    X: Matrix, document_counts: Array, word_counts: Array, alpha: float, beta: float
) -> tuple[Array, Array, float]:
    """New counts for the documents and the topics, and the lower bound on log p(X) at the old."""
    log_shares, log_topics = expected_log(document_counts), expected_log(word_counts)
    by_document, by_word, blend = _share_out(X, np.exp(log_shares), np.exp(log_topics))
    bound = (
        float(X.data @ np.log(blend))
        - _divergence_from_prior(document_counts, log_shares, alpha)
        - _divergence_from_prior(word_counts, log_topics, beta)
    )
    return alpha + by_document, beta + by_word, bound


def _rough_topics(
    X: Matrix, k: int, alpha: float, beta: float, steps: int, seed: Seed
) -> tuple[Array, Array]:
    """A start for the variational steps: the same sharing out, with plain proportions.

    Variational steps starve small counts, so from a random start they fix words to topics too soon.
    """
    rng = np.random.default_rng(seed)
    document_counts = np.ones((X.shape[0], k))
    word_counts = rng.gamma(1.0, size=(k, X.shape[1])) * (X.sum(axis=0) / k) + beta
    for _ in range(steps):
        by_document, by_word, _ = _share_out(
            X, _proportions(document_counts), _proportions(word_counts)
        )
        document_counts, word_counts = alpha + by_document, beta + by_word
    return document_counts, word_counts


def _climb_bound(
    X: Matrix, documents: Array, words: Array, alpha: float, beta: float, max_iter: int, tol: float
) -> tuple[Array, list[float]]:
    """Variational steps from these counts to a local maximum: its word counts, and each bound."""
    history = []
    for _ in range(max_iter):
        documents, words, bound = variational_step(X, documents, words, alpha, beta)
        history.append(bound)
        if has_settled(history, tol):
            break
    else:
        warn_unsettled("LDA", max_iter)
    return words, history


def infer_shares(
    X: Matrix, word_counts: Array, alpha: float, *, max_iter: int = 2000, tol: float = 1e-4
) -> Array:
    """Each document's blend (n × k), with the topics held fixed. It depends on no other row."""
    topics = np.exp(expected_log(word_counts))
    counts, moving = np.ones((X.shape[0], len(topics))), np.arange(X.shape[0])
    for _ in range(max_iter):
        old = counts[moving]
        counts[moving] = alpha + _share_out(X[moving], np.exp(expected_log(old)), topics)[0]
        moving = moving[np.abs(_proportions(counts[moving]) - _proportions(old)).max(axis=1) > tol]
        if len(moving) == 0:
            break
    else:
        warn_unsettled("The blend of a document", max_iter)
    return _proportions(counts)


def completion_perplexity(X: Data, word_counts: Array, alpha: float, *, seed: Seed = 0) -> float:
    """Infer each document's blend from a random half of its words, and predict the other half.

    The result is exp(−mean log probability of a hidden word). An even guess among d words gives d.
    """
    X, alpha = as_counts(X), check_positive(alpha, "alpha")
    word_counts = as_matrix(word_counts, "word_counts")
    check_positive(word_counts.min(), "Each smoothed count in word_counts")
    if word_counts.shape[1] != X.shape[1]:
        raise ValueError(f"X has {X.shape[1]} words, but word_counts has {word_counts.shape[1]}")
    if (X.data % 1).any():
        raise ValueError("Perplexity needs whole counts, but X has fractions; do not weight it")
    return float(np.exp(-_mean_hidden_log(X, word_counts, alpha, seed)))


def _mean_hidden_log(X: Matrix, word_counts: Array, alpha: float, seed: Seed) -> float:
    """A coin shows or hides each word, and likewise what is left of a count that is not whole."""
    rng, (whole, rest) = np.random.default_rng(seed), np.divmod(X.data, 1)
    shown = rng.binomial(whole.astype(int), 0.5) + rest * (rest.any() and rng.random(X.nnz) < 0.5)
    hidden = X.data - shown
    if not hidden.any():
        raise ValueError("X has too few words to hide half of them; pass more documents")
    shares = infer_shares(as_counts(with_values(X, shown)), word_counts, alpha)
    p = _blend_at(X, shares, _proportions(word_counts))
    return float(hidden @ np.log(p) / hidden.sum())


class LDA(CountModel, Transformer):
    """Finds `n_topics` topics by variational inference. `transform` gives each document's blend.

    `alpha` and `beta` are the pseudocounts of a document's topics and of a topic's words. It learns
    `topics_` (topics × words, the most used first), their smoothed `word_counts_`, and `history_`,
    a lower bound on the log probability of the corpus that no step lowers. A run can end with two
    subjects merged and a third split, so the best of `restarts` runs is kept. Each begins with
    `warm_up` plain steps of `share_out`.

    >>> model = LDA(2).fit([[9, 9, 0, 0], [8, 9, 0, 0], [0, 0, 9, 9]])
    >>> model.transform([[0, 0, 5, 5], [5, 0, 0, 5]]).round(1)
    array([[0. , 1. ],
           [0.5, 0.5]])
    """

    def __init__(
        self,
        n_topics: int = 10,
        *,
        alpha: float = 0.1,
        beta: float = 0.1,
        restarts: int = 3,
        warm_up: int = 40,
        max_iter: int = 500,
        tol: float = 1e-4,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.n_topics = n_topics
        self.alpha = alpha
        self.beta = beta
        self.restarts = restarts
        self.warm_up = warm_up
        self.max_iter = max_iter
        self.tol = tol
        self.seed = seed
        self.progress = progress

    def fit(self, X: Data, y: Data = None) -> Self:
        k, warm_up = check_count(self.n_topics, "n_topics"), check_count(self.warm_up, "warm_up", 0)
        alpha, beta = check_positive(self.alpha, "alpha"), check_positive(self.beta, "beta")
        max_iter, tol = check_count(self.max_iter, "max_iter"), check_positive(self.tol, "tol")
        X = self._training_matrix(X)
        if X.nnz == 0:
            raise ValueError("X has no words: every count is 0")
        rng = np.random.default_rng(self.seed)
        runs = (
            _climb_bound(
                X, *_rough_topics(X, k, alpha, beta, warm_up, rng), alpha, beta, max_iter, tol
            )
            for _ in track(range(check_count(self.restarts, "restarts")), "LDA", show=self.progress)
        )
        words, self.history_ = max(runs, key=lambda run: run[1][-1])
        self.word_counts_ = words[np.argsort(-words.sum(axis=1), kind="stable")]
        self.topics_, self.n_iter_ = _proportions(self.word_counts_), len(self.history_)
        return self

    def transform(self, X: Data) -> Array:
        return infer_shares(self._query_matrix(X), self.word_counts_, self.alpha)

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        self._require_fit()
        return self._numbered_names(len(self.topics_), input_features)

    def perplexity(self, X: Data, *, seed: Seed = 0) -> float:
        """Of held-out documents, by `completion_perplexity`. Lower is better."""
        return completion_perplexity(
            self._query_matrix(X), self.word_counts_, self.alpha, seed=seed
        )

    def score(self, X: Data, y: Data = None) -> float:
        """The mean log probability of a hidden word, so that a search can maximise it."""
        return _mean_hidden_log(self._query_matrix(X), self.word_counts_, self.alpha, seed=0)
