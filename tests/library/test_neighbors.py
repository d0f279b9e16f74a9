import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from coursekit.datasets import simulate_shape
from coursekit.neighbors import KNearestNeighbors, neighbor_shares

pytestmark = pytest.mark.filterwarnings("error")
X, y = simulate_shape("moons", n=300, noise=0.5)
QUERIES, _ = simulate_shape("moons", n=200, noise=0.5, seed=1)
THREE = y + (X[:, 0] > 1)


def shares(points, labels, queries, k):
    return KNearestNeighbors(k).fit(points, labels).predict_proba(queries)


def test_by_hand():
    points, labels = [[1], [2], [4], [7], [8]], [0, 0, 1, 1, 1]
    for function in (shares, neighbor_shares):
        assert function(points, labels, [[3.2]], 1).tolist() == [[0, 1]]
        assert_allclose(function(points, labels, [[3.2]], 3), [[2 / 3, 1 / 3]])


@pytest.mark.parametrize("k", [1, 8, 100, 300])
@pytest.mark.parametrize("labels", [y, THREE], ids=["two", "three"])
def test_the_fast_search_the_plain_one_and_scikit_learn_agree(labels, k):
    expected = KNeighborsClassifier(k).fit(X, labels).predict_proba(QUERIES)
    assert_allclose(shares(X, labels, QUERIES, k), expected)
    assert_allclose(neighbor_shares(X, labels, QUERIES, k), expected)


def test_shared_places_are_the_plain_shares_averaged_over_every_order_of_the_rows():
    points, labels = np.array([[0], [1], [-1], [1]]), np.array([0, 0, 1, 1])
    orders = [list(order) for order in itertools.permutations(range(4))]
    plain = [neighbor_shares(points[order], labels[order], [[0]], 2) for order in orders]
    assert_allclose(np.mean(plain, axis=0), [[2 / 3, 1 / 3]])
    for order in orders:
        assert_allclose(shares(points[order], labels[order], [[0]], 2), [[2 / 3, 1 / 3]])


@given(
    st.integers(0, 999),
    st.integers(1, 12),
    st.sampled_from([1, 3, 40]),
    st.sampled_from([0.0, 1e2, 1e4, 1e9]),
    st.sampled_from([0, 1e12, 1e40]),
)
def test_the_shortlist_loses_no_neighbour_and_no_tie(seed, k, d, gulf, outlier):
    rng = np.random.default_rng(seed)
    points = rng.integers(30 // d + 2, size=(431, d)) + gulf * rng.integers(2, size=(431, 1))
    points[0] += outlier
    points, queries, labels = points[:401], points[401:], np.arange(401) % 3
    distances = cdist(queries, points, "sqeuclidean")
    radius = np.sort(distances)[:, k - 1, None]
    inside, edge = distances < radius, distances == radius
    votes = inside + edge * ((k - inside.sum(axis=1)) / edge.sum(axis=1))[:, None]
    assert_allclose(shares(points, labels, queries, k), votes @ np.eye(3)[labels] / k)


@pytest.mark.parametrize("function", [shares, neighbor_shares])
@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_do_not_matter(function, scale, offset):
    moved = function(X * scale + offset, y, QUERIES * scale + offset, 5)
    assert_allclose(moved, shares(X, y, QUERIES, 5))


@pytest.mark.parametrize("function", [shares, neighbor_shares])
@pytest.mark.parametrize("kind", [np.uint8, np.int8, np.float16])
def test_the_width_of_the_numbers_does_not_matter(function, kind):
    points, labels = np.array([[0], [16], [120]], kind), np.array([0, 1, 2], kind)
    assert function(points, labels, np.array([[15]], kind), np.int8(1)).tolist() == [[0, 1, 0]]


def test_batches_change_nothing(monkeypatch):
    whole = shares(X, y, QUERIES, 5)
    monkeypatch.setattr("coursekit.neighbors.DISTANCES_AT_ONCE", 1000)
    assert np.array_equal(shares(X, y, QUERIES, 5), whole)


def test_a_tied_vote_goes_to_the_first_class():
    assert KNearestNeighbors(2).fit([[0], [1]], ["b", "a"]).predict([[0]]) == ["a"]


def test_bad_input_is_named():
    for function in (shares, neighbor_shares):
        with pytest.raises(ValueError, match="k must be a whole number from 1 to 300"):
            function(X, y, QUERIES, 301)
        with pytest.raises(ValueError, match="missing value"):
            function(X, y, [[0, np.nan]], 3)
    with pytest.raises(ValueError, match="labels must be 0, 1, 2"):
        neighbor_shares(X, 2 * y - 1, QUERIES, 3)
    with pytest.raises(ValueError, match="queries has 1"):
        neighbor_shares(X, y, [[0]], 3)
