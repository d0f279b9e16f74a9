import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold

from coursekit.base import ConvergenceWarning, NotFittedError, clone
from coursekit.datasets import load_movielens_ratings
from coursekit.decomposition import als
from coursekit.metrics import mae, rmse
from coursekit.model_selection import holdout_split
from coursekit.recommenders import (
    AdditiveModel,
    BiasFromMean,
    Bimean,
    GlobalMean,
    ItemMean,
    MatrixFactorization,
    NeighbourModel,
    PairRegressor,
    Ratings,
    ResidualStack,
    RowColumnModel,
    UserMean,
    additive_design,
    als_sweeps,
    neighbour_vote,
    neighbours,
    precision_at_n,
    rank_by_rank,
    sgd_epoch,
    simulate_ratings,
    solve_all,
    solve_each,
)

TINY = (list("aabbc"), list("xyxzy"), [5, 3, 4, 2, 1])
MODELS = [
    GlobalMean(),
    UserMean(),
    ItemMean(),
    Bimean(),
    BiasFromMean(),
    AdditiveModel(),
    RowColumnModel(),
    RowColumnModel("multiply"),
    rank_by_rank(2),
    NeighbourModel(),
    NeighbourModel(by="items"),
    MatrixFactorization(2, alpha=3),
]


def half_as_text(ids):
    return [str(id) if place % 2 == 0 else int(id) for place, id in enumerate(ids)]


SPELLINGS = [
    half_as_text,
    lambda ids: np.array(ids).astype(str),
    lambda ids: np.array(ids, dtype=np.float16),
    lambda ids: np.array(ids, dtype=np.uint8),
    lambda ids: pd.Series(ids, index=np.arange(len(ids))[::-1], dtype="Int64"),
    lambda ids: pd.Series(ids).astype(float).astype(str).astype("category"),
]


def columns(table):
    return tuple(table.iloc[:, j].to_numpy() for j in range(3))


@pytest.fixture(scope="module")
def seen():
    return columns(simulate_ratings(30, n_items=20, share_seen=0.5).query("seen"))


@pytest.fixture(scope="module")
def movielens():
    ratings = load_movielens_ratings()
    return [columns(ratings.iloc[rows]) for rows in holdout_split(len(ratings), 0.2)]


@pytest.mark.parametrize(
    ("model", "expected"),
    [(GlobalMean, 3), (UserMean, 4), (ItemMean, 2), (Bimean, 3), (BiasFromMean, 4 - 1)],
)
def test_baselines_by_hand(model, expected):
    assert_allclose(model().fit(*TINY).predict(["a"], ["z"]), expected)


def test_bias_from_mean_is_not_the_item_mean():
    # x is 1 above the means of a and of b, though it is 1.5 above the mean of all.
    assert_allclose(BiasFromMean().fit(*TINY).predict(["c"], ["x"]), 1 + 1)


def test_cold_start():
    model = BiasFromMean().fit(["a", "b"], ["x", "x"], [3.5, 2.5])
    assert_allclose(model.predict(["a", "new"], ["new", "new"]), [3.5, 3])


def test_the_normal_equations_are_singular_and_the_shortest_solution_is_taken(seen):
    model = AdditiveModel(alpha=0).fit(*seen)
    A = additive_design(model.ratings_).toarray()
    assert np.linalg.matrix_rank(A.T @ A) == A.shape[1] - 1
    shortest = np.linalg.pinv(A) @ (model.ratings_.values - model.mean_)
    assert_allclose(np.r_[model.user_bias_, model.item_bias_], shortest, atol=1e-7)


def test_penalised_biases_are_a_ridge_regression(seen):
    model = AdditiveModel(alpha=3).fit(*seen)
    A, centred = additive_design(model.ratings_).toarray(), model.ratings_.values - model.mean_
    ridge = Ridge(3, fit_intercept=False).fit(A, centred)
    assert_allclose(np.r_[model.user_bias_, model.item_bias_], ridge.coef_, atol=1e-7)
    rank_zero = MatrixFactorization(0, bias_alpha=3, tol=1e-13).fit(*seen)
    assert_allclose(rank_zero.item_bias_, model.item_bias_, atol=1e-5)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: repr(model)[:30])
