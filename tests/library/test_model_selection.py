from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn import linear_model, neighbors
from sklearn import metrics as their_metrics
from sklearn import model_selection as oracle
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import average_precision_score, mean_squared_error, r2_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from statsmodels.stats.contingency_tables import mcnemar

from coursekit import metrics
from coursekit import model_selection as ms
from coursekit.base import NotFittedError, Regressor
from coursekit.datasets import load_diabetes, simulate_shape
from coursekit.folds import as_folds
from coursekit.linear import LogisticRegression, Ridge
from coursekit.metrics import accuracy, average_precision, brier_score, mae, rmse, roc_auc
from coursekit.neighbors import KNearestNeighbors
from coursekit.validation import take_rows

X, y = simulate_shape("moons", n=60, noise=0.6)
DIABETES = load_diabetes()
FEATURES, TARGET = DIABETES.drop(columns="target"), DIABETES["target"]
labels = st.lists(st.integers(0, 3), min_size=6, max_size=40).map(np.array)


def assert_partition(folds, n):
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(n))
    assert all(sorted([*train, *test]) == list(range(n)) for train, test in folds)


@given(st.integers(6, 50), st.integers(2, 6), st.integers(0, 9))
def test_k_fold_tests_each_row_once_in_folds_of_even_size(n, k, seed):
    folds = ms.k_fold(n, k, seed=seed)
    assert_partition(folds, n)
    assert len(folds) == k and np.ptp([len(test) for _, test in folds]) <= 1


def test_ten_rows_in_three_folds():
    assert_partition(ms.k_fold(10, 3), 10)
    assert np.array_equal(ms.k_fold(10, 3)[0][1], ms.k_fold(10, 3)[0][1])
    assert not np.array_equal(ms.k_fold(10, 3)[0][1], ms.k_fold(10, 3, seed=1)[0][1])


@given(labels, st.integers(2, 6))
def test_stratified_folds_share_out_every_class(y, k):
    folds = ms.stratified_k_fold(y, k)
    assert_partition(folds, len(y))
    counts = np.array([np.bincount(y[test], minlength=4) for _, test in folds])
    assert np.ptp(counts, axis=0).max() <= 1 and np.ptp(counts.sum(axis=1)) <= 1


@pytest.mark.parametrize("spelling", [(0, 1), (-1, 1), (False, True), ("no", "yes")])
def test_a_rare_class_reaches_every_fold(spelling):
    y = [spelling[0]] * 6 + [spelling[1]] * 3
    assert [int((test >= 6).sum()) for _, test in ms.stratified_k_fold(y, 3)] == [1, 1, 1]


@given(labels, st.floats(0.05, 0.95))
def test_a_stratified_holdout_keeps_each_share_to_within_a_row(y, share):
    train, test = ms.holdout_split(len(y), share, stratify=y)
    assert sorted([*train, *test]) == list(range(len(y))) and abs(len(test) - share * len(y)) <= 1
    expected = np.bincount(y, minlength=4) * len(test) / len(y)
    assert np.abs(np.bincount(y[test], minlength=4) - expected).max() < 1


@given(st.lists(st.integers(0, 9), max_size=40))
def test_groups_are_never_parted(more):
    groups = np.array([0, 1, 2, *more])
    folds = ms.group_k_fold(groups, 3)
    assert_partition(folds, len(groups))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)
    assert np.ptp([len(test) for _, test in folds]) <= np.bincount(groups).max()


def test_forward_folds_and_leave_one_out_match_scikit_learn():
    pairs = [
        (ms.forward_folds(60, 5), oracle.TimeSeriesSplit(5)),
        (ms.leave_one_out(60), oracle.LeaveOneOut()),
    ]
    for ours, splitter in pairs:
        for fold, theirs in zip(ours, splitter.split(X), strict=True):
            assert all(map(np.array_equal, fold, theirs))


