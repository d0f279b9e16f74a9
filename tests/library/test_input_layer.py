"""What people's own tables hold: blanks among numbers, keys of two types, amounts for classes."""

import datetime
import pickle
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import sklearn.exceptions
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from coursekit.base import Classifier, NotFittedError
from coursekit.linear import LogisticRegression, Ridge
from coursekit.model_selection import group_k_fold, holdout_split
from coursekit.networks import adjacency_matrix
from coursekit.numerics import unit_rows
from coursekit.selection_bias import drift_auc
from coursekit.validation import (
    as_classes,
    as_keys,
    as_matrix,
    as_vector,
    checked,
    find_keys,
    labels_agree,
)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        (" ", "a blank, ' ', among its numbers, in row 300 of column 'amount'"),
        ("", "a blank, ''"),
        ("\u00a0", "a blank"),
        ("N/A", "a blank, 'N/A'"),
        ("1,200", "'1,200' among its numbers, in row 300 of column 'amount'"),
    ],
)
def test_the_cell_that_made_a_column_text_is_named(cell, words):
    table = pd.DataFrame({"age": range(301), "amount": [*map(str, range(300)), cell]})
    with pytest.raises(ValueError, match=words) as raised:
        Ridge().fit(table, range(301))
    assert "OneHot" not in str(raised.value)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (np.ma.masked_equal([1, -999], -999), "1 missing value"),
        (np.array(["2013-01-31"], dtype="datetime64[D]"), "dates or durations"),
        (pd.Series(pd.to_timedelta([1], unit="D")), "dates or durations"),
        ([[np.datetime64("2013-01-31"), 1.0]], "dates or durations"),
        ([1 + 2j], "Complex"),
        ([1, pd.NA], "1 missing value"),
        (["3", "4", " "], "a blank, ' ', among its numbers, in row 2;"),
        (["low", "high"], "only numbers, but has 'low', 'high'"),
        (None, "y is missing"),
    ],
)
def test_what_numpy_would_turn_into_other_numbers(values, words):
    with pytest.raises(ValueError, match=words):
        as_vector(values)


def test_gaps_of_every_type_become_nan_where_gaps_are_allowed():
    table = pd.DataFrame({"a": [1, pd.NA, None], "b": pd.array([True, None, False])}, dtype=object)
    expected = [[1, 1], [np.nan, np.nan], [np.nan, 0]]
    np.testing.assert_array_equal(as_matrix(table, missing=True), expected)


SPELLINGS = [
    int,
    float,
    str,
    Decimal,
    np.int32,
    lambda n: f"{n}.0",
    lambda n: f" {n}",
    lambda n: str(n).encode(),
]


@given(st.lists(st.integers(-9, 9), min_size=1), *[st.sampled_from(SPELLINGS)] * 2)
def test_the_type_of_a_key_does_not_matter(keys, ours, theirs):
    known = list(range(5))
    expected = [key if key in known else -1 for key in keys]
    assert find_keys(list(map(ours, keys)), list(map(theirs, known))).tolist() == expected


@pytest.mark.parametrize(
    ("keys", "known", "found"),
    [
        ([2134], ["02134", "x"], [0]),
        (["7", "x"], ["07", "y"], [-1, -1]),
        (["True", "false"], [False, True], [1, 0]),
        (["0.1"], [0.1], [0]),
        (["ann ", " bob", "Ann"], ["ann", "bob"], [0, 1, -1]),
        (np.float16([2, 3]), [1, 2], [1, -1]),
        (["2013-01-31"], pd.to_datetime(["2013-01-30", "2013-01-31"]), [1]),
        ([datetime.date(2013, 1, 31)], ["2013-01-31"], [0]),
        ([str(2**53 + 1)], [2**53, 2**53 + 1], [1]),
        (pd.Categorical(["20", None]), [None, 20], [1, 0]),
        ([(1, 2), (2, 1)], [(2, 1)], [-1, 0]),
    ],
)
def test_finding_keys(keys, known, found):
    assert find_keys(keys, known).tolist() == found


def test_a_key_with_two_possible_twins_is_refused():
    with pytest.raises(ValueError, match="7 could be any of '7', '07'"):
        find_keys([7], ["7", "07"])
    with pytest.raises(ValueError, match="could be any of"):
        as_keys(["7", 7, "07"])
    column = pd.Series(["10", None, 10.0, "07"], index=[5, 6, 7, 8], name="id")
    assert as_keys(column).dropna().to_dict() == {5: "10", 7: "10", 8: "07"}


