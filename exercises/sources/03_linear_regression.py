# %% [markdown]
# # Assignment 3. Linear regression
#
# Everything that you need is in [lesson 3](../notebooks/03_linear_regression.ipynb). In q2 to q5,
# write the mathematics yourself with numpy: `np.linalg` is allowed, and `coursekit.linear` and
# scikit-learn are not. Tables and vectors arrive as numpy arrays of floats, with a row of `X` for
# each example.

# %%
import numpy as np

# %% [markdown]
# ## q1. Ridge by hand
#
# Fit $\hat y = wx + b$ to the four points below by minimising $\text{SSE} + \alpha w^2$. Use `x` as
# it is, without standardising. What does the model predict at `query`?


# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    FittedModel,
    Function,
    Number,
    Trial,
    Written,
    case,
    mistake,
    right,
    wrong,
)

LIBRARIES = ["coursekit.linear", "sklearn"]


def ridge_prediction(x, y, alpha, query):
    dx = np.array(x) - np.mean(x)
    return np.mean(y) + dx @ y / (dx @ dx + alpha) * (query - np.mean(x))


@mistake("That is the least-squares line. Where does α enter the formula for the slope?")
def no_penalty(x, y, alpha, query):
    return ridge_prediction(x, y, 0, query)


@mistake("You penalised the intercept too. Centre x and y first; only the slope pays.")
def intercept_pays(x, y, alpha, query):
    A = np.column_stack([x, np.ones(4)])
    return np.linalg.solve(A.T @ A + alpha * np.eye(2), A.T @ y) @ [query, 1]


@mistake("Your slope is right, but the intercept is the old one. It must follow the new slope.")
def old_intercept(x, y, alpha, query):
    slope = ridge_prediction(x, y, alpha, 1) - ridge_prediction(x, y, alpha, 0)
    return slope * query + ridge_prediction(x, y, 0, 0)


@mistake("You added α to the variance of x. The objective has a sum of squares, not a mean.")
def mean_of_squares(x, y, alpha, query):
    return ridge_prediction(x, y, 4 * alpha, query)


def four_points(rng):
    x = np.sort(rng.choice(9, 4, replace=False))
    y = 2 * x + rng.integers(5, 12, 4)
    alpha, query = rng.integers([4, 9], [15, 13]).tolist()
    return {"x": x.tolist(), "y": y.tolist(), "alpha": alpha, "query": query}


q1 = Number(
    ridge_prediction,
    points=2,
    draw=four_points,
    tolerance=0.05,
    skip=[2, 20, 42, 52, 84, 94],
    mistakes=[no_penalty, intercept_pays, old_intercept, mean_of_squares],
)

# %% [markdown]
# ## q2. Shrink towards last year's model
#
# A shop refits its sales model on a few weeks of new data. It would rather stay near last year's
# weights $v$ than near zero. Write `ridge_towards(X, y, v, alpha)`, which returns the pair `(w, b)`
# that minimises
#
# $$\sum_i (y_i - w \cdot x_i - b)^2 + \alpha \|w - v\|^2.$$
#
# `w` is a vector and `b` a number. `alpha` is always above 0. Do not standardise. There may be
# identical columns, or more columns than rows.
#
# Start on paper, and set the gradient to zero as section 3.6 does.


# %%
def ridge_towards(X, y, v, alpha):
    # BEGIN SOLUTION
    centred = X - X.mean(axis=0)
    w = np.linalg.solve(
        centred.T @ centred + alpha * np.eye(len(v)), centred.T @ (y - y.mean()) + alpha * v
    )
    return w, y.mean() - X.mean(axis=0) @ w
    # END SOLUTION


# %% tags=["grader"]
def floats(*values):
    """A case in which each list has become an array of floats."""
    return case(*(np.array(v, dtype=float) if isinstance(v, list) else v for v in values))


@mistake("This shrinks towards 0. The gradient of the penalty is 2α(w − v): where did v go?")
def towards_zero(X, y, v, alpha):
    return ridge_towards(X, y, 0 * v, alpha)


