"""Exams from the bank: as sealed notebooks, on paper, and in a term's totals."""

import csv
import lzma
import re
from functools import cache
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from papers import QUIZ, grades, here, save

from autograder import GraderError
from autograder.assignment import Assignment
from autograder.seeds import Edition
from autograder.source import load_source
from autograder.submission import read_cells
from autograder.validate import validate
from coursekit.course import BANK, EXAMS, SOURCES, assignment_names

SOURCE = """# %% [markdown]
# # Small <exam>
# No notes.
# %% [markdown]
# ## q1. Share
# What is `a` / `b`, where $a < b$?
# %% tags=["grader"]
from autograder import *
SEALED = True
def share(a, b):
    return a / b
@mistake("That is a percentage.", credit=0.5)
def percent(a, b):
    return 100 * a / b
q1 = Number(share, points=2, tolerance=0.001, mistakes=[percent],
            draw=lambda rng: {"a": int(rng.integers(1, 9)), "b": int(rng.integers(10, 20))})
# %% [markdown] tags=["model-answer"]
# Worked: {{ a }} over {{ b }} is {{ answer:.4f }}.
# %% [markdown]
# ## q2. Pick
# %% tags=["grader"]
q2 = Choice(points=1, options=[right("Yes", "So."), *(wrong(t, "Not so.") for t in "xyz")])
# %% [markdown]
# ## q3. Say why
# %% tags=["grader"]
q3 = Written(rubric={"Names the cause": 3})
"""


@cache
def exam(name, secret=""):
    return load_source(SOURCES / f"{name}.py", Edition(secret))


def titles(name, secret=""):
    return {key.title for key in exam(name, secret).assignment.keys}


