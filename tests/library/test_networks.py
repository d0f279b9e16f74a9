import itertools
import subprocess
import sys
import tracemalloc
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.spatial.distance import cdist

from coursekit import networks as net
from coursekit.base import ConvergenceWarning, NotFittedError
from coursekit.graphs import as_graph, cut_size, neighbor_graph
from coursekit.linear import LogisticRegression
from coursekit.metrics import roc_auc
from coursekit.model_selection import cross_val_scores, stratified_k_fold
from coursekit.multiclass import OneVsRest
from coursekit.networks.node_features import incidence_matrix

pytestmark = pytest.mark.filterwarnings("error")
seeds = st.integers(0, 10_000)
PATH = net.adjacency_matrix([(0, 1), (1, 2)], 4)  # and a lone node
KARATE = nx.karate_club_graph()
WEIGHTED = nx.to_scipy_sparse_array(KARATE)


def as_set(pairs):
    return set(map(tuple, np.asarray(pairs).tolist()))


def test_adjacency_matrix_from_a_table_of_ids():
    links = pd.DataFrame({"from": list("abbc"), "to": list("baac")})
    assert_allclose(net.adjacency_matrix(links, list("bca")).toarray()[0], [0, 0, 1])
    A = net.adjacency_matrix(links, weights=[1, 2, 3, 4])
    assert A.nnz == 2 and A[0, 1] == A[1, 0] == 6
    assert net.adjacency_matrix([], 3).nnz == 0


@pytest.mark.parametrize(
    ("links", "nodes"),
    [
        ([(9, 10), (10, 100)], ["9", "10", "100"]),
        ([("9", "10"), ("10", "100")], [9.0, 10.0, 100.0]),
        ([("9", 10), (10.0, "100")], None),
        ([("a", 10), ("10", 2.0)], ["a", 10, 2]),
        (pd.DataFrame({"x": [9, 10], "y": ["10", "100"]}, index=[7, 3]), None),
        (pd.DataFrame({"x": [9, 10], "y": [10, 100]}, dtype="Int64"), None),
        (pd.DataFrame({"x": [9, 10], "y": [10, 100]}, dtype="category"), None),
        (pd.DataFrame({"x": [2**53 + 1] * 2, "y": [2.0**53, 2.0**54]}), None),
        (np.array([(9, 10), (10, 100)], dtype=np.float16), None),
        ([("0", "1"), ("1", "2")], 3),
    ],
)
def test_ids_that_differ_only_in_type_are_one_node(links, nodes):
    assert net.adjacency_matrix(links, nodes).toarray().tolist() == [
        [0, 1, 0],
        [1, 0, 1],
        [0, 1, 0],
    ]


def test_labels_groups_and_row_numbers_that_differ_only_in_type_match():
    mixed, plain = [10, "10", 20.0, "20"], [10, 10, 20, 20]
    assert net.modularity(PATH, mixed) == net.modularity(PATH, plain)
    assert cut_size(PATH, mixed) == 1
    assert_allclose(*(net.neighbor_labels(PATH, y, range(4)) for y in (mixed, plain)))
    assert net.common_neighbors(PATH, pd.DataFrame([(0, 2.0)]).convert_dtypes()) == [1]


def test_a_huge_weight_elsewhere_hides_neither_a_cut_nor_a_direction():
    A = net.adjacency_matrix([(0, 1), (1, 2), (2, 3)], weights=[1e20, 1, 1e20])
    assert cut_size(A, [0, 0, 1, 1]) == 1
    with pytest.raises(ValueError, match="not symmetric"):
        as_graph([[0, 1e12, 0], [1e12, 0, 1], [0, 0, 0]])


@pytest.mark.parametrize("unit", [1e-200, 1e-25, 1e200])
def test_the_unit_of_the_weights_changes_nothing(unit):
    A = net.grow_network(400)
    assert_allclose(net.social_dimensions(unit * A, 3), net.social_dimensions(A, 3), atol=1e-8)
    assert unit * net.katz_limit(unit * A) == pytest.approx(net.katz_limit(A))
    assert_allclose(net.pagerank(unit * A), net.pagerank(A))
    X = np.random.default_rng(0).normal(size=(30, 2))
    assert (neighbor_graph(unit * X, 3) != neighbor_graph(X, 3)).nnz == 0


