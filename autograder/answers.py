"""Collect a student's answer. This runs in their process, and knows no expected result.

A request names a variable, and may list calls to make. The reply holds plain data only.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from autograder.asserting import run_tests
from autograder.compare import Outcome
from autograder.diagnosis.challenge_code import listing
from autograder.guard import Guard
from autograder.outcomes import attempt
from autograder.portable import unpack
from autograder.stand_ins import standing_in

Request = dict[str, Any]
Reply = dict[str, Any]


def collect(request: Request, namespace: dict[str, Any]) -> Reply:
    if "in_place" in request:
        return run_tests(request, namespace)
    answer = namespace.get(request["answer"])
    if answer is None or answer is Ellipsis:
        return {"missing": True}
    if "calls" not in request:
        return attempt(lambda: answer) | {"student_id": typed_id(namespace)}
    guard, in_parts = Guard(request["forbid"]), request.get("in_parts", False)
    if "probe" in request:
        uses = {name: namespace.get(name) for name in request.get("uses", [])}
        answer = partial(unpack(request["probe"]), answer, **uses)
    outcomes = [call(answer, arguments, guard, in_parts) for arguments in request["calls"]]
    if "stand_ins" in request:
        with standing_in(namespace, request["stand_ins"]):
            for outcome, arguments in zip(outcomes, request["calls"]):
                if (helped := call(answer, arguments, guard, in_parts)) != outcome:
                    outcome["helped"] = helped
    code = {"listing": listing(request["answer"], namespace)} if "listing" in request else {}
    watched = {"broken_rule": guard.broken, "unwatched": guard.switched_off}
    return {"outcomes": outcomes} | watched | code


def call(
    function: Callable[..., Any], arguments: Any, guard: Guard | None = None, in_parts: bool = False
) -> Outcome:
    """Call a function on its own copy of the packed arguments."""
    args, kwargs = unpack(arguments)
    with (guard or Guard([])).watching():
        if not in_parts:
            return attempt(lambda: function(*args, **kwargs))
        found: dict[Any, Any] = {}
        whole = attempt(lambda: found.update(function(*args, **kwargs)))
        parts = {
            str(name): attempt(part if callable(part) else partial(found.get, name))
            for name, part in found.items()
        }
    if parts and all("error" in part for part in parts.values()):
        whole = next(iter(parts.values()))
    return whole | {"parts": parts}


def typed_id(namespace: dict[str, Any]) -> str:
    """`student_id`, or what it was before a leftover copy of its blank cell emptied it."""
    value = namespace.get("student_id")
    if isinstance(value, str | int) and str(value).strip():
        namespace["_student_id"] = str(value)[:200]
    return namespace.get("_student_id", "")
