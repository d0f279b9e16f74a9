"""Put a downloaded checks file, and the data files in it, in a folder that has other work in it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from autograder.assignment import Assignment
from autograder.edition import checks_file, edition_file
from autograder.errors import GraderError
from autograder.notebook import Session
from autograder.storage import write_atomically


def deliver(folder: Path, name: str, edition: str, fetch: Callable[[], bytes]) -> Iterator[str]:
    """Yields what the student should know. If `fetch` fails, a copy that is here will do."""
    path = checks_file(folder, name, edition)
    old = None
    with suppress(GraderError):
        old = Assignment.load(path)
    if path.exists() and not (old and old.edition == edition):  # another notebook may need it
        path, old = edition_file(folder, name, edition), None
    try:
        new = Assignment.from_bytes(data := fetch(), Path(f"The site's {name}.checks"))
        if new.edition != edition:
            raise GraderError("The site now has another edition than this notebook")
    except (OSError, GraderError) as error:
        if not old:
            raise GraderError(
                f"{error}, and this folder has no {name}.checks that fits the notebook. "
                "Try again later, or download the notebook from the course's site again."
            ) from None
        yield f"{error}. Carrying on with the checks that are here."
        new, data = old, path.read_bytes()
    for file, content in new.files.items():
        target = folder / file
        there = target.read_bytes() if target.is_file() else None
        if not target.exists() or (old and there == old.files.get(file, content)):
            write_atomically(target, content)
        elif there != content:
            yield f"{file} differs from the assignment's, and was kept. Rename it to get that one."
    if old and data != path.read_bytes():
        yield "The checks have been corrected since you last ran this cell."
    write_atomically(path, data)
    Session.delivered_to = folder.resolve()
