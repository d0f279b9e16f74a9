"""The data that several of this chapter's explorers show."""

from coursekit import networks
from coursekit.validation import Data, Matrix


def small_network(A: Data) -> Matrix:
    if A is None:
        A = networks.simulate_communities(45, n_groups=3, degree=6, mixing=0.13)[0]
    A = networks.unweighted(A)
    if not 10 <= A.shape[0] <= 300 or A.nnz < 20:
        raise ValueError(
            "To be drawn, A must have 10 to 300 nodes and at least 10 links, "
            f"but has {A.shape[0]:,} nodes and {A.nnz // 2:,} links"
        )
    return A


def node_names(A: Data) -> list[str]:
    """The names of a table's columns, if it has any."""
    names = list(getattr(A, "columns", []))
    return [] if names == list(range(len(names))) else [str(name) for name in names]
