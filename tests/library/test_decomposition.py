import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import decomposition
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from coursekit.base import ConvergenceWarning
from coursekit.clustering import KMeans, normalized_mutual_information
from coursekit.datasets import load_breast_cancer_diagnostic, load_newsgroups
from coursekit.decomposition import (
    LSA,
    NMF,
    PCA,
    LogEntropyWeighting,
    approximation_errors,
    complete_matrix,
    entropy_weights,
    fit_known_entries,
    low_rank_approximation,
    multiplicative_step,
    power_iteration,
    power_steps,
    principal_components,
    svd_by_deflation,
    truncated_svd,
)
from coursekit.decomposition.svd import squared_error
from coursekit.recommenders import MatrixFactorization
from coursekit.text import BagOfWords, TfIdf

pytestmark = pytest.mark.filterwarnings("error")
seeds = st.integers(0, 10_000)
forms = pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.coo_matrix])
solvers = pytest.mark.parametrize("svd", [truncated_svd, svd_by_deflation])


def counts(seed=0, shape=(30, 12)):
    return np.random.default_rng(seed).poisson(0.8, shape).astype(float)


@solvers
@forms
def test_svd_by_hand(svd, form):
    U, s, Vt = svd(form([[3.0, 0], [4, 5]]), 2)
    assert_allclose(s**2, [45, 5])
    assert_allclose(Vt * np.sqrt(2), [[1, 1], [1, -1]], atol=1e-8)
    assert_allclose(U * np.sqrt(10), [[1, 3], [3, -1]], atol=1e-8)


@solvers
@forms
@pytest.mark.parametrize("shape", [(30, 12), (12, 30)])
def test_svd_matches_scikit_learn(svd, form, shape):
    A = counts(shape=shape)
    oracle = decomposition.TruncatedSVD(4, algorithm="arpack").fit(A)
    U, s, Vt = svd(form(A), 4)
    assert_allclose(s, oracle.singular_values_)
    assert_allclose(Vt, oracle.components_, atol=1e-7)
    assert_allclose(U * s, oracle.transform(A), atol=1e-7)


@solvers
@forms
@pytest.mark.parametrize(
    "A", [np.zeros((5, 4)), np.eye(5), np.outer([1.0, 2, 0, 4, 5], [1, 1, 2, 3]) * 1e-9]
)
def test_zero_and_repeated_singular_values(svd, form, A):
    U, s, Vt = svd(form(A), 3)
    assert_allclose(s, np.linalg.svd(A).S[:3], atol=1e-10 * A.max())
    assert_allclose(U.T @ U, np.eye(3), atol=1e-8)
    assert_allclose(Vt @ Vt.T, np.eye(3), atol=1e-8)


@given(seeds, st.integers(1, 5))
def test_eckart_young(seed, k):
    """The sum of squares is the squared Frobenius norm, and Aₖ is where it is smallest."""
    rng = np.random.default_rng(seed)
    A = rng.normal(size=(8, 6))
    error, s = A - low_rank_approximation(A, k), np.linalg.svd(A).S
    assert np.sum(error**2) == pytest.approx(np.sum(s[k:] ** 2))
    assert approximation_errors(A, k)[k] == pytest.approx(np.linalg.norm(error, "fro") ** 2)
    assert np.linalg.norm(error, 2) == pytest.approx(s[k])
    U, top, Vt = truncated_svd(A, k)
    rival = (U * top + rng.normal(0, 0.01, U.shape)) @ (Vt + rng.normal(0, 0.01, Vt.shape))
    assert np.sum((A - rival) ** 2) > np.sum(error**2)


def test_sparse_svd_finds_every_copy_of_a_repeated_singular_value():
    noise = sparse.random_array((400, 380), density=0.02, rng=0)
    A = sparse.block_diag([noise, *[np.full((2, 2), 1.9)] * 10], format="csr")
    U, s, Vt = truncated_svd(A, 12)
    assert_allclose(s, np.linalg.svd(A.toarray(), compute_uv=False)[:12])
    assert_allclose(A.T @ U, Vt.T * s, atol=1e-8)
    assert_allclose([U.T @ U, Vt @ Vt.T], [np.eye(12)] * 2, atol=1e-8)


