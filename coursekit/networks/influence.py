"""Which nodes matter most: by their position, and by how far news from them would spread."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from coursekit.base import warn
from coursekit.graphs import as_graph
from coursekit.networks.structure import as_nodes, link_list
from coursekit.validation import (
    Array,
    Data,
    Seed,
    check_between,
    check_count,
    check_memory,
    check_positive,
)


def pagerank(A: Data, damping: float = 0.85, *, tol: float = 1e-12, max_iter: int = 1000) -> Array:
    """The share of time that a random walker spends at each node.

    At each step the walker follows a link with probability `damping`, and otherwise jumps to any
    node. From a lone node it always jumps.

    >>> pagerank([[0, 1, 0], [1, 0, 1], [0, 1, 0]], damping=0.5).round(3)
    array([0.278, 0.444, 0.278])
    """
    A, damping = as_graph(A), check_between(damping, "damping", 0, 1, ends=False)
    tol, n, degrees = check_positive(tol, "tol"), A.shape[0], A.sum(axis=1)
    rank = np.full(n, 1 / n)
    for _ in range(check_count(max_iter, "max_iter")):
        # r ← damping · A D⁻¹ r, and what is left over is shared evenly
        followed = damping * (A @ (rank / np.where(degrees > 0, degrees, 1)))
        previous, rank = rank, followed + (1 - followed.sum()) / n
        if np.abs(rank - previous).sum() < tol:
            return rank
    warn(f"PageRank was still changing after {max_iter} steps; raise max_iter")
    return rank


def _cascade_groups(A: Data, p: float, n_runs: int = 200, *, seed: Seed = 0) -> Array:
    """Simulate word of mouth, in which each link passes news on with probability p.

    Tossing every link's coin beforehand splits the nodes into groups in which all hear the news
    if one does. The result is each node's group in each run, n_runs × n. Runs share no number.
    """
    n, links, rng = as_graph(A).shape[0], link_list(A), np.random.default_rng(seed)
    p, n_runs = check_between(p, "p", 0, 1), check_count(n_runs, "n_runs")
    check_memory((n_runs, n), "The simulation", "use fewer runs")
    groups = np.empty((n_runs, n), dtype=int)
    for run in range(n_runs):
        x, y = links[rng.random(len(links)) < p].T
        passing = sparse.csr_array((np.ones(len(x)), (x, y)), (n, n))
        groups[run] = run * n + connected_components(passing, directed=False)[1]
    return groups


def cascade_sizes(A: Data, told: Data, p: float, n_runs: int = 200, *, seed: Seed = 0) -> Array:
    """In each run, how many nodes hear the news when those in `told` do, themselves included."""
    groups = _cascade_groups(A, p, n_runs, seed=seed)
    return np.isin(groups, groups[:, as_nodes(told, groups.shape[1], "told")]).sum(axis=1)


def choose_influencers(A: Data, k: int, p: float, n_runs: int = 200, *, seed: Seed = 0) -> Array:
    """k nodes to tell, each chosen for the most listeners that it adds to those of the others."""
    groups = _cascade_groups(A, p, n_runs, seed=seed)
    unreached = np.bincount(groups.ravel())  # the size of each group that has not heard yet
    chosen: list[int] = []
    for _ in range(check_count(k, "k", 1, groups.shape[1])):
        gains = unreached[groups].mean(axis=0)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        unreached[groups[:, chosen[-1]]] = 0
    return np.array(chosen)
