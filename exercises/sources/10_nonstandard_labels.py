# %% [markdown]
# # Assignment 10. Nonstandard labels
#
# Everything here can be solved from [lesson 10](../notebooks/10_nonstandard_labels.ipynb). The
# functions receive numpy arrays. Write the weights yourself: no answer may call
# `coursekit.selection_bias` or `coursekit.positive_unlabeled`.

# %%
import numpy as np

from coursekit.linear import LogisticRegression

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
from coursekit.datasets import load_adult
from coursekit.metrics import brier_score

LIBRARY = ["coursekit.selection_bias", "coursekit.positive_unlabeled"]
nan = np.nan


def arrays(*lists, **options):
    return case(*map(np.array, lists), **options)


# %% [markdown]
# ## q1. Which can be repaired?
#
# A lender records each applicant's age and income, and nothing else. It wants the repayment rate
# among all applicants. In which cases can importance weights estimate it without further
# assumptions?

# %% tags=["grader"]
q1 = Choice(
    points=1,
    options=[
        wrong(
            "Everyone with an income above 30,000 was approved, and nobody else.",
            "This is MAR, but without overlap. No weight can make a row stand for poorer "
            "applicants, because none of them has a label.",
        ),
        right(
            "A program approved 90% of the rich and 10% of the poor, by lot.",
            "Selection depends only on a recorded feature, and every kind of applicant has a "
            "chance.",
        ),
        wrong(
            "Officers approved some people of every age and income, choosing those who seemed "
            "reliable at an interview. Their impressions were often right.",
            "The interview predicts repayment and is not recorded, so the labels are MNAR.",
        ),
        right(
            "Everyone was approved, but a fire destroyed the outcomes of a random half of the "
            "applicants under 30.",
            "The chance of a label is ½ or 1, and the recorded age says which.",
        ),
        wrong(
            "Everyone was approved, but some outcomes of both kinds were lost. At every age and "
            "income, unpaid loans were the likelier to go missing; nobody knows by how much.",
            "The label itself affects whether it survives. That is survivor bias, which is MNAR.",
        ),
    ],
)

# %% [markdown]
# ## q2. Repair a survey
#
# Write `repair_survey(group, y, ceiling)`. `group` names each person's group, and `y` is their
# answer, or NaN if they gave none. At least one person answered.
#
# A person's propensity is the share of their group that answered. Give each answer its importance
# weight, but at most `ceiling`, which may be `np.inf`. Return a pair: the weighted mean, dividing
# by the sum of the weights, and the effective sample size of those same weights. A group in which
# nobody answered contributes nothing.
#
# The ten people of section 10.2, with no ceiling, give `(0.375, 3.2)`.


# %%
def repair_survey(group, y, ceiling):
    # BEGIN SOLUTION
    answered = ~np.isnan(y)
    propensity = np.array([answered[group == name].mean() for name in group[answered]])
    w = np.minimum(1 / propensity, ceiling)
    return w @ y[answered] / w.sum(), w.sum() ** 2 / np.sum(w**2)
    # END SOLUTION


# %% tags=["grader"]
def answers_and_propensities(group, y):
    answered = ~np.isnan(y)
    return y[answered], np.array([answered[group == name].mean() for name in group[answered]])


def size_of(w):
    return w.sum() ** 2 / np.sum(w**2)


@mistake(
    "Your weights are the propensities. Who must stand in for more people: a rare answer or a "
    "common one?"
)
def weights_upside_down(group, y, ceiling):
    y, p = answers_and_propensities(group, y)
    return np.average(y, weights=p), size_of(p)


@mistake(
    "You divided by the number of people. After a ceiling, the weights no longer add up to that."
)
def divides_by_n(group, y, ceiling):
    y, p = answers_and_propensities(group, y)
    w = np.minimum(1 / p, ceiling)
    return w @ y / len(group), size_of(w)


@mistake("The mean is right, but the effective size is that of the weights before the ceiling.")
def size_before_ceiling(group, y, ceiling):
    y, p = answers_and_propensities(group, y)
    return np.average(y, weights=np.minimum(1 / p, ceiling)), size_of(1 / p)