@solvers
@forms
@pytest.mark.parametrize("unit", [1e-200, 1e-12, 1e200])
def test_the_unit_does_not_matter(svd, form, unit):
    assert_allclose(svd(form(counts() * unit), 3).s / unit, np.linalg.svd(counts()).S[:3])


@solvers
@forms
def test_a_huge_row_spoils_no_other_singular_value(svd, form):
    huge, rest = counts()[0], counts()[1:]
    expected = np.linalg.svd(rest - np.outer(rest @ huge, huge) / (huge @ huge)).S[:2]
    assert_allclose(svd(form(np.vstack([1e9 * huge, rest])), 3).s[1:], expected, rtol=1e-6)
    with pytest.raises(ValueError, match="rows are over"):
        svd(form(np.vstack([1e16 * huge, rest])), 3)


@forms
def test_errors_keep_their_digits_beside_a_huge_entry(form):
    assert_allclose(approximation_errors(form(np.diag([1e10, 2, 1])), 2), [1e20, 5, 1])


def test_power_steps_by_hand():
    steps = power_steps([[3, 0], [4, 5]], [1, 0], found=[])
    for direction in ([1, 0], [25, 20], [1025, 1000]):
        assert_allclose(next(steps), direction / np.linalg.norm(direction))
    assert len(list(power_steps(np.zeros((2, 2)), [1, 0], []))) == 1


