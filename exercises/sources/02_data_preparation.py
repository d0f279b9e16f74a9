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
    Step,
    Trial,
    Variable,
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


@mistake(
    "For a group with no known value you used the median of the groups' medians. The question "
    "asks for that of all the known training values."
)
def median_of_medians(train_groups, train_x, test_groups, test_x):
    groups = set(train_groups[~np.isnan(train_x)])
    overall = np.median([np.nanmedian(train_x[train_groups == group]) for group in groups])
    filled = fill_by_group(train_groups, train_x, test_groups, test_x)
    return np.where(np.isnan(test_x) & ~np.isin(test_groups, list(groups)), overall, filled)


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
        grouped("abbcc", [nan, -2, 2, 6, 9], "abcc", [nan, nan, 0, -5]),
        grouped("aaab", [0, 1, 7, 3], "a", [nan]),
        grouped("ab", [5, 6], "b", [2]),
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
    mistakes=[pooled_medians, means, one_median, no_fallback, median_of_medians],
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


@mistake("Your counts stop at the last bin that has a value. Empty bins need a count too.")
def empty_bins_left_off(train, test, k):
    return np.trim_zeros(bin_counts(train, test, k), "b")


@mistake("Your bins hold equal numbers of training values. The question asks for equal widths.")
def equal_counts(train, test, k):
    cuts = np.nanquantile(train, np.linspace(0, 1, k + 1)[1:-1])
    return np.bincount(np.searchsorted(cuts, test[~np.isnan(test)], side="right"), None, k)


def binned(train, test, k):
    return case(np.array(train, dtype=float), np.array(test, dtype=float), k)


