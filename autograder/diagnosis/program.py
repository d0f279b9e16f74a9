"""The notebook's own functions and classes behind an answer, as trees that can be edited."""

import ast
import inspect
import linecache
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from autograder.diagnosis.places import Place, blank_lines_above
from autograder.statements import copied

MAX_NODES = 4000


@dataclass(eq=False)
class Definition:
    """One statement of a cell: a `def`, a `class`, or the assignment of a lambda."""

    name: str
    tree: ast.stmt
    filename: str
    lines: list[str]  # of the whole cell
    offset: int  # from the tree's line numbers to those in Jupyter's margin

    def compiled(self, tree: ast.stmt | None = None) -> CodeType:
        return compile(ast.Module([tree or self.tree], []), self.filename, "exec")

    def place(self, line: int) -> Place:
        around = [
            node.name
            for node in ast.walk(self.tree)
            if isinstance(node, ast.FunctionDef) and node.lineno <= line <= (node.end_lineno or 0)
        ]
        function = around[-1] if around else self.name
        return Place(line + self.offset, function, self.lines[line - 1].strip())


@dataclass
class Program:
    definitions: list[Definition]  # each after those that it uses
    values: dict[str, Any]  # the other globals that they read

    def namespace(self, edited: Definition | None = None) -> dict[str, Any]:
        """Everything defined afresh, with `edited` as its tree is now."""
        if not hasattr(self, "_codes"):
            self._codes = {each: each.compiled() for each in self.definitions}
        return self.run(self._codes | ({edited: edited.compiled()} if edited else {}))

    def run(self, codes: dict[Definition, CodeType], **more: Any) -> dict[str, Any]:
        namespace = self.values | more
        for code in codes.values():
            exec(code, namespace)
        return namespace


def program_behind(answer: str, namespace: dict[str, Any]) -> Program | None:
    """None if the answer is no function or class whose source is at hand."""
    program, seen = Program([], {"__name__": namespace.get("__name__")}), set()

    def visit(name: str) -> None:
        if name in seen or name not in namespace:
            return
        seen.add(name)
        if definition := _definition(name, namespace):
            for node in ast.walk(definition.tree):
                if isinstance(node, ast.Name):
                    visit(node.id)
            program.definitions.append(definition)
        elif name != "open":  # IPython's own stands in for the built-in one, and does not pickle
            program.values[name] = namespace[name]

    visit(answer)
    size = sum(1 for each in program.definitions for _ in ast.walk(each.tree))
    return program if 0 < size <= MAX_NODES else None


def _definition(name: str, namespace: dict[str, Any]) -> Definition | None:
    for code in _codes(namespace[name], namespace):
        lines = linecache.getlines(code.co_filename)
        with suppress(SyntaxError, ValueError):
            for node in _statements("".join(lines)):
                first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
                if first <= code.co_firstlineno <= (node.end_lineno or 0) and _binds(node) == name:
                    offset = blank_lines_above(code.co_filename)
                    return Definition(name, copied(node), code.co_filename, lines, offset)
    return None


@lru_cache(maxsize=8)
def _statements(text: str) -> list[ast.stmt]:
    """An author's "cell" is the whole source, which is slow to parse for each function."""
    return ast.parse(text).body


def _codes(value: Any, namespace: dict[str, Any]) -> Iterator[CodeType]:
    """Types are asked first, since looking at a student's object may run its code."""
    for part in vars(value).values() if issubclass(type(value), type) else [value]:
        if type(part) is FunctionType or type(part).__module__ == "functools":
            part = inspect.unwrap(part)
        if type(part) is FunctionType and part.__globals__ is namespace:
            yield part.__code__


def _binds(statement: ast.stmt) -> str | None:
    match statement:
        case (
            ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)], ast.Lambda())
        ):
            return name
    return None
