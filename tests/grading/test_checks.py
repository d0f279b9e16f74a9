"""`check` in a student's notebook, the release that it needs, and the same under nbval."""

import lzma
import re
import shutil
import subprocess
import sys

import pytest
from papers import QUIZ, compiled, paper, quiz, save

from autograder import Function, GraderError, case, mistake, show_progress
from autograder.assignment import Assignment
from autograder.keys.base import mark_here
from autograder.release import release
from autograder.values import decode


@pytest.fixture
def folder(tmp_path, monkeypatch):
    release(quiz(), tmp_path / "released")
    monkeypatch.chdir(shutil.move(tmp_path / "released", tmp_path / "moved"))
    monkeypatch.delenv("AUTOGRADER_SILENT", raising=False)
    return tmp_path / "moved"


@pytest.fixture
def run(folder, capsys):
    """Run code as the next cell of the released notebook, and return what it shows."""
    namespace = {"__name__": "__main__"}

    def run(code):
        exec(code, namespace)
        return capsys.readouterr().out

    shown = run("\n".join(text for kind, text in quiz().assignment.starter if kind == "code"))
    assert shown.count("not attempted") == 5
    run.namespace = namespace
    return run


def test_a_mistake_is_named_and_then_mended(run, folder):
    assert run("rms = lambda x: np.mean(np.square(x))\ncheck('q1')") == (
        "q1: wrong. Your function is wrong on this input.\n  cause: You left out the root.\n  x: [2]\n  expected: 2\n  yours: 4\n"
    )
    assert "is None on every input.\n  x: [2]\n  expected: 2\n  yours: None\n" in run(
        "rms = lambda x: None\ncheck('q1')"
    )
    assert repr(show_progress(folder)) == "0 of 5 checked questions solved"
    assert "q1: solved" in run("rms = lambda x: np.mean(np.square(x)) ** 0.5\ncheck('q1')")
    assert repr(show_progress(folder)) == "1 of 5 checked questions solved"
    assert "not attempted" in run("del rms\ncheck('q1')")  # as after a restart
    assert repr(show_progress(folder)) == "1 of 5 checked questions solved"


def test_a_mistake_is_named_when_the_student_also_checks_the_input():
    def half(x):
        if x < 0:
            raise ValueError
        return x / 2

    @mistake("You doubled it.")
    def doubled(x):
        return 2 * x

    question = Function(
        half,
        points=1,
        visible=[case(4), case(-1).raises(ValueError)],
        draw=lambda rng: case(rng.random()),
        mistakes=[doubled],
    )
    key = compiled(question)
    assert mark_here(key, lambda x: 4 * half(x)).mistake == "doubled"
    assert mark_here(key, lambda x: 3 * half(x)).mistake is None
    assert mark_here(key, lambda x: x / 2).mistake is None


def test_numbers_depend_on_the_id_and_the_value_is_not_shown(run):
    assert "Set `student_id`" in run("answer_q3 = 1\ncheck('q3')")
    drawn = {
        run(f"student_id = {name!r}\nprint(my_numbers('q3'))") for name in ("s1", " S1", "ｓ１")
    }
    assert len(drawn) == 1 and run("student_id = 's2'\nprint(my_numbers('q3'))") not in drawn
    run("cost, gift = my_numbers('q3').values()")
    for answer, verdict in [
        ("cost / gift + 0.00099", "solved"),
        ("[np.float32(cost / gift - 0.00099)]", "solved"),
        ("cost / gift + 0.00102", "wrong. That is not within 0.001 of the right value."),
        ("gift / cost", "upside down"),
        ("float('inf')", "one finite number"),
        ("'a half'", "one finite number"),
    ]:
        assert verdict in run(f"answer_q3 = {answer}\ncheck('q3')")


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("'AC'", "solved"),
        ("'c, a'", "solved"),
        ("['A', 'c']", "solved"),
        ("'A and C'", "solved"),
        ("'ABC'", "wrong. Not B.\n  cause: One value moves"),
        ("'A'", "left out"),
        ("'Z'", "from A to C"),
        ("2", "from A to C"),
        ("''", "not attempted"),
    ],
)
def test_choices(run, answer, verdict):
    assert verdict in run(f"answer_q4 = {answer}\ncheck('q4')")


