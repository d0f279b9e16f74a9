"""An imported source gives the marks that its own grader gave, and leaks nothing."""

import lzma
import subprocess
import sys

import pytest
from foreign import (
    FARM,
    FARM_ANSWERS,
    FARM_STUDENTS,
    PRICES,
    SHOP,
    SHOP_ANSWERS,
    SHOP_STUDENTS,
    answer,
    answered,
    block,
    cell,
    filled,
    graded,
    handed_out_by_nbgrader,
    id_of,
    question,
    write,
)
from papers import Seat, grade_here, grades, here

from autograder import GraderError
from autograder.examiner import Examiner
from autograder.importing.converting import import_notebook
from autograder.release import notebook_text, release
from autograder.source import load_source
from autograder.submission import Unreadable, read_notebook, require_assignment
from autograder.validate import require_valid
from autograder.written import find_answers

BLANK = handed_out_by_nbgrader(SHOP)
HALF = answer(
    "half", "def half(x):\n    ### BEGIN SOLUTION\n    return x / 2\n    ### END SOLUTION"
)
FARM_HANDOUT = [
    cell("code", '# Initialize Otter\nimport otter\ngrader = otter.Notebook("farm.ipynb")'),
    cell("markdown", "# The farm"),
    cell("code", "import numpy as np\nseed = 7"),
    cell("markdown", "Write `legs(hens, cows)`."),
    cell("code", "def legs(hens, cows):\n    ..."),
    cell("code", 'grader.check("q1")'),
    cell("markdown", "Draw `yields`, and set `best`."),
    cell("code", "rng = np.random.default_rng(seed)\nbest = ..."),
    cell("code", 'grader.check("q2.1")'),
    cell("markdown", "Set `barn` to the animals' names, in order."),
    cell("code", "barn = ..."),
    cell("code", 'grader.check("barn")'),
    cell(
        "markdown",
        "<!-- BEGIN QUESTION -->\n\nWhy do the yields differ from one field to the next?",
    ),
    cell("markdown", "_Type your answer here, replacing this text._"),
    cell("markdown", "<!-- END QUESTION -->"),
    cell("code", "grader.export(pdf=False)"),
]


def imported(folder, cells):
    notes = import_notebook(write(folder / "old.ipynb", cells), folder / "new.py").notes
    return load_source(folder / "new.py"), "\n".join(notes)


def as_read(folder, cells):
    return read_notebook(write(folder / "student.ipynb", cells).read_bytes())


def scores(examiner, notebook):
    return [None if mark.held else mark.score for mark in examiner.examine(notebook).marks.values()]


def written(notebook, source):
    found = find_answers(notebook, source.assignment)
    return [each.text for each in [*found.answers.values(), found.unplaced]]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    old = write(folder / "source" / "shop" / "shop.ipynb", SHOP)
    (old.parent / "prices.txt").write_text(PRICES)
    (old.parent / "model.py").write_text("### BEGIN SOLUTION")
    printed = here("import", old, "--out", folder / "new" / "shop.py")
    source = load_source(folder / "new" / "shop.py")
    with Examiner(source.assignment) as examiner:
        yield source, examiner, printed


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    source, _ = imported(tmp_path_factory.mktemp("farm"), FARM)
    with Examiner(source.assignment) as examiner:
        yield source, examiner


def test_the_command_names_each_question_and_what_it_could_not_carry(shop):
    for line in [
        "q3  tests     0.25  was uses-taxed",
        "Handed out with it: prices.txt, shop-1-till.png",
        "model.py holds solutions",
        "cell 2: a raw cell",
        "cell 3: `%config",
        "cell 20: its mark scheme",
        "It validates.",
    ]:
        assert line in shop[2]


def test_a_release_has_no_solution_hidden_test_or_mark_scheme(shop, farm, tmp_path):
    secrets = ["7193", "* RATE", "reverse=True", "proportional", "the rent", "/ 9", "spread == 7"]
    secrets += ["2 * hens", "max(yields)", "the soil", "for the author", '\\"cow\\"', "100,"]
    for source in (shop[0], farm[0]):
        notebook = release(source, tmp_path / source.assignment.name)
        text = (
            notebook.read_text()
            + lzma.decompress(notebook.with_suffix(".checks").read_bytes()).decode()
        )
        assert [secret for secret in secrets if secret in text] == []
    assert ("code", "barn = ...") in farm[0].assignment.starter


@pytest.mark.parametrize("student", SHOP_STUDENTS)
def test_nbgraders_hand_out_gets_nbgraders_marks(shop, tmp_path, student):
    changes, marks = SHOP_STUDENTS[student]
    assert scores(shop[1], as_read(tmp_path, filled(BLANK, SHOP_ANSWERS | changes))) == marks


