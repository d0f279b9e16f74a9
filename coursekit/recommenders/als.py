"""Matrix factorisation by alternating least squares.

The prediction is μ + bᵢ + cⱼ + uᵢ·vⱼ. The functions keep a user's bias and factors together in
one row [bᵢ, uᵢ] of `users`, and an item's in one row [cⱼ, vⱼ] of `items`.
"""

import copy
import warnings
from collections.abc import Hashable, Iterator
from typing import Self

import numpy as np
import pandas as pd

from coursekit.base import ConvergenceWarning
from coursekit.progress import track
from coursekit.recommenders.ratings import UNKNOWN, Ratings, Recommender, as_ids, look_up
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_vector,
    check_count,
    check_positive,
    same_length,
)

BLOCK = 8192  # ratings handled together: enough to hide Python's overhead, few enough for the cache


def solve_each(R: Matrix, others: Array, penalties: Array) -> Array:
    """The best [bias, factors] for each row of R, with those of the columns held fixed.

    R is sparse and holds the ratings less μ. Each row is a small ridge regression.
    """
    features = np.column_stack([np.ones(len(others)), others[:, 1:]])
    solved = np.empty((R.shape[0], len(penalties)))
    for i in range(R.shape[0]):
        stored = slice(R.indptr[i], R.indptr[i + 1])
        rated = R.indices[stored]
        Z, target = features[rated], R.data[stored] - others[rated, 0]
        # [bᵢ, uᵢ] = (ZᵀZ + D)⁻¹ Zᵀ(xᵢ − μ − c)
        solved[i] = np.linalg.solve(Z.T @ Z + np.diag(penalties), Z.T @ target)
    return solved


def solve_all(R: Matrix, others: Array, penalties: Array) -> Array:
    """What `solve_each` gives, solving many rows of about the same length at once."""
    scale = penalties**-0.5  # features in these units all have a penalty of 1
    features = np.column_stack([np.ones(len(others)), others[:, 1:]]) * scale
    targets = R.data - others[:, 0].copy()[R.indices]
    counts, solved = np.diff(R.indptr), np.empty((R.shape[0], len(penalties)))
    for rows in _batches(counts):
        places = np.arange(counts[rows].max())
        stored, spare = R.indptr[rows, None] + places, places >= counts[rows, None]
        Z = features.take(R.indices.take(stored, mode="clip"), axis=0)
        Z[spare] = 0  # pad the shorter rows with examples that change nothing
        solved[rows] = _ridges(Z, targets.take(stored, mode="clip"))
    return solved * scale