@mistake("You penalised the intercept. Centre X and y, solve for w, and get b from the means.")
def penalised_intercept(X, y, v, alpha):
    A = np.column_stack([X, np.ones(len(y))])
    theta = np.linalg.solve(A.T @ A + alpha * np.eye(len(v) + 1), A.T @ y + alpha * np.append(v, 0))
    return theta[:-1], theta[-1]


@mistake("You added v to an ordinary ridge fit. The change w − v should fit only what v misses.")
def added_afterwards(X, y, v, alpha):
    w = ridge_towards(X, y, 0 * v, alpha)[0] + v
    return w, y.mean() - X.mean(axis=0) @ w


@mistake(
    "Your w is right, but the mean of y is the intercept only for centred X. Undo the centring."
)
def centred_intercept(X, y, v, alpha):
    return ridge_towards(X, y, v, alpha)[0], y.mean()


@mistake("You solved for w with X and y as they came. The intercept drops out only once centred.")
def not_centred(X, y, v, alpha):
    w = np.linalg.solve(X.T @ X + alpha * np.eye(len(v)), X.T @ y + alpha * v)
    return w, y.mean() - X.mean(axis=0) @ w


@mistake("You added α to every entry of the matrix. It belongs on the diagonal alone.")
def alpha_everywhere(X, y, v, alpha):
    centred = X - X.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred + alpha, centred.T @ (y - y.mean()) + alpha * v)
    return w, y.mean() - X.mean(axis=0) @ w


def sales(rng, n=None, d=None):
    n, d = n or rng.integers(6, 20), d or rng.integers(2, 5)
    X = rng.normal(2, 1, (n, d)).round(2)
    return X, (X @ rng.normal(size=d) + rng.normal(5, 1, n)).round(2), rng.normal(size=d).round(2)


q2 = Function(
    ridge_towards,
    points=3,
    visible=[
        floats([[0], [1], [2], [3]], [1, 1, 4, 4], [2], 5.0),
        floats([[1, 0], [0, 1], [2, 2]], [3, 1, 8], [1, -1], 1.0),
        floats([[1, 1, 0], [3, 3, 2]], [2, 6], [1, 0, 2], 4.0),
        floats([[2, 5]], [3], [1, -1], 2.0),
    ],
    hidden={
        "identical columns": [floats([[1, 1], [2, 2], [4, 4]], [2, 5, 8], [3, 0], 0.5)],
        "more columns than rows": [
            case(*sales(np.random.default_rng(1), 3, 6), 2.0),
            floats([[1, 2]], [7], [1, 1], 1.0),
        ],
    },
    draw=lambda rng: case(*sales(rng), float(rng.integers(1, 20))),
    mistakes=[
        towards_zero,
        penalised_intercept,
        added_afterwards,
        centred_intercept,
        not_centred,
        alpha_everywhere,
    ],
    forbid=LIBRARIES,
    rtol=1e-5,
    atol=1e-6,
)

# %% [markdown]
# ## q3. One step downhill
#
# Write `descent_step(X, y, w, b, alpha, rate)`. It takes one step of gradient descent, with the
# learning rate `rate`, on the objective
#
# $$\frac1n \sum_i (y_i - w \cdot x_i - b)^2 + \alpha \|w\|^2,$$
#
# and returns the new pair `(w, b)`. Work out both parts of the gradient at the old `w` and `b`.
# `alpha` may be 0.


# %%
def descent_step(X, y, w, b, alpha, rate):
    # BEGIN SOLUTION
    residuals = y - X @ w - b
    gradient = -2 * X.T @ residuals / len(y) + 2 * alpha * w
    return w - rate * gradient, b + rate * 2 * residuals.mean()
    # END SOLUTION


# %% tags=["grader"]
@mistake("You went uphill. The gradient points towards more error, so subtract it.")
def uphill(X, y, w, b, alpha, rate):
    return descent_step(X, y, w, b, alpha, -rate)


