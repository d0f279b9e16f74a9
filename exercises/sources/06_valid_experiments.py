# %% [markdown]
# # Assignment 6. Valid experiments
#
# You will build folds, pool their errors, score a search honestly and put an interval on a
# difference. Everything you need is in [the lesson](../notebooks/06_valid_experiments.ipynb).
#
# Write the four functions with numpy or plain Python, without `coursekit.model_selection` or
# scikit-learn. Their array arguments arrive as numpy arrays. The challenge may use both libraries.

# %%
import numpy as np

from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Standardizer

# %% tags=["grader"]
# isort: split
from autograder import (
    Challenge,
    Choice,
    Function,
    Number,
    Trial,
    Written,
    case,
    mistake,
    must,
    right,
    wrong,
)

FORBIDDEN = ["coursekit.model_selection", "sklearn"]


def arrays(*lists):
    return case(*map(np.array, lists))


# %% [markdown]
# ## q1. Deal the folds
#
# Write `deal_folds(y, k)`, which stratifies without shuffling. Take the classes in sorted order,
# and within a class take the rows in their given order. Deal these rows to folds 0, 1, …, k − 1, 0,
# 1, … like cards. The deal carries on from one class to the next.
#
# Return each row's fold number, in the order of `y`. Labels may be numbers or strings, there may be
# any number of classes, and a class may have fewer than `k` rows.
#
# For `y = [1, 0, 0, 1, 0]` and `k = 2`, rows 1, 2, 4, 0 and 3 are dealt in that order, and the
# answer is `[1, 0, 1, 0, 0]`. Note that `np.argsort` keeps equal values in order only with
# `kind="stable"`.


# %%
def deal_folds(y, k):
    # BEGIN SOLUTION
    fold = np.empty(len(y), dtype=int)
    fold[np.argsort(y, kind="stable")] = np.arange(len(y)) % k
    return fold
    # END SOLUTION


# %% tags=["grader"]
@mistake(
    "Your deal starts again at fold 0 for each class, so the early folds collect every class's "
    "leftovers. Carry on from where the last class stopped."
)
def restarts(y, k):
    return np.array([np.sum(y[:i] == y[i]) % k for i in range(len(y))])


@mistake("You dealt the rows in their given order. Deal out one whole class before the next.")
def not_stratified(y, k):
    return np.arange(len(y)) % k


@mistake(
    "You took the classes in the order in which they first appear. The question takes them in "
    "sorted order."
)
def by_first_appearance(y, k):
    first = [list(y).index(label) for label in y]
    return np.argsort(np.argsort(first, kind="stable")) % k


@mistake(
    "A sort tells you which row comes at each place. You need the reverse: the place of each row."
)
def order_for_rank(y, k):
    return np.argsort(y, kind="stable") % k


q1 = Function(
    deal_folds,
    points=2,
    visible=[
        case(np.array([1, 0, 0, 1, 0]), 2),
        case(np.array([2, 0, 1, 1, 0, 2, 0, 0]), 3),
        case(np.array(["no", "yes", "no", "maybe"]), 3),
        case(np.array([4, -1, -1, 4, -1]), 2),
    ],
    hidden={
        "text labels": [case(np.array(["well", "ill", "well", "well", "ill", "unsure"]), 2)],
        "small classes and one class": [
            case(np.array([5, -1, 5, 5, 9, 5, 5]), 4),
            case(np.ones(5, dtype=int), 3),
        ],
    },
    draw=lambda rng: case(rng.integers(3, size=rng.integers(8, 40)), int(rng.integers(2, 6))),
    mistakes=[restarts, not_stratified, by_first_appearance, order_for_rank],
    forbid=FORBIDDEN,
)

# %% [markdown]
# ## q2. Cross-validate a line
#
# Write `line_cv_rmse(x, y, fold)`. Row `i` belongs to the fold named `fold[i]`. For each fold, fit
# the least-squares line y = wx + b to all the *other* rows, and predict this fold's rows. Return
# the pooled RMSE.
#
# Folds may differ in size, and their names are whole numbers that need not be 0, 1, 2, …. Every
# training set has at least two different values of x. `w, b = np.polyfit(x, y, 1)` fits a line.


