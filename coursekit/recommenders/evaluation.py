"""Judging lists of recommendations, and simulated ratings whose missing values are known."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from coursekit.validation import Seed, as_keys, check_between, check_count, check_positive


def precision_at_n(
    recommended: Mapping[Hashable, Iterable[Hashable]],
    liked: Mapping[Hashable, Collection[Hashable]],
    n: int = 10,
) -> float:
    """The share of a user's first n places that hold an item they liked, averaged over `liked`.

    A place that is empty, in a short or absent list, is a miss. Ids that differ only in type match.

    >>> precision_at_n({"a": [1, 2], "b": [3, 4]}, {"a": {2, 9}, "b": {9}}, n=2)
    0.25
    """
    n = check_count(n, "n")
    if len(liked) == 0:
        raise ValueError("liked is empty; it must map at least one user to the items they liked")
    lists = [(user, list(islice(_items(items), n))) for user, items in recommended.items()]
    likes = [(user, list(_items(items))) for user, items in liked.items()]
    same_user = _one_spelling((user for user, _ in lists + likes), "The user")
    same_item = _one_spelling(chain.from_iterable(items for _, items in lists + likes), "The item")
    shown = {same_user[user]: {same_item[item] for item in items} for user, items in lists}
    if len(shown) < len(lists):
        raise ValueError("recommended has two lists for one user; give each user one")
    wanted: dict[Hashable, set[Hashable]] = defaultdict(set)
    for user, items in likes:
        wanted[same_user[user]].update(same_item[item] for item in items)
    hits = sum(len(items & shown.get(user, set())) for user, items in wanted.items())
    return hits / (n * len(wanted))


def _items(items: Any) -> Iterable[Hashable]:
    if not pd.api.types.is_list_like(items):
        raise ValueError(f"Each user needs a list of items, not {items!r}; put a single id in [ ]")
    is_scored = isinstance(items, pd.Series) and items.name in ("predicted", "cosine")
    return items.index if is_scored else items  # as `recommend` and `similar_items` give them


def _one_spelling(ids: Iterable[Hashable], name: str) -> dict[Hashable, Hashable]:
    distinct = list(dict.fromkeys(ids))
    return dict(zip(distinct, as_keys(pd.Series(distinct, dtype=object), name)))


def simulate_ratings(
    n_users: int = 300,
    *,
    n_items: int = 200,
    rank: int = 2,
    share_seen: float = 0.1,
    selection: float = 0.0,
    noise: float = 0.5,
    seed: Seed = 0,
) -> pd.DataFrame:
    """Every `user`'s `rating` of every `item`, in stars from 1 to 5, and whether it is `seen`.

    Each star multiplies a rating's chance of being seen by exp(selection), up to certainty. So 0
    leaves ratings missing completely at random, and anything else not at random.
    """
    m, n = check_count(n_users, "n_users"), check_count(n_items, "n_items")
    share_seen, rank = check_between(share_seen, "share_seen", 0, 1), check_count(rank, "rank")
    selection = check_between(selection, "selection", -10, 10)
    rng = np.random.default_rng(seed)
    U, V = (rng.normal(size=(size, rank)) for size in (m, n))
    liking = rng.normal(3, 0.4, (m, 1)) + rng.normal(0, 0.4, n) + 0.7 * U @ V.T / np.sqrt(rank)
    stars = (
        np.rint(rng.normal(liking, check_positive(noise, "noise", zero=True))).clip(1, 5).ravel()
    )
    chance = np.exp(selection * stars)
    seen = rng.random(m * n) < share_seen * chance / chance.mean()
    users, items = np.divmod(np.arange(m * n), n)
    return pd.DataFrame({"user": users, "item": items, "rating": stars, "seen": seen})
