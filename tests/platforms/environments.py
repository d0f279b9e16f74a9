"""Make other Python environments, with uv."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
CONSTRAINTS = Path(__file__).with_name("colab-constraints.txt")


def run(*command, **options):
    """Returns what it printed, which a failure shows."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def uv(*arguments, **options):
    return run(sys.executable, "-m", "uv", *arguments, **options)


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def pins(text):
    return {canonical(name): version for name, version in re.findall(r"(?m)^(\S+)==(\S+)", text)}


COLAB = pins(CONSTRAINTS.read_text())


@cache
def interpreter():
    """Python 3.13, as in Colab, from the PATH, pyenv or uv; failing that, this one."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    find = [sys.executable, "-m", "uv", "python", "find", "--system", "--no-project", "3.13"]
    by_uv = subprocess.run(find, capture_output=True, text=True).stdout.strip()
    for python in [shutil.which("python3.13"), *pyenv.glob("versions/3.13*/bin/python"), by_uv]:
        # A pyenv shim is on the PATH even for a version that is not selected.
        if python and subprocess.run([python, "-V"], capture_output=True).returncode == 0:
            return str(python)
    return sys.executable


def new_environment(folder, python=sys.executable):
    """Returns the python of an environment that has only pip."""
    uv("venv", "--seed", "--no-project", "--python", python, folder)
    return folder / "bin" / "python"


@cache
def colab_packages():
    """Those of Colab's pins that its notebook server or coursekit uses."""
    wanted = ["-", ROOT / "pyproject.toml", "--constraints", CONSTRAINTS]
    resolved = uv("pip", "compile", *wanted, "--python", interpreter(), input="notebook")
    return [f"{name}=={COLAB[name]}" for name in pins(resolved) if name in COLAB]


def colab_environment(folder):
    python = new_environment(folder, interpreter())
    uv("pip", "install", "--python", python, "--no-deps", *colab_packages())
    return python


def installed(python):
    return pins(uv("pip", "freeze", "--python", python))
