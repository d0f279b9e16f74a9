"""What a submitted notebook says, going by its text alone: never its name, ids or metadata."""

import json
import re
from collections.abc import Sequence

from autograder.assignment import Assignment, Cell
from autograder.handout import PLACEHOLDER
from autograder.keys import ChallengeKey, FunctionKey

MAX_NOTEBOOK_BYTES = 50 * 1024**2
MAX_CELLS = 2_000
MAX_TEXT = 2_000_000  # characters in all cells, without outputs
START = re.compile(r"""\bstart\(\s*["']([^"'\n]+)["']\s*\)""")


class Unreadable(Exception):
    """A submission that cannot be graded, with its status for grades.csv."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def read_cells(data: bytes) -> list[Cell]:
    if not data.strip():
        raise Unreadable("unreadable", "the file is empty")
    try:
        cells = [
            (str(cell["cell_type"]), "".join(cell.get("source") or "").replace("\r\n", "\n"))
            for cell in json.loads(data)["cells"]
        ]
    except (ValueError, RecursionError) as error:
        raise Unreadable(
            "unreadable", f"the file is cut short or is not a notebook ({error})"
        ) from None
    except (KeyError, TypeError, AttributeError):
        raise Unreadable("unreadable", "the file is JSON, but not a version 4 notebook") from None
    if len(cells) > MAX_CELLS or sum(len(text) for _, text in cells) > MAX_TEXT:
        raise Unreadable("too_large", f"it has over {MAX_CELLS:,} cells or {MAX_TEXT:,} characters")
    return cells


def started_assignments(cells: Sequence[Cell]) -> list[str]:
    """The names in the notebook's setup cell."""
    return [name for _, text in cells if "autograder" in text for name in START.findall(text)]


def require_assignment(cells: Sequence[Cell], assignment: Assignment) -> None:
    """Refuse a notebook that is not this assignment."""
    started = started_assignments(cells)
    functions = [k.answer for k in assignment.keys if isinstance(k, FunctionKey | ChallengeKey)]
    defined = sum(bool(answer_cell(cells, name)) for name in functions)
    titled = any(f"# {assignment.title}" in text.splitlines() for _, text in cells)
    if assignment.name in started or 2 * defined > len(functions) or (titled and not started):
        return
    found = f"it is the assignment {started[0]}" if started else "it has none of its questions"
    raise Unreadable("wrong_assignment", f"this is not {assignment.name}: {found}")


def answer_cell(cells: Sequence[Cell], variable: str, starter: Sequence[Cell] = ()) -> str:
    """The last code cell that defines a variable, preferring one that the student changed."""
    defines = re.compile(rf"^(def +{variable} *\(|{variable} *=)", re.MULTILINE)
    found = [cell for cell in cells if cell[0] == "code" and defines.search(cell[1])]
    return ([cell for cell in found if cell not in starter] or found or [("", "")])[-1][1]


def written_answer(cells: Sequence[Cell], assignment: Assignment, name: str) -> str:
    """All that the student added under a written question, in any kind of cell."""
    given = {line.strip() for _, text in assignment.starter for line in text.splitlines()}
    names = "|".join(key.name for key in assignment.keys)
    landmark = re.compile(rf"\s*(?:#+ +|\W*Your answer to )({names})\b[*:]*", re.IGNORECASE)
    section = ""
    prompt: list[str] = []
    below: list[str] = []
    for kind, text in cells:
        lines = below
        for line in text.splitlines():
            found = landmark.match(line)
            if found and (kind != "code" or "answer to" in line):
                is_heading = line.lstrip().startswith("#")
                section, lines = found[1].lower(), prompt if is_heading else below
                line = "" if is_heading else line[found.end() :]
            if section == name.lower() and not (line.strip() and line.strip() in given):
                lines.append(line.replace(PLACEHOLDER, ""))
        lines.append("")
    # The question's own cell counts last: its wording may have been revised since the release.
    return re.sub(r"\n{3,}", "\n\n", "\n".join(below).strip() or "\n".join(prompt).strip())
