"""A challenge's levels as a hand-out shows them, and as a notebook that comes back has them."""

import re
from collections.abc import Iterator, Sequence

from autograder.cells import Cell

HEADING = re.compile(r"^#+ +(\w+)", re.MULTILINE)
ROW = re.compile(r"^\| *(at most|at least) +(\S+) *\|", re.MULTILINE)


def rows_of(levels: Sequence[float], lower_is_better: bool) -> list[tuple[str, str]]:
    return [("at most" if lower_is_better else "at least", f"{level:g}") for level in levels]


def table(metric: str, levels: Sequence[float], lower_is_better: bool, points: float) -> str:
    rows = [
        f"| {bound} {level} | {round(points * count / len(levels), 2):g} |"
        for count, (bound, level) in enumerate(rows_of(levels, lower_is_better), 1)
    ]
    return "\n".join([f"| {metric} | Points |", "|---|---|", *rows])


def tables_shown(cells: Sequence[Cell], question: str) -> Iterator[list[tuple[str, str]]]:
    """Those under the question's heading, or just above the cell that loads its data."""
    heading = ""
    for (kind, text), (_, below) in zip(cells, [*cells[1:], ("", "")]):
        if kind == "markdown":
            heading = [heading, *HEADING.findall(text)][-1]
            if heading == question or f'practice_data("{question}")' in below:
                yield ROW.findall(text)