class TestEveryModel:
    def test_ids_of_any_type_give_the_same_model(self, model, seen):
        users, items, ratings = seen
        expected = clone(model).fit(*seen).predict(users, items)
        names = pd.Series([f"u{user}" for user in users], dtype="category")
        mixed = [(item, "film") if item % 2 else int(item) for item in items]
        assert_allclose(clone(model).fit(names, mixed, ratings).predict(names, mixed), expected)

    def test_ids_that_differ_only_in_type_are_one_id(self, model, seen):
        users, items, ratings = seen
        plain = clone(model).fit(*seen)
        expected = plain.predict(users, items)
        for spell in SPELLINGS:
            assert_allclose(plain.predict(spell(users), spell(items)), expected)
            assert plain.recommend(np.asarray(spell([3]))[0]).equals(plain.recommend(3))
        mixed = clone(model).fit(half_as_text(users), half_as_text(items), ratings)
        assert_allclose(mixed.predict(users, items.astype(str)), expected)

    def test_new_ids_get_a_rating_near_the_mean(self, model, seen):
        predicted = clone(model).fit(*seen).predict(["new", 0, "new"], ["new", "new", 0])
        assert predicted[0] == pytest.approx(seen[2].mean(), abs=0.1)
        assert np.all((predicted >= 1) & (predicted <= 5))

    def test_recommendations_are_the_best_unrated_items(self, model, seen):
        users, items, _ = seen
        model = clone(model).fit(*seen)
        unrated = np.setdiff1d(items, items[users == 3])
        scores = model.predict([3] * len(unrated), unrated, clip=False)
        best = model.recommend(3, n=4)
        assert set(best.index) <= set(unrated)
        assert_allclose(best, np.sort(scores)[::-1][:4])

    @pytest.mark.filterwarnings("ignore:SGD was still improving")
    def test_a_single_rating_and_use_before_fit(self, model):
        with pytest.raises(NotFittedError):
            model.predict([1], [1])
        assert_allclose(clone(model).fit([1], [1], [4]).predict([1, 2], [1, 2]), 4)


def test_text_finds_numbers_but_not_other_text():
    model = ItemMean().fit([1, 2], [10, 20], [1, 5])
    assert_allclose(model.predict([1, 1, 1], ["10", "20", "30"]), [1, 5, 3])
    assert_allclose(ItemMean().fit([1, 2], ["7", "8"], [1, 5]).predict([1], ["07"]), 3)


def test_folding_in_and_similar_items_take_any_spelling(seen):
    model = MatrixFactorization(2, alpha=3).fit(*seen)
    assert model.similar_items("4").equals(model.similar_items(4))
    respelt = model.fold_in("99", ["1", 1.0, "2"], [4, 2, 5]).recommend(99)
    assert respelt.equals(model.fold_in(99, [1, 2], [3, 5]).recommend(99))
    with pytest.raises(ValueError, match="already"):
        model.fold_in("4", [1], [3])


def test_pairs_may_come_in_any_type_and_named_columns_in_any_order(seen):
    pairs, ratings = pd.DataFrame({"user": seen[0], "item": seen[1]}), seen[2]
    model = PairRegressor(BiasFromMean())
    expected = model.fit(pairs, ratings).predict(pairs)
    assert_allclose(model.predict(pairs[["item", "user"]]), expected)
    forms = [pairs.to_numpy(kind) for kind in (float, object)] + [pairs.to_numpy().astype(str)]
    for known in forms:
        for asked in forms:
            assert_allclose(model.fit(known, ratings).predict(asked), expected)


def test_precision_matches_ids_of_any_type():
    assert precision_at_n({1: [10, 20], 2: [5]}, {"1": {"10", 20.0}, 2.0: ["6"]}, n=2) == 0.5
    assert precision_at_n({1: [10, 20]}, {1: {10}, "1": {"20", "10"}}, n=2) == 1
    everyone = dict.fromkeys(range(3), range(100))
    assert precision_at_n(everyone, everyone, np.int8(100)) == 1


