import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import sparse, stats
from sklearn import impute as sk_impute
from sklearn import preprocessing as sk

from coursekit import validation
from coursekit.base import NotFittedError, clone
from coursekit.metrics import roc_auc
from coursekit.preprocessing import (
    Binner,
    DateParts,
    DropUseless,
    Imputer,
    LogTransformer,
    OneHotEncoder,
    RangeScaler,
    SelectColumns,
    Standardizer,
    TargetEncoder,
    bin_numbers,
    equal_count_cuts,
    equal_width_cuts,
    mark_missing,
    mean_and_scale,
    signed_log,
    skewness,
    target_means,
    three_way_split,
)

STEPS = [
    Standardizer(),
    Standardizer(center=False, skip_indicators=True),
    RangeScaler(),
    LogTransformer(min_skew=0.5),
    Imputer("median", indicators=True),
    OneHotEncoder(["job"], min_count=2),
    TargetEncoder(["job"]),
    Binner(3),
    DateParts(),
    DropUseless(),
    SelectColumns(drop="age"),
]
whole_numbers = arrays(float, st.integers(1, 40), elements=st.integers(-20, 20))


@pytest.fixture(params=[object, "str", "string", "category"])
def people(request):
    """Text comes as pandas 2 and pandas 3 read it, and in the two types that users choose."""
    table = pd.DataFrame(
        {
            "age": [20, 30, np.nan, 70, 30, 45],
            "job": ["cook", "nurse", "cook", None, "pilot", "cook"],
            "owner": [True, False, True, True, False, True],
            "seen": ["2013-04-09", "2013-04-10", None, "2014-01-05", "2013-04-09", "2013-07-01"],
        },
        index=[5, 5, 3, 9, 0, 1],
    )
    for name in ("job", "seen"):
        table[name] = table[name].astype(request.param).mask(table[name].isna())
    return table


@pytest.fixture(scope="module")
def gappy():
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(60, 4)).round(1)
    return np.where(rng.random(X.shape) < 0.15, np.nan, X)


@pytest.mark.parametrize("step", STEPS, ids=repr)
def test_a_step_keeps_the_contract(step, people):
    step, before = clone(step), people.copy()
    with pytest.raises(NotFittedError):
        step.transform(people)
    whole = step.fit(people, np.arange(6.0)).transform(people)
    learned = pickle.dumps(step)

    assert_frame_equal(people, before)
    assert whole.index.equals(people.index)
    assert list(whole) == list(step.get_feature_names_out())
    assert_frame_equal(step.transform(people.iloc[:, ::-1].assign(extra=1)), whole)
    for row in (2, 3):  # a row with a gap is recoded alone as it is in company
        alone = step.transform(people.iloc[[row]])
        assert alone.map(str).to_numpy().tolist() == whole.iloc[[row]].map(str).to_numpy().tolist()
    assert pickle.dumps(step) == learned
    assert_frame_equal(pickle.loads(learned).transform(people), whole)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Standardizer(), sk.StandardScaler()),
        (Standardizer(center=False), sk.StandardScaler(with_mean=False)),
        (RangeScaler(), sk.MinMaxScaler()),
        (LogTransformer(), sk.FunctionTransformer(np.log1p)),
        (Imputer(), sk_impute.SimpleImputer()),
        (Imputer("median"), sk_impute.SimpleImputer(strategy="median")),
        (Imputer("mode"), sk_impute.SimpleImputer(strategy="most_frequent")),
    ],
    ids=repr,
)
def test_numeric_steps_agree_with_scikit_learn(ours, theirs, gappy):
    expected = theirs.fit(gappy[:40]).transform(gappy[40:])
    for form in (np.asarray, np.ndarray.tolist, pd.DataFrame):
        assert_allclose(
            ours.fit(form(gappy[:40])).transform(form(gappy[40:])), expected, atol=1e-12
        )


