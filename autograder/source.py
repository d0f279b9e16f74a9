"""Read an assignment's source, run it, and compile it. Every fault names its line."""

import contextlib
import io
import linecache
import math
import re
import tokenize
import traceback
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder import handout, labels
from autograder.assignment import Assignment, Cell
from autograder.cells import Pair, same
from autograder.errors import GraderError
from autograder.keys import Key, Question
from autograder.keys.base import Setting, require
from autograder.keys.challenge import Trial, holdout
from autograder.questions import case
from autograder.seeds import Edition
from autograder.source_cells import (
    Block,
    SourceFault,
    code_for_students,
    is_source,
    prose_for_students,
    split,
)
from autograder.storage import digest

LIMITS = {"TIME_LIMIT": ("seconds", "seconds", 0.1), "MEMORY_LIMIT": ("memory_mb", "MB", 64)}


@dataclass
class Source:
    path: Path
    assignment: Assignment
    solved: list[Cell]  # the starter notebook with every answer filled in
    questions: dict[str, Question]
    lines: dict[str, int]  # where each question's grader cell starts
    private: list[Path]  # itself, and the files of its folder that it read and does not hand out


def load_source(path: Path, edition: Edition | None = None) -> Source:
    path, edition = path.resolve(), edition or Edition()
    try:
        with tokenize.open(path) as file:
            text = file.read()
    except (UnicodeError, SyntaxError):
        raise GraderError(f"{path} is not a Python file in UTF-8") from None
    linecache.checkcache(str(path))
    with (
        contextlib.chdir(path.parent),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        edition.in_force(),
    ):
        return _Compiler(path, edition).compile(text)


