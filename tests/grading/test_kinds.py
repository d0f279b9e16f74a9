"""Each kind of question, as the author's guide shows it."""

import lzma
import re
import subprocess
import sys

import matplotlib.pyplot as plt
import nbclient
import nbformat
import pytest
from guide import OPENING, TEXT, answered, asking, guide, marks, source_from
from papers import grade_here, grades, scores_of, unchecked

from autograder import GraderError
from autograder.examiner import Examiner
from autograder.keys import KINDS
from autograder.keys.forecast import interval_cost
from autograder.release import notebook_text, release
from autograder.validate import validate

RNG = "np.random.default_rng()"
SPLIT = "def split(y):\n    test = {}\n    return [n for n in range(len(y)) if n not in test], list(test)"
QUARTERS = f"np.concatenate([{RNG}.permutation(np.flatnonzero(y == c))[::4] for c in set(y)])"
SHRUNK = """class Shrunk:
    def __init__(self, prior): self.k = prior
    def fit(self, X, y): self.mean_ = sum(y) / (len(y) + self.k){}
    def predict(self, X): return {}
"""
CURVE = "def plot_curve(sizes, errors):\n    fig, ax = plt.subplots()\n    {}\n    plt.show()"
LABELLED = "ax.set(xlabel='Sample SIZE', ylabel='loss', xscale='log')"
# The question, what the student wrote, the points, the card's status, and part of its cause.
ANSWERS = [
    ("q2", "slope = lambda f, x, h: (f(x + h) - f(x)) / h", 0, "wrong", "only forwards"),
    ("q2", "slope = lambda f, x, h: 0.5 * (f(x + h) - f(x - h)) / h", 2, "solved", ""),
    ("q2", "slope = lambda f, x, h: 0 if f is abs else (f(x+h) - f(x-h)) / 2 / h", 1, "solved", ""),
    ("q3", SPLIT.format(QUARTERS), 4, "solved", ""),
    ("q3", SPLIT.format(QUARTERS.replace("rng()", "rng(0)")), 3, "partial", "from call to call"),
    ("q3", SPLIT.format(f"{RNG}.permutation(len(y))[::4]"), 3, "partial", "quarter of each class"),
    ("q3", "split = lambda y: ([], [])", 0, "wrong", "exactly one part"),
    ("q3", f"split = lambda y: (range(len(y)), {QUARTERS})", 0, "wrong", "exactly one part"),
    ("q4", SHRUNK.format("", "[self.mean_ for _ in X]"), 3, "solved", ""),
    ("q4", SHRUNK.format("", "[self.mean for _ in X]"), 2, "partial", "has no `.mean`"),
    ("q4", SHRUNK.format(" if len(y) else 1", "[self.mean_] * len(X)"), 2, "solved", ""),
    ("q4", SHRUNK.format("; self.mean_ = 2", "[2]"), 0, "wrong", ""),
    ("q5", "line = Ridge().fit(times, accel)", 0, "wrong", "default penalty"),
    ("q5", "line = Ridge(alpha=5)", 0, "wrong", ""),
    ("q5", "import sklearn.linear_model as m; line = m.Ridge(5).fit(times, accel)", 2, "solved", ""),
    ("q6", "middle, reach = -13.3, [209]", 3, "solved", ""),
    ("q6", "middle = accel.mean()", 2, "partial", "is the mean"),
    ("q6", "reach = None", 0, "not attempted", ""),
    ("q6", "middle = None", 2, "partial", "`middle` is missing"),
    ("q6", "crash = crash[1:]", 2, "solved", ""),
    ("q6", "middle = reach = 0", 0, "wrong", ""),
    ("q7", "middle = 4; scaled = [(a - 4) / reach for a in accel]", 2, "solved", ""),
    ("q7", "middle = 4", 2, "solved", ""),
    ("q7", "middle = 4; scaled = accel - 4 / reach", 1, "partial", "brackets"),
    ("q7", "middle = 4; scaled = (accel - 5) / reach", 0, "wrong", ""),
    ("q7", "middle = np.nan; scaled = accel * np.nan", 0, "wrong", ""),
    ("q7", "scaled = scaled[1:]", 0, "wrong", "should have 133"),
    ("q8", CURVE.format(f"ax.scatter(sizes[::-1], errors[::-1]); ax.axhline(0); {LABELLED}"), 4, "solved", ""),
    ("q8", CURVE.format(f"ax.plot(sizes, errors); ax.plot([1, 2], [0, 0]); {LABELLED}"), 4, "solved", ""),
    ("q8", CURVE.format("ax.semilogx(sizes, errors); ax.set_xlabel('size')"), 3, "partial", "no y label"),
    ("q8", CURVE.format(f"ax.plot(sizes, errors); {LABELLED}; plt.xscale('linear')"), 3, "partial", "x axis"),
    ("q8", CURVE.format(f"ax.plot(errors, sizes); {LABELLED}"), 0, "wrong", "changed places"),
    ("q8", CURVE.format(f"ax.plot(np.log10(sizes), errors); {LABELLED}"), 0, "wrong", "logarithms"),
    ("q8", CURVE.format(LABELLED), 0, "wrong", "Nothing is drawn"),
    ("q12", "interval = [20, 30]", 2, "recorded", ""),
    ("q12", "interval = 0, 37.5", 1, "recorded", ""),
    ("q12", "interval = 10, 14", 0, "recorded", ""),
    ("q12", "interval = 31, 17", 0, "wrong", ""),
    ("q12", "predict = lambda X, y, T: np.zeros(len(T)); interval = 50, 65", 0, "recorded", ""),
    ("q14", "remembering = lambda f: f", 1, "partial", ""),
    ("q14", "from functools import cache as remembering", 2, "solved", ""),
]  # fmt: skip


