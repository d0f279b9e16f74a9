"""A lock tells whether a value is the expected one, without holding that value.

Numbers are put on a scale on which the tolerance is 1, and cut into bins of width 2 that are
shifted so that each expected number is in the middle of its own. The lock keeps the shifts and one
digest of all the bins. It accepts what `Comparison` does, to within 1% of the tolerance.
"""

import base64
from dataclasses import replace
from hashlib import sha256, shake_256
from numbers import Number
from typing import Any

import numpy as np

from autograder.compare import Comparison, has_labels, is_table
from autograder.storage import digest

Lock = dict[str, Any]
SHIFTS = 256  # to a bin, so that each takes a byte


def masked(text: bytes, word: str) -> bytes:
    """Its own inverse. It stops a glance, and no more."""
    stream = shake_256(word.encode()).digest(len(text))
    return (np.frombuffer(text, np.uint8) ^ np.frombuffer(stream, np.uint8)).tobytes()


def lock(value: Any, rule: Comparison) -> Lock:
    if isinstance(value, set):
        rule = replace(rule, up_to="order")
    if rule.up_to:
        whole = lock(_canonical(value, rule.up_to), replace(rule, up_to=None))
        return {"up to": rule.up_to, "lock": whole}
    if isinstance(value, dict) or is_table(value):
        names = sorted(value.keys(), key=str)
        return {"names": _names(names), "items": [lock(value[name], rule) for name in names]}
    if has_labels(value):
        # As in `Comparison`: keys that are neither text nor in order may be a ranking.
        ranked = value.index.inferred_type != "string" and not value.index.is_monotonic_increasing
        ranked = ranked and value.name not in ("count", "proportion")  # from `value_counts`
        labelled = lock(_with_labels(value, ranked), rule)
        return {"ranked": ranked, "labelled": labelled, "lock": lock(value.to_numpy(), rule)}
    if (array := _array(value)) is None:
        return {"items": [lock(item, rule) for item in value]}
    made: Lock = {"shape": list(array.shape)}
    if array.dtype.kind == "f":
        is_whole = np.asarray(value).dtype.kind in "biu" and rule.atol < 0.5
        made |= {"rtol": 0, "atol": 1e-6} if is_whole else {"rtol": rule.rtol, "atol": rule.atol}
        if not is_whole:  # the shifts of a few distinct values would tell them apart
            scaled = np.nan_to_num(_scaled(array, made), posinf=0, neginf=0)
            shifts = np.floor(scaled / 2 % 1 * SHIFTS) % SHIFTS
            made["shifts"] = base64.b64encode(shifts.astype(np.uint8).tobytes()).decode()
    return made | {"digest": _digest(array, made)}


def opens(made: Lock, value: Any) -> bool:
    try:
        return _opens(made, value)
    except Exception:  # whatever a student's process sent
        return False


def _opens(made: Lock, value: Any) -> bool:
    if "up to" in made:
        return _opens(made["lock"], _canonical(value, made["up to"]))
    if "labelled" in made:
        if isinstance(value, dict) or has_labels(value):
            return _opens(made["labelled"], _with_labels(value, made["ranked"]))
        return _opens(made["lock"], value)
    if "names" in made:
        names = sorted(value.keys(), key=str)
        return _names(names) == made["names"] and all(
            _opens(item, value[name]) for item, name in zip(made["items"], names)
        )
    if "items" in made:
        return all(_opens(*pair) for pair in zip(made["items"], value, strict=True))
    array, shape = _array(value), tuple(made["shape"])
    if array is None or array.shape[: len(shape)] != shape or array.size != np.prod(shape):
        return False
    return _digest(array.reshape(shape), made) == made["digest"]


def shape_of(made: Lock) -> tuple[int, ...] | None:
    """Of the array or table that it locks."""
    if "lock" in made:
        return shape_of(made["lock"])
    return tuple(made["shape"]) if "shape" in made else None


