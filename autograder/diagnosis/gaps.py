"""For `validate`: slips in the solution that `check` would pass and the hidden cases would not."""

import ast
import difflib
import json
import re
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

MOST_EDITS = 600
MOST_SECONDS = 20  # only a slow solution is cut short by the clock
MOST_COST = 2.0
# Swaps and insertions at random seldom make code that a student would write.
UNLIKELY = {"variable", "swapped", "parameters", "complement", "inverse", "fixed number"}


def missing_cases(key: Key, question: Any, namespace: dict[str, Any]) -> Iterator[Finding]:
    """A note for each set of hidden groups that some likely slip fails, with the likeliest."""
    if not (hasattr(key, "passes") and key.is_checked and key.secret_request()):
        return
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
    for edit in sorted(edits, key=lambda edit: edit.cost)[:MOST_EDITS]:
        failed = []
        with trials.edited(edit) as namespace:
            if trials.passes(namespace):
                replies = [collect(request, namespace) for request in (trials.request, secret)]
                groups = key.mark(*json.loads(json.dumps(replies))).groups
                failed = [group for group, passed in groups.items() if not passed]
        if failed and (place := (edit.lines[0], *failed)) not in reported:
            reported.add(place)
            yield edit.lines[0], _described(edit), failed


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
