"""What the library offers, found by walking it, so that a new name needs no listing."""

import ast
import importlib
import inspect
import json
import pkgutil
from pathlib import Path

import coursekit

ROOT = Path(__file__).parents[1]


def public_objects():
    """Each function and class of the library, and each explorer, by its full name."""
    found = {}
    for info in pkgutil.walk_packages(coursekit.__path__, "coursekit."):
        if info.name.startswith("coursekit.cli"):
            continue
        for name, value in vars(importlib.import_module(info.name)).items():
            is_own = not name.startswith("_") and getattr(value, "__module__", "") == info.name
            is_offered = ".widgets" not in info.name or name.endswith("_explorer")
            if is_own and is_offered and (inspect.isfunction(value) or inspect.isclass(value)):
                found[f"{info.name}.{name}"] = value
    return found


def shown_functions(lesson):
    """What a lesson passes to `show_source`."""
    cells = json.loads(lesson.read_text("utf-8"))["cells"]
    names, shown = {}, []
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        for node in ast.walk(ast.parse("".join(cell["source"]))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("coursekit"):
                exec(ast.unparse(node), names)
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "show_source":
                shown += [eval(ast.unparse(argument), names) for argument in node.args]
    return shown
