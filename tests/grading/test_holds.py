"""A mark that the grader may have lost is held for a person, and a student's own loss is not."""

import json

import pytest
from papers import (
    FULL,
    QUIZ,
    after,
    card,
    coursekit,
    edited_quiz,
    grade_here,
    grades,
    here,
    paper,
    quiz,
    save,
    scores_of,
    with_outputs,
)  # fmt: skip

from autograder import GraderError
from autograder.examiner import Examiner
from autograder.kernel.limits import Limits
from autograder.source import load_source

SLOW = "import time\ndef tune():\n    time.sleep(60)\n    return 1\n"
USES_BEST = "return best * np.sqrt(np.mean(np.square(x))) if len(x) else 0.0"
SOLVED = card("q1: solved. Right on all 8 inputs.")


@pytest.fixture(scope="module")
def examiner():
    with Examiner(quiz().assignment, Limits(seconds=1, memory_mb=400)) as examiner:
        yield examiner


@pytest.mark.parametrize(
    ("before", "words"),
    [
        (SLOW + "best = tune()", "line 5 ran past the time limit"),
        (SLOW + "best = 0\n%time best = tune()", "time limit"),
        (f"%%time\n{SLOW}found = tune()\nbest = found", "time limit"),
        (SLOW + "found = [0]\nfound.insert(0, tune())\nbest = found[0]", "time limit"),
        (SLOW + "best = 0\ndef fit():\n    global best\n    best = tune()\nfit()", "time limit"),
        (SLOW + "np.save('b.npy', tune())\nbest = np.load('b.npy')", "time limit"),
        ("best = np.ones(10**9).max()", "ran out of memory"),
        ("best = int(open('/home/student-01/best.txt').read())", "FileNotFoundError"),
        ("%pip install tuner\nimport tuner\nbest = tuner.run()", "ModuleNotFoundError"),
        ("from helpers import *", "ModuleNotFoundError"),
        ("%run helpers.py", "helpers.py"),
        ("best = int(input())", "EOFError"),
    ],
)
def test_a_statement_that_an_answer_needed(examiner, before, words):
    examination = examiner.examine(paper(before, rms=USES_BEST, answer_q4="'B'"))
    assert scores_of(examination) == FULL | {"q1": None, "q4": 0}
    assert "needs cell 6" in examination.marks["q1"].held and words in examination.marks["q1"].held


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("import time\ntime.sleep(60)", "time limit"),
        (
            "import time\nlen(x) or time.sleep(60)\nreturn np.sqrt(np.mean(np.square(x)))",
            "time limit",
        ),
        ("return np.ones(10**9)", "memory"),
        ("import helpers\nreturn helpers.rms(x)", "ModuleNotFoundError"),
        (
            "import sys\nsys.settrace(None)\nreturn np.sqrt(np.mean(np.square(x))) if len(x) else 0",
            "switched off the watch",
        ),
    ],
)
def test_an_answer_that_was_cut_short(examiner, body, words):
    examination = examiner.examine(paper(rms=body))
    assert scores_of(examination) == FULL | {"q1": None} and words in examination.marks["q1"].held


@pytest.mark.parametrize(
    ("before", "body"),
    [
        (None, "while True: pass"),
        ("best = 1 / 0", USES_BEST),
        (SLOW + "x = tune()", "return len(x)"),  # the answer has an x of its own
        ("import seaborn_and_more", "return 0"),
        (f"exec(open({str(QUIZ)!r}).read())", "raise NotImplementedError"),
    ],
)
def test_the_students_own_loss_is_a_plain_zero(examiner, before, body):
    assert scores_of(examiner.examine(paper(before, rms=body))) == FULL | {"q1": 0}


def test_an_error_that_jupyter_had_too_is_the_students(examiner):
    cells = paper("best = open('nowhere')", rms=USES_BEST)
    saved = {"nowhere": {"output_type": "error", "ename": "FileNotFoundError"}}
    assert scores_of(examiner.examine(with_outputs(cells, saved))) == FULL | {"q1": 0}


