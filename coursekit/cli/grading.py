"""The commands that grade a class, and write its pages again."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import MofNCompleteColumn, Progress

from autograder import GraderError
from autograder.classroom import intake
from autograder.classroom.clock import on_the_wall, parse_time
from autograder.classroom.earlier import Earlier
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.grading import ClassRun
from autograder.classroom.inbox import find_submissions
from autograder.classroom.late import read_times
from autograder.classroom.publishing import Publisher
from autograder.classroom.records import Record, Store
from autograder.classroom.roster import Roster, read_people
from autograder.classroom.sheets import read_sheet
from autograder.classroom.term import Term, outside_its_term
from coursekit.cli.common import (
    Found,
    Memory,
    Name,
    Results,
    Timeout,
    bring_up_to_date,
    chosen_limits,
    find_source,
    near,
    open_results,
    required,
)
from coursekit.cli.summary import summarise


def grade(
    name: Name,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH…", help="Notebooks, folders and zips (in a term: downloads/NAME)."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder for the results.")
    ] = None,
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
    student: Annotated[str, typer.Option(metavar="ID", help="Whose the one notebook is.")] = "",
) -> None:
    """Grade a class. Run it again to resume, or to grade only what has changed."""
    found = find_source(name, out)
    source, term, task = found.source, found.term, found.task
    folder: Path = required("--out", out or (term and task and near(term.results(task.name))))
    store, paths = Store(folder), paths or _downloads(found)
    if not paths and not store.settings():
        where = (
            f", or put it in {near(term.folder / 'downloads' / task.name)}.zip"
            if term and task
            else ""
        )
        raise GraderError(f"Give the path of the download{where}")
    if any(path.resolve() == folder.resolve() for path in paths):
        raise GraderError(
            f"--out must not be the folder of submissions itself; try {folder / 'results'}"
        )
    in_term = bool(term and Term.folder_around(folder) == term.folder)
    if intake.latest(store, "term") and not in_term:
        raise outside_its_term(folder)
    late = _late_policy(store, in_term, due, late_penalty, extensions)
    sheet = submitted or _worksheet(found)
    times = _times(sheet, in_term) if sheet else {}
    if times.get("submitted") and not (in_term or late.get("due") or times["people"].people):
        raise GraderError("A late policy needs a deadline; add --due")
    handle = _handle_for(found, student) if student and in_term else student
    earlier = Earlier(intake.known_files(store), handle, in_term)
    skip = [folder, source.path, *(path for path in source.private if path.is_file())]
    submissions, strays = (
        find_submissions(paths, source.assignment, skip, earlier) if paths else ([], [])
    )
    intake.require_fit(store, source, submissions)

    found.keep_edition()
    had_results = bool(store.settings())
    intake.expect(folder, submissions)
    limits = intake.set_assignment(store, source, chosen_limits(timeout, memory))
    if in_term:
        intake.change_setting(store, "term", {"is_in_term": True})
    if late:
        intake.change_setting(store, "late", late)
    if handle != student:
        store.add(handle, "owner", {"owner": handle.removeprefix("@")})
    intake.receive(store, submissions, source.assignment)
    if times:
        intake.keep_worksheet(store, times.pop("people"))
        # A worksheet that merely lies in its place may be older than a new download.
        if submitted or times["sheet"] != intake.latest(store, "times").get("sheet"):
            store.add_setting("times", times)

    book, publisher = Gradebook(folder), Publisher(folder)
    run = ClassRun(source.assignment, book, limits, [*paths, *source.private])
    tasks = run.tasks()
    if tasks and had_results:  # so that a run that is killed leaves no old score on show
        with suppress(GraderError):
            publisher.publish()
    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(*columns, refresh_per_second=4, disable=not tasks) as progress:
        results = run.run(tasks, jobs or os.cpu_count() or 1) if tasks else []
        for _ in progress.track(results, len(tasks), description="Grading"):
            pass
    summarise(Gradebook(folder), bring_up_to_date(book, publisher), run, strays)


def report(folder: Results) -> None:
    """Write grades.csv, the feedback and the report again, as after editing course.toml."""
    book = open_results(folder)
    summarise(book, bring_up_to_date(book))


def _downloads(found: Found) -> list[Path]:
    if not found.term or not found.task:
        return []
    place = found.term.folder / "downloads"
    return [
        near(p) for p in (place / found.task.name, place / f"{found.task.name}.zip") if p.exists()
    ]


def _worksheet(found: Found) -> Path | None:
    if not found.term or not found.task or found.term.settings.system != "moodle":
        return None
    path = found.term.folder / "sheets" / f"{found.task.name}.csv"
    return near(path) if path.exists() else None


def _handle_for(found: Found, student: str) -> str:
    """Not the id itself, which a course system may have given to someone else."""
    assert found.term and found.task
    return f"@{found.term.student(found.task, student)}"


def _late_policy(
    store: Store, in_term: bool, due: str | None, percent: float | None, extensions: Path | None
) -> Record:
    """The folder's policy, with what the options change."""
    if in_term and (due or extensions or percent is not None):
        raise GraderError("In a term, deadlines, penalties and extensions are set in course.toml")
    changes = {
        "due": due and _on_this_clock(parse_time(due, "--due")),
        "percent_per_day": percent,
        "extensions": extensions
        and {s: _on_this_clock(t) for s, t in read_times(extensions, "due").items()},
    }
    policy = intake.latest(store, "late") | {k: v for k, v in changes.items() if v is not None}
    if any(policy.values()) and not policy.get("due"):
        raise GraderError("A late policy needs a deadline; add --due")
    if due and not policy.get("percent_per_day") and percent is None:
        raise GraderError("--due needs --late-penalty, the percent lost for each day")
    return policy


def _on_this_clock(time: str) -> str:
    """With no term there is no zone, so times are converted here for markers elsewhere."""
    return on_the_wall(time, None).isoformat()


def _times(path: Path, in_term: bool) -> Record:
    times = read_times(path, "submitted")
    sheet = read_sheet(path, ["student", "Identifier"])
    return {
        "submitted": times if in_term else {s: _on_this_clock(time) for s, time in times.items()},
        "sheet": sha256(path.read_bytes()).hexdigest(),
        "is_worksheet": sheet.find("student") is None,
        "people": Roster(read_people(sheet) if sheet.find("student") is None else []),
    }
