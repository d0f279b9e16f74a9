"""Run a source's cells, and compile its questions. Every fault names its line."""

import contextlib
import linecache
import re
import tokenize
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder import Trial, case, handout, holdout, labels, taking
from autograder.cells import SAMPLE_ID, Pair, same
from autograder.errors import GraderError
from autograder.filling import known, with_fields, with_known_values
from autograder.keys import Key, Question
from autograder.keys.base import Setting, require
from autograder.raw import as_csv
from autograder.seeds import Edition
from autograder.source_cells import Block, SourceFault, code_for_students, prose_for_students, split
from autograder.statements import defined_by
from autograder.storage import digest
from autograder.taking import Taken

SETTINGS = ("TIME_LIMIT", "MEMORY_LIMIT", "SEALED")


@dataclass
class Asked:
    """A question of the source, and the cells from its heading to its check."""

    question: Question
    title: str
    line: int
    cells: slice
    key: Key | None  # a source that only lends a question compiles no other
    counts: bool  # it is not for practice
    added: int = 0  # how many of those cells, at the end, the author did not write for students
    model: list[str] = field(default_factory=list)  # its model answer's prose, with fields
    values: dict[str, Any] = field(default_factory=dict)  # the variables that they name

    def worked(self, student_id: str) -> list[str]:
        values = self.values | self.question.fields(self.key, student_id)
        return [with_fields(text, values) for text in self.model]


@dataclass
class Loan:
    """What another source wants of this one."""

    taker: "Compiler"
    name: str  # there
    taken: Taken


