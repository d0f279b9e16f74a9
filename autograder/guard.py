"""Notice when an answer uses the code that its question forbids."""

import inspect
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import CodeType, FrameType, ModuleType
from typing import Any


def defined_as(target: Any) -> list[str]:
    """Where the code of a function or class is. For a module, that of what it re-exports."""
    if isinstance(target, ModuleType):
        offered = (vars(target).get(name) for name in vars(target).get("__all__", []))
        names = (n for part in offered if callable(part) for n in defined_as(part))
        package = f"{target.__name__.partition('.')[0]}."
        return [
            n for n in names if n.startswith(package) and not n.startswith(f"{target.__name__}.")
        ]
    if isinstance(target, type):
        return [f"{target.__module__}.{target.__qualname__}"]
    if hasattr(target := inspect.unwrap(target), "__code__"):
        return [f"{target.__globals__['__name__']}.{target.__code__.co_qualname}"]
    return []


class Guard:
    """Watches calls. A rule is [name as the author wrote it, name where it is defined, …].

    Matching on where code is defined sees through aliases and re-exports.
    """

    def __init__(self, rules: Sequence[Sequence[str]]) -> None:
        # A library may have moved its code since the rules were written into a checks file.
        self.rules = [[*names, *defined_as(sys.modules.get(names[0]))] for names in rules]
        self.broken: int | None = None
        self.switched_off = False  # by the answer, or by a debugger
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
        sys.settrace(tracer)
        threading.settrace(tracer)
        self.thread = threading.get_ident()
        _active_guards().append(self)
        try:
            yield
        finally:
            _active_guards().remove(self)
            sys.settrace(earlier[0])
            threading.settrace(earlier[1])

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


@cache
def _active_guards() -> list[Guard]:
    guards: list[Guard] = []

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and guards and isinstance(arguments[0], str | os.PathLike):
            guards[-1].opened(os.fsdecode(arguments[0]))
        elif event == "sys.settrace" and guards and guards[-1].thread == threading.get_ident():
            guards[-1].switched_off = True

    sys.addaudithook(hook)  # a hook cannot be removed, so there is only ever this one
    return guards


def _importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        if frame.f_globals.get("__name__") == "autograder.answers":
            return False
        frame = frame.f_back
    return frame is not None