@pytest.mark.parametrize("n", [1, 3, 5000])
def test_a_constant_column_standardises_to_zeros(n):
    assert not Standardizer().fit_transform(np.full((n, 2), 0.1)).any()
    assert not RangeScaler().fit_transform(np.full((n, 2), 0.1)).any()


def test_filling_a_constant_column_does_not_make_it_vary():
    filled = Imputer().fit_transform([[0.1], [0.1], [0.1], [None]])
    assert_allclose(Standardizer().fit_transform(filled), 0, atol=1e-15)


@given(whole_numbers, st.sampled_from([1e-9, 1.8, 1e6]))
def test_z_scores_do_not_depend_on_the_units(x, unit):
    z = Standardizer().fit_transform(np.column_stack([x, unit * (x + 32)]))
    assert_allclose(z[:, 0], z[:, 1], atol=1e-9)
    assert_allclose([z.mean(), z[:, 0].std()], [0, np.ptp(x) > 0], atol=1e-9)


@pytest.mark.parametrize(("unit", "origin"), [(1e200, 0), (1e-200, 0), (1, 1e15), (1, -1e15)])
def test_z_scores_at_extreme_scales(unit, origin):
    x = np.tile([1.0, 5.0], 2000)
    X = np.column_stack([x * unit + origin, x])
    assert_allclose(Standardizer().fit_transform(X), np.column_stack([x - 3, x - 3]) / 2)
    assert_allclose(Standardizer(center=False).fit(sparse.csr_array(X)).scale_, [2 * unit, 2])


def test_rounding_error_is_not_variation():
    for step in (Standardizer(), RangeScaler()):
        assert_allclose(step.fit_transform([[0.1 + 0.2], [0.3]]), 0, atol=1e-15)


@pytest.mark.parametrize("dtype", [np.int8, np.float16, "Int8"])
def test_no_function_depends_on_the_width_of_its_numbers(dtype):
    wide = np.array([-128.0, -100, 3, 120, 127] * 40)
    for function in (
        mean_and_scale,
        skewness,
        signed_log,
        lambda x: equal_width_cuts(x, np.int8(4)),
        lambda x: equal_count_cuts(x, 7),
        lambda x: list(target_means(pd.Series(wide > 0), x).values()),
    ):
        assert_array_equal(function(pd.Series(wide).astype(dtype)), function(wide))


def test_only_the_chosen_columns_are_scaled(people):
    scaled = Standardizer(skip_indicators=True).fit_transform(people)
    assert scaled["owner"].tolist() == [1, 0, 1, 1, 0, 1]
    assert scaled["job"].equals(people["job"])
    assert_array_equal(
        Standardizer([1]).fit_transform(np.array([[1, 2], [3, 6]])), [[1, -1], [3, 1]]
    )


@pytest.mark.parametrize(
    "step",
    [
        Standardizer(center=False),
        Standardizer(center=False, skip_indicators=True),
        LogTransformer(),
        LogTransformer(min_skew=0.8),
    ],
    ids=repr,
)
def test_sparse_stays_sparse_and_equals_dense(step):
    X = np.array([[0, 1, 0.1, 0], [90, 0, 0.1, 0], [0, 0, 0.1, 0], [2, 0, 0.1, 0]])
    result = step.fit_transform(sparse.csc_matrix(X))
    assert result.nnz == np.count_nonzero(X)
    assert_allclose(result.toarray(), step.fit_transform(X))


def test_the_log_takes_only_skewed_columns_and_mirrors_negatives(gappy):
    assert_allclose(skewness(gappy), stats.skew(gappy, nan_policy="omit"))
    X = np.column_stack([[0] * 8 + [9, 99], [0] * 9 + [1], np.arange(10)])
    step = LogTransformer(min_skew=1).fit(X)
    assert_allclose(step.transform([[-9, 1, 5]]), [[-np.log(10), 1, 5]])


