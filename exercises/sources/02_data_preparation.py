# %% [markdown]
# # Assignment 2. Data preparation
#
# This goes with [the lesson](../notebooks/02_data_preparation.ipynb). One rule runs through it:
# whatever is learned comes from the training rows, and is applied unchanged to the others.
#
# In q1 to q3 the arguments are numpy arrays, and a missing number is `np.nan`.

# %%
import numpy as np

# %% [markdown]
# ## q1. Fill the gaps, group by group
#
# A missing wind speed is better guessed from the same airport than from all of them. Write
# `fill_by_group(train_groups, train_x, test_groups, test_x)`. It returns the values of `test_x`, in
# order, with each gap replaced by the **median of the known training values in that row's group**.
#
# If the group has no known training value, because it is new or has only gaps, use the median of
# all the known training values. There is always at least one.


# %%
def fill_by_group(train_groups, train_x, test_groups, test_x):
    # BEGIN SOLUTION
    known = ~np.isnan(train_x)
    filled = test_x.copy()
    for row in np.flatnonzero(np.isnan(test_x)):
        alike = known & (train_groups == test_groups[row])
        filled[row] = np.median(train_x[alike if alike.any() else known])
    return filled
    # END SOLUTION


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

nan = np.nan


def fill_with(typical, groups, x, test_groups, test_x):
    known = ~np.isnan(x)
    filled = test_x.copy()
    for row in np.flatnonzero(np.isnan(test_x)):
        alike = known & (groups == test_groups[row])
        filled[row] = typical(x[alike if alike.any() else known])
    return filled


@mistake(
    "The known test values took part in your medians. A test row must get the same fill whichever "
    "other rows happen to be tested with it."
)
def pooled_medians(train_groups, train_x, test_groups, test_x):
    groups, x = np.r_[train_groups, test_groups], np.r_[train_x, test_x]
    return fill_with(np.median, groups, x, test_groups, test_x)


@mistake("You filled with means. One wild value moves a mean, which is why we ask for the median.")
def means(train_groups, train_x, test_groups, test_x):
    return fill_with(np.mean, train_groups, train_x, test_groups, test_x)


@mistake("Every gap got the overall median. That is only for groups with no known training value.")
def one_median(train_groups, train_x, test_groups, test_x):
    return np.where(np.isnan(test_x), np.nanmedian(train_x), test_x)


@mistake(
    "A gap is still there when its group has no known training value. What does the question say "
    "to use then?"
)
def no_fallback(train_groups, train_x, test_groups, test_x):
    filled = fill_with(np.median, train_groups, train_x, test_groups, test_x)
    new = ~np.isin(test_groups, train_groups[~np.isnan(train_x)])
    return np.where(new, test_x, filled)


def grouped(train_groups, train_x, test_groups, test_x):
    return case(
        np.array(list(train_groups)),
        np.array(train_x, dtype=float),
        np.array(list(test_groups)),
        np.array(test_x, dtype=float),
    )


def draw_groups(rng):
    train_x, test_x = rng.lognormal(2, 0.7, 24).round(1), rng.lognormal(2.5, 0.7, 10).round(1)
    train_x[rng.choice(24, 5)], test_x[rng.choice(10, 6, replace=False)] = nan, nan
    return grouped(rng.choice(list("abc"), 24), train_x, rng.choice(list("abcd"), 10), test_x)


q1 = Function(
    fill_by_group,
    points=3,
    visible=[
        grouped("aaabb", [1, 2, 9, 20, nan], "aab", [nan, 50, nan]),
        grouped("aab", [1, 3, 8], "zb", [nan, 4]),
    ],
    hidden={
        "a group with no known training value": [
            grouped("aabbb", [nan, nan, 2, 4, 30], "aqb", [nan, nan, 7])
        ],
        "zeros and negative values are not gaps": [
            grouped("aaab", [0, 0, -6, 5], "aabb", [nan, -1, 0, nan]),
            grouped("ab", [1, 2], "ba", [0, 3]),
        ],
    },
    draw=draw_groups,
    mistakes=[pooled_medians, means, one_median, no_fallback],
)

