"""Read a source that was written for nbgrader. Each graded cell becomes one question."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from autograder.errors import GraderError
from autograder.importing.draft import (
    BEGIN,
    END,
    Asking,
    Draft,
    Original,
    indent_of,
    parted,
    points_in,
    regions,
)
from autograder.importing.plain_python import plain_python
from autograder.keys.tests import Test

STUB = re.compile(r"# YOUR CODE HERE\s+raise NotImplementedError|^YOUR ANSWER HERE$", re.MULTILINE)
AUTOTEST = re.compile(r"(?m)^([ \t]*)#(.*?)AUTOTEST(.*)$")


def role_of(cell: Original) -> dict[str, Any]:
    role = cell.record.get("metadata", {}).get("nbgrader")
    return role if isinstance(role, dict) else {}


def read_nbgrader(cells: Sequence[Original]) -> Draft:
    _refuse_a_copy(cells)
    draft, first, seen = Draft("nbgrader"), 0, dict[str, int]()
    for cell in cells:
        role = role_of(cell)
        old = str(role.get("grade_id") or f"cell {cell.number}")
        is_graded = role.get("grade") or role.get("task")
        if is_graded and seen.setdefault(old, cell.number) != cell.number:
            raise cell.fault(f"its id, {old!r}, is also that of cell {seen[old]}")
        points = points_in(role.get("points"), cell) if is_graded else 0
        text, scheme = parted(cell, cell.text, "MARK SCHEME")
        question = Asking(old, cell.number, first, points=points)
        question.options = {"anywhere": True} if role.get("task") else {}
        if is_graded and cell.kind == "code" and not (role.get("solution") or role.get("task")):
            question.tests, question.options = (
                [_test(draft, cell, text, points)],
                {"in_place": True},
            )
        elif cell.kind == "code":
            _add_code(draft, cell, text, old)
        else:
            _add_text(draft, cell, text, has_cell=bool(points))
        if scheme.strip():
            draft.add("note", f"For markers:\n\n{scheme}", cell)
            draft.note(cell.number, "its mark scheme is a note in the source, not yet a rubric")
        if question.tests or points:
            question.name, question.title = f"q{len(draft.questions) + 1}", _title(question)
            draft.pieces.append(question)
            first = len(draft.pieces)
        elif is_graded:
            draft.note(cell.number, "it is marked by hand for 0 points, so no marker will see it")
    return draft


def _refuse_a_copy(cells: Sequence[Original]) -> None:
    answers = [cell for cell in cells if role_of(cell).get("solution")]
    if any("BEGIN SOLUTION" in cell.text for cell in cells):
        return
    if answers and all("checksum" in role_of(cell) or STUB.search(cell.text) for cell in answers):
        raise GraderError(
            "it is a student's copy, without the solutions; import the one in the course's source/"
        )


def _title(question: Asking) -> str:
    if re.fullmatch(r"cell[ -][0-9a-f]+", question.old):  # nbgrader made it up
        return "Tests" if question.tests else "Your answer"
    words = " ".join(re.findall(r"[^\W_]+", question.old))
    return words[:1].upper() + words[1:]


def _add_text(draft: Draft, cell: Original, text: str, has_cell: bool) -> None:
    """`has_cell`: the release will add a cell for the answer."""
    text, hidden = parted(cell, text, "HIDDEN TESTS")
    prompt, answer = parted(cell, text, "SOLUTION")
    is_answer = role_of(cell).get("solution")
    if is_answer and "BEGIN SOLUTION" not in text:
        prompt, answer = "", text
    draft.given += [prompt] * (not is_answer)
    draft.add(cell.kind, prompt, cell)
    if is_answer and not has_cell:
        draft.add("markdown", "*Write your answer here. It is not marked.*", cell, is_answer=True)
    if (answer + hidden).strip():
        draft.add("note", f"A model answer:\n\n{answer}\n{hidden}", cell)


def _add_code(draft: Draft, cell: Original, text: str, old: str) -> None:
    text, hidden = parted(cell, text, "HIDDEN TESTS")
    if hidden.strip() or AUTOTEST.search(text):
        draft.note(
            cell.number, "it is not a test cell, so its hidden tests or AUTOTESTs are left out"
        )
        text = AUTOTEST.sub("", text)
    found = regions(cell, text, "SOLUTION")
    if len(found) == 1 and role_of(cell).get("solution"):
        found = [(BEGIN, found[0][1])]
    lines = []
    for opening, inside in found:
        indent = indent_of(next((line for line in inside if line.strip()), opening))
        lines += [indent + BEGIN, *inside, indent + END] if opening else inside
    is_answer = any(opening for opening, _ in found)
    piece = draft.add("code", plain_python("\n".join(lines), cell.number, draft), cell, is_answer)
    draft.given += [text] * (not is_answer)
    if role_of(cell).get("locked") and not is_answer:
        draft.locked[old] = piece


def _test(draft: Draft, cell: Original, text: str, points: float) -> Test:
    text = text.replace("BEGIN SOLUTION", "BEGIN HIDDEN TESTS")
    text = text.replace("END SOLUTION", "END HIDDEN TESTS")
    draft.given.append(parted(cell, text, "HIDDEN TESTS")[0])
    lines = []
    for opening, inside in regions(cell, text, "HIDDEN TESTS"):
        indent = indent_of(next((line for line in inside if line.strip()), opening))
        hidden = [f"{indent}# BEGIN HIDDEN TESTS", *inside, f"{indent}# END HIDDEN TESTS"]
        lines += hidden if opening else inside
    code = plain_python("\n".join(lines), cell.number, draft)
    if re.search(r"\bstderr\b|\bunittest\.main\b|\bwarn\(", code):
        draft.note(cell.number, "writing to stderr fails a test in nbgrader, and does not here")
    if not points:
        draft.note(cell.number, "it has 0 points, so it is for practice: only `check` judges it")
    return Test(code, points=points, partial=bool(points) and _ends_with_a_value(code))


def _ends_with_a_value(code: str) -> bool:
    """nbgrader takes a number that a test cell ends with for its score."""
    with suppress(SyntaxError, IndexError):
        last = ast.parse(code).body[-1]
        is_silenced = code.split("\n")[(last.end_lineno or 1) - 1].rstrip().endswith(";")
        return isinstance(last, ast.Expr) and not (
            is_silenced or re.match(r"""['"]|print\(|[\w.]*assert\w*\(""", ast.unparse(last))
        )
    return False
