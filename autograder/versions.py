"""Versions of one hand-out in one folder, and the checks file that goes with each notebook."""

import glob
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autograder.assignment import Assignment, Cell
from autograder.edition import LEAD, changed_questions, edition_comment, tag_in
from autograder.errors import GraderError

_NEWER = re.compile(r"\.newer(\d*)$")


def version(path: Path, number: int) -> Path:
    """The name of a later version that stands beside a file.

    >>> [version(Path("quiz.ipynb"), number).name for number in range(3)]
    ['quiz.ipynb', 'quiz.newer.ipynb', 'quiz.newer2.ipynb']
    """
    return path.with_stem(f"{path.stem}.newer{number if number > 1 else ''}") if number else path


def first_version(path: Path) -> Path:
    return path.with_name(_NEWER.sub("", path.stem) + path.suffix)


def _number(path: Path) -> int:
    found = _NEWER.search(path.stem)
    return int(found[1] or 1) if found else 0


def versions(path: Path) -> list[Path]:
    """The path, whether or not it exists, and then the later versions that do."""
    near = path.parent.glob(f"{glob.escape(path.stem)}.newer*{glob.escape(path.suffix)}")
    later = [other for other in near if first_version(other) == path]
    return [path, *sorted(later, key=_number)]


def record_in(cells: Sequence[Cell]) -> str:
    """The lines of the setup cell in which a hand-out says what its answers depend on."""
    lines = (line for kind, text in cells if kind == "code" for line in text.splitlines())
    return "\n".join(line.strip() for line in lines if line.startswith(LEAD))


def record_of(assignment: Assignment) -> str:
    return edition_comment(assignment.keys, assignment.edition, assignment.tables)


def fits(record: str, assignment: Assignment) -> bool:
    """Whether these checks have the same edition, questions, numbers, options and data."""
    then, now = (set(re.findall(r"(\w+):", text)) for text in (record, record_of(assignment)))
    same = tag_in(record) == assignment.edition and then == now
    return same and not changed_questions([("code", record)], assignment)


def checks_for(path: Path, cells: Sequence[Cell]) -> Path:
    """Of NAME.checks and its later versions, the one that a notebook with these cells uses."""
    paths, record = versions(path), record_in(cells)
    if len(paths) == 1 or not record:
        return path
    if tag_in(record):  # all that fit are then the instructor's, and the last to arrive is best
        paths = sorted(filter(Path.exists, paths), key=lambda each: -each.stat().st_mtime)
    fitting = []
    for each in paths:
        with suppress(GraderError, OSError):  # if none will do, the first says what is wrong
            assignment = Assignment.load(each)
            if record_in(assignment.starter) == record:
                return each
            if fits(record, assignment):
                fitting.append(each)
    return fitting[0] if fitting else path
