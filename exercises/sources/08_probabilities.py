# %% [markdown]
# # Assignment 8. Probabilities
#
# Everything that you need is in [lesson 8](../notebooks/08_probabilities.ipynb). In q2 to q5, write
# the mathematics yourself with numpy: `coursekit.linear`, `coursekit.calibration` and scikit-learn
# are not allowed there. Tables and vectors arrive as numpy arrays, and labels are 0 and 1.

# %%
import numpy as np

# %% [markdown]
# ## q1. Odds, not probabilities
#
# A logistic regression gives a borrower the probability `p` of default. The feature "late payments"
# has the weight `w`, per payment. What probability does the model give to a borrower who has
# `extra` more late payments, and is the same in every other way?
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

LIBRARIES = ["coursekit.linear", "coursekit.calibration", "sklearn"]


def after_late_payments(p, w, extra):
    odds = p / (1 - p) * np.exp(w * extra)
    return odds / (1 + odds)


@mistake("You multiplied the probability. It is the odds that are multiplied.")
def scaled_probability(p, w, extra):
    return p * np.exp(w * extra)


@mistake("Those are the new odds. Turn them back into a probability.")
def left_as_odds(p, w, extra):
    return p / (1 - p) * np.exp(w * extra)


@mistake("That is the effect of one late payment. Each of them adds w to the log odds.")
def one_payment(p, w, extra):
    return after_late_payments(p, w, 1)


q1 = Number(
    after_late_payments,
    points=2,
    draw=lambda rng: {
        "p": rng.integers(12, 35) / 100,
        "w": rng.integers(30, 70) / 100,
        "extra": int(rng.integers(2, 5)),
    },
    tolerance=0.003,
    mistakes=[scaled_probability, left_as_odds, one_payment],
)

# %% [markdown]
# ## q2. The objective and its gradient
#
# Write `objective(X, y, w, b, strength)`. With $p_i = \sigma(w \cdot x_i + b)$ and $\lambda$ =
# `strength`, which may be 0, it returns the three values `(J, gradient_w, gradient_b)` for
#
# $$J = -\sum_i \big[y_i \log p_i + (1 - y_i) \log(1 - p_i)\big] + \lambda \|w\|^2.$$
#
# The results must stay right when a score $w \cdot x_i + b$ is as large as ±1000, where $p_i$
# rounds to 0 or 1. Clipping $p_i$ would give the wrong loss there; section 8.4 has a better way.


# %%
def objective(X, y, w, b, strength):
    # BEGIN SOLUTION
    scores = X @ w + b
    errors = np.exp(-np.logaddexp(0, -scores)) - y
    J = np.logaddexp(0, -(2 * y - 1) * scores).sum() + strength * w @ w
    return J, X.T @ errors + 2 * strength * w, errors.sum()
    # END SOLUTION


# %% tags=["grader"]
def arrays(*values):
    """A case in which each list has become an array."""
    return case(*(np.array(v) if isinstance(v, list) else v for v in values))


@mistake("log(1 + exp(−y·f)) needs labels −1 and +1. With y = 0, every negative costs log 2.")
def zero_one_margins(X, y, w, b, strength):
    J = np.logaddexp(0, -y * (X @ w + b)).sum() + strength * w @ w
    return J, *objective(X, y, w, b, strength)[1:]


@mistake("You averaged over the rows. This objective is their sum.")
def averaged(X, y, w, b, strength):
    return tuple(part / len(y) for part in objective(X, y, w, b, strength * len(y)))


@mistake("(y − p)·x is the gradient of the likelihood, which we maximise. J is its negative.")
def likelihood_gradient(X, y, w, b, strength):
    _, along_w, along_b = objective(X, y, w, b, 0)
    return objective(X, y, w, b, strength)[0], 2 * strength * w - along_w, -along_b


@mistake("Check the gradient of the penalty. There is no ½ in front of λ‖w‖² here.")
def half_penalty(X, y, w, b, strength):
    return objective(X, y, w, b, strength)[0], *objective(X, y, w, b, strength / 2)[1:]


@mistake("Your loss breaks down when p rounds to 0 or 1. Compute it from the score, not from p.")
def clipped(X, y, w, b, strength):
    p = np.exp(-np.logaddexp(0, -(X @ w + b)))
    J = -np.log(np.where(y == 1, p, 1 - p).clip(min=1e-15)).sum() + strength * w @ w
    return J, *objective(X, y, w, b, strength)[1:]


