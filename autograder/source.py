"""An assignment's source, compiled: the assignment, its solved notebook and its private files."""

import contextlib
import io
import math
import os
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

from autograder import handout, labels
from autograder.assignment import Assignment
from autograder.cells import Cell, Pair
from autograder.compiler import Asked, Compiler
from autograder.edition import edition_comment
from autograder.keys import Question
from autograder.keys.base import require
from autograder.seeds import Edition
from autograder.source_cells import is_source

LIMITS = {"TIME_LIMIT": ("seconds", "seconds", 0.1), "MEMORY_LIMIT": ("memory_mb", "MB", 64)}


@dataclass
class Source:
    path: Path
    assignment: Assignment
    solved: list[Cell]  # the starter notebook with every answer filled in
    questions: dict[str, Question]
    lines: dict[str, int]  # where each question's grader cell starts
    private: list[Path]  # itself, and the files of its folder that it read and does not hand out
    namespace: dict[str, Any] = field(default_factory=dict)  # as its last cell left it
    sections: dict[str, tuple[Asked, list[Pair]]] = field(default_factory=dict)  # by question


def load_source(path: Path, edition: Edition | None = None) -> Source:
    compiler = Compiler(path.resolve(), edition or Edition())
    with (
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        compiler.edition.in_force(),
        _without_windows(),
    ):
        compiler.run()
    with compiler.blame(compiler.last_line):
        return _source_of(compiler)


@contextlib.contextmanager
def _without_windows() -> Iterator[None]:
    """A solution's `plt.show()` must not wait for a person, nor its figures stay open."""

    def figures() -> set[int]:
        pyplot = sys.modules.get("matplotlib.pyplot")
        return set(pyplot.get_fignums() if pyplot else [])

    before = figures()
    with mock.patch.dict(os.environ, MPLBACKEND="agg"):
        yield
    for number in figures() - before:
        sys.modules["matplotlib.pyplot"].close(number)


def _source_of(compiler: Compiler) -> Source:
    asked, name, tag = compiler.asked, compiler.path.stem, compiler.edition.tag
    require(asked, 'it defines no question in a `# %% tags=["grader"]` cell')
    keys = [each.key for each in asked.values() if each.key and each.counts]
    practice = [each.key for each in asked.values() if each.key and not each.counts]
    require(keys, "all of its questions are for practice; give one some points")
    sealed = compiler.settings.get("SEALED", False)
    require(isinstance(sealed, bool), "SEALED must be True or False")
    cells = [handout.sealed(cell) if sealed else cell for cell in compiler.cells]
    blind, tables = [name for name in asked if asked[name].question.is_sealed], _tables(compiler)
    cells[1:1] = handout.opening_cells(
        name, keys, edition_comment(keys, tag, tables), sealed, blind
    )
    starter = [(cell.kind, cell.blank) for cell in cells if cell.blank or not cell.solved]
    files, limits, private = _needs(compiler)
    assignment = Assignment(
        name, compiler.title, keys, starter, files, limits, tag, practice, sealed
    )
    assignment.formerly = compiler.namespace.get("FORMERLY", {})
    assignment.blind, assignment.tables = blind, tables
    assignment.released()  # so that what cannot be sealed is refused now
    return Source(
        compiler.path,
        assignment,
        [(cell.kind, cell.solved) for cell in cells],
        {name: each.question for name, each in asked.items()},
        {name: each.line for name, each in asked.items()},
        list(dict.fromkeys(private)),
        compiler.namespace,
        {name: (each, compiler.cells[each.cells]) for name, each in asked.items()},
    )


def _tables(compiler: Compiler) -> dict[str, str]:
    tables = dict(compiler.namespace.get("RAW_DATA", {}))
    for lender in compiler.lenders:
        for name, text in _tables(lender).items():
            require(tables.setdefault(name, text) == text, f"two sources have different {name}")
    return tables


def _needs(compiler: Compiler) -> tuple[dict[str, bytes], dict[str, Any], list[Path]]:
    """The files to hand out, the limits and the private paths, with those of its lenders."""
    folder = compiler.path.parent
    files = {name: _handed_out(folder, name) for name in compiler.namespace.get("FILES", [])}
    handed_out = {(folder / name).resolve() for name in files}
    private = [compiler.path] + [
        path
        for path in compiler.opened["grader"] - handed_out
        if path.is_relative_to(folder)
        and labels.is_data(path)
        and not labels.installed_names({path})
    ]
    limits: dict[str, Any] = {}
    for lent_files, lent_limits, lent_private in map(_needs, compiler.lenders):
        for name, data in lent_files.items():
            require(files.setdefault(name, data) == data, f"two sources hand out different {name}")
        limits |= {name: max(value, limits.get(name, 0)) for name, value in lent_limits.items()}
        private += lent_private
    return files, limits | _limits(compiler.settings), private


def _handed_out(folder: Path, name: str) -> bytes:
    path = Path(name)
    require(
        not path.is_absolute() and ".." not in path.parts,
        f"FILES: {name} is outside the source's folder",
    )
    data = (folder / path).read_bytes()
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