# %%
def line_cv_rmse(x, y, fold):
    # BEGIN SOLUTION
    sse = 0.0
    for name in np.unique(fold):
        test = fold == name
        w, b = np.polyfit(x[~test], y[~test], 1)
        sse += np.sum((y[test] - (w * x[test] + b)) ** 2)
    return np.sqrt(sse / len(y))
    # END SOLUTION


# %% tags=["grader"]
def squared_errors_by_fold(x, y, fold):
    tests = [fold == name for name in np.unique(fold)]
    return [(y[t] - np.polyval(np.polyfit(x[~t], y[~t], 1), x[t])) ** 2 for t in tests]


@mistake("You averaged the folds' RMSEs. Pool all the squared errors first, and take one root.")
def mean_of_roots(x, y, fold):
    return np.mean([np.sqrt(each.mean()) for each in squared_errors_by_fold(x, y, fold)])


@mistake("You gave each fold the same weight, but the folds differ in size. Each row counts once.")
def folds_count_alike(x, y, fold):
    return np.sqrt(np.mean([each.mean() for each in squared_errors_by_fold(x, y, fold)]))


@mistake("That is the training error: your line saw the rows that it was tested on.")
def trained_on_everything(x, y, fold):
    return np.sqrt(np.mean((y - np.polyval(np.polyfit(x, y, 1), x)) ** 2))


@mistake("That is the mean squared error. One step remains.")
def no_root(x, y, fold):
    return np.concatenate(squared_errors_by_fold(x, y, fold)).mean()


def draw_line(rng):
    n = rng.integers(12, 40)
    x = rng.normal(size=n)
    fold = rng.permutation(np.concatenate([[0, 0, 1, 1, 2, 2], rng.integers(3, size=n - 6)]))
    return case(x, 3 + 2 * x + rng.normal(size=n), fold)


q2 = Function(
    line_cv_rmse,
    points=3,
    visible=[
        arrays([0.0, 1, 2, 3], [0.0, 1, 2, 5], [0, 0, 1, 1]),
        arrays([1.0, 2, 3, 4, 5], [2.0, 1, 4, 3, 7], [0, 1, 0, 1, 0]),
        arrays([0.0, 2, 3, 5], [1.0, 2, 5, 4], [7, 3, 7, 12]),
    ],
    hidden={
        "folds with other names": [
            arrays([1.0, 2, 4, 7, 8, 9], [1.0, 3, 2, 6, 9, 7], [2019, 2021, 2021, 2024, 2019, 2021])
        ],
        "leave-one-out": [arrays([0.0, 1, 3, 4], [1.0, 0, 4, 2], [0, 1, 2, 3])],
    },
    draw=draw_line,
    mistakes=[mean_of_roots, folds_count_alike, trained_on_everything, no_root],
    forbid=FORBIDDEN,
)

# %% [markdown]
# ## q3. The price of nesting
#
# A grid has `n_C` values of C and `n_gamma` values of γ. A search cross-validates every combination
# with `inner` folds, and then trains the winner on all the rows that it was given. You evaluate
# this search by nested cross-validation with `outer` folds. How many SVMs does the evaluation
# train? Do not count the model that you deliver afterwards.


# %% tags=["grader"]
def models_trained(n_C, n_gamma, inner, outer):
    return outer * (n_C * n_gamma * inner + 1)


@mistake("Each search also trains its winner once more, before the outer fold can test it.")
def no_refit(n_C, n_gamma, inner, outer):
    return outer * n_C * n_gamma * inner


@mistake("A grid tries every value of C with every value of γ.")
def added_grid(n_C, n_gamma, inner, outer):
    return outer * ((n_C + n_gamma) * inner + 1)


@mistake("That is one search. Nesting repeats the whole search for each outer fold.")
def one_search(n_C, n_gamma, inner, outer):
    return n_C * n_gamma * inner + 1


q3 = Number(
    models_trained,
    points=1,
    draw=lambda rng: {
        name: int(rng.integers(3, 11)) for name in ("n_C", "n_gamma", "inner", "outer")
    },
    tolerance=0.4,
    mistakes=[no_refit, added_grid, one_search],
)

