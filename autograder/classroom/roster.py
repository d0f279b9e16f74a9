"""The people in a roster or a course system's sheet, and who among them handed a file in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from autograder.classroom.lms import ANONYMOUS
from autograder.classroom.sheets import Sheet, cell, plain, plain_id

# The roster's own column for each kind of id, and then the course systems' headers for it.
ID_HEADERS = {
    "student": ["student"],
    "number": [
        "number",
        "SIS User ID",
        "ID number",
        "OrgDefinedId",
        "Org Defined ID",
        "Student ID",
        "Student number",
    ],
    "username": ["username", "SIS Login ID", "login"],
    "email": ["email", "Email address", "E-mail"],
    "canvas": ["canvas"],
    "brightspace": ["brightspace"],
    "moodle": ["Identifier"],  # of one assignment only, so never in a roster
}
HEADERS = ["ID", *(header for headers in ID_HEADERS.values() for header in headers)]
SHARED_IDS = ("student", "number", "username", "email", "canvas")
SUMMARIES = ("total", "totals", "sum", "count", "average", "mean")
LEAST_ID = 5  # characters, for an id inside a longer name: hw_7 is not student 7


@dataclass(eq=False)
class Person:
    ids: dict[str, str]
    name: str = ""
    team: str = ""
    row: int = 0
    cells: dict[str, str] = field(default_factory=dict)  # by plain header

    @property
    def label(self) -> str:
        return next(iter(self.ids.values()), self.name)


class Sender(NamedTuple):
    """What a download says of who handed a file in."""

    id: str
    system: str = ""
    name: str = ""
    aliases: tuple[str, ...] = ()


class Match(NamedTuple):
    people: list[Person]
    team: str = ""  # they handed in together; otherwise more than one is a doubt
    by_name: bool = False


def read_people(sheet: Sheet, headers: Mapping[str, str] | None = None) -> list[Person]:
    """`headers` names the columns of a sheet in another language, by kind of id or "team"."""

    def first(*names: str) -> int | None:
        return next((n for name in names if (n := sheet.find(name)) is not None), None)

    columns = {kind: first(*names) for kind, names in ID_HEADERS.items()}
    names = [first("name", "Full name", "Student name")]
    if first("ID") is not None and first("Student", "LastName") is not None:  # Canvas's gradebook
        names = [first("Student")] if names == [None] else names
        columns |= {"student": None, "canvas": first("ID")}
    elif columns["number"] is None:
        columns["number"] = first("ID")
    if names == [None]:
        names = [first("First name", "FirstName"), first("Last name", "LastName", "Surname")]
    given = {kind: sheet.column(header) for kind, header in (headers or {}).items()}
    team = given.pop("team", first("team", "Group"))
    if "moodle" in given and names == [None, None]:  # in every language the name comes next
        names = [given["moodle"] + 1]
    columns = dict(given) or columns
    people = []
    for number, row in sheet.body():
        ids = {kind: sheet.id_at(number, column) for kind, column in columns.items()}
        ids = {kind: text for kind, text in ids.items() if re.search(r"\w", text)}
        name = " ".join(" ".join(cell(row, column) for column in names).split())
        if any(ids.values()) and not is_furniture(row):
            cells = {plain(header): cell(row, n) for n, header in enumerate(sheet.names)}
            name = name if re.search(r"[^\W\d]", name) else ""
            people.append(Person(ids, name.removeprefix("'"), cell(row, team), number, cells))
    return people


def is_furniture(row: list[str]) -> bool:
    """Canvas's row of points, a spreadsheet's row of totals, or a rule."""
    texts = [plain(text) for text in row]
    is_rule = (
        bool(texts[0])
        and not re.search(r"\w", texts[0])
        and not any(map(str.isdigit, "".join(texts)))
    )
    return "points possible" in texts or texts[0].rstrip(":") in SUMMARIES or is_rule


def participant_id(text: str) -> str:
    """Moodle puts a word in the site's language before the id."""
    found = re.fullmatch(r"\D+?\s*(\d+)", text)
    return plain_id(found[1] if found else text)


@lru_cache(maxsize=20_000)
def words(name: str) -> tuple[str, ...]:
    """A name without what a file's name loses or a sheet reorders."""
    return tuple(sorted(re.sub(r"[\s,_]+", " ", re.sub(r"[^\w\s,]", "", plain(name))).split()))


@lru_cache(maxsize=20_000)
def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", plain(name))


