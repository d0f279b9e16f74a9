"""Read a deck's script. docs/writing-lessons.md has the format."""

import re
from dataclasses import dataclass, field

ROLES = ("Question", "Predict", "Answer")


class DeckError(ValueError):
    """A script that cannot be presented."""


@dataclass(frozen=True)
class LessonCell:
    name: str
    with_code: bool


@dataclass
class Slide:
    """`steps` has what each key press adds: pieces of Markdown, and cells of the lesson."""

    title: str
    role: str  # "Title", one of ROLES, or ""
    steps: list[list[str | LessonCell]] = field(default_factory=lambda: [[]])
    minutes: float = 0
    notes: str = ""

    @property
    def cells(self) -> list[LessonCell]:
        return [part for step in self.steps for part in step if isinstance(part, LessonCell)]

    @property
    def text(self) -> str:
        return "\n".join(part for step in self.steps for part in step if isinstance(part, str))

    def add_line(self, line: str) -> None:
        step = self.steps[-1]
        if self.minutes:
            self.notes += line
        elif step and isinstance(step[-1], str):
            step[-1] += line
        elif line.strip():
            step.append(line)

    def obey(self, words: list[str]) -> bool:
        """Carry out a line that starts with @. Returns whether it is one that may stand here."""
        match words:
            case _ if self.minutes:
                return False
            case ["@step"]:
                self.steps.append([])
            case ["@show" | "@code" as verb, name]:
                self.steps[-1].append(LessonCell(name, with_code=verb == "@code"))
            case ["@notes", minutes] if re.fullmatch(r"\d*\.?\d+", minutes) and float(minutes):
                self.minutes = float(minutes)
            case _:
                return False
        return True


def parse(script: str) -> list[Slide]:
    slides: list[Slide] = []
    in_code = False
    for number, line in enumerate(script.splitlines(keepends=True), 1):
        in_code ^= line.startswith("```")
        if not in_code and (heading := re.match(r"(##?) +(\S.*)", line)):
            slides.append(_slide(heading[1], heading[2].strip()))
        elif not slides:
            if line.strip():
                raise DeckError(f"Line {number} comes before the first heading.")
        elif in_code or not line.startswith("@"):
            slides[-1].add_line(line)
        elif not slides[-1].obey(line.split()):
            raise DeckError(
                f"Line {number} is {line.strip()!r}. A slide takes @step, @show NAME and "
                "@code NAME, and after them @notes MINUTES."
            )
    if in_code or not slides:
        raise DeckError("A ``` block is never closed." if in_code else "There are no slides.")
    return slides


def _slide(marks: str, title: str) -> Slide:
    role, _, rest = title.partition(": ")
    if marks == "#":
        return Slide(title, "Title")
    if role not in ROLES or not rest:
        return Slide(title, "")
    # A word gets a capital after the label. A symbol, as in k-means or α, does not.
    return Slide(re.sub(r"^(a\b|[a-z](?=[a-z]))", lambda start: start[0].upper(), rest), role)
