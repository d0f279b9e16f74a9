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


def draw_survey(rng):
    level = rng.integers(3, size=rng.integers(40, 70))
    answered = rng.random(len(level)) < np.array([0.15, 0.5, 0.9])[level]
    y = np.where(answered, rng.normal(2 * level, 1).round(1), nan)
    return case(np.array(["town", "city", "farm"])[level], y, float(rng.choice([1.5, 2.5, 4])))


ten = ["graduate"] * 5 + ["other"] * 5, [1, 1, 1, 0, nan, 0, nan, nan, nan, nan]
q2 = Function(
    repair_survey,
    points=3,
    visible=[arrays(*ten, ceiling=np.inf), arrays(*ten, ceiling=2)],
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
    mistakes=[weights_upside_down, divides_by_n, size_before_ceiling, no_ceiling],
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


def draw_patients(rng):
    y = rng.integers(2, size=rng.integers(20, 50))
    return case(y, np.where(rng.random(len(y)) < 0.7, y, 1 - y), rng.uniform(0.05, 0.9, len(y)))


q3 = Function(
    precision_and_recall,
    points=3,
    visible=[
        arrays([1, 0, 1], [1, 1, 0], [0.5, 0.75, 0.2]),
        arrays([1, 1, 0, 0, 1], [1, 1, 1, 0, 0], [0.8, 0.5, 0.5, 0.9, 0.75]),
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
    mistakes=[towards_everyone, towards_the_old, probability_as_weight],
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
    ],
    hidden={
        "g at or above c": [arrays([True, False, True], [False] * 3, [0.3, 1.0, 0.6], c=0.3)],
        "nobody flagged, or everybody": [
            arrays([flag] * 3, [True, False, False], [0.1, 0.3, 0.05], c=0.4)
            for flag in (False, True)
        ],
    },
    draw=draw_screening,
    mistakes=[ignores_the_missing_label, unclipped, splits_the_labelled],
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
    for train, test, c in zip(trains, tests, [0.35, 0.3]):
        trials.append(Trial(case(X[train], y[train] * (rng.random(8000) < c), X[test]), y[test]))
    return tuple(trials)


q7 = Challenge(
    predict_high_earner,
    points=3,
    data=census_trials(),
    score=brier_score,
    metric="Brier score",
    levels=[0.16, 0.13, 0.119],
    lower_is_better=True,
    forbid=["coursekit.datasets", *LIBRARY],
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
