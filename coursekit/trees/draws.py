"""A forest's random features.

Each node has a key, from which its own random numbers follow, and its children's keys. So a tree
does not depend on which other trees were growing beside it.
"""

import numpy as np

from coursekit.trees.bits import unpack
from coursekit.trees.histograms import Nodes
from coursekit.validation import Array

LAST = np.iinfo(np.uint32).max


def random_numbers(keys: Array, first: int, count: int) -> Array:
    """keys × count: each key's numbers from the `first` on, all different, by MurmurHash3's mix."""
    x = keys[:, None] + np.arange(first, first + count, dtype=np.uint32) * 0x9E3779B9
    for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35):
        x ^= x >> shift
        x *= factor
    return x ^ (x >> 16)


def child_keys(keys: Array) -> Array:
    """The left children's keys, and then the right children's."""
    return random_numbers(keys, 1, 2).T.ravel()


def draw_features(keys: Array, usable: Array, m: int) -> tuple[Array, Array]:
    """Each node's turn for each feature, and whether it is drawn. Both are nodes × d.

    A node draws features in turn until it has m, and one of them is usable.
    """
    turn = random_numbers(keys, 3, usable.shape[1])
    first_usable = (turn | (~usable * np.uint32(LAST))).min(axis=1)
    last_drawn = np.maximum(np.sort(turn, axis=1)[:, m - 1], first_usable)
    return turn, turn <= last_drawn[:, None]


def in_turn(wanted: Array, turn: Array) -> tuple[Array, Array]:
    """The nodes and features of the wanted pairs, in order of node and then of turn."""
    places = np.flatnonzero(wanted)
    node = places // wanted.shape[1]
    return node, places[np.argsort(node << 32 | turn.take(places))] - node * wanted.shape[1]


def may_vary(nodes: Nodes, chosen: Array) -> Array:
    """chosen × d: False where a feature is surely constant, as most 0/1 columns are in a node."""
    in_some, in_all = (
        unpack(combine.reduceat(nodes.bits, nodes.groups.starts, axis=1)[:, chosen], nodes.table.d)
        for combine in (np.bitwise_or, np.bitwise_and)
    )
    return in_some & ~(in_all & (nodes.table.sizes == 2))