class Compiler:
    def __init__(self, path: Path, edition: Edition, loan: Loan | None = None) -> None:
        self.path, self.edition, self.loan = path, edition, loan
        self.namespace: dict[str, Any] = {"__name__": "__source__", "__file__": str(path)}
        self.cells: list[Pair] = []
        self.asked: dict[str, Asked] = {}
        self.opened: dict[str, set[Path]] = {"code": set(), "grader": set()}  # by kind of cell
        self.settings: dict[str, Any] = {}  # those that grader cells set
        self.generated: list[Pair] = []  # the cells that keys added
        self.lenders: list[Compiler] = []
        self.last_line = 1
        self._seen: dict[str, Any] = {}

    def run(self) -> None:
        try:
            with tokenize.open(self.path) as file:
                text = file.read()
        except (UnicodeError, SyntaxError):
            raise GraderError(f"{self.path} is not a Python file in UTF-8") from None
        linecache.checkcache(str(self.path))
        with self.blame(1):
            blocks = split(text)
            opening = blocks[0].text.strip() if blocks and blocks[0].kind == "markdown" else ""
            require(
                opening.startswith("# "),
                "the first cell must be `# %% [markdown]`, with `# # Title`",
            )
        self.title, self.last_line = opening.splitlines()[0].removeprefix("# "), blocks[-1].line
        with contextlib.chdir(self.path.parent):
            for block in blocks:
                with self.blame(block.line):
                    self._add(block)

    @contextlib.contextmanager
    def blame(self, line: int, subject: str = "") -> Iterator[None]:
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
        if block.is_model:
            return self._add_model(block)
        if block.kind == "markdown":
            self.cells.append(same("markdown", prose_for_students(block)))
            return
        pair = code_for_students(block) if block.kind == "code" else ("", "")
        names = self._execute(block)
        new = {
            name: value
            for name, value in self.namespace.items()
            if isinstance(value, Question | Taken) and self._seen.get(name) is not value
        }
        self._seen |= new
        if block.kind == "code":
            require(not new, 'a question belongs in a `# %% tags=["grader"]` cell')
            self._refuse_secrets(block.text)
            blank, solved = pair
            if "known(" in solved:
                is_withheld = "known(" not in blank or self.namespace.get("known") is not known
                require(is_withheld, "`known` belongs between BEGIN SOLUTION and END SOLUTION")
                solved = with_known_values(solved, self.namespace)
            self.cells.append(Pair("code", blank, solved))
            return
        self.settings |= {name: self.namespace[name] for name in SETTINGS if name in names}
        if "RAW_DATA" in names:
            self.namespace["RAW_DATA"] = as_csv(self.namespace["RAW_DATA"])
        own = [name for name, value in new.items() if not isinstance(value, Taken)]
        require(len(own) <= 1, f"{' and '.join(own)} need a grader cell each")
        for name, question in new.items():
            above = re.split(rf"^{name}\b", block.text, flags=re.MULTILINE)[0]
            line = block.line + len(above.splitlines())
            with self.blame(line, f"{name}: "):
                require(name not in self.asked, "this name is used for two questions")
                if isinstance(question, Taken):
                    self._take(name, question, line)
                else:
                    self._add_question(name, question, block, line)

    def _execute(self, block: Block) -> tuple[str, ...]:
        """Returns the names that the cell mentions."""
        code = compile("\n" * (block.line - 1) + block.text, self.path, "exec")
        with labels.recording(self.opened[block.kind]):
            exec(code, self.namespace)
        return code.co_names

    def _add_model(self, block: Block) -> None:
        last = next(reversed(self.asked.values()), None)
        if last is None or last.cells.stop != len(self.cells):
            raise GraderError("a model answer must follow its question's grader cell")
        if not last.key or (last.question.has_public_model and self.edition.secret):
            return
        text = block.text.strip("\n")
        if block.kind == "code":
            self._execute(block)
            text = with_known_values(text, self.namespace)
        else:
            last.model.append(text)
            last.values = dict(self.namespace)
            text = with_fields(text, last.values | last.question.fields(last.key, SAMPLE_ID))
        self.cells.append(Pair(block.kind, "", text))
        last.cells, last.added = slice(last.cells.start, len(self.cells)), last.added + 1

    def _refuse_secrets(self, code: str) -> None:
        require("@mistake" not in code, 'a mistake belongs in a `# %% tags=["grader"]` cell')
        secret = [f.__name__ for f in (case, holdout, Trial) if self.namespace.get(f.__name__) is f]
        require(
            not any(re.search(rf"\b{name}\(", code) for name in secret),
            'cases belong in a `# %% tags=["grader"]` cell',
        )

    def _add_question(self, name: str, question: Question, block: Block, line: int) -> None:
        require(question.points >= 0, "points must be above 0, or 0 for practice")
        new_name, points = self._as_wanted(name, question.points)
        title, start = handout.label_heading(self.cells, name, points)
        place = handout.cell_defining(self.cells, question.defines) if question.defines else None
        key = self.loan.taker.key_taken(self.path, name) if self.loan else None
        require(points > 0 or not question.is_sealed, "a practice question cannot be sealed")
        after: list[Pair] = []
        if new_name:
            # Seeded by text that is never released, so draws are repeatable and cannot be foreseen.
            solution = "" if place is None else self.cells[place].solved
            seed = self.edition.seed(
                int(digest(block.text.split(), solution.split()), 16), "hidden"
            )
            given, withheld = defined_by(self.cells)
            earlier = [(each.question, each.key) for each in self.asked.values() if each.key]
            where = self.edition, self.namespace, self.cells, self.opened, withheld, given, earlier
            key = question.compile(Setting(new_name, title, points or 1, seed, *where))
            if question.defines and key.signature() is None:
                handout.name_the_blanks(self.cells, question.variables)
            place = len(self.cells) if place is None else place
            before, after = key.cells_before(question), key.cells_after(question)
            self.cells[place:place] = before
            self.cells += after
            self.generated += before + after
        section = slice(start, len(self.cells))
        self.asked[name] = Asked(question, title, line, section, key, points > 0, len(after))

    def _as_wanted(self, name: str, points: float) -> tuple[str, float]:
        """The name to compile a question under, if it is wanted at all, and its points."""
        if not self.loan:
            return name, points
        if name != self.loan.taken.question:
            return "", points
        return self.loan.name, points if self.loan.taken.points is None else self.loan.taken.points

    def taken_from(self, path: Path) -> dict[str, str]:
        """That source's names for the questions that were taken from it, with ours."""
        loans = [each.loan for each in self.lenders if each.path == path and each.loan]
        return {loan.taken.question: loan.name for loan in loans}

    def key_taken(self, path: Path, name: str) -> Key | None:
        ours = self.taken_from(path).get(name, "")
        return self.asked[ours].key if ours in self.asked else None

    def _take(self, name: str, taken: Taken, line: int) -> None:
        path, takers = taken.path(), [self]
        while loan := takers[-1].loan:
            takers.append(loan.taker)
        require(all(each.path != path for each in takers), f"{path.name} would take from itself")
        new_name, points = self._as_wanted(name, -1)
        wanted = taken if points < 0 else Taken(taken.source, taken.question, points, taken.opening)
        lender = Compiler(path, self.edition, Loan(self, new_name or name, wanted))
        lender.run()
        require(
            taken.question in lender.asked,
            f"{path.name} has no {taken.question}; it has {', '.join(lender.asked)}",
        )
        found = lender.asked[taken.question]
        for other, each in self.asked.items():
            is_same = found.question.defines and each.question.defines == found.question.defines
            require(not is_same, f"it asks for `{found.question.defines}`, as {other} does")
        names = {n: f"“{each.title}” in {lender.title}" for n, each in lender.asked.items()}
        names |= self.taken_from(path) | {taken.question: name}
        first = min(each.cells.start for each in lender.asked.values())
        is_new = taken.opening and not self.taken_from(path)
        cells = taking.lent_cells(
            lender.cells, found.cells, first, self.cells, names, name, is_new, lender.generated
        )
        cells[0] = taking.with_rules(cells[0], getattr(found.question, "forbid", []))
        # Later questions may build on what it defines.
        defined = set().union(*defined_by(cells)) & lender.namespace.keys()
        self.namespace |= {n: lender.namespace[n] for n in defined}
        self.namespace[name] = self._seen[name] = found.question
        section = slice(len(self.cells), len(self.cells) + len(cells))
        self.cells += cells
        self.lenders.append(lender)
        self.generated += lender.generated
        self.asked[name] = replace(found, line=line, cells=section)
