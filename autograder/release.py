"""Write the folder that students get."""

import json
from collections.abc import Sequence
from pathlib import Path

from autograder.assignment import Cell
from autograder.errors import GraderError
from autograder.source import Source
from autograder.storage import digest, write_atomically
from autograder.submission import Unreadable, read_cells


def notebook_text(cells: Sequence[Cell]) -> str:
    """A notebook as Jupyter writes it. Its metadata records the cells, to tell later edits."""
    records: list[dict[str, object]] = [
        {"cell_type": kind, "id": f"cell-{n}", "metadata": {}, "source": text.splitlines(True)}
        | ({"execution_count": None, "outputs": []} if kind == "code" else {})
        for n, (kind, text) in enumerate(cells)
    ]
    metadata = {
        "autograder": {"released_cells": digest(cells)},
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    notebook = {"cells": records, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def release(source: Source, folder: Path, solutions: bool = False) -> Path:
    """Write NAME.ipynb, NAME.checks and the assignment's files. Returns the notebook's path."""
    assignment = source.assignment
    target = folder / f"{assignment.name}.ipynb"
    if target.exists() and not _is_untouched(target.read_bytes()):
        raise GraderError(f"{target} has work in it; move it, or release to another folder")
    write_atomically(target, notebook_text(source.solved if solutions else assignment.starter))
    assignment.released().save(target.with_suffix(".checks"))
    for name, data in assignment.files.items():
        write_atomically(folder / name, data)
    return target


def _is_untouched(data: bytes) -> bool:
    try:
        return (
            digest(read_cells(data)) == json.loads(data)["metadata"]["autograder"]["released_cells"]
        )
    except (Unreadable, KeyError):
        return False
