import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from coursekit import datasets
from coursekit.profiling import (
    anomalous_records,
    balance,
    bitmap,
    correlation_with_id,
    likely_duplicates,
    means_by_interval,
    missing_patterns,
    orphans,
    repeated_keys,
    standardized_difference,
    summarize,
    suspicious_codes,
)

PEOPLE = pd.DataFrame(
    {"id": [4, 7, 4, 9], "age": [30, np.nan, 0, 0], "job": ["cook", None, "pilot", "pilot"]},
    index=[8, 8, 2, 1],
)


@pytest.fixture(scope="module")
def weather():
    return datasets.load_nyc_weather()


def test_a_summary_by_hand():
    report = summarize(PEOPLE.assign(blank=np.nan))
    assert report.loc["age"].tolist() == ["number", 1, 2, 0, 0, 30, 0, 0.5]
    assert report.loc["job"].dropna().tolist() == ["text", 1, 2, "pilot", 0.5]
    assert report.loc["blank"].dropna().tolist() == ["number", 4, 0, 0]


def test_the_known_faults_of_the_weather_are_found(weather):
    report = summarize(weather)
    assert round(report.loc["wind_speed", "max"]) == 1048
    assert round(report.loc["wind_gust", "missing"] / len(weather), 1) == 0.8
    twice = repeated_keys(weather, ["origin", "month", "day", "hour"])
    assert twice[["month", "day", "hour"]].to_numpy().tolist() == [[11, 3, 1]] * 6
    assert repeated_keys(weather, ["origin", "time_hour"]).empty


def test_repeats_agree_with_pandas():
    biopsies = datasets.load_breast_cancer_original()
    repeats = repeated_keys(biopsies, "Id")
    assert len(repeats) - repeats["Id"].nunique() == 699 - 645
    assert (repeats["Id"].diff() != 0).sum() == repeats["Id"].nunique()  # like rows are together
    assert set(repeated_keys(biopsies).index) == set(
        np.flatnonzero(biopsies.duplicated(keep=False))
    )


def test_duplicates_that_differ_in_spelling():
    table = pd.DataFrame({"street": ["12 Elm St.", "12 Elm Street", None, "12 elm st", None]})
    assert likely_duplicates(table).index.tolist() == [0, 3]
    assert likely_duplicates(table.iloc[[2, 4]]).empty


def test_orphans():
    cards = pd.DataFrame({"number": [4.0, np.nan], "job": ["cook", None]})
    assert orphans(PEOPLE, cards, "id", "number")["id"].tolist() == [7, 9]
    assert orphans(PEOPLE, cards, ["id", "job"], ["number", "job"])["id"].tolist() == [7, 4, 9]
    assert len(orphans(cards, cards, "number")) == 1  # a missing key matches nothing


def test_disguised_codes():
    table = pd.DataFrame({"real": np.arange(100.0) - 50, "flag": [-1] * 90 + [1] * 10})
    table["days"] = [-1, *range(99)]
    table["income"] = [*range(98), 9999, 9999]
    table["weight"] = [70] * 30 + list(range(30, 100))
    table["note"] = [" N/A", "999-99-9999", "99"] + ["fine"] * 97
    assert suspicious_codes(table)[["column", "value", "rows"]].to_numpy().tolist() == [
        ["days", -1, 1],
        ["income", 9999, 2],
        ["weight", 70, 31],
        ["note", " N/A", 1],
        ["note", "999-99-9999", 1],
    ]
    assert suspicious_codes(table[["real"]]).empty


def test_the_question_marks_are_all_the_gaps_in_the_thyroid_data():
    leads = suspicious_codes(datasets.load_hypothyroid(raw=True)).set_index("column")
    found = leads.loc[leads["value"] == "?", "rows"]
    gaps = datasets.load_hypothyroid().isna().sum()
    assert found.to_dict() == gaps[gaps > 0].to_dict()


def test_bitmaps_and_patterns():
    assert bitmap(PEOPLE).sum().tolist() == [0, 1, 1]
    assert bitmap(PEOPLE, 0)["age"].tolist() == [False, False, True, True]
    assert missing_patterns(PEOPLE).to_numpy().tolist() == [["nothing", 3], ["age, job", 1]]


