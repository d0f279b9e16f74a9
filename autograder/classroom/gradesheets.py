"""Each course system's sheet of grades: its people, the column to fill in, and its maximum."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.classroom.roster import Roster, letters, read_people
from autograder.classroom.sheets import Sheet, cell, plain, read_sheet
from autograder.errors import GraderError

ID_COLUMNS = {
    "canvas": ["ID", "SIS User ID", "SIS Login ID"],
    "moodle": ["Identifier", "ID number", "Username", "Email address"],
    "brightspace": ["OrgDefinedId", "Username"],
    "blackboard": ["Username"],
}
# The header of any graded item, in lower case. An unknown header would create a new one.
ITEMS = {
    "canvas": re.compile(r"(?P<title>.*) \(\d+\)"),
    "brightspace": re.compile(
        r"(?P<title>.*?) ?(?:(?P<points>points grade)|scheme symbol|grade symbol|text grade|"
        r"weighted grade|numerator|denominator)(?: <(?:.*?maxpoints: ?(?P<max>[\d.,]+))?.*>)?"
    ),
    "blackboard": re.compile(
        r"(?P<title>.*?) ?(?:\[total pts: (?:(?P<max>[\d.,]+) (?P<points>score))?.*\] ?)?\|\d+"
    ),
}
NO_GRADE = ("", "-", "needs grading", "in progress")


@dataclass
class Columns:
    """Headers that the instructor gave."""

    grade: str | None = None
    ids: str | None = None
    maximum: str | None = None
    group: str | None = None
    titles: Sequence[str] = field(default_factory=list)  # by which the assignment may go


@dataclass
class GradeSheet:
    sheet: Sheet
    people: Roster
    target: int
    maximum: float | None
    kept: list[int]  # another item's column would put its stale grades back
    decimal: str

    def to_bytes(self) -> bytes:
        return self.sheet.to_bytes(self.kept)


def read_participants(path: Path, system: str, columns: Columns) -> tuple[Sheet, Roster]:
    wanted = [columns.ids] if columns.ids else ID_COLUMNS[system]
    sheet = read_sheet(
        path, wanted, f"is it {system.title()}'s? Name the students' ids with --id-column"
    )
    is_participant = system == "moodle" and plain(columns.ids or "") not in map(
        plain, ID_COLUMNS[system][1:]
    )
    headers = {"moodle" if is_participant else "student": columns.ids, "team": columns.group}
    people = read_people(sheet, {kind: name for kind, name in headers.items() if name})
    return sheet, Roster(people)


def read_grade_sheet(path: Path, system: str, columns: Columns) -> GradeSheet:
    sheet, people = read_participants(path, system, columns)
    rows = [sheet.rows[person.row - 1] for person in people.people]
    matches = [ITEMS[system].fullmatch(plain(n)) if system in ITEMS else None for n in sheet.names]
    items = {index: found for index, found in enumerate(matches) if found}
    if system == "moodle":
        _refuse_scale(sheet, rows)
        target = sheet.column(columns.grade or "Grade", "name the grades' column with --column")
        limit = sheet.column(columns.maximum) if columns.maximum else sheet.find("Maximum Grade")
        maxima = [cell(row, limit) for row in rows]
    else:
        target = _item_column(sheet, system, items, rows, columns)
        # Canvas has the points in a row above the students, where it may also say how they post.
        first = min((person.row for person in people.people), default=0)
        points = [
            row
            for number, row in sheet.body()
            if "points possible" in map(plain, row)
            or (system == "canvas" and number < first and number_in(cell(row, target)))
        ]
        rows += points
        stated = items[target].groupdict().get("max") if target in items else None
        maxima = [cell(row, target) for row in points] + [stated or ""]
    numbers = maxima + [cell(row, index) for row in rows for index in {target, *items}]
    has_commas = any(re.fullmatch(r"\d+,\d\d?", text) for text in numbers)
    kept = [index for index in range(len(sheet.names)) if index == target or index not in items]
    if system == "canvas" and sheet.separator not in ",;":  # it takes no other
        sheet = replace(sheet, separator=",", encoding="utf-8")
    return GradeSheet(sheet, people, target, _maximum(sheet, maxima), kept, ".,"[has_commas])


def _item_column(
    sheet: Sheet,
    system: str,
    items: dict[int, re.Match[str]],
    rows: list[list[str]],
    columns: Columns,
) -> int:
    takes_points = {n for n, found in items.items() if found.groupdict().get("points", True)}
    exact = sheet.find(columns.grade) if columns.grade else None
    titles = {
        letters(title) for title in ([columns.grade] if columns.grade else columns.titles)
    } - {""}
    named = [
        n for n, found in items.items() if {letters(found["title"]), letters(found[0])} & titles
    ]
    named = [exact] if exact is not None else [n for n in named if n in takes_points] or named
    if not named and not columns.grade and len(takes_points) == 1:
        (only,) = takes_points
        if any(plain(cell(row, only)) not in (*NO_GRADE, "ex") for row in rows):
            raise GraderError(
                f"{sheet.path} has only {sheet.names[only]!r}, which has grades in it already; "
                "if it is this assignment, say so with --column"
            )
        return only
    if len(named) != 1:
        choices = ", ".join(repr(sheet.names[n]) for n in sorted(takes_points))
        choices = (
            choices or f"none that takes points; create it in {system.title()} and export again"
        )
        raise GraderError(
            f"Say with --column which assignment to fill in; {sheet.path} has {choices}"
        )
    if named[0] in items.keys() - takes_points:
        raise GraderError(
            f"{sheet.names[named[0]]!r} in {sheet.path} is calculated, or is not shown as points; "
            "set it to show points, and export again"
        )
    return named[0]


def _refuse_scale(sheet: Sheet, rows: list[list[str]]) -> None:
    """In any language, a scale's items stand one to a line, the same in every row."""
    for index, name in enumerate(sheet.names):
        texts = {cell(row, index) for row in rows}
        if plain(name) == "scale" or (len(rows) > 1 and len(texts) == 1 and "\n" in min(texts)):
            items = ", ".join(max(texts, default="").splitlines())
            raise GraderError(
                f"{sheet.path} is graded on a scale ({items[:80]}), not in points; in Moodle, set "
                "the grade's type to Point and download the worksheet again"
            )


def _maximum(sheet: Sheet, texts: list[str]) -> float | None:
    maxima = {number_in(text) for text in texts if text}
    if len(maxima) > 1 or None in maxima:
        shown = ", ".join(map(repr, sorted({text for text in texts if text})[:4]))
        raise GraderError(f"{sheet.path} does not give one number as the maximum grade: {shown}")
    return maxima.pop() if maxima else None


def number_in(text: str) -> float | None:
    """None if it is no number, or could be two, as 1,234 could."""
    found = re.fullmatch(r"\d+([.,](\d\d?|\d{4,}|000))?", plain(text).strip("'"))
    return float(found[0].replace(",", ".")) if found else None
