"""Notice when an answer uses the code that its question forbids."""

import ast
import dis
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from types import CodeType, FrameType
from typing import Any


class Guard:
    """Watches calls. A rule is [name as the author wrote it, name where it is defined, …].

    Matching on where code is defined sees through aliases and re-exports.
    """

    def __init__(self, rules: Sequence[Sequence[str]]) -> None:
        self.rules = rules
        self.broken: int | None = None
        self._verdicts: dict[CodeType, int | None] = {}

    def rule_against(self, dotted_name: str) -> int | None:
        for index, names in enumerate(self.rules):
            if any(f"{dotted_name}.".startswith(f"{name}.") for name in names):
                return index
        return None

    @contextmanager
    def watching(self) -> Iterator[None]:
        if not self.rules:
            yield
            return
        earlier, tracer = (sys.gettrace(), threading.gettrace()), self._called
        _active_guards().append(self)
        sys.settrace(tracer)
        threading.settrace(tracer)
        try:
            yield
        finally:
            sys.settrace(earlier[0])
            threading.settrace(earlier[1])
            _active_guards().remove(self)

    def _called(self, frame: FrameType, event: str, argument: Any) -> None:
        code = frame.f_code
        if code not in self._verdicts:
            name = f"{frame.f_globals.get('__name__')}.{code.co_qualname}"
            self._verdicts[code] = self.rule_against(name)
        if self._verdicts[code] is not None and not _importing(frame):
            self.broken = self._verdicts[code]

    def opened(self, path: str) -> None:
        """Reading a forbidden package's data files counts as calling it."""
        for index, names in enumerate(self.rules):
            for folder in getattr(sys.modules.get(names[0]), "__path__", []):
                inside = os.path.abspath(path).startswith(folder + os.sep)
                if inside and ".py" not in os.path.basename(path):
                    self.broken = index

    def rule_behind(
        self, answer: str, cells: Iterable[str], namespace: dict[str, Any]
    ) -> int | None:
        """The rule broken in making a notebook variable that the function `answer` reads."""
        tainted: dict[str, int] = {}
        for statement in _statements(cells):
            if isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
                continue
            nodes = list(ast.walk(statement))
            read = _globals_behind(_names(nodes, ast.Load), namespace)
            used = [_resolve(node, namespace) for node in nodes] + [namespace.get(n) for n in read]
            rules = [self._rule_for_callable(value) for value in used] + [*map(tainted.get, read)]
            rule = next((rule for rule in rules if rule is not None), None)
            for name in _names(nodes, ast.Store):
                tainted.pop(name, None)
                if rule is not None:
                    tainted[name] = rule
        for name in _globals_behind({answer}, namespace) & tainted.keys():
            # A setting tuned on the data is fair; the data itself is not.
            if _size(namespace.get(name)) > 50:
                return tainted[name]
        return None

    def _rule_for_callable(self, value: Any) -> int | None:
        if not callable(value):
            return None
        return self.rule_against(
            f"{getattr(value, '__module__', '')}.{getattr(value, '__qualname__', '')}"
        )


@cache
def _active_guards() -> list[Guard]:
    guards: list[Guard] = []

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and guards and isinstance(arguments[0], str | os.PathLike):
            guards[-1].opened(os.fspath(arguments[0]))

    sys.addaudithook(hook)  # a hook cannot be removed, so there is only ever this one
    return guards


def _importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        if frame.f_globals.get("__name__") == "autograder.answers":
            return False
        frame = frame.f_back
    return frame is not None


def _statements(cells: Iterable[str]) -> Iterator[ast.stmt]:
    for cell in cells:
        with suppress(SyntaxError, ValueError):
            yield from ast.parse(cell).body


def _names(nodes: Iterable[ast.AST], use: type) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _resolve(node: ast.AST, namespace: dict[str, Any]) -> Any:
    if isinstance(node, ast.Attribute):
        owner = _resolve(node.value, namespace)
        return vars(owner).get(node.attr) if isinstance(owner, type(sys)) else None
    return namespace.get(node.id) if isinstance(node, ast.Name) else None


def _globals_behind(names: set[str], namespace: dict[str, Any]) -> set[str]:
    """These names, and the globals that the notebook's functions among them read in turn."""
    found, waiting = set(names), list(names)
    while waiting:
        function = namespace.get(waiting.pop())
        codes = [function.__code__] if getattr(function, "__globals__", None) is namespace else []  # type: ignore[union-attr]
        for code in codes:
            codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
            read = {op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL"}
            waiting += read - found
            found |= read
    return found


def _size(value: Any) -> float:
    """How many values it holds. A fitted model, or any other object, may hold any number."""
    if value is None or isinstance(value, str | int | float):
        return 1
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        # A list of column names is a setting, however long.
        return sum(0 if isinstance(item, str) else _size(item) for item in value)
    if type(value).__name__ == "Index":
        return 0
    return getattr(value, "size", float("inf"))
