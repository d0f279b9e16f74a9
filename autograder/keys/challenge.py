"""Challenges: score a function's result against a truth that it never sees."""

import builtins
import inspect
import json
import math
import pkgutil
import textwrap
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from autograder.answers import Reply, Request, describe
from autograder.keys.base import (
    Key,
    Mark,
    broken_rule,
    compile_rules,
    is_stub,
    outcomes_of,
    require,
)
from autograder.questions import Challenge, Trial
from autograder.values import decode, encode


@dataclass
class ChallengeKey(Key):
    kind = "challenge"
    parameters: list[str]
    forbid: list[list[str]]
    metric: str
    levels: list[float]
    lower_is_better: bool
    scorer: dict[str, str]  # {"import": "module:name"}, or {"name": …, "text": its definition}
    practice: dict[str, Any]
    final: dict[str, Any] | None  # never released

    @classmethod
    def build(cls, name: str, title: str, question: Challenge, secret_seed: int) -> Self:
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
        return cls(
            name,
            title,
            question.points,
            question.solution.__name__,
            parameters=list(inspect.signature(question.solution).parameters),
            forbid=compile_rules(question.forbid),
            metric=question.metric,
            levels=sorted(map(float, question.levels), reverse=question.lower_is_better),
            lower_is_better=question.lower_is_better,
            scorer=scorer,
            practice=practice,
            final=final,
        )

    def released(self) -> Self:
        return replace(self, final=None)

    def open_request(self) -> Request | None:
        return None if self.final else self._request(self.practice)

    def secret_request(self) -> Request | None:
        return self._request(self.final) if self.final else None

    def _request(self, trial: dict[str, Any]) -> Request:
        calls = [trial["call"]]
        return {"answer": self.answer, "calls": calls, "forbid": self.forbid, "own_data_only": True}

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
        if name := broken_rule(self.forbid, reply):
            return self._zero(
                "refused",
                f"Your answer uses `{name}`, or a variable made with it. "
                "It must learn from its arguments alone.",
            )
        if "error" in outcome:
            # A message could carry the grading rows out.
            builtin = next(
                (str(k) for k in outcome["error"] if hasattr(builtins, str(k))), "Exception"
            )
            text = builtin if self.final else outcome["message"]
            return self._zero("wrong", "Your function raised an error.", details=[("error", text)])
        truth, score = decode((self.final or self.practice)["truth"]), self._score_function()
        try:
            with warnings.catch_warnings(action="ignore"):
                value = float(score(truth, _as_array(decode(outcome["value"]))))
            require(math.isfinite(value), f"the {self.metric} is {value}")
        except Exception as error:
            details = [] if self.final else [("error", describe(error))]
            return self._zero("wrong", "Your result could not be scored.", details=details)
        sign = -1 if self.lower_is_better else 1
        reached = sum(sign * value >= sign * level for level in self.levels)
        rows = "grading" if self.final else "practice"
        message = (
            f"{self.metric} {value:.4g} on the {rows} data: {reached} of {len(self.levels)} levels."
        )
        if reached < len(self.levels):
            message += f" The next is {self.levels[reached]:g}."
        return self._share(reached / len(self.levels), message)


def _as_array(result: Any) -> Any:
    """A list or Series of predictions as an array, and a single column as a vector."""
    if isinstance(result, list | tuple) and all(np.isscalar(item) for item in result):
        return np.asarray(result)
    shape = getattr(result, "shape", ())
    if shape[1:] in [(), (1,)] and shape and not hasattr(result, "tocsr"):
        return np.asarray(result).ravel()
    return result