q2 = Function(
    bin_counts,
    points=2,
    visible=[
        binned([0, 1, 12], [1, 4, 5, 11, 30], 3),
        binned([0, nan, 8], [-3, 1, nan, 7], 2),
        binned([0, 20], [7, 8], 4),
        binned([1, 7], [7, 1, 3, 7], 3),
        binned([4, 6], [5, 8], 1),
    ],
    hidden={
        "values on the cuts and at the ends": [binned([2, 18, 3], [2, 6, 6, 10, 14, 18], 4)],
        "gaps, empty bins and a single bin": [
            binned([nan, -8, 8], [-7, nan, -5], 4),
            binned([1, 3], [0, 2, 9], 1),
        ],
    },
    draw=lambda rng: binned(rng.normal(size=12), rng.normal(0.5, 2, 25), int(rng.integers(3, 8))),
    mistakes=[
        closed_ends,
        cuts_go_down,
        test_range,
        gaps_on_top,
        empty_bins_left_off,
        equal_counts,
    ],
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
    visible=[
        labelled("aab", [2, 4, 12], 1),
        labelled("abab", [1, 0, 0, 0], 2),
        labelled("cc", [-3, 5], 0.5),
        labelled("ba", [1, 4], 3),
    ],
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

CODES = {"age": 999, "school_years": 99, "hours_per_week": 999}


def tidy(X, codes=CODES):
    return mark_missing(X.drop(columns="record"), codes)


def scores(train, y_train, test):
    steps = Imputer(indicators=True), Standardizer(skip_indicators=True), OneHotEncoder()
    return make_pipeline(*steps, LogisticRegression()).fit(train, y_train).decision_function(test)


def with_a_square(X_train, y_train, X_test):
    train, test = (tidy(X).assign(square=lambda t: t["age"] ** 2) for X in (X_train, X_test))
    return scores(train, y_train, test)


def straight_lines(X_train, y_train, X_test):
    return scores(tidy(X_train), y_train, tidy(X_test))


def ranked(values):
    return np.argsort(np.argsort(values)) / len(values)


def follows_record(run):
    return abs(np.corrcoef(ranked(run.result), run.arguments["X_test"]["record"])[0, 1]) > 0.3


def numbers_in(run):
    """The test rows' numbers, and which of them are far beyond the rest of their column."""
    numbers = run.arguments["X_test"][["age", "school_years", "hours_per_week"]].to_numpy(float)
    return numbers, numbers > 3 * np.quantile(numbers, 0.9, axis=0)


def odd_ranks(run):
    """For each column, how far its impossible values move their rows in the ranking."""
    moved = ranked(run.result) - ranked(run.good)
    return np.array([moved[odd].mean() for odd in numbers_in(run)[1].T])


def flattened(run):
    """For each column, whether its real values count for far less than in a good answer."""
    numbers, odd = numbers_in(run)
    rows = ~odd.any(axis=1)
    jobs = run.arguments["X_test"]["occupation"].fillna("").to_numpy(str)
    table = np.column_stack([numbers, jobs[:, None] == np.unique(jobs)])[rows]
    own, good = (np.linalg.lstsq(table, ranked(s)[rows])[0][:3] for s in (run.result, run.good))
    return (own < 0.4 * good) & (run.score > 0.65)


@mistake(
    "Your scores still follow `record`. `drop` returns a new table and leaves the old one as it "
    "was, so its result has to be kept.",
    sign=lambda run: follows_record(run) and run.wastes(r"^\w+\.drop\((?!.*inplace=True)"),
    at=r"^\w+\.drop\(",
)
def drop_not_kept(X_train, y_train, X_test):
    X_train.drop(columns="record")
    return scores(X_train, y_train, X_test)


@mistake(
    "Your scores follow `record`, which only numbers the rows. See how it goes with the label in "
    "the training rows, and ask whether that can hold for new people.",
    sign=follows_record,
)
def record_number_kept(X_train, y_train, X_test):
    return scores(mark_missing(X_train, CODES), y_train, mark_missing(X_test, CODES))


@mistake(
    "You filled the gaps with a number that no real person has, so the model takes those rows "
    "for extreme cases. Leave them as gaps for the `Imputer`.",
    sign=lambda run: (
        odd_ranks(run).min() < -0.1
        and run.has(r"(fillna|replace|mask|where)(\(|\(.* )(0|-1)[,)}]|\] = (0|-1)$")
    ),
    at=r"(fillna|replace|mask|where)\(|\] = (0|-1)$",
)
def gaps_as_zeros(X_train, y_train, X_test):
    train, test = (
        tidy(X).assign(**{name: X[name].replace(code, 0) for name, code in CODES.items()})
        for X in (X_train, X_test)
    )
    return scores(train, y_train, test)


@mistake(
    "Test rows with an impossible number get extreme scores, so the model took that number at "
    "its word. The test table needs the same cleaning as the training table.",
    sign=lambda run: np.abs(odd_ranks(run)).max() > 0.3 and run.score > 0.65,
    at="X_test",
)
def only_training_cleaned(X_train, y_train, X_test):
    return scores(tidy(X_train), y_train, X_test.drop(columns="record"))


@mistake(
    "Your scores hardly depend on the real values in several numeric columns. Either they were "
    'dropped, or codes for "unknown" flatten their slopes. Look at the extremes of each.',
    sign=lambda run: flattened(run).sum() > 1,
)
def codes_left_in(X_train, y_train, X_test):
    return scores(X_train.drop(columns="record"), y_train, X_test.drop(columns="record"))


@mistake(
    "A numeric column has almost no effect on your scores. Either it was dropped, or it still "
    'holds a code for "unknown". The columns need not all use the same code.',
    sign=lambda run: flattened(run).sum() == 1,
    at=r"mark_missing|replace\(",
)
def one_code_left_in(X_train, y_train, X_test):
    codes = {"age": 999, "hours_per_week": 999}
    return scores(tidy(X_train, codes), y_train, tidy(X_test, codes))


q7 = Challenge(
    income_scores,
    points=4,
    data=(export(census[:13_000], shuffler), export(census[13_000:26_000], shuffler)),
    score=roc_auc,
    metric="AUC",
    levels=[0.70, 0.79, 0.82],
    forbid=["coursekit.datasets"],
    mistakes=[
        drop_not_kept,
        record_number_kept,
        gaps_as_zeros,
        only_training_cleaned,
        codes_left_in,
        one_code_left_in,
    ],
    sound=[with_a_square],
    weak=[straight_lines],
)
X_train, y_train, X_test = q7.data[0].call.args  # as the hand-out loads them, for p1 and p2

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

# %% [markdown]
# The last two questions are for practice. They earn no points, and are checked like the others.
#
# ## p1. A number for each occupation
#
# Use the `X_train`, `y_train` and `X_test` that q7 loaded; run its loading cell again if you have
# changed them. Set `target_means` to a Series with the smoothed target mean of each `occupation`,
# which is its index:
#
# $$\frac{n_c \bar y_c + 20 \bar y}{n_c + 20}.$$
#
# Here $n_c$ and $\bar y_c$ are the number and the mean label of the training rows with that
# occupation, and $\bar y$ is the mean of all of `y_train`. A gap gets no entry. Do not round.

# %%
# BEGIN SOLUTION
by_job = X_train.assign(high=y_train).groupby("occupation")["high"]
target_means = (by_job.sum() + 20 * y_train.mean()) / (by_job.size() + 20)
# END SOLUTION


# %% tags=["grader"]
@mistake("These are the plain means. A rare occupation should be pulled towards the overall mean.")
def unsmoothed():
    return by_job.mean()


@mistake("You pull the means towards 0. The 20 extra rows should each have the overall mean.")
def towards_zero():
    return by_job.sum() / (by_job.size() + 20)


@mistake("Your overall mean counts each occupation once. It should count each training row once.")
def mean_of_means():
    return (by_job.sum() + 20 * by_job.mean().mean()) / (by_job.size() + 20)


p1 = Variable("target_means", points=0, mistakes=[unsmoothed, towards_zero, mean_of_means])

# %% [markdown]
# ## p2. Apply it to the test rows
#
# Set `encoded` to the entry of your `target_means` for each row of `X_test`, in order. A row whose
# occupation is missing or new gets $\bar y$. The Series method `map` looks values up.

# %%
# BEGIN SOLUTION
encoded = X_test["occupation"].map(target_means).fillna(y_train.mean())
# END SOLUTION


# %% tags=["grader"]
def looked_up(target_means, X_test):
    return X_test["occupation"].map(target_means)


@mistake("Rows with no occupation are still gaps. What is the best guess when nothing is known?")
def gaps_left(target_means, X_test):
    return looked_up(target_means, X_test)


@mistake("A gap got 0, which says that such people never have a high income.")
def gaps_get_zero(target_means, X_test):
    return looked_up(target_means, X_test).fillna(0)


@mistake("A gap got the mean of the other test rows. What is learned must come from training.")
def gaps_from_test(target_means, X_test):
    known = looked_up(target_means, X_test)
    return known.fillna(known.mean())


p2 = Step(
    "encoded",
    lambda target_means, X_test, y_train: looked_up(target_means, X_test).fillna(y_train.mean()),
    points=0,
    mistakes=[gaps_left, gaps_get_zero, gaps_from_test],
)
