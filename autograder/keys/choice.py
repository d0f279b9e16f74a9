"""Choice questions. Each verdict is masked by its selection, so reading a key tells nothing."""

import base64
import itertools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from autograder.answers import Reply
from autograder.cells import Pair, same
from autograder.keys.base import Key, Mark, Question, Setting, require
from autograder.keys.forms import letters_fault, letters_in
from autograder.keys.sealed import SealedKey
from autograder.locks import masked
from autograder.storage import digest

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
            hidden = key._mask(chosen, verdict.ljust(width).encode())
            key.verdicts[digest(name, title, chosen)] = base64.b64encode(hidden).decode()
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

    def sealed(self) -> Key:
        return SealedKey.of(self, "letters", letters=self.letters, several=self.several)

    def _mask(self, chosen: str, text: bytes) -> bytes:
        return masked(text, f"{self.name} {self.title} {chosen}")

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        chosen = letters_in(opened)
        if chosen == "":
            return self._zero("not attempted", f"`{self.answer}` has no letter yet.")
        if fault := letters_fault(self.answer, opened, self.letters, self.several):
            return self._zero("wrong", fault)
        verdict = base64.b64decode(self.verdicts[digest(self.name, self.title, chosen)])
        mistake, message = json.loads(self._mask(str(chosen), verdict))
        if mistake is None or mistake == "incomplete":
            return self._share(float(mistake is None), message, mistake=mistake, chosen=chosen)
        lead, _, why = message.partition(". ")
        return self._zero("wrong", f"{lead}.", mistake=mistake, chosen=chosen, cause=why)


def _verdict(options: dict[str, Option], chosen: str) -> tuple[str | None, str]:
    for letter in chosen:
        if not options[letter].is_right:
            return f"option {letter}", f"Not {letter}. {options[letter].explanation}"
    if len(chosen) < sum(option.is_right for option in options.values()):
        return "incomplete", "All that you chose is right, but you left out a right option."
    return None, " ".join(options[letter].explanation for letter in chosen)
