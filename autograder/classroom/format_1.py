"""Migrate a results folder in format 1 to records. It is done on reading, so the old files are
never touched, and there is no half-migrated state."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autograder.classroom.companions import code_stamp
from autograder.classroom.lms import ANONYMOUS, system_of
from autograder.storage import digest, read_record

PREFIX = "format-1"
Record = dict[str, Any]


def settings(folder: Path) -> list[Record]:
    outline, late = folder / "assignment.json", folder / "late.json"
    found = []
    if old := read_record(outline):
        found.append(_record("assignment", outline, old | {"version": ""}))
    if old := read_record(late):
        found.append(_record("times", late, {"submitted": old.pop("submitted"), "sheet": PREFIX}))
        found.append(_record("late", late, old))
    return found


def listing(folder: Path) -> dict[str, str]:
    """For each student, a name that changes when their files do."""

    def version(name: str) -> str:
        paths = [folder / "results" / name, folder / "marks" / name]
        return PREFIX + digest([path.stat().st_mtime_ns for path in paths if path.exists()])

    return {path.stem: version(path.name) for path in (folder / "results").glob("*.json")}


def records(folder: Path, stem: str) -> list[Record]:
    path, marks = folder / "results" / f"{stem}.json", folder / "marks" / f"{stem}.json"
    old = read_record(path)
    student, content = old["student"], digest(old["cells"], old["status"])
    system, count = system_of(old["file"])
    attempt = {key: old[key] for key in ("student", "name", "file", "submitted", "late", "notes")}
    attempt["name"] = old["name"] or ANONYMOUS * (system == "canvas")
    attempt |= {"system": system, "count": count, "modified": "", "alone": False, "zipped": True}
    attempt |= {
        "content": content,
        "text": content,
        "cells": old["cells"],
        "notebook": "",
        "companions": {},
    }
    # A notebook that was read and then could not be run is tried again.
    attempt |= {"status": "graded", "notes": []} if _failed_in_running(old) else {}
    result = {key: old[key] for key in ("student", "status", "work")}
    result |= {"content": content, "version": "", "code": code_stamp(old["cells"], {})}
    result |= {"notes": old["notes"] if _failed_in_running(old) else []}
    if "examination" in old:
        result["examination"] = old["examination"]
    found = [
        _record("attempt", path, {"status": old["status"]} | attempt),
        _record("result", path, result),
    ]
    questions = {
        each["name"]: each for each in read_record(folder / "assignment.json")["questions"]
    }
    for name, mark in read_record(marks).get("questions", {}).items():
        if name in questions:
            found.append(_record("mark", marks, _mark(student, questions[name], mark)))
    return found


def _failed_in_running(old: Record) -> bool:
    return bool(old["cells"]) and old["status"] != "graded"


def _mark(student: str, question: Record, old: Record) -> Record:
    rubric = question["rubric"]
    ticked = [line for line in old["rubric"] if line in rubric]
    adds_up = ticked and abs(sum(rubric[line] for line in ticked) - old["score"]) < 1e-9
    return {
        "student": student,
        "question": question["name"],
        "typed": None if adds_up else old["score"],
        "ticked": ticked,
        "rubric": rubric,
        "points": question["points"],
        "comment": old["comment"],
        "reason": "",
        "answer": old["answer"],
        "stamp": None,  # only the text is known
        "replaces": [],
    }


def _record(kind: str, path: Path, content: Record) -> Record:
    """Its id sorts before every later record's, and is the same on every machine."""
    at = datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat()
    return content | {"id": f"0-{kind}-{digest(content)[:8]}", "kind": kind, "by": "", "at": at}
