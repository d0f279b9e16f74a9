"""Put this hand-out's headings into another grader's, so that its written answers can be found."""

import re
from dataclasses import replace
from typing import Any

from autograder.asserting import code_stamp
from autograder.assignment import Assignment
from autograder.cells import Cell
from autograder.submission import Notebook, bare_text, text_stamp

STUBS = re.compile(r"(?m)^(YOUR ANSWER HERE|_Type your answer here, replacing this text\._)[ \t]*$")
COMMENT = re.compile(r"(?s)<!--\s*(BEGIN|END) QUESTION.*?-->")
OTTER_CELL = re.compile(
    r"(#.*\n)*(import otter\s+\w+ = otter\.Notebook|grader\.(check|check_all|export))\(.*\s*"
)
OTTER_TEXT = ("## Submission\n\nMake sure you have run all", "---\n\nTo double-check your work")
OPENING = 60  # characters of a prompt, by which it is known though a student wrote in its cell


def with_headings(notebook: Notebook, assignment: Assignment) -> Notebook:
    formerly, names = assignment.formerly, "|".join(k.name for k in assignment.with_practice().keys)
    heading = re.compile(rf"(?m)^#+ ({names})\b.*\((?:[\d.]+ points?|practice)\) *$")
    prose = [text for kind, text in assignment.starter if kind == "markdown"]
    headings = {found[1]: found[0] for text in prose for found in heading.finditer(text)}
    waiting = [(bare_text(heading.sub("", text)), text) for text in prose]
    blanks = {code_stamp(text): text for kind, text in assignment.starter if kind == "code"}
    given = " ".join([*formerly.get("text", []), *formerly.get("header", [])]).split()
    tests = {key.name for key in assignment.with_practice().automatic}
    result, section = replace(notebook, cells=[], outputs={}, attachments={}), ""

    def add(cell: Cell, outputs: Any = (), attachments: Any = ()) -> None:
        nonlocal section
        result.cells.append(cell)
        result.outputs[len(result.cells)] = list(outputs)
        result.attachments[len(result.cells)] = dict(attachments)
        section = [section, *heading.findall(cell[1])][-1]

    for number, (kind, text) in enumerate(notebook.cells, 1):
        name = formerly.get("questions", {}).get(notebook.origins.get(number), "")
        text = text if kind == "code" else STUBS.sub("", COMMENT.sub("", text)).strip()
        bare = bare_text(text) if kind != "code" else ""
        ours = next((pair for pair in waiting if bare and pair[0] == bare), None)
        if ours:
            waiting.remove(ours)
            add(("markdown", ours[1]))
            continue
        if ours := next((pair for pair in waiting if _opens(pair, bare, heading)), None):
            waiting.remove(ours)
            name = name or heading.findall(ours[1])[-1]
        if name in headings and name != section:
            add(("markdown", headings[name]))
        if kind == "code" and (
            OTTER_CELL.fullmatch(text)
            or (name in tests and text_stamp(re.sub(r"(?m)^# ?", "", text)) in given)
        ):
            add(("code", "check()"))
        elif kind == "code" and _is_stub(text, blanks):
            continue
        elif text_stamp(text) in given or text.startswith(OTTER_TEXT):
            add(("code", "check()"))
        else:
            add(
                (kind, text), notebook.outputs.get(number, []), notebook.attachments.get(number, {})
            )
    return result


def _opens(prompt: tuple[str, str], bare: str, heading: re.Pattern[str]) -> bool:
    return len(prompt[0]) > 10 and prompt[0][:OPENING] in bare and bool(heading.search(prompt[1]))


def _is_stub(code: str, blanks: dict[str, str]) -> bool:
    """A comment may be an answer, so only the hand-out's own are passed over."""
    blank = blanks.get(code_stamp(code), "" if code_stamp(code) == code_stamp("...") else None)
    comments = {line.strip() for line in code.splitlines() if line.lstrip().startswith("#")}
    ours = {"# YOUR CODE HERE", *(line.strip() for line in (blank or "").splitlines())}
    return blank is not None and comments <= ours
