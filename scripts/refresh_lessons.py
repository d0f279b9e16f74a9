"""Run lessons and save them in their committed form.

python scripts/refresh_lessons.py              every lesson
python scripts/refresh_lessons.py 05 07        those whose names start so
python scripts/refresh_lessons.py DRAFT.py     notebooks/DRAFT.ipynb, from a jupytext percent file
"""

import io
import os
import subprocess
import sys
from base64 import b64decode, b64encode
from pathlib import Path
from time import perf_counter

import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from pictures import look_alike
from PIL import Image

from coursekit.course import LESSONS
from coursekit.widgets.engine.explorer import WIDGET_VIEW
from coursekit.widgets.engine.markup import SAVED_NOTE

FOLDED_HEADING = "### Going further"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def cell_metadata(cell: NotebookNode) -> NotebookNode:
    """The author's name and tags, and how JupyterLab is told of folds and hidden code."""
    kept = {key: cell.metadata[key] for key in ("name", "tags") if cell.metadata.get(key)}
    if "hide-input" in kept.get("tags", []):
        kept["jupyter"] = {"source_hidden": True}
    if cell.source.startswith(FOLDED_HEADING):
        kept["jp-MarkdownHeadingCollapsed"] = True
    return nbformat.from_dict(kept)


def tidy(notebook: NotebookNode) -> None:
    """Keep only what a reader without a kernel can see. A widget view would hide the picture."""
    notebook.metadata = nbformat.from_dict(METADATA)
    for index, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{index}", cell_metadata(cell)
        if cell.cell_type == "code":
            for output in cell.outputs:
                data = output.get("data", {})
                data.pop(WIDGET_VIEW, None)
                if SAVED_NOTE in data.get("text/html", ""):  # the second copy of the picture
                    data["text/html"] = SAVED_NOTE
            # A finished progress bar leaves an empty output.
            cell.outputs = [o for o in cell.outputs if "data" not in o or any(o.data.values())]


def shrink_pictures(notebook: NotebookNode) -> None:
    """With a palette of 256 colours, a plot takes a third of the bytes."""
    for data in pictures_in(notebook):
        picture, file = Image.open(io.BytesIO(b64decode(data["image/png"]))), io.BytesIO()
        if picture.mode != "P":
            picture.convert("RGB").quantize(256, Image.Quantize.MEDIANCUT).save(file, "PNG")
            data["image/png"] = b64encode(file.getvalue()).decode()


def keep_unchanged_pictures(notebook: NotebookNode, saved: NotebookNode) -> None:
    """Pictures are most of a lesson's bytes, and their last bits depend on the machine."""
    old = [data["image/png"] for data in pictures_in(saved)]
    for data in pictures_in(notebook):
        if data["image/png"] not in old:
            alike = (p for p in old if look_alike(b64decode(p), b64decode(data["image/png"])))
            data["image/png"] = next(alike, data["image/png"])


def pictures_in(notebook: NotebookNode) -> list[NotebookNode]:
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output.data for output in outputs if "image/png" in output.get("data", {})]


def refresh(path: Path) -> None:
    started = perf_counter()
    text = nbformat.writes(jupytext.read(path))
    for step in (["check", "--select", "I", "--fix-only"], ["format"]):
        command = [sys.executable, "-m", "ruff", *step, "-q", "--stdin-filename", "lesson.ipynb"]
        text = subprocess.check_output(command, input=text, encoding="utf-8", cwd=LESSONS.parent)
    notebook = nbformat.reads(text, as_version=4)
    NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=900,
        coalesce_streams=True,
        extra_arguments=["--InlineBackend.figure_formats=retina"],  # sharp on a slide
        resources={"metadata": {"path": LESSONS}},
    ).execute()
    tidy(notebook)
    shrink_pictures(notebook)
    target = LESSONS / f"{path.stem}.ipynb"
    if target.exists():
        keep_unchanged_pictures(notebook, nbformat.read(target, as_version=4))
    nbformat.write(notebook, target)
    print(f"{target.name}: {perf_counter() - started:.0f} s, {target.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the tests
    for wanted in sys.argv[1:] or [""]:
        paths = [Path(wanted)] if wanted.endswith(".py") else LESSONS.glob(f"{wanted}*.ipynb")
        for path in sorted(paths) or sys.exit(f"No lesson's name starts with {wanted!r}"):
            refresh(path)
