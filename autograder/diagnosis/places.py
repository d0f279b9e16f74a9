"""A line of the student's own code: where it is in its cell, and how a card points to it."""

import linecache
import sys
from typing import Any, NamedTuple


class Place(NamedTuple):
    line: int  # within the cell, as Jupyter numbers it
    function: str
    text: str

    def __str__(self) -> str:
        inside = f" in `{self.function}`" if self.function.isidentifier() else ""
        return f"line {self.line}{inside}, `{self.text}`"


def place_of(filename: str, line: int, function: str) -> Place:
    text = linecache.getline(filename, line).strip()
    return Place(line + blank_lines_above(filename), function, text)


def read_place(sent: Any) -> Place | None:
    """A place as a student's process sent it, if it is one."""
    match sent:
        case [int(line), str(function), str(text)] if 0 < line < 10**6 and text.strip():
            return Place(line, one_line(function, 60), one_line(text.replace("`", "'"), 140))
    return None


def one_line(text: str, limit: int) -> str:
    text = " ".join("".join(c if c.isprintable() else " " for c in text[: 2 * limit]).split())
    return text if len(text) <= limit else text[:limit] + "…"


def blank_lines_above(filename: str) -> int:
    """IPython drops the blank lines at the top of a cell, and Jupyter's margin counts them."""
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if not shell:
        return 0
    ran, history = "".join(linecache.getlines(filename)).strip(), shell.history_manager
    for parsed, raw in zip(history.input_hist_parsed[::-1], history.input_hist_raw[::-1]):
        if parsed.strip() == ran:
            return raw[: len(raw) - len(raw.lstrip())].count("\n")
    return 0
