"""Causes in grading, in the class report and in `validate`."""

import json
from dataclasses import replace

import pytest
from papers import edited_quiz, feedback_of, grade_here, paper, quiz, save, scores_of

from autograder.classroom.gradescope import Results
from autograder.examiner import Examiner
from autograder.kernel.client import Kernel
from autograder.sitting import Sitting
from autograder.source import load_source
from autograder.validate import advice

SLIP = paper(rms="squares = np.array(x) * 2\nreturn np.sqrt(abs(squares.mean())) if len(x) else 0")
TYPO = paper(rms="squares = np.square(x)\nreturn np.sqrt(np.mean(sqares))")


@pytest.fixture(scope="module")
def examiner():
    with Examiner(quiz().assignment) as examiner:
        yield examiner


def test_the_search_comes_before_any_secret_and_changes_no_mark(examiner, monkeypatch):
    secrets, aside = [], Sitting.aside
    monkeypatch.setattr(
        Sitting, "aside", lambda self, *a: secrets.append(self.paper.secret_sent) or aside(self, *a)
    )
    searched = examiner.examine(SLIP)
    monkeypatch.setattr(Sitting, "aside", lambda *arguments: {"stopped": "time"})
    stopped = examiner.examine(SLIP)
    assert secrets == [False]
    assert "line 2 in `rms`" in searched.marks["q1"].cause and not stopped.marks["q1"].cause
    assert scores_of(searched) == scores_of(stopped)
    assert replace(searched.marks["q1"], cause="", cause_name="") == stopped.marks["q1"]


def test_a_replay_stands_in_for_a_fork(examiner, monkeypatch):
    monkeypatch.setattr(Kernel, "copy", lambda self: None)
    assert examiner.examine(SLIP).marks["q1"].cause_name == "wrong operator"


def test_nothing_is_quoted_after_a_secret_input(examiner, monkeypatch):
    run = Sitting.run
    monkeypatch.setattr(
        Sitting, "run", lambda self: setattr(self.paper, "secret_sent", True) or run(self)
    )
    assert examiner.examine(SLIP).marks["q1"].cause == "Wrong operator."
    assert examiner.examine(TYPO).marks["q1"].cause == "Unknown name."


def test_lines_are_counted_as_in_the_cell(examiner):
    cells = [(k, f"\n\nbroken(\n{text}" if "def rms" in text else text) for k, text in TYPO]
    assert "line 6 in `rms`" in examiner.examine(cells).marks["q1"].cause


def test_a_sealed_assignment_is_never_searched(monkeypatch):
    monkeypatch.setattr(Sitting, "aside", lambda *arguments: pytest.fail("it was searched"))
    with Examiner(replace(quiz().assignment, sealed=True)) as examiner:
        assert examiner.examine(SLIP).marks["q1"].status == "wrong"


def test_gradescope_shows_the_cause_but_not_of_a_sealed_assignment(examiner, tmp_path):
    mark, path = examiner.examine(TYPO).marks["q1"], tmp_path / "results.json"
    for sealed, visibility in ((False, "visible"), (True, "after_published")):
        Results(path, replace(quiz().assignment, sealed=sealed)).add(mark)
        test = json.loads(path.read_text())["tests"][0]
        assert "\ncause: Nothing is called `sqares`" in test["output"]
        assert test["visibility"] == visibility


def test_the_report_counts_causes_without_anyones_code(tmp_path):
    for student, cells in {"a": SLIP, "b": SLIP, "c": TYPO}.items():
        save(tmp_path / "in" / f"{student}.ipynb", cells)
    grade_here([tmp_path / "in"], tmp_path / "out")
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "<td>2</td><td><b>Wrong operator.</b>" in report
    assert "<td>1</td><td><b>Unknown name.</b>" in report
    assert "sqares" not in report and "np.array" not in report
    assert "Did you mean <code>squares</code>?" in feedback_of(tmp_path / "out", "c")


def test_validate_notes_a_missing_visible_case(tmp_path):
    notes = [note for note in advice(quiz()) if "q1" in note.text]
    assert notes and all(note.is_advice and "'empty'" in note.text for note in notes)
    mended = load_source(edited_quiz(tmp_path, "case([2])]", "case([2]), case([])]"))
    assert not [note for note in advice(mended) if "q1" in note.text]
