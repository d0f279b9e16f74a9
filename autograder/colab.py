"""What Colab, and the site that a notebook came from, add to it that is no part of the work."""

import importlib
import json
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from autograder.cells import Cell

SETUP_HEADING = "# Course setup."
SETUP = re.compile(rf"{re.escape(SETUP_HEADING)}.*\nset_up\([^\n]*\)", re.DOTALL)
TITLE = re.compile(r"\A\s*+# ?@title\b.*\n")  # which Colab adds to a cell whose code is hidden
BADGE = re.compile(r'<a href="https://colab\.research\.google\.com/[^"]*"[^>]*><img [^>]*></a>')
NOTEBOOK_LINK = re.compile(
    r"""(\]\(|href=["'])(?:[^\s()"']{0,999}/)?([\w.%-]{1,200})\.(?:ipynb|html)(?:#[^\s()"']*+)?"""
)
PASTED_PICTURE = re.compile(r"data:(image/[\w+]{1,20});base64,([A-Za-z0-9+/=]++)")
ABOVE_A_MAGIC = re.compile(r"\A(?:[ \t]*+(?:#.*)?\n)++(?=%%)")
INSTALL = re.compile(r"(?m)^[!%] *(?:pip3?|apt|apt-get|uv pip) .*")
IMPORT = re.compile(r"(?m)^from google\.colab import (\w+(?: *, *\w+)*) *(?:#.*)?$")
CHORE = re.compile(
    r"(?m)^(?:(\w+) *= *)?(?:(drive)\.(?:mount|flush_and_unmount)|(files)\.(?:upload|download)"
    r"|(output)\.(?:enable_custom_widget_manager|clear))\([^()\n]*\) *(?:#.*)?$"
)


def is_running() -> bool:
    return "google.colab" in sys.modules


def open_notebook() -> bytes:
    """The notebook in Colab's page, of which the kernel has no file. Empty if it is not given."""
    with suppress(Exception):  # the request is not a documented one
        ask = importlib.import_module("google.colab._message").blocking_request
        return json.dumps(ask("get_ipynb", timeout_sec=15)["ipynb"]).encode()
    return b""


def untitled(code: str) -> str:
    return TITLE.sub("", code)


def with_bare_links(text: str) -> str:
    """A link to a lesson, in one form for the hand-out and for its published copy."""
    return NOTEBOOK_LINK.sub(r"\1\2", text)


def is_housekeeping(kind: str, text: str) -> bool:
    """Whether a cell only sets the notebook up, installs, or moves files in and out of Colab."""
    if kind != "code":
        return bool(BADGE.fullmatch(text.strip()))
    text = untitled(text).strip()
    rest = CHORE.sub("", IMPORT.sub("", INSTALL.sub("", text)))
    return bool(SETUP.fullmatch(text) or (text and not rest.strip()))


def own_cells(cells: Sequence[Cell]) -> list[Cell]:
    """For telling whether two notebooks hold the same work, wherever each has been."""
    return [
        (kind, untitled(text) if kind == "code" else with_bare_links(text))
        for kind, text in cells
        if not is_housekeeping(kind, text)
    ]


def runnable(code: Mapping[int, str], from_colab: bool) -> dict[int, str]:
    """Without the lines that only Colab can run and nothing needs. The rest keep their numbers.

    A line that other code may need stays and fails, which holds any mark that is lost by it.
    """

    def names(imported: re.Match[str]) -> list[str]:
        return re.findall(r"\w+", imported[1])

    def count(pattern: str) -> int:
        return sum(len(re.findall(rf"(?<![\w.]){pattern}", text)) for text in code.values())

    def without_chore(line: re.Match[str]) -> str:
        is_colabs = line[line.lastindex or 0] in modules
        return "" if is_colabs and not (line[1] and count(rf"{line[1]}\b") > 1) else line[0]

    def without_import(line: re.Match[str]) -> str:
        return line[0] if any(count(rf"{name}\.\w") for name in names(line)) else ""

    modules = {name for text in code.values() for i in IMPORT.finditer(text) for name in names(i)}
    code = {number: CHORE.sub(without_chore, text) for number, text in code.items()}
    code = {number: IMPORT.sub(without_import, text) for number, text in code.items()}
    return {n: _with_magic_first(text) if from_colab else text for n, text in code.items()}


def _with_magic_first(code: str) -> str:
    """Colab lets a title and other comments stand above a cell's magic, and IPython does not."""
    return ABOVE_A_MAGIC.sub(lambda comments: "\n" * comments[0].count("\n"), code)
