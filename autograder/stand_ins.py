"""A function that builds on an earlier answer is also tried with that answer's right results.

So one error costs once. The results were recorded from the solution, whose code stays private.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from autograder.compare import Comparison
from autograder.values import decode, encode

Tables = dict[str, list[list[Any]]]  # for each function, its encoded [arguments, result]


@contextmanager
def _replaced(namespace: dict[str, Any], functions: dict[str, Any]) -> Iterator[None]:
    earlier = {name: namespace.get(name) for name in functions}
    namespace.update(functions)
    try:
        yield
    finally:
        namespace.update(earlier)


def _arguments(function: Any, args: Any, kwargs: Any) -> list[Any]:
    """In the order of its parameters, however they were passed."""
    if not (kwargs and callable(function)):
        return list(args)
    return list(inspect.signature(function).bind(*args, **kwargs).arguments.values())


def recording(namespace: dict[str, Any], tables: Tables) -> Any:
    def recorder(name: str, function: Any) -> Callable[..., Any]:
        def record(*args: Any, **kwargs: Any) -> Any:
            given = encode(_arguments(function, args, kwargs))
            result = function(*args, **kwargs)
            tables[name].append([given, encode(result)])
            return result

        return record

    return _replaced(namespace, {name: recorder(name, namespace[name]) for name in tables})


def standing_in(namespace: dict[str, Any], tables: Tables) -> Any:
    """A call that was never recorded goes to the student's own function."""
    exact = Comparison(rtol=1e-9, atol=1e-12)

    def stand_in(table: list[list[Any]], own: Any) -> Callable[..., Any]:
        by_text = {str(given): result for given, result in table}

        def look_up(*args: Any, **kwargs: Any) -> Any:
            asked = encode(_arguments(own, args, kwargs))
            if str(asked) in by_text:
                return decode(by_text[str(asked)])
            for given, result in table:
                if exact.same_outcome({"value": given}, {"value": asked}):
                    return decode(result)
            return own(*args, **kwargs)

        return look_up

    return _replaced(namespace, {n: stand_in(t, namespace.get(n)) for n, t in tables.items()})
