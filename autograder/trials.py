"""A challenge's trials, how a result is scored in one, and the runs of the author's own answers."""

import inspect
import math
import pkgutil
import random
import textwrap
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.answers import call
from autograder.compare import Outcome
from autograder.errors import GraderError
from autograder.questions import Case, case
from autograder.seeds import edition_seed

PRACTICE, GRADING = 0, 1
RESAMPLES = 200
_ONE_AT_A_TIME = threading.RLock()  # notebooks are graded in threads


@dataclass(frozen=True)
class Trial:
    """One run of a challenge: the call, and the truth that its result is scored against."""

    call: Case
    truth: Any
    drawn_from: Any = field(default=None, repr=False, compare=False)  # all of `holdout`'s labels


def holdout(X: Any, y: Any, test_share: float = 0.3, seed: int = 0) -> tuple[Trial, Trial]:
    """Practice and grading trials for f(X_train, y_train, X_test).

    The practice trial is made from the grading trial's training rows alone.
    """
    whole, y = y, np.asarray(y)

    def take(rows: np.ndarray) -> Any:
        if hasattr(X, "iloc"):
            return X.iloc[rows].reset_index(drop=True)  # an index would give the rows away
        return [X[row] for row in rows] if isinstance(X, list) else X[rows]

    def trial(rows: np.ndarray) -> tuple[Trial, np.ndarray]:
        test, train = np.split(rows, [round(test_share * len(rows))])
        return Trial(case(take(train), y[train], take(test)), y[test], whole), train

    grading, released_rows = trial(np.random.default_rng(edition_seed(seed)).permutation(len(y)))
    return trial(released_rows)[0], grading


def pack_scorer(score: Callable[[Any, Any], float]) -> dict[str, str]:
    if not getattr(score, "__name__", "").isidentifier():
        raise GraderError("score must be a function made with def")
    if score.__module__ == "__source__":
        return {"name": score.__name__, "text": textwrap.dedent(inspect.getsource(score))}
    return {"import": f"{score.__module__}:{score.__qualname__}"}


def scored(scorer: dict[str, str], metric: str, truth: Any, result: Any) -> float:
    if "import" in scorer:
        score = pkgutil.resolve_name(scorer["import"])
    else:
        import pandas as pd

        namespace: dict[str, Any] = {"np": np, "pd": pd}
        exec(scorer["text"], namespace)  # the author's code, never a student's
        score = namespace[scorer["name"]]
    with warnings.catch_warnings(action="ignore"):
        value = float(score(truth, as_array(result)))
    if not math.isfinite(value):
        raise GraderError(f"the {metric} is {value}")
    return value


def resampled_scores(scorer: dict[str, str], metric: str, truth: Any, result: Any) -> list[float]:
    """The bootstrap. Everyone gets the same resamples, so two results can be compared in pairs.

    Empty unless the result has a row for each of the truth's, and every resample has a score.
    """

    def at(values: Any, rows: np.ndarray) -> Any:
        if hasattr(values, "iloc"):
            return values.iloc[rows].reset_index(drop=True)
        return np.asarray(values)[rows]

    rng, result = np.random.RandomState(0), as_array(result)
    with suppress(Exception):
        if (n := len(truth)) == len(result):
            draws = (rng.randint(n, size=n) for _ in range(RESAMPLES))
            scores = (scored(scorer, metric, at(truth, rows), at(result, rows)) for rows in draws)
            return [float(f"{score:.6g}") for score in scores]
    return []


def as_array(result: Any) -> Any:
    """A list or Series of predictions as an array, and a single column as a vector."""
    if isinstance(result, list | tuple) and all(np.isscalar(item) for item in result):
        return np.asarray(result)
    shape = getattr(result, "shape", ())
    if shape[1:] in [(), (1,)] and shape and not hasattr(result, "tocsr"):
        return np.asarray(result).ravel()
    return result


class Runs:
    """Fitting is slow, so each of the author's functions runs at most once in each trial."""

    def __init__(self, calls: list[Any]) -> None:
        self.calls = calls
        self._outcomes: dict[tuple[Any, int], Outcome] = {}

    def outcome(self, function: Callable[..., Any], trial: int) -> Outcome:
        with _ONE_AT_A_TIME:
            if (function, trial) not in self._outcomes:
                self._outcomes[function, trial] = self._run(function, trial)
            return self._outcomes[function, trial]

    def _run(self, function: Callable[..., Any], trial: int) -> Outcome:
        states = random.getstate(), np.random.get_state()  # noqa: NPY002
        try:
            random.seed(0)  # so that it does not matter when it runs
            np.random.seed(0)  # noqa: NPY002
            return call(function, self.calls[trial])
        finally:  # later questions may draw from these
            random.setstate(states[0])
            np.random.set_state(states[1])  # noqa: NPY002
