"""The data that several of this chapter's explorers show."""

from coursekit import networks
from coursekit.validation import Data, Matrix


def small_network(A: Data) -> Matrix:
    if A is None:
        A = networks.simulate_communities(45, n_groups=3, degree=6, mixing=0.13)[0]
    A = networks.unweighted(A)
    if not 10 <= A.shape[0] <= 300 or A.nnz < 20:
        raise ValueError("To be drawn, A must have 10 to 300 nodes and at least 10 links")
    return A
