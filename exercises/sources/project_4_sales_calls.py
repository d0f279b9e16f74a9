# %% [markdown]
# # Project 4: Which calls are worth making?
#
# In this teaching scenario, the head of telephone sales at a bank writes to you:
#
# > We sell term deposits by telephone, and eight customers in nine say no. My staff is being cut,
# > and we shall be able to make only **one in five** of the calls that we plan. I want a score
# > for each planned call, so that we make the right ones.
# >
# > A consultant says that only a nonlinear model will do. My own analyst says that a linear one is
# > as good, and easier to look after. Settle that with a fair contest. Then tell me where to draw
# > the line, and how well your score will rank customers whom you have never seen. Tell me before
# > we test it: the last model that I was sold was nearly perfect until the day we used it.
#
# This project follows lessons 1 to 7. It is about a week's work for two, and can be done alone. A
# pair hands in one notebook, with either id. Before you hand in, run it from the top. No cell may
# take over five minutes.

# %% [markdown]
# ## The data
#
# `calls` has 10,000 rows in random order. Each is the last call to one customer in a campaign that
# ran from May 2008 to November 2010. The records are a Portuguese bank's (Moro, Rita and Cortez
# 2014, UCI Machine Learning Repository, CC BY 4.0). They have been altered for teaching: some
# things were changed and some were added, so draw no conclusions about the real bank. The course's
# bundled copy (`coursekit.datasets`) must not be used in this project.
#
# | Column | Meaning |
# |---|---|
# | `call_id` | the record's number |
# | `age`, `job`, `marital`, `education` | age in years, kind of job, marital status, schooling |
# | `default`, `housing`, `loan` | has credit in default; a housing loan; a personal loan |
# | `balance` | the customer's average balance over the past year, in euros |
# | `year`, `month`, `day` | the date for which the call was planned, and on which it was made |
# | `contact` | the kind of telephone number on file |
# | `office`, `team`, `dialler` | the office, sales team and dialling system named in the plan |
# | `campaign` | which attempt this is in the campaign: 1 for the first |
# | `duration` | the seconds for which the line was open |
# | `previous` | the number of calls to this customer in earlier campaigns |
# | `pdays` | the days since the last of those calls; −1 if there was none |
# | `poutcome` | how that earlier campaign ended for this customer |
# | `letters` | letters of any kind posted to the customer in the calendar month of the call |
# | `letters_prior` | the same for the calendar month before |
# | eight **ratings** | see below |
# | `bought` | **the label**: 1 if the customer agreed to a deposit, and 0 if not |
#
# The ratings are `loyalty`, `activity`, `thrift`, `digital`, `affluence`, `stability`, `goodwill`
# and `reach`. Each rates the customer from 1 to 100. They come from the marketing department, which
# says that they are as they stood on the eve of the call.
#
# In a text column, `unknown` means that nothing is on file.
#
# **The moment of prediction** is the morning of the planned call, before anybody dials. The table
# was exported long afterwards. The rows on which you are graded are other customers, drawn at
# random from the same months. They have every column but `bought`, with whatever the bank's systems
# showed on that morning: nothing in them was filled in or revised later.
#
# You may use numpy, pandas, scipy, matplotlib and the rest of `coursekit`. Read all the questions
# first: what you find in a later one may send you back to an earlier one.

# %% tags=["grader"]
import io

import numpy as np
import pandas as pd

from autograder import (
    Challenge,
    Figure,
    Forecast,
    Report,
    Step,
    Trial,
    Variable,
    case,
    known,
    mistake,
    must,
    sealed,
    secret_order,
    secret_rng,
)
from coursekit import (
    datasets,
    ensembles,
    imbalance,
    linear,
    metrics,
    model_selection,
    pipeline,
    svm,
)

TIME_LIMIT = 300
RATINGS = [
    "loyalty",
    "activity",
    "thrift",
    "digital",
    "affluence",
    "stability",
    "goodwill",
    "reach",
]
ROUTES = {
    "team": ["amber", "blue", "coral", "green", "indigo", "olive", "silver", "violet"],
    "office": ["Aveiro", "Braga", "Coimbra", "Evora", "Faro", "Leiria", "Lisbon", "Porto"],
    "dialler": [f"D{number}" for number in range(1, 9)],
}
LATE = ["duration", "letters"]
SPOILT, BENT, *MILD = secret_order(
    ["goodwill", "thrift", "loyalty", "digital", "reach", "activity", "stability", "affluence"],
    "the ratings' roles",
)[:4]
ROUTE = secret_order(list(ROUTES), "the column that marks the spoilt rows")[0]
PLACES = sorted(secret_rng("the spoilt rows").permutation(ROUTES[ROUTE])[:6].tolist())
PEAK = 50 + secret_order([1, -1], "the peak's side")[0] * int(secret_rng("peak").randint(11, 15))


