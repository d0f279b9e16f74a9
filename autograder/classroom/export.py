"""Fill in one column of the sheet that a course system exported, with settled scores only."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.classroom.gradebook import Gradebook, Standing
from autograder.classroom.gradesheets import (
    NO_GRADE,
    Columns,
    GradeSheet,
    number_in,
    read_grade_sheet,
)
from autograder.classroom.intake import change_setting, keep_worksheet
from autograder.classroom.lms import ANONYMOUS
from autograder.classroom.roster import Person, Roster
from autograder.classroom.sheets import as_text, cell, plain
from autograder.errors import GraderError
from autograder.storage import write_atomically

Remarks = dict[str, list[str]]
EXCUSED = ("ex", "exempt", "exempted")
NOT_OURS = (
    "absent",
    "excused",
    "unreadable",
    "wrong_assignment",
    "no_notebook",
    "too_large",
    "refused",
)
OTHER_NAME = (
    "The participant of this number has another name, so not exported. If it is the same "
    'person, run: coursekit match DIR ID "Participant ID"'
)
FEEDBACK_COLUMN = "Feedback to Learner"


@dataclass
class Export:
    column: str = ""
    filled: list[str] = field(default_factory=list)
    maximum: float | None = None  # the sheet's, if it states one
    scaled: bool = False
    remarks: Remarks = field(default_factory=lambda: defaultdict(list))


def export_grades(
    book: Gradebook,
    system: str,
    sheet_path: Path,
    out: Path,
    columns: Columns | None = None,
    scale: bool = True,
    comment: Callable[[Standing, str], str] | None = None,
) -> Export:
    """`comment` gives the text for Blackboard's column of feedback, from what it had."""
    if out.resolve() == sheet_path.resolve():
        raise GraderError(f"--out would overwrite {sheet_path}; choose another name")
    columns = columns or Columns()
    last = book.setting("export")
    titles = [book.name, book.title, book.task.name if book.task else "", last.get("column", "")]
    titles.append(book.title.partition(". ")[2])  # a course may number its assignments otherwise
    grade = columns.grade or (book.task and book.task.column) or None
    grades = read_grade_sheet(sheet_path, system, replace(columns, grade=grade, titles=titles))
    sheet, maximum = grades.sheet, grades.maximum
    comments = (
        sheet.column(FEEDBACK_COLUMN, "download that one column with its comments")
        if comment
        else 0
    )
    if system == "moodle":
        require_own_worksheet(book, grades.people, sheet_path)
        keep_worksheet(book.store, grades.people)
        book = Gradebook(book.folder)
    factor = maximum / book.max_score if scale and maximum else 1.0
    export = Export(sheet.names[grades.target], maximum=maximum, scaled=factor != 1)
    placed = place_on_rows(book, grades.people, export.remarks)
    if not placed:
        raise _nobody_matches(book, sheet_path, export.remarks)
    for person in grades.people.people:
        row = sheet.rows[person.row - 1]
        row += [""] * (len(sheet.names) - len(row))
        if person not in placed:
            why = "and not on the roster" if book.term else "with no submission"
            export.remarks[f"In the sheet, {why}"].append(person.ids.get(system, person.label))
        elif (standing := placed[person]) and _fill(row, standing, grades, factor, system, export):
            export.filled.append(standing.student)
            if comment:
                row[comments] = as_text(comment(standing, row[comments]))
    write_atomically(out, grades.to_bytes())
    scores = {each.student: each.settled for each in placed.values() if each}
    for student, then in last.get("scores", {}).items():
        if then not in (None, scores.get(student)):
            export.remarks["Changed since the last export"].append(f"{student} (was {then:g})")
    change_setting(book.store, "export", {"column": export.column, "scores": scores})
    return export


def place_on_rows(
    book: Gradebook, people: Roster, remarks: Remarks
) -> dict[Person, Standing | None]:
    """Each row's standing. A row that two submissions claim has None."""
    claims: dict[Person, list[Standing]] = defaultdict(list)
    for standing in book.all_standings():
        rows, is_team = _rows_of(book, standing, people)
        if standing.status == "unmatched":
            remarks["Not matched to the roster, so left out"].append(standing.student)
        elif len(rows) == 1 or (rows and is_team):
            for row in rows:  # a Moodle group's copies are one claim
                if not is_team or all(each.party is not standing.party for each in claims[row]):
                    claims[row].append(standing)
        elif (
            not rows
            and any(
                s.system == "moodle" and people.with_id(s.id, ["moodle"])
                for s in standing.party.senders
            )
            and not book.term
        ):
            remarks[OTHER_NAME].append(standing.student)
        else:
            problem = "On several rows of the sheet" if rows else "Not in the sheet"
            remarks[f"{problem}, so not exported"].append(standing.student)
    for standings in claims.values():
        if len(standings) > 1:
            remarks["Match the same row, so not exported"] += [s.student for s in standings]
    return {row: found[0] if len(found) == 1 else None for row, found in claims.items()}


