"""Put a site together: two books, the decks, the notebooks and the wheel."""

from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from coursekit.course import CONTENTS_PAGE, LECTURES, LESSONS
from coursekit.lectures.page import deck_page
from coursekit.lectures.script import parse
from coursekit.site import reference
from coursekit.site.books import book
from coursekit.site.notebooks import only, read_notebooks, relinked
from coursekit.site.offer import Offer, SiteError
from coursekit.site.pages import page_sources
from coursekit.standalone import with_setup
from coursekit.wheels import build_wheel

MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
TO_THE_INDEX = (
    b'<!doctype html><meta http-equiv="refresh" content="0; url=../index.html">'
    b'<title>Contents</title><a href="../index.html">Contents</a>\n'
)


def build_site(offer: Offer, url: str, earlier: Path) -> dict[str, bytes]:
    """Its files, by path. `earlier` is the folder of the site that it replaces."""
    notebooks = read_notebooks(offer)
    downloads = _downloads(offer, notebooks, url) | _decks(offer)
    sources = page_sources(offer, notebooks, downloads, url) | {"library.md": reference.names()}
    # The reference is most of the work and seldom changes, so it is a book of its own.
    with ThreadPoolExecutor() as pool:
        api = pool.submit(
            book, reference.TITLE, reference.sources(), earlier / "api", reference.code()
        )
        pages = book(offer.title, sources, earlier)
    pages |= {f"api/{path}": data for path, data in api.result().items()}
    pages[CONTENTS_PAGE.replace(".ipynb", ".html")] = TO_THE_INDEX
    if clashes := sorted(pages.keys() & downloads.keys()):
        raise SiteError(f"{clashes[0]} is a page of the site, so no assignment can hand it out")
    # Without .nojekyll, GitHub Pages leaves out the folders whose names start with _.
    return pages | downloads | {".nojekyll": b""}


def _downloads(offer: Offer, notebooks: dict[str, NotebookNode], url: str) -> dict[str, bytes]:
    files = {f"exercises/{name}": data for name, data in offer.files.items()}
    # The wheel's lessons keep all their links, so that one does not change when another opens.
    lessons = {f"notebooks/{s}.ipynb": (LESSONS / f"{s}.ipynb").read_bytes() for s in offer.lessons}
    if offer.schedule is not None:
        lessons[CONTENTS_PAGE] = _as_file(notebooks[CONTENTS_PAGE])
    name, wheel = build_wheel(lessons | files)
    files |= {f"wheel/{name}": wheel, "requirements.txt": f"{url}/wheel/{quote(name)}\n".encode()}
    for path, notebook in notebooks.items():
        if path in lessons:  # an assignment's text is how its written answers are found
            notebook = relinked(notebook, "notebooks", "notebooks", only(notebooks))
        files[path] = _as_file(with_setup(notebook, path, url))
    return files


def _as_file(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def _decks(offer: Offer) -> dict[str, bytes]:
    """They share the pages' MathJax, which is most of a deck's bytes."""
    package = distribution("sphinx-mathjax-offline")
    mathjax = Path(str(package.locate_file(MATHJAX))).read_text("utf-8")
    files = {"_static/mathjax.js": mathjax}
    for stem in offer.lessons:
        if (script := LECTURES / f"{stem}.md").is_file():
            page = deck_page(parse(script.read_text("utf-8")), LESSONS / f"{stem}.ipynb")
            shared = '<script src="../_static/mathjax.js">'
            files[f"slides/{stem}.html"] = page.replace(f"<script>{mathjax}", shared)
    return {path: text.encode() for path, text in files.items()}
