"""A variable that builds on earlier results. It is also judged against the student's own."""

import base64
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.keys.base import Key, Setting, require
from autograder.keys.targets import Target
from autograder.keys.variable import Values, Variable, VariableKey, applied
from autograder.locks import masked
from autograder.portable import pack, unpack
from autograder.values import as_arrays, decode, encode


class Step(Variable):
    """`rule` makes the result from earlier ones, which its parameters name."""

    def __init__(
        self, names: str | Sequence[str], rule: Callable[..., Any], **options: Any
    ) -> None:
        super().__init__(names, **options)
        self.rules = [rule, *(wrong.function for wrong in self.mistakes)]

    def judges(self) -> list[Callable[..., Any]]:
        return super().judges() + self.rules

    def compile(self, setting: Setting) -> Key:
        require(
            not (self.properties or self.probe),
            "a step is judged by its rule; give it `probes` to read earlier results",
        )
        text = json.dumps(pack(self.rules, setting.withheld)).encode()
        rules = base64.b64encode(masked(text, setting.name)).decode()
        key = StepKey.build(self, setting, rules=rules)
        values = key.read_from(setting.namespace)
        require(
            key.is_like(key.target_by(self.rules[0], values), key.answer_in(values)),
            "its rule does not give the solution's result",
        )
        return key


@dataclass
class StepKey(VariableKey):
    kind = "step"
    rules: str = ""  # its own and its mistakes', packed and masked

    def target_by(self, rule: Callable[..., Any], values: Values) -> Target:
        result = applied(rule, {name: as_arrays(decode(encode(v))) for name, v in values.items()})
        require(_is_informative(result), "its rule gives no number")
        return self._target(self.answer_in(self._spread(decode(encode(result)))))

    def _own_targets(self, values: Values) -> list[Target | None]:
        targets: list[Target | None] = []
        for rule in unpack(json.loads(masked(base64.b64decode(self.rules), self.name))):
            targets.append(None)
            # The earlier results may be of no use at all.
            with suppress(Exception), np.errstate(all="ignore"):
                targets[-1] = self.target_by(rule, values)
        return targets


def _is_informative(value: Any) -> bool:
    """Whether it holds a number at all. From NaN, any rule would give NaN."""
    with suppress(TypeError, ValueError):
        return bool(np.isfinite(np.asarray(value, dtype=float)).any()) or not np.size(value)
    return value is not None