def test_imputing_by_hand(people):
    filled = Imputer(indicators=True, columns=["age", "job", "owner"]).fit_transform(people)
    assert list(filled) == ["age", "age_missing", "job", "job_missing", "owner", "seen"]
    assert filled["age"].tolist() == [20, 30, 39, 70, 30, 45]
    assert filled["job"].iloc[3] == "cook"
    assert filled["age_missing"].tolist() == [0, 0, 1, 0, 0, 0]


def test_a_gap_that_is_new_is_filled_but_adds_no_column():
    step = Imputer(indicators=True).fit(pd.DataFrame({"a": [1, 3], "b": ["x", "x"]}))
    for gap in (None, np.nan, pd.NA):
        row = pd.DataFrame({"a": [gap], "b": [gap]})
        assert step.transform(row).to_numpy().tolist() == [[2, "x"]]


def test_nullable_and_wholly_missing_columns():
    table = pd.DataFrame({"count": pd.array([1, None, 2], "Int64"), "none": np.nan})
    table["flag"] = pd.array([True, None, False], "boolean")
    assert_array_equal(Imputer().fit_transform(table).iloc[1], [1.5, 0, 0.5])
    assert_array_equal(Standardizer().fit_transform(table).iloc[0], [-1, np.nan, 1])


def test_marking_codes_as_missing():
    table = pd.DataFrame(
        {"age": ["31", "?"], "days": [-1, 4], "balance": [-1, 0], "job": ["?", "a"]}
    )
    marked = mark_missing(mark_missing(table, "?"), {"days": [-1, 999]})
    assert marked.isna().sum().tolist() == [1, 1, 0, 1]
    assert marked["age"].sum() == 31
    assert not table.isna().any(axis=None)


def test_indicators_agree_with_scikit_learn():
    X = np.random.default_rng(0).choice(list("abcdefgh"), size=(40, 3))
    expected = sk.OneHotEncoder(handle_unknown="ignore").fit(X[:12]).transform(X).toarray()
    assert_array_equal(OneHotEncoder().fit(X[:12]).transform(X), expected)
    assert_array_equal(OneHotEncoder(sparse=True).fit(X[:12]).transform(X).toarray(), expected)


def test_an_unseen_category_gives_zeros_or_the_training_mean():
    X, y = [["a"], ["b"], ["b"]], [0, 3, 6]
    assert_array_equal(OneHotEncoder().fit(X).transform([["z"], [None]]), np.zeros((2, 2)))
    assert_array_equal(TargetEncoder().fit(X, y).transform([["z"], [None]]), [[3], [3]])


def test_levels_come_from_the_rows_and_not_from_the_type(people):
    encoder = OneHotEncoder().fit(people[["job"]].iloc[:4])
    assert list(encoder.get_feature_names_out()) == ["job=cook", "job=nurse", "job=(missing)"]


@pytest.mark.parametrize(
    ("settings", "levels"),
    [
        ({"min_count": 2}, ["b", "c"]),
        ({"min_count": 4}, []),  # c is common, but only three rows lack it
        ({"drop_most_common": True}, ["a", "b"]),
        ({"max_categories": 2}, ["b", "c"]),
        ({"min_count": 2, "drop_most_common": True}, ["b"]),
    ],
)
def test_dropping_indicators(settings, levels):
    encoder = OneHotEncoder(**settings).fit(pd.Series(list("cabccbcc"), name="x"))
    assert encoder.categories_ == {"x": levels}


def test_numbers_are_categories_only_when_named():
    table = pd.DataFrame({"zip": [92093, 10001], "age": [1, 2]})
    assert list(OneHotEncoder().fit_transform(table)) == ["zip", "age"]
    later = OneHotEncoder("zip").fit(table).transform(table.astype(float))
    assert later.to_numpy().tolist() == [[0, 1, 1], [1, 0, 2]]