def test_correlation_with_the_id_is_spearman_s():
    rng = np.random.default_rng(0)
    ids = rng.permutation(80) ** 2
    table = pd.DataFrame({"id": ids, "drift": (ids / 2000 + rng.normal(size=80)).round(), "one": 1})
    table.loc[:9, "drift"] = np.nan
    report = correlation_with_id(table.set_axis(ids), "id")
    r = stats.spearmanr(ids[10:], table["drift"][10:]).statistic
    assert_allclose(report.iloc[0], [r, r * np.sqrt(69)])
    assert report.loc["one"].tolist() == [0, 0] and "drift_missing" in report.index


def test_a_file_sorted_by_its_label_is_noticed():
    assert correlation_with_id(datasets.load_hypothyroid()).index[0].startswith("diagnosis")


def test_intervals_show_what_a_correlation_misses():
    table = pd.DataFrame({"day": [0, 1, 4, 5, 11, 12], "orders": [9, 7, 1, 1, 7, 9]})
    assert abs(correlation_with_id(table, "day").loc["orders", "z"]) < 1e-9
    expected = [[2, 8], [2, 1], [0, np.nan], [2, 8]]
    assert_allclose(means_by_interval(table, "day", n_bins=4), expected)
    assert means_by_interval(table, n_bins=2)["day"].tolist() == [5 / 3, 28 / 3]


def test_balance_agrees_with_welch_s_statistic():
    trial = datasets.load_incentive_trial()
    report = balance(trial[["age", "distvct", "any"]], "any")
    a, b = (trial.loc[trial["any"] == arm, "age"].dropna() for arm in (0, 1))
    gap = (b.mean() - a.mean()) / np.sqrt((a.var() + b.var()) / 2)
    z = stats.ttest_ind(b, a, equal_var=False).statistic
    assert_allclose(report.loc["age"], [a.mean(), b.mean(), gap, z])


@pytest.mark.parametrize(("unit", "origin"), [(1e200, 0), (1e-200, 0), (1, 1e15), (np.int8(20), 0)])
def test_the_standardized_difference_has_no_units(unit, origin):
    a, b = np.array([[1, 2, 3], [3, 4, 5]], np.int8) * unit + origin
    assert standardized_difference(a, b) == pytest.approx(2)


def test_balance_of_text_and_of_constants():
    table = pd.DataFrame({"site": list("xxxyyyy"), "same": 0.1})
    report = balance(table, list("aaabbbb"), treated="b")
    assert report["z"].to_dict() == {"site=x": -np.inf, "site=y": np.inf, "same": 0}


def test_a_record_can_be_odd_though_none_of_its_values_is():
    rng = np.random.default_rng(0)
    height = rng.uniform(-2, 2, 200)
    table = pd.DataFrame({"height": height, "weight": height + rng.normal(0, 0.1, 200)})
    table.loc[77] = [1.5, -1.5]
    found = anomalous_records(table, n_clusters=12, max_size=2)
    assert found["cluster_size"].to_dict() == {77: 1}


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: summarize(PEOPLE.iloc[:0]), "table is empty"),
        (lambda: repeated_keys(PEOPLE, "ID"), "no column 'ID'"),
        (lambda: orphans(PEOPLE, PEOPLE, "id", ["id", "age"]), "parent_key has 2"),
        (lambda: balance(PEOPLE, list("aabb")), "treated="),
        (lambda: balance(PEOPLE, [0, 0, 0, 1]), "at least two rows"),
        (lambda: anomalous_records(PEOPLE), "n_clusters"),
    ],
)
def test_bad_input_is_named(action, message):
    with pytest.raises(ValueError, match=message):
        action()


@pytest.mark.parametrize("convert", [list, pd.to_datetime])
def test_means_by_interval_takes_dates(convert):
    when = convert(["2013-01-01", "2013-12-31", "2013-02-01", "2013-03-01"])
    table = pd.DataFrame({"when": when, "orders": [1, 9, 2, 6]}, index=[7, 7, 3, 1])
    assert_allclose(means_by_interval(table, "when", n_bins=3), [[3, 3], [0, np.nan], [1, 9]])
