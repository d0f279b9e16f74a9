"""The installed files that a challenge's data came from, and decoys to stand in for them.

A student may explore such a file. If a notebook opens one, or brings data of its own, its challenge
is run again with decoys: the same columns and values, with each column shuffled. Names, categories
and averages are as they were, and a label that is looked up is a stranger's.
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
NOT_DATA = {".py", ".md", ".pdf", ".docx", ".html", ".png", ".jpg", ".jpeg", ".svg"}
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
    """An installed table, shuffled and packed as it was. A file of another kind has none."""
    if not (packer := PACKED.get(path.suffix)):
        return shuffled(path.read_bytes(), path.suffixes)
    data = shuffled(packer.decompress(path.read_bytes()), path.suffixes[:-1])
    return data and (lzma.compress(data, preset=0) if packer is lzma else packer.compress(data))


def shuffled(table: bytes, suffixes: list[str]) -> bytes | None:
    """A CSV file with each of its columns shuffled."""
    dialect = {".csv": "excel", ".tsv": "excel-tab"}.get("".join(suffixes[-1:]).lower())
    text, result = table.decode("utf-8", "replace"), io.StringIO()
    if not dialect:
        return None
    try:
        header, *rows = csv.reader(io.StringIO(text, newline=""), dialect)
    except (csv.Error, ValueError):
        return None
    columns = [list(column) for column in zip(*filter(None, rows))]
    shuffler = random.Random(text)  # so that marks are repeatable
    for column in columns:
        shuffler.shuffle(column)
    csv.writer(result, dialect, lineterminator="\n").writerows([header, *zip(*columns)])
    return result.getvalue().encode()


def may_hold_labels(name: str, data: bytes) -> bool:
    """Of a file that was handed in: it is neither code, a report nor a few settings."""
    return len(data) > 1000 and Path(name).suffix.lower() not in NOT_DATA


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
