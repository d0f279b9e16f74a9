"""Number questions. A key holds digests of the results, so it can judge a value but not show it."""

import inspect
import itertools
import json
import math
import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np

from autograder.answers import Reply, call
from autograder.cells import SAMPLE_ID, Pair, same
from autograder.diagnosis.repairs import by_repair
from autograder.errors import GraderError
from autograder.keys.base import (
    Finding,
    Key,
    Mark,
    Question,
    Setting,
    caught,
    listed,
    mark_here,
    require,
)
from autograder.keys.forms import NO_ID, normal_id, number_in, variant_for
from autograder.keys.sealed import SealedKey
from autograder.questions import Mistake
from autograder.seeds import Edition
from autograder.storage import digest
from autograder.values import decode, encode

VARIANTS = 100
MOST_SKIPPED = 100
CLOSE = 5  # tolerances, within which early rounding is the likely cause
TICKS = 100  # per tolerance: values are rounded to this grid before they are digested


class StableRandom(np.random.RandomState):
    """Draws the same numbers under every version of numpy, which a `Generator` does not."""

    def integers(self, low: Any, high: Any = None, size: Any = None) -> Any:
        return self.randint(low, high, size, dtype=np.int64)


@dataclass
class Number(Question):
    solution: Callable[..., float]
    _: KW_ONLY
    points: float
    tolerance: float
    draw: Callable[[StableRandom], Mapping[str, Any]] | None = None  # None: the same for everyone
    mistakes: Sequence[Mistake] = ()
    skip: Collection[int] = ()
    seed: int = field(default=0, init=False)  # a term's edition sets it

    def compile(self, setting: Setting) -> "NumberKey":
        solution = self.solution.__name__
        whole = [c.blank for c in setting.cells if c.kind == "code" and c.blank == c.solved]
        require(
            not any(f"def {solution}(" in text for text in whole),
            f"students would get its solution; define {solution} in a grader cell",
        )
        if setting.edition.secret and self.draw:
            _draw_for(setting.edition, self, setting.name)
        return NumberKey.build(self, setting)

    def fields(self, key: Any, student_id: str) -> dict[str, Any]:
        given = decode(key.given_numbers(student_id))
        return given | {"answer": self.solution(**given)}


@dataclass
class NumberKey(Key):
    kind = "number"
    is_drawn = True
    changed = "was handed out with other numbers: its `draw` or `skip` has changed"
    tolerance: float
    variants: list[dict[str, Any]]  # the given numbers; digests of the result and of each mistake's
    mistakes: list[dict[str, Any]]

    @classmethod
    def build(cls, question: Number, setting: Setting) -> Self:
        name, title = setting.name, setting.title
        require(question.tolerance > 0, "tolerance must be above 0")
        mistakes = [wrong.record() for wrong in question.mistakes]
        key = cls(name, title, setting.points, f"answer_{name}", question.tolerance, [], mistakes)
        clashes = []
        for _, given in itertools.islice(_draws(question), VARIANTS):
            results = _results(question, given)
            digests = [key._digest(given, key._tick(result)) for result in results]
            key.variants.append({"given": given, "digests": digests})
            clashes.append(_clash(question, results))
        require(not all(clashes), f"{clashes[0]} are always within twice the tolerance")
        return key

    def cells_after(self, question: Number) -> list[Pair]:
        within = np.format_float_positional(self.tolerance, trim="-")
        working = textwrap.dedent(inspect.getsource(question.solution))
        require(working.startswith("def "), "its solution must be a function made with def")
        numbers = f'my_numbers("{self.name}")' if question.draw else ""
        arguments = numbers and f"**{numbers}"
        return [
            *[same("code", numbers)] * bool(numbers),
            Pair(
                "code",
                f"{self.answer} = None  # a number or a calculation, right to within {within}",
                f"{working}\n\n{self.answer} = {question.solution.__name__}({arguments})",
            ),
            *super().cells_after(question),
        ]

    def findings(self, question: Number) -> Iterator[Finding]:
        if unclear := unclear_draws(question):
            pair, skip = unclear[min(unclear)], sorted({*question.skip, *unclear})
            remedy = "delete its file in editions/" if question.seed else f"set skip={skip}"
            remedy = remedy if len(skip) <= MOST_SKIPPED else "change `draw`"
            yield Finding(
                False,
                f"{pair} are within twice the tolerance for some students' numbers; "
                f"unless it is handed out already, {remedy}",
            )
            return
        given = decode(self.variant(SAMPLE_ID)["given"])
        for wrong in question.mistakes:
            yield caught(self, wrong.function.__name__, mark_here(self, wrong(**given)))

    def variant(self, student_id: str) -> dict[str, Any]:
        return variant_for(self.name, student_id, self.variants)

    def given_numbers(self, student_id: str) -> Any:
        return self.variant(student_id)["given"]

    def sealed(self) -> Key:
        return SealedKey.of(self, "one number", numbers=[each["given"] for each in self.variants])

    def edition(self) -> list[str]:
        return [_rounded([variant["given"] for variant in self.variants])]

    def _tick(self, value: float) -> int | None:
        ticks = value / self.tolerance * TICKS
        return round(ticks) if math.isfinite(ticks) else None

    def _digest(self, given: Any, tick: int | None) -> str:
        return digest(self.name, str(given), tick)[:12]

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        student_id = str(opened.get("student_id", ""))
        if len(self.variants) > 1 and not normal_id(student_id):
            return self._zero("wrong", NO_ID)
        value, variant = number_in(opened), self.variant(student_id)
        if self._tick(value) is None:
            return self._zero("wrong", f"`{self.answer}` must be one finite number, such as 0.25.")
        right, *mistaken = variant["digests"]
        nearby = self._near(variant, value)
        if right in nearby:
            return self._share(1, "Right.")
        message = f"That is not within {self.tolerance:g} of the right value."
        for wrong, result in zip(self.mistakes, mistaken):
            if result in nearby:
                return self._share(wrong.get("credit", 0), message, **listed(wrong))
        if cause := by_repair(value, lambda v: right in self._near(variant, v)):
            return self._zero("wrong", message, **cause.fields())
        if right in self._near(variant, value, CLOSE):
            return self._zero("wrong", f"{message} It is close: round only at the end.")
        own = " Are you using the numbers shown for your id?" * (len(self.variants) > 1)
        return self._zero("wrong", message + own)

    def _near(self, variant: dict[str, Any], value: float, tolerances: int = 1) -> set[str]:
        """The digests of the results that are this near to a value."""
        given, tick, reach = str(variant["given"]), self._tick(value), tolerances * TICKS
        steps = range(0) if tick is None else range(tick - reach, tick + reach + 1)
        return {self._digest(given, step) for step in steps}


