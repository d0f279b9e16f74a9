"""The code to run for a notebook whose questions are `Tests`, which count only at a check.

In a notebook that began as another grader's hand-out, that grader's test cells become checks, and
its locked cells are put back. Any check that is missing is added where it would have been.
"""

import re
from collections.abc import Sequence

from autograder.asserting import code_stamp
from autograder.assignment import Assignment
from autograder.importing.nose import without_nose
from autograder.keys import Key
from autograder.keys.tests import TestsKey
from autograder.submission import Notebook, answer_cell, is_foreign

Code = dict[int, str]  # by cell number, in the order of running; added cells have higher numbers
OTTER = re.compile(r"(?m)^([ \t]*)(?:import (otter)|from otter import (Notebook))\b.*")
OTTER_CHECK = re.compile(r"""\b\w+\.check\(\s*["']([^"']+)["']\s*\)""")


def code_to_run(notebook: Notebook, assignment: Assignment) -> Code:
    code = {n: text for n, (kind, text) in enumerate(notebook.cells, 1) if kind == "code"}
    keys = [key for key in assignment.with_practice().keys if isinstance(key, TestsKey)]
    if not keys:
        return code
    starter = [text for kind, text in assignment.starter if kind == "code"]
    keys.sort(key=lambda key: _checks(key, dict(enumerate(starter)))[:1])
    foreign = is_foreign(notebook.cells, assignment)
    if foreign:
        code = _restored(notebook, assignment, {key.name: key for key in keys})
    code = _with_every_check(code, keys, starter, len(notebook.cells))
    for key in keys:
        if key in assignment.practice and key.in_place:  # later cells may use what it defines
            run = f"{_module('asserting')}.run_tests({key.open_request()!r}, globals())"
            alone = [n for n in _checks(key, code) if "\n" not in code[n].strip()]
            code |= dict.fromkeys(alone, f"{run};  # in_grader")
    if foreign and (seeding := assignment.formerly.get("seeding")):
        code = {n: text if text[:2] == "%%" else f"{seeding}\n{text}" for n, text in code.items()}
    return code


def _module(name: str) -> str:
    """By no name that the notebook may have used for something else."""
    return f'__import__("autograder").{name}'


def _check(name: str) -> str:
    return f'{_module("notebook")}.in_grader.check("{name}")'


def _checks(key: Key, code: Code) -> list[int]:
    call = (
        rf"""(?m)^[^#\n]*((?<![\w.])check|in_grader\.check|\)\[0\])\(\s*["']{key.name}["']\s*\)"""
    )
    return [number for number, text in code.items() if re.search(call, text)]


def _restored(notebook: Notebook, assignment: Assignment, keys: dict[str, TestsKey]) -> Code:
    formerly, cells = assignment.formerly, dict(enumerate(notebook.cells, 1))
    names = {old: new for old, new in formerly.get("questions", {}).items() if new in keys}
    code = {n: without_nose(text) for n, (kind, text) in cells.items() if kind == "code"}
    if formerly.get("tool") == "otter-grader":
        nothing = '__import__("unittest.mock").mock.Mock()'
        for number, text in code.items():
            text = OTTER.sub(lambda found: f"{found[1]}{found[2] or found[3]} = {nothing}", text)
            text = OTTER_CHECK.sub(lambda f: _check(names[f[1]]) if f[1] in names else f[0], text)
            code[number] = "" if number in notebook.ignored else text
        return code
    stamps = {number: code_stamp(text) for number, text in code.items()}
    starter = {code_stamp(text): text for kind, text in assignment.starter if kind == "code"}
    locked = [(old, stamp, starter.get(stamp)) for old, stamp in formerly.get("locked", {}).items()]
    for old, new in names.items():
        visible = "\n".join(test["code"] for test in keys[new].visible)
        locked.append((old, visible and code_stamp(visible), _check(new)))
    for old, stamp, original in locked:
        marked = [number for number, origin in notebook.origins.items() if origin == old]
        # A copy of a cell keeps its id, and may hold the student's own work. A paste has no id.
        unmarked = [number for number in stamps if number not in notebook.origins]
        same = [number for number in marked or unmarked if stamps.get(number) == stamp]
        if original and (found := same[:1] or marked[-1:]):
            code[found[0]] = original
            stamps.pop(found[0], None)
    return dict(sorted(code.items()))


def _with_every_check(code: Code, keys: Sequence[TestsKey], starter: list[str], count: int) -> Code:
    """A missing check goes below its answer and the given cells that follow it, and at the end."""
    order, code = list(code), dict(code)
    missing = [key for key in keys if not _checks(key, code)]
    for key in missing:
        cells = {place: code[number] for place, number in enumerate(order)}
        index = keys.index(key)
        start = max((n for k in keys[:index] for n in _checks(k, cells)[:1]), default=-1)
        later = [n for k in keys[index + 1 :] for n in _checks(k, cells) if n > start]
        stop = min(later, default=len(order))
        own = _checks(key, dict(enumerate(starter)))[:1]
        above = {starter[n - 1] for n in own}
        below = [
            place
            for place in range(start + 1, stop)
            if cells[place] in above
            or any(answer_cell([("code", cells[place])], name) for name in key.blanks)
        ]
        is_answered = any(answer_cell([("code", t) for t in cells.values()], n) for n in key.blanks)
        count += 1
        code[count] = _check(key.name)
        order.insert(max([start, *below]) + 1 if is_answered else stop, count)
    ending = {count + n: _check(key.name) for n, key in enumerate(missing, 1)}
    return {number: code[number] for number in order} | ending