def borrowers(rng):
    n, d = rng.integers([5, 2], [20, 5])
    X, w = rng.normal(size=(n, d)).round(2), rng.normal(size=d).round(2)
    return case(X, rng.permutation(n) % 2, w, round(rng.normal(), 2), rng.integers(1, 9) / 4)


q2 = Function(
    objective,
    points=3,
    visible=[
        arrays([[1.0], [2.0], [4.0]], [0, 1, 1], [0.5], -1.0, 1.0),
        arrays([[1.0, 0.0], [1.0, 2.0]], [1, 0], [1.0, -1.0], 0.5, 0.0),
        arrays([[100.0], [1.0]], [0, 1], [1.0], 0.0, 0.0),
        arrays([[800.0], [-800.0], [-900.0], [900.0]], [0, 1, 0, 1], [1.0], 0.0, 0.0),
    ],
    hidden={
        "huge scores": [
            arrays([[500.0], [-500.0], [450.0], [-400.0]], [0, 1, 1, 0], [2.0], 0.0, 1.0)
        ],
        "one class only": [
            arrays([[1.0, 2.0], [0.0, -1.0]], [0, 0], [0.3, 0.2], 0.1, 0.5),
            arrays([[1.0, 2.0]], [1], [0.3, -0.2], 0.4, 2.0),
        ],
    },
    draw=borrowers,
    mistakes=[zero_one_margins, averaged, likelihood_gradient, half_penalty, clipped],
    forbid=LIBRARIES,
)

# %% [markdown]
# ## q3. Demand never rises with price
#
# A shop showed each visitor a price and noted whether they bought. Write
# `falling_fit(prices, bought)`. It returns a probability per visitor, **in the order given**.
# The probabilities have the least possible sum of squared errors against `bought`, under two rules:
#
# - a higher price never has a higher probability;
# - equal prices have equal probabilities.
#
# There is at least one visitor. Write the pooling yourself; `scipy.optimize` is not allowed either.


# %%
def falling_fit(prices, bought):
    # BEGIN SOLUTION
    _, group, counts = np.unique(prices, return_inverse=True, return_counts=True)
    blocks = []  # sales, visitors and distinct prices
    for sales, visitors in zip(np.bincount(group, bought), counts):
        block = np.array([sales, visitors, 1])
        while blocks and blocks[-1][0] / blocks[-1][1] < block[0] / block[1]:
            block = block + blocks.pop()
        blocks.append(block)
    sales, visitors, widths = np.transpose(blocks)
    return np.repeat(sales / visitors, widths.astype(int))[group]
    # END SOLUTION


# %% tags=["grader"]
@mistake("Your fit rises with the price. Here the violation is a block higher than the one before.")
def rising(prices, bought):
    return falling_fit(-prices, bought)


@mistake("These are the right values, sorted by price. Put them back in the visitors' order.")
def left_sorted(prices, bought):
    return falling_fit(prices, bought)[np.argsort(prices)]


@mistake("Visitors who saw the same price got different values. Pool equal prices before starting.")
def ties_apart(prices, bought):
    return falling_fit(np.argsort(np.argsort(prices, kind="stable")), bought)


def pooled_badly(prices, bought, look_back, weigh):
    _, group, counts = np.unique(prices, return_inverse=True, return_counts=True)
    blocks = []
    for mean, size in zip(np.bincount(group, bought) / counts, counts):
        width = 1
        while blocks and blocks[-1][0] < mean:
            left, left_size, left_width = blocks.pop()
            mean = np.average([left, mean], weights=[left_size, size] if weigh else None)
            size, width = size + left_size, width + left_width
            if not look_back:
                break
        blocks.append((mean, size, width))
    means, _, widths = zip(*blocks)
    return np.repeat(means, widths)[group]


@mistake("You averaged two blocks as equals. A block of three visitors counts three times.")
def unweighted(prices, bought):
    return pooled_badly(prices, bought, look_back=True, weigh=False)


@mistake("After a pooling, the new block may violate the one before it. Keep looking back.")
def never_looks_back(prices, bought):
    return pooled_badly(prices, bought, look_back=False, weigh=True)


def visitors(rng):
    prices = rng.integers(5, 20, rng.integers(20, 40))
    return case(prices, (rng.random(len(prices)) < 1 - prices / 25).astype(int))


