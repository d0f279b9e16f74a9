"""Start JupyterLab."""

import os
import subprocess
import sys
from pathlib import Path

# JupyterLab 4.4 to 4.6 run a widget's callbacks on another thread, and matplotlib is not safe
# there. This folder changes that default, so a choice in the user's own settings still stands.
_DEFAULTS = Path(__file__).with_name("jupyter")


def open_jupyterlab(folder: Path, address: str, options: list[str]) -> None:
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder.resolve()}"]
    command += [f"--LabApp.default_url={address}", *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        command.append("--allow-root")
    searched = [os.environ.get("JUPYTER_CONFIG_PATH"), str(_DEFAULTS)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, searched))
    sys.stdout.flush()
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that Ctrl-C and signals reach JupyterLab itself
    sys.exit(subprocess.call(command))