def test_a_huge_encoding_is_refused_with_the_column_to_blame(monkeypatch):
    monkeypatch.setattr(validation, "MAX_ARRAY_BYTES", 10_000)
    table = pd.DataFrame({"sex": "f", "id": [f"p{i}" for i in range(100)]})
    with pytest.raises(MemoryError, match="drop the column 'id'"):
        OneHotEncoder().fit_transform(table)
    assert OneHotEncoder(sparse=True).fit_transform(table).nnz == 200


@pytest.mark.parametrize("smoothing", [0.0, 7.0])
def test_target_means_agree_with_scikit_learn(smoothing):
    rng = np.random.default_rng(0)
    X, y = rng.choice(list("abcdef"), size=(50, 2)), rng.normal(size=50)
    expected = sk.TargetEncoder(smooth=smoothing, target_type="continuous").fit(X, y).transform(X)
    assert_allclose(TargetEncoder(smoothing=smoothing).fit(X, y).transform(X), expected)


def test_target_encoding_never_shows_a_row_its_own_label():
    rng = np.random.default_rng(0)
    codes, y = rng.integers(300, size=(600, 1)).astype(str), rng.integers(2, size=600)
    encoded = TargetEncoder().fit_transform(codes, y)
    assert TargetEncoder().fit_transform(codes, [1 - y[0], *y[1:]])[0] == encoded[0]
    assert (
        roc_auc(y, encoded)
        < 0.6
        < 0.8
        < roc_auc(y, TargetEncoder(folds=None).fit_transform(codes, y))
    )
    assert_array_equal(TargetEncoder().fit_transform(codes, np.where(y, "yes", "no")), encoded)


@pytest.mark.parametrize(("equal", "strategy"), [("width", "uniform"), ("count", "quantile")])
def test_bins_agree_with_scikit_learn(equal, strategy):
    x = np.random.default_rng(0).lognormal(size=(300, 1))
    theirs = sk.KBinsDiscretizer(7, encode="ordinal", strategy=strategy)
    if "quantile_method" in theirs.get_params():
        theirs.set_params(quantile_method="linear")
    ours = Binner(7, equal=equal).fit(x[:100]).transform(pd.DataFrame(x))[0].cat.codes
    assert_array_equal(ours, theirs.fit(x[:100]).transform(x)[:, 0])
    assert_array_equal(Binner(7, equal=equal, numbered=True).fit(x[:100]).transform(x)[:, 0], ours)


@given(whole_numbers, st.integers(1, 12), st.sampled_from([equal_width_cuts, equal_count_cuts]))
def test_bins_partition_the_line_and_neither_end_bin_is_empty(x, k, rule):
    cuts = rule(x, k)
    which = bin_numbers(x, cuts)
    assert len(cuts) < k and (np.diff(cuts) > 0).all()
    assert (which.min(), which.max()) == (0, len(cuts))
    assert (np.r_[-np.inf, cuts][which] <= x).all() and (x < np.r_[cuts, np.inf][which]).all()


def test_a_dominant_lowest_value_gets_a_bin_of_its_own():
    binner = Binner(4).fit([[0]] * 9 + [[5], [8]])
    low, high, gap = binner.transform([[0], [6], [None]])[:, 0]
    assert (low, high) == ("[-inf, 5)", "[5, inf)") and pd.isna(gap)


def test_close_cuts_get_different_names():
    assert len(set(Binner(3).fit_transform(1e9 + np.arange(9.0)[:, None])[:, 0])) == 3


def test_date_parts_take_the_clock_as_written():
    written = ["2012-12-31T23:30:00-05:00", "2013-01-01T06:00:00Z", "2013-04-09", None]
    parts = DateParts(["year", "weekday", "hour", "day_of_year"]).fit_transform(pd.Series(written))
    assert parts.iloc[:3].to_numpy().tolist() == [
        [2012, "Monday", 23, 366],
        [2013, "Tuesday", 6, 1],
        [2013, "Tuesday", 0, 99],
    ]
    assert parts.iloc[3].isna().all()