def test_take_rows_goes_by_position_and_keeps_the_type():
    table = pd.DataFrame({"a": [1, 2, 3]}, index=[2, 1, 0])
    assert take_rows(table, [0])["a"].tolist() == [1]
    assert take_rows(table["a"], [False, True, True]).tolist() == [2, 3]
    assert take_rows(sparse.coo_array(np.eye(3)), [2]).toarray().tolist() == [[0, 0, 1]]
    assert take_rows(["a", "b"], []) == []


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csc_array, np.ndarray.tolist])
def test_out_of_fold_predictions_match_scikit_learn(method, form):
    folds, model = ms.stratified_k_fold(y, 3), LogisticRegression()
    expected = oracle.cross_val_predict(model, X, y, cv=folds, method=method)
    actual = ms.cross_val_predict(model, form(X), y, folds, method)
    np.testing.assert_allclose(actual, expected, atol=1e-3)
    assert not hasattr(model, "coef_")


def test_texts_go_through_a_scikit_learn_pipeline_in_stratified_folds():
    texts, y = ["good film"] * 3 + ["bad film"] * 3, ["liked"] * 3 + ["no"] * 3
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    assert ms.cross_val_predict(model, texts, y, 3).tolist() == y
    assert ms.cross_val_predict(DummyClassifier(), texts, y, 3, "predict_proba").std() == 0


def test_a_class_absent_from_training_gets_probability_zero():
    y = ["a", "b", "b", "c", "c"]
    p = ms.cross_val_predict(DummyClassifier(), X[:5], y, ms.leave_one_out(5), "predict_proba")
    assert p[:2].tolist() == [[0, 0.5, 0.5], [0.25, 0.25, 0.5]]


def test_scores_match_scikit_learn():
    splitter, model = oracle.StratifiedKFold(4), linear_model.LogisticRegression()
    for name, metric, method in [(None, None, "predict"), ("roc_auc", roc_auc, "predict_proba")]:
        expected = oracle.cross_val_score(model, X, y, cv=splitter, scoring=name)
        assert ms.cross_val_scores(model, X, y, splitter, metric, method) == pytest.approx(expected)


def test_confusion_counts_are_summed_over_the_folds():
    folds, model, total = ms.k_fold(60, 7), LogisticRegression(), np.zeros(4)
    for train, test in folds:
        predicted = LogisticRegression().fit(X[train], y[train]).predict(X[test])
        total += np.bincount(2 * y[test] + predicted, minlength=4)
    counts = ms.cross_val_confusion(model, X, y, folds)
    assert [counts.tn, counts.fp, counts.fn, counts.tp] == total.tolist()


def test_rmse_pools_the_squared_errors():
    folds = ms.k_fold(len(TARGET), 5)
    each = ms.cross_val_scores(Ridge(), FEATURES, TARGET, folds, rmse)
    pooled = ms.cross_val_rmse(Ridge(), FEATURES, TARGET, folds)
    assert pooled**2 == pytest.approx(np.average(each**2, weights=[len(t) for _, t in folds]))
    assert pooled == pytest.approx(54.5, abs=1)


def test_duplicates_fool_leave_one_out_but_not_grouped_folds():
    noise = np.random.default_rng(0).integers(2, size=60)
    twice = (KNearestNeighbors(1), np.tile(X, (2, 1)), np.tile(noise, 2))
    assert ms.cross_val_scores(*twice, ms.leave_one_out(120)).mean() == 1
    assert ms.cross_val_scores(*twice, ms.group_k_fold([*range(60)] * 2, 10)).mean() < 0.7


@pytest.mark.parametrize("metric", [mean_squared_error, partial(mean_squared_error)])
def test_grid_search_matches_scikit_learn_and_minimises_a_loss(metric):
    grid, folds = {"alpha": [0.1, 10, 1e4]}, ms.k_fold(len(TARGET), 3)
    theirs = oracle.GridSearchCV(Ridge(), grid, cv=folds, scoring="neg_mean_squared_error")
    theirs.fit(FEATURES, TARGET)
    ours = ms.GridSearch(Ridge(), grid, folds, metric=metric).fit(FEATURES, TARGET)
    assert ours.best_params_ == theirs.best_params_
    assert ours.table()["score"].tolist() == pytest.approx(-theirs.cv_results_["mean_test_score"])
    assert ours.predict(FEATURES) == pytest.approx(theirs.predict(FEATURES))
    assert ours.score(FEATURES, TARGET) == pytest.approx(theirs.score(FEATURES, TARGET))


