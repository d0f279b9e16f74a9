"""A term with something of each kind that a site must show or keep back."""

import subprocess
import sys
from pathlib import Path

QUIZ = (Path(__file__).parent / "data" / "quiz.py").read_text("utf-8")
OWN_QUIZ = QUIZ.replace("# BEGIN SOLUTION\n", "# BEGIN SOLUTION\n    # wombat\n")
OWN_QUIZ = OWN_QUIZ.replace("# Why is the", "# ![A box](a%20box.svg) Why is the")
OWN_QUIZ += 'FILES = ["a box.svg"]\n'
TITLE = "Data & <b>decisions</b>: $5 *or* $6"
SECRET = "5f0c1d7e9b3a48c6a2e4d8f0b1c3e5a7"
ROSTER = "student,name,email\nstudent-01,Ottoline Quarrender,oq71@example.edu\nstudent-7341,,\n"
SETTINGS = f"""\
title = "{TITLE}"
timezone = "Asia/Tokyo"

[lessons.07_rare_classes]
opens = "2020-02-10"
[lessons.16_reinforcement_learning]
opens = "2099-04-20 09:00"

[assignments.07_rare_classes]
[assignments.16_reinforcement_learning]
[assignments.project_3_biopsies]
opens = "2020-02-17 00:30 UTC"
due = "2099-02-24"
extensions = {{ "student-7341" = "2099-11-23 17:43" }}
[assignments.project_4_sales_calls]
opens = "2099-03-02 09:00"
due = "2099-03-09 18:00"
[assignments.project_5_campaigns]
[assignments.midterm]
[assignments.quiz]
opens = "2020-03-01 09:00"
[assignments.surprise]
"""


def write_term(folder, settings=SETTINGS):
    (folder / "sources").mkdir(parents=True)
    files = {
        "course.toml": settings,
        "roster.csv": ROSTER,
        "secret": SECRET,
        "sources/quiz.py": OWN_QUIZ,
        "sources/a box.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
        "sources/surprise.py": QUIZ.replace(
            "A quiz for testing the grader", "Zeppelins on a leash"
        ),
    }
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def coursekit(*arguments, folder):
    command = [sys.executable, "-m", "coursekit.cli", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr
