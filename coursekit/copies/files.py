"""The files of a copy: which they are, whether one was changed, and how one is written."""

import errno
import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from autograder.storage import replacing
from autograder.submission import joined


def course_files(material: Path) -> list[str]:
    """What students get, by its path in their copy."""
    paths = [*material.glob("notebooks/**/*"), *material.glob("exercises/**/*")]
    names = [path.relative_to(material) for path in paths if path.is_file()]
    return sorted(
        name.as_posix()
        for name in names
        if not name.is_relative_to("exercises/sources")
        and not any(part.startswith((".", "__pycache__")) for part in name.parts)
    )


def bytes_digest(data: bytes) -> str:
    """The same whichever line ends git has given the file."""
    return sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:20]


def content_digest(name: str, data: bytes) -> str:
    """Changes when a person edits the file, and not when a notebook is only run and saved."""
    if name.endswith(".ipynb"):
        with suppress(ValueError, KeyError, TypeError, RecursionError):  # then each byte counts
            cells = [
                (cell["cell_type"], joined(cell["source"]), cell.get("attachments") or None)
                for cell in json.loads(data)["cells"]
            ]
            while cells and cells[-1][1:] == ("", None):  # running the last cell adds one
                cells.pop()
            return bytes_digest(json.dumps(cells, sort_keys=True).encode())
    return bytes_digest(data)


def read(path: Path) -> bytes | None:
    """None for anything but a file that can be read."""
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError:
        return None


def write(path: Path, data: bytes, seen: bytes | None) -> None:
    """Replace a file that still has the bytes `seen` or, for None, make one that is absent."""
    if seen is not None and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    with replacing(path, durable=False) as draft:
        draft.write(data)
        if seen is not None:  # to force new files to disk would only slow the first start
            draft.flush()
            os.fsync(draft.fileno())
        # As late as can be, since JupyterLab or another start may have the folder too.
        is_there, now = path.exists(), read(path)  # in this order, as it may appear in between
        is_as_seen = now is not None and now in (seen, data)
        if path.is_symlink() or (is_there and not is_as_seen):
            raise OSError(errno.EBUSY, "something else was saved there")