@mistake("The ceiling has no effect in your function. No weight may be larger than it.")
def no_ceiling(group, y, ceiling):
    y, p = answers_and_propensities(group, y)
    return np.average(y, weights=1 / p), size_of(1 / p)


@mistake(
    "Your weight uses the group's share of all the answers. A propensity is the share of the "
    "group's own people who answered."
)
def share_of_the_answers(group, y, ceiling):
    group, y = group[~np.isnan(y)], y[~np.isnan(y)]
    w = np.minimum([1 / np.mean(group == name) for name in group], ceiling)
    return np.average(y, weights=w), size_of(w)


def draw_survey(rng):
    level = rng.integers(3, size=rng.integers(40, 70))
    answered = rng.random(len(level)) < np.array([0.15, 0.5, 0.9])[level]
    y = np.where(answered, rng.normal(2 * level, 1).round(1), nan)
    return case(np.array(["town", "city", "farm"])[level], y, float(rng.choice([1.5, 2.5, 4])))


ten = ["graduate"] * 5 + ["other"] * 5, [1, 1, 1, 0, nan, 0, nan, nan, nan, nan]
q2 = Function(
    repair_survey,
    points=3,
    visible=[
        arrays(*ten, ceiling=np.inf),
        arrays(*ten, ceiling=2),
        arrays(["x", "x", "y", "z"], [2, nan, nan, 5], ceiling=3),
    ],
    hidden={
        "a group with no answer": [
            arrays(["a", "b", "c", "a", "c", "b"], [4, nan, 1, nan, 2, nan], ceiling=np.inf)
        ],
        "everyone answered, or only one person": [
            arrays(["a", "b", "b"], [3.0, 0.0, 6.0], ceiling=5),
            arrays(["a", "a", "a"], [nan, 7, nan], ceiling=2),
        ],
    },
    draw=draw_survey,
    mistakes=[
        weights_upside_down,
        divides_by_n,
        size_before_ceiling,
        no_ceiling,
        share_of_the_answers,
    ],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q3. How will it do at the new hospital?
#
# A model was tested at the old hospital: `y` holds the true labels and `predicted` the predictions,
# both 0 or 1. The new hospital has no labels. A second classifier, trained to tell the two
# hospitals apart, gives each of the old test patients `p_new`, the probability that such a patient
# comes from the **new** one. It is at least 0 and below 1.
#
# Assume covariate shift. Write `precision_and_recall(y, predicted, p_new)`, which returns estimates
# of those two measures at the new hospital. Where a denominator is 0, that measure is 0.


# %%
def precision_and_recall(y, predicted, p_new):
    # BEGIN SOLUTION
    w = p_new / (1 - p_new)
    hits, flagged, positive = w @ (y * predicted), w @ predicted, w @ y
    return hits / flagged if flagged else 0.0, hits / positive if positive else 0.0
    # END SOLUTION


# %% tags=["grader"]
def measures(y, predicted, w):
    hits = w @ (y * predicted)
    return tuple(hits / total if total else 0.0 for total in (w @ predicted, w @ y))


@mistake(
    "Your weights make the patients look like both hospitals together. We want the new one alone."
)
def towards_everyone(y, predicted, p_new):
    return measures(y, predicted, 1 / (1 - p_new))


@mistake(
    "You favour patients who are typical of the old hospital. In the lesson, s = 1 is the old "
    "one; is p_new the chance of s = 1?"
)
def towards_the_old(y, predicted, p_new):
    return measures(y, predicted, (1 - p_new) / np.maximum(p_new, 1e-12))


@mistake(
    "You weighted by p_new itself. The weight is a ratio: new patients like this one for each "
    "old one."
)
def probability_as_weight(y, predicted, p_new):
    return measures(y, predicted, p_new)


@mistake("These are the measures at the old hospital. Every patient still counts as 1.")
def unweighted(y, predicted, p_new):
    return measures(y, predicted, np.ones(len(y)))


def draw_patients(rng):
    y = rng.integers(2, size=rng.integers(20, 50))
    return case(y, np.where(rng.random(len(y)) < 0.7, y, 1 - y), rng.uniform(0.05, 0.9, len(y)))


q3 = Function(
    precision_and_recall,
    points=3,
    visible=[
        arrays([1, 0, 1], [1, 1, 0], [0.5, 0.75, 0.2]),
        arrays([1, 1, 0, 0, 1], [1, 1, 1, 0, 0], [0.8, 0.5, 0.5, 0.9, 0.75]),
        arrays([0, 1, 1], [0, 0, 0], [0.2, 0.5, 0.6]),
        arrays([0, 0, 0], [0, 1, 1], [0.0, 0.5, 0.6]),
    ],
    hidden={
        "a denominator of zero": [
            arrays([1, 0], [0, 0], [0.5, 0.3]),
            arrays([0, 0], [1, 0], [0.5, 0.3]),
        ],
        "patients unlike any at the new hospital": [
            arrays([1, 0, 1, 1], [1, 1, 0, 1], [0.5, 0.0, 0.6, 0.0])
        ],
    },
    draw=draw_patients,
    mistakes=[towards_everyone, towards_the_old, probability_as_weight, unweighted],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q4. Did it help those who got it?
#
# The lesson found the average effect on everyone. A manager who asks whether last year's coupons
# paid off wants the average effect **on the people who were treated**. Their mean outcome with the
# treatment can be read off. To estimate their mean outcome without it, weight the untreated so that
# they look like the treated, as in section 10.3.
#
# Write `effect_on_treated(y, treated, e)`, which returns the first mean less the second. `treated`
# is a boolean array with both values in it, and `e` is each person's propensity, strictly between 0
# and 1. A weighted mean divides by the sum of its weights.


# %%
def effect_on_treated(y, treated, e):
    # BEGIN SOLUTION
    odds = e[~treated] / (1 - e[~treated])
    return y[treated].mean() - odds @ y[~treated] / odds.sum()
    # END SOLUTION


# %% tags=["grader"]
def gap(y, treated, w_treated, w_untreated):
    mean = np.average(y, weights=w_treated * treated)
    return mean - np.average(y, weights=w_untreated * ~treated)


@mistake(
    "That is the average effect on everyone. Which population should both groups resemble here?"
)
def on_everyone(y, treated, e):
    return gap(y, treated, 1 / e, 1 / (1 - e))


@mistake(
    "The untreated who count most should be those who were likely to be treated. Your odds "
    "favour the others."
)
def odds_inverted(y, treated, e):
    return gap(y, treated, 1, (1 - e) / e)


@mistake(
    "You made the untreated look like everyone, and then compared them with the treated alone."
)
def untreated_like_everyone(y, treated, e):
    return gap(y, treated, 1, 1 / (1 - e))


@mistake("That is the plain difference of the means, which includes the effect of the confounders.")
def unadjusted(y, treated, e):
    return gap(y, treated, 1, 1)


def draw_customers(rng):
    e = rng.uniform(0.1, 0.9, rng.integers(20, 60))
    treated = np.append([True, False], rng.random(len(e) - 2) < e[2:])
    return case(rng.normal(10 * e + 4 * e * treated), treated, e)


q4 = Function(
    effect_on_treated,
    points=3,
    visible=[
        arrays([9, 5, 6, 1], [True, True, False, False], [0.75, 0.5, 0.75, 0.5]),
        arrays([1, 0, 0, 1, 1], [True, False, True, False, True], [0.8, 0.2, 0.4, 0.6, 0.8]),
    ],
    hidden={
        "one person in a group": [
            arrays([3, 1, 8], [True, False, False], [0.3, 0.1, 0.6]),
            arrays([3, 1, 8], [True, True, False], [0.3, 0.1, 0.6]),
        ]
    },
    draw=draw_customers,
    mistakes=[on_everyone, odds_inverted, untreated_like_everyone, unadjusted],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q5. What the mean of g finds
#
# A population has two kinds of people, whom x tells apart. There are `clear` people of the first
# kind, and all are positive. There are `mixed` people of the second kind, and a share `rate` of
# them are positive. Each positive is labelled with probability `c`.
#
# With a perfect g and unlimited data, what is the mean of g over the labelled rows?


# %% tags=["grader"]
def mean_of_g(clear, mixed, rate, c):
    return c * (clear + mixed * rate**2) / (clear + mixed * rate)


@mistake(
    "g equals c only where everyone is positive. What is it for a labelled person of the second "
    "kind?"
)
def no_overlap(clear, mixed, rate, c):
    return c


@mistake("You averaged g over everyone. How many of the labelled rows are of each kind?")
def over_everyone(clear, mixed, rate, c):
    return c * (clear + mixed * rate) / (clear + mixed)


q5 = Number(
    mean_of_g,
    points=1,
    draw=lambda rng: {
        "clear": 100 * int(rng.integers(2, 10)),
        "mixed": 1000 * int(rng.integers(2, 6)),
        "rate": int(rng.integers(2, 9)) / 20,
        "c": int(rng.integers(6, 17)) / 20,
    },
    tolerance=0.002,
    mistakes=[no_overlap, over_everyone],
)

# %% [markdown]
# ## q6. A confusion matrix with no negatives
#
# A screening rule flags some people, and we have only positive and unlabelled data to judge it by.
# Write `expected_confusion(flagged, s, g, c)`, which returns the expected counts
# `(tp, fp, fn, tn)` against the true class y.
#
# `flagged` and `s` are boolean arrays, `g` estimates P(s = 1 given x), and c is strictly between 0
# and 1. A labelled row is certainly positive. An unlabelled row is partly positive and partly
# negative, as in section 10.6. An estimated `g` can be anywhere from 0 to 1; where it is above c,
# treat it as c.


# %%
def expected_confusion(flagged, s, g, c):
    # BEGIN SOLUTION
    g = np.minimum(g, c)
    p = np.where(s, 1, (1 - c) / c * g / (1 - g))
    return p[flagged].sum(), (1 - p)[flagged].sum(), p[~flagged].sum(), (1 - p)[~flagged].sum()
    # END SOLUTION


# %% tags=["grader"]
def counts(flagged, p):
    return p[flagged].sum(), (1 - p)[flagged].sum(), p[~flagged].sum(), (1 - p)[~flagged].sum()


@mistake(
    "g/c is the chance of a positive before we look at s. That a row has no label is evidence too."
)
def ignores_the_missing_label(flagged, s, g, c):
    return counts(flagged, np.where(s, 1, np.minimum(g / c, 1)))


@mistake("Where g is above c, your weight passes 1 and the row counts as less than no negative.")
def unclipped(flagged, s, g, c):
    return counts(flagged, np.where(s, 1, (1 - c) / c * g / np.maximum(1 - g, 1e-12)))


@mistake("You split the labelled rows as well. What do we know about a row with s = 1?")
def splits_the_labelled(flagged, s, g, c):
    g = np.minimum(g, c)
    return counts(flagged, (1 - c) / c * g / (1 - g))


@mistake("You took every unlabelled row for a negative. Some of them are hidden positives.")
def unlabelled_as_negative(flagged, s, g, c):
    return counts(flagged, 1.0 * s)


def draw_screening(rng):
    c = round(rng.uniform(0.3, 0.7), 2)
    g = rng.uniform(0, 1.2 * c, rng.integers(20, 50))
    return case(g + rng.normal(0, 0.1, len(g)) > c / 2, rng.random(len(g)) < g, g, c)


q6 = Function(
    expected_confusion,
    points=3,
    visible=[
        arrays([True, True, False], [True, False, False], [0.4, 0.2, 0.0], c=0.5),
        arrays([True, False, False], [False, True, False], [0.75, 0.2, 0.2], c=0.5),
        arrays([False, False], [False, False], [1.0, 0.2], c=0.6),
    ],
    hidden={
        "g at or above c": [arrays([True, False, True], [False] * 3, [0.3, 1.0, 0.6], c=0.3)],
        "nobody flagged, or everybody": [
            arrays([flag] * 3, [True, False, False], [0.1, 0.3, 0.05], c=0.4)
            for flag in (False, True)
        ],
    },
    draw=draw_screening,
    mistakes=[ignores_the_missing_label, unclipped, splits_the_labelled, unlabelled_as_negative],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q7. Find the high earners
#
# `X_train` describes 8,000 people from the census in five standardised columns: age, education,
# hours of work, the logarithm of capital gains, and being married. A random share of the high
# earners have `s_train` = 1, and everyone else has 0. You are not told that share, but the tax
# office says that about 24% of such people are high earners.
#
# Write `predict_high_earner(X_train, s_train, X_test)`, which returns each test row's probability
# of being a high earner. It is scored by the Brier score against the true labels. You may use any
# model from earlier chapters, but not `coursekit.datasets`. The last level takes more than scaling
# a plain logistic regression.


# %%
def predict_high_earner(X_train, s_train, X_test):
    # BEGIN SOLUTION
    def curved(X):
        return np.column_stack([X, X**2])

    A, c = curved(X_train), s_train.mean() / 0.24
    p = np.minimum(LogisticRegression().fit(A, s_train).predict_proba(A)[:, 1] / c, 1)
    w = np.where(s_train == 1, 1, (1 - c) * p / (1 - c * p))
    model = LogisticRegression().fit(
        np.vstack([A, A]), np.repeat([1, 0], len(A)), np.append(w, 1 - w)
    )
    return model.predict_proba(curved(X_test))[:, 1]
    # END SOLUTION


# %% tags=["grader"]
from autograder import edition_seed
from coursekit.linear import PolynomialBasis


def census_trials():
    adult, rng = load_adult(), np.random.default_rng(10)
    married = adult.marital_status == "Married-civ-spouse"
    X = np.column_stack(
        [
            adult.age,
            adult.education_num,
            adult.hours_per_week,
            np.log1p(adult.capital_gain),
            married,
        ]
    )
    X, y = ((X - X.mean(axis=0)) / X.std(axis=0)).round(2), (adult.income == ">50K").to_numpy(int)
    trains, tests = np.hsplit(rng.permutation(len(y))[:28_000].reshape(2, -1), [8000])
    if seed := edition_seed():
        # A fresh sample would often let plain scaling reach the last level. So a term pairs
        # similar test rows, and its secret says which of each pair is for grading.
        dealer, pool = np.random.default_rng(seed), tests.ravel()
        pairs = pool[np.lexsort([*X[pool].T, y[pool]])].reshape(-1, 2)
        tests = [dealer.permutation(rows) for rows in dealer.permuted(pairs, axis=1).T]
    trials = []
    for train, test in zip(trains, tests):
        # One c for both, and far from 0.24, so that a wrong c costs the same in each.
        trials.append(Trial(case(X[train], y[train] * (rng.random(8000) < 0.35), X[test]), y[test]))
    return tuple(trials)


def chance_of_a_label(X_train, s_train, X):
    return LogisticRegression().fit(X_train, s_train).predict_proba(X)[:, 1]


def refitted_on_copies(X_train, X_test, as_positive, as_negative):
    copies, classes = np.vstack([X_train, X_train]), np.repeat([1, 0], len(X_train))
    model = LogisticRegression().fit(copies, classes, np.append(as_positive, as_negative))
    return model.predict_proba(X_test)[:, 1]


def hidden_positives(X_train, s_train):
    c = s_train.mean() / 0.24
    g = np.minimum(chance_of_a_label(X_train, s_train, X_train), c)
    return np.minimum(np.where(s_train == 1, 1, (1 - c) / c * g / (1 - g)), 1)


def plain_scaling(X_train, s_train, X_test):
    return np.minimum(chance_of_a_label(X_train, s_train, X_test) * 0.24 / s_train.mean(), 1)


def scaling_with_products(X_train, s_train, X_test):
    basis = PolynomialBasis(2).fit(X_train)
    return plain_scaling(basis.transform(X_train), s_train, basis.transform(X_test))


def plain_weighting(X_train, s_train, X_test):
    w = hidden_positives(X_train, s_train)
    return refitted_on_copies(X_train, X_test, w, 1 - w)


def averages(run, low, high):
    """Each wrong c keeps the ranking and leaves its own mean, whatever the model."""
    return low < run.result.mean() < high and np.corrcoef(run.result, run.good)[0, 1] > 0.3


def share_certain(run):
    return np.mean(run.result > 0.98)


COPIES = r"vstack|concat|r_\[|tile|repeat"
MEAN_OF_LABELLED = r"\[[^]]*(==|> 0|bool|label|pos|\bs\w*)[^]]*\].*\.mean\(|mean\(.*\[[^]:,]+\]"


@mistake(
    "You use the first column of `predict_proba`. That is the chance of having no label.",
    sign=lambda run: run.result.mean() > 0.9 and run.has(r"predict_proba.*\[:, 0\]"),
    at=r"\[:, 0\]",
)
def other_column(X_train, s_train, X_test):
    g = LogisticRegression().fit(X_train, s_train).predict_proba(X_test)[:, 0]
    return np.minimum(g * 0.24 / s_train.mean(), 1)


@mistake(
    "Your result is the chance of being labelled: it averages 8%, as `s_train` does, and not 24%. "
    "Many of the unlabelled are high earners too.",
    sign=lambda run: averages(run, 0.072, 0.095) and share_certain(run) < 0.02,
    at="^return",
)
def unlabelled_are_negative(X_train, s_train, X_test):
    return chance_of_a_label(X_train, s_train, X_test)


@mistake(
    "Your correction goes the wrong way: it makes high earners even rarer than labels. Is c "
    "upside down, or did you multiply by it?",
    sign=lambda run: averages(run, 0, 0.04),
    at=r"\.24|^return",
)
def correction_upside_down(X_train, s_train, X_test):
    return chance_of_a_label(X_train, s_train, X_test) * s_train.mean() / 0.24


@mistake(
    "You use 0.24 as c. That is the share of people who are high earners, while c is the share of "
    "high earners who have a label.",
    sign=lambda run: (
        averages(run, 0.29, 0.36)
        and run.has(r"(^\w+ =|/) 0\.24\b(?! /)")
        and run.lacks(r"(mean|sum|len)\(.* / (0\.24|\w*(pi|prior|rate))|" + MEAN_OF_LABELLED)
    ),
    at=r"0\.24",
)
def base_rate_as_c(X_train, s_train, X_test):
    return np.minimum(chance_of_a_label(X_train, s_train, X_test) / 0.24, 1)


@mistake(
    "You estimate c by the mean of g over the labelled rows. That is far too low when the classes "
    "overlap, as incomes do. The question gives you a fact from outside.",
    sign=lambda run: (
        averages(run, 0.31, 0.45) and run.has(MEAN_OF_LABELLED) and run.lacks(r"/ 0\.24")
    ),
    at="mean",
)
def c_from_the_mean_of_g(X_train, s_train, X_test):
    c = chance_of_a_label(X_train, s_train, X_train)[s_train == 1].mean()
    return np.minimum(chance_of_a_label(X_train, s_train, X_test) / c, 1)


@mistake(
    "You gave the labelled and the unlabelled equal weight in all. That aims at a base rate of "
    "50%, and still counts the hidden high earners as negatives.",
    sign=lambda run: (
        averages(run, 0.33, 0.45)
        and share_certain(run) < 0.02
        and run.has(r"weight|balanc|sampl|choice|fit\(\w+, \w+, ")
        and run.lacks(r"0\.24")
    ),
    at=r"\.fit\(",
)
def classes_balanced(X_train, s_train, X_test):
    weights = np.where(s_train == 1, 1 / s_train.mean() - 1, 1)
    return LogisticRegression().fit(X_train, s_train, weights).predict_proba(X_test)[:, 1]


@mistake(
    "You correct twice. A model that is trained on the weighted rows already predicts y, and not "
    "s, so it needs no scaling.",
    sign=lambda run: (
        averages(run, 0.44, 0.53)
        and share_certain(run) > 0.15
        and run.has(COPIES)
        and run.has(r"1 - ")
        and run.has(r"(^return|predict_proba).* / ")
    ),
    at="^return",
)
def corrected_twice(X_train, s_train, X_test):
    return np.minimum(plain_weighting(X_train, s_train, X_test) / (s_train.mean() / 0.24), 1)


@mistake(
    "Your c is far too small, so a great many probabilities reach 1. It is not the labelled share "
    "of all the rows, but of the high earners alone.",
    sign=lambda run: averages(run, 0.5, 0.95) and share_certain(run) > 0.15 and run.has("mean|sum"),
    at=r"mean\(|sum\(",
)
def labelled_share_as_c(X_train, s_train, X_test):
    return np.minimum(chance_of_a_label(X_train, s_train, X_test) / s_train.mean(), 1)


@mistake(
    "Your probabilities stay near ½, as they do when both copies of a row count in full. Do the "
    "weights reach `fit`?",
    sign=lambda run: 0.45 < run.result.mean() < 0.55 and run.result.std() < 0.1 and run.has(COPIES),
    at=r"\.fit\(",
)
def copies_without_weights(X_train, s_train, X_test):
    return refitted_on_copies(X_train, X_test, np.ones(len(s_train)), 1 - s_train)


@mistake(
    "You guessed c, and your probabilities are far from averaging 24%. The data and the tax "
    "office's figure settle it between them.",
    sign=lambda run: (
        (averages(run, 0.095, 0.19) or averages(run, 0.33, 0.95))
        and run.has(r"(^c\w* =|/) 0\.\d")
        and run.lacks(r"0\.24")
    ),
    at=r"(^c\w* =|/) 0\.\d",
)
def c_guessed(X_train, s_train, X_test):
    return np.minimum(chance_of_a_label(X_train, s_train, X_test) / 0.5, 1)


@mistake(
    "Your weighted rows hold well under 24% of positives. A labelled row is wholly positive, and "
    "an unlabelled one is split between the classes by its w of section 10.6.",
    sign=lambda run: (
        averages(run, 0.1, 0.205)
        and run.has(r"1 - ")
        and run.has(r"sample_weight|fit\(.*, .*, .*\b(w|weight)")
    ),
    at="weight|where",
)
def too_little_positive_weight(X_train, s_train, X_test):
    weights = hidden_positives(X_train, s_train)
    copies, classes = np.vstack([X_train, X_train]), np.repeat([1, 0], len(X_train))
    model = LogisticRegression().fit(copies, classes, np.append(weights, 1 - s_train))
    return model.predict_proba(X_test)[:, 1]


@mistake(
    "You correct the odds of g, as for a new base rate or for a row known to have no label. Here "
    "the labelled are a fixed share of the positives, and nothing is known of a test row's s.",
    sign=lambda run: (
        averages(run, 0.17, 0.215)
        and run.lacks(r"sample_weight|vstack|tile|repeat")
        and run.has(r"\b(\w+) / \(1(\.0)? - \1\)|base_rate\(")
    ),
    at=r"/ \(1(\.0)? - |base_rate\(",
)
def odds_corrected(X_train, s_train, X_test):
    c = s_train.mean() / 0.24
    g = chance_of_a_label(X_train, s_train, X_test)
    return np.minimum((1 - c) / c * g / (1 - g), 1)


@mistake(
    "Your penalty is so strong that everyone gets nearly the same probability. A small C is a "
    "strong penalty.",
    sign=lambda run: run.result.std() < 0.5 * run.good.std() and run.has(r"C=(0\.00|1e-)"),
    at="C=",
)
def penalty_too_strong(X_train, s_train, X_test):
    g = LogisticRegression(C=0.0001).fit(X_train, s_train).predict_proba(X_test)[:, 1]
    return np.minimum(g * 0.24 / s_train.mean(), 1)


q7 = Challenge(
    predict_high_earner,
    points=3,
    data=census_trials(),
    score=brier_score,
    metric="Brier score",
    levels=[0.16, 0.13, 0.119],
    lower_is_better=True,
    forbid=["coursekit.datasets", *LIBRARY],
    mistakes=[
        other_column,
        unlabelled_are_negative,
        correction_upside_down,
        base_rate_as_c,
        c_from_the_mean_of_g,
        classes_balanced,
        corrected_twice,
        labelled_share_as_c,
        copies_without_weights,
        c_guessed,
        too_little_positive_weight,
        odds_corrected,
        penalty_too_strong,
    ],
    sound=[scaling_with_products, plain_weighting],
    weak=[plain_scaling],
)

# %% [markdown]
# ## q8. The retention calls
#
# A phone company's agents call the customers who, from the tone of their complaints, seem about to
# leave. Of those called, 30% left; of the rest, 10% did. An analyst weights by a propensity model
# of age and monthly bill, gets 26% against 11%, and concludes that the calls drive customers away.
#
# In about 150 words: why does the weighted result not show this? What data should the company
# collect, and how should it then choose whom to call?

# %% tags=["grader"]
q8 = Written(
    rubric={
        "Names the tone of the complaints as a confounder that the propensity model lacks": 1,
        "Proposes calling at random, with a chance of either outcome for each kind of customer": 1,
        "Chooses by uplift against the cost of a call, not by the risk of leaving": 1,
    }
)

# %% [markdown]
# The last question is for practice. It earns no points, and is checked like the others.
#
# ## p1. A new base rate
#
# Under the prior shift of section 10.7, the scores of new rows reveal their base rate. Finish the
# class `RateEstimator`.
#
# - `fit(scores, y)` gets a model's scores for old rows, and their labels, 0 or 1. It sets `m0_` and
#   `m1_` to the mean scores of the negatives and of the positives. Both occur, and their means
#   differ.
# - `estimate(scores)` gets the scores of new rows. It returns the base rate $\pi$ at which
#   $(1 - \pi)m_0 + \pi m_1$ equals their mean, clipped to lie between 0 and 1.


# %%
class RateEstimator:
    def fit(self, scores, y):
        # BEGIN SOLUTION
        self.m0_, self.m1_ = scores[y == 0].mean(), scores[y == 1].mean()
        return self
        # END SOLUTION

    def estimate(self, scores):
        # BEGIN SOLUTION
        return np.clip((scores.mean() - self.m0_) / (self.m1_ - self.m0_), 0, 1)
        # END SOLUTION


# %% tags=["grader"]
@mistake("That is the mean score, which moves only part of the way to the new rate. Solve for π.")
class MeanScore(RateEstimator):
    def estimate(self, scores):
        return scores.mean()


@mistake("That is the share of negatives. Which of the two means does π multiply?")
class ShareOfNegatives(RateEstimator):
    def estimate(self, scores):
        return 1 - RateEstimator.estimate(self, scores)


@mistake("By chance the new mean can fall outside the two old ones. A rate is still from 0 to 1.")
class UnclippedRate(RateEstimator):
    def estimate(self, scores):
        return (scores.mean() - self.m0_) / (self.m1_ - self.m0_)


def draw_shift(rng):
    y, new = np.arange(20) % 4 == 0, rng.random(15) < rng.uniform(0.3, 0.7)
    old_scores, new_scores = (rng.beta(2 + 3 * each, 5 - 3 * each).round(2) for each in (y, new))
    return case(old_scores, y.astype(int), new_scores)


OLD = [0.1, 0.3, 0.2, 0.7], [0, 0, 0, 1]
p1 = Estimator(
    RateEstimator,
    points=0,
    reads=["m0_", "m1_", "estimate"],
    visible=[arrays(*OLD, new) for new in ([0.5, 0.7], [0.1, 0.2], [0.9])],
    draw=draw_shift,
    mistakes=[MeanScore, ShareOfNegatives, UnclippedRate],
    forbid=LIBRARY,
)
