"""The cells that a release adds around the author's own."""

import re
from collections.abc import Sequence

from autograder.cells import SAMPLE_ID, Pair, same
from autograder.errors import GraderError
from autograder.keys import Key
from autograder.keys.challenge import SCORED, UNSCORED
from autograder.source_cells import HERE
from autograder.statements import defined_by, statements

PRACTICE = "practice"


def points_text(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


OPEN = (
    "Run each `check` as often as you like: it tells you what is wrong and costs nothing. Grading "
    "also tries inputs that `check` does not, so cover every case that a question describes."
)
SEALED = (
    "Here `check` confirms only that an answer has the right form, and cannot tell whether it is "
    "right. Cover every case that a question describes, and leave one answer to each."
)
PARTLY_SEALED = (
    "Run each `check` as often as you like: it costs nothing, and tells you what is wrong. For {} "
    "it confirms only that the answer has the right form, and says “recorded”. Grading runs the "
    "notebook from the top, so restart it and run all before you finish."
)


def opening_cells(
    name: str, keys: Sequence[Key], edition: str, sealed: bool, blind: Sequence[str]
) -> list[Pair]:
    unchecked = [key.name for key in keys if key.name in blind or not key.is_checked]
    listed = " and ".join(filter(None, [", ".join(unchecked[:-1]), *unchecked[-1:]]))
    checking = SEALED if sealed else PARTLY_SEALED.format(listed) if blind else OPEN
    instructions = (
        f"This assignment is worth {points_text(sum(key.points for key in keys))}. Type your id "
        f"below, then work down the page. {checking} Save the notebook and hand "
        "in that one file."
    )
    setup = f'from autograder import start\n\ncheck, my_numbers, practice_data = start("{name}")'
    setup += f"\n{edition}"
    if written := [key.name for key in keys if key.kind == "written"]:
        instructions += (
            "\n\nA written answer can have formulas, pictures and further cells below it. To see "
            f'what your marker will get, save the notebook and run `check("{written[0]}")`.'
        )
    return [
        same("markdown", instructions),
        Pair("code", 'student_id = ""  # between the quotes', f'student_id = "{SAMPLE_ID}"'),
        same("code", setup),
    ]


def sealed(cell: Pair) -> Pair:
    return Pair(cell.kind, *(text.replace(SCORED, UNSCORED) for text in cell[1:]))


def find_heading(cells: Sequence[Pair], name: str) -> tuple[int, re.Match[str]] | None:
    """The cell with a question's heading. The match has its title."""
    heading = re.compile(rf"^#+ {name}\b[.:]? *(.*?) *$", re.MULTILINE)
    for index, cell in reversed(list(enumerate(cells))):
        if cell.kind == "markdown" and (found := heading.search(cell.blank)):
            return index, found
    return None


def label_heading(cells: list[Pair], name: str, points: float) -> tuple[str, int]:
    """Add the points to a question's heading. Returns its title and its cell."""
    if not (heading := find_heading(cells, name)):
        raise GraderError(f"it needs a heading above it, such as `## {name}. Title`")
    index, found = heading
    head, tail = found.string[: found.end()], found.string[found.end() :]
    cells[index] = same("markdown", f"{head} ({points_text(points) if points else PRACTICE}){tail}")
    return found[1], index


def cell_defining(cells: Sequence[Pair], name: str) -> int:
    """The last cell in which a solution has a hand in defining it."""
    defining = [
        index
        for index, cell in enumerate(cells)
        if cell.kind == "code" and any(name in found.writes for found in statements(cell.solved))
    ]
    if not defining:
        raise GraderError(f"{name} must be defined above, in a cell that students get")
    if name not in defined_by(list(cells))[1]:
        raise GraderError(f"{name} has no # BEGIN SOLUTION, so students would get it whole")
    return defining[-1]


def name_the_blanks(cells: list[Pair], variables: Sequence[str]) -> None:
    """Show students which variables to set, where the solution that set them was."""
    for name in variables:
        cell = cells[index := cell_defining(cells, name)]
        head, here, tail = f"\n{cell.blank}".rpartition(f"\n{HERE}")
        if here and not any(name in found.writes for found in statements(cell.blank)):
            blanks, rest = re.split(r"(?m)^(?!\w+ = None$|$)|\Z", tail, maxsplit=1)
            lines = [f"{head}{here}{blanks}".rstrip("\n"), f"{name} = None", rest]
            cells[index] = cell._replace(blank="\n".join(lines).strip("\n"))
