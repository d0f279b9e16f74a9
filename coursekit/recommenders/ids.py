"""The ids of users and items. Those that differ only in type, such as 10 and "10", are one id."""

import numpy as np
import pandas as pd

from coursekit.validation import UNKNOWN, Array, Data, as_keys, find_keys


def as_ids(ids: Data, name: str) -> pd.Index:
    """One id per rating, in the caller's spelling."""
    is_ordered = pd.api.types.is_list_like(ids) and not isinstance(ids, set | frozenset)
    if not is_ordered or getattr(ids, "ndim", 1) != 1:
        raise ValueError(f"{name} must be a list with one id per rating; put a single id in [ ]")
    if getattr(getattr(ids, "dtype", None), "kind", None) == "f":
        _refuse_rounded(np.asarray(ids), name)
        ids = np.asarray(ids, dtype=float)
    try:
        index = pd.Index(ids, tupleize_cols=False)
    except NotImplementedError:  # pandas has no index of float16
        return as_ids(np.array(list(ids)), name)
    if isinstance(index, pd.CategoricalIndex | pd.MultiIndex):
        index = pd.Index(index.to_numpy(), tupleize_cols=False)
    if index.hasnans:
        raise ValueError(f"{name} has missing ids; drop those rows first")
    if index.dtype.kind == "f":
        _refuse_rounded(index.to_numpy(), name)
    return index


def number_ids(ids: pd.Index, name: str) -> tuple[Array, pd.Index]:
    """Each id's position among the different ones, and those, in order of first appearance."""
    positions, distinct = ids.factorize()
    _refuse_blanks(distinct, name)
    if distinct.dtype == object:
        merged, distinct = pd.Index(as_keys(distinct, "The id"), tupleize_cols=False).factorize()
        positions = merged[positions]
    return positions, distinct


def find_ids(ids: Data, known: pd.Index, name: str) -> Array:
    """Each id's position in `known`, or UNKNOWN."""
    ids = as_ids(ids, name)
    positions = known.get_indexer(ids)
    if (missed := positions == UNKNOWN).any():
        others = ids[missed]
        _refuse_blanks(others, name)
        if {others.inferred_type, known.inferred_type} not in ({"integer"}, {"string"}):
            positions[missed] = find_keys(others, known, "The id")
    return positions


def look_up(learned: Array, positions: Array, default: float = 0.0) -> Array:
    """learned[positions], with `default` for each UNKNOWN position."""
    found = learned.take(positions, axis=0)
    found[positions == UNKNOWN] = default
    return found


def _refuse_blanks(ids: pd.Index, name: str) -> None:
    if ids.dtype.kind == "O" and any(isinstance(id, str) and not id.strip() for id in ids.tolist()):
        raise ValueError(f"{name} has blank ids; drop those rows first")


def _refuse_rounded(ids: Array, name: str) -> None:
    if ids.dtype.kind == "f" and (np.abs(ids) >= 2.0 ** (np.finfo(ids.dtype).nmant + 1)).any():
        raise ValueError(
            f"{name} has ids too large for {ids.dtype}, so different ones may have been rounded "
            "to one; read them as integers or as text"
        )
