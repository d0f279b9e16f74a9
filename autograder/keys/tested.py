"""Which of the names that students define a test depends on, going by the source's text."""

import ast
import re
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from autograder.asserting import code_stamp
from autograder.cells import Pair
from autograder.statements import Statement, statements


def tested_names(
    code: str, earlier: Sequence[str], cells: Sequence[Pair], namespace: dict[str, Any]
) -> tuple[dict[str, list[str]], bool]:
    """The names, the latest last, with the stamps of their blanks; and whether they are sure.

    A test that names none of them is taken to be about the last answer above it.
    """
    given = [statement for text in earlier for statement in statements(text)]
    made: dict[str, list[str]] = {}
    for cell in (cell for cell in cells if cell.kind == "code"):
        blank = {statement.text for statement in statements(cell.blank)}
        for statement in statements(cell.solved):
            if statement.text in blank or cell.blank == cell.solved:
                given.append(statement)
                continue
            for name in sorted(_made_by(statement, namespace)):
                made.pop(name, None)
                made[name] = _blank_stamps(name, cell)
    needed, own = set[str](), set[str]()
    for statement in statements(code):
        needed |= statement.reads - own - _loop_variables(statement)
        own |= statement.writes - needed
    while more := {n for s in given if s.writes & needed for n in s.reads} - needed:
        needed |= more
    if found := {name: stamps for name, stamps in made.items() if name in needed}:
        return found, True
    return dict(list(made.items())[-1:]), False


def _made_by(statement: Statement, namespace: dict[str, Any]) -> set[str]:
    if statement.text.startswith(("import ", "from ")):
        return set()
    changed = {n for n in statement.reads if re.search(rf"(?m)^\s*{n}\b[.\[]", statement.text)}
    names = statement.writes | (set() if re.match(r"def |class |@", statement.text) else changed)
    values = {name: namespace.get(name) for name in names - _loop_variables(statement)}
    return {n for n, v in values.items() if v is not None and not isinstance(v, ModuleType)}


def _loop_variables(statement: Statement) -> set[str]:
    tree = ast.parse(statement.text)
    loops = [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.comprehension)]
    return {n.id for loop in loops for n in ast.walk(loop.target) if isinstance(n, ast.Name)}


def _blank_stamps(name: str, cell: Pair) -> list[str]:
    """Of the function, or of the class's methods, that have a part left out."""
    blank, solved = (_functions(name, text) for text in (cell.blank, cell.solved))
    return sorted(blank - solved)


def _functions(name: str, code: str) -> set[str]:
    found, lines = set(), code.split("\n")
    for node in ast.parse(code).body if statements(code) else []:
        if getattr(node, "name", "") == name:
            for part in node.body if isinstance(node, ast.ClassDef) else [node]:
                if isinstance(part, ast.FunctionDef):
                    first = min([part.lineno, *(each.lineno for each in part.decorator_list)])
                    found.add(code_stamp("\n".join(lines[first - 1 : part.end_lineno])))
    return found
