"""A term: a folder with its settings, its roster and its secret."""

import os
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path

from autograder.classroom.late import LatePolicy
from autograder.classroom.records import Store
from autograder.classroom.roster import (
    HEADERS,
    SHARED_IDS,
    Person,
    Roster,
    is_furniture,
    letters,
    read_people,
)
from autograder.classroom.settings import Task, read_settings
from autograder.classroom.sheets import plain, plain_id, read_sheet
from autograder.errors import GraderError
from autograder.seeds import Edition
from autograder.source import Source, load_source
from autograder.storage import digest, read_record, write_record
from autograder.validate import deal_fairly

SETTINGS, ROSTER, SECRET = "course.toml", "roster.csv", "secret"


class Term:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = read_settings(folder / SETTINGS)
        self.people = read_roster(folder / ROSTER)
        self.students = {p.label: p for p in self.people if not has_dropped(p)}
        self._rosters: dict[str, Roster] = {}
        self._policies = {name: self._policy(task) for name, task in self.settings.tasks.items()}
        self.excused = {
            name: {s for text in task.excused for s in self._named(task, "excused", text)}
            for name, task in self.settings.tasks.items()
        }

    @staticmethod
    def folder_around(place: Path) -> Path | None:
        """As the path is written first, since results may be a link to a shared drive."""
        written, real = Path(os.path.abspath(place)), place.resolve()
        for folder in (written, *written.parents, real, *real.parents):
            if (folder / SETTINGS).is_file() and any(
                (folder / n).is_file() for n in (ROSTER, SECRET)
            ):
                return folder.resolve()
        return None

    @staticmethod
    def around(place: Path) -> "Term | None":
        """The term that this path is in, if any."""
        folder = Term.folder_around(place)
        if not folder:
            return None
        return _cached(folder, *((folder / name).read_bytes() for name in (SETTINGS, ROSTER)))

    @cached_property
    def version(self) -> str:
        return digest(self.settings.text, [person.cells for person in self.people])

    def task(self, name: str) -> Task:
        if name not in self.settings.tasks:
            raise GraderError(f"{self.settings.path} has no [assignments.{name}]; add it there")
        return self.settings.tasks[name]

    def own_source(self, task: Task) -> Path | None:
        name = task.source or task.name
        paths = (self.folder / name, self.folder / "sources" / f"{name}.py")
        return next((path for path in paths if path.suffix == ".py" and path.is_file()), None)

    def results(self, name: str) -> Path:
        return self.folder / "results" / name

    def is_graded(self, task: Task) -> bool:
        return bool(Store(self.results(task.name)).settings())

    @cached_property
    def by_deadline(self) -> list[Task]:
        """Those with none come last."""
        tasks = self.settings.tasks.values()
        return sorted(tasks, key=lambda task: self.policy(task).deadline([]) or datetime.max)

    def policy(self, task: Task) -> LatePolicy:
        return self._policies[task.name][0]

    def submitted(self, task: Task) -> dict[str, str]:
        return self._policies[task.name][1]

    def roster(self, task: Task) -> Roster:
        """Everyone, each with their team for this assignment."""
        column = plain(task.teams)
        # A roster without the usual column has no teams yet.
        if column not in ("", "team") and self.people and column not in self.people[0].cells:
            place = ("assignments", task.name, "teams")
            self.settings.refuse(place, f"{ROSTER} has no column {task.teams!r}")
        if column not in self._rosters:
            spelling: dict[str, str] = {}
            teams = [p.cells.get(column, "") if column else "" for p in self.people]
            self._rosters[column] = Roster(
                Person(p.ids, p.name, spelling.setdefault(letters(t), t), p.row, p.cells)
                for p, t in zip(self.people, teams)
            )
        return self._rosters[column]

    def student(self, task: Task, text: str) -> str:
        """The roster's id for any of a student's ids or, for a team's name, one member's."""
        if not (people := self._people_called(task, text)):
            raise GraderError(f"{text!r} is not one student or team in {self.folder / ROSTER}")
        if not (present := [person for person in people if not has_dropped(person)]):
            raise GraderError(f"{text} has dropped, according to {self.folder / ROSTER}")
        return present[0].label

    def _people_called(self, task: Task, text: str) -> list[Person]:
        roster = self.roster(task)
        people = roster.called(text)
        return people if len(people) == 1 else roster.in_team(text)

    def _named(self, task: Task, key: str, text: str) -> list[str]:
        if not (people := self._people_called(task, text)):
            self.settings.refuse(
                ("assignments", task.name, key, text), f"{text!r} is not one student in {ROSTER}"
            )
        return [person.label for person in people]

    def _policy(self, task: Task) -> tuple[LatePolicy, dict[str, str]]:
        self.roster(task)  # so that a wrong column of teams is named at once
        extensions, submitted = (
            {
                plain_id(s): time
                for text, time in times.items()
                for s in self._named(task, key, text)
            }
            for key, times in [("extensions", task.extensions), ("submitted", task.submitted)]
        )
        slip_days = min(task.slip_days, self.settings.slip_days)
        zone = self.settings.zone
        return LatePolicy(
            task.due, task.percent_per_day, extensions, slip_days, zone, True
        ), submitted

    def compile(self, task: Task, path: Path) -> tuple[Source, Edition]:
        """The source in this term's edition, as it was released if it has been."""
        if task.edition == "public":
            return load_source(path), Edition()
        secret = self.folder / SECRET
        if (
            not secret.is_file()
            or len(text := secret.read_text("utf-8-sig", "replace").strip()) < 16
        ):
            raise GraderError(f"{secret} is missing or cut short; restore it from a copy")
        kept = read_record(self._edition_path(task))
        edition = Edition(text, kept.get("deal", 0), kept.get("skips", {}))
        if kept.get("tag", edition.tag) != edition.tag:
            raise GraderError(f"{secret} is not the one with which {task.name} was released")
        return (load_source(path, edition) if kept else deal_fairly(path, edition)), edition

    def keep_edition(self, task: Task, edition: Edition) -> None:
        """From now on, mending a solution or a mistake cannot change anyone's numbers or rows."""
        if edition.secret:
            record = {"tag": edition.tag, "deal": edition.deal, "skips": edition.skips}
            write_record(self._edition_path(task), record)

    def _edition_path(self, task: Task) -> Path:
        return self.folder / "editions" / f"{task.name}.json"


