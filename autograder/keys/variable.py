"""Questions about a variable that the notebook computes: a number, an array or a table.

The expected value would be the whole answer, so a key has only locks on it, and no card shows it.
"""

import copy
import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from functools import partial
from typing import Any, Self

from autograder import probes
from autograder.answers import Reply, Request
from autograder.compare import FREEDOMS, Comparison
from autograder.diagnosis import Cause
from autograder.keys import showing
from autograder.keys.base import (
    Finding,
    Key,
    Mark,
    Question,
    Setting,
    caught,
    listed,
    mark_here,
    outcomes_of,
    part_of,
    require,
    satisfied,
    value_in,
)
from autograder.keys.properties import packed
from autograder.keys.sealed import SealedKey, form_of, unmet_form
from autograder.keys.targets import Target, fault_in, holds, parts_of, target_for
from autograder.portable import pack, unpack
from autograder.questions import Mistake, Property
from autograder.values import as_arrays, decode, encode

Values = dict[str, Any]


@dataclass
class Variable(Question):
    names: str | Sequence[str]
    _: KW_ONLY
    points: float
    mistakes: Sequence[Mistake] = ()
    properties: Sequence[Property] = ()
    hidden: Sequence[Property] = ()
    form: Sequence[Property] = ()  # what `check` may confirm even if it is sealed
    rtol: float = 1e-6
    atol: float = 1e-8
    up_to: str | None = None
    probe: Callable[..., Any] | None = None
    probes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    # For `validate`: the variables where the question stands, and as each mistake has them.
    notebook: Values = field(default_factory=dict, init=False)
    wrong_answers: dict[str, Values] = field(default_factory=dict, init=False)

    @property
    def variables(self) -> list[str]:
        require(
            all(isinstance(name, str) and name.isidentifier() for name in self._names()),
            f'name the variable, as in {type(self).__name__}("mean_age", …)',
        )
        return self._names()

    def _names(self) -> list[Any]:
        return list(self.names) if isinstance(self.names, list | tuple) else [self.names]

    @property
    def defines(self) -> str:
        return self.variables[-1]

    def judges(self) -> list[Callable[..., Any]]:
        """The functions that are given the student's own variables."""
        return [must.test for must in [*self.properties, *self.hidden]]

    def compile(self, setting: Setting) -> Key:
        return VariableKey.build(self, setting)


def parameters(function: Callable[..., Any]) -> list[str]:
    given = inspect.signature(function).parameters.items()
    return [name for name, parameter in given if parameter.default is parameter.empty]


