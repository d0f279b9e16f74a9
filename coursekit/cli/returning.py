"""The commands that send grades and feedback back to the course system."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder import GraderError
from autograder.classroom.export import export_grades, require_own_worksheet
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.gradesheets import Columns, read_participants
from autograder.classroom.intake import keep_worksheet
from autograder.classroom.packing import fill_in_feedback, pack_feedback
from autograder.classroom.publishing import publish
from autograder.classroom.term import ROSTER, SECRET, SETTINGS
from coursekit.cli.common import Results, near, open_results, required, say, say_remarks


class System(StrEnum):
    canvas = "canvas"
    moodle = "moodle"
    brightspace = "brightspace"
    blackboard = "blackboard"


To = Annotated[System | None, typer.Option(help="The course system.", case_sensitive=False)]
Column = Annotated[str | None, typer.Option(help="The header of the column to fill in.")]
IdColumn = Annotated[str | None, typer.Option(help="The header of the students' ids.")]
GroupColumn = Annotated[str | None, typer.Option(help="The header of Moodle's groups.")]
HOW = {
    "canvas": "Upload it with Re-Upload Submissions, once: each upload adds a comment.",
    "moodle": "Upload it with the assignment's Upload multiple feedback files in a zip.",
    "brightspace": "Upload it with the assignment's Add Feedback Files, and check one student's.",
    "blackboard": "It has the grades too. Upload it in the Grade Center.",
}


def export(
    folder: Results,
    to: To = None,
    sheet: Annotated[
        Path | None, typer.Option(help="The gradebook or worksheet that you downloaded.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The filled-in copy, to upload.")] = None,
    column: Column = None,
    id_column: IdColumn = None,
    max_column: Annotated[
        str | None, typer.Option(help="The header of Moodle's maximum grade.")
    ] = None,
    group_column: GroupColumn = None,
    scale: Annotated[bool, typer.Option(help="Scale scores to the sheet's maximum grade.")] = True,
) -> None:
    """Fill in the settled grades on the sheet that your course system exported."""
    book = open_results(folder)
    system, columns = _system(book, to), Columns(column, id_column, max_column, group_column)
    source = sheet or _sheet(book, system)
    if not source and book.term and book.task:
        raise GraderError(
            f"Save the course system's sheet as sheets/{book.task.name}.csv, or add --sheet"
        )
    target = _target(book, out, ".csv")
    done = export_grades(book, system, required("--sheet", source), target, columns, scale)
    say(f"Wrote {target}. Grades filled in under {done.column!r}: {len(done.filled)}.")
    if done.scaled:
        say(f"Scores out of {book.max_score:g} were scaled to the sheet's {done.maximum:g}.")
    elif not done.maximum:
        say(f"No maximum grade was found in the sheet, so scores are out of {book.max_score:g}.")
    say_remarks(done.remarks)
    _refresh(book)


def feedback(
    folder: Results,
    to: To = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The file to upload.")] = None,
    sheet: Annotated[
        Path | None, typer.Option(help="Moodle's worksheet, for groups, or Blackboard's sheet.")
    ] = None,
    column: Column = None,
    id_column: IdColumn = None,
    group_column: GroupColumn = None,
) -> None:
    """Pack the feedback on every settled score, as your course system takes it back."""
    book = open_results(folder)
    system, columns = _system(book, to), Columns(column, id_column, None, group_column)
    sheet = sheet or _sheet(book, system)
    ending = "-feedback.csv" if system == "blackboard" else "-feedback.zip"
    target = _target(book, out, ending)
    if system == "blackboard":
        if not sheet:
            raise GraderError(
                "No zip of feedback is known for Blackboard, which takes it as text in its sheet. "
                "Download the assignment's one column with its comments, and add it with --sheet"
            )
        done = fill_in_feedback(book, sheet, target, columns)
    else:
        if system == "moodle" and sheet:
            people = read_participants(sheet, system, columns)[1]
            require_own_worksheet(book, people, sheet)
            keep_worksheet(book.store, people)
            book = Gradebook(book.folder)
        done = pack_feedback(book, system, target)
    say(f"Wrote {target}, with feedback for {len(done.filled)}. {HOW[system]}")
    say_remarks(done.remarks)
    _refresh(book)


def _refresh(book: Gradebook) -> None:
    """The pages should say what was sent, but a locked grades.csv does not undo the sending."""
    if reminder := book.unread_changes():
        say(f"{reminder}.")
    try:
        publish(book.folder)
    except (GraderError, OSError) as error:
        say(str(error))


def _system(book: Gradebook, to: System | None) -> str:
    return required("--to", to.value if to else book.term and book.term.settings.system)


def _sheet(book: Gradebook, system: str) -> Path | None:
    """A Moodle worksheet is of one assignment. The other systems' sheets may have them all."""
    if not book.term or not book.task:
        return None
    names = [book.task.name, *["gradebook"] * (system != "moodle")]
    paths = (
        book.term.folder / "sheets" / f"{n}{ending}" for n in names for ending in (".csv", ".xls")
    )
    return next((near(path) for path in paths if path.exists()), None)


def _target(book: Gradebook, out: Path | None, ending: str) -> Path:
    if not out and book.term and book.task:
        return near(book.term.folder / "uploads" / f"{book.task.name}{ending}")
    target: Path = required("--out", out)
    own = [book.folder / name for name in ("grades.csv", "results", "marks", "settings", "files")]
    names = (SETTINGS, ROSTER, SECRET, "sources", "downloads", "editions")
    own += [book.term.folder / name for name in names] if book.term else []
    if any(target.resolve().is_relative_to(path.resolve()) for path in own):
        raise GraderError(
            f"--out would write over the class's own files at {target}; choose another name"
        )
    return target
