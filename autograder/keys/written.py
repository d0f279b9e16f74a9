"""Written questions, which a person marks."""

from dataclasses import dataclass, replace
from typing import Self

from autograder.answers import Reply
from autograder.keys.base import Key, Mark, require
from autograder.questions import Written


@dataclass
class WrittenKey(Key):
    kind = "written"
    rubric: dict[str, float]  # never released

    @classmethod
    def build(cls, name: str, title: str, question: Written, secret_seed: int) -> Self:
        require(
            all(points > 0 for points in question.rubric.values()), "a rubric line has no points"
        )
        return cls(name, title, question.points, "", dict(question.rubric))

    def released(self) -> Self:
        return replace(self, rubric={})

    def open_request(self) -> None:
        return None

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        return self._zero("written", "Your instructor marks this answer.")
