"""Additive models: a rating is the mean μ, plus the user's bias bᵢ, plus the item's bias cⱼ.

A new user or item has a bias of 0. The functions take ratings from which μ has been subtracted.
"""

import numpy as np
from scipy.sparse import csr_array

from coursekit.base import warn
from coursekit.decomposition.entries import Ratings, as_ratings
from coursekit.recommenders.ids import look_up
from coursekit.recommenders.ratings import Recommender
from coursekit.validation import Array, Matrix, check_positive

LSQR_RAN_OUT = 7


def additive_design(known: Ratings) -> Matrix:
    """A row per rating, with a 1 in its user's column and a 1 in its item's."""
    known = as_ratings(known)
    n, (n_users, n_items) = len(known.values), known.shape
    ones_at = np.column_stack([known.rows, n_users + known.columns]).ravel()
    return csr_array((np.ones(2 * n), ones_at, 2 * np.arange(n + 1)), (n, n_users + n_items))


def _least_squares_biases(centred: Ratings, alpha: float) -> tuple[Array, Array]:
    """The b and c that minimise Σ (xᵢⱼ − μ − bᵢ − cⱼ)² + α(‖b‖² + ‖c‖²).

    With α = 0 there are many, since a constant can move from b to c. LSQR finds the shortest.
    """
    from scipy.sparse.linalg import lsqr

    A = additive_design(centred)
    unit = np.abs(centred.values).max() or 1.0  # LSQR stops too soon on very small numbers
    z, reason, *_ = lsqr(
        A, centred.values / unit, np.sqrt(alpha), atol=1e-10, btol=1e-10, iter_lim=20 * A.shape[1]
    )
    if reason == LSQR_RAN_OUT:
        warn("The biases had not settled; raise alpha")
    return unit * z[: centred.shape[0]], unit * z[centred.shape[0] :]


class _Additive(Recommender):
    def _biases(self, centred: Ratings) -> tuple[Array, Array]:
        raise NotImplementedError

    def _learn(self, known: Ratings) -> None:
        mean = float(known.values.mean())
        self.user_bias_, self.item_bias_ = self._biases(known.minus(mean))
        self.mean_ = mean

    def _estimate(self, rows: Array, columns: Array) -> Array:
        return self.mean_ + look_up(self.user_bias_, rows) + look_up(self.item_bias_, columns)


class GlobalMean(_Additive):
    """The mean of all the ratings, for everyone and everything."""

    def _biases(self, centred: Ratings) -> tuple[Array, Array]:
        return np.zeros(centred.shape[0]), np.zeros(centred.shape[1])


class UserMean(_Additive):
    """The mean of the user's ratings, whatever the item."""

    def _biases(self, centred: Ratings) -> tuple[Array, Array]:
        return centred.means(), np.zeros(centred.shape[1])


class ItemMean(_Additive):
    """The mean of the item's ratings, whoever the user."""

    def _biases(self, centred: Ratings) -> tuple[Array, Array]:
        return np.zeros(centred.shape[0]), centred.T.means()


class Bimean(_Additive):
    """Halfway between the user's mean and the item's."""

    def _biases(self, centred: Ratings) -> tuple[Array, Array]:
        return centred.means() / 2, centred.T.means() / 2


class BiasFromMean(_Additive):
    """The user's mean, plus how far the item's raters put it above their own means.

    >>> model = BiasFromMean().fit(["a", "a", "b", "b"], [1, 2, 1, 2], [4, 3, 3, 2])
    >>> model.predict(["a", "a", "new"], [1, "new", "new"])
    array([4. , 3.5, 3. ])
    """

    def _biases(self, centred: Ratings) -> tuple[Array, Array]:
        b = centred.means()
        return b, centred.minus(b[centred.rows]).T.means()


class AdditiveModel(_Additive):
    """The biases with the least squared error plus α(‖b‖² + ‖c‖²). α = 0 is the optimal fit."""

    def __init__(self, alpha: float = 5.0) -> None:
        self.alpha = alpha

    def _biases(self, centred: Ratings) -> tuple[Array, Array]:
        return _least_squares_biases(centred, check_positive(self.alpha, "alpha", zero=True))
