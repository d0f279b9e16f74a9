"""Notebooks for the grader's tests, made by editing the solution of tests/data/quiz.py."""

import csv
import subprocess
import sys
import textwrap
import zipfile
from functools import cache
from pathlib import Path

from autograder.release import notebook_text
from autograder.source import load_source

QUIZ = Path(__file__).parent / "data" / "quiz.py"
FULL = {"q1": 3, "q2": 2, "q3": 1, "q4": 1, "q5": 2}
SIGNATURES = {
    "rms": "rms(x)",
    "centre": "centre(x)",
    "predict": "predict(X_train, y_train, X_test)",
}


@cache
def quiz():
    return load_source(QUIZ)


def paper(scratch=None, **answers):
    """The solved cells, with a scratch cell after the setup and the named answers replaced."""
    cells = list(quiz().solved)
    for name, text in answers.items():
        if name == "written":
            cells[-1] = ("markdown", f"**Your answer to q6**\n\n{text}")
            continue
        start = f"def {name}(" if name in SIGNATURES else f"{name} = "
        index = next(n for n, cell in enumerate(cells) if cell[0] == "code" and start in cell[1])
        body = (
            f"def {SIGNATURES[name]}:\n{textwrap.indent(text, '    ')}"
            if name in SIGNATURES
            else start + text
        )
        cells[index] = ("code", body)
    if scratch:
        cells.insert(5, ("code", scratch))
    return cells


def save(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(notebook_text(cells), encoding="utf-8")
    return path


def save_zip(path, files):
    """`files` maps names to cells, text or bytes."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, notebook_text(content) if isinstance(content, list) else content)
    return path


def command(*arguments):
    return [sys.executable, "-m", "coursekit.cli", *map(str, arguments)]


def coursekit(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)


def grades(folder):
    with (folder / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def grade_here(paths, out, assignment=None, jobs=1):
    """What `coursekit grade` does, in this process."""
    from autograder.classroom.gradebook import Gradebook
    from autograder.classroom.grading import ClassRun
    from autograder.classroom.inbox import find_submissions
    from autograder.classroom.reports import publish
    from autograder.kernel.limits import Limits

    assignment = assignment or quiz().assignment
    run = ClassRun(assignment, Gradebook.create(out, assignment), Limits())
    list(run.run(run.tasks(find_submissions(paths, assignment)[0]), jobs))
    publish(run.book)
    return run