# %% [markdown]
# ## q4. Score a search honestly
#
# A colleague ran a nested cross-validation and saved every *loss*, so lower is better.
#
# - `inner[i, v, j]` is the loss of setting `v` on inner fold `j`, made from the training rows of
#   outer fold `i`.
# - `outer[i, v]` is the loss on outer fold `i` of setting `v`, trained on all those training rows.
#
# Write `nested_estimate(inner, outer)`: the nested estimate of the loss of the procedure "use the
# setting with the lowest mean inner loss". Of equal settings it takes the first. Outer folds count
# equally. Return one number.


# %%
def nested_estimate(inner, outer):
    # BEGIN SOLUTION
    chosen = inner.mean(axis=2).argmin(axis=1)
    return outer[np.arange(len(outer)), chosen].mean()
    # END SOLUTION


# %% tags=["grader"]
@mistake("You let the outer folds choose the setting. They may only score the inner folds' choice.")
def outer_chooses(inner, outer):
    return outer.min(axis=1).mean()


@mistake("You reported the winners' inner losses. They won because those are low, partly by luck.")
def reports_inner(inner, outer):
    return inner.mean(axis=2).min(axis=1).mean()


@mistake(
    "You chose one setting for all the outer folds. The other folds' searches saw this fold's test "
    "rows, so each outer fold must choose alone."
)
def one_choice(inner, outer):
    return outer[:, inner.mean(axis=(0, 2)).argmin()].mean()


@mistake("You chose the highest value, but these are losses.")
def highest(inner, outer):
    return outer[np.arange(len(outer)), inner.mean(axis=2).argmax(axis=1)].mean()


def draw_losses(rng):
    shape = (rng.integers(3, 7), rng.integers(3, 9), rng.integers(2, 6))
    return case(rng.uniform(1, 3, shape), rng.uniform(1, 3, shape[:2]))


q4 = Function(
    nested_estimate,
    points=3,
    visible=[
        arrays([[[1.0, 3], [4, 4]], [[5, 5], [3, 5]]], [[6.0, 2], [3, 8]]),
        arrays([[[2.0, 2], [1, 2], [0, 9]]], [[1.0, 4, 2]]),
        arrays([[[3.0], [2], [2]]], [[1.0, 6, 4]]),
    ],
    hidden={
        "equal settings": [
            arrays([[[4.0, 4], [1, 3], [2, 2]], [[1, 1], [1, 1], [1, 1]]], [[1.0, 5, 3], [7, 2, 4]])
        ],
        "one setting or one inner fold": [
            arrays([[[1.0, 2]], [[3, 4]]], [[5.0], [8]]),
            arrays([[[2.0], [1]], [[1], [2]]], [[1.0, 6], [3, 2]]),
        ],
    },
    draw=draw_losses,
    mistakes=[outer_chooses, reports_inner, one_choice, highest],
    forbid=FORBIDDEN,
)

# %% [markdown]
# ## q5. An interval for a difference
#
# Two models were tested on the same rows, and `loss_a[i]` and `loss_b[i]` are their losses on row
# `i`. So that everyone gets the same answer, the bootstrap samples are drawn for you: each row of
# `resamples` lists the row numbers in one sample, with repeats.
#
# Write `difference_interval(loss_a, loss_b, resamples, level)`. Return `(low, high)`, the
# percentile interval for *A's mean loss minus B's*. It covers the middle share `level` of the
# bootstrap values. Use `np.quantile` with its default method.


# %%
def difference_interval(loss_a, loss_b, resamples, level):
    # BEGIN SOLUTION
    differences = (loss_a - loss_b)[resamples].mean(axis=1)
    low, high = np.quantile(differences, [(1 - level) / 2, (1 + level) / 2])
    return low, high
    # END SOLUTION


# %% tags=["grader"]
def middle(values, level):
    return np.quantile(values, [(1 - level) / 2, (1 + level) / 2])


