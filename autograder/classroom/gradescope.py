"""Grade one submission inside Gradescope: `python -m autograder.classroom.gradescope ROOT`."""

import json
import sys
from pathlib import Path
from typing import Any

from autograder.assignment import Assignment
from autograder.classroom.entries import list_entries
from autograder.classroom.inbox import Submission, choose_work
from autograder.classroom.lms import Origin
from autograder.examiner import Examination, Examiner
from autograder.kernel.limits import Limits
from autograder.storage import write_atomically
from autograder.submission import Unreadable

KEY_FILE = "assignment.key"


def grade(root: Path, limits: Limits) -> dict[str, Any]:
    """The content of results.json. What cannot be graded gets a reason and no score."""
    key_path = root / "source" / KEY_FILE
    assignment = Assignment.load(key_path)
    entries = list_entries(root / "submission")
    try:
        if not entries:
            raise Unreadable("no_notebook", "there is no file")
        work = choose_work(Submission("", dict.fromkeys(entries, Origin(""))), assignment)
        if work.status != "graded":
            raise Unreadable(work.status, work.notes[0])
        with Examiner(
            assignment, limits, [root / "results", root / "submission", key_path]
        ) as examiner:
            examination = examiner.examine(work.cells)
    except Unreadable as fault:
        return {
            "output": f"Not graded: {fault}. Hand in the notebook again.",
            "output_format": "text",
            "tests": [],
        }
    for risk in sorted(examiner.launcher.unprotected):
        print(f"Not contained: {risk}")  # Gradescope shows this to staff only
    notes = work.notes + [f"Cell {cell}: {problem}" for cell, problem in examination.problems]
    return {
        "score": round(sum(mark.score for mark in examination.marks.values()), 2),
        "output": "\n".join(notes),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": _tests(assignment, examination),
    }


def _tests(assignment: Assignment, examination: Examination) -> list[dict[str, Any]]:
    return [
        {
            "name": f"{key.name}. {key.title}",
            "score": mark.score,
            "max_score": key.points,
            "status": "passed" if mark.status == "solved" else "failed",
            "output": "\n".join(
                [mark.message, *(f"{label}: {text}" for label, text in mark.details)]
            ),
            "output_format": "text",
            # Shown at once, a score on the grading rows could be climbed by handing in again.
            "visibility": "after_due_date" if key.kind == "challenge" else "visible",
        }
        for key, mark in zip(assignment.automatic, examination.marks.values())
    ]


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    results = grade(folder, Limits(seconds=float(sys.argv[2])))
    write_atomically(folder / "results" / "results.json", json.dumps(results, indent=1))
