"""What every recommender does with the known ratings."""

from collections.abc import Hashable
from typing import Any, Self

import numpy as np
import pandas as pd

from coursekit.base import Estimator, Regressor, clone
from coursekit.decomposition.entries import Ratings
from coursekit.recommenders.ids import as_ids, find_ids, number_ids
from coursekit.validation import Array, Data, as_vector, check_count, check_magnitude, same_length


class Recommender(Estimator):
    """Predicts the rating that a user would give an item. Ids may be of any hashable type.

    `users_` and `items_` list the ids in the order of the learned arrays. If a user rated an item
    more than once, the mean of those ratings is used. Ids that differ only in type, such as 10,
    10.0 and "10", are the same id.
    """

    _takes_a_table = False
    _needs_y = True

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
        check_magnitude(values, "ratings")
        rows, user_ids = number_ids(users, "users")
        columns, item_ids = number_ids(items, "items")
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
        rows, columns = find_ids(users, self.users_, "users"), find_ids(items, self.items_, "items")
        same_length(users=rows, items=columns)
        predicted = self._estimate(rows, columns)
        scale = self.ratings_.values
        return predicted.clip(scale.min(), scale.max()) if clip else predicted

    def recommend(self, user: Hashable, n: int = 10, *, min_ratings: int = 1) -> pd.Series:
        """The n best items that the user has not rated, with their unclipped predictions.

        Only items with at least `min_ratings` ratings are considered. The user may be new.
        """
        self._require_fit()
        (row,) = find_ids([user], self.users_, "user")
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

    _takes_a_table = False  # its columns hold ids, not features

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: Data, y: Data) -> Self:
        self.model_ = clone(self.model).fit(*_two_columns(X), y)
        self._note_columns(X)
        return self

    def predict(self, X: Data) -> Array:
        users, items = _two_columns(self._in_training_order(X))
        return self.model_.predict(users, items)


def _two_columns(X: Data) -> tuple[pd.Series, pd.Series]:
    table = pd.DataFrame(X)
    if table.shape[1] != 2:
        raise ValueError(f"X must have two columns, user and item, but has {table.shape[1]}")
    return table.iloc[:, 0], table.iloc[:, 1]