def _rows_of(book: Gradebook, standing: Standing, people: Roster) -> tuple[list[Person], bool]:
    party = standing.party
    if not party.students:
        return [], False
    if book.term:
        rows = people.same_as(book.term.students[standing.student])
        # A worksheet for blind marking has nothing but the ids that the download had.
        if rows or len(party.students) > 1 or people.kinds != {"moodle"}:
            return rows, False
    matches = [people.identify(s) for s in party.senders if not book.term or s.system == "moodle"]
    rows = list(dict.fromkeys(person for match in matches for person in match.people))
    return rows, not book.term and any(match.team and match.people == rows for match in matches)


def require_own_worksheet(book: Gradebook, people: Roster, path: Path) -> None:
    """A worksheet does not name its assignment, but its participant ids are that one's alone."""
    senders = [s for party in book.parties for s in party.senders if s.system == "moodle"]
    if senders and "moodle" in people.kinds and not any(people.identify(s).people for s in senders):
        raise GraderError(
            f"No participant or group in {path} is one that handed in {book.name}. Is it another "
            "assignment's worksheet? If its column of groups is not `Group`, add --group-column"
        )


def _fill(
    row: list[str],
    standing: Standing,
    grades: GradeSheet,
    factor: float,
    system: str,
    export: Export,
) -> bool:
    target, student, remarks = grades.target, standing.student, export.remarks
    earlier = cell(row, target)
    was = "" if plain(earlier) in NO_GRADE else earlier
    is_locked = plain(cell(row, grades.sheet.find("Grade can be changed"))) == "no"
    score = None if standing.settled is None else round(standing.settled * factor, 2)
    if plain(earlier) in EXCUSED:
        remarks["Excused, so left as it was"].append(student)
    elif plain(earlier) == "n/a" or is_locked:
        remarks["Locked, anonymous or not assigned in the sheet, so left as it was"].append(student)
    elif standing.status == "excused" and system == "canvas":
        row[target] = "EX"
        remarks["Excused"].append(student)
    elif score is None and standing.status in NOT_OURS:  # a grade there was given by hand
        remarks["No score, so left as it was"].append(f"{student} ({standing.status})")
    elif score is None:
        row[target] = "" if was else earlier
        before = f"; was {was}" if was else ""
        remarks["Not settled, so left blank"].append(f"{student} ({standing.waiting_for}{before})")
    elif grades.maximum and score > grades.maximum and system in ("moodle", "brightspace"):
        remarks["Over the sheet's maximum, so left as it was"].append(student)
    else:
        row[target] = f"{score:.2f}".rstrip("0").rstrip(".").replace(".", grades.decimal)
        if was and number_in(was) != score:
            remarks["Had another grade, now replaced"].append(f"{student} (was {was})")
        if standing.status == "absent":
            remarks["Handed in nothing"].append(student)
        if standing.lateness.share_lost and system == "canvas":
            remarks["Have a late penalty; see that Canvas's own policy is off"].append(student)
        return True
    return False


def _nobody_matches(book: Gradebook, path: Path, remarks: Remarks) -> GraderError:
    if twice := remarks.get("On several rows of the sheet, so not exported"):
        return GraderError(
            f"{twice[0]} could be on several rows of {path}; say whose it is with "
            "`coursekit match`, or name one column of ids with --id-column"
        )
    senders = [sender for party in book.parties for sender in party.senders]
    if any(sender.name == ANONYMOUS for sender in senders):
        return GraderError(
            "The download is anonymous. Canvas's sheet has no anonymous ids, and takes no grades "
            "for an anonymous assignment until they are posted. Enter those in grades.csv in "
            "SpeedGrader, or turn anonymous grading off and grade a new download into a new folder"
        )
    names = ", or export the sheet with their names" * any(
        s.system == "brightspace" for s in senders
    )
    return GraderError(
        f"No student in {book.folder} is in {path}; "
        f"name the column of their ids with --id-column{names}"
    )
