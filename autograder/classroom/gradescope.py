"""Grade one submission inside Gradescope: `python -m autograder.classroom.gradescope ROOT`.

Gradescope keeps nothing of a run that it kills but results.json, so that is written as marks come.
"""

import json
import os
import signal
import sys
from pathlib import Path
from typing import Any

from autograder.assignment import Assignment
from autograder.cards import reasons
from autograder.classroom.entries import list_entries
from autograder.classroom.inbox import Submission, choose_work
from autograder.classroom.lms import Origin
from autograder.examiner import Examiner
from autograder.kernel.sandbox import NOBODY
from autograder.keys import Key, Mark
from autograder.storage import write_atomically
from autograder.submission import Unreadable, read_notebook

PASSING = ("solved", "recorded")
KEY_FILE = "assignment.key"
UNFINISHED = "Grading was stopped before it reached this question."


class OutOfTime(BaseException):
    pass


class Results:
    def __init__(self, path: Path, assignment: Assignment) -> None:
        self.path, self.keys = path, assignment.automatic
        self.sealed = {key.name for key in self.keys if assignment.is_sealed(key)}
        if assignment.blind:  # a milestone's hidden properties may know what was planted
            self.sealed |= {key.name for key in self.keys if getattr(key, "hidden", None)}
        self.is_exam = assignment.sealed
        self.marks = {
            key.name: Mark(key.name, "stopped", 0, "", held=UNFINISHED) for key in self.keys
        }
        self.notes: list[str] = []

    def add(self, mark: Mark) -> None:
        self.marks[mark.question] = mark
        self.write()

    def write(self) -> None:
        # Only a lost mark is held, so naming a sealed one would be a verdict.
        held = ", ".join(n for n, mark in self.marks.items() if mark.held and n not in self.sealed)
        notice = (
            f"Held for a person, and not in this score: {held}. "
            "Mend the cause and hand in again, or ask for a regrade."
        )
        self._save(
            score=round(sum(mark.score for mark in self.marks.values() if not mark.held), 2),
            output="\n".join([notice] * bool(held) + self.notes),
            tests=[_test(key, self.marks[key.name], key.name in self.sealed) for key in self.keys],
            **({"leaderboard": board} if (board := self._leaderboard()) else {}),
        )

    def _leaderboard(self) -> list[dict[str, Any]]:
        """Gradescope shows it at once, so it has practice scores only."""
        return [
            {
                "name": f"{name}: practice {ranking['metric']}",
                "value": float(f"{ranking['practice']:.4g}"),
                "order": "asc" if ranking["lower_is_better"] else "desc",
            }
            for name, mark in self.marks.items()
            if (ranking := mark.ranking).get("practice") is not None and not self.is_exam
        ]

    def refuse(self, reason: str) -> None:
        self._save(output=f"Not graded: {reason}. Hand in the notebook again.", tests=[])

    def _save(self, **results: Any) -> None:
        results |= {"output_format": "text", "stdout_visibility": "hidden"}
        write_atomically(self.path, json.dumps(results, indent=1))


def _test(key: Key, mark: Mark, is_sealed: bool) -> dict[str, Any]:
    lines = [f"{mark.message} {mark.credit}".strip(), *reasons(mark)]
    # Shown at once, a score on the grading rows could be climbed by handing in again.
    visibility = "after_due_date" if key.is_scored else "visible"
    return {
        "name": f"{key.name}. {key.title}",
        **({} if mark.held else {"score": mark.score}),
        "max_score": key.points,
        "status": "passed" if mark.status in PASSING and not mark.held else "failed",
        "output": "\n".join([f"Held for a person. {mark.held}"] * bool(mark.held) + lines).strip(),
        "output_format": "text",
        "visibility": "after_published" if is_sealed else visibility,
    }


def grade(root: Path, seconds: int) -> None:
    assignment = Assignment.load(root / "source" / KEY_FILE)
    results = Results(root / "results" / "results.json", assignment)
    results.write()
    private = [
        root / "source",
        root / "results",
        root / "submission",
        root / "submission_metadata.json",
    ]
    as_root = os.geteuid() == 0
    # Gradescope may lack Landlock, so give these an owner that no kernel runs as.
    for path in filter(Path.exists, private if as_root else []):
        os.chown(path, NOBODY - 1, NOBODY - 1)
        path.chmod(0o700)

    def give_up(*signal: Any) -> None:
        raise OutOfTime

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(seconds)
    examiner = Examiner(assignment, private=private, as_nobody=as_root)
    try:
        with examiner:
            if not (entries := list_entries(root / "submission")):
                raise Unreadable("no_notebook", "there is no file")
            work = choose_work(Submission("", dict.fromkeys(entries, Origin(""))), assignment)
            if work.status != "graded":
                raise Unreadable(work.status, work.notes[0])
            examination = examiner.examine(read_notebook(work.data), work.companions, results.add)
            signal.alarm(0)
        results.notes = work.notes + [f"Cell {n}: {text}" for n, text in examination.problems]
        results.write()
    except OutOfTime:
        results.notes = [f"The notebook was still running after {seconds} seconds."]
        results.write()
    except Unreadable as fault:
        signal.alarm(0)
        results.refuse(str(fault))
    for risk in sorted(examiner.launcher.unprotected):
        print(f"Not contained: {risk}")  # Gradescope shows this to staff only


if __name__ == "__main__":
    grade(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
