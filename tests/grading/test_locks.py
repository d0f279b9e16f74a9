"""A lock opens for what the plain comparison accepts."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.compare import Comparison
from autograder.locks import lock, opens

RANKING = pd.Series([9.0, 5.0, 1.0], pd.Index([2, 0, 1], name="id"))
TABLE = pd.DataFrame({"a": [1.5, np.nan], "b": ["x", None], "c": pd.to_datetime(["2020", "2021"])})
VALUES = [
    0, 3, 3.0, 3.2, -0.0, True, "3", "a", None, np.nan, np.inf, -np.inf, [], [3], [1, 2], [2, 1], (1.0, 2.0),
    [[1], [2]], [[1, 2]], [[1, 2], [3, 4]], [[3, 4], [1, 2]], [[-1, -2], [3, 4]], [[1, -2], [3, -4]], [-1, -2],
    ["a", "b"], ["b", "a"], ([1, 2], 3), ([1, 2], 4), {"a": 1, "b": 2}, {"b": 1, "a": 2}, {"a": 1},
    pd.Series([1, 2]), pd.Series([1, 2], ["a", "b"]), pd.Series([2, 1], ["b", "a"]), pd.Series([1, 2], ["b", "a"]),
    RANKING, RANKING.sort_index(), [9, 5, 1], TABLE, TABLE[["c", "b", "a"]], TABLE[::-1], TABLE[["a"]],
]  # fmt: skip
ARRAYS = [[1, 2], [2, 1], [-1, -2], [1, 1], [5, 5], [1, 2, 1]]
MATRICES = [v for v in VALUES if isinstance(v, list) and np.shape(v) == (2, 2)]


def accepted(rule, expected, actual):
    try:
        return rule.same(expected, actual)
    except Exception:
        return False


@pytest.mark.parametrize(
    ("up_to", "values"),
    [
        (None, VALUES),
        ("order", [*ARRAYS, *MATRICES, ["a", "b"], ["b", "a"]]),
        ("order", [TABLE, TABLE[::-1], TABLE[:1]]),
        ("sign", ARRAYS + MATRICES),
        ("row signs", MATRICES),
        ("column signs", MATRICES),
        ("relabelling", ARRAYS),
    ],
)
def test_it_agrees_with_the_comparison(up_to, values):
    rule = Comparison(up_to=up_to)
    for expected in values:
        made = json.loads(json.dumps(lock(expected, rule)))
        differing = [v for v in values if opens(made, v) != accepted(rule, expected, v)]
        assert not differing, expected


@given(
    st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=5),
    st.sampled_from([(1e-6, 1e-8), (0, 0.005), (1e-3, 1e-12)]),
    st.floats(-0.97, 0.97),
    st.floats(1.03, 50) | st.floats(-50, -1.03),
)
def test_the_tolerance_is_kept(numbers, tolerances, inside, outside):
    rule, expected = Comparison(*tolerances), np.array(numbers) / (1 if tolerances[0] else 1e6)
    made, room = lock(expected, rule), rule.atol + rule.rtol * abs(expected)
    assert opens(made, expected + inside * room)
    assert not opens(made, expected + outside * room * (np.arange(len(numbers)) == 0))
