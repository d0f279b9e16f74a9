"""Prove that an assignment marks correctly."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.answers import collect
from autograder.errors import GraderError
from autograder.examiner import Examiner
from autograder.handout import SAMPLE_ID
from autograder.keys import ChallengeKey, FunctionKey, Key, Mark, NumberKey
from autograder.keys.number import MOST_SKIPPED, unclear_draws
from autograder.questions import Number
from autograder.seeds import Edition
from autograder.source import Source, load_source
from autograder.values import decode

MOST_DEALS = 10


@dataclass(frozen=True)
class Finding:
    holds: bool
    text: str


def validate(source: Source) -> list[Finding]:
    assignment = source.assignment
    with Examiner(assignment, private=source.private) as examiner:
        solved, blank = examiner.examine(source.solved), examiner.examine(assignment.starter)
    findings = [
        Finding(False, f"the {which} notebook fails in cell {cell}: {' '.join(problem.split())}")
        for which, examination in (("solved", solved), ("blank", blank))
        for cell, problem in examination.problems
    ]
    for key in assignment.automatic:
        question: Any = source.questions[key.name]
        mark, empty = solved.marks[key.name], blank.marks[key.name]
        about = [
            Finding(
                mark.score == key.points and not mark.held,
                f"the solution earns {_earned(mark, key)}. {_why(mark, key)}",
            ),
            Finding(empty.status == "not attempted", f"the blank is {empty.status}"),
        ]
        if isinstance(key, ChallengeKey):
            practice = mark_here(key.released(), question.solution)
            passes = practice.score == key.points and not practice.held
            ceiling = "" if key.ceiling is None else f"Its ceiling is {key.ceiling:.4g}. "
            about.append(Finding(passes, f"{practice.message} {ceiling}{practice.held}"))
        if isinstance(key, FunctionKey):
            about += _function_findings(key, question.mistakes)
        if isinstance(key, NumberKey):
            about += _number_findings(key, question)
        place = f"{source.path.name}, line {source.lines[key.name]}: "
        findings += [
            Finding(f.holds, f"{'' if f.holds else place}{key.name}: {f.text}".strip())
            for f in about
        ]
    return findings


def require_valid(source: Source) -> None:
    if faults := [finding.text for finding in validate(source) if not finding.holds]:
        more = f", and {len(faults) - 1} more" if len(faults) > 1 else ""
        raise GraderError(f"{source.path.name} does not validate: {faults[0].rstrip('.')}{more}")


def deal_fairly(path: Path, edition: Edition) -> Source:
    """The source with the first of a term's splits on which its solutions earn every level."""
    for edition.deal in (*range(MOST_DEALS), 0):
        source = load_source(path, edition)
        if all(_is_fair(key, source.questions[key.name]) for key in source.assignment.keys):
            break
    return source


def _is_fair(key: Key, question: Any) -> bool:
    trials = [key.released(), key] if isinstance(key, ChallengeKey) else []
    marks = (mark_here(trial, question.solution) for trial in trials)
    return all(mark.score == key.points and not mark.held for mark in marks)


def mark_here(key: Key, answer: Any) -> Mark:
    """Mark an author's own function or value, without a kernel or the rules on what it may call."""
    namespace = {key.answer: answer, "student_id": SAMPLE_ID}
    replies = [
        collect(request | {"forbid": []}, namespace) if request else {}
        for request in (key.open_request(), key.secret_request())
    ]
    return key.mark(*json.loads(json.dumps(replies)))


def _function_findings(key: FunctionKey, mistakes: Any) -> Iterator[Finding]:
    for wrong in mistakes:
        yield _caught(key, wrong.function.__name__, mark_here(key, wrong))
    values = [case["outcome"]["value"] for case in key.visible if "value" in case["outcome"]]
    constants = [mark_here(key, _constant(decode(value))) for value in values]
    best = max((mark.score for mark in constants), default=0)
    yield Finding(best == 0, f"repeating a visible result earns {best:g}")


def _number_findings(key: NumberKey, question: Number) -> Iterator[Finding]:
    if unclear := unclear_draws(question):
        pair, skip = unclear[min(unclear)], sorted({*question.skip, *unclear})
        remedy = "delete its file in editions/" if question.seed else f"set skip={skip}"
        remedy = remedy if len(skip) <= MOST_SKIPPED else "change `draw`"
        yield Finding(
            False,
            f"{pair} are within twice the tolerance for some students' numbers; "
            f"unless it is handed out already, {remedy}",
        )
        return
    given = decode(key.variant(SAMPLE_ID)["given"])
    for wrong in question.mistakes:
        yield _caught(key, wrong.function.__name__, mark_here(key, wrong(**given)))


def _constant(value: Any) -> Callable[..., Any]:
    return lambda *args, **kwargs: value


def _caught(key: Key, name: str, mark: Mark) -> Finding:
    if mark.mistake == name and mark.score < key.points:
        return Finding(True, f"{name} is recognised, and earns {_earned(mark, key)}")
    if mark.mistake:
        return Finding(
            False, f"{name} is taken for {mark.mistake}; add a visible case on which they differ"
        )
    return Finding(False, f"{name} is not recognised; add a visible case on which it is wrong")


def _earned(mark: Mark, key: Key) -> str:
    return f"{mark.score:g} of {key.points:g}"


def _why(mark: Mark, key: Key) -> str:
    if mark.score == key.points and not mark.held and not isinstance(key, ChallengeKey):
        return ""
    return " ".join(
        [
            mark.message,
            mark.held,
            *(f"{label}: {' '.join(text.split())}" for label, text in mark.details[-1:]),
        ]
    )
