"""`Tests`: what a check says of asserting code, what grading gives it, and what it leaves behind."""

import json
import lzma

import pytest
from IPython.core.interactiveshell import InteractiveShell

from autograder import GraderError, Test, Tests
from autograder.cards import card, checked
from autograder.examiner import Examiner
from autograder.source import load_source
from autograder.validate import validate

SOURCE = """# %% [markdown]
# # Means
# ## q1. The mean

# %%
import numpy as np

def mean(x):
    # BEGIN SOLUTION
    return sum(x) / len(x)
    # END SOLUTION

# %% tags=["grader"]
from autograder import Test, Tests

q1 = QUESTION
"""
USUAL = """Tests(
    Test("scratch = [1, 3]\\nassert mean(scratch) == 2", hint="Add, then divide."),
    Test("assert np.isclose(mean([2, 4, 9]), 5)"),
    Test("assert mean([7193]) == 7193", points=2, hidden=True),
)"""
RIGHT = "return sum(x) / len(x)"


@pytest.fixture
def source_of(tmp_path):
    def load(question=USUAL, more=""):
        (tmp_path / "means.py").write_text(SOURCE.replace("QUESTION", question) + more)
        return load_source(tmp_path / "means.py")

    return load


def seen(source, body, **more):
    """The mark and card of a check, and the notebook's variables after it."""
    shell = InteractiveShell(user_ns=more)
    shell.run_cell(f"import numpy as np\ndef mean(x):\n    {body}")
    key = source.assignment.released().keys[0]
    mark = checked(key, shell.user_ns)
    return mark, repr(card(key, mark)), shell.user_ns


def with_body(source, body):
    return [(kind, text.replace(RIGHT, body)) for kind, text in source.solved]


def test_a_card_shows_the_failing_statement_with_both_sides(source_of):
    mark, text, namespace = seen(source_of(), "return max(x)")
    assert mark.status == "wrong"
    assert "test: assert mean(scratch) == 2\n  hint: Add, then divide." in text
    assert "left side: 3\n  right side: 2" in text
    assert "scratch" not in namespace
    mark, text, _ = seen(source_of(), "return 2")
    assert mark.status == "partial"
    assert "assert np.isclose(mean([2, 4, 9]), 5)\n  left side: 2\n  right side: 5" in text


def test_an_error_and_a_slip_have_a_cause_with_the_students_line(source_of):
    mark, _, _ = seen(source_of(), "return sum(x) / lenn(x)")
    assert "line 3 in `mean`, `return sum(x) / lenn(x)`" in mark.cause
    mark, _, _ = seen(source_of(), "return sum(x) * len(x)")
    assert "`return sum(x) * len(x)`" in mark.cause
    assert "/" not in mark.cause


@pytest.mark.parametrize("blank", ["raise NotImplementedError()", "..."])
def test_a_blank_is_not_attempted_though_it_passes_a_test(source_of, blank):
    source = source_of('Tests(Test("assert callable(mean)"), Test("assert mean([1]) == 1"))')
    assert seen(source, blank)[0].status == "not attempted"
    assert seen(source, "return 0")[0].score == 1


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (RIGHT, "solved"),
        ("return np.mean(x)", "solved"),
        (f"print('here'); {RIGHT}", "solved"),
        ("return 2", "wrong"),
        ("return '2.0'", "wrong"),
    ],
)
@pytest.mark.parametrize("shows", ["'2.0'", "..."])
def test_output_is_compared_as_text(source_of, shows, body, status):
    assert seen(source_of(f"Tests(Test('mean([1, 3])', shows={shows}))"), body)[0].status == status


def test_tests_in_place_change_the_notebook(source_of):
    source = source_of("Tests(Test('log.append(1); left = mean([1])'), in_place=True); log = []")
    namespace = seen(source, RIGHT, log=[])[2]
    assert (namespace["log"], namespace["left"]) == ([1], 1)


def test_hidden_tests_count_and_are_never_released_or_quoted(source_of):
    source = source_of()
    assert all(finding.holds for finding in validate(source))
    assert b"7193" not in lzma.decompress(source.assignment.released().to_bytes())
    body = f"assert len(x) > 1, x\n    {RIGHT}"
    with Examiner(source.assignment) as examiner:
        result = examiner.examine(with_body(source, body))
        assert result.marks["q1"].groups == {"test 1": True, "test 2": True, "test 3": False}
        assert result.marks["q1"].score == 2
        assert "7193" not in json.dumps([vars(result.marks["q1"]), result.problems, result.output])
        unchecked = [cell for cell in source.solved if cell[1] != 'check("q1")']
        assert examiner.examine([*unchecked, ("code", "del mean")]).marks["q1"].score == 4
        spoilt = [*source.solved, ("code", "mean = 3"), ("code", "check()")]
        assert examiner.examine(spoilt).marks["q1"].score == 4


def test_a_hidden_test_that_ends_the_kernel_costs_only_its_question(source_of):
    more = "\n# %% [markdown]\n# ## q2. Again\n\n# %% tags=['grader']\n"
    source = source_of(more=more + "q2 = Tests(Test('assert mean([4, 6]) == 5', hidden=True))\n")
    body = f"len(x) == 1 and __import__('os')._exit(1)\n    {RIGHT}"
    with Examiner(source.assignment) as examiner:
        marks = examiner.examine(with_body(source, body)).marks
    assert [(mark.status, mark.score) for mark in marks.values()] == [("stopped", 0), ("solved", 1)]


def test_validate_names_the_hidden_statement_that_the_solution_fails(source_of):
    source = source_of("Tests(Test('assert mean([1]) == 1\\nassert mean([2]) == 3', hidden=True))")
    faults = [finding.text for finding in validate(source) if not finding.holds]
    assert any("fails test 1: assert mean([2]) == 3" in fault for fault in faults)


@pytest.mark.parametrize(
    ("question", "more", "message"),
    [
        ("Tests()", "", "at least one Test"),
        ("Tests('assert 1')", "", r"made with Test\("),
        ("Tests(Test('assert ('))", "", "not Python"),
        ("Tests(Test('assert 1', points=-1), Test('assert 1', points=2))", "", "negative"),
        ("Tests(Test('# BEGIN HIDDEN TEST\\nassert 1'))", "", "misspelt marker"),
        (USUAL, "SEALED = True", "set shown=False"),
    ],
)
def test_a_faulty_question_is_refused(source_of, question, more, message):
    with pytest.raises(GraderError, match=message):
        source_of(question, more)


def test_a_question_is_worth_its_tests():
    assert Tests(Test("1", points=1 / 3), Test("1", points=2 / 3)).points == 1
