"""Causes that are proved by undoing them: the repaired result scores far better on the truth."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.diagnosis import Cause
from autograder.diagnosis.challenge_evidence import (
    MOST_LABELS,
    RETURN,
    Evidence,
    array_of,
    is_numeric,
    log_odds,
    ranks,
    shuffled,
)

Repair = Callable[[np.ndarray], np.ndarray]
Repairs = Iterator[tuple[Repair, Cause]]
LEAST_GAIN = 0.1  # in skill: any result gains a little from a repair that is fitted to the truth
NEARLY_THERE = 0.75  # beyond this skill, what a repair mends is only a model's own bias
MOVING = r"sort|groupby|merge|sample|shuffle|::-1|reversed|concat"
MOST_COLUMNS = 20
ORDER = "rows out of order"


def first_that_works(seen: Evidence, repairs: Repairs) -> Cause | None:
    return next((cause for repair, cause in repairs if _works(seen, repair)), None)


def _works(seen: Evidence, repair: Repair) -> bool:
    practice, before = seen.practice, seen.merit
    if practice.skill(before) > NEARLY_THERE:
        return False
    after, top = practice.merit(repair(seen.result)), practice.levels[-1]
    if not practice.skill(after) >= max(0.5, practice.skill(before) + LEAST_GAIN):
        return False
    closed = (after - before) / (top - before) if np.isfinite(before) else 1
    if closed < (0.5 if practice.reached(after) > practice.reached(before) else 0.75):
        return False
    by_chance = practice.merit(repair(shuffled(seen.result)))
    return practice.skill(by_chance) < practice.skill(after) - 0.4


def rearrangements(seen: Evidence) -> Repairs:
    """The right knowledge, attached to the wrong rows or the wrong classes."""
    result, good, kind = seen.result, seen.good, seen.practice.kind
    if result.ndim > 1 or seen.practice.skill(seen.merit) > 0.4:
        return
    if is_numeric(result) and np.array_equal(np.sort(result), np.arange(len(result))):
        text = "You return row numbers in sorted order. Each row needs its own value, in its place."
        ordering = seen.cause("ordering for scores", text, "argsort", RETURN)
        yield np.argsort, ordering
        yield (lambda r: -np.argsort(r)), ordering
    if kind == "labels":
        yield from _relabelled(seen)
    else:
        text = "Your result is the wrong way round: it is high where it should be low."
        if kind != "amounts":
            text += " Is it the other class's probability, or has a sign been changed?"
        column = r"\[:, 0\]|\b1 - |return -"
        yield (lambda r: np.quantile(good, 1 - ranks(r))), seen.cause("reversed", text, column)
    text = "Your values are good, but not in the order of the rows that you were given."
    for order in _orders(seen):
        back = np.argsort(order, kind="stable")
        moved = seen.cause(ORDER, text, "sort", MOVING)
        yield (lambda r, back=back: r[back]), moved  # type: ignore[misc]


def _relabelled(seen: Evidence) -> Repairs:
    from scipy.optimize import linear_sum_assignment

    names, theirs = np.unique(seen.good, return_inverse=True)
    values = np.unique(seen.result)

    def matched(result: np.ndarray) -> np.ndarray:
        ours = np.searchsorted(values, result)
        together = np.zeros((len(names), len(names)))
        np.add.at(together, (ours, theirs), 1)
        return names[linear_sum_assignment(together, maximize=True)[1][ours]]

    if len(values) == len(names) == 2:
        text = "Your two labels are the wrong way round. Is a comparison or a class reversed?"
        swapped = seen.cause("reversed", text, r"\[:, 0\]|argmin", r"[<>]")
        yield (lambda r: names[::-1][np.searchsorted(values, r)]), swapped
    elif len(values) <= len(names) <= MOST_LABELS:
        text = "You group the rows well, but give the groups one another's labels."
        yield matched, seen.cause("labels exchanged", text, RETURN)


def _orders(seen: Evidence) -> Iterator[np.ndarray]:
    """The orders into which the test rows may have been put."""
    count = len(seen.result)
    if hasattr(seen.returned, "iloc") and seen.returned.index.dtype.kind in "iu":
        yield seen.returned.index.to_numpy()
    if seen.lacks(MOVING):
        return  # a result that follows the row number would be mended by any telling column
    yield np.arange(count)[::-1]
    rows: Any = seen.arguments.get(seen.practice.asked)
    if hasattr(rows, "columns"):
        columns = [array_of(rows[name]) for name in rows.columns[:MOST_COLUMNS]]
    elif isinstance(rows, np.ndarray):
        columns = list(rows.reshape(count, -1).T[:MOST_COLUMNS])
    else:
        return
    for column in (column for column in columns if column is not None):
        yield np.argsort(column, kind="stable")
        yield np.argsort(column)


def rescalings(seen: Evidence) -> Repairs:
    """The right order of the rows, on the wrong scale."""
    if seen.practice.kind == "probabilities":
        yield from _of_probabilities(seen)
    if seen.practice.kind == "amounts":
        yield from _of_amounts(seen)


def _of_probabilities(seen: Evidence) -> Repairs:
    result, good = seen.result, seen.good
    if sure := np.sum((result < 1e-9) | (result > 1 - 1e-9)):
        text = (
            f"{sure:,} of your probabilities are 0 or 1, or as good as. You are too sure: "
            "each of those that is wrong costs a great deal."
        )
        if seen.practice.merit(np.clip(result, 1e-4, 1 - 1e-4)) > seen.merit + 1e-3:
            yield (lambda p: np.clip(p, 0.02, 0.98)), seen.cause("too sure", text)
    if abs(log_odds(result.mean()) - log_odds(good.mean())) > 0.3:
        side = "high" if result.mean() > good.mean() else "low"
        text = (
            f"Your probabilities rank the rows well, but are too {side} throughout: they average "
            f"{result.mean():.2g}, where the base rate is about {good.mean():.2g}."
        )
        off = seen.cause("wrong base rate", text)
        yield (lambda p: _with_mean(log_odds(p), good.mean())), off
        yield (lambda p: np.clip(p * good.mean() / p.mean(), 1e-3, 1 - 1e-3)), off
    stretch = _spread(log_odds(good)) / _spread(log_odds(result))
    if not 0.6 < stretch < 1.6:
        name = "too timid" if stretch > 1 else "too sure"
        how = "stay too near the middle" if stretch > 1 else "are too near 0 and 1"
        text = f"Your probabilities rank the rows well, but are not calibrated: they {how}."
        yield (lambda p: _with_mean(stretch * log_odds(p), good.mean())), seen.cause(name, text)


def _spread(values: np.ndarray) -> float:
    return np.abs(values - np.median(values)).mean()


def _with_mean(logits: np.ndarray, mean: float) -> np.ndarray:
    low, high = -50.0, 50.0
    for _ in range(25):
        shift = (low + high) / 2
        p = 1 / (1 + np.exp(-logits - shift))
        low, high = (shift, high) if p.mean() < mean else (low, shift)
    return np.clip(p, 1e-6, 1 - 1e-6)


def _of_amounts(seen: Evidence) -> Repairs:
    result, good = seen.result, seen.good
    low, high = good.min() - np.ptp(good) / 2, good.max() + np.ptp(good) / 2
    if 0 < (wild := np.sum((result < low) | (result > high))) <= result.size / 10:
        worst = result.flat[np.abs(result - good.mean()).argmax()]
        text = (
            f"A few predictions explode: {wild:,} of them, as far as {worst:.3g}, make most of "
            "your error. The model extrapolates on rows with extreme values."
        )
        tamed = seen.cause("a few explode", text, "Polynomial", r"exp\(")
        yield (lambda r: np.where((r < low) | (r > high), good.mean(), r)), tamed
    text = "Your predictions are logarithms. They were not turned back into amounts."
    logged = seen.cause("still a logarithm", text, r"log\w*\(\w*y", RETURN)
    if seen.has("log"):
        yield from ((undo, logged) for undo in (np.exp, np.expm1, lambda r: 10**r))
    if seen.has("exp"):
        text = "Your predictions are the exponentials of good ones."
        yield (lambda r: np.log(np.maximum(r, 1e-9))), seen.cause("exponential", text, "exp")
    if seen.has(r"sqrt|\*\* 0\.5"):
        text = "Your predictions are square roots. They were not turned back into amounts."
        yield np.square, seen.cause("still a root", text, RETURN)
    shift, factor = good.mean() - result.mean(), good.mean() / result.mean()
    stretch, is_shifted = good.std() / result.std(), abs(shift) > good.std() / 4
    if is_shifted and 0.8 < stretch / factor < 1.25 and not 0.8 < factor < 1.25:
        text = f"Your predictions are about {1 / factor:.2g} times what they should be."
        yield (lambda r: r * factor), seen.cause("wrong scale", text, RETURN)
    if is_shifted:
        side = "low" if shift > 0 else "high"
        text = f"Your predictions are too {side} throughout, by about {abs(shift):.3g}."
        if 0.75 < abs(shift / good.mean()) < 1.25:
            text += " Was a mean or an intercept left out, or counted twice?"
        yield (lambda r: r + shift), seen.cause("shifted", text, RETURN)
    if is_shifted and not 0.6 < stretch < 1.6:
        text = "Your predictions follow the truth, but on another scale. Was the target "
        text += "transformed, and not turned back?"
        rescaled = seen.cause("wrong scale", text, RETURN)
        yield (lambda r: (r - r.mean()) * stretch + good.mean()), rescaled
