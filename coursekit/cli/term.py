"""The commands for a whole term."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

from autograder import GraderError
from autograder.classroom.enrolment import Plan, enrol, start_term
from autograder.classroom.term import ROSTER, SECRET, SETTINGS, Term
from autograder.classroom.totals import write_totals
from coursekit.cli.common import near, say, some
from coursekit.course import assignment_names, project_names

app = typer.Typer(
    help="Start a term, fill its roster, and work out its totals.", no_args_is_help=True
)
SHEET = "The gradebook, worksheet or class list that your course system exports."


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    timezone: Annotated[
        str | None, typer.Option(help="The class's clock, such as America/New_York.")
    ] = None,
    roster: Annotated[Path | None, typer.Option(metavar="SHEET", help=SHEET)] = None,
) -> None:
    """Start a folder with a term's settings, roster and secret."""
    practice, pairs = dict.fromkeys(assignment_names(), ""), 'teams = "team"'
    plans = [
        Plan("practice", 0, practice, "their solutions are public, so they carry no weight"),
        Plan("projects", 60, dict.fromkeys(project_names(), pairs), "only those graded count"),
        Plan("exams", 40, {"midterm": "weight = 15", "final": "weight = 25"}, "under supervision"),
    ]
    start_term(folder, plans, timezone, roster)
    say(
        f"Wrote {folder / SETTINGS}, {ROSTER} and {SECRET}. Run the other commands inside {folder}."
    )
    say(f"Keep a private copy of {SECRET}: without it, this term's hand-outs cannot be graded.")
    if roster:
        _enrol(folder, roster)
    else:
        say("Fill the roster with: coursekit term roster SHEET")


@app.command()
def roster(sheet: Annotated[Path, typer.Argument(help=SHEET)]) -> None:
    """Add a sheet's students to the roster. Nobody is removed, and no cell is changed."""
    folder = Term.folder_around(Path())
    _enrol(folder or _no_term(Path()), sheet)


@app.command()
def totals(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path()) -> None:
    """Write each student's weighted total, and a page on who is falling behind."""
    term = Term.around(folder) or _no_term(folder)
    done = write_totals(term)
    shares = ", ".join(f"{share:.4g}% {group}" for group, share in done.shares.items())
    say(f"Wrote {near(term.folder / 'totals.csv')} and totals.html.")
    say(
        f"Graded so far: {len(done.graded)} of {len(term.settings.tasks)} assignments. "
        f"The total is {shares or 'empty'}."
    )
    if waiting := [row.student for row in done.rows if row.total is None and row.waiting]:
        say(f"No total yet, for the reason under waiting_for ({len(waiting)}): {some(waiting)}")
    if behind := [row.student for row in done.rows if row.concerns]:
        say(f"Falling behind ({len(behind)}): {some(behind)}")
    for reminder in done.reminders:
        say(f"{reminder}.")
    if done.unmatched:
        say(f"Files that are matched to nobody ({len(done.unmatched)}): {some(done.unmatched)}")


def _enrol(folder: Path, sheet: Path) -> None:
    done = enrol(folder, sheet)
    say(f"Students added to {near(folder / ROSTER)}: {len(done.added)}.")
    if done.missing:
        say(
            f"Not in this sheet ({len(done.missing)}): {some(done.missing)}. "
            "If they have left, write yes under `dropped`."
        )


def _no_term(folder: Path) -> NoReturn:
    raise GraderError(
        f"{folder.resolve()} is not in a term; start one with: coursekit term new DIR"
    )
