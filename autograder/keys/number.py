"""Number questions. A key holds digests of the results, so it can judge a value but not show it."""

import copy
import itertools
import json
import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from autograder.answers import Reply, call
from autograder.errors import GraderError
from autograder.keys.base import Key, Mark, require
from autograder.questions import Number, StableRandom
from autograder.seeds import Edition
from autograder.storage import digest
from autograder.values import decode, encode

VARIANTS = 100
MOST_SKIPPED = 100
TICKS = 100  # per tolerance: values are rounded to this grid before they are digested


def normal_id(student_id: str) -> str:
    """An id without the differences of case, spacing and width that typing brings."""
    return "".join(unicodedata.normalize("NFKC", student_id).casefold().split())


@dataclass
class NumberKey(Key):
    kind = "number"
    tolerance: float
    variants: list[dict[str, Any]]  # the given numbers; digests of the result and of each mistake's
    mistakes: list[dict[str, str]]

    @classmethod
    def build(cls, name: str, title: str, question: Number, secret_seed: int) -> Self:
        require(question.tolerance > 0, "tolerance must be above 0")
        mistakes = [{"name": m.function.__name__, "hint": m.hint} for m in question.mistakes]
        key = cls(name, title, question.points, f"answer_{name}", question.tolerance, [], mistakes)
        clashes = []
        for _, given in itertools.islice(_draws(question), VARIANTS):
            results = _results(question, given)
            digests = [key._digest(given, key._tick(result)) for result in results]
            key.variants.append({"given": given, "digests": digests})
            clashes.append(_clash(question, results))
        require(not all(clashes), f"{clashes[0]} are always within twice the tolerance")
        return key

    def variant(self, student_id: str) -> dict[str, Any]:
        return self.variants[int(digest(self.name, normal_id(student_id)), 16) % len(self.variants)]

    def edition(self) -> list[str]:
        return [_rounded([variant["given"] for variant in self.variants])]

    def _tick(self, value: float) -> int | None:
        ticks = value / self.tolerance * TICKS
        return round(ticks) if math.isfinite(ticks) else None

    def _digest(self, given: Any, tick: int | None) -> str:
        return digest(self.name, str(given), tick)[:12]

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        student_id = str(opened.get("student_id", ""))
        if not normal_id(student_id):
            return self._zero("wrong", "Set `student_id` first: your numbers depend on it.")
        tick = self._tick(_number(opened))
        if tick is None:
            return self._zero("wrong", f"`{self.answer}` must be one finite number, such as 0.25.")
        variant = self.variant(student_id)
        given = str(variant["given"])
        nearby = {self._digest(given, tick + step) for step in range(-TICKS, TICKS + 1)}
        if variant["digests"][0] in nearby:
            return self._share(1, "Right.")
        for wrong, result in zip(self.mistakes, variant["digests"][1:]):
            if result in nearby:
                return self._zero("wrong", wrong["hint"], mistake=wrong["name"])
        return self._zero(
            "wrong",
            f"That is not within {self.tolerance:g} of the right value. Use the numbers shown for "
            "your id, and round only at the end.",
        )


def _draws(question: Number) -> Iterator[tuple[int, Any]]:
    """Numbered draws. Only `draw` and `skip` decide them, so other edits leave them as they are."""
    rng = StableRandom(question.seed)
    for n in itertools.count():
        given = encode(dict(question.draw(rng)))
        if n not in question.skip:
            yield n, given


def _results(question: Number, given: Any) -> list[float]:
    right = float(question.solution(**decode(given)))
    require(math.isfinite(right), f"the solution gives {right} for {decode(given)}")
    return [right, *(_number(call(wrong, [[], given])) for wrong in question.mistakes)]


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


def in_edition(question: Number, name: str, edition: Edition) -> Number:
    """The question with a term's own draws, less the unclear ones."""
    own = copy.copy(question)
    own.seed, own.skip = edition.seed(0, "numbers", name), ()
    drawn = digest(name, _rounded([given for _, given in itertools.islice(_draws(own), VARIANTS)]))
    if drawn not in edition.skips:
        edition.skips[drawn] = sorted(unclear_draws(own))
    own.skip = edition.skips[drawn]
    return own


def _rounded(draws: list[Any]) -> str:
    """The numbers to nine digits, since their last bits may differ between machines."""
    text = json.dumps(draws)
    plain = json.loads(text, object_hook=lambda d: decode(d).tolist() if "array" in d else d)
    return str(json.loads(json.dumps(plain, default=str), parse_float=lambda x: f"{float(x):.9g}"))


def _number(outcome: dict[str, Any]) -> float:
    try:
        return float(np.asarray(decode(outcome["value"])).item())
    except Exception:  # whatever a student's process sent
        return math.nan