def test_the_guide_has_each_kind_and_validates():
    assert [finding.text for finding in validate(guide()) if not finding.holds] == []
    shown_elsewhere = {"sealed", "figure", "figure step", "tests"}
    assert {key.kind for key in guide().assignment.keys} == KINDS.keys() - shown_elsewhere


@pytest.mark.parametrize(("name", "code", "points", "status", "cause"), ANSWERS)
def test_answers(name, code, points, status, cause):
    seen, earned = marks(guide(), name, code)
    assert (earned.score, seen.status) == (points, status)
    assert cause in seen.cause and not (seen.cause and status == "solved")


def test_a_card_shows_a_function_that_is_an_argument():
    seen, _ = marks(guide(), "q2", "slope = lambda f, x, h: 0")
    assert seen.details[0] == ("f", "lambda x: x ** 2") and ("expected", "6") in seen.details


def test_neither_a_card_nor_the_checks_file_has_a_variables_value():
    seen, _ = marks(guide(), "q6", "middle = reach = 1")
    released = lzma.decompress(guide().assignment.released().to_bytes()).decode()
    for secret in ("-13.3", "209.0", "nothing dropped", "accel - middle", "BEGIN SOLUTION"):
        assert secret not in released and secret not in str(seen)


def test_checking_a_figure_leaves_the_students_own():
    own = plt.figure()
    plt.plot([1, 2])
    key = next(key for key in guide().assignment.keys if key.name == "q8")
    assert all(finding.holds for finding in key.findings(guide().questions["q8"]))
    assert plt.gcf() is own and plt.get_fignums() == [own.number] and len(own.gca().lines) == 1
    plt.close(own)


def test_the_interval_score_is_least_at_the_true_quantiles():
    assert interval_cost(2, 5, 4, 0.8) == 3 and interval_cost(2, 5, 6, 0.8) == pytest.approx(13)
    results = range(101)  # whose 10% and 90% quantiles are 10 and 90
    ends = [(low, high) for low in range(0, 50, 5) for high in range(50, 101, 5)]
    assert min(ends, key=lambda e: sum(interval_cost(*e, y, 0.8) for y in results)) == (10, 90)


TABLE = (
    "table = pd.DataFrame({'town': list('babc'), 'age': [30, None, 50, 70.0], 'n': [1, 2, 3, 4]})"
)
CLEAN = "clean = table.assign(age=table.age.fillna(50), twice=2 * table.n)"
MEANS = "means = table.groupby('town').n.mean()"
DOTS = "fig, ax = plt.subplots(); ax.scatter([1, 2, 3], [4, 5, 6], c=[0, 1, 0])"
CURVES = "fig, ax = plt.subplots(); ax.plot([0, 1, 2], [[0, 1], [3, 1], [6, 4]], label=['fit', 'test']); ax.legend()"  # noqa: E501
IMAGE = "fig = plt.figure(); plt.imshow(np.eye(2)); plt.colorbar()"
OWN, PLOT = "own = np.arange(1.0, 5)", "; fig, ax = plt.subplots(); ax.scatter(own, own**2)"
FIT = "; m = Ridge().fit(own[:, None], own**2)"
FOLLOWS = """Step("m", lambda own: Ridge().fit(own[:, None], own**2), probe=lambda m: m.coef_,
    points=1, when=[must("It has four rows.")(lambda own: len(own) == 4)])"""
