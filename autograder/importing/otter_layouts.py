"""Otter's other ways to lay a source out, turned into its raw cells."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.importing.draft import Original

BOUNDARY = re.compile(
    r"(?i)\s*#\s+((?:begin|end)\s+(?:question|solution|prompt|tests)|assignment\s+config)\b"
)
FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
OLD_FENCE = re.compile(r"(?ms)^```[ \t]*\nBEGIN (QUESTION|ASSIGNMENT)[ \t]*\n(.*?)^```[ \t]*$")
OLD_TEST = re.compile(r'(?i)##?\s*(hidden\s*)?test\b|"""\s*#\s*BEGIN\s*TEST\s*CONFIG')
OLD_SOLUTION = re.compile(r"(?im)^(<strong>|\*\*)solution:?(</strong>|\*\*):?")


def in_raw_cells(cells: Sequence[Original]) -> list[Original] | None:
    """None if it is no source for otter."""
    cells = [part for cell in cells for part in _unfenced(cell)]
    if any(cell.kind == "raw" and BOUNDARY.match(cell.text) for cell in cells):
        return cells
    if any(cell.kind == "markdown" and OLD_FENCE.search(cell.text) for cell in cells):
        return list(_from_version_0(cells))
    return None


def _unfenced(cell: Original) -> list[Original]:
    """Colab has no raw cells, so they are written as ```otter blocks."""
    if cell.kind != "markdown":
        return [cell]
    parts = enumerate(FENCED.split(cell.text))
    kinds = ("markdown", "raw")
    return [replace(cell, kind=kinds[n % 2], text=text) for n, text in parts if text.strip()]


def _from_version_0(cells: Sequence[Original]) -> Iterator[Original]:
    """A question was its fenced cell, one cell of solution, and any cells headed `## Test ##`."""
    state = ""  # "asked", then "solved"

    def within(block: str, cell: Original) -> list[Original]:
        return [_raw(f"BEGIN {block}", cell), cell, _raw(f"END {block}", cell)]

    for cell in cells:
        fence = OLD_FENCE.search(cell.text) if cell.kind == "markdown" else None
        is_prose = cell.kind == "markdown" and not OLD_SOLUTION.search(cell.text)
        if re.match(r"(?i)##?\s*ignore\b", cell.text):
            continue
        if cell.kind == "code" and OLD_TEST.match(cell.text):
            if not state:
                raise cell.fault("this test is outside any question")
            yield from within("TESTS", cell)
            state = "solved"
        elif state == "asked" and not fence:
            yield from [cell] if is_prose else within("SOLUTION", cell)
            state = "asked" if is_prose else "solved"
        else:
            if state:
                yield _raw("END QUESTION", cell)
            state = "asked" if fence and fence[1] == "QUESTION" else ""
            if fence:
                yield _raw(
                    f"{'BEGIN QUESTION' if state else 'ASSIGNMENT CONFIG'}\n{fence[2]}", cell
                )
                yield replace(cell, text=OLD_FENCE.sub("", cell.text))
            else:
                yield cell if is_prose or cell.kind != "markdown" else replace(cell, kind="note")
    if state:
        yield _raw("END QUESTION", cells[-1])


def _raw(text: str, cell: Original) -> Original:
    return Original(cell.number, "raw", f"# {text}")
