"""A compiled assignment: its keys and its starter notebook, as plain data."""

import base64
import json
import lzma
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from autograder.cells import Cell
from autograder.errors import GraderError
from autograder.keys import Key, WrittenKey, key_from
from autograder.storage import digest, from_json, to_json, write_atomically
from autograder.values import same_but_for_rounding


@dataclass
class Assignment:
    name: str
    title: str
    keys: list[Key]
    starter: list[Cell]
    files: dict[str, bytes] = field(default_factory=dict)  # handed out beside the notebook
    limits: dict[str, Any] = field(default_factory=dict)  # those of `Limits` that the source sets
    edition: str = ""  # the tag of the term that it was compiled for
    practice: list[Key] = field(default_factory=list)  # for `check` alone, and worth nothing
    sealed: bool = False  # `check` confirms only the form of an answer
    formerly: dict[str, Any] = field(default_factory=dict)  # the hand-out that it was imported from
    blind: list[str] = field(default_factory=list)  # the questions that are sealed one by one
    tables: dict[str, str] = field(default_factory=dict)  # the raw data, as CSV

    def is_sealed(self, key: Key) -> bool:
        return self.sealed or key.name in self.blind

    @property
    def automatic(self) -> list[Key]:
        return [key for key in self.keys if key.answer]

    @property
    def written(self) -> list[WrittenKey]:
        return [key for key in self.keys if isinstance(key, WrittenKey)]

    def with_practice(self) -> Self:
        """With its practice questions among the others."""
        return replace(self, keys=self.keys + self.practice, practice=[])

    def released(self) -> Self:
        keys = [key.sealed() if self.is_sealed(key) else key.released() for key in self.keys]
        return replace(self, keys=keys, practice=[key.released() for key in self.practice])

    def fingerprint(self) -> str:
        """Changes when anything changes that an automatic mark depends on."""
        code = [text for kind, text in self.starter if kind == "code"]
        keys = [vars(key) for key in self.automatic]
        return digest(keys, code, self._files_as_text(), *self.blind, *self.tables.values())

    def to_bytes(self, preset: int = 6) -> bytes:
        return lzma.compress(self._json().encode(), preset=preset)

    def save(self, path: Path) -> None:
        """A file that says the same stays as it is, though another machine rounded differently."""
        with suppress(GraderError, KeyError, TypeError):  # none is there, or none that can be read
            if same_but_for_rounding(json.loads(self.load(path)._json()), json.loads(self._json())):
                return
        write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.from_bytes(path.read_bytes(), path)
        except FileNotFoundError:
            raise GraderError(f"{path.name} is missing; keep it in the notebook's folder") from None

    @classmethod
    def from_bytes(cls, data: bytes, path: Path) -> Self:
        try:
            record = from_json(lzma.decompress(data), path)
        except lzma.LZMAError:
            raise GraderError(f"{path} is damaged; fetch a new copy of it") from None
        return cls(
            record["name"],
            record["title"],
            [key_from(key) for key in record["keys"]],
            [(kind, text) for kind, text in record["starter"]],
            {name: base64.b64decode(text) for name, text in record["files"].items()},
            record.get("limits", {}),
            record.get("edition", ""),
            [key_from(key) for key in record.get("practice", [])],
            record.get("sealed", False),
            record.get("formerly", {}),
            record.get("blind", []),
            record.get("tables", {}),
        )

    def _json(self) -> str:
        keys = {part: [key.record() for key in vars(self)[part]] for part in ("keys", "practice")}
        return to_json(vars(self) | keys | {"files": self._files_as_text()})

    def _files_as_text(self) -> dict[str, str]:
        return {name: base64.b64encode(data).decode() for name, data in self.files.items()}
