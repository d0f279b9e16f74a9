"""A variable that builds on earlier results. It is also judged against the student's own."""

import base64
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from autograder.diagnosis import Cause
from autograder.keys.base import Key, Setting, require
from autograder.keys.properties import packed
from autograder.keys.targets import Target
from autograder.keys.variable import Values, Variable, VariableKey, applied, parameters
from autograder.locks import masked
from autograder.portable import pack, unpack
from autograder.questions import Property
from autograder.values import as_arrays, decode, encode


class Step(Variable):
    """`rule` makes the result from earlier ones, which its parameters name."""

    def __init__(
        self,
        names: str | Sequence[str],
        rule: Callable[..., Any],
        *,
        when: Sequence[Property] = (),
        **options: Any,
    ) -> None:
        super().__init__(names, **options)
        self.when, self.rules = when, [rule, *(wrong.function for wrong in self.mistakes)]

    def judges(self) -> list[Callable[..., Any]]:
        return super().judges() + self.rules + [must.test for must in self.when]

    def compile(self, setting: Setting) -> Key:
        return StepKey.build(self, setting)


@dataclass
class StepKey(VariableKey):
    kind = "step"
    rules: str = ""  # its own and its mistakes', packed and masked
    when: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def build(cls, question: Any, setting: Setting, **more: Any) -> Self:
        require(not question.properties, "a step is judged by its rule, and not by properties")
        probe = question.probe
        require(not probe or len(parameters(probe)) == 1, "a step's probe takes only its answer")
        text = json.dumps(pack(question.rules, setting.withheld)).encode()
        rules = base64.b64encode(masked(text, setting.name)).decode()
        when = [packed(must, setting) for must in question.when]
        key = super().build(question, setting, rules=rules, when=when, **more)
        values = key.read_from(setting.namespace)
        require(
            key.is_like(
                key._target(key._result_of(question.rules[0], values)), key.answer_in(values)
            ),
            "its rule does not give the solution's result",
        )
        require(not key._unmet(values), "the solution does not meet its `when`")
        return key

    def _result_of(self, rule: Callable[..., Any], values: Values) -> Any:
        """What the answer would be read as, had the student followed this rule."""
        result, view = self._applied(rule, values), unpack(self.probe).args[0][self.answer]
        result = result if isinstance(view, str) else view[0](result)
        return self.answer_in(self._spread(decode(encode(result))))

    @staticmethod
    def _applied(rule: Callable[..., Any], values: Values) -> Any:
        return applied(rule, {name: as_arrays(decode(encode(v))) for name, v in values.items()})

    def _unmet(self, values: Values) -> list[str]:
        return [must["text"] for must in self.when if not self._has(must, values)]

    def _own_targets(self, values: Values) -> list[Target | None]:
        targets: list[Target | None] = []
        rules = unpack(json.loads(masked(base64.b64decode(self.rules), self.name)))
        for rule in [] if self._unmet(values) else rules:
            targets.append(None)
            # The earlier results may be of no use at all.
            with suppress(Exception), np.errstate(all="ignore"):
                result = self._result_of(rule, values)
                targets[-1] = self._target(result) if _shows_work(result) else None
        return targets

    def _cause(self, values: Values, failing: list[str], own: list[Target | None]) -> Cause | None:
        if unmet := self._unmet(values):
            return Cause("an earlier result", f"It cannot be judged until this holds: {unmet[0]}")
        return super()._cause(values, failing, own)


def _shows_work(value: Any) -> bool:
    """From NaN or from zeros, almost any rule would give the same."""
    with suppress(TypeError, ValueError):
        numbers = np.asarray(value, dtype=float)
        return bool((np.isfinite(numbers) & (numbers != 0)).any())
    return value is not None
