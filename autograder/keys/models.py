"""Questions about models: a class that the student writes, and a model that they fit."""

import inspect
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

from autograder import probes
from autograder.keys.base import Key, Setting, require
from autograder.keys.cases import Function
from autograder.questions import Mistake


@dataclass
class Estimator(Function):
    """A case is `case(X, y, X_new, **settings)`: what `fit` takes, and then the rows to read."""

    _: KW_ONLY
    reads: Sequence[str] = ("predict",)

    def parameters(self) -> list[str]:
        fitted_on = list(inspect.signature(self.solution.fit).parameters)[1:]
        count = len(self.visible[0].args) - self._has_methods()
        return fitted_on[:count] + ["new rows"] * self._has_methods()

    def _has_methods(self) -> bool:
        return any(callable(getattr(self.solution, name, None)) for name in self.reads)

    def takes(self) -> tuple[int, list[str]]:
        return 0, list(self.visible[0].kwargs)

    def compile(self, setting: Setting) -> Key:
        require(hasattr(self.solution, "fit"), "its solution must be a class with a `fit` method")
        require(not isinstance(self.reads, str), f"reads is a list, as in reads=[{self.reads!r}]")
        self.probe = partial(probes.estimator, list(self.reads), self._has_methods())
        self.parts = True
        return super().compile(setting)


@dataclass
class FittedModel(Function):
    """A case holds the arguments of the methods in `reads`. A mistake returns a fitted model."""

    _: KW_ONLY
    reads: Sequence[str] = ("predict",)

    def __post_init__(self) -> None:
        require(isinstance(self.solution, str), 'name the variable, as in FittedModel("model", …)')
        self.variable = self.solution

    @property
    def defines(self) -> str:
        return self.variable

    def parameters(self) -> list[str]:
        return list(inspect.signature(getattr(self.solution, self.reads[0])).parameters)

    def takes(self) -> Any:
        return "value"

    def answer_of(self, wrong: Mistake) -> Any:
        return wrong()

    def compile(self, setting: Setting) -> Key:
        require(not isinstance(self.reads, str), f"reads is a list, as in reads=[{self.reads!r}]")
        self.solution = setting.namespace[self.variable]
        for name in self.reads:
            require(
                callable(getattr(self.solution, name, None)),
                f"{name} is not a method of {self.variable}; a card would give a fitted attribute "
                "away, so ask for that with Variable(…, probe=…)",
            )
        self.probe, self.parts = partial(probes.fitted, list(self.reads)), True
        return super().compile(setting)
