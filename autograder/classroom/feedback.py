"""The reason for every point that a student lost, as a page and as plain text."""

import textwrap
from dataclasses import dataclass, field

from markupsafe import escape

from autograder.classroom.dossier import Dossier
from autograder.classroom.gradebook import Gradebook, Standing
from autograder.classroom.marks import UNPLACED, Verdict, score_of, ticked_lines
from autograder.classroom.outline import Question
from autograder.classroom.records import Record, Store
from autograder.kernel.limits import MAX_OUTPUT
from autograder.keys.cases import FRESH
from autograder.keys.function import NOT_COMPUTED
from autograder.pages import render

NO_SCORE = {
    "absent": "Nothing was handed in.",
    "excused": "You are excused from this assignment.",
    "outdated": "This submission is being graded again, so it has no score yet.",
}


@dataclass
class Card:
    question: Question
    look: str  # as in card.html
    standing: str
    lines: list[tuple[str, str]] = field(default_factory=list)  # (a lead in bold, text)
    details: list[tuple[str, str]] = field(default_factory=list)
    code: str = ""
    html: str = ""


def shown(store: Store, result: Record, name: str) -> str:
    """A written answer as sanitised HTML. Results in format 1 have only its text."""
    if "shown" in result:
        return store.kept(result["shown"].get(name, "")).decode()
    text = result.get("work", {}).get(name)
    return f"<pre>{escape(text)}</pre>" if text else ""


def graders_card(result: Record, question: Question) -> Card:
    """What the grader's own run found."""
    mark = result["examination"]["marks"][question.name]
    card = Card(question, mark["status"], f"{mark['score']:g} of {question.points:g}")
    card.lines, card.details = [("", mark["message"])], mark["details"]
    if mark.get("cause"):
        card.lines.append(("A common mistake." if mark["mistake"] else "Cause.", mark["cause"]))
    if accident := result.get("accidents", {}).get(question.name):
        card.look, card.lines = "wrong", [("", accident["cause"])]
    if card.look != "not attempted" or mark.get("held"):
        card.code = result["work"].get(question.name, "")
    if mark["status"] == "solved":
        return card
    if question.options and (chosen := mark.get("chosen")):
        card.lines = []
        for letter, option in question.misjudged(chosen).items():
            lead = (
                f"Not {letter}." if letter in chosen else f"{letter} is right, and you left it out."
            )
            card.lines.append((lead, option["why"]))
    if groups := mark["groups"]:
        if "credit" not in mark and not any(groups.values()):  # format 1 hid any that passed
            card.lines.append(("", f"It fails on {FRESH}. {NOT_COMPUTED}"))
            return card
        worth = f"{round(question.points / len(groups), 2):g}"
        listing = " · ".join(f"{'✓' if passed else '✗'} {name}" for name, passed in groups.items())
        card.lines.append((f"Hidden inputs, worth {worth} a group.", listing))
        card.lines += [("", mark["credit"])] if mark.get("credit") else []
    return card


def _automatic(dossier: Dossier, question: Question, found: Verdict) -> Card:
    has_run = dossier.answer(question).is_graded
    card = (
        graders_card(dossier.result, question) if has_run else Card(question, "not attempted", "")
    )
    if found.state in ("automatic", "none"):
        return card
    if has_run:
        card.lines.insert(0, ("", f"The grader's own run gave {card.standing}:"))
    if found.mark:
        card.look = (
            "solved" if found.score == question.points else "partial" if found.score else "wrong"
        )
        card.lines.insert(0, ("Set by hand.", found.mark["reason"]))
    else:
        card.look = "held"
        card.lines.insert(
            0, ("Why.", found.why if found.state == "held" else "It is being marked again.")
        )
    return card


def _written(dossier: Dossier, question: Question, found: Verdict) -> Card:
    store, result = dossier.store, dossier.result
    html = shown(store, result, question.name) or shown(store, result, UNPLACED)
    card = Card(question, "not attempted" if found.state == "blank" else "written", "", html=html)
    if not html and dossier.answer(question).is_graded:
        where = "; your report was read for it" if result.get("reports") else ""
        card.lines.append(("", f"No answer was found under the question{where}."))
    if found.state == "changed":
        card.lines.append(("", "The answer or its rubric changed, so it will be marked again."))
    if not (mark := found.mark):
        return card
    ticked, typed = ticked_lines(mark, question), mark["typed"]
    by_rubric = score_of(mark | {"typed": None}, question)
    if ticked or not (typed or mark["reason"]):
        card.lines += [
            ("✓" if line in ticked else "✗ Missing:", f"{line} ({points:g})")
            for line, points in question.rubric.items()
            if line in ticked or typed != question.points
        ]
        if typed not in (None, by_rubric):
            card.lines.append(
                ("", f"The lines ticked make {by_rubric:g}; the marker gave {typed:g}.")
            )
    elif typed != question.points and (typed or not mark["reason"]):
        asked = "; ".join(f"{line} ({points:g})" for line, points in question.rubric.items())
        card.lines.append(("Marked as a whole.", f"A full answer: {asked}."))
    card.lines += [
        ("Comment.", text) for text in dict.fromkeys(m["comment"] for m in found.standing) if text
    ]
    card.lines += [("Set by hand.", mark["reason"])] if mark["reason"] else []
    return card