# %% [markdown]
# ## q2. Have the test rows moved?
#
# A quick way to compare two sets is to count one in the other's bins. Write
# `bin_counts(train, test, k)`. Cut the range of `train` into `k` bins of **equal width**, and
# return `k` counts: how many values of `test` fall in each bin, from the lowest bin up.
#
# As in the lesson, a value on a cut goes into the upper bin, and the two end bins are open. Ignore
# missing values in both arrays. `train` has at least two different known values, and `k` is at
# least 1. Do not use `coursekit.preprocessing`.


# %%
def bin_counts(train, test, k):
    # BEGIN SOLUTION
    cuts = np.linspace(np.nanmin(train), np.nanmax(train), k + 1)[1:-1]
    known = test[~np.isnan(test)]
    return np.bincount(np.searchsorted(cuts, known, side="right"), minlength=k)
    # END SOLUTION


# %% tags=["grader"]
def edges_of(x, k):
    return np.linspace(np.nanmin(x), np.nanmax(x), k + 1)


@mistake("Some test values are in no bin. Where does a value beyond the training range belong?")
def closed_ends(train, test, k):
    return np.histogram(test[~np.isnan(test)], edges_of(train, k))[0]


@mistake("A value that lies exactly on a cut went into the lower bin. It belongs in the upper one.")
def cuts_go_down(train, test, k):
    return np.bincount(np.searchsorted(edges_of(train, k)[1:-1], test[~np.isnan(test)]), None, k)


@mistake("Your cuts come from the test values. The bins are learned, so they come from `train`.")
def test_range(train, test, k):
    return bin_counts(test, test, k)


@mistake("Missing test values were counted in the top bin, because NaN sorts last. Leave them out.")
def gaps_on_top(train, test, k):
    return np.bincount(np.searchsorted(edges_of(train, k)[1:-1], test, side="right"), None, k)


def binned(train, test, k):
    return case(np.array(train, dtype=float), np.array(test, dtype=float), k)


q2 = Function(
    bin_counts,
    points=2,
    visible=[
        binned([0, 1, 12], [1, 4, 5, 11, 30], 3),
        binned([0, nan, 8], [-3, 1, nan, 7], 2),
    ],
    hidden={
        "values on the cuts and at the ends": [binned([2, 18, 3], [2, 6, 6, 10, 14, 18], 4)],
        "gaps, empty bins and a single bin": [
            binned([nan, -8, 8], [-7, nan, -5], 4),
            binned([1, 3], [0, 2, 9], 1),
        ],
    },
    draw=lambda rng: binned(rng.normal(size=12), rng.normal(0.5, 2, 25), int(rng.integers(3, 8))),
    mistakes=[closed_ends, cuts_go_down, test_range, gaps_on_top],
    forbid=["coursekit.preprocessing"],
)

# %% [markdown]
# ## q3. Target means without the row's own label
#
# Write `leave_one_out_means(levels, y, m)`. For each row, in order, it returns the smoothed target
# mean of that row's level, worked out **as if the row were not in the table**:
#
# $$\frac{n_c \bar y_c + m \bar y}{n_c + m},$$
#
# where $n_c$ and $\bar y_c$ are the number and the mean target of the *other* rows at its level,
# and $\bar y$ is the mean target of *all the other* rows. If no other row has its level, that
# leaves $\bar y$. There are at least two rows and no gaps, and `m` is above 0.


# %%
def leave_one_out_means(levels, y, m):
    # BEGIN SOLUTION
    _, level, rows = np.unique(levels, return_inverse=True, return_counts=True)
    others_at_level = np.bincount(level, y)[level] - y
    mean_of_others = (y.sum() - y) / (len(y) - 1)
    return (others_at_level + m * mean_of_others) / (rows[level] - 1 + m)
    # END SOLUTION


# %% tags=["grader"]
def level_totals(levels, y):
    same = levels[:, None] == levels
    return same @ y, same.sum(axis=1)


@mistake(
    "This is the ordinary target mean, with each row's own label inside it. Changing a row's label "
    "must not change that row's result."
)
def own_label_kept(levels, y, m):
    total, rows = level_totals(levels, y)
    return (total + m * y.mean()) / (rows + m)


@mistake("The row has left its level's mean, but its label is still inside the overall mean.")
def own_label_in_overall_mean(levels, y, m):
    total, rows = level_totals(levels, y)
    return (total - y + m * y.mean()) / (rows - 1 + m)


