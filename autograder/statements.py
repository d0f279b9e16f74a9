"""The top-level statements of a source's cells, with the names that each reads and writes."""

import ast
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from autograder.cells import Pair


class Statement(NamedTuple):
    text: str
    reads: set[str]
    writes: set[str]


@lru_cache(maxsize=512)  # each question looks at all the cells above it
def statements(code: str) -> list[Statement]:
    with suppress(SyntaxError):  # a blank may not parse, which `validate` reports
        return [_statement(code, node) for node in ast.parse(code).body]
    return []


def _statement(code: str, node: ast.stmt) -> Statement:
    first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
    text = "\n".join(code.split("\n")[first - 1 : node.end_lineno])
    names = [n for n in ast.walk(node) if isinstance(n, ast.Name)]
    reads = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    if isinstance(node, ast.FunctionDef):
        reads -= {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}
        reads -= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return Statement(text, reads, _written(node))


def copied(tree: Any) -> Any:
    """A tree without its attachments. Python shares nodes such as `+` among all trees, and
    IPython's tracebacks give them parents, so `deepcopy` would copy whole libraries with them."""
    if isinstance(tree, list):
        return [copied(item) for item in tree]
    if not isinstance(tree, ast.AST):
        return tree
    parts = {name: copied(value) for name, value in ast.iter_fields(tree)}
    return ast.copy_location(type(tree)(**parts), tree)


def _written(node: ast.AST) -> set[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Name(id=name, ctx=ast.Store()):
            return {name}
        case ast.alias():
            return {(node.asname or node.name).partition(".")[0]}
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            return {node.id} if isinstance(node, ast.Name) else set()
        case ast.Lambda() | ast.comprehension():
            return set()
    return set().union(*map(_written, ast.iter_child_nodes(node)))


def defined_by(cells: list[Pair]) -> tuple[set[str], set[str]]:
    """The names that students are given, and those that a solution makes or has a hand in."""
    given, withheld = set[str](), set[str]()
    for cell in cells:
        if cell.kind == "code":
            blank = {statement.text for statement in statements(cell.blank)}
            for text, reads, writes in statements(cell.solved):
                is_import = text.startswith(("import ", "from "))
                is_made = text not in blank or (reads & withheld and not text.startswith("def "))
                (withheld if is_made and not is_import else given).update(writes)
    return given, withheld
