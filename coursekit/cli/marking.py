"""The commands with which people mark, and set things right."""

import signal
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from autograder.classroom import corrections
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.parties import NOBODY
from coursekit.cli.common import By, Results, bring_up_to_date, open_results, say

Student = Annotated[str, typer.Argument(help="As in grades.csv, or a team's name.")]


def mark(
    folder: Results,
    by: By = "",
    hide_names: Annotated[
        bool, typer.Option("--hide-names", help="Start with names hidden.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any that is free.")] = 0,
    browser: Annotated[
        bool, typer.Option(help="Open the desk, as well as printing its address.")
    ] = True,
) -> None:
    """Open the marking desk in your browser."""
    from autograder.desk.desk import Desk
    from autograder.desk.server import DeskServer

    desk = Desk(Path(open_results(folder).folder), by, hide_names)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with DeskServer(desk, port) as server, suppress(KeyboardInterrupt):
        say(f"The desk is at {server.url}")
        say("Marks are saved as you go. Press Ctrl-C here when you have finished.")
        if browser:  # a browser in the terminal would otherwise wait for the server for ever
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
    desk.close()
    say(desk.scribe.warning or "The grades, the feedback and the report are up to date.")


def adjust(
    folder: Results,
    student: Student,
    question: Annotated[str, typer.Argument(help="Its name, or `all` to give 0 for everything.")],
    points: Annotated[str, typer.Argument(help="A number, or `auto` to undo marks set by hand.")],
    reason: Annotated[str, typer.Option(help="Shown on the student's page.")],
    by: By = "",
) -> None:
    """Set a question's mark by hand, which also settles a held score or a regrade request."""
    book = open_results(folder)
    corrections.adjust(book, student, question, points, reason, by)
    _say_standing(book, student, question)


def request(
    folder: Results,
    student: Student,
    question: str,
    reason: Annotated[str, typer.Option(help="What the student says is wrong.")],
    by: By = "",
) -> None:
    """Put a student's request for a regrade in the marking desk's queue."""
    book = open_results(folder)
    corrections.request_regrade(book, student, question, reason, by)
    bring_up_to_date(book)
    say(f"{question} of {student} is under Regrade requests in: coursekit mark {folder}")


def match(
    folder: Results,
    handle: Annotated[
        str, typer.Argument(metavar="ID", help="The id or name under which it came.")
    ],
    student: Annotated[str, typer.Argument(help="Whose it is, or `nobody` to leave it out.")],
    by: By = "",
) -> None:
    """Say whose a file is."""
    book = open_results(folder)
    student = corrections.set_owner(book, handle, student, by)
    if student == NOBODY:
        bring_up_to_date(book)
        say(f"{handle} is left out. Its records are kept.")
    else:
        _say_standing(book, student)


def choose(
    folder: Results,
    student: Student,
    attempt: Annotated[int, typer.Argument(help="Its number in `coursekit history`.")],
    reason: Annotated[str, typer.Option(help="For the record.")],
    by: By = "",
) -> None:
    """Say which of a student's attempts counts, until they hand in another."""
    book = open_results(folder)
    corrections.choose_attempt(book, student, attempt, reason, by)
    _say_standing(book, student)


def history(folder: Results, student: Student) -> None:
    """Show a student's attempts, and who gave each mark, when and why."""
    for line in corrections.history_lines(open_results(folder), student):
        say(line)


def _say_standing(book: Gradebook, student: str, question: str = "") -> None:
    standings, party = bring_up_to_date(book), Gradebook(book.folder).party(student)
    for each in (standing for standing in standings if standing.party.name == party.name):
        who = (
            f"{each.student} ({each.name})" if each.name not in ("", each.student) else each.student
        )
        given = each.by_question.get(question)
        mark = "" if given is None else f" has {given:g} for {question}, and"
        if each.score is None:
            say(f"{who}{mark} has no total: {'; '.join(each.notes) or each.status}")
        else:
            rest = f" so far ({each.waiting_for})" if each.unmarked else ""
            say(f"{who}{mark} has a total of {each.score:g} of {book.max_score:g}{rest}.")
