"""The record only grows, and the order in which files are graded decides nothing."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from papers import (
    QUIZ,
    Seat,
    command,
    edited_quiz,
    grade_here,
    grades,
    here,
    paper,
    quiz,
    records_in,
    save,
    save_zip,
)

from autograder import GraderError
from autograder.classroom import intake
from autograder.classroom.inbox import Submission
from autograder.classroom.publishing import publish
from autograder.release import notebook_text
from autograder.source import load_source

RIGHT, WRONG = paper(), paper(rms="return 0")  # 9 and 6 points
NAMES = {
    "101": "a_101_{n}_quiz.ipynb",
    "11": "Student 01_11_assignsubmission_file/quiz.ipynb",
    "s_1": "Week_3_s_1_attempt_2027-01-{n}-10-00-00_quiz.ipynb",
    "501": "501-77 - Student 01 - Jan {n}, 2027 926 PM/quiz.ipynb",
    "student-01": "student-01/quiz.ipynb",
    "student-02": "student-02.ipynb",
}
OTHERS = {
    "101": "b_102_5_quiz.ipynb",
    "s_1": "Week_3_t_2_attempt_2027-01-05-10-00-00_quiz.ipynb",
    "student-01": "student-09/quiz.ipynb",
}


def download(folder, student, day, content, year=2097):
    """As a course system would have zipped it on that day of January. Its clock may be far ahead."""
    files = {NAMES[student].format(n=day): content}
    files |= {OTHERS[student]: "{"} if student in OTHERS else {}
    with zipfile.ZipFile(path := folder / f"download-{day}.zip", "w") as archive:
        for name, cells in files.items():
            text = cells if isinstance(cells, str) else notebook_text(cells)
            archive.writestr(zipfile.ZipInfo(name, (year, 1, day, 0, 0, 0)), text)
    return path


def graded(out):
    return {s: row["auto_score"] for s, row in grades(out).items() if row["status"] == "graded"}


@pytest.mark.parametrize("student", NAMES)
def test_a_mended_file_is_the_same_student_and_stays(tmp_path, student):
    out, first = tmp_path / "out", download(tmp_path, student, 11, '{"cells": [')
    grade_here([first], out)
    everyone = set(grades(out))
    grade_here([save(tmp_path / "mended" / NAMES[student].format(n=11), RIGHT)], out)
    assert grade_here([first], out).examined == []
    assert graded(out) == {student: "9"} and set(grades(out)) == everyone
    grade_here([download(tmp_path, student, 12, WRONG)], out)  # a real resubmission still counts
    assert graded(out) == {student: "6"}


@pytest.mark.parametrize("student", NAMES)
def test_an_earlier_download_does_not_undo_a_resubmission(tmp_path, student):
    out = tmp_path / "out"
    for day, cells in [(12, RIGHT), (11, WRONG)]:
        grade_here([download(tmp_path, student, day, cells)], out)
        assert graded(out) == {student: "9"}
    assert "Attempt 2: download-11.zip" in here("history", out, student)
    here("choose", out, student, 2, "--reason", "The second came after the solutions were out.")
    here("grade", QUIZ, "--out", out)
    assert graded(out) == {student: "6"}


def unzipped(path):
    """With today's date on every file."""
    with zipfile.ZipFile(path) as archive:
        archive.extractall(path.with_suffix(""))
    return path.with_suffix("")


@pytest.mark.parametrize("student", ["101", "11", "student-02"])
def test_a_fresh_copy_of_a_replaced_attempt_stays_replaced(tmp_path, student):
    first = download(tmp_path, student, 11, WRONG, 2020)
    for out, second in [
        (tmp_path / "resubmitted", download(tmp_path, student, 12, RIGHT, 2020)),
        (tmp_path / "mended", save(tmp_path / "fix" / NAMES[student].format(n=11), RIGHT)),
    ]:
        for paths in ([first], [second]):
            grade_here(paths, out)
        for paths in ([unzipped(first)], list(unzipped(first).rglob("*.ipynb"))):
            grade_here(paths, out)
            assert graded(out) == {student: "9"}


@pytest.mark.parametrize("student", NAMES)
def test_a_mend_does_not_hide_a_resubmission_that_came_before_it(tmp_path, student):
    out = tmp_path / "out"
    grade_here([download(tmp_path, student, 11, "{", 2020)], out)
    here("grade", QUIZ, save(tmp_path / "fix.ipynb", WRONG), "--out", out, "--student", student)
    grade_here([download(tmp_path, student, 12, RIGHT, 2020)], out)
    assert graded(out) == {student: "9"}


def test_a_student_can_go_back_to_earlier_work(tmp_path):
    for day, cells in [(11, RIGHT), (12, WRONG), (13, RIGHT)]:
        grade_here([download(tmp_path, "11", day, cells)], tmp_path / "out")
    assert graded(tmp_path / "out") == {"11": "9"}


