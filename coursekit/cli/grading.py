"""Commands for grading a class."""

import os
import re
from collections import Counter, defaultdict
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.progress import MofNCompleteColumn, Progress

from autograder import GraderError
from autograder.classroom.export import export_grades
from autograder.classroom.gradebook import Gradebook, Standing
from autograder.classroom.grading import ClassRun, require_same_edition
from autograder.classroom.inbox import find_submissions
from autograder.classroom.late import LatePolicy, parse_time, read_times
from autograder.classroom.reports import MARKING_NOTEBOOK, publish
from autograder.classroom.sheets import plain_id
from autograder.kernel.limits import Limits
from autograder.source import Source
from coursekit.cli.authoring import Name, find_source
from coursekit.cli.studying import open_jupyterlab

Results = Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of `grade`.")]
Timeout = Annotated[
    float | None,
    typer.Option(
        min=0.1, metavar="S", help="Seconds for a cell or question (default: the source's, or 30)."
    ),
]
Memory = Annotated[
    int | None,
    typer.Option(min=64, metavar="MB", help="Memory for one submission (default: the source's)."),
]


def chosen_limits(source: Source, timeout: float | None, memory: int | None) -> dict[str, Any]:
    options = {"seconds": timeout, "memory_mb": memory}
    return source.assignment.limits | {name: value for name, value in options.items() if value}


class System(StrEnum):
    canvas = "canvas"
    moodle = "moodle"


def grade(
    name: Name,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH…", help="Notebooks, folders and zips.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Submissions at a time (default: one per core).")
    ] = None,
    timeout: Timeout = None,
    memory: Memory = None,
    due: Annotated[
        str | None, typer.Option(help="The deadline, such as '2027-01-31 23:59'.")
    ] = None,
    late_penalty: Annotated[
        float | None, typer.Option(min=0, max=100, help="Percent lost for each day begun.")
    ] = None,
    extensions: Annotated[
        Path | None, typer.Option(help="A CSV file with the columns student and due.")
    ] = None,
    submitted: Annotated[
        Path | None,
        typer.Option(
            help="A CSV file with the columns student and submitted, or Moodle's worksheet."
        ),
    ] = None,
) -> None:
    """Grade a class. Run it again to resume, or to grade only what has changed."""
    source = find_source(name)
    changes = {
        "due": due and parse_time(due, "--due"),
        "percent_per_day": late_penalty,
        "extensions": extensions and read_times(extensions, "due"),
        "submitted": submitted and read_times(submitted, "submitted"),
    }
    if any(path.resolve() == out.resolve() for path in paths):
        raise GraderError(
            f"--out must not be the folder of submissions itself; try {out / 'results'}"
        )
    submissions, strays = find_submissions(paths, source.assignment, skip=[out, *source.private])
    require_same_edition(submissions, source.assignment)
    book = Gradebook.create(out, source.assignment)
    policy = replace(book.policy, **{k: v for k, v in changes.items() if v is not None})  # type: ignore[arg-type]
    if policy != LatePolicy() and not policy.due:
        raise GraderError("A late policy needs a deadline; add --due")
    if due and not policy.percent_per_day and late_penalty is None:
        raise GraderError("--due needs --late-penalty, the percent lost for each day")
    book.set_policy(policy)

    limits = Limits(**chosen_limits(source, timeout, memory))
    run = ClassRun(source.assignment, book, limits, [*paths, *source.private])
    tasks = run.tasks(submissions)
    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), refresh_per_second=4
    ) as progress:
        for _ in progress.track(
            run.run(tasks, jobs or os.cpu_count() or 1), len(tasks), description="Grading"
        ):
            pass
    _summarise(book, publish(book), run, strays)


