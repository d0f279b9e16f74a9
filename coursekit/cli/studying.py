"""Commands for getting and opening the course."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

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


def open_jupyterlab(folder: Path, address: str, options: list[str]) -> None:
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder.resolve()}"]
    command += [f"--LabApp.default_url={address}", *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        command.append("--allow-root")
    sys.stdout.flush()
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that Ctrl-C and signals reach JupyterLab itself
    sys.exit(subprocess.call(command))