def test_other_date_formats_need_naming():
    table = pd.DataFrame({"sent": ["09/04/2013"], "paid": pd.to_datetime(["2013-05-01"])})
    assert DateParts("month").fit_transform(table).iloc[0].tolist() == ["09/04/2013", "May"]
    assert (
        DateParts("month", columns="sent", format="%d/%m/%Y").fit_transform(table).iloc[0, 0]
        == "April"
    )
    with pytest.raises(ValueError, match="'sent' holds '09/04/2013'"):
        DateParts(columns="sent").fit_transform(table)


def test_a_pattern_matches_whole_names_and_dropped_columns_may_be_absent_later():
    table = pd.DataFrame(1, index=[0], columns=["LASTGIFT", "GIFTS", "AVGGIFT", "id"])
    step = SelectColumns(re.compile(".*GIFT|id"), drop=["id"]).fit(table)
    assert list(step.transform(table.drop(columns="id"))) == ["LASTGIFT", "AVGGIFT"]


def test_useless_columns():
    table = pd.DataFrame({"year": 2013, "rare": [0, 0, 0, 1], "usual": [1, 1, 1, 0], "x": range(4)})
    assert DropUseless().fit(table).columns_ == ["rare", "usual", "x"]
    assert DropUseless(2).fit(table).columns_ == ["x"]


@given(st.integers(5, 200), st.integers(0, 9))
def test_the_three_sets_partition_the_rows(n, seed):
    train, validation_rows, test = three_way_split(n, 0.3, test_share=0.2, seed=seed)
    assert sorted([*train, *validation_rows, *test]) == list(range(n))
    assert (len(validation_rows), len(test)) == (round(0.3 * n), round(0.2 * n))


AB = pd.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]})


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Standardizer().fit([1, 2]), "for a single feature"),
        (lambda: Imputer().fit(AB.iloc[:0]), "X is empty"),
        (lambda: Standardizer().fit(AB.assign(a=np.inf)), "'a' has 2 infinite values"),
        (lambda: Standardizer().fit(sparse.eye(2)), "center=False"),
        (lambda: Standardizer().fit(AB).transform(AB.assign(a="z")), "'a' must hold only numbers"),
        (lambda: Standardizer().fit(np.eye(2)).transform(np.eye(3)), "3 features"),
        (lambda: Imputer().fit(AB).transform(AB[["a"]]), "lacks the column 'b'"),
        (lambda: Imputer().fit(AB[["a", "a"]]), "more than one column named 'a'"),
        (lambda: Imputer("average").fit(AB), "strategy must be one of"),
        (lambda: OneHotEncoder(["c"]).fit(AB), "no column 'c'"),
        (lambda: OneHotEncoder().fit_transform(AB.assign(**{"b=x": 1})), "named 'b=x'"),
        (lambda: TargetEncoder().fit(AB), r"fit\(X, y\)"),
        (lambda: TargetEncoder().fit(AB, [1, 2, 3]), "same number of rows"),
        (lambda: bin_numbers([np.nan], [0]), "in no bin"),
        (lambda: TargetEncoder().fit([["a"]] * 3, ["1.5", " ", "2"]), "blank"),
        (lambda: Binner(0).fit(AB), "n_bins"),
        (lambda: SelectColumns(re.compile("z.*")).fit(AB), "matches the pattern"),
        (lambda: SelectColumns(drop=["a", "b"]).fit(AB), "leaves no column"),
        (lambda: three_way_split(10, 0.5, test_share=0.5), "empty"),
    ],
)
def test_bad_input_is_named(action, message):
    with pytest.raises(ValueError, match=message):
        action()


def test_a_single_row_has_no_other_rows_to_be_encoded_from():
    with pytest.raises(ValueError, match="other rows"):
        TargetEncoder().fit_transform([["a"]], [1])
