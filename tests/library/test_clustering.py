import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import linalg, sparse
from sklearn import cluster, metrics, neighbors
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from coursekit.base import ConvergenceWarning
from coursekit.clustering import (
    KMeans,
    SpectralClustering,
    cut_size,
    laplacian,
    lloyd,
    neighbor_graph,
    normalized_mutual_information,
    smooth_labels,
    spectral_embedding,
)
from coursekit.datasets import simulate_shape
from coursekit.graphs import top_eigenvectors

pytestmark = pytest.mark.filterwarnings("error")
seeds = st.integers(0, 10_000)
forms = pytest.mark.parametrize("form", [np.array, sparse.csr_array])
PATH_AND_LONE_NODE = np.array([[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]])


def weighted_graph(seed, n=12):
    upper = np.triu(np.random.default_rng(seed).random((n, n)), 1)
    return upper + upper.T


@forms
@given(seed=seeds)
def test_lloyd_follows_scikit_learn_from_the_same_start(form, seed):
    X = np.random.default_rng(seed).normal(size=(60, 3))
    ours, oracle = lloyd(form(X), X[:3]), cluster.KMeans(3, init=X[:3], n_init=1, tol=0).fit(X)
    assert_allclose(ours.centres, oracle.cluster_centers_, atol=1e-10)
    assert ours.history[-1] == pytest.approx(oracle.inertia_)
    assert ours.converged and np.diff(ours.history).max() <= 1e-10


@pytest.mark.parametrize("offset", [0, 1e9])
def test_kmeans_by_hand(offset):
    X = np.array([[0.0], [2], [9], [11]]) + offset
    model = KMeans(2).fit(X)
    assert sorted(model.cluster_centers_.ravel() - offset) == [1, 10]
    assert sorted(model.transform([[4 + offset]])[0]) == pytest.approx([3, 6])
    assert np.array_equal(model.predict(X), model.labels_) and model.score(X) == pytest.approx(-4)


def test_lloyd_by_hand_with_narrow_numbers_and_an_empty_cluster():
    run = lloyd(np.uint8([[0], [20], [90], [110]]), np.uint8([[0], [20], [255]]))
    assert run.centres.ravel().tolist() == [10, 100, 255] and run.labels.tolist() == [0, 0, 1, 1]
    assert_allclose(run.history, [70**2 + 90**2, 20**2 + (50 / 3) ** 2 + (110 / 3) ** 2, 400])


@forms
def test_a_far_row_spoils_no_other_cluster(form):
    assert KMeans(3).fit(form([[0.0], [2], [9], [11], [1e12]])).inertia_ == pytest.approx(4)


@forms
def test_cosine_kmeans_ignores_length(form):
    model = KMeans(2, metric="cosine").fit(form([[1.0, 0], [90, 9], [0, 1], [9, 90]]))
    assert normalized_mutual_information([0, 0, 1, 1], model.labels_) == pytest.approx(1)
    assert_allclose(np.linalg.norm(model.cluster_centers_, axis=1), 1)
    assert np.isfinite(model.transform(form([[0.0, 0]]))).all()


def test_sparse_rows_and_graphs_stay_sparse():
    n = 10_000  # a dense n × n matrix takes 800 MB
    X = sparse.random_array((n, n), density=8e-4, rng=0, format="csr")
    tracemalloc.start()
    labels = KMeans(2, metric="cosine", restarts=1).fit_predict(X)
    L, f = laplacian(X + X.T, "normalized"), smooth_labels(X + X.T, labels)
    F = spectral_embedding(X + X.T, 2)[1]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sparse.issparse(L) and f.shape == (n,) and F.shape == (n, 2) and peak < 40e6


def test_kmeans_warnings():
    with pytest.warns(ConvergenceWarning, match="only 1 of 2"):
        KMeans(2).fit(np.ones((4, 2)))
    with pytest.warns(ConvergenceWarning, match="still moving"):
        KMeans(5, max_iter=1).fit(np.random.default_rng(0).normal(size=(300, 4)))