def test_importing_the_package_loads_no_learner_and_no_data():
    code = "import sys, coursekit.networks; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    ours = {name.split(".")[1] for name in loaded.split() if name.startswith("coursekit.")}
    foundations = {"base", "folds", "graphs", "kernels", "numerics", "source", "validation"}
    assert ours - foundations == {"networks"}


@given(seeds)
def test_scores_match_networkx(seed):
    G = nx.gnp_random_graph(12, 0.22, seed=seed)
    A, pairs = 3 * nx.to_numpy_array(G), list(itertools.permutations(G, 2))
    for ours, oracle in [
        (net.adamic_adar, nx.adamic_adar_index),
        (net.jaccard, nx.jaccard_coefficient),
        (net.preferential_attachment, nx.preferential_attachment),
    ]:
        assert_allclose(ours(A, pairs), [score for _, _, score in oracle(G, pairs)])
    assert_allclose(
        net.common_neighbors(A, pairs), [len(nx.common_neighbors(G, *p)) for p in pairs]
    )
    neighbors = {x: set(G[x]) for x in G}
    plain = [net.adamic_adar_of_pair(neighbors, x, y) for x, y in pairs]
    assert_allclose(net.adamic_adar(A, pairs), plain)
    lengths = nx.floyd_warshall_numpy(G)[*np.transpose(pairs)]
    assert_allclose(net.shortest_path_lengths(A, pairs), lengths)
    assert_allclose(net.nearness(A, pairs), 1 / lengths)


@pytest.mark.parametrize("largest", [5000, 0])
def test_katz_matches_networkx_by_either_route_and_in_blocks(largest, monkeypatch):
    monkeypatch.setattr("coursekit.networks.scores.LARGEST_TO_FACTORIZE", largest)
    monkeypatch.setattr("coursekit.numerics.BLOCK_SIZE", 34 * 9)
    pairs = np.indices((34, 34)).reshape(2, -1).T
    scores = net.katz(WEIGHTED, pairs, 0.03).reshape(34, 34) + np.eye(34)
    for y in (0, 20):
        source = {x: float(x == y) for x in KARATE}
        oracle = nx.katz_centrality_numpy(KARATE, 0.03, source, normalized=False, weight="weight")
        assert_allclose(scores[:, y], list(oracle.values()), atol=1e-11)


def test_katz_counts_walks_and_needs_a_small_beta():
    # One path joins the ends of a path, but 2ʲ⁻¹ walks of length 2j do.
    assert net.katz(PATH, [(0, 2), (0, 3)], 0.5) == pytest.approx([0.25 / (1 - 2 * 0.25), 0])
    assert net.truncated_katz(PATH, [(0, 2)], 1, 6) == [1 + 2 + 4]
    assert net.katz_limit(PATH) == pytest.approx(2**-0.5)
    with pytest.raises(ValueError, match="below .* 0.7071"):
        net.katz(PATH, [(0, 2)], 2**-0.5)


@pytest.mark.parametrize("score", [net.adamic_adar, net.jaccard, net.katz, net.nearness])
def test_no_pairs_and_no_links(score):
    assert score(PATH, []).shape == (0,)
    assert score(np.zeros((3, 3)), [(0, 1)]) == [0]


def test_modularity_matches_networkx():
    club = np.array([KARATE.nodes[x]["club"] for x in KARATE])
    parts = [set(np.flatnonzero(club == name)) for name in set(club)]
    assert net.modularity(WEIGHTED, club) == pytest.approx(nx.community.modularity(KARATE, parts))
    B = nx.modularity_matrix(KARATE, weight="weight")
    assert_allclose(net.modularity_matrix(WEIGHTED) @ np.eye(34), B, atol=1e-12)


def test_social_dimensions_take_the_highest_eigenvalues_not_the_largest_singular_values():
    G = nx.disjoint_union(
        nx.complete_bipartite_graph(15, 15), nx.gnm_random_graph(320, 900, seed=0)
    )
    B, Z = nx.modularity_matrix(G), net.social_dimensions(nx.to_scipy_sparse_array(G), 5)
    values = np.linalg.eigvalsh(B)[::-1]
    assert -values[-1] > values[0]
    assert_allclose(B @ Z, Z * values[:5], atol=1e-8)


@pytest.mark.parametrize("matrix", ["modularity", "adjacency", "laplacian"])
def test_social_dimensions_reveal_planted_groups(matrix):
    A, groups = net.simulate_communities(150, 3, degree=12)
    Z = net.social_dimensions(A, 3, matrix) * np.sqrt(150)
    assert (
        OneVsRest(LogisticRegression()).fit(Z[::2], groups[::2]).score(Z[1::2], groups[1::2]) > 0.95
    )