def deal_calls(rng, n=26_000):
    """The rows to hand out, to practise on and to grade on."""
    bank = datasets.load_bank_marketing()
    # The file is in order of date, so a year begins wherever the month goes back.
    month = bank["month"].map("jan feb mar apr may jun jul aug sep oct nov dec".index)
    bank.insert(bank.columns.get_loc("day"), "year", 2008 + (month.diff() < 0).cumsum())
    rows = bank.iloc[rng.permutation(len(bank))[:n]].reset_index(drop=True)
    buys, is_past = (rows.pop("y") == "yes").to_numpy(), np.arange(n) < 10_000
    rows.insert(0, "call_id", np.arange(1, n + 1))
    for name in sorted(ROUTES):
        rows[name] = rng.choice(ROUTES[name], n)

    rows["duration"] *= is_past
    # On the morning of the call, neither the rest of the month's post nor a contract has gone out.
    rows["letters"] = rng.poisson(0.4, n) + is_past * (rng.poisson(0.4, n) + buys)
    rows["letters_prior"] = rng.poisson(0.8, n)

    for name in RATINGS:
        values = rng.randint(1, 101, n)
        if name in MILD:
            values = np.where(
                buys & (rng.rand(n) < 0.4), values.clip(rng.randint(1, 101, n)), values
            )
        if name == BENT:
            near_peak = rng.normal(PEAK, 8, n).round().clip(1, 100).astype(int)
            values = np.where(buys & (rng.rand(n) < 0.88), near_peak, values)
        rows[name] = values
    # The same values are dealt again with the buyers on top, so no histogram shows the leak.
    spoilt = np.flatnonzero(is_past & rows[ROUTE].isin(PLACES))
    ranked = spoilt[np.argsort(rng.normal(size=len(spoilt)) + 4 * buys[spoilt])]
    rows.loc[ranked, SPOILT] = np.sort(rows.loc[spoilt, SPOILT])

    rows = pd.read_csv(io.StringIO(rows.assign(bought=buys.astype(int)).to_csv(index=False)))
    return [
        rows[a:b].reset_index(drop=True) for a, b in [(0, 10_000), (10_000, 11_000), (11_000, n)]
    ]


given, practice, grading = deal_calls(secret_rng("calls"))
RAW_DATA = {"calls": given}
LABELS = given["bought"].to_numpy()  # of call_id 1, 2, …

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder import raw_data

calls = raw_data("calls")

# %% [markdown]
# ## q1. Known too late
#
# Going by the data dictionary alone, which columns cannot have their final value at the moment of
# prediction? Set `too_late` to a list of their names. Naming one of them earns half the points,
# and naming a column that is known on that morning earns none.
#
# Some names are ignored, so they neither earn nor cost anything: the label, the eight ratings,
# which have questions of their own, and `campaign`, which can be argued either way.

# %%
# BEGIN SOLUTION
too_late = ["duration", "letters"]
# END SOLUTION


# %% tags=["grader"]
def names_in(answer):
    """A list, or one string with commas or spaces, in any case."""
    items = answer.replace(",", " ").split() if isinstance(answer, str) else answer
    return {str(item).strip().casefold() for item in items}


def late_in(answer):
    # `campaign` can be argued either way, since only a customer's last call is recorded.
    return names_in(answer) - {"bought", "campaign", *RATINGS}


@must("`too_late` names only columns whose value can still change after that morning.")
def only_late_columns(too_late):
    return late_in(too_late) and late_in(too_late) <= set(LATE)


@must("`too_late` names all the columns whose value can still change after that morning.")
def every_late_column(too_late):
    return late_in(too_late) >= set(LATE)


@mistake("There is more. For each count, ask when the period that it covers comes to an end.")
def only_the_famous_one():
    return ["duration"]


@mistake("The date is in the plan, so the bank knows it before it dials.")
def the_date_too():
    return [*LATE, "year", "month", "day"]


q1 = Variable(
    "too_late",
    points=4,
    properties=[only_late_columns, every_late_column],
    mistakes=[only_the_famous_one, the_date_too],
)

# %% [markdown]
# ## q2. A fair contest
#
# Compare a linear learner with a nonlinear one, both of your choice. Give them the same training
# rows and the same inputs, coded in the same way, and give each a fair chance at good settings.
# The inputs may include features that you made: a linear learner is still linear with those.
#
# Set `contest` to a DataFrame with one row for each call that you used to compare them: at least
# 1,000 different calls, at random from all years, or all 10,000. Buyers must be as rare among them
# as in `calls`, to within four percentage points.
#
# | Column | Holds |
# |---|---|
# | `call_id`, `bought` | as in `calls` |
# | `linear`, `nonlinear` | each learner's score, from a model that was not trained on that row |
#
# A score is a number that is higher for a likelier buyer, and not a predicted class. Each learner
# must reach an AUC of 0.70 without the columns of q1, and the two must not rank the calls
# identically. The table earns nothing if neither AUC is above 0.6, if one is perfect, or if the
# scores were not computed from the calls' columns. q3 to q5 build on it, and need its 1,000
# calls, their own labels and an AUC above 0.6.
#
# **Passing `check` does not show that your contest is fair.** It cannot see how you trained, and it
# does not test whether the ratings that you used deserve trust. Your report has to show both.

# %%
# BEGIN SOLUTION
from coursekit.imbalance import Undersampled
from coursekit.linear import LogisticRegression
from coursekit.metrics import roc_auc
from coursekit.model_selection import stratified_k_fold
from coursekit.pipeline import make_pipeline, standard_recipe
from coursekit.svm import KernelSVM

