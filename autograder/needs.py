"""Which statements of a notebook an answer may depend on, going by their text.

This only ever decides whether a person looks at a lost mark, so it errs towards "may".
"""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

PYTHON_CELL_MAGIC = re.compile(r"\A(\s*+%%(time|capture|prun)\b.*)+")
TIMED_LINE = re.compile(r"^([ \t]*+(?:[\w, ]++= *)?)%time +", re.MULTILINE)
FILE_NAME = re.compile(r"[\w./\\-]+\.\w{1,8}")
ANYTHING = "*"  # written by `import *`, a magic or `exec`
GIVEN = {*dir(builtins), "check", "my_numbers", "practice_data", "display", "get_ipython"}
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def without_cell_magic(text: str) -> str:
    """The Python under a magic that only times or silences it, on the same lines."""
    return PYTHON_CELL_MAGIC.sub(lambda magics: "\n" * magics[0].count("\n"), text)


@dataclass
class _Statement:
    cell: int
    node: ast.stmt
    reads: set[str]  # variables, and the names of files
    writes: set[str]


class Needs:
    def __init__(self, code: Mapping[int, str]) -> None:
        nodes = [(cell, node) for cell, text in code.items() for node in _parse(text)]
        self._modules = {
            (alias.asname or alias.name).partition(".")[0]
            for _, node in nodes
            for inner in ast.walk(node)
            if isinstance(inner, ast.Import)
            for alias in inner.names
        }
        self._statements = [self._read(cell, node) for cell, node in nodes]
        self._functions = [
            s for s in self._statements if isinstance(s.node, Definition | ast.ClassDef)
        ]

    def depends_on(self, answer: str, cell: int, lines: range) -> bool:
        """Whether the answer may need a statement that starts on these lines of this cell."""
        needed = self._behind({answer, "student_id"} if answer.startswith("answer_") else {answer})
        written = {name for statement in self._statements for name in statement.writes}
        if any(name.isidentifier() for name in needed - written - GIVEN):
            needed.add(ANYTHING)
        return any(
            self._effects(statement) & needed
            for statement in self._statements
            if statement.cell == cell and statement.node.lineno in lines
        )

    def cannot_end(self, answer: str, cell: int) -> bool:
        """Whether its definition in this cell has a `while True` with no way out."""
        definitions = [s.node for s in self._statements if s.cell == cell and answer in s.writes]
        nodes = [node for definition in definitions[-1:] for node in ast.walk(definition)]
        exits = ast.Break | ast.Return | ast.Raise | ast.Yield | ast.YieldFrom
        return not any(isinstance(node, ast.Try | ast.With) for node in nodes) and any(
            isinstance(loop, ast.While)
            and isinstance(loop.test, ast.Constant)
            and loop.test.value
            and not any(isinstance(node, exits) for node in ast.walk(loop))
            for loop in nodes
        )

    def _behind(self, names: set[str]) -> set[str]:
        names, effects = set(names), [(s, self._effects(s)) for s in self._statements]
        while more := {n for s, changed in effects if changed & names for n in s.reads} - names:
            names |= more
        return names

    def _effects(self, statement: _Statement) -> set[str]:
        """What it writes, and what the notebook's functions that it calls may write."""
        if isinstance(statement.node, Definition | ast.ClassDef):
            return {getattr(statement.node, "name", "")}
        effects, called = set(statement.writes), set(statement.reads)
        waiting = list(self._functions)
        while found := [s for s in waiting if getattr(s.node, "name", "") in called]:
            for function in found:
                waiting.remove(function)
                effects |= function.writes - {getattr(function.node, "name", "")}
                called |= function.reads
        return effects

    def _read(self, cell: int, statement: ast.stmt) -> _Statement:
        reads, writes = set[str](), set[str]()
        for node, local in _walk(statement, set()):
            read, changed = set[str](), set[str]()
            match node:
                case ast.Name(id=name, ctx=ast.Load()):
                    read = {name}
                    changed = {ANYTHING} if name in ("exec", "get_ipython") else set()
                case ast.Name(id=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    changed = {name}
                case ast.alias():
                    changed = {(node.asname or node.name).partition(".")[0]}
                case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                    changed = _owner(node)
                case ast.Call(func=function, args=args, keywords=keywords):
                    # A method may change its object, and a function its arguments.
                    given = [*args, *(keyword.value for keyword in keywords)]
                    if isinstance(function, ast.Attribute):
                        given.append(function)
                    elif _owner(function) <= GIVEN:
                        given = []
                    changed = {name for value in given for name in _owner(value)} - self._modules
                case ast.Constant(value=str(text)) if FILE_NAME.fullmatch(text):
                    read = changed = {text}
            reads |= read - local
            writes |= changed - local
        return _Statement(cell, statement, reads, writes)


def _parse(text: str) -> list[ast.stmt]:
    from IPython.core.inputtransformer2 import TransformerManager

    text = TIMED_LINE.sub(r"\1", without_cell_magic(text))
    blank = text[: len(text) - len(text.lstrip())].count("\n")  # which IPython strips
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.parse("\n" * blank + TransformerManager().transform_cell(text)).body
    return []


def _walk(root: ast.AST, local: set[str]) -> Iterator[tuple[ast.AST, set[str]]]:
    """Each node, with the names that are local where it stands."""
    waiting = [(root, local)]
    while waiting:
        node, local = waiting.pop()
        yield node, local
        if isinstance(node, Definition):
            inner = list(ast.walk(node))
            own = {n.arg for n in inner if isinstance(n, ast.arg)}
            own |= {n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
            shared = {name for n in inner if isinstance(n, ast.Global) for name in n.names}
            waiting.append((node.args, local))  # a default is read outside
            local = local | own - shared
        waiting += [(child, local) for child in ast.iter_child_nodes(node)]


def _owner(node: ast.AST) -> set[str]:
    """The variable in `table`, `table.loc[0]` or `*table`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