@pytest.mark.parametrize(
    ("y", "words"),
    [
        ([0.5, 1.5] * 30, "looks continuous"),
        (np.arange(60) * 1000, "60 different values in 60 rows"),
        ([Decimal("1.5"), Decimal(2)], "looks continuous"),
        ([1, np.inf], "looks continuous"),
        (["yes", "no", " "], "blank label"),
        (["0", "1", "?"], "means unknown"),
        (["1", "1.0", "2"], "'1', '1.0', which differ only"),
        ([f"{i * 1.37:.2f}" for i in range(60)], "looks continuous"),
        ([*map(str, range(60)), "n/a"], "looks continuous"),
        (["yes", "no", "yes "], "'yes', 'yes ', which differ only by spaces"),
    ],
)
def test_what_is_not_classes(y, words):
    with pytest.raises(ValueError, match=words):
        as_classes(y)


@pytest.mark.parametrize(
    "y",
    [
        [0.0, 1.0, 2.0],
        list(range(26)) * 2,
        [f"grade {i}" for i in range(60)],
        ["0.5", "1.5"],
        list("?!."),
    ],
)
def test_what_is_classes(y):
    classes, index = as_classes(y)
    assert classes[index].tolist() == y


def test_accuracy_is_not_zero_for_labels_of_another_type():
    model = LogisticRegression().fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match="spell their labels the same way"):
        model.score([[0], [1]], ["0", "1"])
    assert labels_agree([True, False], [1.0, 1.0]).tolist() == [True, False]


def test_an_interrupted_fit_of_ones_own_estimator_leaves_nothing():
    class Slow(Classifier):
        def fit(self, X, y):
            self.classes_ = np.unique(y)
            raise KeyboardInterrupt

        def predict(self, X):
            return self._query_matrix(X)

    model = Slow()
    with pytest.raises(KeyboardInterrupt):
        model.fit([[0]], [1])
    with pytest.raises(sklearn.exceptions.NotFittedError, match="did not finish") as raised:
        model.predict([[0]])
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), NotFittedError)
    assert not hasattr(model, "classes_")


def test_a_warning_points_at_the_users_line():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        LogisticRegression(C=np.inf).fit([[0], [1]], [0, 1])
    assert [each.filename for each in caught] == [__file__]


def test_checks_outside_a_function_see_its_defaults_and_keep_its_errors():
    @checked(lambda scale: {"scale": scale * 10})
    def total(*parts, scale=2):
        return scale * sum(parts)

    assert (total(1, 2), total(1, scale=1)) == (60, 10)
    with pytest.raises(TypeError, match=r"total\(\) got an unexpected keyword argument 'size'"):
        total(size=1)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_unit_rows_at_any_scale(scale, form):
    rows = unit_rows(form(np.array([[3, -4], [0, 0]]) * scale))
    assert sparse.csr_array(rows).toarray() == pytest.approx(np.array([[0.6, -0.8], [0, 0]]))


@pytest.mark.parametrize(
    ("y", "predicted"),
    [
        ([-1, 1], [False, True]),
        ([-1.0, 1.0], [False, True]),
        ([b"a"], ["a"]),
        (["yes "], ["yes"]),
        (["1"], ["1.0"]),
    ],
)
def test_labels_that_could_never_agree(y, predicted):
    with pytest.raises(ValueError, match="spell their labels the same way"):
        labels_agree(y, predicted)


def test_stray_spaces_make_no_new_group_or_node():
    assert [test.tolist() for _, test in group_k_fold(["ann", "ann ", "bob", " bob"], 2)] in (
        [[0, 1], [2, 3]],
        [[2, 3], [0, 1]],
    )
    assert adjacency_matrix([("ann", "bob"), ("bob ", "cy")]).shape == (3, 3)
    with pytest.raises(ValueError, match="missing id"):
        adjacency_matrix([("ann", "bob"), ("bob", " "), ("cy", " ")])


def test_ids_can_be_strata():
    assert len(holdout_split(60, 0.5, stratify=np.arange(60) // 1.5)[1]) == 30


def test_drift_is_seen_in_tiny_units():
    X = np.random.default_rng(0).normal(size=(300, 2))
    assert drift_auc(X * [1e-3, 1], X[:, 0] > 0) == pytest.approx(
        drift_auc(X, X[:, 0] > 0), abs=0.01
    )
