"""Read a source that was written for otter-grader's `assign`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.importing.draft import BEGIN, Asking, Draft, Original, points_in
from autograder.importing.otter_cells import (
    read_test,
    settings_in,
    shared_points,
    with_solutions_marked,
    without_ignored,
)
from autograder.importing.otter_layouts import BOUNDARY
from autograder.importing.plain_python import plain_python

IGNORED = re.compile(r"(?i)##?\s*ignore\b")
OTTER = re.compile(r"(?m)^(import otter\b|from otter\b|\w+ *= *otter\.|grader\.\w+\().*\n?")
CARRIED = {"files", "autograder_files", "seed", "tests", "generate", "config_file", "name"}
CARRIED |= {"init_cell", "check_all_cell", "run_tests", "strip_solutions_from_all_cells"}


def read_otter(cells: Sequence[Original], folder: Path) -> Draft:
    """The cells are in the current layout."""
    draft, config = Draft("otter-grader"), dict[str, Any]()
    remaining = (cell for cell in cells if not IGNORED.match(cell.text))
    for cell in remaining:
        match _boundary(cell):
            case "assignment config":
                config |= _configure(draft, cell, folder)
            case "begin question":
                _add_question(draft, cell, remaining, config)
            case "":
                _add_cell(draft, cell)
            case other:
                raise cell.fault(f"this {other.upper()} is outside any question")
    return draft


def _boundary(cell: Original) -> str:
    found = cell.kind == "raw" and BOUNDARY.match(cell.text)
    return " ".join(found[1].lower().split()) if found else ""


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _configure(draft: Draft, cell: Original, folder: Path) -> dict[str, Any]:
    config = settings_in(cell.text, cell)
    if shared := config.get("config_file"):
        if not (folder / str(shared)).is_file():
            raise cell.fault(f"its config_file, {shared}, is not beside the notebook")
        config = settings_in((folder / str(shared)).read_text(encoding="utf-8"), cell) | config
    draft.files += map(str, config.get("files") or [])
    draft.private += map(str, config.get("autograder_files") or [])
    generate, seed = _table(config.get("generate")), _table(config.get("seed"))
    left = [name for name in config if name not in CARRIED]
    left += [f"generate: {name}" for name in generate if name not in ("seed", "seed_variable")]
    if left:
        draft.note(cell.number, f"these settings are not carried: {', '.join(map(str, left))}")
    variable = seed.get("variable") or generate.get("seed_variable")
    value = seed.get("autograder_value", generate.get("seed"))
    if isinstance(value, int):
        both = f'__import__("numpy").random.seed({value}); __import__("random").seed({value})'
        draft.formerly["seeding"] = f"{variable} = {value}" if variable else both
        draft.note(cell.number, "students get the grader's seed, as `check` and grading must agree")
    return config


def _add_cell(draft: Draft, cell: Original, is_answer: bool = False) -> None:
    text = without_ignored(cell)
    if cell.kind != "code":
        draft.given += [text] * (not is_answer)
        draft.add(cell.kind, text, cell, is_answer)
        return
    if re.match(r"(?i)#\s*BEGIN\s+PLUGIN", text):
        draft.note(cell.number, "a plugin is not carried")
        return
    if (plain := OTTER.sub("", text)) != text:
        draft.note(cell.number, "its calls to otter are left out")
    marked = with_solutions_marked(re.sub(r"(?m) *# SEED *$", "", plain), cell)
    if is_answer and BEGIN not in marked:
        draft.note(cell.number, "it marks no solution, so students get it whole, as in otter")
    draft.given += [text] * (BEGIN not in marked)
    draft.add("code", plain_python(marked, cell.number, draft), cell, is_answer or BEGIN in marked)


def _add_question(
    draft: Draft, opening: Original, cells: Iterator[Original], config: dict[str, Any]
) -> None:
    settings = settings_in(opening.text, opening)
    name, is_manual = str(settings.get("name") or ""), bool(settings.get("manual"))
    if not name or name in (question.old for question in draft.questions):
        raise opening.fault("a question needs a name of its own")
    question = Asking(name, opening.number, len(draft.pieces), name=name)
    is_output_based = _table(config.get("tests")).get("ok_format", True)
    own_points = []
    for block, cell in _blocks(opening, cells):
        if block == "tests":
            if cell.kind != "code":
                raise cell.fault("only code can be among a question's tests")
            test, points = read_test(cell, is_output_based, draft)
            question.tests.append(test)
            own_points.append(points)
        elif block == "solution" and cell.kind != "code":
            draft.add("note", f"A model answer:\n\n{cell.text}", cell)
        else:
            _add_cell(draft, cell, is_answer=block == "solution")
    total = settings.get("points")
    if question.tests:
        for test, points in zip(question.tests, shared_points(total, own_points, opening)):
            test.points = points
        question.options = {"shown": False, "all_or_nothing": bool(settings.get("all_or_nothing"))}
    if is_manual:
        is_open = total is None or bool(question.tests)
        points = 1 if is_open else points_in(total, opening)
        if is_open:
            draft.note(opening.number, f"{name} sets no points for marking by hand, so it has 1")
        if question.tests:  # the text above is the prompt of both
            written = replace(question, old="", name=f"{name}_written", tests=[], options={})
        else:
            written = question
        written.points = points
        draft.pieces += [question] * bool(question.tests) + [written] * bool(points)
    elif question.tests:
        draft.pieces.append(question)
    if not any(each.number == opening.number for each in draft.questions):
        draft.note(opening.number, f"{name} has no tests or no points, so it is not graded")
    elif question.tests and not any(test.points for test in question.tests):
        draft.note(opening.number, f"{name} has 0 points, so it is for practice")


def _blocks(opening: Original, cells: Iterator[Original]) -> Iterator[tuple[str, Original]]:
    """Each cell up to the question's end, with the block that it is in."""
    block = ""
    for cell in cells:
        match _boundary(cell).split():
            case []:
                yield block, cell
            case ["end", "question"] if not block:
                return
            case ["begin", name] if not block and name != "question":
                block = name
            case ["end", name] if name == block:
                block = ""
            case words:
                raise cell.fault(f"this {' '.join(words).upper()} is out of turn")
    raise opening.fault("this BEGIN QUESTION has no END QUESTION")
