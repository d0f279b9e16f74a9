"""What is known of an answer's practice run, and of the result that a good answer gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from autograder.diagnosis import Cause
from autograder.diagnosis.challenge_code import Code, is_among
from autograder.trials import as_array

MOST_LABELS = 50
RETURN = r"^return\b"


@dataclass
class Practice:
    """The practice trial. Merit is the score, negated if lower is better."""

    arguments: dict[str, Any]
    truth: Any
    scorer: Callable[[Any, Any], float]
    sign: int
    levels: list[float]  # as merits, rising
    kind: str = ""  # of result: labels, ranking, probabilities or amounts; "" if it is no array
    good: Any = None  # the solution's result

    def merit(self, result: Any, truth: Any = None) -> float:
        try:
            return self.sign * self.scorer(self.truth if truth is None else truth, result)
        except Exception:
            return -math.inf

    def reached(self, merit: float) -> int:
        return sum(merit >= level for level in self.levels)

    def kind_of(self, good: np.ndarray) -> str:
        """Found by asking the scorer what it notices."""
        if not is_numeric(good):
            return "labels"
        good, merit = good.astype(float), self.merit(good)
        if len(np.unique(good)) <= MOST_LABELS and not self.reached(self.merit(good + 1e-6)):
            return "labels"
        if math.isclose(self.merit(ranks(good)), merit) and len(np.unique(good)) > 1:
            return "ranking"
        truth = array_of(self.truth)
        is_binary = truth is not None and len(set(truth.ravel().tolist())) == 2
        return "probabilities" if is_binary and good.min() >= 0 and good.max() <= 1 else "amounts"

    @cached_property
    def constant(self) -> np.ndarray:
        """The result that ignores the rows."""
        values, counts = np.unique(self.good, return_counts=True)
        usual = values[counts.argmax()] if self.kind == "labels" else self.good.mean()
        return np.full(self.good.shape, usual)

    @cached_property
    def floor(self) -> float:
        """The merit of knowing nothing."""
        return max(self.merit(self.constant), self.merit(shuffled(self.good)))

    def skill(self, merit: float) -> float:
        """0 for knowing nothing, and 1 at the last level."""
        span = self.levels[-1] - self.floor
        return (merit - self.floor) / span if span > 0 else math.nan

    def with_rows(self, count: int) -> list[str]:
        return [name for name, value in self.arguments.items() if rows_in(value) == count]

    @cached_property
    def asked(self) -> str:
        """The argument whose rows are to be predicted, if that is clear."""
        names = self.with_rows(len(self.good))
        shapes = [getattr(self.arguments[name], "shape", None) for name in names]
        # Training and test rows may be equally many. Then the last table is like the first.
        return names[-1] if len(names) == 1 or (names and shapes[0] == shapes[-1]) else ""

    @property
    def has_training_rows(self) -> bool:
        """Whether an argument of the same sort comes before the rows that are asked about."""
        sorts = [(type(value), getattr(value, "ndim", 1)) for value in self.arguments.values()]
        position = list(self.arguments).index(self.asked) if self.asked else 0
        return bool(position) and sorts[position] in sorts[:position]


@dataclass
class Evidence:
    """An answer's practice run. A mistake's `sign` is given this; see docs/challenges.md."""

    practice: Practice
    code: Code
    returned: Any = None
    error: str = ""
    distance: float = math.inf  # to the mistake in question, over that to the nearest honest answer
    resembles: bool = False
    merit: float = field(init=False)
    result: Any = field(init=False)  # an array, if it can be one

    def __post_init__(self) -> None:
        array = array_of(self.returned)
        self.result = self.returned if array is None else array
        self.merit = self.practice.merit(self.returned)

    @property
    def truth(self) -> Any:
        return self.practice.truth

    @property
    def arguments(self) -> dict[str, Any]:
        return self.practice.arguments

    @property
    def good(self) -> Any:
        return self.practice.good

    @property
    def score(self) -> float:
        return self.practice.sign * self.merit

    @property
    def unused(self) -> list[str]:
        return self.code.unused

    def has(self, pattern: str) -> bool:
        """An answer that raised an error may have done so in a statement that is idle."""
        return is_among(pattern, self.code.statements) or bool(self.error and self.wastes(pattern))

    def wastes(self, pattern: str) -> bool:
        """Whether a statement has it whose result is never used."""
        return is_among(pattern, self.code.idle)

    def lacks(self, pattern: str) -> bool:
        """False too if the code could not be read, or has it in vain."""
        return bool(self.code.statements) and not self.has(pattern) and not self.wastes(pattern)

    @property
    def text(self) -> str:
        return "\n".join(text for _, text in self.code.statements)

    def cause(self, name: str, text: str, *patterns: str) -> Cause:
        return Cause(name, text + self.code.pointer(*patterns))


def array_of(value: Any) -> np.ndarray | None:
    """As floats or as text, if it is a regular array of either."""
    value = as_array(value)
    if not isinstance(value, list | tuple | np.ndarray) and not hasattr(value, "iloc"):
        return None
    try:
        array = np.asarray(value)
        if array.dtype.kind in "UO" and any(isinstance(item, str) for item in array.flat):
            return np.array([str(item)[:100] for item in array.flat]).reshape(array.shape)
        return as_array(array.astype(float))
    except (TypeError, ValueError):
        return None


def is_numeric(array: np.ndarray) -> bool:
    return array.dtype.kind in "biuf"


def rows_in(value: Any) -> int | None:
    if shape := getattr(value, "shape", ()):
        return shape[0]
    return len(value) if isinstance(value, list | tuple) else None


def ranks(values: np.ndarray) -> np.ndarray:
    """From 0 to 1, with ties sharing the mean of theirs."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((counts.cumsum() - counts / 2) / values.size)[which].reshape(values.shape)


def agreement(a: np.ndarray, b: np.ndarray) -> float:
    """Spearman's correlation."""
    return float(np.corrcoef(ranks(a).ravel(), ranks(b).ravel())[0, 1])


def log_odds(p: np.ndarray, margin: float = 1e-6) -> np.ndarray:
    p = np.clip(p, margin, 1 - margin)
    return np.log(p / (1 - p))


def shuffled(values: np.ndarray, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).permutation(values)
