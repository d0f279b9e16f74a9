"""What a copy has been given. Whatever is not on record is taken for the student's work."""

import json
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from autograder import GraderError
from autograder.storage import read_record, write_record
from coursekit.copies.files import content_digest, course_files

RECORD = ".copied.json"
RELEASED = Path(__file__).with_name("released.json")


@dataclass
class Record:
    version: str = "0"  # of the install that last updated this copy
    from_term: bool = False  # whether that was a term's wheel
    installs: list[str] = field(default_factory=list)  # a digest of each one's material, in order
    given: dict[str, list[str]] = field(default_factory=dict)  # each file's content digests
    latest: dict[str, str] = field(default_factory=dict)  # each file's last version

    @classmethod
    def load(cls, folder: Path) -> Self:
        """An empty one, if it is lost or damaged."""
        with suppress(GraderError, OSError, KeyError, TypeError, AttributeError, RecursionError):
            stored = read_record(folder / RECORD)
            return cls(
                str(stored["version"]),
                bool(stored["from_term"]),
                list(map(str, stored["installs"])),
                {name: list(map(str, digests)) for name, digests in stored["given"].items()},
                {name: str(digest) for name, digest in stored["latest"].items()},
            )
        return cls()

    def save(self, folder: Path) -> None:
        write_record(folder / RECORD, asdict(self))

    def is_after(self, version: str, from_term: bool, install: str) -> bool:
        """Whether to update from this install would be to go back."""
        if from_term != self.from_term:  # a term's wheel rules, whichever version it was built by
            return self.from_term
        # A term's wheels share a version, so one is older if the copy has moved on from it.
        return _numbers(self.version) > _numbers(version) or install in self.installs[:-1]

    def add(self, name: str, digest: str) -> None:
        self.given[name] = sorted({*self.given.get(name, []), digest})


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version.partition("+")[0])[:3]]


def released_digests() -> dict[str, list[str]]:
    """Each file's content in each release, by which it is known in a copy that has no record."""
    return json.loads(RELEASED.read_text("utf-8"))


def record_release(material: Path) -> None:
    digests = released_digests()
    for name in course_files(material):
        digest = content_digest(name, (material / name).read_bytes())
        digests[name] = sorted({*digests.get(name, []), digest})
    lines = (f" {json.dumps(name)}: {json.dumps(digests[name])}" for name in sorted(digests))
    RELEASED.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
