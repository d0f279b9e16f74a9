"""From links to a matrix and back, and the modularity matrix."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from coursekit.graphs import as_graph, weights_between
from coursekit.validation import (
    UNKNOWN,
    Array,
    Data,
    Matrix,
    as_keys,
    as_weights,
    check_count,
    checked,
    find_keys,
    read_numerals,
)


def adjacency_matrix(links: Data, nodes: Data = None, weights: Data = None) -> Matrix:
    """The sparse symmetric matrix of a table of links, which has a column for each end.

    `nodes` gives the ids in the order of the rows, or their number if they are 0, 1, …; by
    default they are the ids in `links`, sorted. Ids that differ only in type, such as 10 and "10",
    are one node. Directions and links from a node to itself are dropped. A repeated link counts
    once, unless there are `weights`, which are added up.

    >>> adjacency_matrix([("a", "b"), ("b", "a"), ("c", "b")]).toarray()
    array([[0., 1., 0.],
           [1., 0., 1.],
           [0., 1., 0.]])
    """
    import pandas as pd

    # Without `object`, numpy would spell 10.0 as "10.0" beside text, and round long whole ids.
    is_mixed = not isinstance(links, np.ndarray) and len({*getattr(links, "dtypes", [])}) != 1
    if is_mixed:
        links = links.astype(object) if hasattr(links, "iloc") else np.array(links, dtype=object)
    ends = _two_columns(links, "links").ravel()
    ends = ends.astype(float) if ends.dtype.kind == "f" else ends  # pandas cannot index float16
    if as_keys(ends, "The node").hasnans:
        raise ValueError("links has a missing id; drop those rows first")
    if nodes is None:
        nodes = _sorted_ids(ends)
    ids = as_keys(range(check_count(nodes, "nodes")) if np.ndim(nodes) == 0 else nodes, "The node")
    if ids.empty or not ids.is_unique:
        raise ValueError("nodes must name at least one node, and none twice")
    if ((rows := pd.Index(ids).get_indexer(ends)) < 0).any():
        rows = find_keys(ends, ids, "The node")
    if (rows == UNKNOWN).any():
        raise ValueError(f"links mentions {ends[rows == UNKNOWN].tolist()[0]!r}, not in nodes")
    values = as_weights(weights, len(ends) // 2, "weights")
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
    ends = _row_numbers(_two_columns(pairs, "pairs"), n, "pairs")
    return ends[:, 0], ends[:, 1]


def as_nodes(nodes: Data, n: int, name: str) -> Array:
    """Distinct row numbers, from row numbers or from a yes or a no for each of n nodes."""
    values = np.array(np.ravel(nodes).tolist())
    if values.dtype == bool and len(values) != n:
        raise ValueError(f"{name} must be row numbers below {n}, or a mask that long")
    # More than two 0s and 1s would be a strange way to name two nodes.
    is_mask = values.dtype == bool or (len(values) == n > 2 and np.isin(values, [0, 1]).all())
    return np.flatnonzero(values) if is_mask else np.unique(_row_numbers(values, n, name))


def _linked_graph(A: Data) -> dict[str, Any]:
    return {"A": _with_links(as_graph(A))}


@checked(_linked_graph)
def modularity_matrix(A: Data) -> LinearOperator:
    """B = A − ddᵀ/2m, n × n. It is never stored: the result only knows how to work out `B @ v`.

    >>> modularity_matrix([[0, 1], [1, 0]]) @ np.eye(2)
    array([[-0.5,  0.5],
           [ 0.5, -0.5]])
    """
    d = A.sum(axis=1).reshape(-1, 1)  # the degrees, as a column
    m = d.sum() / 2

    def times(v: Array) -> Array:
        # Bv = Av − d (d·v) / 2m
        return A @ v - d @ (d.T @ v / (2 * m))

    # B is symmetric, so one rule serves for a vector on either side, and for a matrix.
    return LinearOperator(A.shape, matvec=times, rmatvec=times, matmat=times, dtype=float)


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


def _sorted_ids(ends: Array) -> Array:
    import pandas as pd

    ids = np.asarray(as_keys(pd.unique(ends), "The node").unique())
    with suppress(TypeError):  # some are text and some are not
        return np.sort(ids)
    if np.isnan(numbers := read_numerals(ids)[0]).any():
        raise ValueError("links mixes text and numbers as ids; list them in nodes")
    return ids[np.argsort(numbers, kind="stable")]


def _row_numbers(values: Array, n: int, name: str) -> Array:
    numbers = values
    if values.dtype.kind not in "iu":
        numbers = read_numerals(values.ravel())[0].reshape(values.shape)
    is_row = (numbers >= 0) & (numbers < n)
    if not is_row.all() or ((rows := numbers.astype(int)) != numbers).any():
        raise ValueError(f"{name} must hold row numbers of A: whole numbers from 0 to {n - 1}")
    return rows


def _two_columns(table: Data, name: str) -> Array:
    ends = np.asarray(table)
    if ends.size and (ends.ndim != 2 or ends.shape[1] != 2):
        raise ValueError(
            f"{name} must have two columns, as in [(0, 1), (0, 2)], but its shape is {ends.shape}"
        )
    return ends.reshape(-1, 2)