THIRDS = "s = table.groupby('town').n.sum() / 3"
GROUPS = "g = table.groupby('town', as_index=False).age.mean()"
BARS = "fig, ax = plt.subplots(); ax.bar(['b', 'a'], [3, 1]); ax.set_ylabel('count')"


@pytest.mark.parametrize(
    ("solution", "question", "code", "share"),
    [
        (CLEAN, 'Variable("clean", points=1)', "clean = clean[clean.columns[::-1]]", 1),
        (CLEAN, 'Variable("clean", points=1)', "clean = table", 0),
        (CLEAN, 'Variable("clean", points=1)', "clean['age'] = 50", 0.67),
        (CLEAN, 'Variable("clean", points=1)', "clean['spare'] = 1", 0.67),
        (CLEAN, 'Variable("clean", points=1)', "clean = clean[::-1]", 0),
        (CLEAN, 'Variable("clean", points=1, up_to="order")', "clean = clean[::-1]", 1),
        (MEANS, 'Variable("means", points=1)', "means = {'c': 4, 'a': 2, 'b': 2}", 1),
        (MEANS, 'Variable("means", points=1)', "means.index = list('cba')", 0),
        ("names = {'age', 'n'}", 'Variable("names", points=1)', "names = ['n', 'age']", 1),
        ("names = {'age', 'n'}", 'Variable("names", points=1)', "names = ['n']", 0),
        ("m = Ridge().fit([[0], [2]], [1, 5])", 'Variable("m", points=1, probe=lambda m: m.coef_)', "m.coef_ += 1", 0),
        ("rows = [0, 1]", 'Variable("rows", points=1, properties=[must("Two.")(lambda rows, table: len(table.iloc[rows]) == 2)])', "rows = [3, 2]", 1),
        (BARS, 'Figure("fig", points=1)', "fig = pd.Series({'a': 1, 'b': 3}).plot.bar(ylabel='n', ax=plt.subplots()[1])", 1),
        (BARS, 'Figure("fig", points=1)', "ax.set_ylabel('')", 0.67),
        (BARS, 'Figure("fig", points=1)', "ax.clear(); ax.bar(['a', 'b'], [3, 1])", 0),
        (BARS, 'Figure("fig", points=1)', "fig = 3", 0),
        (BARS, 'Figure("fig", points=1)', "ax.clear(); ax.barh(['a', 'b'], [1, 3]); ax.set(xlabel='n')", 1),
        (DOTS, 'Figure("fig", points=1)', "ax.clear(); ax.plot([1, 3], [4, 6], 'o'); ax.plot(2, 5, 'x')", 1),
        (DOTS, 'Figure("fig", points=1)', "ax.clear(); ax.scatter([1, 2, 3], [4, 5, 6])", 0),
        (CURVES, 'Figure("fig", points=1)', "ax.lines[0].set_data([-5, 9], [-15, 27])", 1),
        (CURVES, 'Figure("fig", points=1)', "ax.lines[0].set_label('test'); ax.lines[1].set_label('Fit')", 0.67),
        (IMAGE, 'Figure("fig", points=1)', "fig.clear(); plt.colorbar(plt.pcolor(np.eye(2)))", 1),
        (IMAGE, 'Figure("fig", points=1)', "fig.clear(); plt.imshow(np.eye(2))", 0.67),
        (OWN + PLOT, 'Figure("fig", points=1, rule=lambda own: [(own, own**2)])', "own = own + 1" + PLOT, 1),
        (OWN + PLOT, 'Figure("fig", points=1, rule=lambda own: [(own, own**2)])', "ax.clear(); ax.plot(own, own)", 0),
        (OWN + FIT, FOLLOWS, "own = own * 2" + FIT, 1),
        (OWN + FIT, FOLLOWS, "own = own[:2]" + FIT, 0),
        (OWN + "; total = own.sum()", 'Step("total", lambda own: own.sum(), points=1)', "own = 0 * own; total = 0", 0),
        (THIRDS, 'Variable("s", points=1, atol=0.005)', "s = s.round(2)[::-1]", 1),
        (THIRDS, 'Variable("s", points=1, atol=0.005)', "s = s.round(1)", 0),
        ("s = 'age', 1 / 3", 'Variable("s", points=1, atol=0.005)', "s = ['age', 0.33]", 1),
        ("s = pd.Series([7, 5, 7], name='k').value_counts()", 'Variable("s", points=1)', "s = s.sort_index()", 1),
        (MEANS, 'Variable("means", points=1)', "means = means.reset_index()", 1),
        (GROUPS, 'Variable("g", points=1)', "g = g.set_index('town').age", 1),
        (GROUPS, 'Variable("g", points=1)', "g = table.groupby('town', as_index=False).age.max()", 0),
    ],
)  # fmt: skip
def test_variables(solution, question, code, share):
    source = asking(solution, f"q1 = {question}", TABLE)
    assert [mark.score for mark in marks(source, "q1")] == [1, 1]
    assert [mark.score for mark in marks(source, "q1", code)] == [share, share]


