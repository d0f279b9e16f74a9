import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn.datasets import load_iris
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from coursekit import neural
from coursekit.base import ConvergenceWarning
from coursekit.datasets import load_california_housing, load_letter, simulate_shape
from coursekit.neural import NeuralNetwork, Weights, backpropagate, forward

pytestmark = pytest.mark.filterwarnings("error", "ignore::sklearn.exceptions.ConvergenceWarning")
X, y = simulate_shape("moons", n=120, noise=0.5)
THREE = y + (X[:, 0] > 1)


def test_one_unit_by_hand():
    weights = Weights([[0]], [0], [2], 0)  # h = 0, so p = ½ and tanh has slope 1
    gradient = backpropagate(weights, [[3]], [1], penalty=0.1)
    assert [part.item() for part in gradient] == pytest.approx([-3, -1, 0.2, -0.5])


@pytest.mark.parametrize(
    ("slopes", "labels", "outputs"),
    [(backpropagate, y, ()), (neural._backpropagate_softmax, THREE, (3,))],
    ids=["two", "three"],
)
def test_backpropagation_matches_finite_differences(slopes, labels, outputs):
    def unpack(flat):
        last = flat[12:].reshape(5, *outputs)
        return Weights(flat[:8].reshape(2, 4), flat[8:12], last[:4], last[4])

    flat = np.random.default_rng(0).normal(size=12 + 5 * max(outputs, default=1))
    numeric = approx_fprime(flat, lambda at: neural._loss(unpack(at), X, labels, 0.3))
    exact = np.concatenate([np.ravel(part) for part in slopes(unpack(flat), X, labels, 0.3)])
    assert exact == pytest.approx(numeric, abs=1e-6)


@pytest.mark.parametrize("labels", [y, THREE], ids=["two", "three"])
def test_it_reaches_scikit_learns_objective(labels):
    ours = NeuralNetwork(6, batch_size=120, learning_rate=0.5, max_epochs=2000, tol=1e-6)
    theirs = MLPClassifier(6, "tanh", alpha=1, solver="lbfgs", random_state=0).fit(X, labels)
    assert ours.fit(X, labels).history_[-1] == pytest.approx(theirs.loss_, abs=0.01)
    assert ours.n_iter_ == len(ours.history_)


@pytest.mark.parametrize("name", ["letter", "housing"])
def test_accuracy_agrees_with_scikit_learn(name):
    table = load_letter() if name == "letter" else load_california_housing()
    labels = table.pop("lettr") <= "M" if name == "letter" else table.pop("MedHouseVal") > 1.797
    rows = np.random.default_rng(0).permutation(len(table))[:3800]
    features, labels = StandardScaler().fit_transform(table.iloc[rows]), labels.to_numpy()[rows]
    ours, theirs = (
        model.fit(features[:800], labels[:800]).score(features[800:], labels[800:])
        for model in (
            NeuralNetwork(max_epochs=100, tol=None),
            MLPClassifier(32, "tanh", alpha=1, solver="lbfgs", max_iter=150, random_state=0),
        )
    )
    assert ours == pytest.approx(theirs, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_iris_as_it_comes(seed):
    flowers, species = load_iris(return_X_y=True)
    model = NeuralNetwork(seed=seed).fit(flowers, species)
    p = model.predict_proba(flowers)
    assert model.decision_function(flowers).shape == p.shape == (150, 3)
    assert_allclose(p.sum(axis=1), 1)
    assert np.mean(p.argmax(axis=1) == species) == model.score(flowers, species) > 0.95


@pytest.mark.parametrize(("scale", "offset"), [(1e4, 0), (1e-200, 0), (1e200, 0), (1, 1e9)])
def test_columns_far_from_standard_are_trained_as_z_scores(scale, offset):
    Z, raw = StandardScaler().fit_transform(X), X * scale + offset
    plain, moved = (NeuralNetwork(max_epochs=20, tol=None).fit(rows, y) for rows in (Z, raw))
    assert_allclose(forward(moved.weights_, raw)[1], plain.decision_function(Z), atol=1e-4)


def test_it_says_when_it_has_not_learned():
    with pytest.warns(ConvergenceWarning, match="raise max_epochs"):
        NeuralNetwork(max_epochs=5).fit(X, y)
    with pytest.warns(ConvergenceWarning, match="lower learning_rate"):
        NeuralNetwork(learning_rate=100, max_epochs=5, tol=None).fit(X, y)
    with pytest.raises(ValueError, match="diverged"):
        NeuralNetwork(learning_rate=1e200).fit(X, y)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="learning_rate must be a number above 0"):
        NeuralNetwork(learning_rate=-1).fit(X, y)
    with pytest.raises(ValueError, match="0s and 1s"):
        backpropagate(Weights([[0]], [0], [2], 0), [[3]], [-1], 0)