def test_no_result_depends_on_the_width_of_a_number_or_on_an_index():
    wide = Ratings(np.array([0, 120]), np.array([100, 3]), np.array([200.0, 1]), (121, 101))
    narrow = Ratings(*map(np.int8, wide[:2]), np.uint8(wide.values), wide.shape)
    assert (additive_design(narrow) != additive_design(wide)).nnz == 0
    assert narrow.minus(5).values.tolist() == [195, -4]
    others = np.arange(202).reshape(101, 2)
    expected = solve_each(wide.sparse(), others.astype(float), np.ones(2))
    for solve in (solve_each, solve_all):
        R = wide.sparse().astype(np.uint8).tocsc()
        assert_allclose(solve(R, np.uint8(others), np.uint8([1, 1])), expected)
    similarities = pd.Series(np.uint8([0, 200, 100]), index=[2, 0, 1])
    assert neighbour_vote(similarities, [9, 1, 4], 2, 0) == 2
    assert simulate_ratings(rank=np.int8(3)).equals(simulate_ratings(rank=3))


@pytest.mark.parametrize("model", [AdditiveModel(), NeighbourModel()], ids=repr)
def test_the_unit_of_a_rating_does_not_matter(model, seen):
    users, items, ratings = seen
    expected = clone(model).fit(*seen).predict(users, items)
    tiny = clone(model).fit(users, items, ratings * 1e-20).predict(users, items)
    assert_allclose(tiny * 1e20, expected)


def test_a_user_whom_the_biases_explain_exactly_has_no_neighbours(seen):
    known = [np.append(column, last) for column, last in zip(seen, [99, 0, 4])]
    asked = [99] * 20, range(20)
    expected = AdditiveModel(0).fit(*known).predict(*asked)
    assert_allclose(NeighbourModel(alpha=0).fit(*known).predict(*asked), expected)


def test_a_sweep_solves_for_the_users_and_then_for_the_items(seen):
    centred, penalties = GlobalMean().fit(*seen).ratings_.minus(3), np.array([2.0, 1, 1])
    start = np.random.default_rng(0).normal(size=(20, 3))
    users, items = next(als_sweeps(centred, start, penalties))
    assert_allclose(users, solve_each(centred.sparse(), start, penalties))
    assert_allclose(items, solve_each(centred.T.sparse(), users, penalties))


def test_a_rating_of_zero_is_a_rating():
    users, items, ratings = TINY
    model = MatrixFactorization(1, alpha=0.5)
    expected = clone(model).fit(*TINY).predict(users, items) - 3
    assert_allclose(
        model.fit(users, items, np.subtract(ratings, 3)).predict(users, items), expected
    )


