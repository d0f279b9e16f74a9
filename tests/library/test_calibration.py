"""PAV, the calibrators, reliability diagrams and the base-rate correction."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, special, stats
from sklearn import calibration, isotonic, model_selection, naive_bayes, neighbors, svm
from statsmodels.stats.proportion import proportion_confint

from coursekit.base import ConvergenceWarning, NotFittedError
from coursekit.calibration import (
    CalibratedClassifier,
    IsotonicCalibrator,
    PlattCalibrator,
    correct_base_rate,
    pav,
    pav_steps,
    reliability_curve,
)
from coursekit.datasets import load_german_credit
from coursekit.linear import LinearRegression, LogisticRegression
from coursekit.metrics import brier_score
from coursekit.model_selection import stratified_k_fold
from coursekit.pipeline import make_pipeline, standard_recipe

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 3))
SCORES = X[:, 0].round(1)
P = special.expit(2 * SCORES - 1)
Y = (RNG.random(400) < P).astype(int)
WEIGHTS = RNG.integers(0, 4, 400)


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(1, 4)), min_size=1, max_size=30))
def test_pav_agrees_with_scipy_and_with_its_slow_form(rows):
    values, weights = np.array(rows, dtype=float).T
    expected = optimize.isotonic_regression(values, weights=weights).x
    assert_allclose(pav(values, weights), expected, atol=1e-12)
    states = [values, *(g for g, _ in pav_steps(values, weights))]
    assert_allclose(states[-1], expected, atol=1e-12)
    assert len(states) <= len(values)


def test_pav_steps_go_back_to_the_left():
    steps = list(pav_steps([1, 0, 1, 0, 0]))
    assert [block for _, block in steps] == [slice(0, 2), slice(2, 4), slice(2, 5), slice(0, 5)]
    assert_allclose(steps[-1][0], 0.4)


def test_tied_scores_give_one_answer_in_any_row_order():
    for rows in permutations([(1, 1), (1, 1), (1, 0), (2, 0)]):
        assert_allclose(IsotonicCalibrator().fit(*zip(*rows)).predict([1, 2]), 0.5)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_isotonic_agrees_with_scikit_learn(weights):
    queries = np.linspace(-5, 5, 333)
    expected = isotonic.IsotonicRegression(out_of_bounds="clip").fit(SCORES, Y, weights)
    ours = IsotonicCalibrator().fit(SCORES, Y, weights)
    assert_allclose(ours.predict(queries), expected.predict(queries), atol=1e-12)


def test_isotonic_is_calibrated_on_its_training_rows():
    p = IsotonicCalibrator().fit(SCORES, Y).predict(SCORES)
    assert_allclose([Y[p == level].mean() for level in np.unique(p)], np.unique(p))


def test_the_look_up_table_takes_the_lower_score():
    table = IsotonicCalibrator(interpolate=False).fit([1, 2, 2, 3], [0, 0, 1, 1])
    assert table.predict([0, 1.9, 2, 2.9, 3, 9]).tolist() == [0, 0, 0.5, 0.5, 1, 1]


def test_isotonic_stays_monotone_on_vanishingly_small_scores():
    fitted = IsotonicCalibrator().fit([0, 1e-320, 1e-320, 1], [0, 0, 1, 1])
    assert (np.diff(fitted.predict([0, 5e-321, 1e-320, 1])) >= 0).all()


class ProbabilityAsScore(naive_bayes.GaussianNB):
    """Left to itself, scikit-learn calibrates the probability before 1.10 and its logit after."""

    predict_proba = property()  # unreadable, so hasattr says no

    def decision_function(self, X):
        return super().predict_proba(X)[:, 1]


@pytest.mark.parametrize(("ours", "theirs"), [("platt", "sigmoid"), ("isotonic", "isotonic")])
@pytest.mark.parametrize(
    ("model", "scorer"),
    [(svm.LinearSVC(), svm.LinearSVC()), (naive_bayes.GaussianNB(), ProbabilityAsScore())],
    ids=["SVM", "naive Bayes"],
)
def test_calibration_on_folds_agrees_with_scikit_learn(ours, theirs, model, scorer):
    folds = stratified_k_fold(Y, 3)
    peer = calibration.CalibratedClassifierCV(scorer, method=theirs, cv=folds, ensemble=False)
    fitted = CalibratedClassifier(model, ours, k=3).fit(X, Y)
    assert_allclose(fitted.predict_proba(X), peer.fit(X, Y).predict_proba(X), atol=1e-4)


@pytest.mark.parametrize(("ours", "theirs"), [("platt", "sigmoid"), ("isotonic", "isotonic")])
def test_three_classes_agree_with_scikit_learn(ours, theirs):
    labels = np.array(["a", "b", "c"])[Y + (X[:, 1] > 0)]
    folds, model = stratified_k_fold(labels, 3), svm.LinearSVC()
    peer = calibration.CalibratedClassifierCV(model, method=theirs, cv=folds, ensemble=False)
    fitted = CalibratedClassifier(model, ours, k=3).fit(X, labels)
    assert_allclose(fitted.predict_proba(X), peer.fit(X, labels).predict_proba(X), atol=1e-4)
    with pytest.raises(ValueError, match="pairs of classes"):
        CalibratedClassifier(svm.SVC(decision_function_shape="ovo")).fit(X, labels)


def test_tiny_probabilities_keep_their_order():
    class Timid(naive_bayes.GaussianNB):
        def predict_proba(self, X):
            return super().predict_proba(X) * [1, 1e-30]

    timid, plain = (
        CalibratedClassifier(model, "isotonic").fit(X, Y).predict_proba(X)
        for model in (Timid(), naive_bayes.GaussianNB())
    )
    assert_allclose(timid, plain, atol=1e-9)


@pytest.mark.parametrize("loss", ["log", "squared"])
@pytest.mark.parametrize(("scale", "offset"), [(1e3, 1.7e9), (1e16, 1.7e18), (1e-200, 0)])
def test_platt_in_any_units(loss, scale, offset):
    platt, moved = PlattCalibrator(loss=loss), SCORES * scale + offset
    expected = platt.fit(SCORES, Y).predict(SCORES)
    assert_allclose(platt.fit(moved, Y).predict(moved), expected, atol=1e-6)


@pytest.mark.parametrize("kind", [IsotonicCalibrator, PlattCalibrator])
def test_whole_weights_are_repeats_and_zero_is_absence(kind):
    expected = kind().fit(SCORES.repeat(WEIGHTS), Y.repeat(WEIGHTS)).predict(SCORES)
    fitted = kind().fit(np.where(WEIGHTS, SCORES, 1e300), np.where(WEIGHTS, Y, 7), WEIGHTS)
    assert_allclose(fitted.predict(SCORES), expected)


def test_a_model_that_memorises_noise_is_calibrated_to_the_base_rate():
    memory = neighbors.KNeighborsClassifier(1)
    p = CalibratedClassifier(memory).fit(X[:, 1:], Y).predict_proba(X[:, 1:])[:, 1]
    assert abs(p - Y.mean()).max() < 0.1


def test_calibrating_a_pipeline_on_a_raw_table_inside_scikit_learn():
    loans = load_german_credit()[:300]
    labels = loans.pop("credit")
    model = CalibratedClassifier(make_pipeline(standard_recipe(), LogisticRegression(0.1)), k=2)
    scores = model_selection.cross_val_score(
        model, loans, labels, cv=2, scoring="roc_auc", error_score="raise"
    )
    assert scores.mean() > 0.65
    assert set(model.fit(loans, labels).predict(loans)) == {"good", "bad"}


def test_unsmoothed_platt_is_logistic_regression():
    platt = PlattCalibrator(smooth=False).fit(SCORES, Y, WEIGHTS)
    model = LogisticRegression(np.inf).fit(SCORES[:, None], Y, WEIGHTS)
    assert_allclose([platt.slope_, platt.intercept_], [*model.coef_, model.intercept_])
    with pytest.warns(ConvergenceWarning, match="separable"):
        PlattCalibrator(smooth=False).fit([0, 1], [0, 1])


def test_platt_by_squared_error_minimises_the_brier_score():
    best = optimize.minimize(
        lambda line: brier_score(Y, special.expit(line[0] * SCORES + line[1])), [1, 0], tol=1e-9
    )
    platt = PlattCalibrator(smooth=False, loss="squared").fit(SCORES, Y)
    assert_allclose([platt.slope_, platt.intercept_], best.x, atol=1e-3)


@pytest.mark.parametrize("kind", [IsotonicCalibrator, PlattCalibrator])
def test_spellings_and_units_do_not_matter(kind):
    expected = kind().fit(SCORES, Y).predict(SCORES)
    for labels in 2 * Y - 1, Y == 1, np.where(Y, "yes", "no"):
        moved = 1e6 + 1e3 * SCORES
        assert_allclose(kind().fit(moved, labels).predict(moved), expected, atol=1e-8)
    with pytest.raises(NotFittedError):
        kind().predict(SCORES)


def test_one_class_or_one_score():
    assert_allclose(IsotonicCalibrator().fit([1, 2], [0, 0]).predict([5]), 0)
    assert_allclose(PlattCalibrator().fit([1, 2], [0, 0]).predict([1.5]), 0.25)
    assert_allclose(PlattCalibrator(smooth=False).fit([0.1] * 4, [0, 0, 0, 1]).predict([9]), 0.25)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
def test_reliability_agrees_with_scikit_learn_and_statsmodels(strategy):
    curve = reliability_curve(Y, P, 8, strategy=strategy)
    expected = calibration.calibration_curve(Y, P, n_bins=8, strategy=strategy)
    assert_allclose([curve.observed, curve.predicted], expected)
    wilson = proportion_confint(curve.observed * curve.counts, curve.counts, method="wilson")
    assert_allclose([curve.low, curve.high], wilson, atol=1e-12)


def test_reliability_by_hand():
    curve = reliability_curve([0, 0, 1, 1], [0, 0.1, 0.1, 1])
    assert curve.counts.tolist() == [3, 1]
    assert curve.error == pytest.approx(0.75 * (1 / 3 - 0.2 / 3))


@given(st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_the_correction_is_bayes_rule_with_the_new_prior(old, new):
    def posterior(rate):
        positive = rate * stats.norm.pdf(SCORES, 1)
        return positive / (positive + (1 - rate) * stats.norm.pdf(SCORES))

    assert_allclose(correct_base_rate(posterior(old), old, new), posterior(new))
    assert correct_base_rate(old, old, new) == pytest.approx(new)
    assert correct_base_rate([0, 1], old, new).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: correct_base_rate([1.2], 0.5, 0.1), "between 0 and 1"),
        (lambda: correct_base_rate(0.3, 0, 0.1), "old_rate"),
        (lambda: pav([1, 2], [1, 0]), "above 0"),
        (lambda: IsotonicCalibrator().fit([1, 2], [0, 1, 1]), "same number of rows"),
        (lambda: PlattCalibrator().fit([1, np.nan], [0, 1]), "missing value"),
        (lambda: PlattCalibrator().fit([1, 2], ["no", "no"]), "only one"),
        (lambda: PlattCalibrator().fit([1, 2], [2, 2]), "only one"),
        (lambda: reliability_curve(["a", "b"], [0.1, 0.9]), "which one is positive"),
        (lambda: CalibratedClassifier(LinearRegression()).fit(X, Y), "neither"),
        (lambda: CalibratedClassifier(LogisticRegression(), "beta").fit(X, Y), "method"),
        (lambda: CalibratedClassifier(LogisticRegression()).fit(X[:3], [0, 0, 1]), "two rows"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
