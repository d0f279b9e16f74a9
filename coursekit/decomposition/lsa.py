"""Latent semantic analysis: the SVD of a weighted table of documents by words."""

from typing import Self

import numpy as np
from scipy import sparse

from coursekit.base import Transformer
from coursekit.decomposition.svd import truncated_svd
from coursekit.numerics import unit_rows
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_matrix,
    check_choice,
    check_count,
    check_magnitude,
    check_positive,
    is_sparse,
)


def entropy_weights(counts: Data) -> Array:
    """A weight per word: 1 if it is in a single document, 0 if it is spread evenly over all.

    >>> entropy_weights(np.array([[5, 1, 2], [0, 1, 2], [0, 1, 0], [0, 1, 0]])).round(3)
    array([1. , 0. , 0.5])
    """
    counts = as_matrix(counts, "counts", sparse=True)
    check_positive(counts.min(), "Each count", zero=True)
    (n, d), (_, word, count) = counts.shape, sparse.find(counts)
    # pᵢⱼ = document i's share of all the occurrences of word j
    p = count / np.bincount(word, count, d)[word]
    # gⱼ = 1 + Σᵢ pᵢⱼ log pᵢⱼ / log n
    weights = 1 + np.bincount(word, p * np.log(p), d) / np.log(max(n, 2))
    return np.where(weights > 1e-12, weights, 0.0)


class LogEntropyWeighting(Transformer):
    """Replace each count xᵢⱼ by gⱼ log(1 + xᵢⱼ), with the `entropy_weights` g in `weights_`."""

    _accepts_sparse = _needs_non_negative = True

    def fit(self, X: Data, y: Data = None) -> Self:
        self.weights_ = entropy_weights(self._training_matrix(X))
        return self

    def transform(self, X: Data) -> Matrix:
        X = self._query_matrix(X)
        return (X.log1p() if is_sparse(X) else np.log1p(X)) @ sparse.diags_array(self.weights_)

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        return np.array(self._names_in(input_features), dtype=object)


class LSA(Transformer):
    """Recode word counts as `n_components` concepts.

    With `weighting="log-entropy"` each weighted document is scaled to length 1, so that long ones
    do not take the concepts over; None uses X as it is. It learns `components_` (Vᵀ),
    `singular_values_`, `documents_` (US, a row per document) and `words_` (VS, a row per word).
    """

    _accepts_sparse = True

    def __init__(self, n_components: int = 50, *, weighting: str | None = "log-entropy") -> None:
        self.n_components = n_components
        self.weighting = weighting

    @property
    def _needs_non_negative(self) -> bool:  # type: ignore[override]
        return self.weighting is not None

    def fit(self, X: Data, y: Data = None) -> Self:
        check_choice(self.weighting, "weighting", ["log-entropy", None])
        X = self._training_matrix(X)
        k = check_count(self.n_components, "n_components", 1, min(X.shape))
        self.weighting_ = LogEntropyWeighting().fit(X) if self.weighting else None
        A = self._weighted(X)
        check_magnitude(A)
        _, s, Vt = truncated_svd(A, k)
        # A word that no concept holds is left with rounding errors, which a cosine would magnify.
        lengths = np.sqrt((A * A).sum(axis=0))
        is_held = (lengths > 0) & (np.linalg.norm(Vt.T * s, axis=1) > 1e-10 * lengths)
        self.singular_values_, self.components_ = s, np.where(is_held, Vt, 0.0)
        self.documents_ = A @ self.components_.T
        self.words_ = self.components_.T * self.singular_values_
        return self

    def transform(self, X: Data) -> Array:
        """Fold documents or queries in. AV = US, so a row q of weights goes to qV."""
        return self._weighted(self._query_matrix(X)) @ self.components_.T

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        self._require_fit()
        return self._numbered_names(len(self.components_), input_features)

    def similarities(self, queries: Data) -> Array:
        """The cosine between each query, a row of counts, and each training document.

        A query or a document without a known word gets 0.
        """
        return unit_rows(self.transform(queries)) @ unit_rows(self.documents_).T

    def similar_words(self, word: int, n: int = 10) -> Array:
        """The column numbers of the words whose concepts are most like those of column `word`."""
        self._require_fit()
        word, vectors = check_count(word, "word", 0, len(self.words_) - 1), unit_rows(self.words_)
        if not vectors[word].any():
            raise ValueError(f"The word in column {word} has no part in any of the concepts")
        order = np.argsort(-vectors @ vectors[word], kind="stable")
        return order[order != word][: check_count(n, "n")]

    def _weighted(self, X: Matrix) -> Matrix:
        return unit_rows(self.weighting_.transform(X)) if self.weighting_ else X
