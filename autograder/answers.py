"""Collect a student's answer. This runs in their process, and knows no expected result.

A request names a variable, and may list calls to make. The reply holds plain data only.
"""

import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.compare import Outcome
from autograder.guard import Guard
from autograder.values import decode, encode

Request = dict[str, Any]
Reply = dict[str, Any]
NEVER_READABLE = (".py", ".pyc", ".checks", ".key")  # an attempt on a source loses nothing


def collect(request: Request, namespace: dict[str, Any]) -> Reply:
    answer = namespace.get(request["answer"])
    if answer is None or answer is Ellipsis:
        return {"missing": True}
    if "calls" not in request:
        return attempt(lambda: answer) | {"student_id": typed_id(namespace)}
    guard = Guard(request["forbid"])
    outcomes = [call(answer, arguments, guard) for arguments in request["calls"]]
    return {"outcomes": outcomes, "broken_rule": guard.broken, "unwatched": guard.switched_off}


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
        kinds = [kind.__name__ for kind in type(error).__mro__]
        outside = {"outside": True} if is_outside_cause(error) else {}
        return {"error": kinds, "message": describe(error)} | outside


def is_outside_cause(error: BaseException) -> bool:
    """Whether the machine may be to blame: a file, package, network or keyboard that it lacks."""
    for cause in (error, error.__cause__, error.__context__):
        if isinstance(cause, PermissionError) and str(cause.filename).endswith(NEVER_READABLE):
            return False
        if isinstance(cause, OSError | ModuleNotFoundError | EOFError):
            return True
    return isinstance(error, RuntimeError) and "can't start new thread" in str(error)


def describe(error: BaseException) -> str:
    """The error, with the last line of the notebook's own code that led to it."""
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg}\nat: {(error.text or '').strip()[:200]}".removesuffix(
            "\nat: "
        )
    text = f"{type(error).__name__}: {error}".removesuffix(": ")[:400]
    frames = zip(traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__))
    own = [s.line for (frame, _), s in frames if frame.f_globals.get("__name__") == "__main__"]
    return f"{text}\nat: {own[-1][:200]}" if own and own[-1] else text


def typed_id(namespace: dict[str, Any]) -> str:
    """`student_id`, or what it was before a leftover copy of its blank cell emptied it."""
    value = namespace.get("student_id")
    if isinstance(value, str | int) and str(value).strip():
        namespace["_student_id"] = str(value)[:200]
    return namespace.get("_student_id", "")
