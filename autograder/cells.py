"""A hand-out's cells, as students get them and as the solution has them."""

from typing import NamedTuple

SAMPLE_ID = "student-01"
Cell = tuple[str, str]  # ("code" or "markdown", text)


class Pair(NamedTuple):
    kind: str
    blank: str
    solved: str


def same(kind: str, text: str) -> Pair:
    return Pair(kind, text, text)