def test_a_graph_of_100_000_nodes_fits_in_memory():
    A, groups = net.simulate_communities(100_000, 2, degree=8, mixing=0.05)
    tracemalloc.start()
    side, split = net.social_dimensions(A, 1)[:, 0] > 0, net.split_links(A, 0.001)
    scores = net.adamic_adar(split.visible, split.pairs), net.katz(A, split.hidden[:3])
    hits = net.hit_chances(partial(net.adamic_adar, split.visible), split.visible, split.hidden[:2])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(hits) == 2 and peak < 200e6  # the dense modularity matrix would take 80 GB
    assert abs(np.corrcoef(side, groups)[0, 1]) > 0.95 and scores[1].min() >= 0.005


def test_edge_matrix_has_a_row_per_link_and_a_column_per_node():
    E = incidence_matrix(WEIGHTED)
    assert E.shape == (78, 34) and set(E.sum(axis=1)) == {2}
    assert E.sum(axis=0).tolist() == [degree for _, degree in KARATE.degree]


def test_edge_clusters_let_a_node_belong_to_two_groups():
    A = net.adjacency_matrix([(0, 1), (0, 2), (0, 3), (0, 4), (5, 4), (5, 6), (5, 7), (5, 8)], 10)
    Z = net.edge_cluster_dimensions(A, 2)
    assert sparse.issparse(Z) and Z.sum(axis=1).tolist() == [1, 1, 1, 1, 2, 1, 1, 1, 1, 0]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("how", "oracle"),
    {
        "sum": np.sum,
        "mean": np.mean,
        "count": np.count_nonzero,
        "any": np.any,
        "min": np.min,
        "max": np.max,
        "mode": lambda rows, axis: stats.mode(rows, axis).mode,
    }.items(),
)
def test_aggregates_match_a_loop(form, how, oracle):
    X = np.random.default_rng(0).integers(-2, 3, (35, 3))
    result = net.aggregate_neighbors(
        sparse.block_diag([WEIGHTED, sparse.eye_array(1)]), form(X), how
    )
    assert sparse.issparse(result) == sparse.issparse(form(X))
    expected = [oracle(X[list(KARATE[x])], axis=0) for x in KARATE] + [np.zeros(3)]
    assert_allclose(sparse.csr_array(result).toarray(), expected, atol=1e-12)


def test_neighbor_labels_read_only_the_known_labels():
    shares = net.neighbor_labels(PATH, ["b", None, "a", "secret"], known=[0, 2])
    assert shares.tolist() == [[0, 0], [0.5, 0.5], [0, 0], [0, 0]]


def test_pagerank_matches_networkx():
    G = nx.disjoint_union(KARATE, nx.empty_graph(2))
    oracle = nx.pagerank(G, tol=1e-13, max_iter=500)
    assert_allclose(net.pagerank(nx.to_numpy_array(G)), list(oracle.values()), atol=1e-10)
    with pytest.warns(ConvergenceWarning):
        net.pagerank(PATH, max_iter=2)


def test_cascades_and_influencers():
    assert net.cascade_sizes(PATH, [0], 0.5, 600).mean() == pytest.approx(1.75, abs=0.1)
    # Each of the two highest degrees reaches the same clique; the pair is better served apart.
    A = net.adjacency_matrix([*itertools.combinations(range(4), 2), (4, 5)])
    assert net.choose_influencers(A, 3, p=1, n_runs=2).tolist() == [0, 4, 1]
    assert net.cascade_sizes(A, [0, 1], 1, 2).tolist() == [4, 4]


def test_preferential_attachment_gives_the_known_degree_distribution():
    degrees = net.grow_network(10_000, 2).sum(axis=1)
    assert degrees.sum() == 2 * (3 + 2 * 9997)
    for d in (2, 3, 4, 8):  # P(d) = 2m(m + 1) / d(d + 1)(d + 2)
        assert np.mean(degrees == d) == pytest.approx(12 / (d * (d + 1) * (d + 2)), abs=0.015)
    assert net.grow_network(10_000, 2, preference=0).sum(axis=1).max() < degrees.max() / 3


