"""Sphinx's sources for the API reference: a page for each topic of the library."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

import coursekit

TITLE = "The coursekit library"
# These run the course. The rest of the package is the library that it teaches.
MACHINERY = {"cli", "copies", "course", "fetching", "lectures", "material", "site"}
MACHINERY |= {"standalone", "wheels"}


def sources() -> dict[str, str]:
    pages = {f"{name}.rst": "\n".join(_page(topic)) for name, topic in _topics().items()}
    index = [
        f"# {TITLE}\n",
        "Each function and class, with its source. [Back to the course](../index.html).\n",
        "| Module | Holds |\n|:--|:--|",
        *(f"| [`{name}`]({name}.html) | {_summary(topic)} |" for name, topic in _topics().items()),
        "\n```{toctree}\n:hidden:\n:glob:\n\n*\n```\n",
    ]
    return pages | {"index.md": "\n".join(index)}


def names() -> str:
    """The course's page that leads to the reference, so that its search finds each name too."""
    lines = [
        "# The library",
        "Each name leads to the [reference](api/index.html), with source.",
    ]
    for name, topic in _topics().items():
        links = [
            f"[`{member}`](api/{name}.html#{module.__name__}.{member})"
            for module in _with_packages(topic)
            for member in _offered(module)
        ]
        lines += [f"## coursekit.{name}", _summary(topic), ", ".join(links)]
    return "\n\n".join(lines)


def code() -> list[Path]:
    package = Path(coursekit.__file__).parent
    paths = package.rglob("*.py")
    return [p for p in paths if p.relative_to(package).parts[0].removesuffix(".py") in _topics()]


@cache
def _topics() -> dict[str, ModuleType]:
    found = (topic.name for topic in pkgutil.iter_modules(coursekit.__path__))
    return {n: importlib.import_module(f"coursekit.{n}") for n in found if n not in MACHINERY}


def _with_packages(module: ModuleType) -> Iterator[ModuleType]:
    yield module
    for part in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if part.ispkg and part.name != "engine":  # whose names coursekit.widgets offers
            yield importlib.import_module(f"{module.__name__}.{part.name}")


def _page(topic: ModuleType) -> Iterator[str]:
    for module in _with_packages(topic):
        name, underline = module.__name__, "=" if module is topic else "-"
        yield f"{name}\n{underline * len(name)}\n\n.. automodule:: {name}\n"
        for member in _offered(module):
            if inspect.isclass(getattr(module, member)):
                yield f".. autoclass:: {member}\n   :members:\n   :undoc-members:"
                yield "   :show-inheritance:\n"
            else:
                yield f".. autofunction:: {member}\n"


def _offered(module: ModuleType) -> list[str]:
    """Its public functions and classes."""
    own = [
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", "") == module.__name__
    ]
    values = {name: getattr(module, name) for name in getattr(module, "__all__", own)}
    return [
        name
        for name, value in values.items()
        if inspect.isclass(value) or inspect.isfunction(inspect.unwrap(value))
    ]


def _summary(module: ModuleType) -> str:
    return " ".join((module.__doc__ or "").partition("\n\n")[0].split()).replace("|", r"\|")
