"""Start a term, and fill its roster from a course system's sheet."""

import json
import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from string import Template

from autograder.classroom.clock import zone_named
from autograder.classroom.roster import HEADERS, SHARED_IDS, Person, Roster, read_people
from autograder.classroom.sheets import Sheet, plain, read_sheet, to_csv
from autograder.classroom.term import (
    ROSTER,
    SECRET,
    SETTINGS,
    has_dropped,
    read_roster,
    require_distinct,
)
from autograder.errors import GraderError
from autograder.storage import write_atomically

COLUMNS = ["student", "name", "number", "username", "email", "canvas", "team", "dropped"]
TELLTALES = {
    "blackboard": "Last Access",
    "brightspace": "End-of-Line Indicator",
    "moodle": "Identifier",
    "canvas": "SIS Login ID",
}


@dataclass
class Enrolment:
    added: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # on the roster, and not in the sheet


@dataclass
class Plan:
    """One group of a new term."""

    name: str
    weight: float
    assignments: dict[str, str]  # each one's further settings
    remark: str


def start_term(folder: Path, plans: Sequence[Plan], zone: str | None, sheet: Path | None) -> None:
    for name in (SETTINGS, ROSTER, SECRET):
        if (folder / name).exists():
            raise GraderError(f"{folder / name} already exists; choose another folder")
    if zone:
        zone_named(zone, "--timezone")
    system = _system_of(_read(sheet)[0]) if sheet else ""
    template = (resources.files("autograder") / "templates" / "course.txt").read_text("utf-8")
    text = Template(template).substitute(
        title=json.dumps(folder.resolve().name, ensure_ascii=False),
        timezone=f'timezone = "{zone}"' if zone else '# timezone = "America/New_York"',
        system=f'system = "{system}"' if system else '# system = "canvas"',
        groups="\n".join(
            f"[groups.{plan.name}]  # {plan.remark}\nweight = {plan.weight:g}\ndrop_lowest = 0\n"
            for plan in plans
        ),
        assignments="\n".join(
            f'[assignments.{name}]\ngroup = "{plan.name}"\n{more}\n'.replace("\n\n", "\n")
            for plan in plans
            for name, more in plan.assignments.items()
        ),
    )
    for name in ("downloads", "sheets", "sources"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    with open(os.open(folder / SECRET, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(secrets.token_hex(32) + "\n")
    with (folder / ".gitignore").open("a") as file:
        file.write(f"\n/{SECRET}\n/totals.*\n")
    write_atomically(folder / ROSTER, to_csv([COLUMNS]))
    write_atomically(folder / SETTINGS, text)


def enrol(folder: Path, sheet_path: Path) -> Enrolment:
    """Add the sheet's new students, and fill in empty cells. Nothing is changed or removed."""
    path = folder / ROSTER
    roster = Roster(read_roster(path))
    rows = {p: dict(p.cells) | p.ids for p in roster.people}
    done, present = Enrolment(), set()
    newcomers = Roster(_read(sheet_path)[1])
    for person in newcomers.people:
        same = roster.same_as(person)
        is_unclear = len(same) > 1 or (same and same[0] in present)
        if is_unclear or (same and len(newcomers.same_as(same[0])) > 1):
            raise GraderError(
                f"{sheet_path}, row {person.row}: it is not clear who in {ROSTER} this is; "
                "give both files a column of ids that they share"
            )
        ids = {kind: person.ids[kind] for kind in SHARED_IDS if kind in person.ids}
        # Moodle's participant ids are of one assignment, so with no other id the name must do.
        cells = {
            "student": next(iter(ids.values()), person.name),
            "name": person.name,
            "team": person.team,
        } | ids
        if not same:
            done.added.append(cells["student"])
        row = rows.setdefault(same[0] if same else person, {})
        row |= {name: text for name, text in cells.items() if not row.get(name)}
        present.update(same)
    done.missing = [p.label for p in roster.people if p not in present and not has_dropped(p)]
    _write(path, list(rows.values()), COLUMNS[:6])
    return done


def remember_id(folder: Path, student: str, kind: str, text: str) -> None:
    """Fill in a student's id in a system, unless they have one, or it is someone else's."""
    people = read_roster(folder / ROSTER)
    if not Roster(people).with_id(text, [kind]):
        rows = [
            p.cells | {kind: text} | p.ids if p.label == student else p.cells | p.ids
            for p in people
        ]
        _write(folder / ROSTER, rows, [kind])


def _write(path: Path, rows: list[dict[str, str]], needed: list[str]) -> None:
    sheet = read_sheet(path, HEADERS, one_column_will_do=True)
    header = sheet.names + [name for name in needed if sheet.find(name) is None]
    everyone = [
        Person({kind: row[kind] for kind in SHARED_IDS if row.get(kind)}, row=number)
        for number, row in enumerate(rows, 2)
    ]
    require_distinct(everyone, path)
    table = [[row.get(plain(name), "").removeprefix("'") for name in header] for row in rows]
    write_atomically(path, "\ufeff" + to_csv([header, *table]))  # so that Excel reads it as UTF-8


def _read(path: Path) -> tuple[Sheet, list[Person]]:
    sheet = read_sheet(path, HEADERS, "head the column of ids `student`", one_column_will_do=True)
    people = [person for person in read_people(sheet) if person.name != "Student, Test"]
    if not people:
        raise GraderError(f"{path} lists no student")
    for person in people:
        if not person.name and not person.ids.keys() & set(SHARED_IDS):
            raise GraderError(
                f"{path}, row {person.row} has no name or id; export it without blind marking"
            )
    require_distinct(people, path)
    return sheet, people


def _system_of(sheet: Sheet) -> str:
    return next((name for name, header in TELLTALES.items() if sheet.find(header) is not None), "")
