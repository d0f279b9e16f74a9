"""The notebooks that a site hands out, with a term's schedule in the contents."""

import posixpath
from collections.abc import Callable
from copy import deepcopy
from datetime import datetime
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from coursekit.course import CONTENTS_PAGE, LESSONS
from coursekit.site.offer import Offer
from coursekit.site.prose import literal, relink

SAMPLES = "## Projects and exams"  # the contents' list of the public copies


def read_notebooks(offer: Offer) -> dict[str, NotebookNode]:
    """By their paths on the site."""
    found = {
        f"notebooks/{s}.ipynb": nbformat.read(LESSONS / f"{s}.ipynb", 4) for s in offer.lessons
    }
    for name in offer.assignments:
        text = offer.files[f"{name}.ipynb"].decode()
        found[f"exercises/{name}.ipynb"] = nbformat.reads(text, 4)
    contents = found[CONTENTS_PAGE]
    if offer.schedule is not None:
        for cell in contents.cells:
            if cell.source.startswith(SAMPLES):
                cell.source = _schedule(offer)
            if cell.cell_type == "code":  # its saved output lists every shipped assignment
                cell.outputs, cell.execution_count = [], None
    found[CONTENTS_PAGE] = relinked(contents, "notebooks", "notebooks", only(found))
    return found


def only(paths: dict[str, NotebookNode]) -> Callable[[str], str | None]:
    return lambda path: path if path in paths else None


def relinked(
    notebook: NotebookNode, written_in: str, shown_in: str, lead_to: Callable[[str], str | None]
) -> NotebookNode:
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, written_in, shown_in, lead_to)
    return notebook


def title_of(notebook: NotebookNode) -> str:
    """Its first heading, as Markdown."""
    return notebook.cells[0].source.strip().splitlines()[0].removeprefix("# ")


def when(time: datetime | None) -> str:
    return f"{time:%a} {time.day} {time:%b %Y, %H:%M}" if time else ""


def _schedule(offer: Offer) -> str:
    if not offer.schedule:
        return "## Schedule\n\nNo dates have been set yet."
    lines = ["## Schedule", ""]
    if offer.zone:
        lines += [f"Times are on the clock of {literal(offer.zone)}.", ""]
    lines += ["| What | Opens | Due |", "|:--|:--|:--|"]
    for entry in offer.schedule:
        what = literal(entry.title)
        if entry.path:
            what = f"[{what}]({quote(posixpath.relpath('/' + entry.path, '/notebooks'))})"
        lines.append(f"| {what} | {when(entry.opens)} | {when(entry.due)} |")
    return "\n".join(lines)