class _Compiler:
    def __init__(self, path: Path, edition: Edition) -> None:
        self.path, self.edition = path, edition
        self.namespace: dict[str, Any] = {"__name__": "__source__", "__file__": str(path)}
        self.cells: list[Pair] = []
        self.keys: list[Key] = []
        self.questions: dict[str, Question] = {}
        self.lines: dict[str, int] = {}
        self.opened: dict[str, set[Path]] = {"code": set(), "grader": set()}  # by kind of cell
        self.settings: dict[str, Any] = {}  # the limits that grader cells set

    def compile(self, text: str) -> Source:
        with self._blame(1):
            blocks = split(text)
            opening = blocks[0].text.strip() if blocks and blocks[0].kind == "markdown" else ""
            require(
                opening.startswith("# "),
                "the first cell must be `# %% [markdown]`, with `# # Title`",
            )
        for block in blocks:
            with self._blame(block.line):
                self._add(block)
        with self._blame(blocks[-1].line):
            require(self.keys, 'it defines no question in a `# %% tags=["grader"]` cell')
            files = {name: _handed_out(name) for name in self.namespace.get("FILES", [])}
            limits = _limits(self.settings)
        self.cells[1:1] = handout.opening_cells(self.path.stem, self.keys, self.edition.tag)
        title = opening.splitlines()[0].removeprefix("# ")
        starter = [(cell.kind, cell.blank) for cell in self.cells]
        solved = [(cell.kind, cell.solved) for cell in self.cells]
        assignment = Assignment(
            self.path.stem, title, self.keys, starter, files, limits, self.edition.tag
        )
        own = {path for path in self.opened["grader"] if not labels.installed_names({path})}
        private = {
            path for path in own if path.is_relative_to(self.path.parent) and labels.is_data(path)
        }
        private -= {Path(name).resolve() for name in files}
        return Source(
            self.path, assignment, solved, self.questions, self.lines, [self.path, *private]
        )

    @contextlib.contextmanager
    def _blame(self, line: int, subject: str = "") -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if str(error).startswith(f"{self.path.name}, line "):
                raise
            frames = traceback.extract_tb(error.__traceback__)
            line = [line, *(f.lineno or line for f in frames if f.filename == str(self.path))][-1]
            text = (
                str(error) if isinstance(error, GraderError) else f"{type(error).__name__}: {error}"
            )
            if isinstance(error, SourceFault):
                line, text = error.line, str(error)
            if isinstance(error, SyntaxError):
                line, text = error.lineno or line, f"SyntaxError: {error.msg}"
            raise GraderError(
                f"{self.path.name}, line {line}: {subject}{' '.join(text.split())}"
            ) from error

    def _add(self, block: Block) -> None:
        if block.kind == "markdown":
            self.cells.append(same("markdown", prose_for_students(block)))
            return
        pair = code_for_students(block) if block.kind == "code" else ("", "")
        code = compile("\n" * (block.line - 1) + block.text, self.path, "exec")
        with labels.recording(self.opened[block.kind]):
            exec(code, self.namespace)
        new = {
            name: value
            for name, value in self.namespace.items()
            if isinstance(value, Question) and self.questions.get(name) is not value
        }
        if block.kind == "code":
            require(not new, 'a question belongs in a `# %% tags=["grader"]` cell')
            require(
                "@mistake" not in block.text, 'a mistake belongs in a `# %% tags=["grader"]` cell'
            )
            secret = [
                f.__name__ for f in (case, holdout, Trial) if self.namespace.get(f.__name__) is f
            ]
            require(
                not any(re.search(rf"\b{name}\(", block.text) for name in secret),
                'cases belong in a `# %% tags=["grader"]` cell',
            )
            self.cells.append(Pair("code", *pair))
            return
        self.settings |= {name: self.namespace[name] for name in LIMITS if name in code.co_names}
        require(len(new) <= 1, f"{' and '.join(new)} need a grader cell each")
        for name, question in new.items():
            offset = len(re.split(rf"^{name}\b", block.text, flags=re.MULTILINE)[0].splitlines())
            with self._blame(block.line + offset, f"{name}: "):
                self._add_question(name, question, block)
            self.lines[name] = block.line + offset

    def _add_question(self, name: str, question: Question, block: Block) -> None:
        require(name not in self.questions, "this name is used for two questions")
        require(question.points > 0, "points must be above 0")
        title = handout.label_heading(self.cells, name, question.points)
        answer_cell = (
            handout.cell_defining(self.cells, question.defines) if question.defines else None
        )
        # Seeded by text that is never released, so draws are repeatable and cannot be foreseen.
        solution_text = "" if answer_cell is None else self.cells[answer_cell].solved
        secret_seed = int(digest(block.text.split(), solution_text.split()), 16)
        secret_seed = self.edition.seed(secret_seed, "hidden")
        setting = Setting(
            name,
            title,
            question.points,
            secret_seed,
            self.edition,
            self.namespace,
            self.cells,
            self.opened,
            set(),
        )
        key = question.compile(setting)
        before, after = key.cells_before(question), key.cells_after(question)
        place = len(self.cells) if answer_cell is None else answer_cell
        self.cells[place:place] = before
        self.cells += after
        self.keys.append(key)
        self.questions[name] = question


def _handed_out(name: str) -> bytes:
    path = Path(name)
    require(
        not path.is_absolute() and ".." not in path.parts,
        f"FILES: {name} is outside the source's folder",
    )
    data = path.read_bytes()
    has_solutions = re.search(rb"BEGIN (SOLUTION|HIDDEN TESTS)", data)
    require(not is_source(data) and not has_solutions, f"FILES: {name} holds solutions")
    return data


def _limits(namespace: dict[str, Any]) -> dict[str, Any]:
    limits = {}
    for name, (limit, unit, least) in LIMITS.items():
        if name in namespace:
            value = namespace[name]
            is_number = isinstance(value, int | float) and least <= value < math.inf
            require(is_number, f"{name} must be a number of {unit}, at least {least:g}")
            limits[limit] = int(value) if unit == "MB" else float(value)
    return limits