def test_a_saved_card_is_evidence_and_earns_nothing(examiner):
    def q1(cells, outputs):
        return scores_of(examiner.examine(with_outputs(cells, outputs)))["q1"]

    assert q1(paper(rms=USES_BEST), {'check("q1")': SOLVED}) is None  # its cell was deleted
    assert q1(paper(), {'check("q1")': card("q1: wrong. Not yet.")}) == 3
    spoilt = [*paper(), ("code", "np = 3"), ("code", "check()")]
    assert q1(spoilt, {'check("q1")': SOLVED, "check()": card("q1: wrong. No.")}) == 0
    assert q1(spoilt, {'check("q1")': SOLVED}) is None  # the student never ran the last one
    no_edge = paper(rms="return np.sqrt(np.mean(np.square(x)))")
    assert q1(no_edge, {'check("q1")': SOLVED}) == 2


@pytest.mark.parametrize(
    ("saved", "score"),
    [
        ("partial. RMSE 50 on the practice data: 1 of 2 levels.", 1),
        ("solved. RMSE 30 on the practice data: 2 of 2 levels.", None),
    ],
)
def test_a_challenges_card_is_compared_by_level(examiner, saved, score):
    cells = paper(predict="return np.full(len(X_test), y_train.mean())")
    notebook = with_outputs(cells, {'check("q5")': card(f"q5: {saved}")})
    assert scores_of(examiner.examine(notebook))["q5"] == score


def test_a_held_score_stays_out_of_every_export_until_it_is_settled(tmp_path):
    inbox, out, sheet = tmp_path / "in", tmp_path / "out", tmp_path / "sheet.csv"
    save(inbox / "student-01.ipynb", paper("from helpers import best", rms=USES_BEST)[:-1])
    save(inbox / "student-02.ipynb", paper()[:-1])
    sheet.write_text("Student,ID,quiz (1)\nPoints Possible,,12\nA,student-01,\nB,student-02,\n")

    def exported():
        coursekit("export", out, "--to", "canvas", "--sheet", sheet, "--out", tmp_path / "up.csv")
        return [line.split(",")[2] for line in (tmp_path / "up.csv").read_text().splitlines()[2:]]

    printed = coursekit("grade", QUIZ, inbox, "--out", out).stdout
    assert (
        "student-01: [held] q1: The answer needs cell 6" in printed
        and "coursekit adjust" in printed
    )
    assert ",".join(grades(out)["student-01"].values()) == "student-01,held,,9,,12,,2,1,1,2,0"
    assert exported() == ["", "9"]
    page = out / "feedback" / "student-01.html"
    assert "held for a person" in page.read_text("utf-8")
    assert "q1: The answer needs" in (out / "report.html").read_text("utf-8")

    assert grade_here([inbox], out).examined == ["student-01"]  # in case the cause has gone
    for points, reason in [(1, "A guess."), (2.5, "Ran it <by hand>.")]:
        coursekit("adjust", out, "student-01", "q1", points, "--reason", reason)
    assert exported() == ["8.5", "9"] and "Ran it &lt;by hand&gt;." in page.read_text("utf-8")
    assert len(list(out.glob("results/student-01/*-mark-*"))) == 2
    assert grade_here([inbox], out).examined == []
    assert grades(out)["student-01"]["q1"] == "2.5"
    save(inbox / "student-01.ipynb", paper(rms="return 0")[:-1])
    grade_here([inbox], out)
    assert grades(out)["student-01"]["status"] == "held"  # the mark was for other code

    for arguments, words in [
        (("nobody", "q1", 1, "x"), "no student"),
        (("student-01", "q9", 1, "x"), "use one of"),
        (("student-01", "q1", 4, "x"), "from 0 to 3"),
        (("student-01", "q1", -1, "x"), "from 0 to 3"),
        (("student-01", "q1", float("nan"), "x"), "from 0 to 3"),
        (("student-01", "q1", 1, " "), "reason"),
    ]:
        with pytest.raises(GraderError, match=words):
            here("adjust", out, *arguments[:3], "--reason", arguments[3])


