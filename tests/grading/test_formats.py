"""Work stored in each format opens whole. The files in tests/data/format_* never change."""

import shutil

from papers import QUIZ, grades

from autograder.assignment import Assignment
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.reports import publish
from autograder.examiner import Examiner
from autograder.submission import read_cells

STORED = QUIZ.parent / "format_1"


def test_a_released_assignment_and_its_answers():
    with Examiner(Assignment.load(STORED / "quiz.checks")) as examiner:
        marks = examiner.examine(read_cells((STORED / "student-01.ipynb").read_bytes())).marks
    assert [mark.score for mark in marks.values()] == [0, 2, 1, 1, 2]
    assert marks["q1"].mistake == "no_root"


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
