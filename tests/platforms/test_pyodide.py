"""What a browser cannot have stays out of a student's way. This runs on CPython, not Pyodide."""

import os
import sys
import tomllib

from environments import ROOT, run
from packaging.requirements import Requirement
from papers import save, shipped

from autograder.release import release

PYODIDE = {"sys_platform": "emscripten", "platform_system": "Emscripten"}
LEFT_OUT = {"jupyterlab", "landlock", "nbval", "psutil", "pypdfium2"}
# With what only they bring, and the standard modules that Pyodide lacks.
BLOCKED = {*LEFT_OUT, "ipykernel", "jupyter_client", "jupyter_server", "zmq", "resource"}
STUDY = """
import importlib, pkgutil, sys

class Absent:
    def find_spec(name, path=None, target=None):
        if name in {blocked}:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Absent)
from IPython import InteractiveShell
shell = InteractiveShell.instance()

import coursekit
for module in pkgutil.iter_modules(coursekit.__path__, "coursekit."):
    if module.name not in ("coursekit.cli", "coursekit.site"):
        importlib.import_module(module.name)
for cell in {cells}:
    shell.run_cell(cell).raise_error()
"""


def required(**platform):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = map(Requirement, project["dependencies"])
    return {each.name for each in requirements if not each.marker or each.marker.evaluate(platform)}


def test_the_markers_leave_out_only_what_cannot_exist_there():
    assert required(sys_platform="linux") - required(**PYODIDE) == LEFT_OUT
    for system in ("darwin", "win32"):
        assert LEFT_OUT - required(sys_platform=system) == {"landlock"}


def test_the_library_the_explorers_and_check_need_none_of_it(tmp_path):
    source = shipped("07_rare_classes")
    release(source, tmp_path)
    save(tmp_path / "07_rare_classes.ipynb", source.solved)
    cells = [text for kind, text in source.solved if kind == "code"]
    cells += [f"check({key.name!r})" for key in source.assignment.keys]
    cells += ["from coursekit.widgets import catalog", "catalog()['threshold_explorer']()"]
    script = STUDY.format(blocked=BLOCKED, cells=cells)
    said = run(sys.executable, "-c", script, cwd=tmp_path, env=os.environ | {"MPLBACKEND": "agg"})
    for key in source.assignment.automatic:
        assert f"{key.name}: solved" in said
    assert "Your marker will get this" in said and "Explorer: Where to put the threshold" in said