def _draws(question: Number) -> Iterator[tuple[int, Any]]:
    """Numbered draws. Only `draw` and `skip` decide them, so other edits leave them as they are."""
    if not question.draw:
        yield 0, encode({})
        return
    rng = StableRandom(question.seed)
    for n in itertools.count():
        given = encode(dict(question.draw(rng)))
        if n not in question.skip:
            yield n, given


def _results(question: Number, given: Any) -> list[float]:
    right = float(question.solution(**decode(given)))
    require(math.isfinite(right), f"the solution gives {right} for {decode(given)}")
    return [right, *(number_in(call(wrong, [[], given])) for wrong in question.mistakes)]


def _clash(question: Number, results: list[float]) -> str:
    """The names of two results that are too close to tell apart, if there are any."""
    names = ["the solution", *(wrong.function.__name__ for wrong in question.mistakes)]
    for (first, a), (second, b) in itertools.combinations(zip(names, results), 2):
        if abs(a - b) <= 2.1 * question.tolerance:
            return f"{first} and {second}"
    return ""


def unclear_draws(question: Number) -> dict[int, str]:
    """The draws that `skip` should leave out and does not, each with its clash."""
    unclear: dict[int, str] = {}
    for tried, (n, given) in enumerate(_draws(question)):
        if tried - len(unclear) == VARIANTS or len(unclear) > MOST_SKIPPED:
            break
        try:
            clash = _clash(question, _results(question, given))
        except (GraderError, ArithmeticError, ValueError):  # numbers that the author never met
            clash = "the solution's failure and a result"
        if clash:
            unclear[n] = clash
    return unclear


def _draw_for(edition: Edition, question: Number, name: str) -> None:
    """Give the question a term's own draws, less the unclear ones."""
    question.seed, question.skip = edition.seed(0, "numbers", name), ()
    first = itertools.islice(_draws(question), VARIANTS)
    drawn = digest(name, _rounded([given for _, given in first]))
    if drawn not in edition.skips:
        edition.skips[drawn] = sorted(unclear_draws(question))
    question.skip = edition.skips[drawn]


def _rounded(draws: list[Any]) -> str:
    """The numbers to nine digits, since their last bits may differ between machines."""
    text = json.dumps(draws)
    plain = json.loads(text, object_hook=lambda d: decode(d).tolist() if "array" in d else d)
    return str(json.loads(json.dumps(plain, default=str), parse_float=lambda x: f"{float(x):.9g}"))
