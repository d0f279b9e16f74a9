"""A notebook on its way to being a source, whichever grader it was written for."""

import keyword
import re
from dataclasses import dataclass, field
from typing import Any

from autograder.errors import GraderError
from autograder.keys.tests import Test

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"


@dataclass
class Original:
    """A cell of the notebook."""

    number: int
    kind: str
    text: str
    record: dict[str, Any] = field(default_factory=dict)

    def fault(self, text: str) -> GraderError:
        return GraderError(f"cell {self.number}: {text}")


@dataclass(eq=False)
class Piece:
    """A cell of the source."""

    kind: str  # markdown, code, note or grader
    text: str
    number: int  # of the cell that it came from
    is_answer: bool = False


@dataclass(eq=False)
class Asking:
    """A question, which stands where its grader cell will."""

    old: str  # its id or name
    number: int
    first: int  # the index of the first piece that may be its prompt
    tests: list[Test] = field(default_factory=list)
    points: float = 0  # if a person marks it
    options: dict[str, bool] = field(default_factory=dict)
    name: str = ""
    title: str = ""


@dataclass
class Draft:
    tool: str
    pieces: list[Piece | Asking] = field(default_factory=list)
    notes: list[tuple[int, str]] = field(default_factory=list)  # the cell, or 0 for none
    formerly: dict[str, Any] = field(default_factory=dict)
    locked: dict[str, Piece] = field(default_factory=dict)
    given: list[str] = field(
        default_factory=list
    )  # the cells that the old hand-out had as they are
    files: list[str] = field(default_factory=list)  # that the notebook says to hand out
    private: list[str] = field(default_factory=list)

    @property
    def questions(self) -> list[Asking]:
        return [piece for piece in self.pieces if isinstance(piece, Asking)]

    def add(self, kind: str, text: str, cell: Original, is_answer: bool = False) -> Piece:
        piece = Piece(kind, text.strip("\n").rstrip(), cell.number, is_answer)
        self.pieces += [piece] * bool(piece.text)
        return piece

    def note(self, number: int, text: str) -> None:
        self.notes.append((number, text))

    def name_questions(self, code: str) -> None:
        """A question is a variable of the source, so it takes no name that the notebook uses."""
        taken = set(re.findall(r"\w+", code))
        for question in self.questions:
            name = re.sub(r"\W", "_", question.name, flags=re.ASCII)
            name = name if name[:1].isalpha() and not keyword.iskeyword(name) else f"q{name}"
            while name in taken:
                name += "_q"
            question.name = name
            taken.add(name)


def points_in(value: Any, cell: Original) -> float:
    """Older notebooks have them as text."""
    try:
        points = float(value)
    except (TypeError, ValueError):
        points = -1
    if not 0 <= points < 1e6:
        raise cell.fault(f"its points are {value!r}, which is not a number from 0 up")
    return points


def regions(cell: Original, text: str, name: str) -> list[tuple[str, list[str]]]:
    """The text cut at `BEGIN name` and `END name`: each run of lines, with its opening line."""
    found: list[tuple[str, list[str]]] = [("", [])]
    for line in text.split("\n"):
        if f"BEGIN {name}" in line:
            if found[-1][0]:
                raise cell.fault(f"one BEGIN {name} is inside another")
            found.append((line, []))
        elif f"END {name}" in line:
            if not found[-1][0]:
                raise cell.fault(f"END {name} has no BEGIN {name} above it")
            found.append(("", []))
        else:
            found[-1][1].append(line)
    if found[-1][0]:
        raise cell.fault(f"BEGIN {name} has no END {name} in its cell")
    return found


def parted(cell: Original, text: str, name: str) -> tuple[str, str]:
    """What is outside such regions, and what is inside."""
    found = regions(cell, text, name)
    outside = [line for opening, lines in found if not opening for line in lines]
    return "\n".join(outside), "\n".join(line for o, lines in found if o for line in lines)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