def test_students_who_are_graded_one_at_a_time_never_merge(tmp_path):
    files = [save(tmp_path / who / "quiz.ipynb", paper(student_id=repr(who))) for who in "ab"]
    for path in files:
        grade_here([path.parent], tmp_path / "folders")
        grade_here([path], tmp_path / "files")
    assert len(graded(tmp_path / "folders")) == 2 and graded(tmp_path / "files") == {}
    for number in (20231234, 20235678):
        path = save(tmp_path / f"cs_4780_{number}_q.ipynb", paper(student_id=f"'{number}'"))
        grade_here([path], tmp_path / "numbered")
    assert len(graded(tmp_path / "numbered")) == 2


def test_a_glob_over_a_download_is_the_download(tmp_path):
    cells = paper("from helpers import best", centre="return best * x - x.mean()")
    files = {"a_101_11_q.ipynb": cells, "a_101_12_helpers.py": "best = 1", "notes.txt": "x"}
    grade_here(list(unzipped(save_zip(tmp_path / "in.zip", files)).iterdir()), tmp_path / "out")
    assert graded(tmp_path / "out") == {"101": "9"}


def test_a_systems_own_notes_beside_a_notebook_do_no_harm(tmp_path):
    files = {
        "W_s1_attempt_2027-01-11-10-00-00_quiz.ipynb": RIGHT,
        "W_s1_attempt_2027-01-11-10-00-00.txt": "Name: Student 01 (s1)",
        "Student 02_12_assignsubmission_file_quiz.ipynb": RIGHT,
        "Student 02_12_assignsubmission_onlinetext_onlinetext.html": "<p>",
    }
    grade_here([save_zip(tmp_path / "in.zip", files)], tmp_path / "out")
    assert graded(tmp_path / "out") == {"s1": "9", "12": "9"}


def test_one_username_that_ends_another_is_not_taken_for_it(tmp_path):
    def hand_in(out, *who):
        files = {
            f"W_{name}_attempt_2027-01-1{len(name)}-10-00-00_q.ipynb": cells for name, cells in who
        }
        grade_here([save_zip(tmp_path / "in.zip", files)], tmp_path / out)
        return {student: row["auto_score"] for student, row in grades(tmp_path / out).items()}

    hand_in("known", ("lee", RIGHT))
    assert hand_in("known", ("a_lee", WRONG)) == {"a_lee": "6", "lee": "9"}
    hand_in("unknown", ("a_lee", WRONG))  # alone, it looks like lee's work for W_a
    assert hand_in("unknown", ("lee", RIGHT), ("kim", RIGHT))["lee"] == ""


def test_a_later_blank_notebook_does_not_quietly_replace_work(tmp_path):
    for day, cells in [(11, RIGHT), (12, quiz().assignment.starter)]:
        grade_here([download(tmp_path, "501", day, cells)], tmp_path / "out")
    assert grades(tmp_path / "out")["501"]["status"] == "held"


def test_a_file_that_could_be_anyones_is_asked_about(tmp_path):
    out = tmp_path / "out"
    grade_here([download(tmp_path, "student-01", 11, WRONG)], out)
    lone = save(tmp_path / "mail" / "quiz.ipynb", RIGHT)
    with pytest.raises(GraderError, match="does not say whose it is; add --student"):
        grade_here([lone], out)
    here("grade", QUIZ, lone, "--out", out, "--student", "student-01")
    assert graded(out) == {"student-01": "9"}


def test_limits_belong_to_the_folder(tmp_path):
    source = edited_quiz(tmp_path, "q6 = ", "TIME_LIMIT = 0.3\nq6 = ")
    slow = paper("import time\nbest = time.sleep(0.8) or 1", centre="return best * x - x.mean()")
    out = tmp_path / "out"
    here("grade", source, save(tmp_path / "a.ipynb", slow), "--out", out, "--timeout", 9)
    printed = here("grade", source, save(tmp_path / "b.ipynb", RIGHT), "--out", out)
    assert graded(out) == {"a": "9", "b": "9"} and "Notebooks run this time: 1." in printed


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("quiz.py", ["A quiz for", "Week 2 for"], "its title is 'Week 2"),
        (
            "quiz.py",
            ["def centre", "def shift", "    centre,", "    shift,"],
            "q2 was handed out under",
        ),
        (
            "quiz.py",
            ["q6. Explain", "q6. Argue", "Why is the median", "Is the mode"],
            "questions are different",
        ),
        ("week2.py", [], "handed out under its own name"),
    ],
)
def test_another_assignment_is_refused(tmp_path, name, changes, words):
    out = tmp_path / "out"
    grade_here([save(tmp_path / "a.ipynb", RIGHT)], out)
    before, other = records_in(out), load_source(edited_quiz(tmp_path, *changes, name=name))
    with pytest.raises(GraderError, match=f"holds the results of quiz.*{words}"):
        grade_here([save(tmp_path / "a.ipynb", other.solved)], out, other)
    assert records_in(out) == before


