"""Function questions: call the student's function, and compare with the solution's results."""

import inspect
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import numpy as np

from autograder.answers import Reply, Request, call
from autograder.compare import FREEDOMS, Comparison, Outcome
from autograder.keys.base import (
    Finding,
    Key,
    Mark,
    Question,
    Setting,
    broken_rule,
    caught,
    compile_rules,
    is_stub,
    listed,
    mark_here,
    outcomes_of,
    require,
    signature_of,
)
from autograder.questions import Case, Mistake
from autograder.values import decode, encode, show

PRACTICE_DRAWS, FRESH_DRAWS = 6, 12
FRESH = "ordinary inputs"
NOT_COMPUTED = "No group earns points until two ordinary inputs with different results are right."
ONE_SHARE = (
    "Every hidden group passes. Failing an input that `check` tries costs one group's share."
)
Expectation = dict[str, Any]  # {"call": encoded (args, kwargs), "outcome": Outcome}


@dataclass
class Function(Question):
    solution: Callable[..., Any]
    _: KW_ONLY
    points: float
    visible: Sequence[Case]
    draw: Callable[[np.random.Generator], Case]
    hidden: Mapping[str, Sequence[Case]] = field(default_factory=dict)
    mistakes: Sequence[Mistake] = ()
    forbid: Sequence[str] = ()
    rtol: float = 1e-6
    atol: float = 1e-8
    up_to: str | None = None

    @property
    def defines(self) -> str:
        return self.solution.__name__

    def compile(self, setting: Setting) -> "FunctionKey":
        return FunctionKey.build(self, setting)


@dataclass
class FunctionKey(Key):
    kind = "function"
    is_code = True
    parameters: list[str]
    forbid: list[list[str]]
    comparison: dict[str, Any]
    visible: list[Expectation]
    practice: list[Expectation]
    groups: dict[str, list[Expectation]]  # never released
    mistakes: list[dict[str, Any]]  # name, hint, and outcomes on the released cases

    @classmethod
    def build(cls, question: Function, setting: Setting) -> Self:
        require(question.visible, "it needs at least one visible case")
        require(question.up_to in FREEDOMS, f"up_to must be one of {FREEDOMS}")
        require(FRESH not in question.hidden, f"the group name {FRESH!r} is reserved")
        require(all(question.hidden.values()), "a hidden group is empty")
        require(all(isinstance(m, Mistake) for m in question.mistakes), "a mistake lacks @mistake")

        def expect(cases: Iterable[Case]) -> list[Expectation]:
            return [_expectation(question, case) for case in cases]

        def drawn(seed: int, count: int) -> list[Expectation]:
            rng = np.random.default_rng(seed)
            return expect(question.draw(rng) for _ in range(count))

        visible, practice = expect(question.visible), drawn(0, PRACTICE_DRAWS)
        key = cls(
            setting.name,
            setting.title,
            setting.points,
            question.solution.__name__,
            parameters=list(inspect.signature(question.solution).parameters),
            forbid=compile_rules(question.forbid),
            comparison={"rtol": question.rtol, "atol": question.atol, "up_to": question.up_to},
            visible=visible,
            practice=practice,
            groups={FRESH: drawn(setting.secret_seed, FRESH_DRAWS)}
            | {group: expect(cases) for group, cases in question.hidden.items()},
            mistakes=[
                {
                    "name": wrong.function.__name__,
                    "hint": wrong.hint,
                    "outcomes": [call(wrong, case["call"]) for case in visible + practice],
                }
                for wrong in question.mistakes
            ],
        )
        require(key._results_vary(key.groups[FRESH]), "draw gives the same result every time")
        return key

    def released(self) -> Self:
        return replace(self, groups={})

    def findings(self, question: Function) -> Iterator[Finding]:
        for wrong in question.mistakes:
            yield caught(self, wrong.function.__name__, mark_here(self, wrong))
        values = [case["outcome"]["value"] for case in self.visible if "value" in case["outcome"]]
        constants = [mark_here(self, _constant(decode(value))) for value in values]
        best = max((mark.score for mark in constants), default=0)
        yield Finding(best == 0, f"repeating a visible result earns {best:g}")

    def signature(self) -> tuple[int, list[str]]:
        return signature_of(self.visible[0]["call"])

    def open_request(self) -> Request:
        return self._request(self.visible + self.practice)

    def secret_request(self) -> Request | None:
        parts = [len(cases) for cases in self.groups.values()]
        return self._request(self._secret_cases()) | {"parts": parts} if parts else None

    def _request(self, cases: list[Expectation]) -> Request:
        return {"answer": self.answer, "calls": [c["call"] for c in cases], "forbid": self.forbid}

    def _secret_cases(self) -> list[Expectation]:
        return [case for cases in self.groups.values() for case in cases]

    def _same(self, expected: Outcome, actual: Outcome) -> bool:
        return Comparison(**self.comparison).same_outcome(expected, actual)

    def _results_vary(self, cases: list[Expectation]) -> bool:
        return any(not self._same(cases[0]["outcome"], case["outcome"]) for case in cases[1:])

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        released = self.visible + self.practice
        outcomes = outcomes_of(opened, len(released))
        if is_stub(outcomes):
            return self._zero("not attempted", f"`{self.answer}` is not written yet.")
        if name := broken_rule(self.forbid, opened, secret):
            return self._zero(
                "refused",
                f"Your answer calls `{name}`. This question asks you to write that step yourself.",
            )
        failed = [
            (c, got) for c, got in zip(released, outcomes) if not self._same(c["outcome"], got)
        ]
        comparison = Comparison(**self.comparison)
        # Rounding that passed `check` must not fail on other inputs, where it may be a little more.
        pairs = zip((case["outcome"] for case in released), outcomes)
        if self.groups and not failed and comparison.shows_rounding(pairs):
            comparison = comparison.allowing_rounding()
        share, groups = self._credit(secret, comparison) if self.groups else (float(not failed), {})
        credit = NOT_COMPUTED if not share and any(groups.values()) else ""
        if failed and share == 1:
            share, credit = 1 - 1 / len(groups), ONE_SHARE
        if failed:
            return self._share(
                share, **self._diagnose(outcomes, failed), groups=groups, credit=credit
            )
        if share == 1:
            count = len(released) + len(self._secret_cases())
            return self._share(1, f"Right on all {count} inputs.", groups=groups)
        missed = ", ".join(group for group, passed in groups.items() if not passed)
        return self._share(
            share,
            f"Right on the practice inputs, but not on: {missed}.",
            groups=groups,
            credit=credit,
        )

    def _credit(self, secret: Reply, comparison: Comparison) -> tuple[float, dict[str, bool]]:
        outcomes = iter(outcomes_of(secret, len(self._secret_cases())))
        right = {
            group: [
                case for case in cases if comparison.same_outcome(case["outcome"], next(outcomes))
            ]
            for group, cases in self.groups.items()
        }
        # A constant can pass an edge case by luck, but not two inputs with different results.
        computes = self._results_vary(right[FRESH])
        passed = {group: len(right[group]) == len(cases) for group, cases in self.groups.items()}
        return computes * sum(passed.values()) / len(passed), passed

    def _diagnose(
        self, outcomes: list[Outcome], failed: list[tuple[Expectation, Outcome]]
    ) -> dict[str, Any]:
        shown = [pair for pair in failed if any(pair[0] is case for case in self.visible)]
        if shown:
            case, got = min(shown, key=lambda pair: len(json.dumps(pair[0]["call"])))
            message = "Your function is wrong on this input."
            details = [
                *self._arguments(case, show),
                ("expected", _show_outcome(case["outcome"], expected=True)),
                ("yours", _show_outcome(got)),
            ]
        else:
            case, got = failed[0]
            message = (
                f"Right on the small examples, but wrong on {len(failed)} of {len(self.practice)} "
                "random inputs like this one. What do the examples let you take for granted?"
            )
            details = self._arguments(case, _outline)
            details += [("yours", _show_outcome(got))] if "error" in got else []
        if wrong := self._matching_mistake(outcomes):
            return {"message": message, "details": details} | listed(wrong)
        return {"message": message, "details": details}

    def _matching_mistake(self, outcomes: list[Outcome]) -> dict[str, Any] | None:
        """The mistake that gives these outcomes, or does but for errors rightly raised."""
        expected = [case["outcome"] for case in self.visible + self.practice]
        raised = [
            ("error" in want) and self._same(want, got) for want, got in zip(expected, outcomes)
        ]
        for excused in ([False] * len(outcomes), raised):
            for wrong in self.mistakes:
                matches = map(self._same, wrong["outcomes"], outcomes)
                if all(match or excuse for match, excuse in zip(matches, excused)):
                    return wrong
        return None

    def _arguments(self, case: Expectation, render: Any) -> list[tuple[str, str]]:
        args, kwargs = decode(case["call"])
        return [
            (name, render(value)) for name, value in [*zip(self.parameters, args), *kwargs.items()]
        ]


