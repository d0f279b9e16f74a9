"""Checks that stand outside a function, so that its body is only the method."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


def checked(
    check: Callable[..., Mapping[str, Any] | None],
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Run `check` first, on the arguments that it names. It raises, or gives tidied ones by name.

    >>> @checked(lambda n: {"n": int(n)})
    ... def share(part, n):
    ...     return part / n
    >>> share(1, "4")
    0.25
    """
    wanted = list(inspect.signature(check).parameters)

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)

        @functools.wraps(function)
        def with_checks(*args: P.args, **kwargs: P.kwargs) -> R:
            try:
                call = signature.bind(*args, **kwargs)
            except TypeError:
                return function(*args, **kwargs)  # Python's own message names the function
            call.apply_defaults()
            call.arguments.update(check(**{name: call.arguments[name] for name in wanted}) or {})
            return function(*call.args, **call.kwargs)

        return with_checks

    return decorate
