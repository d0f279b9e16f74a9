"""What the work in a folder needs of its checks files."""

from contextlib import suppress
from pathlib import Path

from autograder import GraderError
from autograder.assignment import Assignment
from autograder.edition import checks_file, tag_in
from autograder.keys.choice import ChoiceKey
from autograder.submission import Notebook, Unreadable, read_notebook, started_assignments
from autograder.versions import checks_for, first_version, fits, record_in, record_of, versions
from coursekit.copies.files import read


def notebook_in(data: bytes | None) -> Notebook:
    """One with no cells, if it cannot be read."""
    with suppress(Unreadable):
        return read_notebook(data or b"")
    return Notebook([])


def term_of(data: bytes | None) -> str:
    """The tag of the term that handed a notebook out, or nothing for the public edition."""
    return tag_in(record_in(notebook_in(data).cells))


def began_as(work: bytes | None, handout: bytes) -> bool:
    began = notebook_in(work).released_cells
    return bool(began) and began == notebook_in(handout).released_cells


def asks_otherwise(work: bytes | None, newer: Path) -> bool:
    """Whether a notebook is known not to fit these checks."""
    record = record_in(notebook_in(work).cells)
    return bool(record) and newer.exists() and not fits(record, Assignment.load(newer))


def lacks_checks(checks: Path, handout: bytes) -> bool:
    """Whether a copy of this hand-out is in the folder, and no checks file that fits it."""
    if not any(began_as(read(path), handout) for path in versions(checks.with_suffix(".ipynb"))):
        return False
    cells = notebook_in(handout).cells
    try:
        found = Assignment.load(checks_for(checks, cells))
    except (GraderError, OSError):
        return True
    return record_in(found.starter) != record_in(cells) and not fits(record_in(cells), found)


def can_replace(checks: Path, newer: Path) -> bool:
    """Whether the newer checks fit every notebook that uses these, under whatever name."""
    first, assignment = first_version(checks), Assignment.load(newer)
    for path in checks.parent.glob("*.ipynb"):
        cells = notebook_in(read(path)).cells
        names = started_assignments(cells) or [first_version(path).stem]
        record = record_in(cells)
        used = checks_file(checks.parent, first.stem, tag_in(record))
        if first.stem not in names or checks_for(used, cells) != checks:
            continue
        if record:
            if not fits(record, assignment):
                return False
        elif not _asks_the_same(checks, assignment, "\n".join(text for _, text in cells)):
            return False
    return True


def _asks_the_same(checks: Path, newer: Assignment, text: str) -> bool:
    """For a notebook with no record of itself, its checks say what it was given."""
    try:
        earlier = Assignment.load(checks)
    except GraderError:
        return False
    shown = {key.name: key for key in newer.keys if isinstance(key, ChoiceKey)}
    for key in earlier.keys:
        # Format 1 has no options, so they are looked for in the notebook.
        if isinstance(key, ChoiceKey) and not key.options and (now := shown.get(key.name)):
            options = zip(now.letters, now.options)
            if key.letters != now.letters or any(f"**{a}.** {b}" not in text for a, b in options):
                return False
            key.options = now.options
    return fits(record_of(earlier), newer)
