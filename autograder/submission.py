"""What a submitted notebook says, going by its content: never its name or its cells' ids."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from autograder.assignment import Assignment, Cell
from autograder.colab import PASTED_PICTURE
from autograder.storage import digest

MAX_NOTEBOOK_BYTES = 50 * 1024**2
MAX_CELLS = 2_000
MAX_TEXT = 2_000_000  # characters in all cells, without outputs and pasted pictures
START = re.compile(r"""\bstart\(\s*["']([^"'\n]+)["']\s*\)""")


class Unreadable(Exception):
    """A submission that cannot be graded, with its status for grades.csv."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass
class Notebook:
    """Cells are numbered from 1, text cells included."""

    cells: list[Cell]
    outputs: dict[int, list[dict[str, Any]]] = field(default_factory=dict)  # as they were saved
    attachments: dict[int, dict[str, Any]] = field(default_factory=dict)
    released_cells: str = ""  # a digest of the hand-out that it began as
    given_cells: str = ""  # the stamps of that hand-out's cells, in case their wording changes
    origins: dict[int, str] = field(default_factory=dict)  # the ids that nbgrader gave its cells
    ignored: set[int] = field(default_factory=set)  # the cells that otter-grader would not run
    from_colab: bool = False


def read_notebook(data: bytes) -> Notebook:
    if not data.strip():
        raise Unreadable("unreadable", "the file is empty")
    try:
        record = json.loads(data)
        notebook = Notebook(
            [(str(c["cell_type"]), joined(c.get("source"))) for c in record["cells"]]
        )
    except (ValueError, RecursionError) as error:
        raise Unreadable(
            "unreadable", f"the file is cut short or is not a notebook ({error})"
        ) from None
    except (KeyError, TypeError, AttributeError):
        raise Unreadable("unreadable", "the file is JSON, but not a version 4 notebook") from None
    texts = (t if kind == "code" else PASTED_PICTURE.sub("", t) for kind, t in notebook.cells)
    if len(notebook.cells) > MAX_CELLS or sum(map(len, texts)) > MAX_TEXT:
        raise Unreadable("too_large", f"it has over {MAX_CELLS:,} cells or {MAX_TEXT:,} characters")
    for number, cell in enumerate(record["cells"], 1):
        if isinstance(outputs := cell.get("outputs"), list):
            notebook.outputs[number] = [
                output
                for output in outputs
                if isinstance(output, dict) and isinstance(output.get("data", {}), dict)
            ]
        if isinstance(attachments := cell.get("attachments"), dict):
            notebook.attachments[number] = attachments
        with suppress(KeyError, TypeError):
            notebook.origins[number] = str(cell["metadata"]["nbgrader"]["grade_id"])
        with suppress(KeyError, TypeError):
            notebook.ignored |= {number} if "otter_ignore" in cell["metadata"]["tags"] else set()
        with suppress(KeyError, TypeError):
            notebook.from_colab |= "outputId" in cell["metadata"]
    with suppress(KeyError, TypeError):
        notebook.from_colab |= "colab" in record["metadata"]
    with suppress(KeyError, TypeError):
        notebook.released_cells = str(record["metadata"]["autograder"]["released_cells"])
        notebook.given_cells = str(record["metadata"]["autograder"]["given_cells"])
    return notebook


def read_cells(data: bytes) -> list[Cell]:
    return read_notebook(data).cells


def id_in(data: bytes) -> str:
    """The `student_id` in a notebook's file, without running it. It is evidence, never proof."""
    found = re.search(rb"""student_id *= *\\?["']([^"'\\]{1,80})""", data)
    return found[1].decode("utf-8", "replace").strip().casefold() if found else ""


def cell_stamp(text: str) -> str:
    return digest(text.split())[:10]


def bare_text(text: str) -> str:
    """Without spacing, HTML comments or the addresses of links, which converting may change."""
    return "".join(re.sub(r"<!--[^>]{0,999}-->|(?<=\])\([^)\n]{0,999}\)", "", text).split()).lower()


def text_stamp(text: str) -> str:
    return digest(bare_text(text))[:6]


def joined(text: Any) -> str:
    """A notebook stores text whole, or as a list of lines."""
    lines = text if isinstance(text, list) else [text or ""]
    return "".join(map(str, lines)).replace("\r\n", "\n")


def started_assignments(cells: Sequence[Cell]) -> list[str]:
    """The names in the notebook's setup cell."""
    return [name for _, text in cells if "autograder" in text for name in START.findall(text)]


def is_foreign(cells: Sequence[Cell], assignment: Assignment) -> bool:
    """Whether it began as the hand-out of the grader that this source was imported from."""
    return bool(assignment.formerly) and not started_assignments(cells)


def require_assignment(cells: Sequence[Cell], assignment: Assignment) -> None:
    """Refuse a notebook that is not this assignment."""
    started = started_assignments(cells)
    functions = [k.answer for k in assignment.keys if k.is_code]
    defined = sum(bool(answer_cell(cells, name)) for name in functions)
    titled = any(f"# {assignment.title}" in text.splitlines() for _, text in cells)
    # The source may have been renamed since it was handed out.
    lines = {line for _, text in cells for line in text.splitlines()}
    headings = [f"{key.name}. {key.title}" for key in assignment.keys]
    headed = 2 * sum(any(heading in line for line in lines) for heading in headings) > len(headings)
    if is_foreign(cells, assignment):  # the notebooks of one problem set may share a title
        given = set(" ".join(assignment.formerly.get("text", [])).split())
        kept = given & {text_stamp(text) for _, text in cells}
        if 2 * len(kept) > len(given) or headed or defined == len(functions) > 0:
            return
    elif (
        assignment.name in started
        or 2 * defined > len(functions)
        or (titled and (headed or not started))
    ):
        return
    found = f"it is the assignment {started[0]}" if started else "it has none of its questions"
    raise Unreadable("wrong_assignment", f"this is not {assignment.name}: {found}")


def answer_cell(cells: Sequence[Cell], variable: str, starter: Sequence[Cell] = ()) -> str:
    """The last code cell that defines a variable, preferring one that the student changed."""
    defines = re.compile(
        rf"^((def|class) +{variable}\b|(\w++ *+, *+)*{variable} *(,[\w, ]*)?=(?!=))", re.MULTILINE
    )
    found = [cell for cell in cells if cell[0] == "code" and defines.search(cell[1])]
    return ([cell for cell in found if cell not in starter] or found or [("", "")])[-1][1]
