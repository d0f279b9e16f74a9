"""A simulated world of interacting proteins, in which a study's flaws can be reproduced.

It is a cartoon, not biology. A protein has four surface traits and one measure of how orderly its
sequence is. Two proteins interact when their surfaces are opposite, as a key fits a lock.
"""

import numpy as np

from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_matrix,
    check_between,
    check_count,
    check_memory,
)

SURFACE_TRAITS = 4
ORDER_OF_REAL_PROTEINS = 2.0  # standard deviations above a random sequence


def simulate_proteins(n: int = 200, *, artificial: bool = False, seed: Seed = 0) -> Array:
    """n × 5: the surface traits, then orderliness, which `artificial` random sequences lack."""
    rng = np.random.default_rng(seed)
    surface = rng.normal(size=(check_count(n, "n"), SURFACE_TRAITS))
    order = rng.normal(0 if artificial else ORDER_OF_REAL_PROTEINS, size=n)
    return np.column_stack([surface, order])


def simulate_interactions(
    proteins: Data, base_rate: float = 0.02, *, seed: Seed = 0
) -> tuple[Array, Array, Array]:
    """Every unordered pair: its first protein, its second, and 1 if they interact.

    >>> first, second, y = simulate_interactions(simulate_proteins(100))
    >>> first.shape, int(y.sum())
    ((4950, 5), 99)
    """
    proteins = as_matrix(proteins, "proteins")
    n = check_count(len(proteins), "The number of proteins", 2)
    base_rate = check_between(base_rate, "base_rate", 0, 1, ends=False)
    check_memory((n * (n - 1), proteins.shape[1]), "The pairs", "use fewer proteins")
    first, second = (proteins[rows] for rows in np.triu_indices(n, k=1))
    opposition = -np.sum(first[:, :SURFACE_TRAITS] * second[:, :SURFACE_TRAITS], axis=1)
    affinity = opposition + np.random.default_rng(seed).normal(scale=1.5, size=len(first))
    return first, second, (affinity > np.quantile(affinity, 1 - base_rate)).astype(int)