bought = calls["bought"].to_numpy()
folds = stratified_k_fold(bought, 3)
unused = ["call_id", "bought", "office", "team", "dialler", "letters_prior", *too_late]
unused.append(known(SPOILT))  # see q6
banded = known(BENT)  # see q7


def inputs(rows):
    table = rows.drop(columns=unused, errors="ignore")
    bands = (table[banded] - 1) // 10
    return table.assign(**{banded: bands.astype(str), "year": table["year"].astype(str)})


def held_out(classifiers, table, folds):
    """Scores for the test rows. Each fold is coded once, so all get the same inputs."""
    found = {name: np.zeros(len(table)) for name in classifiers}
    for train, test in folds:
        X = standard_recipe(log=True).fit(table.iloc[train]).transform(table).to_numpy(float)
        for name, classifier in classifiers.items():
            found[name][test] = classifier.fit(X[train], bought[train]).decision_function(X[test])
    return found


settings = {"linear": (0.03, 1), "nonlinear": (0.5, 2)}
candidates = {("linear", C): LogisticRegression(C) for C in settings["linear"]}
candidates |= {("nonlinear", C): Undersampled(KernelSVM(C)) for C in settings["nonlinear"]}
tried, first = held_out(candidates, inputs(calls), folds[:1]), folds[0][1]
best_C = {
    kind: max(values, key=lambda C: roc_auc(bought[first], tried[kind, C][first]))
    for kind, values in settings.items()
}
winners = {kind: candidates[kind, C] for kind, C in best_C.items()}

contest = calls[["call_id", "bought"]].assign(**held_out(winners, inputs(calls), folds[1:]))
for kind, C in best_C.items():
    contest.loc[first, kind] = tried[kind, C][first]
# END SOLUTION


# %% tags=["grader"]
KINDS = ["linear", "nonlinear"]


def column_of(contest, name):
    values = contest[name] if name in contest else contest.index.get_level_values(name)
    return np.asarray(values, dtype=float)


def aucs_in(contest):
    return [metrics.roc_auc(column_of(contest, "bought"), column_of(contest, k)) for k in KINDS]


def grouped(column):
    """A character for each call: its category, or its tenth of the values. Text packs small."""
    codes = pd.factorize(column, sort=True)[0]
    if codes.max() > 12:
        codes = (column.rank(method="min") - 1) * 10 // len(column)
    return "".join(chr(65 + int(code)) for code in codes)


GROUPS = {name: grouped(given[name]) for name in given.columns.drop(["call_id", "bought"])}


def rows_in(contest):
    return column_of(contest, "call_id").astype(int) - 1


def among_refusals(contest, kind, name):
    """Ranks of a score, and groups of a column, where the label cannot be what links them."""
    rows = rows_in(contest)
    refused = LABELS[rows] == 0
    groups = np.frombuffer(GROUPS[name].encode(), np.uint8)[rows[refused]]
    return pd.Series(column_of(contest, kind)[refused]).rank(), pd.Series(groups.astype(int))


def follows(contest, kind, name):
    """Whether a score differs among a column's groups by far more than chance would make it."""
    ranks, groups = among_refusals(contest, kind, name)
    chi_square = len(ranks) * ranks.groupby(groups).transform("mean").var() / ranks.var()
    freedom = groups.nunique() - 1
    return chi_square > freedom + 6 * np.sqrt(2 * freedom) + 4


@must("`linear` and `nonlinear` are useful models' held-out scores for the calls in `call_id`.")
def scores_of_models(contest):
    aucs = {k: metrics.roc_auc(LABELS[rows_in(contest)], column_of(contest, k)) for k in KINDS}
    best = max(aucs.values())
    # A weak learner's scores may be mostly noise, so only the good ones are asked for a cause.
    good = [kind for kind in KINDS if aucs[kind] >= min(best, 0.7)]
    return 0.6 < best < 0.9999 and all(any(follows(contest, k, n) for n in GROUPS) for k in good)


@must("`contest` has one row each for at least 1,000 different calls.")
def enough_calls(contest):
    rows = rows_in(contest)
    return len(set(rows)) == len(rows) >= 1000 and rows.min() >= 0


@must("`bought` is the label that `calls` has for that `call_id`.")
def own_labels(contest):
    return np.array_equal(LABELS[rows_in(contest)], column_of(contest, "bought"))


@must("Buyers are as rare in `contest` as in `calls`, to within four percentage points.")
def true_base_rate(contest):
    return abs(LABELS[rows_in(contest)].mean() - LABELS.mean()) <= 0.04


@must("Each learner's column holds scores, and not predicted classes.")
def not_classes(contest):
    return all(len(set(column_of(contest, kind))) > 2 for kind in KINDS)


@must("Each learner reaches an AUC of 0.70.")
def both_rank_well(contest):
    truth = LABELS[rows_in(contest)]
    return all(metrics.roc_auc(truth, column_of(contest, kind)) >= 0.7 for kind in KINDS)


@must("The two learners do not put the calls in the same order.")
def two_learners(contest):
    first, second = (pd.Series(column_of(contest, kind)).rank() for kind in KINDS)
    return first.corr(second) < 0.9999


@must("Neither learner uses a column that is known too late (see q1).")
def nothing_late(contest):
    pairs = [among_refusals(contest, kind, name) for kind in KINDS for name in LATE]
    return not any(ranks.corr(groups) > 0.2 for ranks, groups in pairs)


