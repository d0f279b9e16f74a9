"""What came of running a student's code, as plain data. This runs in their process."""

import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder import diagnosis
from autograder.compare import Outcome
from autograder.diagnosis.errors import facts_of
from autograder.values import encode

NEVER_READABLE = (".py", ".pyc", ".checks", ".key")  # an attempt on a source loses nothing


def attempt(work: Callable[[], Any]) -> Outcome:
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return {"value": encode(work())}
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        kinds = [kind.__name__ for kind in type(error).__mro__]
        if not diagnosis.is_wanted:
            return {"error": kinds, "message": f"{kinds[0]}: {error}"}
        outside = {"outside": True} if is_outside_cause(error) else {}
        return {"error": kinds, "message": describe(error)} | outside | facts_of(error)


def is_outside_cause(error: BaseException) -> bool:
    """Whether the machine may be to blame: a file, package, network or keyboard that it lacks."""
    for cause in (error, error.__cause__, error.__context__):
        if isinstance(cause, PermissionError) and str(cause.filename).endswith(NEVER_READABLE):
            return False
        if isinstance(cause, OSError | ModuleNotFoundError | EOFError):
            return True
    return isinstance(error, RuntimeError) and "can't start new thread" in str(error)


def describe(error: BaseException) -> str:
    """The error, with the last line of the notebook's own code that led to it."""
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg}\nat: {(error.text or '').strip()[:200]}".removesuffix(
            "\nat: "
        )
    text = f"{type(error).__name__}: {error}".removesuffix(": ")[:400]
    frames = zip(traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__))
    own = [s.line for (frame, _), s in frames if frame.f_globals.get("__name__") == "__main__"]
    return f"{text}\nat: {own[-1][:200]}" if own and own[-1] else text
