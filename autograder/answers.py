"""Collect a student's answer. This runs in their process, and knows no expected result.

A request names a variable, and may list calls to make. The reply holds plain data only.
"""

from collections.abc import Callable
from typing import Any

from autograder.compare import Outcome
from autograder.guard import Guard
from autograder.outcomes import attempt
from autograder.values import decode

Request = dict[str, Any]
Reply = dict[str, Any]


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


def typed_id(namespace: dict[str, Any]) -> str:
    """`student_id`, or what it was before a leftover copy of its blank cell emptied it."""
    value = namespace.get("student_id")
    if isinstance(value, str | int) and str(value).strip():
        namespace["_student_id"] = str(value)[:200]
    return namespace.get("_student_id", "")