q3 = Function(
    falling_fit,
    points=3,
    visible=[
        arrays([1, 2, 3, 4], [1, 0, 1, 0]),
        arrays([4, 1, 3, 2, 5], [1, 1, 0, 0, 0]),
        arrays([5, 5, 5, 8], [1, 0, 0, 0]),
        arrays([2.5, 2.5], [0, 1]),
    ],
    hidden={
        "a single price": [arrays([3, 3, 3, 3], [1, 1, 0, 1]), arrays([7], [1])],
        "everything pools": [arrays([1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5], [0, 1, 0, 0, 1, 1, 1])],
    },
    draw=visitors,
    mistakes=[rising, left_sorted, ties_apart, unweighted, never_looks_back],
    forbid=[*LIBRARIES, "scipy.optimize"],
)

# %% [markdown]
# ## q4. A calibrator that is never certain
#
# Isotonic regression can answer 0 or 1 on the evidence of two examples. A cautious alternative cuts
# the scores into fixed bins, and adds to each bin $m$ imaginary examples at the base rate $\pi$ of
# all of `y`:
#
# $$p = \frac{\text{positives in the bin} + m\pi}{\text{examples in the bin} + m}.$$
#
# Write `binned_probabilities(scores, y, edges, m, new_scores)`. Learn from `scores` and `y`, and
# return $p$ for each of `new_scores`. The $k \ge 1$ increasing `edges` make $k + 1$ bins; the first
# and last are unbounded. A score equal to an edge belongs to the bin **above** it. `m` is above 0.


# %%
def binned_probabilities(scores, y, edges, m, new_scores):
    # BEGIN SOLUTION
    bins, size = np.searchsorted(edges, scores, side="right"), len(edges) + 1
    p = (np.bincount(bins, y, size) + m * y.mean()) / (np.bincount(bins, minlength=size) + m)
    return p[np.searchsorted(edges, new_scores, side="right")]
    # END SOLUTION


# %% tags=["grader"]
@mistake("A score on an edge went into the bin below. It belongs to the bin above.")
def edge_goes_down(scores, y, edges, m, new_scores):
    return binned_probabilities(-scores, y, -edges[::-1], m, -new_scores)


def bin_counts(scores, y, edges, new_scores):
    together = np.digitize(new_scores, edges)[:, None] == np.digitize(scores, edges)
    return together @ y, together.sum(axis=1)


@mistake("You pulled the bins towards ½. With no evidence, the best guess is the base rate.")
def towards_a_half(scores, y, edges, m, new_scores):
    positives, examples = bin_counts(scores, y, edges, new_scores)
    return (positives + m / 2) / (examples + m)


@mistake("The imaginary examples are in your numerator only. They count as examples too.")
def numerator_only(scores, y, edges, m, new_scores):
    positives, examples = bin_counts(scores, y, edges, new_scores)
    return (positives + m * y.mean()) / examples


def scored(rng):
    scores = rng.normal(size=rng.integers(30, 60)).round(1)
    y = (scores + rng.normal(size=len(scores)) > 0.7).astype(int)
    new_scores = rng.normal(size=6).round(1)
    return case(scores, y, np.array([-0.5, 0, 0.5]), int(rng.integers(1, 9)), new_scores)


q4 = Function(
    binned_probabilities,
    points=2,
    visible=[
        arrays([-2.0, -1.0, -0.5, 1.0], [0, 0, 0, 1], [0.0], 2, [-3.0, 0.5]),
        arrays([0.0, 1.0, 1.0, 2.0, 3.0], [0, 1, 0, 0, 1], [1.0, 2.5], 1, [1.0, 0.5, 9.0]),
        arrays([1.2, 1.4, 1.8], [1, 0, 0], [1.0, 2.0, 3.0], 1, [0.5, 1.5, 3.5]),
    ],
    hidden={
        "empty bins": [
            arrays([1.5, 1.6, 3.5], [0, 0, 1], [1.0, 2.0, 3.0, 4.0], 3, [0.0, 2.5, 7.0, 1.1])
        ],
        "scores on the edges": [
            arrays([0.0, 0.0, 1.0, -1.0], [1, 0, 0, 0], [0.0, 1.0], 0.5, [1.0, 0.0])
        ],
    },
    draw=scored,
    mistakes=[edge_goes_down, towards_a_half, numerator_only],
    forbid=LIBRARIES,
)

# %% [markdown]
# ## q5. How many claims?
#
# An insurer trained a model on all of its positive examples but only a random share `kept` of its
# negatives, with 0 < `kept` ≤ 1. The model is calibrated for that thinned sample. It now gives the
# probabilities `p`, which may include 0 and 1, to customers from the full population.
#
# Write `forecast(p, kept)`. Correct the probabilities, and return the pair `(mean, sd)`: the mean
# and the standard deviation of the number of positives among these customers, who are independent.
#
# You are not told the base rate, and you do not need it. By what factor did the thinning change
# the odds?


