"""`coursekit grade` beside `nbgrader autograde`, on the same questions, cases and answers."""

import csv
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path
from time import perf_counter, sleep
from typing import NamedTuple
from unittest import mock

import nbformat
import psutil

from autograder.examiner import Examiner
from autograder.kernel.client import Kernel
from autograder.keys import FunctionKey
from autograder.release import notebook_text
from autograder.source import Source, load_source
from autograder.values import decode
from coursekit.course import SOURCES

SOURCE = Path(__file__).parent / "data" / "five_questions.py"
SHIPPED = "07_rare_classes"
STUB = "raise NotImplementedError  # your code here"


class Cost(NamedTuple):
    wall: float
    cpu: float  # with every child process
    memory_mb: float  # the peak of the command's own process


def cost_of(command: list[str], folder: Path) -> Cost:
    before, started, peak = os.times(), perf_counter(), 0
    with (folder / "log").open("w") as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            sleep(0.05)
    printed = (folder / "log").read_text()
    if process.returncode or "Not contained" in printed:
        sys.exit(f"{' '.join(command)} did not run as measured:\n{printed[-2000:]}")
    return Cost(perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4]), peak / 1024**2)


def answers(source: Source, student: int) -> list[tuple[str, str]]:
    """Student n gets question k wrong when bit k of n is set."""
    cells = list(source.solved)
    for bit, key in enumerate(source.assignment.keys):
        index = next(
            n for n, (_, text) in enumerate(cells) if text.startswith(f"def {key.answer}(")
        )
        if student >> bit & 1:
            cells[index] = ("code", source.assignment.starter[index][1].replace(STUB, "return 0"))
    return cells


def with_coursekit(source: Source, students: int, folder: Path) -> tuple[Cost, dict[str, float]]:
    (folder / "in").mkdir(parents=True)
    for n in range(students):
        (folder / "in" / f"student-{n:03}.ipynb").write_text(notebook_text(answers(source, n)))
    command = [sys.executable, "-m", "coursekit.cli", "grade", str(SOURCE), "in", "--out", "out"]
    return cost_of(command, folder), _scores(folder / "out" / "grades.csv", "student")


def with_nbgrader(
    source: Source, students: int, folder: Path, nbgrader: str
) -> tuple[Cost, dict[str, float]]:
    def save(place: str, notebook: nbformat.NotebookNode) -> None:
        (folder / place / "five").mkdir(parents=True)
        nbformat.write(notebook, folder / place / "five" / "five.ipynb")

    def run(*arguments: str) -> None:
        cost_of([nbgrader, *arguments], folder)

    save("source", _nbgrader_notebook(source))
    (folder / "nbgrader_config.py").write_text("c = get_config()\n")
    run("generate_assignment", "five")
    for n in range(students):
        notebook = nbformat.read(folder / "release" / "five" / "five.ipynb", as_version=4)
        functions = [text for _, text in answers(source, n) if text.startswith("def ")]
        for cell, text in zip(notebook.cells[1::2], functions):
            cell.source = text
        save(f"submitted/student-{n:03}", notebook)
    cost = cost_of([nbgrader, "autograde", "five"], folder)
    run("export")
    return cost, _scores(folder / "grades.csv", "student_id")


def _nbgrader_notebook(source: Source) -> nbformat.NotebookNode:
    def cell(text: str, name: str, **role: object) -> nbformat.NotebookNode:
        settings = {"schema_version": 3, "grade_id": name, "grade": False, "solution": False}
        metadata = {"nbgrader": settings | {"locked": False, "task": False} | role}
        return nbformat.v4.new_code_cell(text, metadata=metadata)

    cells = [nbformat.v4.new_code_cell("import numpy as np")]
    for key in source.assignment.keys:
        assert isinstance(key, FunctionKey)
        tests = []
        for case in key.visible + key.practice + sum(key.groups.values(), []):
            arguments = ", ".join(f"np.array({a.tolist()})" for a in decode(case["call"])[0])
            expected = decode(case["outcome"]["value"])
            expected = expected.tolist() if hasattr(expected, "tolist") else expected
            tests.append(f"assert np.allclose({key.answer}({arguments}), {expected})")
        solution = next(text for _, text in source.solved if text.startswith(f"def {key.answer}("))
        cells.append(cell(solution, key.answer, solution=True))
        cells.append(cell("\n".join(tests), key.name, grade=True, locked=True, points=1))
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _scores(path: Path, student_column: str, column: str = "score") -> dict[str, float]:
    with path.open(newline="") as file:
        return {row[student_column]: float(row[column]) for row in csv.DictReader(file)}


