"""Transformations of counts. Each maps 0 to 0, so a sparse table stays sparse."""

from typing import Self

import numpy as np

from coursekit.base import Transformer
from coursekit.numerics import unit_rows, with_values
from coursekit.text.counts import CountModel, document_frequency
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_labels,
    check_choice,
    same_length,
)

SCALES = {"raw": np.array, "log": np.log1p, "binary": np.sign}


def rescale(X: Matrix, counts: str = "raw", weights: Array | None = None) -> Matrix:
    """Each count x of word j becomes x, log(1 + x) or 1, times that word's weight."""
    check_choice(counts, "counts", SCALES)
    values = SCALES[counts](X.data)  # type: ignore[operator]
    return with_values(X, values if weights is None else values * weights[X.indices])


def inverse_document_frequency(X: Matrix) -> Array:
    """1 for a word that is in every document, and more for a rarer one; as in scikit-learn."""
    # idfⱼ = 1 + log((1 + n) / (1 + dfⱼ))
    return 1 + np.log((1 + X.shape[0]) / (1 + document_frequency(X)))


def log_odds(X: Matrix, rows: Array) -> Array:
    """For each word, the log of the odds that one of the chosen documents has it."""
    having = (X > 0).T @ rows.astype(float)
    lacking = rows.sum() - having
    return np.log(np.maximum(having, 0.5) / np.maximum(lacking, 0.5))  # a count of 0 becomes ½


def log_odds_weights(X: Matrix, positive: Array) -> Array:
    """How differently the two classes use each word. `positive` is True or False for each row."""
    # |log(tp / fn) − log(fp / tn)|
    return np.abs(log_odds(X, positive) - log_odds(X, ~positive))


class _Weighting(CountModel, Transformer):
    def fit(self, X: Data, y: Data = None) -> Self:
        self._training_matrix(X)
        return self


class LogCounts(_Weighting):
    """x becomes log(1 + x): each repeat of a word counts for less than the one before."""

    def transform(self, X: Data) -> Matrix:
        return rescale(self._query_matrix(X), "log")


class BinaryCounts(_Weighting):
    """x becomes 1 if the document has the word at all."""

    def transform(self, X: Data) -> Matrix:
        return rescale(self._query_matrix(X), "binary")


class UnitLength(_Weighting):
    """Each row is scaled to length 1, so that long and short documents can be compared."""

    def transform(self, X: Data) -> Matrix:
        return unit_rows(self._query_matrix(X))


class TfIdf(_Weighting):
    """Counts ("raw", "log" or "binary") times `idf_`, in rows of length 1 if `unit_length`."""

    def __init__(self, counts: str = "raw", *, unit_length: bool = True) -> None:
        self.counts = counts
        self.unit_length = unit_length

    def fit(self, X: Data, y: Data = None) -> Self:
        check_choice(self.counts, "counts", SCALES)
        self.idf_ = inverse_document_frequency(self._training_matrix(X))
        return self

    def transform(self, X: Data) -> Matrix:
        weighted = rescale(self._query_matrix(X), self.counts, self.idf_)
        return unit_rows(weighted) if self.unit_length else weighted


class LogOddsWeighting(_Weighting):
    """Counts ("binary", "log" or "raw") times `weights_`, which are learned from the labels.

    With two classes the weight is |log(tp / fn) − log(fp / tn)|. With more, it is the largest over
    the classes of that value for one class against the rest. `rule="within"` instead takes the
    largest |log(having / lacking)| within one class, as Elkan suggests; it favours rare words.

    >>> weighting = LogOddsWeighting().fit([[1, 1], [2, 0], [0, 1], [0, 0]], [1, 1, 0, 0])
    >>> weighting.transform([[5, 5]]).toarray().round(2)
    array([[2.77, 0.  ]])
    """

    def __init__(self, counts: str = "binary", *, rule: str = "rest") -> None:
        self.counts = counts
        self.rule = rule

    def fit(self, X: Data, y: Data = None) -> Self:
        check_choice(self.counts, "counts", SCALES)
        check_choice(self.rule, "rule", ("rest", "within"))
        if y is None:
            raise ValueError("LogOddsWeighting learns from the labels; call fit(X, y)")
        X, labels = self._training_matrix(X), as_labels(y)
        same_length(X=X, y=labels)
        members = [labels == label for label in np.unique(labels)]
        if len(members) < 2:
            raise ValueError("y must have at least two classes, but has only one")
        if self.rule == "within":
            self.weights_ = np.max([np.abs(log_odds(X, rows)) for rows in members], axis=0)
        else:
            contrasts = members[1:] if len(members) == 2 else members
            self.weights_ = np.max([log_odds_weights(X, rows) for rows in contrasts], axis=0)
        return self

    def transform(self, X: Data) -> Matrix:
        return rescale(self._query_matrix(X), self.counts, self.weights_)
