"""Finding ids and categories again. A file read twice can give 10 once and "10" the next time."""

import datetime
import re
from collections import defaultdict
from collections.abc import Hashable
from decimal import Decimal
from typing import Any

import numpy as np

from coursekit.validation.types import Array, Data
from coursekit.validation.wording import plain, some

UNKNOWN = -1
_NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+)?")


def find_keys(keys: Data, known: Data, name: str = "The key") -> Array:
    """Each key's position in `known`, or UNKNOWN. Keys that differ only in type match.

    Every missing value matches a missing one in `known`.

    >>> find_keys(["20", 10.0, "30", None], [10, 20])
    array([ 1,  0, -1, -1])
    """
    codes, distinct = _factorize(keys)
    known_codes, known_keys = _factorize(known)
    firsts = dict(zip(known_codes[::-1].tolist(), range(len(known_codes) - 1, -1, -1)))
    position = {key: firsts[code] for code, key in enumerate(known_keys)}
    found = [position.get(key, UNKNOWN) for key in distinct]
    if UNKNOWN in found and len(_kinds(distinct) | _kinds(known_keys)) > 1:
        alike = _by_meaning(known_keys)
        for i, key in enumerate(distinct):
            if found[i] == UNKNOWN and (twins := _twins(key, alike, name)):
                found[i] = position[twins[0]]
    return np.array([*found, firsts.get(-1, UNKNOWN)])[codes]


def as_keys(keys: Data, name: str = "The key") -> Data:
    """A column of keys with one spelling for each, as after joining files. A blank is missing.

    >>> as_keys([10, "10", "x"]).tolist()
    [10, 10, 'x']
    """
    import pandas as pd

    column = keys if isinstance(keys, pd.Series) else pd.Series(pd.Index(keys, tupleize_cols=False))
    if column.dtype.kind != "O":
        return column
    codes, distinct = _factorize(column)
    if len(kinds := _kinds(distinct)) < 2 and "blank" not in kinds:
        return column
    alike = _by_meaning(distinct)
    spellings = [alike[_meaning(key)][0] if _twins(key, alike, name) else key for key in distinct]
    spellings = [None if _kind(key) == "blank" else key for key in spellings]
    unified = pd.Series([*spellings, None], dtype=object).take(codes)
    return unified.set_axis(column.index).rename(column.name)


def _factorize(keys: Data) -> tuple[Array, list[Any]]:
    import pandas as pd

    if getattr(keys, "dtype", None) == np.float16:  # which pandas cannot index
        keys = keys.astype(float)
    codes, distinct = pd.factorize(
        keys if hasattr(keys, "dtype") else pd.Index(keys, tupleize_cols=False)
    )
    return codes, distinct.tolist()


def _by_meaning(keys: list[Any]) -> dict[Hashable, list[Any]]:
    alike = defaultdict(list)
    for key in keys:
        alike[_meaning(key)].append(key)
    return alike


def _twins(key: Any, alike: dict[Hashable, list[Any]], name: str) -> list[Any]:
    """The keys of another type that mean the same. "7" and "07" are both text, so they differ."""
    twins = [other for other in alike.get(_meaning(key), []) if _kind(other) != _kind(key)]
    if len(twins) > len(_kinds(twins)):
        raise ValueError(f"{name} {plain(key)!r} could be any of {some(twins)}; spell them one way")
    return twins


def _kinds(keys: list[Any]) -> set[Any]:
    return set(map(_kind, keys))


def _kind(key: Any) -> Any:
    """Its type. Text with spaces around it, or that was once a float, counts as another type."""
    if not isinstance(key, str):
        return type(key)
    if not (bare := key.strip()):
        return "blank"
    return key.find(bare), len(key) - len(bare), bare.endswith(".0")


def _meaning(key: Any) -> Hashable:
    """What a key stands for, whatever its type."""
    key = plain(key)
    if isinstance(key, bytes):
        key = key.decode(errors="replace")
    if isinstance(key, float):
        return Decimal(repr(key))  # as it would be written
    if isinstance(key, datetime.date):
        key = key.isoformat()
    if not isinstance(key, str):
        return key
    if _NUMERAL.fullmatch(text := key.strip()):
        return Decimal(text)
    if _DATE.fullmatch(text):
        return re.sub(r"T00:00(:00)?$", "", text.replace(" ", "T"))
    return {"true": True, "false": False}.get(text.lower(), text)