def test_direction_summary_and_ties():
    def search(**options):
        return ms.GridSearch(KNearestNeighbors(), {"k": [1, 9, 9]}, **options).fit(X, y)

    by_brier = search(metric=brier_score, method="predict_proba")
    assert by_brier.best_index_ == 1 and by_brier.best_score_ == by_brier.mean_scores_.min()
    assert search(lower_is_better=True).best_score_ == search().mean_scores_.min()
    assert search(summary=np.min).mean_scores_.tolist() == search().scores_.min(axis=1).tolist()


def badness(y, predicted):
    return np.abs(y - predicted).mean()


def error_reduction(y, predicted):
    return 1 - badness(y, predicted) / badness(y, y.mean())


def deviation_score(y, predicted):
    return badness(y, predicted)


def chosen_alpha(metric, **options):
    search = ms.GridSearch(Ridge(), {"alpha": [1e9, 1]}, 2, metric=metric, **options)
    return search.fit(FEATURES, TARGET).best_params_["alpha"]


@pytest.mark.parametrize(
    ("metric", "is_loss"),
    [
        (badness, True),
        (partial(badness), True),
        (deviation_score, True),
        (lambda y, predicted: rmse(y, predicted), True),
        (error_reduction, False),
    ],
)
def test_a_search_never_guesses_the_direction_of_a_users_metric(metric, is_loss):
    with pytest.raises(ValueError, match="pass lower_is_better"):
        chosen_alpha(metric)
    assert chosen_alpha(metric, lower_is_better=is_loss) == 1
    assert chosen_alpha(metric, lower_is_better=not is_loss) == 1e9


@pytest.mark.parametrize("metric", [None, rmse, mae, r2_score, mean_squared_error])
def test_a_search_knows_the_direction_of_library_metrics(metric):
    assert chosen_alpha(metric) == 1


@pytest.mark.parametrize(
    ("metric", "best"),
    [
        (roc_auc, max),
        (metrics.auc_by_pairs, max),
        (average_precision, max),
        (metrics.break_even_point, max),
        (partial(metrics.lift, rate=0.2), max),
        (brier_score, min),
        (metrics.log_loss, min),
        (their_metrics.roc_auc_score, max),
        (average_precision_score, max),
        (their_metrics.brier_score_loss, min),
        (their_metrics.log_loss, min),
    ],
)
def test_a_metric_of_scores_refuses_labels_and_is_searched_the_right_way(metric, best):
    search = ms.GridSearch(KNearestNeighbors(), {"k": [1, 9]}, 2, metric=metric)
    with pytest.raises(ValueError, match="more than the labels"):
        search.fit(X, y)
    means = search.set_params(method="predict_proba").fit(X, y).mean_scores_
    assert means[0] != means[1] and search.best_score_ == best(means)


def test_a_regressors_predictions_are_scores_already():
    assert ms.cross_val_scores(Ridge(), X, y, 2, roc_auc).min() > 0.5


@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
@pytest.mark.parametrize("positive", ["fraud", "honest"])
def test_a_metric_gets_the_scores_of_the_class_that_it_looks_for(method, positive):
    labels, folds = np.where(y == 1, "fraud", "honest"), ms.k_fold(60, 2)

    def scores(labels, metric):
        return ms.cross_val_scores(LogisticRegression(), X, labels, folds, metric, method)

    expected = pytest.approx(scores(labels == positive, average_precision))
    assert scores(labels, partial(average_precision, positive=positive)) == expected
    assert scores(labels, partial(average_precision_score, pos_label=positive)) == expected


def test_every_setting_sees_the_same_folds_even_without_a_seed():
    search = ms.GridSearch(KNearestNeighbors(), {"k": [3, 3, 3]}, seed=None).fit(X, y)
    assert (search.scores_ == search.scores_[0]).all()


def test_an_executor_changes_nothing():
    search = ms.GridSearch(KNearestNeighbors(), {"k": [1, 5, 25]})
    plain = search.fit(X, y).scores_
    with ThreadPoolExecutor(2) as pool:
        side_by_side = search.fit(X, y, executor=pool).scores_
    assert np.array_equal(side_by_side, plain)


