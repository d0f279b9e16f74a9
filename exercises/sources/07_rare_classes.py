# %% [markdown]
# # Assignment 7. Rare classes
#
# This assignment goes with [lesson 7](../notebooks/07_rare_classes.ipynb).
#
# In every function, `y` is a numpy array with 1 for a positive and 0 for a negative, and `scores`
# is an array of the same length, in no particular order. An example is called positive when its
# score is **at least** the threshold. Write q2 to q5 with numpy or plain Python, without
# `coursekit.metrics` or scikit-learn.

# %%
import numpy as np

# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    Figure,
    Function,
    Number,
    Written,
    case,
    holdout,
    mistake,
    right,
    wrong,
)

READY_MADE = ["coursekit.metrics", "sklearn"]


def arrays(*lists):
    return [np.array(values) for values in lists]


def ranking(rng):
    """Labels of both classes, and scores with plenty of ties."""
    n = int(rng.integers(25, 60))
    y = rng.permutation(np.arange(n) < rng.integers(5, n // 3)).astype(int)
    return y, np.round(2 * rng.normal(y, 1)) / 2


# %% [markdown]
# ## q1. Precision in the wild
#
# A fraud detector was tested on 500 frauds and 500 honest payments. It flagged `flagged_frauds` of
# the former and `flagged_honest` of the latter. In real use, `frauds_per_thousand` of every 1,000
# payments are frauds. What precision should its users expect? Give a number between 0 and 1.


# %% tags=["grader"]
def real_precision(flagged_frauds, flagged_honest, frauds_per_thousand):
    true_alarms = frauds_per_thousand * flagged_frauds
    return true_alarms / (true_alarms + (1000 - frauds_per_thousand) * flagged_honest)


@mistake("That is the precision on the balanced test set. Real use has far more honest payments.")
def balanced_precision(flagged_frauds, flagged_honest, frauds_per_thousand):
    return flagged_frauds / (flagged_frauds + flagged_honest)


@mistake("That is recall, a share of the frauds. Precision is a share of the alarms.")
def recall_instead(flagged_frauds, flagged_honest, frauds_per_thousand):
    return flagged_frauds / 500


@mistake("You divided true alarms by false ones. Precision divides by all the alarms.")
def odds_instead(flagged_frauds, flagged_honest, frauds_per_thousand):
    return frauds_per_thousand * flagged_frauds / ((1000 - frauds_per_thousand) * flagged_honest)


q1 = Number(
    real_precision,
    points=1,
    draw=lambda rng: {
        "flagged_frauds": int(rng.integers(380, 470)),
        "flagged_honest": int(rng.integers(12, 45)),
        "frauds_per_thousand": int(rng.integers(6, 25)),
    },
    tolerance=0.002,
    skip=[21, 74],
    mistakes=[balanced_precision, recall_instead, odds_instead],
)

# %% [markdown]
# ## q2. When recall matters more
#
# $F_1$ treats precision and recall alike. $F_\beta$ is their *weighted* harmonic mean, in which
# recall has $\beta^2$ times the weight of precision:
#
# $$F_\beta = \frac{1 + \beta^2}{1/\text{precision} + \beta^2/\text{recall}}.$$
#
# Write `f_beta(y, scores, threshold, beta)`, for any $\beta > 0$. If there is no true positive,
# for whatever reason, return 0.


# %%
def f_beta(y, scores, threshold, beta):
    # BEGIN SOLUTION
    called = scores >= threshold
    tp = np.sum(called & (y == 1))
    return (1 + beta**2) * tp / (called.sum() + beta**2 * y.sum()) if tp else 0.0
    # END SOLUTION


# %% tags=["grader"]
def harmonic(y, called, on_precision, on_recall):
    tp = np.sum(called & (y == 1))
    total = on_precision * called.sum() + on_recall * y.sum()
    return (on_precision + on_recall) * tp / total if tp else 0.0


@mistake("A score that equals the threshold is called positive too.")
def strictly_above(y, scores, threshold, beta):
    return harmonic(y, scores > threshold, 1, beta**2)


@mistake("Precision and recall have changed places. Which one divides by the number called?")
def swapped(y, scores, threshold, beta):
    return harmonic(y, scores >= threshold, beta**2, 1)


@mistake("The weight on recall is the square of beta, not beta itself.")
def not_squared(y, scores, threshold, beta):
    return harmonic(y, scores >= threshold, 1, beta)


q2 = Function(
    f_beta,
    points=2,
    visible=[
        case(*arrays([1, 0, 1, 0], [0.9, 0.8, 0.3, 0.1]), 0.5, 1),
        case(*arrays([1, 0, 1, 0, 0], [0.9, 0.8, 0.5, 0.6, 0.1]), 0.5, 2),
        case(*arrays([1, 0], [0.2, 0.1]), 0.5, 2),
        case(*arrays([1, 0], [0.2, 0.7]), 0.5, 1),
        case(*arrays([0, 0, 0], [0.2, 0.1, 0.4]), 0.5, 2),
    ],
    hidden={
        "no true positive": [
            case(*arrays([0, 1, 1], [1.0, 2.0, 3.0]), 4.0, 0.5),
            case(*arrays([0, 1, 0], [3.0, 1.0, 2.0]), 2.0, 2),
            case(*arrays([0, 0], [1.0, 2.0]), 5.0, 1),
        ],
    },
    draw=lambda rng: case(*ranking(rng), rng.integers(-1, 3) / 2, float(rng.choice([0.5, 2, 3]))),
    mistakes=[strictly_above, swapped, not_squared],
    forbid=READY_MADE,
)

# %% [markdown]
# ## q3. A quota instead of a budget
#
# The lesson fixed the number of calls. Now the manager fixes the number of *sales*. Write
# `threshold_for_quota(y, scores, quota)`. It finds the highest threshold at which at least `quota`
# positives are called, and returns the pair `(threshold, calls)`, where `calls` is the number of
# examples of either class that this threshold calls positive. Scores may be tied, within a class
# or between the classes.
#
# `quota` is a whole number of at least 1. If there are fewer positives than that, raise a
# `ValueError`.


# %%
def threshold_for_quota(y, scores, quota):
    # BEGIN SOLUTION
    if quota > y.sum():
        raise ValueError("There are fewer positives than the quota")
    threshold = np.sort(scores[y == 1])[-quota]
    return threshold, np.sum(scores >= threshold)
    # END SOLUTION


# %% tags=["grader"]
def check_quota(y, quota):
    """Each mistake gets the error right, as a student who has only that mistake left would."""
    if quota > y.sum():
        raise ValueError


@mistake("You stopped in the middle of a tie. A threshold calls everyone who has that score.")
def splits_a_tie(y, scores, quota):
    check_quota(y, quota)
    order = np.argsort(-scores, kind="stable")
    last = np.searchsorted(np.cumsum(y[order]), quota)
    return scores[order][last], last + 1


@mistake("You treated the quota as a number of calls. Only the positives count towards it.")
def quota_as_budget(y, scores, quota):
    check_quota(y, quota)
    threshold = np.sort(scores)[-quota]
    return threshold, np.sum(scores >= threshold)


@mistake("You counted the positives from the lowest score up. The best prospects come first.")
def from_the_bottom(y, scores, quota):
    check_quota(y, quota)
    threshold = np.sort(scores[y == 1])[quota - 1]
    return threshold, np.sum(scores >= threshold)


@mistake("Your threshold is right, but the examples that lie exactly on it are called too.")
def leaves_out_the_edge(y, scores, quota):
    check_quota(y, quota)
    threshold = np.sort(scores[y == 1])[-quota]
    return threshold, np.sum(scores > threshold)


def quota_problem(rng):
    """Ties stay within a class, so `splits_a_tie` is recognised however the student sorts them."""
    y, scores = ranking(rng)
    return case(y, scores + y / 4, int(rng.integers(1, 6)))


q3 = Function(
    threshold_for_quota,
    points=3,
    visible=[
        case(*arrays([0, 1, 0, 1], [0.9, 0.8, 0.5, 0.3]), 1),
        case(*arrays([1, 1, 1, 0, 0], [0.9, 0.4, 0.4, 0.7, 0.1]), 2),
        case(*arrays([1, 0, 1], [0.5, 0.0, -0.5]), 2),
        case(*arrays([1, 0], [0.9, 0.4]), 2).raises(ValueError),
    ],
    hidden={
        "ties": [
            case(*arrays([1, 0, 1, 0], [2.0, 2.0, 2.0, 2.0]), 1),
            case(*arrays([1, 1, 1, 0, 0], [-1.0, -1.0, 3.0, -1.0, -2.0]), 2),
        ],
        "every positive, or more": [
            case(*arrays([1, 0, 0, 1], [-5.0, 1.0, 2.0, 3.0]), 2),
            case(*arrays([1, 0, 0, 1], [-5.0, 1.0, 2.0, 3.0]), 3).raises(ValueError),
            case(*arrays([0, 0], [1.0, 2.0]), 1).raises(ValueError),
        ],
    },
    draw=quota_problem,
    mistakes=[splits_a_tie, quota_as_budget, from_the_bottom, leaves_out_the_edge],
    forbid=READY_MADE,
)

# %% [markdown]
# ## q4. AUC from a weighted sample
#
# To save on labelling, a test set was sampled unevenly: row $i$ stands for `weights[i]` customers
# just like it. Write `weighted_auc(y, scores, weights)`, the AUC of the population that the rows
# stand for. With whole-number weights, it must equal the ordinary AUC of a table in which each row
# is repeated that many times. A tied pair counts as in the lesson.
#
# Weights may be fractions or 0. Each class has some weight above 0, and there are at most 100 rows.


# %%
def weighted_auc(y, scores, weights):
    # BEGIN SOLUTION
    pos, neg = y == 1, y == 0
    wins = (np.sign(scores[pos][:, None] - scores[neg]) + 1) / 2
    return np.average(wins, weights=np.outer(weights[pos], weights[neg]))
    # END SOLUTION


# %% tags=["grader"]
def pair_average(y, scores, weights, tie=0.5, combine=np.multiply):
    gaps = scores[y == 1][:, None] - scores[y == 0]
    pair_weights = combine.outer(weights[y == 1], weights[y == 0])
    return np.average((gaps > 0) + tie * (gaps == 0), weights=pair_weights)


@mistake("Your tied pairs count for nothing. What AUC should a constant score get?")
def ties_lose(y, scores, weights):
    return pair_average(y, scores, weights, tie=0)


@mistake("Your tied pairs count as wins, so a constant score would look perfect.")
def ties_win(y, scores, weights):
    return pair_average(y, scores, weights, tie=1)


@mistake("You added the two weights. How many pairs can 3 positives and 4 negatives form?")
def weights_added(y, scores, weights):
    return pair_average(y, scores, weights, combine=np.add)


@mistake("You weighted the wins, but divided by the pairs of rows. Count the population's pairs.")
def divides_by_rows(y, scores, weights):
    return pair_average(y, scores, weights) * weights[y == 1].mean() * weights[y == 0].mean()


def weighted_ranking(rng):
    y, scores = ranking(rng)
    return case(y, scores, rng.integers(1, 10, len(y)))


q4 = Function(
    weighted_auc,
    points=3,
    visible=[
        case(*arrays([1, 0, 0], [0.5, 0.9, 0.1], [1, 1, 3])),
        case(*arrays([1, 0, 1, 0], [0.9, 0.4, 0.4, 0.1], [2, 3, 4, 1])),
        case(*arrays([1, 0, 0, 1], [0.5, 0.9, 0.1, 0.7], [0.5, 0.5, 1.5, 0.0])),
    ],
    hidden={
        "ties": [
            case(*arrays([0, 1, 0], [7.0, 7.0, 7.0], [5, 2, 1])),
            case(*arrays([0, 1, 1, 0, 0], [1.0, 1.0, 2.0, 2.0, 1.0], [1, 2, 3, 4, 5])),
        ],
        "fractional and zero weights": [
            case(*arrays([1, 0, 1, 0], [4.0, 3.0, 2.0, 1.0], [0.5, 0.25, 1.5, 2.5])),
            case(*arrays([0, 1, 0, 0, 1], [9.0, 5.0, 6.0, 1.0, 0.0], [0.0, 0.1, 0.2, 0.6, 0.0])),
        ],
    },
    draw=weighted_ranking,
    mistakes=[ties_lose, ties_win, weights_added, divides_by_rows],
    forbid=READY_MADE,
)

# %% [markdown]
# ## q5. The gradient that the random pairs estimate
#
# The lesson's ranker looks at a few random pairs at a time. Compute exactly what they estimate.
# Write `pair_gradient(X, y, w, alpha)`, the gradient with respect to $w$ of
#
# $$\alpha\lVert w\rVert^2 + \frac{1}{n_+ n_-}\sum_{i:\,y_i = 1}\ \sum_{j:\,y_j = 0}
# \max\big(0,\ 1 - w\cdot(x_i - x_j)\big).$$
#
# `X` is an $n \times d$ array of at most 100 rows, and both classes occur. Return $d$ numbers. A
# pair with $w\cdot(x_i - x_j)$ exactly 1 contributes nothing. Do not use `coursekit.imbalance`.


# %%
def pair_gradient(X, y, w, alpha):
    # BEGIN SOLUTION
    differences = (X[y == 1][:, None] - X[y == 0]).reshape(-1, X.shape[1])
    return 2 * alpha * w - differences.T @ (differences @ w < 1) / len(differences)
    # END SOLUTION


# %% tags=["grader"]
def pulls(X, y, w, margin=1):
    """The difference of each pair that falls short of the margin, and zeros for the others."""
    differences = (X[y == 1][:, None] - X[y == 0]).reshape(-1, X.shape[1])
    return differences * (differences @ w < margin)[:, None]


@mistake("The hinge's part has the wrong sign. Moving w along xᵢ − xⱼ makes that loss fall.")
def uphill(X, y, w, alpha):
    return 2 * alpha * w + pulls(X, y, w).mean(axis=0)


@mistake("You used only pairs in the wrong order. A pair that wins by less than 1 has a loss too.")
def no_margin(X, y, w, alpha):
    return 2 * alpha * w - pulls(X, y, w, margin=0).mean(axis=0)


@mistake("You summed over the pairs. The objective takes their mean, over all of them.")
def summed(X, y, w, alpha):
    return 2 * alpha * w - pulls(X, y, w).sum(axis=0)


@mistake("You divided by the number of pairs that have a loss. The mean is over all the pairs.")
def mean_of_the_losers(X, y, w, alpha):
    each = pulls(X, y, w)
    return 2 * alpha * w - each.sum(axis=0) / max(each.any(axis=1).sum(), 1)


@mistake("The penalty's part is half of what it should be. Differentiate αw² once more.")
def half_penalty(X, y, w, alpha):
    return alpha * w - pulls(X, y, w).mean(axis=0)


def linear_problem(rng):
    y, d = ranking(rng)[0], int(rng.integers(2, 5))
    X = rng.normal(size=(len(y), d)) + y[:, None]
    return case(X, y, rng.normal(size=d), rng.uniform(0.05, 0.5))


q5 = Function(
    pair_gradient,
    points=3,
    visible=[
        case(*arrays([[2.0, 1.0], [0.0, 0.0]], [1, 0], [0.25, 0.0]), 0.0),
        case(*arrays([[3.0, 0.0], [0.0, 1.0], [2.5, 2.0]], [1, 0, 0], [1.0, 0.0]), 0.5),
        case(*arrays([[3.0], [2.0]], [1, 0], [1.0]), 0.5),
    ],
    hidden={
        "pairs on or beyond the margin": [
            case(*arrays([[0.0, 4.0], [2.0, 1.0], [1.5, 0.0]], [0, 1, 0], [0.5, 0.0]), 0.25),
            case(*arrays([[9.0, 1.0], [0.0, 2.0], [8.0, 0.0]], [1, 0, 1], [1.0, -1.0]), 0.5),
        ],
        "one feature, or zero weights": [
            case(*arrays([[1.0], [4.0], [2.0], [0.5]], [0, 1, 0, 1], [0.25]), 0.1),
            case(*arrays([[1.0, 5.0], [4.0, 1.0], [2.0, 0.0]], [0, 1, 0], [0.0, 0.0]), 3.0),
        ],
    },
    draw=linear_problem,
    mistakes=[uphill, no_margin, summed, mean_of_the_losers, half_penalty],
    forbid=["coursekit.imbalance", *READY_MADE],
)

# %% [markdown]
# ## q6. A thinner test set
#
# A colleague keeps a model and its threshold as they are, but drops a random 90% of the negatives
# from a large test set. Which of these measures stay the same, apart from sampling noise?

# %% tags=["grader"]
q6 = Choice(
    points=1,
    options=[
        wrong("Precision", "Nine in ten of the false positives go, and every true positive stays."),
        right("The false-positive rate", "It is a share of the negatives, thinned at random."),
        wrong("Lift", "Precision cannot rise as fast as the base rate does, so lift falls."),
        right("Recall", "It is measured on the positives, which are untouched."),
        right("AUC", "A random pair of a positive and a negative looks as it did before."),
        wrong("Average precision", "It averages precisions, and those depend on the base rate."),
    ],
)

# %% [markdown]
# ## q7. What the budget buys
#
# A list has `customers` people, of whom `buyers` would buy. You can make `calls` calls, and at that
# budget your model's lift is `lift`. How many *more* sales do you expect than from making the same
# number of calls at random?


# %% tags=["grader"]
def extra_sales(customers, buyers, calls, lift):
    return (lift - 1) * calls * buyers / customers


@mistake("That is all of the model's sales. Random calls would have made some of them too.")
def all_sales(customers, buyers, calls, lift):
    return lift * calls * buyers / customers


@mistake("That is what random calls would sell. Lift says how many times more the model sells.")
def random_sales(customers, buyers, calls, lift):
    return calls * buyers / customers


q7 = Number(
    extra_sales,
    points=1,
    draw=lambda rng: {
        "customers": 1000 * int(rng.integers(30, 60)),
        "buyers": 50 * int(rng.integers(25, 70)),
        "calls": 100 * int(rng.integers(20, 50)),
        "lift": int(rng.integers(24, 48)) / 10,
    },
    tolerance=1,
    mistakes=[all_sales, random_sales],
)

# %% [markdown]
# ## q8. Rank the bank's customers
#
# Write `rank_customers(train, y_train, test)`. The two DataFrames hold the bank's raw columns,
# without `duration`, and `y_train` is 1 for those who bought. Buyers have been made rarer than in
# the lesson: about one customer in twenty. Return a score for each row of `test`, higher for
# likelier buyers. It is judged by AUC.
#
# You may use all of `coursekit` except `coursekit.datasets`. A plain SVM will not get far. For the
# last level, remember that a linear model cannot learn what its features do not represent: the
# share of buyers is no straight line in `age`, and `day` means something different in each `month`.
# Grading uses other customers, on whom AUC can differ by 0.01 or 0.02, so aim to clear a level with
# room to spare. Keep your function to a few seconds.

# %%
from coursekit.imbalance import PairwiseRanker
from coursekit.pipeline import make_pipeline, standard_recipe


def rank_customers(train, y_train, test):
    # BEGIN SOLUTION
    def with_bins(table):
        return table.assign(
            age_group=np.digitize(table["age"], [25, 30, 60]).astype(str),
            savings=np.digitize(table["balance"], [0, 100, 500, 2000]).astype(str),
            week=table["month"] + (table["day"] // 8).astype(str),
        )

    model = make_pipeline(standard_recipe(), PairwiseRanker()).fit(with_bins(train), y_train)
    return model.decision_function(with_bins(test))
    # END SOLUTION


# %% tags=["grader"]
from coursekit.datasets import load_bank_marketing
from coursekit.imbalance import undersample
from coursekit.linear import LogisticRegression
from coursekit.metrics import roc_auc
from coursekit.preprocessing import OneHotEncoder
from coursekit.svm import LinearSVM

bank = load_bank_marketing()
bank = bank.drop(bank[bank["y"] == "yes"].sample(frac=0.6, random_state=0).index)
REMEDY = r"weight|[Ss]ampl|balanced|choice\(|permutation|Pairwise|Logistic"
CODES = r"cat\.codes|\.codes\b|factorize|LabelEncoder|OrdinalEncoder"
NEW_FEATURE = r"cut\(|digitize|\['day'\] //|\.day //|age('\])? \*\* 2"


def scores_of(model, train, y_train, test):
    return make_pipeline(standard_recipe(), model).fit(train, y_train).decision_function(test)


def thinned(train, y_train, ratio=3):
    """Fewer rows, so that the wrong answers are quick to fit."""
    rows = undersample(y_train, ratio)
    return train.iloc[rows], y_train[rows]


def with_dates(table):
    date = table["month"] + table["day"].astype(str)
    return table.assign(date=date, age_squared=table["age"] ** 2)


def is_straight(run):
    """Whether the scores, or their log odds, are a linear function of the raw columns."""
    import pandas as pd

    columns = pd.get_dummies(run.arguments["test"][:1000]).assign(one=1).to_numpy(float)
    scores = run.result[:1000]
    if scores.min() > 0 and scores.max() < 1:
        scores = np.log(scores / (1 - scores))
    return np.std(columns @ np.linalg.lstsq(columns, scores)[0] - scores) < 0.01 * scores.std()


def logistic_with_dates(train, y_train, test):
    return scores_of(LogisticRegression(C=0.3), with_dates(train), y_train, with_dates(test))


def raw_columns(train, y_train, test):
    return scores_of(PairwiseRanker(), train, y_train, test)


@mistake(
    "This SVM treats both classes alike. With so few buyers, the hinge loss is least when nearly "
    "everyone gets the same score, so the ranking is mostly noise. See section 7.6.",
    sign=lambda run: (
        len(np.unique(run.result)) > 2
        and 0.4 < run.score < 0.73
        and run.has(r"SV[MC]\(|loss='hinge'")
        and run.lacks(REMEDY)
    ),
    at=r"SV[MC]\(|hinge",
)
def plain_svm(train, y_train, test):
    return scores_of(LinearSVM(C=0.03), train[:5000], y_train[:5000], test)


@mistake(
    "Your model sees only the numeric columns. Most of what tells buyers apart is in the columns "
    "of text, which need encoding.",
    sign=lambda run: (
        0.55 < run.score < 0.7
        and (
            run.resembles
            or run.has(r"select_dtypes|_get_numeric_data|\['age', .*'(balance|campaign)'")
        )
        and run.lacks(rf"dummies|OneHot|'(poutcome|month|object|category)'|{CODES}")
    ),
    at=r"select_dtypes|numeric|\['age', ",
)
def numeric_columns_only(train, y_train, test):
    train, test = train.select_dtypes("number"), test.select_dtypes("number")
    return scores_of(LogisticRegression(), train, y_train, test)


@mistake(
    "You numbered the categories, so a linear model takes jobs and months for amounts on a scale. "
    "Each category needs a weight of its own.",
    sign=lambda run: (
        0.45 < run.score < 0.75 and run.has(CODES) and run.lacks("Tree|Forest|Boost|dummies|OneHot")
    ),
    at=CODES,
)
def numbered_categories(train, y_train, test):
    def numbered(table):
        text = table.select_dtypes(exclude="number")
        return table.assign(**{name: text[name].astype("category").cat.codes for name in text})

    return scores_of(LogisticRegression(), numbered(train), y_train, numbered(test))


@mistake(
    "Your columns are not on one scale. `balance` runs to tens of thousands beside columns of "
    "0 and 1, which upsets both the penalty and the training.",
    sign=lambda run: (
        run.score < 0.75
        and run.has("dummies|OneHot")
        and run.lacks(r"Standard|[Ss]cale|std\(|standard_recipe|Tree|Forest|Boost|NB\(")
        and (
            abs(np.corrcoef(run.result, run.arguments["test"]["balance"])[0, 1]) > 0.5
            or (
                0.55 < run.score < 0.72
                and run.has(r"LogisticRegression\((max_iter=\d+|class_weight=.*)?\)")
            )
        )
    ),
    at="dummies|OneHot",
)
def not_standardised(train, y_train, test):
    train, y_train = thinned(train, y_train)
    encoder = OneHotEncoder().fit(train)
    X = np.asarray(encoder.transform(train), float)
    return encoder.transform(test) @ (X[y_train == 1].mean(axis=0) - X[y_train == 0].mean(axis=0))


@mistake(
    "Your penalty is so strong that the model can learn little more than each column's own link "
    "with buying. Try weaker ones on held-out rows.",
    sign=lambda run: (
        0.6 < run.score < 0.76
        and run.has(r"Ranker\((alpha=)?(0\.[1-9]|[1-9](?![\d.]*e-))|\bC=(0\.000|1e-0[5-9])")
    ),
    at=r"Ranker\(|\bC=",
)
def strong_penalty(train, y_train, test):
    return scores_of(PairwiseRanker(alpha=1), *thinned(train, y_train), test)


@mistake(
    "Your scores take only a few different values, so most pairs of customers are tied, and a "
    "tie earns half. A ranking should not be rounded.",
    sign=lambda run: (
        0.5 < run.score < 0.76
        and 2 < len(np.unique(run.result)) < 30
        and run.has(r"round|astype\(int")
        and run.lacks("Tree|Neighbo")
    ),
    at=r"round|astype\(int",
)
def rounded_scores(train, y_train, test):
    scores = scores_of(LogisticRegression(), *thinned(train, y_train), test)
    return (scores / 3).round()


@mistake(
    "You make new features, but your scores are a straight function of the raw columns alone. "
    "Do the new columns reach the model, with the same categories in both tables?",
    sign=lambda run: (
        run.score > 0.7 and (run.has(NEW_FEATURE) or run.wastes(NEW_FEATURE)) and is_straight(run)
    ),
    at=r"\.fit\(",
)
def new_features_lost(train, y_train, test):
    for table in (train, test):
        table = table.assign(age_group=np.digitize(table["age"], [25, 30, 60]).astype(str))
    return scores_of(LogisticRegression(C=0.3), train, y_train, test)


q8 = Challenge(
    rank_customers,
    points=3,
    data=holdout(
        bank.drop(columns=["y", "duration"]), (bank["y"] == "yes").astype(int), 0.4, seed=0
    ),
    score=roc_auc,
    metric="AUC",
    levels=[0.70, 0.75, 0.775],
    earlier_levels=[[0.70, 0.75, 0.77]],
    forbid=["coursekit.datasets"],
    mistakes=[
        numeric_columns_only,
        numbered_categories,
        plain_svm,
        not_standardised,
        strong_penalty,
        rounded_scores,
        new_features_lost,
    ],
    sound=[logistic_with_dates],
    weak=[raw_columns],
)

# %% [markdown]
# ## q9. Review a claim
#
# A start-up claims that its model detects forged reviews with 96% accuracy and 95% precision. It
# collected 5,000 genuine reviews from a shop, had a text generator write 5,000 forgeries, and
# tested on a random fifth of the 10,000. The shop believes that about 1% of its reviews are forged,
# by paid human writers.
#
# In about 150 words, give two separate reasons why the shop should not expect those figures.
# Estimate the precision that it would see even if real forgeries were as easy to detect as the
# generated ones, and describe a test that would convince you.

# %% tags=["grader"]
q9 = Written(
    rubric={
        "Generated forgeries are artificial: the model may detect the generator, not forgery": 1,
        "The test set is balanced; with recall near 97% and a false-positive rate near 5%, "
        "precision at a 1% base rate is about 16%": 1,
        "Proposes real forgeries at the real base rate, reported as a confusion matrix or as "
        "precision at the shop's budget": 1,
    }
)

# %% [markdown]
# The next question is for practice. It earns no points, and is checked like the others.

# %% [markdown]
# ## p1. Draw the lift at every budget
#
# Write `plot_lift(y, scores)`. Suppose that the k highest scores are called, for each k from 1 to
# n. Draw a line through those n points, with the share called, k/n, across and the lift up. No two
# scores are equal, and there is at least one positive.
#
# Put the word "share" in the label of the x axis, and "lift" in that of the y axis. `check` reads
# the points and the labels off your figure, so the style is yours. Where must every such curve end?

# %%
import matplotlib.pyplot as plt


def plot_lift(y, scores):
    # BEGIN SOLUTION
    calls = np.arange(1, len(y) + 1)
    precision = np.cumsum(y[np.argsort(-scores)]) / calls
    plt.plot(calls / len(y), precision / y.mean())
    plt.xlabel("Share of customers called")
    plt.ylabel("Lift")
    # END SOLUTION


# %% tags=["grader"]
def down_the_list(y, scores):
    """The share called, and the recall."""
    return np.arange(1, len(y) + 1) / len(y), np.cumsum(y[np.argsort(-scores)]) / y.sum()


@mistake("That is the gains curve, of recall. Lift compares it with what random calls would reach.")
def gains(y, scores):
    plt.plot(*down_the_list(y, scores))


@mistake("That is precision. Lift says how many times the base rate it is.")
def precision_only(y, scores):
    share, recall = down_the_list(y, scores)
    plt.plot(share, recall / share * y.mean())


@mistake("You called the lowest scores first. `np.argsort` sorts upwards.")
def worst_first(y, scores):
    plot_lift(y, -scores)


@mistake("Your x axis counts the calls. It should show their share of the list.")
def counted_calls(y, scores):
    share, recall = down_the_list(y, scores)
    plt.plot(share * len(y), recall / share)


@mistake("Your shares start at 0. The first point is for one call, so it stands at 1/n.")
def from_zero(y, scores):
    share, recall = down_the_list(y, scores)
    plt.plot(np.linspace(0, 1, len(y)), recall / share)


def untied_ranking(rng):
    y = ranking(rng)[0]
    return case(y, rng.normal(y, 1))


p1 = Figure(
    plot_lift,
    points=0,
    labels={"x": "share|fraction|proportion", "y": "lift"},
    visible=[case(*arrays([0, 1, 1, 0, 0], [0.7, 0.9, 0.4, 0.1, 0.2]))],
    draw=untied_ranking,
    mistakes=[gains, precision_only, worst_first, counted_calls, from_zero],
)
