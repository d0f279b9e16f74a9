"""Honest tests of link prediction: hide links first, and score with what is left."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coursekit.folds import k_fold
from coursekit.graphs import as_graph
from coursekit.networks.structure import adjacency_matrix, as_pairs, link_list
from coursekit.numerics import blocks
from coursekit.validation import Array, Data, Matrix, Seed, check_between, check_count


class LinkSplit(NamedTuple):
    """The graph that a method may see, the links hidden from it, and pairs that are not links."""

    visible: Matrix
    hidden: Array
    absent: Array

    @property
    def pairs(self) -> Array:
        """The pairs to score: the hidden links, then the absent ones."""
        return np.vstack([self.hidden, self.absent])

    @property
    def y(self) -> Array:
        """1 for each of `pairs` that is a link, and 0 for the others."""
        return np.repeat([1, 0], [len(self.hidden), len(self.absent)])

    def in_both_orders(self) -> "LinkSplit":
        """The same split, with each pair as (x, y) and as (y, x)."""
        hidden, absent = (np.vstack([each, each[:, ::-1]]) for each in (self.hidden, self.absent))
        return LinkSplit(self.visible, hidden, absent)


def remove_links(A: Data, pairs: Data) -> Matrix:
    """The graph without these links, in either direction."""
    A = as_graph(A)
    ends = np.column_stack(as_pairs(pairs, A.shape[0]))
    return A - A * adjacency_matrix(ends, A.shape[0])


def sample_non_links(A: Data, count: int, *, seed: Seed = 0) -> Array:
    """Pairs (x, y), x < y, drawn evenly and without repeats from those that are not linked.

    If there are fewer than `count`, it gives them all. It never lists the n²/2 pairs.
    """
    n, (x, y) = as_graph(A).shape[0], link_list(A).T
    # Number the pairs row by row; `first[x]` is the number of the pair (x, x + 1).
    first = np.concatenate([[0], np.cumsum(np.arange(n - 1, 0, -1))])
    linked, free = first[x] + (y - x - 1), first[-1] - len(x)
    count = min(check_count(count, "count", 0), free)
    drawn = np.random.default_rng(seed).choice(free, count, replace=False)
    drawn += np.searchsorted(linked - np.arange(len(linked)), drawn, "right")  # step over links
    x = np.searchsorted(first, drawn, "right") - 1
    return np.column_stack([x, drawn - first[x] + x + 1])


def split_links(
    A: Data, hidden_share: float = 0.1, *, absent_each: int = 10, seed: Seed = 0
) -> LinkSplit:
    """Hide a share of the links, and draw `absent_each` unlinked pairs for each of them."""
    links, rng = link_list(A), np.random.default_rng(seed)
    count = round(len(links) * check_between(hidden_share, "hidden_share", 0, 1, ends=False))
    if not 0 < count < len(links):
        raise ValueError(f"Hiding {hidden_share:g} of {len(links)} links would hide none or all")
    return _hide(A, rng.permutation(links)[:count], absent_each, rng)


def link_folds(A: Data, k: int = 10, *, absent_each: int = 10, seed: Seed = 0) -> list[LinkSplit]:
    """Cross-validation over links: k splits, with each link hidden in one of them."""
    links, rng = link_list(A), np.random.default_rng(seed)
    return [_hide(A, links[test], absent_each, rng) for _, test in k_fold(len(links), k, seed=seed)]


def _hide(A: Data, hidden: Array, absent_each: int, seed: Seed) -> LinkSplit:
    absent = sample_non_links(A, len(hidden) * check_count(absent_each, "absent_each"), seed=seed)
    return LinkSplit(remove_links(A, hidden), hidden, absent)


def hit_chances(
    score: Callable[[Array], Data], visible: Data, hidden: Data, top: int = 10
) -> Array:
    """For each hidden link, the chance that one end is among the `top` suggestions for the other.

    `score(pairs)` ranks every node that the asking end is not visibly linked to, so nothing is
    subsampled. Each end asks in turn, and ties are settled by lot. The mean is the hit rate.
    """
    A, top = as_graph(visible, name="visible"), check_count(top, "top")
    n = A.shape[0]
    x, y = as_pairs(hidden, n)
    if len(x) and (np.any(x == y) or A[x, y].any()):
        raise ValueError("A hidden link must join two nodes, and must not be in the visible graph")
    # A hub's partner is harder to guess than the hub, so the order of the ends must not count.
    x, y = np.append(x, y), np.append(y, x)
    chances, askers = np.empty(len(x)), np.unique(x)
    for run in blocks(len(askers), 4 * n):
        pairs = np.column_stack([np.repeat(askers[run], n), np.tile(np.arange(n), len(run))])
        table = np.asarray(score(pairs), dtype=float).reshape(len(run), n)
        if np.isnan(table).any():
            raise ValueError("score gave a missing value, which cannot be ranked")
        for asker, scores, links in zip(askers[run], table, A[askers[run]].toarray()):
            candidates = scores[(links == 0) & (np.arange(n) != asker)]
            own = scores[y[x == asker], None]
            tied = _equal_but_for_rounding(candidates, own)
            above = (candidates > own) & ~tied
            chances[x == asker] = np.clip((top - above.sum(axis=1)) / tied.sum(axis=1), 0, 1)
    return chances.reshape(2, -1).mean(axis=0)


def _equal_but_for_rounding(candidates: Array, own: Array) -> Array:
    """The tolerance follows each score's size, but not an offset that all the candidates share."""
    finite = candidates[np.isfinite(candidates)]
    offset = np.abs(finite).min() if len(finite) else 0
    size = np.where(np.isfinite(own), np.abs(own), offset)
    slack = 4 * np.finfo(float).eps * size + 1e-12 * (size - offset)
    return (own - slack <= candidates) & (candidates <= own + slack)
