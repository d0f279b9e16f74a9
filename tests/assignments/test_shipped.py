"""Each shipped assignment marks correctly, is fair to other methods, and is released."""

import json
import runpy
from pathlib import Path

import pytest
from papers import shipped

from autograder.answers import collect
from autograder.assignment import Assignment
from autograder.keys import ChallengeKey, FunctionKey
from autograder.keys.base import mark_here
from autograder.submission import read_cells
from autograder.validate import advice, validate
from coursekit.course import SOURCES, assignment_names

pytestmark = pytest.mark.parametrize("name", assignment_names())


def test_validates(name):
    assert [finding.text for finding in validate(shipped(name)) if not finding.holds] == []


def test_validate_has_no_advice(name):
    assert [note.text for note in advice(shipped(name))] == []


def test_a_differently_built_solution_earns_full_marks(name):
    namespace = runpy.run_path(str(Path(__file__).parent / "second_solutions" / f"{name}.py"))
    assignment = shipped(name).assignment
    for key in assignment.with_practice().keys:
        is_optional = isinstance(key, ChallengeKey) or key in assignment.practice
        if isinstance(key, FunctionKey) or (is_optional and key.answer in namespace):
            replies = [
                collect(r, namespace) if r else {}
                for r in (key.open_request(), key.secret_request())
            ]
            mark = key.mark(*json.loads(json.dumps(replies)))
            assert (mark.status, mark.score) == ("solved", key.points), mark


def test_has_enough_questions_and_diagnoses(name):
    assignment = shipped(name).assignment
    coded = [key for key in assignment.keys if isinstance(key, FunctionKey | ChallengeKey)]
    assert len(assignment.automatic) >= 6 and assignment.written
    assert 2 * len(coded) >= len(assignment.automatic) or name == "01_introduction"
    assert all(len(key.mistakes) >= 2 for key in coded if isinstance(key, FunctionKey))
    assert sum(key.points for key in assignment.keys) == 20


def test_committed_release_matches_its_source(name):
    source, folder = shipped(name), SOURCES.parent
    assert read_cells((folder / f"{name}.ipynb").read_bytes()) == source.assignment.starter
    committed = Assignment.load(folder / f"{name}.checks").with_practice()
    released = source.assignment.released().with_practice()
    for key, fresh in zip(committed.keys, released.keys, strict=True):
        if isinstance(key, FunctionKey):  # results may differ in their last bits between machines
            question = source.questions[key.name]
            assert mark_here(key, question.solution).status == "solved"
            for wrong in question.mistakes:
                assert mark_here(key, question.answer_of(wrong)).cause == wrong.hint
            assert key.forbid == fresh.forbid and key.groups == {}
        elif isinstance(key, ChallengeKey):
            assert (key.levels, key.scorer, key.forbid, key.final) == (
                fresh.levels,
                fresh.scorer,
                fresh.forbid,
                None,
            )
        else:
            assert key == fresh