@mistake(
    "You made an interval for each model and subtracted the ends. That loses the pairing: take the "
    "difference within each sample first."
)
def subtracts_ends(loss_a, loss_b, resamples, level):
    a, b = (middle(loss[resamples].mean(axis=1), level) for loss in (loss_a, loss_b))
    return a - b


@mistake("You left out 1 − level at each end. The two tails share it.")
def double_tails(loss_a, loss_b, resamples, level):
    return np.quantile((loss_a - loss_b)[resamples].mean(axis=1), [1 - level, level])


@mistake("Those are quantiles of single rows. Each bootstrap sample gives one value: its mean.")
def single_rows(loss_a, loss_b, resamples, level):
    return middle(loss_a - loss_b, level)


@mistake("You averaged across the samples. One sample is a row of `resamples`, not a column.")
def wrong_axis(loss_a, loss_b, resamples, level):
    return middle((loss_a - loss_b)[resamples].mean(axis=0), level)


def draw_pair(rng):
    n = rng.integers(8, 25)
    hardness = rng.exponential(size=n)
    a, b = hardness + rng.uniform(size=(2, n))
    return case(a, b, rng.integers(n, size=(60, n)), float(rng.choice([0.8, 0.9, 0.95])))


SAMPLES = np.array([[0, 0, 1], [2, 1, 2], [0, 1, 2], [1, 1, 1], [2, 2, 0]])
q5 = Function(
    difference_interval,
    points=2,
    visible=[
        case(np.array([1.0, 4, 7]), np.array([1.0, 1, 10]), SAMPLES, 0.5),
        case(np.array([1, 0, 1]), np.array([0, 1, 1]), SAMPLES, 0.9),
    ],
    hidden={
        "a steady gap": [case(np.array([1.0, 20, 300]), np.array([3.0, 22, 302]), SAMPLES, 0.95)]
    },
    draw=draw_pair,
    mistakes=[subtracts_ends, double_tails, single_rows, wrong_axis],
    forbid=FORBIDDEN,
)

# %% [markdown]
# ## q6. Repair a report
#
# A fraud detector was tested on all the fraudulent transactions of one month, but on only a random
# share `kept` of the honest ones. The report gives the counts `tp`, `fn`, `fp` and `tn`. Estimate
# the detector's precision on all of that month's transactions, as a number between 0 and 1.


# %% tags=["grader"]
def precision_in_use(tp, fn, fp, tn, kept):
    return tp / (tp + fp / kept)


@mistake("That is the precision on the thinned test set. The rows left out raise false alarms too.")
def as_reported(tp, fn, fp, tn, kept):
    return tp / (tp + fp)


@mistake("The report's false positives are already thinned. In use there are more, not fewer.")
def thinned_again(tp, fn, fp, tn, kept):
    return tp / (tp + fp * kept)


@mistake("That is recall. Precision is a share of the rows that were called positive.")
def recall(tp, fn, fp, tn, kept):
    return tp / (tp + fn)


q6 = Number(
    precision_in_use,
    points=1,
    draw=lambda rng: {
        "tp": int(rng.integers(300, 450)),
        "fn": int(rng.integers(60, 150)),
        "fp": int(rng.integers(12, 40)),
        "tn": int(rng.integers(420, 520)),
        "kept": float(rng.choice([0.01, 0.02, 0.04, 0.05])),
    },
    tolerance=0.002,
    mistakes=[as_reported, thinned_again, recall],
)

# %% [markdown]
# ## q7. Which estimates are fair?
#
# Each team reports the score described, as the performance to expect on new cases. Whose score is
# free of the optimism that the lesson warns about?

# %% tags=["grader"]
q7 = Choice(
    points=2,
    options=[
        wrong(
            "Keep the 20 of 5,000 genes that correlate best with the label, then cross-validate a "
            "classifier on those 20.",
            "Choosing the genes is part of learning, and it saw the labels of every test fold.",
        ),
        right(
            "In each round, drop 90% of the negatives from the training folds, and test on the "
            "whole test fold.",
            "Training may use any rows it likes. The test fold is still typical of future cases.",
        ),
        wrong(
            "Cross-validate 300 settings, each on a fresh shuffle, and report the best score.",
            "Fresh shuffles only add noise. The best of 300 scores on these rows is still lucky.",
        ),
        wrong(
            "Repeat each rare positive ten times, then run stratified ten-fold cross-validation.",
            "Copies of a test row land in the training folds, and the test folds are no longer "
            "typical.",
        ),
        right(
            "Set a test set aside, try 10,000 settings on the rest, and test the winner once.",
            "However large the search, it never saw the test set.",
        ),
    ],
)