def _names(names: list[Any]) -> str:
    return digest([_text(name) for name in names])


def _text(item: Any) -> str:
    if isinstance(item, Number | np.bool_):
        return f"{float(item) + 0.0:.9g}"  # type: ignore[arg-type]
    if isinstance(item, tuple):
        return repr([_text(part) for part in item])
    return "nan" if item is None else repr(str(item))


def _with_labels(value: Any, ranked: bool) -> dict[str, list[Any]]:
    pairs = [(_text(label), item) for label, item in value.items()]
    pairs = pairs if ranked else sorted(pairs, key=lambda pair: pair[0])
    return {"labels": [label for label, _ in pairs], "values": [item for _, item in pairs]}


def _array(value: Any) -> np.ndarray | None:
    """As floats or as text. None for a list of things that are unlike."""
    value = value.toarray() if hasattr(value, "tocsr") else value
    if isinstance(value, list | tuple):
        if any(isinstance(item, dict | set) or hasattr(item, "iloc") for item in value):
            return None
        try:
            np.shape(value)
        except ValueError:
            return None
        value = np.array(value, dtype=object)
    array = np.asarray(value)
    if array.dtype.kind in "mM":
        return array.astype(f"{array.dtype.kind}8[us]").astype(str)
    if array.dtype.kind in "biuf" or all(isinstance(x, Number | np.bool_) for x in array.flat):
        return array.astype(float)
    if any(isinstance(item, Number) and item == item for item in array.flat):
        return None  # numbers among text keep their tolerance
    return np.array([_text(item) for item in array.flat], dtype=str).reshape(array.shape)


def _scaled(array: np.ndarray, made: Lock) -> np.ndarray:
    """u(x), whose slope is 1 / (atol + rtol |x|)."""
    rtol, atol = made["rtol"], max(made["atol"], 1e-150)
    with np.errstate(all="ignore"):
        return np.sign(array) * np.log1p(rtol * abs(array) / atol) / rtol if rtol else array / atol


def _digest(array: np.ndarray, made: Lock) -> str:
    if array.dtype.kind != "f":
        return digest(array.ravel().tolist())
    shifts: Any = 0
    if "shifts" in made:
        bytes_ = np.frombuffer(base64.b64decode(made["shifts"]), np.uint8)
        shifts = (bytes_.reshape(array.shape) + 0.5) / SHIFTS
    bins = np.round(_scaled(array, made) / 2 - shifts) + 0.0  # so that -0 is 0
    return sha256(np.where(np.isnan(bins), 0.5, bins).astype("<f8").tobytes()).hexdigest()[:20]


def _canonical(value: Any, up_to: str) -> Any:
    """One form for all the values that are the same up to this freedom."""
    if up_to == "order":
        return _in_order(value)
    array = np.asarray(value)
    if up_to == "relabelling":
        first: dict[Any, int] = {}
        return [first.setdefault(label, len(first)) for label in array.tolist()]
    rows = {"sign": array.reshape(1, -1), "row signs": array}.get(up_to, array.T)
    signs = np.where(rows @ np.cos(np.arange(rows.shape[1])) < 0, -1, 1)  # no data is normal to it
    return rows * signs[:, None]


def _in_order(value: Any) -> Any:
    def rank(item: Any) -> Any:
        if isinstance(item, list | tuple | np.ndarray):
            return 3, [rank(part) for part in item]
        if isinstance(item, Number | np.bool_) and item == item:
            return 1, float(np.float32(round(float(item), 10)))  # type: ignore[arg-type]
        return 2, _text(item)

    if has_labels(value):
        return value.sort_index()
    if is_table(value):
        rows = value[sorted(value, key=str)].to_numpy(object)
        order = sorted(range(len(rows)), key=lambda n: rank(rows[n]))
        return value.iloc[order].reset_index(drop=True)
    return sorted(value, key=rank)
