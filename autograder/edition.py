"""A hand-out records what its answers depend on, so that it is marked against the same."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.assignment import Assignment, Cell
from autograder.keys import Key
from autograder.storage import digest
from autograder.submission import started_assignments

LEAD = "# edition "
DATA = "raw_data"


def _stamps(key: Key) -> list[str]:
    parts = key.edition()
    return [digest(part)[: 3 if len(parts) > 1 else 5] for part in parts]


def _data_stamp(tables: Mapping[str, str]) -> str:
    return digest(sorted(tables.items()))[:5]


def tag_in(record: str) -> str:
    return "".join(re.findall(r"\bterm=(\w+)", record)[:1])


def edition_file(folder: Path, name: str, tag: str) -> Path:
    """Where an edition's checks go in a folder whose NAME.checks is another's."""
    return folder / f"{name}.{tag or 'public'}.checks"


def checks_file(folder: Path, name: str, tag: str) -> Path:
    own = edition_file(folder, name, tag)
    return own if own.exists() else folder / f"{name}.checks"


def edition_comment(keys: Sequence[Key], tag: str, tables: Mapping[str, str]) -> str:
    """For the setup cell. Editors and hosts keep a cell's text, but not always its metadata."""
    stamps = " ".join(f"{key.name}:{'.'.join(_stamps(key))}" for key in keys if key.answer)
    stamps = f"{DATA}:{_data_stamp(tables)} {stamps}" if tables else stamps
    stamps = f"term={tag} {stamps}" if tag else stamps
    return textwrap.fill(stamps, 88, initial_indent=LEAD, subsequent_indent=LEAD)


def changed_questions(cells: Sequence[Cell], assignment: Assignment) -> dict[str, str] | None:
    """How each question differs from what this notebook was given. None if it has no record."""
    lines = [line for kind, text in cells if kind == "code" for line in text.splitlines()]
    record = " ".join(line for line in lines if line.startswith(LEAD))
    given = {name: stamps.split(".") for name, stamps in re.findall(r"(\w+):([0-9a-f.]+)", record)}
    tag, tables = tag_in(record), assignment.tables
    if tag != assignment.edition and (given or started_assignments(cells)):
        # The released cases of the other kinds are the same in every edition.
        whose = "another term's" if assignment.edition else "a term's own"
        how = f"was handed out in {whose if tag else 'the public'} edition"
        drawn = [key.name for key in assignment.automatic if key.is_drawn or tables]
        if drawn:
            return {name: f"{name} {how}" for name in drawn}
    if not given:
        return None
    if tables and DATA in given and given[DATA] != [_data_stamp(tables)]:
        return {
            k.name: f"{k.name} was handed out with other raw data" for k in assignment.automatic
        }
    changes = {}
    for key in assignment.automatic:
        then, now = given.get(key.name), _stamps(key)
        if then is None:
            if not any(key.answer in line for line in lines):
                changes[key.name] = f"{key.name} was not in the hand-out"
            continue
        # An option's wording may be mended, but the letters must still mean the same.
        kept = {n for n, (old, new) in enumerate(zip(then, now)) if old == new}
        moved = any(old in now for n, old in enumerate(then) if n not in kept)
        renamed_too = not key.changed and any(key.answer in line for line in lines)
        if now and (moved or not kept) and not renamed_too:
            how = key.changed or f"was handed out under another name than `{key.answer}`"
            changes[key.name] = f"{key.name} {how}"
    return changes
