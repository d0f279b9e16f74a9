"""A challenge's grading labels, in a variable or a file that students are given."""

import ast
import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from autograder import labels
from autograder.keys.base import Finding
from autograder.source_cells import split
from autograder.trials import GRADING, Trial

FEWEST = 20  # labels; fewer could agree by chance
MOST_COLUMNS = 200
GUARD = ", or, if they come from a package's CSV file, name the module that loads it in `forbid`"


def exposed_labels(source: Any) -> Iterator[Finding]:
    """A note for each challenge that an answer could win by fitting on what is handed out."""
    for key in (key for key in source.assignment.keys if key.kind == "challenge"):
        trial = source.questions[key.name].data[GRADING]
        places = [
            (f"the handed-out file {name}", "hand out a file without those rows", _read(name, data))
            for name, data in source.assignment.files.items()
        ]
        if not (key.forbid and key.labels):  # otherwise the students' cells are run on decoys
            mend = f"load the challenge's data in its grader cell, from rows of its own{GUARD}"
            places += [
                (f"`{name}`, which a students' cell makes", mend, source.namespace[name])
                for name in sorted(_given(source) & source.namespace.keys())
            ]
        for place, mend, _ in [each for each in places if _holds(each[2], trial)][:1]:
            yield Finding(
                False,
                f"{source.path.name}, {key.name}: the grading labels are in {place}, so an answer "
                f"that is fitted on it can earn everything unnoticed; {mend}",
                is_advice=True,
            )


def _given(source: Any) -> set[str]:
    """What the students' cells assign, unless a grader cell then gives the name to other data."""
    given: set[str] = set()
    for block in split(source.path.read_text(encoding="utf-8-sig")):
        with suppress(SyntaxError):
            for statement in ast.parse(block.text).body if block.kind != "markdown" else []:
                if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
                    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
                    stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
                    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
                    given = given | stored if block.kind == "code" else given - (stored - read)
    return given


def _read(name: str, data: bytes) -> Any:
    import pandas as pd

    suffixes = Path(name.lower()).suffixes
    with suppress(Exception):  # a handed-out file need not be a table
        if suffixes[-1] in labels.PACKED:
            data = labels.PACKED[suffixes.pop()].decompress(data)
        if suffixes[-1] in (".npy", ".npz"):
            arrays = np.load(io.BytesIO(data))
            return arrays if suffixes[-1] == ".npy" else dict(arrays)
        if suffixes[-1] in (".csv", ".tsv"):
            return pd.read_csv(io.BytesIO(data), sep="," if suffixes[-1] == ".csv" else "\t")
        readers: Any = {".json": pd.read_json, ".parquet": pd.read_parquet, ".xlsx": pd.read_excel}
        return readers[suffixes[-1]](io.BytesIO(data))
    return None


def _columns(value: Any, depth: int = 2) -> Iterator[Any]:
    import pandas as pd

    if isinstance(value, dict | tuple) and depth and len(value) < FEWEST:
        for part in value.values() if isinstance(value, dict) else value:
            yield from _columns(part, depth - 1)
    elif isinstance(value, pd.DataFrame | pd.Series | np.ndarray | list | tuple):
        with suppress(Exception):  # not every list is a table
            if len(value) >= FEWEST:
                table = pd.DataFrame(value)
                count = table.shape[1]  # in a wide table, the labels are at one end
                for position in range(count) if count <= MOST_COLUMNS else (0, -1):
                    yield table.iloc[:, position]


def _holds(value: Any, trial: Trial) -> bool:
    wanted = [c for each in (trial.drawn_from, trial.truth) for c in _columns(each)]
    for column in _columns(value):
        for truth in wanted:
            with suppress(TypeError, ValueError):  # values that cannot be compared
                if truth.nunique() > 1 and _is_in(truth, column):
                    return True
    return False


def _is_in(truth: Any, column: Any) -> bool:
    """As a run of its rows, or as the rows with the same index in other units or other words."""
    if len(column) < len(truth):
        return False
    if _as_bytes(truth) in _as_bytes(column):
        return True
    if len(column) > len(truth):
        column = column.reindex(truth.index)
    if truth.nunique() <= len(truth) / 5:
        return np.array_equal(truth.factorize()[0], column.factorize()[0])
    return not truth.is_monotonic_increasing and np.array_equal(truth.rank(), column.rank())


def _as_bytes(column: Any) -> bytes:
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float32, na_value=np.nan).tobytes()  # a file may have rounded
    return f"\0{chr(0).join(map(str, column))}\0".encode(errors="replace")
