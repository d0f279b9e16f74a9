# %% [markdown]
# # Project 6: The applicants we never saw again
#
# In this teaching scenario, a credit union offers a card that is meant for people who earn over
# 50,000 dollars a year. It verifies an income only after it has approved the application. Its head
# of lending writes:
#
# > "About half of those we approved turned out to be high earners, and I am told that this shows
# > how good our applicants are. I doubt it. I want a model that gives *any* applicant an honest
# > chance of being a high earner, and I want to know beforehand how good it will be. A broker is
# > also offering us three mailing lists, and I need to know what share of each earns enough.
# > Last, and I am embarrassed to ask: the firm that wrote our screening software has closed, and
# > nobody here knows what it does. Can you tell from the records?"
#
# This project follows lesson 10, and uses lessons 6 and 8. It is about a week's work for two, and
# can be done alone. A pair hands in one notebook, with either id. It must run from top to bottom,
# and no cell may take over five minutes.

# %% [markdown]
# ## The data
#
# `applicants` has last year's 20,000 applications. Each took one of three routes.
#
# - **The trial.** 1,000 applicants were drawn by lot before anyone read their forms. All of them
#   were approved.
# - **The fast track.** Of the rest, those who passed the software's screen went this way. Cards
#   were rationed, so a fixed share of them, drawn by lot, was approved.
# - **An interview.** Everybody else saw a loan officer, who approved whom they thought fit and kept
#   no notes.
#
# The records mark the trial, but do not tell the other two routes apart. `prospects` has 2,000
# people from each of the broker's lists. The lists hold other mixes of people, but a prospect is
# as likely to earn well as an applicant with the same form.
#
# | Column | Meaning |
# |---|---|
# | `age` | in years |
# | `education_num` | schooling, from 1 to 16: 9 is high school, and 13 a bachelor's degree |
# | `marital_status` | seven kinds; `Married-civ-spouse` is living with a civilian spouse |
# | `workclass`, `occupation` | the kind of employer, and of work; blank if not given |
# | `hours_per_week` | usual hours of work |
# | `capital_gain`, `capital_loss` | dollars in the last year; a gain of 99999 means that or more |
# | `years_at_address` | whole years at the present address |
# | `years_in_job` | whole years in the present or last job |
# | `accounts` | accounts held with any bank or lender |
# | `statements` | monthly bank statements on file, up to 24 |
# | `trial` | applicants only: 1 if drawn for the trial, else 0 |
# | `approved` | applicants only: 1 if approved by any route, else 0 |
# | `income` | applicants only: `>50K` (a **high earner**) or `<=50K`; blank unless approved |
# | `list` | prospects only: `A`, `B` or `C` |
#
# The twelve columns from `age` to `statements` are the **form**. Only they are known when a
# prediction is wanted.
#
# The people come from the 1994 US census, by way of the Adult data set (Becker and Kohavi 1996,
# UCI, CC BY 4.0). The credit union is invented, and the data has been altered for teaching: things
# were changed, added and left out. A real lender may not be free to use age or marital status. You
# must not use the course's bundled copy, in `coursekit.datasets`, anywhere in this project.

# %% tags=["grader"]
import io

import numpy as np
import pandas as pd

