"""What an author writes. docs/authors.md explains each argument."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np

from autograder.seeds import edition_seed


@dataclass(frozen=True)
class Case:
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    error: type[Exception] | None = None

    def raises(self, error: type[Exception]) -> "Case":
        """The same call, for which the right answer is to raise this error."""
        return replace(self, error=error)


def case(*args: Any, **kwargs: Any) -> Case:
    """The arguments of one call."""
    return Case(args, kwargs)


@dataclass(frozen=True)
class Mistake:
    function: Callable[..., Any]
    hint: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


def mistake(hint: str) -> Callable[[Callable[..., Any]], Mistake]:
    """Mark a wrong implementation. A student whose results match it is given the hint."""
    if not isinstance(hint, str):
        raise TypeError('mistake needs a hint, as in @mistake("You divided by n − 1.")')
    return lambda function: Mistake(function, hint)


@dataclass(frozen=True)
class Option:
    text: str
    explanation: str
    is_right: bool


def right(text: str, explanation: str) -> Option:
    return Option(text, explanation, True)


def wrong(text: str, explanation: str) -> Option:
    return Option(text, explanation, False)


@dataclass(frozen=True)
class Trial:
    """One run of a challenge: the call, and the truth that its result is scored against."""

    call: Case
    truth: Any


def holdout(X: Any, y: Any, test_share: float = 0.3, seed: int = 0) -> tuple[Trial, Trial]:
    """Practice and grading trials for f(X_train, y_train, X_test).

    The practice trial is made from the grading trial's training rows alone.
    """
    y = np.asarray(y)

    def take(rows: np.ndarray) -> Any:
        if hasattr(X, "iloc"):
            return X.iloc[rows].reset_index(drop=True)  # an index would give the rows away
        return [X[row] for row in rows] if isinstance(X, list) else X[rows]

    def trial(rows: np.ndarray) -> tuple[Trial, np.ndarray]:
        test, train = np.split(rows, [round(test_share * len(rows))])
        return Trial(case(take(train), y[train], take(test)), y[test]), train

    grading, released_rows = trial(np.random.default_rng(edition_seed(seed)).permutation(len(y)))
    return trial(released_rows)[0], grading


@dataclass
class Function:
    solution: Callable[..., Any]
    _: KW_ONLY
    points: float
    visible: Sequence[Case]
    draw: Callable[[np.random.Generator], Case]
    hidden: Mapping[str, Sequence[Case]] = field(default_factory=dict)
    mistakes: Sequence[Mistake] = ()
    forbid: Sequence[str] = ()
    rtol: float = 1e-6
    atol: float = 1e-8
    up_to: str | None = None


class StableRandom(np.random.RandomState):
    """Draws the same numbers under every version of numpy, which a `Generator` does not."""

    def integers(self, low: Any, high: Any = None, size: Any = None) -> Any:
        return self.randint(low, high, size, dtype=np.int64)


@dataclass
class Number:
    solution: Callable[..., float]
    _: KW_ONLY
    points: float
    draw: Callable[[StableRandom], Mapping[str, Any]]
    tolerance: float
    mistakes: Sequence[Mistake] = ()
    skip: Collection[int] = ()
    seed: int = field(default=0, init=False)  # a term's edition sets it


@dataclass(kw_only=True)
class Choice:
    points: float
    options: Sequence[Option]


@dataclass
class Challenge:
    solution: Callable[..., Any]
    _: KW_ONLY
    points: float
    data: tuple[Trial, Trial]
    score: Callable[[Any, Any], float]
    metric: str
    levels: Sequence[float]
    lower_is_better: bool = False
    forbid: Sequence[str] = ()
    ceiling: float | None = None


@dataclass(kw_only=True)
class Written:
    rubric: Mapping[str, float]

    @property
    def points(self) -> float:
        return sum(self.rubric.values())


Question = Function | Number | Choice | Challenge | Written