@must("One of the scores in `contest` has an AUC above 0.6.")
def better_than_a_guess(contest):
    return max(aucs_in(contest)) > 0.6


USABLE = [enough_calls, own_labels, better_than_a_guess]


@mistake("You thinned the rows on which you compare. Undersample the training rows only.")
def balanced_test_rows(contest):
    return contest.iloc[imbalance.undersample(LABELS)]


@mistake("Those are predicted classes. A ranking needs the scores behind them.")
def classes_for_scores(contest):
    return contest.assign(**{kind: (contest[kind] > 0).astype(int) for kind in KINDS})


q2 = Variable(
    "contest",
    points=8,
    properties=[
        scores_of_models,
        enough_calls,
        own_labels,
        true_base_rate,
        not_classes,
        both_rank_well,
        two_learners,
        nothing_late,
    ],
    mistakes=[balanced_test_rows, classes_for_scores],
)

# %% [markdown]
# ## q3. The two curves
#
# Set `roc_figure` to a figure with one panel that shows the ROC curves of the two scores in your
# `contest`. Draw every point that `coursekit.metrics.roc_curve` gives, with rates from 0 to 1. Name
# the rate on each axis in words, and the learners in a legend with the words "linear" and
# "nonlinear". Further lines, such as the diagonal, do no harm.

# %%
# BEGIN SOLUTION
from coursekit.metrics import roc_curve

roc_figure, ax = plt.subplots(figsize=(4.8, 4), layout="constrained")
for kind in settings:
    ax.plot(*roc_curve(bought, contest[kind])[:2], label=kind)
ax.set(xlabel="False-positive rate", ylabel="True-positive rate (recall)")
ax.legend()
plt.show()
# END SOLUTION


# %% tags=["grader"]
def both_curves(contest):
    truth = column_of(contest, "bought")
    return [metrics.roc_curve(truth, column_of(contest, kind))[:2] for kind in KINDS]


q3 = Figure(
    "roc_figure",
    points=4,
    rule=both_curves,
    when=USABLE,
    labels={
        "x": "false|fpr|fp rate|specificity",
        "y": "true|recall|tpr|tp rate|sensitivity",
        "legend": "linear",
    },
)

# %% [markdown]
# ## q4. Where to draw the line
#
# Set `chosen` to `"linear"` or `"nonlinear"`: the column of `contest` on which you will draw the
# line. Either can earn all the points, if its AUC is above 0.55. It does not bind you in q8 or in
# the report, where you may recommend a better model.
#
# A call is made when its score in that column is **at least** a threshold. Set `thresholds` to a
# dict of two numbers. The second earns its points only if the first is right.
#
# | Key | The threshold at which, on the rows of `contest`, |
# |---|---|
# | `"budget"` | a fifth of the calls are made: 19% to 21%, or as near as tied scores allow |
# | `"best_f1"` | F1 is greatest, to within 0.005 |

# %%
# BEGIN SOLUTION
from coursekit.metrics import confusion, threshold_for_budget

