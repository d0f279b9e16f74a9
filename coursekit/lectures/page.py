"""A deck as one page that needs no network. JupyterLab lays live explorers over their stills."""

from functools import cache
from html import escape
from importlib.metadata import distribution
from pathlib import Path

import jinja2
import nbformat
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from coursekit.lectures.listings import COLOURS, bare, listing
from coursekit.lectures.script import DeckError, LessonCell, Slide

_HERE = Path(__file__).parent
_MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


def named_cells(lesson: Path) -> dict[str, NotebookNode]:
    cells = nbformat.read(lesson, as_version=4).cells
    return {c.metadata.name: c for c in cells if c.cell_type == "code" and "name" in c.metadata}


def is_explorer(cell: NotebookNode) -> bool:
    texts = (output.get("data", {}).get("text/plain", "") for output in cell.outputs)
    return any(text.startswith("Explorer: ") for text in texts)


def deck_page(slides: list[Slide], lesson: Path) -> str:
    cells = named_cells(lesson)

    def to_html(part: str | LessonCell) -> str:
        if isinstance(part, str):
            return _markdown().render(part)
        if part.name not in cells:
            known = ", ".join(cells)
            raise DeckError(f"{lesson.name} has no cell named {part.name!r}. It has: {known}.")
        return _cell(cells[part.name], part.with_code)

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE), autoescape=True)
    mathjax = Path(str(distribution("sphinx-mathjax-offline").locate_file(_MATHJAX)))
    return templates.get_template("deck.html").render(
        slides=slides,
        to_html=to_html,
        inline=_markdown().renderInline,
        colours=COLOURS,
        mathjax=mathjax.read_text("utf-8"),
    )


def _cell(cell: NotebookNode, with_code: bool) -> str:
    if is_explorer(cell):
        still = next(o for o in cell.outputs if "image/png" in o.get("data", {}))
        return (
            f'<div class="explorer" data-cell="{escape(cell.metadata.name)}">{_output(still)}</div>'
        )
    return (listing(cell.source) if with_code else "") + "".join(map(_output, cell.outputs))


def _output(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "image/png" in data:
        source = "data:image/png;base64," + "".join(data["image/png"].split())
        return f'<img class="figure" src="{source}" alt="{escape(data["text/plain"])}">'
    if "text/html" in data:
        return f'<div class="result">{data["text/html"]}</div>'
    if data.get("text/markdown", "").startswith("````python"):  # from show_source
        return listing(bare(data["text/plain"]))
    if "text/markdown" in data:
        return _markdown().render(data["text/markdown"])
    return f'<pre class="result">{escape(output.get("text") or data["text/plain"]).rstrip()}</pre>'


def _highlight(code: str, language: str, _attributes: str) -> str:
    return listing(code) if language == "python" else ""  # which leaves it plain


def _formula(tex: str, options: dict[str, bool]) -> str:
    return rf"\[{escape(tex)}\]" if options["display_mode"] else rf"\({escape(tex)}\)"


@cache
def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False, "highlight": _highlight}).enable("table")
    return markdown.use(
        dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula
    )
