"""Figures, marked by their data, labels and scales: one that a function draws, or a variable's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from autograder import figure_faults as faults
from autograder import figures
from autograder.compare import Comparison, Outcome
from autograder.diagnosis import Cause
from autograder.figure_faults import Fits
from autograder.figures import Panel
from autograder.keys import showing
from autograder.keys.base import Finding, Key, Question, Setting, caught, mark_here, require
from autograder.keys.cases import Expectation, Function
from autograder.keys.function import FunctionKey, Run
from autograder.keys.sealed import SealedKey
from autograder.keys.step import Step, StepKey
from autograder.keys.targets import Target
from autograder.keys.variable import Values, Variable, VariableKey
from autograder.locks import lock, opens
from autograder.values import decode, show

DATA, LABELS, SCALES = "data", "labels", "scales"


class Figure(Question):
    """With a function it takes the options of `Function`, and with a name those of `Variable`."""

    def __init__(self, solution: Any, *, labels: Mapping[str, str] = {}, **options: Any) -> None:
        require(set(labels) <= set(faults.LABELS), f"labels has the keys {list(faults.LABELS)}")
        self.labels = dict(labels)
        self.asked: Any
        self.marked_by: Any
        if not isinstance(solution, str):
            self.asked = _Drawing(solution, probe=figures.drawn_by, **options)
            self.marked_by = DrawingKey
        elif "rule" in options:
            self.asked = Step(solution, probe=figures.read, **options)
            self.asked.rules[1:] = []  # a mistake is a figure, and the rule gives points
            self.marked_by = FigureStepKey
        else:
            self.asked, self.marked_by = (
                Variable(solution, probe=figures.read, **options),
                FigureKey,
            )
        self.points = self.asked.points

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("asked"), name)

    @property
    def defines(self) -> str:
        return self.asked.defines

    def compile(self, setting: Setting) -> Key:
        return self.marked_by.build(self.asked, setting, labels=self.labels)


class _Drawing(Function):
    def parameters(self) -> list[str]:
        return Function(self.solution, points=0, visible=[], draw=self.draw).parameters()

    def takes(self) -> Any:
        wants_axes = "ax" in self.parameters()[len(self.visible[0].args) :]
        return len(self.visible[0].args), [*self.visible[0].kwargs, *["ax"] * wants_axes]


def _expected(panels: Sequence[Panel], form: Callable[[Any], Any]) -> Target:
    require(panels, "the figure has no lines, dots, bars or image")
    data = [faults.wanted_in(panel, form) for panel in panels]
    return {"essential": [DATA], DATA: data, "panels": [p | {"series": []} for p in panels]}


def _aspects_of(panels: Sequence[Panel]) -> list[str]:
    is_labelled = any(panel[part] for panel in panels for part in faults.LABELS)
    return [DATA, *[LABELS] * is_labelled, SCALES]


def _fault(
    aspect: str, target: Target, panels: Any, fits: Fits, words: Mapping[str, str]
) -> str | None:
    """None if the aspect is right, and otherwise why not, which may be unknown."""
    try:
        if aspect == DATA:
            if faults.has_data(target[DATA], panels, fits):
                return None
            return faults.data_fault(target[DATA], panels, fits)
        if len(panels) != len(target["panels"]):
            return ""
        if aspect == LABELS:
            names = (panel["names"] for panel in target["panels"])
            mixed = map(partial(faults.legend_fault, fits=fits), target[DATA], names, panels)
            return faults.label_fault(target["panels"], panels, words) or "".join(mixed) or None
        return faults.scale_fault(target["panels"], panels) or None
    except Exception:  # whatever a student's process sent
        return ""


def _described(aspect: str, panels: Any) -> str:
    try:
        if aspect == DATA:
            series = [points for panel in panels for points in panel["series"]]
            return "\n".join(
                f"x: {show(s[:, 0], 200)}\ny: {show(s[:, 1], 200)}" for s in series[:4]
            )
        if aspect == SCALES:
            return "\n".join("x: {}, y: {}".format(*panel["scales"]) for panel in panels)[:700]
        lines = [
            f"{n}: {panel[p]}" for panel in panels for p, n in faults.LABELS.items() if panel[p]
        ]
        return "\n".join(lines)[:700]
    except Exception:  # whatever a student's process sent
        return "something that could not be read"


def _panels(outcome: Outcome) -> Any:
    try:
        return decode(outcome["value"])
    except Exception:  # an error, or whatever a student's process sent
        return None


@dataclass
class DrawingKey(FunctionKey):
    kind = "drawing"
    labels: dict[str, str] = field(default_factory=dict)

    def sealed(self) -> Key:
        return SealedKey.of(self, "a figure", self._request(self.visible[:1], {}))

    def findings(self, question: Any) -> Iterator[Finding]:
        for wrong in question.mistakes:
            yield caught(self, wrong.function.__name__, mark_here(self, wrong.function))

    def _aspects(self) -> list[str]:
        return _aspects_of(next(filter(None, (_panels(c["outcome"]) for c in self._cases())), []))

    def _fault(self, aspect: str, case: Expectation, got: Outcome, rule: Comparison) -> str | None:
        target = _expected(_panels(case["outcome"]), lambda points: points)
        fits = partial(_same_points, rule)
        return _fault(aspect, target, _panels(got), fits, self.labels)

    def _holds(self, aspect: str, case: Expectation, got: Outcome, rule: Comparison) -> bool:
        if "error" in case["outcome"] or not _panels(case["outcome"]):
            return rule.same_outcome(case["outcome"], got)
        return self._fault(aspect, case, got, rule) is None

    def _computes(self, right: Mapping[str, list[Expectation]], count: int) -> bool:
        return 2 * len(right[DATA]) > count and super()._computes({DATA: right[DATA]}, count)

    def _as_rounded(self, runs: list[Run], rule: Comparison) -> Comparison:
        exact = Comparison(1e-10, 1e-12)
        return (
            rule
            if all(self._holds(DATA, *run, exact) for run in runs)
            else rule.allowing_rounding()
        )

    def _alike(self, mistaken: Outcome, got: Outcome) -> bool:
        """A mistake is known by its data and scales, since labels are in a student's words."""
        case, rule = {"outcome": mistaken}, Comparison(**self.comparison)
        return all(self._holds(aspect, case, got, rule) for aspect in (DATA, SCALES))

    def _results(self, aspect: str, case: Expectation, got: Outcome) -> list[tuple[str, str]]:
        if "error" in case["outcome"]:
            return super()._results("", case, got)
        yours = showing.outcome_text(got) if "error" in got else _described(aspect, _panels(got))
        expected = _described(aspect, _panels(case["outcome"]))
        return [("expected", expected), ("yours", yours or f"no {aspect}")]

    def _cause(self, aspect: str, runs: list[Run], shown: Run) -> dict[str, str]:
        if "error" in shown[1] or "error" in shown[0]["outcome"]:
            return self._error_cause(shown)
        rule = Comparison(**self.comparison)
        faults = {self._fault(aspect, *run, rule) for run in runs if _panels(run[0]["outcome"])}
        fault = (faults - {None}).pop() if len(faults - {None}) == 1 else ""
        return Cause(f"the figure's {aspect}", fault).fields() if fault else {}


