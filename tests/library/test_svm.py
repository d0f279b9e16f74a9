import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.optimize import minimize, minimize_scalar
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from coursekit import datasets, svm
from coursekit.base import ConvergenceWarning, NotFittedError
from coursekit.folds import k_fold, stratified_k_fold
from coursekit.kernels import linear_kernel, percentile_gammas, rbf_kernel
from coursekit.preprocessing import Imputer, Standardizer
from coursekit.svm import KernelSVM, LinearSVM, dual_objective, primal_objective, svm_grid

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("Model", [LinearSVM, KernelSVM])
X, Y01 = datasets.simulate_shape("moons", n=60, noise=0.4)
Y = 2.0 * Y01 - 1
FLOWERS, SPECIES = load_iris(return_X_y=True)


@pytest.fixture(scope="module")
def biopsies():
    table = datasets.load_breast_cancer_diagnostic()
    return table.drop(columns="diagnosis"), table["diagnosis"]


@pytest.mark.parametrize("model", [LinearSVM(10), KernelSVM(10, kernel="linear")], ids=repr)
def test_four_points_by_hand(model):
    model.fit([[0], [1], [3], [5]], [-1, -1, 1, 1])
    np.testing.assert_allclose(model.decision_function([[0], [2]]), [-2, 0], atol=1e-4)
    np.testing.assert_allclose(model.alpha_, [0, 0.5, 0.5, 0], atol=1e-4)
    assert model.support_.tolist() == [1, 2]


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"C": 30, "gamma": 2},
        {"C": 0.001},  # every α is at its bound, so no point fixes the intercept
        {"kernel": "linear", "class_weight": {1: 4}},
        {"kernel": "poly", "degree": 2, "coef0": 1},
    ],
    ids=str,
)
def test_kernel_svm_agrees_with_libsvm(settings, form):
    ours, theirs = (M(tol=1e-6, **settings).fit(form(X), Y01) for M in (KernelSVM, SVC))
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=2e-4)
    assert ours.support_.tolist() == sorted(theirs.support_)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("shape", [(80, 5), (40, 100), (40, 600), (620, 510)], ids=str)
def test_linear_svm_agrees_with_libsvm_by_each_route(shape, form):
    rng = np.random.default_rng(0)
    data = rng.random(shape) * (rng.random(shape) < 5 / shape[1] + 0.01)
    y = data @ rng.normal(size=shape[1]) + rng.normal(size=shape[0]) > 0.5
    ours = LinearSVM(2, class_weight="balanced", tol=1e-10).fit(form(data), y)
    theirs = SVC(C=2, kernel="precomputed", class_weight="balanced", tol=1e-7).fit(data @ data.T, y)
    np.testing.assert_allclose(
        ours.decision_function(data), theirs.decision_function(data @ data.T), atol=1e-3
    )


@given(
    arrays(float, (8, 2), elements=st.integers(-3, 3).map(float)),  # with ties and duplicates
    st.integers(1, 7),
    st.sampled_from([0.001, 0.3, 1, 100]),
)
def test_both_solvers_close_the_duality_gap(points, positives, C):
    y, K = np.where(np.arange(8) < positives, 1.0, -1.0), linear_kernel(points)
    model, dual = LinearSVM(C).fit(points, y), svm.smo(K, y, C, tol=1e-8)
    w = points.T @ (dual.alpha * y)
    values = [
        primal_objective(model.coef_, model.intercept_, points, y, C),
        primal_objective(w, dual.b, points, y, C),
        dual_objective(model.alpha_, K, y),
        dual_objective(dual.alpha, K, y),
    ]
    np.testing.assert_allclose(values, dual.history[-1], rtol=1e-4)
    assert dual.alpha.max() <= C * (1 + 1e-12) and abs(dual.alpha @ y) < 1e-9
    assert np.all(np.diff(dual.history) >= -1e-9)


def test_unscaled_features_still_reach_the_optimum(biopsies):
    table, labels = biopsies
    model, y = LinearSVM(100).fit(table, labels), np.where(labels == "malignant", 1, -1)
    dual = dual_objective(model.alpha_, linear_kernel(table), y)
    assert model.history_[-1] == pytest.approx(dual, rel=1e-5)


