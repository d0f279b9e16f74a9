"""The pages in a results folder: one for each student, and one on the class."""

import statistics
from collections import Counter, defaultdict
from typing import Any

from autograder.classroom.gradebook import Gradebook, Question, Record, Standing, file_stem
from autograder.classroom.similarity import runs_in, similar_pairs
from autograder.kernel.limits import MAX_OUTPUT
from autograder.keys.number import normal_id
from autograder.pages import render
from autograder.release import notebook_text
from autograder.storage import write_atomically

MARKING_NOTEBOOK = "mark.ipynb"
BINS = 10


def publish(book: Gradebook) -> list[Standing]:
    """Write grades.csv and every page from the stored results and manual marks."""
    report = _Report(book)
    for result in book.results():
        write_feedback(book, result)
        report.add(result)
    standings = book.write_grades()
    write_atomically(book.folder / "report.html", report.page(standings))
    if book.written and not (book.folder / MARKING_NOTEBOOK).exists():
        cells = [
            ("markdown", f"# Written answers: {book.title}\n\nRun the cell to start marking."),
            ("code", 'from autograder.classroom.marking import Marker\n\nMarker(".")'),
        ]
        write_atomically(book.folder / MARKING_NOTEBOOK, notebook_text(cells))
    return standings


def write_feedback(book: Gradebook, result: Record) -> None:
    page = render(
        "feedback.html",
        book=book,
        result=result,
        standing=book.standing(result),
        manual=book.manual_marks(result["student"]),
        max_output=MAX_OUTPUT,
    )
    write_atomically(book.folder / "feedback" / f"{file_stem(result['student'])}.html", page)


class _Report:
    def __init__(self, book: Gradebook) -> None:
        self.book = book
        self.mistakes: Counter[tuple[str, str, str]] = Counter()
        self.blanks: Counter[str] = Counter()
        self.users_of_id: dict[str, list[str]] = defaultdict(list)
        self.runs: dict[str, list[tuple[str, set[int]]]] = defaultdict(list)

    def add(self, result: Record) -> None:
        if result["status"] != "graded":
            return
        student, examination = result["student"], result["examination"]
        if typed := normal_id(examination["typed_id"]):
            self.users_of_id[typed].append(student)
        for question in self.book.questions:
            mark, answer = (
                examination["marks"].get(question.name),
                result["work"].get(question.name, ""),
            )
            if mark and mark["mistake"]:
                self.mistakes[question.name, mark["mistake"], mark["message"]] += 1
            self.blanks[question.name] += mark["status"] == "not attempted" if mark else not answer
            if question.kind in ("function", "challenge", "written"):
                is_code = question.kind != "written"
                own = runs_in(answer, is_code) - runs_in(question.starter, is_code)
                self.runs[question.name].append((student, own))

    def page(self, standings: list[Standing]) -> str:
        scores = [each.score for each in standings if each.score is not None]
        counts = Counter(min(BINS - 1, int(BINS * s / self.book.max_score + 1e-9)) for s in scores)
        pairs = [pair for name, runs in self.runs.items() for pair in similar_pairs(name, runs)]
        return render(
            "report.html",
            book=self.book,
            standings=standings,
            scores=scores,
            mean=statistics.fmean(scores) if scores else None,
            median=statistics.median(scores) if scores else None,
            counts=[counts[index] for index in range(BINS)],
            difficulty=[self._difficulty(question, standings) for question in self.book.questions],
            mistakes=self.mistakes.most_common(15),
            pairs=sorted(pairs, key=lambda pair: (-pair.share, pair)),
            shared_ids={
                typed: users for typed, users in self.users_of_id.items() if len(users) > 1
            },
            file_stem=file_stem,
        )

    def _difficulty(self, question: Question, standings: list[Standing]) -> dict[str, Any]:
        scores = [s for each in standings if (s := each.by_question[question.name]) is not None]
        return {
            "question": question,
            "marked": len(scores),
            "share": statistics.fmean(scores) / question.points if scores else 0,
            "full": sum(score == question.points for score in scores),
            "blank": self.blanks[question.name],
        }
