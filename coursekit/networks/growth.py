"""Simulated networks."""

import numpy as np

from coursekit.networks.structure import adjacency_matrix
from coursekit.validation import Array, Matrix, Seed, check_between, check_count, check_positive


def grow_network(n: int, links_each: int = 2, *, preference: float = 1.0, seed: Seed = 0) -> Matrix:
    """Preferential attachment: nodes arrive in turn, and each links to `links_each` earlier ones.

    With probability `preference` a target is drawn in proportion to its degree, and otherwise
    evenly. The first links_each + 1 nodes are all linked to each other.
    """
    m, rng = check_count(links_each, "links_each"), np.random.default_rng(seed)
    n, preference = check_count(n, "n", m + 1), check_between(preference, "preference", 0, 1)
    ends = [end for x in range(m + 1) for y in range(x) for end in (x, y)]
    for new in range(m + 1, n):
        targets: set[int] = set()
        while len(targets) < m:
            # A node is in `ends` once per link, so an even draw from it favours high degrees.
            pool = ends if rng.random() < preference else range(new)
            targets.add(pool[int(rng.random() * len(pool))])
        ends += [end for old in sorted(targets) for end in (new, old)]
    return adjacency_matrix(np.reshape(ends, (-1, 2)), n)


def simulate_communities(
    n: int, n_groups: int = 3, *, degree: float = 6.0, mixing: float = 0.1, seed: Seed = 0
) -> tuple[Matrix, Array]:
    """A network with planted groups of equal size, and the group of each node.

    n · degree / 2 links are drawn, and repeats are dropped. With probability `mixing` a link
    ignores the groups; otherwise it stays inside one.
    """
    n, rng = check_count(n, "n", 2), np.random.default_rng(seed)
    groups = np.arange(n) * check_count(n_groups, "n_groups", 1, n) // n
    x = rng.integers(n, size=round(n * check_positive(degree, "degree") / 2))
    own = rng.integers(groups.searchsorted(groups[x]), groups.searchsorted(groups[x], "right"))
    anywhere = rng.random(len(x)) < check_between(mixing, "mixing", 0, 1)
    y = np.where(anywhere, rng.integers(n, size=len(x)), own)
    return adjacency_matrix(np.column_stack([x, y]), n), groups
