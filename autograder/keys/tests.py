"""Questions that are marked by blocks of asserting code, as in nbgrader and otter-grader."""

import ast
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from types import EllipsisType
from typing import Any, Self

from autograder.answers import Reply, Request
from autograder.asserting import code_stamp, run_test
from autograder.cells import Pair, same
from autograder.compare import Outcome
from autograder.keys.base import Finding, Key, Mark, Question, Setting, outcomes_of, require
from autograder.keys.failures import explained, failing_statement
from autograder.keys.sealed import SealedKey
from autograder.keys.tested import tested_names
from autograder.source_cells import OTHER_MARKER
from autograder.statements import statements

HIDDEN = re.compile(r"(?ms)^([ \t]*)#+ *BEGIN HIDDEN TESTS *$.*?^[ \t]*#+ *END HIDDEN TESTS *$\n?")
Plain = dict[str, Any]  # a test as plain data


@dataclass
class Test:
    __test__ = False  # for pytest
    code: str
    _: KW_ONLY
    points: float = 1
    hidden: bool = False
    shows: str | EllipsisType | None = None
    partial: bool = False
    hint: str = ""

    def __post_init__(self) -> None:
        self.code = textwrap.dedent(self.code).strip("\n").rstrip()


class Tests(Question):
    __test__ = False

    def __init__(
        self, *tests: Test, in_place: bool = False, all_or_nothing: bool = False, shown: bool = True
    ) -> None:
        require(tests, "Tests needs at least one Test")
        require(all(isinstance(test, Test) for test in tests), "each test is made with Test(...)")
        self.tests, self.points = tests, round(sum(test.points for test in tests), 6)
        self.in_place, self.all_or_nothing, self.shown = in_place, all_or_nothing, shown
        self.faults: list[str] = []  # where the solution fails
        self.own_check = ""  # the check cell, in a notebook that uses that name for something else

    def compile(self, setting: Setting) -> "TestsKey":
        namespace, code = setting.namespace, "\n".join(test.code for test in self.tests)
        for test in self.tests:
            require(test.points >= 0, "a test's points cannot be negative")
            require(_parses(test.code), f"this test is not Python: {test.code[:60]}")
        before = [t.code for q, _ in setting.earlier if isinstance(q, Tests) for t in q.tests]
        blanks, is_sure = tested_names(code, before, setting.cells, namespace)
        visible, whole = list[Plain](), list[Plain]()
        for number, test in enumerate(self.tests, 1):
            plain = {name: vars(test)[name] for name in ("code", "points", "shows", "hint")}
            plain |= {"name": f"test {number}", "most": test.points if test.partial else None}
            if not test.hidden and (part := visible_part(test.code)):
                require(not OTHER_MARKER.search(part), f"test {number} has a misspelt marker")
                visible.append(plain if part == test.code else _part(plain, part, namespace))
            whole.append(plain)
            self._try(plain, namespace if self.in_place else dict(namespace))
        if "check" in namespace:
            name = Path(namespace["__file__"]).stem
            self.own_check = f'import autograder\n\nautograder.start("{name}")[0]("{setting.name}")'
        cells = [cell for cell in setting.cells if cell.kind == "code"]
        return TestsKey(
            *(setting.name, setting.title, setting.points, [setting.name, *blanks][-1]),
            visible=visible,
            whole=[] if whole == visible else whole,
            has_hidden=whole != visible,
            in_place=self.in_place,
            all_or_nothing=self.all_or_nothing,
            shown=self.shown,
            blanks=blanks,
            is_sure=is_sure,
            handed_out=[code_stamp(cell.blank) for cell in cells],
            to_fill=[code_stamp(cell.blank) for cell in cells if cell.blank != cell.solved],
            reads=sorted({n for t in visible for s in statements(t["code"]) for n in s.reads}),
        )

    def _try(self, test: Plain, namespace: dict[str, Any]) -> None:
        """Run a test on the solution, as later cells may use what it leaves behind."""
        is_open = test["shows"] is ...
        test["shows"] = "" if is_open else test["shows"]
        outcome = run_test(test, namespace)
        if is_open and outcome.get("error") == ["Shown"]:
            test["shows"] = outcome["message"]
        elif "error" in outcome:
            why = f"{failing_statement(test, outcome)} gives {outcome['message'] or 'nothing'}"
            self.faults.append(f"the solution fails {test['name']}: {' '.join(why.split())[:300]}")