@given(seeds)
def test_sampling_every_non_link_gives_the_complement(seed):
    G = nx.gnp_random_graph(7, 0.6, seed=seed)
    drawn = net.sample_non_links(nx.to_numpy_array(G), 100, seed=seed)
    assert sorted(map(tuple, drawn.tolist())) == sorted(nx.complement(G).edges)


def test_folds_hide_each_link_once_in_both_directions():
    folds = net.link_folds(WEIGHTED, 4, absent_each=2)
    links = as_set(net.link_list(WEIGHTED))
    assert sorted(link for fold in folds for link in as_set(fold.hidden)) == sorted(links)
    for fold in folds:
        assert as_set(net.link_list(fold.visible)) == links - as_set(fold.hidden)
        assert (fold.visible != fold.visible.T).nnz == 0 and not as_set(fold.absent) & links


def test_no_feature_is_computed_from_a_held_out_link(monkeypatch):
    A = net.simulate_communities(150)[0]
    split, seen = net.split_links(A), []

    def spy(graph, pairs):
        seen.append(graph)
        assert not graph[*pairs.T].any()  # in training too, no example is a link of its own graph
        return net.adamic_adar(graph, pairs)

    def dimensions(graph, k, seed):
        seen.append(graph)
        return net.social_dimensions(graph, k, seed=seed)

    monkeypatch.setattr("coursekit.networks.supervised.social_dimensions", dimensions)
    model = net.LinkPredictor(scores=[spy], n_dimensions=2).fit(split.visible)
    model.decision_function(split.pairs)
    assert len(seen) == 3 and not any(graph[*split.hidden.T].any() for graph in seen)


def test_links_placed_at_random_cannot_be_predicted_without_a_leak():
    A = nx.to_scipy_sparse_array(nx.gnm_random_graph(400, 2000, seed=0))
    split = net.split_links(A, 0.2, absent_each=2)
    model = net.LinkPredictor(LogisticRegression(), n_dimensions=10).fit(split.visible)
    assert roc_auc(split.y, model.decision_function(split.pairs)) == pytest.approx(0.5, abs=0.05)
    assert roc_auc(split.y, net.nearness(A, split.pairs)) == 1


def test_products_can_rank_partners_and_concatenation_cannot():
    split = net.split_links(net.simulate_communities(200, 4, degree=12)[0])
    aucs = {}
    for combine in ("product", "sum", "concatenation"):
        model = net.LinkPredictor(
            LogisticRegression(), scores=(), n_dimensions=3, combine=combine
        ).fit(split.visible)
        aucs[combine] = roc_auc(split.y, model.decision_function(split.pairs))
        a, b, c, d = model.decision_function([(0, 1), (0, 199), (198, 1), (198, 199)])
        assert (a - b == pytest.approx(c - d)) == (combine != "product")
    assert aucs["product"] > 0.75 and max(aucs["sum"], aucs["concatenation"]) < 0.6


def test_hit_chances_settle_ties_by_lot_and_skip_known_links():
    A, merit = net.adjacency_matrix([(0, 1)], 6), np.array([9, 9, 5, 3, 3, 3])
    chances = net.hit_chances(lambda pairs: merit[pairs[:, 1]], A, [(0, 2), (0, 4)], top=2)
    # Node 0 is among the top two for both partners; they are among its own with chances 1 and ⅓.
    assert chances == pytest.approx([(1 + 1) / 2, (1 / 3 + 1) / 2])


def test_hit_chances_ignore_the_order_of_the_ends_and_rounding():
    A, merit = np.zeros((4, 4)), np.array([0, 0.1 + 0.2, 0.3, 0.3])
    for link in [(0, 1), (1, 0), (0, 2)]:
        chances = net.hit_chances(lambda pairs: merit[pairs[:, 1]], A, [link], top=1)
        assert chances == pytest.approx([(1 / 3 + 0) / 2])


def test_hit_chances_take_scores_with_a_huge_offset_or_none_at_all():
    A, merit = np.zeros((4, 4)), np.array([3, 2, 1, -np.inf])
    for offset in (0, 1e13):
        chances = net.hit_chances(
            lambda p, c=offset: merit[p[:, 1]] + c, A, [(0, 1), (0, 3)], top=1
        )
        assert chances.tolist() == [1, 0.5]


def test_a_link_predictor_whose_fit_failed_has_not_learned():
    model = net.LinkPredictor(LogisticRegression()).fit(WEIGHTED)
    with pytest.raises(ValueError, match="Every pair"):
        model.fit(np.ones((9, 9)))
    with pytest.raises(NotFittedError):
        model.decision_function([(0, 1)])


