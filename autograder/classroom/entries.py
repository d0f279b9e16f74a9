"""The files in folders and zips, listed without reading them. Nothing is ever unpacked to disk."""

import io
import os
import re
import threading
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path, PureWindowsPath
from typing import IO, NoReturn

from autograder.errors import GraderError
from autograder.submission import MAX_NOTEBOOK_BYTES, Unreadable

MAX_INNER_ZIP_BYTES = 100 * 1024**2
MAX_ZIP_ENTRIES = 20_000
MAX_ZIP_DEPTH = 2  # a student's zip inside the download
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
Read = Callable[..., bytes]  # takes the most bytes allowed
Opener = Callable[[], Path | IO[bytes]]
_ZIPS = threading.RLock()


@dataclass(frozen=True)
class Entry:
    """A file. A zip counts as a folder, so `parts` runs through it."""

    parts: tuple[str, ...]
    read: Read
    modified: str = ""
    size: int = 0
    refused: bool = False  # a zip or link in place of a submission; `read` says why not
    zipped: bool = False
    place: str = ""  # on this machine, if it is not zipped

    @property
    def label(self) -> str:
        return "/".join(self.parts)

    @property
    def is_notebook(self) -> bool:
        # A browser may add to the name of a notebook that it saves.
        return self.refused or self.parts[-1].lower().endswith(
            (".ipynb", ".ipynb.json", ".ipynb.txt")
        )


def stem_of(name: str) -> str:
    return re.sub(r"\.(ipynb(\.json|\.txt)?|zip)$", "", name, flags=re.IGNORECASE)


def list_entries(path: Path, skip: Sequence[Path] = (), any_file: bool = False) -> list[Entry]:
    """Everything in one path from the command line, under that path's name."""
    if not path.exists():
        raise GraderError(f"{path} does not exist")
    name = _name(path.resolve().name if path.is_dir() else path.name)
    if path.is_dir():
        return list(_in_folder(path, (name,), {folder.resolve() for folder in skip}))
    entries = list(_on_disk(path, (name,)))
    if path.suffix.lower() != ".zip" and not entries[0].is_notebook and not any_file:
        raise GraderError(f"{path} is not a notebook (.ipynb), a zip or a folder")
    return entries


def entries_beside(folder: Path, skip: Sequence[Path] = ()) -> dict[str, Entry]:
    """The files in a folder and two levels below, by their paths from there."""
    found: dict[str, Entry] = {}
    skipped = {path.resolve() for path in skip}
    for place, folders, names in os.walk(folder):
        inside = Path(place).relative_to(folder).parts
        folders[:] = [name for name in folders if len(inside) < 2 and not _is_clutter(name)]
        if (
            ("pyvenv.cfg" in names and inside)
            or Path(place) in skipped
            or len(found) > MAX_ZIP_ENTRIES
        ):
            folders.clear()
            continue
        for path in (Path(place, name) for name in names if not _is_clutter(name)):
            if path.is_file() and not path.is_symlink() and path not in skipped:
                found["/".join((*inside, path.name))] = _file(path, (*inside, path.name))
    return found


def _in_folder(folder: Path, parts: tuple[str, ...], skip: set[Path]) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        here = (*parts, _name(path.name))
        if _is_clutter(path.name) or path.resolve() in skip:
            continue
        if path.is_symlink():  # it could point at the solutions
            if path.is_dir() or path.suffix.lower() in (".ipynb", ".zip"):
                yield _refusal(here, "refused", "it is a link, not a file")
        elif path.is_dir():
            if not (path / "pyvenv.cfg").exists():
                yield from _in_folder(path, here, skip)
        elif path.is_file():
            yield from _on_disk(path, here)


def _on_disk(path: Path, parts: tuple[str, ...]) -> Iterator[Entry]:
    if path.suffix.lower() == ".zip":
        yield from _in_zip(lambda: path, parts, depth=1)
    else:
        yield _file(path, parts)


