"""The known ratings, and what every recommender does with them."""

from collections.abc import Hashable
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from coursekit.base import Estimator, Regressor, clone
from coursekit.validation import Array, Data, Matrix, as_vector, check_count, same_length

UNKNOWN = -1  # the position of a user or an item that had no rating in training


class Ratings(NamedTuple):
    """The known entries of a users × items table: x[rows[e], columns[e]] = values[e]."""

    rows: Array
    columns: Array
    values: Array
    shape: tuple[int, int]

    @property
    def T(self) -> "Ratings":
        """The same ratings with a row per item."""
        return Ratings(self.columns, self.rows, self.values, self.shape[::-1])

    def minus(self, amounts: Array | float) -> "Ratings":
        return self._replace(values=self.values - amounts)

    def counts(self) -> Array:
        """The number of ratings in each row."""
        return np.bincount(self.rows, minlength=self.shape[0])

    def means(self) -> Array:
        """The mean of the ratings in each row; 0 where there are none."""
        return np.bincount(self.rows, self.values, self.shape[0]) / np.maximum(self.counts(), 1)

    def sparse(self) -> Matrix:
        """A sparse matrix that stores just the known ratings, even those that equal 0."""
        return csr_array((self.values, (self.rows, self.columns)), self.shape)


def look_up(learned: Array, positions: Array, default: float = 0.0) -> Array:
    """learned[positions], with `default` for each UNKNOWN position."""
    found = learned.take(positions, axis=0)
    found[positions == UNKNOWN] = default
    return found


class Recommender(Estimator):
    """Predicts the rating that a user would give an item. Ids may be of any hashable type.

    `users_` and `items_` list the ids in the order of the learned arrays. If a user rated an item
    more than once, the mean of those ratings is used.
    """

    def _learn(self, known: Ratings) -> None:
        raise NotImplementedError

    def _estimate(self, rows: Array, columns: Array) -> Array:
        raise NotImplementedError

    def fit(self, users: Data, items: Data, ratings: Data) -> Self:
        users, items = as_ids(users, "users"), as_ids(items, "items")
        values = as_vector(ratings, "ratings", missing=True)
        same_length(users=users, items=items, ratings=values)
        if np.isnan(values).any():
            raise ValueError("ratings has missing values; list only the ratings that are known")
        (rows, user_ids), (columns, item_ids) = users.factorize(), items.factorize()
        cells, cell = np.unique(rows * len(item_ids) + columns, return_inverse=True)
        values = np.bincount(cell, values) / np.bincount(cell)
        known = Ratings(*np.divmod(cells, len(item_ids)), values, (len(user_ids), len(item_ids)))
        self._learn(known)
        self.users_, self.items_, self.ratings_ = user_ids, item_ids, known
        return self

    def predict(self, users: Data, items: Data, *, clip: bool = True) -> Array:
        """A rating for each (user, item) pair, new ids included.

        `clip` keeps it within the range of the training ratings.
        """
        self._require_fit()
        users, items = as_ids(users, "users"), as_ids(items, "items")
        same_length(users=users, items=items)
        predicted = self._estimate(self.users_.get_indexer(users), self.items_.get_indexer(items))
        scale = self.ratings_.values
        return predicted.clip(scale.min(), scale.max()) if clip else predicted

    def recommend(self, user: Hashable, n: int = 10, *, min_ratings: int = 1) -> pd.Series:
        """The n best items that the user has not rated, with their unclipped predictions.

        Only items with at least `min_ratings` ratings are considered. The user may be new.
        """
        self._require_fit()
        (row,) = self.users_.get_indexer(as_ids([user], "user"))
        candidates = self._well_known(min_ratings)
        candidates[self.ratings_.columns[self.ratings_.rows == row]] = False
        columns = np.flatnonzero(candidates)
        return self._best(
            columns, self._estimate(np.full(len(columns), row), columns), n, "predicted"
        )

    def _well_known(self, min_ratings: int) -> Array:
        return self.ratings_.T.counts() >= check_count(min_ratings, "min_ratings", 0)

    def _best(self, columns: Array, scores: Array, n: int, name: str) -> pd.Series:
        order = np.argsort(-scores, kind="stable")[: check_count(n, "n")]
        return pd.Series(scores[order], self.items_[columns[order]], name=name)


class PairRegressor(Regressor):
    """A recommender as an ordinary regressor, for cross-validation and grid search.

    X has two columns, the user and the item, and y holds the ratings.
    """

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: Data, y: Data) -> Self:
        self.model_ = clone(self.model).fit(*_two_columns(X), y)
        return self

    def predict(self, X: Data) -> Array:
        self._require_fit()
        return self.model_.predict(*_two_columns(X))


def as_ids(ids: Data, name: str) -> pd.Index:
    """One id per rating, in the caller's spelling."""
    if not pd.api.types.is_list_like(ids) or getattr(ids, "ndim", 1) != 1:
        raise ValueError(f"{name} must be a list with one id per rating; put a single id in [ ]")
    index = pd.Index(ids, tupleize_cols=False)
    if isinstance(index, pd.CategoricalIndex | pd.MultiIndex):
        index = pd.Index(index.to_numpy(), tupleize_cols=False)
    if index.hasnans:
        raise ValueError(f"{name} has missing ids; drop those rows first")
    return index


def _two_columns(X: Data) -> tuple[pd.Series, pd.Series]:
    table = pd.DataFrame(X)
    if table.shape[1] != 2:
        raise ValueError(f"X must have two columns, user and item, but has {table.shape[1]}")
    return table.iloc[:, 0], table.iloc[:, 1]
