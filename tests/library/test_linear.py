"""Least squares, ridge, the lasso, basis functions and locally weighted regression."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model, model_selection, pipeline, preprocessing
from statsmodels.nonparametric.kernel_regression import KernelReg
from statsmodels.stats.outliers_influence import variance_inflation_factor

from coursekit import linear
from coursekit.base import ConvergenceWarning, NotFittedError
from coursekit.datasets import load_diabetes, load_donations, load_motorcycle
from coursekit.linear import (
    Lasso,
    LinearRegression,
    LocallyWeightedRegression,
    PolynomialBasis,
    RBFBasis,
    Ridge,
)
from coursekit.metrics import rmse
from coursekit.model_selection import cross_val_rmse, k_fold
from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Standardizer

pytestmark = pytest.mark.filterwarnings("error")

TABLE = load_diabetes()
Y = TABLE.pop("target").to_numpy()
X = TABLE.to_numpy()
Z = (X - X.mean(axis=0)) / X.std(axis=0)
WEIGHTS = np.random.default_rng(0).uniform(0.2, 3, len(Y))
CRASH = load_motorcycle()
TIMES, ACCEL = CRASH[["times"]].to_numpy(), CRASH["accel"].to_numpy()
MODELS = [LinearRegression(), Ridge(), Lasso(), LocallyWeightedRegression(3)]


def random_problem(seed, n=30, d=4):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(n, d)) + rng.normal(size=(n, 1)) + 3
    return features, features @ rng.normal(size=d) + rng.normal(size=n) + 5


def line(model):
    return np.append(model.intercept_, model.coef_)


def exact_ridge(features, y, alpha):
    """w from the normal equations, solved in fractions."""
    A, y = (np.vectorize(Fraction)(v) for v in (sm.add_constant(features, prepend=False), 1.0 * y))
    M = np.column_stack([A.T @ A + np.diag([Fraction(alpha)] * features.shape[1] + [0]), A.T @ y])
    for i in range(len(M)):
        row = M[i] / M[i, i]
        M -= np.outer(M[:, i], row)
        M[i] = row
    return M[:-1, -1].astype(float)


def powers_of_years(degree):
    """The columns, and a y whose leading weight is 1."""
    years = np.arange(2000.0, 2021)
    return years[:, None] ** np.arange(1, degree + 1), (years - 2010) ** degree


def test_four_points_by_hand():
    model = LinearRegression().fit([[0], [1], [2], [3]], [1, 1, 4, 4])
    assert_allclose(line(model), [0.7, 1.2])
    assert_allclose(model.noise_**2, 1.8 / 2)
    assert_allclose(model.standard_errors_, [np.sqrt(0.9 / 5)])


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_inference_agrees_with_statsmodels(weights):
    ours = LinearRegression().fit(TABLE, Y, weights)
    theirs = sm.WLS(Y, sm.add_constant(X), 1.0 if weights is None else weights).fit()
    expected = [theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int(0.1)]
    assert_allclose(ours.summary(confidence=0.9), np.column_stack(expected), rtol=1e-7)
    assert_allclose(ours.t_values_, theirs.tvalues[1:])
    assert_allclose(ours.p_values_, theirs.pvalues[1:])
    assert list(ours.summary().index) == ["intercept", *TABLE]


@given(st.integers(0, 10**6))
def test_three_routes_agree_and_leave_orthogonal_residuals(seed):
    features, y = random_problem(seed)
    features = preprocessing.scale(features)
    model = LinearRegression().fit(features, y)
    for w, b, *_ in linear.normal_equations(features, y), linear.gradient_descent(features, y, 0.2):
        assert_allclose([b, *w], line(model), atol=1e-3)
    assert_allclose((y - model.predict(features)) @ sm.add_constant(features), 0, atol=1e-9)


def test_gradient_descent_says_why_it_stopped():
    with pytest.warns(ConvergenceWarning, match="overshooting"):
        assert np.isfinite(linear.gradient_descent(X, Y)[0]).all()
    with pytest.warns(ConvergenceWarning, match="after 5 steps"):
        history = linear.gradient_descent(Z, Y, max_iter=5)[2]
    assert len(history) == 5 and (np.diff(history) < 0).all()


def test_celsius_and_fahrenheit_share_one_weight():
    """Only w₁ + 1.8 w₂ is determined, not w₁(1 + 1.8 w₂)."""
    features, y = random_problem(1, d=2)
    both = np.column_stack([features, 32 + 1.8 * features[:, 0]])
    single, model = LinearRegression().fit(features, y), LinearRegression().fit(both, y)
    assert_allclose(model.coef_[0] + 1.8 * model.coef_[2], single.coef_[0])
    assert_allclose(line(model), line(linear_model.LinearRegression().fit(both, y)))
    assert_allclose(model.standard_errors_, [np.nan, single.standard_errors_[1], np.nan])
    assert np.isnan(model.intercept_error_) and model.rank_ == 2
    assert np.isinf(linear.variance_inflation(both)).tolist() == [True, False, True]
    with pytest.raises(ValueError, match="linearly related"):
        linear.normal_equations(both, y)


def test_more_columns_than_rows_gives_the_shortest_exact_fit():
    features, y = random_problem(2, n=6, d=15)
    model = LinearRegression().fit(features, y)
    assert_allclose(line(model), line(linear_model.LinearRegression().fit(features, y)))
    assert np.isnan(model.p_values_).all()


def test_units_do_not_change_least_squares():
    units = 10.0 ** np.arange(-10, 10, 2)
    for model in LinearRegression(), Ridge(0):
        assert_allclose(model.fit(X * units, Y).coef_ * units, LinearRegression().fit(X, Y).coef_)


def test_a_quartic_in_years_is_fitted_or_refused():
    features, y = powers_of_years(4)
    assert LinearRegression().fit(features, y).coef_[-1] == pytest.approx(1, abs=1e-5)
    wide = LocallyWeightedRegression(1e30).fit(features, y)
    assert_allclose(wide.predict(features), y, atol=0.1)
    assert linear.local_line(features, y, features[3], 1e30)[0][-1] == pytest.approx(1, abs=1e-5)
    assert linear.ridge_cv(features, y, [0], 3).rmse < 1e-4 * y.std()
    with pytest.raises(ValueError, match="ill-conditioned"):
        linear.normal_equations(features, y)
    with pytest.raises(ValueError, match="ill-conditioned"):
        linear.ridge_weights(*linear.centre(features, y)[:2], 1e-10)


def test_normal_equations_that_keep_their_digits_are_solved():
    assert linear.normal_equations(*powers_of_years(2))[0][-1] == pytest.approx(1, abs=1e-4)
    with pytest.raises(ValueError, match="ill-conditioned"):
        linear.normal_equations(*powers_of_years(3))


def test_the_summary_of_a_quartic_does_not_depend_on_the_origin():
    features, y = powers_of_years(4)
    y = y + np.random.default_rng(0).normal(0, 100, len(y))
    centred = (features[:, :1] - 2010) ** np.arange(1, 5)
    raw, expected = (LinearRegression().fit(A, y).summary().iloc[-1] for A in (features, centred))
    assert_allclose(raw, expected, rtol=1e-4)


@pytest.mark.parametrize(
    "call",
    [
        LinearRegression().fit,
        Ridge(1e-10).fit,
        Lasso(1e-9, max_iter=50).fit,
        lambda X, y: linear.ridge_cv(X, y, [0, 1], 3),
        lambda X, y: linear.ridge_weights_by_svd(*linear.centre(X, y)[:2], [0]),
        lambda X, y: linear.local_line(X, y, X[0], 1e30),
        lambda X, y: linear.variance_inflation(X),
        lambda X, y: PolynomialBasis(6).fit(X[:, :1]),
    ],
)
def test_powers_that_rounding_has_spoilt_are_refused(call):
    with pytest.raises(ValueError, match="ill-conditioned"):
        call(*powers_of_years(6))


@pytest.mark.parametrize("alpha", [0, 1e-10, 1])
@pytest.mark.parametrize("case", ["quartic", "nanoseconds", "seconds"])
def test_ridge_agrees_with_exact_arithmetic_in_any_units(monkeypatch, alpha, case):
    features, y = {
        "quartic": powers_of_years(4),
        "nanoseconds": (Z[:30, :3] * [1e16, 1, 1e-3] + [1.7e18, 0, 0], Y[:30]),
        "seconds": (Z[:30, :3] * [1e3, 1, 1e-9] + [1.7e9, 2000, 0], Y[:30]),
    }[case]
    monkeypatch.setattr(linear.ridge, "MAX_DENSE_CELLS", 0)
    for w in (
        Ridge(alpha).fit(features, y).coef_,
        Ridge(alpha).fit(sparse.csr_array(features), y).coef_,
        linear.ridge_path(features, y, alpha)[0][0],
        linear.ridge_weights_by_svd(*linear.centre(features, y)[:2], [alpha])[0],
    ):
        assert_allclose(w, exact_ridge(features, y, alpha), rtol=1e-5)


def test_every_indicator_beside_a_timestamp():
    plain = np.column_stack([np.eye(3)[np.arange(len(Z)) % 3], Z[:, 2]])
    dated = plain * [1, 1, 1, 1e16] + [0, 0, 0, 1.7e18]
    expected = LinearRegression().fit(plain, Y).predict(plain)
    assert_allclose(LinearRegression().fit(dated, Y).predict(dated), expected)


def test_one_time_in_two_units_is_one_column():
    seconds = 1.7e9 + 1000 * Z[:, 2]
    both = np.column_stack([seconds, seconds / 86400])
    assert LinearRegression().fit(both, Y).rank_ == 1
    assert np.isinf(linear.variance_inflation(both)).all()


def test_a_short_gradient_is_not_taken_for_the_bottom():
    with pytest.warns(ConvergenceWarning, match="still going"):
        linear.gradient_descent(Z[:, 2:4] * [1, 1e-8], Y, max_iter=500)


def test_the_lasso_finds_the_bottom_of_a_narrow_valley():
    features, y = powers_of_years(3)
    assert Lasso(1e-9).fit(features, y).coef_[-1] == pytest.approx(1, abs=1e-5)


def test_a_far_row_does_not_flatten_a_local_line():
    x = np.append(np.arange(10.0), 1e12)[:, None]
    assert_allclose(linear.local_line(x, 2 * x[:, 0], [4], 1)[0], 2)
    assert_allclose(LocallyWeightedRegression().fit(x, 2 * x[:, 0]).predict([[9.5]]), 19)


@pytest.mark.parametrize("model", MODELS[:3], ids=repr)
def test_whole_weights_are_repeats_and_zero_is_absence(model):
    counts = np.arange(len(Y)) % 3
    expected = line(model.fit(X.repeat(counts, axis=0), Y.repeat(counts)))
    spoilt = np.where(counts[:, None], X, 1e300)
    assert_allclose(line(model.fit(spoilt, Y, counts)), expected, rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.float16])
@pytest.mark.parametrize(
    "call",
    [
        lambda X, y: linear.normal_equations(X, y)[0],
        lambda X, y: linear.ridge_weights(X, y, y[0]),
        lambda X, y: linear.ridge_weights_by_svd(X, y, y[:2]),
        lambda X, y: linear.coordinate_sweep(X, y, y[:3], y[0]),
        lambda X, y: linear.soft_threshold(y.min(), y.max()),
        lambda X, y: linear.centre(X, y, y)[0],
        lambda X, y: linear.local_line(X, y, X[0], y.max())[0],
        lambda X, y: PolynomialBasis(3).fit_transform(X),
    ],
)
def test_no_result_depends_on_the_width_of_the_numbers(call, dtype):
    table = np.random.default_rng(0).integers(1, 127, (20, 4))
    narrow, wide = table.astype(dtype), table.astype(float)
    assert_allclose(call(narrow[:, 1:], narrow[:, 0]), call(wide[:, 1:], wide[:, 0]))


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_constant_column_changes_nothing(model):
    padded = np.column_stack([Z, np.full(len(Z), 0.1)])
    assert_allclose(model.fit(padded, Y).predict(padded[:9]), model.fit(Z, Y).predict(Z[:9]))
    assert_allclose(model.fit([[0.1]] * 3, [1, 2, 6]).predict([[7]]), [3])


def test_variance_inflation_agrees_with_statsmodels():
    expected = [variance_inflation_factor(sm.add_constant(X), j + 1) for j in range(10)]
    assert_allclose(linear.variance_inflation(X), expected)


def test_ridge_leaves_the_intercept_alone():
    assert_allclose(line(Ridge(1).fit([[-1], [1]], [10, 10])), [10, 0])


@pytest.mark.parametrize("alpha", [1e-6, 1, 1e4])
@pytest.mark.parametrize("rows", [6, 442])
def test_ridge_agrees_with_scikit_learn(alpha, rows):
    data = X[:rows], Y[:rows], WEIGHTS[:rows]
    expected = line(linear_model.Ridge(alpha, solver="svd").fit(*data))
    assert_allclose(line(Ridge(alpha).fit(*data)), expected, rtol=1e-6)


@pytest.mark.parametrize("limit", [0, 10**7])
def test_sparse_ridge_equals_dense(monkeypatch, limit):
    monkeypatch.setattr(linear.ridge, "MAX_DENSE_CELLS", limit)
    features = np.where(Z > 0.5, Z, 0)
    model = Ridge(3).fit(sparse.csr_matrix(features), Y, WEIGHTS)
    assert_allclose(line(model), line(Ridge(3).fit(features, Y, WEIGHTS)), rtol=1e-7)
    assert_allclose(model.predict(sparse.coo_array(features)), model.predict(features))


def test_the_sources_penalties_convert_to_alpha():
    (n, d), strength = Z.shape, 5.0

    def pull(alpha):
        model = Ridge(alpha).fit(Z, Y)
        return Z.T @ (Y - model.predict(Z)), model.coef_

    fit, w = pull(n * strength / d)  # the gradient of SSE/n + (λ/d)‖w‖² vanishes
    assert_allclose(2 * fit / n, 2 * strength / d * w)
    fit, w = pull(2 * strength)  # and that of ½SSE + λ‖w‖², which α = λ does not achieve
    assert_allclose(fit, 2 * strength * w)
    fit, w = pull(strength)
    assert not np.allclose(fit, 2 * strength * w)


@given(st.integers(0, 10**6))
def test_ridge_path_equals_separate_fits_and_shrinks(seed):
    features, y = random_problem(seed)
    alphas = [0, 0.1, 10, 1000]
    W, b = linear.ridge_path(features, y, alphas)
    assert_allclose(np.column_stack([b, W]), [line(Ridge(a).fit(features, y)) for a in alphas])
    assert (np.diff(np.linalg.norm(W, axis=1)) < 0).all()


@pytest.mark.parametrize("standardize", [False, True])
def test_ridge_cv_agrees_with_refitting(standardize):
    alphas, folds = [0.1, 30, 3000], k_fold(len(Y), 4)
    result = linear.ridge_cv(TABLE, Y, alphas, folds, standardize=standardize)
    scaler = preprocessing.StandardScaler(with_std=standardize)
    for j, alpha in enumerate(alphas):
        peer = pipeline.make_pipeline(scaler, linear_model.Ridge(alpha))
        squares = (Y - model_selection.cross_val_predict(peer, X, Y, cv=folds)) ** 2
        assert_allclose(result.rmse[j] ** 2, squares.mean())
        assert_allclose(result.fold_rmse[:, j] ** 2, [squares[test].mean() for _, test in folds])
    assert result.best_alpha == alphas[result.rmse.argmin()]
    assert_allclose(linear.ridge_cv(X, Y, alphas, 4, standardize=standardize).rmse, result.rmse)


@pytest.mark.parametrize("alpha", [0.01, 1, 20])
@pytest.mark.parametrize("features", [X, Z], ids=["raw", "standardised"])
def test_lasso_agrees_with_scikit_learn(alpha, features):
    ours = Lasso(alpha).fit(features, Y, WEIGHTS)
    theirs = linear_model.Lasso(alpha, tol=1e-13, max_iter=10**5).fit(features, Y, WEIGHTS)
    assert_allclose(line(ours), line(theirs), atol=1e-3)
    assert ((ours.coef_ == 0) == (theirs.coef_ == 0)).all()
    assert (np.diff(ours.history_) <= 1e-9).all()


@given(st.integers(0, 10**6), st.sampled_from([4, 20]))
def test_lasso_meets_its_optimality_conditions(seed, d):
    features, y = random_problem(seed, n=12, d=d)
    features[:, 1] = features[:, 0]
    model = Lasso(0.1).fit(features, y)
    pull, used = features.T @ (y - model.predict(features)) / 12, model.coef_ != 0
    assert_allclose(pull[used], 0.1 * np.sign(model.coef_[used]), atol=1e-5)
    assert (abs(pull) <= 0.1 + 1e-5).all()


def test_lasso_path_empties_at_the_largest_correlation():
    largest = abs(Z.T @ Y).max() / len(Y)
    W, _ = linear.lasso_path(Z, Y, [1, largest * 1.001, largest * 0.999])
    assert np.count_nonzero(W[1:], axis=1).tolist() == [0, 1]
    assert_allclose(W[0], Lasso(1).fit(Z, Y).coef_, atol=1e-5)
    with pytest.warns(ConvergenceWarning, match="2 sweeps"):
        Lasso(0.01, max_iter=2).fit(Z, Y)


def test_polynomial_basis_agrees_with_scikit_learn():
    expected = preprocessing.PolynomialFeatures(3, include_bias=False).fit_transform(Z[:, :4])
    assert_allclose(PolynomialBasis(3).fit_transform(Z[:, :4]), expected)
    with pytest.raises(MemoryError, match="lower the degree"):
        PolynomialBasis(30).fit(Z)


def test_rbf_basis_learns_its_centres_from_the_training_rows():
    basis = RBFBasis(3).fit([[0], [1], [4]])
    assert_allclose(basis.transform([[6]]), np.exp(-np.array([[36, 16, 4]]) / 8))
    centres = RBFBasis(5, seed=1).fit(Z).centres_
    assert len(np.unique(centres, axis=0)) == 5
    assert all((centre == Z).all(axis=1).any() for centre in centres)


def test_local_regression_agrees_with_statsmodels():
    queries = np.linspace(3, 55, 9)[:, None]
    expected = KernelReg(ACCEL, TIMES, "c", reg_type="ll", bw=[2.0], rng=0).fit(queries)[0]
    predicted = LocallyWeightedRegression(2).fit(TIMES, ACCEL).predict(queries)
    assert_allclose(predicted, expected, atol=1e-4)


@pytest.mark.parametrize("bandwidth", [0.3, 1.5])
def test_batched_local_fits_equal_single_ones(monkeypatch, bandwidth):
    monkeypatch.setattr("coursekit.numerics.BLOCK_SIZE", 6 * Z.size)
    queries = Z[:7] + 0.1
    lines = [linear.local_line(Z, Y, query, bandwidth) for query in queries]
    expected = [w @ query + b for (w, b), query in zip(lines, queries)]
    assert_allclose(LocallyWeightedRegression(bandwidth).fit(Z, Y).predict(queries), expected)


def test_local_regression_runs_from_nearest_neighbour_to_straight_line():
    narrow = LocallyWeightedRegression(1e-3).fit([[0], [1], [2]], [5, 9, 4])
    assert_allclose(narrow.predict([[0.9], [1e4]]), [9, 4])
    wide = LocallyWeightedRegression(1e6).fit(Z, Y)
    assert_allclose(wide.predict(Z[:5]), LinearRegression().fit(Z, Y).predict(Z[:5]))


def test_reference_figures_on_scikit_learns_folds():
    def error(model, features, y):
        folds = list(model_selection.KFold(5, shuffle=True, random_state=0).split(features))
        return cross_val_rmse(model, features, y, folds)

    donors = load_donations().query("TARGET_B == 1")
    gifts = donors["TARGET_D"]
    assert error(LinearRegression(), X, Y) == pytest.approx(54.5, abs=0.1)
    assert error(LinearRegression(), TIMES, ACCEL) == pytest.approx(46.6, abs=0.1)
    for flexible in LocallyWeightedRegression(1.5), make_pipeline(RBFBasis(10), LinearRegression()):
        assert error(flexible, TIMES, ACCEL) == pytest.approx(23.6, abs=0.7)
    assert error(LinearRegression(), donors.iloc[:, 2:-2], gifts) == pytest.approx(8.52, abs=0.01)


@pytest.mark.parametrize(
    ("steps", "grid"),
    [
        ([PolynomialBasis(), LinearRegression()], {"polynomialbasis__degree": [1, 5]}),
        ([RBFBasis(), Ridge()], {"ridge__alpha": [1e4, 0.1]}),
        ([RBFBasis(), Lasso()], {"lasso__alpha": [100, 0.5]}),
        ([LocallyWeightedRegression()], {"locallyweightedregression__bandwidth": [30, 2]}),
    ],
)
def test_inside_scikit_learns_grid_search(steps, grid):
    search = model_selection.GridSearchCV(
        pipeline.make_pipeline(*steps), grid, cv=k_fold(len(ACCEL), 3), error_score="raise"
    )
    assert search.fit(TIMES, ACCEL).best_index_ == 1


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_inputs_are_left_alone_and_columns_go_by_name(model):
    features, y = Z.copy(), Y.copy()
    features.flags.writeable = y.flags.writeable = False
    expected = model.fit(features, y).predict(features[:3])
    table = TABLE * 0 + Z
    assert_allclose(model.fit(table, list(Y)).predict(table.iloc[:3, ::-1]), expected)
    with pytest.raises(NotFittedError):
        type(model)().predict(Z)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Ridge(-1).fit(X, Y), "alpha must be"),
        (lambda: Lasso(0).fit(X, Y), "alpha must be"),
        (lambda: Ridge().fit(X, Y[:5]), "same number of rows"),
        (lambda: LinearRegression().fit([[1], [np.nan]], [1, 2]), "missing value"),
        (lambda: LinearRegression().fit(X, Y, -WEIGHTS), "negative"),
        (lambda: linear.ridge_cv(X, Y, [1, -1]), "Each alpha"),
        (lambda: LocallyWeightedRegression(0).fit(X, Y), "bandwidth"),
        (lambda: Ridge().fit(X * 1e200, Y), "too large to square"),
        (lambda: PolynomialBasis(3).fit_transform([[1e200]]), "too large"),
        (lambda: linear.ridge_weights([[1], [" "]], [1, 2], 1), "blank"),
        (lambda: RBFBasis(5).fit(Z[:3]), "3 distinct rows"),
        (lambda: RBFBasis(1).fit(TIMES), "bandwidth"),
        (lambda: RBFBasis([[1, 2]]).fit(TIMES), "2 columns"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_pipeline_names_the_columns_of_a_basis():
    table = TABLE[["age", "bmi"]]
    ours = make_pipeline(preprocessing.StandardScaler(), PolynomialBasis(3), Ridge()).fit(table, Y)
    theirs = preprocessing.PolynomialFeatures(3, include_bias=False).fit(table)
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())
    assert list(PolynomialBasis(2).fit(TIMES).get_feature_names_out()) == ["x0", "x0^2"]
    assert list(RBFBasis(2).fit(TIMES).get_feature_names_out()) == ["rbf0", "rbf1"]


def test_the_lesson_repeats_itself_on_files_in_the_kdd98_format(tmp_path, capsys):
    rng, n = np.random.default_rng(0), 1200
    last, gave = rng.lognormal(2.5, 0.6, n).round(), rng.random(n) < 0.5
    people = pd.DataFrame(
        {
            "CONTROLN": rng.permutation(n),
            "ZIP": rng.choice(["02134-", "92093"], n),
            "INCOME": rng.choice([".", "1", "4", "7"], n),
            "PEPSTRFL": rng.choice([" ", "X"], n),
            "RAMNT_3": np.where(gave, " ", "5"),  # known for no donor
            "LASTGIFT": last,
            "TARGET_B": gave.astype(int),
            "TARGET_D": gave * (last + rng.normal(5, 2, n)),
        }
    )
    final, targets = people[n // 2 :], ["TARGET_B", "TARGET_D"]
    people[: n // 2].to_csv(tmp_path / "cup98lrn.zip", index=False)
    final.drop(columns=targets).to_csv(tmp_path / "cup98val.zip", index=False)
    final[["CONTROLN", *targets]][::-1].to_csv(tmp_path / "valtargt.txt", index=False)

    lesson = Path(__file__).parents[2] / "notebooks" / "03_linear_regression.ipynb"
    namespace = dict(globals(), rmse=rmse, Standardizer=Standardizer)
    for cell in json.loads(lesson.read_text(encoding="utf-8"))["cells"]:
        source = "".join(cell["source"])
        if "predict_gifts(" in source:
            exec(source.replace("folder = None", f"folder = {str(tmp_path)!r}"), namespace)
    *_, expected, test = capsys.readouterr().out.splitlines()
    assert expected.startswith("expected RMSE") and test.startswith("test RMSE")
    assert_allclose([float(text.split()[-1]) for text in (expected, test)], 2, atol=0.25)


@pytest.mark.parametrize("x", [TIMES, (TIMES - TIMES.mean()) / TIMES.std(), TIMES / TIMES.max()])
@pytest.mark.parametrize("basis", [RBFBasis(20, 10), RBFBasis(20, 20), PolynomialBasis(30)])
def test_smooth_bases_are_fitted_at_working_precision(x, basis):
    features = np.asarray(basis.fit_transform(x))
    y = np.sin(np.asarray(TIMES)[:, 0] / 20)
    for model in LinearRegression(), Ridge(0):
        assert_allclose(model.fit(features, y).predict(features), y, atol=0.01)
    assert (linear.variance_inflation(features) > 10).all()  # the usual mark of collinearity


def test_the_quick_sweep_is_the_shown_one():
    features, y = linear.centre(X, Y)[:2]
    w = np.ones(X.shape[1])
    for alpha in 0.01, 1, 100:
        expected = linear.coordinate_sweep(features, y, w, alpha)
        assert_allclose(linear.lasso._quick_sweep(features, y, w, alpha), expected, atol=1e-9)


def test_ridge_on_raw_cubes_agrees_with_the_svd():
    features = PolynomialBasis(3).fit_transform(np.asarray(X)[:, :5])
    (w,), (b,) = linear.ridge_path(features, Y, [1])
    assert_allclose(Ridge().fit(features, Y).predict(features), features @ w + b, rtol=1e-6)


@pytest.mark.parametrize("bandwidth", [0.2, 1, 5])
def test_local_predictions_with_a_full_set_of_indicators(bandwidth):
    rng = np.random.default_rng(0)
    features = np.column_stack([3 * np.eye(3)[rng.integers(3, size=40)], rng.normal(size=(40, 2))])
    y, queries = rng.normal(size=40), features[:8] + rng.normal(size=(8, 5)) / 10
    lines = [linear.local_line(features, y, q, bandwidth) for q in queries]
    expected = [q @ w + b for q, (w, b) in zip(queries, lines, strict=True)]
    model = LocallyWeightedRegression(bandwidth).fit(features, y)
    assert_allclose(model.predict(queries), expected, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_extreme_units_are_fitted(unit):
    expected = LinearRegression().fit(X, Y).coef_
    assert_allclose(LinearRegression().fit(X * unit, Y).coef_ * unit, expected)