# %% [markdown]
# ## q8. Challenge: patients who came back
#
# Predict the progress of diabetes from 65 features: the ten measurements of chapter 3, with their
# squares and products. Each training patient has four rows, as if measured four times; the small
# differences between those rows are simulated. `patient` holds the patient's number for each
# training row. The test rows are *new* patients.
#
# Write `predict_progress(X_train, y_train, patient, X_test)`, which returns one prediction per test
# row. Use any model. It will need a strong penalty or few features, and plain cross-validation will
# tell you otherwise. Do not use `coursekit.datasets`.


# %%
def predict_progress(X_train, y_train, patient, X_test):
    # BEGIN SOLUTION
    from coursekit.linear import Ridge
    from coursekit.model_selection import GridSearch

    model = make_pipeline(Standardizer(), Ridge())
    search = GridSearch(model, {"ridge__alpha": np.geomspace(1, 10_000, 9)})
    return search.fit(X_train, y_train, groups=patient).predict(X_test)
    # END SOLUTION


# %% tags=["grader"]
from autograder import edition_seed
from coursekit.datasets import load_diabetes
from coursekit.linear import Ridge, ridge_cv
from coursekit.metrics import rmse
from coursekit.model_selection import group_k_fold, k_fold

PENALTIES = np.geomspace(1, 10_000, 9)


def returning_patients():
    table, rng = load_diabetes(), np.random.default_rng(edition_seed())
    target = table.pop("target").to_numpy()
    z = ((table - table.mean()) / table.std()).to_numpy()
    train, others = np.split(rng.permutation(len(z)), [100])

    def expanded(rows):
        first, second = np.triu_indices(rows.shape[1])
        return np.hstack([rows, rows[:, first] * rows[:, second]]).round(3)

    patient = rng.permutation(np.repeat(np.arange(len(train)), 4))
    visits = expanded(z[train[patient]] + rng.normal(0, 0.03, (len(patient), z.shape[1])))
    # Deal the other patients out in order of difficulty, so that practice foretells the grade.
    models = [make_pipeline(Standardizer(), Ridge(alpha)) for alpha in (10, 300)]
    guesses = [m.fit(visits, target[train[patient]]).predict(expanded(z[others])) for m in models]
    others = others[np.argsort(np.sum((np.array(guesses) - target[others]) ** 2, axis=0))]
    is_practice = np.isin(np.arange(len(others)) % 4, (0, 3))
    practice, grading = np.sort(others[is_practice]), np.sort(others[~is_practice])
    return tuple(
        Trial(case(visits, target[train[patient]], patient, expanded(z[rows])), target[rows])
        for rows in (practice, grading)
    )


SEARCH = r"Search|CV\(|_cv\(|cross_val|[Ff]old|split"
BY_PATIENT = r"Group|group_k_fold|unique|isin|set\(|patient(\)|\.\w+\(\))? ?(%|//|[<>=!]=?)|groupby"


def is_overfitted(run):
    """Too weak a penalty spreads the predictions, and adds no knowledge."""
    return run.result.std() > 1.45 * run.good.std() and abs(run.result.mean() - 150) < 40


def is_underfitted(run):
    is_related = np.corrcoef(run.result, run.good)[0, 1] > 0.6
    is_level = abs(run.result.mean() - run.good.mean()) < 15
    return run.result.std() < 0.7 * run.good.std() and is_related and is_level


def ridge(alpha, X_train, y_train, X_test):
    return make_pipeline(Standardizer(), Ridge(alpha)).fit(X_train, y_train).predict(X_test)


def errors_by_penalty(X_train, y_train, folds):
    return ridge_cv(X_train, y_train, PENALTIES, folds, standardize=True).rmse


