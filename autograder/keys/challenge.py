"""Challenges: score a function's result against a truth that it never sees."""

import builtins
import inspect
import json
import math
import pkgutil
import random
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from autograder import labels
from autograder.answers import Reply, Request, call
from autograder.cells import Pair, same
from autograder.keys.base import (
    Finding,
    Key,
    Mark,
    Question,
    Setting,
    broken_rule,
    compile_rules,
    is_stub,
    mark_here,
    outcomes_of,
    require,
    signature_of,
)
from autograder.keys.sealed import SealedKey
from autograder.outcomes import describe
from autograder.questions import Case, case
from autograder.seeds import edition_seed
from autograder.values import decode, encode

TOO_GOOD = "This score is far beyond the solution's, as it would be if the labels were looked up."


@dataclass(frozen=True)
class Trial:
    """One run of a challenge: the call, and the truth that its result is scored against."""

    call: Case
    truth: Any


def holdout(X: Any, y: Any, test_share: float = 0.3, seed: int = 0) -> tuple[Trial, Trial]:
    """Practice and grading trials for f(X_train, y_train, X_test).

    The practice trial is made from the grading trial's training rows alone.
    """
    y = np.asarray(y)

    def take(rows: np.ndarray) -> Any:
        if hasattr(X, "iloc"):
            return X.iloc[rows].reset_index(drop=True)  # an index would give the rows away
        return [X[row] for row in rows] if isinstance(X, list) else X[rows]

    def trial(rows: np.ndarray) -> tuple[Trial, np.ndarray]:
        test, train = np.split(rows, [round(test_share * len(rows))])
        return Trial(case(take(train), y[train], take(test)), y[test]), train

    grading, released_rows = trial(np.random.default_rng(edition_seed(seed)).permutation(len(y)))
    return trial(released_rows)[0], grading


@dataclass
class Challenge(Question):
    solution: Callable[..., Any]
    _: KW_ONLY
    points: float
    data: tuple[Trial, Trial]
    score: Callable[[Any, Any], float]
    metric: str
    levels: Sequence[float]
    lower_is_better: bool = False
    forbid: Sequence[str] = ()
    ceiling: float | None = None

    @property
    def defines(self) -> str:
        return self.solution.__name__

    def compile(self, setting: Setting) -> "ChallengeKey":
        with labels.recording(used := set[Path]()):
            key = ChallengeKey.build(self, setting)
        # What the students' own cells load is theirs to use, unless the question forbids it.
        given, private = setting.opened["code"], setting.opened["grader"]
        data = private | given if key.forbid else private - given
        key.labels = labels.installed_names(data - used)
        return key


