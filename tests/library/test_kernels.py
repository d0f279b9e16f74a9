import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise

from coursekit import kernels


@pytest.mark.parametrize("left", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("right", [np.array, sparse.csc_array])
def test_kernels_agree_with_scikit_learn(left, right):
    rng = np.random.default_rng(0)
    filled = np.geomspace(0.005, 1, 20)  # rare columns and common ones take different routes
    A, B = (rng.normal(size=(n, 20)) * (rng.random((n, 20)) < filled) for n in (520, 40))
    for name, settings in [
        ("linear_kernel", {}),
        ("polynomial_kernel", {"degree": 2, "gamma": 0.3, "coef0": 1.5}),
        ("rbf_kernel", {"gamma": 0.2}),
    ]:
        ours = getattr(kernels, name)(left(A), right(B), **settings)
        assert type(ours) is np.ndarray
        np.testing.assert_allclose(ours, getattr(pairwise, name)(A, B, **settings), atol=1e-10)


def test_the_quadratic_kernel_is_a_dot_product_of_six_features():
    X = np.random.default_rng(0).normal(size=(5, 2))
    u, v, root = *X.T, np.sqrt(2)
    features = np.column_stack([np.ones(5), root * u, root * v, u * u, root * u * v, v * v])
    np.testing.assert_allclose(kernels.polynomial_kernel(X, degree=2), features @ features.T)


def test_three_spellings_of_the_rbf_kernel_are_one():
    a, b, squared_distance, sigma, width = [[0, 0]], [[3, 4]], 25, 6, 4
    assert kernels.rbf_kernel(a, b, 1 / sigma**2) == pytest.approx(
        np.exp(-squared_distance / sigma**2)
    )
    assert kernels.rbf_kernel(a, b, 1 / (2 * width**2)) == pytest.approx(
        np.exp(-squared_distance / (2 * width**2))
    )


@given(arrays(float, (6, 3), elements=st.floats(-10, 10)), st.floats(0.001, 10))
def test_an_rbf_matrix_is_a_valid_kernel_matrix(X, gamma):
    K = kernels.rbf_kernel(X, gamma=gamma)
    assert K.min() >= 0 and K.max() <= 1
    np.testing.assert_allclose(K.diagonal(), 1)
    assert np.linalg.eigvalsh(K).min() > -1e-9


def test_distances_keep_their_digits_far_from_the_origin():
    assert kernels.squared_distances([[1e9], [1e9 + 1]]).tolist() == [[0, 1], [1, 0]]


def test_the_percentile_rule_uses_only_distinct_pairs_from_different_classes():
    X, y = [[0], [0], [1], [2], [4]], ["a", "b", "b", "b", "b"]
    assert kernels.percentile_gammas(X, y, [0, 50, 100]).tolist() == [1, 1 / 4, 1 / 16]
    with pytest.raises(ValueError, match="All rows of X are the same"):
        kernels.percentile_gammas([[1], [1]], [0, 1])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("offset", "outlier"), [(0, 1e12), (1e9, 0), (0, 1e200)])
def test_one_far_row_or_an_offset_spoils_no_distance(form, offset, outlier):
    X = np.random.default_rng(0).normal(size=(20, 3)) + offset
    X[0] += outlier
    expected = cdist(X, X, "sqeuclidean")
    np.testing.assert_allclose(kernels.squared_distances(form(X)), expected, rtol=1e-8)
    np.testing.assert_allclose(kernels.squared_distances(X, form(X)), expected, rtol=1e-8)


def test_the_percentile_rule_with_three_classes_a_far_row_and_weights():
    X, y = np.array([[0], [1], [3], [1e9]]), np.array([0, 1, 2, 2])  # 1, 4, 9 and two of 1e18
    assert kernels.percentile_gammas(X, y, [0, 25, 50]) == pytest.approx([1, 1 / 4, 1 / 9])
    levels, copies = np.arange(0, 101, 5), [2, 1, 3, 0]
    np.testing.assert_allclose(
        kernels.percentile_gammas(X, y, levels, sample_weight=copies),
        kernels.percentile_gammas(X.repeat(copies, axis=0), y.repeat(copies), levels),
    )


def test_bad_input_is_named():
    with pytest.raises(MemoryError, match=r"100,000 × 100,000 and take 74\.5 GiB"):
        kernels.rbf_kernel(np.zeros((100_000, 1)))
    with pytest.raises(ValueError, match="A has 2 columns and B has 1"):
        kernels.linear_kernel([[1, 2]], [[1]])
    with pytest.raises(ValueError, match="gamma must be a number above 0"):
        kernels.rbf_kernel([[1]], gamma=-1)
