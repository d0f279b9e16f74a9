"""Write the folder that students get."""

import json
from collections.abc import Sequence
from pathlib import Path

from autograder.assignment import Cell
from autograder.cells import SAMPLE_ID
from autograder.errors import GraderError
from autograder.source import Source
from autograder.storage import digest, write_atomically
from autograder.submission import Unreadable, cell_stamp, read_notebook


def notebook_text(cells: Sequence[Cell], given: Sequence[Cell] = ()) -> str:
    """A notebook as Jupyter writes it. Its metadata records the cells, to tell later edits."""
    records: list[dict[str, object]] = [
        {"cell_type": kind, "id": f"cell-{n}", "metadata": {}, "source": text.splitlines(True)}
        | ({"execution_count": None, "outputs": []} if kind == "code" else {})
        for n, (kind, text) in enumerate(cells)
    ]
    metadata = {
        "autograder": {
            "released_cells": digest(cells),
            "given_cells": " ".join(cell_stamp(text) for kind, text in given if kind == "markdown"),
        },
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    notebook = {"cells": records, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def release(source: Source, folder: Path, solutions: bool = False) -> Path:
    """Write NAME.ipynb, NAME.checks and the assignment's files. Returns the notebook's path."""
    assignment = source.assignment
    target = folder / f"{assignment.name}.ipynb"
    if target.exists() and _kind_of(target) == "work":
        raise GraderError(f"{target} has work in it; move it, or release to another folder")
    _keep_apart(target, solutions)
    cells = source.solved if solutions else assignment.starter
    write_atomically(target, notebook_text(cells, assignment.starter))
    assignment.released().save(target.with_suffix(".checks"))
    for name, data in assignment.files.items():
        write_atomically(folder / name, data)
    return target


def _keep_apart(target: Path, solutions: bool) -> None:
    """A folder that is handed out goes whole, so no solution may be in it or below it."""
    folder = target.parent
    if solutions:
        above = (parent / target.name for parent in folder.resolve().parents)
        for path in filter(Path.is_file, [*folder.glob("*.ipynb"), *above]):
            if _kind_of(path) == "blank":
                raise GraderError(
                    f"{path.parent} is a hand-out, with {path.name}; put solutions outside it"
                )
        return
    for path in folder.rglob("*.ipynb"):
        if path != target and path.with_suffix(".checks").exists() and _kind_of(path) == "solved":
            raise GraderError(f"{path} holds solutions; release to a folder without it")


def _kind_of(path: Path) -> str:
    """A notebook as `release` wrote it, "blank" or "solved", or else "work"."""
    try:
        notebook = read_notebook(path.read_bytes())
    except Unreadable:
        return "work"
    cells = [cell for cell in notebook.cells if cell[1].strip()]  # running the last cell adds one
    if digest(cells) != notebook.released_cells:
        return "work"
    return "solved" if ("code", f'student_id = "{SAMPLE_ID}"') in cells else "blank"
