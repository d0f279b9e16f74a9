"""Alternating least squares: a low-rank model of the known entries of a table.

The prediction is μ + bᵢ + cⱼ + uᵢ·vⱼ. A row of the table is called a user and a column an item.
A user's bias and factors are kept together in one row [bᵢ, uᵢ] of `users`, and an item's in one
row [cⱼ, vⱼ] of `items`. `penalties` has the α of each of those 1 + k columns.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from coursekit.base import warn
from coursekit.decomposition.entries import Ratings, as_ratings, stored_rows
from coursekit.numerics import blocks
from coursekit.progress import track
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    as_vector,
    check_count,
    check_positive,
    checked,
    is_sparse,
)

BLOCK = 8192  # ratings handled together: enough to hide Python's overhead, few enough for the cache
ILL_CONDITIONED = (
    "The ridge regressions are ill-conditioned: alpha is tiny beside the values. Raise alpha, or "
    "rescale the values"
)


def _frozen_side(fixed: Data, name: str, count: int, penalties: Data) -> dict[str, Array]:
    fixed, penalties = as_matrix(fixed, name), as_vector(penalties, "penalties")
    check_positive(penalties.min(), "Each penalty")
    if fixed.shape != (count, len(penalties)):
        raise ValueError(
            f"{name} must have a row for each of the {count} columns of the ratings and a column "
            f"for each of the {len(penalties)} penalties, but its shape is {fixed.shape}"
        )
    return {name: fixed, "penalties": penalties}


def _half_sweep(R: Data, others: Data, penalties: Data) -> dict[str, Any]:
    if not is_sparse(R):
        raise ValueError("R must be sparse, and store just the known ratings; use Ratings.sparse")
    R = as_matrix(R, "R", sparse=True)
    return {"R": R} | _frozen_side(others, "others", R.shape[1], penalties)


def _sweep(centred: Ratings, items: Data, penalties: Data) -> dict[str, Any]:
    centred = as_ratings(centred)
    return {"centred": centred} | _frozen_side(items, "items", centred.shape[1], penalties)


@checked(_half_sweep)
def solve_each(R: Matrix, others: Array, penalties: Array) -> Array:
    """The best [bᵢ, uᵢ] for each row of R, with the columns' [cⱼ, vⱼ] in `others` frozen.

    R (users × items) is sparse, and stores the known ratings less μ.
    """
    c, V, D = others[:, 0], others[:, 1:], np.diag(penalties)
    solved = []
    for rated, x in stored_rows(R):
        # An example for each rated item j: the features (1, vⱼ) and the target xᵢⱼ − μ − cⱼ
        Z = np.column_stack([np.ones(len(rated)), V[rated]])
        t = x - c[rated]
        # [bᵢ, uᵢ] = (ZᵀZ + D)⁻¹ Zᵀt
        solved.append(np.linalg.solve(Z.T @ Z + D, Z.T @ t))
    return np.array(solved)


@checked(_half_sweep)
def solve_all(R: Matrix, others: Array, penalties: Array) -> Array:
    """What `solve_each` gives, solving many rows of about the same length at once."""
    scale = penalties**-0.5  # features in these units all have a penalty of 1
    features = np.zeros((len(others) + 1, len(penalties)))  # the last row is for padding
    features[:-1, 0], features[:-1, 1:] = scale[0], others[:, 1:] * scale[1:]
    targets = R.data - others[:, 0].copy()[R.indices]
    counts, solved = np.diff(R.indptr), np.zeros((R.shape[0], len(penalties)))
    for rows in _batches(counts):
        places = np.arange(counts[rows].max())
        stored, spare = R.indptr[rows, None] + places, places >= counts[rows, None]
        # Pad the shorter rows with examples that change nothing.
        rated = np.where(spare, len(others), R.indices.take(stored, mode="clip"))
        Z = features.take(rated, axis=0, mode="clip")
        solved[rows] = _ridges(Z, targets.take(stored, mode="clip"))
    return solved * scale


def _batches(counts: Array) -> Iterator[Array]:
    """Groups of rows whose counts differ by less than a factor of √2, about BLOCK ratings each."""
    lengths = np.maximum(counts, 1)
    bands = (2 * np.log2(lengths)).astype(int)
    for band in np.flatnonzero(np.bincount(bands)):
        rows = np.flatnonzero(bands == band)
        yield from (rows[part] for part in blocks(len(rows), lengths[rows].max(), size=BLOCK))


def _ridges(Z: Array, targets: Array) -> Array:
    """The w that minimises ‖t − Zw‖² + ‖w‖², for each n × d table Z in a stack."""
    (_, n, d), t = Z.shape, targets[..., None]
    # (ZᵀZ + I)⁻¹Zᵀt = Zᵀ(ZZᵀ + I)⁻¹t, and most items have few ratings, so take the smaller system
    if n < d:
        return (Z.mT @ np.linalg.solve(Z @ Z.mT + np.eye(n), t))[..., 0]
    return np.linalg.solve(Z.mT @ Z + np.eye(d), Z.mT @ t)[..., 0]


@checked(_sweep)
def als_sweeps(centred: Ratings, items: Array, penalties: Array) -> Iterator[tuple[Array, Array]]:
    """From the ratings less μ and a first guess at the items: both sides after each sweep."""
    by_user = centred.sparse()
    by_item = by_user.T.tocsr()
    while True:
        users = solve_all(by_user, items, penalties)  # with the items frozen
        items = solve_all(by_item, users, penalties)  # with the users frozen
        yield users, items


@checked(_sweep)
def alternating_least_squares(
    centred: Ratings,
    items: Array,
    penalties: Array,
    *,
    max_iter: int = 100,
    tol: float = 1e-3,
    progress: bool = False,
) -> tuple[Array, Array, list[float]]:
    """`als_sweeps` until one lowers the objective by less than `tol` of it.

    Gives the users, the items, and the objective after each sweep.
    """
    max_iter, tol = check_count(max_iter, "max_iter"), check_positive(tol, "tol", zero=True)
    sweeps, history = als_sweeps(centred, items, penalties), []
    for _ in track(range(max_iter), "ALS", show=progress):
        try:
            users, items = next(sweeps)
        except np.linalg.LinAlgError:
            raise ValueError(ILL_CONDITIONED) from None
        history.append(_objective(centred, users, items, penalties))
        if history[-1] > 1.001 * min(history):  # exact arithmetic never raises it
            raise ValueError(ILL_CONDITIONED)
        if len(history) > 1 and history[-2] - history[-1] <= tol * history[-2]:
            break
    else:
        warn(f"ALS had not settled after {max_iter} sweeps; raise max_iter or tol")
    return users, items, history


def offsets(users: Array, items: Array) -> Array:
    """bᵢ + cⱼ + uᵢ·vⱼ, for rows of users and of items that are paired off."""
    return users[:, 0] + items[:, 0] + np.einsum("ek,ek->e", users[:, 1:], items[:, 1:])


def _objective(centred: Ratings, users: Array, items: Array, penalties: Array) -> float:
    """The squared error on the known ratings, plus the penalty on each bias and factor."""
    total = np.sum(users**2 @ penalties) + np.sum(items**2 @ penalties)
    # bᵢ + cⱼ + uᵢ·vⱼ = (1, bᵢ, uᵢ)·(cⱼ, 1, vⱼ)
    users, items = np.insert(users, 0, 1, axis=1), np.insert(items, 1, 1, axis=1)
    for block in blocks(len(centred.values), 1, size=BLOCK):
        part = slice(block[0], block[-1] + 1)
        pairs = users.take(centred.rows[part], axis=0), items.take(centred.columns[part], axis=0)
        errors = centred.values[part] - np.einsum("ek,ek->e", *pairs)
        total += errors @ errors
    return float(total)


def first_guess(centred: Ratings, rank: int, seed: Seed) -> Array:
    """Items with shrunken means as biases, and factors near the strongest patterns in the rest.

    Random factors would do, but ALS would spend its first sweeps on turning them this way.
    """
    b = centred.means()
    by_item = centred.minus(b[centred.rows]).T
    per_user, per_item = centred.counts(), by_item.counts()
    c = by_item.means() * per_item / (per_item + 5)
    E = by_item.minus(c[by_item.rows]).sparse()
    V = np.random.default_rng(seed).normal(size=(len(c), rank))
    # Left at full weight, the busiest users would each take a factor for themselves.
    weights = 1 / (per_user + 4 * per_user.mean())[:, None]
    k = min(rank, *E.shape)
    for _ in range(4):
        V[:, :k] = E @ np.linalg.qr(weights * (E.T @ V[:, :k])).Q
    # Fix the size of a typical entry. With columns of a fixed length, the entries would shrink as
    # the table grew, and ALS would need more sweeps to grow them back.
    typical = np.sqrt(per_item @ V**2 / E.nnz)
    return np.column_stack([c, V * (np.sqrt(E.data.std()) / (4 * typical + 1e-12))])
