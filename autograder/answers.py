"""Collect a student's answer. This runs in their process, and knows no expected result.

A request names a variable, and may list calls to make. The reply holds plain data only.
"""

import random
import traceback
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from autograder.compare import Outcome
from autograder.guard import Guard
from autograder.values import decode, encode

Request = dict[str, Any]
Reply = dict[str, Any]


def collect(request: Request, namespace: dict[str, Any], cells: Iterable[str] = ()) -> Reply:
    answer = namespace.get(request["answer"])
    if answer is None or answer is Ellipsis:
        return {"missing": True}
    if "calls" not in request:
        return attempt(lambda: answer) | {"student_id": typed_id(namespace)}
    guard = Guard(request["forbid"])
    outcomes = [call(answer, arguments, guard) for arguments in request["calls"]]
    if request.get("own_data_only") and guard.broken is None:
        guard.broken = guard.rule_behind(request["answer"], cells, namespace)
    return {"outcomes": outcomes, "broken_rule": guard.broken}


def call(function: Callable[..., Any], arguments: Any, guard: Guard | None = None) -> Outcome:
    """Call a function on its own copy of the encoded arguments."""
    args, kwargs = decode(arguments)
    with (guard or Guard([])).watching():
        return attempt(lambda: function(*args, **kwargs))


def attempt(work: Callable[[], Any]) -> Outcome:
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return {"value": encode(work())}
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        return {
            "error": [kind.__name__ for kind in type(error).__mro__],
            "message": describe(error),
        }


def describe(error: BaseException) -> str:
    """The error, with the last line of the notebook's own code that led to it."""
    text = f"{type(error).__name__}: {error}".removesuffix(": ")[:400]
    frames = zip(traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__))
    own = [s.line for (frame, _), s in frames if frame.f_globals.get("__name__") == "__main__"]
    return f"{text}\nat: {own[-1][:200]}" if own and own[-1] else text


def typed_id(namespace: dict[str, Any]) -> str:
    value = namespace.get("student_id")
    return str(value)[:200] if isinstance(value, str | int) else ""


def fix_randomness() -> None:
    """Make code that forgot its seed give the same result on every run."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits
