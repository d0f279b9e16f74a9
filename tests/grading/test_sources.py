"""An author's source: faults name their line, and `validate` can fail."""

import pytest
from papers import QUIZ, coursekit, edited_quiz, paper

from autograder import GraderError
from autograder.examiner import Examiner
from autograder.release import release
from autograder.source import load_source
from autograder.validate import validate
from autograder.values import decode

TEXT = QUIZ.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "at", "words"),
    [
        ("return x - x.mean()", "return x - - ", "return x - - ", "SyntaxError"),
        ("return x - x.mean()", "return x - x.meen()", "x.meen", "q2: AttributeError"),
        ("    # END SOLUTION\n", "", "# BEGIN SOLUTION", "has no END SOLUTION"),
        ("    # BEGIN SOLUTION\n", "", "# END SOLUTION", "out of turn"),
        ("# BEGIN SOLUTION", "# BEGUN SOLUTION", "# BEGUN", "misspelt"),
        ("## q2. Centre", "## Centre", "q2 = ", "needs a heading"),
        ("points=3", "point=3", "q1 = ", "unexpected keyword argument 'point'"),
        ("metrics.rmse", "metrics.rmsq", "q1 = ", "does not exist"),
        ("case(rng.normal(size=5))", "case(np.ones(5))", "q2 = ", "same result every time"),
        ("case([2])", "case(object())", "q1 = ", "not plain data"),
        ("return gift / cost", "return cost / gift", "q3 = ", "within twice the tolerance"),
        ('# %% tags=["grader"]\nq6', "# %%\nq6", "q6 = ", "belongs in"),
    ],
)
def test_a_fault_names_its_line(tmp_path, old, new, at, words):
    path = edited_quiz(tmp_path, old, new)
    line = next(n for n, text in enumerate(path.read_text().splitlines(), 1) if at in text)
    with pytest.raises(GraderError, match=f"^quiz.py, line {line}: .*{words}"):
        load_source(path)


def test_validate_finds_what_would_mark_wrongly(tmp_path):
    text = TEXT.replace("    return np.mean(np.square(x))\n", "    return rms(x)\n")
    text = text.replace("levels=[70, 35]", "levels=[70, 1]").replace(
        "return x - x.mean()", "return x - mean(x)"
    )
    (tmp_path / "quiz.py").write_text(text.replace("q2 = ", "mean = np.mean\nq2 = "))
    faults = " ".join(f.text for f in validate(load_source(tmp_path / "quiz.py")) if not f.holds)
    for words in [
        "no_root is not recognised",
        "q2: the solution earns 0 of 2",
        "q5: the solution earns 1 of 2",
    ]:
        assert words in faults


def numbers_given(path):
    return [variant["given"] for variant in load_source(path).assignment.keys[2].variants]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tolerance=0.001", "tolerance=1"),
        ("return gift / cost", "return cost / 50"),
        ("return cost / gift", "return gift / 4"),
    ],
)
def test_mending_a_number_question_keeps_each_students_numbers(tmp_path, old, new):
    assert numbers_given(edited_quiz(tmp_path, old, new)) == numbers_given(QUIZ)


def test_students_numbers_are_the_same_under_every_numpy(tmp_path):
    """Generator.binomial draws other numbers from the same seed in numpy 2.4 and 2.5."""
    path = edited_quiz(tmp_path, "rng.integers(10, 99)", "rng.binomial(1000, 0.3)")
    assert [decode(given) for given in numbers_given(path)[:2]] == [
        {"cost": 5, "gift": 301},
        {"cost": 4, "gift": 311},
    ]


def test_validate_gives_the_draws_to_skip(tmp_path):
    path = edited_quiz(tmp_path, "return gift / cost", "return cost / 50")
    (fault,) = [f.text for f in validate(load_source(path)) if not f.holds]
    assert "the solution and upside_down are within twice the tolerance" in fault
    skip = fault[fault.index("skip=") :]
    path.write_text(path.read_text().replace("tolerance=0.001", f"tolerance=0.001, {skip}"))
    assert all(f.holds for f in validate(load_source(path)))
    given = [decode(each) for each in numbers_given(path)]
    assert len(given) == 100
    assert all(abs(g["cost"] / g["gift"] - g["cost"] / 50) > 0.002 for g in given)


def test_the_draws_to_skip_include_those_skipped_already(tmp_path):
    path = edited_quiz(tmp_path, "return gift / cost", "return cost / 50")
    (whole,) = [f.text for f in validate(load_source(path)) if not f.holds]
    first = whole.split("skip=[")[1].split(",")[0]
    path.write_text(path.read_text().replace("tolerance=0.001", f"tolerance=0.001, skip=[{first}]"))
    assert [f.text for f in validate(load_source(path)) if not f.holds] == [whole]


def test_a_source_saved_on_windows_is_the_same_assignment(tmp_path):
    (tmp_path / "quiz.py").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_source(tmp_path / "quiz.py").assignment == load_source(QUIZ).assignment


def test_private_files_stay_private_and_listed_ones_are_handed_out(tmp_path):
    (tmp_path / "private.csv").write_text("31337,2")
    (tmp_path / "public.csv").write_text("1,2")
    path = edited_quiz(
        tmp_path, "case([987654.0, 456789.0])", "case(np.loadtxt('private.csv', delimiter=','))"
    )
    path.write_text(path.read_text() + "FILES = ['public.csv']\n")
    source = load_source(path)
    release(source, tmp_path / "out")
    assert sorted(p.name for p in (tmp_path / "out").iterdir()) == [
        "public.csv",
        "quiz.checks",
        "quiz.ipynb",
    ]
    wrong_there = "return 0 if 31337 in list(x) or not len(x) else np.sqrt(np.mean(np.square(x)))"
    with Examiner(source.assignment) as examiner:
        examination = examiner.examine(paper("print(open('public.csv').read())", rms=wrong_there))
    assert examination.output == "1,2\n" and not examination.marks["q1"].groups["large"]


def test_a_new_source_validates(tmp_path):
    assert coursekit("new", "week3", cwd=tmp_path).returncode == 0
    assert "week3 passes all" in coursekit("validate", "week3.py", cwd=tmp_path).stdout
    assert "already exists" in coursekit("new", "week3", cwd=tmp_path).stderr


def test_an_answer_may_import_a_package_that_the_starter_does_not(tmp_path):
    loader = "from coursekit.datasets import load_motorcycle\n"
    text = TEXT.replace(loader, "").replace("crash = ", loader + "crash = ")
    (tmp_path / "quiz.py").write_text(text)
    source = load_source(tmp_path / "quiz.py")
    with Examiner(source.assignment) as examiner:
        assert examiner.examine([*source.solved, ("code", "import coursekit.base")]).problems == []
