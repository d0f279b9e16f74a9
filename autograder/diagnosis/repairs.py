"""Fixed ways to turn a wrong value into the right one. Each, if it works, names a cause."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.diagnosis import Cause

Repair = tuple[str, str, Callable[[Any], Any]]  # the cause's name, its text, and the repair


def _reversed(value: Any) -> Any:
    return value.iloc[::-1] if hasattr(value, "iloc") else value[::-1]


def _turned(value: Any) -> Any:
    return value.T if hasattr(value, "T") else [list(row) for row in zip(*value, strict=True)]


def _on_numbers(change: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def repair(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: repair(item) for key, item in value.items()}
        if value is None or isinstance(value, str):
            raise TypeError("not a number")
        return change(value if hasattr(value, "iloc") else np.asarray(value, dtype=float)[()])

    return repair


ARITHMETIC: list[Repair] = [
    ("sign", "has the right size and the wrong sign", lambda v: -v),
    ("complement", "is 1 minus the right one: the opposite event is counted", lambda v: 1 - v),
    ("upside down", "is the reciprocal of the right one: a ratio is upside down", lambda v: 1 / v),
    (
        "percent",
        "is 100 times too large: a percentage, where a fraction is asked for",
        lambda v: v / 100,
    ),
    (
        "percent",
        "is 100 times too small: a fraction, where a percentage is asked for",
        lambda v: v * 100,
    ),
    ("constant factor", "is twice the right one", lambda v: v / 2),
    ("constant factor", "is half the right one", lambda v: v * 2),
    ("square or root", "is the square of the right one: a root is missing", np.sqrt),
    ("square or root", "is the square root of the right one", np.square),
    (
        "not normalised",
        "is in the right proportions, but does not add up to 1",
        lambda v: v / abs(v.sum()),
    ),
    (
        "not normalised",
        "has rows in the right proportions, which do not add up to 1",
        lambda v: (v.T / abs(v.sum(axis=1))).T,
    ),
]
ARRANGEMENTS: list[Repair] = [
    ("reversed", "has the right values in reverse order", _reversed),
    ("transposed", "is transposed: its rows and columns have changed places", _turned),
]
REPAIRS = ARRANGEMENTS + [(name, text, _on_numbers(f)) for name, text, f in ARITHMETIC]


def by_repair(value: Any, is_right: Callable[[Any], Any]) -> Cause | None:
    """For one value, whose right form is hidden. If unlike repairs work, none is trusted."""
    found = list(_working(value, is_right))
    return found[0] if len({cause.name for cause in found}) == 1 else None


def _working(value: Any, is_right: Callable[[Any], Any]) -> Iterator[Cause]:
    for name, text, repair in REPAIRS:
        with suppress(Exception), np.errstate(all="ignore"):  # whatever a student's process sent
            if name == "not normalised" and np.size(value) < 2:
                continue
            if is_right(repair(value)):
                is_pair = name == "reversed" and len(value) == 2
                yield SWAPPED if is_pair else Cause(name, f"Your answer {text}.")


SWAPPED = Cause("parts swapped", "Your two values are right, and have changed places.")
