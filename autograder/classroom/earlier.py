"""Recognise one student's file, folder or zip that is passed without the rest of its download."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autograder.classroom.entries import Entry, stem_of
from autograder.classroom.lms import system_of
from autograder.errors import GraderError

MOST_DEPTH = 3  # of a file below its student's folder


class Earlier:
    """`files` maps the paths of earlier attempts to their students. `told` is --student."""

    def __init__(
        self, files: Mapping[str, str] | None = None, told: str = "", has_roster: bool = False
    ) -> None:
        self.told, self.has_roster = told, has_roster
        self.files = files or {}
        self.students = set(self.files.values())
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.downloads = set()  # the folders that held a folder for each student
        self.foldered = set()
        for label, student in self.files.items():
            *folders, name = label.split("/")
            self.by_name[name].add(student)
            for parent, folder in zip(["", *folders], folders):
                if stem_of(folder) == student:
                    self.downloads.add(parent)
                    self.foldered.add(student)

    def in_place(self, path: Path, entries: list[Entry]) -> list[Entry]:
        """With the folder above them that a course system named, if there is one."""
        above = path.resolve().parts[-1 - MOST_DEPTH : -1]
        for start, folder in enumerate(above):
            if system_of(folder)[0] in ("moodle", "brightspace"):
                return [replace(entry, parts=(*above[start:], *entry.parts)) for entry in entries]
        return entries

    def owner_of(self, path: Path, entries: list[Entry], assignment: str) -> str:
        """Whose these files are, if they are one student's and their own name does not say."""
        notebooks = [entry for entry in entries if entry.is_notebook]
        if len(notebooks) != 1 or len(notebooks[0].parts) > 2:
            return ""
        name = notebooks[0].parts[-1]
        place = path.resolve()
        folders = [
            stem_of(part)
            for part in (place.parent if len(notebooks[0].parts) == 1 else place).parts
        ]
        is_generic = stem_of(name) == assignment or len(self.by_name[name]) > 1
        if notebooks[0].label in self.files and len(notebooks[0].parts) == 2:
            return self.files[notebooks[0].label]
        if stem_of(name) in self.students and not is_generic:
            return ""
        for parent, folder in reversed(list(zip(folders, folders[1:]))[-MOST_DEPTH:]):
            if folder in self.foldered or parent in self.downloads:
                return folder
        if not is_generic:
            return next(iter(self.by_name[name]), "") if len(notebooks[0].parts) == 1 else ""
        is_another = len(notebooks[0].parts) == 2
        if self.has_roster or (
            is_another and self.by_name[name] and notebooks[0].parts[0] not in self.downloads
        ):
            return folders[-1]
        if self.students - {stem_of(name)}:
            raise GraderError(f"The name of {path} does not say whose it is; add --student ID")
        return ""
