"""Choice questions. Each verdict is masked by its selection, so reading a key tells nothing."""

import base64
import itertools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import shake_256
from typing import Self

from autograder.answers import Reply
from autograder.cells import Pair, same
from autograder.keys.base import Key, Mark, Question, Setting, require
from autograder.storage import digest
from autograder.values import decode

LETTERS = "ABCDEF"


@dataclass(frozen=True)
class Option:
    text: str
    explanation: str
    is_right: bool


def right(text: str, explanation: str) -> Option:
    return Option(text, explanation, True)


def wrong(text: str, explanation: str) -> Option:
    return Option(text, explanation, False)


@dataclass(kw_only=True)
class Choice(Question):
    points: float
    options: Sequence[Option]

    def compile(self, setting: Setting) -> "ChoiceKey":
        return ChoiceKey.build(self, setting)


@dataclass
class ChoiceKey(Key):
    kind = "choice"
    changed = "was handed out with other options, or in another order"
    letters: str
    several: bool
    verdicts: dict[str, str]
    options: list[str] = field(default_factory=list)

    @classmethod
    def build(cls, question: Choice, setting: Setting) -> Self:
        name, title = setting.name, setting.title
        require(2 <= len(question.options) <= len(LETTERS), "it needs two to six options")
        options = dict(zip(LETTERS, question.options))
        right = sum(option.is_right for option in question.options)
        require(0 < right < len(options), "it needs a right option and a wrong one")
        key = cls(name, title, setting.points, f"answer_{name}", "".join(options), right > 1, {})
        key.options = [option.text for option in question.options]
        sizes = range(1, len(options) + 1) if key.several else [1]
        selections = ["".join(s) for size in sizes for s in itertools.combinations(options, size)]
        verdicts = {chosen: json.dumps(_verdict(options, chosen)) for chosen in selections}
        width = max(map(len, verdicts.values()))
        for chosen, verdict in verdicts.items():
            masked = key._mask(chosen, verdict.ljust(width).encode())
            key.verdicts[digest(name, title, chosen)] = base64.b64encode(masked).decode()
        return key

    def cells_after(self, question: Choice) -> list[Pair]:
        options = list(zip(self.letters, question.options))
        listing = "\n".join(f"- **{letter}.** {option.text}" for letter, option in options)
        lead = "Choose all that apply." if self.several else "Choose one."
        form = "the letters, together in quotes" if self.several else "the letter, in quotes"
        right = "".join(letter for letter, option in options if option.is_right)
        return [
            same("markdown", f"{lead}\n\n{listing}"),
            Pair("code", f"{self.answer} = None  # {form}", f'{self.answer} = "{right}"'),
            *super().cells_after(question),
        ]

    def edition(self) -> list[str]:
        return [re.sub(r"[\s.,;`*]", "", text.casefold()) for text in self.options]

    def _mask(self, chosen: str, text: bytes) -> bytes:
        stream = shake_256(f"{self.name} {self.title} {chosen}".encode()).digest(len(text))
        return bytes(a ^ b for a, b in zip(text, stream))

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        chosen = _letters(opened)
        if chosen == "":
            return self._zero("not attempted", f"`{self.answer}` has no letter yet.")
        masked = self.verdicts.get(digest(self.name, self.title, chosen))
        if chosen is None or masked is None:
            wanted = 'letters, such as "AC"' if self.several else 'one letter, such as "A"'
            return self._zero(
                "wrong", f"`{self.answer}` must be {wanted}, from A to {self.letters[-1]}."
            )
        mistake, message = json.loads(self._mask(chosen, base64.b64decode(masked)))
        if mistake is None or mistake == "incomplete":
            return self._share(float(mistake is None), message, mistake=mistake, chosen=chosen)
        verdict, _, why = message.partition(". ")
        return self._zero("wrong", f"{verdict}.", mistake=mistake, chosen=chosen, cause=why)


def _verdict(options: dict[str, Option], chosen: str) -> tuple[str | None, str]:
    for letter in chosen:
        if not options[letter].is_right:
            return f"option {letter}", f"Not {letter}. {options[letter].explanation}"
    if len(chosen) < sum(option.is_right for option in options.values()):
        return "incomplete", "All that you chose is right, but you left out a right option."
    return None, " ".join(options[letter].explanation for letter in chosen)


def _letters(reply: Reply) -> str | None:
    """The letters in "b", "(B)", "a, c", "A and C" or ["a", "c"], sorted."""
    try:
        text = " ".join(map(str.upper, [v] if isinstance(v := decode(reply["value"]), str) else v))
    except Exception:  # whatever a student's process sent
        return None
    return "".join(sorted(set(re.sub(r"\bAND\b|[\W_]", "", text))))
