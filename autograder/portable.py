"""An author's functions and objects as plain data, so that they can run beside a student's code.

A function travels as its text, with the globals that it reads. Unlike bytecode, that works in
every version of Python. Only what the author packed is unpacked: a reply goes through `decode`.
"""

import ast
import dis
import importlib
import json
import linecache
import pkgutil
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from autograder.errors import GraderError
from autograder.statements import copied
from autograder.values import decode, encode, show

OWN_MODULES = ("__source__", "__main__")  # which a student's process cannot import from


def pack(value: Any, withheld: Collection[str] = ()) -> Any:
    """As `encode`, and code too. It is refused if it needs one of the `withheld` names."""
    return _Packer(withheld).pack(value)


def unpack(data: Any) -> Any:
    match data:
        case list():
            return [unpack(item) for item in data]
        case {"tuple": items}:
            return tuple(unpack(items))
        case {"dict": pairs}:
            return dict(unpack(pairs))
        case {"portable": parts}:
            return _rebuild(parts)
    return decode(data)


def _rebuild(parts: dict[str, Any]) -> Any:
    match parts:
        case {"module": name}:
            return importlib.import_module(name)
        case {"import": name}:
            return pkgutil.resolve_name(name)
        case {"partial": given}:
            function, args, keywords = unpack(given)
            return partial(function, *args, **keywords)
        case {"method": name, "of": owner}:
            return getattr(unpack(owner), name)
        case {"generator": text}:
            state = json.loads(text)
            bits = getattr(np.random, state["bit_generator"])(0)
            bits.state = state
            return np.random.Generator(bits)
        case {"instance": kind, "state": state}:
            instance = object.__new__(unpack(kind))
            vars(instance).update(unpack(state))
            return instance
    namespace = {"__name__": "__probe__"} | unpack(parts["reads"])
    exec(parts["text"], namespace)
    made = namespace[parts["name"]]
    if "defaults" in parts:
        made.__defaults__, made.__kwdefaults__ = unpack(parts["defaults"])
    return made


class _Packer:
    def __init__(self, withheld: Collection[str]) -> None:
        self.withheld = withheld
        self.open: list[Any] = []  # being packed

    def pack(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.pack(item) for item in value]
        if isinstance(value, tuple):
            return {"tuple": [self.pack(item) for item in value]}
        if isinstance(value, dict):
            return {"dict": [[encode(key), self.pack(item)] for key, item in value.items()]}
        plain = {"opaque": ""} if callable(value) else encode(value)
        if not (isinstance(plain, dict) and "opaque" in plain):
            return plain
        if any(value is other for other in self.open):
            raise GraderError(f"{_name(value)} cannot be handed out: it refers back to itself")
        self.open.append(value)
        parts, shown = self._taken_apart(value)
        self.open.pop()
        return {"portable": parts, "shown": shown}

    def _taken_apart(self, value: Any) -> tuple[dict[str, Any], str]:
        if isinstance(value, ModuleType):
            return {"module": value.__name__}, value.__name__
        if isinstance(value, partial):
            parts = self.pack([value.func, value.args, value.keywords])
            return {"partial": parts}, f"partial{show(tuple(decode(parts)), 200)}"
        if isinstance(value, np.random.Generator):
            state = json.dumps(value.bit_generator.state, default=np.ndarray.tolist)
            return {"generator": state}, "a numpy Generator"
        if name := _import_name(value):
            return {"import": name}, _name(value)
        if isinstance(value, MethodType):
            owner = self.pack(value.__self__)
            return {"method": value.__name__, "of": owner}, value.__qualname__
        if isinstance(value, FunctionType | type):
            return self._definition(value)
        is_ordinary = hasattr(value, "__dict__") and type(value).__new__ is object.__new__
        if is_ordinary and not vars(type(value)).get("__slots__"):
            parts = {"instance": self.pack(type(value)), "state": self.pack(vars(value))}
            is_plain = type(value).__repr__ is object.__repr__
            return parts, f"a {_name(type(value))}" if is_plain else show(value, 200)
        raise GraderError(f"a {type(value).__name__} is not plain data, nor a function")

    def _definition(self, value: Any) -> tuple[dict[str, Any], str]:
        self._allow(value.__qualname__)
        methods = [value] if isinstance(value, FunctionType) else vars(value).values()
        functions = [method for method in methods if isinstance(method, FunctionType)]
        node = _node_of(value, functions[0].__code__) if functions else None
        if node is None:
            raise GraderError(f"{_name(value)} cannot be handed out: its text was not found")
        parts: dict[str, Any] = {"name": getattr(node, "name", "function")}
        text = ast.unparse(node)
        parts["text"] = f"function = {text}" if isinstance(node, ast.Lambda) else text
        if isinstance(value, FunctionType):
            parts["defaults"] = self.pack([value.__defaults__, value.__kwdefaults__])
        reads = {}
        for name in sorted(_names_read(compile(parts["text"], "", "exec"))):
            for function in functions:
                enclosed = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
                if name in enclosed:
                    reads[name] = enclosed[name].cell_contents
                elif name in function.__globals__ and not name.startswith("__"):
                    self._allow(name)
                    reads.setdefault(name, function.__globals__[name])
        parts["reads"] = self.pack({name: v for name, v in reads.items() if v is not value})
        data = {n: v for n, v in reads.items() if not callable(v) and type(v) is not ModuleType}
        # A set is shown in another order at each run, which would make every result out of date.
        data = {n: v for n, v in data.items() if '{"set":' not in json.dumps(encode(v))}
        data |= _defaults(value)
        where = ", ".join(f"{name} = {show(item, 80)}" for name, item in data.items())
        return parts, f"{text}  # {where}" if where else text

    def _allow(self, name: str) -> None:
        if name in self.withheld:
            raise GraderError(
                f"students would get `{name}`, which a solution defines, with code that is handed "
                "out; take it as a parameter, or do without it"
            )


