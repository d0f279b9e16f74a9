"""Fill in one column of the instructor's own Canvas gradebook or Moodle worksheet."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from autograder.classroom.gradebook import Gradebook, Standing
from autograder.classroom.sheets import Sheet, cell, plain, plain_id, read_sheet
from autograder.errors import GraderError
from autograder.storage import write_atomically

# The first is the id in the system's file names. The others serve files named some other way.
ID_COLUMNS = {
    "canvas": ["ID", "SIS User ID", "SIS Login ID"],
    "moodle": ["Identifier", "ID number", "Username", "Email address"],
}
CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
Row = list[str]


@dataclass
class Export:
    column: str
    filled: list[str] = field(default_factory=list)
    maximum: float | None = None  # the sheet's, if it states one
    scaled: bool = False
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def export_grades(
    book: Gradebook,
    system: Literal["canvas", "moodle"],
    sheet_path: Path,
    out: Path,
    *,
    column: str | None = None,
    id_column: str | None = None,
    max_column: str | None = None,
    scale: bool = True,
) -> Export:
    if out.resolve() == sheet_path.resolve():
        raise GraderError(f"--out would overwrite {sheet_path}; choose another name")
    id_names = [id_column] if id_column else ID_COLUMNS[system]
    sheet = read_sheet(sheet_path, id_names, "name the students' ids with --id-column")
    if system == "canvas":
        target = _canvas_column(sheet, book, column)
        maxima = [cell(row, target) for _, row in sheet.body() if _is_points_row(row)]
    else:
        target = sheet.column(column or "Grade", "name the grades' column with --column")
        limit = sheet.column(max_column) if max_column else sheet.find("Maximum Grade")
        maxima = [cell(row, limit) for _, row in sheet.body()]
    maximum = _maximum(sheet, maxima)
    factor = maximum / book.max_score if scale and maximum else 1.0
    export = Export(sheet.names[target], maximum=maximum, scaled=factor != 1)
    commas = any(re.fullmatch(r"\d+,\d\d?", text.strip()) for row in sheet.rows for text in row)

    indexes = [_index(sheet, name, system == "moodle" and name == id_names[0]) for name in id_names]
    claims: dict[int, list[Standing]] = defaultdict(list)
    for standing in map(book.standing, book.results()):
        key = plain_id(standing.student)
        numbers = next((index[key] for index in indexes if key in index), [])
        if len(numbers) == 1:
            claims[numbers[0]].append(standing)
        else:
            problem = "On several rows of the sheet" if numbers else "Not in the sheet"
            export.remarks[f"{problem}, so not exported"].append(standing.student)
    for number, row in sheet.body():
        standings = claims.get(number, [])
        if len(standings) == 1:
            _fill(row, target, standings[0], factor, commas, export)
        elif standings:
            export.remarks["Match the same row, so not exported"] += [s.student for s in standings]
        elif any(student := [cell(row, sheet.find(name)) for name in id_names]):
            export.remarks["In the sheet, with no submission"].append(next(filter(None, student)))
    if not claims:
        raise GraderError(
            f"No student in {book.folder} is in {sheet_path}; "
            "name the column of their ids with --id-column"
        )
    write_atomically(out, sheet.to_bytes())
    return export


def _fill(
    row: Row, target: int, standing: Standing, factor: float, commas: bool, export: Export
) -> None:
    earlier, student = cell(row, target), standing.student
    if plain(earlier) == "ex":
        export.remarks["Excused, so left as it was"].append(student)
    elif standing.score is None:
        export.remarks["No score, so left as it was"].append(f"{student} ({standing.status})")
    else:
        score = round(standing.score * factor, 2)
        row += [""] * (target + 1 - len(row))
        row[target] = f"{score:g}".replace(".", "," if commas else ".")
        export.filled.append(student)
        if _number(earlier) not in (None, score):
            export.remarks["Had another grade, now replaced"].append(f"{student} (was {earlier})")
        if standing.unmarked:
            export.remarks["Exported WITHOUT their written answers, which are not marked"].append(
                student
            )


def _index(sheet: Sheet, name: str, prefixed: bool) -> dict[str, list[int]]:
    """The row numbers of each id. Moodle puts a word in the site's language before the id."""
    column, rows = sheet.find(name), defaultdict(list)
    for number, row in sheet.body():
        text = cell(row, column)
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text, re.IGNORECASE):
            raise GraderError(
                f"{sheet.path}, row {number}: a spreadsheet has rounded the id {text}; "
                "export the sheet again"
            )
        if prefixed and (participant := re.fullmatch(r"\D+?\s*(\d+)", text)):
            rows[plain_id(participant[1])].append(number)
        if text and number not in rows[plain_id(text)]:
            rows[plain_id(text)].append(number)
    return dict(rows)


def _canvas_column(sheet: Sheet, book: Gradebook, wanted: str | None) -> int:
    """An unknown header would make Canvas create a new assignment, so it must be in the sheet."""
    if wanted and (exact := sheet.find(wanted)) is not None:
        return exact
    titles = {
        i: plain(m[1])
        for i, name in enumerate(sheet.names)
        if (m := CANVAS_ASSIGNMENT.fullmatch(plain(name)))
    }
    names = [plain(name) for name in ([wanted] if wanted else [book.name, book.title])]
    found = [index for index, title in titles.items() if title in names]
    found = found or ([] if wanted else list(titles))
    if len(found) == 1:
        return found[0]
    choices = (
        ", ".join(repr(sheet.names[index]) for index in titles)
        or "none; create it in Canvas and export again"
    )
    raise GraderError(f"Say with --column which assignment to fill in; {sheet.path} has {choices}")


def _is_points_row(row: Row) -> bool:
    return any(plain(text) == "points possible" for text in row)


def _maximum(sheet: Sheet, texts: list[str]) -> float | None:
    maxima = {_number(text) for text in texts if text}
    if len(maxima) > 1 or None in maxima:
        shown = ", ".join(map(repr, sorted({text for text in texts if text})[:4]))
        raise GraderError(f"{sheet.path} does not give one number as the maximum grade: {shown}")
    return maxima.pop() if maxima else None


def _number(text: str) -> float | None:
    found = re.fullmatch(
        r"\d+([.,](\d\d?|\d{4,}|000))?", plain(text).strip("'")
    )  # 1,234 could be either
    return float(found[0].replace(",", ".")) if found else None
