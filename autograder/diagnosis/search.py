"""Look for one small edit of the student's own code that passes every released case.

`search` runs in their process, and replies with plain data. `slips.py` puts that into words.
"""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from time import process_time
from typing import Any

from autograder.answers import Reply, collect
from autograder.diagnosis.edits import Edit, edits_of
from autograder.diagnosis.isolation import isolated
from autograder.diagnosis.program import Definition, Program, program_behind
from autograder.diagnosis.scope import Scope
from autograder.diagnosis.slips import MARGIN
from autograder.diagnosis.trials import Trials
from autograder.keys import key_from

MOST_EDITS = 3000
MOST_SECONDS = 1.5  # of computing; the caller sets the limit by the clock
ELSEWHERE = 0.3  # what an edit costs more outside the answer's own cell
FELL_OFF = "the end of the function was reached"


def search(record: Reply, namespace: dict[str, Any], seconds: float, most_cost: float) -> Reply:
    """`record` is a released key's. Nothing in the notebook is changed."""
    with suppress(Exception):  # the student's objects may refuse to be looked at
        if seconds > 0 and (program := program_behind(record["answer"], namespace)):
            read = {name: namespace[name] for name in record.get("reads", []) if name in namespace}
            program.values = read | program.values  # what an author's tests use
            return {"found": isolated(partial(_findings, program, record, most_cost), seconds)}
    return {"found": []}


def _findings(program: Program, record: Reply, most_cost: float) -> Iterator[Reply]:
    deadline, key = process_time() + MOST_SECONDS, key_from(record)
    trials, answer = Trials(program, key), program.definitions[-1]
    outcomes = (reply := trials.measure(trials.request))["outcomes"]
    if key.mark(json.loads(json.dumps(reply)), {}).status == "solved":
        return  # the fault is in the notebook's state, and not in the code
    passes = getattr(key, "passes", lambda index, outcome: False)
    sizes = [len(json.dumps(call)) for call in trials.request["calls"]]
    trials.order.sort(key=lambda n: (passes(n, outcomes[n]), sizes[n]))
    yield from _without_editing(answer, trials, outcomes)
    sorts, edits = trials.sorts(trials.order[:3]), []
    for definition in program.definitions:
        if definition.name not in trials.request.get("stand_ins", ()):
            for edit in edits_of(definition, sorts):
                edit.cost += ELSEWHERE * (definition.filename != answer.filename)
                edits.append(edit)
    best = float("inf")
    for edit in sorted(edits, key=lambda edit: edit.cost)[:MOST_EDITS]:
        if edit.cost > most_cost or process_time() > deadline:
            return
        if trials.on(edit, trials.passes):
            best = min(best, edit.cost)
            most_cost = best + MARGIN
            yield _finding(edit)


def _finding(edit: Edit) -> Reply:
    places = [edit.definition.place(line) for line in edit.lines]
    texts = " ".join(new for _, _, new in edit.changes if isinstance(new, str))
    unused = Scope(edit.definition.tree, {}).unused
    needs = [name for name in unused if re.search(rf"\b{name}\b", texts)]
    return {"kind": edit.kind, "cost": edit.cost, "places": places, "unused": needs}


def _without_editing(answer: Definition, trials: Trials, outcomes: list[Reply]) -> Iterator[Reply]:
    """What is plain from the function itself, for use if no edit passes."""
    tree = answer.tree
    if not isinstance(tree, ast.FunctionDef):
        return
    if all(outcome.get("value") is None for outcome in outcomes) or _is_never_none(trials.key):
        tree.body.append(ast.parse(f"return {FELL_OFF!r}").body[0])
        reply = collect(trials.request, trials.program.namespace(answer))
        tree.body.pop()
        if any(outcome.get("value") == FELL_OFF for outcome in reply["outcomes"]):
            yield {"fact": "no return", "place": answer.place(tree.end_lineno or tree.lineno)}
    arguments = {argument.arg for argument in tree.args.args + tree.args.kwonlyargs}
    for name in Scope(tree, {}).unused:
        if name in arguments and name in getattr(trials.key, "parameters", ()):
            yield {"fact": "unused argument", "place": answer.place(tree.lineno), "name": name}


def _is_never_none(key: Any) -> bool:
    cases = getattr(key, "visible", []) + getattr(key, "practice", [])
    return bool(cases) and all(case["outcome"].get("value", 0) is not None for case in cases)