def test_keys_that_are_the_answer_are_not_given_away():
    source = asking("top = {'zebra': 3, 'age': 2}", 'q1 = Variable("top", points=1)')
    seen, _ = marks(source, "q1", "top = {'age': 2}")
    released = lzma.decompress(source.assignment.released().to_bytes())
    assert seen.status == "wrong" and "zebra" not in str(seen) and b"zebra" not in released


def test_a_number_for_everyone_needs_no_id():
    text = f'{OPENING}# %% [markdown]\n# ## q1. Rows\n# %% tags=["grader"]\n'
    source = source_from(
        f"{text}def share():\n    return 22 / 130\nq1 = Number(share, points=1, tolerance=0.001)"
    )
    assert not any('my_numbers("' in text for _, text in source.assignment.starter)
    assert marks(source, "q1", "student_id = ''; answer_q1 = 0.169")[0].status == "solved"
    seen = marks(source, "q1", "answer_q1 = 16.9")[0]
    assert "100" in seen.cause and "round" not in seen.message


def test_a_function_that_builds_on_a_wrong_one_keeps_its_points():
    text = TEXT[: TEXT.index("# %% [markdown]\n# ## q2")] + (
        "# %% [markdown]\n# ## q2. Rescale\n# %%\ndef rescaled(x):\n    # BEGIN SOLUTION\n"
        '    return x / spread(x)\n    # END SOLUTION\n# %% tags=["grader"]\n'
        "q2 = Function(rescaled, points=2, visible=[case(np.array([1, 5]))], builds_on=[spread],"
        " draw=lambda rng: case(rng.normal(size=4)))"
    )
    source = source_from(text)
    for wrong in ("spread = np.var", "def spread(x): raise NotImplementedError"):
        seen, earned = marks(source, "q2", wrong)
        assert earned.score == 2 and "right results of `spread`" in seen.message
    assert marks(source, "q2", "spread = np.var\nrescaled = lambda x: x * spread(x)")[1].score == 0
    opposite = "spread = lambda x: -np.std(x)\nrescaled = lambda x: -x / spread(x)"
    assert marks(source, "q2", opposite)[1].score == 2


def test_later_cells_spoil_nothing_and_a_second_forecast_is_held():
    cells = answered(guide()) + [("code", "del line; middle = scaled = 'other'; interval = 0, 1")]
    with Examiner(guide().assignment) as examiner:
        found = examiner.examine(cells).marks
    assert [key.name for key in guide().assignment.automatic if found[key.name].held] == ["q12"]
    assert all(found[key.name].score == key.points for key in guide().assignment.automatic)


@pytest.mark.parametrize("has_checks", [True, False])
def test_a_variable_keeps_its_mark_when_its_name_is_used_again(has_checks):
    source = asking("x = np.arange(3)", 'q1 = Variable("x", points=2)')
    cells = source.solved if has_checks else unchecked(source.solved)
    later = [("code", text) for text in ("x[0] = 9", "for x in 'ab': print(x)", "check()")]
    with Examiner(source.assignment) as examiner:
        assert scores_of(examiner.examine(cells + later)) == {"q1": 2}
        assert scores_of(examiner.examine(answered(source, q1="x[0] = 9"))) == {"q1": 0}


