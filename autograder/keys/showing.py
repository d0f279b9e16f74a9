"""A failing input and its two results, as a card lists them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.compare import Comparison, Outcome
from autograder.values import decode, show

Details = list[tuple[str, str]]
TAKEN_IN = 12  # values; between longer results the eye does not find the difference


def standing(aspects: Sequence[str], failed: Sequence[str]) -> str:
    right = ", ".join(aspect for aspect in aspects if aspect not in failed)
    return f"Right: {right}. " * bool(right) + f"Not yet: {', '.join(failed)}."


def arguments(parameters: Sequence[str], call: Any) -> Details:
    args, kwargs = decode(call)
    names = [*parameters, *(f"argument {n + 1}" for n in range(len(parameters), len(args)))]
    return [(name, with_shape(value)) for name, value in [*zip(names, args), *kwargs.items()]]


def results(expected: Outcome, actual: Outcome, rule: Comparison, part: str = "") -> Details:
    wanted = f"raises {expected['error'][0]}" if "error" in expected else outcome_text(expected)
    details = [("part", part)] * bool(part) + [("expected", wanted)]
    yours = outcome_text(actual)
    with suppress(Exception):  # whatever a student's process sent
        if not rule.up_to:
            yours += _first_difference(decode(expected["value"]), decode(actual["value"]), rule)
    return [*details, ("yours", yours)]


def outcome_text(outcome: Outcome) -> str:
    if "error" in outcome:
        return outcome["message"][:700]
    try:
        return with_shape(decode(outcome["value"]))
    except Exception:  # whatever a student's process sent
        return "something that could not be read"


def with_shape(value: Any) -> str:
    text = show(value)
    return text + f"  shape {value.shape}" if getattr(value, "ndim", 0) > 1 else text


def _first_difference(expected: Any, actual: Any, rule: Comparison, place: str = "") -> str:
    if isinstance(expected, tuple):
        pairs = enumerate(zip(expected, actual, strict=True))
        n, (a, b) = next((n, pair) for n, pair in pairs if not rule.same(*pair))
        return _first_difference(a, b, rule, f"{place}[{n}]")
    ours, theirs = np.asarray(expected), np.asarray(actual)
    if hasattr(expected, "iloc") or ours.shape != theirs.shape or ours.size <= TAKEN_IN:
        return ""
    index = next(i for i in np.ndindex(ours.shape) if not rule.same(ours[i], theirs[i]))
    yours, wanted = (show(np.asarray(array[index]).item(), 80) for array in (theirs, ours))
    return f"\nfirst different at {place}{list(index)}: {yours}, where {wanted} is expected"
