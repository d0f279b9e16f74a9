"""Cost matrices: costs[i, j] is the cost of decision i when the true class is j.

Where costs vary by example, `costs` holds one such matrix per example: n × decisions × classes.
A cost of +inf forbids that decision wherever that class has any chance.
"""

from typing import Any

import numpy as np

from coursekit.metrics.probabilities import as_distributions
from coursekit.validation import (
    Array,
    Data,
    as_labels,
    as_probabilities,
    as_vector,
    check_count,
    check_positive,
    checked,
    same_length,
)

ROUNDING = 8 * np.finfo(float).eps


def _check_problem(probabilities: Data, costs: Data) -> dict[str, Array]:
    """A row of probabilities and a cost matrix for each example."""
    if set(getattr(probabilities, "columns", [])) == set(getattr(costs, "columns", [None])):
        probabilities = probabilities[costs.columns]  # both name their classes
    costs = as_costs(costs, infinite=True)
    if np.ndim(probabilities) < 2:
        p = as_probabilities(np.atleast_1d(probabilities), "probabilities")
        P = np.column_stack([1 - p, p])
    else:
        P = as_distributions(probabilities, "probabilities")
    if P.shape[1] != costs.shape[-1]:
        raise ValueError(
            f"costs has {costs.shape[-1]} columns, one per class, but the probabilities are for "
            f"{P.shape[1]}; pass a row of probabilities per example, with a column per class"
        )
    if costs.ndim == 3:
        same_length(probabilities=P, costs=costs)
    # What cannot happen costs nothing, even if its price is infinite.
    return {"probabilities": P, "costs": np.where(P[:, None, :] > 0, costs, 0)}


@checked(_check_problem)
def expected_costs(probabilities: Data, costs: Data) -> Array:
    """The expected cost of each decision for each example: n × decisions.

    `probabilities` is n × classes. With two classes it may be just P(class 1) for each example.
    One matrix of `costs` is first repeated for each example: n × decisions × classes.

    >>> expected_costs([0.25], [[-100, 500], [0, 0]])
    array([[50.,  0.]])
    """
    n, decisions, classes = costs.shape
    e = np.zeros((n, decisions))
    for i in range(decisions):
        for j in range(classes):
            # e(x, i) = Σⱼ P(j | x) c(i, j), for all the examples x at once
            e[:, i] += probabilities[:, j] * costs[:, i, j]
    return e


def decide(probabilities: Data, costs: Data) -> Array:
    """For each example, the row of `costs` with the least expected cost.

    A tie goes to the later row, so with a 2 × 2 matrix the decision is 1 exactly when p ≥ p*.

    >>> decide([0.1, 0.25], [[-100, 500], [0, 0]])
    array([0, 1])
    """
    P, c = _check_problem(probabilities, costs).values()
    allowed = np.asarray(np.isfinite(c).all(axis=2))
    if (stuck := ~allowed.any(axis=1)).any():
        raise ValueError(f"Every decision risks an infinite cost for example {stuck.argmax()}")
    doubt = ROUNDING * P
    if np.ndim(probabilities) < 2:  # 1 − p is known only as closely as p is
        doubt[:, 0] += np.spacing(P[:, 1])
    c, best = np.where(allowed[:, :, None], c, 0), allowed.argmax(axis=1)
    for i in range(1, c.shape[1]):
        # Subtract before weighting, so that a huge cost which both decisions share drops out.
        extra = c[:, i] - c[np.arange(len(c)), best]
        no_worse = np.sum(P * extra, axis=1) <= np.sum(doubt * np.abs(extra), axis=1)
        best[allowed[:, i] & no_worse] = i
    return best


def _check_reasonable(costs: Data) -> dict[str, Any]:
    """The four entries, as two rows. Each is a number, or holds one for each example."""
    c00, c01, c10, c11 = _reasonable_entries(costs)
    if (np.isinf(c01) & np.isinf(c10)).any():
        raise ValueError("Both decisions risk an infinite cost, so no threshold can choose")
    c10 = np.minimum(c10, np.finfo(float).max)  # so that p* is 1, and not ∞/∞
    entries = np.array([[c00, c01], [c10, c11]])
    return {"costs": entries.tolist() if entries.ndim == 2 else entries}


@checked(_check_reasonable)
def optimal_threshold(costs: Data) -> Any:
    """p*: decision 1 is best when P(class 1) ≥ p*. With a matrix per example, one p* for each.

    >>> optimal_threshold([[-100, 300], [0, 0]])
    0.25
    """
    (c00, c01), (c10, c11) = costs
    false_alarm = c10 - c00  # what each error costs beyond the right decision
    miss = c01 - c11
    # (1 − p*) false_alarm = p* miss
    return false_alarm / (false_alarm + miss)


def incurred_costs(decisions: Data, y: Data, costs: Data) -> Array:
    """What each decision did cost. Decisions are row numbers, and y holds column numbers.

    >>> incurred_costs([0, 0, 1], [0, 1, 1], [[-100, 500], [0, 0]])
    array([-100.,  500.,    0.])
    """
    costs = as_costs(costs, infinite=True)
    rows = _positions(decisions, "decisions", costs.shape[-2], "row")
    columns = _positions(y, "y", costs.shape[-1], "column")
    n = same_length(decisions=rows, y=columns)
    if costs.ndim == 2:
        return costs[rows, columns]
    same_length(decisions=rows, costs=costs)
    return costs[np.arange(n), rows, columns]