def visible_part(code: str) -> str:
    """Without its hidden tests. It is empty if nothing is left to run."""
    for stub in ("", r"\1pass\n"):
        if _parses(part := HIDDEN.sub(stub, code).rstrip()):
            kinds = {type(getattr(node, "value", node)) for node in ast.parse(part).body}
            is_text = all(isinstance(node, ast.Expr) for node in ast.parse(part).body)
            return "" if is_text and kinds <= {ast.Constant} else part
    return ""


def _parses(code: str) -> bool:
    with suppress(SyntaxError, ValueError):
        return bool(ast.parse(code))
    return False


def _part(test: Plain, code: str, namespace: dict[str, Any]) -> Plain:
    """The visible part of a test. Its full credit is what the solution gets from it."""
    part = test | {"code": code, "shows": None}
    return part | {"most": test["most"] and run_test(part, dict(namespace)).get("value")}


@dataclass
class TestsKey(Key):
    __test__ = False
    kind = "tests"
    is_code = True
    at_checks = True
    visible: list[Plain]
    whole: list[Plain]  # with the hidden ones, if there are any; never released
    has_hidden: bool
    in_place: bool
    all_or_nothing: bool
    shown: bool
    blanks: dict[str, list[str]]  # see `tested_names`
    is_sure: bool
    handed_out: list[str]  # the stamps of the code cells above it
    to_fill: list[str]
    reads: list[str]  # the names in the visible tests, which a search of edits must supply

    def released(self) -> Self:
        return replace(self, whole=[])

    def sealed(self) -> Key:
        require(not self.shown, f"{self.name} shows its tests; to seal it, set shown=False")
        return SealedKey.of(self, "defined")

    def edition(self) -> list[str]:
        return [self.name]

    def cells_after(self, question: Tests) -> list[Pair]:
        code = "\n\n".join(test["code"] for test in self.visible)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        listing = [same("markdown", f"{fence}python\n{code}\n{fence}")] * bool(code and self.shown)
        own = [same("code", question.own_check)] * bool(question.own_check)
        return listing + (own or super().cells_after(question))

    def findings(self, question: Tests) -> Iterator[Finding]:
        return (Finding(False, fault) for fault in question.faults)

    def open_request(self) -> Request:
        names = ("answer", "in_place", "blanks", "handed_out", "to_fill")
        return {name: vars(self)[name] for name in names} | {"calls": self.visible}

    def secret_request(self) -> Request | None:
        return self.open_request() | {"calls": self.whole} if self.whole else None

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        seen = outcomes_of(opened, len(self.visible))
        tests = self.whole or self.visible
        outcomes = outcomes_of(secret, len(tests)) if self.whole else seen
        credits = list(map(_credit, tests, outcomes))
        is_all = bool(self.whole) or not self.has_hidden
        blank = opened["blank"] if isinstance(opened.get("blank"), list) else []
        if (
            opened.get("untouched")
            or (self.is_sure and blank == list(self.blanks))
            or (self.answer in blank and is_all and not any(credits))
        ):
            what = f"`{self.answer}`" if self.blanks else "The answer"
            return self._zero("not attempted", f"{what} is not written yet.")
        if not tests:
            return Mark(self.name, "recorded", self.points, "All of its tests are hidden.")
        weights = [test["points"] for test in tests]
        if not sum(weights) or not (is_all or all(weights)):
            weights = [1] * len(tests)
        share = sum(w * credit for w, credit in zip(weights, credits)) / sum(weights)
        share = float(min(credits) == 1) if self.all_or_nothing else share
        failed = [pair for pair in zip(self.visible, seen) if _credit(*pair) < 1]
        more = explained(*failed[0], opened, self.blanks) if failed and min(credits) < 1 else {}
        mark = self._share(share, self._message(credits, len(failed), is_all), **more)
        mark.score = self.points if share == 1 else round(self.points * share, 4)
        if len(self.whole) > 1:
            mark.groups = {test["name"]: credit == 1 for test, credit in zip(tests, credits)}
        return mark

    def _message(self, credits: list[float], failed: int, is_all: bool) -> str:
        count, missed = len(credits), sum(credit < 1 for credit in credits)
        if not missed:
            return "Every test passes." if is_all else "The visible tests pass. Others are hidden."
        if not failed:
            return "The visible tests pass, but " * bool(self.visible) + (
                f"{'a' if self.visible else 'A'} hidden test fails."
                if missed == 1
                else f"{missed} hidden tests fail."
            )
        return "This test fails." if missed == 1 else f"{missed} of {count} tests fail, such as:"


def _credit(test: Plain, outcome: Outcome) -> float:
    if "error" in outcome:
        return 0.0
    value = outcome["value"]
    if test["most"] and isinstance(value, float) and value >= 0:
        return 1.0 if value > test["most"] - 1e-9 else value / test["most"]
    return 1.0
