"""A fixed number of features per node, made from the links, for any ordinary classifier."""

import numpy as np
from scipy import sparse

from coursekit.clustering.kmeans import KMeans
from coursekit.clustering.spectral import spectral_embedding
from coursekit.graphs import as_graph, top_eigenvectors
from coursekit.networks.structure import link_list, modularity_matrix, unweighted
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_labels,
    as_matrix,
    check_choice,
    check_count,
    is_sparse,
    same_length,
)

AGGREGATES = ("sum", "mean", "count", "any", "min", "max", "mode")


def aggregate_neighbors(A: Data, X: Data, how: str = "mean") -> Matrix:
    """Sum up each column of X over each node's neighbours. A node with none gets 0.

    "count" and "any" look for values that are not zero, and "mode" is the smallest of the most
    common values. Weights of links are ignored. A sparse X gives a sparse result.

    >>> aggregate_neighbors([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[2], [5], [4]]).ravel()
    array([5., 3., 5.])
    """
    check_choice(how, "how", AGGREGATES)
    A, X = unweighted(A), as_matrix(X, sparse=True)
    same_length(A=A, X=X)
    if how == "sum":
        return A @ X
    if how == "mean":
        # D⁻¹AX
        return sparse.diags_array(1 / np.maximum(A.sum(axis=1), 1)) @ A @ X
    if how in ("count", "any"):
        counts = A @ (X != 0).astype(float)
        return counts if how == "count" else (counts > 0).astype(float)
    if is_sparse(X):
        columns = (_order_statistic(A, column.toarray(), how) for column in X.T.tocsr())
        return sparse.hstack([sparse.csc_array(c[:, None]) for c in columns], format="csr")
    return np.column_stack([_order_statistic(A, column, how) for column in X.T])


def _order_statistic(A: Matrix, column: Array, how: str) -> Array:
    values, codes = np.unique(column, return_inverse=True)
    # How many of each node's neighbours have each value, from the lowest value to the highest
    counts = A @ sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
    rising = np.arange(1.0, len(values) + 1)
    merit = {"min": counts.sign() * rising[::-1], "max": counts.sign() * rising, "mode": counts}
    best = sparse.csr_array(merit[how]).sorted_indices().argmax(axis=1)
    return np.where(A.sum(axis=1) > 0, values[best], 0.0)


def neighbor_labels(A: Data, y: Data, known: Data) -> Array:
    """The share of each class among a node's labelled neighbours, with a column per sorted class.

    `known` holds the row numbers of the labelled nodes, or a mask. No other entry of y is read,
    so test labels cannot leak. A node without a labelled neighbour gets zeros.
    """
    A = unweighted(A)
    n = same_length(A=A, y=y)
    try:
        known = np.unique(np.arange(n)[np.asarray(known)])
    except IndexError:
        raise ValueError(f"known must be row numbers below {n}, or a mask that long") from None
    labels = as_labels(np.asarray(y)[known])
    votes = A[:, known] @ (labels[:, None] == np.unique(labels)).astype(float)
    return votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)


def social_dimensions(A: Data, k: int, matrix: str = "modularity", *, seed: Seed = 0) -> Array:
    """Tang and Liu's features: the k leading eigenvectors of the modularity matrix, n × k.

    Each column has length 1. `matrix` may also be "adjacency", or "laplacian" for the
    `spectral_embedding`, whose first columns only mark the graph's separate pieces.
    """
    check_choice(matrix, "matrix", ["modularity", "adjacency", "laplacian"])
    A = as_graph(A)
    k = check_count(k, "k", 1, A.shape[0])
    if matrix == "laplacian":
        F = spectral_embedding(A, k, seed=seed)[1]
        return F / np.linalg.norm(F, axis=0)
    return top_eigenvectors(modularity_matrix(A) if matrix == "modularity" else A, k, seed=seed)[1]


def incidence_matrix(A: Data) -> Matrix:
    """A row per link of `link_list` and a column per node, with ones at the link's two ends."""
    ends = link_list(A).ravel()
    shape = len(ends) // 2, as_graph(A).shape[0]
    return sparse.csr_array((np.ones(len(ends)), (np.arange(len(ends)) // 2, ends)), shape)


def edge_cluster_dimensions(A: Data, k: int, *, seed: Seed = 0) -> Matrix:
    """Sparse social dimensions, n × k: whether a node has a link in each of k clusters of links.

    A node has no more ones than links, however large k is.
    """
    E = incidence_matrix(A)
    m = E.shape[0]
    if check_count(k, "k") > m:
        raise ValueError(f"A has {m} links, which cannot fill k={k} clusters")
    cluster = KMeans(k, seed=seed, metric="cosine", restarts=1).fit(E).labels_
    members = sparse.csr_array((np.ones(m), (np.arange(m), cluster)), (m, k))
    return sparse.csr_array(E.T @ members).sign()