def test_subgradient_descent_approaches_the_exact_solution():
    w, b = svm.subgradient_descent(X, Y, 1.0, steps=5000)
    assert primal_objective(w, b, X, Y, 1) == pytest.approx(
        LinearSVM(1).fit(X, Y).history_[-1], rel=1e-3
    )


def test_the_intercept_is_free():
    near, far = LinearSVM().fit(X, Y), LinearSVM().fit(X + 1000, Y)
    np.testing.assert_allclose(
        near.decision_function(X), far.decision_function(X + 1000), atol=1e-3
    )


def test_a_primal_without_the_half_has_the_box_c_over_two():
    C = 0.4  # for the points −1 and +1, b = 0 by symmetry
    best = minimize_scalar(lambda w: w**2 + C * 2 * max(0, 1 - w), bounds=(0, 2)).x
    model = LinearSVM(C / 2).fit([[-1], [1]], [-1, 1])
    assert model.coef_[0] == pytest.approx(best, abs=1e-4)
    np.testing.assert_allclose(model.alpha_, C / 2)


def test_the_dual_without_its_equality_is_the_svm_without_an_intercept():
    x, y = np.array([[1.0], [3.0]]), np.array([-1.0, 1.0])
    boxed = minimize(lambda a: -dual_objective(a, x @ x.T, y), [0, 0], bounds=[(0, 10)] * 2)
    through_origin = minimize_scalar(
        lambda w: primal_objective(np.array([w]), 0, x, y, 10), bounds=(-2, 2)
    )
    assert -boxed.fun == pytest.approx(through_origin.fun, rel=1e-4)
    assert -boxed.fun > 10 and LinearSVM(10).fit(x, y).history_[-1] == pytest.approx(0.5, rel=1e-4)


def test_w_is_unique_but_alpha_need_not_be():
    x, y = np.array([[-1.0], [1.0], [1.0]]), np.array([-1.0, 1.0, 1.0])
    linear, dual = LinearSVM(10).fit(x, y), svm.smo(x @ x.T, y, 10)
    np.testing.assert_allclose(linear.coef_, x.T @ (dual.alpha * y), atol=1e-4)
    np.testing.assert_allclose(linear.alpha_, [0.5, 0.25, 0.25], atol=1e-4)
    assert dual.alpha.tolist() == [0.5, 0.5, 0]


def test_only_the_support_vectors_matter():
    full = KernelSVM(5, gamma=1, tol=1e-8).fit(X, Y)
    few = KernelSVM(5, gamma=1, tol=1e-8).fit(X[full.support_], Y[full.support_])
    assert len(full.support_) < len(X)
    np.testing.assert_allclose(few.decision_function(X), full.decision_function(X), atol=1e-6)


WEIGHED = pytest.mark.parametrize(
    "model",
    [
        LinearSVM(),
        LinearSVM(0.001, class_weight="balanced"),  # a whole range of intercepts is optimal
        KernelSVM(tol=1e-9, class_weight="balanced"),
        KernelSVM(tol=1e-9, gamma="median"),
    ],
    ids=repr,
)


@WEIGHED
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("y", [Y01, Y01 + (X[:, 0] > 1)], ids=["two", "three"])
def test_a_weight_counts_as_that_many_copies(model, form, y):
    copies, points = np.arange(len(y)) % 3, X.clip(0)
    weighted = model.fit(form(points), y, sample_weight=copies).decision_function(X)
    repeated = model.fit(points.repeat(copies, axis=0), y.repeat(copies)).decision_function(X)
    np.testing.assert_allclose(weighted, repeated, atol=1e-6)


@WEIGHED
def test_a_row_of_weight_zero_has_no_effect(model):
    plain, alpha, support = model.fit(X, Y).decision_function(X), model.alpha_, model.support_
    model.fit(np.vstack([[9999, 1e200], X]), [7, *Y], sample_weight=[0] + [1] * len(Y))
    assert model.classes_.tolist() == [-1, 1] and model.alpha_.tolist() == [0, *alpha]
    assert np.array_equal(model.support_, support + 1)
    assert np.array_equal(model.decision_function(X), plain)


