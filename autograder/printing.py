"""An exam on paper: versions with their own numbers and order of options, and a key to each."""

import re
import string
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from autograder.cells import Pair
from autograder.compiler import Asked
from autograder.errors import GraderError
from autograder.handout import points_text
from autograder.keys import Key, WrittenKey
from autograder.keys.choice import Choice
from autograder.keys.forms import variant_for
from autograder.keys.number import Number
from autograder.pages import render
from autograder.source import Source
from autograder.storage import digest, write_atomically
from autograder.values import decode
from autograder.written.rendering import prose_to_html

VERSIONS = string.ascii_uppercase
ON_PAPER = ("number", "choice", "written", "function")


@dataclass
class Item:
    """One question of one version. Its prose is HTML."""

    name: str
    title: str
    points: str
    kind: str
    text: str
    numbers: dict[str, str] = field(default_factory=dict)
    within: str = ""
    options: list[tuple[str, str]] = field(default_factory=list)
    several: bool = False
    answer: str = ""
    worked: str = ""
    # What a marker may find, the points that it earns, and why.
    scheme: list[tuple[str, float, str]] = field(default_factory=list)


def print_versions(source: Source, folder: Path, count: int) -> list[Path]:
    """Write papers/NAME-A.html and so on, and keys/NAME-A-key.html. Returns the papers."""
    assignment, written = source.assignment, []
    if unfit := [key.name for key in assignment.keys if key.kind not in ON_PAPER]:
        raise GraderError(f"{', '.join(unfit)} can be answered only in a notebook")
    for number, version in enumerate(VERSIONS[:count]):
        values = {
            "title": assignment.title,
            "version": version,
            "edition": assignment.edition,
            "points": points_text(sum(key.points for key in assignment.keys)),
            "opening": prose_to_html(assignment.starter[0][1].partition("\n")[2]),
            "items": [_item(source, key, number) for key in assignment.keys],
        }
        name = f"{assignment.name}-{version}"
        written.append(folder / "papers" / f"{name}.html")
        write_atomically(written[-1], render("paper.html", is_key=False, **values))
        key = render("paper.html", is_key=True, **values)
        write_atomically(folder / "keys" / f"{name}-key.html", key)
    return written


def _item(source: Source, key: Key, version: int) -> Item:
    asked, cells = source.sections[key.name]
    own = cells[: len(cells) - asked.added]
    item = Item(key.name, key.title, points_text(key.points), key.kind, _text(own, key.name))
    question, student_id = asked.question, _id_for(key, version)
    if isinstance(question, Number):
        _add_number(item, asked, question, key, student_id)
    elif isinstance(question, Choice):
        seed = digest(source.assignment.edition, key.title, version)
        _add_choice(item, question, key, np.random.RandomState(int(seed[:8], 16)))
    elif isinstance(key, WrittenKey):
        item.scheme = [("", points, prose_to_html(line)) for line, points in key.rubric.items()]
    solution = [_fenced(cell.solved) for cell in own if cell.solved != cell.blank]
    item.worked = prose_to_html("\n\n".join([*solution, *asked.worked(student_id)]))
    return item


def _text(cells: list[Pair], name: str) -> str:
    """From below the question's heading."""
    text = "\n\n".join(c.blank if c.kind == "markdown" else _fenced(c.blank) for c in cells)
    return prose_to_html(re.split(rf"(?m)^#+ {name}\b.*$", text, maxsplit=1)[-1])


def _fenced(code: str) -> str:
    return f"```python\n{code}\n```"


def _id_for(key: Any, version: int) -> str:
    """An id whose numbers no earlier version has, as far as the draws allow."""
    ids: dict[str, str] = {}
    for n in range(1000 if len(getattr(key, "variants", [])) > 1 else 0):
        ids.setdefault(str(variant_for(key.name, f"v{n}", key.variants)["given"]), f"v{n}")
        if len(ids) > version:
            break
    return list(ids.values())[version % len(ids)] if ids else "v0"


def _add_number(item: Item, asked: Asked, question: Number, key: Key, student_id: str) -> None:
    given = decode(key.given_numbers(student_id))
    item.numbers = {name: _shown(value) for name, value in given.items()}
    item.within = np.format_float_positional(question.tolerance, trim="-")
    places = max(0, 1 - int(np.floor(np.log10(question.tolerance))))

    def rounded(value: Any) -> str:
        text = np.format_float_positional(round(float(value), places) + 0.0, trim="-")
        return text.replace("-", "−")

    item.answer = rounded(question.solution(**given))
    for wrong in question.mistakes:
        try:
            result = rounded(wrong(**given))
        except (ArithmeticError, ValueError, TypeError):  # nobody could write it down
            continue
        earned = round(key.points * wrong.credit, 2)
        item.scheme.append((result, earned, prose_to_html(wrong.hint)))


def _shown(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_shown, value))})"
    return value if isinstance(value, str) else f"{value:.10g}".replace("-", "−")


def _add_choice(item: Item, question: Choice, key: Any, rng: np.random.RandomState) -> None:
    order = rng.permutation(len(question.options)).tolist()
    options = dict(zip(key.letters, (question.options[n] for n in order)))
    item.options = [(letter, prose_to_html(option.text)) for letter, option in options.items()]
    item.several = key.several
    item.answer = "".join(letter for letter, option in options.items() if option.is_right)
    item.scheme = [
        (letter, 0, prose_to_html(option.explanation))
        for letter, option in options.items()
        if not option.is_right
    ]