@lru_cache(maxsize=2)
def _cached(folder: Path, *contents: bytes) -> Term:
    return Term(folder)


def outside_its_term(results: Path) -> GraderError:
    return GraderError(
        f"{results} belongs to a term, without whose roster and late policy its scores would be "
        f"wrong; use it as results/NAME beside {SETTINGS} and {ROSTER}, with NAME in {SETTINGS}"
    )


def has_dropped(person: Person) -> bool:
    return plain(person.cells.get("dropped", "")) not in ("", "no", "n", "false", "0")


def read_roster(path: Path) -> list[Person]:
    sheet = read_sheet(path, HEADERS, one_column_will_do=True)
    people = read_people(sheet)
    is_gradebook = sheet.find("SIS Login ID") is not None  # which has rows of its own
    listed = {person.row for person in people}
    for number, row in sheet.body():
        if any(text.strip() for text in row[len(sheet.names) :]):
            raise GraderError(f"{path}, row {number} has more cells than the header")
        if number not in listed and not is_furniture(row) and not is_gradebook:
            raise GraderError(f"{path}, row {number} has no id; fill in its `student` cell")
    require_distinct(people, path)
    return people


def require_distinct(people: list[Person], path: Path) -> None:
    rows: dict[tuple[str, str], int] = {}
    for person in people:
        ids = {kind: person.ids[kind] for kind in SHARED_IDS if kind in person.ids}
        for kind, text in (ids | {"student": person.label}).items():
            if (first := rows.setdefault((kind, plain_id(text)), person.row)) != person.row:
                raise GraderError(f"{path}, row {person.row}: {text} is on row {first} as well")