def test_inside_scikit_learn():
    X, y = simulate_shape("blobs", n=60, noise=0.1)
    pipeline = make_pipeline(StandardScaler(), KMeans(restarts=2))
    grid = {"kmeans__n_clusters": [2, 5]}
    search = GridSearchCV(pipeline, grid, scoring="adjusted_rand_score", cv=2, error_score="raise")
    assert search.fit(X, y).best_params_ == {"kmeans__n_clusters": 2}
    found = make_pipeline(StandardScaler(), SpectralClustering()).fit_predict(X)
    assert metrics.adjusted_rand_score(y, found) == 1


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("abc")), min_size=1, max_size=10))
def test_nmi_matches_scikit_learn(rows):
    groups, clusters = zip(*rows * 3)
    expected = metrics.normalized_mutual_info_score(groups, clusters)
    assert normalized_mutual_information(groups, clusters) == pytest.approx(expected, abs=1e-10)


def test_labels_that_differ_only_in_type_name_one_group():
    assert normalized_mutual_information([1, "1", 2.0, "2", "x"], list("aabbc")) == pytest.approx(1)


@forms
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_neighbor_graph_matches_scikit_learn(form, metric, monkeypatch):
    monkeypatch.setattr("coursekit.numerics.BLOCK_SIZE", 300)
    X = np.random.default_rng(0).normal(size=(40, 3))
    chosen = neighbors.kneighbors_graph(X, 4, metric=metric).toarray()
    assert_allclose(
        neighbor_graph(form(X), 4, metric=metric).toarray(), np.maximum(chosen, chosen.T)
    )


def test_isolated_node():
    L = laplacian(PATH_AND_LONE_NODE, "normalized").toarray()
    assert_allclose(np.linalg.eigvalsh(L), [0, 0, 1, 2], atol=1e-12)
    assert_allclose(spectral_embedding(PATH_AND_LONE_NODE, 4)[0], [0, 0, 1, 2], atol=1e-12)


@given(seeds)
def test_laplacians_and_cuts_match_networkx(seed):
    W = weighted_graph(seed)
    G, side, L = nx.from_numpy_array(W), np.arange(12) < 5, laplacian(W).toarray()
    assert_allclose(L, nx.laplacian_matrix(G).toarray())
    assert_allclose(
        laplacian(W, "normalized").toarray(), nx.normalized_laplacian_matrix(G).toarray()
    )
    assert_allclose(laplacian(W, "random_walk").toarray(), np.eye(12) - W / W.sum(axis=1)[:, None])
    assert cut_size(W, side) == pytest.approx(nx.cut_size(G, range(5), weight="weight"))
    assert cut_size(W, side) == pytest.approx(side @ L @ side)
    expected = nx.normalized_cut_size(G, range(5), weight="weight")
    assert cut_size(W, side, normalized=True) == pytest.approx(expected)
    assert spectral_embedding(W, 2)[0][1] <= expected  # the relaxation is a lower bound


def test_embedding_solves_the_generalised_eigenproblem_on_a_graph_in_pieces():
    rng = np.random.default_rng(0)
    W = sparse.block_diag([neighbor_graph(rng.random((n, 2)), 6) for n in (200, 90, 60, 50)])
    values, F = spectral_embedding(W, 8)
    L, D = laplacian(W).toarray(), np.diag(np.ravel(W.sum(axis=1)))
    assert_allclose(values, linalg.eigvalsh(L, D)[:8], atol=1e-9)
    assert_allclose(L @ F, D @ F * values, atol=1e-8)
    assert_allclose(F.T @ D @ F, np.eye(8), atol=1e-8)


@pytest.mark.parametrize("k", [3, 12])
@pytest.mark.parametrize(
    "G",
    [nx.star_graph(310), nx.complete_bipartite_graph(150, 170), nx.grid_2d_graph(18, 18)],
    ids=["star", "two sides", "grid"],
)
def test_top_eigenvectors_with_zero_and_repeated_eigenvalues(G, k):
    M = nx.modularity_matrix(G)
    values, vectors = top_eigenvectors(M, k)
    assert_allclose(values, np.linalg.eigvalsh(M)[::-1][:k], atol=1e-7)
    assert_allclose(M @ vectors, vectors * values, atol=1e-7)
    assert_allclose(vectors.T @ vectors, np.eye(k), atol=1e-7)


def test_spectral_clustering_separates_rings_and_agrees_with_scikit_learn():
    X, y = simulate_shape("rings", n=200, noise=0.1)
    assert normalized_mutual_information(y, SpectralClustering().fit_predict(X)) > 0.99
    assert normalized_mutual_information(y, KMeans(2).fit_predict(X)) < 0.2
    W = nx.to_numpy_array(nx.planted_partition_graph(3, 30, 0.4, 0.03, seed=0))
    oracle = cluster.SpectralClustering(3, affinity="precomputed", random_state=0).fit_predict(W)
    ours = SpectralClustering(3, metric="precomputed").fit_predict(W)
    assert metrics.adjusted_rand_score(oracle, ours) == 1


def test_a_graph_in_too_many_pieces_is_reported():
    with pytest.warns(UserWarning, match="3 pieces"):
        SpectralClustering(2, n_neighbors=1).fit([[0], [1], [10], [11], [20], [21]])


@given(seeds, st.floats(0.01, 100))
def test_smoothing_is_a_linear_system_that_minimises_the_objective(seed, strength):
    W, rng = weighted_graph(seed), np.random.default_rng(seed)
    z = rng.random(12)
    f = smooth_labels(W, z, strength)
    assert_allclose((np.eye(12) + 2 * strength * laplacian(W)) @ f, z, atol=1e-8)

    def objective(f):
        return np.sum((f - z) ** 2) + strength * np.sum(W * np.subtract.outer(f, f) ** 2)

    step = rng.normal(0, 1e-3, 12)
    assert objective(f) < min(objective(f + step), objective(f - step))


def test_smoothing_fills_in_nodes_without_trust():
    f = smooth_labels(PATH_AND_LONE_NODE, [1, 99, 0, 99], 0.5, trust=[1, 0, 1, 0])
    assert_allclose(f, [0.75, 0.5, 0.25, 0.5])
    assert_allclose(smooth_labels(PATH_AND_LONE_NODE, np.eye(4), 0), np.eye(4), atol=1e-12)


@pytest.mark.parametrize("unknown", [np.nan, 1e300])
def test_the_label_of_a_node_without_trust_has_no_effect(unknown):
    f = smooth_labels(PATH_AND_LONE_NODE, [1, unknown, 0, unknown], 0.5, trust=[1, 0, 1, 0])
    assert_allclose(f, [0.75, 0.5, 0.25, 0.5])


def test_a_huge_trust_label_or_strength_spoils_no_other_node():
    rng = np.random.default_rng(0)
    W, z, c = neighbor_graph(rng.random((40, 3)), 4), rng.random(40), np.r_[1e15, np.ones(39)]
    expected = np.linalg.solve((np.diag(c) + 2 * laplacian(W)) / c[:, None], z)
    assert_allclose(smooth_labels(W, z, 1, c), expected)
    beside = smooth_labels(sparse.block_diag([W, W]), np.r_[z, 1e15 * z])
    assert_allclose(beside[:40], smooth_labels(W, z))
    assert_allclose(smooth_labels(W, z, 1e18), z.mean())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: KMeans(3).fit(np.eye(2)), "from 1 to 2"),
        (lambda: KMeans(1, metric="city").fit(np.eye(2)), "metric"),
        (lambda: KMeans(1).fit(np.eye(2) * 1e-200), "change its units"),
        (lambda: normalized_mutual_information([0.1, 0.7, 0.4], [0, 1, 1]), "looks continuous"),
        (lambda: normalized_mutual_information([1, " "], [0, 1]), "missing labels"),
        (lambda: smooth_labels(np.ones((2, 2)), [1, np.nan]), "a trust of 0"),
        (lambda: laplacian(np.ones((2, 3))), "a row and a column per node"),
        (lambda: laplacian([[0, 1], [0, 0]]), "not symmetric"),
        (lambda: laplacian([[0, -1], [-1, 0]]), "negative"),
        (lambda: smooth_labels(np.ones((2, 2)), [1, 0, 1]), "same number of rows"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
