"""A term's hand-outs as `release` writes them, kept so that each is validated only once."""

import shutil
import tempfile
from functools import cache
from hashlib import sha256
from pathlib import Path

import autograder
import coursekit
from autograder import GraderError
from autograder.assignment import Assignment
from autograder.classroom.settings import Task
from autograder.classroom.term import ROSTER, SECRET, SETTINGS, Term
from autograder.release import release
from autograder.source import Source
from autograder.storage import digest, write_atomically
from autograder.validate import require_valid
from coursekit.cli.common import find_source, say
from coursekit.course import SOURCES

CACHE = ".published"


def handout_of(term: Term, task: Task) -> tuple[dict[str, bytes], Assignment]:
    """The files that students get, by name, and the assignment as its checks file has it."""
    # An own source may read any file, so only running it shows whether it has changed.
    own = find_source(task.name, term.folder) if term.own_source(task) else None
    shelf = term.folder / CACHE / task.name
    if not (folder := shelf / _stamp(term, task, own.source if own else None)).is_dir():
        say(f"Validating {task.name}.")
        found = own or find_source(task.name, term.folder)
        require_valid(found.source)
        found.keep_edition()
        write_atomically(term.folder / CACHE / ".gitignore", "*\n")
        shutil.rmtree(shelf, ignore_errors=True)
        shelf.mkdir()
        draft = Path(tempfile.mkdtemp(dir=shelf))
        release(found.source, draft)
        folder = draft.rename(shelf / _stamp(term, task, own.source if own else None))
    name = own.source.assignment.name if own else task.source or task.name
    assignment = Assignment.load(folder / f"{name}.checks")
    for private in (SECRET, ROSTER, SETTINGS):
        if _bytes(term.folder / private) in filter(None, assignment.files.values()):
            raise GraderError(f"{task.name} hands out the term's {private}; take it out of FILES")
    names = [f"{name}.ipynb", f"{name}.checks"]
    return assignment.files | {n: (folder / n).read_bytes() for n in names}, assignment


def _stamp(term: Term, task: Task, own: Source | None) -> str:
    """Changes with anything that the hand-out or its validity depends on."""
    edition = [term.folder / SECRET, term.folder / "editions" / f"{task.name}.json"]
    parts: list[object] = [
        _program(),
        task.source,
        task.edition,
        [_bytes(p).hex() for p in edition],
    ]
    if own:
        whole = sha256(own.assignment.to_bytes(preset=0) + own.path.read_bytes()).hexdigest()
        parts += [whole, own.solved]
    return digest(*parts)


@cache
def _program() -> str:
    """The installed code, data and shipped sources. A clone changes while its version does not."""
    total = sha256()
    for folder in (Path(coursekit.__file__).parent, Path(autograder.__file__).parent, SOURCES):
        for path in sorted(p for p in folder.rglob("*") if p.suffix in (".py", ".xz")):
            total.update(path.read_bytes())
    return total.hexdigest()


def _bytes(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