@dataclass
class ChallengeKey(Key):
    kind = "challenge"
    is_code = is_drawn = True
    parameters: list[str]
    forbid: list[list[str]]
    metric: str
    levels: list[float]
    lower_is_better: bool
    scorer: dict[str, str]  # {"import": "module:name"}, or {"name": …, "text": its definition}
    practice: dict[str, Any]
    final: dict[str, Any] | None  # never released
    ceiling: float | None = None  # a score beyond this is more than honest work reaches
    labels: list[str] = field(default_factory=list)  # installed files that the data came from

    @classmethod
    def build(cls, question: Challenge, setting: Setting) -> Self:
        require(question.levels, "it needs at least one level")
        require(
            len(question.data) == 2 and all(isinstance(trial, Trial) for trial in question.data),
            "data must be holdout(X, y), or a pair of Trial(case(...), truth)",
        )
        practice, final = (
            {"call": encode((trial.call.args, trial.call.kwargs)), "truth": encode(trial.truth)}
            for trial in question.data
        )
        require('"opaque"' not in json.dumps([practice, final]), "its data is not plain data")
        score = question.score
        require(score.__name__.isidentifier(), "score must be a function made with def")
        scorer = {"import": f"{score.__module__}:{score.__qualname__}"}
        if score.__module__ == "__source__":
            scorer = {"name": score.__name__, "text": textwrap.dedent(inspect.getsource(score))}
        key = cls(
            setting.name,
            setting.title,
            setting.points,
            question.solution.__name__,
            parameters=list(inspect.signature(question.solution).parameters),
            forbid=compile_rules(question.forbid),
            metric=question.metric,
            levels=sorted(map(float, question.levels), reverse=question.lower_is_better),
            lower_is_better=question.lower_is_better,
            scorer=scorer,
            practice=practice,
            final=final,
            ceiling=question.ceiling,
        )
        if key.ceiling is None:
            key.ceiling = key._default_ceiling(question.solution, [practice, final])
        require(not key._is_beyond(key.levels[-1]), "its last level is beyond its ceiling")
        return key

    def _default_ceiling(
        self, solution: Callable[..., Any], trials: list[dict[str, Any]]
    ) -> float | None:
        """Halfway from the solution's score to that of the truth itself, if it has one."""
        best = min if self.lower_is_better else max
        states = random.getstate(), np.random.get_state()  # noqa: NPY002
        try:
            with suppress(Exception):  # `validate` reports a solution that fails
                perfect = best(self._score(trial, trial["truth"]) for trial in trials)
                scores = [self._score(t, call(solution, t["call"])["value"]) for t in trials]
                honest = best(self.levels[-1], *scores)
                if best(honest, perfect) != honest:
                    return float(f"{(honest + perfect) / 2:.6g}")
        finally:  # later questions may draw from these
            random.setstate(states[0])
            np.random.set_state(states[1])  # noqa: NPY002
        return None

    def released(self) -> Self:
        return replace(self, final=None)

    def cells_before(self, question: Challenge) -> list[Pair]:
        bound = "at most" if self.lower_is_better else "at least"
        rows = [
            f"| {bound} {level:g} | {round(self.points * count / len(self.levels), 2):g} |"
            for count, level in enumerate(self.levels, 1)
        ]
        note = (
            "`check` scores your function on the practice data below. Grading calls it on other "
            "data of the same kind, so that score will differ a little."
        )
        count, keywords = self.signature()
        names = ", ".join(self.parameters[:count] + keywords)
        table = "\n".join([f"| {self.metric} | Points |", "|---|---|", *rows, "", note])
        return [same("markdown", table), same("code", f'{names} = practice_data("{self.name}")')]

    def findings(self, question: Challenge) -> Iterator[Finding]:
        practice = mark_here(self.released(), question.solution)
        passes = practice.score == self.points and not practice.held
        ceiling = "" if self.ceiling is None else f"Its ceiling is {self.ceiling:.4g}. "
        yield Finding(passes, f"{practice.message} {ceiling}{practice.held}")

    def is_fair(self, question: Challenge) -> bool:
        marks = (mark_here(trial, question.solution) for trial in (self.released(), self))
        return all(mark.score == self.points and not mark.held for mark in marks)

    def signature(self) -> tuple[int, list[str]]:
        return signature_of(self.practice["call"])

    def sealed(self) -> Key:
        return SealedKey.of(self, "anything", self.open_request(), data=self.practice["call"])

    def given_data(self) -> Any:
        return self.practice["call"]

    def label_files(self) -> list[str]:
        return self.labels

    def open_request(self) -> Request | None:
        return self._request(self.practice)

    def secret_request(self) -> Request | None:
        return self._request(self.final) if self.final else None

    def _request(self, trial: dict[str, Any]) -> Request:
        return {"answer": self.answer, "calls": [trial["call"]], "forbid": self.forbid}

    def _is_beyond(self, value: float) -> bool:
        sign = -1 if self.lower_is_better else 1
        return self.ceiling is not None and sign * value > sign * self.ceiling

    def _score(self, trial: dict[str, Any], result: Any) -> float:
        with warnings.catch_warnings(action="ignore"):
            value = float(self._score_function()(decode(trial["truth"]), _as_array(decode(result))))
        require(math.isfinite(value), f"the {self.metric} is {value}")
        return value

    def _score_function(self) -> Callable[[Any, Any], float]:
        if "import" in self.scorer:
            return pkgutil.resolve_name(self.scorer["import"])
        import pandas as pd

        namespace: dict[str, Any] = {"np": np, "pd": pd}
        exec(self.scorer["text"], namespace)  # the author's code, never a student's
        return namespace[self.scorer["name"]]

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        reply = secret if self.final else opened
        (outcome,) = outcomes_of(reply, 1)
        if is_stub([outcome]):
            return self._zero("not attempted", f"`{self.answer}` is not written yet.")
        if name := broken_rule(self.forbid, opened, secret):
            return self._zero(
                "refused", f"Your answer uses `{name}`. It must learn from its arguments alone."
            )
        if "error" in outcome:
            # A message could carry the grading rows out.
            builtin = next(
                (str(k) for k in outcome["error"] if hasattr(builtins, str(k))), "Exception"
            )
            (practice,) = outcomes_of(opened, 1)
            text = practice.get("message", builtin)[:700]
            return self._zero("wrong", "Your function raised an error.", details=[("error", text)])
        try:
            value = self._score(self.final or self.practice, outcome["value"])
        except Exception as error:
            # The message could carry the grading rows out.
            details = [("error", type(error).__name__ if self.final else describe(error))]
            return self._zero("wrong", "Your result could not be scored.", details=details)
        sign = -1 if self.lower_is_better else 1
        reached = sum(sign * value >= sign * level for level in self.levels)
        rows = "grading" if self.final else "practice"
        message = (
            f"{self.metric} {value:.4g} on the {rows} data: {reached} of {len(self.levels)} levels."
        )
        if reached < len(self.levels):
            message += f" The next is {self.levels[reached]:g}."
        held = TOO_GOOD if self._is_beyond(value) else ""
        return self._share(reached / len(self.levels), message, held=held, value=value)


def _as_array(result: Any) -> Any:
    """A list or Series of predictions as an array, and a single column as a vector."""
    if isinstance(result, list | tuple) and all(np.isscalar(item) for item in result):
        return np.asarray(result)
    shape = getattr(result, "shape", ())
    if shape[1:] in [(), (1,)] and shape and not hasattr(result, "tocsr"):
        return np.asarray(result).ravel()
    return result
