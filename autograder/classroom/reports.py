"""The report on a class: who needs a person, what to teach again, and which answers are alike."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from sys import intern
from typing import Any

from autograder.classroom.dossier import Dossier
from autograder.classroom.gradebook import Gradebook, Standing
from autograder.classroom.leaderboard import leaderboard
from autograder.classroom.marks import ticked_lines
from autograder.classroom.outline import Question
from autograder.classroom.records import Record, file_stem
from autograder.classroom.similarity import Fingerprint, copies_of, fingerprint_of, similar_groups
from autograder.diagnosis.slip_words import MEANINGS
from autograder.keys.number import normal_id
from autograder.pages import render
from autograder.values import four_digits

BINS = 10
Loss = tuple[str, str, str]  # the question, a short name, and what the students were told


@dataclass(slots=True)
class Entry:
    """The little that the report needs of one party, so that a class of any size fits."""

    standings: list[Standing]
    typed_id: str = ""
    blank: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)  # written, but it did not run under its name
    losses: list[Loss] = field(default_factory=list)
    fingerprints: dict[str, Fingerprint] = field(default_factory=dict)
    ranked: dict[str, Record] = field(default_factory=dict)  # the marks of its final models


def entry_for(dossier: Dossier, standings: list[Standing]) -> Entry:
    entry, result = Entry(standings), dossier.result
    if dossier.status != "graded":
        return entry
    entry.typed_id = normal_id(result["examination"]["typed_id"])
    for question in dossier.questions:
        name, answer = question.name, dossier.answer(question)
        if name in result.get("accidents", {}):
            entry.broken.append(name)
        elif answer.is_blank or (answer.automatic or {}).get("status") == "not attempted":
            entry.blank.append(name)
        if dossier.verdicts[name].score not in (None, question.points):
            entry.losses += [(name, intern(a), intern(b)) for a, b in _losses(dossier, question)]
        mark = answer.automatic or {}
        if mark.get("ranking") and _stands(mark, dossier.verdicts[name].score):
            entry.ranked[name] = {part: mark[part] for part in ("value", "ranking")}
        if question.has_own_words and name not in entry.blank:
            own = result["work"].get(name, "")
            entry.fingerprints[name] = fingerprint_of(
                own, question.starter, not question.is_written
            )
    return entry


def _stands(mark: Record, score: float | None) -> bool:
    """Not while it is held, nor once a person has taken points from it."""
    return score is not None and score >= mark["score"]


def _losses(dossier: Dossier, question: Question) -> Iterator[tuple[str, str]]:
    if question.is_written:
        mark = dossier.verdicts[question.name].mark
        if mark and (mark["ticked"] or not (mark["typed"] or mark["reason"])):
            ticked = ticked_lines(mark, question)
            yield from (
                ("Rubric line missed", line) for line in question.rubric if line not in ticked
            )
    elif accident := dossier.result.get("accidents", {}).get(question.name):
        yield accident["kind"].capitalize(), ""
    elif automatic := dossier.answer(question).automatic:
        yield from _automatic_losses(automatic, question)


def _automatic_losses(mark: Record, question: Question) -> Iterator[tuple[str, str]]:
    if question.options and (chosen := mark.get("chosen")):
        for letter, option in question.misjudged(chosen).items():
            did = "Chose" if letter in chosen else "Left out"
            yield f"{did} {letter}", f"“{option['text']}” {option['why']}"
    elif mark["mistake"]:
        name, hint = mark["mistake"].replace("_", " "), mark.get("cause") or mark["message"]
        yield name.capitalize(), hint.partition(" Look at line ")[0]  # without one student's line
    elif mark.get("cause_name") and mark["status"] in ("wrong", "partial"):
        name = mark["cause_name"]  # its text quotes one student's code, so it stays on their page
        yield name[0].upper() + name[1:], MEANINGS.get(name, "")
    elif mark["status"] in ("refused", "stopped"):
        yield mark["status"].capitalize(), mark["message"]
    elif mark["status"] == "partial" and (
        failed := [g for g, ok in mark["groups"].items() if not ok]
    ):
        yield from (("Hidden inputs failed", group) for group in failed)
    elif mark["status"] in ("wrong", "partial"):
        yield (
            (
                "Below the top level"
                if question.kind == "challenge" and not mark["details"]
                else "Wrong in another way"
            ),
            "",
        )


def report(book: Gradebook, entries: Sequence[Entry]) -> str:
    standings = [standing for entry in entries for standing in entry.standings]
    scores = [each.score for each in standings if each.score is not None]
    counts = Counter(min(BINS - 1, int(BINS * s / book.max_score + 1e-9)) for s in scores)
    order = {question.name: n for n, question in enumerate(book.questions)}
    losses = Counter(loss for entry in entries for loss in entry.losses)
    needs, users_of_id = defaultdict(list), defaultdict(list)
    for standing in standings:
        for note in standing.notes:
            needs[standing.status, note].append(standing.student)
    for entry in entries:
        if entry.typed_id:
            users_of_id[entry.typed_id].append(entry.standings[0].student)
    alike, copies = [], []
    for question in book.questions:
        answers = {
            entry.standings[0].student: entry.fingerprints[question.name]
            for entry in entries
            if question.name in entry.fingerprints
        }
        students = copies_of(question.solution, answers)
        copies += [(question.name, students)] * bool(students)
        groups = similar_groups(answers, not question.is_written)
        alike += [(question.name, g) for g in groups if set(g.students).difference(students)]
    boards = []
    for question in book.questions:
        ranked = (entry for entry in entries if question.name in entry.ranked)
        if marks := {_party_name(entry): entry.ranked[question.name] for entry in ranked}:
            boards.append((question, leaderboard(marks)))
    return render(
        "report.html",
        boards=boards,
        four_digits=four_digits,
        book=book,
        standings=standings,
        needs=needs,
        absent=[each.student for each in standings if each.status == "absent"],
        scores=scores,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        counts=[counts[index] for index in range(BINS)],
        difficulty=[_difficulty(question, entries) for question in book.questions],
        losses=sorted(losses.items(), key=lambda pair: (order[pair[0][0]], -pair[1], pair[0])),
        alike=alike,
        copies=copies,
        shared_ids={typed: users for typed, users in users_of_id.items() if len(users) > 1},
        file_stem=file_stem,
    )


def _party_name(entry: Entry) -> str:
    return ", ".join(standing.student for standing in entry.standings)


def _difficulty(question: Question, entries: Sequence[Entry]) -> dict[str, Any]:
    """A team counts once."""
    present = [e.standings[0] for e in entries if e.standings[0].status != "absent"]
    scores = [s for each in present if (s := each.by_question[question.name]) is not None]
    return {
        "question": question,
        "marked": len(scores),
        "share": statistics.fmean(scores) / question.points if scores else 0,
        "full": sum(score == question.points for score in scores),
        "blank": sum(question.name in entry.blank for entry in entries),
        "broken": sum(question.name in entry.broken for entry in entries),
    }
