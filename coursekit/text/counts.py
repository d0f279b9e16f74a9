"""The bag of words: a sparse table with a row per document and a column per word."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, repeat
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from coursekit.base import Estimator, Transformer
from coursekit.text.tokens import ENGLISH_STOP_WORDS, normalize, tokenize
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_matrix,
    check_between,
    check_choice,
    check_count,
)


def _count_matrix(bags: list[Counter[str]], vocabulary: Mapping[str, int]) -> Matrix:
    """X[i, j] is how often document i has word j. Words outside the vocabulary are dropped."""
    rows = np.repeat(np.arange(len(bags), dtype=np.int32), [len(bag) for bag in bags])
    columns = np.fromiter(map(vocabulary.get, chain.from_iterable(bags), repeat(-1)), np.int32)
    counts = np.fromiter(chain.from_iterable(bag.values() for bag in bags), float)
    known = columns >= 0
    return csr_array((counts[known], (rows[known], columns[known])), (len(bags), len(vocabulary)))


def document_frequency(X: Data) -> Array:
    """For each word, the number of documents that have it."""
    X = as_counts(X)
    return np.bincount(X.indices, minlength=X.shape[1])


def _choose_words(X: Matrix, min_documents: int, max_share: float, max_words: int | None) -> Array:
    """The columns that are neither too rare nor too common; at most the `max_words` commonest."""
    min_documents = check_count(min_documents, "min_documents")
    max_share = check_between(max_share, "max_share", 0, 1)
    found_in = np.bincount(X.indices, minlength=X.shape[1])  # X may have no column at all
    kept = np.flatnonzero((found_in >= min_documents) & (found_in / X.shape[0] <= max_share))
    if len(kept) == 0:
        raise ValueError(
            f"No word is left: of {X.shape[1]:,} words, none is in at least {min_documents} and at "
            f"most {max_share:.0%} of the documents; check min_documents, max_share, stop_words"
            + ". X has only one sample"
            * (X.shape[0] == 1)
        )
    if max_words is not None:
        kept = kept[
            np.argsort(-found_in[kept], kind="stable")[: check_count(max_words, "max_words")]
        ]
    return np.sort(kept)


class BagOfWords(Transformer):
    """Learns a vocabulary from documents, and turns documents into sparse rows of counts.

    A document is a string, or a list of words if you have split it yourself. A word is kept if it
    is in at least `min_documents` and at most `max_share` of the training documents; `max_words`
    then keeps those in the most documents. `stop_words` is "english" or a list. `stem` names a
    Snowball language. `ngrams=2` also counts pairs of neighbouring words.

    `words_` lists the columns in sorted order, and `vocabulary_` maps each word to its column.

    >>> bag = BagOfWords(stop_words="english", stem="english")
    >>> bag.fit_transform(["The dog chased dogs.", "A cat!"]).toarray()
    array([[0., 1., 2.],
           [1., 0., 0.]])
    >>> bag.words_.tolist()
    ['cat', 'chase', 'dog']
    """

    _takes_a_table = False
    _accepts_text = True

    def __init__(
        self,
        min_documents: int = 1,
        *,
        max_share: float = 1.0,
        max_words: int | None = None,
        stop_words: str | Iterable[str] | None = None,
        stem: str | None = None,
        ngrams: int = 1,
    ) -> None:
        self.min_documents = min_documents
        self.max_share = max_share
        self.max_words = max_words
        self.stop_words = stop_words
        self.stem = stem
        self.ngrams = ngrams

    def fit(self, X: Data, y: Data = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Data, y: Data = None) -> Matrix:
        bags = self._bags(X)
        words = np.array(sorted(set().union(*bags)), dtype=object)
        counts = _count_matrix(bags, {word: j for j, word in enumerate(words)})
        kept = _choose_words(counts, self.min_documents, self.max_share, self.max_words)
        self.words_ = words[kept]
        self.vocabulary_ = {word: j for j, word in enumerate(self.words_)}
        return counts[:, kept]

    def transform(self, X: Data) -> Matrix:
        self._require_fit()
        return _count_matrix(self._bags(X), self.vocabulary_)

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        self._require_fit()
        return self.words_

    def terms(self, document: str | Iterable[str]) -> list[str]:
        """What is counted in one document, in order, before the vocabulary is applied."""
        return self._analyzer()(document)

    def _bags(self, documents: Data) -> list[Counter[str]]:
        return list(map(Counter, map(self._analyzer(), _as_documents(documents))))

    def _analyzer(self) -> Callable[[str | Iterable[str]], list[str]]:
        stop_words = _as_stop_words(self.stop_words)
        stem = None if self.stem is None else _stemmer(self.stem)
        lengths = range(2, check_count(self.ngrams, "ngrams") + 1)

        def analyze(document: str | Iterable[str]) -> list[str]:
            words = tokenize(document) if isinstance(document, str) else list(map(str, document))
            if stop_words:
                words = [word for word in words if word not in stop_words]
            if stem:
                words = list(map(stem, words))
            phrases = (words[i : i + n] for n in lengths for i in range(len(words) - n + 1))
            return words + list(map(" ".join, phrases))

        return analyze


class CountModel(Estimator):
    """An estimator whose X is a table of counts. It works on X as a sparse matrix."""

    _accepts_sparse = _needs_non_negative = True

    def _as_matrix(self, X: Data) -> Matrix:
        return _without_zeros(super()._as_matrix(_not_text(X)))


class VocabularyFilter(CountModel, Transformer):
    """Chooses the vocabulary as BagOfWords does, from documents that are already counted.

    Counting a document uses no other document, so it can be done once, before cross-validation.
    With this step in the pipeline, each fold still learns its own vocabulary, `columns_`.
    """

    def __init__(
        self, min_documents: int = 2, *, max_share: float = 1.0, max_words: int | None = None
    ) -> None:
        self.min_documents = min_documents
        self.max_share = max_share
        self.max_words = max_words

    def fit(self, X: Data, y: Data = None) -> Self:
        counts = self._training_matrix(X)
        self.columns_ = _choose_words(counts, self.min_documents, self.max_share, self.max_words)
        return self

    def transform(self, X: Data) -> Matrix:
        return self._query_matrix(X)[:, self.columns_]

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        return np.array(self._names_in(input_features), dtype=object)[self.columns_]


def as_counts(X: Data) -> Matrix:
    """X as a sparse table whose stored entries are all above 0. They need not be whole."""
    counts = _without_zeros(as_matrix(_not_text(X), sparse=True))
    refuse_negative(counts.data, "X")
    return counts


def refuse_negative(values: Array, name: str) -> Array:
    """For counts and probabilities that are passed straight to a function."""
    if (values < 0).any():
        raise ValueError(f"Negative values in data: {name} has {values.min():g}")
    return values


def _without_zeros(X: Matrix) -> Matrix:
    counts = csr_array(X)
    if not counts.data.all():
        counts = counts.copy()
        counts.eliminate_zeros()  # a stored 0 times log 0 would be NaN
    return counts


def _not_text(X: Data) -> Data:
    flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    if flat and isinstance(next(iter(X), None), str):
        raise ValueError("X must hold counts, not text; count the words first with BagOfWords")
    return X


def _as_documents(X: Data) -> list[str | Iterable[str]]:
    import pandas as pd

    if isinstance(X, str):
        raise ValueError("X must be a list of documents, not one string; write [text]")
    if isinstance(X, Mapping | set):
        raise ValueError(f"X must be a list of documents, not a {type(X).__name__}")
    if getattr(X, "ndim", 1) == 2:
        if X.shape[1] != 1:
            raise ValueError(f"X must be a single column of text, but has {X.shape[1]} columns")
        X = np.asarray(X)[:, 0]
    documents = list(X)
    if not documents:
        raise ValueError("X is empty: it has no documents")
    for row, document in enumerate(documents):
        if isinstance(document, list | tuple | np.ndarray):
            if any(pd.isna(word) is True for word in document if not isinstance(word, str)):
                raise ValueError(f"Document {row} has a missing value among its words")
        elif not isinstance(document, str):
            advice = "decode it" if isinstance(document, bytes) else "write a missing text as ''"
            raise ValueError(f"Document {row} is {document!r:.40}, which is not text; {advice}")
    return documents


def _as_stop_words(stop_words: str | Iterable[str] | None) -> frozenset[str]:
    if isinstance(stop_words, str):
        if stop_words != "english":
            raise ValueError(f"stop_words must be 'english' or a list of words, not {stop_words!r}")
        return ENGLISH_STOP_WORDS
    if isinstance(stop_words, Iterator):  # the next call would find it empty
        raise ValueError("stop_words can be read only once; pass list(stop_words)")
    words = [] if stop_words is None else list(map(str, stop_words))
    return frozenset([*words, *map(normalize, words)])  # a list of words is not normalised


def _stemmer(language: str) -> Callable[[str], str]:
    import snowballstemmer

    check_choice(language, "stem", snowballstemmer.algorithms())
    return cache(snowballstemmer.stemmer(language).stemWord)