def report(nbgrader: str) -> bool:
    source = load_source(SOURCE)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        theirs, their_scores = with_nbgrader(source, 30, folder / "nbgrader", nbgrader)
        ours, our_scores = with_coursekit(source, 30, folder / "30")
        large, _ = with_coursekit(source, 300, folder / "300")
    print(
        "| Grader | Submissions | Wall, s | CPU, s | Grader's memory, MB |\n|---|---|---|---|---|"
    )
    for name, count, cost in [
        ("nbgrader", 30, theirs),
        ("coursekit", 30, ours),
        ("coursekit", 300, large),
    ]:
        print(f"| {name} | {count} | {cost.wall:.1f} | {cost.cpu:.1f} | {cost.memory_mb:.0f} |")
    cpu, wall = theirs.cpu / ours.cpu, theirs.wall / ours.wall
    print(f"\nThe marks are {'the same' if our_scores == their_scores else 'DIFFERENT'}.")
    print(f"CPU: {cpu:.1f}× less (target 6). Wall time: {wall:.1f}× less (target 12).")
    return shipped_assignment() and our_scores == their_scores and cpu >= 6 and wall >= 12


def shipped_assignment(students: int = 20) -> bool:
    """What a solved copy of a real assignment costs, and where the time goes."""
    source = load_source(SOURCES / f"{SHIPPED}.py")
    costs = []
    with tempfile.TemporaryDirectory() as temporary:
        for count in (2, 2 + students):  # the difference leaves out the command's start-up
            folder = Path(temporary, str(count))
            (folder / "in").mkdir(parents=True)
            for n in range(count):
                (folder / "in" / f"student-{n:02}.ipynb").write_text(notebook_text(source.solved))
            command = [
                sys.executable,
                "-m",
                "coursekit.cli",
                "grade",
                SHIPPED,
                "in",
                "--out",
                "out",
            ]
            costs.append(cost_of(command, folder))
        scores = set(_scores(folder / "out" / "grades.csv", "student", "auto_score").values())
    wall, cpu = ((costs[1][n] - costs[0][n]) / students for n in (0, 1))
    print(f"\n{SHIPPED}: {cpu:.2f} s of CPU and {wall:.2f} s of wall time for each submission,")
    print(f"after {costs[0].cpu - 2 * cpu:.1f} s of CPU to start.\n")
    print("| Step | ms | Share |\n|---|---|---|")
    steps = _time_by_step(source)
    for step, seconds in steps.most_common():
        print(f"| {step} | {1000 * seconds:.0f} | {seconds / steps.total():.0%} |")
    return scores == {sum(key.points for key in source.assignment.automatic)}


def _time_by_step(source: Source, runs: int = 5) -> Counter:
    """Wall time for one submission at a time, by what its kernel was asked."""
    names = {}
    for key in source.assignment.automatic:
        is_challenge = key.kind == "challenge"
        opened, secret = key.open_request(), key.secret_request()
        names[str(opened)] = "The challenge, on practice data" if is_challenge else "Released cases"
        names[str(secret)] = "The challenge, on grading data" if is_challenge else "Hidden cases"
    asked, ask = [], Kernel.ask

    def timed(kernel: Kernel, request: dict, *more: object) -> dict:
        started = perf_counter()
        reply = ask(kernel, request, *more)
        asked.append((request, perf_counter() - started))
        return reply

    with Examiner(source.assignment) as examiner:
        examiner.examine(source.solved)
        with mock.patch.object(Kernel, "ask", timed):
            started = perf_counter()
            for _ in range(runs):
                examiner.examine(source.solved)
            whole = perf_counter() - started
    steps: Counter = Counter()
    for request, seconds in asked:
        other = "Forks at the checks" if "fork" in request else "The notebook's own cells"
        steps[names.get(str(request), other)] += seconds / runs
    steps["Starting and ending the kernel, and marking"] = whole / runs - steps.total()
    return steps
