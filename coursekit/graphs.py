"""Graphs as sparse symmetric matrices: building them, their Laplacians, cuts and eigenvectors."""

from functools import partial
from inspect import signature

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, eigsh

from coursekit.kernels import linear_kernel, squared_distances
from coursekit.numerics import blocks, standard_signs, unit_rows
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_keys,
    as_labels,
    as_matrix,
    check_choice,
    check_count,
    check_memory,
    same_length,
)

SMALL_GRAPH = 300  # up to this many nodes, a dense eigensolver is the faster


def as_graph(A: Data, *, name: str = "A") -> Matrix:
    """An undirected graph as a sparse matrix of weights, without links from a node to itself."""
    A = sparse.csr_array(as_matrix(A, name, sparse=True))
    if A.shape[0] != A.shape[1]:
        raise ValueError(
            f"{name} must have a row and a column per node, but its shape is {A.shape}; "
            "for a list of links use coursekit.networks.adjacency_matrix"
        )
    if A.min() < 0:
        raise ValueError(f"{name} has a negative weight, {A.min():g}; weights must be 0 or more")
    A = A - sparse.diags_array(A.diagonal())  # this also drops stored zeros
    if (gaps := sparse.coo_array(A - A.T)).nnz:
        # Rounding is judged by the lighter end, so that a huge weight elsewhere hides nothing.
        heaviest = A.maximum(A.T).max(axis=1).toarray().ravel()
        if (np.abs(gaps.data) > 1e-10 * np.minimum(heaviest[gaps.row], heaviest[gaps.col])).any():
            raise ValueError(f"{name} is not symmetric; to ignore directions use {name} + {name}.T")
    return A


def neighbor_graph(X: Data, n_neighbors: int = 10, *, metric: str = "euclidean") -> Matrix:
    """Link two rows, with weight 1, if either is among the other's nearest.

    >>> neighbor_graph([[0], [1], [5]], 1).toarray()
    array([[0., 1., 0.],
           [1., 0., 1.],
           [0., 1., 0.]])
    """
    check_choice(metric, "metric", ["euclidean", "cosine"])
    X = as_matrix(X, sparse=True)
    n = X.shape[0]
    k = check_count(n_neighbors, "n_neighbors", 1, n - 1)
    # A power of two rounds nothing, and keeps the squares of huge or tiny numbers within a float.
    X = unit_rows(X) if metric == "cosine" else X / 2.0 ** (np.frexp(abs(X).max())[1] - 1.0)
    nearest = []
    for rows in blocks(n, n):
        gaps = -linear_kernel(X[rows], X) if metric == "cosine" else squared_distances(X[rows], X)
        gaps[np.arange(len(rows)), rows] = np.inf
        nearest.append(gaps.argpartition(k - 1, axis=1)[:, :k].ravel())
    ends = np.repeat(np.arange(n), k), np.concatenate(nearest)
    chosen = sparse.csr_array((np.ones(n * k), ends), (n, n))
    return chosen.maximum(chosen.T)


def laplacian(A: Data, kind: str = "plain") -> Matrix:
    """L = D − A, where D holds the degrees, so that fᵀLf = ½ Σᵢⱼ Aᵢⱼ (fᵢ − fⱼ)².

    "normalized" is D^−½ L D^−½ and "random_walk" is D⁻¹L. A lone node has a zero row in all three.
    """
    check_choice(kind, "kind", ["plain", "normalized", "random_walk"])
    A = as_graph(A)
    degrees = A.sum(axis=1)
    L = sparse.diags_array(degrees) - A
    root = sparse.diags_array(np.where(degrees > 0, degrees, 1) ** -0.5)
    if kind == "normalized":
        return sparse.csr_array(root @ L @ root)
    return sparse.csr_array(root @ root @ L if kind == "random_walk" else L)


def cut_size(A: Data, groups: Data, *, normalized: bool = False) -> float:
    """The weight of the links that join different groups, each link counted once.

    `normalized` gives Σ (weight that leaves the group) / (sum of its degrees), over the groups.
    """
    between = weights_between(A, groups)
    volumes = between.sum(axis=1)
    leaving = (between - sparse.diags_array(between.diagonal())).sum(axis=1)
    if normalized:
        return float(np.sum(leaving[volumes > 0] / volumes[volumes > 0]))
    return float(leaving.sum() / 2)


def weights_between(A: Data, groups: Data) -> Matrix:
    """The sum of A over each pair of groups, in sorted order. A link inside one counts twice."""
    groups = as_keys(groups, "The group") if np.ndim(groups) == 1 else groups
    A, groups = as_graph(A), as_labels(groups, "groups")
    n = same_length(A=A, groups=groups)
    members = sparse.csr_array(
        (np.ones(n), (np.arange(n), np.unique(groups, return_inverse=True)[1]))
    )
    return members.T @ A @ members


def top_eigenvectors(M: Matrix, k: int, *, seed: Seed = 0) -> tuple[Array, Array]:
    """The k highest eigenvalues of a symmetric matrix or operator, and their vectors as columns."""
    n, k = M.shape[0], check_count(k, "k")
    check_memory((n, min(n, 2 * k + 1)), "The eigensolver's work space", "use fewer dimensions")
    rng = np.random.default_rng(seed)
    start = rng.normal(size=n)
    if n <= max(SMALL_GRAPH, 2 * k + 1):
        values, vectors = np.linalg.eigh(M @ np.eye(n))
    elif (size := np.abs(M @ start).max()) == 0:  # the solver cannot start on a matrix of zeros
        values, vectors = np.zeros(k), np.eye(n, k)
    else:
        unit = 2.0 ** np.round(np.log2(size))  # the solver's tolerance is absolute near 0
        values, vectors = _lanczos(aslinearoperator(M) * (1 / unit), k, start, rng)
        values = values * unit
    top = np.argsort(-values, kind="stable")[:k]
    return values[top], vectors[:, top] * standard_signs(vectors[:, top].T)


def _lanczos(
    M: LinearOperator, k: int, start: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    # The solver overlooks eigenvalues of 0. M + cI has the same vectors, and none if c > ‖M‖.
    v = start
    for _ in range(20):  # power iteration, until ‖v‖ is near ‖M‖
        v = M @ (v / np.linalg.norm(v))
    c = 2 * np.linalg.norm(v)
    M = M + aslinearoperator(c * sparse.eye_array(len(v)))
    seeded = {"rng": rng} if "rng" in signature(eigsh).parameters else {}  # from scipy 1.17
    solve = partial(eigsh, which="LA", tol=1e-11, **seeded)
    values, vectors = solve(M, k, v0=start)
    # It can also miss copies of a repeated eigenvalue, such as like pieces of a graph give.
    # So bring all that it found down to the lowest of them, and look for anything higher.
    for _ in range(k - 1):
        excess = aslinearoperator(vectors * (values - values.min())) @ aslinearoperator(vectors.T)
        (value,), vector = solve(M - excess, 1, v0=rng.normal(size=len(v)))
        if value <= values.min() + 1e-8 * c:
            break
        lowest = values.argmin()
        values[lowest], vectors[:, lowest] = value, vector[:, 0]
    return values - c, vectors