def one_row_each(X_train, y_train, patient, X_test):
    rows = np.unique(patient, return_index=True)[1]
    errors = errors_by_penalty(X_train[rows], y_train[rows], 10)
    return ridge(PENALTIES[errors.argmin()], X_train[rows], y_train[rows], X_test)


def ten_measurements(X_train, y_train, patient, X_test):
    return ridge(10, X_train[:, :10], y_train, X_test[:, :10])


@mistake(
    "Your model has no intercept, so the weights have to make up the mean of the target, and "
    "the penalty fights them.",
    sign=lambda run: (
        run.score > 68
        and run.has(r"linalg\.(solve|inv|pinv)|fit_intercept=False")
        and run.lacks(r"ones|y\w*\.mean|mean\(y|insert|c_\[")
    ),
    at="linalg|fit_intercept",
)
def no_intercept(X_train, y_train, patient, X_test):
    penalty = 300 * np.eye(X_train.shape[1])
    return X_test @ np.linalg.solve(X_train.T @ X_train + penalty, X_train.T @ y_train)


@mistake(
    "Your search keeps the setting with the largest error. Is higher or lower better for the "
    "numbers that you compare?",
    sign=lambda run: (
        (is_overfitted(run) or is_underfitted(run))
        and (
            run.has(r"argmin|idxmin") and run.lacks(r"(= |\(|\[|return )-|abs\(|\* -1")
            if run.has("neg_")
            else run.has(r"argmax|idxmax|\bmax\(.*key=|lower_is_better=False|> best")
            and run.has(r"rmse|mse|\*\* 2|squared_error")
            and run.lacks(r"r2|\.score\(|-\w*(rmse|err)|argmin|idxmin|\bmin\(")
        )
    ),
    at=r"(arg|idx)m(ax|in)|\bmax\(|lower_is_better|> best",
)
def largest_error(X_train, y_train, patient, X_test):
    errors = errors_by_penalty(X_train, y_train, group_k_fold(patient))
    return ridge(PENALTIES[errors.argmax()], X_train, y_train, X_test)


@mistake(
    "Your folds put one patient's rows on both sides, so the search rewards memorising and "
    "chooses too flexible a model. The test rows are new patients.",
    sign=lambda run: (
        is_overfitted(run)
        and run.has(SEARCH)
        and (
            "patient" in run.unused
            # scikit-learn's plain folds take `groups`, and ignore it.
            or (run.has(r"\bKFold\(|\bcv=\d") and run.lacks(BY_PATIENT))
        )
    ),
    at=SEARCH,
)
def folds_ignore_the_patient(X_train, y_train, patient, X_test):
    errors = errors_by_penalty(X_train, y_train, k_fold(len(y_train)))
    return ridge(PENALTIES[errors.argmin()], X_train, y_train, X_test)


@mistake(
    "Your model overfits: its predictions vary far more than 100 patients can justify. It needs "
    "a stronger penalty or fewer features, chosen on patients that it has not seen.",
    sign=lambda run: is_overfitted(run) and np.corrcoef(run.result, run.good)[0, 1] > 0.2,
    at=r"alpha|Ridge|Lasso|Regress|lstsq",
)
def weak_penalty(X_train, y_train, patient, X_test):
    return ridge(1, X_train, y_train, X_test)


@mistake(
    "Your model underfits: its predictions stay too near the mean. "
    "The penalty is too strong, or too little of the features is left.",
    sign=is_underfitted,
    at=r"alpha|Ridge|Lasso",
)
def strong_penalty(X_train, y_train, patient, X_test):
    return ridge(10_000, X_train, y_train, X_test)


@mistake(
    "You made the patient's number a feature. The test rows have none, and it says nothing about "
    "a new patient. It is there for making folds.",
    sign=lambda run: run.error and run.has(r"(stack|c_|concatenate)\W+X_train, patient"),
    at="X_train, patient",
)
def patient_as_feature(X_train, y_train, patient, X_test):
    return ridge(300, np.column_stack([X_train, patient]), y_train, X_test)


