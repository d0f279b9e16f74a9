"""The folder of results. Automatic marks and manual marks are separate files, so that a regrade
never writes over a person's work; scores are worked out from both whenever they are needed."""

import csv
import getpass
import io
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from markupsafe import escape

from autograder.assignment import Assignment
from autograder.classroom.late import Lateness, LatePolicy
from autograder.classroom.sheets import as_text
from autograder.errors import GraderError
from autograder.keys import Key
from autograder.storage import digest, read_record, write_atomically, write_record
from autograder.submission import answer_cell

Record = dict[str, Any]
UNPLACED = "*"  # in place of a question's name, for added text that belongs to no question


@dataclass
class Question:
    name: str
    title: str
    points: float
    kind: str
    rubric: dict[str, float]
    starter: str  # the answer cell as students got it; for a written question, its prompt


@dataclass
class Standing:
    """One student's scores. None means that there is no score, which is never the same as 0."""

    student: str
    status: str
    by_question: dict[str, float | None]
    auto_score: float | None = None
    score: float | None = None
    lateness: Lateness = Lateness()
    unmarked: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)  # why each such question has no score yet
    adjusted: dict[str, str] = field(default_factory=dict)  # the reason for each mark set by hand


def file_stem(student: str) -> str:
    """A name that is safe, and distinct, on every file system."""
    safe = re.sub(r"[^\w.-]", "_", student).strip(".")[:50]
    reserved = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", safe)
    return (
        safe
        if safe == student == student.lower() and safe and not reserved
        else f"{safe}-{digest(student)[:8]}"
    )


