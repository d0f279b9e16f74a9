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
    ],
    hidden={
        "identical columns": [floats([[1, 1], [2, 2], [4, 4]], [2, 5, 8], [3, 0], 0.5)],
        "more columns than rows": [
            case(*sales(np.random.default_rng(1), 3, 6), 2.0),
            floats([[1, 2]], [7], [1, 1], 1.0),
        ],
    },
    draw=lambda rng: case(*sales(rng), float(rng.integers(1, 20))),
    mistakes=[towards_zero, penalised_intercept, added_afterwards, centred_intercept, not_centred],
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


def standardised_model(rng):
    w, means, scales = rng.uniform([-5, -20, 0.5], [5, 50, 9], (rng.integers(2, 6), 3)).round(1).T
    return case(w, float(rng.integers(50)), means, scales)


q4 = Function(
    original_units,
    points=2,
    visible=[floats([6], 150.0, [26], [4]), floats([2, -3], 1.0, [10, 1], [5, 0.5])],
    hidden={"a constant column": [floats([2, 4], 1.0, [3, 7], [4, 0]), floats([0], 5.0, [2], [0])]},
    draw=standardised_model,
    mistakes=[multiplied, same_intercept, unscaled_shift],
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
    x_mean, y_mean = means or (s @ x / s.sum(), s @ y / s.sum())
    slope = np.sum(s * (x - x_mean) * (y - y_mean)) / np.sum(s * (x - x_mean) ** 2)
    return y_mean + slope * (q - x_mean)


@mistake("That is the weighted mean of y, a flat fit. Fit a slope too, and follow it to q.")
def flat_fit(x, y, q, h):
    return np.average(y, weights=tent(x, q, h))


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