@mistake("Your step is half as long as it should be. What is the derivative of a square?")
def no_two(X, y, w, b, alpha, rate):
    return descent_step(X, y, w, b, alpha, rate / 2)


@mistake("The penalty pulls only half as hard as it should. What is the derivative of αw²?")
def half_penalty(X, y, w, b, alpha, rate):
    return descent_step(X, y, w, b, alpha / 2, rate)


@mistake("You used the gradient of the sum of squared errors. This objective has their mean.")
def summed(X, y, w, b, alpha, rate):
    return descent_step(X, y, w, b, alpha / len(y), rate * len(y))


@mistake("You shrank b as well. The penalty does not contain b, so neither does its gradient.")
def shrunk_intercept(X, y, w, b, alpha, rate):
    new_w, new_b = descent_step(X, y, w, b, alpha, rate)
    return new_w, new_b - rate * 2 * alpha * b


@mistake("You moved b using the new w. Compute the residuals once, before anything changes.")
def one_after_the_other(X, y, w, b, alpha, rate):
    new_w = descent_step(X, y, w, b, alpha, rate)[0]
    return new_w, descent_step(X, y, new_w, b, alpha, rate)[1]


q3 = Function(
    descent_step,
    points=2,
    visible=[
        floats([[0], [2]], [1, 7], [1], 2.0, 0.5, 0.1),
        floats([[1, 0], [0, 1], [2, 2]], [3, 1, 8], [1, -1], 1.0, 0.0, 0.25),
        floats([[2, 1], [0, 3]], [5, 2], [1, 1], 0.0, 1.0, 0.1),
        floats([[3, 1]], [2], [1, 2], 1.0, 0.5, 0.1),
    ],
    hidden={
        "one row, and a square table": [
            floats([[1, 2, 3]], [4], [1, 0, -1], 2.0, 1.0, 0.05),
            floats([[1, 2], [0, 5]], [4, 1], [1, 2], -1.0, 0.3, 0.01),
        ]
    },
    draw=lambda rng: case(*sales(rng), float(rng.integers(1, 5)), rng.integers(1, 9) / 4, 0.05),
    mistakes=[uphill, no_two, half_penalty, summed, shrunk_intercept, one_after_the_other],
    forbid=LIBRARIES,
)

# %% [markdown]
# ## q4. Back to the original units
#
# A model was trained on standardised features, $z_j = (x_j - \text{means}_j) / \text{scales}_j$,
# and predicts $w \cdot z + b$. The clinic wants a formula into which it can put raw measurements.
#
# Write `original_units(w, b, means, scales)`, which returns the pair `(raw_w, raw_b)` such that
# `raw_w @ x + raw_b` is the same prediction for every `x`. A scale of 0 marks a column that was
# constant in training. Its $z_j$ is always taken to be 0, so it must have no effect.


# %%
def original_units(w, b, means, scales):
    # BEGIN SOLUTION
    raw_w = w / np.where(scales > 0, scales, np.inf)
    return raw_w, b - raw_w @ means
    # END SOLUTION


# %% tags=["grader"]
@mistake("You multiplied by the scales. If x varies widely, should one unit of it count for more?")
def multiplied(w, b, means, scales):
    return w * scales, b - (w * scales) @ means


@mistake("The weights are right, but the intercept changes too: z = 0 is not x = 0.")
def same_intercept(w, b, means, scales):
    return original_units(w, b, means, scales)[0], b


@mistake("Your intercept uses the old weights. Expand w(x − mean)/scale and collect the constants.")
def unscaled_shift(w, b, means, scales):
    return original_units(w, b, means, scales)[0], b - w @ means


@mistake("A constant column has kept its weight. Its z is always 0, so its x must have no effect.")
def constant_column_counts(w, b, means, scales):
    return original_units(w, b, means, np.where(scales > 0, scales, 1))