def test_a_challenge_names_its_next_level(run):
    assert "1 of 2 levels. The next is 35." in run(
        "predict = lambda X, y, T: [y.mean()] * len(T)\ncheck('q5')"
    )
    assert "could not be scored" in run("predict = lambda X, y, T: [1, 2]\ncheck('q5')")
    assert "could not be scored" in run("predict = lambda X, y, T: None\ncheck('q5')")


def test_check_never_stops_the_notebook(run):
    assert "use one of q1, q2" in run("check('q9')")
    assert "SystemExit" in run("import sys\nrms = lambda x: sys.exit()\ncheck('q1')")


def test_a_release_holds_no_secret(folder):
    assert sorted(path.name for path in folder.iterdir()) == ["quiz.checks", "quiz.ipynb"]
    text = (folder / "quiz.ipynb").read_text() + lzma.decompress(
        (folder / "quiz.checks").read_bytes()
    ).decode()
    private = quiz().assignment.keys
    fresh_input = private[0].groups["ordinary inputs"][0]["call"]["tuple"][0]["tuple"][0]["array"]
    for secret in [
        "np.square",
        "x.mean()",
        "cost / gift",
        "weights",
        "987654",
        "Mentions order",
        "Only order",
        fresh_input,
    ]:
        assert secret not in text
    practice, final = Assignment.load(folder / "quiz.checks").keys[4].practice, private[4].final
    released = len(decode(practice["call"])[0][1]) + len(decode(practice["truth"]))
    assert released + len(decode(final["truth"])) == 133
    assert sorted([*decode(practice["call"])[0][1], *decode(practice["truth"])]) == sorted(
        decode(final["call"])[0][1]
    )


def test_a_release_never_overwrites_work(folder):
    notebook = folder / "quiz.ipynb"
    notebook.write_text(notebook.read_text().replace("between the quotes", "mine"))
    with pytest.raises(GraderError, match="has work in it"):
        release(quiz(), folder)


def nbval(*arguments):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--nbval-lax",
        "--nbval-current-env",
        "-p",
        "no:cacheprovider",
    ]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True)
    totals = re.findall(r"score: (\S+).*?Total +(\S+) / 9", done.stdout, re.DOTALL)
    return done.returncode, dict(totals), done.stdout


def test_under_nbval_the_solution_passes(folder):
    save(folder / "quiz.ipynb", paper())
    assert nbval("quiz.ipynb")[:2] == (0, {"quiz.ipynb": "9"})


def test_under_nbval_marks_do_not_need_its_kernel(folder):
    notebook = save(folder / "quiz.ipynb", paper())
    notebook.write_text(notebook.read_text().replace('"python3"', '"my-conda-env"'))
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "-p", "no:cacheprovider", "--tb=no"]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    assert "9 / 9" in printed and "5 passed" in printed and "errors" in printed


def test_under_nbval_marks_come_only_from_results(folder):
    marker = "# NBVAL_RAISES_EXCEPTION\n# NBVAL_SKIP\n"
    save(
        folder / "skipped.ipynb",
        [(k, marker + t if k == "code" else t) for k, t in quiz().assignment.starter],
    )
    save(folder / "memory.ipynb", paper(centre="return np.ones(10**10)"))
    save(folder / "no_checks.ipynb", [c for c in paper() if not c[1].startswith("check")])
    code, totals, printed = nbval("-n", "2", "--dist", "loadscope")
    assert totals == {
        "quiz.ipynb": "0",
        "skipped.ipynb": "0",
        "memory.ipynb": "7",
        "no_checks.ipynb": "9",
    }
    assert code == 1 and "11 failed" in printed


def test_under_nbval_the_source_adds_the_hidden_cases(folder):
    save(folder / "quiz.ipynb", paper(rms="return np.sqrt(np.mean(np.square(x)))"))
    assert nbval("quiz.ipynb", f"--assignment-source={QUIZ}")[:2] == (1, {"quiz.ipynb": "8"})
