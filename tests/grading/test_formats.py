"""Work stored in each format opens whole. The files in tests/data/format_* never change."""

import shutil

import pytest
from papers import QUIZ, Seat, feedback_of, grade_here, grades, here, paper, records_in, save

from autograder.assignment import Assignment
from autograder.classroom.publishing import publish
from autograder.examiner import Examiner
from autograder.submission import read_cells

STORED = QUIZ.parent / "format_1"
FIRST = "student-01,graded,6,9,7.2,12,0,2,1,1,2,2"


def rows(out):
    return [",".join(row.values()) for row in grades(out).values()]


@pytest.mark.parametrize("stored", sorted(QUIZ.parent.glob("format_*")), ids=lambda path: path.name)
def test_a_released_assignment_and_its_answers(stored):
    with Examiner(Assignment.load(stored / "quiz.checks")) as examiner:
        marks = examiner.examine(read_cells((stored / "student-01.ipynb").read_bytes())).marks
    assert [mark.score for mark in marks.values()] == [0, 2, 1, 1, 2]
    assert marks["q1"].mistake == "no_root" and not any(mark.held for mark in marks.values())


def test_results_manual_marks_and_the_late_policy(tmp_path):
    out = shutil.copytree(STORED / "graded", tmp_path / "out")
    before = records_in(out)
    publish(out)
    assert rows(out) == [FIRST, "student-02,unreadable,,9,,12,,,,,,"]
    assert "Give an example." in feedback_of(out, "student-01") and records_in(out) == before


def test_format_1_results_are_marked_and_regraded_without_loss(tmp_path):
    out = shutil.copytree(STORED / "graded", tmp_path / "out")
    before = records_in(out)
    assert "Only order matters." in Seat(out).open("student-01").view["html"]
    for download in (save(tmp_path / "student-03.ipynb", paper()), STORED / "student-01.ipynb"):
        grade_here([download], out)
        assert rows(out)[0] == FIRST and publish(out)[0].notes == []
    Seat(out).open("student-01").save(3)
    assert grades(out)["student-01"]["score"] == "8.1" and before.items() < records_in(out).items()
    assert "A marker gave 2 of 3. Give an example." in here("history", out, "student-01")


def edited(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_format_1_ticks_follow_the_rubric(tmp_path):
    out = shutil.copytree(STORED / "graded", tmp_path / "out")
    edited(out / "marks" / "student-01.json", '"rubric": []', '"rubric": ["Gives an example"]')
    values = {"Mentions order": "2", "Gives an example": "1"}
    Seat(out).call("revalue", question="q6", values=values)
    assert publish(out)[0].by_question["q6"] == 1


def test_a_regrade_that_was_killed_in_format_1_gives_no_score(tmp_path):
    out = shutil.copytree(STORED / "graded", tmp_path / "out")
    edited(out / "assignment.json", '"points": 2', '"points": 0.5')
    assert publish(out)[0].status == "outdated"


def test_a_term_in_format_2(tmp_path, monkeypatch):
    monkeypatch.chdir(term := shutil.copytree(QUIZ.parent / "format_2" / "term", tmp_path / "t"))
    shutil.copy(QUIZ, term / "quiz.py")
    for command in ("report", "grade"):
        here(command, "quiz")
        assert rows(term / "results" / "quiz") == [
            "student-01,graded,7.5,9,8.1,12,1.5,2,1,1,2,1.5",  # a day late
            "student-02,held,,9,,12,,2,1,1,2,",
            "student-03,absent,,9,,12,,,,,,",
        ]
    page = feedback_of(term / "results" / "quiz", "student-01")
    assert all(part in page for part in ("Only the root is missing.", "<msup>", "I gave one."))
