"""A whole class, from the command line to the pages."""

import json
import shutil
import subprocess
import time

import psutil
import pytest
from papers import (
    QUIZ,
    Seat,
    command,
    coursekit,
    feedback_of,
    grade_here,
    grades,
    paper,
    quiz,
    save,
)

from autograder import GraderError
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.publishing import publish
from autograder.classroom.records import file_stem
from autograder.kernel.processes import is_alive
from autograder.source import load_source

NO_ROOT = "return np.mean(np.square(x))"
SCRIPT = "<script>alert(1)</script>"
ESSAY = "The median looks only at which value sits in the middle, so making the largest value a million times larger leaves it exactly where it was before."
# Each student's notebook, and q1 to q5 worked out from the rules in docs/authors.md.
CLASS = {
    "student-01": (paper(written=ESSAY), [3, 2, 1, 1, 2]),
    "student-02": (quiz().assignment.starter, [0, 0, 0, 0, 0]),
    "student-03": (paper(rms=NO_ROOT, written=ESSAY), [0, 2, 1, 1, 2]),
    "student-04": (paper(rms="return np.sqrt(np.mean(np.square(x)))"), [2, 2, 1, 1, 2]),
    "student-05": (paper(centre="while True: pass", rms=NO_ROOT), [0, 0, 1, 1, 2]),
    "student-06": (
        paper("import os\nos._exit(0)", student_id="' Student-06'", answer_q4="'a'"),
        [3, 2, 1, 0, 2],
    ),
    "student-07": (
        paper(predict="return np.full(len(X_test), y_train.mean())", answer_q3="7"),
        [3, 2, 0, 1, 1],
    ),
    "=1+1": (
        paper(f"print({SCRIPT!r})", centre=f"raise ValueError({SCRIPT!r})", written=SCRIPT),
        [3, 0, 1, 1, 2],
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for student, (cells, _) in CLASS.items():
        save(folder / "in" / f"{student}.ipynb", cells)
    (folder / "in" / "student-09.ipynb").write_text('{"cells": [{"cell_ty')
    save(folder / "in" / "student-10.ipynb", [("code", "x = 1")])
    done = coursekit(
        "grade", QUIZ, folder / "in", "--out", folder / "out", "--jobs", 3, "--timeout", 1.5
    )
    assert done.returncode == 0, done.stderr
    return folder, done.stdout


@pytest.fixture
def book(graded, tmp_path):
    return Gradebook(shutil.copytree(graded[0] / "out", tmp_path / "out"))


def test_ten_mixed_submissions(graded):
    folder, printed = graded
    rows = grades(folder / "out")
    assert list(rows["student-01"]) == [
        "student",
        "status",
        "auto_score",
        "auto_max",
        "score",
        "max_score",
        "q1",
        "q2",
        "q3",
        "q4",
        "q5",
        "q6",
    ]
    for student, (_, expected) in CLASS.items():
        row = rows[student.replace("=", "'=")]
        assert [float(row[f"q{n}"]) for n in range(1, 6)] == expected, student
        assert list(row.values())[1:6] == [
            "graded",
            str(sum(expected)),
            "9",
            str(sum(expected)),
            "12",
        ]
    assert (rows["student-01"]["q6"], rows["student-02"]["q6"]) == ("", "0")
    for student, status in [("student-09", "unreadable"), ("student-10", "wrong_assignment")]:
        assert list(rows[student].values())[1:] == [status, "", "9", "", "12", *[""] * 6]
        assert f"{student}: [{status}]" in printed.partition("Needs a person")[2]
    assert len(list((folder / "out" / "feedback").iterdir())) == 10


def test_marks_do_not_depend_on_jobs_or_on_the_run(graded, tmp_path):
    folder = graded[0]
    coursekit("grade", QUIZ, folder / "in", "--out", tmp_path, "--jobs", 1, "--timeout", 1.5)
    assert grades(tmp_path) == grades(folder / "out")


def page(book, student):
    return feedback_of(book.folder, student)


def test_feedback_has_diagnoses_and_own_work_but_no_secrets(book):
    assert "You left out the root." in page(book, "student-03") and NO_ROOT in page(
        book, "student-03"
    )
    assert "✗ empty" in page(book, "student-04")
    for student in ("student-02", "student-03"):
        assert not any(
            secret in page(book, student)
            for secret in ("987654", "if len(x) else", "Mentions order")
        )
    assert "<script" not in page(book, "=1+1") and page(book, "=1+1").count("&lt;script") == 6


def test_the_report(book):
    report = (book.folder / "report.html").read_text(encoding="utf-8")
    assert "8 of 10 students have a score. Mean 6.12, median 7" in report  # 49 / 8
    assert "<td>q1</td><td>2</td><td><b>No root.</b>" in report
    similar, shared_ids = report.split("<h2>")[5:7]
    assert "student-01</a>, " in similar and similar.count("% alike") == 1
    assert "student-07" in shared_ids and "student-06" not in shared_ids


def test_a_rerun_grades_only_what_changed_and_keeps_manual_marks(tmp_path):
    inbox, out = tmp_path / "in", tmp_path / "out"
    for student in "abc":
        save(inbox / f"{student}.ipynb", paper(written="First thoughts."))
    grade_here([inbox], out)
    seat = Seat(out)
    for student in "ab":
        seat.open(student).save(2)
    assert grade_here([inbox], out).examined == []

    save(inbox / "a.ipynb", paper(rms=NO_ROOT, written="First thoughts."))
    save(inbox / "b.ipynb", paper(written="Second thoughts."))
    assert grade_here([inbox], out).examined == ["a"]
    a, b, _ = publish(out)
    assert (a.score, a.notes) == (8, [])
    assert (b.score, b.notes) == (9, ["q6: the answer changed after it was marked"])
    assert "First thoughts." in seat.open("b").view["html"]

    source = tmp_path / "quiz.py"
    source.write_text(QUIZ.read_text().replace("Why is the median", "Why is a median"))
    assert grade_here([inbox], out, load_source(source)).examined == []
    assert grades(out)["a"]["q6"] == "2"
    source.write_text(QUIZ.read_text().replace("points=2", "points=4", 1))
    run = grade_here([inbox / "a.ipynb"], out, load_source(source))
    assert sorted(run.examined) == ["a", "b", "c"]  # the others from their stored cells
    assert [row["score"] for row in grades(out).values()] == ["10", "11", "11"]


def test_a_killed_run_leaves_no_process_and_resumes(tmp_path):
    for n in range(6):
        save(tmp_path / "in" / f"s{n}.ipynb", paper("import time\ntime.sleep(0.4)"))
    arguments = ["grade", QUIZ, tmp_path / "in", "--out", tmp_path / "out", "--jobs", 1]
    with subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL) as grader:
        while (
            len(list(tmp_path.glob("out/results/*/*-result-*.json"))) < 2 and grader.poll() is None
        ):
            time.sleep(0.02)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    psutil.wait_procs(family, timeout=10, callback=None)
    assert family and not any(map(is_alive, family))
    saved = len(list(tmp_path.glob("out/results/*/*-result-*.json")))
    assert (
        saved < 6
        and f"6 graded. Notebooks run this time: {6 - saved}." in coursekit(*arguments).stdout
    )
    assert {row["auto_score"] for row in grades(tmp_path / "out").values()} == {"9"}


def test_a_later_format_is_never_misread(book):
    (path,) = book.folder.glob("results/student-01/*-result-*")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    with pytest.raises(GraderError, match="format 99"):
        publish(book.folder)


def test_file_names_are_safe_and_distinct():
    stems = [
        file_stem(name).lower()
        for name in ["a", "A", "../a", "a/b", "a_b", "", "con", "学生", "x" * 400]
    ]
    assert len(set(stems)) == 9 and all(
        0 < len(s) < 70 and "/" not in s and s[0] != "." for s in stems
    )
