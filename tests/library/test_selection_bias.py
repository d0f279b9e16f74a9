"""Each correction against the truth, by hiding labels that we have."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import sparse, stats
from sklearn import linear_model, model_selection, pipeline, preprocessing, tree
from sklearn.utils import get_tags

from coursekit import selection_bias as sb
from coursekit.base import NotFittedError
from coursekit.base.delegation import positive_probability
from coursekit.datasets import load_adult, load_incentive_trial
from coursekit.linear import LinearRegression, LogisticRegression, sigmoid
from coursekit.metrics import log_loss
from coursekit.model_selection import cross_val_predict, cross_val_scores, k_fold
from coursekit.pipeline import make_pipeline, standard_recipe
from coursekit.svm import LinearSVM


def logistic_world(n=4000, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2))
    return X, (rng.random(n) < sigmoid(X @ [1.5, -1])).astype(int)


def hidden(y, selected):
    return np.where(selected, y, np.nan)


@pytest.fixture(scope="module")
def adult():
    table = load_adult()
    train = (table.split == "train").to_numpy()
    raw = table.drop(columns=["income", "split", "fnlwgt", "education", "native_country"])
    X = standard_recipe(min_count=200).fit(raw[train]).transform(raw).to_numpy()
    y = (table.income == ">50K").to_numpy(int)
    return table[train], X[train], y[train], X[~train], y[~train]


def test_weighting_by_hand():
    # 4 of 5 graduates answer and three earn well; 1 of 5 others answers, and does not.
    values, weights = [1, 1, 1, 0, 0], sb.importance_weights([0.8] * 4 + [0.2])
    assert sb.weighted_mean(values, weights) == sb.weighted_mean(values, weights, n=10) == 0.375
    assert sb.effective_sample_size(weights) == approx(100 / 31.25)
    assert sb.importance_weights([0, 0.5], ceiling=10).tolist() == [10, 2]
    assert sb.mean_bounds([3, None, 5, np.nan], low=1, high=5) == (2.5, 4.5)


@given(st.lists(st.floats(1e-3, 1), min_size=1, max_size=30), st.floats(1, 1000))
def test_a_ceiling_never_lowers_the_effective_size(p, ceiling):
    free, capped = sb.importance_weights(p), sb.importance_weights(p, ceiling)
    sizes = [1, sb.effective_sample_size(free), sb.effective_sample_size(capped), len(p)]
    assert np.diff(sizes).min() > -1e-9
    assert sb.shift_weights(p) == approx(free - 1, abs=1e-9)
    assert sb.effective_sample_size(free * 1e200) == approx(sizes[1])


def test_the_effective_size_gives_the_variance_of_a_weighted_mean():
    rng = np.random.default_rng(0)
    weights = rng.lognormal(size=100)
    means = rng.normal(size=(5000, 100)) @ weights / weights.sum()
    assert 1 / means.var() == approx(sb.effective_sample_size(weights), rel=0.08)


def test_the_plug_in_estimate_is_unbiased_and_a_ceiling_trades_bias_for_variance():
    X, y = logistic_world(1000)
    p, rng = sb.simulate_selection(X[:, 0], y, strength=1.5).propensity, np.random.default_rng(1)
    free, capped = np.transpose(
        [
            [sb.weighted_mean(1 - y[s], sb.importance_weights(p[s], c), 1000) for c in (np.inf, 5)]
            for s in rng.random((1000, 1000)) < p
        ]
    )
    assert free.mean() == approx(1 - y.mean(), abs=4 * stats.sem(free))
    assert capped.mean() < 1 - y.mean() - 0.1 and capped.std() < free.std() / 3


@pytest.mark.parametrize(
    ("mechanism", "plain_is_right", "weighted_is_right"),
    [("MCAR", True, True), ("MAR", False, True), ("MNAR", False, False)],
)
def test_which_mechanisms_weighting_repairs(adult, mechanism, plain_is_right, weighted_is_right):
    table, _, y, *_ = adult
    s, p = sb.simulate_selection(table.education_num, y, mechanism)
    weights = sb.importance_weights(sb.estimate_propensity(table[["education_num"]], s)[s])
    assert p.mean() == approx(0.3)
    assert (abs(y[s].mean() - y.mean()) < 0.02) == plain_is_right
    assert (abs(sb.weighted_mean(y[s], weights) - y.mean()) < 0.02) == weighted_is_right
    low, high = sb.mean_bounds(hidden(y, s))
    assert low < y.mean() < high


def test_on_adult_weighting_recovers_part_of_what_selecting_the_young_loses(adult):
    table, X, y, X_test, y_test = adult
    s = sb.simulate_selection(table.age, y, strength=-1.5).selected
    full, plain = LogisticRegression().fit(X, y), LogisticRegression().fit(X[s], y[s])
    weighted = sb.ImportanceWeightedClassifier().fit(X, hidden(y, s))
    assert full.score(X_test, y_test) == approx(0.852, abs=0.002)
    losses = [log_loss(y_test, m.predict_proba(X_test)[:, 1]) for m in (full, weighted, plain)]
    assert losses == sorted(losses)


def test_weighting_helps_a_wrong_model_and_only_adds_variance_to_a_right_one():
    rng, errors = np.random.default_rng(0), []
    for _ in range(40):
        x = np.concatenate([rng.normal(0, 1, 300), rng.normal(1.5, 1, 300)])
        old = np.arange(600) < 300
        y = hidden(x**2 + rng.normal(size=600), old)
        for X in (x[:, None], np.column_stack([x, x**2])):
            weighted = sb.ImportanceWeightedRegressor(target="unlabelled").fit(X, y)
            for model in (LinearRegression().fit(X[old], y[old]), weighted):
                errors.append(np.mean((model.predict(X[~old]) - x[~old] ** 2) ** 2))
    line, weighted_line, curve, weighted_curve = np.reshape(errors, (40, 4)).mean(axis=0)
    assert weighted_line < line / 2 and curve < weighted_curve / 2


@pytest.mark.parametrize("target", ["all", "unlabelled"])
def test_the_weighted_model_agrees_with_scikit_learn(target):
    X, y = logistic_world(600)
    s = sb.simulate_selection(X[:, 0], y).selected
    p = linear_model.LogisticRegression(tol=1e-10).fit(X, s).predict_proba(X[s])[:, 1]
    w = np.minimum((1 if target == "all" else 1 - p) / p, 6)
    theirs = linear_model.LogisticRegression(tol=1e-10).fit(X[s], y[s], sample_weight=w / w.mean())
    ours = sb.ImportanceWeightedClassifier(target=target, ceiling=6).fit(X, hidden(y, s))
    assert ours.predict_proba(X) == approx(theirs.predict_proba(X), abs=1e-5)


def test_a_model_that_memorises_needs_folds():
    X, y = logistic_world(400)
    s, memoriser = sb.simulate_selection(X[:, 0], y, "MCAR").selected, tree.DecisionTreeClassifier()
    assert sb.estimate_propensity(X, s, memoriser)[s].mean() == 1
    assert sb.estimate_propensity(X, s, memoriser, folds=4)[s].mean() == approx(0.3, abs=0.15)


def test_inferring_rejects_under_mar_changes_nothing():
    X, y = logistic_world()
    s = X[:, 0] > 0
    inferred = sb.RejectInference().fit(X, hidden(y, s))
    assert inferred.model_.coef_ == approx(LogisticRegression().fit(X[s], y[s]).coef_, abs=1e-5)


def test_the_right_odds_ratio_repairs_mnar():
    X, y = logistic_world(20_000)
    s = np.random.default_rng(1).random(len(y)) < np.where(y, 0.8, 0.4)
    ratio = (0.2 / 0.6) / (0.8 / 0.4)
    mar, right = (sb.RejectInference(odds_ratio=r).fit(X, hidden(y, s)).model_ for r in (1, ratio))
    assert mar.intercept_ == approx(np.log(2), abs=0.1)
    assert [*right.coef_, right.intercept_] == approx([1.5, -1, 0], abs=0.1)


@pytest.mark.parametrize("learner", [sb.ImportanceWeightedClassifier, sb.RejectInference])
def test_label_spellings_and_kinds_of_table(learner):
    X, y = logistic_world(300)
    s = sb.simulate_selection(X[:, 0], y).selected
    expected = learner().fit(X, hidden(y, s)).predict(X)
    words = pd.Series(np.where(y, "yes", "no")).where(s)
    for labels in (words, words.tolist(), [word if k else None for word, k in zip(words, s)]):
        assert (learner().fit(X, labels).predict(X) == np.where(expected, "yes", "no")).all()
    assert (learner().fit(X, hidden(2 * y - 1, s)).predict(X) == 2 * expected - 1).all()
    assert (learner().fit(sparse.csr_array(X), hidden(y, s)).predict(X) == expected).all()
    assert (learner().fit(X, y).predict(X) == LogisticRegression().fit(X, y).predict(X)).all()
    raw = pd.DataFrame({"x": X[:, 0], "side": np.where(X[:, 1] > 0, "up", "down")})
    model = make_pipeline(standard_recipe(), learner())
    assert cross_val_scores(model, raw, hidden(y, s), k_fold(300, 3)).mean() > 0.65
    with pytest.raises(NotFittedError):
        learner().predict_proba(X)


@pytest.mark.parametrize(
    ("learner", "grid"),
    [
        (sb.ImportanceWeightedClassifier(), {"ceiling": [5, 50]}),
        (sb.ImportanceWeightedRegressor(), {"target": ["all", "unlabelled"]}),
        (sb.RejectInference(LogisticRegression()), {"model__C": [0.1, 1]}),
    ],
)
def test_learners_work_inside_scikit_learn(learner, grid):
    X, y = logistic_world(600)
    y = hidden(y, sb.simulate_selection(X[:, 0], y, share=0.5).selected)
    steps = pipeline.Pipeline([("scale", preprocessing.StandardScaler()), ("last", learner)])
    options = {"cv": model_selection.KFold(3), "error_score": "raise"}
    grid = {f"last__{name}": values for name, values in grid.items()}
    search = model_selection.GridSearchCV(steps, grid, **options).fit(X, y)
    scores = model_selection.cross_val_score(search.best_estimator_, X, y, **options)
    assert scores.mean() == approx(search.best_score_) and search.best_score_ > 0.1


def test_a_useless_treatment_given_to_the_sick_looks_harmful_until_it_is_adjusted():
    X, y = logistic_world(20_000)
    t = np.random.default_rng(1).random(len(y)) < sigmoid(-X[:, 0])
    assert sb.naive_effect(y, t) < -0.15
    assert sb.inverse_propensity_effect(y, t, sb.estimate_propensity(X, t)) == approx(0, abs=0.03)
    assert sb.TwoModelUplift().fit(X, y, t).predict(X).mean() == approx(0, abs=0.03)
    unrecorded = sb.estimate_propensity(X[:, 1:], t)
    assert sb.inverse_propensity_effect(y, t, unrecorded) < -0.15


def test_weighting_recovers_the_trials_answer_from_a_confounded_part_of_it():
    trial = load_incentive_trial()
    y, t, near = trial.got.to_numpy(), trial["any"].to_numpy() == 1, trial.distvct.to_numpy() < 1
    rng, effects = np.random.default_rng(0), []
    for kept in rng.random((40, len(y))) < np.where(near == t, 0.9, 0.2):
        e = sb.estimate_propensity(near[kept, None], t[kept])
        naive = sb.naive_effect(y[kept], t[kept])
        effects.append([naive, sb.inverse_propensity_effect(y[kept], t[kept], e)])
    naive, weighted = np.mean(effects, axis=0) - sb.naive_effect(y, t)
    assert naive > 0.03 and abs(weighted) < 0.015


def test_two_models_find_who_is_helped():
    rng = np.random.default_rng(0)
    X, t = rng.normal(size=(4000, 2)), rng.random(4000) < 0.3
    y = 3 * X[:, 0] + t * (1 + 2 * X[:, 1]) + rng.normal(size=4000)
    steps = pipeline.make_pipeline(
        preprocessing.StandardScaler(), sb.TwoModelUplift(LinearRegression())
    )
    given = {"twomodeluplift__treated": t}
    uplift = model_selection.cross_val_predict(steps, X, y, cv=3, params=given)
    assert np.sqrt(np.mean((uplift - 1 - 2 * X[:, 1]) ** 2)) < 0.15
    share, gain = sb.uplift_curve(y, t, uplift)
    assert (share[-1], gain[-1]) == approx((1, sb.naive_effect(y, t)))
    top = uplift >= np.median(uplift)
    assert gain[2000] == approx(sb.naive_effect(y[top], t[top]) / 2)


def test_drift_in_x_is_seen_and_no_drift_is_not():
    X, _ = logistic_world()
    is_new = np.arange(len(X)) >= 2000
    assert sb.drift_auc(X, is_new) == approx(0.5, abs=0.04)
    shifted = X + np.outer(is_new, [1, 0])
    assert sb.drift_auc(shifted, is_new) == approx(stats.norm.cdf(0.5**0.5), abs=0.03)


def test_a_window_forgets_a_concept_that_has_changed():
    X, y = logistic_world(3000)
    y[2000:] = 1 - y[2000:]
    everything, recent = (
        cross_val_scores(LogisticRegression(), X, y, sb.window_folds(3000, 500, window))
        for window in (None, 500)
    )
    assert everything[-1] < 0.3 < 0.7 < recent[-1]


def test_a_new_base_rate_is_found_without_labels():
    rng = np.random.default_rng(0)
    y, new_y = rng.random(20_000) < 0.1, rng.random(20_000) < 0.6
    scores, new_scores = (np.tanh(rng.normal(labels * 1.5)) for labels in (y, new_y))
    assert sb.estimate_base_rate(y, scores, new_scores) == approx(0.6, abs=0.04)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.importance_weights([0.5, 0]), "propensity of 0"),
        (lambda: sb.shift_weights([1.5]), "between 0 and 1"),
        (lambda: sb.importance_weights([0.5], ceiling=0), "ceiling"),
        (lambda: sb.weighted_mean([1, 2], [1]), "weights has 1 values"),
        (lambda: sb.effective_sample_size([0, 0]), "zero for every row"),
        (lambda: sb.estimate_propensity([[1], [2]], [1, 1]), "both kinds"),
        (lambda: sb.simulate_selection([1, 2], [0, 1], "random"), "mechanism"),
        (lambda: sb.mean_bounds([1, None], low=np.nan), "low must be"),
        (lambda: sb.mean_bounds([1, 0, " "]), "mixes text and numbers"),
        (lambda: sb.estimate_base_rate([0] * 7 + [1] * 3, [0.1] * 10, [0.1]), "must differ"),
        (lambda: sb.mean_bounds([2, None]), "outside"),
        (lambda: sb.RejectInference().fit([[1], [2]], [None, None]), "Every label"),
        (
            lambda: sb.ImportanceWeightedRegressor(target="unlabelled").fit([[1]], [1]),
            "NaN or None",
        ),
        (lambda: sb.naive_effect([1, 0], [1, 1]), "both treated and untreated"),
        (lambda: sb.TwoModelUplift().fit(np.eye(4), [3, 4, 3, 4], [0, 0, 1, 1]), "a regressor"),
        (lambda: sb.naive_effect([1, 0], ["drug", "none"]), "treated .* column == 'none'$"),
        (lambda: sb.estimate_propensity([[1], [2]], [1, 2]), "selected must be booleans or 0/1"),
        (lambda: sb.drift_auc([[1], [2]], ["old", "new"]), "is_new must be booleans or 0/1"),
        (lambda: sb.drift_auc([[1], [2]], [1, 1]), "leave some as old"),
        (lambda: sb.estimate_base_rate(["a", "b"], [1, 2], [1]), "y must be booleans or 0/1"),
        (lambda: sb.estimate_base_rate([0, 1], [2, 2], [1]), "must differ"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_masked_labels_are_missing_and_a_bound_may_be_infinite():
    assert sb.mean_bounds(np.ma.array([1, 1, 0, 1], mask=[0, 0, 0, 1])) == (0.5, 0.75)
    assert sb.mean_bounds(pd.Series([1, 1, 0, None], dtype="Int8")) == (0.5, 0.75)
    assert sb.mean_bounds([1, 3], high=np.inf) == (2, 2)
    assert sb.mean_bounds([1, None], high=np.inf) == (0.5, np.inf)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_extreme_units(unit):
    x = np.arange(50.0)
    usual = sb.simulate_selection(x, x % 2).propensity
    assert sb.simulate_selection(x * unit, x % 2).propensity == approx(usual)
    assert sb.weighted_mean([unit, 0, 1e300], [unit, 3 * unit, 0]) / unit == approx(0.25)


def test_windows_do_not_depend_on_the_width_of_a_count():
    narrow = sb.window_folds(np.int8(127), np.int8(100), np.uint8(120))
    assert [(len(train), len(test)) for train, test in narrow] == [(100, 27)]


def test_importance_weights_for_three_classes():
    X, _ = logistic_world(300)
    y, s = np.digitize(X[:, 1], [-0.5, 0.5]), sb.simulate_selection(X[:, 0], X[:, 1]).selected
    model = sb.ImportanceWeightedClassifier().fit(X, hidden(y, s))
    assert model.predict_proba(X).shape == (300, 3) and model.score(X, y) > 0.9
    held_out = cross_val_predict(model, X, hidden(y, s), k_fold(300, 2), "predict_proba")
    assert np.mean(held_out.argmax(axis=1) == y) > 0.8
    with pytest.raises(ValueError, match="model of two classes"):
        positive_probability(model, X)


def test_uplift_keeps_the_protocol_and_needs_probabilities():
    (X, y), t = logistic_world(100), np.arange(100) % 2
    model = sb.TwoModelUplift().fit(pd.DataFrame(X, columns=["a", "b"]), y, t)
    assert model.feature_names_in_.tolist() == ["a", "b"]
    assert get_tags(model).input_tags == get_tags(LogisticRegression()).input_tags
    with pytest.raises(TypeError, match="gives no probabilities"):
        model.set_params(model=LinearSVM()).fit(X, y, t)
    with pytest.raises(NotFittedError):
        model.predict(X)
