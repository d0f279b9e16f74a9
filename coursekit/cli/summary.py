"""What a grading run tells the instructor at its end."""

from collections import Counter, defaultdict
from pathlib import Path

from autograder.classroom.gradebook import Gradebook, Standing
from autograder.classroom.grading import ClassRun
from coursekit.cli.common import say, some


def summarise(
    book: Gradebook,
    standings: list[Standing],
    run: ClassRun | None = None,
    strays: list[str] | None = None,
) -> None:
    statuses = Counter(standing.status for standing in standings)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    say(f"{counts}." + (f" Notebooks run this time: {len(run.examined)}." if run else ""))
    say(f"Wrote {book.folder / 'grades.csv'}, report.html and feedback/.")
    place = (
        book.task.name
        if book.task and book.term and Path.cwd().is_relative_to(book.term.folder)
        else book.folder
    )
    if unmarked := sum({each.party.name: len(each.unmarked) for each in standings}.values()):
        say(f"Written answers to mark: {unmarked}. Run: coursekit mark {place}")
    if strays:
        say(f"Files that belong to no submission ({len(strays)}): {some(strays)}")
    known = {name for party in book.parties for name in book.arrivals.names_of(party)}
    if not book.term and (unknown := sorted(book.policy.extensions.keys() - known)):
        say(f"Extensions that match no submission: {some(unknown)}")
    if absent := [
        each.student for each in standings if each.status == "absent" and each.score is None
    ]:
        is_asked = book.task and book.task.absent == "zero"
        how = (
            "They get 0 once every file is matched and their extensions have ended."
            if is_asked
            else 'To give them 0, set absent = "zero" in course.toml.'
        )
        say(f"Handed in nothing ({len(absent)}): {some(absent)}. {how}")
    for risk in sorted(run.unprotected if run else []):
        say(f"Not contained on this machine: {risk}.")
    _say_needs(standings, place)


def _say_needs(standings: list[Standing], place: str | Path) -> None:
    needs = defaultdict(list)
    for each in standings:
        for note in each.notes:
            needs[note if each.status == "graded" else f"[{each.status}] {note}"].append(
                each.student
            )
    if needs:
        say("Needs a person:")
    for note, students in needs.items():
        say(f"  {some(students)}: {note}")
    if any(each.status == "unmatched" for each in standings):
        say(f"Mend roster.csv, or say whose a file is with: coursekit match {place} ID STUDENT")
    if any("time of submission" in each.lateness.held for each in standings):
        say("Give times of submission with --submitted: a CSV file of student and submitted.")
    if any(each.status == "held" and each.auto_score is None for each in standings):
        say(
            f"Grade again with the cause mended, or settle a held score in the marking desk "
            f"or with: coursekit adjust {place} STUDENT QUESTION POINTS --reason TEXT"
        )
