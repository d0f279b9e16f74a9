# %% [markdown]
# # Assignment 11. Recommenders
#
# You will write the steps inside a recommender, and then build one. Everything that you need is in
# the [lesson](../notebooks/11_recommenders.ipynb). In q1 to q4, write the calculation yourself: a
# function that calls `coursekit.recommenders` earns nothing. Arguments that hold several numbers
# are numpy arrays.

# %%
import numpy as np

# %% [markdown]
# ## q1. Films first, with shrinkage
#
# The lesson's "bias from mean" model finds the users' biases first and does not shrink. Turn it
# round, and add shrinkage. With $\mu$ the mean of all the ratings, and $n_j$ and $n_i$ the numbers
# of ratings of item $j$ and by user $i$:
#
# $$c_j = \frac{\sum_{i \text{ rated } j} (x_{ij} - \mu)}{n_j + \alpha}, \quad\text{then}\quad
# b_i = \frac{\sum_{j \text{ rated by } i} (x_{ij} - \mu - c_j)}{n_i + \alpha}.$$
#
# Write `shrunken_predictions(known, wanted, alpha)`. `known` is a list of `(user, item, rating)`,
# with at least one entry and no pair twice. `wanted` is a list of `(user, item)`. Return a list
# with $\mu + b_i + c_j$ for each wanted pair, in order and not clipped. Ids are strings or
# integers, and a user may have the same id as an item. A user or item with no known rating has a
# bias of 0. `alpha` may be 0.


# %%
def shrunken_predictions(known, wanted, alpha):
    # BEGIN SOLUTION
    def shrunken_means(pairs):
        groups = {}
        for key, value in pairs:
            groups.setdefault(key, []).append(value)
        return {key: sum(values) / (len(values) + alpha) for key, values in groups.items()}

    mu = np.mean([rating for _, _, rating in known])
    c = shrunken_means((item, rating - mu) for _, item, rating in known)
    b = shrunken_means((user, rating - mu - c[item]) for user, item, rating in known)
    return [mu + b.get(user, 0) + c.get(item, 0) for user, item in wanted]
    # END SOLUTION


# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    Estimator,
    Function,
    Number,
    Written,
    case,
    holdout,
    mistake,
    right,
    wrong,
)

LIBRARY = ["coursekit.recommenders"]


@mistake("The order matters. Find the items' biases first, and the users' from what those leave.")
def users_first(known, wanted, alpha):
    swapped = [(item, user, rating) for user, item, rating in known]
    return shrunken_predictions(swapped, [pair[::-1] for pair in wanted], alpha)


@mistake("These are plain means. Shrinkage adds α imaginary ratings to each denominator.")
def not_shrunk(known, wanted, alpha):
    return shrunken_predictions(known, wanted, 0)


@mistake(
    "Your users' biases ignore which items they rated. Someone who saw only good films is not "
    "generous: take each item's bias off first."
)
def independent_biases(known, wanted, alpha):
    mu = np.mean([row[2] for row in known])

    def bias(place, key):
        gaps = [row[2] - mu for row in known if row[place] == key]
        return sum(gaps) / (len(gaps) + alpha) if gaps else 0

    return [mu + bias(0, user) + bias(1, item) for user, item in wanted]


@mistake("When only one of the two ids is new, you still know the other's bias. Use it.")
def gives_up_on_new_ids(known, wanted, alpha):
    users, items, ratings = zip(*known)
    return [
        value if user in users and item in items else np.mean(ratings)
        for (user, item), value in zip(wanted, shrunken_predictions(known, wanted, alpha))
    ]


def draw_ratings(rng):
    cells = rng.choice(30, 16, replace=False)
    known = [(f"u{cell // 6}", f"f{cell % 6}", int(rng.integers(1, 6))) for cell in cells]
    wanted = [(f"u{rng.integers(6)}", f"f{rng.integers(7)}") for _ in range(6)]
    return case(known, wanted, int(rng.integers(1, 6)))


