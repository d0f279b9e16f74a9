"""Sealed releases, and sources that take their questions from others."""

import lzma

import pytest
from guide import TEXT, answered, guide, source_from

from autograder import GraderError
from autograder.cards import checked
from autograder.examiner import Examiner
from autograder.source import load_source
from autograder.validate import validate
from coursekit.course import SOURCES

MODEL = "class Shrunk: __init__ = fit = lambda *a, **k: None; predict = lambda *a: 1"
SEAL = '\n# %% tags=["grader"]\nSEALED = True\n'


def exam(text=TEXT):
    return source_from(text + SEAL)


def checks_of(source):
    return lzma.decompress(source.assignment.released().to_bytes())


def test_a_sealed_release_is_the_same_whatever_is_right():
    """So nothing in it can tell a right answer from a wrong one."""
    changes = {
        "** 2))\n    # END": "** 2)) + 1\n    # END",
        "/ (2 * h)": "/ (3 * h)",
        "len(y) + self.prior": "len(y) + self.prior + 1",
        "line = Ridge(alpha=5)": "line = Ridge(alpha=6)",
        'crash["accel"].median()': 'crash["accel"].max()',
        "(accel - middle) / reach": "(accel + middle) / reach",
        "plt.semilogx(sizes, errors)": "plt.loglog(errors, sizes)",
        "return cost / gift": "return 2 * cost / gift",
        'wrong("The mean"': 'right("The mean"',
        'right("The median"': 'wrong("The median"',
        "/ 4) < 1": "/ 3) < 1",
        "len(calls)}": "len(calls) + 1}",
        "You divided by": "Another hint about",
    }
    other = TEXT
    for old, new in changes.items():
        assert old in other
        other = other.replace(old, new)
    assert checks_of(exam(other)) == checks_of(exam()) != checks_of(guide())
    assert b"truth" not in checks_of(exam())


@pytest.mark.parametrize(
    ("name", "right_form", "wrong_form"),
    [
        ("q1", "spread = lambda x: 7", "spread = lambda x: [7, 8]"),
        ("q2", "slope = lambda f, x, h: f(x)", "slope = lambda f, x, h: f(y)"),
        ("q4", f"{MODEL}; mean_ = 1", MODEL),
        ("q6", "middle = reach = 1", "middle = reach = 'wide'"),
        ("q6", "middle = reach = 1", "reach = 1"),
        ("q8", "from matplotlib.pyplot import plot as plot_curve", "plot_curve = lambda x, y: 0"),
        ("q9", "answer_q9 = 5", "answer_q9 = '5%'"),
        ("q9", "answer_q9 = 5", "answer_q9 = 5; student_id = ''"),
        ("q10", "answer_q10 = 'a'", "answer_q10 = 'AB'"),
        ("q11", "predict = lambda X, y, T: T", "predict = lambda X, y: y"),
        ("q12", "interval = 0, 1", "interval = 1"),
    ],
)
def test_a_sealed_check_confirms_only_the_form(name, right_form, wrong_form):
    (key,) = (key for key in exam().assignment.released().keys if key.name == name)
    statuses = []
    for code in ("", right_form, wrong_form):
        exec(code, namespace := {"student_id": "student-01"})
        statuses.append(checked(key, namespace).status)
    assert statuses == ["not attempted", "recorded", "wrong"]


def test_an_exam_is_graded_in_full_but_gives_no_second_guess():
    peek = (
        "from autograder.assignment import Assignment; from pathlib import Path\n"
        "assert {k.kind for k in Assignment.load(Path('guide.checks')).keys} == {'sealed', 'written'}"
    )
    cells = answered(exam(), q1="spread = lambda x: np.std(x, ddof=1)", q10="answer_q10 = 'B'")
    cells += [("code", "scaled = 'reused'; check()")]
    cells.insert(cells.index(("code", 'check("q5")')), ("code", "good, line = line, Ridge()"))
    cells += [("code", "line = good")]
    cells += [("code", "answer_q10 = 'A'"), ("code", "answer_q16 = 'BDE'"), ("code", peek)]
    with Examiner(exam().assignment) as examiner:
        result = examiner.examine(cells)
    lost = [
        key.name for key in exam().assignment.automatic if result.marks[key.name].score < key.points
    ]
    assert (lost, result.problems) == (["q1"], [])
    assert [name for name, mark in result.marks.items() if mark.held] == ["q5", "q10"]


def paper_of(folder, lines, name="paper"):
    (folder / "bank.py").write_text(TEXT, encoding="utf-8")
    opening = '# %% [markdown]\n# # Paper\n# %% tags=["grader"]\nfrom autograder import take\n'
    (folder / f"{name}.py").write_text(opening + lines, encoding="utf-8")
    return load_source(folder / f"{name}.py")


def test_questions_are_taken_with_all_that_they_need(tmp_path):
    wanted = {"a": "q5", "b": "q6", "c": "q7", "d": "q9", "e": "q11", "f": "q12", "g": "q15"}
    lines = "".join(f'{new} = take("bank", "{old}")\n' for new, old in wanted.items())
    source = paper_of(tmp_path, lines + 'h = take("bank.py", "q13", points=6)')
    assert [finding.text for finding in validate(source) if not finding.holds] == []
    assert sum(source.assignment.written[0].rubric.values()) == 6
    text = "\n".join(text for _, text in source.assignment.starter)
    assert (
        "## g. When recall matters more (3 points)" in text and "**at least** the threshold" in text
    )
    assert "answer_d = None" in text and "counts only if e reaches" in text
    assert text.count("crash = load_motorcycle()") == 1
    assert not any(word in text for word in ("def spread", "lesson 7", "q2", ".median()"))
    assert {tmp_path / "bank.py", SOURCES / "07_rare_classes.py"} < set(source.private)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('q1 = take("nowhere", "q1")', "there is no source nowhere.py"),
        ('q1 = take("bank", "q99")', "bank.py has no q99; it has q1, q2"),
        ('q1 = take("bank", "q7")', "needs `middle`, from an earlier answer"),
        ('q1 = take("bank", "q12")', "the challenge that it forecasts"),
        ('q1 = take("paper", "q1")', "would take from itself"),
        ('q1 = take("bank", "q1")\nq2 = take("bank", "q1")', "asks for `spread`, as q1 does"),
    ],
)
def test_what_cannot_be_taken_is_refused(tmp_path, lines, words):
    with pytest.raises(GraderError, match=rf"^paper.py, line \d+: q\d: .*{words}"):
        paper_of(tmp_path, lines)