def test_deleted_copied_and_unlabelled_test_cells_cost_nothing(shop, tmp_path):
    cells = filled(BLANK, SHOP_ANSWERS)
    serving = next(each for each in cells if id_of(each) == "serving")
    for changed in (
        [each for each in cells if not each["metadata"].get("nbgrader", {}).get("grade")],
        [each | {"metadata": {}} for each in cells],
        [
            each | {"metadata": serving["metadata"]} if id_of(each) == "ends" else each
            for each in cells
        ],
    ):
        assert scores(shop[1], as_read(tmp_path, changed)) == [1.5, 0.25, 1, 3]


@pytest.mark.parametrize("student", FARM_STUDENTS)
def test_otters_hand_out_gets_otters_marks(farm, tmp_path, student):
    changes, marks = FARM_STUDENTS[student]
    notebook = as_read(tmp_path, answered(FARM_HANDOUT, FARM_ANSWERS | changes))
    assert scores(farm[1], notebook) == pytest.approx(marks, abs=1e-4)


def test_their_blanks_are_not_attempted(shop, farm, tmp_path):
    require_valid(farm[0])
    for (source, examiner, *_), cells in ((shop, BLANK), (farm, FARM_HANDOUT)):
        notebook = as_read(tmp_path, cells)
        require_assignment(notebook.cells, source.assignment)
        assert {m.status for m in examiner.examine(notebook).marks.values()} == {"not attempted"}
        assert not any(written(notebook, source))
    with pytest.raises(Unreadable):
        require_assignment([("markdown", "# The shop")], shop[0].assignment)


def test_a_task_waits_for_a_marker_though_nothing_is_written_under_it(shop, tmp_path):
    grade_here([write(tmp_path / "student-01.ipynb", BLANK)], tmp_path / "out", shop[0])
    *others, task = (key.name for key in shop[0].assignment.written)
    row = grades(tmp_path / "out")["student-01"]
    assert {row[name] for name in others} == {"0"} and row[task] == ""
    assert "All the code" in Seat(tmp_path / "out").open("student-01", task).view["html"]


@pytest.mark.parametrize("has_ids", [True, False])
def test_written_answers_reach_their_questions(shop, farm, tmp_path, has_ids):
    cells = filled(BLANK, SHOP_ANSWERS | {"why": "It is fair.", "own": "off = 3"})
    cells = [each if has_ids else each | {"metadata": {}} for each in cells]
    notebook = as_read(tmp_path, [*cells, cell("markdown", "Ours is dearer.")])
    assert written(notebook, shop[0]) == ["It is fair.", "off = 3", "Ours is dearer.", ""]
    notebook = as_read(tmp_path, answered(FARM_HANDOUT, FARM_ANSWERS | {"_Type": "The rain."}))
    assert written(notebook, farm[0]) == ["The rain.", ""]


def test_work_under_a_practice_heading_is_no_written_answer(shop):
    cells = list(shop[0].assignment.starter)
    place = next(n for n, (_, text) in enumerate(cells) if "(practice)" in text)
    cells.insert(place + 1, ("markdown", "A thought of my own."))
    assert not any(written(read_notebook(notebook_text(cells).encode()), shop[0]))


def test_nbval_passes_the_solution_whose_cells_use_what_a_test_defined(tmp_path):
    tests = graded(
        "t", 1, "from nose.tools import assert_equal as eq\ncheck = 4\neq(half(check), 2)"
    )
    source, notes = imported(tmp_path, [HALF, tests, cell("code", "eq(check, 4)")])
    assert "cell 2: nose does not run" in notes
    notebook = release(source, tmp_path / "solved", solutions=True)
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "-p", "no:cacheprovider", notebook]
    result = subprocess.run(command, capture_output=True, text=True, cwd=notebook.parent)
    assert result.returncode == 0, result.stdout
    assert "1 / 1" in result.stdout


def test_a_test_above_every_answer_is_a_gift(tmp_path):
    cells = [graded("version", 1, "assert 1 < 2"), HALF, graded("t", 1, "assert half(2) == 1")]
    require_valid(imported(tmp_path, cells)[0])


def test_autotests_become_asserts_of_the_solutions_values(tmp_path):
    tests = graded("t", 1, "### AUTOTEST half(3); half(8)\n### HASHED AUTOTEST half(14386)")
    source, notes = imported(tmp_path, [HALF, tests])
    (test,) = source.assignment.keys[0].visible
    assert 'str(half(3)) == "1.5"' in test["code"]
    assert "7193" not in test["code"]
    assert "autotests.yml was not found" in notes
    assert not source.questions["q1"].faults