def cards(dossier: Dossier, standing: Standing) -> list[Card]:
    if standing.status not in ("graded", "held"):
        return []
    found = []
    for question in dossier.questions:
        verdict = dossier.verdicts[question.name]
        card = (_written if question.is_written else _automatic)(dossier, question, verdict)
        waiting = "not marked yet" if question.is_written else "held for a person"
        score = standing.by_question[question.name]
        card.standing = waiting if score is None else f"{round(score, 2):g} of {question.points:g}"
        card.lines += [("A regrade is requested.", each["reason"]) for each in verdict.requests]
        found.append(card)
    return found


def summary(
    book: Gradebook, dossier: Dossier, standing: Standing, for_team: bool = False
) -> list[str]:
    """The total first. What a whole team will read says nothing of one member's slip days."""
    total, late = f"{book.max_score:g}", standing.lateness
    if standing.status in NO_SCORE:
        is_zero = standing.status == "absent" and standing.score is not None
        return [f"{standing.score or 0:g} of {total}"] * is_zero + [NO_SCORE[standing.status]]
    if standing.status not in ("graded", "held"):
        why = standing.notes if standing.status != "unmatched" else ["It is not known whose it is."]
        return ["This submission has no score.", *why, "Please contact your instructor."]
    if standing.score is None:
        held = [name for name, score in standing.by_question.items() if score is None]
        lines = [f"There is no total yet: a person will look at {', '.join(held) or 'it'}."]
        return lines + [f"Its lateness is not settled: {late.held}."] * bool(late.held)
    earned = round(sum(score or 0 for score in standing.by_question.values()), 2)
    if for_team and late.days:
        return [f"{earned:g} of {total} for the team, before any late penalty"]
    lines = [f"{standing.score:g} of {total}"]
    if standing.unmarked:
        lines[0] += f" so far; {', '.join(standing.unmarked)} still to be marked"
    if late.days:
        slip = f" Slip days cover {late.slip_days}." if late.slip_days else ""
        lost = f" The marks below make {earned:g}, less {round(100 * late.share_lost, 2):g}%."
        lines.append(
            f"Handed in {late.days} day{'s' * (late.days > 1)} late.{slip}"
            + lost * bool(late.share_lost)
        )
    if len({attempt["text"] for attempt in dossier.attempts}) > 1 or dossier.attempt.get("notes"):
        lines.append(f"The file that counts is {dossier.attempt['file'].rpartition('/')[2]}.")
    return lines


def page(book: Gradebook, dossier: Dossier, standing: Standing, for_team: bool = False) -> str:
    party, found = standing.party, cards(dossier, standing)
    who = [standing.student, standing.name] * (not for_team) + [party.name] * (
        len(party.students) > 1
    )
    return render(
        "feedback.html",
        title=book.title,
        who=" · ".join(filter(None, who)),
        summary=summary(book, dossier, standing, for_team),
        cards=found,
        examination=dossier.result.get("examination") if found else None,
        max_output=MAX_OUTPUT,
    )


def text(
    book: Gradebook, dossier: Dossier, standing: Standing, for_team: bool = False
) -> list[str]:
    """The page without the student's own work, in blocks."""

    def wrapped(line: str) -> str:
        return "\n".join(
            textwrap.fill(part, 88, subsequent_indent="  ") for part in line.splitlines()
        )

    blocks = [[book.title, *summary(book, dossier, standing, for_team)]]
    for card in cards(dossier, standing):
        lines = [f"{lead} {words}".strip() for lead, words in card.lines]
        heading = f"{card.question.name}. {card.question.title}: {card.standing}"
        blocks.append([heading, *lines, *(f"{label}: {words}" for label, words in card.details)])
    if problems := dossier.result.get("examination", {}).get("problems"):
        blocks.append(
            ["Errors while running your notebook", *(f"Cell {n}: {p}" for n, p in problems)]
        )
    return ["\n".join(map(wrapped, block)) for block in blocks]
