"""A fixed number of features per node, made from the links, for any ordinary classifier."""

from typing import Any

import numpy as np
from scipy import sparse

from coursekit.graphs import as_graph, top_eigenvectors
from coursekit.networks.structure import as_nodes, link_list, modularity_matrix, unweighted
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_classes,
    as_keys,
    as_matrix,
    check_choice,
    check_count,
    checked,
    is_sparse,
    same_length,
    take_rows,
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


def _labelled_graph(A: Data, y: Data, known: Data) -> dict[str, Any]:
    A = unweighted(A)
    n = same_length(A=A, y=y)
    known = as_nodes(known, n, "known")
    labels, classes = take_rows(y, known), np.full(n, -1)
    classes[known] = as_classes(as_keys(labels, "The label") if np.ndim(labels) == 1 else labels)[1]
    return {"A": A, "y": classes, "known": known}


@checked(_labelled_graph)
def neighbor_labels(A: Data, y: Data, known: Data) -> Array:
    """The share of each class among a node's labelled neighbours: nodes × sorted classes.

    `known` holds the row numbers of the labelled nodes, or a mask. No other entry of y is read,
    so test labels cannot leak. A node without a labelled neighbour gets zeros.
    """
    classes = np.unique(y[known])
    Y = np.zeros((len(y), len(classes)))
    for x in known:
        Y[x] = classes == y[x]  # a 1 in the column of its class
    # (AY)ₓ = Σ Y_z over the neighbours z of x
    votes = A @ Y
    voters = votes.sum(axis=1, keepdims=True)
    return votes / np.maximum(voters, 1)


def social_dimensions(A: Data, k: int, matrix: str = "modularity", *, seed: Seed = 0) -> Array:
    """Tang and Liu's features: the k leading eigenvectors of the modularity matrix, n × k.

    Each column has length 1. `matrix` may also be "adjacency", or "laplacian" for the
    `spectral_embedding`, whose first columns only mark the graph's separate pieces.
    """
    check_choice(matrix, "matrix", ["modularity", "adjacency", "laplacian"])
    A = as_graph(A)
    k = check_count(k, "k", 1, A.shape[0])
    if matrix == "laplacian":
        from coursekit.clustering.spectral import spectral_embedding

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
    from coursekit.clustering.kmeans import KMeans

    E, k = incidence_matrix(A), check_count(k, "k")
    if k > (m := E.shape[0]):
        raise ValueError(f"A has {m} links, which cannot fill k={k} clusters")
    cluster = KMeans(k, seed=seed, metric="cosine", restarts=1).fit(E).labels_
    members = sparse.csr_array((np.ones(m), (np.arange(m), cluster)), (m, k))
    return sparse.csr_array(E.T @ members).sign()
