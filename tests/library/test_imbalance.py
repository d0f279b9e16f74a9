import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy.sparse import csr_array
from sklearn import model_selection, pipeline, preprocessing, svm
from sklearn.utils.class_weight import compute_sample_weight

from coursekit.base import ConvergenceWarning, NotFittedError
from coursekit.imbalance import (
    PairwiseRanker,
    Undersampled,
    balanced_weights,
    mean_pair_hinge,
    pairwise_sgd,
    precision_at_base_rate,
    simulate_interactions,
    simulate_proteins,
    undersample,
)
from coursekit.linear import LogisticRegression
from coursekit.metrics import accuracy, confusion, roc_auc
from coursekit.svm import LinearSVM

pytestmark = pytest.mark.filterwarnings("error::coursekit.base.ConvergenceWarning")
some_scores = st.lists(st.integers(-8, 8), min_size=1, max_size=12).map(lambda s: np.array(s) / 2)


@pytest.fixture(scope="module")
def rare():
    rng = np.random.default_rng(0)
    y = (np.arange(300) % 10 == 0).astype(int)
    return rng.normal(size=(300, 3)) + np.outer(y, [1.2, -0.6, 0]), y


@pytest.mark.parametrize(("ratio", "kept"), [(1, 3), (2, 6), (0.01, 1), (100, 17)])
@pytest.mark.parametrize(("rare_label", "common_label"), [(1, 0), ("ill", "well")])
def test_undersampling_keeps_every_rare_row_and_repeats_none(ratio, kept, rare_label, common_label):
    y = [common_label] * 17 + [rare_label] * 3
    rows = undersample(y, ratio)
    assert list(rows[kept:]) == [17, 18, 19]
    assert (np.diff(rows) > 0).all()


def test_undersampling_follows_its_seed(rare):
    assert_array_equal(undersample(rare[1], seed=1), undersample(rare[1], seed=1))
    assert set(undersample(rare[1], seed=1)) != set(undersample(rare[1], seed=2))


@given(st.lists(st.sampled_from("abc"), min_size=1))
def test_balanced_weights_agree_with_scikit_learn(y):
    assert_allclose(balanced_weights(y), compute_sample_weight("balanced", y))


def test_row_weights_and_class_weights_give_one_model(rare):
    X, y = rare
    by_row = LinearSVM(tol=1e-10).fit(X, y, sample_weight=balanced_weights(y))
    by_class = LinearSVM(tol=1e-10, class_weight="balanced").fit(X, y)
    assert_allclose(by_row.coef_, by_class.coef_, atol=1e-4)
    assert confusion(y, by_row.predict(X)).recall > 0.6
    assert confusion(y, LinearSVM().fit(X, y).predict(X)).recall < 0.3


def test_undersampled_takes_tables_and_offers_what_its_model_does(rare):
    X, y = pd.DataFrame(rare[0], index=np.arange(300)[::-1]), np.where(rare[1], "yes", "no")
    model = Undersampled(LogisticRegression(), ratio=3).fit(X, y)
    direct = LogisticRegression().fit(rare[0][model.rows_], y[model.rows_])
    assert_allclose(model.predict_proba(X), direct.predict_proba(rare[0]))
    assert_array_equal(model.predict(X), direct.predict(rare[0]))
    assert (model.base_rate_, model.sample_rate_) == (0.1, 0.25)
    assert not hasattr(Undersampled(LinearSVM()), "predict_proba")
    with pytest.raises(NotFittedError):
        Undersampled(LinearSVM()).decision_function(X)


@pytest.mark.parametrize(
    ("model", "grid"),
    [(PairwiseRanker(), {"alpha": [0.1]}), (Undersampled(LinearSVM()), {"model__C": [0.1, 1]})],
)
def test_inside_scikit_learn(rare, model, grid):
    search = model_selection.GridSearchCV(model, grid, cv=2, scoring="roc_auc", error_score="raise")
    steps = pipeline.make_pipeline(preprocessing.StandardScaler(), search)
    scores = model_selection.cross_val_score(
        steps, *rare, cv=2, scoring="roc_auc", error_score="raise"
    )
    assert scores.mean() > 0.7


@given(some_scores, some_scores)
def test_the_pair_hinge_is_exact_and_bounds_the_misordered_share(pos, neg):
    loss = mean_pair_hinge(pos, neg)
    assert loss == approx(np.mean([max(0, 1 - (a - b)) for a in pos for b in neg]))
    assert loss >= 1 - roc_auc([1] * len(pos) + [0] * len(neg), np.r_[pos, neg]) - 1e-12