def _same_points(rule: Comparison, expected: Any, points: Any) -> bool:
    return expected.shape == points.shape and rule.same(expected, points)


@dataclass
class FigureKey(VariableKey):
    kind = "figure"
    labels: dict[str, str] = field(default_factory=dict)

    def sealed(self) -> Key:
        return self._sealed({self.answer: [figures.read, [self.answer]]}, "a figure")

    def _target(self, value: Any) -> Target:
        return _expected(value, partial(lock, rule=Comparison(**self.comparison)))

    def _holds(self, target: Target, value: Any) -> dict[str, bool]:
        aspects = _aspects_of(target["panels"])
        return {a: _fault(a, target, value, opens, self.labels) is None for a in aspects}

    def is_like(self, target: Target, value: Any) -> bool:
        return all(_fault(a, target, value, opens, {}) is None for a in (DATA, SCALES))

    def _fault(self, target: Target, value: Any) -> Cause | None:
        aspect = next(name for name, verdict in self._holds(target, value).items() if not verdict)
        fault = _fault(aspect, target, value, opens, self.labels)
        return Cause(f"the figure's {aspect}", fault) if fault else None

    def _yours(self, values: Values, failing: list[str]) -> list[tuple[str, str]]:
        return [("yours", _described(failing[0], values[self.answer]) or f"no {failing[0]}")]


@dataclass
class FigureStepKey(FigureKey, StepKey):
    """Its rule gives a list of series, each a pair (x, y), for a figure with one panel."""

    kind = "figure step"

    def _result_of(self, rule: Callable[..., Any], values: Values) -> Any:
        assert self.target
        require(len(self.target["panels"]) == 1, "a figure with a rule has one panel")
        pairs = self._applied(rule, values)
        series = [figures.in_order(np.column_stack([np.ravel(x), np.ravel(y)])) for x, y in pairs]
        drawn = {"series": series, "lines": [False] * len(series), "names": [""] * len(series)}
        return [self.target["panels"][0] | drawn]