# %%
def forecast(p, kept):
    # BEGIN SOLUTION
    true = kept * p / (kept * p + 1 - p)
    return true.sum(), np.sqrt(np.sum(true * (1 - true)))
    # END SOLUTION


# %% tags=["grader"]
@mistake("You used p as it is. The model saw too few negatives, so its probabilities are too high.")
def uncorrected(p, kept):
    return forecast(p, 1)


@mistake("You scaled the probabilities by `kept`. Thinning scales the odds.")
def scaled_directly(p, kept):
    return forecast(p * kept, 1)


@mistake("You corrected in the wrong direction. Putting negatives back must lower the odds.")
def backwards(p, kept):
    return forecast(p, 1 / kept)


@mistake("Your mean is right, but the second value is the variance.")
def variance(p, kept):
    mean, sd = forecast(p, kept)
    return mean, sd**2


@mistake("You added standard deviations. For independent customers it is the variances that add.")
def added_deviations(p, kept):
    true = kept * p / (kept * p + 1 - p)
    return true.sum(), np.sqrt(true * (1 - true)).sum()


q5 = Function(
    forecast,
    points=2,
    visible=[arrays([0.5, 0.5, 0.8], 0.25), arrays([0.1, 0.3], 1.0), arrays([1.0, 0.2, 0.0], 0.5)],
    hidden={"certain customers": [arrays([0.0, 1.0, 0.5], 0.1), arrays([1.0, 1.0], 0.5)]},
    draw=lambda rng: case(
        rng.uniform(0.05, 0.95, rng.integers(5, 30)).round(2), rng.integers(1, 10) / 20
    ),
    mistakes=[uncorrected, scaled_directly, backwards, variance, added_deviations],
    forbid=LIBRARIES,
)

# %% [markdown]
# ## q6. The Brier score of an honest model
#
# A perfectly calibrated model makes only two predictions. It gives the probability `high` to the
# fraction `share` of all customers, and `low` to the others. What is its Brier score?


# %% tags=["grader"]
def honest_brier(share, high, low):
    return share * high * (1 - high) + (1 - share) * low * (1 - low)


@mistake("Calibration makes the reliability term 0. But each label is still 0 or 1, and p is not.")
def perfect(share, high, low):
    return 0.0


@mistake(
    "That is the score of predicting the base rate for all. This model tells two groups apart."
)
def constant(share, high, low):
    rate = share * high + (1 - share) * low
    return rate * (1 - rate)


@mistake("You weighted the two groups equally. The score is a mean over customers.")
def equal_groups(share, high, low):
    return honest_brier(0.5, high, low)


q6 = Number(
    honest_brier,
    points=1,
    draw=lambda rng: {
        "share": rng.integers(10, 35) / 100,
        "high": rng.integers(40, 75) / 100,
        "low": rng.integers(2, 12) / 100,
    },
    tolerance=0.001,
    skip=[34, 47, 64, 90],
    mistakes=[perfect, constant, equal_groups],
)

# %% [markdown]
# ## q7. What calibration can change
#
# You apply Platt scaling to a model's scores, and the fitted slope is positive. Which of these can
# differ between the model before and after, on the same test set? Before, take $p = \sigma(f)$.

# %% tags=["grader"]
q7 = Choice(
    points=1,
    options=[
        wrong("The AUC", "The AUC depends only on the order of the scores. Does the order change?"),
        right(
            "The accuracy of calling a case positive when p ≥ 0.5",
            "The intercept moves the score at which p crosses 0.5.",
        ),
        right("The sum of the probabilities", "Mending that sum is one purpose of calibration."),
        wrong(
            "The lift among the top tenth of the cases",
            "A rising map leaves the same cases in the top tenth.",
        ),
    ],
)

# %% [markdown]
# ## q8. Probabilities for another population
#
# `X_train` is a DataFrame of census records, sampled so that half of the people have a high income
# (`y_train` is 1). `X_test` comes from a population in which only the share `base_rate` do. Within
# each class, the people are drawn in the same way.
#
# Write `predict_probability(X_train, y_train, X_test, base_rate)`, which returns the probability of
# a high income for each row of `X_test`. You may use any part of `coursekit` except
# `coursekit.datasets`. The last level needs the lesson's section 8.11 as well as 8.9.

