"""What a results folder knows of its assignment, so that marking needs no source."""

import difflib
import re
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder.assignment import Assignment, Cell
from autograder.classroom.records import Record
from autograder.classroom.similarity import fingerprint_of
from autograder.edition import LEAD, changed_questions
from autograder.keys import KINDS, ChoiceKey, Key
from autograder.source import Source
from autograder.storage import digest
from autograder.submission import answer_cell


@dataclass
class Question:
    name: str
    title: str
    points: float
    kind: str
    rubric: dict[str, float]
    starter: str  # the answer cell as students got it; for a written question, its prompt
    prompt: str = ""
    options: dict[str, dict[str, Any]] = field(default_factory=dict)  # text, is_right and why
    solution: list[int] = field(default_factory=list)  # its fingerprint, to tell a copy
    anywhere: bool = False  # a written answer that may be in any cell

    @property
    def is_written(self) -> bool:
        return self.kind == "written"

    @property
    def has_own_words(self) -> bool:
        """Whether two answers that are alike are worth a look."""
        return self.is_written or KINDS[self.kind].is_code

    def misjudged(self, chosen: str) -> dict[str, dict[str, Any]]:
        """The wrong options that were chosen and, if several are right, those left out."""
        several = sum(option["is_right"] for option in self.options.values()) > 1
        return {
            letter: option
            for letter, option in self.options.items()
            if (letter in chosen) != option["is_right"] and (letter in chosen or several)
        }


def outline_of(source: Source) -> Record:
    assignment = source.assignment
    return {
        "name": assignment.name,
        "title": assignment.title,
        "questions": [asdict(_question(source, key)) for key in assignment.keys],
        # Written answers are found by setting a notebook beside the hand-out.
        "version": digest(assignment.fingerprint(), assignment.starter),
        "source": digest(str(source.path)),
        "text": text_digest(source.path),
        "setup": "\n".join(text for _, text in assignment.starter if LEAD in text),
    }


def text_digest(path: Path) -> str:
    return digest(path.read_text("latin-1"))  # with any kind of line ending


def difference(earlier: Record, source: Source) -> str:
    """How a source shows itself to be another assignment, and not a mended one."""
    assignment, now = source.assignment, outline_of(source)
    then = {each["name"]: each for each in earlier["questions"]}
    kept = [
        each
        for each in now["questions"]
        if (old := then.get(each["name"]))
        and old["kind"] == each["kind"]
        and (old["title"] == each["title"] or old["starter"] == each["starter"])
    ]
    if 2 * len(kept) <= len(then):
        return "its questions are different"
    same_file = earlier.get("source", now["source"]) == now["source"]
    if earlier["title"] != now["title"] and not (same_file and len(kept) == len(then)):
        return f"its title is {now['title']!r}, not {earlier['title']!r}"
    changes = changed_questions([("code", earlier.get("setup", ""))], assignment) or {}
    if changed := [text for name, text in changes.items() if name in then]:
        return changed[0]
    if not same_file and len(kept) < min(len(then), len(now["questions"])):
        return "some of its questions are different"
    return ""


def earlier_lines(then: Collection[str], now: Collection[str]) -> dict[str, str]:
    """What each of a rubric's lines was called before: its wording may have been mended."""
    gone = [line for line in then if line not in now]
    earlier = {}
    for line in now:
        if line in then:
            earlier[line] = line
        elif close := difflib.get_close_matches(line, gone, 1, 0.8):
            earlier[line] = gone.pop(gone.index(close[0]))
    return earlier


def with_values(question: Question, changes: list[Record]) -> Question:
    """With the rubric's values as markers changed them. A later change to the source prevails."""
    rubric = dict(question.rubric)
    for change in changes:
        if change["question"] == question.name:
            for line, then in earlier_lines(change["lines"], question.rubric).items():
                source_value, value = change["lines"][then]
                if question.rubric[line] == source_value:
                    rubric[line] = value
    if rubric == question.rubric:
        return question
    return replace(question, rubric=rubric, points=round(sum(rubric.values()), 6))


def _question(source: Source, key: Key) -> Question:
    assignment = source.assignment
    prompt = _prompt(assignment, key)
    starter = answer_cell(assignment.starter, key.answer) if key.answer else prompt
    rubric = getattr(key, "rubric", {})
    question = Question(key.name, key.title, key.points, key.kind, rubric, starter, prompt)
    asked: Any = source.questions[key.name]
    question.anywhere = getattr(asked, "anywhere", False)
    if isinstance(key, ChoiceKey):
        question.options = {
            letter: {"text": option.text, "is_right": option.is_right, "why": option.explanation}
            for letter, option in zip(key.letters, asked.options)
        }
    if question.has_own_words:
        solution = _solution(source.solved, key)
        question.solution = fingerprint_of(solution, starter, key.kind != "written").summary()
    return question


def _solution(solved: list[Cell], key: Key) -> str:
    label = f"**Your answer to {key.name}**"
    written = [text.removeprefix(label) for _, text in solved if text.startswith(label)]
    return answer_cell(solved, key.answer) if key.answer else written[-1]


def _prompt(assignment: Assignment, key: Key) -> str:
    heading = re.compile(rf"^#+ {key.name}\b.*\n*", re.MULTILINE)
    texts = [text for kind, text in assignment.starter if kind == "markdown"]
    return next(heading.split(text)[-1] for text in reversed(texts) if heading.search(text))
