"""What is plainly amiss in a result that no repair mends. An honest, weak model shows none."""

import math
import re

import numpy as np

from autograder.diagnosis import Cause
from autograder.diagnosis.challenge_evidence import (
    RETURN,
    Evidence,
    agreement,
    array_of,
    is_numeric,
)

OTHER_COLUMNS = (
    r"^ValueError: .*(expecting \d+ features|[Ff]eature names|lacks the column|mismatch)"
)


def misplaced(seen: Evidence) -> Cause | None:
    """A result that knows nothing of the test rows, for a reason that can be shown."""
    practice, result, asked = seen.practice, seen.result, seen.practice.asked
    if not _is_unrelated(seen):
        return None
    for name in practice.with_rows(len(result)):
        labels = array_of(seen.arguments[name])
        if labels is None or labels.shape != result.shape or name == asked:
            continue
        if asked and _kinship(seen, result, labels) > 0.5:
            text = f"Your result follows `{name}`: it is for the training rows, not for `{asked}`."
            return seen.cause("other rows", text, r"predict|decision", RETURN)
    if is_numeric(result) and result.ndim == 1 and len(result) >= 20 and seen.has("sort"):
        steps = np.diff(result)
        if np.all(steps >= 0) or np.all(steps <= 0):
            text = "Your values are sorted, so they no longer belong to their rows."
            return seen.cause("rows out of order", text, "sort", RETURN)
    return None


def symptom(seen: Evidence) -> Cause | None:
    return refitted(seen) or _rounded(seen) or _lopsided(seen) or _chance(seen)


def refitted(seen: Evidence) -> Cause | None:
    """Fitting on the test rows is often harmless. Here the columns are refused, or useless."""
    asked = seen.practice.asked
    refit = rf"\.fit(_transform)?\((\w+\()?{asked}\b|get_dummies\({asked}\b"
    if not seen.practice.has_training_rows or not seen.has(refit):
        return None
    if (
        re.search(OTHER_COLUMNS, seen.error)
        if seen.error
        else seen.practice.skill(seen.merit) < 0.3
    ):
        text = (
            f"You fit again on `{asked}`, so its columns are not those of training. What was "
            "fitted on the training rows should only be applied to it."
        )
        return seen.cause("fitted on the test rows", text, refit)
    return None


def _rounded(seen: Evidence) -> Cause | None:
    practice, rounding = seen.practice, r"round|rint|\bint\b|floor"
    if practice.kind not in ("amounts", "probabilities") or not seen.has(rounding):
        return None
    for step, unit in ((1, "whole numbers"), (0.5, "halves")):
        if np.all(seen.result % step == 0):
            top = practice.merit(seen.good)
            if top - practice.merit(np.round(seen.good / step) * step) > (top - seen.merit) / 4:
                text = f"Your predictions are rounded to {unit}, which only adds to their error."
                return seen.cause("rounded", text, rounding)
    return None


def _lopsided(seen: Evidence) -> Cause | None:
    """One of two choices is made far more often than it should be."""
    names, counts = np.unique(seen.good, return_counts=True)
    if seen.practice.kind != "labels" or len(names) < 2 or seen.result.size < 50:
        return None
    values, own = np.unique(seen.result, return_counts=True)
    if len(names) == 2 and len(values) == 2 and seen.has(r"[<>]"):
        ours, theirs = seen.result == names[1], seen.good == names[1]
        ratio = ours.mean() / (1 - ours.mean()) * (1 - theirs.mean()) / theirs.mean()
        fewer, more = (ours, theirs) if ratio < 1 else (theirs, ours)
        kinship = _kinship(seen, seen.result, seen.good)
        if kinship < -0.7 and seen.practice.skill(seen.merit) < 0.15:
            text = "You leave out just the rows that should be chosen. Is it the other class's "
            text += "probability, or is a comparison reversed?"
            return seen.cause("reversed", text, r"\[:, 0\]", r"[<>]")
        if not 1 / 3 < ratio < 3 and more[fewer].mean() > 0.85 and kinship > 0.5:
            side, many = ("strict", "few") if ratio < 1 else ("lax", "many")
            text = (
                f"You say yes to {ours.mean():.1%} of the rows, which is far too {many}. Your "
                f"threshold is too {side} for the numbers that you compare with it."
            )
            return seen.cause(f"threshold too {side}", text, r"[<>]")
    if own.max() > 0.95 * own.sum() and counts.max() < 0.8 * counts.sum():
        text = f"You give one and the same label to {own.max() / own.sum():.0%} of the rows."
        return seen.cause("nearly constant", text)
    return None


def _chance(seen: Evidence) -> Cause | None:
    if not _is_unrelated(seen):
        return None
    text = "Your result is no better than chance: it is unrelated to the rows that it is for."
    if seen.unused:
        return Cause("argument not used", f"{text} Your function never reads `{seen.unused[0]}`.")
    text += " Are rows and labels out of step, or does a column mean something else in the test?"
    return Cause("no better than chance", text)


def _is_unrelated(seen: Evidence) -> bool:
    noise = 3 / math.sqrt(seen.result.size)
    is_useless = seen.practice.skill(seen.merit) < 0.15 and noise < 0.5
    return is_useless and abs(_kinship(seen, seen.result, seen.good)) < max(0.1, noise)


def _kinship(seen: Evidence, a: np.ndarray, b: np.ndarray) -> float:
    """0 for unrelated results and 1 for the same: a rank correlation, Yule's Q or kappa."""
    if seen.practice.kind != "labels":
        return agreement(a, b)
    if len(names := np.union1d(a, b)) == 2:  # kappa would be small if only the rates differed
        (w, x), (y, z) = [[np.sum((a == i) & (b == j)) + 0.5 for j in names] for i in names]
        return float((w * z - x * y) / (w * z + x * y))
    by_chance = sum(np.mean(a == label) * np.mean(b == label) for label in np.unique(a)[:100])
    return float((np.mean(a == b) - by_chance) / (1 - by_chance))
