"""Run an author's tests. This runs in the student's process, in the notebook's own state."""

import ast
import builtins
import inspect
import io
import re
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from numbers import Real
from typing import Any

from autograder.compare import Outcome
from autograder.diagnosis.errors import facts_of
from autograder.outcomes import describe, is_outside_cause
from autograder.storage import digest

FILE = "<test>"
KEEP = "@keep"  # no notebook can spell this name
STUB = re.compile(r"raise NotImplementedError(\(\))?|\.\.\.")
ADDED = re.compile(r"""check\(("\w+")?\)|student_id *=.*|(?s:.*autograder\W+(import )?start.*)""")
NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int|float|str_)\d*\(([^()]*)\))")


def run_tests(request: dict[str, Any], namespace: dict[str, Any]) -> dict[str, Any]:
    blank = [n for n, stamps in request["blanks"].items() if _is_blank(n, stamps, namespace)]
    outcomes = [
        run_test(test, namespace if request["in_place"] else dict(namespace))
        for test in request["calls"]
    ]
    return {"outcomes": outcomes, "blank": blank, "untouched": _is_untouched(request, namespace)}


def run_test(test: dict[str, Any], namespace: dict[str, Any]) -> Outcome:
    """The "value" is the number that the test ended with, or None. A failure is an "error"."""
    code, sides = test["code"], dict[tuple[int, int], Any]()
    tree = ast.parse(code)
    last = tree.body[-1] if tree.body else None
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert):
            _keep_sides(node.test, node.lineno)
    if isinstance(last, ast.Expr):
        _keep_sides(last.value, last.lineno)
        last.value = _kept(last.value, 0, 0)
    try:
        with _watched(sides) as printed:
            exec(compile(ast.fix_missing_locations(tree), FILE, "exec"), namespace)
            value = sides.get((0, 0))
            shown = "" if value is None or test["shows"] is None else repr(value)
    except MemoryError:
        raise
    except BaseException as error:  # pytest's Failed is no Exception
        if not isinstance(error, Exception | SystemExit) and type(error).__name__ != "Failed":
            raise
        return _failure(error, code, sides)
    whole = printed.getvalue() + shown
    # A student's own printing is no fault, if the value is all that is expected.
    if test["shows"] is not None and _plain(test["shows"]) not in map(_plain, (whole, shown)):
        found = _statement(code, last.lineno if last else 0, sides)
        return {"error": ["Shown"], "message": whole.rstrip()[:10_000]} | found
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return {"value": float(value) if is_number and 0 <= value < 1e9 else None}  # type: ignore


@contextmanager
def _watched(sides: dict[tuple[int, int], Any]) -> Iterator[io.StringIO]:
    def keep(value: Any, line: int, side: int) -> Any:
        sides[line, side] = value
        return value

    setattr(builtins, KEEP, keep)  # and it stays, for the functions that a test leaves behind
    with (
        redirect_stdout(io.StringIO()) as printed,
        redirect_stderr(io.StringIO()),
        warnings.catch_warnings(record=True),
    ):
        warnings.simplefilter("always")
        yield printed


def _kept(node: ast.expr, line: int, side: int) -> ast.expr:
    call = ast.Call(ast.Name(KEEP, ast.Load()), [node, ast.Constant(line), ast.Constant(side)], [])
    return ast.copy_location(call, node)


def _keep_sides(node: ast.expr, line: int) -> None:
    """Have a comparison remember what it compared, so that nothing is computed twice."""
    match node:
        case ast.Compare(comparators=[right]):
            node.left, node.comparators = _kept(node.left, line, 1), [_kept(right, line, 2)]
        case ast.Call(args=[left, right, *rest]) if re.search(
            r"close|equal|approx", ast.unparse(node.func), re.IGNORECASE
        ) and not any(isinstance(side, ast.Starred) for side in (left, right)):
            node.args = [_kept(left, line, 1), _kept(right, line, 2), *rest]
        case ast.Call(args=[inner], func=ast.Name(id="bool" | "all") | ast.Attribute(attr="all")):
            _keep_sides(inner, line)
        case ast.Call(args=[], func=ast.Attribute(attr="all", value=inner)):
            _keep_sides(inner, line)


def _failure(error: BaseException, code: str, sides: dict[tuple[int, int], Any]) -> Outcome:
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [(f, line) for f, line in frames if f.f_globals.get("__name__") == "__main__"]
    lines = [line for frame, line in frames if frame.f_code.co_filename == FILE]
    in_answer = bool(own) and own[-1][0].f_code.co_filename != FILE
    outcome: Outcome = {"error": [kind.__name__ for kind in type(error).__mro__]}
    outcome["message"] = describe(error)
    outcome |= {"outside": True} if is_outside_cause(error) else {}
    outcome |= facts_of(error) if in_answer else {}
    # A deeper frame may be in an earlier test's function, whose lines are not this test's.
    defined = [n for n in ast.walk(ast.parse(code)) if isinstance(n, ast.FunctionDef)]
    named = {(node.name, node.lineno) for node in defined}
    inner = [
        line
        for frame, line in frames
        if frame.f_code.co_filename == FILE
        and (frame.f_code.co_name, frame.f_code.co_firstlineno) in named
    ]
    return outcome | _statement(code, [0, *lines[:1], *inner][-1], sides)


def _innermost(code: str, line: int) -> ast.stmt | None:
    nodes = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.stmt)]
    around = [node for node in nodes if node.lineno <= line <= (node.end_lineno or 0)]
    return around[-1] if around else None


def _statement(code: str, line: int, sides: dict[tuple[int, int], Any]) -> dict[str, Any]:
    """The lines of the statement that failed, and what it compared."""
    if not (node := _innermost(code, line)):
        return {}
    found: dict[str, Any] = {"lines": [node.lineno, node.end_lineno]}
    with suppress(Exception):  # a side was not reached, or refuses to be shown
        found["sides"] = [repr(sides[node.lineno, side])[:400] for side in (1, 2)]
    return found


def _plain(shown: str) -> list[str]:
    """The same in numpy 1 and 2."""
    text = NUMPY_SCALAR.sub(lambda found: found[1] or found[2], shown)
    return [line.rstrip() for line in text.strip("\n").splitlines()]


def code_stamp(code: str) -> str:
    """Alike for code that differs in comment lines, spacing, or how a blank is written."""
    lines = [line.strip() for line in code.splitlines() if not line.lstrip().startswith("#")]
    lines = ["..." if STUB.fullmatch(line.partition("  #")[0]) else line for line in lines]
    return digest("".join("".join(lines).split()))[:8]


def _is_blank(name: str, stamps: list[str], namespace: dict[str, Any]) -> bool:
    """`stamps` are those of its function, or of its methods, as they were handed out."""
    value = namespace.get(name)
    if value is None or value is Ellipsis:
        return True
    found = set()
    for part in vars(value).values() if isinstance(value, type) else [value]:
        with suppress(Exception):  # it is not a function, or has no text
            found.add(code_stamp(inspect.getsource(getattr(part, "fget", part))))
    return bool(stamps) and found >= set(stamps)


def _is_untouched(request: dict[str, Any], namespace: dict[str, Any]) -> bool:
    """Whether this kernel has run the blank, and nothing but the hand-out's own cells."""
    history = namespace.get("_ih")
    cells = [str(cell).strip() for cell in history] if isinstance(history, list) else []
    ran = {code_stamp(c) for c in cells if c and not ADDED.fullmatch(c) and "in_grader" not in c}
    return bool(ran & set(request["to_fill"])) and ran <= set(request["handed_out"])
