"""A table as pandas reads it from somebody's own file gives what the clean table gives."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from coursekit import profiling
from coursekit.base import clone
from coursekit.campaign import GroupRates
from coursekit.datasets import load_hypothyroid
from coursekit.linear import Ridge
from coursekit.model_selection import cross_val_rmse
from coursekit.pipeline import ColumnGroups, make_pipeline, standard_recipe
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
    mark_missing,
    numeric_columns,
    text_columns,
    three_way_split,
)
from coursekit.validation import take_rows

rng = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "amount": rng.integers(100, 9000, 300),
        "rate": rng.random(300).round(2),
        "rooms": rng.integers(1, 6, 300),
        "owner": rng.random(300) < 0.5,
        "job": rng.choice(["cook", "nurse", "pilot"], 300),
        "seen": pd.date_range("2013-01-01", periods=300).astype(str),
    }
)
Y = CLEAN["amount"].to_numpy() / 100
STEPS = [
    Standardizer(),
    RangeScaler(),
    LogTransformer(min_skew=0),
    Imputer(indicators=True),
    OneHotEncoder(),
    TargetEncoder(),
    Binner(3),
    DateParts(),
    DropUseless(),
    SelectColumns(numeric_columns),
    ColumnGroups([("n", None, numeric_columns), ("t", OneHotEncoder(), text_columns)]),
    standard_recipe(),
]


def as_read(table, **options):
    return pd.read_csv(io.StringIO(table.to_csv(index=False)), **options)


def with_cell(cell, names=tuple(CLEAN), table=CLEAN):
    table = table.astype(object)
    table.loc[7, list(names)] = cell
    return as_read(table)


def assert_same(a, b):
    assert_frame_equal(a.astype(object), b.astype(object), check_exact=False)


@pytest.mark.parametrize("gap", [" ", "?", " n/a ", "-"])
def test_amounts_with_one_gap_are_still_amounts(gap):
    X = with_cell(gap, ["amount"])[["amount"]]
    model = make_pipeline(standard_recipe(), Ridge(1e-9)).fit(X, Y)
    assert list(model.get_feature_names_out()) == ["amount", "amount_missing"]
    assert_allclose(model.predict(X), Y)


@pytest.mark.parametrize("step", STEPS, ids=lambda step: type(step).__name__)
def test_a_step_does_not_care_how_pandas_read_the_numbers(step):
    names = ["amount", "rate", "rooms", "owner"]
    typed, text = (with_cell(gap, names).drop(columns="seen") for gap in (None, "?"))
    expected = clone(step).fit(typed, Y).transform(typed)
    for train, later in [(text, typed), (typed, text), (text, as_read(text, dtype=str))]:
        fitted = clone(step).fit(train, Y)
        assert_same(fitted.transform(later), expected)
    for row in (7, 8):
        assert_same(
            fitted.transform(as_read(text.iloc[[row]])).set_axis([row]), expected.loc[[row]]
        )


@pytest.mark.parametrize("text_type", [object, "string"])
def test_the_only_blanks_may_be_in_the_test_file(text_type):
    recipe = standard_recipe().fit(CLEAN)
    blanks = with_cell(" ").astype(text_type)
    assert_same(recipe.transform(blanks), recipe.transform(with_cell(None)))
    for nothing in (" ", np.nan):
        empty = pd.DataFrame(nothing, index=[7], columns=list(CLEAN))
        assert_same(recipe.transform(empty), recipe.transform(blanks).loc[[7]])


def test_blanks_among_dates_and_categories_are_gaps():
    expected = standard_recipe().fit_transform(with_cell(None))
    assert {"job_missing", "seen_year_missing", "owner_missing"} <= set(expected)
    assert_same(standard_recipe().fit_transform(with_cell(" ")), expected)
    assert_same(standard_recipe().fit_transform(with_cell("?", ["seen"], with_cell(" "))), expected)


def test_a_file_with_a_space_after_each_comma():
    padded = pd.read_csv(io.StringIO(CLEAN.to_csv(index=False).replace(",", ", ")), dtype=str)
    recipe = standard_recipe()
    assert_same(recipe.fit_transform(padded.rename(columns=str.strip)), recipe.fit_transform(CLEAN))


def test_a_column_that_was_empty_in_training_is_ignored_whatever_comes_later():
    model = make_pipeline(standard_recipe(), Ridge()).fit(CLEAN.assign(note=np.nan), Y)
    assert_allclose(*(model.predict(CLEAN.assign(note=note)) for note in ("late", 5)))


DAYS = np.arange(600) % 60


@pytest.mark.parametrize(
    ("cells", "beside", "are_numbers"),
    [
        ([f"{x}" for x in range(600)], 0.5, True),
        (["0.5", "1.5"] * 300, 0.5, False),
        (["0.50", "1.50"] * 300, 0.5, True),
        ([f"{x}" for x in range(598)] + ["00", "?"], 0.5, True),
        (["0", "1", "2", "3+"] * 150, 0.5, False),
        (["1", "2", "?"] * 200, 0.5, True),
        (["True", " ", "FALSE"] * 200, 0.5, True),
        (DAYS.astype(str), "cook", False),
        (
            DAYS.astype(str),
            (np.arange(600) / 7).astype(str),
            True,
        ),  # the whole file was read as text
        (DAYS.astype(str), 0.5, False),  # only this column was made text
        (["1", "2", "3"] * 200, "0.5", False),
        (["1.0", "2.0", "nan"] * 200, 0.5, False),
        ([f"{x:05}" for x in range(599)] + ["?"], 0.5, False),
        ([f"{10**18 + x}" for x in range(600)], 0.5, False),
        (pd.Categorical(np.arange(600) / 2), 0.5, False),
    ],
)
def test_which_text_is_numbers(cells, beside, are_numbers):
    table = pd.DataFrame({"x": cells, "beside": beside})
    assert ("x" in numeric_columns(table)) == are_numbers
    alone = ColumnGroups([("", standard_recipe(), ["x"])])
    for step in (standard_recipe(), make_pipeline(SelectColumns("x"), alone)):
        names = step.fit(table).get_feature_names_out()
        assert any("x=" in name for name in names) != are_numbers


def test_an_encoder_takes_the_codes_that_it_is_given():
    table = pd.DataFrame({"x": [f"{x}" for x in range(99)] + ["?"]})
    assert OneHotEncoder("x").fit(table).categories_["x"][-2:] == ["98", None]
    assert len(OneHotEncoder().fit(pd.Series(DAYS).astype(str)).categories_[0]) == 60
    users = table[:99].assign(age=0.5)
    assert TargetEncoder().fit(users, Y[:99]).columns_ == ["x"]
    assert ColumnGroups([("t", TargetEncoder(), ["x"])]).fit(users, Y[:99])["t"].columns_ == ["x"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["12", "7.5", "unknown", "3"], r"'unknown' in row 12 .*mark_missing\(table, 'unknown'\)"),
        (["800", "950", "1,200", " "], "'1,200' in row 12 .*str.replace"),
        (["$1,200", "$80", "($3.50)"], r"'\$1,200' in row 10"),
        (["USD 12.5", "USD 3", "USD 7"], "'USD 12.5' in row 10"),
        (["'12.5", "'3", "'7"], "12.5. in row 10"),
        (["unknown"] * 60 + [f"{x}" for x in range(40)], "'unknown' in row 10"),
        (["12%", "7.5%", "3%"], "'12%' in row 10"),
        (["1,5", "2,25", "1.200,50 €"], "'1,5' in row 10"),
        ([f"{x} kg" for x in range(40)], "'0 kg' in row 10"),
        (["2013-04-09", "2013-04-10", "soon"], "'soon' in row 12 .*DateParts"),
        (["09/04/2013", "10/04/2013", "9 Apr 2013"], "'09/04/2013' in row 10 .*format"),
        (pd.to_timedelta([1, 2, 3], "D"), "time spans"),
    ],
)
def test_spoiled_numbers_and_dates_never_become_categories_unasked(cells, message):
    table = pd.DataFrame({"x": cells}, index=10 + np.arange(len(cells)))
    y = np.arange(len(table))
    for step in (OneHotEncoder(), TargetEncoder(), standard_recipe(), clone(STEPS[-2])):
        with pytest.raises(ValueError, match=f"column 'x' .*{message}.*columns="):
            step.fit(table, y)
    assert OneHotEncoder("x").fit(table).categories_["x"]
    assert standard_recipe().fit_transform(table.astype("category")).shape[1] > 1
    assert_frame_equal(SelectColumns("x").fit_transform(mark_missing(table, "z")), table)
    for report in ("summarize", "suspicious_codes", "correlation_with_id", "means_by_interval"):
        getattr(profiling, report)(table)
    profiling.anomalous_records(table, 2)


def test_a_file_with_another_separator_is_not_one_column_of_categories():
    table = pd.read_csv(io.StringIO(CLEAN.to_csv(index=False, sep=";")))
    with pytest.raises(ValueError, match="sep=';'"):
        standard_recipe().fit(table)


@pytest.mark.parametrize(
    "cells",
    [["36 months", "60 months"], ["1-5", "6-10", "11+"], ["02134", "10001", "K1A"], ["?", "none"]],
)
def test_categories_may_have_digits_or_look_like_gaps(cells):
    assert OneHotEncoder().fit(pd.DataFrame({"x": cells})).categories_ == {"x": sorted(cells)}


@pytest.mark.parametrize(
    ("cell", "message"), [("12 kg", "'12 kg' in row 7"), (np.inf, "infinite"), ("-inf", "infinite")]
)
def test_a_later_cell_that_is_no_number_is_named(cell, message):
    table = with_cell(cell, ["amount"], with_cell(" "))
    for step in (standard_recipe(), Standardizer(), Imputer(), Binner()):
        with pytest.raises(ValueError, match=f"'amount' .*{message}"):
            step.fit(CLEAN).transform(table.iloc[::-1])


def test_profiling_reads_the_numbers_and_reports_the_dirt():
    typed, text = with_cell(None).drop(columns="seen"), with_cell(" ").drop(columns="seen")
    for report in ("bitmap", "correlation_with_id", "means_by_interval"):
        assert_same(getattr(profiling, report)(text), getattr(profiling, report)(typed))
    assert_same(profiling.summarize(text), profiling.summarize(typed))
    assert_same(*(profiling.balance(table, np.arange(300) % 2) for table in (text, typed)))
    dirty = pd.DataFrame({"age": ["31", "?", "999", "old", "45", "inf", "50"]})
    assert profiling.suspicious_codes(dirty)[["value", "reason"]].to_numpy().tolist() == [
        ["?", "a placeholder"],
        ["old", "text among numbers"],
        [np.inf, "infinite"],
        [999, "nines at the extreme"],
    ]


SPELLINGS = [
    [10, 20, 20, None],
    ["10", "20", "20", " "],
    ["10.0", "20.0", "20.0", None],
    [10, "20", 20.0, None],
    [" 10", "20 ", "20", "?"],
    pd.array([10, 20, 20, None], "Int8"),
    np.array([10, 20, 20, np.nan], np.float16),
    pd.Categorical(["10", "20", "20", None]),
]


@pytest.mark.parametrize("train", SPELLINGS, ids=str)
def test_levels_that_differ_only_in_type_match(train):
    train, y = pd.DataFrame({"id": train}), [0, 1, 0, 1]
    indicators = OneHotEncoder("id").fit(train)
    means, rates = TargetEncoder("id", smoothing=0).fit(train, y), GroupRates().fit(train, y)
    for later in (pd.DataFrame({"id": cells}) for cells in SPELLINGS):
        assert_array_equal(indicators.transform(later), np.eye(3)[[0, 1, 1, 2]])
        assert means.transform(later)["id"].tolist() == [0, 0.5, 0.5, 1]
        assert rates.predict_proba(later)[:, 1].tolist() == [0, 0.5, 0.5, 1]
    for code in (20, "20", 20.0):
        assert mark_missing(train, code)["id"].isna().tolist()[:3] == [False, True, True]
        assert profiling.bitmap(train, code)["id"].tolist() == [False, True, True, False]


def test_codes_keep_their_meaning_when_a_later_file_is_read_as_numbers():
    train = pd.DataFrame({"zip": ["02134", "02134", "10001"]})
    recipe = standard_recipe().fit(train)
    later = pd.DataFrame({"zip": [10001, np.nan, 2134]})
    assert recipe.transform(later).to_numpy().tolist() == [[0, 1], [1, 0], [1, 0]]
    assert mark_missing(train, "10001")["zip"].iloc[0] == "02134"
    assert Imputer().fit(pd.DataFrame({"x": ["a", "a", 7, "7", 7.0]})).fill_ == {"x": 7}


def test_a_code_is_found_in_a_narrow_column():
    table = pd.DataFrame({"x": np.array([-99.9, 1], np.float32)})
    for same in (table, table.astype(float)):
        assert mark_missing(same, -99.9)["x"].isna().tolist() == [True, False]
        assert_array_equal(OneHotEncoder("x").fit(table).transform(same), np.eye(2))


def test_keys_that_differ_only_in_type_match():
    table = pd.DataFrame({"id": [7, "7", 8.0, "9", " ", 2**60 + 1, 2**60], "day": "2013-04-09"})
    parent = pd.DataFrame({"id": ["7", "8", " ", str(2**60)], "day": pd.Timestamp("2013-04-09")})
    assert profiling.orphans(table, parent, ["id", "day"]).index.tolist() == [3, 4, 5]
    assert profiling.repeated_keys(table, "id").index.tolist() == [0, 1]
    amounts = pd.DataFrame({"x": ["1.5", "15", "-15", 15.0, " ", " "]})
    assert profiling.likely_duplicates(amounts).index.tolist() == [1, 3]


def test_ids_and_groups_in_text_are_read_by_their_meaning():
    table = pd.DataFrame({"id": [f"{x}" for x in range(5, 15)], "x": range(10), "arm": [1, 2] * 5})
    assert profiling.correlation_with_id(table, "id").loc["x", "correlation"] == pytest.approx(1)
    assert_same(*(profiling.balance(table, "arm", treated=arm) for arm in (2, "2")))
    assert list(table) == ["id", "x", "arm"]


AGES = pd.DataFrame({"age": [*DAYS[:-1].astype(str), " "], "x": np.arange(600) % 7})


@pytest.mark.parametrize("encoder", [OneHotEncoder, TargetEncoder])
def test_an_encoder_encodes_flawless_numerals(encoder):
    table = CLEAN[["amount", "rate", "rooms", "job"]].astype(str)
    assert encoder().fit(table.assign(x=0.5), Y).columns_ == list(table)


@pytest.mark.parametrize(
    "step",
    [standard_recipe(), OneHotEncoder(), TargetEncoder(), SelectColumns("age"), STEPS[-2]],
    ids=lambda step: type(step).__name__,
)
def test_a_later_blank_overturns_a_guess_and_the_advice_works(step):
    def run(table):
        return clone(step).fit(table[:-1], DAYS[:-1]).transform(table[-1:])

    with pytest.raises(ValueError, match="'age' .*' ' in row 599.*mark_missing.*category"):
        run(AGES)
    numeric = AGES.assign(age=pd.to_numeric(AGES["age"], errors="coerce"))
    assert_same(run(mark_missing(AGES, " ")), run(numeric))
    assert len(run(AGES.astype({"age": "category"}))) == 1


@pytest.mark.parametrize("first", [None, TargetEncoder()], ids=str)
def test_cross_validation_sees_the_blank_in_other_rows(first):
    model = make_pipeline(*filter(None, [first]), standard_recipe(), Ridge())
    dirty, clean = (cross_val_rmse(model, X, DAYS) for X in (AGES, mark_missing(AGES, " ")))
    assert_allclose(dirty, clean)
    assert not AGES.attrs


def test_a_split_sees_the_blank_in_other_rows():
    assert all("age" in numeric_columns(take_rows(AGES, rows)) for rows in three_way_split(600))


def test_a_date_that_lost_its_leading_zero():
    step = DateParts(["day", "month"], columns="d", format="%d%m%Y")
    parts = step.fit_transform(pd.DataFrame({"d": [1122020, 11022020]}))
    assert parts.to_numpy().tolist() == [[1, "December"], [11, "February"]]


def test_question_marks_do_not_hide_duplicates():
    table = load_hypothyroid(raw=True)
    assert len(profiling.likely_duplicates(table)) == table.duplicated(keep=False).sum() == 153


def test_whole_numbers_that_floats_cannot_tell_apart_are_refused():
    X = 2**60 + np.arange(200)[:, None]
    for same in (X, pd.DataFrame(X)):
        with pytest.raises(ValueError, match="subtract its minimum"):
            Standardizer().fit(same)
