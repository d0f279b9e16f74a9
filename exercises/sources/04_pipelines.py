# %% [markdown]
# # Assignment 4. Pipelines
#
# This goes with [the lesson](../notebooks/04_pipelines.ipynb). You will build the parts of a
# pipeline yourself, and then use the library's to stand in for a weather sensor.
#
# In q1 to q3 the data comes as numpy arrays. Solve those three without `coursekit.preprocessing`,
# `coursekit.pipeline` and scikit-learn.

# %%
import numpy as np

# %% [markdown]
# ## q1. Run a chain
#
# Write `run_chain(steps, train, test)`. `train` and `test` each hold one feature, with `np.nan` for
# a gap. `steps` is a list of the names below, in any order, perhaps with repeats, and perhaps
# empty. Fit the chain on `train`, as a pipeline would, and return `test` after the last step.
#
# - `"fill"` learns the mean of the known values that reach it, and puts it in each gap.
# - `"log"` learns nothing, and takes $\log(1 + x)$.
# - `"scale"` learns the mean $\mu$ and the standard deviation $\sigma$ (dividing by the count) of
#   the known values that reach it, and gives $(x - \mu)/\sigma$. It uses 1 if $\sigma$ is 0.
#
# A gap stays `np.nan` until it is filled. `train` has at least one known value, and `"log"` never
# meets a negative number.


# %%
def run_chain(steps, train, test):
    # BEGIN SOLUTION
    for step in steps:
        mean, sd = np.nanmean(train), np.nanstd(train) or 1.0
        if step == "fill":
            train, test = (np.where(np.isnan(x), mean, x) for x in (train, test))
        elif step == "log":
            train, test = np.log1p(train), np.log1p(test)
        else:
            train, test = (train - mean) / sd, (test - mean) / sd
    return test
    # END SOLUTION


# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    Estimator,
    Function,
    Number,
    Trial,
    Written,
    case,
    mistake,
    right,
    wrong,
)

nan = np.nan
LIBRARY = ["coursekit.preprocessing", "coursekit.pipeline", "sklearn"]


@mistake(
    "Every step learned from the raw training values. A step must learn from what the step before "
    "it gives, so the training values have to travel down the chain too."
)
def training_values_stand_still(steps, train, test):
    for step in steps:
        test = run_chain([step], train, test)
    return test


@mistake("Your steps learned from the test values. Those only pass through what `train` taught.")
def fitted_on_test(steps, train, test):
    return run_chain(steps, test, test)


@mistake("You always fill, then take logs, then scale. The order in `steps` is part of the model.")
def fixed_order(steps, train, test):
    return run_chain([step for step in ("fill", "log", "scale") if step in steps], train, test)


@mistake("You divided the sum of squares by one less than the count. Here σ divides by the count.")
def sample_sd(steps, train, test):
    for step in steps:
        shrink = np.nanstd(train) / np.nanstd(train, ddof=1) if np.nanstd(train) else 1
        train, test = (
            run_chain([step], train, x) * (shrink if step == "scale" else 1) for x in (train, test)
        )
    return test


def chain(steps, train, test):
    return case(steps.split(), np.array(train, dtype=float), np.array(test, dtype=float))


def draw_chain(rng):
    orders = ["fill log scale", "log fill scale", "log scale fill", "scale fill", "log log fill"]
    train, test = rng.lognormal(2, 1, 10).round(1), rng.lognormal(2, 1, 5).round(1)
    train[rng.choice(10, 3)], test[rng.integers(5)] = nan, nan
    return chain(str(rng.choice(orders)), train, test)


