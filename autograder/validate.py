"""Prove that an assignment marks correctly."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.diagnosis.gaps import missing_cases
from autograder.errors import GraderError
from autograder.examiner import Examiner
from autograder.keys import Key, Mark
from autograder.keys.base import Finding
from autograder.keys.challenge_leaks import exposed_labels
from autograder.seeds import Edition
from autograder.source import Source, load_source

MOST_DEALS = 10
MOST_FAIR_DEALS = 4  # each costs a fit of every listed mistake


def validate(source: Source) -> list[Finding]:
    assignment = source.assignment.with_practice()
    with Examiner(assignment, private=source.private) as examiner:
        solved, blank = examiner.examine(source.solved), examiner.examine(assignment.starter)
    findings = [
        Finding(False, f"the {which} notebook fails in cell {cell}: {' '.join(problem.split())}")
        for which, examination in (("solved", solved), ("blank", blank))
        for cell, problem in examination.problems
        if which == "solved" or not any(key.at_checks for key in assignment.keys)
    ]

    def by_chance(finding: Finding) -> Finding:
        """On a term's own data a mistake may happen to do no harm, and the release must go on."""
        if finding.holds or not (assignment.edition and assignment.tables):
            return finding
        return Finding(True, f"on this term's data, {finding.text}")

    for key in assignment.automatic:
        question: Any = source.questions[key.name]
        mark, empty = solved.marks[key.name], blank.marks[key.name]
        about = [
            Finding(
                mark.score == key.points and not mark.held,
                f"the solution earns {_earned(mark, key)}. {_why(mark, key)}",
            ),
            Finding(
                empty.status == "not attempted" or getattr(key, "to_fill", None) == [],  # a gift
                f"the blank is {empty.status}",
            ),
        ]
        about += map(by_chance, key.findings(question))
        place = f"{source.path.name}, line {source.lines[key.name]}: "
        findings += [
            Finding(f.holds, f"{'' if f.holds else place}{key.name}: {f.text}".strip())
            for f in about
        ]
    return findings


def advice(source: Source) -> Iterator[Finding]:
    """Notes on a source that may be released as it is."""
    yield from exposed_labels(source)
    for key in source.assignment.automatic:
        question = source.questions[key.name]
        for note in missing_cases(key, question, source.namespace):
            yield replace(note, text=f"{source.path.name}, {key.name}: {note.text}")


def require_valid(source: Source) -> None:
    if faults := [finding.text for finding in validate(source) if not finding.holds]:
        more = f", and {len(faults) - 1} more" if len(faults) > 1 else ""
        raise GraderError(f"{source.path.name} does not validate: {faults[0].rstrip('.')}{more}")


def deal_fairly(path: Path, edition: Edition) -> Source:
    """The source with a split on which its solutions earn every level and, if it can be had
    soon, so do its sound answers and none of its mistakes."""
    fair = []
    for edition.deal in range(MOST_DEALS):
        source = load_source(path, edition)
        pairs = [(key, source.questions[key.name]) for key in source.assignment.keys]
        if all(key.is_fair(question) for key, question in pairs):
            if all(key.separates(question) for key, question in pairs):
                return source
            fair.append(edition.deal)
        if len(fair) == MOST_FAIR_DEALS:
            break
    edition.deal = min(fair, default=0)
    return load_source(path, edition)


def _earned(mark: Mark, key: Key) -> str:
    return f"{mark.score:g} of {key.points:g}"


def _why(mark: Mark, key: Key) -> str:
    if mark.score == key.points and not mark.held and key.kind != "challenge":
        return ""
    return " ".join(
        [
            mark.message,
            mark.cause,
            mark.held,
            *(f"{label}: {' '.join(text.split())}" for label, text in mark.details[-1:]),
        ]
    )