def standardised_model(rng):
    w, means, scales = rng.uniform([-5, -20, 0.5], [5, 50, 9], (rng.integers(2, 6), 3)).round(1).T
    return case(w, float(rng.integers(50)), means, scales)


q4 = Function(
    original_units,
    points=2,
    visible=[
        floats([6], 150.0, [26], [4]),
        floats([2, -3], 1.0, [10, 1], [5, 0.5]),
        floats([5, 6], 2.0, [4, 1], [0, 3]),
    ],
    hidden={"a constant column": [floats([2, 4], 1.0, [3, 7], [4, 0]), floats([0], 5.0, [2], [0])]},
    draw=standardised_model,
    mistakes=[multiplied, same_intercept, unscaled_shift, constant_column_counts],
    forbid=LIBRARIES,
)

# %% [markdown]
# ## q5. A local line under a tent
#
# Gaussian weights never quite reach zero. These do:
#
# $$s_i = \max\big(0,\ 1 - |x_i - q| / h\big).$$
#
# Write `tent_predict(x, y, q, h)` for one feature: `x` and `y` are vectors, and `q` and `h > 0` are
# numbers. Fit the line that minimises $\sum_i s_i (y_i - w x_i - b)^2$, and return its height at
# `q`.
#
# - If all the points with a weight above 0 have the same `x`, return the mean of their `y`.
# - If no point has a weight above 0, return the mean of all of `y`.


# %%
def tent_predict(x, y, q, h):
    # BEGIN SOLUTION
    s = np.maximum(0, 1 - np.abs(x - q) / h)
    if not s.any():
        return y.mean()
    x_mean, y_mean = np.average(x, weights=s), np.average(y, weights=s)
    if np.ptp(x[s > 0]) == 0:
        return y_mean
    slope = np.sum(s * (x - x_mean) * (y - y_mean)) / np.sum(s * (x - x_mean) ** 2)
    return y_mean + slope * (q - x_mean)
    # END SOLUTION


# %% tags=["grader"]
def tent(x, q, h):
    return np.maximum(0, 1 - np.abs(x - q) / h)


def line_at(x, y, q, s, means=None):
    if len(set(x[s > 0])) < 2:
        return y[s > 0].mean() if s.max() > 0 else y.mean()
    x_mean, y_mean = means or (s @ x / s.sum(), s @ y / s.sum())
    slope = np.sum(s * (x - x_mean) * (y - y_mean)) / np.sum(s * (x - x_mean) ** 2)
    return y_mean + slope * (q - x_mean)


@mistake("That is the weighted mean of y, a flat fit. Fit a slope too, and follow it to q.")
def flat_fit(x, y, q, h):
    s = tent(x, q, h)
    return np.average(y, weights=s) if s.any() else y.mean()


@mistake(
    "Your weights act squared. Scaling a row by s (as np.polyfit does) scales its error by s²."
)
def squared_weights(x, y, q, h):
    return line_at(x, y, q, tent(x, q, h) ** 2)


@mistake("Far points got negative weights. Beyond the distance h the weight stays at 0.")
def negative_weights(x, y, q, h):
    return line_at(x, y, q, 1 - np.abs(x - q) / h)


@mistake("You centred on the plain means. A weighted line passes through the weighted means.")
def plain_means(x, y, q, h):
    return line_at(x, y, q, tent(x, q, h), (x.mean(), y.mean()))


def wave(rng):
    x = rng.permutation(np.arange(20) / 2 + rng.uniform(0, 0.4, 20)).round(2)
    y = (5 * np.sin(x) + rng.normal(size=20)).round(2)
    return case(x, y, round(rng.uniform(1, 9), 2), round(rng.uniform(1.5, 3), 2))


