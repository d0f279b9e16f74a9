"""Why a question has no answer, when the student did write something for it."""

import difflib
import re
from collections.abc import Sequence

from autograder.assignment import Assignment, Cell
from autograder.classroom.records import Record
from autograder.colab import untitled
from autograder.keys import Key
from autograder.submission import answer_cell

DEFINITION = re.compile(
    r"^[ \t]*(?:(?:def|class) +(\w+) *[(:]|(answer\w*) *=(?!=))", re.MULTILINE | re.IGNORECASE
)


def why_unanswered(
    key: Key, cells: Sequence[Cell], assignment: Assignment, problems: Sequence[Sequence]
) -> Record | None:
    """The `kind` of accident, its `cause` and the `code`. None if the question is simply blank."""
    given = {"".join(text.split()) for _, text in assignment.starter}
    own = {
        number: text
        for number, (kind, text) in enumerate(cells, 1)
        if kind == "code" and text.strip() and "".join(untitled(text).split()) not in given
    }
    mentions = re.compile(rf"^[ \t]*((def|class) +{key.answer}\b|{key.answer} *=)", re.MULTILINE)
    defining = [number for number, text in own.items() if mentions.search(text)]
    for number, problem in problems:
        if number in defining:
            is_syntax = problem.startswith(("SyntaxError", "IndentationError", "TabError"))
            kind = "syntax error" if is_syntax else "error"
            hint = "\nA bracket or quotation mark is never closed." * (
                "incomplete input" in problem
            )
            return {"kind": kind, "cause": f"Its cell failed. {problem}{hint}", "code": own[number]}
    taken = {n for _, text in assignment.starter for pair in DEFINITION.findall(text) for n in pair}
    section = _section(key, cells, assignment)
    for number, text in reversed(own.items()):
        names = [
            name for pair in DEFINITION.findall(text) for name in pair if name not in taken | {""}
        ]
        close = [
            n
            for n in names
            if difflib.SequenceMatcher(None, n.lower(), key.answer.lower()).ratio() > 0.8
        ]
        # Names like answer_q3 and answer_q4 are all alike, so there only the place tells.
        close = [] if not key.is_code and number not in section else close
        if name := next(iter(close or (names if number in section and not defining else [])), ""):
            cause = f"Your code defines `{name}`, and the question asks for `{key.answer}`."
            return {"kind": "misnamed", "cause": cause, "code": text}
    starter = answer_cell(assignment.starter, key.answer)
    for number in reversed(defining):
        if _statements(own[number]) - _statements(starter) and "NotImplementedError" in own[number]:
            cause = "Your function still reaches `raise NotImplementedError`; delete that line."
            return {"kind": "unfinished", "cause": cause, "code": own[number]}
    return None


def _statements(text: str) -> set[str]:
    return {"".join(line.partition("#")[0].split()) for line in text.splitlines()} - {""}


def _section(key: Key, cells: Sequence[Cell], assignment: Assignment) -> list[int]:
    """The numbers of the cells under the question's heading."""
    heading = re.compile(
        rf"^#+ ({'|'.join(each.name for each in assignment.keys)})\b", re.MULTILINE
    )
    current, found = "", []
    for number, (kind, text) in enumerate(cells, 1):
        current = [current, *(heading.findall(text) if kind == "markdown" else [])][-1]
        found += [number] * (current == key.name)
    return found
