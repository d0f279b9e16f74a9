"""An exception, put into words.

`facts_of` runs in the student's process, and `cause_of` reads what it sent as untrusted text.
"""

import ast
import builtins
import difflib
import linecache
import re
import traceback
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from types import FrameType, TracebackType
from typing import Any

import numpy as np

from autograder.compare import Outcome
from autograder.diagnosis import Cause
from autograder.diagnosis.error_words import WORDS
from autograder.diagnosis.places import one_line, place_of, read_place

OTHER = "another Python error"
USUAL_IMPORTS = {"np", "pd", "plt", "math", "scipy", "stats", "itertools", "random", "Counter"}


def cause_of(outcome: Outcome) -> Cause:
    """The cause of an outcome that has an "error"."""
    kinds, message = outcome["error"], outcome["message"].partition("\nat: ")[0][:400]
    place, facts = read_place(outcome.get("place")), outcome.get("facts")
    name, words = OTHER, f"Python stopped with {one_line(message, 160).rstrip('.')}."
    if place and place.text.startswith(("raise ", "assert ")) and "NotImpl" not in message:
        name, words = "own check fails", "Your own check refuses an input that is valid."
    else:
        for kind, pattern, known, wording in WORDS:
            if kind in kinds and (found := re.search(pattern, message)):
                parts = [one_line(part or "", 60) for part in found.groups()]
                name, words = known, wording.format(*parts)
                break
    where = f"It stops at {place}." if place else ""
    there = one_line(facts, 240) if isinstance(facts, str) else ""
    return Cause(name, " ".join(filter(None, [words, where, there])))


def facts_of(error: BaseException) -> dict[str, Any]:
    """The last line of the notebook's own code that led to the error, and what was true there."""
    step, own = error.__traceback__, None
    while step:
        own = step if step.tb_frame.f_globals.get("__name__") == "__main__" else own
        step = step.tb_next
    if own is None:
        return {}
    code = own.tb_frame.f_code
    function = [part for part in code.co_qualname.split(".") if part.isidentifier()] or [""]
    found: dict[str, Any] = {"place": list(place_of(code.co_filename, own.tb_lineno, function[-1]))}
    with suppress(Exception):  # the student's objects may refuse to be looked at
        found["facts"] = _near_match(error, own.tb_frame) or _values(own)
    return found


def _near_match(error: BaseException, frame: FrameType) -> str:
    if isinstance(error, NameError) and error.name:
        if error.name in USUAL_IMPORTS:
            return "Is its import missing?"
        for module in ("numpy", "math"):
            if error.name in vars(__import__(module)) and len(error.name) > 2:
                close = difflib.get_close_matches(error.name, frame.f_locals, 1, 0.8)
                return f"Did you mean `{close[0]}`?" if close else f"{module} has one of that name."
        name, pools = error.name, [list(frame.f_locals), [*frame.f_globals, *vars(builtins)]]
    elif isinstance(error, AttributeError) and error.name and error.obj is not None:
        name, pools = error.name, [dir(error.obj)]
        if hasattr(np.ndarray, name) or hasattr(list, name):  # spelt right, on another type
            return ""
    else:
        return ""
    for pool, cutoff in zip(pools, (0.7, 0.8)):
        known = {other.lower(): other for other in pool if other[0] not in "_." and other != name}
        if close := difflib.get_close_matches(name.lower(), known, 1, cutoff):
            return f"Did you mean `{known[close[0]]}`?"
    return ""


def _values(step: TracebackType) -> str:
    """What the variables of the failing expression were. Nothing is evaluated again."""
    frame = step.tb_frame
    (summary,) = traceback.extract_tb(step, 1)
    span = summary.lineno, summary.colno, summary.end_lineno, summary.end_colno
    tree = ast.parse("".join(linecache.getlines(summary.filename)))
    failing = next((node for node in ast.walk(tree) if _span(node) == span), None)
    if isinstance(failing, ast.For | ast.While | ast.If):
        failing = failing.iter if isinstance(failing, ast.For) else failing.test
    names = [node for node in ast.walk(failing or ast.Pass()) if isinstance(node, ast.Name)]
    ordered = dict.fromkeys(node.id for node in sorted(names, key=_span))
    facts = list(islice(_described(list(ordered), frame.f_locals), 4))
    return f"There, {', '.join(facts)}." if facts else ""


def _span(node: ast.AST) -> tuple[Any, ...]:
    fields = "lineno", "col_offset", "end_lineno", "end_col_offset"
    return tuple(getattr(node, field, None) for field in fields)


def _described(names: list[str], variables: dict[str, Any]) -> Iterator[str]:
    for name in filter(variables.__contains__, names):
        value = variables[name]
        kind = type(value)
        if kind is np.ndarray:
            of = {"f": "floats", "b": "booleans", "i": "integers"}.get(value.dtype.kind, "objects")
            yield f"`{name}` is an array of {of} with shape {value.shape}"
        elif kind.__module__.startswith(("pandas", "scipy")) and hasattr(value, "shape"):
            yield f"`{name}` is a {kind.__name__} with shape {value.shape}"
        elif kind in (list, tuple, dict, set, str):
            yield f"`{name}` is a {kind.__name__} of length {len(value)}"
        elif isinstance(value, float | np.floating):
            yield f"`{name}` is {float(f'{value:.6g}')}"
        elif value is None or isinstance(value, int | np.integer | np.bool_):
            yield f"`{name}` is {value}"