q5 = Function(
    tent_predict,
    points=3,
    visible=[
        floats([0, 1, 2, 3, 9], [1, 1, 4, 4, 0], 0.5, 4.0),
        floats([0, 1, 2, 5], [0, 1, 4, 25], 1.25, 2.0),
        floats([1, 1, 4, 7], [2, 8, 3, 0], 2.0, 2.0),
        floats([0, 5, 6], [4, 7, 1], 0.5, 1.0),
        floats([0, 6, 7], [3, 4, 11], 3.0, 3.0),
    ],
    hidden={
        "one x under the tent": [
            floats([0, 4, 4, 9], [1, 2, 6, 3], 3.0, 2.0),
            floats([0, 2, 4], [1, 5, 2], 2.0, 2.0),
        ],
        "nothing under the tent": [floats([0, 1, 8], [1, 2, 9], 4.0, 2.0)],
    },
    draw=wave,
    mistakes=[flat_fit, squared_weights, negative_weights, plain_means],
    forbid=LIBRARIES,
)

# %% [markdown]
# ## q6. Reading the weights
#
# A model of monthly rent has an intercept and the terms $9 \cdot \text{area} + 140 \cdot
# \text{furnished} + 60 \cdot \text{unfurnished}$. Area is in square metres, and every flat has a 1
# in exactly one of the two indicators. Which statement follows from the model?

# %% tags=["grader"]
q6 = Choice(
    points=1,
    options=[
        wrong(
            "Furnished flats cost 80 more than unfurnished ones, on average",
            "That compares two groups, whose areas may differ. A weight holds area fixed.",
        ),
        wrong(
            "A landlord who furnishes a flat can raise its rent by 80",
            "That is a claim about cause. Furnished flats may differ in ways that the model omits.",
        ),
        right(
            "At equal area, the predicted rent is 80 higher if furnished",
            "Only the difference between the two weights means anything, and only for predictions.",
        ),
        wrong(
            "Furniture matters more than area, since 140 and 60 are both far above 9",
            "The 9 is per square metre, and flats differ by dozens of those.",
        ),
    ],
)

# %% [markdown]
# ## q7. What a penalty does
#
# Ridge and the lasso are fitted, with free intercepts, to the same raw table. Which statements are
# true?

# %% tags=["grader"]
q7 = Choice(
    points=1,
    options=[
        right(
            "Changing one column from metres to millimetres can change ridge's predictions",
            "The column then needs a weight a thousand times smaller, which is barely penalised.",
        ),
        wrong(
            "As α grows without limit, the predictions of both approach 0",
            "The weights vanish, but think about what the intercept is then free to do.",
        ),
        wrong(
            "A feature that the lasso drops is unrelated to y",
            "It may be closely related to y, and to another feature that already does its job.",
        ),
        right(
            "Raising α never lowers ridge's SSE on the training rows",
            "A penalty buys smaller weights by giving up fit. Only held-out error can fall.",
        ),
        wrong(
            "Given two identical columns, ridge keeps one and drops the other",
            "Compare the penalty for the weights (2, 0) with that for (1, 1).",
        ),
    ],
)

# %% [markdown]
# ## q8. House prices with a linear model
#
# Each row is a district of California in 1990, and the target is its median house value, in units
# of 100,000 dollars. Write `predict_value(X_train, y_train, X_test)`, which returns one prediction
# for each row of `X_test`. Both tables are DataFrames.
#
# Here you may use `coursekit.linear`, `coursekit.preprocessing`, `coursekit.pipeline` and
# `coursekit.model_selection`. You may not use scikit-learn, `coursekit.datasets`, or the trees,
# ensembles, neighbours and networks of chapter 17. The gain has to come from better columns.
#
# Look at `X_train.describe()` first, and reread section 3.10. Then ask whether a price is likely to
# be a *linear* function of latitude and longitude. For the last level, let the other columns bend
# too, and choose your settings by held-out error. (A tenth of a degree is about 10 km.)

# %%
from coursekit.linear import PolynomialBasis, RBFBasis, Ridge
from coursekit.preprocessing import Standardizer