@forms
@pytest.mark.parametrize(("kind", "most"), [(bool, 1), (np.uint8, 255), (np.int16, 32767)])
def test_no_result_depends_on_the_width_of_the_counts(form, kind, most):
    def results_on(X):
        W, H = np.ones((8, 2), X.dtype), np.tri(2, 5, 2, X.dtype)
        models = [PCA(2), LSA(2), LSA(2, weighting=None), NMF(2, tol=0.01), KMeans(2, restarts=1)]
        return [
            *(model.fit_transform(X) for model in models),
            *multiplicative_step(X, W, H),
            *principal_components(X, 2),
            entropy_weights(X),
            approximation_errors(X, 2),
            power_iteration(X)[0],
            fit_known_entries(X, 1).user_bias_,
        ]

    X = np.random.default_rng(0).choice([0, most // 2, most], (8, 5))
    for narrow, wide in zip(results_on(form(X.astype(kind))), results_on(form(X.astype(float)))):
        assert_allclose(narrow, wide, atol=1e-9)


def test_general_methods_load_no_application():
    code = "import sys, coursekit.clustering, coursekit.decomposition; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"coursekit.text", "coursekit.recommenders"}


def test_power_iteration_climbs_and_warns_at_its_limit():
    _, history = power_iteration(counts())
    assert np.diff(history).min() > -1e-12
    with pytest.warns(ConvergenceWarning, match="still turning"):
        power_iteration(np.diag([1, 0.999]), max_iter=5)


@pytest.mark.parametrize("model", [PCA(2), LSA(2), NMF(2, tol=0.01)])
def test_sparse_input_stays_sparse(model):
    X = sparse.random_array((10_000, 8000), density=3e-4, rng=0, format="csr")  # 640 MB if dense
    X = X + sparse.csr_array((np.full(3000, 3.0), (np.arange(3000), np.arange(3000) % 2)), X.shape)
    tracemalloc.start()
    Z = model.fit(X).transform(X[:50])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert Z.shape == (50, 2) and peak < 30e6


@forms
def test_pca_matches_scikit_learn(form):
    X = load_breast_cancer_diagnostic().drop(columns="diagnosis").to_numpy()
    ours, oracle = PCA(3).fit(form(X)), decomposition.PCA(3, svd_solver="full").fit(X)
    for name in ["components_", "explained_variance_", "explained_variance_ratio_", "mean_"]:
        assert_allclose(getattr(ours, name), getattr(oracle, name), atol=1e-7)
    Z = ours.transform(form(X))
    assert_allclose(Z, oracle.transform(X), atol=1e-6)
    assert_allclose(ours.inverse_transform(Z), oracle.inverse_transform(Z), atol=1e-6)


@given(st.permutations([[1, -2], [0, 0], [-1, 2]]), st.permutations([[1, -1], [0, 0], [-1, 1]]))
def test_sign_of_a_component_does_not_depend_on_row_order(rows, tied):
    assert_allclose(PCA(1).fit(rows).components_ * np.sqrt(5), [[-1, 2]])
    assert_allclose(PCA(1).fit(tied).components_ * np.sqrt(2), [[1, -1]])


@forms
def test_pca_of_constant_rows(form):
    assert PCA(1).fit(form(np.ones((4, 3)))).explained_variance_ratio_ == pytest.approx([0])


@forms
def test_pca_ignores_an_offset_and_a_huge_constant(form):
    X, plain = np.column_stack([counts() + 1e12, np.full(30, 1.7e18 + 256)]), PCA(3).fit(counts())
    model = PCA(3).fit(form(X))
    assert_allclose(model.explained_variance_ratio_, plain.explained_variance_ratio_)
    assert_allclose(model.transform(form(X)), plain.transform(counts()), atol=0.01)


@forms
def test_entropy_uses_each_documents_share_of_the_word(form):
    X = np.array([[3.0, 9, 2, 0], [1, 0, 2, 0]])
    g = [1 + 0.75 * np.log2(0.75) + 0.25 * np.log2(0.25), 1, 0, 1]
    assert_allclose(entropy_weights(form(X)), g)
    weighted = LogEntropyWeighting().fit_transform(form(X))
    assert sparse.issparse(weighted) == sparse.issparse(form(X))
    assert_allclose(sparse.csr_array(weighted).toarray(), np.log1p(X) * g)


def test_lsa_documents_are_rows_of_u_and_words_rows_of_v():
    X = counts()
    lsa, (U, s, Vt) = LSA(3, weighting=None).fit(X), truncated_svd(X, 3)
    assert_allclose(lsa.documents_, U * s, atol=1e-10)
    assert_allclose(lsa.words_, Vt.T * s)
    assert_allclose(lsa.transform(X[:2]), lsa.documents_[:2])


def test_lsa_finds_a_synonym_and_ignores_an_empty_query():
    bag = BagOfWords()
    lsa = LSA(2).fit(bag.fit_transform(["car engine", "auto engine", "puck ice", "puck goal"]))
    assert_allclose(
        lsa.similarities(bag.transform(["car", "zebra"])), [[1, 1, 0, 0], [0] * 4], atol=1e-8
    )
    assert set(bag.words_[lsa.similar_words(bag.vocabulary_["car"], 2)]) == {"auto", "engine"}


def test_what_no_concept_holds_is_like_nothing():
    X = sparse.block_diag([5 * counts(), sparse.coo_array([[1, 1], [1, 0]])], format="csr")
    lsa = LSA(3, weighting=None).fit(X)
    assert not lsa.similarities(X[-2:]).any() and not lsa.similarities(X)[:, -2:].any()
    with pytest.raises(ValueError, match="no part in any"):
        lsa.similar_words(12)


def test_lsa_then_kmeans_recovers_the_newsgroups():
    posts = load_newsgroups()
    X = BagOfWords(min_documents=5, stop_words="english").fit_transform(posts["Text"])

    def agreement(Z):
        return normalized_mutual_information(
            posts["Category"], KMeans(5, seed=0, metric="cosine").fit_predict(Z)
        )

    by_tf_idf = agreement(LSA(50, weighting=None).fit_transform(TfIdf().fit_transform(X)))
    assert by_tf_idf == pytest.approx(0.80, abs=0.02)
    assert agreement(LSA(50).fit_transform(X)) > 0.80


def test_completion_recovers_a_low_rank_matrix_and_keeps_what_is_known():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(40, 2)) @ rng.normal(size=(2, 30))
    A = np.where(rng.random(truth.shape) < 0.5, np.nan, truth)
    completed, unknown = complete_matrix(A, 2, alpha=0.01), np.isnan(A)
    assert unknown.any() and np.array_equal(completed[~unknown], truth[~unknown])
    assert np.abs(completed - truth).max() < 0.05


def test_stored_zeros_are_known_entries():
    A = sparse.csr_array(([0.0, 2, 4], ([0, 0, 1], [0, 1, 0])))
    dense = fit_known_entries([[0, 2], [4, np.nan]], 1)
    assert_allclose(fit_known_entries(A, 1).predict([1], [1]), dense.predict([1], [1]))
    assert dense.mean_ == 2


def test_completion_is_the_recommenders_model_by_row_and_column_number():
    A = np.where(counts(1) > 0, counts(), np.nan)
    rows, columns = np.nonzero(~np.isnan(A))
    twin = MatrixFactorization(2, alpha=1, bias_alpha=1, tol=5e-4).fit(
        rows, columns, A[rows, columns]
    )
    model, asked = fit_known_entries(A, 2), np.nonzero(np.isnan(A))
    assert_allclose(model.predict(*asked), twin.predict(*asked))
    assert_allclose(model.item_factors_[twin.items_], twin.item_factors_)


def test_completion_of_a_wholly_unknown_row():
    assert np.isfinite(complete_matrix([[1, 2], [np.nan, np.nan], [3, 4]], 1)).all()


@forms
def test_nmf_descends_to_scikit_learns_error(form):
    rng = np.random.default_rng(0)
    X = rng.exponential(size=(40, 3)) @ rng.exponential(size=(3, 15)) + rng.random((40, 15))
    model = NMF(3).fit(form(X))
    W, H = model.transform(form(X)), model.components_
    assert min(W.min(), H.min()) >= 0 and np.diff(model.history_).max() <= 1e-9
    assert squared_error(X, W, H) == pytest.approx(np.sum((X - W @ H) ** 2))
    oracle = decomposition.NMF(3, max_iter=5000, random_state=0).fit(X)
    assert np.sum((X - W @ H) ** 2) == pytest.approx(oracle.reconstruction_err_**2, rel=0.02)


@pytest.mark.parametrize("huge", [1e4, 1e10])
def test_nmf_is_not_stopped_by_a_huge_entry_or_column(huge):
    rng = np.random.default_rng(0)
    X = rng.exponential(size=(30, 2)) ** 2 @ rng.exponential(size=(2, 8)) + rng.random((30, 8))
    alone = NMF(2, tol=1e-3).fit(X).history_[-1]
    for table in (
        sparse.block_diag([X, sparse.coo_array([[huge]])]),
        np.column_stack([X, huge * rng.random(30)]),
    ):
        assert NMF(3, tol=1e-3).fit(table).history_[-1] < 1.2 * alone


def test_nmf_of_zeros_and_at_its_limit():
    assert not NMF(2).fit_transform(np.zeros((3, 3))).any()
    with pytest.warns(ConvergenceWarning, match="still improving"):
        NMF(3, max_iter=2).fit(counts())


@pytest.mark.parametrize("model", [PCA(), LSA(), NMF(tol=1e-3)])
def test_inside_scikit_learn(model):
    y = np.arange(30) % 2
    X = counts() + 5 * np.eye(12)[y]
    grid = {f"{type(model).__name__.lower()}__n_components": [1, 3]}
    search = GridSearchCV(
        make_pipeline(model, LogisticRegression()),
        grid,
        cv=[(np.arange(16, 30), np.arange(16))],
        error_score="raise",
    )
    search.fit(X, y)
    by_hand = make_pipeline(model.set_params(n_components=3), LogisticRegression())
    expected = by_hand.fit(X[16:], y[16:]).score(X[:16], y[:16])
    assert search.cv_results_["split0_test_score"][1] == expected


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: truncated_svd(np.eye(2), 3), "from 1 to 2"),
        (lambda: truncated_svd([[1, np.nan]], 1), "missing value"),
        (lambda: PCA().fit([[1, 2]]), "two rows"),
        (lambda: PCA(1).fit(np.eye(2)).inverse_transform(np.eye(2)), "1 components"),
        (lambda: LSA(1).fit([[1, -1]]), "Negative values"),
        (lambda: NMF(1).fit([[1, -1]]), "Negative values"),
        (lambda: NMF(1).fit([[1e-200, 0]]), "change its units"),
        (lambda: PCA(1).fit([[1e200], [0]]), "change its units"),
        (lambda: entropy_weights([[1, -1]]), "0 or more"),
        (lambda: fit_known_entries(np.eye(2), 1).predict([-1], [0]), "from 0 to 1"),
        (lambda: complete_matrix([[np.nan]], 1), "no known entry"),
        (lambda: complete_matrix(sparse.eye_array(2), 1), "fit_known_entries"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
