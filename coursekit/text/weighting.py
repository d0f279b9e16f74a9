"""Transformations of counts. Each maps 0 to 0, so a sparse table stays sparse."""

from typing import Any, Self

import numpy as np

from coursekit.base import Transformer
from coursekit.numerics import unit_rows, with_values
from coursekit.text.counts import CountModel, as_counts, document_frequency
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_flags,
    check_choice,
    checked,
    same_length,
    several_classes,
)

SCALES = {"raw": np.array, "log": np.log1p, "binary": np.sign}


def _rescale(X: Matrix, counts: str = "raw", weights: Array | None = None) -> Matrix:
    """Each count x of word j becomes x, log(1 + x) or 1, times that word's weight."""
    check_choice(counts, "counts", SCALES)
    values = SCALES[counts](X.data)  # type: ignore[operator]
    return with_values(X, values if weights is None else values * weights[X.indices])


def _counts_and_flags(X: Data, flags: Data, name: str) -> dict[str, Any]:
    same_length(X=X, **{name: flags})
    return {"X": as_counts(X), name: as_flags(flags, name)}


@checked(lambda X, rows: _counts_and_flags(X, rows, "rows"))
def log_odds(X: Matrix, rows: Array) -> Array:
    """For each word, the log of the odds that a document has it, among those where `rows` holds."""
    having = (X[rows] > 0).sum(axis=0)
    lacking = rows.sum() - having
    # A count of 0 becomes ½.
    return np.log(np.maximum(having, 0.5) / np.maximum(lacking, 0.5))


@checked(lambda X, positive: _counts_and_flags(X, positive, "positive"))
def log_odds_weights(X: Matrix, positive: Array) -> Array:
    """How differently the two classes use each word. `positive` is True or False for each row."""
    # |log(tp / fn) − log(fp / tn)|
    return np.abs(log_odds(X, positive) - log_odds(X, ~positive))


class _Weighting(CountModel, Transformer):
    def fit(self, X: Data, y: Data = None) -> Self:
        self._training_matrix(X)
        return self

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        return np.array(self._names_in(input_features), dtype=object)


class LogCounts(_Weighting):
    """x becomes log(1 + x): each repeat of a word counts for less than the one before."""

    def transform(self, X: Data) -> Matrix:
        return _rescale(self._query_matrix(X), "log")


class BinaryCounts(_Weighting):
    """x becomes 1 if the document has the word at all."""

    def transform(self, X: Data) -> Matrix:
        return _rescale(self._query_matrix(X), "binary")


class TfIdf(_Weighting):
    """Counts ("raw", "log" or "binary") times `idf_`, in rows of length 1 if `unit_length`."""

    def __init__(self, counts: str = "raw", *, unit_length: bool = True) -> None:
        self.counts = counts
        self.unit_length = unit_length

    def fit(self, X: Data, y: Data = None) -> Self:
        check_choice(self.counts, "counts", SCALES)
        X = self._training_matrix(X)
        # idfⱼ = 1 + log((1 + n) / (1 + nⱼ)), as in scikit-learn: 1 for a word in every document
        self.idf_ = 1 + np.log((1 + X.shape[0]) / (1 + document_frequency(X)))
        return self

    def transform(self, X: Data) -> Matrix:
        weighted = _rescale(self._query_matrix(X), self.counts, self.idf_)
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

    _needs_y = True

    def __init__(self, counts: str = "binary", *, rule: str = "rest") -> None:
        self.counts = counts
        self.rule = rule

    def fit(self, X: Data, y: Data = None) -> Self:
        check_choice(self.counts, "counts", SCALES)
        check_choice(self.rule, "rule", ("rest", "within"))
        if y is None:
            raise ValueError(
                "LogOddsWeighting learns from the labels, so it requires y to be passed, but the "
                "target y is None; call fit(X, y)"
            )
        X, (classes, index) = self._training_matrix(X), several_classes(y)
        same_length(X=X, y=index)
        members = [index == k for k in range(len(classes))]
        if self.rule == "within":
            self.weights_ = np.max([np.abs(log_odds(X, rows)) for rows in members], axis=0)
        else:
            contrasts = members[1:] if len(members) == 2 else members
            self.weights_ = np.max([log_odds_weights(X, rows) for rows in contrasts], axis=0)
        return self

    def transform(self, X: Data) -> Matrix:
        return _rescale(self._query_matrix(X), self.counts, self.weights_)
