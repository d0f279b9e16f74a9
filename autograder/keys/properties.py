"""Functions with many right results, such as random ones, which are judged by their properties."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from autograder import probes
from autograder.answers import call
from autograder.compare import Comparison, Outcome
from autograder.diagnosis import Cause
from autograder.keys import showing
from autograder.keys.base import Finding, Key, Setting, mark_here, require, satisfied
from autograder.keys.cases import Expectation, Function
from autograder.keys.function import FunctionKey, Run
from autograder.keys.sealed import SealedKey
from autograder.portable import pack, unpack
from autograder.questions import Case, Property
from autograder.values import as_arrays, decode, show

RUNS = 20  # of each case, when a property is about several runs
TRIALS = 5  # in which `validate` must see the solution pass


def packed(must: Property, setting: Setting) -> dict[str, Any]:
    require(isinstance(must, Property), "a property lacks @must")
    return {"name": must.name, "text": must.text, "test": pack(must.test, setting.withheld)}


@dataclass
class PropertyKey(FunctionKey):
    kind = "properties"
    properties: list[dict[str, Any]] = field(default_factory=list)
    runs: int = 1

    @classmethod
    def build(cls, question: Function, setting: Setting, **more: Any) -> Self:
        require(not question.parts, "it takes either `parts` or `properties`")
        musts = [packed(m, setting) | {"over_runs": m.over_runs} for m in question.properties]
        require(len({m["name"] for m in musts}) == len(musts), "two properties have one name")
        runs = RUNS if any(must.over_runs for must in question.properties) else 1
        probe = pack(partial(probes.repeated, runs, question.probe), setting.withheld)
        return super().build(question, setting, probe=probe, properties=musts, runs=runs)

    def _expectation(self, question: Function, case: Case, setting: Setting) -> Expectation:
        found = super()._expectation(question, case, setting)
        return found if case.error else found | {"outcome": {"value": None}}

    def _add_mistakes(self, question: Function) -> None:
        """Only a mistake that always gives the same results can be known by them."""
        super()._add_mistakes(question)
        for wrong, known in zip(question.mistakes, list(self.mistakes)):
            asked = self._probed(question.answer_of(wrong))
            if known["outcomes"] != [call(asked, case["call"]) for case in self._cases()]:
                self.mistakes.remove(known)

    def sealed(self) -> Key:
        key = super().sealed()
        return replace(key, form="anything") if isinstance(key, SealedKey) and key.request else key

    def findings(self, question: Function) -> Iterator[Finding]:
        passes = sum(mark_here(self, question.solution).status == "solved" for _ in range(TRIALS))
        yield Finding(passes == TRIALS, f"the solution passes in {passes} of {TRIALS} further runs")
        for wrong in question.mistakes:
            name, answer = wrong.function.__name__, question.answer_of(wrong)
            seen, mark = mark_here(self.released(), answer), mark_here(self, answer)
            if seen.status == "solved" or mark.status == "solved":
                yield Finding(False, f"{name} has every property; add one that it lacks")
            else:
                earns = f"earns {mark.score:g} of {self.points:g}"
                yield Finding(True, f"{name} is caught, and {earns}: {mark.cause}")
        first = next(case for case in self._cases() if "value" in case["outcome"])
        best = self._repeated(call(self._probed(question.solution), first["call"])).score
        advice = "; the first property must tie the result to the input" * bool(best)
        yield Finding(best == 0, f"repeating a visible result earns {best:g}{advice}")

    def _property(self, aspect: str) -> dict[str, Any]:
        return next(must for must in self.properties if must["name"] == aspect)

    def _aspects(self) -> list[str]:
        return [must["name"] for must in self.properties]

    def _holds(self, aspect: str, case: Expectation, got: Outcome, rule: Comparison) -> bool:
        if "error" in case["outcome"]:
            return rule.same_outcome(case["outcome"], got)
        return self._failing(aspect, case, got) is None

    def _failing(self, aspect: str, case: Expectation, got: Outcome) -> list[Any] | None:
        """The results that lack the property, or None if it holds."""
        try:
            results = [as_arrays(result) for result in decode(got["value"])]
        except Exception:  # an error, or whatever a student's process sent
            return []
        must, (args, kwargs) = self._property(aspect), unpack(case["call"])
        test = unpack(must["test"])
        if len(results) != self.runs:
            return []
        if must["over_runs"]:
            return None if satisfied(test, results, *args, **kwargs) else results[:3]
        return next(([r] for r in results if not satisfied(test, r, *args, **kwargs)), None)

    def _computes(self, right: Mapping[str, list[Expectation]], count: int) -> bool:
        """The first property says that it is an answer at all: an empty split is disjoint too."""
        return 2 * len(right[self._aspects()[0]]) > count

    def _why_nothing(self) -> str:
        return f"Nothing is earned until this holds: {self.properties[0]['text']}"

    def _as_rounded(self, runs: list[Run], rule: Comparison) -> Comparison:
        return rule

    def _alike(self, mistaken: Outcome, got: Outcome) -> bool:
        return Comparison(**self.comparison).same_outcome(mistaken, got)

    def _results(self, aspect: str, case: Expectation, got: Outcome) -> list[tuple[str, str]]:
        if "error" in case["outcome"]:
            return showing.results(case["outcome"], got, Comparison())
        results = self._failing(aspect, case, got)
        yours = "\n".join(show(r, 300) for r in results) if results else showing.outcome_text(got)
        return [("expected", self._property(aspect)["text"]), ("yours", yours)]

    def _cause(self, aspect: str, runs: list[Run], shown: Run) -> dict[str, str]:
        case, got = shown
        if "error" in got or "error" in case["outcome"]:
            return self._error_cause(shown)
        if got["value"] == [None] * self.runs:
            return Cause("returns nothing", "Your function returns `None`.").fields()
        return Cause(
            f"not {aspect}", f"This should be true, and is not: {self._property(aspect)['text']}"
        ).fields()
