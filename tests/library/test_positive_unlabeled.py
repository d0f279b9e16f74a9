"""Positive-unlabelled learning against worlds whose true probabilities are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import sparse, stats
from sklearn import linear_model, model_selection, pipeline, preprocessing

from coursekit import positive_unlabeled as pu
from coursekit.linear import LogisticRegression, sigmoid
from coursekit.metrics import brier_score, roc_auc
from coursekit.model_selection import stratified_k_fold


def gaussians(apart, c=0.4, n=6000):
    """Two equal classes with unit variance: x, y, s and the true g."""
    y = np.arange(n) % 2
    x = np.repeat(stats.norm.ppf((np.arange(n // 2) + 0.5) / (n // 2)), 2) + apart * (y - 0.5)
    return x[:, None], y, pu.hide_positives(y, c), c * sigmoid(apart * x)


@pytest.mark.parametrize(("apart", "expected"), [(1, 0.241), (2, 0.311), (6, 0.399)])
def test_overlap_makes_the_mean_too_low_even_with_the_true_g(apart, expected):
    _, y, s, g = gaussians(apart, n=100_000)
    exact = 0.4 * stats.norm(apart / 2).expect(lambda x: sigmoid(apart * x))
    assert exact == approx(expected, abs=0.0015)
    assert pu.label_frequency(g, s) == approx(exact, abs=0.002)
    assert not s[y == 0].any()


def test_the_top_estimate_needs_only_one_pure_region():
    *_, s, g = gaussians(2, n=100_000)
    assert pu.top_label_frequency(g, s) == approx(0.4, abs=0.03)
    assert pu.top_label_frequency(g**3, s) == pu.top_label_frequency(g, s)
    assert pu.top_label_frequency([0.5, 0.5, 0.5, 0.1], [1, 0, 0, 0], 0.25) == approx(1 / 3)


def test_a_probability_above_one_is_clipped_but_still_ranks():
    assert pu.scale_probabilities(0.8, 0.5).tolist() == [1]
    assert pu.scale_probabilities([0.8, 0.6], 0.5, clip=False).tolist() == [1.6, 1.2]
    X, _, s, _ = gaussians(2)
    model = pu.PositiveUnlabelled().fit(X, s)
    assert model.predict_proba([[4], [5]]).tolist() == [[0, 1], [0, 1]]
    assert np.diff(model.decision_function([[4], [5]])) > 0


@given(st.floats(0, 1), st.floats(0.01, 0.99))
def test_the_weight_is_bayes_rule(p, c):
    g, (w,) = c * p, pu.unlabelled_weights([c * p], c)
    assert w == approx((1 - c) / c * g / (1 - g))
    assert g + (1 - g) * w == approx(p)
    assert pu.unlabelled_weights([p], 1).tolist() == [0]


@pytest.mark.parametrize("method", ["scale", "weight"])
def test_both_methods_beat_calling_the_unlabelled_negative(method):
    X, y, s, _ = gaussians(3)
    naive, model = (
        LogisticRegression().fit(X, s),
        pu.PositiveUnlabelled(None, method=method, c=0.4).fit(X, s),
    )
    ours, theirs = (brier_score(y, m.predict_proba(X)[:, 1]) for m in (model, naive))
    assert ours < theirs / 2 and naive.score(X, y) < 0.65 < 0.85 < model.score(X, y)
    assert model.base_rate_ == approx(0.5, abs=0.04)


def test_the_weighted_method_agrees_with_scikit_learn_on_duplicated_rows():
    X, _, s, _ = gaussians(3, n=600)
    folds = stratified_k_fold(s, 3)
    oracle = linear_model.LogisticRegression(tol=1e-10)
    g = model_selection.cross_val_predict(oracle, X, s, cv=folds, method="predict_proba")[:, 1]
    c = g[s].mean()
    w = np.minimum((1 - c) / c * g[~s] / (1 - g[~s]), 1)
    labels = np.repeat([1, 1, 0], [s.sum(), len(w), len(w)])
    oracle.fit(np.vstack([X[s], X[~s], X[~s]]), labels, np.concatenate([s[s], w, 1 - w]))
    ours = pu.PositiveUnlabelled(method="weight").fit(X, s)
    assert ours.c_ == approx(c, abs=1e-5)
    assert ours.predict_proba(X) == approx(oracle.predict_proba(X), abs=1e-4)


def test_auc_against_s_is_a_straight_line_in_auc_against_y():
    X, y, s, _ = gaussians(1, n=100_000)
    hidden_share = y[~s].mean()
    expected = hidden_share / 2 + (1 - hidden_share) * roc_auc(y, X[:, 0])
    assert roc_auc(s, X[:, 0]) == approx(expected, abs=0.006)


def test_spellings_sparse_input_and_scikit_learn():
    X, _, s, _ = gaussians(3, n=600)
    expected = pu.PositiveUnlabelled().fit(X, s).predict(X)
    signed = pu.PositiveUnlabelled().fit(sparse.csr_array(X), 2 * s - 1).predict(X)
    assert expected.dtype == bool and (signed == 2 * expected - 1).all()
    steps = pipeline.make_pipeline(preprocessing.StandardScaler(), pu.PositiveUnlabelled())
    grid = {
        "positiveunlabelled__method": ["scale", "weight"],
        "positiveunlabelled__c": ["top", 0.4],
    }
    options = {
        "cv": model_selection.KFold(3, shuffle=True, random_state=0),
        "scoring": "roc_auc",
        "error_score": "raise",
    }
    search = model_selection.GridSearchCV(steps, grid, **options).fit(X, s)
    scores = model_selection.cross_val_score(search.best_estimator_, X, s, **options)
    assert scores.mean() == approx(search.best_score_) and search.best_score_ > 0.7


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pu.scale_probabilities([0.5], 0), "c must be above 0"),
        (lambda: pu.unlabelled_weights([0.5], 40), "c must be between"),
        (lambda: pu.hide_positives(["no", "yes"], 0.5), "y must .* column == 'yes'$"),
        (lambda: pu.label_frequency([0.5], ["yes"]), "s must be booleans or 0/1"),
        (lambda: pu.label_frequency([0.5], [0]), "No row of s is labelled"),
        (lambda: pu.PositiveUnlabelled().fit(np.eye(4), [1, 0, 0, 0]), "Only one row"),
        (lambda: pu.PositiveUnlabelled().fit(np.eye(4), [0, 0, 0, 0]), "two classes"),
        (lambda: pu.PositiveUnlabelled(c="max").fit(np.eye(6), [1, 0] * 3), "'mean', 'top'"),
        (
            lambda: pu.PositiveUnlabelled().fit(np.eye(4), ["known", "other"] * 2),
            "say which one is positive",
        ),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(("yes", "no"), [("known", "other"), ("yes", "unknown"), (1, 2)])
def test_the_labelled_class_can_be_named(yes, no):
    X, _, s, _ = gaussians(3, n=200)
    plain = pu.PositiveUnlabelled().fit(X, s)
    named = pu.PositiveUnlabelled(positive=yes).fit(X, np.where(s, yes, no))
    column = named.classes_.tolist().index(yes)
    assert named.predict_proba(X)[:, column] == approx(plain.predict_proba(X)[:, 1])
    assert (named.predict(X) == np.where(plain.predict(X), yes, no)).all()
    assert ((named.decision_function(X) > 0) == (named.predict(X) == named.classes_[1])).all()


def test_the_weight_does_not_depend_on_the_width_of_c():
    c = np.float16(0.1)
    assert pu.unlabelled_weights([0.05], c) == pu.unlabelled_weights([0.05], float(c))
