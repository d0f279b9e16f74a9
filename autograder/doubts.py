"""Reasons to hold a lost mark for a person: it may be the grader's doing, and not the student's."""

import builtins
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from autograder.answers import Reply
from autograder.keys import Key
from autograder.needs import Needs
from autograder.sitting import LEFT_OUT, Moment, Paper, Problem
from autograder.submission import Notebook, joined

CARD = re.compile(
    r"^(\w+): (solved|partial|wrong|not attempted|refused|stopped|held)\. (.*)", re.MULTILINE
)
LEVELS = re.compile(r"(\d{1,3}) of ([1-9]\d{0,2}) levels")
CUT_SHORT = LEFT_OUT | {"lost": "could not be reached when the notebook was run again"}


class Card(NamedTuple):
    """What a `check` said when the student saved the notebook."""

    question: str
    cell: int
    status: str
    share: float


class Doubts:
    def __init__(self, notebook: Notebook, paper: Paper) -> None:
        self.notebook, self.paper = notebook, paper
        self._cards = [card for n in paper.code for card in saved_verdicts(notebook, n)[0]]

    @cached_property
    def _needs(self) -> Needs:
        return Needs(self.paper.code)

    def cut_short(self, moment: Moment) -> Iterator[str]:
        """The answer's own calls were stopped, or asked for something that is not here."""
        for outcome in outcomes_in(moment.opened) + outcomes_in(moment.secret):
            cause = str(outcome.get("stopped"))
            if cause == "time" and self._needs.cannot_end(moment.key.answer, moment.defined_in):
                continue
            if cause in CUT_SHORT:
                yield f"The answer {CUT_SHORT[cause]}."
            elif outcome.get("outside") and isinstance(kinds := outcome.get("error"), list):
                kind = next((k for k in map(str, kinds) if hasattr(builtins, k)), "an error")
                yield f"The answer raised {kind}, perhaps for something that the grader lacks."

    def left_out(self, key: Key, problems: Sequence[Problem]) -> Iterator[str]:
        """A statement that the answer needs did not run here, and may have in Jupyter."""
        for cell, lines, text, kind, ours in problems:
            failed_there = kind in saved_verdicts(self.notebook, cell)[1]
            if ours and not failed_there and self._needs.depends_on(key.answer, cell, lines):
                yield f"The answer needs cell {cell}: {' '.join(text.split())}"

    def saved_cards(self, key: Key, share: float, by_cell: dict[int, float]) -> Iterator[str]:
        """A saved card is better than the grader's run. `by_cell` is what each check got in it."""
        cards = [card for card in self._cards if card.question == key.name]
        for card in cards:
            # A card that came out the same here was overtaken by a later one that the student saw.
            overtaken = card is not cards[-1] and by_cell.get(card.cell, 0) >= card.share - 0.01
            if card.share > share + 0.01 and not overtaken:
                yield (
                    f"The check saved in cell {card.cell} says {card.status}, and the grader's run "
                    "of the same cases earns less."
                )


def saved_verdicts(notebook: Notebook, cell: int) -> tuple[list[Card], list[str]]:
    """All that counts of a cell's saved outputs: its cards, and the classes of its errors."""
    cards, outputs = [], notebook.outputs.get(cell, [])
    for output in outputs:
        text = joined(output.get("data", {}).get("text/plain") or output.get("text"))
        for question, status, message in CARD.findall(text):
            levels = LEVELS.search(message) if status == "partial" else None
            share = int(levels[1]) / int(levels[2]) if levels else float(status == "solved")
            cards.append(Card(question, cell, status, share))
    return cards, [str(output["ename"]) for output in outputs if "ename" in output]


def outcomes_in(reply: Reply | None) -> list[Reply]:
    outcomes = (reply or {}).get("outcomes")
    return (
        [o for o in outcomes if isinstance(o, dict)]
        if isinstance(outcomes, list)
        else [reply or {}]
    )