@pytest.mark.parametrize("top", [1, 5])
def test_hit_chances_match_a_ranking_of_networkxs_scores(top, monkeypatch):
    monkeypatch.setattr("coursekit.numerics.BLOCK_SIZE", 34 * 4 * 5)
    split = net.split_links(WEIGHTED, 0.2)
    G = nx.from_scipy_sparse_array(split.visible)

    def chance(x, y):
        rivals = nx.adamic_adar_index(G, [(x, z) for z in nx.non_neighbors(G, x)])
        scores = {z: round(score, 9) for _, z, score in rivals}
        ranking = np.sort(list(scores.values()))[::-1]
        return np.mean(np.flatnonzero(ranking == scores[y]) < top)  # over the places y may draw

    score = partial(net.adamic_adar, split.visible)
    expected = [(chance(x, y) + chance(y, x)) / 2 for x, y in split.hidden.tolist()]
    assert_allclose(net.hit_chances(score, split.visible, split.hidden, top), expected)
    assert net.hit_chances(score, split.visible, []).shape == (0,)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_cosines_of_a_few_pairs_and_of_whole_rows(form):
    X = np.random.default_rng(0).integers(-1, 3, (9, 4))
    every, expected = np.indices((9, 9)).reshape(2, -1).T, 1 - cdist(X, X, "cosine").ravel()
    for chosen in (slice(None), slice(None, None, 7)):
        assert_allclose(net.cosines(form(X), every[chosen]), expected[chosen], atol=1e-12)


def test_social_dimensions_find_every_copy_of_a_repeated_eigenvalue():
    A = sparse.block_diag([net.grow_network(400), *[1 - np.eye(7)] * 8], format="csr")
    B, Z = net.modularity_matrix(A) @ np.eye(A.shape[0]), net.social_dimensions(A, 12)
    assert pytest.approx(np.diag(np.linalg.eigvalsh(B)[::-1][:12]), abs=1e-7) == Z.T @ B @ Z


def test_cora_reaches_the_reference_accuracies():
    A, words, topics = net.cora_network()
    assert A.nnz == 2 * 5278 and words.shape == (2708, 1433)
    Z, folds = net.social_dimensions(A, 100) * np.sqrt(2708), stratified_k_fold(topics)
    # The references are scikit-learn's accuracies with the same features and C.
    for X, reference in [(words, 0.764), (Z, 0.740), (sparse.hstack([words, Z]).tocsr(), 0.839)]:
        scores = cross_val_scores(OneVsRest(LogisticRegression(tol=1e-3)), X, topics, folds)
        assert np.mean(scores) == pytest.approx(reference, abs=0.015)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: net.adjacency_matrix([("a", "z")], ["a"]), "'z', not in nodes"),
        (lambda: net.adjacency_matrix([(0, np.nan)]), "missing id"),
        (lambda: net.adamic_adar(PATH, [(0, 4)]), "from 0 to 3"),
        (lambda: net.adamic_adar(PATH, [(0, -1)]), "from 0 to 3"),
        (lambda: net.adamic_adar(PATH, (0, 1)), "two columns"),
        (lambda: net.modularity(np.zeros((2, 2)), [0, 1]), "no links"),
        (lambda: net.split_links(PATH), "none or all"),
        (lambda: net.adjacency_matrix(np.array([("a", 1)], object)), "mixes text and numbers"),
        (lambda: net.neighbor_labels(PATH, [0, 1, 0, 1], [7]), "row numbers"),
        (lambda: net.neighbor_labels(PATH, [0, 1, 0, 1], [-1]), "row numbers"),
        (lambda: net.neighbor_labels(PATH, [0.1, 0.2, 0.3, 0.4], [0, 1]), "continuous"),
        (lambda: net.neighbor_labels(PATH, ["a", np.nan, "b", "a"], [0, 1]), "missing label"),
        (lambda: net.adjacency_matrix([(10, 20)], [10, "10", 20]), "none twice"),
        (lambda: net.adamic_adar(PATH, [(0, 1.5)]), "whole numbers"),
        (lambda: net.hit_chances(len, PATH, [(0, 1)]), "must not be in the visible graph"),
        (lambda: net.LinkPredictor(scores=()).fit(PATH), "nothing to learn"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