@pytest.mark.parametrize("alpha", [0.001, 0.1, 10])
def test_the_ranker_reaches_the_optimum_of_an_svm_on_all_pairs(rare, alpha):
    X, y = rare
    pairs = (X[y == 1][:, None] - X[y == 0]).reshape(-1, 3)
    signs = np.resize([1, -1], len(pairs))
    exact = svm.LinearSVC(C=1 / (2 * alpha * len(pairs)), loss="hinge", fit_intercept=False)
    exact.set_params(max_iter=100_000, random_state=0)
    w = exact.fit(pairs * signs[:, None], signs).coef_[0]
    ranker = PairwiseRanker(alpha).fit(X, y)
    least = alpha * w @ w + np.maximum(0, 1 - pairs @ w).mean()
    assert ranker.history_[-1] == approx(least, abs=1e-3)
    assert_allclose(ranker.coef_, w, atol=0.03)


def test_the_ranker_takes_sparse_rows_and_any_labels(rare):
    X, y = rare
    dense = PairwiseRanker(tol=1).fit(X, y)
    sparse = PairwiseRanker(tol=1).fit(csr_array(X), np.where(y, "yes", "no"))
    assert_allclose(sparse.coef_, dense.coef_)
    assert list(sparse.predict(X)).count("yes") == y.sum()


@pytest.mark.parametrize(
    "units", [[1e5, 1, 1], [1e-6, 1e-6, 1e-6], [0.1, 1.7, 30], [0.55, 0.55, 1.9]]
)
def test_the_ranker_finds_the_same_optimum_in_any_units(rare, units):
    X, y = rare
    usual = PairwiseRanker(0).fit(X, y)
    for table in (X * units + 1e4, csr_array(X * units)):
        ranker = PairwiseRanker(0).fit(table, y)
        assert ranker.history_[-1] == approx(usual.history_[-1], abs=0.005)
        assert ranker.n_iter_ == len(ranker.history_)


@pytest.mark.parametrize("kind", [bool, np.uint8, np.float16])
def test_pairs_of_narrow_numbers(kind):
    pos, neg, rng = np.array([[0, 1]], kind), np.array([[1, 0]], kind), np.random.default_rng(0)
    assert list(pairwise_sgd(pos, neg, np.zeros(2, kind), 0, 0.25, rng, 1)) == [-0.25, 0.25]
    assert mean_pair_hinge(pos[0], neg[0]) == 1


def test_the_ranker_warns_when_cut_short(rare):
    with pytest.warns(ConvergenceWarning, match="not settled"):
        PairwiseRanker(max_iter=2).fit(*rare)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: undersample([0, 0, 0]), "two classes"),
        (lambda: balanced_weights([0.5, 1.7, 2.2]), "looks continuous"),
        (lambda: balanced_weights(["a", "a ", "b"]), "only by spaces"),
        (lambda: undersample([0, 1], ratio=0), "ratio must be"),
        (lambda: PairwiseRanker(alpha=-1).fit([[0], [1]], [0, 1]), "alpha must be"),
        (lambda: PairwiseRanker().fit([[0], [1]], [0, 1, 1]), "same number of rows"),
        (lambda: PairwiseRanker().predict([[0]]), "call fit first"),
        (lambda: precision_at_base_rate(90, 10, 0.1), "between 0 and 1"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


class TestTheCaseStudy:
    train = simulate_interactions(simulate_proteins(200, seed=1), seed=1)
    test = simulate_interactions(simulate_proteins(200, seed=2), seed=2)

    def test_artificial_negatives_teach_the_wrong_task(self):
        def with_artificial_negatives(first, second, y, seed):
            fakes = simulate_proteins(2 * y.sum(), artificial=True, seed=seed).reshape(-1, 10)
            X = np.vstack([np.hstack([first, second])[y == 1], fakes])
            return X, np.repeat([1, 0], y.sum())

        model = LinearSVM().fit(*with_artificial_negatives(*self.train, seed=3))
        X, y = with_artificial_negatives(*self.test, seed=4)
        assert accuracy(y, model.predict(X)) > 0.85
        first, second, y = self.test
        assert roc_auc(y, model.decision_function(np.hstack([first, second]))) < 0.6

    def test_concatenation_cannot_represent_a_match_and_a_product_can(self):
        def auc(join):
            model = Undersampled(LinearSVM()).fit(join(*self.train[:2]), self.train[2])
            return roc_auc(self.test[2], model.decision_function(join(*self.test[:2])))

        assert auc(lambda first, second: np.hstack([first, second])) < 0.6
        assert auc(np.multiply) > 0.95

    def test_a_balanced_test_set_flatters_precision_and_the_formula_undoes_it(self):
        first, second, y = self.test
        model = Undersampled(LinearSVM()).fit(self.train[0] * self.train[1], self.train[2])
        predicted, rows = model.predict(first * second), undersample(y)
        real, balanced = confusion(y, predicted), confusion(y[rows], predicted[rows])
        assert balanced.precision > 0.85 and real.precision < 0.3
        rates = real.recall, real.false_positive_rate
        assert precision_at_base_rate(*rates, real.base_rate) == approx(real.precision)
        assert precision_at_base_rate(*rates, 0.5) == approx(balanced.precision, abs=0.04)
