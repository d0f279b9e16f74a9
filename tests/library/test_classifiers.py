"""Trees and ensembles."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble, tree
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from coursekit.base import ConvergenceWarning, NotFittedError, clone
from coursekit.datasets import load_california_housing, load_letter, simulate_shape
from coursekit.ensembles import (
    BaggedTrees,
    BoostedTrees,
    GradientBoosting,
    RandomForest,
    adaboost,
    bag,
    gradient_boost,
    vote,
)
from coursekit.numerics import sigmoid
from coursekit.trees import (
    LEAF,
    DecisionTree,
    RegressionTree,
    best_split,
    cuts,
    grow_tree,
    levels,
    squared_error,
)
from coursekit.trees.draws import child_keys, draw_features, random_numbers
from coursekit.trees.levels import Grower

X, y = simulate_shape("moons", n=120, noise=0.5)
QUERIES, _ = simulate_shape("moons", n=200, noise=0.5, seed=1)
THREE = y + (X[:, 0] > 1)
MODELS = [
    DecisionTree(3),
    BaggedTrees(3),
    RandomForest(3),
    BoostedTrees(3),
    GradientBoosting(3, min_samples_leaf=5),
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
        with pytest.raises(ValueError, match="looks continuous"):
            clone(model).fit(X, X[:, 0])

    def test_units_and_narrow_types_do_not_matter(self, model):
        whole = (30 * X).astype(np.int8)
        expected = clone(model).fit(whole.astype(float), THREE).predict_proba(whole)
        narrow = {
            key: np.int8(v) for key, v in model.get_params().items() if type(v) is int and v < 128
        }
        for points in whole, whole * 2.0**-1000, whole * 2.0**1000, whole + 1e15:
            fitted = clone(model).set_params(**narrow).fit(points, THREE.astype(np.uint8))
            assert fitted.predict_proba(points) == pytest.approx(expected)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTree(0),
        DecisionTree(max_bins=1),
        RandomForest(max_features=3),
        BoostedTrees(0),
        GradientBoosting(learning_rate=-1),
    ],
    ids=repr,
)
def test_bad_settings_are_named(model):
    with pytest.raises(ValueError, match="must be a"):
        model.fit(X, y)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (
            GradientBoosting(10, max_depth=2, min_samples_leaf=10),
            ensemble.HistGradientBoostingClassifier(max_iter=10, max_depth=2, min_samples_leaf=10),
        ),
        (DecisionTree(2), tree.DecisionTreeClassifier(max_depth=2)),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.parametrize("labels", [y, THREE], ids=["two", "three"])
def test_probabilities_match_scikit_learn(ours, theirs, labels):
    # Of the training rows, since thresholds may stand anywhere in the gaps between those
    expected = theirs.fit(X, labels).predict_proba(X)
    np.testing.assert_allclose(ours.fit(X, labels).predict_proba(X), expected, atol=1e-6)


def test_thresholds_match_scikit_learn():
    expected = tree.DecisionTreeClassifier(max_depth=2).fit(X, THREE).predict_proba(QUERIES)
    np.testing.assert_allclose(DecisionTree(2).fit(X, THREE).predict_proba(QUERIES), expected)


def test_best_split_by_hand():
    points = np.array([[1, 7], [2, 7], [3, 7], [4, 7], [5, 7], [6, 7]])
    assert best_split(points, np.eye(2)[[0, 0, 0, 1, 0, 1]]) == (0, 3.5)
    assert best_split(points[:, 1:], np.eye(2)[[0, 0, 0, 1, 0, 1]]) is None


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 6))
def test_the_fast_tree_is_the_plain_tree(seed, depth):
    rng = np.random.default_rng(seed)
    points, target = rng.integers(6, size=(40, 3)).astype(float), rng.normal(size=40)
    plain = grow_tree(points, target[:, None], depth)
    fast = RegressionTree(depth).fit(points, target)
    assert fast.predict(points) == pytest.approx([plain.predict(x)[0] for x in points])


def mixed_table(rng, n=60):
    """Amounts, counts, and enough rare and common flags to need a second word of bits."""
    flags = rng.random((n, 66)) < rng.choice([0, 0.03, 0.5, 0.97], 66, p=[0.7, 0.1, 0.1, 0.1])
    return np.column_stack([flags, rng.normal(size=n).round(1), rng.poisson(0.7, n)])


@settings(max_examples=8)
@given(st.integers(0, 999), st.integers(2, 4))
def test_every_split_of_weighted_classes_is_as_good_as_the_plain_one(seed, c):
    rng = np.random.default_rng(seed)
    points, labels, weights = mixed_table(rng), np.arange(60) % c, rng.integers(4, size=60)
    grown = DecisionTree(4).fit(points, labels, weights).tree_
    copies, targets = points.repeat(weights, axis=0), np.eye(c)[labels.repeat(weights)]
    inside = {0: np.ones(len(copies), dtype=bool)}
    for node in np.flatnonzero(grown.feature != LEAF):
        rows = inside[node]
        j, t = best_split(copies[rows], targets[rows])
        plain, fast = copies[:, j] <= t, copies[:, grown.feature[node]] <= grown.threshold[node]
        errors = [
            squared_error(targets[rows & s]) + squared_error(targets[rows & ~s])
            for s in (plain, fast)
        ]
        assert errors[0] == pytest.approx(errors[1]) and grown.weight[node] == rows.sum()
        inside[grown.left[node]], inside[grown.left[node] + 1] = rows & fast, rows & ~fast


@settings(max_examples=8)
@given(st.integers(0, 999), st.integers(1, 20))
def test_a_forests_tree_is_the_plain_tree_on_the_drawn_features(seed, m):
    rng = np.random.default_rng(seed)
    points, target = mixed_table(rng), rng.normal(size=(60, 1))

    def predictions(rows, key, depth):
        in_turn = np.argsort(random_numbers(key, 3, points.shape[1])[0])
        for drawn in (in_turn[:count] for count in range(m, len(in_turn) + 1) if depth):
            if split := best_split(points[rows][:, drawn], target[rows]):
                left, keys = points[:, drawn[split[0]]] <= split[1], child_keys(key)[:, None]
                sides = zip([rows & left, rows & ~left], keys)
                return sum(predictions(side, own, depth - 1) for side, own in sides)
        return rows * target[rows].mean()

    key = np.uint32([np.random.default_rng(seed).integers(2**32)])
    grower = Grower(points, max_depth=4, min_samples_leaf=1, max_bins=64, max_features=m, seed=seed)
    fast = grower.grow(target, np.ones(60)).predict(points)[:, 0]
    assert fast == pytest.approx(predictions(np.ones(60, dtype=bool), key, 4))


def test_features_are_drawn_evenly_and_independently():
    keys = np.uint32([0])
    for _ in range(14):
        keys = child_keys(keys)
    _, drawn = draw_features(keys, np.ones((len(keys), 10), dtype=bool), 3)
    together = drawn.T.astype(float) @ drawn / len(keys)
    assert together == pytest.approx(np.where(np.eye(10), 3 / 10, 3 / 10 * 2 / 9), abs=0.012)
    lefts, rights = np.split(drawn, 2)
    assert (lefts & rights).mean() == pytest.approx(0.09, abs=0.005)


@pytest.mark.parametrize(("m", "least"), [(8, 1), (8, 4), (68, 1)])
def test_trees_grown_together_are_those_that_bag_grows_in_turn(monkeypatch, m, least):
    points, labels = mixed_table(np.random.default_rng(0)), np.arange(60) % 3
    rng = np.random.default_rng(0)
    grower = Grower(
        points, max_depth=None, min_samples_leaf=least, max_bins=64, max_features=m, seed=rng
    )
    trees, means = bag(lambda w: grower.grow(np.eye(3)[labels], w), points, range(5), seed=rng)
    for rows, sums in (levels.ROWS_AT_ONCE, cuts.SUMS_AT_ONCE), (70, 100):
        monkeypatch.setattr(levels, "ROWS_AT_ONCE", rows)
        monkeypatch.setattr(cuts, "SUMS_AT_ONCE", sums)
        forest = RandomForest(5, max_features=m, min_samples_leaf=least).fit(points, labels)
        np.testing.assert_equal(list(map(vars, forest.trees_)), list(map(vars, trees)))
        np.testing.assert_equal(forest.oob_proba_, means)
    assert min(each.weight.min() for each in trees) >= least


def test_weights_shape_the_bins_and_a_weight_of_zero_hides_its_row():
    weights = np.arange(120) % 4
    points, labels = np.where(weights[:, None], X, 9999), np.where(weights, y, 7)
    copies = DecisionTree(max_bins=8).fit(X.repeat(weights, axis=0), y.repeat(weights))
    shuffled = pd.Series(labels, index=np.arange(120)[::-1], dtype="category")
    weighted = DecisionTree(max_bins=8).fit(points, shuffled, weights.astype(np.int8))
    assert weighted.rules() == copies.rules() and weighted.classes_.tolist() == [0, 1]
    for unit in 1e-300, 0.1, 1e300:
        scaled = DecisionTree().fit(X, y, unit * weights)
        assert np.array_equal(
            scaled.tree_.threshold, DecisionTree().fit(X, y, weights).tree_.threshold
        )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_value_that_fills_every_bin_can_still_be_cut_from_the_rest(sign):
    column = sign * np.append(np.arange(9.0), np.full(991, 999))[:, None]
    labels = np.arange(1000) < 9
    assert DecisionTree(max_bins=8).fit(column, labels).score(column, labels) == 1


def test_a_huge_target_or_extreme_units_spoil_no_other_split():
    target = X[:, 0] * X[:, 1]
    expected = RegressionTree(3).fit(X, target).predict(QUERIES)
    for huge in 1e12, -1e200:
        model = RegressionTree(4).fit(np.vstack([X, [99, 0]]), [*target, huge])
        assert model.predict(QUERIES) == pytest.approx(expected)
    for unit in 1e-200, 1e200:
        assert RegressionTree(3).fit(X, unit * target).predict(QUERIES) / unit == pytest.approx(
            expected
        )
        assert best_split(X, unit * target) == best_split(X, target)
    with pytest.raises(ValueError, match="too large"):
        RegressionTree().fit(X, 1e307 * target)


def test_the_plain_functions_take_tables_and_refuse_gaps():
    table = pd.DataFrame({"x": [-100, 100, 120]}, index=[2, 0, 1], dtype=np.int8)
    grown = grow_tree(table, pd.Series([0, 100, 120], dtype=np.int8))
    assert grown.split == (0, 0) and grown.predict([115]) == [120]
    with pytest.raises(ValueError, match="missing value"):
        best_split([[1], [np.nan]], [0, 1])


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
    monkeypatch.setattr(cuts, "SUMS_AT_ONCE", 1)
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
        (GradientBoosting(30), ensemble.HistGradientBoostingClassifier(max_iter=30, max_depth=5)),
    ],
    ids=lambda model: type(model).__name__,
)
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


@pytest.mark.parametrize("labels", [y, THREE], ids=["two", "three"])
def test_boosted_stumps_match_scikit_learn_round_by_round(labels):
    ours = BoostedTrees(15, max_depth=1, max_bins=256).fit(X, labels)
    theirs = ensemble.AdaBoostClassifier(n_estimators=15, random_state=0).fit(X, labels)
    assert ours.history_ == pytest.approx(theirs.estimator_errors_)
    assert 2 * ours.says_ == pytest.approx(theirs.estimator_weights_)
    assert np.array_equal(ours.predict(QUERIES), theirs.predict(QUERIES))
    assert ours.predict_proba(QUERIES).sum(axis=1) == pytest.approx(1)


def test_the_lessons_rounds_of_boosting_by_hand():
    points, labels, seen = np.arange(1, 7)[:, None], np.array([0, 0, 0, 1, 0, 1]), []

    def grow(weights):
        seen.append(weights)
        return DecisionTree(1).fit(points, labels, weights).tree_

    (_, say, error), _ = adaboost(grow, points, labels, range(2))
    assert (say, error) == pytest.approx((np.log(5) / 2, 1 / 6))
    assert seen[1] == pytest.approx([0.1, 0.1, 0.1, 0.1, 0.5, 0.1])
    model = GradientBoosting(1, max_depth=1, min_samples_leaf=1).fit(points, labels)
    F = np.log(1 / 2) + 0.1 * np.repeat([-1.5, 1.5], 3)
    assert model.decision_function(points) == pytest.approx(F)
    assert model.history_ == pytest.approx([-np.log(sigmoid((2 * labels - 1) * F)).mean()])


def test_gradient_boosting_is_the_plain_loop_over_exact_trees():
    def grow(r, h):
        return RegressionTree(3, min_samples_leaf=5).fit(X, r / h, h).tree_

    *_, (_, F) = gradient_boost(grow, X, y, range(10), 0.3)
    model = GradientBoosting(10, learning_rate=0.3, max_depth=3, min_samples_leaf=5).fit(X, y)
    assert model.decision_function(X) == pytest.approx(F)


@pytest.mark.parametrize("labels", [y, THREE, np.arange(120) == 5], ids=["two", "three", "rare"])
def test_gradient_boosting_stays_finite_when_it_is_sure(labels):
    model = GradientBoosting(45, learning_rate=1, max_depth=3, min_samples_leaf=1).fit(X, labels)
    assert np.isfinite(model.decision_function(QUERIES)).all() and model.history_[-1] < 0.01


def test_gradient_boosting_says_when_it_has_not_learned():
    with pytest.warns(ConvergenceWarning, match="lower min_samples_leaf"):
        GradientBoosting(2).fit(X[:30], y[:30])
    with pytest.warns(ConvergenceWarning, match="lower learning_rate"):
        GradientBoosting(5, learning_rate=50).fit(X, y)


def test_the_exponential_loss_is_the_product_of_the_rounds_factors():
    model = BoostedTrees(20, max_depth=2).fit(X, y)
    F = sum(say * vote(each, X) for say, each in zip(model.says_, model.trees_))
    bound = np.prod(2 * np.sqrt(model.history_ * (1 - model.history_)))
    assert np.mean(np.exp(-(2 * y - 1) * F)) == pytest.approx(bound)


@pytest.mark.parametrize("kind", [BoostedTrees, GradientBoosting])
def test_boosting_grows_the_same_trees_however_a_processor_rounds_exp_and_log(monkeypatch, kind):
    def questions():
        trees = np.ravel(kind(20, max_depth=4, min_samples_leaf=1).fit(X, y).trees_)
        return [(each.feature.tolist(), each.threshold.tolist()) for each in trees]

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
