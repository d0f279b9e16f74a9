"""The installed files that a challenge's data came from, and decoys to stand in for them.

A student may explore such a file. If a notebook opens one, its challenge is run again with a
decoy: the same columns and values, with each column shuffled. Names, categories and averages are
as they were, and a label that is looked up is a stranger's.
"""

import builtins
import bz2
import csv
import gzip
import importlib.util
import io
import lzma
import os
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

DATA = {".csv", ".tsv", ".txt", ".data", ".arff", ".json", ".npy", ".npz", ".parquet", ".xlsx"}
PACKED: dict[str, Any] = {".xz": lzma, ".gz": gzip, ".bz2": bz2}


@cache
def _recorders() -> list[set[Path]]:
    recorders: list[set[Path]] = []

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if recorders and event == "open" and isinstance(arguments[0], str | os.PathLike):
            frame: Any = sys._getframe()
            while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
                frame = frame.f_back
            if frame is None:  # what a package reads as it is imported is not the author's data
                recorders[-1].add(Path(os.path.realpath(os.fsdecode(arguments[0]))))

    sys.addaudithook(hook)  # a hook cannot be removed, so there is only ever this one
    return recorders


@contextmanager
def recording(opened: set[Path]) -> Iterator[None]:
    """Add to `opened` each file that is opened meanwhile."""
    _recorders().append(opened)
    try:
        yield
    finally:
        _recorders().pop()


def is_data(path: Path) -> bool:
    return not DATA.isdisjoint(path.suffixes)


def installed_names(paths: set[Path]) -> list[str]:
    """Those that are a package's data, each as package/folder/file."""
    packages = [(name, module) for name, module in list(sys.modules.items()) if "." not in name]
    return sorted(
        f"{name}/{path.relative_to(folder).as_posix()}"
        for path in paths
        if is_data(path)
        for name, module in packages
        for folder in (
            Path(f).resolve() for f in getattr(module, "__dict__", {}).get("__path__") or []
        )
        if path.is_relative_to(folder)
    )


def installed_paths(names: list[str]) -> list[Path]:
    paths = []
    for package, _, inside in (name.partition("/") for name in names):
        spec = importlib.util.find_spec(package)
        paths += [
            Path(folder, inside).resolve()
            for folder in spec and spec.submodule_search_locations or []
        ]
    return [path for path in paths if path.is_file()]


@cache
def decoy(path: Path) -> bytes | None:
    """The table with each column shuffled. There is none for a file of another kind."""
    if not {".csv", ".tsv"}.intersection(path.suffixes):
        return None
    packer = PACKED.get(path.suffix)
    text = (packer.decompress if packer else bytes)(path.read_bytes()).decode("utf-8", "replace")
    dialect = "excel-tab" if ".tsv" in path.suffixes else "excel"
    header, *rows = csv.reader(io.StringIO(text, newline=""), dialect)
    columns = [list(column) for column in zip(*filter(None, rows))]
    shuffler = random.Random(text)  # so that marks are repeatable
    for column in columns:
        shuffler.shuffle(column)
    shuffled = io.StringIO()
    csv.writer(shuffled, dialect, lineterminator="\n").writerows([header, *zip(*columns)])
    data = shuffled.getvalue().encode()
    return (
        lzma.compress(data, preset=0)
        if packer is lzma
        else packer.compress(data)
        if packer
        else data
    )


def intercept(labels: list[str], decoys: dict[str, str] | None, tell: Callable[[], None]) -> None:
    """In a kernel: open decoys in place of these files or, without any, `tell` the grader."""
    names = {os.path.basename(path) for path in labels}

    def among_them(file: Any) -> str | None:
        if isinstance(file, str | bytes | os.PathLike):
            name = os.fsdecode(file)
            if os.path.basename(name) in names and (path := os.path.realpath(name)) in labels:
                return path
        return None

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (path := among_them(arguments[0])):
            if decoys is None:
                tell()
            raise PermissionError(f"{path} holds the labels of a challenge")

    if labels:
        sys.addaudithook(hook)
    if decoys:
        real, places = io.open, {path: os.path.abspath(decoys[path]) for path in decoys}

        def open_decoy(file: Any, *args: Any, **kwargs: Any) -> Any:
            return real(places.get(among_them(file) or "", file), *args, **kwargs)

        for module, name in [
            (builtins, "open"),
            (io, "open"),
            (lzma, "_builtin_open"),
            (bz2, "_builtin_open"),
        ]:
            setattr(module, name, open_decoy)