@mistake("You took the row's label out of the level's sum, but still count the row below the line.")
def own_row_counted(levels, y, m):
    total, rows = level_totals(levels, y)
    return (total - y + m * (y.sum() - y) / (len(y) - 1)) / (rows + m)


def labelled(levels, y, m):
    return case(np.array(list(levels)), np.array(y, dtype=float), m)


q3 = Function(
    leave_one_out_means,
    points=3,
    visible=[labelled("aab", [2, 4, 12], 1), labelled("abab", [1, 0, 0, 0], 2)],
    hidden={
        "every level occurs once": [labelled("dcab", [3, 9, 0, 6], 4)],
        "one level, or a fractional m": [
            labelled("aaa", [1, 5, 12], 3),
            labelled("babba", [-2, 1, 4, 0, 7], 0.25),
        ],
    },
    draw=lambda rng: labelled(
        rng.choice(list("abcde"), 15), rng.integers(0, 40, 15), int(rng.integers(1, 8))
    ),
    mistakes=[own_label_kept, own_label_in_overall_mean, own_row_counted],
)

# %% [markdown]
# ## q4. One z-score
#
# The training rows of a column hold the days since a client was last called, with −1 for "never".
# Treat that code as missing, and standardise as `Standardizer` does, without filling the gaps. What
# is the z-score of the test value?


# %% tags=["grader"]
def z_score(training_days, test_value):
    known = [days for days in training_days if days != -1]
    return (test_value - np.mean(known)) / np.std(known)


@mistake("You treated −1 as a number of days. It has no part in the mean or the spread.")
def code_as_number(training_days, test_value):
    return (test_value - np.mean(training_days)) / np.std(training_days)


@mistake("You divided the sum of squares by one less than the count. The lesson's σ does not.")
def sample_sd(training_days, test_value):
    known = [days for days in training_days if days != -1]
    return (test_value - np.mean(known)) / np.std(known, ddof=1)


@mistake("The test value is inside your mean and spread. It must have no say in them.")
def test_value_included(training_days, test_value):
    return z_score([*training_days, test_value], test_value)


q4 = Number(
    z_score,
    points=1,
    draw=lambda rng: {
        "training_days": rng.permutation([-1, -1, *rng.choice(range(20, 90), 4, False)]).tolist(),
        "test_value": int(rng.integers(95, 140)),
    },
    tolerance=0.01,
    skip=[5, 8, 12, 23, 38, 57, 62, 65, 93],
    mistakes=[code_as_number, sample_sd, test_value_included],
)

# %% [markdown]
# ## q5. From the training error to the real one
#
# A model predicts the training mean in each bin. The training rows are shared equally among the
# bins, and within a bin the target scatters independently around one true mean, with the same
# variance in all bins. Take the mean squared error on the training rows to equal its expected
# value. What mean squared error do you expect on new rows?


# %% tags=["grader"]
def new_error(training_rows, bins, training_mse):
    m = training_rows / bins
    return training_mse * (m + 1) / (m - 1)


@mistake("That is the noise variance σ². A new row also suffers from the error in its bin's mean.")
def noise_only(training_rows, bins, training_mse):
    return training_mse / (1 - bins / training_rows)


@mistake("You took the training error for σ². It is lower than σ², so recover σ² first.")
def training_error_as_noise(training_rows, bins, training_mse):
    return training_mse * (1 + bins / training_rows)


@mistake("In the lesson's formulas, m is the number of rows in one bin, not the number of bins.")
def bins_as_m(training_rows, bins, training_mse):
    return training_mse * (bins + 1) / (bins - 1)


def draw_bins(rng):
    bins, m = int(rng.integers(15, 40)), int(rng.integers(3, 7))
    return {"training_rows": bins * m, "bins": bins, "training_mse": int(rng.integers(20, 60))}


q5 = Number(
    new_error,
    points=2,
    draw=draw_bins,
    tolerance=0.1,
    mistakes=[noise_only, training_error_as_noise, bins_as_m],
)

# %% [markdown]
# ## q6. Find the leaks
#
# A hospital wants to predict, **on the day a patient is admitted**, whether the stay will last over
# a week. It splits last year's patients at random. Which of these put information into the
# experiment that the model will not have in use?