q8 = Challenge(
    predict_progress,
    points=3,
    data=returning_patients(),
    score=rmse,
    metric="RMSE",
    levels=[72, 68, 64],
    earlier_levels=[[72, 68, 65]],
    lower_is_better=True,
    forbid=["coursekit.datasets"],
    mistakes=[
        no_intercept,
        largest_error,
        folds_ignore_the_patient,
        weak_penalty,
        strong_penalty,
        patient_as_feature,
    ],
    sound=[one_row_each, ten_measurements],
)

# %% [markdown]
# ## q9. Review a study
#
# A team has 3,000 chest X-rays of 600 patients, of whom 4% have a certain disease. They discard
# healthy patients until the classes are equal in size, shuffle the X-rays into ten folds, and
# cross-validate 200 settings. They write: "Our best model has 97% precision, so 97% of the patients
# that it flags in the clinic will be ill."
#
# In about 150 words, name three separate reasons to doubt that claim. For each, say how you would
# change the experiment.

# %% tags=["grader"]
q9 = Written(
    rubric={
        "One patient's X-rays fall on both sides of a split; group the folds by patient": 1,
        "The balanced test folds hide most false alarms; subsample the training folds only": 1,
        "The best of 200 scores is optimistic; nest the search or keep a test set aside": 1,
    }
)

# %% [markdown]
# The next question is for practice. It earns no points, and is checked like the others.

# %% [markdown]
# ## p1. Hold out whole patients
#
# `patient[i]` names the patient of row `i`. Patients have different numbers of rows, in any order.
# Write `split_by_patient(patient, n_test)`, which draws `n_test` different patients at random for
# the test set. Return `(train, test)`: two arrays of row numbers, with all of those patients' rows
# in `test` and the other rows in `train`. Some patients are always left for training.
#
# Each call should make a new draw, so use `np.random.default_rng()` without a seed. There is no one
# right result, and `check` tests what must be true of any. As in q1, use numpy or plain Python.


# %%
def split_by_patient(patient, n_test):
    # BEGIN SOLUTION
    chosen = np.random.default_rng().choice(np.unique(patient), n_test, replace=False)
    is_test = np.isin(patient, chosen)
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)
    # END SOLUTION


# %% tags=["grader"]
@must("Every row number is in exactly one of `train` and `test`, and neither is empty.")
def every_row_once(parts, patient, n_test):
    train, test = parts
    return sorted([*train, *test]) == list(range(len(patient))) and len(train) * len(test) > 0


@must("No patient has rows on both sides.")
def patients_stay_whole(parts, patient, n_test):
    return not set(patient[parts[0]]) & set(patient[parts[1]])


@must("The second part, `test`, has `n_test` different patients, in every call.", over_runs=True)
def enough_patients(runs, patient, n_test):
    return all(len(set(patient[test])) == n_test for _, test in runs)


@must("The test patients differ from call to call.", over_runs=True)
def drawn_afresh(runs, patient, n_test):
    return len({frozenset(patient[test]) for _, test in runs}) > 1


@mistake("You took the first patients in sorted order. They may be the oldest cases: draw them.")
def first_patients(patient, n_test):
    is_test = np.isin(patient, np.unique(patient)[:n_test])
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


@mistake("Your generator starts from the same seed in each call, so it always makes the same draw.")
def seeded(patient, n_test):
    chosen = np.random.default_rng(0).choice(np.unique(patient), n_test, replace=False)
    is_test = np.isin(patient, chosen)
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def draw_visits(rng):
    names = rng.choice(900, rng.integers(8, 15), replace=False) + 100
    visits = np.repeat(names, rng.integers(1, 5, len(names)))
    return case(rng.permutation(visits), int(rng.integers(2, 6)))


p1 = Function(
    split_by_patient,
    points=0,
    visible=[case(np.array([7, 3, 7, 9, 3, 7, 12, 9]), 2), case(np.array(list("abacdbea")), 3)],
    draw=draw_visits,
    properties=[every_row_once, patients_stay_whole, enough_patients, drawn_afresh],
    mistakes=[first_patients, seeded],
    forbid=FORBIDDEN,
)