def _batches(counts: Array) -> Iterator[Array]:
    """Groups of rows whose counts differ by less than a factor of √2, about BLOCK ratings each."""
    lengths = np.maximum(counts, 1)
    bands = (2 * np.log2(lengths)).astype(int)
    for band in np.unique(bands):
        rows = np.flatnonzero(bands == band)
        yield from np.array_split(rows, min(len(rows), 1 + lengths[rows].sum() // BLOCK))


def _ridges(Z: Array, targets: Array) -> Array:
    """The w that minimises ‖t − Zw‖² + ‖w‖², for each n × d table Z in a stack."""
    (_, n, d), t = Z.shape, targets[..., None]
    # (ZᵀZ + I)⁻¹Zᵀt = Zᵀ(ZZᵀ + I)⁻¹t, and most items have few ratings, so take the smaller system
    if n < d:
        return (Z.mT @ np.linalg.solve(Z @ Z.mT + np.eye(n), t))[..., 0]
    return np.linalg.solve(Z.mT @ Z + np.eye(d), Z.mT @ t)[..., 0]


def offsets(users: Array, items: Array) -> Array:
    """bᵢ + cⱼ + uᵢ·vⱼ, for rows of users and of items that are paired off."""
    return users[:, 0] + items[:, 0] + np.einsum("ek,ek->e", users[:, 1:], items[:, 1:])


def als_objective(centred: Ratings, users: Array, items: Array, penalties: Array) -> float:
    """The squared error on the known ratings, plus the penalty on each bias and factor."""
    total = np.sum(users**2 @ penalties) + np.sum(items**2 @ penalties)
    for start in range(0, len(centred.values), BLOCK):
        part = slice(start, start + BLOCK)
        pairs = users.take(centred.rows[part], axis=0), items.take(centred.columns[part], axis=0)
        errors = centred.values[part] - offsets(*pairs)
        total += errors @ errors
    return float(total)


def alternating_least_squares(
    centred: Ratings,
    items: Array,
    penalties: Array,
    *,
    max_iter: int = 100,
    tol: float = 1e-3,
    progress: bool = False,
) -> tuple[Array, Array, list[float]]:
    """From a first guess at the items: the users, the items, and the objective after each sweep."""
    by_user, by_item = centred.sparse(), centred.T.sparse()
    history: list[float] = []
    for _ in track(range(max_iter), "ALS", show=progress):
        users = solve_all(by_user, items, penalties)
        items = solve_all(by_item, users, penalties)
        history.append(als_objective(centred, users, items, penalties))
        if len(history) > 1 and history[-2] - history[-1] <= tol * history[-2]:
            break
    else:
        message = f"ALS had not settled after {max_iter} sweeps; raise max_iter or tol"
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
    return users, items, history


def first_guess(centred: Ratings, rank: int, seed: Seed) -> Array:
    """Items with shrunken means as biases, and factors near the strongest patterns in the rest.

    Random factors would do, but ALS would spend its first sweeps on turning them this way.
    """
    b = centred.means()
    by_item = centred.minus(b[centred.rows]).T
    c = by_item.means() * by_item.counts() / (by_item.counts() + 5)
    E = by_item.minus(c[by_item.rows]).sparse()
    V = np.random.default_rng(seed).normal(size=(len(c), rank))
    # Left at full weight, the busiest users would each take a factor for themselves.
    weights = 1 / (centred.counts() + 4 * centred.counts().mean())[:, None]
    k = min(rank, *E.shape)
    for _ in range(4):
        V[:, :k] = E @ np.linalg.qr(weights * (E.T @ V[:, :k])).Q
    # Fix the size of a typical entry. With columns of a fixed length, the entries would shrink as
    # the table grew, and ALS would need more sweeps to grow them back.
    typical = np.sqrt(by_item.counts() @ V**2 / E.nnz)
    return np.column_stack([c, V * (np.sqrt(E.data.std()) / (4 * typical + 1e-12))])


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
        self._name_parts()

    def _name_parts(self) -> None:
        self.user_bias_, self.user_factors_ = self._users[:, 0], self._users[:, 1:]
        self.item_bias_, self.item_factors_ = self._items[:, 0], self._items[:, 1:]

    def _estimate(self, rows: Array, columns: Array) -> Array:
        return self.mean_ + offsets(look_up(self._users, rows), look_up(self._items, columns))

    def similar_items(self, item: Hashable, n: int = 10, *, min_ratings: int = 1) -> pd.Series:
        """The n other items whose factors point most nearly the same way, with the cosines."""
        self._require_fit()
        (column,) = self.items_.get_indexer(as_ids([item], "item"))
        if column == UNKNOWN:
            raise ValueError(f"The item {item!r} had no rating in training, so it has no factors")
        lengths = np.linalg.norm(self.item_factors_, axis=1, keepdims=True)
        directions = self.item_factors_ / np.where(lengths > 0, lengths, 1)
        columns = np.setdiff1d(np.flatnonzero(self._well_known(min_ratings)), column)
        return self._best(columns, directions[columns] @ directions[column], n, "cosine")

    def fold_in(self, user: Hashable, items: Data, ratings: Data) -> Self:
        """A copy of the model that also knows a new user, at the cost of one ridge regression.

        The items do not change. Ratings of items that the model does not know are ignored.
        """
        self._require_fit()
        if user in self.users_:
            raise ValueError(f"The user {user!r} is already in the model; choose a new id")
        items = as_ids(items, "items")
        n = same_length(items=items, ratings=ratings)
        values = as_vector(ratings, "ratings") if n else np.empty(0)
        given = pd.Series(values, self.items_.get_indexer(items), float).groupby(level=0).mean()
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
