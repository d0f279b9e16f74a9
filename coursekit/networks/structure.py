"""From links to a matrix and back, and the modularity matrix."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from coursekit.graphs import as_graph, weights_between
from coursekit.validation import Array, Data, Matrix, as_weights, check_count


def adjacency_matrix(links: Data, nodes: Data = None, weights: Data = None) -> Matrix:
    """The sparse symmetric matrix of a table of links, which has a column for each end.

    `nodes` gives the ids in the order of the rows, or their number if they are 0, 1, …; by
    default they are the ids in `links`, sorted. Directions and links from a node to itself are
    dropped. A repeated link counts once, unless there are `weights`, which are added up.

    >>> adjacency_matrix([("a", "b"), ("b", "a"), ("c", "b")]).toarray()
    array([[0., 1., 0.],
           [1., 0., 1.],
           [0., 1., 0.]])
    """
    import pandas as pd

    ends = _two_columns(links, "links")
    if pd.isna(ends).any():
        raise ValueError("links has a missing id; drop those rows first")
    if nodes is None:
        try:
            nodes = np.unique(ends)
        except TypeError:
            raise ValueError("links mixes text and numbers as ids; list them in nodes") from None
    ids = pd.Index(range(check_count(nodes, "nodes")) if np.ndim(nodes) == 0 else nodes)
    if ids.empty or not ids.is_unique:
        raise ValueError("nodes must name at least one node, and none twice")
    rows = ids.get_indexer(ends.ravel())
    if (rows < 0).any():
        raise ValueError(f"links mentions {ends.ravel()[rows < 0].tolist()[0]!r}, not in nodes")
    values = as_weights(weights, len(ends), "weights")
    A = sparse.csr_array((values, (rows[::2], rows[1::2])), (len(ids), len(ids)))
    return unweighted(A + A.T) if weights is None else as_graph(A + A.T)


def unweighted(A: Data) -> Matrix:
    """The graph with a weight of 1 on every link."""
    return as_graph(A).sign()


def link_list(A: Data) -> Array:
    """Each link once, as a row (x, y) with x < y, in sorted order."""
    upper = sparse.triu(as_graph(A), format="csr").sorted_indices()
    return np.column_stack(upper.nonzero()).astype(int)


def as_pairs(pairs: Data, n: int) -> tuple[Array, Array]:
    """The two columns of a table of pairs of node numbers."""
    ends = _two_columns(pairs, "pairs")
    if ends.size and (ends.dtype.kind not in "iu" or ends.min() < 0 or ends.max() >= n):
        raise ValueError(f"pairs must hold row numbers of A: whole numbers from 0 to {n - 1}")
    return ends[:, 0].astype(int), ends[:, 1].astype(int)


def modularity_matrix(A: Data) -> LinearOperator:
    """B = A − ddᵀ/2m: the links there are, minus those that the degrees d alone would predict.

    B has no zeros, so it is never stored. `B @ v` works out Av − d (d·v)/2m.

    >>> modularity_matrix([[0, 1], [1, 0]]) @ np.eye(2)
    array([[-0.5,  0.5],
           [ 0.5, -0.5]])
    """
    A = _with_links(as_graph(A))
    d = A.sum(axis=1)[:, None]
    return aslinearoperator(A) - aslinearoperator(d) @ aslinearoperator(d.T / d.sum())


def modularity(A: Data, groups: Data) -> float:
    """The share of links that lie inside groups, minus the share expected from the degrees."""
    between = _with_links(weights_between(A, groups))
    shares = between / between.sum()
    # Q = Σ over groups of (links inside / m) − (sum of degrees / 2m)²
    return float(np.sum(shares.diagonal() - shares.sum(axis=1) ** 2))


def _with_links(A: Matrix) -> Matrix:
    if A.nnz == 0:
        raise ValueError("A has no links, so its modularity is not defined")
    return A


def _two_columns(table: Data, name: str) -> Array:
    ends = np.asarray(table)
    if ends.size and (ends.ndim != 2 or ends.shape[1] != 2):
        raise ValueError(
            f"{name} must have two columns, as in [(0, 1), (0, 2)], but its shape is {ends.shape}"
        )
    return ends.reshape(-1, 2)