from autograder import (
    Challenge,
    Figure,
    Forecast,
    Report,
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
from coursekit.datasets import load_adult

TIME_LIMIT = 300


def census(rng):
    """Everybody, shuffled, with four invented columns that say nothing new about income."""
    kept = ["age", "education_num", "marital_status", "workclass", "occupation", "hours_per_week"]
    people = load_adult()[[*kept, "capital_gain", "capital_loss", "income"]]
    people = people.iloc[rng.permutation(len(people))].reset_index(drop=True)
    n, adult_years = len(people), people["age"] - 16
    people.insert(
        8, "years_at_address", np.minimum(rng.binomial(24, rng.beta(1.3, 2.4, n)), adult_years)
    )
    people.insert(
        9, "years_in_job", np.minimum(rng.binomial(20, rng.beta(1.2, 2.4, n)), adult_years)
    )
    people.insert(10, "accounts", rng.binomial(16, rng.beta(2, 4, n)))
    people.insert(11, "statements", rng.binomial(24, rng.beta(1.5, 2, n)))
    return people


def draw_screen(people, rng):
    """A minimum for each of two columns, which between them pass nearly a fifth of the people."""
    cuts = {"hours_per_week": [40], "age": range(34, 45), "education_num": [9, 10, 11]}
    first = secret_order(list(cuts), "the screen's first column")[0]
    added = ["years_at_address", "years_in_job", "accounts", "statements"]
    second = secret_order(added, "the screen's second column")[0]
    cut = int(rng.choice(cuts[first]))
    shares = [np.mean((people[first] >= cut) & (people[second] >= least)) for least in range(25)]
    return {first: cut, second: int(np.argmin(np.abs(np.array(shares) - 0.18)))}


def meets(rows, minimums):
    return np.all([rows[name] >= least for name, least in minimums.items()], axis=0)


def decide(people, minimums, rng):
    """The officers can tell high earners from others with the same form, so labels are MNAR."""
    rationed = secret_order([0.95, 0.9, 0.85, 0.8, 0.75, 0.7], "the fast track's share")[0]
    interview = np.where(people["income"] == ">50K", rng.uniform(0.5, 0.56), 0.035)
    in_trial = rng.permutation(len(people)) < 1000
    chance = np.where(in_trial, 1, np.where(meets(people, minimums), rationed, interview))
    is_approved = rng.random_sample(len(people)) < chance
    records = people.drop(columns="income")
    records["trial"], records["approved"] = in_trial.astype(int), is_approved.astype(int)
    return records.assign(income=people["income"].where(is_approved))


def draw_lists(pool, rng):
    """Each list leans towards or away from well-placed people, by their form alone."""
    lists = []
    for name, lean in zip("ABC", secret_order([0.36, -0.6, 0.8, -0.08], "the lists' leanings")):
        standing = (pool["education_num"] - 10) / 2.5 + (pool["age"].clip(upper=50) - 37) / 15
        standing += (pool["hours_per_week"].clip(20, 60) - 40) / 20
        standing += 1.5 * (pool["marital_status"] == "Married-civ-spouse")
        keys = (lean + rng.uniform(-0.04, 0.04)) * standing + rng.gumbel(size=len(pool))
        chosen = keys.nlargest(2000).index.sort_values()
        lists.append(pool.loc[chosen].assign(list=name))
        pool = pool.drop(chosen)
    return pd.concat(lists)


def as_read(rows):
    return pd.read_csv(io.StringIO(rows.to_csv(index=False)))


dice = secret_rng("the credit union")
everybody = census(dice)
true_screen = draw_screen(everybody[:20_000], dice)
records = as_read(decide(everybody[:20_000], true_screen, dice))
practice_rows, grading_rows = everybody[20_000:20_500], everybody[20_500:32_500]
listed = draw_lists(everybody[32_500:], dice)
RAW_DATA = {"applicants": records, "prospects": listed.drop(columns="income")}

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder import raw_data

applicants = raw_data("applicants")
prospects = raw_data("prospects")

# %% [markdown]
# ## q1. What the records show
#
# Set three answers about the share of high earners. Here and below, a share is a number from 0
# to 1. Give these to within 0.001.
#
# - `approved_share`: their share among all the applicants who were approved.
# - `trial_share`: their share in the trial.
# - `bounds`: the least and the greatest that their share among all 20,000 applicants can be,
#   with no assumption about the missing incomes, as `(low, high)`.

# %%
# BEGIN SOLUTION
from coursekit import selection_bias as sb

form = list(prospects.columns.drop("list"))
high = applicants["income"].map({">50K": 1.0, "<=50K": 0.0}).to_numpy()
seen, in_trial = (applicants[name].to_numpy() == 1 for name in ["approved", "trial"])

approved_share, trial_share = high[seen].mean(), high[in_trial].mean()
bounds = sb.mean_bounds(high)
# END SOLUTION

# %% tags=["grader"]
# Open milestones read these, so they hold only what is handed out.
was_approved = records["approved"].to_numpy() == 1
was_high = (records["income"] == ">50K").to_numpy()


def is_near(answer, share):
    try:
        return abs(float(np.squeeze(answer)) - share) <= 0.001
    except (TypeError, ValueError):  # one answer's form must not cost the others
        return False


in_the_trial = records["trial"].to_numpy() == 1
SHARES = was_high[was_approved].mean(), was_high[in_the_trial].mean()
ENDS = was_high.mean(), np.mean(was_high | ~was_approved)


@must("At least one of `approved_share` and `trial_share` is right, as a number from 0 to 1.")
def one_share(approved_share, trial_share):
    return is_near(approved_share, SHARES[0]) or is_near(trial_share, SHARES[1])


@must("`approved_share` is the share of high earners among all the approved, the trial included.")
def among_the_approved(approved_share):
    return is_near(approved_share, SHARES[0])


@must("`trial_share` is the share of high earners among the 1,000 rows of the trial.")
def among_the_trial(trial_share):
    return is_near(trial_share, SHARES[1])


@must("`bounds` starts at the share of all 20,000 if every blank hides a low income.")
def lowest(bounds):
    low, _ = bounds
    return is_near(low, ENDS[0])


@must("`bounds` ends at the share of all 20,000 if every blank hides a high income.")
def highest(bounds):
    _, most = bounds
    return is_near(most, ENDS[1])


@mistake("A blank income is unknown. In `approved_share` you counted it as a low one.")
def blanks_as_low():
    return was_high.mean(), trial_share, bounds


@mistake("Those bounds are a confidence interval, which assumes a fair sample.")
def sampling_error():
    margin = 1.96 * np.sqrt(trial_share * (1 - trial_share) / 1000)
    return approved_share, trial_share, (trial_share - margin, trial_share + margin)


q1 = Variable(
    ["approved_share", "trial_share", "bounds"],
    points=3,
    atol=0.001,
    properties=[one_share, among_the_approved, among_the_trial, lowest, highest],
    mistakes=[blanks_as_low, sampling_error],
)

# %% [markdown]
# ## q2. If the labels were missing at random
#
# Set `propensity` to each applicant's chance of being approved, from a model of your choice. Give
# 20,000 numbers, in the order in which `raw_data` gives the rows. The model may read only the form:
# not `income`, whose blanks give the decision away. You may fit it to all the rows, and need not
# hold any out.
#
# - The mean squared error against `approved` must be 0.2 to 0.97 times that of the best constant.
#   No model of the form honestly gets below that range.
# - The mean propensity must be within 0.02 of the share approved.
# - In each quarter of the applicants, taken in order of propensity, it must be within 0.1 of that
#   quarter's share.
#
# Set `mar_share`, to within 0.005, to the share of high earners among all applicants that your
# propensities imply if the labels are missing at random. Use every approved applicant, and no
# ceiling on the weights. Your report should say whether you believe it.

# %%
# BEGIN SOLUTION
from coursekit.pipeline import standard_recipe

recipe = standard_recipe(min_count=200, drop_most_common=True).fit(applicants[form])
X, X_lists = (recipe.transform(table[form]).to_numpy() for table in (applicants, prospects))

propensity = sb.estimate_propensity(X, seen)
mar_share = sb.weighted_mean(high[seen], sb.importance_weights(propensity[seen]))
# END SOLUTION


# %% tags=["grader"]
@must(
    "The squared error of your 20,000 chances is 0.2 to 0.97 times a constant's. If it is less, "
    "the model has read `income` or memorised the rows. If it is more, check the rows' order."
)
def informative(propensity):
    p = np.asarray(propensity, float).reshape(len(was_approved))
    error = np.mean((p - was_approved) ** 2) / was_approved.var()
    return p.min() >= 0 and p.max() <= 1 and 0.2 < error < 0.97


@must("The mean of `propensity` is within 0.02 of the share approved.")
def right_on_average(propensity):
    return abs(np.asarray(propensity, float).mean() - was_approved.mean()) <= 0.02


@must("In each quarter of the applicants, the mean propensity is within 0.1 of the share approved.")
def calibrated(propensity):
    p = np.asarray(propensity, float).ravel()
    quarters = np.array_split((p - was_approved)[np.argsort(p, kind="stable")], 4)
    return max(abs(quarter.mean()) for quarter in quarters) <= 0.1


@must("`mar_share` counts each approved applicant with the weight that your `propensity` gives.")
def weighted(propensity, mar_share):
    w = 1 / np.asarray(propensity, float).ravel()[was_approved]
    estimates = w @ was_high[was_approved] / np.array([w.sum(), len(was_approved)])
    return np.abs(estimates - mar_share).min() <= 0.005


@mistake("You weighted by the propensity. Those who are seldom approved must count for more.")
def weighted_by_propensity():
    return propensity, np.average(high[seen], weights=propensity[seen])


@mistake("Those are the chances of being turned down.")
def other_class():
    return 1 - propensity, np.average(high[seen], weights=1 / (1 - propensity[seen]))


q2 = Variable(
    ["propensity", "mar_share"],
    points=6,
    properties=[informative, right_on_average, calibrated, weighted],
    mistakes=[weighted_by_propensity, other_class],
)

# %% [markdown]
# ## q3. Applicants who look like the lists
#
# Set `list_weights` to a DataFrame with the columns `A`, `B` and `C`, and a row for each of the
# 20,000 applicants, in the order of q2. Each column holds weights, of any scale and none negative,
# under which the applicants resemble that list.
#
# Resemblance is judged on `age`, `education_num`, `hours_per_week` and whether `marital_status` is
# `Married-civ-spouse`: each weighted mean may differ from the list's by at most a tenth of the
# applicants' standard deviation. Each column must keep an effective sample size of at least 1,000.
# Two lists earn half of the points.

# %%
# BEGIN SOLUTION
list_weights = pd.DataFrame(index=applicants.index)
for name in "ABC":
    stacked = np.vstack([X, X_lists[prospects["list"] == name]])
    is_applicant = np.arange(len(stacked)) < len(X)
    chance = sb.estimate_propensity(stacked, is_applicant)
    list_weights[name] = sb.shift_weights(chance[is_applicant], ceiling=2)
# END SOLUTION


# %% tags=["grader"]
def profile(rows):
    married = rows["marital_status"] == "Married-civ-spouse"
    return np.column_stack([rows[["age", "education_num", "hours_per_week"]], married])


profiles = profile(records)
list_means = {name: profile(rows).mean(axis=0) for name, rows in listed.groupby("list")}


def resemblance(list_weights):
    """What is wrong with each list's weights, in words, since the card shows it."""

    def verdict(name):
        if name not in list_weights:
            return "there is no such column"
        w = np.asarray(list_weights[name], float)
        if w.shape != (len(profiles),):
            return "needs 20,000 weights"
        if not (np.isfinite(w).all() and w.min() >= 0 and w.any()):
            return "the weights must be finite, none negative and not all 0"
        w = w / w.sum()
        gaps = (w @ profiles - list_means[name]) / profiles.std(axis=0)
        worst = np.abs(gaps).argmax()
        if abs(gaps[worst]) > 0.1:
            what = ["age", "education_num", "hours_per_week", "being married"][worst]
            return f"the mean of {what} is off by {gaps[worst]:+.3f} standard deviations"
        size = 1 / (w @ w)
        return "matches" if size >= 1000 else f"the effective sample size is only {int(size)}"

    return "; ".join(f"{name}: {verdict(name)}" for name in "ABC")


@must("At least two columns of `list_weights` match their lists.")
def two_lists(list_weights):
    return list_weights.count("matches") >= 2


@must("All three columns match their lists.")
def every_list(list_weights):
    return list_weights.count("matches") == 3


@mistake("Weights of 1/p lead to the applicants and the list together. You want the list alone.")
def towards_both():
    return list_weights + 1


@mistake("The weights are upside down: they favour the applicants who are least like the list.")
def upside_down():
    return 1 / list_weights


q3 = Variable(
    "list_weights",
    points=6,
    probe=resemblance,
    properties=[two_lists, every_list],
    mistakes=[towards_both, upside_down],
)

# %% [markdown]
# ## q4. More labels, or better ones?
#
# The trial was costly, and the head of lending wonders whether ordinary approvals would have
# taught as much. Choose one learner, with no weights or corrections. Fit it to samples of several
# sizes, and measure its log loss (natural logarithm) on trial rows that it was not fitted to. Keep
# a record of the experiment:
#
# - `curve_inputs`: what the learner gets, with a row for each of the 20,000 applicants;
# - `curve_learner`: a model with `fit` and `predict_proba`, which may be a pipeline;
# - `runs`: a list with an entry `(train, test, loss)` for each fit. The first two are row numbers
#   in the order of q2. Each `train` comes from one of the two sources below, and each `test` has at
#   least 100 rows.
#
# Then set `curve` to a DataFrame of the mean losses in `runs`, to three decimals or more:
#
# | Column | Holds |
# |---|---|
# | `size` | the number of training rows |
# | `ordinary` | the loss when they are drawn from the applicants approved outside the trial |
# | `trial` | the loss when they are drawn from the trial; NaN where it has too few rows |
#
# Use five or more sizes, from 100 or fewer to 3,000 or more. Give a `trial` loss at three or more
# of them, of which the largest is from 500 to 900 rows. Average over enough runs for the trend to
# show: `trial` must end lower than it starts. `check` repeats a few of your runs, and must get
# their losses to within 0.005, so a learner that draws random numbers needs a fixed seed.

# %%
# BEGIN SOLUTION
from coursekit.linear import LogisticRegression
from coursekit.metrics import log_loss
from coursekit.model_selection import k_fold

curve_inputs, curve_learner = X, LogisticRegression()


def run(train, test):
    chances = curve_learner.fit(X[train], high[train]).predict_proba(X[test])[:, 1]
    return train, test, log_loss(high[test], chances)


def mean_losses(runs):
    found = [(len(a), "trial" if in_trial[a[0]] else "ordinary", loss) for a, _, loss in runs]
    table = pd.DataFrame(found, columns=["size", "source", "loss"])
    return table.pivot_table("loss", "size", "source").reset_index()


rng, runs = np.random.default_rng(0), []
trial_rows, ordinary_rows = np.flatnonzero(in_trial), np.flatnonzero(seen & ~in_trial)
for train, test in k_fold(len(trial_rows), 5):
    for rows in map(rng.permutation, [ordinary_rows, trial_rows[train]]):
        sizes = [size for size in [50, 100, 200, 400, 800, 1600, 4000] if size <= len(rows)]
        runs += [run(rows[:size], trial_rows[test]) for size in sizes]
curve = mean_losses(runs)
#!> curve_inputs = None
#!> curve_learner = None
#!> runs = None
# END SOLUTION


# %% tags=["grader"]
def points_of(curve, source):
    """Sizes and losses in order of size, which may be the index."""
    table = pd.DataFrame(curve)
    table = table if "size" in table else table.reset_index()
    return table[["size", source]].astype(float).dropna().sort_values("size").to_numpy().T


def runs_tried(runs, curve_inputs, curve_learner):
    from coursekit.metrics import log_loss
    from coursekit.model_selection import fit_on_rows
    from coursekit.validation import take_rows

    if np.shape(curve_inputs)[0] != len(was_high):
        raise ValueError("`curve_inputs` must have a row for each of the 20,000 applicants")
    y = was_high.astype(int)
    runs = [(np.asarray(a, int), np.asarray(b, int), float(loss)) for a, b, loss in runs]
    pools = {"ordinary": was_approved & ~in_the_trial, "trial": in_the_trial}
    losses = {}
    if not all(any(pool[train].all() for pool in pools.values()) for train, *_ in runs):
        raise ValueError("each `train` must be all from the trial, or all from the other approvals")
    for source, pool in pools.items():
        own = sorted((each for each in runs if pool[each[0]].all()), key=lambda each: len(each[0]))
        by_size = pd.Series([loss for *_, loss in own]).groupby([len(each[0]) for each in own])
        losses[source] = by_size.mean().to_dict()
        for train, test, loss in own[len(own) // 2 :][:1] + own[-1:]:
            model = fit_on_rows(curve_learner, curve_inputs, y, train)
            chances = model.predict_proba(take_rows(curve_inputs, test))[:, 1]
            if not abs((found := log_loss(y[test], chances)) - loss) <= 0.00501:
                run = f"the {source} run of {len(train)} rows"
                raise ValueError(
                    f"{run} records a loss of {loss:.3f}, and `check` gets {found:.3f}"
                )
    is_fair = all(
        in_the_trial[b].all() and len(np.setdiff1d(b, a)) == len(b) >= 100 for a, b, _ in runs
    )
    return losses | {"is repeated": any(losses.values()), "held out": is_fair}


@must("Fitted again to `curve_inputs`, `curve_learner` gets the losses that `runs` records.")
def can_be_repeated(tried):
    return tried["is repeated"]


@must("Each loss in `curve` is the mean of the `runs` of that size and that source.")
def follows_the_runs(curve, tried):
    return all(
        abs(tried[source][size] - loss) <= 0.001
        for source in ["ordinary", "trial"]
        for size, loss in points_of(curve, source).T
    )


@must("Every run is tested on 100 or more trial rows, of which it was fitted to none.")
def judged_on_the_trial(tried):
    return tried["held out"]


@must("`ordinary` has a loss at five or more sizes, from 100 or fewer to 3,000 or more.")
def ordinary_sizes(curve):
    sizes, _ = points_of(curve, "ordinary")
    return len(set(sizes)) >= 5 and sizes[0] <= 100 and sizes[-1] >= 3000


@must("`trial` has a loss at three or more sizes, of which the largest is from 500 to 900.")
def trial_sizes(curve):
    sizes, _ = points_of(curve, "trial")
    return len(set(sizes)) >= 3 and 500 <= sizes[-1] <= 900


@must("The `trial` loss ends lower than it starts. If it does not, average over more runs.")
def trial_learns(curve):
    _, losses = points_of(curve, "trial")
    return losses[0] > losses[-1]


@mistake("Each of your losses is the best of its runs, which flatters it. Take their mean.")
def best_of_each():
    kinds = len(runs) // 5
    return mean_losses([min(runs[n::kinds], key=lambda each: each[2]) for n in range(kinds)])


q4 = Variable(
    "curve",
    points=4,
    probes={"tried": runs_tried},
    properties=[
        can_be_repeated,
        follows_the_runs,
        judged_on_the_trial,
        ordinary_sizes,
        trial_sizes,
        trial_learns,
    ],
    mistakes=[best_of_each],
)

# %% [markdown]
# ## q5. The learning curves
#
# Set `curve_figure` to a figure with one panel that shows both of your curves against size. Make
# the axis of sizes logarithmic, and keep the other linear. Use the word "size" or "rows" in the
# label of one axis and "loss" in the other's, and give a legend that names `ordinary` and `trial`.

# %%
# BEGIN SOLUTION
curve_figure, ax = plt.subplots(figsize=(6, 3.6))
ax.semilogx(curve["size"], curve["ordinary"], "s--", label="ordinary")
ax.semilogx(curve["size"], curve["trial"], "o-", label="trial")
ax.set(xlabel="Training rows", ylabel="Log loss on held-out trial rows")
ax.legend(title="Labels from")
plt.show()
# END SOLUTION


# %% tags=["grader"]
@must("`curve` has at least three different losses in each of `ordinary` and `trial`.")
def has_two_curves(curve):
    return all(len(set(points_of(curve, source)[1])) >= 3 for source in ["ordinary", "trial"])


q5 = Figure(
    "curve_figure",
    points=3,
    rule=lambda curve: [points_of(curve, "ordinary"), points_of(curve, "trial")],
    when=[has_two_curves],
    labels={"x": "size|row", "y": "loss", "legend": "trial"},
)

# %% [markdown]
# ## q6. The screen
#
# A former clerk recalls that the software read two numeric columns of the form, and passed those
# who reached a minimum in both. Recover the rule.
#
# - Set `screen` to a dict from each of the two columns to the lowest value that passes, as in
#   `{"capital_gain": 500, "capital_loss": 20}`.
# - Set `fast_track_rate` to the share of the fast track that was approved, to within 0.02.
#
# A quarter of the points each goes to: one column with its minimum to within 1; both of them; both
# minimums exactly; and the rate. Nothing counts without the first, or with more than two columns.
# From here on, `check` confirms only the form of an answer.

# %%
# BEGIN SOLUTION
screen = known(true_screen)
passes = np.all([applicants[name] >= least for name, least in screen.items()], axis=0)
fast_track_rate = known(round(seen[passes & ~in_trial].mean(), 3))
# END SOLUTION

# %% tags=["grader"]
true_rate = records["approved"][meets(records, true_screen) & (records["trial"] == 0)].mean()


def minimums_in(screen):
    named = {"_".join(str(name).lower().split()): least for name, least in dict(screen).items()}
    return {name: np.ceil(float(least)) for name, least in named.items()}


def cut_errors(screen):
    """One for each column that is rightly named."""
    found = minimums_in(screen)
    return [abs(found[name] - least) for name, least in true_screen.items() if name in found]


def same_people(screen):
    """Few people report 39 hours, say, so a cut that moves almost nobody is as good."""
    return (meets(records, minimums_in(screen)) != meets(records, true_screen)).sum() <= 25


NUMERIC = list(records.drop(columns=["trial", "approved"]).select_dtypes("number"))


@must("`screen` is a dict from at most two columns to a number each.")
def two_minimums(screen):
    return 1 <= len(minimums_in(screen)) <= 2 and np.isfinite([*minimums_in(screen).values()]).all()


@must("Each key of `screen` is the name of a numeric column of the form.")
def numeric_columns(screen):
    return set(minimums_in(screen)) <= set(NUMERIC)


@must("`fast_track_rate` is a share from 0 to 1, not a percentage.")
def a_share(fast_track_rate):
    return 0 <= fast_track_rate <= 1


@must("One of at most two columns is right, with its minimum to within 1.")
def part_of_the_rule(screen):
    return len(dict(screen)) <= 2 and min(cut_errors(screen)) <= 1


@must("Both columns are right, with their minimums to within 1.")
def both_columns(screen):
    return len(cut_errors(screen)) == 2 and (max(cut_errors(screen)) <= 1 or same_people(screen))


@must("Both minimums are the lowest values that pass.")
def both_minimums(screen):
    return len(cut_errors(screen)) == 2 and same_people(screen)


@must("`fast_track_rate` is within 0.02 of the share of the fast track that was approved.")
def the_rate(fast_track_rate):
    return abs(fast_track_rate - true_rate) <= 0.02


@mistake("Those are the highest values that fail. The lowest that pass are one more.")
def highest_that_fail():
    return {name: least - 1 for name, least in true_screen.items()}, fast_track_rate


@mistake("That is one of the two conditions. Look again among the applicants who meet it.")
def one_condition():
    half = dict([*true_screen.items()][:1])
    return half, seen[meets(records, half) & ~in_trial].mean()


q6 = sealed(
    Variable(
        ["screen", "fast_track_rate"],
        points=12,
        form=[two_minimums, numeric_columns, a_share],
        properties=[part_of_the_rule, both_columns, both_minimums, the_rate],
        mistakes=[highest_that_fail, one_condition],
    )
)

# %% [markdown]
# ## q7. The three lists
#
# Set `list_shares` to your estimate of the share of high earners in each list, as a dict with the
# keys `"A"`, `"B"` and `"C"`. The grader knows the prospects' incomes. Three estimates within 0.05
# of the truth earn all the points, and two earn half. That leaves room for sampling error if an
# estimate rests on an effective sample of about 500 labels or more. Where weights leave you fewer,
# a model's mean probability over the list is steadier.


# %%
# BEGIN SOLUTION
def bent(rows):
    """Income climbs with age only in youth, and a large gain nearly settles the matter."""
    youth = (35 - rows["age"]).clip(lower=0)
    return rows[form].assign(youth=youth, large_gain=1.0 * (rows["capital_gain"] > 7000))


# An officer's approval says something about income, so those rows get an intercept of their own.
# The trial is kept out, to test the model.
interviewed = ~passes & ~in_trial
coding = standard_recipe(min_count=200, drop_most_common=True).fit(bent(applicants))
X_route = np.column_stack([coding.transform(bent(applicants)), interviewed])
model = LogisticRegression().fit(X_route[ordinary_rows], high[ordinary_rows])


def chance_of_high(rows):
    inputs = coding.transform(bent(rows)).to_numpy()
    return model.predict_proba(np.column_stack([inputs, np.zeros(len(rows))]))[:, 1]


by_model = pd.Series(chance_of_high(prospects)).groupby(prospects["list"]).mean()
list_shares = known(by_model.round(3).to_dict())
# END SOLUTION

# %% tags=["grader"]
true_shares = (listed["income"] == ">50K").groupby(listed["list"]).mean().to_dict()


def shares_in(list_shares):
    return {str(name).strip().upper(): share for name, share in dict(list_shares).items()}


@must('`list_shares` is a dict with the keys `"A"`, `"B"` and `"C"`.')
def three_lists(list_shares):
    return set("ABC") <= set(shares_in(list_shares))


@must("Each list's share is one number from 0 to 1, not a percentage.")
def three_shares(list_shares):
    return all(0 <= shares_in(list_shares)[name] <= 1 for name in "ABC")


def lists_right(list_shares):
    found = shares_in(list_shares)
    return sum(abs(found.get(name, np.inf) - share) <= 0.05 for name, share in true_shares.items())


@must("At least two of the lists' shares are within 0.05 of the truth.")
def two_shares(list_shares):
    return lists_right(list_shares) >= 2


@must("All three shares are within 0.05 of the truth.")
def every_share(list_shares):
    return lists_right(list_shares) == 3


@mistake("Weights mend the mix of forms. They cannot mend approvals that depend on the income.")
def missing_at_random():
    weights = list_weights[seen].div(propensity[seen], axis=0)
    return {name: np.average(high[seen], weights=weights[name]) for name in "ABC"}


@mistake("That is the applicants' share. Each list has another mix of people.")
def no_shift():
    return dict.fromkeys("ABC", trial_share)


q7 = sealed(
    Variable(
        "list_shares",
        points=8,
        form=[three_lists, three_shares],
        properties=[two_shares, every_share],
        mistakes=[missing_at_random, no_shift],
    )
)

# %% [markdown]
# ## q8. The model
#
# Write `predict(new)`. It gets a DataFrame with the twelve columns of the form, and returns each
# row's probability of being a high earner. It may use whatever your notebook has fitted. It is
# scored by log loss on 12,000 new applicants, who are like last year's *before* any were turned
# down.
#
# A constant scores about 0.55. The first level is well clear of that. The second is about what a
# plain linear model reaches with a few hundred fairly drawn labels, and the third with a thousand
# or more. Income does not follow every numeric column in a straight line, and allowing for that can
# gain as much as thousands of labels do.
#
# The levels were measured on 12,000 rows. A loss that you measure on 1,000 has a standard error
# near 0.02, which is as much as separates the last two levels, so it cannot tell you which you will
# reach. It can tell which of two models is better, if you compare them on the same rows.


# %%
def predict(new):
    # BEGIN SOLUTION
    return chance_of_high(new)
    # END SOLUTION


# %% tags=["grader"]
from coursekit.calibration import PlattCalibrator
from coursekit.pipeline import make_pipeline

is_fair = was_approved & (meets(records, true_screen) | (records["trial"] == 1))


def first_try(rows, weights=None, **options):
    steps = standard_recipe(**options).fit(records[form])
    inputs = steps.transform(records.loc[rows, form])
    fitted = LogisticRegression().fit(inputs, was_high[rows], sample_weight=weights)
    return lambda new: fitted.predict_proba(steps.transform(new[form]))[:, 1]


def fair_rows_only(new):
    return first_try(is_fair)(new)


def fair_rows_weighted(new):
    weights = np.where(meets(records, true_screen), 1 / true_rate, 20)[is_fair]
    return first_try(is_fair, weights / weights.mean(), min_count=200)(new)


def recalibrated_on_the_trial(new):
    biased = make_pipeline(standard_recipe(), LogisticRegression())
    biased.fit(records.loc[ordinary_rows, form], was_high[ordinary_rows])
    scores = biased.decision_function(records.loc[trial_rows, form])
    platt = PlattCalibrator().fit(scores, was_high[trial_rows])
    return platt.predict(biased.decision_function(new[form]))


def trial_only(new):
    return first_try(in_trial)(new)


@mistake(
    "Your probabilities are far too high. Ask whether every label was a fair draw, given the form."
)
def every_approval(new):
    return first_try(was_approved)(new)


@mistake(
    "Weights of 1/propensity assume that approval depends on the form alone. Did you test that?",
    sign=lambda run: run.result.mean() > 0.35 and run.has(r"propensity|ImportanceWeighted"),
)
def weighted_approvals(new):
    weights = 1 / propensity[seen]
    return first_try(was_approved, weights / weights.mean())(new)


@mistake("Your probabilities are too low. An applicant who was turned down may be a high earner.")
def rejects_as_low(new):
    return first_try(np.ones(len(records), bool))(new)


def scored_on(rows):
    truth = (rows["income"] == ">50K").to_numpy(int)
    return Trial(case(as_read(rows.drop(columns="income"))), truth)


q8 = sealed(
    Challenge(
        predict,
        points=18,
        data=(scored_on(practice_rows), scored_on(grading_rows)),
        score=log_loss,
        metric="Log loss",
        levels=[0.42, 0.365, 0.348],
        lower_is_better=True,
        ceiling=0.25,
        forbid=["coursekit.datasets"],
        sound=[fair_rows_only, fair_rows_weighted],
        weak=[trial_only, recalibrated_on_the_trial],
        mistakes=[weighted_approvals, every_approval, rejects_as_low],
    )
)

# %% [markdown]
# ## q9. The forecast
#
# Forecast the log loss that your `predict` will get on the 12,000 applicants in grading.
#
# A log loss is a mean of one loss for each row. Its standard error is the standard deviation of
# those losses, divided by the root of their number. Your estimate has such an error and so has the
# grading score: their squares add, and a 90% interval reaches 1.645 times the total each way.


# %%
# BEGIN SOLUTION
def losses_of(p, rows):
    return -np.log(np.where(high[rows] == 1, p, 1 - p))


# The trial stands for all applicants, and the model has not seen it.
trial_losses = losses_of(predict(applicants[in_trial]), in_trial)
expected = trial_losses.mean()
margin = 1.645 * trial_losses.std() * np.sqrt(1 / 1000 + 1 / 12_000)
forecast = known((round(expected - margin, 3), round(expected + margin, 3)))
# END SOLUTION


# %% tags=["grader"]
def held_out_losses(rows, pool):
    """Five folds of `rows`, each predicted from the rest of `pool`."""
    found = np.empty(len(rows))
    for _, test in k_fold(len(rows), 5):
        train = np.setdiff1d(pool, rows[test])
        fitted = LogisticRegression().fit(X_route[train], high[train])
        found[test] = losses_of(fitted.predict_proba(X_route[rows[test]])[:, 1], rows[test])
    return found


def cross_validated_on_the_trial():
    found = held_out_losses(trial_rows, np.flatnonzero(seen))
    reach = 1.645 * found.std() * np.sqrt(1 / 1000 + 1 / 12_000)
    return found.mean() - reach, found.mean() + reach


def every_fair_label():
    rows = np.flatnonzero(is_fair)
    found = held_out_losses(rows, np.flatnonzero(seen))
    w = 1 / np.where(passes, is_fair[passes].mean(), is_fair[~passes].mean())[rows]
    w /= w.sum()
    squares = (found - w @ found) ** 2
    reach = 1.645 * np.sqrt(w**2 @ squares + w @ squares / 12_000)
    return w @ found - reach, w @ found + reach


@mistake("That is the loss on the fast track, whose people are not like the other applicants.")
def fast_track_alone():
    middle = log_loss(high[seen & passes], predict(applicants[seen & passes]))
    return middle - 0.015, middle + 0.015


@mistake("That is the loss on the approved, who are harder to tell apart than applicants at large.")
def on_the_approved():
    middle = log_loss(high[seen], predict(applicants[seen]))
    return middle - 0.015, middle + 0.015


q9 = Forecast(
    "forecast",
    points=10,
    of=q8,
    full=0.08,
    none=0.48,
    coverage=0.9,
    sound=[cross_validated_on_the_trial, every_fair_label],
    mistakes=[fast_track_alone, on_the_approved],
)

# %% [markdown]
# ## q10. The report
#
# Write about two pages, with figures, for the head of lending. She knows her business and can read
# a chart, but has not taken this course.

# %% tags=["grader"]
q10 = Report(
    rubric={
        "opens with the applicants' share of high earners, the best list and the forecast": 4,
        "states the screen, and shows in a labelled figure the evidence for each minimum": 5,
        "says which labels are a fair sample and which are not, with numbers that test this": 5,
        "explains the lists' estimates: the method, its assumption and the margin of error": 4,
        "reads the learning curves: what more labels of each kind would buy": 4,
        "describes the final model, and compares it with one that ignores the selection": 3,
        "derives the forecast and its width from held-out rows that stand for all applicants": 3,
        "advises what to record or randomise next year, and names a limit of the work": 2,
    }
)

# %% tags=["model-answer"]
ordinary = applicants[~in_trial]
figure, axes = plt.subplots(1, 2, figsize=(8, 3.2), sharey=True)
for ax, name, other in zip(axes, screen, reversed(screen)):
    reaches = ordinary[other] >= screen[other]
    for rows, look, label in [(reaches, "o", "at least"), (~reaches, "x", "under")]:
        rates = ordinary[rows].groupby(name)["approved"].agg(["mean", "size"]).query("size >= 20")
        ax.plot(rates["mean"], look, markersize=4, label=f"{other} {label} {screen[other]}")
    ax.axvline(screen[name] - 0.5, color="grey", linewidth=0.8)
    ax.set(xlabel=name, ylim=(-0.03, 1.35), yticks=np.linspace(0, 1, 6))
    ax.legend(loc="upper left", framealpha=1, fontsize=8)
axes[0].set_ylabel("Share approved, outside the trial")
figure.suptitle("Figure 1. Approval jumps only where both minimums are met")
figure.tight_layout()
plt.show()

naive = LogisticRegression().fit(X[seen & ~in_trial], high[seen & ~in_trial])
naive_loss = log_loss(high[in_trial], naive.predict_proba(X[in_trial])[:, 1])
by_naive = pd.Series(naive.predict_proba(X_lists)[:, 1]).groupby(prospects["list"]).mean()
fair = seen & ~interviewed
fair_weights = 1 / np.where(passes, fair[passes].mean(), fair[~passes].mean())[fair]
by_weights, errors = {}, {}
for name in "ABC":
    w = list_weights[name].to_numpy()[fair] * fair_weights
    by_weights[name] = sb.weighted_mean(high[fair], w)
    errors[name] = 2 * np.linalg.norm(w * (high[fair] - by_weights[name])) / w.sum()

figure, ax = plt.subplots(figsize=(6, 3.4))
places = np.arange(3)
ax.bar(places - 0.27, by_naive, 0.25, color="lightgrey", label="Model of ordinary approvals")
ax.bar(places, by_model, 0.25, label="Our model")
label = "Fair labels, weighted (± 2 s.e.)"
ax.bar(places + 0.27, [*by_weights.values()], 0.25, yerr=[*errors.values()], label=label)
ax.set(xticks=places, xticklabels=list("ABC"), xlabel="List", ylim=(0, 1))
ax.set(ylabel="Estimated share of high earners", title="Figure 2. The lists, by three methods")
ax.legend(loc="upper left", fontsize=8)
figure.tight_layout()
plt.show()

loss_at = curve.set_index("size")


def tally(rows):
    return f"{high[rows].mean():.0%} of {rows.sum():,}"


# %% [markdown] tags=["model-answer"]
# **To the head of lending**
#
# You were right to doubt. High earners are {{ approved_share:.0% }} of the people you approved, but
# only about {{ trial_share:.0% }} of your applicants, give or take 3 points. List C is the best of
# the three: we estimate that {{ list_shares["C"]:.0% }} of it earns enough, against
# {{ list_shares["A"]:.0% }} of A and {{ list_shares["B"]:.0% }} of B. Our model should score a log
# loss of {{ forecast[0]:.2f }} to {{ forecast[1]:.2f }} on new applicants. Log loss is a penalty
# for misplaced confidence, and giving everyone the same chance scores about 0.55.
#
# **The screen.** The software passes those who work at least {{ screen["hours_per_week"] }} hours a
# week and have lived at least {{ screen["years_at_address"] }} years at their address. That is
# {{ passes.mean():.0% }} of applicants, and {{ fast_track_rate:.0% }} of them got a card. We
# plotted the share approved against each numeric column, outside the trial. Years at the address
# showed a step, and among those above the step, hours showed a second. Figure 1 has both: miss
# either minimum, and there is no jump at the other.
#
# **Which incomes can be trusted.** The trial is a fair sample, so it can test the other routes.
#
# | Share of high earners | In the trial | Approved outside it |
# |---|---|---|
# | pass the screen | {{ tally(in_trial & passes) }} | {{ tally(seen & passes & ~in_trial) }} |
# | fail it | {{ tally(in_trial & ~passes) }} | {{ tally(seen & interviewed) }} |
#
# The fast track agrees with the trial, within sampling error. The interviews do not. Your officers
# see something that is not on the form: someone whom they approve has about
# {{ np.exp(model.coef_[-1]):.0f }} times the odds of earning well that their form suggests. So the
# usual repair, which gives more weight to the kinds of people who are seldom approved, fails here.
# It puts the applicants' share at {{ mar_share:.0% }}, far from the trial's.
#
# **More labels, or better ones?** In the learning curves of q5, a model that learns from 4,000
# ordinary approvals scores {{ loss_at["ordinary"][4000]:.2f }}, about the same as from 400
# ({{ loss_at["ordinary"][400]:.2f }}). More of them only teach the same error more precisely. Just
# 200 trial rows score {{ loss_at["trial"][200]:.2f }}, and 800 score
# {{ loss_at["trial"][800]:.2f }}. That curve is still falling, so a larger trial would help, if
# only a little.
#
# **The model.** It is a logistic regression (C = 1) on the form, with standardised numbers, an
# indicator for each category of 200 or more applicants, and extra terms for youth and for a large
# capital gain. It learns from the {{ len(ordinary_rows):, }} ordinary approvals, with one more
# input that marks an approval by interview. That input absorbs the officers' insight, and we switch
# it off to predict. We kept the trial back as a test, and there it scores {{ expected:.2f }}. A
# plain model of the same approvals, which ignores their route, scores {{ naive_loss:.2f }}.
#
# **The lists.** We averaged the model's probabilities over each list. As a check that does not use
# the model, we weighted the trial and fast-track incomes to resemble each list. The two methods
# differ by at most {{ 100 * (by_model - pd.Series(by_weights)).abs().max():.1f }} points
# (Figure 2), and the check has a margin of up to {{ 100 * max(errors.values()):.0f }} points.
# Trusting ordinary approvals would have promised you {{ by_naive["C"]:.0% }} from list C. Both of
# our methods assume that a prospect earns like an applicant with the same form.
#
# **The forecast.** Its centre is that score on the trial, whose 1,000 people were drawn by lot and
# took no part in fitting the model. Another thousand would have scored a little differently, and so
# will the 12,000 new applicants. We allowed for both from the spread of single people's losses,
# which gives {{ margin:.3f }} each way for nine chances in ten. Nearly all of that comes from the
# small size of the trial.
#
# **Next year.** Keep the trial: counting the known incomes, with no fair sample to lean on, says
# only that {{ bounds[0]:.0% }} to {{ bounds[1]:.0% }} of applicants earn enough. Record each
# applicant's route, and have officers write down a score. Our main limit is that we have seen no
# prospect's income, and those who answer a letter may differ from the rest of a list. Mail a random
# part of list C before you buy it all.
