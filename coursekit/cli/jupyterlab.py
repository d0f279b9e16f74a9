"""Start JupyterLab."""

import os
import subprocess
import sys
from pathlib import Path


def open_jupyterlab(folder: Path, address: str, options: list[str]) -> None:
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder.resolve()}"]
    command += [f"--LabApp.default_url={address}", *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        command.append("--allow-root")
    sys.stdout.flush()
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that Ctrl-C and signals reach JupyterLab itself
    sys.exit(subprocess.call(command))
