"""Marks for work that was done on paper, from a sheet with a column for each question."""

from pathlib import Path

from autograder.classroom.gradebook import Gradebook
from autograder.classroom.marks import parse_points
from autograder.classroom.outline import Question
from autograder.classroom.settings import Task
from autograder.classroom.sheets import cell, read_sheet, to_csv
from autograder.classroom.term import Term
from autograder.errors import GraderError

REASON = "Marked on paper."
Marks = dict[str, dict[str, float]]  # by student, then by question


def blank_sheet(term: Term, questions: list[str]) -> str:
    rows = [[student, p.name, *[""] * len(questions)] for student, p in term.students.items()]
    return "\ufeff" + to_csv([["student", "name", *questions], *rows])


def read_marks(path: Path, term: Term, task: Task, questions: list[Question]) -> Marks:
    """A row with no mark is an absence. One with some is refused: a blank may be 0, or missed."""
    sheet = read_sheet(path, ["student"], "head the column of ids `student`")
    ids, columns = sheet.column("student"), [sheet.column(each.name) for each in questions]
    marks: Marks = {}
    for number, row in sheet.body():
        typed = dict(zip((each.name for each in questions), (cell(row, n) for n in columns)))
        if not any(typed.values()):
            continue
        try:
            if any(text.strip() for text in row[len(sheet.names) :]):
                raise GraderError("it has more cells than the header")
            student = term.student(task, sheet.id_at(number, ids))
            if student in marks:
                raise GraderError(f"{student} has an earlier row as well")
            if blank := [name for name, text in typed.items() if not text]:
                raise GraderError(f"{', '.join(blank)} has no mark; write 0 if it earns none")
            marks[student] = {each.name: parse_points(typed[each.name], each) for each in questions}
        except GraderError as error:
            raise GraderError(f"{path}, row {number}: {error}") from None
    if not marks:
        raise GraderError(f"{path} has no marks yet")
    return marks


def enter_marks(book: Gradebook, marks: Marks, by: str) -> tuple[int, list[str]]:
    """Returns how many are new, and those that were kept because a person had corrected them."""
    dossiers = {student: book.open(book.party(student)) for student in marks}
    if both := [student for student, dossier in dossiers.items() if dossier.attempt]:
        raise GraderError(
            f"{', '.join(both)} also handed in a file; clear their rows, and use `coursekit adjust`"
        )
    new, kept = 0, []
    for student, dossier in dossiers.items():
        for question in book.questions:
            points, verdict = marks[student][question.name], dossier.verdicts[question.name]
            if verdict.score == points:
                continue
            if verdict.mark and verdict.mark["reason"] != REASON:
                kept.append(f"{student} {question.name}")
            else:
                dossier.give(question, typed=points, reason=REASON, by=by)
                new += 1
    return new, kept