def page(path):
    return BeautifulSoup(Path(path).read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("name", assignment_names())
def test_each_chapter_has_five_questions_with_worked_answers(name):
    source = load_source(BANK / f"{name}.py")
    keys = source.assignment.keys
    assert [(key.kind, key.points) for key in keys] == [
        *[("number", 3)] * 3,
        ("choice", 2),
        ("written", 4),
    ]
    for key in keys:
        assert all(finding.holds for finding in key.findings(source.questions[key.name]))
        for student in ("student-01", "student-02", "student-03"):
            worked = " ".join(source.sections[key.name][0].worked(student))
            assert len(worked.split()) > 25 and not re.search(r"\{\{ |\bnan\b", worked)


@pytest.mark.parametrize("name", EXAMS)
def test_an_exam_validates_and_is_released_sealed(name):
    source, folder = exam(name), SOURCES.parent
    assert [finding.text for finding in validate(source) if not finding.holds] == []
    assert read_cells((folder / f"{name}.ipynb").read_bytes()) == source.assignment.starter
    committed = Assignment.load(folder / f"{name}.checks")
    assert committed.keys == source.assignment.released().keys
    assert {key.kind for key in committed.keys} == {"sealed", "written"}
    assert b"digests" not in lzma.decompress((folder / f"{name}.checks").read_bytes())


def test_a_terms_exams_repeat_neither_each_other_nor_their_samples():
    assert not titles("midterm") & titles("final")
    assert not titles("midterm", "a secret") & titles("final", "a secret")
    for name in EXAMS:
        assert len(titles(name, "a secret")) == len(exam(name).assignment.keys)
        assert not titles(name, "a secret") & titles(name)


def test_a_paper_is_built_by_naming_questions(tmp_path):
    listed = dict(line.split(maxsplit=1) for line in here("bank").splitlines())
    assert len(listed) == 85
    here("exam", tmp_path / "resit", "7.2,", "03.4", "16.5")
    assignment = load_source(tmp_path / "resit.py").assignment
    assert [key.title for key in assignment.keys] == [listed[n] for n in ("7.2", "3.4", "16.5")]
    assert assignment.sealed and assignment.starter[-1][1].startswith("**Your answer to q3**")
    for name, numbers, words in [
        ("resit", ["1.1"], "already exists"),
        ("other", ["1.6"], "no question '1.6'"),
        ("other", ["1.1", "1.1"], "named twice"),
    ]:
        with pytest.raises(GraderError, match=words):
            here("exam", tmp_path / name, *numbers)


def test_each_key_fits_its_own_paper(tmp_path):
    (tmp_path / "small.py").write_text(SOURCE)
    here("print", tmp_path / "small.py", "--versions", 8, "--out", tmp_path)
    numbers, letters = set(), set()
    for version in "ABCDEFGH":
        paper = page(tmp_path / "papers" / f"small-{version}.html")
        key = page(tmp_path / "keys" / f"small-{version}-key.html").text
        a, b = map(int, re.findall(r"\d+", paper.select_one(".numbers").text))
        (letter,) = (each.b.text for each in paper.select(".option") if "Yes" in each.text)
        assert f"q1: {round(a / b, 4)} ± 0.001" in key and f"q2: {letter}" in key
        assert f"Worked: {a} over {b} is {a / b:.4f}." in key and "Names the cause" in key
        assert paper.h1.text == "Small <exam>" and paper.math
        assert not re.search("Worked|percentage|Not so|Names the cause", str(paper))
        numbers.add((a, b))
        letters.add(letter)
    assert len(numbers) == 8 and len(letters) > 1


def test_a_question_that_needs_a_computer_is_not_printed(tmp_path):
    with pytest.raises(GraderError, match="q5 can be answered only in a notebook"):
        here("print", QUIZ, "--out", tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    """In a new term that has its own midterm, which has been printed."""
    (tmp_path / "class.csv").write_text("student\nstudent-01\nstudent-02\nstudent-03\n")
    here("term", "new", tmp_path / "term", "--roster", tmp_path / "class.csv")
    monkeypatch.chdir(tmp_path / "term")
    Path("sources/midterm.py").write_text(SOURCE)
    here("print", "midterm", "--versions", 1)
    return Path("printed/midterm/marks.csv")


def fill(sheet, *rows):
    sheet.write_text("\n".join(["student,name,q1,q2,q3", *rows]))
    return here("enter", "midterm", sheet)


def test_marks_on_paper_reach_the_totals_and_keep_their_corrections(sheet):
    assert sheet.read_text("utf-8-sig").split()[:2] == ["student,name,q1,q2,q3", "student-01,,,,"]
    rows = ["student-01,,2,1,1.5", "student-02,,0,0,3", "student-03,,,,"]
    assert "new or changed: 6" in fill(sheet, *rows)
    here("adjust", "midterm", "student-02", "q1", "1", "--reason", "A slip in the last line.")
    said = fill(sheet, "student-01,,2,1,3", *rows[1:])
    assert "new or changed: 1" in said and "(1): student-02 q1" in said
    here("print", "midterm", "--versions", 1)
    assert "2,1,3" in sheet.read_text()
    here("term", "totals")
    with open("totals.csv", encoding="utf-8-sig") as file:
        assert [row["total"] for row in csv.DictReader(file)] == ["100", "66.67", ""]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("student-02,,2,,3", "row 3: q2 has no mark"),
        ("student-02,,2,1,4", "row 3: .*3"),
        ("student-02,,1,5,1,3", "row 3: it has more cells"),
        ("student-09,,2,1,3", "row 3: 'student-09' is not one student"),
        ("STUDENT-01,,2,1,3", "row 3: student-01 has an earlier row"),
    ],
)
def test_a_doubtful_sheet_enters_nothing(sheet, row, words):
    with pytest.raises(GraderError, match=words):
        fill(sheet, "student-01,,2,1,3", row)
    assert not Path("results").exists()


def test_some_sit_on_paper_and_some_in_a_notebook(sheet):
    here("release", "midterm", "--solutions")
    cells = read_cells(Path("solutions/midterm/midterm.ipynb").read_bytes())
    save(Path("downloads/midterm/student-01.ipynb"), cells)
    fill(sheet, "student-02,,2,0,3")
    here("grade", "midterm")
    with pytest.raises(GraderError, match="student-01 also handed in a file"):
        fill(sheet, "student-01,,0,0,0")
    assert [row["auto_score"] for row in grades(Path("results/midterm")).values()] == ["3", "2", ""]


def test_a_new_term_counts_the_projects_and_exams_alone(sheet):
    from autograder.classroom.term import Term

    settings = Term(Path()).settings
    weights = {name: settings.groups[task.group].weight for name, task in settings.tasks.items()}
    assert [name for name in weights if not weights[name]] == assignment_names()
    assert len(weights) == 17 + 9 + 2
    assert all(task.teams for name, task in settings.tasks.items() if name.startswith("project"))
