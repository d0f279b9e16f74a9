"""Logistic regression."""

from itertools import islice

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, sparse, special
from sklearn import datasets, linear_model, model_selection, pipeline, preprocessing

from coursekit.base import ConvergenceWarning, NotFittedError
from coursekit.datasets import load_breast_cancer_diagnostic
from coursekit.linear import (
    LinearRegression,
    LogisticLoss,
    LogisticRegression,
    logistic,
    logit,
    newton_steps,
    sgd_steps,
    sigmoid,
)

# The oracle's C is deprecated from scikit-learn 1.10, and is the only spelling before it.
pytestmark = pytest.mark.filterwarnings("error", "ignore:'C' was deprecated:FutureWarning")

TABLE = load_breast_cancer_diagnostic()
LABELS = TABLE.pop("diagnosis")
Z = preprocessing.scale(TABLE)


def overlapping(seed=0, n=300, d=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, rng.random(n) < special.expit(X[:, 0] - X[:, 1] / 2 - 0.5)


def three_classes(seed=0, n=300, d=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, (X[:, :3] + rng.gumbel(size=(n, 3))).argmax(axis=1)


def line(model):
    return np.append(model.coef_, model.intercept_)


def test_sigmoid_and_logit_keep_their_digits():
    z = np.array([-1e4, -700, -30, 0, 2, 1e4])
    assert_allclose(sigmoid(z), special.expit(z), rtol=1e-14)
    assert_allclose(logit(sigmoid(z[1:-1])), z[1:-1], atol=1e-14)
    assert logit([0, 1]).tolist() == [-np.inf, np.inf]


def test_a_binary_feature_gets_the_log_odds_ratio():
    model = LogisticRegression(np.inf).fit([[0]] * 4 + [[1]] * 3, [0, 0, 0, 1, 0, 1, 1])
    assert_allclose(np.exp(line(model)), [6, 1 / 3])


def test_the_margin_form_of_the_loss_needs_signed_labels():
    X, y = overlapping()
    theta = np.array([1, -1, 0.5, 0, 0.2])
    scores = X @ theta[:-1] + theta[-1]
    expected = -np.log(np.where(y, special.expit(scores), special.expit(-scores))).sum()
    assert LogisticLoss.of(X, y, np.inf).value(theta) == pytest.approx(expected)
    assert np.log1p(np.exp(-(y * scores))).sum() != pytest.approx(expected, rel=0.01)


@given(st.integers(0, 10**6))
def test_derivatives_match_finite_differences(seed):
    rng = np.random.default_rng(seed)
    loss, theta = LogisticLoss.of(*overlapping(seed, 20), 0.5, rng.random(20)), rng.normal(size=5)
    gradient, curvature = loss.derivatives(theta)
    hessian = optimize.approx_fprime(theta, lambda at: loss.derivatives(at)[0])
    assert_allclose(gradient, optimize.approx_fprime(theta, loss.value), atol=1e-4)
    assert_allclose(loss.hessian(curvature), hessian, atol=1e-4)
    assert_allclose(loss.hessian_diagonal(curvature), hessian.diagonal(), atol=1e-4)


def test_a_newton_step_is_a_weighted_least_squares_fit():
    X, y = overlapping()
    loss = LogisticLoss.of(X, y, np.inf)
    (first, _), (second, _) = islice(newton_steps(loss), 2)
    p = sigmoid(loss.A @ first)
    fit = LinearRegression().fit(X, (y - p) / (p * (1 - p)), p * (1 - p))
    assert_allclose(second - first, line(fit))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("solver", ["auto", "newton", "newton-cg"])
def test_the_fast_solvers_reach_the_textbooks_answer(monkeypatch, solver, layout):
    monkeypatch.setattr(logistic, "FEW_CELLS", 0)
    X, y = overlapping(n=2000)
    X = np.column_stack([X, np.arange(2000) % 500 == 1])  # a sample of rows misses this column
    weights = 1 + np.arange(2000) % 3
    *_, (theta, _) = islice(newton_steps(LogisticLoss.of(layout(X), y, 2, weights)), 10)
    assert_allclose(
        line(LogisticRegression(2, solver=solver).fit(layout(X), y, weights)), theta, atol=1e-5
    )


def test_the_textbooks_steps_take_related_columns_but_not_timestamps():
    X, y = overlapping()
    loss = LogisticLoss.of(X[:, [0, 0, 1, 2, 3]], y, np.inf)
    *_, (theta, _) = islice(newton_steps(loss), 10)
    assert loss.value(theta) == pytest.approx(LogisticRegression(np.inf).fit(X, y).history_[-1])
    with pytest.raises(ValueError, match="ill-conditioned"):
        newton_steps(LogisticLoss.of(X + [1.7e9, 0, 0, 0], y, 1))


def test_softmax_matches_the_shares_in_two_groups():
    model = LogisticRegression(np.inf).fit([[0]] * 4 + [[1]] * 6, list("aabcabbccc"))
    assert_allclose(model.predict_proba([[0], [1]]), [[1 / 2, 1 / 4, 1 / 4], [1 / 6, 1 / 3, 1 / 2]])
    assert model.coef_.shape == (3, 1) and model.predict([[0], [1]]).tolist() == ["a", "c"]


@pytest.mark.parametrize("C", [0.01, 100])
@pytest.mark.parametrize("solver", ["auto", "newton", "newton-cg"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_softmax_agrees_with_scikit_learn(monkeypatch, C, solver, layout):
    monkeypatch.setattr(logistic, "FEW_CELLS", 0)
    for X, y in datasets.load_wine(return_X_y=True), three_classes(n=1000):
        weights = np.random.default_rng(0).integers(0, 4, len(y))
        ours = LogisticRegression(C, solver=solver).fit(layout(X), y, weights)
        theirs = linear_model.LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12)
        theirs.fit(X, y, weights)
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
        assert_allclose(ours.predict_proba(layout(X)), theirs.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_softmax_by_sgd_approaches_newtons_answer(layout):
    X, y = three_classes(n=1000)
    data = layout(X), y, 1 + y
    sgd, newton = LogisticRegression(solver="sgd", tol=1e-4), LogisticRegression()
    assert_allclose(line(sgd.fit(*data)), line(newton.fit(*data)), atol=0.05)


def test_softmax_says_when_one_class_is_separable():
    with pytest.warns(ConvergenceWarning, match="separable"):
        LogisticRegression(np.inf).fit(*datasets.load_iris(return_X_y=True))


@pytest.mark.parametrize("solver", ["auto", "newton-cg", "sgd"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("problem", [overlapping, three_classes])
def test_timestamps_and_powers_of_years(problem, layout, solver):
    X, y = problem()
    years = (2010 + 4 * X[:, :1]).round()
    plain = np.column_stack([((years - 2010) / 10) ** [1, 2, 3, 4], X[:, 1:]])
    raw = np.column_stack(
        [years ** [1, 2, 3, 4], X[:, 1:] * [1e16, 1e3, 1e-9] + [1.7e18, 1.7e9, 0]]
    )
    best = LogisticRegression(np.inf).fit(plain, y)
    model = LogisticRegression(np.inf, solver=solver).fit(layout(raw), y)
    if solver == "sgd":
        assert model.history_[-1] == pytest.approx(best.history_[-1], rel=0.01)
    else:
        assert_allclose(model.predict_proba(layout(raw)), best.predict_proba(plain), atol=1e-5)


@pytest.mark.parametrize("C", [1, np.inf])
@pytest.mark.parametrize("far", [999_999_999, 1e15])
@pytest.mark.parametrize(("problem", "label"), [(overlapping, True), (three_classes, 0)])
def test_a_far_row_on_its_own_side_changes_nothing(problem, label, far, C):
    X, y = problem()
    more = np.vstack([X, [far, 0, 0, 0]]), [*y, label]
    expected = line(LogisticRegression(C).fit(X, y))
    assert_allclose(line(LogisticRegression(C).fit(*more)), expected, atol=1e-5)
    with pytest.warns(UserWarning) as caught:
        LogisticRegression(C, solver="sgd", max_iter=2).fit(*more)
    assert "ill-conditioned for SGD" in str(caught[0].message)


@pytest.mark.parametrize("solver", ["auto", "sgd"])
def test_a_row_of_weight_zero_brings_no_class(solver):
    X, y = overlapping()
    model = LogisticRegression(solver=solver)
    expected = line(model.fit(X, y))
    model.fit(np.vstack([X, [1e300] * 4]), [*y.astype(int), 7], [1] * len(y) + [0])
    assert_allclose(line(model), expected)


@pytest.mark.parametrize("C", [1e-3, 1, 100])
@pytest.mark.parametrize("solver", ["auto", "newton", "newton-cg"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
def test_agrees_with_scikit_learn(C, solver, layout):
    weights = np.random.default_rng(0).integers(0, 4, len(Z))
    ours = LogisticRegression(C, solver=solver).fit(layout(Z), LABELS, weights)
    theirs = linear_model.LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12)
    theirs.fit(Z, LABELS, weights)
    assert_allclose(line(ours), line(theirs), atol=1e-3)
    assert_allclose(ours.predict_proba(layout(Z)), theirs.predict_proba(Z), atol=1e-5)
    assert (ours.predict(Z) == theirs.predict(Z)).all()
    assert (np.diff(ours.history_) <= 1e-9).all()


def test_without_a_penalty_it_agrees_with_statsmodels_in_any_units():
    X, y = overlapping()
    expected = sm.Logit(y, sm.add_constant(X, prepend=False)).fit(disp=0)
    assert_allclose(line(LogisticRegression(np.inf).fit(X, y)), expected.params)
    awkward = np.column_stack([X * [1e-6, 1, 1e6, 1] + [0, 1e7, 0, 0], X[:, 3], np.full(300, 0.1)])
    p = LogisticRegression(np.inf).fit(awkward, y).predict_proba(awkward)[:, 1]
    assert_allclose(p, expected.predict(), atol=1e-7)


@given(st.integers(0, 10**6), st.sampled_from([1e-4, 1, 1e4]))
def test_probabilities_sum_to_the_number_of_positives(seed, C):
    X, y = overlapping(seed, 60)
    assert LogisticRegression(C).fit(X, y).predict_proba(X)[:, 1].sum() == pytest.approx(y.sum())


@pytest.mark.parametrize("C", [1e-4, 1])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_sgd_approaches_newtons_answer(C, layout):
    X, y = overlapping(n=1000)
    data = layout(X), y, np.where(y, 3.0, 1.0)
    sgd, newton = (
        LogisticRegression(C, solver="sgd", tol=1e-4).fit(*data),
        LogisticRegression(C).fit(*data),
    )
    assert sgd.history_[-1] == pytest.approx(newton.history_[-1], rel=5e-4)
    assert_allclose(line(sgd), line(newton), atol=0.05)
    assert sgd.history_ == LogisticRegression(C, solver="sgd", tol=1e-4).fit(*data).history_


def test_raw_and_repeated_sparse_columns(monkeypatch):
    monkeypatch.setattr(logistic, "FEW_CELLS", 0)
    X = sparse.csr_array(np.column_stack([TABLE, TABLE.iloc[:, 3] * 1e4, np.zeros(len(TABLE))]))
    quick, plain = (
        LogisticRegression(100, solver=solver).fit(X, LABELS) for solver in ("auto", "newton")
    )
    assert quick.history_[-1] == pytest.approx(plain.history_[-1], rel=1e-8)
    assert_allclose(quick.predict_proba(X), plain.predict_proba(X), atol=1e-4)


def test_wide_sparse_data_never_needs_a_hessian():
    rng = np.random.default_rng(0)
    X = sparse.csr_array(sparse.random_array((200, 40_000), density=0.001, rng=rng))
    y = rng.random(200) < 0.4
    theirs = linear_model.LogisticRegression(solver="newton-cg", tol=1e-10).fit(X, y)
    assert_allclose(line(LogisticRegression().fit(X, y)), line(theirs), atol=1e-5)
    with pytest.raises(MemoryError, match="newton-cg"):
        LogisticRegression(solver="newton").fit(X, y)


@pytest.mark.parametrize("spelling", [(0, 1), (-1, 1), (False, True), ("no", "yes")])
def test_label_spellings_give_one_model(spelling):
    X, y = overlapping()
    model, plain = LogisticRegression().fit(X, np.take(spelling, y)), LogisticRegression().fit(X, y)
    assert_allclose(line(model), line(plain))
    assert (model.predict(X) == np.take(spelling, plain.predict(X))).all()


@pytest.mark.parametrize("solver", ["newton", "newton-cg", "sgd"])
def test_separable_classes_warn_and_stay_finite(solver):
    with pytest.warns(ConvergenceWarning, match="separable"):
        model = LogisticRegression(np.inf, solver=solver).fit([[-1], [1]], [0, 1])
    assert np.isfinite(line(model)).all() and model.predict([[-1], [1]]).tolist() == [0, 1]


def test_a_word_seen_only_in_positives_runs_away_unless_penalised():
    X, y = overlapping()
    X = np.column_stack([X, y & (np.arange(300) < 10)])
    with pytest.warns(ConvergenceWarning, match="separable"):
        assert LogisticRegression(np.inf).fit(X, y).coef_[-1] > 10
    assert 0 < LogisticRegression(1).fit(X, y).coef_[-1] < 2


def test_the_iteration_limit_warns():
    with pytest.warns(ConvergenceWarning, match="after 2 iterations"):
        assert LogisticRegression(max_iter=2).fit(Z, LABELS).n_iter_ == 2


def test_inside_scikit_learns_grid_search():
    search = model_selection.GridSearchCV(
        pipeline.make_pipeline(preprocessing.StandardScaler(), LogisticRegression()),
        {"logisticregression__C": [1e-4, 1]},
        scoring="neg_log_loss",
        cv=3,
        error_score="raise",
    ).fit(TABLE, LABELS)
    assert search.best_index_ == 1 and search.best_score_ > -0.1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LogisticRegression(0).fit(Z, LABELS), "C must be"),
        (lambda: LogisticRegression(solver="lbfgs").fit(Z, LABELS), "solver must be"),
        (lambda: LogisticRegression().fit([[0], [1]], [1, 1]), "only one"),
        (lambda: LogisticRegression().fit([[0], [1]], [0, 1], [1, 0]), "one class"),
        (lambda: LogisticRegression().fit(Z, Z[:, 0]), "looks continuous"),
        (lambda: LogisticLoss.of(Z, LABELS, 1), "booleans or 0/1"),
        (lambda: sgd_steps(LogisticLoss.of(*overlapping(), 1), -1, 8, 0), "learning_rate"),
        (lambda: logit([1.5]), "between 0 and 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_predicting_before_fitting():
    with pytest.raises(NotFittedError):
        LogisticRegression().predict(Z)