def predict_value(X_train, y_train, X_test):
    # BEGIN SOLUTION
    skewed, place = ["AveRooms", "AveBedrms", "Population", "AveOccup"], ["Latitude", "Longitude"]
    low, high = X_train.quantile(0.01), X_train.quantile(0.99)

    def tame(X):
        return X.clip(low, high, axis=1).assign(**{c: lambda t, c=c: np.log(t[c]) for c in skewed})

    scaler = Standardizer().fit(tame(X_train))
    hills = RBFBasis(300, bandwidth=0.15).fit(X_train[place])

    def columns(X):
        products = PolynomialBasis(2).fit_transform(scaler.transform(tame(X)))
        return np.column_stack([products, hills.transform(X[place])])

    return Ridge(alpha=0.3).fit(columns(X_train), y_train).predict(columns(X_test))
    # END SOLUTION


# %% tags=["grader"]
from autograder import edition_seed
from coursekit.datasets import load_california_housing
from coursekit.metrics import rmse

districts = load_california_housing().sample(9000, random_state=edition_seed(), ignore_index=True)
values = districts.pop("MedHouseVal").to_numpy()
PLACE = ["Latitude", "Longitude"]


def clipped(X_train, X_test):
    low, high = X_train.quantile(0.02), X_train.quantile(0.98)
    return X_train.clip(low, high, axis=1), X_test.clip(low, high, axis=1)


def with_hills(X_train, y_train, X_test, hills, degree=1, alpha=1.0, on=PLACE):
    tables = clipped(X_train, X_test)
    scaler = Standardizer().fit(tables[0])
    parts = [[PolynomialBasis(degree).fit_transform(scaler.transform(X))] for X in tables]
    if hills:
        hills.fit(X_train[on])
        parts = [[*own, hills.transform(X[on])] for own, X in zip(parts, (X_train, X_test))]
    train, test = map(np.column_stack, parts)
    return Ridge(alpha).fit(train, y_train).predict(test)


def clipped_without_logarithms(X_train, y_train, X_test):
    return with_hills(X_train, y_train, X_test, RBFBasis(400, 0.12, seed=1), degree=2)


def clipped_lines(X_train, y_train, X_test):
    return with_hills(X_train, y_train, X_test, None)


def a_few_hills(X_train, y_train, X_test):
    return with_hills(X_train, y_train, X_test, RBFBasis(100, 0.5))


def is_centred(run):
    return abs(run.result.mean() - run.truth.mean()) < 0.2


def stretch(run):
    """The slope of the truth on the predictions, which is near 1 unless they are shrunk or wild."""
    return np.polyfit(run.result, run.truth, 1)[0]


def share_explained(run, columns):
    table = np.column_stack([columns, np.ones(len(columns))])
    return np.var(table @ np.linalg.lstsq(table, run.result)[0]) / np.var(run.result)


def is_far_off(run):
    """For most rows, and not just by a change of units, which would keep their order."""
    ranks = np.argsort(np.argsort([run.result, run.good]))
    return np.median(np.abs(run.result - run.truth)) > 3 and np.corrcoef(ranks)[0, 1] < 0.8


def ignores_income(run):
    missed = np.corrcoef(run.truth - run.result, run.arguments["X_test"]["MedInc"])[0, 1]
    return missed > 0.35 and is_centred(run) and 0.8 < stretch(run) < 1.2


@mistake(
    "Most of your predictions are far from any price in training. The test rows have to go "
    "through the same logarithms and scaling as the training rows.",
    sign=is_far_off,
    at=r"predict\(",
)
def test_rows_left_raw(X_train, y_train, X_test):
    return Ridge().fit(Standardizer().fit_transform(X_train), y_train).predict(X_test)


