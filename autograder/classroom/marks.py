"""One question's score, derived from the grader's mark and all the marks that people gave.

A mark names the marks that were on its marker's screen. Two that do not name each other were
given independently, so both stand, and if they differ a person must settle it.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.classroom.outline import Question, earlier_lines
from autograder.classroom.records import Record
from autograder.errors import GraderError

UNPLACED = "*"  # in place of a question's name, for added text that belongs to no question
NEEDS_A_PERSON = ("held", "disputed")


@dataclass
class Verdict:
    state: str  # automatic, blank, marked, unmarked, changed, held, disputed, or none
    score: float | None = None
    why: str = ""  # why it has no score
    standing: list[Record] = field(default_factory=list)  # the marks that nothing has replaced
    note: str = ""
    requests: list[Record] = field(default_factory=list)  # regrade requests not yet answered

    @property
    def mark(self) -> Record | None:
        """The person's mark that counts."""
        return self.standing[-1] if self.state == "marked" else None


@dataclass
class Answer:
    """What there is to mark."""

    text: str = ""
    stamp: str = ""  # changes with anything that a marker would see
    automatic: Record | None = None
    is_graded: bool = False
    is_blank: bool = False


def answer_in(result: Record, question: Question) -> Answer:
    if result.get("status") != "graded":
        return Answer(stamp=result.get("content", ""))
    name, work = question.name, result["work"]
    if not question.is_written:
        automatic = result["examination"]["marks"].get(name)
        return Answer(work.get(name, ""), result["code"], automatic, automatic is not None)
    # With no answer found, any stray text or report may be it.
    text = work.get(name) or work.get(UNPLACED, "")
    stamp = result.get("stamps", {}).get(name, "")
    if question.anywhere:
        return Answer(text, stamp + result["code"], None, name in work)
    return Answer(text, stamp, None, name in work, not text and not result.get("reports"))


def verdict(
    question: Question, answer: Answer, marks: Sequence[Record], requests: Sequence[Record]
) -> Verdict:
    """`marks` and `requests` are this question's, oldest first."""
    answered = {name for mark in marks for name in mark["replaces"]}
    found = _verdict(question, answer, marks)
    found.requests = [request for request in requests if request["id"] not in answered]
    return found


def _verdict(question: Question, answer: Answer, marks: Sequence[Record]) -> Verdict:
    current = _not_replaced([mark for mark in marks if is_for(mark, answer, question)])
    default = _without_a_person(answer)
    if not current:
        earlier = [mark for mark in _not_replaced(marks) if not mark.get("withdrawn")]
        if not earlier or not answer.is_graded:
            return default
        if question.is_written:
            return Verdict("changed", why="the answer changed after it was marked")
        if (typed := earlier[-1]["typed"]) == default.score:
            return default
        return Verdict("held", why=f"It was set to {typed:g} by hand, and the code has changed.")
    given = [mark for mark in current if not mark.get("withdrawn")]
    if not given:
        default.standing = current
        return default
    if doubt := next(filter(None, (_doubt(mark, question) for mark in given)), ""):
        return Verdict("changed" if question.is_written else "held", None, doubt, current)
    scores = [score_of(mark, question) for mark in given]
    if len({*scores, *([default.score] if len(given) < len(current) else [])} - {None}) > 1:
        views = [f"{mark['by'] or 'a marker'} gave {n:g}" for mark, n in zip(given, scores)]
        views += ["another went back to the grader's mark"] * (len(given) < len(current))
        return Verdict("disputed", None, f"Markers disagree: {', '.join(views)}.", current)
    found = Verdict("marked", scores[0], standing=sorted(current, key=lambda mark: mark in given))
    if (now := default.score or 0) > max(scores[0], given[-1].get("automatic") or 0):
        found.note = f"it was set to {scores[0]:g} by hand, and the grader now gives {now:g}"
    return found


def _without_a_person(answer: Answer) -> Verdict:
    if not answer.is_graded:
        return Verdict("none")
    if answer.automatic is None:
        return Verdict("blank", 0.0) if answer.is_blank else Verdict("unmarked")
    if held := answer.automatic.get("held"):
        return Verdict("held", why=held)
    return Verdict("automatic", answer.automatic["score"])


def _not_replaced(marks: Sequence[Record]) -> list[Record]:
    replaced = {name for mark in marks for name in mark["replaces"]}
    return [mark for mark in marks if mark["id"] not in replaced]


def is_for(mark: Record, answer: Answer, question: Question) -> bool:
    """Whether a mark was given for this very answer. Format 1 knew only its text."""
    if question.is_written and answer.is_graded and not (mark["stamp"] and answer.stamp):
        return mark["answer"].split() == answer.text.split()
    return mark["stamp"] == answer.stamp


def ticked_lines(mark: Record, question: Question) -> list[str]:
    """The mark's ticks on the rubric as it is now."""
    earlier = earlier_lines(mark["rubric"], question.rubric)
    return [line for line in question.rubric if earlier.get(line) in mark["ticked"]]


def score_of(mark: Record, question: Question) -> float:
    if mark["typed"] is not None:
        return mark["typed"]
    return round(sum(question.rubric[line] for line in ticked_lines(mark, question)), 6)


def _doubt(mark: Record, question: Question) -> str:
    typed, points = mark["typed"], question.points
    if typed is None:
        new = [
            line
            for line in question.rubric
            if line not in earlier_lines(mark["rubric"], question.rubric)
        ]
        return f"It was marked before the rubric had the line “{new[0]}”." if new else ""
    if typed > points or (typed and mark["points"] != points):
        return f"It was given {typed:g} of {mark['points']:g}, and is now out of {points:g}."
    return ""


def parse_points(text: str, question: Question) -> float:
    """A mark as a person types it, with a decimal point or comma."""
    found = re.fullmatch(r"\d{1,4}(?:\.\d*|,\d\d?)?|[.,]\d\d?", text.strip(), re.ASCII)
    points = float(found[0].replace(",", ".")) if found else math.nan
    if not 0 <= points <= question.points:
        raise GraderError(
            f"A mark for {question.name} must be a number from 0 to {question.points:g}, "
            f"not {text.strip()[:20]!r}"
        )
    return points
