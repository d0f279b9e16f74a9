"""What JupyterLab needs to present a deck."""

import itertools
import shutil
from pathlib import Path

import nbformat

_EXTENSIONS = Path(__file__).with_name("extensions")


def working_copy(lesson: Path, folder: Path) -> Path:
    """A copy of the lesson to run. One that was edited is kept, and a new one goes beside it."""
    for number in itertools.count(1):
        copy = folder / (lesson.name if number == 1 else f"{lesson.stem}-{number}.ipynb")
        if not copy.exists():
            shutil.copyfile(lesson, copy)
        if _code(copy) == _code(lesson):
            break
    return copy


def _code(notebook: Path) -> list[tuple[str | None, str]]:
    cells = nbformat.read(notebook, as_version=4).cells
    return [(c.metadata.get("name"), c.source) for c in cells if c.cell_type == "code" and c.source]


def jupyterlab_options(deck: Path, lesson: Path) -> list[str]:
    """Both paths are relative to the server's folder."""
    paths = {"deck": deck.as_posix(), "lesson": lesson.as_posix()}
    return [
        f"--LabApp.extra_labextensions_path={_EXTENSIONS}",
        f"--ServerApp.tornado_settings={ {'page_config_data': {'lecture': paths}} }",
    ]