def _file(path: Path, parts: tuple[str, ...]) -> Entry:
    def read(limit: int = MAX_NOTEBOOK_BYTES) -> bytes:
        try:
            _check_size(path.stat().st_size, limit)
            return path.read_bytes()
        except OSError as error:
            raise Unreadable("unreadable", f"it cannot be read: {error.strerror}") from None

    facts = path.stat()
    modified = datetime.fromtimestamp(facts.st_mtime).isoformat()
    return Entry(parts, read, modified, facts.st_size, place=os.path.abspath(path))


def _in_zip(open_file: Opener, parts: tuple[str, ...], depth: int) -> Iterator[Entry]:
    try:
        if depth > MAX_ZIP_DEPTH:
            raise Unreadable("refused", "it is a zip inside a zip inside a zip")
        with _ZIPS:
            members = [member for member in _archive(open_file).infolist() if not member.is_dir()]
        if len(members) > MAX_ZIP_ENTRIES:
            raise Unreadable("too_large", f"the zip has over {MAX_ZIP_ENTRIES:,} files")
    except Unreadable as refusal:
        yield _refusal(parts, refusal.status, str(refusal))
        return
    except ZIP_FAULTS as error:
        yield _refusal(parts, "unreadable", f"the zip is damaged ({error})")
        return
    for member in members:
        path = PureWindowsPath(_member_name(member))  # it reads both kinds of slash
        inside = [part for part in path.parts if part not in ("..", path.anchor)]
        if not inside or any(map(_is_clutter, inside)):
            continue
        here, read = (*parts, *inside), partial(_read_member, open_file, member)
        if path.anchor or ".." in path.parts:
            yield _refusal(here, "refused", "its path leads outside the zip")
        elif path.suffix.lower() == ".zip":
            yield from _in_zip(partial(_in_memory, read), here, depth + 1)
        else:
            modified = "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*member.date_time)
            yield Entry(here, read, modified, member.file_size, zipped=True)


@lru_cache(maxsize=4)
def _archive(open_file: Opener) -> zipfile.ZipFile:
    """Kept open, since reading a zip's index again for each member takes quadratic time."""
    return zipfile.ZipFile(open_file())


def _in_memory(read: Read) -> IO[bytes]:
    return io.BytesIO(read(MAX_INNER_ZIP_BYTES))


def _read_member(
    open_file: Opener, member: zipfile.ZipInfo, limit: int = MAX_NOTEBOOK_BYTES
) -> bytes:
    _check_size(member.file_size, limit)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python inflates the other methods without a bound.
        raise Unreadable("refused", "it is zipped by an unusual method; unpack it first")
    try:
        with _ZIPS, _archive(open_file).open(member) as content:
            return content.read(limit + 1)
    except ZIP_FAULTS as error:
        raise Unreadable("unreadable", f"it cannot be unzipped ({error})") from None


def _member_name(member: zipfile.ZipInfo) -> str:
    """Names that differ stay different, whichever code page they are in."""
    name = member.filename
    if not member.flag_bits & 0x800:
        try:  # macOS and many servers write UTF-8 names without setting the flag that says so
            name = name.encode("cp437").decode("utf-8")
        except UnicodeError:  # in GBK and Shift JIS, a letter may end in a backslash's byte
            name = re.sub(r"(?<=[^\0-\x7f])\\", "%5C", name) if "/" in name else name
    return _name(name)


def _name(name: str) -> str:
    escaped = re.sub(r"[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", name)
    return unicodedata.normalize("NFC", escaped)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "__MACOSX", "__pycache__")) or name in ("Thumbs.db", "desktop.ini")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(
            "too_large", f"it is {size / 1024**2:,.0f} MB, over the limit of {limit // 1024**2} MB"
        )


def _refusal(parts: tuple[str, ...], status: str, reason: str) -> Entry:
    def read(limit: int = 0) -> NoReturn:
        raise Unreadable(status, reason)

    return Entry(parts, read, refused=True)
