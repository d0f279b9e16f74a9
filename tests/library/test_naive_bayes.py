import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import naive_bayes
from sklearn.datasets import load_breast_cancer

from coursekit.datasets import simulate_shape
from coursekit.naive_bayes import GaussianNB, gaussian_posterior

pytestmark = pytest.mark.filterwarnings("error")
X, y = simulate_shape("moons", n=120, noise=0.5)
QUERIES, _ = simulate_shape("moons", n=200, noise=0.5, seed=1)
THREE = y + (X[:, 0] > 1)
PLAIN = GaussianNB().fit(X, y).predict_proba(QUERIES)


def test_by_hand_far_away_and_without_information():
    model = GaussianNB().fit([[-1], [1], [1], [3]], [0, 0, 1, 1])  # log odds = 2x − 2
    assert model.predict_proba([[2], [1e4]])[:, 1] == pytest.approx([1 / (1 + np.exp(-2)), 1])
    flat = GaussianNB().fit([[0.1]] * 3, [0, 0, 1])
    assert flat.predict_proba([[0.1]])[0] == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("smoothing", [1e-9, 0.5])
@pytest.mark.parametrize("labels", [y, THREE], ids=["two", "three"])
def test_probabilities_match_scikit_learn(smoothing, labels):
    theirs = naive_bayes.GaussianNB(var_smoothing=smoothing).fit(X, labels)
    ours = GaussianNB(smoothing).fit(X, labels)
    assert_allclose(ours.predict_proba(QUERIES), theirs.predict_proba(QUERIES), atol=1e-9)


def test_raw_columns_of_ordinary_sizes_match_scikit_learn_too():
    raw, labels = load_breast_cancer(return_X_y=True)
    theirs = naive_bayes.GaussianNB().fit(raw, labels).predict_proba(raw)
    assert_allclose(GaussianNB().fit(raw, labels).predict_proba(raw), theirs, atol=1e-9)


@pytest.mark.parametrize(("scale", "offset"), [([1e12, 1], 0), ([1, 1e-12], 0), (1, 1e9)])
def test_the_units_of_one_column_do_not_drown_another(scale, offset):
    model = GaussianNB().fit(X * scale + offset, y)
    assert_allclose(model.predict_proba(QUERIES * scale + offset), PLAIN, atol=1e-6)


def test_a_column_that_never_varied_has_no_say():
    model = GaussianNB().fit(np.column_stack([X, [0.1] * 120]), y)
    assert_allclose(model.predict_proba(np.column_stack([QUERIES, [1e6] * 200])), PLAIN)


def test_the_width_of_the_numbers_does_not_matter():
    given = [[100]], [1, 1], [[0], [127]], [[100], [120]]
    narrow = gaussian_posterior(*(np.array(part, np.uint8) for part in given))
    assert_allclose(narrow, gaussian_posterior(*given))


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="var_smoothing must be a number above 0"):
        GaussianNB(0).fit(X, y)
    for scale in (1e-200, 1e200):
        with pytest.raises(ValueError, match="too large or too small to square"):
            GaussianNB().fit(X * scale, y)
    with pytest.raises(ValueError, match="overflows"):
        GaussianNB().fit(X, y).predict([[1e200, 0]])
    with pytest.raises(ValueError, match="classes × features"):
        gaussian_posterior([[0, 1]], [0.5, 0.5], [[0], [1]], [[1], [1]])
    with pytest.raises(ValueError, match="variance must be above 0"):
        gaussian_posterior([[0]], [0.5, 0.5], [[0], [1]], [[1], [0]])
