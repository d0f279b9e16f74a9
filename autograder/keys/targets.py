"""A variable's expected value as locks, one for each part that earns its own share."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from autograder.compare import Comparison, is_table
from autograder.diagnosis import Cause
from autograder.diagnosis.repairs import by_repair
from autograder.locks import lock, opens, shape_of

Target = dict[str, Any]
WHOLE, REST = "", "the other columns"


def parts_of(value: Any, rule: Comparison, given: Sequence[Any], text: str) -> list[str]:
    """A dict's keys, or the columns of a table that come from no `given` table.

    Unless the hand-out's `text` names them all, they may be the answer, and there are no parts.
    """
    if not (isinstance(value, dict) or (is_table(value) and not rule.up_to)):
        return []
    tables = [table for table in given if is_table(table) and is_table(value)]

    def is_from(column: Any, given: Any) -> bool:
        """The same column, or with fewer rows, such as the keys of groups."""
        is_drawn = len(column) < len(given) and column.isin(given).all()
        return is_drawn or rule.same(column, given)

    names = [
        name
        for name in value
        if not any(name in table and is_from(value[name], table[name]) for table in tables)
    ]
    said = (isinstance(n, str) and re.search(rf"(?<!\w){re.escape(n)}(?!\w)", text) for n in names)
    return names if all(said) else []


def target_for(value: Any, rule: Comparison, names: list[str]) -> Target:
    if not names or not all(name in getattr(value, "keys", list)() for name in names):
        made = {"lock": lock(value, rule), "shape": list(value.shape) if is_table(value) else None}
        return {"essential": [WHOLE], "parts": {WHOLE: made}}
    parts = {name: {"lock": lock(value[name], rule)} for name in names}
    target = {"essential": names, "parts": parts, "size": len(value.keys())}
    if len(names) < len(value.keys()):
        parts[REST] = {"lock": lock(_part(target, REST, value), rule)}
    return target


def _part(target: Target, name: str, value: Any) -> Any:
    with suppress(Exception):  # whatever a student's process sent
        if name == REST:
            return {key: value[key] for key in value.keys() if key not in target["essential"]}  # noqa: SIM118
        return value[name] if name else value
    return None


def holds(target: Target, value: Any) -> dict[str, bool]:
    return _verdicts(target, _best_layout(target, value))


def _best_layout(target: Target, value: Any) -> Any:
    """The keys of a table's rows may stand in its index or in its first columns."""
    if not hasattr(value, "iloc") or all(_verdicts(target, value).values()):
        return value
    layouts = [value]
    with suppress(Exception):  # whatever a student's process sent
        if any(value.index.names):
            layouts.append(value.reset_index())
        for count in (1, 2, 3) if is_table(value) and not any(value.index.names) else ():
            keyed = value.set_index(list(value.columns[:count]))
            layouts += [keyed, keyed.squeeze("columns")] * keyed.index.is_unique * _is_keyed(target)
    return next((each for each in layouts if all(_verdicts(target, each).values())), value)


def _is_keyed(target: Target) -> bool:
    """Otherwise an index is ignored, and a column that is too many could hide in it."""
    return '"labelled"' in json.dumps(target)


def _verdicts(target: Target, value: Any) -> dict[str, bool]:
    parts = target["parts"].items()
    verdicts = {name: opens(part["lock"], _part(target, name, value)) for name, part in parts}
    if "size" in target and all(verdicts.values()) and len(value.keys()) > target["size"]:
        verdicts["no other columns or keys"] = False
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


def _size(shape: tuple[int, ...], should: bool = False) -> str:
    if not shape:
        return "should be one value" if should else "is one value"
    has = "should have" if should else "has"
    return f"{has} {shape[0]} values" if len(shape) == 1 else f"{has} shape {shape}"
