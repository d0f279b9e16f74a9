"""Commands for getting and opening the course."""

from pathlib import Path
from typing import Annotated

import typer

from coursekit.cli.jupyterlab import open_jupyterlab
from coursekit.course import CONTENTS_PAGE, copy_course


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Copy the lessons and assignments to DIR. Files that are already there are kept."""
    copied, kept = copy_course(folder)
    print(
        f"Copied {copied} files to {folder}"
        + (f", and kept the {kept} already there." if kept else ".")
    )


def lab(
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[DIR] [JUPYTERLAB OPTIONS]")
    ] = None,
) -> None:
    """Open the course in JupyterLab, first copying it to DIR (default: course) if need be."""
    options = list(arguments or [])
    folder = Path(options.pop(0) if options and not options[0].startswith("-") else "course")
    init(folder)
    open_jupyterlab(folder, f"/lab/tree/{CONTENTS_PAGE}", options)
