"""Where each answer in a class stands, kept up to date by reading only what is new."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from autograder.classroom.dossier import Dossier
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.marks import UNPLACED
from autograder.classroom.outline import Question
from autograder.classroom.parties import Party
from autograder.storage import digest


class Line(NamedTuple):
    """One party's answer to one question."""

    state: str
    score: float | None
    twin: str  # the same for answers that look the same
    markers: tuple[str, ...]  # whose marks stand
    is_requested: bool
    comment: str


@dataclass
class Row:
    party: Party
    alias: str  # says nothing of who it is, and is all that the page knows them by
    lines: dict[str, Line]


class Index:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._kept: dict[str, tuple[object, Row]] = {}
        self.refresh()

    def refresh(self) -> None:
        self.book = book = Gradebook(self.folder)
        earlier, self._kept = self._kept, {}
        for party in book.parties:
            state = (book.questions, party.students, party.listing)
            then, row = earlier.get(party.name, (None, None))
            if row is None or then != state:
                dossier = book.open(party)
                lines = {question.name: _line(dossier, question) for question in book.questions}
                row = Row(party, digest(book.settings("assignment")[0]["id"], party.name), lines)
            self._kept[party.name] = (state, row)
        rows = (row for _, row in self._kept.values() if row.party.listing)
        self.rows = {row.alias: row for row in sorted(rows, key=lambda row: row.alias)}


def twin_of(dossier: Dossier, question: Question) -> str:
    answer, result = dossier.answer(question), dossier.result
    if not answer.is_graded:
        return digest(dossier.party.name)
    if mark := answer.automatic:
        return digest(answer.text, mark["score"], mark["message"], mark.get("held"))
    return digest(answer.text.split(), answer.stamp, result.get("stamps", {}).get(UNPLACED))


def _line(dossier: Dossier, question: Question) -> Line:
    found = dossier.verdicts[question.name]
    markers = tuple(mark["by"] for mark in found.standing if not mark.get("withdrawn"))
    comment = found.mark["comment"] or found.mark["reason"] if found.mark else ""
    twin = twin_of(dossier, question)
    return Line(found.state, found.score, twin, markers, bool(found.requests), comment)
