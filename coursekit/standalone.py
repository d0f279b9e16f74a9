"""The copy of a notebook that is published, which works alone in an empty folder."""

import copy
import json
import posixpath
import re
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from autograder.colab import SETUP_HEADING
from autograder.edition import tag_in
from autograder.submission import joined, started_assignments
from autograder.versions import record_in

# Notebooks that were downloaded keep this cell, so `set_up` must always take these arguments.
CELL = """\
{heading} Run this cell first. It installs the course if need be, and fetches its files.
import importlib.util
import subprocess
import sys

course_site = {url}
if not (importlib.util.find_spec("coursekit") and importlib.util.find_spec("autograder")):
    print("Installing the course, which may take a minute.")
    pip = [sys.executable, "-m", "pip", "install", "-r", course_site + "/requirements.txt"]
    pip = subprocess.run([*pip, "--retries=1"], capture_output=True, text=True, errors="replace")
    if pip.returncode:
        raise RuntimeError(f"Could not install the course from {{course_site}}\\n{{pip.stderr}}")
    importlib.invalidate_caches()
    print("Installed. In JupyterLab, save and reload this page to get the explorers' controls.")

from coursekit.fetching import set_up

set_up({arguments})"""
# Code is matched only to be passed over.
LINK = re.compile(r"""(?s)```.*?```|`[^`\n]*`|(\]\(|href=["'])([\w./%-]+)\.ipynb(?=[#)"' ])""")


def with_setup(notebook: NotebookNode, path: str, url: str) -> NotebookNode:
    """The copy to publish at `url/path`: a setup cell first, and links that lead to the site."""
    url, notebook = url.rstrip("/"), copy.deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = joined(cell.source)
        if cell.cell_type == "markdown":
            cell.source = LINK.sub(lambda link: _on_the_site(link, path, url), cell.source)
    code = [("code", cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    arguments = ["course_site"]
    if path.startswith("exercises/") and started_assignments(code):
        arguments.append(json.dumps(path.removesuffix(".ipynb") + ".checks", ensure_ascii=False))
        arguments += [f'edition="{tag}"' for tag in [tag_in(record_in(code))] if tag]
    text = CELL.format(heading=SETUP_HEADING, url=json.dumps(url), arguments=", ".join(arguments))
    setup = new_code_cell(text, id="course-setup")
    if notebook.nbformat_minor < 5:  # which has no ids
        del setup["id"]
    notebook.cells = [setup, *_without_progress(notebook.cells)]
    return notebook


def _on_the_site(link: re.Match[str], path: str, url: str) -> str:
    if not link[2] or link[2].startswith("/"):
        return link[0]
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link[2]))
    suffix = ".html" if target.startswith("notebooks/") else ".ipynb"  # only lessons have pages
    return link[1] + quote(f"{url}/{target}{suffix}", safe=":/%[]@~")


def _without_progress(cells: list[NotebookNode]) -> list[NotebookNode]:
    """The table of progress, and the text that leads to it, need the whole course's folder."""
    tables = {n for n, cell in enumerate(cells) if 'show_progress("../' in cell.source}
    return [cell for n, cell in enumerate(cells) if not tables & {n, n + 1}]