def applied(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    return function(**{name: values[name] for name in parameters(function)})


@dataclass
class VariableKey(Key):
    kind = "variable"
    is_code = True
    variables: list[str]
    probe: Any  # packed
    reads: list[str]  # the parts that it returns
    comparison: dict[str, Any]
    form: str
    target: Target | None = None  # None if it is judged by its properties alone
    properties: list[dict[str, Any]] = field(default_factory=list)
    hidden: list[dict[str, Any]] = field(default_factory=list)  # never released
    mistakes: list[dict[str, Any]] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)  # the columns or keys that earn a share each
    uses: list[str] = field(default_factory=list)
    forms: list[dict[str, Any]] = field(default_factory=list)
    untried: int = 0  # how many hidden properties a released key lacks

    @classmethod
    def build(cls, question: Variable, setting: Setting, **more: Any) -> Self:
        require(question.up_to in FREEDOMS, f"up_to must be one of {FREEDOMS}")
        require(all(isinstance(m, Mistake) for m in question.mistakes), "a mistake lacks @mistake")
        views = cls._views(question)
        uses = {
            n for view in views.values() for n in ([view] if isinstance(view, str) else view[1])
        }
        for name in sorted(uses):
            require(setting.namespace.get(name) is not None, f"`{name}` has no value above it")
            require(
                name in setting.given | setting.withheld,
                f"students have no `{name}`; a parameter names a variable of their notebook",
            )
        rule = Comparison(question.rtol, question.atol, question.up_to)
        key = cls(
            setting.name,
            setting.title,
            setting.points,
            question.defines,
            question.variables,
            pack(partial(probes.variables, views), setting.withheld),
            list(views),
            asdict(rule),
            form="anything",
            properties=[packed(must, setting) for must in question.properties],
            hidden=[packed(must, setting) for must in question.hidden],
            uses=sorted(uses),
            forms=[packed(must, setting) for must in question.form],
            **more,
        )
        for must in question.form:
            own = {name: setting.namespace[name] for name in question.variables}
            require(set(parameters(must.test)) <= own.keys(), "a `form` reads only the answer")
            require(not unmet_form(key.forms, own), "the solution does not have its `form`")
        question.notebook = {name: _snapshot(setting.namespace[name]) for name in uses}
        key._add_targets(question, setting)
        return key

    @staticmethod
    def _views(question: Variable) -> dict[str, Any]:
        """The answer, and whatever its judges are given."""
        views: dict[str, Any] = {n: n for judge in question.judges() for n in parameters(judge)}
        views |= {name: name for name in question.variables}
        views |= {name: [probe, parameters(probe)] for name, probe in question.probes.items()}
        if question.probe:
            require(len(question.variables) == 1, "with a probe, name one variable")
            others = parameters(question.probe)[1:]
            views[question.defines] = [question.probe, [question.defines, *others]]
        return views

    def _add_targets(self, question: Variable, setting: Setting) -> None:
        values = self.read_from(setting.namespace)
        self.form = "defined" if question.probe else form_of(encode(values[self.answer]))
        given = [setting.namespace.get(name) for name in setting.given - setting.withheld]
        text = " ".join([*self.variables, *(cell.blank for cell in setting.cells)])
        answer = self.answer_in(values)
        self.parts = parts_of(answer, Comparison(**self.comparison), given, text)
        self.target = None if self.properties else self._target(answer)
        # A mistake gets the variables themselves, and what the probes make of them.
        named = setting.namespace | {name: values[name] for name in question.probes}
        for wrong in question.mistakes:
            name = wrong.function.__name__
            result = applied(wrong.function, named)
            question.wrong_answers[name] = found = self._spread(result)
            read = self.read_from(setting.namespace | found, self.variables)
            target = self._target(self.answer_in(read))
            self.mistakes.append(wrong.record() | {"target": target})

    def read_from(self, namespace: Values, only: Sequence[str] = ()) -> Values:
        """As the values would arrive from a student's notebook."""
        parts = unpack(self.probe)(None, **{n: namespace[n] for n in self.uses})
        values = {name: encode(parts[name]()) for name in only or parts}
        for name, value in values.items():
            require(
                '{"opaque":' not in json.dumps(value),
                f"`{name}` is not plain data; "
                f"read it with {'probe' if name in self.variables else 'probes'}=",
            )
        return {name: decode(value) for name, value in values.items()}

    def _target(self, value: Any) -> Target:
        return target_for(value, Comparison(**self.comparison), self.parts)

    def _holds(self, target: Target, value: Any) -> dict[str, bool]:
        return holds(target, value)

    def _fault(self, target: Target, value: Any) -> Cause | None:
        return fault_in(target, value)

    def is_like(self, target: Target, value: Any) -> bool:
        return all(self._holds(target, value).values())

    def _yours(self, values: Values, failing: list[str]) -> list[tuple[str, str]]:
        names = [name for name in self.variables if name in failing] or self.variables
        lead = "{} = " * (len(self.variables) > 1)
        return [("yours", lead.format(n) + showing.with_shape(values[n])) for n in names[:2]]

    def answer_in(self, values: Values) -> Any:
        several = {name: values[name] for name in self.variables}
        return several if len(several) > 1 else values[self.answer]

    def _spread(self, result: Any) -> Values:
        """A rule's or a mistake's result, by variable."""
        results = result if len(self.variables) > 1 else [result]
        return dict(zip(self.variables, results, strict=True))

    def released(self) -> Self:
        return replace(self, hidden=[], untried=len(self.hidden))

    def sealed(self) -> Key:
        """Only the variables are read, since an author's probe may know what is right."""
        return self._sealed({name: name for name in self.variables}, self.form)

    def _sealed(self, views: dict[str, Any], form: str) -> Key:
        asked = {"probe": pack(partial(probes.variables, views)), "uses": self.variables}
        forms = {"forms": self.forms} if self.forms else {}
        return SealedKey.of(self, form, self.open_request() | asked, parts=self.variables, **forms)

    def findings(self, question: Variable) -> Iterator[Finding]:
        for name, found in question.wrong_answers.items():
            yield caught(self, name, mark_here(self, found[self.answer], question.notebook | found))

    def is_fair(self, question: Variable) -> bool:
        """A property may ask for an estimate that is near the truth, and so fail by chance."""
        if not (self.properties or self.hidden):
            return True
        notebook = question.notebook
        return mark_here(self, notebook[self.answer], notebook).score == self.points

    def open_request(self) -> Request:
        asked = {"calls": [encode(((), {}))], "forbid": [], "in_parts": True}
        return {"answer": self.answer, "probe": self.probe, "uses": self.uses} | asked

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        (outcome,) = outcomes_of(opened, 1)
        parts = {name: part_of(outcome, name) for name in self.reads}
        if failed := next((parts[name] for name in self.variables if "error" in parts[name]), None):
            details = [("error", showing.outcome_text(failed))]
            return self._zero("wrong", f"`{self.answer}` could not be read.", details=details)
        values = {name: value_in(part) for name, part in parts.items()}
        answer = self.answer_in(values)
        own = self._own_targets(values)
        verdicts, followed = self._verdicts(answer, values, own[:1])
        hidden = {must["name"]: self._has(must, values) for must in self.hidden}
        verdicts_all = verdicts | hidden
        essential = self.target["essential"] if self.target else list(verdicts)[:1]
        share = any(map(verdicts.get, essential)) * sum(verdicts_all.values()) / len(verdicts_all)
        groups = verdicts_all if hidden and share else {}
        if all(verdicts.values()):
            return self._share(share, self._praise(followed, hidden), groups=groups)
        failing = [name for name, verdict in verdicts.items() if not verdict]
        errors = [showing.outcome_text(part) for part in parts.values() if "error" in part]
        details = self._yours(values, failing) + [("error", text) for text in errors[:1]]
        message = (
            showing.standing(list(verdicts), failing)
            if len(verdicts) > 1
            else f"`{self.answer}` does not have the right value."
        )
        if not self.target:
            message = f"Conditions met: {len(verdicts) - len(failing)} of {len(verdicts)}."
        if wrong := self._matching_mistake(answer, own[1:]):
            share = max(share, wrong["credit"])
            return self._share(share, message, details=details, groups=groups, **listed(wrong))
        cause, wrong = self._cause(values, failing, own[:1]), self._in_part(answer, failing[0])
        fields = listed(wrong) if wrong else cause.fields() if cause else {}
        return self._share(share, message, details=details, groups=groups, **fields)

    def _own_targets(self, values: Values) -> list[Target | None]:
        """What a step's rule, and each of its mistakes, makes of the student's earlier results."""
        return []

    def _verdicts(
        self, answer: Any, values: Values, own: list[Target | None]
    ) -> tuple[dict[str, bool], bool]:
        """By part or property; and whether any part is right only by the student's own results."""
        if not self.target:
            return {must["name"]: self._has(must, values) for must in self.properties}, False
        true = self._holds(self.target, answer)
        follows = self._holds(own[0], answer) if own and own[0] else {}
        is_whole = bool(follows) and all(follows.values())
        verdicts = {name: ok or is_whole or follows.get(name, False) for name, ok in true.items()}
        return verdicts, verdicts != true

    def _has(self, must: dict[str, Any], values: Values) -> bool:
        test = unpack(must["test"])
        return satisfied(test, **{name: as_arrays(values[name]) for name in parameters(test)})

    def _praise(self, followed: bool, hidden: dict[str, bool]) -> str:
        if missed := [must["text"] for must in self.hidden if not hidden[must["name"]]]:
            return f"Right as far as `check` looks, but this does not hold: {' '.join(missed)}"
        if self.untried:
            return "Right as far as `check` looks. Part of the points is decided in grading."
        return "Right. It follows from your earlier results." if followed else "Right."

    def _matching_mistake(self, answer: Any, own: list[Target | None]) -> dict[str, Any] | None:
        for n, wrong in enumerate(self.mistakes):
            targets = filter(None, [wrong["target"], *own[n : n + 1]])
            if any(self.is_like(target, answer) for target in targets):
                return wrong
        return None

    def _in_part(self, answer: Any, part: str) -> dict[str, Any] | None:
        """The one mistake that gives this wrong column or key, though the rest differs from it."""
        found = [m for m in self.mistakes if self._holds(m["target"], answer).get(part)]
        return found[0] if len(found) == 1 and part in self.parts else None

    def _cause(self, values: Values, failing: list[str], own: list[Target | None]) -> Cause | None:
        if not self.target:
            (text,) = (must["text"] for must in self.properties if must["name"] == failing[0])
            return Cause(f"not {failing[0]}", f"This should be true, and is not: {text}")
        return self._fault(own[0] if own and own[0] else self.target, self.answer_in(values))


def _snapshot(value: Any) -> Any:
    """Later cells may change it in place."""
    try:
        return copy.deepcopy(value)
    except Exception:  # such as a module
        return value
