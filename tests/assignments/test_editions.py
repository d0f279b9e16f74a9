"""A term's secret changes what could be copied from another term, and nothing that is taught."""

from functools import lru_cache

import pytest
from papers import shipped

from autograder.keys import ChallengeKey, FunctionKey, NumberKey
from autograder.keys.cases import FRESH
from autograder.seeds import Edition
from autograder.source import load_source
from coursekit.course import SOURCES, assignment_names

pytestmark = pytest.mark.parametrize("name", assignment_names())


@lru_cache(maxsize=1)
def editions_of(name):
    """The public assignment, and a term's."""
    path = SOURCES / f"{name}.py"
    return shipped(name).assignment, load_source(path, Edition("a")).assignment


def keys_of(name, kind):
    public, term = editions_of(name)
    pairs = [pair for pair in zip(public.keys, term.keys, strict=True) if isinstance(pair[0], kind)]
    assert pairs
    return pairs


def test_a_secret_changes_the_numbers(name):
    for public, term in keys_of(name, NumberKey):
        changed = [old["given"] != new["given"] for old, new in zip(public.variants, term.variants)]
        assert sum(changed) > 0.9 * len(changed), public.name  # a few may agree by chance


def test_a_secret_changes_the_fresh_hidden_draws(name):
    for public, term in keys_of(name, FunctionKey):
        old, new = ([case["call"] for case in key.groups[FRESH]] for key in (public, term))
        assert old != new, public.name


def test_a_secret_changes_the_grading_trial(name):
    for public, term in keys_of(name, ChallengeKey):
        for part in ("call", "truth"):
            others = public.final[part], public.practice[part], term.practice[part]
            is_new = term.final[part] not in others  # named, or pytest would print all the rows
            assert is_new, f"{public.name}: {part}"


def test_a_secret_leaves_the_released_function_cases(name):
    for public, term in keys_of(name, FunctionKey):
        assert term.released() == public.released()


def test_a_secret_leaves_the_prose(name):
    public, term = (
        [text for kind, text in assignment.starter if kind == "markdown"]
        for assignment in editions_of(name)
    )
    assert term == public
