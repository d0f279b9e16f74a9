"""A function that a lesson shows is the textbook's: the method, and nothing else."""

import ast
import inspect
import re
import textwrap

import pytest
from public_names import ROOT, shown_functions

MOST_LINES = 20  # of code, so that it fits a slide
NOT_THE_METHOD = (
    r"\braise\b|\bwarn|\b_?check_\w+\(|\b_?as_\w+\(|same_length|two_classes|positives\("
    r"|errstate|blocks\(|is_sparse|track\(|\de-\d"
)


@pytest.mark.parametrize(
    "lesson", sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))[1:], ids=lambda p: p.stem
)
def test_shown_functions_hold_only_the_method(lesson):
    shown, faults = shown_functions(lesson), []
    for function in shown:
        text = textwrap.dedent(inspect.getsource(function))
        (tree,) = ast.parse(text).body
        body = tree.body[1:] if ast.get_docstring(tree) else tree.body
        lines = text.splitlines()[body[0].lineno - 1 :]
        lines = [line for line in lines if line.strip() and not line.strip().startswith("#")]
        extras = set(re.findall(NOT_THE_METHOD, "\n".join(map(ast.unparse, body))))
        if extras or len(lines) > MOST_LINES or not ast.get_docstring(tree):
            faults.append(f"{function.__qualname__}: {len(lines)} lines, {sorted(extras)}")
    assert shown and not faults, "\n".join(faults)
