"""Work stored in each format opens whole. The files in tests/data/format_* never change."""

import shutil

import pytest
from papers import QUIZ, grade_here, grades, paper, save

from autograder.assignment import Assignment
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.marking import Marker
from autograder.classroom.reports import publish
from autograder.examiner import Examiner
from autograder.submission import read_cells

STORED = QUIZ.parent / "format_1"


@pytest.mark.parametrize("stored", sorted(QUIZ.parent.glob("format_*")), ids=lambda path: path.name)
def test_a_released_assignment_and_its_answers(stored):
    with Examiner(Assignment.load(stored / "quiz.checks")) as examiner:
        marks = examiner.examine(read_cells((stored / "student-01.ipynb").read_bytes())).marks
    assert [mark.score for mark in marks.values()] == [0, 2, 1, 1, 2]
    assert marks["q1"].mistake == "no_root" and not any(mark.held for mark in marks.values())


def test_results_manual_marks_and_the_late_policy(tmp_path):
    publish(Gradebook(shutil.copytree(STORED / "graded", tmp_path / "out")))
    rows = [",".join(row.values()) for row in grades(tmp_path / "out").values()]
    assert rows == [
        "student-01,graded,6,9,7.2,12,0,2,1,1,2,2",
        "student-02,unreadable,,9,,12,,,,,,",
    ]
    assert "Give an example." in (tmp_path / "out" / "feedback" / "student-01.html").read_text(
        "utf-8"
    )


def test_format_1_results_are_marked_and_regraded_without_loss(tmp_path):
    out = shutil.copytree(STORED / "graded", tmp_path / "out")
    assert "Only order matters." in Marker(out).answer.value
    for download in (save(tmp_path / "student-03.ipynb", paper()), STORED / "student-01.ipynb"):
        book = grade_here([download], out).book
        assert (
            ",".join(grades(out)["student-01"].values())
            == "student-01,graded,6,9,7.2,12,0,2,1,1,2,2"
        )
        assert book.standing(book.result("student-01")).notes == []


def test_held_scores_adjustments_and_kept_files(tmp_path):
    out = shutil.copytree(QUIZ.parent / "format_2" / "graded", tmp_path / "out")
    publish(Gradebook(out))
    assert [",".join(row.values()) for row in grades(out).values()] == [
        "student-01,graded,7.5,9,9.5,12,1.5,2,1,1,2,2",
        "student-02,held,,9,,12,,2,1,1,2,",
    ]
    page = (out / "feedback" / "student-01.html").read_text("utf-8")
    assert "Only the root is missing." in page and "<msup>" in page
