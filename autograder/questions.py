"""What questions of several kinds are made of. docs/authors.md explains each argument."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any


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
    credit: float = 0.0  # the share of the points that a value made this way still earns
    sign: Callable[[Any], Any] | None = None  # in a challenge, true of a practice run that made it
    at: str = ""  # and a regular expression for the student's statement to point to

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def record(self) -> dict[str, Any]:
        return {"name": self.function.__name__, "hint": self.hint, "credit": self.credit}


def mistake(
    hint: str, *, credit: float = 0.0, sign: Callable[[Any], Any] | None = None, at: str = ""
) -> Callable[[Callable[..., Any]], Mistake]:
    """Mark a wrong implementation. A student whose results match it is given the hint."""
    if not isinstance(hint, str):
        raise TypeError('mistake needs a hint, as in @mistake("You divided by n − 1.")')
    if not 0 <= credit < 1:
        raise ValueError("a mistake's credit is a share of the points, from 0 to below 1")
    return lambda function: Mistake(function, hint, credit, sign, at)


@dataclass(frozen=True)
class Property:
    test: Callable[..., Any]
    text: str
    over_runs: bool

    @property
    def name(self) -> str:
        return self.test.__name__.replace("_", " ")


def must(text: str, *, over_runs: bool = False) -> Callable[[Callable[..., Any]], Property]:
    """Mark a test that a right result passes. With `over_runs`, it gets a list of results."""
    if not isinstance(text, str):
        raise TypeError('must needs a sentence, as in @must("No row is in both parts.")')
    return lambda test: Property(test, text, over_runs)
