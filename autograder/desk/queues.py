"""The lists of answers that a marker works through, and the markers' progress."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from autograder.desk.index import Index, Line, Row

TO_MARK = ("unmarked", "changed")
SECOND = "second "  # before a question's name
PROBLEMS = {"held": "Held scores", "disputed": "Disagreements", "requested": "Regrade requests"}


@dataclass
class Visitor:
    """What a page says of itself with every call."""

    marker: str
    tab: str
    hide_names: bool = False
    share: tuple[int, int] = (1, 1)  # the k-th of n parts of the class

    def name_of(self, row: Row) -> str:
        return f"Answer {row.alias[:6]}" if self.hide_names else row.party.name


class Item(NamedTuple):
    row: Row
    question: str
    line: Line
    is_open: bool  # there is something left to do


def items_in(index: Index, queue: str, visitor: Visitor) -> list[Item]:
    """A marker's share is of the routine marking. Problems are everyone's."""
    rows = list(index.rows.values())
    rows = (
        rows
        if visitor.hide_names
        else sorted(rows, key=lambda r: (not r.party.students, r.party.name))
    )
    if queue in PROBLEMS:
        return [
            Item(row, name, line, True)
            for name in (question.name for question in index.book.questions)
            for row in rows
            if (line := row.lines[name]).state == queue
            or (queue == "requested" and line.is_requested)
        ]
    name, (part, parts) = queue.removeprefix(SECOND), visitor.share
    lines = [(row, row.lines[name]) for row in rows if name in row.lines]
    if queue.startswith(SECOND):
        return [
            Item(row, name, line, visitor.marker not in line.markers and len(line.markers) == 1)
            for row, line in lines
            if set(line.markers) - {visitor.marker}
        ]
    return [
        Item(row, name, line, line.state in TO_MARK and int(line.twin, 16) % parts == part - 1)
        for row, line in lines
    ]


def queues(index: Index, visitor: Visitor) -> Iterator[dict[str, Any]]:
    """In the order in which they are worked."""

    def queue(name: str, label: str, group: str) -> dict[str, Any]:
        left = sum(item.is_open for item in items_in(index, name, visitor))
        return {"id": name, "label": label, "group": group, "left": left}

    written = [question for question in index.book.questions if question.is_written]
    yield from (queue(name, label, "Needs a person") for name, label in PROBLEMS.items())
    yield from (queue(q.name, f"{q.name}. {q.title}", "Written answers") for q in written)
    for question in index.book.questions:
        if not question.is_written:
            label = f"{question.name}. {question.title}"
            yield {
                "id": question.name,
                "label": label,
                "group": "Marked by the grader",
                "left": None,
            }
    for question in written:
        yield queue(SECOND + question.name, f"{question.name}, blind", "Second opinions")


def progress(index: Index) -> list[dict[str, Any]]:
    """For each question that people mark: how many answers each has marked, and their mean."""
    table = []
    for question in index.book.questions:
        lines = [row.lines[question.name] for row in index.rows.values()]
        scores = defaultdict(list)
        for line in lines:
            for marker in set(line.markers):
                scores[marker or "A marker"].append(line.score)
        markers = [
            {"marker": marker, "count": len(given), "mean": _mean(given)}
            for marker, given in sorted(scores.items())
        ]
        if question.is_written or markers:
            left = sum(line.state in (*TO_MARK, "held") for line in lines)
            disputed = sum(line.state == "disputed" for line in lines)
            table.append(
                {"question": question.name, "left": left, "disputed": disputed, "markers": markers}
            )
    return table


def _mean(scores: list[float | None]) -> float | None:
    settled = [score for score in scores if score is not None]
    return round(statistics.fmean(settled), 2) if settled else None
