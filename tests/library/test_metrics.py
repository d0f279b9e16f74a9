import itertools
import subprocess
import sys
from math import inf, isnan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from sklearn import metrics as oracle

from coursekit import metrics
from coursekit.metrics import Confusion, confusion


@st.composite
def rankings(draw, size=30):
    """Labels of both classes, with scores in [0, 1] that often tie."""
    rows = draw(
        st.lists(st.tuples(st.integers(0, 1), st.integers(0, 8)), min_size=2, max_size=size)
    )
    y, scores = np.array(rows).T
    y[:2] = 0, 1
    return y, scores / 8


def test_importing_metrics_stays_light():
    heavy = "{'pandas', 'scipy', 'matplotlib'}"
    code = f"import sys, coursekit.metrics; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_useful_classifier_can_be_less_accurate_than_a_trivial_one():
    trivial, useful = Confusion(tp=0, fp=0, fn=10, tn=990), Confusion(tp=5, fp=45, fn=5, tn=945)
    assert (trivial.accuracy, useful.accuracy) == (0.99, 0.95)
    assert isnan(trivial.precision) and isnan(trivial.lift)
    assert trivial.f1 == trivial.recall == trivial.kappa == 0
    assert useful.lift == approx(useful.recall / useful.prediction_rate)
    timid = Confusion(tp=1, fp=0, fn=9, tn=990)
    assert (timid.precision, timid.f1) == approx((1, 2 / 11))
    assert timid.positive_likelihood_ratio == inf


def test_summaries_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    y = rng.random(200) < 0.3
    predicted = y ^ (rng.random(200) < 0.2)
    ours = confusion(y, predicted)
    assert [ours.tn, ours.fp, ours.fn, ours.tp] == list(oracle.confusion_matrix(y, predicted).flat)
    for name in ("accuracy", "precision", "recall", "f1"):
        assert getattr(ours, name) == approx(getattr(oracle, f"{name}_score")(y, predicted))
    assert ours.kappa == approx(oracle.cohen_kappa_score(y, predicted))
    assert ours.specificity == approx(oracle.recall_score(~y, ~predicted))
    ratios = ours.positive_likelihood_ratio, ours.negative_likelihood_ratio
    assert ratios == approx(oracle.class_likelihood_ratios(y, predicted))
    assert confusion(y[:70], predicted[:70]) + confusion(y[70:], predicted[70:]) == ours


def test_the_table_names_both_axes():
    counts = Confusion(tp=1, fp=2, fn=3, tn=4)
    assert counts.table().loc["actual negative", "predicted positive"] == 2
    assert counts.table().loc["actual positive", "predicted negative"] == 3
    assert "actual positive" in str(counts) and "predicted positive" in counts._repr_html_()


@pytest.mark.parametrize(
    ("no", "yes", "positive"),
    [(0, 1, None), (-1, 1, None), (False, True, None), ("no", "yes", "yes"), ("b", "a", "a")]
    + [(2, 4, 4), (1, 0, 0), (True, False, False)],
)
def test_label_spellings(no, yes, positive):
    y, predicted = pd.Series([yes, yes, no, no, no]), [yes, no, yes, yes, no]
    assert confusion(y, predicted, positive=positive) == Confusion(tp=1, fp=2, fn=1, tn=1)
    assert metrics.roc_auc(y, [5, 2, 4, 3, 1], positive=positive) == approx(4 / 6)
    assert metrics.brier_score(y, [1, 0.5, 0, 0, 0], positive=positive) == approx(0.05)