def test_text_that_looks_like_a_sources_own_stays_where_it_was(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\n# %% more\nassert half(7193) \n### END HIDDEN TESTS"
    cells = [
        HALF,
        answer(
            "shell",
            "%%bash\nif true; then\n  ### BEGIN SOLUTION\n  echo 7193\n  ### END SOLUTION\nfi",
        ),
        cell("code", "Test = q1 = (7\n% 4)\nif Test:\n    !ls\n# %% part two"),
        graded("t", 1, f"s = '''\\n'''; t = \"\"\"a\"\"\"\nassert len(s) + Test == 4\n{hidden}"),
        cell("markdown", "%% a\n7193", grade_id="m", grade=True, solution=True, points=1),
    ]
    source, notes = imported(tmp_path, cells)
    assert "7193" not in repr(source.assignment.released())
    assert not source.questions["q1_q"].faults
    assert "cell 2: `%%bash`" in notes
    assert "cell 3: `!ls`" in notes


OLD_OTTER = [
    cell("markdown", "Halve it.\n\n```\nBEGIN QUESTION\nname: q1\npoints: 3\n```"),
    cell("code", "def half(x):\n    return x / 2 # SOLUTION"),
    cell("code", "## Test ##\nhalf(2)", "1.0"),
    cell("code", "## Hidden Test ##\nhalf(3)", "1.5"),
    cell("markdown", "Why?\n\n```\nBEGIN QUESTION\nname: q2\nmanual: true\npoints: 2\n```"),
    cell("markdown", "**SOLUTION:** Because."),
]
BY_EXCEPTION = [
    cell("raw", "# ASSIGNMENT CONFIG\ntests:\n  ok_format: false"),
    *question(
        "name: q1\npoints: [1.5, 1.5]",
        "Halve it.",
        OLD_OTTER[1],
        cell("code", "def test_two(half):\n    assert half(2) == 1"),
        cell(
            "code", "# HIDDEN\ndef test_odd(env):\n    assert env['half'](3) == 1.5\n\ntest_odd({})"
        ),
    ),
    *question("name: q2\nmanual: true\npoints: 2", "Why?", cell("markdown", "Because.")),
]
FENCED = [
    cell("markdown", f"```otter\n{each['source']}\n```") if each["cell_type"] == "raw" else each
    for each in BY_EXCEPTION
]


@pytest.mark.parametrize(
    "cells", [OLD_OTTER, BY_EXCEPTION, FENCED], ids=["old", "raising", "fenced"]
)
def test_otters_other_layouts(tmp_path, cells):
    source, _ = imported(tmp_path, cells)
    assert [key.points for key in source.assignment.keys] == [3, 2]
    assert "Because" not in repr(source.assignment.released())
    floored = [(kind, text.replace("x / 2", "x // 2 * 1.0")) for kind, text in source.solved]
    with Examiner(source.assignment) as examiner:
        assert scores(examiner, floored) == [1.5]


def test_a_manual_question_with_tests_shows_its_code_to_the_marker(tmp_path):
    cells = question("name: q1\nmanual: true", "Halve the number.", OLD_OTTER[1], OLD_OTTER[2])
    source, _ = imported(tmp_path, cells)
    code = "def half(x):\n    return x * 0.5"
    assert written(as_read(tmp_path, [cells[1], cell("code", code)]), source) == [code, ""]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (BLANK, "a student's copy"),
        (FARM_HANDOUT, "a copy that otter made"),
        ([cell("code", "1")], "neither nbgrader's"),
        ([HALF], "no question with points"),
        ([HALF, graded("t", "many", "1")], "cell 2: its points are 'many'"),
        ([HALF, graded("t", 1, "1"), graded("t", 1, "1")], "cell 3: its id"),
        ([HALF, graded("t", 1, "### BEGIN HIDDEN TESTS")], "cell 2: BEGIN HIDDEN TESTS has no END"),
        (FARM[:-1], "has no END QUESTION"),
        (block("QUESTION", settings="name: [q"), "cell 1: its settings are not YAML"),
        (block("TESTS"), "outside any question"),
        ([{"cell_type": "code", "metadata": 3}], "metadata is damaged"),
        ([3], "not a version 4 notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_source_is_refused_and_nothing_is_written(tmp_path, cells, message):
    with pytest.raises(GraderError, match=f"old.ipynb cannot be imported: .*{message}"):
        imported(tmp_path, cells)
    assert [path.name for path in tmp_path.iterdir()] == ["old.ipynb"]


def test_another_language_is_refused(tmp_path):
    with pytest.raises(GraderError, match="written in R"):
        import_notebook(write(tmp_path / "old.ipynb", SHOP, language="R"), tmp_path / "new.py")


@pytest.mark.parametrize("name", ["shop.py", "prices.txt"])
def test_no_file_is_overwritten(tmp_path, name):
    old = write(tmp_path / "old" / "shop.ipynb", SHOP)
    (old.parent / "prices.txt").write_text(PRICES)
    (tmp_path / name).write_text("mine")
    with pytest.raises(GraderError, match="already exists"):
        import_notebook(old, tmp_path / "shop.py")
    assert [path.read_text() for path in tmp_path.iterdir() if path.is_file()] == ["mine"]
