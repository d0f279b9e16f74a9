"""How a term's commands grow from 200 to 2,000 students, and how soon the desk opens an answer."""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import zipfile
from importlib import resources
from pathlib import Path

from autograder.classroom.gradebook import Gradebook
from autograder.release import notebook_text
from autograder.source import load_source
from benchmarks.grading import Cost, cost_of

SIZES, DESK_SIZE = (200, 2000), 500
COURSE = """timezone = "UTC"
system = "canvas"
[late]
percent_per_day = 10
slip_days = 2
[assignments.hw]
edition = "public"
due = "2026-01-31"
"""
COMMAND = [sys.executable, "-m", "coursekit.cli"]
# From the key press to the next answer being drawn, in the page's own clock.
SAVE_AND_OPEN = """async () => {
    const start = performance.now(), name = document.getElementById("name").textContent;
    for (const key of ["1", "Enter"])
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    do await new Promise(requestAnimationFrame);
    while (document.getElementById("name").textContent === name);
    return performance.now() - start;
}"""


def make_term(folder: Path, students: int) -> None:
    """The template of `coursekit new`, solved, with a written answer of 150 simulated words."""
    rng = random.Random(0)
    (folder / "sheets").mkdir(parents=True)
    rows = [f"Student {n},{1000 + n},student-{n:04},\n" for n in range(students)]
    (folder / "sheets" / "hw.csv").write_text("Student,ID,SIS User ID,hw (7)\n" + "".join(rows))
    cost_of([*COMMAND, "term", "new", ".", "--roster", "sheets/hw.csv"], folder)
    (folder / "course.toml").write_text(COURSE)
    template = resources.files("autograder") / "templates" / "new_source.txt"
    (folder / "sources" / "hw.py").write_bytes(template.read_bytes())
    *cells, (_, answer) = load_source(folder / "sources" / "hw.py").solved
    with zipfile.ZipFile(folder / "downloads" / "hw.zip", "w") as archive:
        for n in range(students):
            words = " ".join(f"word{int(rng.paretovariate(0.5))}" for _ in range(150))
            written = ("markdown", f"{answer.splitlines()[0]}\n\n{words}")
            name = f"student{n}_{1000 + n}_{50_000 + n}_hw.ipynb"
            archive.writestr(name, notebook_text([*cells, written]))


def costs(folder: Path) -> dict[str, Cost]:
    found = {"grade": cost_of([*COMMAND, "grade", "hw"], folder)}
    book = Gradebook(folder / "results" / "hw")
    for party in book.parties:
        book.open(party).give(book.questions[-1], typed=1, comment="Say more.")
    found["grade, again"] = cost_of([*COMMAND, "grade", "hw"], folder)
    adjust = ["adjust", "hw", "student-0001", "q1", "1", "--reason", "Half right."]
    for arguments in (adjust, ["export", "hw"], ["feedback", "hw"], ["term", "totals"]):
        name = "term totals" if arguments[0] == "term" else arguments[0]
        found[name] = cost_of([*COMMAND, *arguments], folder)
    return found


def desk_times(folder: Path, answers: int = 50) -> list[float]:
    from playwright.sync_api import sync_playwright

    cost_of([*COMMAND, "grade", "hw"], folder)
    mark = [*COMMAND, "mark", "hw", "--no-browser"]
    with (
        subprocess.Popen(mark, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            quiet = ["--disable-background-networking", "--disable-component-update"]
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=quiet
            )
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.goto(server.stdout.readline().split()[-1])
            page.wait_for_selector("#rubric input")
            return [page.evaluate(SAVE_AND_OPEN) / 1000 for _ in range(answers)]
        finally:
            server.terminate()
            server.communicate()


def report() -> bool:
    with tempfile.TemporaryDirectory() as temporary:
        for size in (*SIZES, DESK_SIZE):
            make_term(Path(temporary, str(size)), size)
        small, large = (costs(Path(temporary, str(size))) for size in SIZES)
        times = desk_times(Path(temporary, str(DESK_SIZE)))
    print("| Command | Wall, s, for 200 | For 2,000 | Memory, MB, for 200 | For 2,000 |")
    print("|---|---|---|---|---|")
    for name, few in small.items():
        many = large[name]
        print(
            f"| `{name}` | {few.wall:.1f} | {many.wall:.1f} "
            f"| {few.memory_mb:.0f} | {many.memory_mb:.0f} |"
        )
    print(
        f"\nIn a class of {DESK_SIZE}, saving a mark and opening the next answer takes a median of "
        f"{statistics.median(times):.2f} s, and at most {max(times):.2f} s (target 1)."
    )
    return max(times) < 1 and all(
        large[name].wall < 12 * few.wall and large[name].memory_mb < 1.5 * few.memory_mb
        for name, few in small.items()
    )
