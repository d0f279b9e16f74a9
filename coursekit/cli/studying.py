"""Commands for getting and opening the course."""

from pathlib import Path
from typing import Annotated

import typer

from coursekit.cli.jupyterlab import open_jupyterlab
from coursekit.copies import update_copy
from coursekit.copies.news import NOTES
from coursekit.course import CONTENTS_PAGE


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Copy the lessons and assignments to DIR, or bring them up to date. Your work is kept."""
    news = update_copy(folder)
    print(news.summary())
    if news.failed:
        raise typer.Exit(1)


def lab(
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[DIR] [JUPYTERLAB OPTIONS]")
    ] = None,
) -> None:
    """Open the course in JupyterLab, first copying it to DIR (default: course) or updating it."""
    options = list(arguments or [])
    folder = Path(options.pop(0) if options and not options[0].startswith("-") else "course")
    news = update_copy(folder)
    print(news.summary())
    # JupyterLab's log buries the summary, and nobody should miss that their work has a successor.
    page = NOTES if news.is_noted and (news.kept or news.failed) else CONTENTS_PAGE
    open_jupyterlab(folder, f"/lab/tree/{page}" if (folder / page).exists() else "/lab", options)
