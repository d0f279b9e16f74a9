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

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


def mistake(hint: str) -> Callable[[Callable[..., Any]], Mistake]:
    """Mark a wrong implementation. A student whose results match it is given the hint."""
    if not isinstance(hint, str):
        raise TypeError('mistake needs a hint, as in @mistake("You divided by n − 1.")')
    return lambda function: Mistake(function, hint)
