"""For `validate`: slips in the solution that `check` would pass and the hidden cases would not."""

import ast
import difflib
import itertools
import json
import re
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from autograder.answers import collect
from autograder.diagnosis.edits import Edit, edits_of
from autograder.diagnosis.isolation import isolated
from autograder.diagnosis.program import Definition, Program, program_behind
from autograder.diagnosis.trials import Trials
from autograder.keys import Key, key_from
from autograder.keys.base import Finding
from autograder.source_cells import MARKER

MOST_CALLS = 600_000  # of Python functions, in all: a measure of work that repeats exactly
MOST_SECONDS = 20  # only a slow solution is cut short by the clock
MOST_COST = 2.0
# Swaps and insertions at random seldom make code that a student would write.
UNLIKELY = {
    *("variable", "swapped", "parameters", "fixed number", "operator", "slice", "missing option"),
    *("statement order", "identity", "joining"),
}


def missing_cases(key: Key, question: Any, namespace: dict[str, Any]) -> Iterator[Finding]:
    """A note for each line that has such a slip, with the likeliest one."""
    if not (hasattr(key, "passes") and key.is_checked and key.secret_request()):
        return
    # A question that was taken from another source has its solution there.
    namespace = getattr(getattr(question, "solution", None), "__globals__", namespace)
    if program := program_behind(key.answer, namespace):
        for line, change, groups in isolated(partial(_gaps, program, key.record()), MOST_SECONDS):
            yield Finding(
                False,
                f"at line {line}, {change} passes `check` and fails the hidden "
                f"{' and '.join(map(repr, groups))}; add a visible case on which it is wrong",
                is_advice=True,
            )


def _gaps(program: Program, record: dict[str, Any]) -> Iterator[tuple[int, str, list[str]]]:
    key = key_from(record)
    trials, secret = Trials(program, key.released()), key.secret_request() or {}
    secret |= {"forbid": []}
    collect(trials.request, program.namespace())  # so that no import is counted
    calls_a_case = _calls_in(trials) / len(trials.order)
    trials.measure(secret | {"calls": secret["calls"] + trials.request["calls"]})
    sorts, reported = trials.sorts(trials.order), set()
    edits = [
        edit
        for definition in program.definitions
        if definition.name not in trials.request.get("stand_ins", ())
        for written in [_written_by_students(definition)]
        for edit in edits_of(definition, sorts, adding=False)
        if edit.cost <= MOST_COST and edit.kind not in UNLIKELY and written.issuperset(edit.lines)
    ]

    def failed_groups(namespace: dict[str, Any]) -> list[str] | None:
        if not trials.passes(namespace):
            return None
        replies = [collect(request, namespace) for request in (trials.request, secret)]
        groups = key.mark(*json.loads(json.dumps(replies))).groups
        return [group for group, passed in groups.items() if not passed]

    cases = 0
    for edit in sorted(edits, key=lambda edit: edit.cost):
        if cases * calls_a_case > MOST_CALLS:
            return
        if edit.lines[0] in reported:
            continue
        failed = trials.on(edit, failed_groups)
        cases += 1 if failed is None else 2 * len(trials.order) + len(secret["calls"])
        if failed:
            reported.add(edit.lines[0])
            yield edit.lines[0], _described(edit), failed


def _calls_in(trials: Trials) -> int:
    calls = itertools.count()
    namespace = trials.program.namespace()
    sys.setprofile(lambda frame, event, argument: event.endswith("call") and next(calls))
    collect(trials.request, namespace)
    sys.setprofile(None)
    return next(calls)


def _written_by_students(definition: Definition) -> set[int]:
    lines, is_inside = set(), False
    for number, text in enumerate(definition.lines, 1):
        if marker := MARKER.match(text):
            is_inside = marker[2].upper() == "BEGIN"
        elif is_inside:
            lines.add(number)
    return lines


def _described(edit: Edit) -> str:
    def lines() -> list[str]:
        text = ast.unparse(edit.definition.tree).replace("__import__('numpy')", "np")
        return [line for line in text.splitlines() if "_turn_" not in line]

    before = lines()
    with edit.applied():
        changes = list(difflib.ndiff(before, lines()))
    old, new = (
        re.sub(r"\s+", " ", "; ".join(line[2:].strip() for line in changes if line[0] == sign))
        for sign in "-+"
    )
    if old == new:
        return f"moving `{old}`"
    return (
        f"`{new}` for `{old}`" if old and new else f"adding `{new}`" if new else f"dropping `{old}`"
    )