@both
def test_class_weights_match_labels_of_another_type(Model):
    expected = Model(class_weight={1: 4}).fit(X, Y01).decision_function(X)
    for key, labels in [("1", Y01), (1, Y01.astype(str)), (1.0, Y01), ("True", Y01 == 1)]:
        model = Model(class_weight={key: 4}).fit(X, labels)
        assert np.array_equal(model.decision_function(X), expected)
    with pytest.raises(ValueError, match="once each"):
        Model(class_weight={1: 4, "1": 2}).fit(X, Y01)


@pytest.mark.parametrize(
    ("ours", "kernel"), [(LinearSVM(tol=1e-10), "linear"), (KernelSVM(tol=1e-7), "rbf")]
)
def test_iris_agrees_with_libsvm_on_each_class_against_the_rest(ours, kernel):
    theirs = OneVsRestClassifier(SVC(kernel=kernel, tol=1e-7)).fit(FLOWERS, SPECIES)
    scores = ours.fit(FLOWERS, SPECIES).decision_function(FLOWERS)
    np.testing.assert_allclose(scores, theirs.decision_function(FLOWERS), atol=2e-3)
    assert np.array_equal(ours.predict(FLOWERS), theirs.predict(FLOWERS))
    assert ours.alpha_.shape == (3, 150) and ours.intercept_.shape == ours.n_iter_.shape == (3,)


@both
def test_a_class_weight_holds_in_every_machine(Model):
    by_class = Model(class_weight={1: 3}, tol=1e-9).fit(FLOWERS[::3], SPECIES[::3])
    by_row = Model(tol=1e-9, **({"gamma": by_class.gamma_} if Model is KernelSVM else {}))
    by_row.fit(FLOWERS[::3], SPECIES[::3], np.where(SPECIES[::3] == 1, 3, 1))
    np.testing.assert_allclose(
        by_class.decision_function(FLOWERS), by_row.decision_function(FLOWERS), atol=1e-3
    )


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    "model",
    [LinearSVM(tol=1e-10), KernelSVM(kernel="linear", tol=1e-7), KernelSVM(tol=1e-7)],
    ids=repr,
)
def test_a_huge_offset_in_one_column_changes_nothing(model, form):
    near = X - X.mean(axis=0)
    far, expected = form(near + [1e9, 0]), model.fit(near, Y).decision_function(near)
    np.testing.assert_allclose(model.fit(far, Y).decision_function(far), expected, atol=1e-4)


def test_what_floats_cannot_hold_is_refused():
    for train in (LinearSVM().fit, KernelSVM().fit, svm_grid, percentile_gammas):
        for scale in (1e-200, 1e200):
            with pytest.raises(ValueError, match="would not fit a float"):
                train(X * scale, Y)
    with pytest.raises(ValueError, match="rounding decides"):
        KernelSVM(kernel="poly", max_iter=100).fit(X + 1e9, Y)


def test_the_bare_functions_widen_their_numbers_and_refuse_other_labels():
    x, y = np.array([[0], [1], [3], [11]], np.int8), np.array([-1, -1, 1, 1], np.int8)
    K = x @ x.T
    calls = [
        lambda x, K, y: primal_objective(x[3] * 2, 0, x, y, 1000),
        lambda x, K, y: dual_objective(x[:, 0], K, y),
        lambda x, K, y: svm.subgradient_descent(x, y, 1000, steps=5)[0],
        lambda x, K, y: svm.method_of_multipliers(x, y, 1000).w,
        lambda x, K, y: svm.smo(K, y, 1000).alpha,
        lambda x, K, y: next(svm.smo_steps(K, y, 1000))[3],
    ]
    for call in calls:
        np.testing.assert_allclose(call(x, K, y), call(1.0 * x, 1.0 * K, 1.0 * y))
        with pytest.raises(ValueError, match=r"2 \* y - 1"):
            call(x, K, y > 0)


def test_one_step_by_hand_is_within_a_cap_of_one():
    x, y = np.array([1.0, 3]), np.array([-1, 1])
    ((i, j, beta, r),) = svm.smo_steps(np.outer(x, x), y, 10)
    assert (i, j, beta.tolist(), r.tolist()) == (1, 0, [-0.5, 0.5], [-2, -2])
    assert svm.smo(np.outer(x, x), y, 10, max_iter=1).history == [0.5]


