"""Read what a student typed for a number, a choice or an interval. Keys and seals share these."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.compare import Outcome
from autograder.storage import digest
from autograder.values import decode

NO_ID = "Set `student_id` first: your numbers depend on it."


def normal_id(student_id: str) -> str:
    """An id without the differences of case, spacing and width that typing brings."""
    return "".join(unicodedata.normalize("NFKC", student_id).casefold().split())


def variant_for(question: str, student_id: str, variants: Sequence[Any]) -> Any:
    return variants[int(digest(question, normal_id(student_id)), 16) % len(variants)]


def number_in(outcome: Outcome) -> float:
    try:
        return float(np.asarray(decode(outcome["value"])).item())
    except Exception:  # whatever a student's process sent
        return math.nan


def letters_in(outcome: Outcome) -> str | None:
    """The letters in "b", "(B)", "a, c", "A and C" or ["a", "c"], sorted."""
    try:
        typed = decode(outcome["value"])
        text = " ".join(map(str.upper, [typed] if isinstance(typed, str) else typed))
    except Exception:  # whatever a student's process sent
        return None
    return "".join(sorted(set(re.sub(r"\bAND\b|[\W_]", "", text))))


def letters_fault(answer: str, outcome: Outcome, letters: str, several: bool) -> str:
    chosen = letters_in(outcome)
    if chosen and set(chosen) <= set(letters) and (several or len(chosen) == 1):
        return ""
    wanted = 'letters, such as "AC"' if several else 'one letter, such as "A"'
    return f"`{answer}` must be {wanted}, from A to {letters[-1]}."


def interval_in(outcome: Outcome) -> tuple[float, float] | None:
    try:
        low, high = np.asarray(decode(outcome["value"]), dtype=float).ravel()
    except Exception:  # whatever a student's process sent
        return None
    return (float(low), float(high)) if -math.inf < low <= high < math.inf else None


def interval_fault(answer: str, outcome: Outcome) -> str:
    return (
        "" if interval_in(outcome) else f"`{answer}` must be two finite numbers, the lower first."
    )
