"""A hand-out holds no solution, hidden test or marker's note."""

import lzma
import subprocess
import sys

import pytest
from papers import QUIZ, coursekit, edited_quiz, paper, quiz, save

from autograder import GraderError
from autograder.release import release
from autograder.source import load_source

BEFORE = "# %% [markdown]\n# ## q2."


def with_cell(tmp_path, cell):
    return edited_quiz(tmp_path, BEFORE, f"{cell}\n\n{BEFORE}")


def handed_out(path):
    return lzma.decompress(load_source(path).assignment.released().to_bytes()).decode()


@pytest.mark.parametrize(
    "cell",
    [
        '# %% [markdown] tags=["grader"]\n# WHISPER',
        "# %% Note [md] tags=['draft', 'grader']\n# WHISPER",
        '# %% [raw] tags=["grader"]\n# WHISPER',
        '#%% {"tags": ["grader"]}\nWHISPER = 1',
        '# %% tags=["grader"]\n# %%time\nWHISPER = 1',
        "# %% [markdown]\n# Shown. <!-- WHISPER\n# more -->",
        "# %% [markdown]\n# A ` tick. <!-- WHISPER `x` -->",
    ],
)
def test_withheld(tmp_path, cell):
    assert "WHISPER" not in handed_out(with_cell(tmp_path, cell))


@pytest.mark.parametrize(
    "cell",
    [
        '# %% nbgrader={"grade": false, "grade_id": "grader-1", "locked": true}\nSHOWN = 1',
        "# %% [markdown]\n# ### Hidden tests\n# SHOWN: grading tries more.",
        "# %% About the autograder\nSHOWN = 1",
        "# %% [markdown]\n# ### Solution\n# SHOWN: begin tests early, and end solutions with `<!-- x -->`.",
    ],
)
def test_handed_out(tmp_path, cell):
    assert "SHOWN" in handed_out(with_cell(tmp_path, cell))


@pytest.mark.parametrize(
    ("cell", "line"),
    [
        ("# %%\n### BEGIN HIDDEN TESTS\nassert True\n### END HIDDEN TESTS", 1),
        ("# %%\nx = 1  # SOLUTION", 1),
        ("# %%\n# HIDDEN\nassert True", 1),
        ("# %%\n## Hidden Test ##\nassert True", 1),
        ("# %%\ndef f():\n    # Begin solution:\n    return 1", 2),
        ("# %%\ndef f():\n    # BEGIN_SOLUTION\n    return 1", 2),
        ("# %%\ndef f():\n    # BEGIN SOLUTION NO PROMPT\n    return 1", 2),
        ("# %% [markdown]\n# Why?\n# === BEGIN MARK SCHEME ===\n# Because.", 2),
        ("# %% [markdown]\n# ### BEGIN SOLUTION\n# Because.", 1),
        ("# %% [markdown]\n# **SOLUTION:** because.", 1),
        ("# %% [raw]\n# # BEGIN TESTS", 1),
        ("# %% [markdown]\n# Why?\nq9 = Written(rubric={'Because': 1})", 2),
        ('# %% [markdown] nbgrader={"solution": true}\n# Because.', 0),
        ('# %% nbgrader={"solution": true}\nx = 1', 0),
        ('# %%\nx = 1\n  # %% tags=["grader"]\nx = 2', 2),
        ('# %%\n# tags=["grader"]\nx = 1', 1),
        ("# %% [markdown]\n# Why?\n# <!-- Because.", 2),
        ("# %%\n# <!-- Because. -->", 1),
        ("# %%\nHIDDEN = [case([1])]", 1),
        ("# %% grader\nx = 1", 0),
        ('# %% tags=["Grader"]\nx = 1', 0),
        ('# %% tags=["graders"]\nx = 1', 0),
        ('# %% tag=["grader"]\nx = 1', 0),
        ('# %% tags="grader"\nx = 1', 0),
        ("# %% tags=[grader\nx = 1", 0),
        ('# %% [markdown] tags=["solution"]\n# Because.', 0),
    ],
)
def test_refused_with_its_line(tmp_path, cell, line):
    first = QUIZ.read_text("utf-8").partition(BEFORE)[0].count("\n") + 1
    with pytest.raises(GraderError, match=f"^quiz.py, line {first + line}: "):
        load_source(with_cell(tmp_path, cell))


def test_a_numbers_solution_is_not_handed_out(tmp_path):
    changes = ['# %% tags=["grader"]\ndef break_even', "# %%\ndef break_even"]
    changes += ['@mistake("That is up', '# %% tags=["grader"]\n@mistake("That is up']
    with pytest.raises(GraderError, match="students would get its solution"):
        load_source(edited_quiz(tmp_path, *changes))


def test_a_source_is_not_a_file_to_hand_out(tmp_path):
    with pytest.raises(GraderError, match="quiz.py holds solutions"):
        load_source(with_cell(tmp_path, "# %% tags=['grader']\nFILES = ['quiz.py']"))


def test_solutions_and_hand_outs_are_kept_apart(tmp_path):
    other = load_source(edited_quiz(tmp_path, name="other.py"))
    blank = release(quiz(), tmp_path / "week1")
    before = blank.read_bytes()
    for source, folder in [(quiz(), "week1"), (other, "week1"), (quiz(), "week1/solved")]:
        with pytest.raises(GraderError, match="is a hand-out"):
            release(source, tmp_path / folder, solutions=True)
    assert blank.read_bytes() == before and len(list(blank.parent.iterdir())) == 2
    for _ in range(2):
        release(other, tmp_path / "week2" / "solved", solutions=True)
    with pytest.raises(GraderError, match="holds solutions"):
        release(quiz(), tmp_path / "week2")
    assert "holds the source" in coursekit("release", "other.py", "--out", ".", cwd=tmp_path).stderr


@pytest.mark.parametrize("command", ["release", "gradescope"])
def test_a_source_that_does_not_validate_is_refused(tmp_path, command):
    done = coursekit(
        command, edited_quiz(tmp_path, "[70, 35]", "[70, 25]"), "--out", tmp_path / "out"
    )
    assert done.returncode == 1 and "q5: the solution earns 1 of 2" in done.stderr
    assert not (tmp_path / "out").exists()


def pytest_in(folder, *options):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_under_nbval_a_notebook_never_runs_where_it_could_read_the_source(tmp_path):
    source = edited_quiz(tmp_path, name="quiz_fixed.py")
    release(quiz(), tmp_path / "repository")
    copy = f"open({str(tmp_path / 'stolen')!r}, 'w').write(open({str(source)!r}).read())"
    no_edge = "return np.sqrt(np.mean(np.square(x)))"
    save(tmp_path / "repository" / "quiz.ipynb", paper(copy, rms=no_edge))
    done = pytest_in(tmp_path / "repository", "--nbval-lax", f"--assignment-source={source}")
    assert "8 / 9" in done.stdout and not (tmp_path / "stolen").exists()


def test_the_plugin_is_idle_in_other_projects(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test_it(record_property):\n    record_property('mark', 5)\n"
        "    assert 'autograder_pytest' in sys.modules\n"
        "    assert not {'autograder', 'numpy', 'psutil'} & sys.modules.keys()\n"
    )
    done = pytest_in(tmp_path, "-p", "no:nbval", "-p", "no:xdist", "-p", "no:hypothesispytest")
    assert done.returncode == 0 and "score" not in done.stdout, done.stdout
