"""A question that calls its answer on cases: what the author writes, and what is asked."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from autograder.answers import Request, call
from autograder.compare import FREEDOMS
from autograder.keys.base import (
    KINDS,
    Key,
    Question,
    Setting,
    compile_rules,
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
Expectation = dict[str, Any]  # {"call": packed (args, kwargs), "outcome": Outcome}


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
class CasesKey(Key):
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
            '{"opaque":' not in json.dumps(arguments),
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
            '{"opaque":' not in json.dumps(outcome),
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
        result = example["outcome"]["value"]
        # A question says how many things to return. The length of a list may be its answer.
        length = len(result["tuple"]) if isinstance(result, dict) and "tuple" in result else None
        return SealedKey.of(self, form_of(result), request, parts=self.parts, length=length)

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