@both
@pytest.mark.parametrize("spelling", [(-1, 1), (False, True), ("no", "yes")])
def test_any_spelling_of_the_labels_gives_the_same_model(Model, spelling):
    labels, frozen = np.array(spelling), X.copy()
    frozen.flags.writeable = False
    predicted = Model().fit(frozen, labels[Y01]).predict(frozen)
    assert predicted.tolist() == labels[Model().fit(X, Y01).predict(X)].tolist()


def test_a_function_can_be_the_kernel_and_the_median_rule_can_set_gamma():
    gamma = percentile_gammas(X, Y)[1]
    own = KernelSVM(kernel=lambda A, B: rbf_kernel(A, B, gamma)).fit(X, Y)
    assert own.alpha_.tolist() == KernelSVM(gamma="median").fit(X, Y).alpha_.tolist()


def test_predicting_in_blocks_changes_nothing(monkeypatch):
    model = KernelSVM().fit(X, Y)
    whole = model.decision_function(X)
    monkeypatch.setattr(svm.kernel, "BLOCK", 200)
    np.testing.assert_allclose(model.decision_function(X), whole)


@both
def test_stopping_early_gives_a_warning(Model):
    with pytest.warns(ConvergenceWarning, match="not converged after 2 steps"):
        Model(max_iter=2).fit(X, Y)


@both
def test_bad_input_is_named(Model):
    with pytest.raises(NotFittedError):
        Model().predict(X)
    with pytest.raises(ValueError, match="C must be a number above 0"):
        Model(C=0).fit(X, Y)
    with pytest.raises(ValueError, match="two classes, but has only one"):
        Model().fit(X, np.ones(len(X)))
    with pytest.raises(ValueError, match=r"among the labels \[0, 1\]"):
        Model(class_weight={"yes": 2}).fit(X, Y01)
    with pytest.raises(ValueError, match="in the rows of some weight, must have at least two"):
        Model().fit(X, Y, sample_weight=Y01)


def test_a_kernel_matrix_that_cannot_fit_is_refused_with_its_size():
    wide, y = np.arange(50_000.0)[:, None], np.arange(50_000) % 2
    with pytest.raises(MemoryError, match=r"50,000 × 50,000 and take 18\.6 GiB.*LinearSVM"):
        KernelSVM().fit(wide, y)
    with pytest.raises(MemoryError, match="40,000 × 40,000"):
        svm_grid(wide, y)


@pytest.mark.parametrize(("ours", "kernel"), [(LinearSVM(), "linear"), (KernelSVM(), "rbf")])
def test_inside_scikit_learn(ours, kernel):
    def results(model):
        pipeline = Pipeline([("scale", StandardScaler()), ("svm", model)])
        search = GridSearchCV(
            pipeline, {"svm__C": [0.1, 1]}, cv=2, scoring="roc_auc", error_score="raise"
        )
        accuracies = cross_val_score(model, X, Y, cv=2, error_score="raise")
        return [search.fit(X, Y).best_score_, *accuracies]

    np.testing.assert_allclose(results(ours), results(SVC(kernel=kernel)))


def test_lockstep_finds_what_plain_smo_finds():
    stack, Cs = np.array([rbf_kernel(X, gamma=g) for g in (0.1, 3)]), np.array([1, 0.01, 50])
    betas, bs = svm.smo_in_lockstep(stack, Y, Cs, tol=1e-8)
    for c, k in np.ndindex(3, 2):
        plain = svm.smo(stack[k], Y, Cs[c], tol=1e-8)
        np.testing.assert_allclose(betas[c, k], plain.alpha * Y, atol=1e-4)
        assert bs[c, k] == pytest.approx(plain.b, abs=1e-5)
    with pytest.warns(ConvergenceWarning):
        svm.smo_in_lockstep(stack, Y, Cs, max_iter=2)


@pytest.mark.parametrize("stack", [svm.grid.STACK, 1])
def test_the_grid_agrees_with_a_search_around_a_pipeline(stack, monkeypatch):
    monkeypatch.setattr(svm.grid, "STACK", stack)
    Cs, gammas, folds = [0.3, 10], [0.1, 1, 20], stratified_k_fold(Y, 3)
    ours = svm_grid(X * [1, 50], Y, Cs, gammas, folds=folds, prepare=Standardizer())
    theirs = GridSearchCV(
        make_pipeline(StandardScaler(), SVC()),
        {"svc__C": Cs, "svc__gamma": gammas},
        cv=folds,
        return_train_score=True,
    ).fit(X * [1, 50], Y)
    np.testing.assert_allclose(ours.accuracy.ravel(), theirs.cv_results_["mean_test_score"])
    np.testing.assert_allclose(
        ours.training_accuracy.ravel(), theirs.cv_results_["mean_train_score"]
    )
    assert {f"svc__{name}": value for name, value in ours.best.items()} == theirs.best_params_
    shares = [len(KernelSVM(10, gamma=1).fit(X[t], Y[t]).support_) / len(t) for t, _ in folds]
    assert svm_grid(X, Y, 10, 1, folds=folds).support_share[0, 0] == pytest.approx(np.mean(shares))


