"""Where in a tree an edit can be made, and what is known there."""

import ast
import copy
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

Change = tuple[Any, Any, Any]  # holder[key] = new, where text stands for the expression
Sorts = Mapping[ast.AST, set[str]]
Offers = Iterator[tuple[Any, ...]]  # kind of slip, cost, text, and perhaps a label
NUMERIC = {"number", "vector", "matrix"}
NP = "__import__('numpy')"  # whatever the notebook calls it
ARRAYS = {"vector", "matrix"}


def sorts_of(value: Any) -> set[str]:
    """As much of a value's type as decides which edits are worth trying."""
    if isinstance(value, int | float | np.number | np.bool_):
        is_flag, is_whole = isinstance(value, bool | np.bool_), isinstance(value, int | np.integer)
        return {"number", "flag" if is_flag else "whole" if is_whole else "real"}
    if isinstance(getattr(value, "ndim", None), int):
        kind = getattr(getattr(value, "dtype", None), "kind", "f")
        content = {"b": "flag", "i": "whole"}.get(kind, "real")
        return {"matrix" if value.ndim > 1 else "vector", content}
    if isinstance(value, list | tuple | set | dict | range | zip | enumerate):
        return {"collection"}
    return {"text" if isinstance(value, str) else "other"}


def text_of(node: Any, **fields: Any) -> str:
    """The node's source, with these fields changed."""
    changed = copy.copy(node)
    vars(changed).update(fields)
    return ast.unparse(changed)


def without(items: list[Any], item: Any) -> list[Any]:
    return [other for other in items if other is not item]


class Scope:
    """One outermost function, with all that is nested in it."""

    def __init__(self, tree: ast.AST, sorts: Sorts) -> None:
        self.tree, self._sorts = tree, sorts
        self.parents = {c: node for node in ast.walk(tree) for c in ast.iter_child_nodes(node)}
        self._names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]

    def sorts(self, node: ast.AST) -> set[str]:
        """Empty if the expression was not seen to run."""
        return self._sorts.get(node, set())

    @cached_property
    def variables(self) -> dict[str, set[str]]:
        """Each local name, and each attribute of `self`, with its sorts."""
        found: dict[str, set[str]] = {}
        for node in ast.walk(self.tree):
            match node:
                case ast.arg(name) | ast.Name(name, ast.Store()) if name not in ("self", "_"):
                    found.setdefault(name, set())
                case ast.Attribute(ast.Name("self"), name) if self.sorts(node) - {"other"}:
                    found.setdefault(f"self.{name}", set()).update(self.sorts(node))
        for node in self._names:
            if node.id in found:
                found[node.id] |= self.sorts(node)
        return found

    @cached_property
    def unused(self) -> list[str]:
        """Arguments and variables that are never read: a sign of what was forgotten."""
        read = {node.id for node in self._names if isinstance(node.ctx, ast.Load)}
        return [name for name in self.variables if name not in read and "." not in name]

    def known_at(self, node: Any, wanted: set[str] | None = None) -> list[str]:
        """The variables that may have a value at a node, of the wanted sorts or of unknown ones."""
        return [
            name
            for name, sorts in self.variables.items()
            if self._first_lines.get(name, 0) <= node.end_lineno
            and (not wanted or not sorts or sorts & wanted)
        ]

    def conditions(self, name: str, node: Any) -> Iterator[str]:
        """Tests of a loop's variable that may have been left out."""
        yield from (name, f"not {name}", f"{name} == {name}")
        for other in self.known_at(node, {"whole", "text"}):
            if other != name and not self.variables[other] & ARRAYS:
                yield f"{name} != {other}"
        for other in self.known_at(node, {"vector", "collection"}):
            yield from (f"{other}[{name}]", f"not {other}[{name}]")
            yield from (f"{name} in {other}", f"{name} not in {other}")

    @cached_property
    def _first_lines(self) -> dict[str, int]:
        lines = [(n.lineno, n.id) for n in self._names]
        lines += [(n.lineno, n.arg) for n in ast.walk(self.tree) if isinstance(n, ast.arg)]
        return {name: line for line, name in sorted(lines, reverse=True)}


def slots(tree: ast.AST, scope: Scope) -> Iterator[tuple[Scope, Any, Any, Any]]:
    """Each expression as (scope, holder, key, node), and each block as (scope, owner, "", list)."""
    for field, value in ast.iter_fields(tree):
        if field in ("decorator_list", "annotation", "returns", "bases", "exc", "msg"):
            continue
        is_list = isinstance(value, list)
        if is_list and value and isinstance(value[0], ast.stmt):
            yield from [] if isinstance(tree, ast.ClassDef) else [(scope, tree, "", value)]
        for key, child in enumerate(value) if is_list else [(field, value)]:
            if not isinstance(child, ast.AST) or is_idle(child):
                continue
            if isinstance(child, ast.expr) and not isinstance(
                child, ast.Starred | ast.FormattedValue
            ):
                yield scope, value if is_list else vars(tree), key, child
            is_method = isinstance(tree, ast.ClassDef) and isinstance(child, ast.FunctionDef)
            yield from slots(child, Scope(child, scope._sorts) if is_method else scope)


def is_idle(node: ast.AST) -> bool:
    """A docstring, a call of `print`, or the count of turns: nothing in it reaches the result."""
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print" | "_turn_"))):
            return True
    return False
