"""The list of all explorers."""

import functools
import importlib
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec

from coursekit.widgets.engine.explorer import Explorer
from coursekit.widgets.engine.style import course_style

P = ParamSpec("P")


def interactive(build: Callable[P, Explorer]) -> Callable[P, Explorer]:
    """Mark a function as an explorer: it draws in the course's style and joins the catalog."""

    @functools.wraps(build)
    def styled(*args: P.args, **kwargs: P.kwargs) -> Explorer:
        with course_style():
            return build(*args, **kwargs)

    vars(styled)["is_explorer"] = True
    return styled


def catalog() -> dict[str, Callable[..., Explorer]]:
    """Each explorer's name, with a function that builds it and needs no arguments."""
    found = {}
    for info in pkgutil.walk_packages([str(Path(__file__).parents[1])], "coursekit.widgets."):
        for name, value in vars(importlib.import_module(info.name)).items():
            if getattr(value, "is_explorer", False) is True:
                found[name] = value
    return found