def test_a_search_has_the_methods_of_its_model():
    search = ms.GridSearch(KNearestNeighbors(), {"k": [1, 5]})
    assert hasattr(search, "predict_proba") and not hasattr(search, "decision_function")
    with pytest.raises(NotFittedError):
        search.predict_proba(X)
    scores = oracle.cross_val_score(search, X, y, cv=3, scoring="roc_auc", error_score="raise")
    assert scores.mean() > 0.7


class Knobs(Regressor):
    def __init__(self, a=None, b=None, c=None):
        self.a, self.b, self.c = a, b, c

    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.zeros(len(X))


def test_random_search_draws_from_lists_distributions_and_functions():
    space = {"a": ["x", "y"], "b": stats.loguniform(1, 10), "c": lambda rng: rng.integers(3)}
    drawn = ms.RandomSearch(Knobs(), space, 40, folds=2).fit(X, y).table()
    assert set(drawn["a"]) == {"x", "y"} and set(drawn["c"]) == {0, 1, 2}
    assert drawn["b"].between(1, 10).all() and drawn["b"].is_unique
    search = ms.RandomSearch(KNearestNeighbors(), {"k": range(1, 30)}, 6).fit(X, y)
    best = KNearestNeighbors(**search.best_params_)
    assert search.scores_.shape == (6, 5)
    assert search.best_score_ == pytest.approx(ms.cross_val_scores(best, X, y).mean())


def test_nested_cross_validation_matches_scikit_learn():
    model, grid = neighbors.KNeighborsClassifier(), {"n_neighbors": [1, 9]}
    outer, inner = ms.k_fold(60, 3), oracle.KFold(2)
    theirs = oracle.cross_validate(
        oracle.GridSearchCV(model, grid, cv=inner), X, y, cv=outer, return_estimator=True
    )
    ours = ms.nested_cross_val(ms.GridSearch(model, grid, inner), X, y, outer)
    assert ours.scores == pytest.approx(theirs["test_score"])
    assert ours.chosen == [search.best_params_ for search in theirs["estimator"]]
    assert ours.inner_scores == pytest.approx([s.best_score_ for s in theirs["estimator"]])


def test_nesting_keeps_groups_together_in_both_loops():
    noise = np.random.default_rng(0).integers(2, size=60)
    search = ms.GridSearch(KNearestNeighbors(), {"k": [1]})
    copies = (np.tile(X, (3, 1)), np.tile(noise, 3))
    grouped = ms.nested_cross_val(search, *copies, groups=[*range(60)] * 3)
    assert max(grouped.scores.mean(), grouped.inner_scores.mean()) < 0.7
    assert ms.nested_cross_val(search, *copies).scores.mean() > 0.9


def test_a_learning_curve_ends_at_the_cross_validated_score():
    folds = ms.k_fold(60, 3)
    curve = ms.learning_curve(KNearestNeighbors(1), X, y, [5, 40], folds)
    assert curve.train.shape == (2, 3) and (curve.train == 1).all()
    assert curve.test[1] == pytest.approx(ms.cross_val_scores(KNearestNeighbors(1), X, y, folds))


def test_the_bootstrap_matches_the_binomial_and_keeps_rows_paired():
    truth = np.arange(400) % 2
    predicted = np.where(np.arange(400) < 320, truth, 1 - truth)
    estimate, *ends = ms.bootstrap_interval(accuracy, truth, predicted, confidence=0.9)
    assert estimate == 0.8
    assert ends == pytest.approx(np.array(stats.binom.interval(0.9, 400, 0.8)) / 400, abs=0.006)


@given(st.integers(0, 3000), st.integers(0, 60))
def test_mcnemar_matches_statsmodels(only_a, gap):
    for only_b in (gap, only_a + gap):
        a, b = [1] * only_a + [0] * only_b + [1, 0], [0] * only_a + [1] * only_b + [1, 0]
        result = ms.mcnemar_test([1] * len(a), a, b)
        assert (result.only_a, result.only_b) == (only_a, only_b)
        assert result.p_value == pytest.approx(mcnemar([[1, only_a], [only_b, 1]]).pvalue)