# %%
from coursekit.calibration import correct_base_rate
from coursekit.linear import LogisticRegression
from coursekit.pipeline import make_pipeline, standard_recipe


def predict_probability(X_train, y_train, X_test, base_rate):
    # BEGIN SOLUTION
    def bend(X):
        gain = np.digitize(X["capital_gain"], [1, 3000, 5000, 7000])
        loss = np.digitize(X["capital_loss"], [1, 1500, 1800, 2000, 2300])
        squares = {"age_squared": X["age"] ** 2, "hours_squared": X["hours_per_week"] ** 2}
        return X.assign(gain=gain.astype(str), loss=loss.astype(str), **squares)

    model = make_pipeline(standard_recipe(), LogisticRegression(C=10)).fit(bend(X_train), y_train)
    return correct_base_rate(model.predict_proba(bend(X_test))[:, 1], np.mean(y_train), base_rate)
    # END SOLUTION


# %% tags=["grader"]
from autograder import edition_seed
from coursekit.datasets import load_adult
from coursekit.metrics import log_loss

census = load_adult()
high_income = (census["income"] == ">50K").to_numpy(dtype=int)
census = census[
    ["age", "education_num", "marital_status", "hours_per_week", "capital_gain", "capital_loss"]
]


def census_rows(half):
    """Practice and grading use different halves of the people."""
    rng = np.random.default_rng(0)
    high, low = (rng.permutation(np.flatnonzero(high_income == c))[half::2] for c in (1, 0))
    train = rng.permutation(np.append(high[:1500], low[:1500]))
    test = rng.permutation(np.append(high[1500:2100], low[1500:6900]))
    return train, test


def census_trial(train, test):
    X_train, X_test = (census.iloc[rows].reset_index(drop=True) for rows in (train, test))
    return Trial(case(X_train, high_income[train], X_test, 0.1), high_income[test])


trains, tests = zip(census_rows(0), census_rows(1))
if seed := edition_seed():
    # A fresh sample would often let a straight model reach the last level. So a term pairs
    # similar test rows, and its secret says which of each pair is for grading.
    rng, pool = np.random.default_rng(seed), np.concatenate(tests)
    order = ["high", "capital_gain", "capital_loss", "marital_status", "education_num", "age"]
    people = census.assign(high=high_income).iloc[pool].reset_index(drop=True)
    pairs = pool[people.sort_values(order).index].reshape(-1, 2)
    tests = [rng.permutation(rows) for rows in rng.permuted(pairs, axis=1).T]


def balanced_probability(X_train, y_train, X_test, bend=lambda X: X):
    model = make_pipeline(standard_recipe(), LogisticRegression(C=1)).fit(bend(X_train), y_train)
    return model.predict_proba(bend(X_test))[:, 1]


def with_steps(X):
    steps = {f"gain_{least}": 1.0 * (X["capital_gain"] > least) for least in (0, 3000, 5000, 7000)}
    return X.assign(age_squared=X["age"] ** 2, loss=1.0 * (X["capital_loss"] > 1800), **steps)


def steps_and_a_square(X_train, y_train, X_test, base_rate):
    p = balanced_probability(X_train, y_train, X_test, with_steps)
    return correct_base_rate(p, 0.5, base_rate)


def straight_model(X_train, y_train, X_test, base_rate):
    return correct_base_rate(balanced_probability(X_train, y_train, X_test), 0.5, base_rate)


@mistake(
    "These are probabilities for the training sample, where half have a high income. "
    "In the test population far fewer do.",
    sign=lambda run: (
        run.resembles or ("base_rate" in run.unused and 0.25 < run.result.mean() < 0.4)
    ),
    at="predict_proba",
)
def no_base_rate_correction(X_train, y_train, X_test, base_rate):
    return balanced_probability(X_train, y_train, X_test, with_steps)


@mistake(
    "Your correction raises the probabilities, though high incomes are rarer in the test "
    "population. The old and the new rate have changed places.",
    at="base_rate",
)
def rates_swapped(X_train, y_train, X_test, base_rate):
    p = balanced_probability(X_train, y_train, X_test, with_steps)
    return correct_base_rate(p, base_rate, 0.5)


@mistake(
    "You scaled the probabilities themselves, so even a sure case stays improbable. "
    "A change of base rate multiplies the odds.",
    sign=lambda run: 0.15 < run.result.max() < 0.4 and run.has(r"[*/].*base_rate|base_rate.*[*/]"),
    at="base_rate",
)
def probabilities_scaled(X_train, y_train, X_test, base_rate):
    return balanced_probability(X_train, y_train, X_test, with_steps) * base_rate / 0.5