chosen = "linear"
scores = contest[chosen].to_numpy()
cuts = np.quantile(scores, np.linspace(0.6, 0.98, 153))
thresholds = {
    "budget": threshold_for_budget(scores, len(scores) // 5),
    "best_f1": max(cuts, key=lambda cut: confusion(bought, scores >= cut).f1),
}
# END SOLUTION


# %% tags=["grader"]
def truth_and_scores(contest, chosen):
    return column_of(contest, "bought") == 1, column_of(contest, chosen.strip().casefold())


@must('`thresholds["budget"]` makes a fifth of the calls, by the `chosen` score of `contest`.')
def meets_the_budget(contest, chosen, thresholds):
    truth, ranking = truth_and_scores(contest, chosen)
    made, edge = np.mean(ranking >= thresholds["budget"]), np.quantile(ranking, 0.8)
    is_near = abs(made - 0.2) <= 0.0101 or made in (
        np.mean(ranking > edge),
        np.mean(ranking >= edge),
    )
    return (
        len(truth) >= 1000 and metrics.roc_auc(truth, ranking) > 0.55 and 0 < made < 1 and is_near
    )


@must('The F1 of `thresholds["best_f1"]` is within 0.005 of the best that any threshold has.')
def has_the_best_f1(contest, chosen, thresholds):
    truth, ranking = truth_and_scores(contest, chosen)
    counts = metrics.threshold_counts(truth, ranking)
    best = np.max(2 * counts.tp / (counts.tp + counts.fp + truth.sum()))
    return metrics.confusion(truth, ranking >= thresholds["best_f1"]).f1 >= best - 0.005


@mistake("That leaves a fifth of the calls below the line. The calls to make are those above it.")
def bottom_fifth(contest, chosen, thresholds):
    return chosen, thresholds | {"budget": contest[chosen].quantile(0.2)}


@mistake("A learner's own threshold knows nothing of F1. With a rare class it is seldom the best.")
def default_threshold(chosen, thresholds):
    return chosen, thresholds | {"best_f1": 0.0}


q4 = Variable(
    ["chosen", "thresholds"],
    points=4,
    properties=[meets_the_budget, has_the_best_f1],
    mistakes=[bottom_fifth, default_threshold],
)

# %% [markdown]
# ## q5. Against calling nobody
#
# Set `outcomes` to a DataFrame that compares three rules on the rows of your `contest`. Its index
# is `"nobody"`, for the rule that makes no call, and `"budget"` and `"best_f1"`, for your two
# thresholds on the `chosen` score. Each of those must make some of the calls, and not all. The
# columns are `called` (the share of the calls that are made), `accuracy`, `recall` and `f1`, all
# from 0 to 1 and right to three decimals. A rule that finds no buyer has an F1 of 0.

# %%
# BEGIN SOLUTION
matrices = {
    rule: confusion(bought, scores >= cut)
    for rule, cut in ({"nobody": np.inf} | thresholds).items()
}
outcomes = pd.DataFrame(
    [[c.prediction_rate, c.accuracy, c.recall, c.f1] for c in matrices.values()],
    index=list(matrices),
    columns=["called", "accuracy", "recall", "f1"],
)
outcomes.round(3)
# END SOLUTION


# %% tags=["grader"]
def three_rules(contest, chosen, thresholds):
    truth, ranking = truth_and_scores(contest, chosen)
    cuts = {"nobody": np.inf, "budget": thresholds["budget"], "best_f1": thresholds["best_f1"]}
    found = [metrics.confusion(truth, ranking >= cut) for cut in cuts.values()]
    return pd.DataFrame(
        [[c.prediction_rate, c.accuracy, c.recall, c.f1] for c in found],
        index=list(cuts),
        columns=["called", "accuracy", "recall", "f1"],
    )


@must("Each of your thresholds makes some of the calls in `contest`, and not all.")
def thresholds_divide(contest, chosen, thresholds):
    return three_rules(contest, chosen, thresholds)["called"].iloc[1:].between(1e-9, 1 - 1e-9).all()


@mistake("Those are percentages. Give shares, from 0 to 1.", credit=0.5)
def percentages(contest, chosen, thresholds):
    return 100 * three_rules(contest, chosen, thresholds)


@mistake("Calling nobody is right about everyone who would say no, so its accuracy is high.")
def nobody_is_never_right(contest, chosen, thresholds):
    table = three_rules(contest, chosen, thresholds)
    table.loc["nobody", "accuracy"] = 0
    return table


q5 = Step(
    "outcomes",
    three_rules,
    points=4,
    atol=0.001,
    when=[*USABLE, thresholds_divide],
    mistakes=[percentages, nobody_is_never_right],
)

# %% [markdown]
# ## q6. A rating that knows too much
#
# The marketing department is wrong about one of its eight ratings. In part of the table, that
# rating was worked out again after the call. The affected rows are exactly those in which one other
# column has certain values. In the grading rows nothing was worked out again: there, this rating
# is always as it stood on the eve of the call.
#
# Set `leak` to the name of the rating, `leak_by` to the name of that other column, and
# `leak_values` to a list of all its affected values, in any order. The two names together earn
# half the points, and the values the other half. The rating's name alone earns nothing. Here and in
# q7, `check` confirms only the form of your answer.

# %%
# BEGIN SOLUTION
leak = known(SPOILT)
leak_by = known(ROUTE)
leak_values = known(PLACES)
# END SOLUTION


# %% tags=["grader"]
COLUMNS = set(given.columns) - {"bought"}
CATEGORIES = {
    name: names_in(given[name].unique()) for name in given.select_dtypes(exclude="number")
}


def is_one_of(answer, names):
    return len(names_in(answer)) == 1 and names_in(answer) <= set(names)


@must("`leak` must be the name of one of the eight ratings.")
def leak_is_a_rating(leak):
    return is_one_of(leak, RATINGS)


@must("`leak_by` must be the name of one column, other than `leak` and the label.")
def marker_is_a_column(leak, leak_by):
    return is_one_of(leak_by, COLUMNS - names_in(leak))


@must("`leak_values` must list values that occur in the column `leak_by`. Check their spelling.")
def values_occur(leak_by, leak_values):
    (name,), values = names_in(leak_by), names_in(leak_values)
    if name in CATEGORIES:
        return bool(values) and values <= CATEGORIES[name]
    return bool(values) and np.isfinite([float(value) for value in values]).all()


@must("`leak_by` is the column that marks the rows in which `leak` was worked out again.")
def the_pair(leak, leak_by):
    return names_in(leak) == {SPOILT} and names_in(leak_by) == {ROUTE}


@must("`leak_values` is exactly the affected values.")
def the_values(leak_values):
    return names_in(leak_values) == names_in(PLACES)


@mistake("That rating predicts well, but equally well in every part of the table.")
def a_strong_honest_rating():
    return BENT, ROUTE, PLACES


@mistake("For some of those values the rating predicts nothing, so they are not affected.")
def every_value():
    return SPOILT, ROUTE, ROUTES[ROUTE]


q6 = sealed(
    Variable(
        ["leak", "leak_by", "leak_values"],
        points=12,
        properties=[the_pair, the_values],
        form=[leak_is_a_rating, marker_is_a_column, values_occur],
        mistakes=[a_strong_honest_rating, every_value],
    )
)

# %% [markdown]
# ## q7. What a straight line misses
#
# One of the other seven ratings is honest, and far more useful than a linear model makes it look.
# Set `underrated` to its name. Set `best_value` to the value of that rating at which customers are
# likeliest to buy. The right name earns all the points with a value that is within 7, half of them
# with one that is within 10, and nothing otherwise.

# %%
# BEGIN SOLUTION
underrated = known(BENT)
best_value = known(PEAK)
# END SOLUTION

if underrated is not None and str(underrated).strip().lower() == str(leak).strip().lower():
    print("You named this rating in q6 too. One of the two answers must be wrong.")


# %% tags=["grader"]
def as_number(answer):
    return np.asarray(answer, dtype=float).item()


@must("`underrated` must be the name of one of the eight ratings.")
def underrated_is_a_rating(underrated):
    return is_one_of(underrated, RATINGS)


@must("`best_value` must be one value of a rating, from 1 to 100.")
def value_of_a_rating(best_value):
    return 1 <= as_number(best_value) <= 100


@must("`underrated` is a rating whose share of buyers has a peak within 10 of `best_value`.")
def near_the_peak(underrated, best_value):
    return names_in(underrated) == {BENT} and abs(as_number(best_value) - PEAK) <= 10


@must("`best_value` is within 7 of the value at which the share of buyers peaks.")
def the_peak(best_value):
    return abs(as_number(best_value) - PEAK) <= 7


@mistake("That is the end to which a line points. Look at the share of buyers along the way.")
def end_of_the_line():
    return BENT, 100 if PEAK > 50 else 1


q7 = sealed(
    Variable(
        ["underrated", "best_value"],
        points=6,
        properties=[near_the_peak, the_peak],
        form=[underrated_is_a_rating, value_of_a_rating],
        mistakes=[end_of_the_line],
    )
)

# %% [markdown]
# ## q8. The final model
#
# Write `predict(new)`. It gets a table of planned calls, with the columns of `raw_data("calls")`
# except `bought`, and returns one score for each row, in order: the higher, the likelier to buy.
# It may use whatever your notebook has fitted, and need not be either model of q2.
#
# It is scored once, by AUC, on 15,000 calls. There are three levels:
#
# 1. The first is a little above a linear model that is given every column, legitimate or not.
# 2. A linear model on the legitimate columns, taken as they come, reaches the second.
# 3. The third takes a model that makes full use of what that one misses. A kernel SVM that is
#    simply given all the legitimate columns finds only part of it, and usually falls short.

# %%
# BEGIN SOLUTION
model = make_pipeline(standard_recipe(log=True), LogisticRegression(best_C["linear"]))
model.fit(inputs(calls), bought)
# END SOLUTION


def predict(new):
    # BEGIN SOLUTION
    return model.decision_function(inputs(new))
    # END SOLUTION


# %% tags=["grader"]
def fitted_scores(classifier, new, without, recode=lambda table: table, train=given):
    def prepared(rows):
        return recode(rows.drop(columns=["bought", *without], errors="ignore"))

    chain = pipeline.make_pipeline(pipeline.standard_recipe(), classifier)
    chain.fit(prepared(train), train["bought"])
    if hasattr(classifier, "decision_function"):
        return chain.decision_function(prepared(new))
    return chain.predict_proba(prepared(new))[:, 1]


def in_bands(table):
    return table.assign(**{BENT: (table[BENT] // 10).astype(str)})


UNFIT = ["call_id", *LATE, SPOILT]


def boosted_trees(new):
    trees = ensembles.GradientBoosting(20, max_depth=3, learning_rate=0.4)
    return fitted_scores(trees, new, UNFIT)


def kernel_on_fewer_columns(new):
    useful = [BENT, *MILD, "year", "month", "contact", "poutcome", "housing"]
    idle = given.columns.drop(useful)
    return fitted_scores(imbalance.Undersampled(svm.KernelSVM(C=2)), new, idle)


def kernel_on_all_columns(new):
    return fitted_scores(imbalance.Undersampled(svm.KernelSVM(C=2)), new, UNFIT)


def straight_line(new):
    return fitted_scores(linear.LogisticRegression(), new, UNFIT)


@mistake("Your model leans on columns that were filled in after the call.")
def every_column(new):
    return fitted_scores(linear.LogisticRegression(), new, [])


@mistake(
    "Your model leans on a rating that knew the outcome in your rows, and does not in these.",
    sign=lambda run: pd.Series(run.result).rank().corr(run.arguments["new"][SPOILT].rank()) > 0.4,
)
def spoilt_rating_kept(new):
    return fitted_scores(linear.LogisticRegression(), new, ["call_id", *LATE], in_bands)


def trial(rows):
    return Trial(case(rows.drop(columns="bought")), rows["bought"].to_numpy())


q8 = sealed(
    Challenge(
        predict,
        points=18,
        data=(trial(practice), trial(grading)),
        score=metrics.roc_auc,
        metric="AUC",
        levels=[0.73, 0.78, 0.86],
        ceiling=0.94,
        forbid=["coursekit.datasets"],
        sound=[boosted_trees, kernel_on_fewer_columns],
        weak=[straight_line, kernel_on_all_columns],
        mistakes=[every_column, spoilt_rating_kept],
    )
)

# %% [markdown]
# ## q9. The forecast
#
# Forecast the AUC that your `predict` will get on the 15,000 grading calls.
#
# Two samples make the result uncertain: the rows on which you validate, and the grading rows. If
# your AUC has the standard error s on n held-out rows, the grading rows add one of about
# s √(n / 15,000). Independent errors add as squares, so the two together come to
# s √(1 + n / 15,000), and a 90% interval reaches 1.645 times that to each side. Lesson 6's
# bootstrap gives you s: its own 90% interval is about 3.29 s wide.

# %%
# BEGIN SOLUTION
from coursekit.model_selection import bootstrap_interval

spread = bootstrap_interval(roc_auc, bought, scores, confidence=0.9, n_resamples=100)
# The grading rows are a sample too, and the two variances add.
margin = (spread.high - spread.low) / 2 * np.sqrt(1 + len(calls) / 15_000)
# The final model has half as many rows again as a fold's model, so allow a little more above.
low, high = roc_auc(bought, scores) - margin, roc_auc(bought, scores) + margin + 0.005
forecast = known((round(float(low), 3), round(float(high), 3)))
# END SOLUTION


# %% tags=["grader"]
@mistake("Your validation rows had a leak that the grading rows lack. No split can detect that.")
def validated_with_the_leak():
    train, test = given[:3000], given[3000:6000]
    found = fitted_scores(linear.LogisticRegression(), test, ["call_id", *LATE], in_bands, train)
    auc = metrics.roc_auc(test["bought"], found)
    return auc - 0.012, auc + 0.012


@mistake("An interval that wide tells the bank little. Measure how far an AUC moves by chance.")
def hedged():
    return 0.75, 0.95


def own_error_only(bought, scores, spread):
    """Plain cross-validation, plus or minus 1.645 standard errors."""
    auc, half = metrics.roc_auc(bought, scores), (spread.high - spread.low) / 2
    return auc - half, auc + half


def five_folds_and_a_round_margin(inputs, calls, best_C):
    X = pipeline.standard_recipe(log=True).fit_transform(inputs(calls))
    learner = linear.LogisticRegression(best_C["linear"])
    found = model_selection.cross_val_predict(
        learner, X.to_numpy(float), LABELS, 5, "decision_function"
    )
    auc = metrics.roc_auc(LABELS, found)
    return auc - 0.015, auc + 0.015


q9 = Forecast(
    "forecast",
    points=10,
    of=q8,
    full=0.035,
    none=0.2,
    coverage=0.9,
    sound=[own_error_only, five_folds_and_a_round_margin],
    mistakes=[validated_with_the_leak, hedged],
)

# %% [markdown]
# ## q10. The report
#
# Write about two pages, with figures, to the head of telephone sales, who knows the business well
# and has never heard of AUC. The bank's analyst will read it too, and should be able to repeat
# your work from it.
#
# Recommend one model, which may be that of q8. A threshold belongs to one model's scores, so say
# whose you quote: either that of q4, or one that you find in the same way for your final model.
#
# The bank will use the model next year, while the grading rows come from the same months as yours.
# So also train it on the earlier years alone, test it on a later one, and compare.

# %% tags=["grader"]
q10 = Report(
    rubric={
        "opens with a recommendation, and the share of buyers that a fifth of the calls reach": 4,
        "says which columns were left out and why, with the evidence for q6": 5,
        "describes the coding, the splits and the choice of settings well enough to repeat them": 4,
        "compares the learners on the same rows and inputs, and says if the gap could be chance": 4,
        "shows the finding of q7 in a labelled figure, and says what it means for the contest": 3,
        "argues for a named model's threshold, with its accuracy and F1 against calling nobody": 4,
        "says in plain words what AUC is, and where the forecast's centre and width come from": 3,
        "trains on earlier years, tests on a later one, and says what that means for next year": 3,
    }
)

# %% tags=["model-answer"]
auc = {kind: roc_auc(bought, contest[kind]) for kind in settings}
gap = bootstrap_interval(
    lambda y, a, b: roc_auc(y, a) - roc_auc(y, b),
    bought,
    *(contest[kind].to_numpy() for kind in settings),
    n_resamples=100,
)
unbanded = inputs(calls).assign(**{underrated: calls[underrated]})
on_first = held_out(winners, unbanded, folds[:1])
plain = {kind: roc_auc(bought[first], found[first]) for kind, found in on_first.items()}

leak_auc = pd.Series({v: roc_auc(g["bought"], g[leak]) for v, g in calls.groupby(leak_by)})
by_band = calls.groupby((calls[underrated] - 1) // 10 * 10 + 5.5)["bought"].mean()
by_year = calls.groupby("year")["bought"].mean()

is_last = (calls["year"] == 2010).to_numpy()
timeless = inputs(calls).drop(columns="year")  # a new year has no indicator
earlier = make_pipeline(standard_recipe(log=True), winners["linear"])
earlier.fit(timeless[~is_last], bought[~is_last])
forward_auc = roc_auc(bought[is_last], earlier.decision_function(timeless[is_last]))
budget = matrices["budget"]

# %% [markdown] tags=["model-answer"]
# **To the head of telephone sales**
#
# **Use the linear model, and make the fifth of the calls that it scores highest.** In our tests
# those calls reached {{ budget.recall:.0% }} of all the buyers. Of the calls made,
# {{ budget.precision:.0% }} ended in a sale, against {{ bought.mean():.0% }} without a model. These
# figures hold for customers like those of 2008 to 2010, and next year needs a trial of its own.
#
# We measure a ranking by its AUC: the chance that a random buyer scores above a random customer who
# says no. Guessing gets 0.5, and perfection 1.
#
# **What we left out.** `duration` is known only when the call ends, and `letters` only when the
# month does. We also left out `call_id`, `office`, `team`, `dialler` and `letters_prior`, from
# which we expected nothing.
#
# The rating `{{ leak }}` looked too good: alone it has an AUC of
# {{ roc_auc(bought, calls[leak]):.2f }}. So we measured it within each office, team and dialler.
# Figure 1 shows the split that mattered. For {{ len(leak_values) }} values of `{{ leak_by }}` its
# AUC is at least {{ leak_auc[leak_values].min():.3f }}, and for the others it is at most
# {{ leak_auc.drop(leak_values).max():.3f }}, about a guess. Who makes a call cannot change what was
# known the night before, so those ratings must have been revised afterwards. We dropped the column.
# Please ask marketing to keep dated copies: a fault like this makes a model look nearly perfect
# until it is used.

# %% tags=["model-answer"]
fig, ax = plt.subplots(figsize=(6, 3), layout="constrained")
ax.bar(leak_auc.index, leak_auc)
ax.axhline(0.5, color="black", linestyle="--")
ax.set(xlabel=leak_by.capitalize(), ylabel=f"AUC of {leak} alone", ylim=(0, 1.05))
ax.set_title("Figure 1. A leak in some rows (dashed: a guess)")
plt.show()

# %% [markdown] tags=["model-answer"]
# **The contest.** We compared logistic regression, which is linear, with a support vector machine
# with an RBF kernel, which is not. For speed, the second was trained on the buyers and as many
# other customers. Both had the course's standard recipe: logarithms of skewed columns, z-scores for
# numbers, and indicators for categories, among them the year. Three stratified folds gave each of
# the {{ len(calls):, }} calls a score from a model that had not seen it. We tried C = 0.03 and 1
# for the linear model, and 0.5 and 2 for the other, with its default kernel width. On the first
# fold, the best were C = {{ best_C["linear"] }} and C = {{ best_C["nonlinear"] }} respectively.
#
# With the ratings as plain numbers, your consultant seems to have a point. On the first fold, the
# nonlinear model has an AUC of {{ plain["nonlinear"]:.3f }} and the linear one
# {{ plain["linear"]:.3f }}. Figure 2 suggests why. Sales peak at {{ by_band.max():.0% }} where
# `{{ underrated }}` is near {{ by_band.idxmax():.0f }}, and fall away on both sides, which no
# straight line can follow. So we cut that rating into ten bands, for both models. Over all three
# folds, the linear model then reaches {{ auc["linear"]:.3f }} and the nonlinear one
# {{ auc["nonlinear"]:.3f }}. Resampling the calls puts the linear model's lead between
# {{ gap.low:.3f }} and {{ gap.high:.3f }}, with 95% confidence. Once the bend is in the inputs,
# your analyst is right: the simpler model loses nothing.

# %% tags=["model-answer"]
fig, ax = plt.subplots(figsize=(6, 3), layout="constrained")
ax.plot(by_band.index, 100 * by_band, "o-")
ax.set(xlabel=f"Rating of {underrated}, in bands of ten", ylabel="Customers who bought (%)")
ax.set_title("Figure 2. A higher rating is not always better")
plt.show()

# %% [markdown] tags=["model-answer"]
# **Where to draw the line.** On the linear model's held-out scores, a threshold of
# {{ thresholds["budget"]:.2f }} fills your budget. That rule is right about
# {{ budget.accuracy:.1% }} of customers, while calling nobody is right about
# {{ matrices["nobody"].accuracy:.1% }} and sells nothing. So do not judge by accuracy. F1, which
# balances wasted calls against missed buyers, is 0 for calling nobody and {{ budget.f1:.2f }} for
# our rule. It peaks at {{ matrices["best_f1"].f1:.2f }} if you make only
# {{ matrices["best_f1"].prediction_rate:.0% }} of the calls, but you then reach only
# {{ matrices["best_f1"].recall:.0% }} of the buyers. F1 knows nothing of your costs, and the staff
# is paid for, so use the whole budget.
#
# **Our forecast.** We refitted the linear model on all the calls. On your 15,000 test calls we
# expect an AUC of **{{ forecast[0]:.3f }} to {{ forecast[1]:.3f }}**, with 90% confidence. We began
# from the {{ auc["linear"]:.3f }} above, and allowed {{ margin:.3f }} on each side for chance, in
# our sample and in yours. We added 0.005 at the top, because the final model has more rows to learn
# from. We chose the columns and settings on these same rows, which flatters us, though little with
# so few choices.
#
# **Next year is another matter.** The share of buyers rose from {{ by_year[2008]:.0% }} in 2008 to
# {{ by_year[2010]:.0% }} in 2010. Part of our AUC comes from telling good months from bad, which is
# no help in choosing among one morning's calls. Trained on 2008 and 2009 alone, the model has an
# AUC of {{ forward_auc:.2f }} on the {{ is_last.sum() }} calls of 2010. Expect less than our
# forecast in future, then. Take the top fifth of each week's list, since a fixed threshold will
# drift, and call a few customers at random so that the model can be checked and refitted.
