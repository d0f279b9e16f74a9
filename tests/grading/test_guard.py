"""A forbidden module covers what it offers, wherever the library keeps that code."""

import sys

import pytest

from autograder.guard import Guard
from autograder.keys.base import compile_rules
from coursekit import folds, linear, model_selection, numerics


def is_caught(rules, action):
    with (guard := Guard(rules)).watching():
        action()
    return guard.broken is not None


@pytest.mark.parametrize(
    ("name", "action", "caught"),
    [
        ("coursekit.model_selection", lambda: model_selection.k_fold(6, 2), True),
        ("coursekit.model_selection", lambda: folds.k_fold(6, 2), True),
        ("coursekit.model_selection.k_fold", lambda: folds.k_fold(6, 2), True),
        ("coursekit.model_selection.k_fold", lambda: folds.holdout_split(6), False),
        ("coursekit.linear", lambda: linear.sigmoid(0), True),
        ("coursekit.linear", lambda: numerics.unit_rows([[1]]), False),
    ],
)
def test_what_a_name_forbids(name, action, caught):
    assert is_caught(compile_rules([name]), action) == caught


def test_a_checks_file_from_before_the_code_moved():
    assert is_caught([["coursekit.model_selection"]], lambda: model_selection.k_fold(6, 2))


def test_a_rule_holds_though_its_module_is_never_imported(monkeypatch):
    rules = compile_rules(["coursekit.model_selection"])
    monkeypatch.delitem(sys.modules, "coursekit.model_selection")
    assert is_caught(rules, lambda: folds.k_fold(6, 2))
