"""The files that were handed in beside a notebook, to be there when it runs."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from autograder.assignment import Cell
from autograder.classroom.entries import Entry
from autograder.source_cells import is_source
from autograder.storage import digest
from autograder.submission import Unreadable

MAX_BYTES = 100 * 1024**2
MAX_FILES = 1_000


def read_companions(
    beside: Mapping[str, Entry], cells: list[Cell], wanted: Callable[[str, str], bool]
) -> tuple[dict[str, bytes], list[str]]:
    """Each file that is `wanted` by the text so far, and the names of any over the limit."""
    text = "\n".join(text for _, text in cells)
    files: dict[str, bytes] = {}
    left_out: list[str] = []
    waiting = {name: entry for name, entry in beside.items() if _may_be_given(name, entry)}
    room = MAX_BYTES
    while found := [name for name in waiting if wanted(name, text)]:
        for name in sorted(found, key=lambda name: waiting[name].size):
            entry, data = waiting.pop(name), None
            with suppress(Unreadable):
                data = entry.read(room) if len(files) < MAX_FILES else None
            if data is None:
                left_out.append(name)
            elif not is_source(data) and not files.keys() & map(str, PurePosixPath(name).parents):
                files[name], room = data, room - len(data)
                text += "\n" + data.decode("utf-8", "replace") if name.endswith(".py") else ""
    return files, left_out


def _may_be_given(name: str, entry: Entry) -> bool:
    is_plain = not re.search(r"[\\:\0]|[^/]{200}", name) and 0 < len(name) < 1000
    return is_plain and not entry.is_notebook and not name.endswith((".checks", ".pyc", ".whl"))


def pdf_names(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.lower().endswith(".pdf")]


def code_stamp(cells: Iterable[Cell], companions: Mapping[str, str]) -> str:
    """What a mark that was set by hand on an automatic question was given for."""
    code, reports = (
        [text for kind, text in cells if kind == "code" and text.strip()],
        pdf_names(companions),
    )
    return digest(code, {name: kept for name, kept in companions.items() if name not in reports})


def everything(name: str, text: str) -> bool:
    return True


def imported(name: str, text: str) -> bool:
    """A module that the code loads. In a shared folder, nothing else is surely theirs."""
    module = re.escape(PurePosixPath(name).parts[0].removesuffix(".py"))
    loads = rf"(?:\bimport|\bfrom|%run|%load|%aimport)\b[^\n#]{{0,200}}(?<![\w.]){module}\b"
    return name.endswith(".py") and re.search(loads, text) is not None


def named(name: str, text: str) -> bool:
    return imported(name, text) or PurePosixPath(name).name in text
