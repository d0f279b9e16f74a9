"""Forecasts: an interval for a result that is held out, marked by the interval score.

For coverage 1 − α, the cost is the width plus 2/α times the distance by which the result is missed.
Its expected value is least when the ends are the forecaster's true α/2 and 1 − α/2 quantiles.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

from autograder.answers import Reply, Request
from autograder.cells import Pair, same
from autograder.diagnosis import Cause
from autograder.errors import GraderError
from autograder.keys.base import (
    Finding,
    Key,
    Mark,
    Question,
    Setting,
    caught,
    key_from,
    listed,
    mark_here,
    require,
)
from autograder.keys.challenge import Challenge
from autograder.keys.challenge_examples import without_examples
from autograder.keys.forms import interval_fault, interval_in
from autograder.keys.sealed import SealedKey
from autograder.keys.variable import applied
from autograder.questions import Mistake
from autograder.values import encode, four_digits


@dataclass
class Forecast(Question):
    name: str
    _: KW_ONLY
    points: float
    of: float | Challenge  # the result itself, or the challenge whose grading score it is
    full: float  # the cost up to which all the points are earned
    none: float  # and from which none are
    coverage: float = 0.8
    mistakes: Sequence[Mistake] = ()
    sound: Sequence[Callable[..., Any]] = ()  # the intervals that other honest methods give
    # For `validate`: the solution's interval and each mistake's, and the challenge's solution.
    answers: dict[str, Any] = field(default_factory=dict, init=False)
    others: dict[str, Any] = field(default_factory=dict, init=False)  # the sound ones
    notebook: dict[str, Any] = field(default_factory=dict, init=False)

    @property
    def defines(self) -> str:
        require(isinstance(self.name, str), 'name the variable, as in Forecast("interval", …)')
        return self.name

    def compile(self, setting: Setting) -> "ForecastKey":
        require(0 < self.coverage < 1, "coverage must be between 0 and 1")
        require(0 <= self.full < self.none, "`full` must be a smaller cost than `none`")
        common = setting.name, setting.title, setting.points, self.name
        key = ForecastKey(*common, self.coverage, self.full, self.none)
        self.answers[""] = setting.namespace[self.name]
        if isinstance(self.of, Challenge):
            earlier = next((k for question, k in setting.earlier if question is self.of), None)
            if earlier is None:
                raise GraderError("the challenge that it forecasts must be a question above it")
            with without_examples():
                key.challenge = earlier.record()
            self.notebook, key.after = {earlier.answer: self.of.solution}, earlier.name
        else:
            key.result = float(self.of)
        self.others = {each.__name__: applied(each, setting.namespace) for each in self.sound}
        for wrong in self.mistakes:
            self.answers[wrong.function.__name__] = ends = applied(
                wrong.function, setting.namespace
            )
            interval = interval_in({"value": encode(ends)})
            require(interval, f"{wrong.function.__name__} must return two numbers, the lower first")
            key.mistakes.append(wrong.record() | {"interval": interval})
        return key


def interval_cost(low: float, high: float, result: float, coverage: float) -> float:
    return high - low + 2 / (1 - coverage) * max(low - result, result - high, 0)


@dataclass
class ForecastKey(Key):
    kind = "forecast"
    is_drawn = is_scored = True
    is_checked = False
    coverage: float
    full: float
    none: float
    # None of these is released.
    result: float | None = None
    challenge: dict[str, Any] | None = None
    mistakes: list[dict[str, Any]] = field(default_factory=list)
    after: str = ""  # the challenge's name, which is released

    def released(self) -> Self:
        return replace(self, result=None, challenge=None, mistakes=[])

    def sealed(self) -> Key:
        return SealedKey.of(self, "interval")

    def cells_before(self, question: Forecast) -> list[Pair]:
        text = (
            f"Set `{self.answer} = (low, high)`, which should hold the result with probability "
            f"{self.coverage:.0%}. It costs its width, plus {2 / (1 - self.coverage):.3g} times "
            f"the distance by which it misses. A cost up to {self.full:g} earns all the points, "
            f"and they fall evenly to none at {self.none:g}."
        )
        if self.challenge:
            text += f" It counts only if {self.challenge['name']} reaches a level in grading."
        return [same("markdown", text)]

    def findings(self, question: Forecast) -> Iterator[Finding]:
        for name, interval in list(question.answers.items())[1:]:
            yield caught(self, name, mark_here(self, interval, question.notebook))
        for name, interval in question.others.items():
            mark = mark_here(self, interval, question.notebook)
            yield Finding(mark.score == self.points, f"{name} is listed as sound. {mark.message}")

    def is_fair(self, question: Forecast) -> bool:
        """A whole class shares these rows, so it must not all miss by their luck."""
        honest = [question.answers[""], *question.others.values()]
        return all(mark_here(self, ends, question.notebook).score == self.points for ends in honest)

    def separates(self, question: Forecast) -> bool:
        wrong = list(question.answers.values())[1:]
        return all(mark_here(self, ends, question.notebook).score < self.points for ends in wrong)

    def label_files(self) -> list[str]:
        return key_from(self.challenge).label_files() if self.challenge else []

    def secret_request(self) -> Request | None:
        return key_from(self.challenge).secret_request() if self.challenge else None

    def _earned(self, cost: float) -> float:
        return min(1.0, max(0.0, (self.none - cost) / (self.none - self.full)))

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        if not (interval := interval_in(opened)):
            return self._zero("wrong", interval_fault(self.answer, opened))
        (low, high), result = interval, self.result
        if self.challenge:
            challenge = key_from(self.challenge)
            scored = challenge.mark(secret, secret)
            # The score of a useless model is easy to foresee.
            if not scored.score or scored.value is None:
                return self._zero("wrong", f"It counts once {challenge.name} reaches a level.")
            result = scored.value
        if result is None:
            best = round(self.points * self._earned(high - low), 2)
            also = f", and {self.after} reaches a level" * bool(self.after)
            width = four_digits(high - low)
            message = f"Its width is {width}. If it holds the result{also}, it earns {best:g} of "
            message += f"the {self.points:g} points. `check` cannot tell whether it will."
            return Mark(self.name, "recorded", self.points, message)
        cost = interval_cost(low, high, result, self.coverage)
        message = f"You forecast {four_digits(low)} to {four_digits(high)}, and the result is "
        message += f"{four_digits(result)}. That costs {four_digits(cost)}."
        return self._share(self._earned(cost), message, **self._why(low, high, result, cost))

    def _why(self, low: float, high: float, result: float, cost: float) -> dict[str, Any]:
        if cost <= self.full:
            return {}
        for wrong in self.mistakes:
            ends = zip(wrong["interval"], (low, high))
            if all(abs(theirs - ours) <= self.full / 20 for theirs, ours in ends):
                return listed(wrong)
        if low <= result <= high:
            return Cause("too wide", "The interval holds the result, but is very wide.").fields()
        side = "high" if result < low else "low"
        return Cause(f"too {side}", f"The whole interval is too {side}.").fields()
