"""Under `pytest --nbval-lax`, add a test for each question of an assignment, and a score table.

nbval passes a cell that ran out of memory and obeys skip markers, so its verdict on a check cell
is no mark. These tests come from the checks file, and run the notebook as `grade` does.
"""

import os
from collections import defaultdict
from collections.abc import Generator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from autograder.assignment import Assignment
from autograder.errors import GraderError
from autograder.examiner import Examiner
from autograder.kernel.limits import Limits
from autograder.keys import Key, Mark
from autograder.notebook import SILENT
from autograder.source import load_source
from autograder.submission import Unreadable, read_cells, require_assignment, started_assignments


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("autograder")
    group.addoption("--assignment-source", help="grade with this source's hidden cases too")
    group.addoption(
        "--question-timeout",
        type=float,
        default=Limits.seconds,
        help="seconds for a cell or question",
    )


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    report = yield
    if (
        type(collector).__name__ == "IPyNbFile"
        and report.passed
        and (paper := _find_paper(collector))
    ):
        report.result += [
            QuestionTest.from_parent(collector, name=key.name, paper=paper, key=key)
            for key in paper.assignment.automatic
        ]
    return report


def _find_paper(collector: pytest.Collector) -> "Paper | None":
    path, option = collector.path, collector.config.option
    try:
        assignment = _assignment_of(path)
        if assignment is None:
            return None
        if option.assignment_source and Path(option.assignment_source).stem == assignment.name:
            assignment = load_source(Path(option.assignment_source)).assignment
    except (GraderError, Unreadable, OSError) as error:
        pytest.exit(f"{path.name}: {error}", returncode=pytest.ExitCode.USAGE_ERROR)
    os.environ[SILENT] = "1"  # nbval's kernel inherits this, and skips the check cells
    return Paper(path, assignment, option.question_timeout)


def _assignment_of(path: Path) -> Assignment | None:
    """Which checks file a notebook answers: by its name, its setup cell, or its content."""
    if path.with_suffix(".checks").exists():
        return Assignment.load(path.with_suffix(".checks"))
    try:
        cells = read_cells(path.read_bytes())
    except Unreadable:
        return None
    for name in started_assignments([cell for cell in cells if cell[0] == "code"]):
        return Assignment.load(path.parent / f"{name}.checks")
    for assignment in map(Assignment.load, sorted(path.parent.glob("*.checks"))):
        with suppress(Unreadable):
            require_assignment(cells, assignment)
            return assignment
    return None


class Paper:
    """One notebook, which is run once for all of its questions."""

    def __init__(self, path: Path, assignment: Assignment, seconds: float) -> None:
        self.path, self.assignment, self.seconds = path, assignment, seconds

    @cached_property
    def marks(self) -> dict[str, Mark]:
        with Examiner(self.assignment, Limits(seconds=self.seconds)) as examiner:
            return examiner.examine(read_cells(self.path.read_bytes())).marks


class QuestionTest(pytest.Item):
    def __init__(self, *, paper: Paper, key: Key, **options: Any) -> None:
        super().__init__(**options)
        self.paper, self.key = paper, key

    def runtest(self) -> None:
        key = self.key
        mark = self.paper.marks[key.name]
        row = [
            self.nodeid.partition("::")[0],
            f"{key.name}. {key.title}",
            mark.status,
            mark.score,
            key.points,
        ]
        self.user_properties.append(("mark", row))  # this travels from xdist's workers too
        if mark.status != "solved":
            details = [f"  {label}: {text}" for label, text in mark.details]
            pytest.fail("\n".join([f"{mark.status}: {mark.message}", *details]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.key.name}. {self.key.title}"


def pytest_terminal_summary(terminalreporter: Any) -> None:
    tables = defaultdict(list)
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        if row := dict(getattr(report, "user_properties", [])).get("mark"):
            tables[row[0]].append((report.start, *row[1:]))
    for notebook, rows in sorted(tables.items()):
        terminalreporter.section(f"score: {notebook}")
        width = max(len(row[1]) for row in rows)
        for _, title, status, score, points in sorted(rows):
            terminalreporter.line(f"{title:<{width}}  {status:<13}  {score:>4g} / {points:g}")
        score, points = (round(sum(row[column] for row in rows), 2) for column in (3, 4))
        terminalreporter.line(f"{'Total':<{width}}  {'':<13}  {score:>4g} / {points:g}", bold=True)
