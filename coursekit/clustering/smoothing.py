"""Smoothing labels over a graph, so that linked nodes mostly agree."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg

from coursekit.base import warn
from coursekit.graphs import as_graph, laplacian
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_matrix,
    as_vector,
    as_weights,
    check_positive,
    checked,
    same_length,
)


def _graph_and_labels(W: Data, z: Data, strength: float, trust: Data) -> dict[str, Any]:
    W = as_graph(W, name="W")
    z = as_vector(z, "z", missing=True) if np.ndim(z) == 1 else as_matrix(z, "z", missing=True)
    trust = as_weights(trust, same_length(W=W, z=z), "trust")
    z = np.where(trust > 0, z.T, 0).T
    if np.isnan(z).any():
        raise ValueError("z has missing values; give the nodes without a label a trust of 0")
    strength = check_positive(strength, "strength", zero=True)
    return {"W": W, "z": z, "strength": strength, "trust": trust}


@checked(_graph_and_labels)
def smooth_labels(W: Data, z: Data, strength: float = 1.0, trust: Data = None) -> Array:
    """Minimise Σᵢ cᵢ (fᵢ − zᵢ)² + λ Σᵢⱼ Wᵢⱼ (fᵢ − fⱼ)², where λ is `strength` and c is `trust`.

    z has a suggested value per node, or a column of them per class. Trust is 1 by default; give 0
    to a node without a label. Where no trusted node can be reached, f is the trusted mean of z.

    >>> smooth_labels([[0, 1], [1, 0]], [1, 0], strength=0.5).round(3)
    array([0.667, 0.333])
    """
    C, L = sparse.diags_array(trust), laplacian(W)
    mean = _mean_in_each_piece(strength * W, z, trust)
    # The gradient is zero where (C + 2λL) f = Cz. L ignores a constant, so solve for f − mean.
    return mean + _solve(C + 2 * strength * L, C @ (z - mean))


def _mean_in_each_piece(W: Matrix, z: Array, trust: Array) -> Array:
    """For each node, the trusted mean of z in its piece of the graph, or else in the whole."""
    _, piece = connected_components(W > 0, directed=False)
    totals = np.bincount(piece, trust)
    shares = trust / np.where(totals > 0, totals, 1)[piece]
    means = sparse.csr_array((shares, (piece, np.arange(len(z))))) @ z
    means[totals == 0] = trust @ z / trust.sum()
    return means[piece]


def _solve(M: Matrix, b: Array) -> Array:
    """Solve Mx = b for a positive semidefinite M by conjugate gradients, which only multiply by M.

    A separate piece of M on which b is zero gets x = 0.
    """
    if b.ndim == 2:
        return np.column_stack([_solve(M, column) for column in b.T])
    scale = sparse.diags_array(1 / np.where(M.diagonal() > 0, M.diagonal(), 1))
    x, left = np.zeros(len(b)), b
    # The solver stops by the size of the whole of b, which a few huge entries can set. So solve
    # again for what is left in the equations that do not yet hold to their own precision.
    for _ in range(4):
        unit = np.abs(left).max() or 1.0
        change, unfinished = cg(M, left / unit, rtol=1e-12, M=scale)
        x += unit * change
        left, sizes = b - M @ x, abs(M) @ np.abs(x) + np.abs(b)
        if unfinished or (np.abs(left) <= 1e-9 * sizes).all():
            break
        left[np.abs(left) <= 1e-14 * sizes] = 0
    if unfinished:
        warn("The linear system was not solved in full; its weights differ too much in size")
    return x