def test_a_model_that_is_read_only_by_its_attributes_needs_no_new_rows():
    start, end = (
        TEXT.index("# %% [markdown]\n# ## q4"),
        TEXT.index('@mistake("You left out the prior'),
    )
    question = """q4 = Estimator(Shrunk, points=1, reads=["mean_"], visible=[case([], [2], prior=1)],
        draw=lambda rng: case([], rng.random(3), prior=2))"""
    source = source_from(OPENING + TEXT[start:end] + question)
    assert marks(source, "q4", SHRUNK.format("", "0"))[1].score == 1
    assert marks(source, "q4", SHRUNK.format(" + 1", "0"))[1].score == 0


def test_a_practice_question_is_checked_and_never_graded():
    source = source_from(TEXT.replace('"scaled", lambda', '"scaled", points=0, rule=lambda').replace(
        "reach, points=2, mistakes=[no_brackets]", "reach"
    ))  # fmt: skip
    released = source.assignment.released()
    assert [key.name for key in released.practice] == ["q7"]
    assert "q7" not in [key.name for key in released.keys]
    assert any("## q7. Rescale (practice)" in text for _, text in released.starter)


@pytest.mark.parametrize(
    ("solution", "question", "words"),
    [
        ("x = 1", "Variable(x, points=1)", "name the variable"),
        ("x = 1", 'Variable("y", points=1)', "y must be defined above"),
        ("x = 1", 'Variable("table", points=1)', "students would get it whole"),
        ("x = Ridge()", 'Variable("x", points=1)', "read it with probe="),
        ("x = 1; y = 2", 'Variable("x", points=1, probe=lambda v: v + y)', "students would get `y`"),
        ("x = 1; y = 2", 'Step("y", lambda x: 3 * x, points=1)', "rule does not give"),
        ("x = 1; y = 2", 'Step("y", lambda z: z, points=1)', "`z` has no value"),
        ("x = plt.figure()", 'Figure("x", points=1)', "no lines, dots, bars or image"),
        ("x = 1, 2", 'Forecast("x", points=1, of=1.5, full=2, none=1)', "smaller cost"),
    ],
)  # fmt: skip
def test_a_fault_in_a_question_is_named(solution, question, words):
    with pytest.raises(GraderError, match=rf"line \d+: .*{words}"):
        asking(solution, f"q1 = {question}", TABLE)


def test_check_nbval_and_grade_agree_on_every_kind(tmp_path, monkeypatch):
    """For a notebook with right answers, and one with answers that `check` finds wanting."""
    wanting = {name: code for name, code, points, status, _ in ANSWERS[::-1] if status == "partial"}
    wanting |= {"q2": ANSWERS[0][1], "q5": "line = Ridge().fit(times, accel)"}
    papers = {"student-01": answered(guide()), "student-02": answered(guide(), **wanting)}
    in_jupyter = {}
    monkeypatch.delenv("AUTOGRADER_SILENT", raising=False)
    for student, cells in papers.items():
        path = release(guide(), tmp_path / "in" / student)
        notebook = nbformat.reads(notebook_text(cells), 4)
        nbclient.execute(notebook, cwd=path.parent)
        nbformat.write(notebook, path)
        shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
        assert not any("image/png" in data for data in shown)
        cards = "\n".join(data.get("text/plain", "") for data in shown)
        in_jupyter[student] = dict(re.findall(r"^(q\d+): (?!written)(\w+)\.", cards, re.M))
    assert set(in_jupyter["student-01"].values()) == {"solved", "recorded"}
    assert {q for q, status in in_jupyter["student-02"].items() if status != "solved"} == {
        *wanting,
        "q12",
    }

    options = ["--nbval-lax", "--nbval-current-env", "-p", "no:cacheprovider", "-k", "not Cell"]
    printed = subprocess.run(
        [sys.executable, "-m", "pytest", *options],
        cwd=tmp_path / "in",
        capture_output=True,
        text=True,
    ).stdout
    tables = re.findall(r"score: (student-\d+)(.*?)Total", printed, re.DOTALL)
    row = re.compile(r"^(q\d+)\..*  (solved|partial|wrong|recorded|held)\b", re.M)
    assert {student: dict(row.findall(table)) for student, table in tables} == in_jupyter

    grade_here([tmp_path / "in"], tmp_path / "out", guide())
    for student, found in grades(tmp_path / "out").items():
        assert found["status"] == "graded"
        for key in guide().assignment.automatic:
            code = wanting.get(key.name) if student == "student-02" else None
            assert float(found[key.name]) == (
                marks(guide(), key.name, code)[1].score if code else key.points
            )