def _summarise(
    book: Gradebook, standings: list[Standing], run: ClassRun, strays: list[str]
) -> None:
    statuses = Counter(standing.status for standing in standings)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    _say(f"{counts}. Notebooks run this time: {len(run.examined)}.")
    _say(f"Wrote {book.folder / 'grades.csv'}, report.html and feedback/.")
    if unmarked := sum(len(standing.unmarked) for standing in standings):
        _say(f"Written answers to mark: {unmarked}. Run: coursekit mark {book.folder}")
    if strays:
        _say(f"Files that belong to no submission ({len(strays)}): {_some(strays)}")
    known = {plain_id(standing.student) for standing in standings}
    if unknown := sorted(book.policy.extensions.keys() - known):
        _say(f"Extensions that match no submission: {_some(unknown)}")
    for risk in sorted(run.unprotected):
        _say(f"Not contained on this machine: {risk}.")
    needs = defaultdict(list)
    for standing in standings:
        for note in standing.notes:
            needs[note if standing.status == "graded" else f"[{standing.status}] {note}"].append(
                standing.student
            )
    if needs:
        _say("Needs a person:")
    for note, students in needs.items():
        _say(f"  {_some(students)}: {note}")
    if statuses["held"]:
        _say(
            "Grade again with the cause mended, or settle a held score with: "
            f"coursekit adjust {book.folder} STUDENT QUESTION POINTS --reason TEXT"
        )


def adjust(
    folder: Results,
    student: Annotated[str, typer.Argument(help="As in grades.csv.")],
    question: str,
    points: float,
    reason: Annotated[str, typer.Option(help="Shown on the student's page.")],
) -> None:
    """Set a question's mark by hand, which also settles a held score."""
    book = Gradebook(folder)
    book.adjust(student, question, points, reason)
    (standing,) = [each for each in publish(book) if each.student == student]
    total = (
        f"Still held: {', '.join(standing.held) or standing.status}."
        if standing.score is None
        else f"The total is {standing.score:g} of {book.max_score:g}."
    )
    _say(f"{student} has {points:g} for {question}. {total}")


def mark(
    folder: Results,
    options: Annotated[list[str] | None, typer.Argument(metavar="[JUPYTERLAB OPTIONS]")] = None,
) -> None:
    """Open JupyterLab to mark the written answers."""
    book = Gradebook(folder)
    if not book.written:
        raise GraderError(f"{book.name} has no written question")
    publish(book)
    open_jupyterlab(folder, MARKING_NOTEBOOK, options or [])


def export(
    folder: Results,
    to: Annotated[System, typer.Option(help="The system that the sheet came from.")],
    sheet: Annotated[Path, typer.Option(help="The gradebook or worksheet that you downloaded.")],
    out: Annotated[Path, typer.Option(help="The filled-in copy, to upload.")],
    column: Annotated[str | None, typer.Option(help="The header of the column to fill in.")] = None,
    id_column: Annotated[str | None, typer.Option(help="The header of the students' ids.")] = None,
    max_column: Annotated[
        str | None, typer.Option(help="The header of Moodle's maximum grade.")
    ] = None,
    scale: Annotated[bool, typer.Option(help="Scale scores to the sheet's maximum grade.")] = True,
) -> None:
    """Fill in the grades on your own Canvas or Moodle sheet, changing no other cell."""
    book = Gradebook(folder)
    done = export_grades(
        book,
        to.value,
        sheet,
        out,
        column=column,
        id_column=id_column,
        max_column=max_column,
        scale=scale,
    )
    _say(f"Wrote {out}. Grades filled in under {done.column!r}: {len(done.filled)}.")
    if done.scaled:
        _say(f"Scores out of {book.max_score:g} were scaled to the sheet's {done.maximum:g}.")
    elif not done.maximum:
        _say(f"No maximum grade was found in the sheet, so scores are out of {book.max_score:g}.")
    for remark, students in done.remarks.items():
        _say(f"{remark} ({len(students)}): {', '.join(students)}")


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


def _say(text: str) -> None:
    """Print a line. A student's file name must not reach the terminal as control codes."""
    print(re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", text))
