"""Mark a function's results against the solution's, and say what is wrong with them.

An answer is judged in one or more aspects: its whole result, or each part that a probe returns.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from autograder.answers import Reply
from autograder.compare import Comparison, Outcome
from autograder.diagnosis import errors, results
from autograder.keys import showing
from autograder.keys.base import (
    Finding,
    Mark,
    Setting,
    broken_rule,
    caught,
    is_stub,
    listed,
    mark_here,
    outcomes_of,
    part_of,
    require,
)
from autograder.keys.cases import FRESH, FRESH_DRAWS, WHOLE, CasesKey, Expectation, Function

NOT_COMPUTED = "No group earns points until two ordinary inputs with different results are right."
ONE_SHARE = (
    "Every hidden group passes. Failing an input that `check` tries costs one group's share."
)
Run = tuple[Expectation, Outcome]


@dataclass
class FunctionKey(CasesKey):
    kind = "function"

    def _add_cases(self, question: Function, setting: Setting) -> None:
        super()._add_cases(question, setting)
        everything = dict.fromkeys(self._aspects(), self.groups[FRESH])
        require(self._computes(everything, FRESH_DRAWS), "draw gives the same result every time")

    def findings(self, question: Function) -> Iterator[Finding]:
        for wrong in question.mistakes:
            yield caught(self, wrong.function.__name__, mark_here(self, question.answer_of(wrong)))
        seen = (case["outcome"] for case in self.visible if "value" in case["outcome"])
        best = max((self._repeated(outcome).score for outcome in seen), default=0)
        yield Finding(best == 0, f"repeating a visible result earns {best:g}")

    def _repeated(self, outcome: Outcome) -> Mark:
        counts = len(self._cases()), len(self._secret_cases())
        return self.mark(*({"outcomes": [outcome] * count} for count in counts))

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
            needed = "".join(f", or `{name}` if it calls that," for name in self.stand_ins)
            return self._zero("not attempted", f"`{self.answer}`{needed} is not written yet.")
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
        # The student may also miss an edge case that the mistake does not.
        first, drawn = len(self.visible), runs[len(self.visible) :]
        alike = [
            wrong
            for wrong in self.mistakes
            if all(map(self._alike, wrong["outcomes"][first:], (got for _, got in drawn)))
        ]
        shown = [run for run in drawn if "value" in run[1] and not self._passes(*run)]
        return alike[0] if len(alike) == 1 and len(shown) > 1 else None

    def _alike(self, mistaken: Outcome, got: Outcome) -> bool:
        return self._passes({"outcome": mistaken}, got)