@mistake(
    "You fit the hills again on the test rows. That moves their centres, so each weight meets "
    "another hill than the one that it was learned for.",
    sign=lambda run: (
        run.score > 0.7
        and run.has(r"(?i)(rbf|hill|bump)\w*(\([^()]*\))?\.fit(_transform)?\((?![^,)]*train)")
        and run.lacks(r"(?i)(rbf|hill|bump)\w*\.transform\(")
        and stretch(run) < 0.85
    ),
    at=r"(?i)(rbf|hill|bump).*\.fit",
)
def hills_fitted_twice(X_train, y_train, X_test):
    train, test = (
        np.column_stack([X, RBFBasis(200, 0.2).fit_transform(X[PLACE])])
        for X in clipped(X_train, X_test)
    )
    return Ridge().fit(train, y_train).predict(test)


@mistake(
    "Your penalty is so strong that the predictions huddle around the mean. Choose α by held-out "
    "error, and remember that the lasso's α is on a much smaller scale than ridge's.",
    sign=lambda run: (
        is_centred(run)
        and stretch(run) > 1.05
        and run.has(r"Lasso\(|(alpha ?= ?|Ridge\()[1-9]\d\d")
    ),
    at=r"Lasso\(|Ridge\(",
)
def penalty_too_strong(X_train, y_train, X_test):
    return with_hills(X_train, y_train, X_test, RBFBasis(100, 0.2), alpha=1000)


@mistake(
    "Your predictions take too little from `MedInc`, the most useful column. New columns should "
    "stand beside the old ones, and a basis on its own replaces them.",
    sign=ignores_income,
    at="RBFBasis",
)
def other_columns_lost(X_train, y_train, X_test):
    hills = RBFBasis(100, 0.3).fit(X_train[PLACE])
    model = Ridge().fit(hills.transform(X_train[PLACE]), y_train)
    return model.predict(hills.transform(X_test[PLACE]))


@mistake(
    "Your hills are hundreds of kilometres wide, so they cannot tell one town from the next. "
    "The bandwidth is in the units of the columns, which are degrees.",
    sign=lambda run: (
        is_centred(run)
        and run.has("(?i)itude|place|geo|coord|location|lat_?lon")
        and run.has(r"bandwidth ?= ?([2-9]|[1-9]\d)|RBFBasis\(\w+, ([2-9]|[1-9]\d)")
        and run.score < 0.8
    ),
    at="bandwidth|RBFBasis",
)
def hills_too_wide(X_train, y_train, X_test):
    return with_hills(X_train, y_train, X_test, RBFBasis(100, 10), on=PLACE)


@mistake(
    "Your hills are about a kilometre wide or less, so hardly any test district lies on one.",
    sign=lambda run: (
        is_centred(run)
        and run.has(r"(bandwidth ?= ?|RBFBasis\(\w+, )0\.0(0|1\b)")
        and run.score < 0.8
    ),
    at="bandwidth|RBFBasis",
)
def hills_too_narrow(X_train, y_train, X_test):
    return with_hills(X_train, y_train, X_test, RBFBasis(100, 0.005))


@mistake(
    "Your hills are built on all the raw columns, so their distances are mostly differences in "
    "`Population`. Which columns make a map?",
    sign=lambda run: (
        is_centred(run)
        and run.has(r"RBFBasis\([^()]*\)\.fit\w*\(X_train\)|pipeline\(RBFBasis")
        and run.lacks(r"itude|iloc|\[:, ")
    ),
    at="RBFBasis",
)
def hills_on_every_column(X_train, y_train, X_test):
    hills = RBFBasis(100).fit(X_train)
    return with_hills(X_train, y_train, X_test, hills, on=list(X_train))


@mistake(
    "Your model is a straight line in the raw columns. A few districts have extreme values in "
    "some of them, and those few set the slopes.",
    sign=lambda run: (
        is_centred(run)
        and 0.7 < run.score < 0.85
        and share_explained(run, run.arguments["X_test"]) > 0.9999
    ),
)
def raw_columns(X_train, y_train, X_test):
    return Ridge().fit(X_train, y_train).predict(X_test)


