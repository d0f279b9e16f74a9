"""Files that are either whole or absent, and that say which format they are in."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO

from autograder.errors import GraderError

FORMAT = 2  # of checks files, a class's records and progress records


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the path's place once whole. What can be rebuilt need not be durable."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes, durable: bool = True) -> None:
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    if not path.is_file() or path.read_bytes() != data:
        with replacing(path, durable) as file:
            file.write(data)


def to_json(record: dict[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **record})


def from_json(data: bytes, path: Path) -> dict[str, Any]:
    try:
        record = json.loads(data)
        version = int(record.pop("format"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise GraderError(f"{path} is damaged; restore it from a copy, or delete it") from None
    if version > FORMAT:
        raise GraderError(
            f"{path} is in format {version}, from a later version; upgrade to read it"
        )
    return record


def write_record(path: Path, record: dict[str, Any]) -> None:
    write_atomically(path, to_json(record))


def read_record(path: Path) -> dict[str, Any]:
    """The record in a file, or an empty one if there is no file."""
    return from_json(path.read_bytes(), path) if path.exists() else {}


def digest(*parts: Any) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:20]