def test_repeated_ratings_are_averaged():
    model = UserMean().fit(["a", "a", "a"], ["x", "x", "y"], [1, 3, 5])
    assert_allclose(model.predict(["a"], ["x"]), 3.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: UserMean().fit([1, 2], [1], [3, 4]), "same number of rows"),
        (lambda: UserMean().fit([1, None], [1, 2], [3, 4]), "users has missing ids"),
        (lambda: UserMean().fit([1, 2], [1, 2], [3, np.nan]), "only the ratings that are known"),
        (lambda: UserMean().fit([1, " "], [1, 2], [3, 4]), "users has blank ids"),
        (lambda: UserMean().fit(*TINY).predict(["a"], [""]), "items has blank ids"),
        (lambda: UserMean().fit([1, 2], [1, 2], [3, " "]), "blank"),
        (lambda: UserMean().fit(np.float32([2**24, 1]), [1, 2], [3, 4]), "may have been rounded"),
        (lambda: UserMean().fit([2**60 + 1, 0.5], [1, 2], [3, 4]), "may have been rounded"),
        (lambda: UserMean().fit(["7", "07"], [1, 2], [3, 4]).predict([7], [1]), "could be any"),
        (lambda: UserMean().fit([1], [1], [1e200]), "change its units"),
        (lambda: MatrixFactorization(0).fit(*TINY).similar_items("x"), "no direction"),
        (lambda: solve_each(np.eye(2), np.eye(2), [1, 1]), "R must be sparse"),
        (lambda: additive_design(Ratings([0], [-1], [4], (1, 1))), "positions"),
        (lambda: precision_at_n({1: [5], "1": [6]}, {1: [5]}), "two lists"),
        (lambda: precision_at_n({1: ["ab"]}, {1: "ab"}), "list of items"),
        (lambda: UserMean().fit(*TINY).predict("a", "x"), "single id"),
        (lambda: MatrixFactorization(alpha=0).fit(*TINY), "alpha must be a number above 0"),
        (lambda: MatrixFactorization().fit(*TINY).similar_items("w"), "no rating in training"),
        (lambda: MatrixFactorization().fit(*TINY).fold_in("a", ["x"], [1]), "already"),
        (lambda: RowColumnModel("multiply", learning_rate=5).fit(*TINY), "diverged"),
        (lambda: RowColumnModel(learning_rate=50).fit(*TINY), "diverged"),
        (lambda: NeighbourModel(by="films").fit(*TINY), "by must be one of"),
        (lambda: ResidualStack([]).fit(*TINY), "at least one"),
        (lambda: PairRegressor(UserMean()).fit([[1, 2, 3]], [4]), "two columns"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_one_sgd_step_by_hand():
    known = Ratings(np.array([0]), np.array([0]), np.array([4.0]), (1, 1))
    r, c = sgd_epoch(
        known, np.array([0]), np.array([1.0]), np.array([2.0]), "multiply", 2, 0.5, 0.1
    )
    assert_allclose([r[0], c[0]], [1 - 0.1 * (-8 + 1), 2 - 0.1 * (-4 + 2)])


@pytest.mark.parametrize("combine", ["add", "multiply"])
@pytest.mark.parametrize("power", [1, 1.5, 2])
def test_an_epoch_of_small_steps_follows_the_gradient_of_the_stated_objective(seen, combine, power):
    """It would not if each step paid the whole penalty, as Elkan's update does."""
    known = GlobalMean().fit(*seen).ratings_
    z, m = np.random.default_rng(0).normal(size=sum(known.shape)), known.shape[0]

    def objective(z):
        errors = getattr(np, combine)(z[known.rows], z[m + known.columns]) - known.values
        return np.sum(np.abs(errors) ** power) + 3 * z @ z

    gradient = [(objective(z + h) - objective(z - h)) / 2e-6 for h in 1e-6 * np.eye(len(z))]
    order = np.arange(len(known.values))
    moved = np.concatenate(sgd_epoch(known, order, z[:m], z[m:], combine, power, 3, 1e-8))
    assert_allclose((z - moved) / 1e-8, gradient, atol=1e-3)


def test_sgd_reaches_the_least_squares_biases(seen):
    by_sgd = RowColumnModel(alpha=3, learning_rate=0.05, epochs=100).fit(*seen)
    assert_allclose(by_sgd.column_values_, AdditiveModel(3).fit(*seen).item_bias_, atol=0.02)


@pytest.mark.parametrize(("power", "centre"), [(1, 5), (2, 4)])
def test_the_power_chooses_the_median_or_the_mean(power, centre):
    ratings = np.tile([1, 5, 5, 5], 50)
    model = RowColumnModel(power=power, learning_rate=0.002).fit([0] * 200, range(200), ratings)
    assert model.predict([0], ["new"])[0] == pytest.approx(centre, abs=0.1)


def test_a_stack_adds_a_model_of_the_residuals(seen):
    stack = ResidualStack([UserMean(), ItemMean()]).fit(*seen)
    assert_allclose(stack.predict(*seen[:2]), BiasFromMean().fit(*seen).predict(*seen[:2]))
    assert_allclose(stack.first(1).predict(*seen[:2]), UserMean().fit(*seen).predict(*seen[:2]))


def test_rank_by_rank_approaches_the_truncated_svd():
    users, items, ratings = columns(simulate_ratings(30, n_items=20))
    stack = rank_by_rank(3, alpha=0, epochs=40).fit(users, items, ratings)
    s = np.linalg.svd(ratings.reshape(30, 20), compute_uv=False)
    for k in (1, 2, 3):
        error = np.sum((stack.first(k).predict(users, items, clip=False) - ratings) ** 2)
        assert error == pytest.approx(np.sum(s[k:] ** 2), rel=0.02)


@pytest.mark.parametrize("model", [MatrixFactorization(max_iter=1), RowColumnModel(epochs=2)])
def test_stopping_early_warns(model, seen):
    with pytest.warns(ConvergenceWarning):
        model.fit(*seen)


@given(seed=st.integers(0, 999), rank=st.integers(0, 6), share=st.floats(0.05, 1))
def test_the_batched_solver_equals_the_plain_one(seed, rank, share):
    rng = np.random.default_rng(seed)
    rows, cols = np.nonzero(rng.random((7, 9)) < share)
    R = Ratings(rows, cols, rng.integers(-2, 3, len(rows)).astype(float), (7, 9)).sparse()
    others, penalties = rng.normal(size=(9, rank + 1)), rng.uniform(0.01, 5, rank + 1)
    assert_allclose(solve_all(R, others, penalties), solve_each(R, others, penalties), atol=1e-9)


def test_the_batched_solver_takes_rows_of_every_length_in_several_batches(monkeypatch):
    monkeypatch.setattr(als, "BLOCK", 50)
    rng = np.random.default_rng(0)
    rows, cols = np.nonzero(np.arange(70) < rng.permutation(71)[:, None])
    R = Ratings(rows, cols, rng.normal(size=len(rows)), (71, 70)).sparse()
    others, penalties = rng.normal(size=(70, 9)), rng.uniform(0.01, 5, 9)
    assert_allclose(solve_all(R, others, penalties), solve_each(R, others, penalties), atol=1e-9)


def test_a_larger_table_starts_with_factors_as_large_and_needs_about_as_many_sweeps():
    users, items, ratings = columns(simulate_ratings(60, n_items=40, share_seen=0.3).query("seen"))

    def start_and_sweeps(copies):
        copy = np.arange(copies)[:, None]
        known = (users + 60 * copy).ravel(), (items + 40 * copy).ravel(), np.tile(ratings, copies)
        model = MatrixFactorization(3, alpha=5).fit(*known)
        start = als.first_guess(model.ratings_.minus(model.mean_), 3, seed=0)
        return start[:, 1:].std(), len(model.history_)

    (size, sweeps), (later_size, later_sweeps) = start_and_sweeps(1), start_and_sweeps(30)
    assert later_size == pytest.approx(size, rel=0.1)
    assert later_sweeps <= sweeps + 1


def test_als_reaches_the_minimum_that_a_general_optimiser_finds():
    users, items, ratings = columns(simulate_ratings(8, n_items=6, share_seen=0.8).query("seen"))

    def objective(z):
        P, Q = np.split(z.reshape(14, 3), [8])
        fitted = P[users, 0] + Q[items, 0] + np.sum(P[users, 1:] * Q[items, 1:], axis=1)
        return np.sum((ratings - ratings.mean() - fitted) ** 2) + np.sum(z**2 * ([2, 1, 1] * 14))

    model = MatrixFactorization(2, alpha=1, bias_alpha=2, tol=1e-12).fit(users, items, ratings)
    best = minimize(objective, np.random.default_rng(0).normal(size=42))
    assert model.history_[-1] == pytest.approx(best.fun, rel=1e-6)


@given(seed=st.integers(0, 999), rank=st.sampled_from([1, 3, 40]), alpha=st.floats(0.5, 20))
def test_no_sweep_raises_the_objective(seed, rank, alpha):
    known = columns(simulate_ratings(10, n_items=8, share_seen=0.5, seed=seed).query("seen"))
    history = MatrixFactorization(rank, alpha=alpha, seed=seed).fit(*known).history_
    assert np.all(np.diff(history) <= 1e-9)


def test_folding_in_a_known_users_ratings_gives_that_user(seen):
    users, items, ratings = seen
    model = MatrixFactorization(2, alpha=3, tol=1e-12, max_iter=999).fit(*seen)
    twin = model.fold_in("twin", [*items[users == 4], "unknown"], [*ratings[users == 4], 1])
    pd.testing.assert_series_equal(twin.recommend("twin"), model.recommend(4), atol=1e-4)
    assert "twin" not in model.users_
    assert_allclose(model.fold_in("shy", [], []).recommend("shy"), model.recommend("new"))


def test_similar_items_are_ranked_by_cosine(seen):
    from sklearn.metrics.pairwise import cosine_similarity

    model = MatrixFactorization(3, alpha=2).fit(*seen)
    cosines = pd.Series(cosine_similarity(model.item_factors_)[0], model.items_).iloc[1:]
    similar = model.similar_items(model.items_[0], n=5)
    pd.testing.assert_series_equal(similar, cosines.nlargest(5), check_names=False)
    assert model.similar_items(0, min_ratings=999).empty


def test_a_vote_by_hand():
    similarities, residuals = np.array([0.2, -0.9, 0.6, 0.1]), np.array([-1, 5, 1, 5])
    assert neighbour_vote(similarities, residuals, k=2, damping=0.2) == pytest.approx(0.4)
    assert neighbour_vote(-np.abs(similarities), residuals, k=2, damping=0) == 0


@pytest.mark.parametrize("by", ["users", "items"])
def test_neighbours_match_a_dense_calculation(by, seen, monkeypatch):
    monkeypatch.setattr(neighbours, "SIMILARITIES_AT_ONCE", 100)  # several blocks
    users, items, ratings = seen
    baseline = AdditiveModel().fit(*seen)
    E = np.zeros((30, 20))
    E[users, items] = ratings - baseline.predict(users, items, clip=False)
    asked = np.argwhere(E == 0)
    E, pairs = (E, asked) if by == "users" else (E.T, asked[:, ::-1])
    cosines = E @ E.T / np.outer(*[np.linalg.norm(E, axis=1)] * 2)
    expected = baseline.predict(*asked.T, clip=False)
    for n, (i, j) in enumerate(pairs):
        votes = sorted((s, e) for s, e in zip(cosines[i], E[:, j]) if e and s > 0)[-3:]
        expected[n] += sum(s * e for s, e in votes) / (0.1 + sum(s for s, _ in votes))
    assert_allclose(NeighbourModel(3, by=by).fit(*seen).predict(*asked.T, clip=False), expected)


def test_similarities_are_formed_only_between_rows_that_share_a_column():
    pairs = Ratings(np.arange(6), np.arange(6) // 2, np.array([1.0, 2, 1, -1, 3, 3]), (6, 3))
    found = [dict(zip(*row)) for row in neighbours.cosines_with(pairs, np.array([2, 0]))]
    assert found == [pytest.approx({2: 1, 3: -1}), pytest.approx({0: 1, 1: 1})]


def test_precision_counts_empty_places_as_misses_and_reads_recommendations():
    assert precision_at_n({"a": [1]}, {"a": {1}, "b": {1}}, n=2) == 0.25
    assert precision_at_n({"a": Bimean().fit(*TINY).recommend("a")}, {"a": {"z"}}, n=1) == 1


def test_selection_inflates_predictions_for_unseen_ratings():
    for selection, low, high in [(0, -0.05, 0.05), (0.8, 0.4, 1)]:
        table = simulate_ratings(selection=selection)
        users, items, truth = columns(table.query("not seen"))
        model = AdditiveModel().fit(*columns(table.query("seen")))
        assert low < np.mean(model.predict(users, items) - truth) < high


def test_a_recommender_works_in_scikit_learns_search(seen):
    grid = {"model__rank": [0, 2]}
    search = GridSearchCV(
        PairRegressor(MatrixFactorization(alpha=3)),
        grid,
        cv=KFold(3, shuffle=True, random_state=0),
        error_score="raise",
    )
    assert search.fit(np.column_stack(seen[:2]), seen[2]).best_params_ == {"model__rank": 2}


def test_movielens_figures(movielens):
    train, (users, items, truth) = movielens
    models = [GlobalMean(), Bimean(), AdditiveModel(), MatrixFactorization()]
    predictions = [model.fit(*train).predict(users, items) for model in models]
    errors = [rmse(truth, predicted) for predicted in predictions]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 0.88  # Surprise's default SVD gives 0.896 on this split
    assert mae(truth, predictions[-1]) < 0.68


def test_memory_follows_the_ratings_and_not_the_table():
    def peak(n):
        users, items = np.random.default_rng(0).integers(n // 10, size=(2, n))
        tracemalloc.start()
        MatrixFactorization().fit(users, items, (users + items) % 5)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(100_000) < 11 * peak(10_000)  # the table has 100 times the cells
