"""The statements of an answer, which its process sends so that a cause can point to one."""

import ast
import re
from contextlib import suppress
from typing import Any

from autograder.diagnosis.places import Place, read_place
from autograder.diagnosis.program import program_behind

MOST_STATEMENTS, LONGEST = 300, 600


def listing(answer: str, namespace: dict[str, Any]) -> dict[str, Any]:
    """Each statement with its place, and the positions of the parameters that are never read."""
    with suppress(Exception):  # the student's objects may refuse to be looked at
        if program := program_behind(answer, namespace):
            statements = [
                [
                    list(definition.place(node.lineno)),
                    ast.unparse(node).partition("\n")[0][:LONGEST],
                ]
                for definition in program.definitions
                for node in sorted(_statements(definition.tree), key=lambda node: node.lineno)
            ]
            own = next(each.tree for each in program.definitions if each.name == answer)
            return {"statements": statements[-MOST_STATEMENTS:], "unread": _unread(own)}
    return {}


def _statements(tree: ast.stmt) -> list[ast.stmt]:
    idle = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and not isinstance(node, idle)
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    ]


def _unread(tree: ast.stmt) -> list[int]:
    function: Any = getattr(tree, "value", tree)  # a lambda is assigned
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    parameters = function.args.posonlyargs + function.args.args
    return [index for index, parameter in enumerate(parameters) if parameter.arg not in names]


class Code:
    """A listing as a student's process sent it, which may be anything."""

    def __init__(self, sent: Any, parameters: list[str]) -> None:
        self.statements: list[tuple[Place, str]] = []
        self.unused: list[str] = []
        match sent:
            case {"statements": list(statements), "unread": list(unread)}:
                self.unused = [name for index, name in enumerate(parameters) if index in unread]
                for statement in statements[:MOST_STATEMENTS]:
                    match statement:
                        case [where, str(text)] if place := read_place(where):
                            self.statements.append((place, text[:LONGEST]))

    def find(self, pattern: str) -> Place | None:
        """The last statement that has it. The answer's own come after those of its helpers."""
        found = (place for place, text in self.statements[::-1] if re.search(pattern, text))
        return next(found, None)

    def pointer(self, *patterns: str) -> str:
        """A sentence to end a cause with, for the first of the patterns that is found."""
        place = next(filter(None, map(self.find, filter(None, patterns))), None)
        return f" Look at {place}." if place else ""