RARE = np.where(np.arange(150) == 0, 3, SPECIES)  # one fold trains without this class


@pytest.mark.parametrize("prepare", [None, Standardizer()], ids=repr)
@pytest.mark.parametrize(
    ("y", "folds"),
    [
        (SPECIES, k_fold(150, 4)),
        (RARE, k_fold(150, 4)),
        (np.minimum(RARE, 1) + (RARE == 3), k_fold(150, 3)),
        (SPECIES, [(np.arange(0, 150, 2).repeat(2), np.arange(1, 150, 2))]),
    ],
    ids=["three classes", "a rare fourth", "a rare third", "repeated rows"],
)
def test_the_grid_is_the_estimator_on_each_fold(prepare, y, folds, monkeypatch):
    monkeypatch.setattr(svm.grid, "SHARING_FOLDS", 3)
    Cs, gammas = [8, 0.5], [0.1, 2]
    grid, steps = svm_grid(FLOWERS, y, Cs, gammas, folds=folds, prepare=prepare), [prepare]
    for f, c, g in np.ndindex(grid.fold_accuracy.shape):
        model = make_pipeline(*filter(None, steps), KernelSVM(Cs[c], gamma=gammas[g]))
        train, test = folds[f]
        expected = model.fit(FLOWERS[train], y[train]).score(FLOWERS[test], y[test])
        assert grid.fold_accuracy[f, c, g] == expected


def test_the_whole_search_takes_iris_as_it_comes():
    assert svm.coarse_to_fine(FLOWERS, load_iris().target_names[SPECIES])[1].accuracy.max() > 0.96


def test_the_fine_grid_surrounds_the_best_coarse_cell():
    points, y = datasets.simulate_shape("rings", n=60)
    coarse, fine = svm.coarse_to_fine(points, y, [0.1, 1, 10], gammas=[1e-4, 1, 1e4], folds=3)
    np.testing.assert_allclose(fine.gammas, [1e-4, 1e-2, 1, 1e2, 1e4])
    np.testing.assert_allclose(fine.Cs / coarse.best["C"], 10 ** np.linspace(-1, 1, 5))
    assert fine.accuracy[2, 2] == coarse.accuracy.max()
    with pytest.warns(UserWarning, match="on the edge of the grid"):
        svm.coarse_to_fine(points, y, [1], gammas=[1e-5, 1e-4, 1], folds=3)


def test_the_grid_names_bad_settings_and_folds():
    with pytest.raises(ValueError, match="Each of gammas must be a number above 0"):
        svm_grid(X, Y, [1], [1, 0])
    with pytest.raises(ValueError, match="Each fold's training part must have at least two"):
        svm_grid(X, Y, folds=[([0, 2], [1, 3])])


def test_reference_accuracy_on_both_breast_cancer_sets(biopsies):
    diagnostic = svm_grid(*biopsies, [4, 16, 64], [2**-9, 2**-7], prepare=Standardizer())
    assert diagnostic.accuracy.max() == pytest.approx(0.979, abs=0.005)
    table = datasets.load_breast_cancer_original()
    grades, labels = table.drop(columns=["Id", "Class"]), table["Class"]
    folds = stratified_k_fold(labels)
    ours = svm_grid(
        grades, labels, 1, 1 / 9, folds=folds, prepare=make_pipeline(Imputer(), Standardizer())
    )
    theirs = make_pipeline(SimpleImputer(), StandardScaler(), SVC())
    assert ours.accuracy[0, 0] == pytest.approx(
        cross_val_score(theirs, grades, labels, cv=folds).mean()
    )
    assert ours.accuracy[0, 0] == pytest.approx(0.964, abs=0.007)
