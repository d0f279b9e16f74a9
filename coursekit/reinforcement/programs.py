"""Actions by linear programming: maximise gains·a, subject to uses @ a ≤ limits and a ≥ 0."""

from typing import Any

import numpy as np

from coursekit.validation import Array, Data, as_matrix, as_vector, same_length

PROGRAMS_PER_STACK = 100
LARGEST_GAIN = 1e6


def best_action(gains: Data, uses: Data, limits: Data) -> Array:
    """One program. uses[i, j] is how much of limit i a unit of action component j takes.

    >>> best_action(gains=[3, 2], uses=[[1, 1], [1, 0]], limits=[4, 1])
    array([1., 3.])
    """
    gains, limits = as_vector(gains, "gains"), as_vector(limits, "limits")
    return _solve(_magnified(gains), _as_uses(uses, len(limits), len(gains)), limits)


def best_actions(gains: Data, uses: Data, limits: Data) -> Array:
    """A program for each row of gains and limits.

    Calling the solver costs more than a small program does. Programs that share no variable can be
    solved as one, whose constraint matrix has a copy of `uses` for each down its diagonal.
    """
    from scipy import sparse

    gains, limits = as_matrix(gains, "gains"), as_matrix(limits, "limits")
    n = same_length(gains=gains, limits=limits)
    gains, uses = _magnified(gains), _as_uses(uses, limits.shape[1], gains.shape[1])
    actions, needed = np.zeros(gains.shape), _could_help(gains, uses, limits)
    for rows in np.array_split(np.arange(n), -(-n // PROGRAMS_PER_STACK)):
        program, component = np.nonzero(needed[rows])
        if len(program):
            stack = sparse.kron(sparse.eye_array(len(rows)), sparse.csc_array(uses), format="csc")
            chosen = rows[program], component
            actions[chosen] = _solve(
                gains[chosen], stack[:, needed[rows].ravel()], limits[rows].ravel()
            )
    return actions


def _magnified(gains: Array) -> Array:
    """The solver takes gains within 10⁻⁷ of each other for a tie, whatever their units."""
    largest = np.abs(gains).max(axis=-1, keepdims=True)
    return gains / np.where(largest > 0, largest, 1) * LARGEST_GAIN


def _could_help(gains: Array, uses: Array, limits: Array) -> Array:
    """If actions only consume, one that gains nothing or needs an empty resource stays at 0."""
    if uses.min() < 0 or limits.min() < 0:
        return np.ones(gains.shape, dtype=bool)
    return (gains > 0) & ((limits == 0) @ uses == 0)


def _solve(gains: Array, uses: Any, limits: Array) -> Array:
    from scipy.optimize import linprog

    # The simplex method ends on a vertex, even when the optimum is not unique.
    result = linprog(-gains, uses, limits, method="highs-ds", options={"presolve": False})
    if not result.success:
        reasons = {2: "no action meets all the limits", 3: "the limits allow an endless gain"}
        raise ValueError(f"There is no best action: {reasons.get(result.status, result.message)}")
    return result.x


def _as_uses(uses: Data, n_limits: int, n_components: int) -> Array:
    uses = as_matrix(uses, "uses")
    if uses.shape != (n_limits, n_components):
        raise ValueError(
            f"uses must have a row per limit and a column per gain, {(n_limits, n_components)}, "
            f"but its shape is {uses.shape}"
        )
    return uses
