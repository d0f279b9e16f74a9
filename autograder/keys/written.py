"""Written questions, which a person marks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from autograder.answers import Reply
from autograder.cells import Pair, same
from autograder.keys.base import Key, Mark, Question, Setting, require

PLACEHOLDER = "*Double-click this cell and write your answer in place of this line.*"
WHERE = (
    "Write the report below, in as many text and code cells as you like, and save it with its "
    "figures showing. Or hand in a PDF with the notebook."
)


@dataclass(kw_only=True)
class Written(Question):
    rubric: Mapping[str, float]
    anywhere: bool = False  # the work may be in any cell, so a marker always looks
    points: float = field(init=False)

    def __post_init__(self) -> None:
        self.points = sum(self.rubric.values())

    def compile(self, setting: Setting) -> "WrittenKey":
        require(self.rubric, "its rubric is empty")
        require(all(points > 0 for points in self.rubric.values()), "a rubric line has no points")
        scale = setting.points / self.points
        rubric = {line: round(points * scale, 6) for line, points in self.rubric.items()}
        rubric = dict(self.rubric) if scale == 1 else rubric
        return WrittenKey(setting.name, setting.title, setting.points, "", rubric)


class Report(Written):
    """A long answer, in the notebook or in a PDF, whose rubric students can read."""

    has_public_model = True


@dataclass
class WrittenKey(Key):
    kind = "written"
    rubric: dict[str, float]  # not in the checks file

    def released(self) -> Self:
        return replace(self, rubric={})

    def sealed(self) -> Self:
        return self.released()

    def cells_after(self, question: Written) -> list[Pair]:
        label = f"**Your answer to {self.name}**"
        if isinstance(question, Report):
            lines = "".join(f"\n| {line} | {points:g} |" for line, points in self.rubric.items())
            rubric = f"| A report earns points if it | Points |\n|---|---|{lines}\n\n{WHERE}"
            return [same("markdown", rubric), Pair("markdown", f"{label}\n\n{PLACEHOLDER}", label)]
        covers = "\n".join(f"- {line}" for line in self.rubric)
        return [
            Pair("markdown", f"{label}\n\n{PLACEHOLDER}", f"{label}\n\nA full answer:\n\n{covers}")
        ]

    def open_request(self) -> None:
        return None

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        return self._zero("written", "Your instructor marks this answer.")