def _name(value: Any) -> str:
    return getattr(value, "__name__", type(value).__name__)


def _import_name(value: Any) -> str:
    module = getattr(value, "__module__", None) or "numpy"  # a ufunc may not say
    name = f"{module}:{getattr(value, '__qualname__', _name(value))}"
    with suppress(ImportError, AttributeError, ValueError):
        if module not in OWN_MODULES and pkgutil.resolve_name(name) is value:
            return name
    return ""


def _defaults(value: Any) -> dict[str, Any]:
    if not isinstance(value, FunctionType):
        return {}
    names = value.__code__.co_varnames[: value.__code__.co_argcount]
    return dict(zip(names[::-1], (value.__defaults__ or ())[::-1])) | (value.__kwdefaults__ or {})


@lru_cache(maxsize=8)
def _parsed(text: str) -> list[ast.AST]:
    kinds = ast.FunctionDef | ast.Lambda | ast.ClassDef
    return [node for node in ast.walk(ast.parse(text)) if isinstance(node, kinds)]


def _node_of(value: Any, code: CodeType) -> ast.AST | None:
    """The definition, without the decorators and defaults that were worked out where it stands."""
    nodes: list[Any] = _parsed("".join(linecache.getlines(code.co_filename)))
    if isinstance(value, type):
        classes: list[Any] = [
            n for n in nodes if isinstance(n, ast.ClassDef) and n.name == value.__name__
        ]
        return next((n for n in classes if n.lineno < code.co_firstlineno <= n.end_lineno), None)
    # Of several lambdas on a line, it is the innermost whose body holds all of its steps.
    steps = [(a, c, b, d) for a, b, c, d in code.co_positions() if a and (c or d)]
    found = [
        node
        for node in nodes
        if isinstance(node, ast.FunctionDef)
        and node.name == code.co_name
        and min([node.lineno, *(each.lineno for each in node.decorator_list)])
        == code.co_firstlineno
        or isinstance(node, ast.Lambda)
        and code.co_name == "<lambda>"
        and node.lineno == code.co_firstlineno
        and all(_holds(node, step) for step in steps)
        and any(_holds(node.body, step) for step in steps)
    ]
    if not found:
        return None
    node: Any = copied(found[-1])
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    if isinstance(node, ast.FunctionDef):
        node.decorator_list, node.returns = [], None
    return node


def _holds(node: Any, step: tuple[Any, ...]) -> bool:
    start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
    return start <= step[:2] and step[2:] <= end


def _names_read(code: CodeType) -> set[str]:
    loads = ("LOAD_GLOBAL", "LOAD_NAME")
    own = {step.argval for step in dis.get_instructions(code) if step.opname in loads}
    return own.union(*(_names_read(c) for c in code.co_consts if isinstance(c, CodeType)))
