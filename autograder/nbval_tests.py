"""Under `pytest --nbval-lax`, a test for each question of an assignment.

nbval passes a cell that ran out of memory and obeys skip markers, so its verdict on a check cell
is no mark. These tests come from the checks file, and run the notebook as `grade` does.
"""

import os
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pytest

from autograder import colab
from autograder.assignment import Assignment
from autograder.cards import reasons
from autograder.classroom import companions
from autograder.classroom.entries import entries_beside
from autograder.edition import checks_file, tag_in
from autograder.errors import GraderError
from autograder.examiner import Examiner
from autograder.kernel.limits import Limits
from autograder.keys import Key, Mark
from autograder.notebook import SILENT
from autograder.source import load_source
from autograder.submission import (
    Unreadable,
    read_cells,
    read_notebook,
    require_assignment,
    started_assignments,
)
from autograder.versions import checks_for, first_version, record_in

_load_once = cache(load_source)
LATEST = pytest.StashKey[Examiner]()


def with_questions(collector: pytest.Collector, cells: list[Any], row_name: str) -> list[Any]:
    """The tests of a notebook, given nbval's own."""
    path, option = collector.path, collector.config.option
    try:
        source = option.assignment_source and _load_once(Path(option.assignment_source).resolve())
        assignment = None
        if source:  # a notebook that was handed in alone has no checks file beside it
            with suppress(Unreadable):
                require_assignment(read_cells(path.read_bytes()), source.assignment)
                assignment = source.assignment
        assignment = assignment or _assignment_of(path)
        if assignment is None:
            return [] if source else cells
        paper = Paper(path, assignment, collector.config, source.private if source else [])
    except (GraderError, Unreadable, OSError) as error:
        pytest.exit(f"{path.name}: {error}", returncode=pytest.ExitCode.USAGE_ERROR)
    os.environ[SILENT] = "1"  # nbval's kernel inherits this, and skips the check cells
    parent = Questions.from_parent(collector.parent, path=path)  # type: ignore[arg-type]
    questions = [
        QuestionTest.from_parent(parent, name=key.name, paper=paper, key=key, row_name=row_name)
        for key in assignment.automatic
    ]
    _make_runnable([item.cell for item in cells], paper.notebook.from_colab)
    # nbval's kernel is not contained. It runs last, and not at all where a source could be read.
    return questions if source else questions + cells


def _make_runnable(cells: list[Any], from_colab: bool) -> None:
    """Colab saves outputs with no execution count, for which nbval would fail the cell."""
    code = colab.runnable({n: cell.source for n, cell in enumerate(cells)}, from_colab)
    for cell, text in zip(cells, code.values()):
        cell.source = text
        if cell.get("execution_count") is None:
            cell.outputs = []


def _assignment_of(path: Path) -> Assignment | None:
    """Which checks file a notebook answers: by its name, its setup cell, or its content."""
    cells = []
    with suppress(Unreadable):
        cells = read_cells(path.read_bytes())
    tag = tag_in(record_in(cells))
    named = checks_for(checks_file(path.parent, first_version(path).stem, tag), cells)
    if named.exists():
        return Assignment.load(named)
    if not cells:
        return None
    for name in started_assignments([cell for cell in cells if cell[0] == "code"]):
        return Assignment.load(checks_for(checks_file(path.parent, name, tag), cells))
    for assignment in map(Assignment.load, sorted(path.parent.glob("*.checks"))):
        with suppress(Unreadable):
            require_assignment(cells, assignment)
            return assignment
    return None


class Paper:
    """One notebook, which is read before any code can change it, and run once for all questions."""

    def __init__(
        self, path: Path, assignment: Assignment, config: pytest.Config, private: list[Path]
    ) -> None:
        self.assignment, self.config, self.private = assignment, config, private
        self.notebook = read_notebook(path.read_bytes())
        beside = entries_beside(path.resolve().parent, private)
        self.files = companions.read_companions(beside, self.notebook.cells, companions.named)[0]

    @cached_property
    def marks(self) -> dict[str, Mark]:
        return self._examiner().examine(self.notebook, self.files).marks

    def _examiner(self) -> Examiner:
        """Notebooks of one assignment share it, since it takes a second or two to start."""
        config, latest = self.config, self.config.stash.get(LATEST, None)
        if latest and latest.assignment == self.assignment:
            return latest
        if latest:
            latest.__exit__()
        limits = Limits(**self.assignment.limits)
        limits = replace(limits, seconds=config.option.question_timeout or limits.seconds)
        config.stash[LATEST] = examiner = Examiner(self.assignment, limits, self.private)
        config.add_cleanup(examiner.__exit__)
        return examiner


class Questions(pytest.File):
    """Their own parent, so that the marks do not depend on nbval's kernel starting."""

    def collect(self) -> list[pytest.Item]:
        return []


class QuestionTest(pytest.Item):
    def __init__(self, *, paper: Paper, key: Key, row_name: str, **options: Any) -> None:
        super().__init__(**options)
        self.paper, self.key, self.row_name = paper, key, row_name

    def runtest(self) -> None:
        key = self.key
        mark = self.paper.marks[key.name]
        status, score = ("held", 0) if mark.held else (mark.status, mark.score)
        row = [
            self.nodeid.partition("::")[0],
            f"{key.name}. {key.title}",
            status,
            *((None, None) if status == "recorded" else (score, key.points)),
        ]
        self.user_properties.append((self.row_name, row))  # this travels from xdist's workers too
        if status not in ("solved", "recorded"):
            details = [f"  {line}" for line in reasons(mark)]
            verdict = f"{status}: {mark.message} {mark.held}".strip()
            pytest.fail("\n".join([verdict, *details]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.key.name}. {self.key.title}"
