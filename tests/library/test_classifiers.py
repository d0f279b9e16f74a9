"""Neighbours, naive Bayes, trees, ensembles and the network."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn import ensemble, naive_bayes, neighbors, neural_network, tree
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from coursekit.base import ConvergenceWarning, NotFittedError, clone
from coursekit.datasets import load_california_housing, load_letter, simulate_shape
from coursekit.ensembles import BaggedTrees, BoostedTrees, RandomForest, vote
from coursekit.naive_bayes import GaussianNB
from coursekit.neighbors import KNearestNeighbors
from coursekit.neural import NeuralNetwork, Weights, backpropagate, network_loss
from coursekit.trees import DecisionTree, RegressionTree, best_split, grow_tree, levels

X, y = simulate_shape("moons", n=120, noise=0.5)
QUERIES, _ = simulate_shape("moons", n=200, noise=0.5, seed=1)
THREE = y + (X[:, 0] > 1)
MODELS = [
    KNearestNeighbors(),
    GaussianNB(),
    DecisionTree(3),
    BaggedTrees(3),
    RandomForest(3),
    BoostedTrees(3),
    NeuralNetwork(4, max_epochs=20, tol=None),
]


@pytest.fixture(scope="module", params=["letter", "housing"])
def real(request):
    """800 rows to train on and 3,000 to test on."""
    if request.param == "letter":
        table = load_letter()
        labels = table.pop("lettr") <= "M"
    else:
        table = load_california_housing()
        labels = table.pop("MedHouseVal") > 1.797
    rows = np.random.default_rng(0).permutation(len(table))[:3800]
    features, labels = StandardScaler().fit_transform(table.iloc[rows]), labels.to_numpy()[rows]
    return (features[:800], labels[:800]), (features[800:], labels[800:])


@pytest.mark.parametrize("model", MODELS, ids=repr)
class TestEveryClassifier:
    def test_spelling_and_column_order_do_not_matter(self, model):
        plain = clone(model).fit(X, y)
        table, words = pd.DataFrame(X, columns=["a", "b"]), np.array(["no", "yes"])
        spelled = clone(model).fit(table, words[y].tolist())
        assert np.array_equal(spelled.predict(table[["b", "a"]]), words[plain.predict(X)])
        p = plain.predict_proba(QUERIES)
        assert p.min() >= 0 and p.max() <= 1 and p.sum(axis=1) == pytest.approx(1)
        assert np.array_equal(p.argmax(axis=1), plain.predict(QUERIES))

    def test_works_in_scikit_learn(self, model):
        pipeline = make_pipeline(StandardScaler(), model)
        search = GridSearchCV(pipeline, {}, cv=2, scoring="roc_auc", error_score="raise")
        assert search.fit(X, y).best_score_ > 0.75

    def test_bad_input_is_named(self, model):
        with pytest.raises(NotFittedError):
            clone(model).predict(X)
        with pytest.raises(ValueError, match="same number of rows"):
            clone(model).fit(X, y[1:])
        with pytest.raises(ValueError, match="missing value"):
            clone(model).fit(np.where(X > 2, np.nan, X), y)


@pytest.mark.parametrize(
    "model",
    [
        KNearestNeighbors(121),
        GaussianNB(0),
        DecisionTree(0),
        DecisionTree(max_bins=1),
        RandomForest(max_features=3),
        BoostedTrees(0),
        NeuralNetwork(learning_rate=-1),
    ],
    ids=repr,
)
def test_bad_settings_are_named(model):
    with pytest.raises(ValueError, match="must be a"):
        model.fit(X, y)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (KNearestNeighbors(1), neighbors.KNeighborsClassifier(1)),
        (KNearestNeighbors(8), neighbors.KNeighborsClassifier(8)),
        (GaussianNB(), naive_bayes.GaussianNB()),
        (GaussianNB(0.5), naive_bayes.GaussianNB(var_smoothing=0.5)),
        (DecisionTree(2), tree.DecisionTreeClassifier(max_depth=2)),
    ],
    ids=repr,
)
@pytest.mark.parametrize("labels", [y, THREE], ids=["two", "three"])
def test_probabilities_match_scikit_learn(ours, theirs, labels):
    expected = theirs.fit(X, labels).predict_proba(QUERIES)
    np.testing.assert_allclose(ours.fit(X, labels).predict_proba(QUERIES), expected, atol=1e-9)


@given(st.permutations(range(4)))
def test_tied_neighbours_share_the_last_place_in_any_row_order(order):
    points, labels = np.array([[0], [1], [-1], [1]])[order], np.array([0, 0, 1, 1])[order]
    p = KNearestNeighbors(2).fit(points, labels).predict_proba([[0]])
    assert p[0] == pytest.approx([2 / 3, 1 / 3])


def test_neighbours_in_batches(monkeypatch):
    model = KNearestNeighbors().fit(X, y)
    whole = model.predict_proba(QUERIES)
    monkeypatch.setattr("coursekit.neighbors.DISTANCES_AT_ONCE", 1000)
    assert np.array_equal(model.predict_proba(QUERIES), whole)


def test_naive_bayes_by_hand_far_away_and_without_information():
    model = GaussianNB().fit([[-1], [1], [1], [3]], [0, 0, 1, 1])  # log odds = 2x − 2
    assert model.predict_proba([[2], [1e4]])[:, 1] == pytest.approx([1 / (1 + np.exp(-2)), 1])
    flat = GaussianNB().fit([[0.1]] * 3, [0, 0, 1])
    assert flat.predict_proba([[0.1]])[0] == pytest.approx([2 / 3, 1 / 3])


def test_best_split_by_hand():
    points = np.array([[1, 7], [2, 7], [3, 7], [4, 7], [5, 7], [6, 7]])
    assert best_split(points, np.eye(2)[[0, 0, 0, 1, 0, 1]]) == (0, 3.5)
    assert best_split(points[:, 1:], np.eye(2)[[0, 0, 0, 1, 0, 1]]) is None


@given(st.integers(0, 999), st.integers(1, 6))
def test_the_fast_tree_is_the_plain_tree(seed, depth):
    rng = np.random.default_rng(seed)
    points, target = rng.integers(6, size=(40, 3)).astype(float), rng.normal(size=40)
    plain = grow_tree(points, target[:, None], depth)
    fast = RegressionTree(depth).fit(points, target)
    assert fast.predict(points) == pytest.approx([plain.predict(x)[0] for x in points])


def test_weights_act_as_copies_and_match_scikit_learn():
    weights, target = np.arange(120) % 3, X[:, 0] * X[:, 1] + 1e6
    ours = RegressionTree(2).fit(X, target, weights).predict(QUERIES) - 1e6
    copies = RegressionTree(2).fit(X.repeat(weights, axis=0), target.repeat(weights))
    theirs = tree.DecisionTreeRegressor(max_depth=2).fit(X, target - 1e6, weights)
    assert ours == pytest.approx(copies.predict(QUERIES) - 1e6, abs=1e-6)
    assert ours == pytest.approx(theirs.predict(QUERIES), abs=1e-6)


def test_the_smallest_leaf_matches_scikit_learn():
    target = X[:, 0] * X[:, 1]  # numbers, because counts of classes often make two cuts tie
    theirs = tree.DecisionTreeRegressor(min_samples_leaf=15).fit(X, target)
    ours = RegressionTree(min_samples_leaf=15).fit(X, target)
    assert ours.predict(QUERIES) == pytest.approx(theirs.predict(QUERIES))


def test_a_tree_grown_in_small_batches_or_cut_short_is_the_same(monkeypatch):
    whole = DecisionTree().fit(X, y)
    cut = whole.tree_.predict(QUERIES, max_depth=3)[:, 0]
    assert np.array_equal(cut, DecisionTree(3).fit(X, y).predict_proba(QUERIES)[:, 1])
    monkeypatch.setattr(levels, "CELLS_AT_ONCE", 1)
    assert DecisionTree().fit(X, y).rules() == whole.rules()


@pytest.mark.parametrize(
    ("points", "labels", "expected"),
    [
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], [0, 1, 1, 0]),  # no first cut helps
        ([[1 + 2**-52], [1 + 2**-51]], [0, 1], [0, 1]),  # neighbouring floats
        ([[3], [3], [3]], [0, 1, 1], [1, 1, 1]),
        ([[1], [2]], ["only", "only"], ["only", "only"]),
    ],
)
def test_awkward_trees(points, labels, expected):
    assert DecisionTree().fit(points, labels).predict(points).tolist() == expected


def test_a_forest_node_draws_again_when_its_features_are_constant():
    padded = np.column_stack([np.zeros((120, 9)), y])
    forest = RandomForest(5, max_features=1).fit(padded, y)
    assert np.array_equal(forest.predict_proba(padded)[:, 1], y)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (DecisionTree(), tree.DecisionTreeClassifier(random_state=0)),
        (BaggedTrees(20), ensemble.BaggingClassifier(n_estimators=20, random_state=0)),
        (RandomForest(20), ensemble.RandomForestClassifier(20, random_state=0)),
        (
            BoostedTrees(30),
            ensemble.AdaBoostClassifier(
                tree.DecisionTreeClassifier(max_depth=3), n_estimators=30, random_state=0
            ),
        ),
        (
            NeuralNetwork(max_epochs=100, tol=None),
            neural_network.MLPClassifier(
                32, "tanh", alpha=1, solver="lbfgs", max_iter=150, random_state=0
            ),
        ),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_accuracy_agrees_with_scikit_learn(real, ours, theirs):
    train, test = real
    expected = theirs.fit(*train).score(*test)
    assert ours.fit(*train).score(*test) == pytest.approx(expected, abs=0.02)


def test_out_of_bag_rows_were_not_trained_on():
    forest = BaggedTrees(1).fit(X, y)
    left_out = ~np.isnan(forest.oob_proba_[:, 0])
    assert 0.25 < left_out.mean() < 0.5
    assert forest.score(X[~left_out], y[~left_out]) > 0.98
    assert forest.oob_score_ == forest.score(X[left_out], y[left_out]) < 0.95


def test_boosted_stumps_match_scikit_learn_round_by_round():
    ours = BoostedTrees(15, max_depth=1, max_bins=256).fit(X, y)
    theirs = ensemble.AdaBoostClassifier(n_estimators=15, random_state=0).fit(X, y)
    assert ours.history_ == pytest.approx(theirs.estimator_errors_)
    assert 2 * ours.says_ == pytest.approx(theirs.estimator_weights_)
    assert np.array_equal(ours.predict(QUERIES), theirs.predict(QUERIES))


def test_the_exponential_loss_is_the_product_of_the_rounds_factors():
    model = BoostedTrees(20, max_depth=2).fit(X, y)
    F = sum(say * vote(each, X) for say, each in zip(model.says_, model.trees_))
    bound = np.prod(2 * np.sqrt(model.history_ * (1 - model.history_)))
    assert np.mean(np.exp(-(2 * y - 1) * F)) == pytest.approx(bound)


def test_boosting_grows_the_same_trees_however_a_processor_rounds_exp_and_log(monkeypatch):
    def questions():
        model = BoostedTrees(20, max_depth=4).fit(X, y)
        return [(each.feature.tolist(), each.threshold.tolist()) for each in model.trees_]

    before, exp, log = questions(), np.exp, np.log
    monkeypatch.setattr(np, "exp", lambda x: np.nextafter(exp(x), np.inf))
    monkeypatch.setattr(np, "log", lambda x: np.nextafter(log(x), np.inf))
    assert questions() == before


def test_boosting_ends_on_a_perfect_tree_and_warns_on_a_useless_one():
    assert len(BoostedTrees().fit([[0], [1]], [0, 1]).trees_) == 1
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    with pytest.warns(ConvergenceWarning, match="no better than chance"):
        model = BoostedTrees(max_depth=1).fit(corners, [0, 1, 1, 0])
    assert (model.predict_proba(corners) == 0.5).all()


def test_backpropagation_matches_finite_differences():
    def unpack(flat):
        return Weights(flat[:6].reshape(2, 3), flat[6:9], flat[9:12], flat[12])

    flat = np.random.default_rng(0).normal(size=13)
    numeric = approx_fprime(flat, lambda at: network_loss(unpack(at), X, y, 0.3))
    exact = np.concatenate([np.ravel(part) for part in backpropagate(unpack(flat), X, y, 0.3)])
    assert exact == pytest.approx(numeric, abs=1e-6)


def test_the_network_reaches_scikit_learns_objective():
    ours = NeuralNetwork(6, batch_size=120, learning_rate=0.5, max_epochs=2000, tol=1e-6).fit(X, y)
    theirs = neural_network.MLPClassifier(6, "tanh", alpha=1, solver="lbfgs", random_state=0)
    assert ours.history_[-1] == pytest.approx(theirs.fit(X, y).loss_, abs=0.01)


def test_the_network_says_when_it_has_not_learned():
    with pytest.warns(ConvergenceWarning, match="raise max_epochs"):
        NeuralNetwork(max_epochs=5).fit(X, y)
    with pytest.warns(ConvergenceWarning, match="lower learning_rate"):
        NeuralNetwork(learning_rate=100, max_epochs=5, tol=None).fit(X, y)
    with pytest.raises(ValueError, match="diverged"):
        NeuralNetwork(learning_rate=1e200).fit(X, y)
