"""The statements of an answer, which its process sends so that a cause can point to one."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from autograder.diagnosis.challenge_flow import idle_in, own_parts, read_by, statements_in
from autograder.diagnosis.places import Place, read_place
from autograder.diagnosis.program import Definition, Program, program_behind

MOST_STATEMENTS, LONGEST, MOST_ITEMS = 300, 600, 60
Line = tuple[Place | None, str]  # a constant has no place, since its cell is not known


def listing(answer: str, namespace: dict[str, Any]) -> dict[str, Any]:
    """The statements that count and those that are idle, each with its place; the answer's
    defaults by position; and the positions of the parameters that are never read."""
    with suppress(Exception):  # the student's objects may refuse to be looked at
        if program := program_behind(answer, namespace):
            return _listed(answer, program)
    return {}


def _listed(answer: str, program: Program) -> dict[str, Any]:
    trees = {each.name: each.tree for each in program.definitions}
    idle = set().union(*(idle_in(tree, trees) for tree in trees.values()))
    named, used = _reached(answer, trees, set()), _reached(answer, trees, idle)
    live = [s for name in used & trees.keys() for s in statements_in(trees[name]) if s not in idle]
    sent: dict[str, list[Any]] = {"statements": [], "idle": []}
    read: set[str] = set()  # a default that every call replaces reads nothing
    for definition in (each for each in program.definitions if each.name in named):
        for node in sorted(statements_in(definition.tree), key=lambda node: node.lineno):
            part = sent["statements" if node in live else "idle"]
            if isinstance(node, ast.FunctionDef):
                for position, parameter, value in _defaults(node, definition, live):
                    read |= read_by(ast.Expr(value))
                    text = f"{parameter} = {ast.unparse(value)}"[:LONGEST]
                    line = [list(definition.place(value.lineno)), text]
                    if node is trees[answer]:
                        sent.setdefault("defaults", []).append([position, line])
                    else:
                        part.append(line)
            elif _says_something(node):
                read |= read_by(node)
                text = ast.unparse(node).partition("\n")[0][:LONGEST]
                part.append([list(definition.place(node.lineno)), text])
    for name, constant in program.values.items():
        if name in named & read and _is_simple(constant):
            part = sent["statements" if name in used else "idle"]
            part.insert(0, [None, f"{name} = {constant!r}"[:LONGEST]])
    sent = {name: part[-MOST_STATEMENTS:] for name, part in sent.items()}
    return sent | {"unread": _unread(trees[answer])}


def _reached(answer: str, trees: dict[str, ast.stmt], idle: set[ast.stmt]) -> set[str]:
    """The globals that the answer reads, itself or through helpers. No decorator is followed."""
    reached, waiting = set(), [answer]
    while waiting:
        if (name := waiting.pop()) not in reached and name in trees:
            statements = statements_in(trees[name])
            parts = [node for each in statements for node in own_parts(each)]
            local = {node.arg for node in parts if isinstance(node, ast.arg)}
            local |= {n.id for n in parts if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
            waiting += [n for each in statements if each not in idle for n in read_by(each) - local]
        reached.add(name)
    return reached


def _is_simple(value: Any, depth: int = 2) -> bool:
    """By exact type, since the `repr` of a student's object is their code."""
    if type(value) in (list, tuple, set, dict) and depth and len(value) <= MOST_ITEMS:
        items = [*value, *value.values()] if type(value) is dict else value
        return all(_is_simple(item, depth - 1) for item in items)
    if type(value) is int:
        return value.bit_length() < 100
    return type(value) in (float, bool, str, range, type(None))


def _defaults(
    function: ast.FunctionDef, definition: Definition, live: list[ast.stmt]
) -> Iterator[tuple[int, str, ast.expr]]:
    """Those that are read and that some call leaves as they are."""
    given, inside = function.args, statements_in(function)
    positional = given.posonlyargs + given.args
    values = [None] * (len(positional) - len(given.defaults)) + given.defaults + given.kw_defaults
    read = set().union(*(read_by(each) for each in inside if each in live))
    calls = [
        node
        for statement in live
        for node in own_parts(statement)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == function.name
    ]
    for position, (parameter, value) in enumerate(zip(positional + given.kwonlyargs, values)):
        is_passed = [
            position < min(len(call.args), len(positional))
            or any(each.arg in (parameter.arg, None) for each in call.keywords)
            for call in calls
        ]
        # Who calls a method, or a function that is handed on, is not known.
        is_left = not all(is_passed) if calls else function is definition.tree
        if value and parameter.arg in read and is_left:
            yield position, parameter.arg, value


def _says_something(node: ast.stmt) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not is_docstring and not isinstance(node, ast.ClassDef | ast.Import | ast.ImportFrom)


def _unread(tree: ast.stmt) -> list[int]:
    function: Any = getattr(tree, "value", tree)  # a lambda is assigned
    parts = (node for statement in statements_in(tree) for node in own_parts(statement))
    names = {node.id for node in parts if isinstance(node, ast.Name)}
    parameters = function.args.posonlyargs + function.args.args
    return [index for index, parameter in enumerate(parameters) if parameter.arg not in names]


class Code:
    """A listing as a student's process sent it, which may be anything."""

    def __init__(self, sent: Any, parameters: list[str]) -> None:
        self.statements: list[Line] = []
        self.idle: list[Line] = []  # their results are never used
        self.unused: list[str] = []
        match sent:
            case {"statements": list(statements), "unread": list(unread)}:
                self.unused = [name for index, name in enumerate(parameters) if index in unread]
                for default in _some(sent.get("defaults")):
                    match default:
                        case [int(position), line] if position >= len(parameters):
                            self.statements += _lines([line])
                self.statements += _lines(statements)
                self.idle = list(_lines(sent.get("idle")))

    def pointer(self, *patterns: str) -> str:
        """A sentence to end a cause with. It has the last statement with the first pattern that
        is found, and the answer's own come after those of its helpers."""
        places = (
            place
            for lines in (self.statements, self.idle)
            for pattern in filter(None, patterns)
            for place, text in reversed(lines)
            if place and re.search(pattern, text)
        )
        return next((f" Look at {place}." for place in places), "")


def is_among(pattern: str, lines: list[Line]) -> bool:
    return any(re.search(pattern, text) for _, text in lines)


def _some(sent: Any) -> list[Any]:
    return sent[:MOST_STATEMENTS] if isinstance(sent, list) else []


def _lines(sent: Any) -> Iterator[Line]:
    for line in _some(sent):
        match line:
            case [where, str(text)] if (place := read_place(where)) or where is None:
                yield place, text[:LONGEST]
