"""A variable's expected value as locks, one for each part that earns its own share."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from autograder.compare import Comparison, is_table
from autograder.diagnosis import Cause
from autograder.locks import lock, opens, shape_of

Target = dict[str, Any]
WHOLE, REST = "", "the other columns"


def target_for(value: Any, rule: Comparison, given: Sequence[Any]) -> Target:
    """A dict is marked by key, and a table by column. Columns of `given` tables earn no more."""
    names: list[Any] = []
    if isinstance(value, dict) or (is_table(value) and not rule.up_to):
        tables = [table for table in given if is_table(table) and is_table(value)]
        names = [
            name
            for name in value.keys()  # noqa: SIM118
            if not any(name in table and rule.same(value[name], table[name]) for table in tables)
        ]
    # Keys that are not text are more likely the answer itself, as in a table of counts.
    if not names or not all(isinstance(name, str) for name in names):
        made = {"lock": lock(value, rule), "shape": list(value.shape) if is_table(value) else None}
        return {"essential": [WHOLE], "parts": {WHOLE: made}}
    parts = {name: {"lock": lock(value[name], rule)} for name in names}
    target = {"essential": names, "parts": parts, "size": len(value.keys())}
    if len(names) < len(value.keys()):
        parts[REST] = {"lock": lock(value.drop(columns=names), rule)}
    return target


def _part(target: Target, name: str, value: Any) -> Any:
    with suppress(Exception):  # whatever a student's process sent
        if name == REST:
            return {key: value[key] for key in value.keys() if key not in target["essential"]}  # noqa: SIM118
        return value[name] if name else value
    return None


def holds(target: Target, value: Any) -> dict[str, bool]:
    parts = target["parts"].items()
    verdicts = {name: opens(part["lock"], _part(target, name, value)) for name, part in parts}
    if "size" in target and all(verdicts.values()) and len(value.keys()) > target["size"]:
        verdicts["nothing more"] = False
    return verdicts


def fault_in(target: Target, value: Any) -> Cause | None:
    """What is wrong with the first part that fails, as far as locks can tell."""
    name = next((name for name, verdict in holds(target, value).items() if not verdict), WHOLE)
    if name not in target["parts"]:
        return Cause("extra parts", "It has columns or keys that the question does not ask for.")
    part, found = target["parts"][name], _part(target, name, value)
    subject = f"`{name}`" if name not in (WHOLE, REST) else "It"
    if found is None:
        return (
            Cause("missing part", f"{subject} is missing.") if name in target["essential"] else None
        )
    if cause := by_repair(found, partial(opens, part["lock"])):
        return Cause(cause.name, f"In `{name}`: {cause.text}") if subject != "It" else cause
    with suppress(Exception):  # it may have no shape
        wanted = tuple(part["shape"]) if part.get("shape") else shape_of(part["lock"])
        if wanted is not None and np.shape(found) != wanted:
            return Cause(
                "wrong shape", f"{subject} {_size(np.shape(found))}, and {_size(wanted, True)}."
            )
    return None


def by_repair(value: Any, is_right: Any) -> Cause | None:  # TEMPORARY
    return None


def _size(shape: tuple[int, ...], should: bool = False) -> str:
    if not shape:
        return "should be one value" if should else "is one value"
    has = "should have" if should else "has"
    return f"{has} {shape[0]} values" if len(shape) == 1 else f"{has} shape {shape}"


def is_informative(value: Any) -> bool:
    """Whether it holds a number at all. From NaN, any rule would give NaN."""
    with suppress(TypeError, ValueError):
        return bool(np.isfinite(np.asarray(value, dtype=float)).any())
    return value is not None