def _expectation(question: Function, case: Case) -> Expectation:
    require(isinstance(case, Case), f"cases are made with case(...), not {type(case).__name__}")
    arguments = encode((case.args, case.kwargs))
    require(
        '"opaque"' not in json.dumps(arguments),
        f"an argument is not plain data: {show(case.args, 120)}",
    )
    if case.error:
        outcome = call(question.solution, arguments)
        require(
            case.error.__name__ in outcome.get("error", []),
            f"the solution does not raise {case.error.__name__} on {show(case.args, 120)}",
        )
        return {"call": arguments, "outcome": {"error": [case.error.__name__]}}
    args, kwargs = decode(arguments)
    result = encode(question.solution(*args, **kwargs))
    require('"opaque"' not in json.dumps(result), "the solution's result is not plain data")
    return {"call": arguments, "outcome": {"value": result}}


def _constant(value: Any) -> Callable[..., Any]:
    return lambda *args, **kwargs: value


def _show_outcome(outcome: Outcome, expected: bool = False) -> str:
    if "error" in outcome:
        return f"raises {outcome['error'][0]}" if expected else outcome["message"][:700]
    try:
        value = decode(outcome["value"])
    except Exception:  # whatever a student's process sent
        return "something that could not be read"
    if value is None and not expected:
        return "None (is a return statement missing?)"
    return show(value) + (f"  shape {value.shape}" if getattr(value, "ndim", 0) > 1 else "")


def _outline(value: Any) -> str:
    if getattr(value, "ndim", 0):
        return f"{type(value).__name__} of shape {value.shape}"
    if isinstance(value, list | tuple | set | dict):
        return f"{type(value).__name__} of {len(value)} items"
    return show(value, 80)
