"""Put a site together in an empty folder."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from html import escape
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from coursekit.course import CONTENTS_PAGE, LECTURES, LESSONS
from coursekit.lectures.page import deck_page
from coursekit.lectures.script import parse
from coursekit.site.notebooks import only, read_notebooks, relinked
from coursekit.site.offer import Offer, SiteError
from coursekit.site.pages import page_sources
from coursekit.site.reference import reference_sources
from coursekit.standalone import with_setup
from coursekit.wheels import build_wheel

MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
TO_THE_INDEX = (
    '<!doctype html><meta http-equiv="refresh" content="0; url=../index.html">'
    '<title>Contents</title><a href="../index.html">Contents</a>\n'
)


def require_builder() -> None:
    if not all(map(find_spec, ["sphinx", "myst_nb", "furo"])):
        raise SiteError(
            'publish needs the site extra; in a clone, run: pip install ".[site]", '
            'or elsewhere: pip install "coursekit[site] @ URL", with the URL of the wheel or git+URL'
        )


def build_site(offer: Offer, url: str, folder: Path) -> None:
    notebooks = read_notebooks(offer)
    downloads = _downloads(offer, notebooks, url) | _decks(offer)
    sources = page_sources(offer, notebooks, downloads, url) | reference_sources()
    _run_sphinx(sources, offer.title, folder)
    for path in downloads:
        if (folder / path).exists():
            raise SiteError(f"{path} is a page of the site, so no assignment can hand it out")
    # Without .nojekyll, GitHub Pages leaves out the folders whose names start with _.
    extras = {".nojekyll": "", CONTENTS_PAGE.replace(".ipynb", ".html"): TO_THE_INDEX}
    _write(downloads | extras, folder)


def _downloads(
    offer: Offer, notebooks: dict[str, NotebookNode], url: str
) -> dict[str, bytes | str]:
    handed_out = {f"exercises/{name}": data for name, data in offer.files.items()}
    # The wheel's lessons keep all their links, so that one does not change when another opens.
    lessons = {f"notebooks/{s}.ipynb": (LESSONS / f"{s}.ipynb").read_bytes() for s in offer.lessons}
    lessons[CONTENTS_PAGE] = nbformat.writes(notebooks[CONTENTS_PAGE]).encode()
    name, wheel = build_wheel(lessons | handed_out)
    files: dict[str, bytes | str] = {
        **handed_out,
        f"wheel/{name}": wheel,
        "requirements.txt": f"{url}/wheel/{quote(name)}\n",
    }
    for path, notebook in notebooks.items():
        if path in lessons:  # an assignment's text is how its written answers are found
            notebook = relinked(notebook, "notebooks", "notebooks", only(notebooks))
        files[path] = nbformat.writes(with_setup(notebook, path, url)) + "\n"
    return files


def _decks(offer: Offer) -> dict[str, str]:
    """They share the pages' MathJax, which is most of a deck's bytes."""
    mathjax = Path(str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX))).read_text(
        "utf-8"
    )
    files = {"_static/mathjax.js": mathjax}
    for stem in offer.lessons:
        if (script := LECTURES / f"{stem}.md").is_file():
            page = deck_page(parse(script.read_text("utf-8")), LESSONS / f"{stem}.ipynb")
            shared = '<script src="../_static/mathjax.js">'
            files[f"slides/{stem}.html"] = page.replace(f"<script>{mathjax}", shared)
    return files


def _run_sphinx(sources: Mapping[str, str], title: str, folder: Path) -> None:
    """Afresh each time, so that nothing withdrawn can linger in its caches or its search index."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        _write(sources, work / "sources")
        command = [sys.executable, "-P", "-m", "sphinx", "-q", "-b", "html", "--no-color"]
        command += ["-c", str(Path(__file__).parent), "-d", str(work / "doctrees")]
        command += ["-D", f"html_title={escape(title)}", "-D", f"project={escape(title)}"]
        done = subprocess.run(
            [*command, str(work / "sources"), str(work / "html")],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"PYTHONUTF8": "1"},
        )
        remarks = done.stderr.replace(f"{work / 'sources'}{os.sep}", "").strip()
        if done.returncode:
            raise SiteError(f"Sphinx could not build the pages:\n{remarks}")
        if remarks:
            print(remarks, file=sys.stderr)
        leftovers = shutil.ignore_patterns(".buildinfo*", "_sources", "*.map")
        shutil.copytree(work / "html", folder, ignore=leftovers, dirs_exist_ok=True)


def _write(files: Mapping[str, bytes | str], folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
