"""Function questions: call the student's function, and compare with the solution's results.

An answer is judged in one or more aspects: its whole result, or each part that a probe returns.
"""

import inspect
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from autograder.answers import Reply, Request, call
from autograder.compare import FREEDOMS, Comparison, Outcome
from autograder.diagnosis import errors, results
from autograder.keys import showing
from autograder.keys.base import (
    KINDS,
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
    part_of,
    require,
    signature_of,
)
from autograder.keys.sealed import SealedKey, form_of
from autograder.portable import pack, unpack
from autograder.questions import Case, Mistake, Property
from autograder.stand_ins import Tables, recording
from autograder.values import encode, show

PRACTICE_DRAWS, FRESH_DRAWS = 6, 12
MOST_RECORDED = 5_000  # calls of an earlier answer
FRESH, WHOLE = "ordinary inputs", ""
NOT_COMPUTED = "No group earns points until two ordinary inputs with different results are right."
ONE_SHARE = (
    "Every hidden group passes. Failing an input that `check` tries costs one group's share."
)
Expectation = dict[str, Any]  # {"call": packed (args, kwargs), "outcome": Outcome}
Run = tuple[Expectation, Outcome]


@dataclass
class Function(Question):
    solution: Any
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
    probe: Callable[..., Any] | None = None
    parts: bool = False
    properties: Sequence[Property] = ()
    builds_on: Sequence[Callable[..., Any]] = ()

    @property
    def defines(self) -> str:
        return self.solution.__name__

    def parameters(self) -> list[str]:
        """The names of a case's arguments."""
        return list(inspect.signature(self.probe or self.solution).parameters)[bool(self.probe) :]

    def takes(self) -> tuple[int, list[str]] | None:
        """How the answer itself is called, if not with a case's arguments."""
        if not self.probe:
            return None
        given = inspect.signature(self.solution).parameters.values()
        return sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in given), [
            p.name for p in given if p.default is p.empty and p.kind == p.KEYWORD_ONLY
        ]

    def answer_of(self, wrong: Mistake) -> Any:
        return wrong.function

    def compile(self, setting: Setting) -> Key:
        kind: Any = KINDS["properties" if self.properties else "function"]
        return kind.build(self, setting)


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
    probe: Any = None  # packed
    parts: list[str] = field(default_factory=list)
    takes: Any = None  # as `Function.takes`, or "value" for an answer that is not called
    stand_ins: Tables = field(default_factory=dict)
    secret_stand_ins: Tables = field(default_factory=dict)

    @classmethod
    def build(cls, question: Function, setting: Setting, **more: Any) -> Self:
        require(question.visible, "it needs at least one visible case")
        require(question.up_to in FREEDOMS, f"up_to must be one of {FREEDOMS}")
        require(FRESH not in question.hidden, f"the group name {FRESH!r} is reserved")
        require(all(question.hidden.values()), "a hidden group is empty")
        require(all(isinstance(m, Mistake) for m in question.mistakes), "a mistake lacks @mistake")
        require(
            not any(wrong.credit for wrong in question.mistakes),
            "its mistakes earn what their cases earn, so they take no credit",
        )
        key = cls(
            setting.name,
            setting.title,
            setting.points,
            question.defines,
            parameters=question.parameters(),
            forbid=compile_rules(question.forbid),
            comparison={"rtol": question.rtol, "atol": question.atol, "up_to": question.up_to},
            visible=[],
            practice=[],
            groups={},
            mistakes=[],
            takes=question.takes(),
            stand_ins={earlier.__name__: [] for earlier in question.builds_on},
            secret_stand_ins={earlier.__name__: [] for earlier in question.builds_on},
            **{"probe": pack(question.probe, setting.withheld)} | more,
        )
        key._add_cases(question, setting)
        key._add_mistakes(question)
        return key

    def _add_cases(self, question: Function, setting: Setting) -> None:
        def expect(cases: Iterable[Case]) -> list[Expectation]:
            return [self._expectation(question, case, setting) for case in cases]

        def drawn(seed: int, count: int) -> list[Expectation]:
            rng = np.random.default_rng(seed)
            return expect(question.draw(rng) for _ in range(count))

        with recording(setting.namespace, self.stand_ins):
            self.visible, self.practice = expect(question.visible), drawn(0, PRACTICE_DRAWS)
        with recording(setting.namespace, self.secret_stand_ins):
            self.groups = {FRESH: drawn(setting.secret_seed, FRESH_DRAWS)}
            self.groups |= {group: expect(cases) for group, cases in question.hidden.items()}
        for name, calls in self.secret_stand_ins.items():
            require(calls, f"it builds on {name}, which its solution never calls")
            require(len(calls) <= MOST_RECORDED, f"it calls {name} over {MOST_RECORDED:,} times")
        everything = dict.fromkeys(self._aspects(), self.groups[FRESH])
        require(self._computes(everything, FRESH_DRAWS), "draw gives the same result every time")

    def _add_mistakes(self, question: Function) -> None:
        for wrong in question.mistakes:
            asked = self._probed(question.answer_of(wrong))
            outcomes = [call(asked, c["call"], in_parts=bool(self.parts)) for c in self._cases()]
            name = wrong.function.__name__
            self.mistakes.append({"name": name, "hint": wrong.hint, "outcomes": outcomes})

    def _probed(self, answer: Any) -> Callable[..., Any]:
        return partial(unpack(self.probe), answer) if self.probe else answer

    def _expectation(self, question: Function, case: Case, setting: Setting) -> Expectation:
        require(isinstance(case, Case), f"cases are made with case(...), not {type(case).__name__}")
        arguments = pack((case.args, case.kwargs), setting.withheld)
        require(
            '"opaque"' not in json.dumps(arguments),
            f"an argument is not plain data: {show(case.args, 120)}",
        )
        solution = self._probed(question.solution)
        if case.error:
            outcome = call(solution, arguments, in_parts=question.parts)
            require(
                case.error.__name__ in outcome.get("error", []),
                f"the solution does not raise {case.error.__name__} on {show(case.args, 120)}",
            )
            return {"call": arguments, "outcome": {"error": [case.error.__name__]}}
        args, kwargs = unpack(arguments)
        result = solution(*args, **kwargs)
        if question.parts:
            require(isinstance(result, dict), "with parts=True, its probe must return a dict")
            parts = {
                str(n): {"value": encode(v() if callable(v) else v)} for n, v in result.items()
            }
            self.parts = self.parts or list(parts)
            require(list(parts) == self.parts, "its parts are not the same for every case")
            outcome = {"value": None, "parts": parts}
        else:
            outcome = {"value": encode(result)}
        require(
            '"opaque"' not in json.dumps(outcome),
            "the solution's result is not plain data; give it a `probe` that reads the result",
        )
        return {"call": arguments, "outcome": outcome}

    def released(self) -> Self:
        return replace(self, groups={}, secret_stand_ins={})

    def sealed(self) -> Key:
        """An author's own probe may know what is right, so it is left out."""
        example = next((case for case in self.visible if "value" in case["outcome"]), None)
        if not example or '"text": "' in json.dumps(self.probe):
            return SealedKey.of(self, "defined")
        request = self._request([example], {})
        return SealedKey.of(self, form_of(example["outcome"]["value"]), request=request)

    def findings(self, question: Function) -> Iterator[Finding]:
        for wrong in question.mistakes:
            yield caught(self, wrong.function.__name__, mark_here(self, question.answer_of(wrong)))
        seen = (case["outcome"] for case in self.visible if "value" in case["outcome"])
        best = max((self._repeated(outcome).score for outcome in seen), default=0)
        yield Finding(best == 0, f"repeating a visible result earns {best:g}")

    def _repeated(self, outcome: Outcome) -> Mark:
        counts = len(self._cases()), len(self._secret_cases())
        return self.mark(*({"outcomes": [outcome] * count} for count in counts))

    def signature(self) -> tuple[int, list[str]] | None:
        if self.takes == "value":
            return None
        return tuple(self.takes) if self.takes else signature_of(self.visible[0]["call"])

    def open_request(self) -> Request:
        return self._request(self._cases(), self.stand_ins)

    def secret_request(self) -> Request | None:
        if not self.groups:
            return None
        sizes = [len(cases) for cases in self.groups.values()]
        return self._request(self._secret_cases(), self.secret_stand_ins) | {"parts": sizes}

    def _request(self, cases: list[Expectation], stand_ins: Tables) -> Request:
        request = {
            "answer": self.answer,
            "calls": [c["call"] for c in cases],
            "forbid": self.forbid,
        }
        more = {"probe": self.probe, "in_parts": bool(self.parts), "stand_ins": stand_ins}
        return request | {name: value for name, value in more.items() if value}

    def _cases(self) -> list[Expectation]:
        """The released ones."""
        return self.visible + self.practice

    def _secret_cases(self) -> list[Expectation]:
        return [case for cases in self.groups.values() for case in cases]

    def _aspects(self) -> list[str]:
        return self.parts or [WHOLE]

    def _holds(self, aspect: str, case: Expectation, got: Outcome, rule: Comparison) -> bool:
        return rule.same_outcome(part_of(case["outcome"], aspect), part_of(got, aspect))

    def _computes(self, right: Mapping[str, list[Expectation]], count: int) -> bool:
        """A constant can pass an edge case by luck, but not two inputs with different results."""
        rule = Comparison(**self.comparison)
        return any(
            not self._holds(aspect, cases[0], case["outcome"], rule)
            for aspect, cases in right.items()
            for case in cases[1:]
        )

    def _passes(self, case: Expectation, got: Outcome) -> bool:
        rule = Comparison(**self.comparison)
        return all(self._holds(aspect, case, got, rule) for aspect in self._aspects())

    def passes(self, index: int, outcome: Outcome) -> bool:
        """Whether an outcome is right for one of the released cases."""
        return self._passes(*self._run(self._cases()[index], outcome))

    def _run(self, case: Expectation, got: Outcome) -> Run:
        """With the right results of earlier answers, if it needs them."""
        if "helped" in got and not self._passes(case, got):
            (got,) = outcomes_of({"outcomes": [got["helped"]]}, 1)
        return case, got

    def _runs(self, cases: list[Expectation], reply: Reply) -> list[Run]:
        return list(map(self._run, cases, outcomes_of(reply, len(cases))))

    def _right(self, runs: list[Run], rule: Comparison) -> dict[str, list[Expectation]]:
        """The cases on which each aspect is right."""
        return {
            aspect: [case for case, got in runs if self._holds(aspect, case, got, rule)]
            for aspect in self._aspects()
        }

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        runs, rule = self._runs(self._cases(), opened), Comparison(**self.comparison)
        if is_stub([got for _, got in runs]):
            return self._zero("not attempted", f"`{self.answer}` is not written yet.")
        if name := broken_rule(self.forbid, opened, secret):
            return self._zero(
                "refused",
                f"Your answer calls `{name}`. This question asks you to write that step yourself.",
            )
        right = self._right(runs, rule)
        failed = [aspect for aspect, cases in right.items() if len(cases) < len(runs)]
        share = (
            1 - len(failed) / len(right) if not failed or self._computes(right, len(runs)) else 0
        )
        groups: dict[str, bool] = {}
        if self.groups:
            share, groups = self._credit(secret, rule if failed else self._as_rounded(runs, rule))
        credit = self._why_nothing() if not share and any(groups.values()) else ""
        if failed and share == 1:
            share, credit = 1 - 1 / len(groups), ONE_SHARE
        if failed:
            return self._share(share, **self._diagnose(runs, failed), groups=groups, credit=credit)
        if share == 1:
            count = len(runs) + len(self._secret_cases())
            message = f"Right on all {count} inputs."
            if any(got is not own for (_, got), own in zip(runs, opened["outcomes"])):
                message += f" That is with the right results of `{'`, `'.join(self.stand_ins)}`."
            return self._share(1, message, groups=groups)
        missed = ", ".join(group for group, passed in groups.items() if not passed)
        message = f"Right on the practice inputs, but not on: {missed}."
        return self._share(share, message, groups=groups, credit=credit)

    def _why_nothing(self) -> str:
        return NOT_COMPUTED

    def _as_rounded(self, runs: list[Run], rule: Comparison) -> Comparison:
        """Rounding that passed `check` must not fail on other inputs, where it may be more."""
        pairs = (
            (part_of(case["outcome"], part), part_of(got, part))
            for case, got in runs
            for part in self.parts or [WHOLE]
        )
        return rule.allowing_rounding() if rule.shows_rounding(pairs) else rule

    def _credit(self, secret: Reply, rule: Comparison) -> tuple[float, dict[str, bool]]:
        """A share for each aspect on the drawn inputs, and one for each hidden group."""
        runs = iter(self._runs(self._secret_cases(), secret))
        right = {
            group: self._right([next(runs) for _ in cases], rule)
            for group, cases in self.groups.items()
        }
        fresh = right.pop(FRESH)
        holds = {aspect: len(cases) == len(self.groups[FRESH]) for aspect, cases in fresh.items()}
        passed = {aspect or FRESH: verdict for aspect, verdict in holds.items()}
        # An aspect that is wrong on ordinary inputs has cost its share already.
        counted = [aspect for aspect in holds if holds[aspect] or not any(holds.values())]
        for group, found in right.items():
            passed[group] = all(len(found[aspect]) == len(self.groups[group]) for aspect in counted)
        return self._computes(fresh, len(self.groups[FRESH])) * sum(passed.values()) / len(
            passed
        ), passed

    def _diagnose(self, runs: list[Run], failed: list[str]) -> dict[str, Any]:
        """The first aspect that fails, on the smallest input on which it does."""
        aspect, rule = failed[0], Comparison(**self.comparison)
        wrong = [n for n, run in enumerate(runs) if not self._holds(aspect, *run, rule)]
        shown = min(wrong, key=lambda n: (n >= len(self.visible), len(json.dumps(runs[n][0]))))
        message = "Your function is wrong on this input."
        if aspect:
            message = showing.standing(self._aspects(), failed)
        elif shown >= len(self.visible):
            message = (
                f"Right on the small examples, but wrong on {len(wrong)} of {len(self.practice)} "
                "random inputs, such as this one."
            )
        case, got = runs[shown]
        details = showing.arguments(self.parameters, case["call"]) + self._results(
            aspect, case, got
        )
        mistake = self._matching_mistake(runs)
        cause = listed(mistake) if mistake else self._cause(aspect, runs, runs[shown])
        return {"message": message, "details": details} | cause

    def _results(self, aspect: str, case: Expectation, got: Outcome) -> list[tuple[str, str]]:
        expected, actual = part_of(case["outcome"], aspect), part_of(got, aspect)
        return showing.results(expected, actual, Comparison(**self.comparison), aspect)

    def _cause(self, aspect: str, runs: list[Run], shown: Run) -> dict[str, str]:
        """What the results alone show, when they are those of no listed mistake."""
        cause = results.cause_of(
            [case["call"] for case, _ in runs],
            [part_of(case["outcome"], aspect) for case, _ in runs],
            [part_of(got, aspect) for _, got in runs],
            Comparison(**self.comparison).same_outcome,
            self.parameters,
            part_of(shown[1], aspect),
        )
        return cause.fields() if cause else {}

    def _error_cause(self, shown: Run) -> dict[str, str]:
        """An exception that was raised, in words."""
        return errors.cause_of(shown[1]).fields() if "error" in shown[1] else {}

    def _matching_mistake(self, runs: list[Run]) -> dict[str, Any] | None:
        """The mistake that gives these outcomes, or does but for errors rightly raised."""
        raised = ["error" in case["outcome"] and self._passes(case, got) for case, got in runs]
        for excused in ([False] * len(runs), raised):
            for wrong in self.mistakes:
                matches = map(self._alike, wrong["outcomes"], (got for _, got in runs))
                if all(match or excuse for match, excuse in zip(matches, excused, strict=True)):
                    return wrong
        return None

    def _alike(self, mistaken: Outcome, got: Outcome) -> bool:
        return self._passes({"outcome": mistaken}, got)