def is_reasonable(costs: Data) -> bool:
    """Whether, for each of two classes, the wrong decision costs more than the right one."""
    c00, c01, c10, c11 = _entries(costs)
    return bool(np.all((c10 > c00) & (c01 > c11)))


def dominated_decisions(costs: Data) -> list[int]:
    """The rows that can be struck out: another costs no more for any class, and less for one.

    A row that is not dominated may still never be best, if others share the work of beating it.

    >>> dominated_decisions([[0, 5], [1, 0], [2, 1]])
    [2]
    """
    costs = as_costs(costs, per_example=False, infinite=True)
    return [
        i
        for i, row in enumerate(costs)
        if any((other <= row).all() and (other < row).any() for other in costs)
    ]


def normal_form(costs: Data) -> Array:
    """A reasonable 2 × 2 matrix, shifted and scaled so that its first column is 0, 1.

    >>> normal_form([[-100, 500], [0, 0]])
    array([[0., 6.],
           [1., 1.]])
    """
    costs = as_costs(costs, per_example=False)
    c00, _, c10, _ = _reasonable_entries(costs)
    return (costs - c00) / (c10 - c00)


def regrets(costs: Data) -> Array:
    """Each cost less the least in its column. The decisions stay the same; the totals do not.

    >>> regrets([[-100, 500], [0, 0]])
    array([[  0., 500.],
           [100.,   0.]])
    """
    costs = as_costs(costs, infinite=True)
    return costs - costs.min(axis=-2, keepdims=True)


def has_one_baseline(costs: Data, idle: int) -> bool:
    """Whether the decision `idle`, after which no money moves, costs the same for every class.

    If not, the columns are measured from different baselines, and totals are not cash flows.
    """
    costs = as_costs(costs, infinite=True)
    row = costs[..., check_count(idle, "idle", 0, costs.shape[-2] - 1), :]
    return bool(np.all(row == row[..., :1]))


def fraud_costs(
    amounts: Data, fee: float = 0.02, *, annoyance: float = 20.0, reward: float = 20.0
) -> Array:
    """A matrix per card payment. Rows are approve and refuse; columns are honest and fraud.

    Approving earns the share `fee` of an honest amount and loses all of a fraudulent one.
    Refusing costs `annoyance` if the customer is honest and earns `reward` if not.
    """
    x = as_vector(amounts, "amounts")
    check_positive(x.min(), "The smallest amount", zero=True)
    fee, reward = check_positive(fee, "fee", zero=True), check_positive(reward, "reward", zero=True)
    annoyance = check_positive(annoyance, "annoyance", zero=True)
    approve = np.column_stack([-fee * x, x])
    refuse = np.broadcast_to([annoyance, -reward], approve.shape)
    return np.stack([approve, refuse], axis=1)


def as_costs(costs: Data, *, per_example: bool = True, infinite: bool = False) -> Array:
    """One cost matrix, or, if `per_example`, possibly a stack. `infinite` allows +inf."""
    try:
        array: Array = np.ma.filled(np.ma.array(costs, dtype=float), np.nan)
    except (TypeError, ValueError):
        raise ValueError("costs must hold only numbers, in rows of one length") from None
    if array.ndim not in ((2, 3) if per_example else (2,)) or array.size == 0:
        raise ValueError(
            "costs must be a matrix with a row per decision and a column per class"
            f"{', or one such matrix per example' * per_example}, but its shape is {array.shape}"
        )
    if (faulty := ~(np.isfinite(array) | (infinite & (array == np.inf)))).any():
        raise ValueError(
            f"costs must be finite{', or +inf to forbid a decision' if infinite else ' here'}, "
            f"but has {array[faulty][0]}"
        )
    if np.isinf(array).all(axis=-2).any():
        raise ValueError("costs forbids every decision: one of its columns is all infinite")
    return array


def _entries(costs: Data) -> tuple[Array, Array, Array, Array]:
    c = as_costs(costs, infinite=True)
    if c.shape[-2:] != (2, 2):
        raise ValueError(
            f"costs must be 2 × 2 here, not {c.shape[-2]} × {c.shape[-1]}; "
            "decide takes any number of decisions and classes"
        )
    return c[..., 0, 0], c[..., 0, 1], c[..., 1, 0], c[..., 1, 1]


def _reasonable_entries(costs: Data) -> tuple[Array, Array, Array, Array]:
    c00, c01, c10, c11 = entries = _entries(costs)
    for j, broken in enumerate([c10 <= c00, c01 <= c11]):
        if broken.any():
            place = f" for example {broken.argmax()}" if broken.ndim else ""
            raise ValueError(
                f"The cost matrix is not reasonable{place}: when the class is {j}, decision "
                f"{1 - j} costs no more than decision {j}. Rows are decisions and columns are "
                "classes; if the entries are benefits, negate them"
            )
    return entries


def _positions(values: Data, name: str, count: int, kind: str) -> Array:
    labels = as_labels(values, name)
    if labels.dtype.kind not in "biuf" or not np.isin(labels, np.arange(count)).all():
        raise ValueError(
            f"{name} must hold {kind} numbers of costs, from 0 to {count - 1}, "
            f"but has {np.unique(labels)[:5].tolist()}"
        )
    return labels.astype(int)
