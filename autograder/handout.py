"""The cells that a release adds around the author's own."""

import re
from collections.abc import Sequence

from autograder.cells import SAMPLE_ID, Pair, same
from autograder.edition import edition_comment
from autograder.errors import GraderError
from autograder.keys import Key


def points_text(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def opening_cells(name: str, keys: Sequence[Key], tag: str) -> list[Pair]:
    instructions = (
        f"This assignment is worth {points_text(sum(key.points for key in keys))}. Type your id "
        "below, then work down the page. Run each `check` as often as you like: it tells you what "
        "is wrong and costs nothing. Grading also tries inputs that `check` does not, so cover "
        "every case that a question describes. Save the notebook and hand in that one file."
    )
    setup = f'from autograder import start\n\ncheck, my_numbers, practice_data = start("{name}")'
    setup += f"\n{edition_comment(keys, tag)}"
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


def label_heading(cells: list[Pair], name: str, points: float) -> str:
    """Add the points to a question's heading, and return its title."""
    heading = re.compile(rf"^#+ {name}\b[.:]? *(.*?) *$", re.MULTILINE)
    for index, cell in reversed(list(enumerate(cells))):
        if cell.kind == "markdown" and (found := heading.search(cell.blank)):
            head, tail = cell.blank[: found.end()], cell.blank[found.end() :]
            cells[index] = same("markdown", f"{head} ({points_text(points)}){tail}")
            return found[1]
    raise GraderError(f"it needs a heading above it, such as `## {name}. Title`")


def cell_defining(cells: Sequence[Pair], function: str) -> int:
    for index, cell in reversed(list(enumerate(cells))):
        if cell.kind == "code" and re.search(rf"^def {function}\(", cell.solved, re.MULTILINE):
            if cell.blank == cell.solved:
                raise GraderError(
                    f"{function} has no # BEGIN SOLUTION, so students would get it whole"
                )
            return index
    raise GraderError(f"{function} must be defined above, in a cell that students get")
