"""The cells that a release adds around the author's own."""

import inspect
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from autograder.edition import edition_comment
from autograder.errors import GraderError
from autograder.keys import ChallengeKey, ChoiceKey, Key, NumberKey
from autograder.questions import Choice, Number, Question, Written

SAMPLE_ID = "student-01"
PLACEHOLDER = "*Double-click this cell and write your answer in place of this line.*"


class Pair(NamedTuple):
    """One cell, as students get it and as the solution has it."""

    kind: str
    blank: str
    solved: str


def same(kind: str, text: str) -> Pair:
    return Pair(kind, text, text)


def answer_label(name: str) -> str:
    return f"**Your answer to {name}**"


def points_text(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def opening_cells(name: str, keys: Sequence[Key], tag: str) -> list[Pair]:
    instructions = (
        f"This assignment is worth {points_text(sum(key.points for key in keys))}. Type your id "
        "below, then work down the page. Run each `check` as often as you like: it tells you what "
        "is wrong and costs nothing. Grading also tries inputs that `check` does not, so cover "
        "every case that a question describes. Save the notebook and hand in that one file."
    )
    setup = f'from autograder import start\n\ncheck, my_numbers, practice_data = start("{name}")'
    setup += f"\n{edition_comment(keys, tag)}"
    if written := [key.name for key in keys if key.kind == "written"]:
        instructions += (
            "\n\nA written answer can have formulas, pictures and further cells below it. To see "
            f'what your marker will get, save the notebook and run `check("{written[0]}")`.'
        )
    return [
        same("markdown", instructions),
        Pair("code", 'student_id = ""  # between the quotes', f'student_id = "{SAMPLE_ID}"'),
        same("code", setup),
    ]


def label_heading(cells: list[Pair], name: str, points: float) -> str:
    """Add the points to a question's heading, and return its title."""
    heading = re.compile(rf"^#+ {name}\b[.:]? *(.*?) *$", re.MULTILINE)
    for index, cell in reversed(list(enumerate(cells))):
        if cell.kind == "markdown" and (found := heading.search(cell.blank)):
            head, tail = cell.blank[: found.end()], cell.blank[found.end() :]
            cells[index] = same("markdown", f"{head} ({points_text(points)}){tail}")
            return found[1]
    raise GraderError(f"it needs a heading above it, such as `## {name}. Title`")


def cell_defining(cells: Sequence[Pair], function: str) -> int:
    for index, cell in reversed(list(enumerate(cells))):
        if cell.kind == "code" and re.search(rf"^def {function}\(", cell.solved, re.MULTILINE):
            if cell.blank == cell.solved:
                raise GraderError(
                    f"{function} has no # BEGIN SOLUTION, so students would get it whole"
                )
            return index
    raise GraderError(f"{function} must be defined above, in a cell that students get")


def question_cells(key: Key, question: Question) -> tuple[list[Pair], list[Pair]]:
    """The cells that go before the student's function, and those that go after it."""
    check = same("code", f'check("{key.name}")')
    if isinstance(question, Written):
        label = answer_label(key.name)
        covers = "\n".join(f"- {line}" for line in question.rubric)
        return [], [
            Pair("markdown", f"{label}\n\n{PLACEHOLDER}", f"{label}\n\nA full answer:\n\n{covers}")
        ]
    if isinstance(question, Number) and isinstance(key, NumberKey):
        return [], [*_number_cells(key, question), check]
    if isinstance(question, Choice) and isinstance(key, ChoiceKey):
        return [], [*_choice_cells(key, question), check]
    return _challenge_cells(key) if isinstance(key, ChallengeKey) else [], [check]


def _number_cells(key: NumberKey, question: Number) -> list[Pair]:
    within = np.format_float_positional(key.tolerance, trim="-")
    working = textwrap.dedent(inspect.getsource(question.solution))
    if not working.startswith("def "):
        raise GraderError("its solution must be a function made with def")
    solved = f'{working}\n\n{key.answer} = {question.solution.__name__}(**my_numbers("{key.name}"))'
    return [
        same("code", f'my_numbers("{key.name}")'),
        Pair(
            "code",
            f"{key.answer} = None  # a number or a calculation, right to within {within}",
            solved,
        ),
    ]


def _choice_cells(key: ChoiceKey, question: Choice) -> list[Pair]:
    options = list(zip(key.letters, question.options))
    listing = "\n".join(f"- **{letter}.** {option.text}" for letter, option in options)
    lead = "Choose all that apply." if key.several else "Choose one."
    form = "the letters, together in quotes" if key.several else "the letter, in quotes"
    right = "".join(letter for letter, option in options if option.is_right)
    return [
        same("markdown", f"{lead}\n\n{listing}"),
        Pair("code", f"{key.answer} = None  # {form}", f'{key.answer} = "{right}"'),
    ]


def _challenge_cells(key: ChallengeKey) -> list[Pair]:
    bound = "at most" if key.lower_is_better else "at least"
    rows = [
        f"| {bound} {level:g} | {round(key.points * count / len(key.levels), 2):g} |"
        for count, level in enumerate(key.levels, 1)
    ]
    note = (
        "`check` scores your function on the practice data below. Grading calls it on other data "
        "of the same kind, so that score will differ a little."
    )
    args, kwargs = key.practice["call"]["tuple"]
    names = ", ".join(key.parameters[: len(args["tuple"])] + [name for name, _ in kwargs["dict"]])
    return [
        same("markdown", "\n".join([f"| {key.metric} | Points |", "|---|---|", *rows, "", note])),
        same("code", f'{names} = practice_data("{key.name}")'),
    ]
