"""Notice when a statement defines an answer, or changes something that the answer reads."""

import dis
import inspect
from functools import lru_cache, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

from autograder.answers import typed_id

UNCHANGING = (ModuleType, FunctionType, str, int, float, tuple, type(None))
RETURNS = {"LOAD_CONST", "RETURN_VALUE", "RETURN_CONST"}


class Watch:
    """`call` is the number of arguments and the keywords that a function must take, or None."""

    def __init__(self, answer: str, call: tuple[int, list[str]] | None) -> None:
        self.answer, self.call = answer, call
        self.value: Any = None
        self.is_answer = False
        self.reads: dict[str, Any] = {}

    def after(self, mentioned: set[str], namespace: dict[str, Any]) -> str | None:
        """What a statement that mentions these names did: defined, changed or reused."""
        earlier, earlier_reads = self.value, self.reads
        self.value = namespace.get(self.answer)
        if self.value is not earlier:
            self.is_answer = self._could_be_the_answer(self.value)
        if not self.is_answer:
            return None if self.value is earlier else "reused"
        names = _globals_behind(self.answer, namespace) if self.call else {self.answer}
        self.reads = {name: id(namespace.get(name)) for name in names}
        if not self.call:
            self.reads["student_id"] = typed_id(namespace)
        altered = {n for n in names & mentioned if not isinstance(namespace.get(n), UNCHANGING)}
        if self.value is not earlier or (altered and not self.call):
            return "defined"
        return "changed" if altered or self.reads != earlier_reads else None

    def _could_be_the_answer(self, value: Any) -> bool:
        """As opposed to another use of its name, or a function with nothing in it yet."""
        if self.call is None:
            return value is not None
        if isinstance(value, FunctionType) and _is_empty(value.__code__):
            return False
        try:
            inspect.signature(value).bind(*range(self.call[0]), **dict.fromkeys(self.call[1]))
        except TypeError:
            return False
        except Exception:  # it is callable, but does not say how
            pass
        return True


def _is_empty(code: CodeType) -> bool:
    steps = list(dis.get_instructions(code))
    return all(
        s.opname in ("RESUME", "NOP") or (s.opname in RETURNS and s.argval is None) for s in steps
    )


def _globals_behind(answer: str, namespace: dict[str, Any]) -> set[str]:
    """The globals that the notebook's own functions and classes read, starting from the answer."""
    names, seen = {answer}, set()
    waiting: list[Any] = [namespace.get(answer)]
    while waiting:
        if id(value := waiting.pop()) in seen:
            continue
        seen.add(id(value))
        kind = type(value)
        if kind is FunctionType and value.__globals__ is namespace:
            read = _globals_read(value.__code__)
            names |= read
            waiting += map(namespace.get, read)
        if kind is partial:
            waiting.append(value.func)
        elif issubclass(kind, type) and value.__module__ == "__main__":
            waiting += [*vars(value).values(), *value.__bases__]
        elif kind.__module__ == "__main__":
            waiting.append(kind)
        elif callable(value):
            waiting.append(getattr(value, "__wrapped__", None))
    return names


@lru_cache(maxsize=4096)
def _globals_read(code: CodeType) -> frozenset[str]:
    own = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    inner = [_globals_read(value) for value in code.co_consts if isinstance(value, CodeType)]
    return frozenset(own).union(*inner)