class Gradebook:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        record = read_record(folder / "assignment.json")
        if not record:
            raise GraderError(
                f"{folder} has no results; it must be the --out folder of a grading run"
            )
        self.name, self.title = record["name"], record["title"]
        self.questions = [Question(**question) for question in record["questions"]]
        self.written = [question for question in self.questions if question.kind == "written"]
        self.max_score = sum(question.points for question in self.questions)
        self.auto_max = self.max_score - sum(question.points for question in self.written)
        self.policy = LatePolicy(**read_record(folder / "late.json"))

    @classmethod
    def create(cls, folder: Path, assignment: Assignment) -> Self:
        """Open the folder for this assignment, keeping any results that it has."""
        earlier = read_record(folder / "assignment.json").get("name", assignment.name)
        if earlier != assignment.name:
            raise GraderError(f"{folder} holds the results of {earlier}; choose another --out")
        questions = [
            Question(
                key.name,
                key.title,
                key.points,
                key.kind,
                getattr(key, "rubric", {}),
                _starter_text(assignment, key),
            )
            for key in assignment.keys
        ]
        record = {
            "name": assignment.name,
            "title": assignment.title,
            "questions": [*map(asdict, questions)],
        }
        write_record(folder / "assignment.json", record)
        return cls(folder)

    def set_policy(self, policy: LatePolicy) -> None:
        self.policy = policy
        write_record(self.folder / "late.json", asdict(policy))

    def _path(self, kind: str, student: str) -> Path:
        return self.folder / kind / f"{file_stem(student)}.json"

    def result(self, student: str) -> Record:
        return read_record(self._path("results", student))

    def results(self) -> Iterator[Record]:
        """One at a time, so that memory does not grow with the class."""
        return map(
            read_record, sorted((self.folder / "results").glob("*.json"), key=lambda p: p.stem)
        )

    def save_result(self, result: Record) -> None:
        write_record(self._path("results", result["student"]), result)

    def keep(self, data: bytes) -> str:
        """Store a file under a name that its content decides."""
        name = sha256(data).hexdigest()[:32] if data else ""
        if name and not (self.folder / "files" / name).exists():
            write_atomically(self.folder / "files" / name, data)
        return name

    def kept(self, name: str) -> bytes:
        return (self.folder / "files" / name).read_bytes() if name else b""

    def shown(self, result: Record, question: str) -> str:
        """A written answer as sanitised HTML. Results in format 1 have only its text."""
        if "shown" in result:
            return self.kept(result["shown"].get(question, "")).decode()
        text = result["work"].get(question)
        return f"<pre>{escape(text)}</pre>" if text else ""

    def adjust(self, student: str, question: str, score: float, reason: str) -> None:
        """Set a mark by hand. It holds for as long as the student's code stays the same."""
        result, points = self.result(student), {each.name: each.points for each in self.questions}
        if not result:
            raise GraderError(f"{self.folder} has no student {student!r}; see grades.csv")
        if question not in points:
            raise GraderError(f"There is no {question!r}; use one of {', '.join(points)}")
        if result["status"] != "graded":
            raise GraderError(f"{student} is {result['status']}; grade a mended file first")
        if not reason.strip():
            raise GraderError("Give the reason, which the student will see")
        if question in [each.name for each in self.written]:
            return self.save_manual_mark(student, question, score, reason)
        _require_within(question, score, points[question])
        now = datetime.now(UTC)
        record = {"student": student, "question": question, "score": score, "reason": reason}
        record |= {"by": getpass.getuser(), "at": now.isoformat(), "code": _code_of(result)}
        name = f"{now:%Y%m%dT%H%M%S%f}-{digest(record)[:8]}.json"
        write_record(self.folder / "adjustments" / file_stem(student) / name, record)

    def _adjustments(self, student: str) -> dict[str, Record]:
        """The latest for each question."""
        paths = sorted((self.folder / "adjustments" / file_stem(student)).glob("*.json"))
        return {record["question"]: record for record in map(read_record, paths)}

    def manual_marks(self, student: str) -> Record:
        return read_record(self._path("marks", student)).get("questions", {})

    def save_manual_mark(
        self,
        student: str,
        question: str,
        score: float,
        comment: str = "",
        rubric: tuple[str, ...] = (),
    ) -> None:
        """Record a person's mark, with the answer that it was given for."""
        points = next(each.points for each in self.written if each.name == question)
        _require_within(question, score, points)
        answer = text_to_mark(self.result(student), question)
        mark = {"score": score, "comment": comment, "rubric": list(rubric), "answer": answer}
        record = {"student": student, "questions": self.manual_marks(student) | {question: mark}}
        write_record(self._path("marks", student), record)

    def standing(self, result: Record) -> Standing:
        student, names = result["student"], [question.name for question in self.questions]
        standing = Standing(
            student, result["status"], dict.fromkeys(names), notes=list(result["notes"])
        )
        if result["status"] != "graded":
            return standing
        marks = result["examination"]["marks"]
        if marks.keys() != {q.name for q in self.questions if q not in self.written}:
            standing.status = "outdated"
            standing.notes.append("graded with another version of the assignment; grade again")
            return standing
        self._add_automatic(standing, result)
        manual = self.manual_marks(student)
        for question in self.written:
            answer, mark = text_to_mark(result, question.name), manual.get(question.name)
            if mark:
                standing.by_question[question.name] = min(mark["score"], question.points)
                if answer_changed(mark, answer):
                    standing.notes.append(
                        f"the answer to {question.name} changed after it was marked"
                    )
                if mark["score"] > question.points:
                    standing.notes.append(f"the mark for {question.name} is over its new maximum")
            elif answer:
                standing.unmarked.append(question.name)
            else:
                standing.by_question[question.name] = 0.0
        standing.lateness = self.policy.lateness(student, result["submitted"], result["late"])
        standing.notes += [standing.lateness.doubt] if standing.lateness.doubt else []
        if standing.held:
            standing.status = "held"
            standing.notes += [f"{name}: {reason}" for name, reason in standing.held.items()]
            return standing
        standing.auto_score = round(sum(standing.by_question[name] or 0 for name in marks), 2)
        earned = sum(score or 0 for score in standing.by_question.values())
        standing.score = round(earned * (1 - standing.lateness.share_lost), 2)
        return standing

    def _add_automatic(self, standing: Standing, result: Record) -> None:
        adjustments = self._adjustments(standing.student)
        points = {question.name: question.points for question in self.questions}
        for name, mark in result["examination"]["marks"].items():
            by_hand = adjustments.get(name)
            if by_hand and by_hand["code"] == _code_of(result) and by_hand["score"] <= points[name]:
                standing.by_question[name] = by_hand["score"]
                standing.adjusted[name] = by_hand["reason"]
            elif by_hand and by_hand["score"] != mark["score"]:
                standing.held[name] = (
                    f"It was set to {by_hand['score']:g} by hand, and the code or the points "
                    "have changed since."
                )
            elif mark.get("held"):
                standing.held[name] = mark["held"]
            else:
                standing.by_question[name] = mark["score"]

    def write_grades(self) -> list[Standing]:
        """Write grades.csv, and return its rows."""
        standings = sorted(map(self.standing, self.results()), key=lambda each: each.student)
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        totals = ["auto_score", "auto_max", "score", "max_score"]
        writer.writerow(
            ["student", "status", *totals, *(question.name for question in self.questions)]
        )
        for each in standings:
            numbers = [
                each.auto_score,
                self.auto_max,
                each.score,
                self.max_score,
                *each.by_question.values(),
            ]
            writer.writerow(
                [
                    as_text(each.student),
                    each.status,
                    *("" if n is None else f"{n:g}" for n in numbers),
                ]
            )
        write_atomically(self.folder / "grades.csv", text.getvalue())
        return standings


def _starter_text(assignment: Assignment, key: Key) -> str:
    if key.answer:
        return answer_cell(assignment.starter, key.answer)
    heading = re.compile(rf"^#+ {key.name}\b.*\n*", re.MULTILINE)
    texts = [text for kind, text in assignment.starter if kind == "markdown"]
    return next(heading.split(text)[-1] for text in reversed(texts) if heading.search(text))


def _require_within(question: str, score: float, points: float) -> None:
    if not 0 <= score <= points:
        raise GraderError(f"A mark for {question} must be from 0 to {points:g}, not {score:g}")


def _code_of(result: Record) -> str:
    code = [text for kind, text in result["cells"] if kind == "code" and text.strip()]
    return digest(code, result.get("companions", {}))


def text_to_mark(result: Record, question: str) -> str:
    """The answer or, if none was found, any text that may be it. With neither, the mark is 0."""
    return result["work"].get(question) or result["work"].get(UNPLACED, "")


def answer_changed(mark: Record, answer: str) -> bool:
    return mark["answer"].split() != answer.split()
