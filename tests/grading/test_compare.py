"""Values survive the trip as JSON, and the comparison ignores containers but not content."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from autograder.compare import Comparison
from autograder.values import decode, encode

TABLE = pd.DataFrame(
    {"a": [1.0, np.nan], "b": ["x", None], "t": pd.to_datetime(["2013-01-01", "2013-01-02"])}
)

BY_NAME = pd.DataFrame({"n": [3, 5]}, index=["north", "east"])
BY_YEAR = pd.Series([3, 5], pd.Index([2012, 2013], name="year"))
RANKED = BY_YEAR.sort_values(ascending=False)
BY_TWO = pd.Series([3, 5], pd.MultiIndex.from_tuples([("a", 1), ("a", 2)], names=["k", "n"]))


def same(expected, actual, **options):
    outcomes = json.loads(json.dumps([{"value": encode(expected)}, {"value": encode(actual)}]))
    return Comparison(**options).same_outcome(*outcomes)


@given(arrays(st.sampled_from(["f8", "f4", "i4", "?", "U3"]), array_shapes(min_side=0)))
def test_arrays_come_back_whole(array):
    back = decode(json.loads(json.dumps(encode(array))))
    np.testing.assert_array_equal(back, array)
    assert same(array, array) and same(array, array.tolist())


def test_tables_come_back_whole():
    pd.testing.assert_frame_equal(decode(json.loads(json.dumps(encode(TABLE)))), TABLE)
    for series in (BY_YEAR, BY_TWO):
        pd.testing.assert_series_equal(decode(json.loads(json.dumps(encode(series)))), series)


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (0.1 + 0.2, np.float32(0.3)),
        (2.0, [2]),
        (1, True),
        ((1.5, [1, 2]), [1.5, np.array([1, 2])]),
        (np.eye(2), sparse.eye(2)),
        (sparse.eye(2), [[1, 0], [0, 1]]),
        (np.array([np.inf, np.nan]), [np.inf, np.nan]),
        ({"a": 1, "b": 2}, pd.Series({"b": 2, "a": 1})),
        (pd.Series({"a": 1, "b": 2}), [1, 2]),
        ({1, 2}, [2, 1]),
        (TABLE, TABLE[["t", "b", "a"]].set_index(pd.Index([7, 8]))),
        (np.array([1.0, 2.0]), np.array([1 + 0j, 2])),
        (np.array(["a", "b"]), pd.Series(["a", "b"])),
        (np.zeros((0, 2)), []),
        (["a"], ("a",)),
        (TABLE, TABLE.set_axis(["first", "second"])),
        (BY_NAME, BY_NAME.iloc[::-1]),
        (BY_NAME, BY_NAME.reset_index(drop=True)),
        (BY_YEAR, BY_YEAR.iloc[::-1].rename_axis(None)),
        (BY_YEAR, {2013: 5, 2012: 3}),
        (BY_YEAR, [3, 5]),
        (BY_YEAR.to_frame(), BY_YEAR.to_frame().iloc[::-1]),
        (BY_TWO, BY_TWO.iloc[::-1]),
        (RANKED, RANKED),
    ],
)
def test_equal(expected, actual):
    assert same(expected, actual)


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (1.0, 1.00001),
        (10**7, 10**7 + 1),
        (1.0, "1"),
        (1.0, None),
        (None, 0),
        (0.0, []),
        (1.0, [1.0, 1.0]),
        (1.0, np.nan),
        (np.inf, -np.inf),
        (np.inf, 1e300),
        (np.ones(3), 1.0),
        (np.ones(3), np.ones(2)),
        (np.ones((2, 2)), np.ones(2)),
        (np.ones(2), np.ones((2, 2))),
        ([1, 2], [2, 1]),
        ([1, 2], {1, 2}),
        (["a", "b"], "ab"),
        ({"a": 1}, {"a": 1, "b": 2}),
        ({1, 2}, [1, 2, 2]),
        (TABLE, TABLE.iloc[::-1]),
        (TABLE, TABLE[["a", "b"]]),
        (BY_NAME, BY_NAME.set_axis(["east", "north"])),
        (BY_NAME, BY_NAME.set_axis(["south", "west"])),
        (BY_YEAR, BY_YEAR.set_axis(pd.Index([2013, 2012], name="year"))),
        (BY_YEAR, BY_YEAR.set_axis(pd.Index([1, 2], name="year"))),
        (RANKED, BY_YEAR),
        (1.0, object()),
        (np.eye(2), sparse.eye(3)),
    ],
)
def test_unequal(expected, actual):
    assert not same(expected, actual)


@pytest.mark.parametrize(
    ("up_to", "expected", "allowed", "refused"),
    [
        ("sign", [1, -2], [-1, 2], [1, 2]),
        ("row signs", [[1, 2], [3, 4]], [[-1, -2], [3, 4]], [[-1, 2], [-3, 4]]),
        ("column signs", [[1, 2], [3, 4]], [[-1, 2], [-3, 4]], [[-1, -2], [3, 4]]),
        ("order", [(1, 2), (3, 4)], {(3, 4), (1, 2)}, [(2, 1), (3, 4)]),
        ("relabelling", [0, 0, 1, 2], [5, 5, 3, 0], [5, 5, 3, 3]),
    ],
)
def test_freedoms(up_to, expected, allowed, refused):
    assert same(expected, allowed, up_to=up_to) and not same(expected, refused, up_to=up_to)


def test_bytes_never_become_objects():
    forged = {"value": {"array": "AAAAAAAAAAA=", "dtype": "|O", "shape": [1]}}
    assert not Comparison().same_outcome({"value": [None]}, forged)