q1 = Function(
    run_chain,
    points=3,
    visible=[
        chain("fill scale", [2, 8, 14, nan], [20, nan, 5]),
        chain("log fill", [0, 99, nan], [nan, 9]),
        chain("scale", [3, nan, 3], [8, nan]),
        chain("scale fill scale", [0, nan, 4, 8], [nan, 6]),
        chain("", [7], [nan, 2]),
    ],
    hidden={
        "gaps that are never filled, and no steps": [
            chain("log scale", [0, nan, 3, 15], [nan, 7]),
            chain("", [1, 2], [5, nan]),
        ],
        "a constant column, and repeated steps": [
            chain("fill scale", [4, 4, nan, 4], [4, 6, nan]),
            chain("scale fill scale", [1, nan, 7, nan], [10, nan]),
        ],
    },
    draw=draw_chain,
    mistakes=[training_values_stand_still, fitted_on_test, fixed_order, sample_sd],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q2. Pool the rare levels
#
# If the recipe drops the indicators of the commonest level and of a rare one, the two can no longer
# be told apart. It is often better to pool the rare levels. Write
# `pooled_indicators(train, test, min_count)` for two arrays of strings. It returns a
# two-dimensional table of 0 and 1, with a row for each value of `test`.
#
# - A level is *frequent* if it occurs at least `min_count` times in `train`. At least one is.
# - The commonest training level is the baseline, and has no column. Of tied levels, take the first
#   in alphabetical order.
# - The other frequent levels have a column each, in alphabetical order.
# - One last column, which is always there, is 1 for every level that is not frequent, new ones too.


# %%
def pooled_indicators(train, test, min_count):
    # BEGIN SOLUTION
    levels, counts = np.unique(train, return_counts=True)
    frequent = levels[counts >= min_count]
    own_column = frequent[frequent != levels[counts.argmax()]]
    return np.column_stack([test[:, None] == own_column, ~np.isin(test, frequent)]).astype(int)
    # END SOLUTION


# %% tags=["grader"]
@mistake(
    "Your baseline is the first frequent level in the alphabet. It should be the one with the most "
    "training rows."
)
def first_level_dropped(train, test, min_count):
    levels, counts = np.unique(train, return_counts=True)
    frequent = levels[counts >= min_count]
    return np.column_stack([test[:, None] == frequent[1:], ~np.isin(test, frequent)]).astype(int)


@mistake("A level with exactly `min_count` training rows is frequent. You pooled it.")
def strictly_more(train, test, min_count):
    return pooled_indicators(train, test, min_count + 1)


@mistake("A new level got all zeros, which makes it the baseline. It belongs with the rare levels.")
def new_level_as_baseline(train, test, min_count):
    return pooled_indicators(train, test, min_count) * np.isin(test, train)[:, None]


@mistake("The baseline has a 1 in your last column. It is frequent, so its row is all zeros.")
def baseline_pooled(train, test, min_count):
    table = pooled_indicators(train, test, min_count)
    table[:, -1] = table[:, :-1].sum(axis=1) == 0
    return table


@mistake("Two levels tie for the commonest. The baseline is the first of them in the alphabet.")
def tie_by_appearance(train, test, min_count):
    first = max(train, key=list(train).count)
    return pooled_indicators(np.append(train, first), test, min_count)


def levels_case(train, test, min_count):
    return case(np.array(list(train)), np.array(list(test)), min_count)


def draw_levels(rng):
    train = rng.choice(list("abcdef"), 30, p=rng.permutation([0.35, 0.25, 0.2, 0.1, 0.05, 0.05]))
    return levels_case(train, rng.choice(list("abcdefz"), 10), int(rng.integers(2, 6)))


q2 = Function(
    pooled_indicators,
    points=3,
    visible=[
        levels_case("aabbbc", "abcz", 2),
        levels_case("cccaabbd", "dcba", 2),
        levels_case("ccbbaa", "cba", 2),
        levels_case("ccca", "ac", 2),
    ],
    hidden={
        "a tie for the commonest level": [levels_case("ddbbaccdb", "abcd", 2)],
        "no rare level, or only the baseline is frequent": [
            levels_case("bbba", "aba", 1),
            levels_case("abbbc", "cbz", 3),
        ],
    },
    draw=draw_levels,
    mistakes=[
        first_level_dropped,
        strictly_more,
        new_level_as_baseline,
        baseline_pooled,
        tie_by_appearance,
    ],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q3. Learn inside the folds
#
# A very small pipeline predicts `y` by the mean of the training targets at the row's level, with no
# smoothing. For a level that its training rows lack, it predicts the mean of all of their targets.
#
# Write `level_mean_rmse(levels, y, fold)`, which cross-validates it. `fold` holds each row's fold,
# as a whole number; there are at least two folds, and they may be numbered in any way. Predict each
# fold from all the other folds. Return one number: the square root of the mean squared error over
# **all the rows**.


# %%
def level_mean_rmse(levels, y, fold):
    # BEGIN SOLUTION
    predicted = np.empty(len(y))
    for row in range(len(y)):
        training = fold != fold[row]
        alike = training & (levels == levels[row])
        predicted[row] = y[alike if alike.any() else training].mean()
    return np.sqrt(np.mean((y - predicted) ** 2))
    # END SOLUTION


# %% tags=["grader"]
def squared_errors(levels, y, fold, fallback=None):
    training = fold[:, None] != fold
    alike = training & (levels[:, None] == levels)
    default = training @ y / training.sum(axis=1) if fallback is None else fallback
    means = alike @ y / np.maximum(alike.sum(axis=1), 1)
    return (y - np.where(alike.any(axis=1), means, default)) ** 2


@mistake(
    "You worked out the level means once, from all the rows, so each row helped to predict itself. "
    "They are learned, so they belong inside the loop over folds."
)
def means_from_all_rows(levels, y, fold):
    same = levels[:, None] == levels
    return np.sqrt(np.mean((y - same @ y / same.sum(axis=1)) ** 2))


@mistake("You averaged the folds' RMSEs. Pool the squared errors first, and take one square root.")
def mean_of_fold_rmses(levels, y, fold):
    squares = squared_errors(levels, y, fold)
    return np.mean([np.sqrt(squares[fold == number].mean()) for number in np.unique(fold)])


@mistake(
    "For an unseen level you used the mean of every target, and that includes the held-out fold."
)
def fallback_from_all_rows(levels, y, fold):
    return np.sqrt(squared_errors(levels, y, fold, y.mean()).mean())


@mistake("You averaged the folds' mean squared errors, so a row in a small fold counts for more.")
def folds_weighted_equally(levels, y, fold):
    squares = squared_errors(levels, y, fold)
    return np.sqrt(np.mean([squares[fold == number].mean() for number in np.unique(fold)]))


def folded(levels, y, fold):
    return case(np.array(list(levels)), np.array(y, dtype=float), np.array(fold))


q3 = Function(
    level_mean_rmse,
    points=3,
    visible=[
        folded("abab", [1, 5, 3, 9], [0, 0, 1, 1]),
        folded("aabac", [2, 4, 7, 9, 20], [0, 1, 1, 2, 2]),
        folded("abcc", [6, 2, 9, 1], [8, 3, 8, 8]),
    ],
    hidden={
        "every level occurs once": [folded("abcd", [1, 4, 10, 3], [0, 1, 0, 1])],
        "uneven folds with other numbers": [
            folded("ababab", [3, 8, 1, 12, 6, 7], [7, 2, 7, 7, 5, 7])
        ],
    },
    draw=lambda rng: folded(
        rng.choice(list("abcdef"), 14), rng.integers(0, 50, 14), rng.permutation(14) % 3
    ),
    mistakes=[
        means_from_all_rows,
        mean_of_fold_rmses,
        fallback_from_all_rows,
        folds_weighted_equally,
    ],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q4. Count the fits
#
# A pipeline has an `Imputer`, a `Binner`, a `OneHotEncoder` and a `Ridge`. A `GridSearch` tries
# every combination of some imputing strategies, bin counts and penalties; the table says how many
# of each. In one call of the search's `fit`, from start to finish, how many times is an `Imputer`
# fitted?


# %% tags=["grader"]
def fits(strategies, bin_counts, penalties, folds):
    return strategies * bin_counts * penalties * folds + 1


@mistake("That counts the cross-validation. What does the search do once it knows the winner?")
def no_refit(strategies, bin_counts, penalties, folds):
    return strategies * bin_counts * penalties * folds


@mistake("A grid tries every combination, so the numbers of values multiply.")
def values_added(strategies, bin_counts, penalties, folds):
    return (strategies + bin_counts + penalties) * folds + 1


@mistake(
    "The search fits the whole pipeline each time, even if only a later step's setting changed."
)
def own_settings_only(strategies, bin_counts, penalties, folds):
    return strategies * folds + 1


q4 = Number(
    fits,
    points=1,
    draw=lambda rng: {
        "strategies": int(rng.integers(2, 4)),
        "bin_counts": int(rng.integers(2, 7)),
        "penalties": int(rng.integers(4, 10)),
        "folds": int(rng.integers(3, 11)),
    },
    tolerance=0.1,
    mistakes=[no_refit, values_added, own_settings_only],
)

# %% [markdown]
# ## q5. Change the baseline
#
# A linear model has an intercept and an indicator for each of four regions. The two lists give the
# regions' training rows and their weights, in the same order. You drop the indicator of the
# **commonest** region, and adjust the model so that all four regions' predictions stay as they
# were. What is now the weight of the **rarest** region?


# %% tags=["grader"]
def new_weight(rows, weights, intercept):
    return weights[np.argmin(rows)] - weights[np.argmax(rows)]


@mistake("The dropped weight moved into the intercept, which every region gets. Make up for that.")
def unchanged(rows, weights, intercept):
    return weights[np.argmin(rows)]


@mistake("The sign is wrong. A weight says how far its region lies above the baseline.")
def reversed_difference(rows, weights, intercept):
    return -new_weight(rows, weights, intercept)


@mistake("That is the region's whole prediction. Its weight is only what it adds to the intercept.")
def whole_prediction(rows, weights, intercept):
    return intercept + weights[np.argmin(rows)]


q5 = Number(
    new_weight,
    points=2,
    draw=lambda rng: {
        "rows": rng.choice(range(120, 2000, 10), 4, replace=False).tolist(),
        "weights": (rng.choice(range(-60, 60), 4, replace=False) / 10).tolist(),
        "intercept": int(rng.integers(12, 30)),
    },
    tolerance=0.01,
    skip=[22, 25, 69, 91],
    mistakes=[unchanged, reversed_difference, whole_prediction],
)

# %% [markdown]
# ## q6. Shape and zeros
#
# A column of past donations is 0 in 90% of the rows, and has a long right tail. Which step shortens
# the tail, compared with the rest of the column, **and** leaves every zero a zero?

# %% tags=["grader"]
q6 = Choice(
    points=1,
    options=[
        wrong(
            "Dividing by the standard deviation, without centring",
            "The zeros stay, but a linear map leaves the shape as it was.",
        ),
        wrong(
            "log(1 + x), followed by z-scores",
            "The tail is shorter, but subtracting the mean moves every zero.",
        ),
        right("The square root", "It bends the axis, as the logarithm does, and √0 = 0."),
        wrong(
            "Scaling to the range from 0 to 1",
            "The zeros stay, but this is linear: the same histogram with other labels.",
        ),
        wrong("log x", "It has no value at 0, which is most of this column."),
    ],
)

# %% [markdown]
# ## q7. Stand in for a broken sensor
#
# Suppose that the humidity sensors at New York's airports failed at scattered hours of 2013. Write
# `humidity(X_train, y_train, X_test)`, which returns the relative humidity, in percent, for each
# row of `X_test`. The two `X` are raw DataFrames of chapter 2's other readings, with their text and
# gaps. The test rows are other hours or other airports on the **same days** as the training rows.
#
# Start from `make_pipeline(standard_recipe(), Ridge())`, which reaches no level yet. `Ridge` is
# good enough for all three, if the steps before it are well chosen. Ask of each column:
#
# - Does humidity follow it in a straight line? Think of the hour, and of the wind's direction.
# - Does it hide a category that the recipe does not make? Some days are damp from start to end.
#
# Chapter 2's steps may help, and so may `ColumnGroups` and `FunctionStep`. For example,
# `DateParts(["day_of_year", "hour"])` replaces `time_hour` by the numbers `time_hour_day_of_year`
# and `time_hour_hour`. The recipe gives indicators only to a column's 100 commonest levels, unless
# you pass `max_categories=None`. Compare your ideas with `cross_val_rmse` on the practice rows,
# then put only the best in your function. Use only the arguments, and not `coursekit.datasets`.

# %%
from coursekit.linear import Ridge
from coursekit.model_selection import cross_val_rmse
from coursekit.pipeline import ColumnGroups, FunctionStep, make_pipeline, standard_recipe
from coursekit.preprocessing import Binner, DateParts, OneHotEncoder, TargetEncoder


def humidity(X_train, y_train, X_test):
    # BEGIN SOLUTION
    categories = ["origin", "time_hour_day_of_year", "time_hour_hour"]
    bent = ["wind_dir", "wind_speed", "precip", "visib"]
    columns = ColumnGroups(
        [
            ("levels", OneHotEncoder(categories), categories),
            ("bins", make_pipeline(Binner(), OneHotEncoder()), bent),
            ("lines", standard_recipe(), ["temp", "pressure", "wind_gust"]),
        ]
    )
    model = make_pipeline(DateParts(["day_of_year", "hour"]), columns, Ridge())
    return model.fit(X_train, y_train).predict(X_test)
    # END SOLUTION


# %% tags=["grader"]
# The cell above imports tools that the question offers and the solution does not use.
# ruff: noqa: F401
from autograder import edition_seed
from coursekit.datasets import load_nyc_weather
from coursekit.metrics import rmse

hours = load_nyc_weather().dropna(subset="humid")
hours = hours.sample(12_000, random_state=edition_seed(), ignore_index=True)
humid = hours["humid"].to_numpy()
# The dew point and the temperature would fix the humidity exactly.
hours = hours.drop(columns=["humid", "dewp", "year", "month", "day", "hour"])


def ridge_on(X_train, y_train, X_test, day, alpha=1, **options):
    """The recipe, with the hour as a category and a column that `day` makes from the time."""

    def prepared(X):
        time = X["time_hour"].astype("datetime64[ns, UTC]").dt
        return X.drop(columns="time_hour").assign(when=day(time), hour="h" + time.hour.astype(str))

    model = make_pipeline(standard_recipe(**options), Ridge(alpha))
    return model.fit(prepared(X_train), y_train).predict(prepared(X_test))


def on_a_circle(X, angle):
    return X.drop(columns="wind_dir").assign(east=np.sin(angle), north=np.cos(angle))


def each_day(time):
    return "d" + time.dayofyear.astype(str)


def recipe_with_every_day(X_train, y_train, X_test):
    return ridge_on(X_train, y_train, X_test, each_day, max_categories=None)


def recipe_with_100_days(X_train, y_train, X_test):
    train, test = (on_a_circle(X, np.radians(X["wind_dir"])) for X in (X_train, X_test))
    return ridge_on(train, y_train, test, each_day)


def plain_recipe(X_train, y_train, X_test):
    return make_pipeline(standard_recipe(), Ridge()).fit(X_train, y_train).predict(X_test)


def misses_days(run):
    """Whether whole days are off, even among those with the most training rows."""
    train, test = (
        run.arguments[name]["time_hour"].str.slice(0, 10) for name in ("X_train", "X_test")
    )
    gaps = test.to_frame("day").assign(gap=run.result - run.good).pivot_table("gap", "day")["gap"]
    is_sane = run.score < 16
    return is_sane and gaps.reindex(train.value_counts().index[:60]).std() > 4.5


def left_out(run, column):
    values = run.arguments["X_test"][column]
    return abs(np.corrcoef(run.truth - run.result, values.fillna(values.mean()))[0, 1]) > 0.15


@mistake(
    "Your penalty is too strong for indicators with so few training rows each: their weights are "
    "shrunk almost to nothing.",
    sign=lambda run: (
        misses_days(run)
        and run.has(r"day_?of_?year|\.date\b|\[:10\]")
        and run.has(r"(alpha ?= ?|Ridge\()([3-9]\d|[1-9]\d\d)")
    ),
    at=r"Ridge\(",
)
def penalty_too_strong(X_train, y_train, X_test):
    return ridge_on(X_train, y_train, X_test, each_day, alpha=300, max_categories=None)


@mistake(
    "Your `min_count` drops the indicators of small categories, and here some of the most useful "
    "have under twenty training rows each.",
    sign=lambda run: misses_days(run) and run.has(r"min_count=([2-9]\d|[1-9]\d\d)"),
    at="min_count",
)
def small_categories_dropped(X_train, y_train, X_test):
    return ridge_on(X_train, y_train, X_test, each_day, min_count=100)


@mistake(
    "You use the day of the month, which puts 3 January with 3 July. It cannot tell which single "
    "days were damp.",
    sign=lambda run: (
        misses_days(run)
        and run.has(r"\.day\b|'time_hour_day'|DateParts\(.*'day'")
        and run.lacks(r"day_?of_?year|\.date\b|\[:10\]")
    ),
    at=r"\.day\b|day'",
)
def day_of_the_month(X_train, y_train, X_test):
    return ridge_on(X_train, y_train, X_test, lambda time: "d" + time.day.astype(str))


@mistake(
    "The day of the year reaches your model as a number, or in wide bins. That can follow the "
    "seasons, but cannot make one day damp and the next one dry.",
    sign=lambda run: (
        misses_days(run) and run.has(r"day_?of_?year") and run.lacks(r"TargetEncoder|groupby")
    ),
    at=r"day_?of_?year",
)
def day_as_a_number(X_train, y_train, X_test):
    return ridge_on(X_train, y_train, X_test, lambda time: time.dayofyear)


@mistake(
    "`np.sin` and `np.cos` take radians. Given degrees or hours, they put neighbouring values at "
    "unrelated places on the circle.",
    sign=lambda run: (
        run.score < 16
        and run.has(r"\b(sin|cos)\(")
        and run.lacks(r"radians|deg2rad|\b(pi|tau)\b|6\.28|3\.14|57\.|0\.017")
    ),
    at=r"\b(sin|cos)\(",
)
def degrees_for_radians(X_train, y_train, X_test):
    train, test = (on_a_circle(X, X["wind_dir"]) for X in (X_train, X_test))
    return ridge_on(train, y_train, test, each_day)


@mistake(
    "Your model makes no use of `visib`, though mist says much about humidity. Columns that no "
    "group or selection names are left out.",
    sign=lambda run: (
        run.score < 18
        and left_out(run, "visib")
        and run.lacks("visib")
        and run.has(r"ColumnGroups|SelectColumns|\[\['")
    ),
    at=r"ColumnGroups|SelectColumns|\[\['",
)
def readings_left_out(X_train, y_train, X_test):
    categories = ["origin", "time_hour_day_of_year", "time_hour_hour"]
    columns = ColumnGroups([("levels", OneHotEncoder(categories), categories)])
    model = make_pipeline(DateParts(["day_of_year", "hour"]), columns, Ridge())
    return model.fit(X_train, y_train).predict(X_test)


q7 = Challenge(
    humidity,
    points=4,
    data=tuple(
        Trial(case(hours[:6000], humid[:6000], hours[rows].reset_index(drop=True)), humid[rows])
        for rows in (slice(6000, 9000), slice(9000, 12_000))
    ),
    score=rmse,
    metric="RMSE",
    levels=[12.4, 11.0, 10.2],
    lower_is_better=True,
    forbid=["coursekit.datasets"],
    mistakes=[
        penalty_too_strong,
        small_categories_dropped,
        day_of_the_month,
        day_as_a_number,
        degrees_for_radians,
        readings_left_out,
    ],
    sound=[recipe_with_every_day],
    weak=[plain_recipe, recipe_with_100_days],
)

# %% [markdown]
# ## q8. Review a process
#
# A colleague describes their work on the donor table:
#
# > I joined the training and test files so that they would be treated alike. I took log(1 + x) of
# > the amounts, standardised every column, and kept the 15 columns most correlated with the gift.
# > Then I split the files again and cross-validated ridge regression to choose α.
#
# In about 150 words: which of the three preparing steps let the test rows influence the model, and
# which of those matters most? Why? Then say how you would nest the steps, the cross-validation and
# the search, and what is done with the test file.

# %% tags=["grader"]
q8 = Written(
    rubric={
        "Standardising and selecting learn from the rows; the logarithm learns nothing": 1,
        "Selection matters most, because it uses the held-out targets": 1,
        "Search around cross-validation around all the steps; the test file is predicted once": 1,
    }
)

# %% [markdown]
# The last question is for practice. It earns no points, and is checked like the others.
#
# ## p1. A step of your own
#
# Finish `Clipper`, a step that tames extreme values. `X` is a two-dimensional numpy array, with
# `np.nan` for a gap.
#
# - `fit` sets `low_` and `high_`, each with one number for each column: the quantiles `share` and
#   `1 - share` of its known values, as `np.nanquantile` gives them. It returns `self`.
# - `transform` returns a new array, in which a value beyond one of its column's limits is replaced
#   by that limit. A gap stays a gap.
#
# It then works in `make_pipeline` like any other step.

# %%
from coursekit.base import Transformer


class Clipper(Transformer):
    def __init__(self, share=0.01):
        self.share = share

    def fit(self, X, y=None):
        # BEGIN SOLUTION
        self.low_, self.high_ = np.nanquantile(X, [self.share, 1 - self.share], axis=0)
        return self
        # END SOLUTION

    def transform(self, X):
        # BEGIN SOLUTION
        return np.clip(X, self.low_, self.high_)
        # END SOLUTION


# %% tags=["grader"]
@mistake("`transform` works out new limits from the rows that it is given. Only `fit` may learn.")
class LearnsInTransform(Clipper):
    def transform(self, X):
        return Clipper(self.share).fit(X).transform(X)


@mistake("You took one pair of limits from the whole table. Each column needs its own.")
class OnePairOfLimits(Clipper):
    def fit(self, X, y=None):
        self.low_, self.high_ = np.nanquantile(X, [self.share, 1 - self.share])
        return self


@mistake("A percentile runs from 0 to 100, and `share` from 0 to 1.")
class Percentiles(Clipper):
    def fit(self, X, y=None):
        self.low_, self.high_ = np.nanpercentile(X, [self.share, 1 - self.share], axis=0)
        return self


@mistake("One gap has made its column's limits NaN. Learn them from the known values.")
class GapsSpread(Clipper):
    def fit(self, X, y=None):
        self.low_, self.high_ = np.quantile(X, [self.share, 1 - self.share], axis=0)
        return self


@mistake("A gap was replaced by a limit. It should stay a gap, for a later step to fill.")
class GapsClipped(Clipper):
    def transform(self, X):
        return np.fmin(np.fmax(X, self.low_), self.high_)


def tables(train, test, share):
    return case(np.array(train, dtype=float), None, np.array(test, dtype=float), share=share)


def draw_tables(rng):
    train, test = rng.lognormal([0, 2, 4], 1, (2, 12, 3)).round(1)
    return tables(train, test, int(rng.integers(1, 5)) / 20)


p1 = Estimator(
    Clipper,
    points=0,
    reads=["low_", "high_", "transform"],
    visible=[
        tables([[0, 10], [1, 20], [2, 30], [3, 40], [90, 50]], [[-5, 25], [50, 99]], 0.25),
        tables([[1, 4], [nan, 6], [5, 8]], [[nan, 0], [9, 7]], 0.25),
    ],
    draw=draw_tables,
    mistakes=[LearnsInTransform, OnePairOfLimits, Percentiles, GapsSpread, GapsClipped],
)
