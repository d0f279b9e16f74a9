"""Sphinx's sources for the contents, the lessons, the assignments and the pages on installing."""

import posixpath
import re
from collections.abc import Collection
from html import escape
from importlib.metadata import files as installed_files
from pathlib import Path
from string import Template
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from coursekit import datasets
from coursekit.course import CONTENTS_PAGE, MATERIAL
from coursekit.site.notebooks import relinked, when
from coursekit.site.offer import Offer, SiteError
from coursekit.site.prose import literal, relink, with_formulas_in_summaries, with_pictures_as_html

IN_JUPYTER_ONLY = "## Your progress"
SAVED_NOTE = "A saved picture."  # which goes on to say Run All
BEGIN = (
    "**To begin**, read the lessons here. To move their pictures and do the assignments, "
    "[open them in Colab or install the course](start.html)."
)
MOVIELENS = Path(datasets.__file__).parent / "data" / "MOVIELENS_NOTICE.txt"


def page_sources(
    offer: Offer, notebooks: dict[str, NotebookNode], downloads: Collection[str], url: str
) -> dict[str, str]:
    """By file name. `downloads` are the paths of the site's other files."""

    def lead_to(path: str) -> str | None:
        if path in notebooks:
            return "index.html" if path == CONTENTS_PAGE else f"{path.removesuffix('.ipynb')}.html"
        return path if path in downloads else None

    pages = {}
    for path, notebook in notebooks.items():
        folder = posixpath.dirname(path)
        if path == CONTENTS_PAGE:
            pages["index.ipynb"] = _index(offer, relinked(notebook, folder, "", lead_to))
        else:
            pages[path] = page = relinked(notebook, folder, folder, lead_to)
            heading, _, rest = page.cells[0].source.strip().partition("\n")
            page.cells[0].source = f"{heading}\n\n{_links(path, offer, downloads)}\n\n{rest}"
    start = Template(Path(__file__).with_name("start.md").read_text("utf-8"))
    return {path: _for_the_web(page, Path(path).name) for path, page in pages.items()} | {
        "start.md": start.substitute(url=url),
        "data.md": _data_terms(),
    }


def _index(offer: Offer, contents: NotebookNode) -> NotebookNode:
    opening, *rest = (
        cell.source
        for cell in contents.cells
        if cell.cell_type == "markdown" and not cell.source.startswith(IN_JUPYTER_ONLY)
    )
    about = opening.partition("\n")[2].partition("**To begin**")[0]
    rest.sort(key=lambda text: not text.startswith("## Schedule"))
    lessons = [f"notebooks/{s}" for s in offer.lessons if f"notebooks/{s}.ipynb" != CONTENTS_PAGE]
    menu = {
        "": ["Contents <self>", "start"],
        "Lessons": [page for page in lessons if Path(page).name[0].isdigit()],
        "Assignments": [f"exercises/{name}" for name in offer.assignments],
        "Reference": [*(p for p in lessons if not Path(p).name[0].isdigit()), "library", "data"],
    }
    trees = [
        "\n".join(["```{toctree}", ":hidden:", f":caption: {name}" * bool(name), "", *pages, "```"])
        for name, pages in menu.items()
        if pages
    ]
    texts = [f"# {literal(offer.title)}\n{about}{BEGIN}", *rest, *trees]
    contents.cells = [new_markdown_cell(text, id=f"cell-{n}") for n, text in enumerate(texts)]
    return contents


def _links(path: str, offer: Offer, downloads: Collection[str]) -> str:
    """The row under a page's title."""
    stem, is_lesson = Path(path).stem, path.startswith("notebooks/")
    name = quote(stem)
    links = [f'<a href="{name}.ipynb" download>Download the notebook</a>']
    if is_lesson and f"slides/{stem}.html" in downloads:
        links.append(f'<a href="../slides/{name}.html">Slides</a>')
    if is_lesson and stem in offer.assignments:
        links.append(f'<a href="../exercises/{name}.html">Assignment</a>')
    links.append('<a href="../start.html">How to run it</a>')
    dues = [entry.due for entry in offer.schedule or [] if entry.path == path and entry.due]
    due = "".join(f"\n\n**Due** {when(time)}, {literal(offer.zone)} time." for time in dues)
    return f'<p class="materials">{" ".join(links)}</p>{due}'


def _for_the_web(notebook: NotebookNode, name: str) -> str:
    note = (
        f"<p><i>{SAVED_NOTE} To make it live, "
        f'<a href="{escape(quote(name))}" download>download the notebook</a> and '
        '<a href="../start.html">run it</a>.</i></p>'
    )
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = with_pictures_as_html(with_formulas_in_summaries(cell.source))
        for data in (output.data for output in cell.get("outputs", []) if "data" in output):
            if SAVED_NOTE in data.get("text/html", ""):
                data["text/html"] = note
            if "image/png" in data:
                explorer = re.match(r"Explorer: (.*) \(", data.get("text/plain", ""))
                alt = explorer[1] if explorer else "The figure that this code draws"
                cell.metadata["mystnb"] = {"image": {"alt": alt}}
    return nbformat.writes(notebook)


def _data_terms() -> str:
    """A checkout has the page in docs/, and an installed copy among its licences."""
    licences = (p.locate() for p in installed_files("coursekit") or [] if p.name == "datasets.md")
    page = next(filter(Path.is_file, map(Path, [MATERIAL / "docs/datasets.md", *licences])), None)
    if not page:
        raise SiteError("This copy of coursekit lacks the data sets' terms; install it again")
    terms = relink(page.read_text("utf-8"), "docs", "", lambda path: None)
    return f"{terms}\n## The MovieLens notice\n\n{MOVIELENS.read_text('utf-8')}"
