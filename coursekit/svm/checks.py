"""Checks for the solvers and objectives, which may be called without an estimator."""

from typing import Any

import numpy as np

from coursekit.losses import as_signs
from coursekit.validation import (
    Array,
    Data,
    as_matrix,
    as_vector,
    as_weights,
    check_positive,
    same_length,
)


def check_primal(X: Data, y: Data, C: Data) -> dict[str, Any]:
    X, y = as_matrix(X, sparse=True), as_signs(y)
    return {"X": X, "y": y, "C": _bounds(C, same_length(X=X, y=y))}


def check_line(w: Data, b: float, X: Data, y: Data, C: Data) -> dict[str, Any]:
    return {"w": as_vector(w, "w"), "b": float(b)} | check_primal(X, y, C)


def check_alpha(alpha: Data, K: Data, y: Data) -> dict[str, Any]:
    same_length(alpha=alpha, y=y)
    return {"alpha": as_vector(alpha, "alpha")} | _square(K, y)


def check_dual(K: Data, y: Data, C: Data, tol: float) -> dict[str, Any]:
    problem = _square(K, y)
    C = _bounds(C, len(problem["y"]))
    if len(np.unique(problem["y"][np.broadcast_to(C > 0, problem["y"].shape)])) < 2:
        raise ValueError("y must have two classes, each with some C above 0")
    return problem | {"C": C, "tol": check_positive(tol, "tol")}


def _square(K: Data, y: Data) -> dict[str, Array]:
    K, y = as_matrix(K, "K"), as_signs(y)
    if K.shape != (len(y), len(y)):
        raise ValueError(f"K must be the {len(y)} × {len(y)} kernel matrix, not {K.shape}")
    return {"K": K, "y": y}


def _bounds(C: Data, n: int) -> float | Array:
    return as_weights(C, n, "C") if np.ndim(C) else check_positive(C, "C")