MODEL = KNearestNeighbors(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ms.k_fold(3, 4), "k must be a whole number from 2 to 3"),
        (lambda: ms.stratified_k_fold([0.5, 1.5, 2.5], 2), "looks continuous"),
        (lambda: ms.holdout_split(60, stratify=np.arange(60) / 7), "looks continuous"),
        (lambda: ms.stratified_k_fold(["a", "a ", "b", "b"], 2), "only by spaces"),
        (lambda: ms.group_k_fold([1, 2, None], 2), "groups is missing for 1 "),
        (lambda: as_folds([([0], [1])], X[:2], y[:2], groups=[7, "7"]), "A group is in both"),
        (lambda: ms.bootstrap_interval(np.mean, [1, np.nan]), "undefined"),
        (lambda: ms.group_k_fold([1, 1, 2], 3), "at least 3 groups"),
        (lambda: ms.holdout_split(10, 30), "between 0 and 1"),
        (lambda: ms.holdout_split(10, stratify=y), "60 labels for 10 rows"),
        (lambda: ms.cross_val_scores(MODEL, X, y[:50]), "same number of rows"),
        (lambda: ms.cross_val_scores(MODEL, X, y, ms.holdout_split(60)), "in a list"),
        (lambda: ms.cross_val_scores(MODEL, X, y, ms.k_fold(70)), "made for other data"),
        (lambda: ms.cross_val_scores(MODEL, X, y, [([0, 1], [1])]), "Row 1 is in both"),
        (lambda: ms.cross_val_scores(MODEL, X, y, metric="auc"), "must be a function"),
        (lambda: ms.cross_val_scores(MODEL, X, y, method="predict_proba"), "needs a metric"),
        (lambda: ms.cross_val_predict(MODEL, X, y, ms.k_fold(50)), "every row exactly once"),
        (lambda: ms.cross_val_predict(MODEL, X, y, 3, "decision_function"), "has no decision"),
        (lambda: ms.cross_val_scores(MODEL, X, y, metric=roc_auc), "more than the labels"),
        (lambda: ms.cross_val_scores(MODEL, X, y, metric=np.subtract), "one number"),
        (lambda: ms.GridSearch(MODEL, {}, lower_is_better="no").fit(X, y), "True or False"),
        (lambda: ms.RandomSearch(MODEL, {}, metric=badness).fit(X, y), "lower_is_better"),
        (lambda: ms.GridSearch(MODEL, {"k": 3}).fit(X, y), "must be in a list"),
        (lambda: ms.GridSearch(MODEL, {"C": [3]}).fit(X, y), "no parameter 'C'"),
        (lambda: ms.nested_cross_val(ms.GridSearch(MODEL, {}, ms.k_fold(60)), X, y), "a count"),
        (lambda: as_folds(ms.k_fold(60), X, y, groups=y), "A group is in both"),
        (lambda: ms.learning_curve(MODEL, X, y, [49]), "from 1 to 48"),
        (lambda: ms.mcnemar_test([0, 1], [0.2, 0.9], [0, 1]), "not scores"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def rows_tested(folds):
    return [np.asarray(test).tolist() for _, test in folds]


def test_seeded_folds_are_those_of_the_first_release():
    labels, groups = list("aabbbabbab"), [3, 1, 3, 2, 5, 4, 1, 6, 7, 7]
    assert rows_tested(ms.k_fold(10, 3)) == [[2, 4, 7, 9], [0, 1, 5], [3, 6, 8]]
    assert rows_tested(ms.stratified_k_fold(labels, 3)) == [[1, 5, 6, 9], [3, 7, 8], [0, 2, 4]]
    assert rows_tested(ms.group_k_fold(groups, 3)) == [[0, 2, 5, 7], [3, 8, 9], [1, 4, 6]]
    assert rows_tested([ms.holdout_split(10, stratify=labels)]) == [[2, 4, 8]]


@pytest.mark.parametrize(
    "spell",
    [
        lambda ids: [*ids[:20], *map(str, ids[20:])],
        lambda ids: pd.Series([*map(float, ids[:20]), *map(str, ids[20:])], index=range(40, 0, -1)),
        lambda ids: pd.Categorical(ids, categories=range(19, -1, -1)),
        lambda ids: pd.DataFrame({"id": ids}, dtype="Int8"),
    ],
)
def test_groups_that_differ_only_in_type_are_one(spell):
    ids = [*range(20)] * 2
    assert rows_tested(ms.group_k_fold(spell(ids))) == rows_tested(ms.group_k_fold(ids))
    assert rows_tested(ms.folds_from_numbers(spell(ids))) == [[i, i + 20] for i in range(20)]
    ours = as_folds(oracle.GroupKFold(2), X[:40], y[:40], groups=spell(ids))
    assert rows_tested(ours) == rows_tested(oracle.GroupKFold(2).split(X[:40], groups=ids))
    assert rows_tested(ms.folds_from_numbers([1, "x", "1"])) == [[0, 2], [1]]


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.uint64])
def test_folds_do_not_depend_on_the_width_of_a_count(kind):
    for make in (ms.k_fold, ms.forward_folds):
        assert rows_tested(make(kind(127), kind(126))) == rows_tested(make(127, 126))
    assert len(ms.holdout_split(kind(127), np.float16(0.75))[1]) == 95
    assert len(ms.holdout_split(1_000_000, np.float16(0.75))[1]) == 750_000