def test_booleans_are_calls_whatever_the_labels():
    called = np.array([0.9, 0.6, 0.1]) >= 0.5
    expected = Confusion(tp=1, fp=1, fn=0, tn=1)
    assert confusion(["sick", "well", "well"], called, positive="sick") == expected
    assert confusion([1, -1, -1], called) == confusion([1, 2, 2], called, positive=1) == expected


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: confusion(["a", "b"], ["a", "a"]), "say which one is positive"),
        (lambda: metrics.roc_auc(["a", "b"], [1, 2]), "say which one is positive"),
        (lambda: confusion(["a", "b"], ["c", "c"], positive="a"), "two classes"),
        (lambda: confusion(["a", "b"], [0, 1], positive="a"), "the same way"),
        (lambda: confusion([0, 1, 1], [0.2, 0.7, 0.4]), "two classes"),
        (lambda: metrics.accuracy(["0", "1"], [0, 1]), "the same way"),
        (lambda: metrics.accuracy([-1, 1], [False, True]), "the same way"),
        (lambda: metrics.accuracy([0, 1], [0.2, 0.7]), "labels, not scores"),
        (lambda: metrics.roc_auc([1, 1], [0.9, 0.7]), "only one class"),
        (lambda: metrics.roc_curve([0, 0], [0.9, 0.7]), "only one class"),
        (lambda: metrics.average_precision([0, 0], [0.9, 0.7]), "no example is positive"),
        (lambda: metrics.roc_auc([0, 1], [0.9, np.nan]), "missing value"),
        (lambda: metrics.roc_auc([0, 1], [1, 2, 3]), "same number of rows"),
        (lambda: metrics.lift([0, 1], [1, 2], 0), "rate must be"),
        (lambda: metrics.lift([0, 1], [1, 2], 10), "between 0 and 1"),
        (lambda: metrics.threshold_for_budget([1, 2], 0.1), "whole number"),
        (lambda: metrics.brier_score([0, 1], [-1.2, 0.4]), "probabilities"),
        (lambda: metrics.brier_interval([1], [0.4]), "at least 2"),
        (lambda: metrics.accuracy(["yes", "no"], ["yes ", "no"]), "spaces|the same way"),
        (lambda: confusion([0, 2], [True, False], positive=0), "the same way"),
        (lambda: Confusion(tp=-1, fp=0, fn=0, tn=0), "tp must be"),
        (lambda: metrics.log_loss(["a", "b"], np.eye(3)[:2]), "pass classes="),
        (lambda: metrics.log_loss([0, 1], [[2, -1], [0, 1]]), "sum to 1"),
        (lambda: metrics.rmse([1, " "], [1, 2]), "blank"),
        (lambda: metrics.rmse([1, 2], [1]), "same number of rows"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_a_tied_pair_counts_one_half():
    y, scores = [1, 0, 1, 0], [0.9, 0.4, 0.4, 0.1]
    assert_array_equal(metrics.roc_curve(y, scores)[2], [inf, 0.9, 0.4, 0.1])
    assert metrics.roc_auc(y, scores) == 0.875
    assert metrics.roc_auc(y, [3, 3, 3, 3]) == 0.5  # strict inequalities would give 0


def test_an_roc_curve_holds_the_false_positive_rate_equal_and_not_precision():
    y, scores = np.array([1, 0, 1, 0]), np.array([4, 3, 2, 1])
    more = np.r_[0:4, [1, 3] * 9]  # ten times the negatives
    assert_allclose(metrics.roc_curve(y[more], scores[more]), metrics.roc_curve(y, scores))
    assert metrics.precision_recall_curve(y, scores)[0][2] == approx(2 / 3)
    assert metrics.precision_recall_curve(y[more], scores[more])[0][2] == approx(2 / 12)


@given(rankings())
def test_curves_agree_with_scikit_learn(ranking):
    fpr, tpr, thresholds = metrics.roc_curve(*ranking)
    assert_allclose([fpr, tpr, thresholds], oracle.roc_curve(*ranking, drop_intermediate=False))
    for area in (metrics.roc_auc(*ranking), metrics.auc_by_pairs(*ranking)):
        assert area == approx(np.trapezoid(tpr, fpr)) == oracle.roc_auc_score(*ranking)
    precision, recall, cuts = oracle.precision_recall_curve(*ranking)
    theirs = [precision[-2::-1], recall[-2::-1], cuts[::-1]]
    assert_allclose(metrics.precision_recall_curve(*ranking), theirs)
    assert metrics.average_precision(*ranking) == approx(oracle.average_precision_score(*ranking))


@given(rankings(), st.sampled_from([-inf, -1, 0, 0.3, 0.5, 1, 2, inf]))
def test_counts_at_any_threshold(ranking, threshold):
    y, scores = ranking
    assert metrics.threshold_counts(y, scores).at(threshold) == confusion(y, scores >= threshold)


@given(rankings(size=5))
def test_lift_and_break_even_average_over_the_ways_to_break_ties(ranking):
    y, scores = ranking
    orders = [np.lexsort([order, -scores]) for order in itertools.permutations(range(len(y)))]
    found = np.mean([np.cumsum(y[order]) for order in orders], axis=0)
    for k in range(1, len(y) + 1):
        assert metrics.lift(y, scores, k / len(y)) == approx(found[k - 1] / k / y.mean())
    assert metrics.break_even_point(y, scores) == approx(found[y.sum() - 1] / y.sum())


@given(rankings(), st.integers(0, 35))
def test_the_budget_is_kept_and_used(ranking, budget):
    _, scores = ranking
    threshold = metrics.threshold_for_budget(scores, budget)
    assert np.sum(scores >= threshold) <= budget
    assert all(np.sum(scores >= lower) > budget for lower in scores[scores < threshold])


@given(rankings())
def test_losses_agree_with_scikit_learn(ranking):
    assert metrics.brier_score(*ranking) == approx(oracle.brier_score_loss(*ranking))
    assert metrics.log_loss(*ranking) == approx(oracle.log_loss(*ranking))
    assert metrics.rmse(*ranking) == approx(oracle.root_mean_squared_error(*ranking))
    assert metrics.mae(*ranking) == approx(oracle.mean_absolute_error(*ranking))


def test_a_column_of_predictions_does_not_broadcast():
    assert metrics.rmse([1, 2, 3], [[1], [2], [3]]) == 0
    assert metrics.accuracy([1, 2, 3], [[1], [2], [3]]) == 1


def test_brier_score_of_one_class_and_of_the_base_rate():
    assert metrics.brier_score([1, 1], [0.9, 0.7]) == approx(0.05)
    parts = metrics.brier_decomposition(np.arange(100) < 5, np.full(100, 0.05))
    assert parts == approx((0, 0, 0.0475, 0))


def test_brier_parts_by_hand():
    # Of four at 0.1 one is positive, and of two at 0.9 both are.
    parts = metrics.brier_decomposition([0, 0, 0, 1, 1, 1], [0.1] * 4 + [0.9] * 2)
    assert parts.reliability == approx((4 * 0.15**2 + 2 * 0.1**2) / 6)
    assert parts.resolution == approx((4 * 0.25**2 + 2 * 0.5**2) / 6)
    assert (parts.uncertainty, parts.within_bins) == approx((0.25, 0))


@given(rankings(), st.integers(1, 10))
def test_brier_parts_add_up_in_any_row_order(ranking, bins):
    y, p = ranking
    parts = metrics.brier_decomposition(y, p, bins)
    assert parts.total == approx(metrics.brier_score(y, p))
    assert parts == approx(metrics.brier_decomposition(y[::-1], p[::-1], bins))


def test_brier_intervals_cover_as_often_as_they_claim():
    rng = np.random.default_rng(0)
    p = rng.random((600, 500))
    y = rng.random(p.shape) < p
    future = np.mean((p - y)[:, 300:] ** 2, axis=1)
    for n, truth in [(None, 1 / 6), (200, future)]:
        low, high = np.transpose(
            [
                metrics.brier_interval(*held, n=n, confidence=0.9)
                for held in zip(y[:, :300], p[:, :300])
            ]
        )
        assert np.mean((low <= truth) & (truth <= high)) == approx(0.9, abs=0.04)


@given(rankings())
def test_the_sweep_and_the_running_sums_are_twins(ranking):
    assert_array_equal(metrics.counts_by_sweep(*ranking), metrics.threshold_counts(*ranking))


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.float16])
def test_summaries_do_not_depend_on_the_width_of_the_counts(kind):
    counts = {"tp": 120, "fp": 90, "fn": 70, "tn": 127}
    narrow, wide = Confusion(**{k: kind(n) for k, n in counts.items()}), Confusion(**counts)
    for name, member in vars(Confusion).items():
        if isinstance(member, property):
            assert getattr(narrow + narrow, name) == getattr(wide + wide, name)
            assert getattr(narrow, name) == getattr(wide, name)


def test_kappa_of_a_very_rare_class():
    assert Confusion(tp=1, fp=1, fn=1, tn=10**17).kappa == approx(0.5)


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_rmse_at_any_scale(unit):
    assert metrics.rmse([0, 0], [unit, 7 * unit]) / unit == approx(5)


@pytest.mark.parametrize("k", [2, 3])
def test_losses_of_a_column_per_class(k):
    P, y = np.random.default_rng(0).dirichlet(np.ones(k), 30), np.arange(30) % k
    backwards = pd.DataFrame(P).iloc[:, ::-1]
    pairs = [(metrics.log_loss, oracle.log_loss), (metrics.brier_score, oracle.brier_score_loss)]
    for ours, theirs in pairs:
        assert ours(y, P) == approx(theirs(y, P)) == ours(y.astype(str), backwards)
        assert ours(y[:1], P[:1], classes=range(k)) == approx(theirs(y[:1], P[:1], labels=range(k)))