# %% tags=["grader"]
q6 = Choice(
    points=2,
    options=[
        wrong(
            "Adding an indicator that the patient's weight was not recorded on arrival",
            "The gap is known on the day, so it is fair evidence.",
        ),
        right(
            "Using the number of meals served to the patient",
            "Meals are counted over the stay, so they measure the answer.",
        ),
        wrong(
            "Computing the weekday of admission for all the patients before splitting",
            "A weekday comes from that row's own date. Nothing passes between rows.",
        ),
        wrong(
            "Filling the test rows' gaps with the training rows' medians",
            "That is just what will happen to a future patient's gaps.",
        ),
        right(
            "Replacing each doctor by their patients' share of long stays, then splitting",
            "The test patients' own labels are inside those shares.",
        ),
    ],
)

# %% [markdown]
# ## q7. A careless export
#
# These are real census records, which we have damaged on purpose in ways that the lesson describes.
# Write `income_scores(X_train, y_train, X_test)`. The two `X` are DataFrames with the same columns,
# and `y_train` is an array with 1 for a high income and 0 otherwise. Return one score for each test
# row, higher where a high income is more likely.
#
# Look before you model: the next cell loads practice data for `coursekit.profiling`.
# The grading data has other people but the same faults. For the model, this is enough:
#
# ```python
# steps = Imputer(indicators=True), Standardizer(skip_indicators=True), OneHotEncoder()
# model = make_pipeline(*steps, LogisticRegression()).fit(X_train, y_train)
# return model.decision_function(X_test)
# ```
#
# What counts is what you do to the tables first. For the last level, ask also whether income rises
# in a straight line with every number. Use only the arguments, and not `coursekit.datasets`.

# %%
from coursekit.linear import LogisticRegression
from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Binner, Imputer, OneHotEncoder, Standardizer, mark_missing


def income_scores(X_train, y_train, X_test):
    # BEGIN SOLUTION
    def cleaned(X):
        codes = {"age": 999, "school_years": 99, "hours_per_week": 999}
        return mark_missing(X.drop(columns="record"), codes)

    steps = Imputer(indicators=True), Standardizer(skip_indicators=True), OneHotEncoder()
    model = make_pipeline(Binner(columns=["age"]), *steps, LogisticRegression())
    return model.fit(cleaned(X_train), y_train).decision_function(cleaned(X_test))
    # END SOLUTION


# %% tags=["grader"]
from autograder import edition_seed
from coursekit.datasets import load_adult
from coursekit.metrics import roc_auc


def export(people, rng):
    y = (people["income"] == ">50K").to_numpy(int)
    X = people[["age", "education_num", "hours_per_week", "workclass", "occupation"]]
    X = X.rename(columns={"education_num": "school_years"}).reset_index(drop=True)
    for name, code in {"age": 999, "school_years": 99, "hours_per_week": 999}.items():
        X.loc[rng.random(len(X)) < 0.04, name] = code
    train, test = np.argsort(y[:5000], kind="stable"), np.arange(5000, len(y))
    X_train, X_test = (X.iloc[rows].reset_index(drop=True) for rows in (train, test))
    for part in (X_train, X_test):
        part.insert(0, "record", np.arange(1, len(part) + 1))
    return Trial(case(X_train, y[train], X_test), y[test])


shuffler = np.random.default_rng(edition_seed(2))
census = load_adult()
census = census.iloc[shuffler.permutation(len(census))]

q7 = Challenge(
    income_scores,
    points=4,
    data=(export(census[:13_000], shuffler), export(census[13_000:26_000], shuffler)),
    score=roc_auc,
    metric="AUC",
    levels=[0.70, 0.79, 0.82],
    forbid=["coursekit.datasets"],
)

# %% [markdown]
# ## q8. A memo
#
# A colleague is predicting which customers will cancel next month, and writes:
#
# > I dropped every row with a gap, which left 40% of them. I tried 60 ways of recoding the columns,
# > and kept the one with the best test AUC, 0.97. The strongest feature is
# > `days_since_last_invoice`, taken from today's database.
#
# In about 150 words, give three separate reasons to doubt that the model will reach 0.97 in use,
# and say for each what you would do instead.

# %% tags=["grader"]
q8 = Written(
    rubric={
        "Complete rows may be unlike the rest, and rows in use have gaps; impute and indicate": 1,
        "The best of 60 on the test set is too hopeful; choose on validation rows, test once": 1,
        "Invoices stop after cancelling, so the feature leaks; take it as of the decision date": 1,
    }
)
