"""Each lost point has its true reason, on the student's page, in the report and in the zip."""

import html
import io
import json
import re
import shutil
import zipfile

import pytest
from papers import Seat, feedback_of, grade_here, here, paper, quiz, save, save_zip

from autograder import GraderError
from autograder.classroom.similarity import fingerprint_of, similar_groups


def instead_of(start, text):
    return [
        ("code", text) if kind == "code" and start in old else (kind, old) for kind, old in paper()
    ]


CLASS = {
    "syntax": paper(rms="return np.sqrt(np.mean(x * x)"),
    "misnamed": instead_of("def rms", "def root_mean_square(x):\n    return 1"),
    "misspelt": instead_of("answer_q4 =", 'anwser = 1\nanswer4 = "AC"'),
    "unfinished": paper(rms="total = sum(x)\nraise NotImplementedError"),
    "blank": quiz().assignment.starter,
    "constant": paper(rms="return 0.0", answer_q4="'BC'"),
    "refused": paper(rms="from coursekit.metrics import rmse\nreturn rmse(x, np.zeros(len(x)))"),
}


def words(page):
    return " ".join(
        html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", page, flags=re.S)).split()
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("feedback")
    for student, cells in CLASS.items():
        save(folder / "in" / f"{student}.ipynb", cells)
    seat = Seat(grade_here([folder / "in"], folder / "out").book.folder)
    seat.open("syntax").save(ticked=["Mentions order"], comment="<b>Why</b>?")
    seat.open("misnamed").save(1.5)
    seat.open("misspelt").save(0)
    return folder / "out"


@pytest.mark.parametrize(
    ("student", "parts"),
    [
        (
            "syntax",
            [
                "Its cell failed. SyntaxError",
                "Your answer def rms(x): return np.sqrt(np.mean(x * x)",
            ],
        ),
        ("syntax", ["✓ Mentions order (1) ✗ Missing: Gives an example (2) Comment. <b>Why</b>?"]),
        ("misnamed", ["defines root_mean_square , and the question asks for rms", "return 1"]),
        ("misnamed", ["1.5 of 3", "Marked as a whole. A full answer: Mentions order (1);"]),
        ("misspelt", ["defines answer4 ,", "✗ Missing: Mentions order (1) ✗ Missing: Gives"]),
        ("unfinished", ["still reaches raise NotImplementedError", "total = sum(x)"]),
        ("blank", ["rms is not written yet"]),
        ("constant", ["✗ ordinary inputs · ✓ empty · ✗ large No group earns points until"]),
        ("constant", ["A is right, and you left it out. Only order", "Not B. One value moves it"]),
        ("refused", ["Your answer calls coursekit.metrics.rmse"]),
    ],
)
def test_the_true_reason(out, student, parts):
    page = words(feedback_of(out, student))
    assert [part for part in parts if part not in page] == []


def test_a_zero_for_another_reason_does_not_blame_the_rubric(out, tmp_path):
    copy = shutil.copytree(out, tmp_path / "out")
    here("adjust", copy, "refused", "q6", 0, "--reason", "Copied.")
    page = words(feedback_of(copy, "refused"))
    assert "Set by hand. Copied." in page and "Missing" not in page


def test_the_report_counts_every_kind_of_loss(out):
    report = words((out / "report.html").read_text("utf-8"))
    for part in [
        "Root mean square 14% 1 of 7 1 3",  # one blank, and three that did not run
        "q1 1 Syntax error.",
        "q1 1 Misnamed.",
        "q1 1 Refused. Your answer calls",
        "q4 1 Chose B. “The mean”",
        "q4 1 Left out A. “The median”",
        "q6 2 Rubric line missed. Gives an example",
        "q6 1 Rubric line missed. Mentions order",
    ]:
        assert part in report


def test_copies_are_listed_as_groups_and_so_is_the_solution(tmp_path):
    same = "The median looks only at the middle value, so a huge outlier leaves it alone."
    for n in range(8):
        text = same if n < 4 else f"Answer number {n} is in words of its own {n * 'x'} here."
        own = {} if n == 7 else {"predict": f"return np.full(len(X_test), {n})"}
        save(tmp_path / "in" / f"s{n}.ipynb", paper(written=text, **own))
    grade_here([tmp_path / "in"], tmp_path / "out")
    report = words((tmp_path / "out" / "report.html").read_text("utf-8"))
    assert "q6 s0 , s1 , s2 , s3 100% alike" in report
    assert "q5 s7 the same as the solution" in report and report.count("% alike") == 1


def test_renaming_or_a_small_edit_hides_no_copy_and_common_code_is_none():
    original = "def f(x):\n  t = 0\n  for v in sorted(x)[1:-1]:\n    if v > 0 and v % 2:\n      t += v ** 2 / len(x)\n  return np.sqrt(t)"
    renamed = original.replace("t ", "total ").replace("(t)", "(total)  # mine")
    common = "def f(x):\n  a = np.asarray(x, dtype=float)\n  return np.sqrt(np.mean(np.square(a - a.mean()))) if len(a) else 0.0"
    texts = {"a": original, "b": renamed, "c": original + " + 0", "d": original}
    texts |= {f"s{n}": common for n in range(26)}
    groups = similar_groups({s: fingerprint_of(t, "", True) for s, t in texts.items()}, True)
    assert [group.students for group in groups] == [["a", "b", "c", "d"]]


def packed(tmp_path, files, system, *options):
    """The last file's written answer is left unmarked."""
    out = grade_here([save_zip(tmp_path / "in.zip", files)], tmp_path / "out").book.folder
    seat = Seat(out)
    for item in seat.around["items"][:-1]:
        seat.open(item["name"]).save(2, comment="``` <script>$x$ =1+1")
    printed = here("feedback", out, "--to", system, "--out", tmp_path / "back", *options)
    assert "Not settled, so left" in printed
    if system == "blackboard":
        return (tmp_path / "back").read_text("utf-8")
    with zipfile.ZipFile(tmp_path / "back") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_canvas_gets_the_kind_of_file_that_the_student_sent(tmp_path):
    inner = save_zip(io.BytesIO(), {"work/quiz.ipynb": paper()}).getvalue()
    names = ["a_LATE_101_51_my quiz.ipynb", "b_102_52_work.zip", "c_103_53_quiz.ipynb"]
    back = packed(tmp_path, dict(zip(names, [paper(rms="return 0"), inner, paper()])), "canvas")
    assert list(back) == names[:2]
    cells = ["".join(cell["source"]) for cell in json.loads(back[names[0]])["cells"]]
    assert "8 of 12" in cells[1] and cells[-1].startswith("````text\nq6. Explain: 2 of 3")
    assert b"11 of 12" in zipfile.ZipFile(io.BytesIO(back[names[1]])).read("feedback.html")


def test_moodle_gets_a_folder_for_each_member(tmp_path):
    files = {f"Team {team}_assignsubmission_file/q.ipynb": paper() for team in ("A_13", "B_14")}
    with pytest.raises(GraderError, match="Team A is a group"):
        packed(tmp_path, files, "moodle")
    assert not (tmp_path / "back").exists()
    rows = "Participant 11,S 1,Team A\nParticipant 12,S 2,Team A\nParticipant 13,S 3,Team B\n"
    (tmp_path / "w.csv").write_text(f"Identifier,Full name,Group\n{rows}")
    back = packed(tmp_path, files, "moodle", "--sheet", tmp_path / "w.csv")
    assert list(back) == [f"Participant_{n}_assignsubmission_file/feedback.html" for n in (11, 12)]


def test_brightspace_gets_its_own_folder_names(tmp_path):
    folders = [f"50{n}-77 - Student 0{n} - Sep 24, 2026 926 PM" for n in (1, 2)]
    back = packed(tmp_path, {f"{name}/q.ipynb": paper() for name in folders}, "brightspace")
    assert list(back) == [f"{folders[0]}/feedback.html"]


def test_blackboard_gets_text_in_its_sheet(tmp_path):
    files = {f"W_s{n}_attempt_2027-02-02-10-00-00_q.ipynb": paper() for n in (1, 2)}
    (tmp_path / "s.csv").write_text(
        "Username,W [Total Pts: 12 Score] |27,Feedback to Learner\ns1,,\ns2,,\n"
    )
    _, first, second = packed(
        tmp_path, files, "blackboard", "--sheet", tmp_path / "s.csv"
    ).splitlines()
    assert first.startswith("s1,11,") and "&lt;script&gt;" in first and second == "s2,,"
