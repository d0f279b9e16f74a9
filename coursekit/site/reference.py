"""Sphinx's sources for the API reference: a page for each topic of the library."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from types import ModuleType

import coursekit

# These run the course. The rest of the package is the library that it teaches.
MACHINERY = "cli copies course fetching lectures material site standalone wheels".split()


def reference_sources() -> dict[str, str]:
    pages, rows = {}, []
    for topic in pkgutil.iter_modules(coursekit.__path__):
        if topic.name in MACHINERY:
            continue
        module = importlib.import_module(f"coursekit.{topic.name}")
        pages[f"api/{topic.name}.rst"] = "\n".join(_page(module))
        summary = (module.__doc__ or "").partition("\n")[0].replace("|", r"\|")
        rows.append(f"| [`{topic.name}`]({topic.name}.html) | {summary} |")
    index = [
        "# The library",
        "\nEach function and class of `coursekit`, with a link to its source.\n",
        "| Module | Holds |\n|:--|:--|",
        *rows,
        "\n```{toctree}\n:hidden:\n:glob:\n\n*\n```\n",
    ]
    return pages | {"api/index.md": "\n".join(index)}


def _page(module: ModuleType, underline: str = "=") -> Iterator[str]:
    name = module.__name__
    yield f"{name}\n{underline * len(name)}\n\n.. automodule:: {name}\n"
    for member in _offered(module):
        if inspect.isclass(getattr(module, member)):
            yield f".. autoclass:: {member}\n   :members:\n   :undoc-members:\n   :show-inheritance:\n"
        elif inspect.isfunction(inspect.unwrap(getattr(module, member))):
            yield f".. autofunction:: {member}\n"
    for part in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if part.ispkg and part.name != "engine":  # whose names coursekit.widgets offers
            yield from _page(importlib.import_module(f"{name}.{part.name}"), "-")


def _offered(module: ModuleType) -> list[str]:
    own = [
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", "") == module.__name__
    ]
    return list(getattr(module, "__all__", own))
