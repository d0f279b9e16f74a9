"""A results folder as a store that only grows. Each record is a file of its own, written once, so
a folder that is shared through a drive, a sync service or git never has two writers of one file."""

import getpass
import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any

from autograder.classroom import format_1
from autograder.errors import GraderError
from autograder.storage import digest, read_record, write_atomically, write_record

Record = dict[str, Any]  # as read, it has its "id", "kind", "by" and "at"
STAMP = "%Y%m%dT%H%M%S%f"
NAME = re.compile(r"\d{8}T\d{12}-[a-z]+-[0-9a-f]{8}\.json")  # a sync service's copies are not


def file_stem(student: str) -> str:
    """A name that is safe, and distinct, on every file system."""
    safe = re.sub(r"[^\w.-]", "_", student).strip(".")[:50]
    reserved = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*\.json", safe)
    return (
        safe
        if safe == student == student.lower() and safe and not reserved
        else f"{safe}-{digest(student)[:8]}"
    )


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return "unknown"


class Store:
    """Records are filed by handle: the id or name under which a file was handed in."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def settings(self) -> list[Record]:
        """Oldest first."""
        place = self.folder / "settings"
        return format_1.settings(self.folder) + [_read(place / name) for name in _names(place)]

    def listing(self) -> dict[str, tuple[str, ...]]:
        """The names of each handle's records. While they stay the same, so does its score."""
        place = self.folder / "results"
        entries = list(os.scandir(place)) if place.is_dir() else []
        found = {entry.name: _names(entry.path) for entry in entries if entry.is_dir()}
        for stem, version in format_1.listing(self.folder).items():
            found[stem] = (version, *found.get(stem, ()))
        return {stem: names for stem, names in sorted(found.items()) if names}

    def newest_first(self, stem: str, names: Sequence[str], kind: str) -> Iterator[Record]:
        for name in reversed(names):
            if name.startswith(format_1.PREFIX):
                yield from (r for r in format_1.records(self.folder, stem) if r["kind"] == kind)
            elif f"-{kind}-" in name:
                yield _read(self.folder / "results" / stem / name)

    def add(self, handle: str, kind: str, content: Record, by: str = "") -> Record:
        place = self.folder / "results" / file_stem(handle)
        return _add(place, kind, {"student": handle} | content, by)

    def add_setting(self, kind: str, content: Record, by: str = "") -> Record:
        return _add(self.folder / "settings", kind, content, by)

    def keep(self, data: bytes) -> str:
        """Store a file under a name that its content decides."""
        name = sha256(data).hexdigest()[:32] if data else ""
        if name and not (self.folder / "files" / name).exists():
            write_atomically(self.folder / "files" / name, data)
        return name

    def path_of(self, name: str) -> Path:
        path = self.folder / "files" / name
        if not re.fullmatch(r"[0-9a-f]{32}", name) or not path.is_file():
            raise GraderError(f"{path} is missing; if the folder is shared, let it finish syncing")
        return path

    def kept(self, name: str) -> bytes:
        return self.path_of(name).read_bytes() if name else b""


def _names(place: Path | str) -> tuple[str, ...]:
    try:
        return tuple(sorted(filter(NAME.fullmatch, os.listdir(place))))
    except FileNotFoundError:
        return ()


def _read(path: Path) -> Record:
    return read_record(path) | {"id": path.stem}


def _add(place: Path, kind: str, content: Record, by: str) -> Record:
    now = datetime.now(UTC)
    for last in _names(place)[-1:]:  # another marker's clock may be ahead of this one
        then = datetime.strptime(last.partition("-")[0], STAMP).replace(tzinfo=UTC)
        now = max(now, then + timedelta(microseconds=1))
    record = {"kind": kind, "by": by or login_name(), "at": now.isoformat()} | content
    name = f"{now:{STAMP}}-{kind}-{digest(record)[:8]}"
    write_record(place / f"{name}.json", record)
    return record | {"id": name}