def test_nothing_is_ever_changed_or_removed(tmp_path):
    out, first = tmp_path / "out", download(tmp_path, "101", 11, WRONG)
    grade_here([first], out)
    kept = records_in(out)
    grade_here([first], out)
    assert records_in(out) == kept  # and doing it twice adds nothing
    fixed = edited_quiz(tmp_path, "points=3", "points=4", name="quiz_fixed.py")
    for step in [
        lambda: Seat(out).save(ticked=["Mentions order"], comment="No example."),
        lambda: Seat(out, "marker-2").open("101").save(2, comment="There is one."),
        lambda: here("adjust", out, 101, "q1", "1,5", "--reason", "Half.", "--as", "lecturer"),
        lambda: here("grade", fixed, "--out", out, "--due", "2027-01-31", "--late-penalty", 5),
        lambda: grade_here([download(tmp_path, "101", 12, paper(written="Other words."))], out),
        lambda: here("adjust", out, 101, "q1", "auto", "--reason", "Mended."),
    ]:
        step()
        assert kept.items() < (kept := records_in(out)).items()
    assert graded(out) == {"101": "9"}
    history = here("history", out, 101)
    for words in [
        "marker-1 gave 1 of 3. No example.",
        "marker-2 gave 2 of 3. There is one.",
        "lecturer gave 1.5 of 3. Half.",
        "for an earlier answer: A full answer",
    ]:
        assert words in history


def test_a_mark_by_hand_that_the_grader_has_overtaken_is_pointed_out(tmp_path):
    out, plain = tmp_path / "out", paper(rms="return np.sqrt(np.mean(np.square(x)))")
    grade_here([save(tmp_path / "a.ipynb", plain)], out)
    here("adjust", out, "a", "q1", 2.5, "--reason", "The empty list was not asked for clearly.")
    printed = here("grade", edited_quiz(tmp_path, '"empty": [case([])], ', ""), "--out", out)
    assert "set to 2.5 by hand, and the grader now gives 3" in printed and graded(out) == {
        "a": "8.5"
    }


def test_copies_that_were_marked_apart_merge_without_loss(tmp_path):
    out = tmp_path / "out"
    for student in "abc":
        save(tmp_path / "in" / f"{student}.ipynb", paper(written=f"By {student}."))
    grade_here([tmp_path / "in"], out)
    copy = shutil.copytree(out, tmp_path / "copy")
    for folder, marker, marks in [
        (out, "marker-1", {"a": 1, "b": 2}),
        (copy, "marker-2", {"b": 3, "c": 3}),
    ]:
        for student, points in marks.items():
            Seat(folder, marker).open(student).save(points)
    for path, data in records_in(copy).items():  # as git or a sync service would
        target = out / path.relative_to(copy)
        assert not target.exists() or target.read_bytes() == data
        target.write_bytes(data)
    assert [(each.status, each.settled) for each in publish(out)] == [
        ("graded", 10),
        ("held", None),
        ("graded", 12),
    ]
    assert "marker-1 gave 2, marker-2 gave 3" in (out / "report.html").read_text("utf-8")


def test_a_run_that_is_killed_while_it_reads_leaves_no_score_standing(tmp_path):
    out, first = tmp_path / "out", download(tmp_path, "101", 11, WRONG)
    grade_here([first], out)
    intake.expect(out, [Submission("101", {})])
    assert publish(out)[0].status == "outdated"
    grade_here([first], out)
    assert graded(out) == {"101": "6"}


def test_a_console_that_lacks_the_letters(tmp_path):
    (tmp_path / "王.ipynb").write_text("{")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    grade = command("grade", QUIZ, tmp_path / "王.ipynb", "--out", tmp_path / "out")
    assert b"\\u738b: [unreadable]" in subprocess.check_output(grade, env=environment)


def test_a_locked_sheet_is_named_and_loses_no_mark(tmp_path, monkeypatch):
    out, replace = tmp_path / "out", Path.replace
    grade_here([save(tmp_path / "a.ipynb", WRONG)], out)

    def locked(draft, target):
        if target.name == "grades.csv":
            raise PermissionError(13, "Access is denied", str(draft))
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        with pytest.raises(GraderError, match=r"grades\.csv cannot be written"):
            here("adjust", out, "a", "q1", 3, "--reason", "Right after all.")
    here("report", out)
    assert graded(out) == {"a": "9"}
