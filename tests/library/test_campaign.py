import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from coursekit.base import NotFittedError
from coursekit.campaign import GroupRates, campaign_profit, profit_curve, rate_table

PEOPLE = pd.DataFrame({"job": ["a", "a", "a", "b", "b", None], "loan": [0, 0, 1, 1, 1, 1]})
ANSWERS = ["yes", "no", "no", "no", "no", "yes"]


def test_rates_by_hand_with_a_missing_value_and_an_unseen_group():
    model = GroupRates().fit(PEOPLE, ANSWERS)
    assert model.table_.loc[("a", 0)].tolist() == [2, 1, 0.5]
    new = pd.DataFrame({"loan": [0, 1, 1, 0], "job": ["a", "b", None, "b"], "unused": 7})
    np.testing.assert_allclose(model.predict_proba(new)[:, 1], [0.5, 0, 1, 1 / 3])
    assert model.predict(new).tolist() == ["no", "no", "yes", "no"]  # a tie goes to the first


@pytest.mark.parametrize(
    "column", [[1.0, np.nan, np.nan, 1.0], [1, 2, 2, 1], pd.Categorical(["u", None, None, "u"])]
)
def test_a_single_column_of_any_type_and_any_index(column):
    table = pd.DataFrame({"x": column}, index=[9, 3, 3, 0])
    model = GroupRates().fit(table["x"], [0, 1, 0, 0])
    assert model.predict_proba(table)[:, 1].tolist() == [0, 0.5, 0.5, 0]


def test_the_rate_table_pairs_rows_by_position_and_counts_in_full_width():
    groups = pd.DataFrame({"job": ["a"] * 200 + ["b"]}, index=range(200, -1, -1))
    table = rate_table(groups, pd.Series([1] * 200 + [0], dtype=np.int8))
    assert table.to_numpy().tolist() == [[200, 200, 1], [1, 0, 0]]


def test_a_fully_grown_tree_finds_the_same_rates():
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(300, 2)), rng.random(300) < 0.3
    tree = DecisionTreeClassifier()
    np.testing.assert_allclose(
        GroupRates().fit(X, y).predict_proba(X), tree.fit(X, y).predict_proba(X)
    )
    options = {"cv": 3, "scoring": "neg_brier_score", "error_score": "raise"}
    search = GridSearchCV(make_pipeline(GroupRates()), {}, **options).fit(X, y)
    assert search.best_score_ == pytest.approx(cross_val_score(tree, X, y, **options).mean())


def test_bad_input_is_named():
    with pytest.raises(NotFittedError):
        GroupRates().predict(PEOPLE)
    with pytest.raises(ValueError, match="lacks the column 'loan'"):
        GroupRates().fit(PEOPLE, ANSWERS).predict(PEOPLE[["job"]])
    with pytest.raises(ValueError, match="same number of rows"):
        campaign_profit([1, 0], [1], 60, 8)
    with pytest.raises(ValueError, match="responded must be booleans or 0/1.*== 'yes'"):
        campaign_profit(["yes", "no"], [1, 0], 60, 8)
    with pytest.raises(ValueError, match="contacted must be booleans or 0/1"):
        campaign_profit([1, 0], [0.9, 0.2], 60, 8)
    with pytest.raises(ValueError, match="cost must be a number 0 or more"):
        profit_curve([1, 0], [1, 2], 60, -8)


def test_profit_by_hand():
    assert campaign_profit([1, 0, 1, 0], [1, 1, 0, 1], value=60, cost=8) == 36
    assert campaign_profit([1, 0], [0, 0], value=60, cost=8) == 0


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), min_size=1, max_size=12))
def test_the_curve_passes_through_each_thresholds_profit_in_any_row_order(people):
    responded, scores = np.array(people).T
    curve = profit_curve(responded, scores, 60, 8)
    np.testing.assert_allclose(curve, profit_curve(responded[::-1], scores[::-1], 60, 8))
    for threshold in range(6):
        called = scores >= threshold
        assert curve[called.sum()] == pytest.approx(campaign_profit(responded, called, 60, 8))