class TestManyClasses:
    flowers = load_iris()
    X, y = flowers.data[::2], flowers.target_names[flowers.target][::2]
    folds = ms.stratified_k_fold(y, 3)

    @pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
    def test_predictions_match_scikit_learn(self, method):
        given = LogisticRegression(), self.X, self.y
        ours = ms.cross_val_predict(*given, self.folds, method)
        assert ours == pytest.approx(oracle.cross_val_predict(*given, cv=self.folds, method=method))

    @pytest.mark.parametrize(
        ("metric", "name"), [(metrics.log_loss, "neg_log_loss"), (brier_score, "neg_brier_score")]
    )
    def test_a_search_on_probabilities_matches_scikit_learn(self, metric, name):
        given = LogisticRegression(), {"C": [0.01, 10]}
        theirs = oracle.GridSearchCV(*given, cv=self.folds, scoring=name).fit(self.X, self.y)
        ours = ms.GridSearch(*given, self.folds, metric=metric, method="predict_proba")
        ours.fit(self.X, self.y)
        assert -ours.mean_scores_ == pytest.approx(theirs.cv_results_["mean_test_score"])
        assert ours.classes_.tolist() == theirs.classes_.tolist()

    def test_a_test_fold_may_lack_a_class(self):
        given = DummyClassifier(), X[:6], list("aabbcc"), ms.leave_one_out(6)
        losses = ms.cross_val_scores(*given, metrics.log_loss, "predict_proba")
        assert losses == pytest.approx([np.log(5)] * 6)

    def test_a_ranking_metric_says_what_to_do(self):
        with pytest.raises(ValueError, match="y has 3; use log_loss"):
            ms.cross_val_scores(MODEL, self.X, self.y, 3, roc_auc, "predict_proba")


def test_scikit_learns_own_default_for_the_positive_label_is_respected():
    def scores(labels):
        model, folds = LogisticRegression(), ms.k_fold(60, 2)
        return ms.cross_val_scores(
            model, X, labels, folds, average_precision_score, "predict_proba"
        )

    assert scores(2 - y) == pytest.approx(scores(y))  # 1 is yes and 2 is no


def test_a_table_with_one_column_is_a_y():
    column = pd.DataFrame({"y": y}, index=range(60, 0, -1))
    for model, metric, method in [(Ridge(), badness, "predict"), (MODEL, roc_auc, "predict_proba")]:
        flat, tall = (ms.cross_val_scores(model, X, t, 3, metric, method) for t in (y, column))
        assert flat.tolist() == tall.tolist()


def test_the_bootstrap_pairs_rows_by_position_and_does_not_wrap_round():
    def gap(a, b):
        return (a - b).mean()

    a, b = np.arange(20), np.arange(20) * 3
    interval = partial(ms.bootstrap_interval, gap, n_resamples=20)
    assert interval(a.astype("uint8"), b.astype("uint8")) == interval(a, b)
    assert interval(pd.Series(a, dtype="UInt8"), pd.Series(b, a[::-1], "UInt8")) == interval(a, b)