@mistake(
    "Your probabilities are too low, as they are when the base rate is allowed for twice: "
    "by weights or resampling, say, and again afterwards.",
    at="base_rate",
)
def corrected_twice(X_train, y_train, X_test, base_rate):
    p = steps_and_a_square(X_train, y_train, X_test, base_rate)
    return correct_base_rate(p, 0.5, base_rate)


q8 = Challenge(
    predict_probability,
    points=3,
    data=tuple(map(census_trial, trains, tests)),
    score=log_loss,
    metric="log loss",
    levels=[0.30, 0.225, 0.209],
    lower_is_better=True,
    forbid=["coursekit.datasets"],
    mistakes=[no_base_rate_correction, rates_swapped, probabilities_scaled, corrected_twice],
    sound=[steps_and_a_square],
    weak=[straight_model],
)

# %% [markdown]
# ## q9. Too good to be true
#
# A hospital trains a flexible model to predict readmission, on 400 readmitted patients and 400
# others; in its wards 8% are readmitted. It fits isotonic regression to the model's scores for the
# same 800 patients. Their reliability diagram lies exactly on the diagonal, so the hospital plans
# to add up the probabilities to forecast the beds that it needs.
#
# In about 150 words: why does that diagram prove nothing, which way will the forecast err, and what
# should the hospital do?

# %% tags=["grader"]
q9 = Written(
    rubric={
        "An isotonic fit is always on the diagonal for its own rows; training scores mislead": 1,
        "The forecast is far too high, since the sample has 50% positives and the wards 8%": 1,
        "Calibrate on held-out scores, correct the base rate, and check on fresh ward patients": 1,
    }
)

# %% [markdown]
# The next question is for practice. It earns no points, and is checked like the others.

# %% [markdown]
# ## p1. Calibrate a real model
#
# The cell below trains an SVM on half of the biopsies, `seen`, and keeps the rest, `unseen`, aside.
# The column `malignant` is the label, and `biopsy_svm.decision_function(table[measured])` gives a
# table's scores. They rank well, but they are not probabilities.
#
# Set `calibrator` to a fitted `PlattCalibrator`, with its default settings, that turns this SVM's
# score for a *new* biopsy into the probability that it is malignant. Which rows should it learn
# from? Section 8.8 says. Leave the SVM as it is; `check` asks your calibrator about some scores.

# %%
from coursekit.calibration import PlattCalibrator
from coursekit.datasets import load_breast_cancer_diagnostic
from coursekit.svm import LinearSVM

biopsies = load_breast_cancer_diagnostic()
biopsies["malignant"] = (biopsies.pop("diagnosis") == "malignant").astype(int)
measured = biopsies.columns.drop("malignant")
is_seen = np.arange(len(biopsies)) % 2 == 0
seen, unseen = biopsies[is_seen], biopsies[~is_seen]
biopsy_svm = make_pipeline(standard_recipe(), LinearSVM(C=1))
biopsy_svm = biopsy_svm.fit(seen[measured], seen["malignant"])

# %%
# BEGIN SOLUTION
held_out_scores = biopsy_svm.decision_function(unseen[measured])
calibrator = PlattCalibrator().fit(held_out_scores, unseen["malignant"])
# END SOLUTION


# %% tags=["grader"]
def platt_on(rows):
    return PlattCalibrator().fit(biopsy_svm.decision_function(rows[measured]), rows["malignant"])


@mistake("You calibrated on the SVM's own training rows. It scores those better than new ones.")
def on_training_rows():
    return platt_on(seen)


@mistake("You calibrated on all the biopsies. Half of them trained the SVM.")
def on_all_rows():
    return platt_on(biopsies)


@mistake("Your calibrator learned from the SVM's labels, 0 and 1. It needs the scores behind them.")
def on_predicted_labels():
    return PlattCalibrator().fit(biopsy_svm.predict(unseen[measured]), unseen["malignant"])


@mistake("Your calibrator learned to predict the SVM's own verdicts. It needs the true labels.")
def against_its_own_verdicts():
    return platt_on(unseen.assign(malignant=biopsy_svm.predict(unseen[measured])))


p1 = FittedModel(
    "calibrator",
    points=0,
    visible=[arrays([-1.0, 0.0, 1.0])],
    draw=lambda rng: case(rng.uniform(-4, 4, 4).round(2)),
    mistakes=[on_training_rows, on_all_rows, on_predicted_labels, against_its_own_verdicts],
    atol=1e-3,
)
