import pandas as pd
import pytest

from coursekit.feasibility import PROJECTS, Project, verdict


def test_a_no_outweighs_an_earlier_doubt():
    assert verdict(["doubtful", *["yes"] * 5, "no"]).startswith("It fails at question 7")


def test_the_first_doubt_is_named():
    assert "at risk at question 2 (goal)" in verdict(["yes", "doubtful", "doubtful", *["yes"] * 4])


def test_two_of_the_worked_projects_are_sound():
    assert [p.verdict().startswith("All seven") for p in PROJECTS] == [True] * 2 + [False] * 4


def test_bad_answers_are_named():
    with pytest.raises(ValueError, match="7 questions, but 1 answers"):
        Project("Short", [("yes", "Because.")])
    with pytest.raises(ValueError, match="not 'maybe'"):
        verdict(["maybe"] * 7)


def test_answers_may_be_a_column_of_a_table():
    assert verdict(pd.Series(["yes"] * 6 + ["no"])).startswith("It fails at question 7")
