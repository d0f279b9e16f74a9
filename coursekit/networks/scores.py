"""Scores for pairs of nodes that need no training. Γ(x) is the set of x's neighbours.

Each takes the graph and a table of pairs of row numbers, and gives a number per pair. Only Katz's
score uses the weights of links.
"""

import math
from collections.abc import Callable, Hashable, Mapping

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import splu

from coursekit.graphs import as_graph, top_eigenvectors
from coursekit.networks.structure import as_pairs, unweighted
from coursekit.numerics import blocks
from coursekit.validation import Array, Data, Matrix, check_count, check_positive

LARGEST_TO_FACTORIZE = 5000  # nodes; the factors of a larger I − βA may be nearly dense


def preferential_attachment(A: Data, pairs: Data) -> Array:
    """|Γ(x)| · |Γ(y)|."""
    degrees = unweighted(A).sum(axis=1)
    x, y = as_pairs(pairs, len(degrees))
    return degrees[x] * degrees[y]


def common_neighbors(A: Data, pairs: Data) -> Array:
    """|Γ(x) ∩ Γ(y)|."""
    A = unweighted(A)
    return row_products(A, A, pairs)


def jaccard(A: Data, pairs: Data) -> Array:
    """|Γ(x) ∩ Γ(y)| / |Γ(x) ∪ Γ(y)|, and 0 for two lone nodes."""
    degrees, shared = unweighted(A).sum(axis=1), common_neighbors(A, pairs)
    x, y = as_pairs(pairs, len(degrees))
    return shared / np.maximum(degrees[x] + degrees[y] - shared, 1)


def adamic_adar_of_pair(neighbors: Mapping[Hashable, set], x: Hashable, y: Hashable) -> float:
    """The Adamic–Adar score of two different nodes, where neighbors[x] is the set Γ(x)."""
    common = neighbors[x] & neighbors[y]
    # Σ 1 / log d_z: a selective friend counts for more than a hub
    return sum(1 / math.log(len(neighbors[z])) for z in common)


def adamic_adar(A: Data, pairs: Data) -> Array:
    """Σ 1 / log |Γ(z)| over the common neighbours z: `adamic_adar_of_pair` for many at once.

    >>> adamic_adar([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [(0, 2), (0, 1)]).round(3)
    array([1.443, 0.   ])
    """
    A = unweighted(A)
    degrees = A.sum(axis=1)
    # A neighbour of two different nodes has a degree of at least 2.
    worth = np.where(degrees >= 2, 1 / np.log(np.maximum(degrees, 2)), 0)
    return row_products(A, A @ sparse.diags_array(worth), pairs)


def katz_limit(A: Data) -> float:
    """1 / λ_max. Walks multiply by λ_max a step, so Katz's sum is finite only for β below this."""
    largest = top_eigenvectors(as_graph(A), 1)[0][0]
    return float(1 / largest) if largest > 0 else np.inf


def katz(A: Data, pairs: Data, beta: float = 0.005) -> Array:
    """Σₗ βˡ (the number of walks of length l from x to y), over every l ≥ 1.

    On a graph too large to factorize, the sum stops where the rest is below 10⁻¹².

    >>> katz([[0, 1], [1, 0]], [(0, 1)], beta=0.5).round(3)  # 1/2 + 1/8 + 1/32 + …
    array([0.667])
    """
    A, limit, beta = as_graph(A), katz_limit(A), check_positive(beta, "beta")
    if (ratio := beta / limit) > 1 - 1e-9:
        raise ValueError(
            f"Katz's sum is infinite for beta={beta:g}: on this graph beta must be below "
            f"1 / (the largest eigenvalue) = {limit:.4g}"
        )
    if A.shape[0] > LARGEST_TO_FACTORIZE:
        length = np.log(1e-12 * (1 - ratio)) / np.log(max(ratio, 1e-12))
        return truncated_katz(A, pairs, beta, int(np.ceil(length)))
    # βA + β²A² + … = (I − βA)⁻¹ βA
    factors = splu((sparse.eye_array(A.shape[0]) - beta * A).tocsc(), "MMD_AT_PLUS_A")
    return _look_up(lambda nodes: factors.solve(beta * A[nodes].T.toarray()).T, A, pairs)


def truncated_katz(A: Data, pairs: Data, beta: float, max_length: int) -> Array:
    """Katz's sum over walks of up to `max_length` links. It is finite for any β."""
    step = check_positive(beta, "beta") * as_graph(A)
    max_length = check_count(max_length, "max_length")

    def rows(nodes: Array) -> Array:
        total = walks = step[nodes].toarray()
        for _ in range(max_length - 1):
            # (Aˡ)ₓᵧ is the number of walks of length l from x to y
            walks = walks @ step
            total = total + walks
        return total

    return _look_up(rows, step, pairs)


def shortest_path_lengths(A: Data, pairs: Data) -> Array:
    """The fewest links from x to y, and inf where there is no path."""
    A = unweighted(A)
    return _look_up(lambda nodes: dijkstra(A, indices=nodes), A, pairs)


def nearness(A: Data, pairs: Data) -> Array:
    """1 / (the length of the shortest path), as a score: 0 where there is none, and at most 1."""
    return 1 / np.maximum(shortest_path_lengths(A, pairs), 1)


def row_products(X: Matrix, Y: Matrix, pairs: Data) -> Array:
    """X[x] · Y[y] for each pair (x, y), a block of pairs at a time."""
    x, y = as_pairs(pairs, X.shape[0])
    if 0 < len(np.unique(x)) * X.shape[0] <= 2 * len(x):  # most of each row of XYᵀ is wanted
        if sparse.issparse(X):
            return _look_up(lambda nodes: (X[nodes] @ Y.T).toarray(), X, pairs)
        return _look_up(lambda nodes: X[nodes] @ Y.T, X, pairs)
    widest = X.count_nonzero(axis=1).max() if sparse.issparse(X) else X.shape[1]
    parts = [(X[x[run]] * Y[y[run]]).sum(axis=1) for run in blocks(len(x), widest)]
    return np.concatenate([np.empty(0), *parts])


def _look_up(rows_of: Callable[[Array], Array], A: Matrix, pairs: Data) -> Array:
    """Entries (x, y) of a dense n × n matrix, of which only a block of rows exists at a time."""
    x, y = as_pairs(pairs, A.shape[0])
    sources, row = np.unique(x, return_inverse=True)
    result = np.empty(len(x))
    for run in blocks(len(sources), A.shape[0]):
        here = (run[0] <= row) & (row <= run[-1])
        result[here] = rows_of(sources[run])[row[here] - run[0], y[here]]
    return result
