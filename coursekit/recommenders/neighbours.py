"""Predicting from the most similar users, or the most similar items."""

from collections import defaultdict
from collections.abc import Iterator
from inspect import unwrap
from typing import Any

import numpy as np

from coursekit.decomposition.entries import Ratings, stored_rows
from coursekit.recommenders.additive import AdditiveModel
from coursekit.recommenders.ratings import Recommender
from coursekit.validation import (
    UNKNOWN,
    Array,
    Data,
    as_vector,
    check_choice,
    check_count,
    check_positive,
    checked,
    same_length,
)

SIMILARITIES_AT_ONCE = 2_000_000  # the whole table of them would grow as the square of the rows


def _voters(similarities: Data, residuals: Data, k: int, damping: float) -> dict[str, Any]:
    some = same_length(similarities=similarities, residuals=residuals) > 0
    return {
        "similarities": as_vector(similarities, "similarities") if some else np.empty(0),
        "residuals": as_vector(residuals, "residuals") if some else np.empty(0),
        "k": check_count(k, "k"),
        "damping": check_positive(damping, "damping", zero=True),
    }


@checked(_voters)
def neighbour_vote(similarities: Array, residuals: Array, k: int, damping: float) -> float:
    """The weighted mean residual of the k most similar neighbours. Dissimilar ones have no say."""
    nearest = np.argsort(-similarities, kind="stable")[:k]
    s, e = np.maximum(similarities[nearest], 0), residuals[nearest]
    # Σ sᵤ eᵤ / (damping + Σ sᵤ): weak evidence moves the prediction only a little
    total = damping + s.sum()
    return float(s @ e / total) if total > 0 else 0.0


def cosines_with(residuals: Ratings, rows: Array) -> Iterator[tuple[Array, Array]]:
    """For each of `rows` in turn: the rows that share a column with it, and its cosines with them.

    The cosine is between two rows of residuals, in which an unknown rating counts as 0.
    """
    lengths = np.sqrt(np.bincount(residuals.rows, residuals.values**2, residuals.shape[0]))
    lengths[lengths == 0] = 1
    unit = residuals._replace(values=residuals.values / lengths[residuals.rows])
    directions, transposed = unit.sparse(), unit.T.sparse()
    overlaps = np.bincount(unit.rows, unit.T.counts()[unit.columns], len(lengths))
    blocks = overlaps[rows].cumsum() // SIMILARITIES_AT_ONCE
    for block in np.split(rows, np.flatnonzero(np.diff(blocks)) + 1):
        yield from stored_rows(directions[block] @ transposed)


def _corrections(residuals: Ratings, rows: Array, columns: Array, k: int, damping: float) -> Array:
    """For each (row, column), the vote of the other rows that have a rating in that column."""
    by_column, corrections = residuals.T.sparse(), np.zeros(len(rows))
    vote = unwrap(neighbour_vote)  # checking each vote would take longer than counting it
    queries = defaultdict(list)
    for query in np.flatnonzero((rows != UNKNOWN) & (columns != UNKNOWN)):
        queries[rows[query]].append(query)
    to_row = np.zeros(residuals.shape[0])  # every row's similarity to the one in hand
    found = cosines_with(residuals, np.fromiter(queries, int))
    for row, (others, cosines) in zip(queries, found):
        to_row[others] = cosines
        to_row[row] = 0  # a row is not its own neighbour
        for query in queries[row]:
            stored = slice(*by_column.indptr[columns[query] : columns[query] + 2])
            similarities = to_row[by_column.indices[stored]]
            corrections[query] = vote(similarities, by_column.data[stored], k, damping)
        to_row[others] = 0
    return corrections


class NeighbourModel(Recommender):
    """The additive model with penalty `alpha`, corrected by the residuals of k neighbours.

    With `by="users"` they are the most similar users who rated the item. With `by="items"` they are
    the most similar items that the user rated. A new user or item has none.
    """

    def __init__(
        self, k: int = 30, *, by: str = "users", damping: float = 0.1, alpha: float = 5.0
    ) -> None:
        self.k = k
        self.by = by
        self.damping = damping
        self.alpha = alpha

    def _learn(self, known: Ratings) -> None:
        self._k = check_count(self.k, "k")
        check_choice(self.by, "by", ("users", "items"))
        self._damping = check_positive(self.damping, "damping", zero=True)
        self._baseline = AdditiveModel(self.alpha)
        self._baseline._learn(known)
        self.residuals_ = known.minus(self._baseline._estimate(known.rows, known.columns))
        # What the solver leaves of an exact fit is noise, and a cosine would give it a full say.
        noise = 1e-7 * np.median(np.abs(known.values - np.median(known.values)))
        self.residuals_.values[np.abs(self.residuals_.values) <= noise] = 0

    def _estimate(self, rows: Array, columns: Array) -> Array:
        baseline, residuals = self._baseline._estimate(rows, columns), self.residuals_
        if self.by == "items":
            residuals, rows, columns = residuals.T, columns, rows
        return baseline + _corrections(residuals, rows, columns, self._k, self._damping)
