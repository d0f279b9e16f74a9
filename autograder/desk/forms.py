"""Between what a marker enters on the page, and a mark."""

from dataclasses import replace
from typing import Any

from autograder.classroom.marks import parse_points, ticked_lines
from autograder.classroom.outline import Question, earlier_lines
from autograder.classroom.records import Record
from autograder.errors import GraderError

MOST_COMMENT = 10_000


def form_of(mark: Record, question: Question) -> dict[str, Any]:
    return {
        "typed": "" if mark["typed"] is None else f"{mark['typed']:g}",
        "ticked": ticked_lines(mark, question),
        "comment": mark["comment"] if question.is_written else mark["reason"],
    }


def on_todays_rubric(draft: Record, question: Question) -> Record:
    earlier = earlier_lines(dict(draft["rubric"]), question.rubric)
    ticked = [line for line, then in earlier.items() if then in draft["form"]["ticked"]]
    return draft | {"form": draft["form"] | {"ticked": ticked}}


def mark_from(form: Record, question: Question) -> dict[str, Any]:
    words, withdrawn = form["comment"].strip(), bool(form.get("withdrawn"))
    typed = (
        parse_points(form["typed"], question) if form["typed"].strip() and not withdrawn else None
    )
    ticked = [line for line in question.rubric if line in form["ticked"]]
    if len(words) > MOST_COMMENT:
        raise GraderError(f"A comment can have at most {MOST_COMMENT:,} characters")
    if typed is None and not ticked and not withdrawn:
        raise GraderError(
            "Tick a line or type a mark; 0 is a mark" if question.rubric else "Type a mark"
        )
    if not question.is_written and not words:
        raise GraderError("Give the reason, which the student will see")
    words_go_to = "comment" if question.is_written else "reason"
    return {"typed": typed, "ticked": ticked, "withdrawn": withdrawn, words_go_to: words}


def values_from(values: dict[str, str], question: Question) -> dict[str, float]:
    try:
        numbers = {k: parse_points(v, replace(question, points=1000)) for k, v in values.items()}
    except GraderError:
        raise GraderError("Each value must be a number from 0 to 1000") from None
    if not sum(numbers.values()):
        raise GraderError("At least one line must be worth something")
    return numbers