FOUR = [("A", "P", 5), ("A", "Q", 4), ("B", "P", 2), ("B", "R", 1)]
q1 = Function(
    shrunken_predictions,
    points=3,
    visible=[
        case(FOUR, [("A", "R"), ("B", "Q")], 1),
        case(FOUR, [("A", "new")], 2),
        case([(1, 2, 5), (2, 1, 0), (2, 2, 4)], [(1, 1), (3, 2), (2, 3)], 0),
        case([(1, 1, 5), (1, 2, 5), (2, 2, 1), (3, 1, 5), (2, 3, 1), (4, 4, 1)], [(2, 4)], 0),
    ],
    hidden={
        "new ids and no shrinkage": [case(FOUR, [("Z", "Q"), ("B", "Z"), ("Z", "Z")], 0)],
        "users and items with the same ids": [
            case([(1, 1, 5), (1, 2, 0), (2, 1, 3), (70, 2, 1)], [(2, 2), (70, 1), (1, 70)], 0.5)
        ],
    },
    draw=draw_ratings,
    mistakes=[users_first, not_shrunk, independent_biases, gives_up_on_new_ids],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q2. One step of SGD, with vectors
#
# In the lesson, SGD learned one number per user and item. Now let them be vectors, and predict
# $u \cdot v$. One rating $x$, by a user who has `n_user` ratings of an item that has `n_item`,
# carries this part of the objective:
#
# $$|u\cdot v - x|^p
# + \alpha\left(\frac{\|u\|^2}{n_\text{user}} + \frac{\|v\|^2}{n_\text{item}}\right).$$
#
# Write `sgd_step(u, v, x, n_user, n_item, p, alpha, rate)`. Return `(new_u, new_v)`: each vector
# minus `rate` times the gradient of that expression. Take both gradients at the old `u` and `v`.
# $p$ is at least 1. When the error is exactly 0, the slope of the first term is 0.


# %%
def sgd_step(u, v, x, n_user, n_item, p, alpha, rate):
    # BEGIN SOLUTION
    error = u @ v - x
    slope = p * abs(error) ** (p - 1) * np.sign(error)
    new_u = u - rate * (slope * v + 2 * alpha * u / n_user)
    new_v = v - rate * (slope * u + 2 * alpha * v / n_item)
    return new_u, new_v
    # END SOLUTION


# %% tags=["grader"]
def step_with_slope(slope, u, v, n_user, n_item, alpha, rate):
    return sgd_step(u, v, u @ v - slope / 2, n_user, n_item, 2, alpha, rate)


@mistake(
    "You moved u and then used the new u in v's gradient. Work out both before changing either."
)
def uses_the_new_u(u, v, x, n_user, n_item, p, alpha, rate):
    new_u = sgd_step(u, v, x, n_user, n_item, p, alpha, rate)[0]
    slope = p * abs(u @ v - x) ** (p - 1) * np.sign(u @ v - x)
    return new_u, v - rate * (slope * new_u + 2 * alpha * v / n_item)


@mistake(
    "This step pays the whole penalty. A user is visited once for each of their ratings, so each "
    "visit pays only its share."
)
def whole_penalty(u, v, x, n_user, n_item, p, alpha, rate):
    return sgd_step(u, v, x, 1, 1, p, alpha, rate)


@mistake(
    "Your step is the same whether the prediction is too high or too low. What is the slope of |e|?"
)
def no_sign(u, v, x, n_user, n_item, p, alpha, rate):
    return step_with_slope(p * abs(u @ v - x) ** (p - 1), u, v, n_user, n_item, alpha, rate)


@mistake("The penalty's part is half of what it should be. Differentiate ‖u‖² again.")
def half_penalty(u, v, x, n_user, n_item, p, alpha, rate):
    return sgd_step(u, v, x, n_user, n_item, p, alpha / 2, rate)


@mistake("Your step is right only for some powers. What is the slope of |e|ᵖ for any p?")
def no_power(u, v, x, n_user, n_item, p, alpha, rate):
    error = u @ v - x
    slope = np.sign(error) if p == 1 else 2 * error
    return step_with_slope(slope, u, v, n_user, n_item, alpha, rate)


@mistake(
    "You raise the error itself to a power, and it may be negative. Treat its size and its sign "
    "apart."
)
def signed_power(u, v, x, n_user, n_item, p, alpha, rate):
    with np.errstate(invalid="ignore"):
        return step_with_slope(p * (u @ v - x) ** (p - 1), u, v, n_user, n_item, alpha, rate)


@mistake("An error of exactly 0 counts as negative in your step. Its slope is 0.")
def zero_is_negative(u, v, x, n_user, n_item, p, alpha, rate):
    slope = p * abs(u @ v - x) ** (p - 1) * (1 if u @ v > x else -1)
    return step_with_slope(slope, u, v, n_user, n_item, alpha, rate)


def draw_step(rng):
    u, v = rng.normal(size=(2, rng.integers(2, 6))).round(2)
    counts = rng.integers(2, 30, size=2).tolist()
    return case(u, v, rng.normal(0, 2), *counts, float(rng.choice([1, 1.5, 2, 3])), 3.0, 0.05)


U, V = np.array([1.0, 2.0]), np.array([0.5, 1.0])
q2 = Function(
    sgd_step,
    points=3,
    visible=[
        case(U, V, 4.0, 2, 5, 2, 0.0, 0.1),
        case(U, V, 1.0, 2, 5, 1, 1.0, 0.1),
        case(U, V, 4.5, 2, 5, 3, 0.0, 0.1),
        case(U, V, 6.5, 2, 5, 1.5, 0.0, 0.1),
        case(U, 2 * V, 5.0, 2, 5, 1, 1.0, 0.1),
    ],
    hidden={
        "an error of exactly 0": [case(U, V, 2.5, 4, 2, p, 1.0, 0.1) for p in (1, 2)],
        "a fractional power": [case(U, V, x, 3, 7, 1.5, 2.0, 0.02) for x in (1.0, 5.0)],
    },
    draw=draw_step,
    mistakes=[
        uses_the_new_u,
        whole_penalty,
        no_sign,
        half_penalty,
        no_power,
        signed_power,
        zero_is_negative,
    ],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q3. Fold in a new film
#
# A film has just come out, and a few known users have rated it. Hold the users fixed, and find the
# film's bias $c$ and factors $v$ that minimise
#
# $$\sum_{i \text{ rated it}} (x_i - \mu - b_i - c - u_i\cdot v)^2
# + \alpha\|v\|^2 + \alpha_b\,c^2.$$
#
# Write `fold_in_film(ratings, mu, b, U, alpha, bias_alpha)`. `ratings` has an entry for *every*
# user, which is `np.nan` if they have not rated the film; 0 is a real rating. `b` holds the users'
# biases, and `U` has a row of factors for each. Both penalties are above 0. Return `(c, v)`, a
# number and a vector. If nobody has rated the film, the same objective still has a minimum.


# %%
def fold_in_film(ratings, mu, b, U, alpha, bias_alpha):
    # BEGIN SOLUTION
    rated = ~np.isnan(ratings)
    Z = np.column_stack([np.ones(len(U)), U])[rated]
    penalties = np.diag([bias_alpha] + [alpha] * U.shape[1])
    w = np.linalg.solve(Z.T @ Z + penalties, Z.T @ (ratings - mu - b)[rated])
    return w[0], w[1:]
    # END SOLUTION


# %% tags=["grader"]
@mistake("You counted a missing rating as 0 stars. Leave those users out of the regression.")
def holes_are_zero(ratings, mu, b, U, alpha, bias_alpha):
    return fold_in_film(np.nan_to_num(ratings), mu, b, U, alpha, bias_alpha)


@mistake(
    "Users who have not rated the film are still in your ZᵀZ, as if they had found it ordinary. "
    "Their rows must go, not only their targets."
)
def holes_are_ordinary(ratings, mu, b, U, alpha, bias_alpha):
    return fold_in_film(np.where(np.isnan(ratings), mu + b, ratings), mu, b, U, alpha, bias_alpha)


@mistake("The film is getting credit for its raters' generosity. What else belongs in the target?")
def ignores_user_bias(ratings, mu, b, U, alpha, bias_alpha):
    return fold_in_film(ratings, mu, 0 * b, U, alpha, bias_alpha)


@mistake("The bias has a penalty of its own. It goes in the first place on the diagonal.")
def one_penalty(ratings, mu, b, U, alpha, bias_alpha):
    return fold_in_film(ratings, mu, b, U, alpha, alpha)


@mistake(
    "You found the bias first and the factors afterwards. Each changes the other's best value, so "
    "one regression must find both."
)
def one_after_the_other(ratings, mu, b, U, alpha, bias_alpha):
    rated = ~np.isnan(ratings)
    Z, target = U[rated], (ratings - mu - b)[rated]
    c = target.sum() / (rated.sum() + bias_alpha)
    return c, np.linalg.solve(Z.T @ Z + alpha * np.eye(U.shape[1]), Z.T @ (target - c))


def draw_film(rng):
    ratings = rng.integers(1, 6, 12).astype(float)
    ratings[rng.choice(12, 5, replace=False)] = np.nan
    factors = rng.normal(size=(12, rng.integers(1, 4))).round(2)
    return case(ratings, 3.5, rng.normal(0, 0.4, 12).round(2), factors, 4.0, 1.5)


USERS = (3.0, np.array([0.5, 0.0, -0.5]), np.array([[1.0, 0.0], [2.0, 1.0], [-1.0, 1.0]]), 1.0, 2.0)
q3 = Function(
    fold_in_film,
    points=3,
    visible=[
        case(np.array([5.0, 4.0, 1.0]), *USERS),
        case(np.array([5.0, np.nan, 2.0]), *USERS),
        case(np.array([0.0, 4.0, np.nan]), *USERS),
        case(np.array([np.nan]), 3.5, np.array([0.5]), np.array([[2.0]]), 2.0, 1.0),
    ],
    hidden={
        "nobody has rated it": [case(np.full(3, np.nan), *USERS)],
        "a single rating, of 0": [case(np.array([np.nan, 0.0, np.nan]), *USERS)],
    },
    draw=draw_film,
    mistakes=[
        holes_are_zero,
        holes_are_ordinary,
        ignores_user_bias,
        one_penalty,
        one_after_the_other,
    ],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q4. Recall at N
#
# Precision asks how much of a list was good. **Recall** asks how much of what was good made the
# list.
#
# Write `recall_at_n(scores, rated, liked, n)`. The three tables have a row per user and a column
# per item. `scores` holds predictions, which may be negative and never tie within a row. `rated` is
# `True` where the user rated the item in training. `liked` is `True` where they liked it in the
# test set, and never where `rated` is.
#
# A user's list holds their `n` best-scoring items among those not rated in training, or all of
# those if there are fewer. Their recall is the share of their liked items that are on the list.
# Return the mean recall of the users who liked at least one item; there is always such a user.


# %%
def recall_at_n(scores, rated, liked, n):
    # BEGIN SOLUTION
    lists = np.argsort(np.where(rated, np.inf, -scores), axis=1)[:, :n]
    hits = np.take_along_axis(liked, lists, axis=1).sum(axis=1)
    wanted = liked.sum(axis=1)
    return np.mean(hits[wanted > 0] / wanted[wanted > 0])
    # END SOLUTION


# %% tags=["grader"]
@mistake("Items that the user has already rated are taking up places on the list.")
def recommends_rated(scores, rated, liked, n):
    return recall_at_n(scores, np.zeros_like(rated), liked, n)


@mistake("Your lists hold the lowest scores. Which way does argsort sort?")
def worst_first(scores, rated, liked, n):
    return recall_at_n(-scores, rated, liked, n)


@mistake("A user who liked nothing has no recall, not a recall of 0. Leave them out of the mean.")
def counts_everyone(scores, rated, liked, n):
    return recall_at_n(scores, rated, liked, n) * liked.any(axis=1).mean()


@mistake(
    "You pooled the hits of all the users, so busy users count for more. Average their recalls."
)
def pooled(scores, rated, liked, n):
    lists = np.argsort(np.where(rated, np.inf, -scores), axis=1)[:, :n]
    return np.take_along_axis(liked, lists, axis=1).sum() / liked.sum()


@mistake("You gave the rated items a score of 0, and that beats every negative score.")
def rated_score_zero(scores, rated, liked, n):
    return recall_at_n(np.where(rated, 0, scores), np.zeros_like(rated), liked, n)


def draw_lists(rng):
    kinds = rng.choice(3, (8, 12), p=[0.45, 0.3, 0.25])
    kinds[0, 0], kinds[-1] = 2, kinds[-1] % 2
    return case(rng.uniform(1, 5, kinds.shape), kinds == 1, kinds == 2, int(rng.integers(2, 5)))


SCORES = np.array([[5.0, 4.0, 3.0, 2.0], [1.0, 2.0, 3.0, 4.0], [2.0, 4.0, 1.0, 3.0]])
KINDS = np.array([[1, 0, 2, 0], [2, 2, 0, 2], [0, 1, 0, 0]])  # 1 is rated, 2 is liked
q4 = Function(
    recall_at_n,
    points=3,
    visible=[
        case(SCORES[:2], KINDS[:2] == 1, KINDS[:2] == 2, 2),
        case(SCORES, KINDS == 1, KINDS == 2, 1),
        case(np.array([[-3.0, -1, -2]]), np.array([[1, 0, 0]]) == 1, np.array([[0, 1, 0]]) == 1, 1),
        case(np.array([[2.0, -1, 3]]), np.array([[1, 0, 0]]) == 1, np.array([[0, 1, 0]]) == 1, 4),
    ],
    hidden={
        "negative scores": [case(SCORES - 9, KINDS == 1, KINDS == 2, 2)],
        "fewer items than places": [case(SCORES, KINDS == 1, KINDS == 2, 6)],
    },
    draw=draw_lists,
    mistakes=[recommends_rated, worst_first, counts_everyone, pooled, rated_score_zero],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q5. Ask the neighbours
#
# The additive model predicts `baseline` stars for you and a film. Five other users have rated it.
# Their cosine `similarities` to you and their `residuals` on that film are below, in the same
# order. What does the lesson's neighbour model predict, with $k = 3$ and the given `damping` in the
# denominator?


# %% tags=["grader"]
def by_neighbours(baseline, similarities, residuals, damping):
    s, e = np.array(sorted(zip(similarities, residuals))[-3:]).T
    return baseline + s @ e / (damping + s.sum())


@mistake("That uses all four users who are like you. Only the k most similar have a vote.")
def all_positive(baseline, similarities, residuals, damping):
    s = np.maximum(similarities, 0)
    return baseline + s @ residuals / (damping + s.sum())


@mistake("You left out the damping, which shrinks a vote by weak neighbours towards 0.")
def undamped(baseline, similarities, residuals, damping):
    return by_neighbours(baseline, similarities, residuals, 0)


@mistake("That is the neighbours' correction. The prediction adds it to something.")
def correction_alone(baseline, similarities, residuals, damping):
    return by_neighbours(0, similarities, residuals, damping)


q5 = Number(
    by_neighbours,
    points=1,
    draw=lambda rng: {
        "baseline": int(rng.integers(25, 38)) / 10,
        "similarities": (
            rng.choice(np.arange(2, 13), 5, replace=False) * rng.permutation([1, 1, 1, 1, -1]) / 20
        ).tolist(),
        "residuals": (rng.integers(-15, 16, 5) / 10).tolist(),
        "damping": int(rng.integers(2, 6)) / 10,
    },
    tolerance=0.005,
    skip=[3, 11, 21, 29, 30, 34, 41, 42, 60, 61, 68, 73, 76, 77, 83, 84, 89, 90, 116],
    mistakes=[all_positive, undamped, correction_alone],
)

# %% [markdown]
# ## q6. What the models can and cannot do
#
# Which of these are true?

# %% tags=["grader"]
q6 = Choice(
    points=1,
    options=[
        wrong(
            "ALS never raises its objective, so it must end at the global minimum",
            "Never going up does not rule out stopping in a valley that is not the lowest.",
        ),
        right(
            "Before clipping, an additive model ranks the films in the same order for every user",
            "A user's bias shifts all of their predictions by the same amount.",
        ),
        wrong(
            "Two runs of ALS that make the same predictions must have learned the same factors",
            "Rotating all the vectors together changes no dot product.",
        ),
        wrong(
            "Adding films that nobody has rated changes the ALS predictions for the other films",
            "The error is summed over known ratings only, and an unrated film has none.",
        ),
        right(
            "To minimise MAE, the best single guess for the ratings 1, 5, 5 is 5",
            "Absolute error is least at the median.",
        ),
    ],
)

# %% [markdown]
# ## q7. Build a recommender
#
# Write `predict_ratings(X_train, y_train, X_test)`. The two tables have the columns `userId`,
# `movieId` and `timestamp` (seconds since 1970, when the rating was given), and `y_train` holds the
# stars. Return a predicted rating for each row of `X_test`. Some of its films are new.
#
# Here you may use all of `coursekit` except `coursekit.datasets`. No single model with its default
# settings reaches the last level. Try tuning; try averaging models that make different errors; and
# ask whether a person's mood during one sitting, of minutes or an hour, shows in their residuals.
# Keep it to a few seconds.


# %%
def predict_ratings(X_train, y_train, X_test):
    # BEGIN SOLUTION
    from coursekit.recommenders import AdditiveModel, MatrixFactorization, NeighbourModel

    known, wanted = ((X["userId"], X["movieId"]) for X in (X_train, X_test))
    residuals = y_train - AdditiveModel().fit(*known, y_train).predict(*known)
    # A sitting is one user in one stretch of ten minutes.
    sittings = [X["userId"] * 10**7 + X["timestamp"] // 600 for X in (X_train, X_test)]
    by_sitting = X_train.assign(e=residuals).groupby(sittings[0])["e"]
    mood = sittings[1].map(by_sitting.sum() / (by_sitting.size() + 5)).fillna(0).to_numpy()
    models = [MatrixFactorization(), NeighbourModel(by="items")]
    return mood + np.mean([model.fit(*known, y_train).predict(*wanted) for model in models], axis=0)
    # END SOLUTION


# %% tags=["grader"]
import pandas as pd

from coursekit import recommenders as rec
from coursekit.datasets import load_movielens_ratings
from coursekit.linear import Ridge
from coursekit.metrics import rmse

table = load_movielens_ratings()
table = table[table["userId"] % 2 == 0]


def predicted_by(model, X_train, y_train, X):
    return model.fit(X_train["userId"], X_train["movieId"], y_train).predict(
        X["userId"], X["movieId"]
    )


def residuals_of(X_train, y_train):
    return y_train - predicted_by(rec.AdditiveModel(), X_train, y_train, X_train)


def sitting_means(X_train, values, X_test, seconds=600, shrinkage=5):
    known, wanted = (X["userId"] * 10**7 + X["timestamp"] // seconds for X in (X_train, X_test))
    groups = pd.Series(values).groupby(known)
    return wanted.map(groups.sum() / (groups.size() + shrinkage)).fillna(0).to_numpy()


def factors_alone(X_train, y_train, X_test):
    return predicted_by(rec.MatrixFactorization(), X_train, y_train, X_test)


def biases_alone(X_train, y_train, X_test):
    return predicted_by(rec.AdditiveModel(), X_train, y_train, X_test)


def mood_by_the_day(X_train, y_train, X_test):
    mood = sitting_means(X_train, residuals_of(X_train, y_train), X_test, seconds=86_400)
    return factors_alone(X_train, y_train, X_test) + mood


def mood_that_fades(X_train, y_train, X_test):
    known = X_train.assign(e=residuals_of(X_train, y_train)).groupby("userId")
    mood = np.zeros(len(X_test))
    for user, rows in X_test.groupby("userId").indices.items():
        if user in known.groups:
            own = known.get_group(user)
            gaps = X_test["timestamp"].to_numpy()[rows, None] - own["timestamp"].to_numpy()
            weights = np.exp(-np.abs(gaps) / 300)
            mood[rows] = weights @ own["e"].to_numpy() / (weights.sum(axis=1) + 4)
    return factors_alone(X_train, y_train, X_test) + mood


def popularity(run):
    """How many training ratings each test row's film has."""
    known = run.arguments["X_train"]["movieId"].value_counts()
    return run.arguments["X_test"]["movieId"].map(known).fillna(0).to_numpy()


def strays(run, fewest, most):
    """How far it is from the solution, on films with that many ratings."""
    counts = popularity(run)
    return (run.result - run.good)[(fewest <= counts) & (counts <= most)].std()


def follows_only(run, column):
    spread = pd.Series(run.result).groupby(run.arguments["X_test"][column]).std()
    return spread.max() < 1e-9


def leaning(run, clue):
    """How much more than the solution it follows the user's "mean" or "nearest" rating in time."""
    known = run.arguments["X_train"].assign(stars=run.arguments["y_train"])
    known["mean"] = known.groupby("userId")["stars"].transform("mean")
    known["nearest"] = known["stars"] - known["mean"]
    wanted = run.arguments["X_test"].assign(excess=run.result - run.good)
    tables = (each.sort_values("timestamp", kind="stable") for each in (wanted, known))
    both = pd.merge_asof(*tables, on="timestamp", by="userId", direction="nearest")
    return both["excess"].cov(both[clue]) / both[clue].var()


FILM_FIRST = r"\([^,()]*(movie|item|film)[^,()]*, [^,()]*user"
FAINT_PENALTY = r"MatrixFactorization\([^)]*\balpha=([0-6](\.\d+)?|\de-\d+)[,)]"


@mistake(
    "`fit` and `predict` get the users and the films in different orders, so each id is looked up "
    "among the wrong kind.",
    sign=lambda run: (
        run.score > 0.95 and run.has("predict" + FILM_FIRST) != run.has("fit" + FILM_FIRST)
    ),
    at="(predict|fit)" + FILM_FIRST,
)
def ids_exchanged(X_train, y_train, X_test):
    model = rec.AdditiveModel().fit(X_train["userId"], X_train["movieId"], y_train)
    return model.predict(X_test["movieId"], X_test["userId"])


@mistake(
    "Your model takes the ids for amounts. They are only names: film 200 is not twice film 100.",
    sign=lambda run: (
        run.score > 0.93
        and run.has(r"Ridge|Regress|Forest|lstsq|Boost")
        and run.lacks(
            r"OneHot|dummies|groupby|csr_|design|Pair|Additive|Factoriz|Neighbour|bincount"
        )
    ),
    at=r"\.fit\(",
)
def ids_as_numbers(X_train, y_train, X_test):
    A, B = (((X - X_train.mean()) / X_train.std()).to_numpy() for X in (X_train, X_test))
    return Ridge().fit(A, y_train).predict(B)


@mistake(
    "A film that is new gets almost no stars from you. Its bias should be 0, and not its rating.",
    sign=lambda run: (
        run.result[popularity(run) == 0].mean() < 2.2
        and run.result[popularity(run) > 20].mean() > 3
    ),
    at=r"fillna|nan_to_num|\.get\(",
)
def new_films_get_nothing(X_train, y_train, X_test):
    return biases_alone(X_train, y_train, X_test) * X_test["movieId"].isin(X_train["movieId"])


@mistake(
    "You give a film the same rating whoever the user is. Some people are far more generous than "
    "others.",
    sign=lambda run: follows_only(run, "movieId"),
)
def users_ignored(X_train, y_train, X_test):
    return predicted_by(rec.ItemMean(), X_train, y_train, X_test)


@mistake(
    "You give a user the same rating whatever the film is. Are the films' ids used, and found?",
    sign=lambda run: follows_only(run, "userId"),
)
def films_ignored(X_train, y_train, X_test):
    return predicted_by(rec.UserMean(), X_train, y_train, X_test)


@mistake(
    "A user's generosity counts twice in your predictions. What you add to a model must come from "
    "its residuals, and not from the ratings.",
    sign=lambda run: (
        leaning(run, "mean") > 0.35
        and abs(run.result.mean() - run.good.mean()) < 0.2
        and run.result.std() < 1.7 * run.good.std()
    ),
    at="groupby",
)
def generosity_twice(X_train, y_train, X_test):
    mood = sitting_means(X_train, y_train - y_train.mean(), X_test)
    return biases_alone(X_train, y_train, X_test) + mood


@mistake(
    "Your factors fit the noise in the training ratings: their penalty is too weak. Judge a "
    "setting on ratings that the model was not fitted to.",
    sign=lambda run: (
        run.score > 0.89
        and run.has("MatrixFactorization")
        and (
            run.has(FAINT_PENALTY)
            or strays(run, 20, np.inf) > 0.4
            and run.result.std() > run.good.std()
            and leaning(run, "nearest") > -0.15
            and leaning(run, "nearest") < -0.03
        )
    ),
    at="alpha",
)
def factors_overfitted(X_train, y_train, X_test):
    return predicted_by(rec.MatrixFactorization(alpha=2), X_train, y_train, X_test)


@mistake(
    "You trust a film's one or two ratings as if they were hundreds. Its bias needs shrinking.",
    sign=lambda run: strays(run, 1, 2) > max(0.55, 1.7 * strays(run, 20, np.inf)),
    at=r"Additive|BiasFromMean|mean\(",
)
def biases_not_shrunk(X_train, y_train, X_test):
    return predicted_by(rec.BiasFromMean(), X_train, y_train, X_test)


@mistake(
    "Your predictions stay too near the overall mean. Is a penalty far too strong?",
    sign=lambda run: (
        run.result.std() < 0.65 * run.good.std()
        and run.has(r"alpha ?= ?\d{2}|Model\(\d{2}|\+ \d{2,}\)")
        and abs(run.result.mean() - run.good.mean()) < 0.2
        and np.corrcoef(run.result, run.good)[0, 1] > 0.5
    ),
    at="alpha|Additive",
)
def shrunk_too_far(X_train, y_train, X_test):
    return predicted_by(rec.AdditiveModel(alpha=200), X_train, y_train, X_test)


@mistake(
    "Your mood has the wrong sign: a sitting of high ratings lowers your prediction. Which way "
    "round is the residual?",
    sign=lambda run: (
        run.has("timestamp")
        and leaning(run, "nearest") < -0.15
        and run.result.std() > 0.75 * run.good.std()
        and abs(leaning(run, "mean")) < 0.3
    ),
    at=r"predict\(.* - ",
)
def mood_reversed(X_train, y_train, X_test):
    mood = sitting_means(X_train, -residuals_of(X_train, y_train), X_test)
    return biases_alone(X_train, y_train, X_test) + mood


@mistake(
    "Your mood swings too far. The mean of a sitting's few residuals is mostly noise, and needs "
    "shrinking as a bias does.",
    sign=lambda run: (
        run.has("timestamp")
        and leaning(run, "nearest") > -0.025
        and strays(run, 0, 0) > 0.18
        and abs(run.result.mean() - run.good.mean()) < 0.1
        and run.score < 0.95
        and run.has(r"mean\b")
    ),
    at=r"groupby.*mean",
)
def mood_not_shrunk(X_train, y_train, X_test):
    sittings = [X["userId"] * 10**7 + X["timestamp"] // 600 for X in (X_train, X_test)]
    mood = pd.Series(residuals_of(X_train, y_train)).groupby(sittings[0]).mean()
    return biases_alone(X_train, y_train, X_test) + sittings[1].map(mood).fillna(0)


@mistake(
    "Almost no mood reaches your predictions. The timestamps are in seconds: are your sittings far "
    "too long, or do the test rows never find theirs?",
    sign=lambda run: (
        run.has(r"timestamp.* //? \(?\d|// seconds")
        and -0.13 < leaning(run, "nearest") < -0.072
        and run.score < 0.9
    ),
    at="timestamp",
)
def sittings_missed(X_train, y_train, X_test):
    mood = sitting_means(X_train, residuals_of(X_train, y_train), X_test, seconds=600_000_000)
    return biases_alone(X_train, y_train, X_test) + mood


@mistake(
    "A new film gets the mean rating twice from you. What is missing is its bias, which is 0.",
    sign=lambda run: (
        run.result[popularity(run) == 0].mean() > run.result[popularity(run) > 20].mean() + 1
    ),
    at=r"fillna|\.get\(",
)
def new_films_get_too_much(X_train, y_train, X_test):
    is_new = ~X_test["movieId"].isin(X_train["movieId"])
    return biases_alone(X_train, y_train, X_test) + y_train.mean() * is_new


@mistake(
    "Your predictions average about 0 stars. They are only corrections, and what they correct was "
    "not added back.",
    sign=lambda run: abs(run.result.mean()) < 0.3,
    at="^return",
)
def corrections_alone(X_train, y_train, X_test):
    return sitting_means(X_train, residuals_of(X_train, y_train), X_test)


@mistake(
    "You add means of whole ratings to your predictions, which makes them far too high. Only what "
    "is left unexplained may be added.",
    sign=lambda run: run.result.mean() > 5 and run.has("groupby") and run.lacks(" -=? "),
    at="groupby",
)
def ratings_added(X_train, y_train, X_test):
    return biases_alone(X_train, y_train, X_test) + sitting_means(X_train, y_train, X_test)


@mistake(
    "So few neighbours vote that their own noise outweighs what they know.",
    sign=lambda run: run.score > 0.9 and run.has(r"NeighbourModel\((k=)?[1-3][,)]"),
    at="NeighbourModel",
)
def too_few_neighbours(X_train, y_train, X_test):
    return predicted_by(rec.NeighbourModel(k=1), X_train, y_train, X_test)


q7 = Challenge(
    predict_ratings,
    points=3,
    data=holdout(table[["userId", "movieId", "timestamp"]], table["rating"], test_share=0.15),
    score=rmse,
    metric="RMSE",
    levels=[0.90, 0.885, 0.865],
    lower_is_better=True,
    forbid=["coursekit.datasets"],
    mistakes=[
        ids_exchanged,
        ids_as_numbers,
        new_films_get_nothing,
        new_films_get_too_much,
        corrections_alone,
        ratings_added,
        too_few_neighbours,
        users_ignored,
        films_ignored,
        generosity_twice,
        factors_overfitted,
        biases_not_shrunk,
        shrunk_too_far,
        mood_reversed,
        mood_not_shrunk,
        sittings_missed,
    ],
    sound=[mood_that_fades],
    weak=[biases_alone, factors_alone, mood_by_the_day],
)

# %% [markdown]
# ## q8. A promise to the manager
#
# A streaming service holds out a random fifth of its ratings, and its new model has an RMSE of 0.85
# on them. A colleague writes: "So for any film in the catalogue, we know to within about 0.85 stars
# what any customer would think of it, and our top-ten lists must be better than before."
#
# In five to eight sentences, say what is wrong with each half of that claim, in which direction you
# expect the predictions for unwatched films to err, and what data you would collect to find out.

# %% tags=["grader"]
q8 = Written(
    rubric={
        "Says that people chose the test films, so other predictions are likely too high": 1,
        "Explains why a lower RMSE need not give better lists": 1,
        "Proposes ratings of randomly chosen films, or a randomised comparison of the lists": 1,
    }
)

# %% [markdown]
# The last question is for practice. It earns no points, and is checked like the others.
#
# ## p1. The best guess for each film
#
# Section 11.2 found the one guess with the least total $|g - x|^p$, for $p = 1$ and for $p = 2$.
# Finish the class `BestGuess`, whose `power` is one of those two. `fit(films, ratings)` gets a film
# for each rating, and sets `overall_` to the best guess for all the ratings together.
# `predict(films)` returns the best guess for each film from its own ratings, or `overall_` for a
# new film. Where several guesses are equally good, take the middle one.


# %%
class BestGuess:
    def __init__(self, power):
        self.power = power

    def fit(self, films, ratings):
        # BEGIN SOLUTION
        best = np.median if self.power == 1 else np.mean
        self.overall_ = best(ratings)
        self.guesses_ = {film: best(ratings[films == film]) for film in set(films)}
        return self
        # END SOLUTION

    def predict(self, films):
        # BEGIN SOLUTION
        return [self.guesses_.get(film, self.overall_) for film in films]
        # END SOLUTION


# %% tags=["grader"]
@mistake("You take the mean for both powers. Where does the slope of Σ|g − x| change sign?")
class AlwaysTheMean(BestGuess):
    def __init__(self, power):
        self.power = 2


@mistake("Each power has the other's guess. Which loss is pulled further by one odd rating?")
class PowersExchanged(BestGuess):
    def __init__(self, power):
        self.power = 3 - power


@mistake("A new film gets 0 stars from you. Fall back on what you know of all the films.")
class NothingForNewFilms(BestGuess):
    def predict(self, films):
        return [self.guesses_.get(film, 0) for film in films]


def draw_guesses(rng):
    films, ratings = rng.integers(4, size=15), rng.integers(1, 11, 15) / 2
    return case(films, ratings, rng.permutation(5), power=int(rng.integers(1, 3)))


FIVE = np.array(list("PPPQQ")), np.array([1.0, 5, 5, 2, 3]), np.array(["Q", "P", "new"])
p1 = Estimator(
    BestGuess,
    points=0,
    reads=["overall_", "predict"],
    visible=[case(*FIVE, power=2), case(*FIVE, power=1)],
    draw=draw_guesses,
    mistakes=[AlwaysTheMean, PowersExchanged, NothingForNewFilms],
    forbid=LIBRARY,
)
