"""Put a downloaded checks file, and the data files in it, in a folder that has other work in it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from autograder.assignment import Assignment
from autograder.edition import checks_file, edition_file
from autograder.errors import GraderError
from autograder.notebook import Session
from autograder.storage import write_atomically
from autograder.versions import fits, record_of, version, versions


def deliver(folder: Path, name: str, edition: str, fetch: Callable[[], bytes]) -> Iterator[str]:
    """Yields what the student should know. If `fetch` fails, a copy that is here will do."""
    first = checks_file(folder, name, edition)
    here = _of_edition(first, edition)
    if first.exists() and not here:  # another notebook may need it
        first = edition_file(folder, name, edition)
    Session.delivered_to = folder.resolve()
    try:
        new = Assignment.from_bytes(data := fetch(), Path(f"The site's {name}.checks"))
        if new.edition != edition:
            raise GraderError("The site now has another edition than this notebook")
    except (OSError, GraderError) as error:
        if not here:
            raise GraderError(
                f"{error}, and this folder has no {name}.checks that fits the notebook. "
                "Try again later, or download the notebook from the course's site again."
            ) from None
        yield f"{error}. Carrying on with the checks that are here."
        for file, content in [*here.values()][-1].files.items():
            if not (folder / file).exists():
                write_atomically(folder / file, content)
        return
    # Checks with other questions or numbers stay, for the notebooks that came with them.
    replaced = {path: old for path, old in here.items() if fits(record_of(old), new)}
    yield from _deliver_files(folder, new, [*replaced.values()])
    if any(path.read_bytes() != data for path in replaced):
        yield "The checks have been corrected since you last ran this cell."
    Session.on_the_site = new
    free = next(path for n in count() if not (path := version(first, n)).exists())
    for path in replaced or [free]:
        write_atomically(path, data)


def _of_edition(first: Path, edition: str) -> dict[Path, Assignment]:
    found = {}
    for path in versions(first):
        with suppress(GraderError, OSError):
            found[path] = Assignment.load(path)
    return {path: each for path, each in found.items() if each.edition == edition}


def _deliver_files(folder: Path, new: Assignment, earlier: list[Assignment]) -> Iterator[str]:
    """A file is replaced only if it is just as earlier checks brought it."""
    for name, content in new.files.items():
        target = folder / name
        there = target.read_bytes() if target.is_file() else None
        if not target.exists() or any(there == old.files.get(name, content) for old in earlier):
            write_atomically(target, content)
        elif there != content:
            yield f"{name} differs from the assignment's, and was kept. Rename it to get that one."