class Roster:
    def __init__(self, people: Iterable[Person]) -> None:
        self.people = list(people)
        self.kinds = {kind for person in self.people for kind in person.ids}
        self.has_teams = any(person.team for person in self.people)
        self._index: dict[tuple[str, object], list[Person]] = defaultdict(list)
        for person in self.people:
            for kind, text in person.ids.items():
                for key in {plain_id(text), *([participant_id(text)] if kind == "moodle" else [])}:
                    self._index[kind, key].append(person)
            self._index["name", words(person.name)].append(person)
            self._index["team", letters(person.team)].append(person)

    def with_id(self, text: str, kinds: Iterable[str] = ID_HEADERS) -> list[Person]:
        found = (self._index.get((kind, plain_id(text)), []) for kind in kinds)
        return list(dict.fromkeys(person for people in found for person in people))

    def called(self, text: str) -> list[Person]:
        """By the roster's own id or, failing that, any other."""
        return self.with_id(text, ["student"]) or self.with_id(text)

    def named(self, name: str) -> list[Person]:
        return self._index.get(("name", words(name)), []) if words(name) else []

    def in_team(self, name: str) -> list[Person]:
        return self._index.get(("team", letters(name)), []) if letters(name) else []

    def same_as(self, person: Person) -> list[Person]:
        """The rows here for someone in another list. Names count only if no ids can be compared."""
        found = [p for k in SHARED_IDS if k in person.ids for p in self.with_id(person.ids[k], [k])]
        # A roster's own id may be of any kind, and so may that of a column named by hand.
        if not found and "student" in person.ids:
            found = self.with_id(person.ids["student"], set(SHARED_IDS) - set(person.ids))
        if not found:
            own = [text for kind, text in person.ids.items() if kind in SHARED_IDS]
            found = [each for text in own for each in self.with_id(text, ["student"])]
            found = [
                each for each in found if not each.ids.keys() & person.ids.keys() - {"student"}
            ]
        if not found and not self.kinds & person.ids.keys() & set(SHARED_IDS[1:]):
            found = self.named(person.name)
        return list(dict.fromkeys(found))

    def identify(self, sender: Sender) -> Match:
        if sender.name == ANONYMOUS:  # its id may happen to be someone's number
            return Match(self.with_id(sender.id, ["student"] if "canvas" not in self.kinds else []))
        if sender.system == "moodle" and "moodle" in self.kinds:
            return self._participant(sender)
        if sender.system in self.kinds and (found := self.with_id(sender.id, [sender.system])):
            return Match(found)
        if sender.system in ("moodle", "brightspace"):  # their ids are in no gradebook
            if team := self.in_team(sender.name):
                return Match(team, team[0].team)
            if found := self._inside(sender.name):
                return Match(found)
            return Match(
                [p for p in self.named(sender.name) if sender.system not in p.ids], by_name=True
            )
        if sender.system in self.kinds:
            return Match([])
        if sender.system == "blackboard":
            kinds = ["username"] if "username" in self.kinds else ID_HEADERS
            if found := [
                p for text in (sender.id, *sender.aliases) for p in self.with_id(text, kinds)
            ]:
                return Match(found)
        if found := self.with_id(sender.id):
            return Match(found)
        if team := self.in_team(sender.id):
            return Match(team, team[0].team)
        if sender.system:
            return Match([])
        if found := self._inside(sender.id):
            return Match(found)
        return Match(self.named(sender.id), by_name=True)

    def _participant(self, sender: Sender) -> Match:
        """A folder's number is a group's or a participant's, so its name must agree as well."""
        for person in self.with_id(sender.id, ["moodle"]):
            # Up to Moodle 4.0, each member has a copy of the group's work.
            if letters(person.team) and letters(sender.name) == letters(person.team + person.name):
                return Match(self.in_team(person.team), person.team)
            is_blind = letters(person.ids["moodle"]) == letters(sender.name) + sender.id
            fewer, more = sorted((set(words(sender.name)), set(words(person.name))), key=len)
            is_same = letters(sender.name) == letters(person.name) or fewer == more
            agrees = is_same or (len(fewer) > 1 and fewer < more)  # as with a middle name
            if agrees or is_blind or not (person.name or person.team):
                return Match([person])
        team = self.in_team(sender.name)
        return Match(team, team[0].team if team else "")

    def _inside(self, name: str) -> list[Person]:
        """Those whose id is a run of the name's pieces, as in hw3_student-01_final."""
        pieces = list(re.finditer(r"[^\W_]+", name))[:30]
        runs = {name[a.start() : b.end()] for n, a in enumerate(pieces) for b in pieces[n:]}
        ids = sorted(
            run for run in runs if len(plain_id(run)) >= LEAST_ID and re.search(r"\d|@", run)
        )
        return list(dict.fromkeys(p for text in ids for p in self.with_id(text, SHARED_IDS)))
