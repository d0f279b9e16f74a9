"""Put one edition's values into a solution's code, and into the prose of a model answer."""

import ast
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from autograder.errors import GraderError

FIELD = re.compile(r"\{\{ (.+?)(?::([-+,\w.%]+))? \}\}")
Value = TypeVar("Value")


def known(value: Value) -> Value:
    """In a solution: what a student would find out and type. The solved notebook has its value."""
    return value


def with_known_values(code: str, namespace: dict[str, Any]) -> str:
    if namespace.get("known") is not known:
        return code
    lines = code.encode().splitlines(keepends=True)  # `ast` counts columns in bytes
    while call := _known_call(b"".join(lines)):
        first, last = call.lineno - 1, (call.end_lineno or call.lineno) - 1
        literal = _literal(eval(ast.unparse(call), namespace)).encode()
        text = lines[first][: call.col_offset] + literal + lines[last][call.end_col_offset :]
        lines[first : last + 1] = [text]
    return b"".join(lines).decode()


def _known_call(code: bytes) -> ast.Call | None:
    calls = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call))
    return next((call for call in calls if ast.unparse(call.func) == "known"), None)


def _literal(value: Any) -> str:
    text = repr(_plain(value))
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError):
        raise GraderError(
            "`known` takes finite numbers, text, and lists or dicts of them"
        ) from None
    return f"({text})" if text.startswith("-") else text  # as it may stand before **


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {_plain(name): _plain(item) for name, item in value.items()}
    if isinstance(value, set | frozenset):
        raise GraderError("`known` takes no set, whose order would vary; sort it")
    if isinstance(value, list | tuple):
        items = [_plain(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value.tolist() if hasattr(value, "tolist") else value


def with_fields(text: str, values: Mapping[str, Any]) -> str:
    """Each `{{ expression }}` or `{{ expression:.3f }}` as an f-string would have it."""

    def filled(field: re.Match[str]) -> str:
        try:
            value = _plain(eval(field[1], dict(values)))
            return format(value, field[2] or (".10g" if isinstance(value, float) else ""))
        except Exception as error:
            raise GraderError(f"{field[0]} cannot be filled in: {error}") from error

    # A number and a full stop at the start of a line would begin a list.
    return FIELD.sub(filled, re.sub(r"(?<=\S)\n *(?=\{\{ [^}]+ \}\}[.)]\s)", " ", text))
