"""Notebooks from the first release's hand-outs are marked as they were promised."""

import json
import lzma
from pathlib import Path

import pytest
from papers import shipped

from autograder.examiner import Examiner
from autograder.submission import Notebook
from autograder.written import find_answers

STORED = Path(__file__).parents[1] / "data" / "format_1" / "solved_assignments.json.xz"
SOLVED = json.loads(lzma.decompress(STORED.read_bytes()))


@pytest.mark.parametrize("name", SOLVED)
def test_a_solved_notebook_still_earns_everything(name):
    assignment = shipped(name).assignment
    notebook = Notebook([tuple(cell) for cell in SOLVED[name]])
    with Examiner(assignment) as examiner:
        marks = examiner.examine(notebook).marks.values()
    assert [(m.score, m.held) for m in marks] == [(k.points, "") for k in assignment.automatic]
    found = find_answers(notebook, assignment)
    assert all(answer.text.startswith("A full answer") for answer in found.answers.values())
    assert "| Points |" not in found.unplaced.text
