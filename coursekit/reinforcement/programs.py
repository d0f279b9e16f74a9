"""Actions by linear programming: maximise gains·a, subject to uses @ a ≤ limits and a ≥ 0.

A gain of −inf forbids its component, which stays at 0.
"""

import numpy as np

from coursekit.numerics import blocks
from coursekit.reinforcement.mdp import EPSILON, as_rewards
from coursekit.validation import Array, Data, as_matrix, as_vector, check_table_shape, same_length

PROGRAMS_PER_STACK = 100
LARGEST_GAIN = 2.0**20  # as the solver sees it; it takes gains within 10⁻⁷ of each other for a tie
MOST_PASSES = 60


def best_action(gains: Data, uses: Data, limits: Data) -> Array:
    """One program. uses[i, j] is how much of limit i a unit of action component j takes.

    >>> best_action(gains=[3, 2], uses=[[1, 1], [1, 0]], limits=[4, 1])
    array([1., 3.])
    """
    gains = as_rewards(gains, "gains")
    if gains.shape not in [(gains.size,), (gains.size, 1)]:
        raise ValueError(f"gains must be a list, not of the shape {gains.shape}; see best_actions")
    return best_actions([gains.ravel()], uses, [as_vector(limits, "limits")])[0]


def best_actions(gains: Data, uses: Data, limits: Data) -> Array:
    """A program for each row of gains and limits.

    Calling the solver costs more than a small program does. Programs that share no variable can be
    solved as one, whose constraint matrix has a copy of `uses` for each down its diagonal.
    """
    gains, limits = as_rewards(gains, "gains"), as_matrix(limits, "limits")
    check_table_shape(gains.shape, "gains")
    n, uses = same_length(gains=gains, limits=limits), as_matrix(uses, "uses")
    if uses.shape != (shape := (limits.shape[1], gains.shape[1])):
        raise ValueError(
            f"uses must have a row per limit and a column per gain, {shape}, "
            f"but its shape is {uses.shape}"
        )
    # The solver's tolerances are absolute, so limits and components get units that suit it.
    per_limit = _unit(np.abs(uses).max(axis=1))
    uses, limits = uses / per_limit[:, None], limits / per_limit
    per_component = _unit(np.abs(uses).max(axis=0))
    uses, gains = uses / per_component, gains / per_component
    smallest = np.abs(limits).min(axis=1, where=limits != 0, initial=np.inf)
    per_program = _unit(np.clip(1, smallest, np.abs(limits).max(axis=1)))[:, None]
    limits = limits / per_program
    stacks = blocks(n, 1, size=PROGRAMS_PER_STACK)
    actions = np.vstack([_solve_in_passes(gains[rows], uses, limits[rows]) for rows in stacks])
    return actions * per_program / per_component


def _unit(sizes: Array) -> Array:
    """A power of two near each size, since dividing by one rounds nothing."""
    return np.ldexp(0.5, np.frexp(np.where(sizes > 0, sizes, 1))[1])


def _solve_in_passes(gains: Array, uses: Array, limits: Array) -> Array:
    """One pass cannot see small gains beside a huge one, so each looks closer at what is left.

    Charging each component for the limits that it takes, unused ones included, changes the total
    by a constant. At the solver's prices, an optimum leaves no gain above 0, and 0 for all in use.
    """
    (m, k), needed = uses.shape, _could_help(gains, uses, limits)
    uses = np.hstack([uses, np.eye(m)])  # a further component for the unused part of each limit
    gains = np.pad(np.where(needed, gains, 0), [(0, 0), (0, m)])
    needed = np.pad(needed, [(0, 0), (0, m)], constant_values=True)
    actions, rows, doubt = np.zeros(gains.shape), np.arange(len(gains)), np.abs(gains).max(axis=1)
    for _ in range(MOST_PASSES):
        unit = _unit(doubt)[:, None]
        seen = np.maximum(gains[rows] / LARGEST_GAIN, -unit) / unit * LARGEST_GAIN**2
        actions[rows], prices = _solve_stack(seen, uses, limits[rows], needed[rows])
        prices = prices / LARGEST_GAIN * unit
        left = gains[rows] - prices @ uses
        is_real = needed[rows] & (np.abs(left) > EPSILON * np.abs(prices) @ np.abs(uses))
        gains[rows] = left = np.where(is_real, left, 0)
        doubt = np.where(actions[rows] > 1e-9, np.abs(left), left).max(axis=1)
        rows, doubt = rows[doubt > 0], doubt[doubt > 0]
        if len(rows) == 0:
            return actions[:, :k]
    raise ValueError("The gains differ too much in size for the solver; forbid with −inf instead")


def _could_help(gains: Array, uses: Array, limits: Array) -> Array:
    """If actions only consume, one that gains nothing or needs an empty resource stays at 0."""
    if uses.min() < 0 or limits.min() < 0:
        return gains > -np.inf
    return (gains > 0) & ((limits == 0) @ uses == 0)


def _solve_stack(gains: Array, uses: Array, limits: Array, needed: Array) -> tuple[Array, Array]:
    """For each row, the best a with uses @ a = limits, and the price of each limit."""
    from scipy import sparse
    from scipy.optimize import linprog

    m, solved = len(uses), needed.copy()
    # Where leaving a limit unused is free, plain inequalities say the same, and are faster.
    is_free = not gains[:, -m:].any() and needed[:, :-m].any()
    solved[:, -m:] = not is_free
    stack = sparse.kron(sparse.eye_array(len(gains)), sparse.csc_array(uses), format="csc")
    kind = "ub" if is_free else "eq"
    rules = {f"A_{kind}": stack[:, solved.ravel()], f"b_{kind}": limits.ravel()}
    # The simplex method ends on a vertex, even when the optimum is not unique.
    result = linprog(-gains[solved], **rules, method="highs-ds", options={"presolve": False})
    if not result.success:
        reasons = {2: "no action meets all the limits", 3: "the limits allow an endless gain"}
        raise ValueError(f"There is no best action: {reasons.get(result.status, result.message)}")
    actions = np.zeros(gains.shape)
    actions[solved] = result.x
    if is_free:
        actions[:, -m:] = result.slack.reshape(limits.shape)
    prices = -(result.ineqlin if is_free else result.eqlin).marginals
    return np.maximum(actions, 0), prices.reshape(limits.shape)
