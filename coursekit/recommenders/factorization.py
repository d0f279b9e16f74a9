"""Matrix factorisation as a recommender. `coursekit.decomposition.als` has the method."""

import copy
from collections.abc import Hashable
from typing import Self

import numpy as np
import pandas as pd

from coursekit.decomposition.als import alternating_least_squares, first_guess, offsets, solve_each
from coursekit.decomposition.entries import Ratings
from coursekit.numerics import unit_rows
from coursekit.recommenders.ids import as_ids, find_ids, look_up
from coursekit.recommenders.ratings import Recommender
from coursekit.validation import (
    UNKNOWN,
    Array,
    Data,
    Seed,
    as_vector,
    check_count,
    check_positive,
    same_length,
)


class MatrixFactorization(Recommender):
    """Minimises Σ (xᵢⱼ − μ − bᵢ − cⱼ − uᵢ·vⱼ)² + α(‖U‖² + ‖V‖²) + bias_alpha (‖b‖² + ‖c‖²).

    The sum is over the known ratings only. It learns `mean_`, `user_bias_`, `item_bias_`,
    `user_factors_` and `item_factors_`; all are 0 for a new id, apart from the mean. `history_` has
    the objective after each sweep, and the sweeps stop when one lowers it by less than `tol` of it.

    >>> model = MatrixFactorization(rank=1, alpha=0.01).fit(
    ...     list("aaabbbcccdd"), list("xyzxyzxyzxy"), [5, 1, 5, 1, 5, 1, 5, 1, 5, 1, 5]
    ... )
    >>> model.predict(["d"], ["z"]).round()
    array([1.])
    """

    def __init__(
        self,
        rank: int = 10,
        *,
        alpha: float = 15.0,
        bias_alpha: float = 5.0,
        max_iter: int = 200,
        tol: float = 2e-3,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.rank = rank
        self.alpha = alpha
        self.bias_alpha = bias_alpha
        self.max_iter = max_iter
        self.tol = tol
        self.seed = seed
        self.progress = progress

    def _learn(self, known: Ratings) -> None:
        rank = check_count(self.rank, "rank", 0)
        alphas = check_positive(self.bias_alpha, "bias_alpha"), check_positive(self.alpha, "alpha")
        max_iter, tol = check_count(self.max_iter, "max_iter"), check_positive(self.tol, "tol")
        self.mean_, self._penalties = float(known.values.mean()), np.repeat(alphas, [1, rank])
        centred = known.minus(self.mean_)
        start = first_guess(centred, rank, self.seed)
        self._users, self._items, self.history_ = alternating_least_squares(
            centred, start, self._penalties, max_iter=max_iter, tol=tol, progress=self.progress
        )
        self.n_iter_ = len(self.history_)
        self._name_parts()

    def _name_parts(self) -> None:
        self.user_bias_, self.user_factors_ = self._users[:, 0], self._users[:, 1:]
        self.item_bias_, self.item_factors_ = self._items[:, 0], self._items[:, 1:]

    def _estimate(self, rows: Array, columns: Array) -> Array:
        return self.mean_ + offsets(look_up(self._users, rows), look_up(self._items, columns))

    def similar_items(self, item: Hashable, n: int = 10, *, min_ratings: int = 1) -> pd.Series:
        """The n other items whose factors point most nearly the same way, with the cosines."""
        self._require_fit()
        (column,) = find_ids([item], self.items_, "item")
        if column == UNKNOWN:
            raise ValueError(f"The item {item!r} had no rating in training, so it has no factors")
        if not self.item_factors_[column].any():
            raise ValueError(f"The item {item!r} has no direction: it has no factor other than 0")
        directions = unit_rows(self.item_factors_)
        columns = np.setdiff1d(np.flatnonzero(self._well_known(min_ratings)), column)
        return self._best(columns, directions[columns] @ directions[column], n, "cosine")

    def fold_in(self, user: Hashable, items: Data, ratings: Data) -> Self:
        """A copy of the model that also knows a new user, at the cost of one ridge regression.

        The items do not change. Ratings of items that the model does not know are ignored.
        """
        self._require_fit()
        if find_ids([user], self.users_, "user")[0] != UNKNOWN:
            raise ValueError(f"The user {user!r} is already in the model; choose a new id")
        found = find_ids(items, self.items_, "items")
        n = same_length(items=found, ratings=ratings)
        values = as_vector(ratings, "ratings") if n else np.empty(0)
        given = pd.Series(values, found, float).groupby(level=0).mean()
        given = given.drop(UNKNOWN, errors="ignore")
        columns, old = given.index.to_numpy(), self.ratings_
        own = Ratings(np.zeros_like(columns), columns, given.to_numpy(), (1, len(self.items_)))
        model = copy.copy(self)
        solved = solve_each(own.minus(self.mean_).sparse(), self._items, self._penalties)
        model._users = np.vstack([self._users, solved])
        model.users_ = as_ids([*self.users_, user], "user")
        model.ratings_ = Ratings(
            np.append(old.rows, own.rows + old.shape[0]),
            np.append(old.columns, own.columns),
            np.append(old.values, own.values),
            (old.shape[0] + 1, old.shape[1]),
        )
        model._name_parts()
        return model