q8 = Challenge(
    predict_value,
    points=3,
    data=tuple(
        Trial(
            case(districts[:3000], values[:3000], districts[rows].reset_index(drop=True)),
            values[rows],
        )
        for rows in (slice(3000, 6000), slice(6000, 9000))
    ),
    score=rmse,
    metric="RMSE",
    levels=[0.70, 0.63, 0.57],
    lower_is_better=True,
    forbid=[
        "coursekit.datasets",
        "coursekit.ensembles",
        "coursekit.neighbors",
        "coursekit.neural",
        "coursekit.trees",
        "sklearn",
    ],
    mistakes=[
        test_rows_left_raw,
        hills_fitted_twice,
        penalty_too_strong,
        hills_on_every_column,
        other_columns_lost,
        hills_too_wide,
        hills_too_narrow,
        raw_columns,
    ],
    sound=[clipped_without_logarithms],
    weak=[clipped_lines, a_few_hills],
)

# %% [markdown]
# ## q9. A memo to answer
#
# An analyst regresses the weekly sales of a chain's shops on twelve features, and writes:
#
# > Floor area has p = 0.41 and shelf length has p = 0.37, so the size of a shop does not matter and
# > I will drop both. The number of security guards has a large positive weight with p < 0.001, so
# > we should hire more guards.
#
# Reply in about 150 words. Say what may be wrong with each conclusion, and how you would check it.

# %% tags=["grader"]
q9 = Written(
    rubric={
        "Area and shelf length are collinear, so each looks useless given the other": 1,
        "Guards may follow sales or share a cause with them, whatever the p-value": 1,
        "A check for each: held-out error without one or both; a randomised trial of guards": 1,
    }
)

# %% [markdown]
# The last question is for practice. It earns no points, and is checked like the others.
#
# ## p1. A curve through the crash
#
# Here is every sixth reading of the lesson's helmet test. Set `curve` to a fitted model of `accel`
# from `times`: 8 radial basis functions with a bandwidth of 4 ms, followed by ridge regression with
# α = 0.1. Join the two with `make_pipeline`, so that `curve.predict([[20.0]])` takes a raw time.
#
# Then ask it about 100 ms and 200 ms. Which part of the model gives that answer?

# %%
from coursekit.pipeline import make_pipeline

times = np.array([
    2.4, 6.6, 9.6, 13.2, 14.6, 15.4, 16, 16.4, 17.6, 18.6, 20.4, 23.4,
    25, 26.2, 27.6, 30.2, 33.4, 35.4, 38, 41.6, 44.4, 50.6, 57.6,
])[:, None]  # fmt: skip
accel = np.array([
    0, -2.7, -2.7, -2.7, -9.3, -53.5, -42.9, -80.4, -85.6, -50.8, -117.9, -128.5,
    -57.6, -21.5, 4, 36.2, 16, 69.6, 10.7, -10.7, 0, 0, 10.7,
])  # fmt: skip

# BEGIN SOLUTION
curve = make_pipeline(RBFBasis(8, bandwidth=4), Ridge(alpha=0.1)).fit(times, accel)
# END SOLUTION


# %% tags=["grader"]
def fitted(*steps):
    return make_pipeline(*steps).fit(times, accel)


@mistake("Your bumps have the default width, which is the distance between their centres.")
def default_bandwidth():
    return fitted(RBFBasis(8), Ridge(0.1))


@mistake("That is the default penalty, α = 1.")
def default_penalty():
    return fitted(RBFBasis(8, 4), Ridge())


@mistake("You standardised the times first, so the bandwidth is no longer in milliseconds.")
def standardised_times():
    return fitted(Standardizer(), RBFBasis(8, 4), Ridge(0.1))


@mistake("This is a straight line. The model has to learn from the bumps, and not from the time.")
def no_basis():
    return fitted(Ridge(0.1))


p1 = FittedModel(
    "curve",
    points=0,
    visible=[case([[20.0], [30.0]]), case([[100.0]])],
    draw=lambda rng: case(rng.uniform(0, 60, (4, 1)).round(1)),
    mistakes=[default_bandwidth, default_penalty, standardised_times, no_basis],
)
