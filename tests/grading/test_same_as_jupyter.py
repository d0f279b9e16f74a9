"""`check` in a real ipykernel, nbval and `grade` agree on generated notebooks.

SAME_AS_JUPYTER=0:500 runs those seeds in place of the quick sample.
"""

import os
import re
import shutil
import subprocess
import sys

import nbformat
from habits import QUESTIONS, generate
from jupyter_client.manager import start_new_kernel
from papers import coursekit, grades

from autograder.source import load_source

SEEDS = range(*map(int, os.environ.get("SAME_AS_JUPYTER", "0:10").split(":")))
POINTS = {"q1": 3, "q2": 1, "q3": 1, "q4": 2}
# A probe leaves the random streams as it found them.
PROBE = (
    "import numpy.random as _a, random as _b\n_kept = _a.get_state(), _b.getstate()\n"
    "{}\n_a.set_state(_kept[0])\n_b.setstate(_kept[1])"
)


def run_all(paper, folder):
    """Run each cell in a real kernel. Returns the notebook as saved, and what the student earned."""
    environment = {name: value for name, value in os.environ.items() if name != "AUTOGRADER_SILENT"}
    manager, client = start_new_kernel(cwd=folder, env=environment, stderr=subprocess.DEVNULL)
    notebook, cards = nbformat.v4.new_notebook(), {question: [] for question in QUESTIONS}
    try:
        for cell in paper.cells:
            messages = []
            client.execute_interactive(
                PROBE.format(cell.text) if cell.probe else cell.text,
                store_history=not cell.probe,
                stop_on_error=False,
                output_hook=messages.append,
                timeout=120,
            )
            kinds = ("stream", "display_data", "execute_result", "error")
            outputs = [nbformat.v4.output_from_msg(m) for m in messages if m["msg_type"] in kinds]
            if not cell.probe:
                notebook.cells.append(nbformat.v4.new_code_cell(cell.text, outputs=outputs))
            for text in (output.get("data", {}).get("text/plain", "") for output in outputs):
                if card := re.match(r"(q\d): (solved|partial|wrong)\.", text):
                    share = {"solved": 1, "partial": 0.5, "wrong": 0}[card[2]]
                    cards[card[1]].append((cell.probe, share * POINTS[card[1]]))
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    return notebook, {question: earned(cards[question]) for question in QUESTIONS}


def earned(cards):
    """The last card that the student saw, or a better one for what they wrote below it."""
    seen = [score for is_probe, score in cards if not is_probe]
    below = [score for is_probe, score in cards[-1:] if is_probe]
    return max(seen[-1:] + below, default=0)


def test_check_nbval_and_grade_agree(tmp_path):
    coursekit("new", "hw", cwd=tmp_path)
    assert coursekit("release", "hw.py", "--out", "handout", cwd=tmp_path).returncode == 0
    starter = load_source(tmp_path / "hw.py").assignment.starter
    (setup,) = [text for _, text in starter if "start(" in text]
    in_jupyter, habits = {}, {}
    for seed in SEEDS:
        student, paper = f"student-{seed:03}", generate(seed, setup)
        for place in ("home", "in"):
            folder = shutil.copytree(tmp_path / "handout", tmp_path / place / student)
            for name, text in paper.files.items():
                (folder / name).write_text(text)
        notebook, in_jupyter[student] = run_all(paper, tmp_path / "home" / student)
        for cell in notebook.cells if seed % 2 else []:  # half hand in no outputs
            cell.outputs = []
        nbformat.write(notebook, folder / "hw.ipynb")
        habits[student] = paper.habits

    done = coursekit("grade", "hw.py", "in", "--out", "out", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    graded = {
        student: {question: row[question] and float(row[question]) for question in QUESTIONS}
        for student, row in grades(tmp_path / "out").items()
    }
    for marks in graded.values():  # hidden groups may earn part of a function that `check` fails
        marks["q1"] = marks["q1"] and 3 * (marks["q1"] == 3)
    options = [
        "--nbval-lax",
        "--nbval-current-env",
        "-p",
        "no:cacheprovider",
        "-k",
        " or ".join(QUESTIONS),
    ]
    printed = subprocess.run(
        [sys.executable, "-m", "pytest", *options, "--tb=no", "--ignore-glob=*.py"],
        cwd=tmp_path / "in",
        capture_output=True,
        text=True,
    ).stdout
    under_nbval = {
        student: {q: float(score) for q, score in re.findall(r"^(q\d)\..* (\S+) / \d", table, re.M)}
        for student, table in re.findall(r"score: (student-\d+)(.*?)Total", printed, re.DOTALL)
    }
    disagreements = [
        f"{student}: check {marks}, grade {graded.get(student)}, nbval {under_nbval.get(student)}; {habits[student]}"
        for student, marks in in_jupyter.items()
        if not marks == graded.get(student) == under_nbval.get(student)
    ]
    assert not disagreements, "\n".join([*disagreements, printed[-2000:]])
    scores = [score for marks in in_jupyter.values() for score in marks.values()]
    print(f"{len(SEEDS)} notebooks; {scores.count(0)} of {len(scores)} answers earn nothing")
    assert 0 < scores.count(0) < len(scores)
