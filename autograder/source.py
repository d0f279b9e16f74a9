"""Read an assignment's source, run it, and compile it. Every fault names its line."""

import contextlib
import io
import linecache
import re
import tokenize
import traceback
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder import handout
from autograder.assignment import Assignment, Cell
from autograder.errors import GraderError
from autograder.keys import KINDS, Key
from autograder.keys.base import require
from autograder.questions import Challenge, Function, Question
from autograder.storage import digest

CELL_START = re.compile(r"^# ?%%(.*)$")
MARKER = re.compile(r"^(\s*)#+\s*(BEGIN|END) SOLUTION\s*$", re.IGNORECASE)


@dataclass
class Source:
    path: Path
    assignment: Assignment
    solved: list[Cell]  # the starter notebook with every answer filled in
    questions: dict[str, Question]
    lines: dict[str, int]  # where each question's grader cell starts


@dataclass
class _Block:
    kind: str  # markdown, code or grader
    line: int  # of its first line of text
    text: str


def load_source(path: Path) -> Source:
    path = path.resolve()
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
    ):
        return _Compiler(path).compile(_blocks(text))


def _blocks(text: str) -> list[_Block]:
    blocks = [_Block("code", 1, "")]
    for number, line in enumerate(text.split("\n"), 1):
        if start := CELL_START.match(line):
            markdown = re.search(r"\[(markdown|md)\]", start[1])
            kind = "markdown" if markdown else "grader" if "grader" in start[1] else "code"
            blocks.append(_Block(kind, number + 1, ""))
        else:
            plain = re.sub(r"^# ?", "", line) if blocks[-1].kind == "markdown" else line
            blocks[-1].text += plain + "\n"
    if not re.search(r"^[^#\s]", blocks[0].text, re.MULTILINE):
        del blocks[0]  # only comments, such as jupytext's header
    return [block for block in blocks if block.text.strip()]


class _Compiler:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.namespace: dict[str, Any] = {"__name__": "__source__", "__file__": str(path)}
        self.cells: list[handout.Pair] = []
        self.keys: list[Key] = []
        self.questions: dict[str, Question] = {}
        self.lines: dict[str, int] = {}

    def compile(self, blocks: list[_Block]) -> Source:
        with self._blame(1):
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
        self.cells[1:1] = handout.opening_cells(self.path.stem, self.keys)
        title = opening.splitlines()[0].removeprefix("# ")
        starter = [(cell.kind, cell.blank) for cell in self.cells]
        solved = [(cell.kind, cell.solved) for cell in self.cells]
        assignment = Assignment(self.path.stem, title, self.keys, starter, files)
        return Source(self.path, assignment, solved, self.questions, self.lines)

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
            if isinstance(error, SyntaxError):
                line, text = error.lineno or line, f"SyntaxError: {error.msg}"
            raise GraderError(
                f"{self.path.name}, line {line}: {subject}{' '.join(text.split())}"
            ) from error

    def _add(self, block: _Block) -> None:
        if block.kind == "markdown":
            self.cells.append(handout.same("markdown", block.text.strip("\n")))
            return
        exec(compile("\n" * (block.line - 1) + block.text, self.path, "exec"), self.namespace)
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
            self.cells.append(self._code_cell(block))
            return
        require(len(new) <= 1, f"{' and '.join(new)} need a grader cell each")
        for name, question in new.items():
            offset = len(re.split(rf"^{name}\b", block.text, flags=re.MULTILINE)[0].splitlines())
            with self._blame(block.line + offset, f"{name}: "):
                self._add_question(name, question, block)
            self.lines[name] = block.line + offset

    def _code_cell(self, block: _Block) -> handout.Pair:
        blank, solved, opened = [], [], None
        for number, line in enumerate(block.text.splitlines(), block.line):
            marker = MARKER.match(line)
            with self._blame(number):
                require(
                    marker or not re.search(r"#.*\bSOLUTION\b", line),
                    "a solution marker is misspelt",
                )
                if marker:
                    begins = marker[2].upper() == "BEGIN"
                    require(begins == (opened is None), f"this {marker[2]} SOLUTION is out of turn")
                    require(marker[1], "solution markers belong inside a function")
                    opened = number if begins else None
                    blank += [f"{marker[1]}raise NotImplementedError  # your code here"] * begins
                    continue
            solved.append(line)
            blank += [line] * (opened is None)
        with self._blame(opened or block.line):
            require(opened is None, "this BEGIN SOLUTION has no END SOLUTION in its cell")
        return handout.Pair("code", "\n".join(blank).strip("\n"), "\n".join(solved).strip("\n"))

    def _add_question(self, name: str, question: Question, block: _Block) -> None:
        require(name not in self.questions, "this name is used for two questions")
        require(question.points > 0, "points must be above 0")
        title = handout.label_heading(self.cells, name, question.points)
        answer_cell = None
        if isinstance(question, Function | Challenge):
            answer_cell = handout.cell_defining(self.cells, question.solution.__name__)
        # Seeded by text that is never released, so draws are repeatable and cannot be foreseen.
        solution_text = "" if answer_cell is None else self.cells[answer_cell].solved
        secret_seed = int(digest(block.text.split(), solution_text.split()), 16)
        kind: Any = KINDS[type(question).__name__.lower()]
        key = kind.build(name, title, question, secret_seed)
        before, after = handout.question_cells(key, question)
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
    return path.read_bytes()