def test_a_source_sets_its_own_limits(tmp_path):
    source = edited_quiz(tmp_path, "q6 = ", "TIME_LIMIT = 0.5\nMEMORY_LIMIT = 300\nq6 = ")
    save(
        tmp_path / "in" / "slow.ipynb",
        paper("import time\nbest = time.sleep(1.5) or 1", rms=USES_BEST),
    )
    save(tmp_path / "in" / "large.ipynb", paper("best = np.zeros(10**8).size > 0", rms=USES_BEST))
    for options, q1 in [([], ""), (["--timeout", 9, "--memory", 2000], "3")]:
        coursekit("grade", source, tmp_path / "in", "--out", tmp_path / "out", *options)
        assert [row["q1"] for row in grades(tmp_path / "out").values()] == [q1, q1]
    with pytest.raises(GraderError, match="TIME_LIMIT must be a number of seconds"):
        load_source(edited_quiz(tmp_path, "q6 = ", "TIME_LIMIT = '2 min'\nq6 = "))


def test_a_renamed_source_gives_the_same_marks(tmp_path):
    save(tmp_path / "student-01.ipynb", paper())
    source = load_source(edited_quiz(tmp_path, name="quiz_fixed.py"))
    grade_here([tmp_path / "student-01.ipynb"], tmp_path / "out", source)
    assert grades(tmp_path / "out")["student-01"]["auto_score"] == "9"


MEDIAN, MEAN = (
    'right("The median", "Only order matters to it."),',
    'wrong("The mean", "One value moves it without limit."),',
)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (["integers(1, 9)", "integers(1, 8)"], "q3 was handed out with other numbers"),
        (["tolerance=0.001", "tolerance=0.001, skip=[4]"], "q3 was handed out with other numbers"),
        ([MEDIAN, "", MEAN, MEAN + MEDIAN], "q4 was handed out with other options"),
        (
            ["def centre", "def center", "    centre,", "    center,"],
            "q2 was handed out under another name",
        ),
        (["## q3.", "## q7.", "q3 = ", "q7 = "], "q7 was not in the hand-out"),
    ],
)
def test_a_source_that_no_longer_fits_the_hand_out_is_refused(tmp_path, changes, words):
    notebook = save(tmp_path / "student-01.ipynb", paper())
    done = coursekit("grade", edited_quiz(tmp_path, *changes), notebook, "--out", tmp_path / "out")
    assert done.returncode == 1 and words in done.stderr and not (tmp_path / "out").exists()


def test_a_mended_source_still_fits_and_a_stray_edition_is_held(tmp_path):
    changes = [
        "The mean",
        "The average",
        "tolerance=0.001",
        "tolerance=0.002",
        "points=3",
        "points=4",
    ]
    source = edited_quiz(tmp_path, *changes)
    last_year = load_source(
        edited_quiz(tmp_path, "integers(1, 9)", "integers(2, 9)", name="old.py")
    )
    save(tmp_path / "in" / "a.ipynb", last_year.solved)
    save(tmp_path / "in" / "b.ipynb", paper())
    printed = coursekit("grade", source, tmp_path / "in", "--out", tmp_path / "out").stdout
    assert [row["auto_score"] for row in grades(tmp_path / "out").values()] == ["", "10"]
    assert "a: [held] q3: q3 was handed out with other numbers" in printed


def test_a_regrade_from_stored_work_keeps_its_cards_and_files(tmp_path):
    cells = after(
        paper(rms=USES_BEST, centre="return gone"), "load_motorcycle", "from helpers import best"
    )
    path = save(tmp_path / "in" / "a" / "quiz.ipynb", cells)
    notebook = json.loads(path.read_text())
    next(c for c in notebook["cells"] if c["source"] == ['check("q2")'])["outputs"] = [
        card("q2: solved. Right.")
    ]
    path.write_text(json.dumps(notebook))
    path.with_name("helpers.py").write_text("best = 1")
    grade_here([tmp_path / "in"], tmp_path / "out")
    source = load_source(edited_quiz(tmp_path, "points=3", "points=4"))
    grade_here([save(tmp_path / "b.ipynb", paper())], tmp_path / "out", source)
    assert [grades(tmp_path / "out")["a"][name] for name in ("q1", "q2")] == ["4", ""]
