# %% [markdown]
# # Project 5: Two campaigns
#
# In this teaching scenario you work for an agency that plans campaigns. Its director writes:
#
# > Two clients want an answer by next week. A national veterans organization has a list of 100,000
# > past donors. Some cost far more to reach than others, and its last appeal, which went to
# > everyone, lost money. It wants to know **whom to write to, and how much it will clear**. Its
# > board will set a budget by our figure, so give me a range that you would stand behind.
# >
# > A cable television company can make a customer an offer to stay. The offer is wasted on most,
# > and some customers are worth far more than others. It wants to know **who should get one**.
# >
# > Both have sent their records. Nobody here has checked them.
#
# The project follows lessons 8 and 9. It is about a week's work for two, and can be done alone. A
# pair hands in one notebook, with either id. Your whole notebook is run again in grading, and no
# cell may take over five minutes.

# %% [markdown]
# ## The data
#
# The records are real, but have been altered for teaching: values were changed, and simulated
# columns and totals were added. Your results say nothing about any real organization. The course's
# bundled copy of the data (`coursekit.datasets`) must not be used in this project, and the figures
# that the lessons give for it do not apply. The rest of `coursekit` is yours to use.
#
# ### The appeal
#
# `people` has 1,500 of those who got the last appeal. The client drew 750 at random from those who
# gave and 750 from those who did not, and kept no note of how many there were of each. All but the
# last two columns are known before a letter is sent.
#
# | Column | Meaning |
# |---|---|
# | `person` | a serial number |
# | `batch` | A to T, at random: the batch in which the letter is posted and any reply typed in |
# | `letter_cost` | dollars to reach this person: 0.50 in bulk, 0.90 singly, 3.00 to trace them |
# | `region` | one of five groups of ZIP codes |
# | `homeowner`, `female` | 1 for yes |
# | `children` | the number of children, as the client records it |
# | `income`, `wealth` | ratings, from 1 to 7 and from 0 to 9; higher is richer |
# | `area_home_value` | the mean value of a home in the neighbourhood, in hundreds of dollars |
# | `area_median_income`, `area_mean_income` | family income there, in hundreds of dollars |
# | `area_low_income` | the percentage there who earn under 15,000 dollars |
# | `appeals` | the number of appeals received so far |
# | `total_given`, `largest_gift`, `last_gift`, `average_gift` | earlier gifts, in dollars |
# | `months_since_gift` | months since the last gift |
# | `months_to_second` | months between the first gift and the second |
# | `newsletters_opened`, `site_visits`, `petitions_signed` | counts for the year before |
# | `gave` | 1 if the person answered this appeal with a gift |
# | `gift` | that gift, in dollars; 0 if there was none |
#
# `ledger` has the audited accounts of the **whole** of that appeal, and can be trusted. The new
# list is made up of people like those who got it.
#
# | Column | Meaning |
# |---|---|
# | `batch` | as above |
# | `letters` | the number of letters posted, one to a person |
# | `banked` | the dollars that they brought in, before costs |
#
# Credit: Shmueli, Bruce, Gedeck et al., by way of dmba (MIT); an extract of KDD Cup 1998 (Parsa;
# CC BY 4.0), whose terms forbid naming the sponsor.
#
# ### The offers
#
# `customers` has a random 4,500 of the company's customers. Nobody got an offer. The company says
# that every column but the last is as it stood on the day when offers would have been made.
#
# | Column | Meaning |
# |---|---|
# | `customer` | a serial number |
# | `x1` to `x21` | facts about the account, 0 or 1. The company will not say what any `x` means |
# | `x22` to `x41` | measurements, already standardised |
# | `x42` to `x46` | codes of categories |
# | `hours_…` | twelve columns: hours watched in the past month, by kind of programme |
# | `cost_offer_stays` | the cost in dollars of an offer, if this customer was going to stay |
# | `cost_offer_leaves` | its expected cost if they were going to leave, all losses included |
# | `cost_no_offer_leaves` | the cost if they get no offer and leave. Staying would cost nothing |
# | `left` | 1 if the customer left in the following month |
#
# Credit: Correa Bahnsen, Aouada and Ottersten 2015, by way of empulse; no terms are stated.
#
# Where a question wants a value for each row, give a list, array or Series **in the order in which
# `raw_data` gives the rows**, with none left out. It gives a fresh copy whenever you call it.

# %% tags=["grader"]
import io

import numpy as np
import pandas as pd

from autograder import Challenge, Figure, Forecast, Report, Trial, Variable
from autograder import case, known, mistake, must, sealed, secret_order, secret_rng
from coursekit.datasets import DONOR_RATE, load_donations, load_tv_churn

TIME_LIMIT = 300
NAMES = {
    "homeowner dummy": "homeowner",
    "gender dummy": "female",
    "NUMCHLD": "children",
    "INCOME": "income",
    "WEALTH": "wealth",
    "HV": "area_home_value",
    "Icmed": "area_median_income",
    "Icavg": "area_mean_income",
    "IC15": "area_low_income",
    "NUMPROM": "appeals",
    "RAMNTALL": "total_given",
    "MAXRAMNT": "largest_gift",
    "LASTGIFT": "last_gift",
    "AVGGIFT": "average_gift",
    "totalmonths": "months_since_gift",
    "TIMELAG": "months_to_second",
}
COSTS = {"C_FP": "cost_offer_stays", "C_TP": "cost_offer_leaves", "C_FN": "cost_no_offer_leaves"}
KINDS = "news sport films drama comedy children music nature history cooking reality travel"
HOURS = [f"hours_{kind}" for kind in KINDS.split()]
BATCHES = list("KABCDEFGHIJLMNOPQRST")

# None of the public edition's faults (K, A, drama and news) is a fault of either kind in a term.
CENTS = secret_order([b for b in BATCHES if b != "A"], "the batch in cents")[0]
HALVED = secret_order(sorted(set(BATCHES) - {CENTS, "K"}), "the batch that was halved")[0]
LEAK = secret_order([*HOURS[3:], *HOURS[1:3]], "the column that was read late")[0]
UNUSED = [h for h in HOURS if h not in (LEAK, "hours_drama")]
PARTLY = secret_order(UNUSED, "the column that was partly late")[0]
# The public rate is the highest. A lower one would offset the cents that a copy leaves in.
RATE = secret_order([0.08, 0.027, 0.03, 0.034, 0.04, 0.046, 0.058, 0.065, 0.072], "the rate")[0]
RATE *= secret_rng("the rate's last digits").uniform(0.98, 1.02)


def dealt(rows, by, step, serial, rng):
    """Handed-out, practice and grading rows, alike in `by`, so that less rests on the deal."""
    rows = rows.iloc[rng.permutation(len(rows))]
    rows.insert(0, serial, np.arange(len(rows)) + 10001)
    rows = pd.read_csv(io.StringIO(rows.to_csv(index=False))).sort_values(by, kind="stable")
    practice = rows.iloc[step // 2 :: step]
    rest = rows.drop(practice.index)
    is_given = np.arange(len(rest)) % 2 == rng.randint(2, size=len(rest) // 2).repeat(2)
    parts = rest[is_given], practice, rest[~is_given]
    return [part.sort_index().reset_index(drop=True) for part in parts]


def appeal_parts(rng):
    real = load_donations()
    rows, gave = real[list(NAMES)].rename(columns=NAMES), real["TARGET_B"]
    zone = real.filter(like="zipconvert").to_numpy() @ [1, 2, 3, 4]
    rows.insert(0, "region", [f"R{n + 1}" for n in zone])
    rows.insert(0, "letter_cost", rng.choice([0.5, 0.9, 3.0], len(rows), p=[0.4, 0.25, 0.35]))
    rows.insert(0, "batch", rng.choice(BATCHES, len(rows)))
    # The real columns say too little for any model's profit to be told from luck.
    rows["newsletters_opened"] = rng.binomial(12, np.where(gave, 0.31, 0.21))
    rows["site_visits"] = rng.poisson(np.where(gave, 2.3, 1.35))
    rows["petitions_signed"] = rng.poisson(np.where(gave, 0.85, 0.38))
    rows["gave"], rows["gift"] = gave, real["TARGET_D"]
    # Rarer gifts are made larger, so that the same levels suit every rate.
    money = ["total_given", "largest_gift", "last_gift", "gift"]
    rows[money] = (rows[money] * DONOR_RATE / RATE).round().astype(int)
    rows["gift"] = np.maximum(rows["gift"], gave)
    rows["average_gift"] = (rows["average_gift"] * DONOR_RATE / RATE).round(2)
    return dealt(rows, ["gift", "letter_cost"], 26, "person", rng)


def offer_parts(rng):
    real = load_tv_churn().iloc[rng.permutation(9379)[:9375]].reset_index(drop=True)
    rows, left = real.filter(regex="^x").round(3), real["target"].astype(int)
    rows = rows.astype({f"x{n}": int for n in [*range(1, 22), *range(42, 47)]})
    for name in HOURS:  # as above, each adds a little to what the real columns say
        less = 0.2 * left * (name != PARTLY)  # its late values give it as much correlation
        rows[name] = np.exp(rng.uniform(1.5, 2.7) + rng.normal(-less, 0.5)).round(1)
    rows[list(COSTS.values())], rows["left"] = real[list(COSTS)].round(2), left
    return dealt(rows, ["left", "cost_no_offer_leaves"], 25, "customer", rng)


def stands_for(rows):
    """How many of a list of 100,000 each row stands for."""
    gave = rows["gave"]
    return 100_000 * (RATE * gave / gave.sum() + (1 - RATE) * (1 - gave) / (1 - gave).sum())


true_people, *new_appeals = appeal_parts(secret_rng("people"))
true_customers, *new_offers = offer_parts(secret_rng("customers"))


def audited(rng):
    """The totals are those that the file implies, and the batches differ only by chance."""
    posted = stands_for(true_people) * rng.uniform(0.8, 1.3)
    letters = rng.multinomial(round(posted.sum()), np.full(len(BATCHES), 1 / len(BATCHES)))
    real = true_people.loc[true_people["gave"] == 1, "gift"]
    sums = np.array([rng.choice(real, n).sum() for n in rng.binomial(letters, RATE)])
    banked = np.round(sums / sums.sum() * (posted @ true_people["gift"])).astype(int)
    return pd.DataFrame({"batch": sorted(BATCHES), "letters": letters, "banked": banked})


accounts = audited(secret_rng("the size of the appeal"))
sent_people, sent_customers = true_people.copy(), true_customers.copy()
sent_people.loc[sent_people["batch"] == CENTS, "gift"] *= 100
halved = (sent_people["batch"] == HALVED) & (sent_people["gift"] > 1)
sent_people.loc[halved, "gift"] = (sent_people.loc[halved, "gift"] / 2).round().astype(int)
late = secret_rng("the part of the month")
leavers = late.permutation(np.flatnonzero(sent_customers["left"]))
for column, cut_off, most in (LEAK, leavers, 0.25), (PARTLY, leavers[: len(leavers) // 6], 0.1):
    watched = sent_customers.loc[cut_off, column] * late.uniform(0, most, len(cut_off))
    sent_customers.loc[cut_off, column] = watched.round(1)
RAW_DATA = {"people": sent_people, "ledger": accounts, "customers": sent_customers}

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder import raw_data

people = raw_data("people")
ledger = raw_data("ledger")
customers = raw_data("customers")

# %% [markdown]
# ## q1. Who gives?
#
# Set `p_file` to the probability of a gift for each of the 1,500 rows of `people`, each from a
# model that did not learn from that row. The model is your choice. These are probabilities **for
# the file**, in which half gave, and not yet for the client's list.
#
# They should have an AUC of at least 0.72, and be calibrated: over ten bins of equal width, the
# mean gap of lesson 8 is at most 0.06. An AUC under 0.55 earns nothing. Nor does one over 0.9,
# which means that the model saw the answers, or one that owes nothing to the people's columns.
# `check` cannot see a milder case of that, but your forecast in q6 would suffer from it.

# %%
# BEGIN SOLUTION
from coursekit.calibration import correct_base_rate, reliability_curve
from coursekit.linear import LogisticRegression, Ridge
from coursekit.model_selection import cross_val_predict, stratified_k_fold
from coursekit.pipeline import make_pipeline, standard_recipe

facts = people.columns.drop(["person", "batch", "letter_cost", "gave", "gift"])
gave = people["gave"].to_numpy()
folds = stratified_k_fold(gave)


def logistic(C):
    return make_pipeline(standard_recipe(log=True), LogisticRegression(C=C))


p_file = cross_val_predict(logistic(0.05), people[facts], gave, folds, "predict_proba")[:, 1]
# END SOLUTION

# %% tags=["grader"]
from coursekit.metrics import roc_auc

GAVE = sent_people["gave"].to_numpy()
DONORS = GAVE == 1


def by_row(values):
    """A Series that was joined from folds still has its rows' numbers."""
    if isinstance(values, pd.Series) and sorted(values.index) == list(range(len(values))):
        values = values.sort_index()
    return np.asarray(values, dtype=float).ravel()


# Among those who gave nothing, the label cannot be what links a probability to a column.
NON_DONORS = sent_people[~DONORS].select_dtypes("number").drop(columns=["gave", "gift"]).rank()


@must("`p_file` is a model's probability for each row, with an AUC from 0.55 to 0.9.")
def honest_probabilities(p_file):
    p = by_row(p_file)
    is_probability = ((p >= 0) & (p <= 1)).all() and len(set(p)) > 2
    follows = NON_DONORS.corrwith(pd.Series(p)[~DONORS].rank()).abs().max() > 0.13
    return is_probability and follows and 0.55 <= roc_auc(GAVE, p) <= 0.9


@must("The AUC is from 0.72 to 0.9.")
def sharp(p_file):
    return 0.72 <= roc_auc(GAVE, by_row(p_file)) <= 0.9


@must("The mean gap from the diagonal is at most 0.06, for a file in which half gave.")
def calibrated(p_file):
    return reliability_curve(GAVE, by_row(p_file)).error <= 0.06


@mistake("These are decisions, 0 or 1. A decision cannot be weighed against a cost.")
def decisions(p_file):
    return (p_file > 0.5).astype(int)


@mistake("These are the outcomes themselves, which are not known before the letter is sent.")
def the_outcomes():
    return GAVE


@mistake("These are the probabilities of no gift. Take the other column.")
def other_column(p_file):
    return 1 - p_file


@mistake("These are for a list in which few give. This question is about the file.")
def for_a_list(p_file):
    return correct_base_rate(p_file, 0.5, 0.05)


q1 = Variable(
    "p_file",
    points=5,
    properties=[honest_probabilities, sharp, calibrated],
    mistakes=[decisions, the_outcomes, other_column, for_a_list],
)

# %% [markdown]
# ## q2. Can the probabilities be taken at their word?
#
# Set `diagram` to a matplotlib figure with one panel: the reliability diagram of your `p_file`. Use
# ten bins of equal width from 0 to 1, and leave out any that is empty. A value on an edge belongs
# to the lower bin. Each bin is a point at its mean prediction (across) and its share of donors
# (up). Label both axes, with "predicted" or "probability" across and "share" or "observed" up. You
# may add the diagonal and intervals.

# %%
# BEGIN SOLUTION
curve = reliability_curve(gave, p_file)
diagram, ax = plt.subplots(figsize=(4.5, 4))
ax.axline((0, 0), slope=1, color="grey", linestyle=":")
ax.vlines(curve.predicted, curve.low, curve.high)
ax.plot(curve.predicted, curve.observed, "o-")
ax.set(xlabel="Predicted probability", ylabel="Share who gave")
plt.show()
# END SOLUTION


# %% tags=["grader"]
def diagram_points(p_file):
    points = reliability_curve(GAVE, by_row(p_file))
    return [(points.predicted, points.observed)]


def drawn(across, up):
    figure, axes = plt.subplots()
    axes.plot(across, up, "o-")
    axes.set(xlabel="Predicted probability", ylabel="Share who gave")
    plt.close(figure)
    return figure


@mistake("The axes are swapped. The prediction goes across.")
def swapped(curve):
    return drawn(curve.observed, curve.predicted)


@mistake("These bins have equal counts. The question asks for equal widths.")
def equal_counts(p_file):
    points = reliability_curve(GAVE, p_file, strategy="quantile")
    return drawn(points.predicted, points.observed)


@must("`p_file` has probabilities of your own, which fill at least three bins.")
def fills_bins(p_file):
    return len(diagram_points(p_file)[0][0]) >= 3


q2 = Figure(
    "diagram",
    points=4,
    rule=diagram_points,
    when=[fills_bins],
    atol=0.005,
    labels={"x": "predict|probab", "y": "share|observ|fraction|proportion|rate|gave|donor"},
    mistakes=[swapped, equal_counts],
)

# %% [markdown]
# ## q3. From the file to the list
#
# In two batches, the column `gift` is not what the dictionary says. One fault is glaring. The other
# leaves every gift plausible by itself. Set `faulty_batches` to a list of the two letters, or of
# one if you find only one.
#
# Then set `response_rate` to the share of **all** the people who got the last appeal who answered
# with a gift, as a number between 0 and 1. It may be off by a twentieth of its value. It is
# compared with what `people` and `ledger` themselves imply, whether you repair the faulty gifts or
# leave them out, so the luck of the sample does not count against you.
#
# Each batch and the rate earn a third of the points. The rate counts only with a right batch, and
# a list of more than two earns nothing. `check` does not say whether any of them is right.

# %%
# BEGIN SOLUTION
faulty_batches = known([CENTS, HALVED])
repairs = dict(zip(faulty_batches, [0.01, 2]))
gifts = (people["gift"] * people["batch"].map(repairs).fillna(1)).to_numpy()
mean_gift = gifts[gave == 1].mean()
# The dollars banked, over the mean gift, count the donors.
response_rate = known(round(float(ledger["banked"].sum() / mean_gift / ledger["letters"].sum()), 4))
# END SOLUTION


# %% tags=["grader"]
def named(names, prefix):
    """Whatever the case, spaces, order or container."""
    names = names.split(",") if isinstance(names, str) else names
    return {"".join(filter(str.isalnum, name.lower())).removeprefix(prefix) for name in names}


def rate_from(rows, books):
    return (
        books["banked"].sum() / rows.loc[rows["gave"] == 1, "gift"].mean() / books["letters"].sum()
    )


FAULTY = named([CENTS, HALVED], "batch")
unspoilt = true_people[~true_people["batch"].isin([CENTS, HALVED])]
RATES = [
    rate_from(true_people, accounts),
    rate_from(unspoilt, accounts),
    rate_from(unspoilt, accounts[accounts["batch"].isin(unspoilt["batch"])]),
]


@must("`faulty_batches` is a list of one or two letters from A to T.")
def batch_letters(faulty_batches):
    found = named(faulty_batches, "batch")
    return 1 <= len(found) <= 2 and found <= set("abcdefghijklmnopqrst")


@must("`response_rate` is a share between 0 and 1, and not a percentage.")
def a_share(response_rate):
    return 0 < np.asarray(response_rate, dtype=float).item() < 1


@must("One of at most two batches that you name is faulty.")
def one_batch(faulty_batches):
    found = named(faulty_batches, "batch")
    return len(found) <= 2 and bool(found & FAULTY)


@must("You name both the batch whose gifts are in cents and the one whose gifts were halved.")
def both_batches(faulty_batches):
    return named(faulty_batches, "batch") == FAULTY


@must("`response_rate` is the dollars banked, over the mean gift, over the letters posted.")
def the_rate(response_rate):
    rate = np.asarray(response_rate, dtype=float).item()
    return any(abs((rate / 100 if rate > 1 else rate) / right - 1) <= 0.05 for right in RATES)


@mistake("That is the share of donors in the file, which the client chose.")
def the_files_share():
    return [CENTS, HALVED], 0.5


@mistake("That is the lessons' rate. This appeal has its own, which follows from the ledger.")
def the_lessons_rate():
    return [CENTS, HALVED], DONOR_RATE


@mistake("The mean gift that you divided by still has the cents in it.")
def rate_from_cents():
    return [CENTS, HALVED], rate_from(sent_people, accounts)


q3 = sealed(
    Variable(
        ["faulty_batches", "response_rate"],
        points=9,
        properties=[one_batch, both_batches, the_rate],
        form=[batch_letters, a_share],
        mistakes=[the_files_share, the_lessons_rate, rate_from_cents],
    )
)

# %% [markdown]
# ## q4. How much?
#
# Set `gift_if_any` to the gift in dollars that you expect from each of the 1,500 rows of `people`,
# donor or not, **supposing that the person gives**. Predict it from what is known before the letter
# is sent, with a model that did not learn from that row.
#
# Grading compares it with what the donors really gave, and `check` does not. It should put their
# gifts in roughly the right order (a rank correlation of at least 0.5), or it earns nothing; so
# does a copy of `gift`. It should also be right on average to within 15%, and have a mean absolute
# error at least a fifth below that of guessing the mean gift. Since it supposes a gift, its mean
# for those who did not give should be at least 70% of its mean for those who did.

# %%
# BEGIN SOLUTION
history = ["last_gift", "average_gift", "largest_gift"]


def logs(rows):
    return np.log1p(rows[history])


def amounts(train, new):
    """Fitted to logarithms, so that a few large gifts do not set the slopes."""
    donors = train[gave[train] == 1]
    inputs = logs(people.iloc[donors])
    model = Ridge(alpha=1).fit(inputs, np.log(gifts[donors]))
    # The exponential of a mean logarithm is less than the mean.
    scale = gifts[donors].mean() / np.exp(model.predict(inputs)).mean()
    return scale * np.exp(model.predict(logs(new)))


gift_if_any = np.zeros(len(people))
for train, test in folds:
    gift_if_any[test] = amounts(train, people.iloc[test])
# END SOLUTION

# %% tags=["grader"]
REAL_GIFTS = true_people.loc[DONORS, "gift"].to_numpy()


@must("`gift_if_any` has a number for each of the 1,500 rows, with none missing.")
def one_for_each(gift_if_any):
    guess = by_row(gift_if_any)
    return len(guess) == len(DONORS) and np.isfinite(guess).all()


@must("The predictions are gifts in dollars, so their mean is above 0.")
def in_dollars(gift_if_any):
    return by_row(gift_if_any).mean() > 0


@must("The mean for those who did not give is at least 70% of the mean for those who did.")
def supposes_a_gift(gift_if_any):
    guess = by_row(gift_if_any)
    return guess[~DONORS].mean() >= 0.7 * guess[DONORS].mean()


@must("Predictions made without the row's own gift have a rank correlation of at least 0.5.")
def ranks_gifts(gift_if_any):
    guess = by_row(gift_if_any)
    ranks = pd.DataFrame({"guess": guess[DONORS], "gift": REAL_GIFTS}).rank()
    is_copied = np.mean(guess[DONORS] == REAL_GIFTS) > 0.8
    return np.isfinite(guess).all() and not is_copied and ranks.corr().iloc[0, 1] >= 0.5


@must("The donors' mean prediction is within 15% of their mean gift.")
def right_on_average(gift_if_any):
    return abs(by_row(gift_if_any)[DONORS].mean() / REAL_GIFTS.mean() - 1) <= 0.15


@must("The mean absolute error is at least a fifth below that of guessing the mean gift.")
def beats_the_mean(gift_if_any):
    error = np.abs(by_row(gift_if_any)[DONORS] - REAL_GIFTS).mean()
    return error <= 0.8 * np.abs(REAL_GIFTS - REAL_GIFTS.mean()).mean()


def ridge_gifts(rows, new):
    model = make_pipeline(standard_recipe(log=True), Ridge(alpha=10))
    return model.fit(rows[facts], rows["gift"]).predict(new[facts])


@mistake("The model also learned from the zeros of those who gave nothing.")
def with_the_zeros():
    return ridge_gifts(true_people, true_people)


@mistake("One batch's gifts are in cents, and the model took them for dollars.")
def with_the_cents():
    return ridge_gifts(sent_people[DONORS], sent_people)


q4 = sealed(
    Variable(
        "gift_if_any",
        points=6,
        properties=[ranks_gifts, right_on_average, beats_the_mean, supposes_a_gift],
        form=[one_for_each, in_dollars, supposes_a_gift],
        mistakes=[with_the_zeros, with_the_cents],
    )
)

# %% [markdown]
# ## q5. Whom to mail
#
# Write `mail(new_people)`. It gets a table like `raw_data("people")` without `gave` and `gift`, and
# returns a decision for each row: `True` or 1 to send a letter, `False` or 0 not to. A probability
# is not a decision, and earns nothing. It may use whatever your notebook has fitted.
#
# Grading has 1,500 other people, of whom 750 gave, as in the file. It weights the donors and the
# others back to their true shares. Your score is the **profit in dollars on a list of 100,000**:
# the gifts of those whom you mail, less the cost of their letters.
#
# Mailing nobody earns 0, and mailing everyone about −80,000. The first level is above what mailing
# all the cheapest addresses earns. A sound model clears all three. So few rows cannot rank two
# sound models, and the levels do not try to. They are no guide to what yours will earn.

# %%
# BEGIN SOLUTION
who = logistic(0.05).fit(people[facts], gave)
# END SOLUTION


def mail(new_people):
    # BEGIN SOLUTION
    p = correct_base_rate(who.predict_proba(new_people[facts])[:, 1], 0.5, response_rate)
    return p * amounts(np.arange(len(people)), new_people) >= new_people["letter_cost"]
    # END SOLUTION


# %% tags=["grader"]
from coursekit.calibration import CalibratedClassifier
from coursekit.ensembles import GradientBoosting
from coursekit.svm import LinearSVM


@must("Each value is a decision (`True` or `False`, 1 or 0), and not a probability or an amount.")
def are_decisions(result):
    return np.isin(np.asarray(result, dtype=float), [0, 1]).all()


def list_profit(truth, decisions):
    chosen = np.asarray(decisions, dtype=float).reshape(len(truth))
    if not np.isin(chosen, [0, 1]).all():
        raise ValueError("each decision must be True or False, or 1 or 0")
    return 100_000 * np.average(
        chosen * (truth["gift"] - truth["letter_cost"]), weights=truth["weight"]
    )


def appeal_trial(rows):
    truth = rows[["gift", "letter_cost"]].assign(weight=stands_for(rows))
    return Trial(case(rows.drop(columns=["gave", "gift"])), truth)


def chance(new, model=None, rate=RATE):
    model = model.fit(true_people[facts], GAVE) if model else who
    return correct_base_rate(model.predict_proba(new[facts])[:, 1], 0.5, rate)


def usual_gifts(new):
    return ridge_gifts(true_people[DONORS], new)


def svm_and_ridge(new_people):
    model = make_pipeline(standard_recipe(), CalibratedClassifier(LinearSVM(C=0.01), k=3))
    return chance(new_people, model) * usual_gifts(new_people) >= new_people["letter_cost"]


def defaults_and_last_gift(new_people):
    model = make_pipeline(standard_recipe(), LogisticRegression())
    return chance(new_people, model) * new_people["last_gift"] >= new_people["letter_cost"]


def boosted(new_people):
    stumps = GradientBoosting(max_depth=1)  # deeper trees overfit 1,500 rows
    model = make_pipeline(standard_recipe(), CalibratedClassifier(stumps, k=3))
    return chance(new_people, model) * usual_gifts(new_people) >= new_people["letter_cost"]


def cheapest_addresses(new_people):
    return new_people["letter_cost"] < 0.6


def one_cost_for_all(new_people):
    return chance(new_people) * usual_gifts(new_people) >= postage.mean()


def one_gift_for_all(new_people):
    return chance(new_people) * REAL_GIFTS.mean() >= new_people["letter_cost"]


@mistake("You mail nearly everyone. The file is half donors, and the list is not.")
def rate_not_corrected(new_people):
    return chance(new_people, rate=0.5) * usual_gifts(new_people) >= new_people["letter_cost"]


@mistake("Your expected gifts are far too large: one batch's gifts are in cents.")
def cents_kept(new_people):
    return (
        chance(new_people) * ridge_gifts(sent_people[DONORS], new_people)
        >= new_people["letter_cost"]
    )


@mistake("You mail those who are likely to give. A letter pays when p times the gift covers it.")
def likely_donors(new_people):
    model = make_pipeline(standard_recipe(), LogisticRegression())
    return model.fit(sent_people[facts], GAVE).predict(new_people[facts])


@mistake("You mail hardly anyone. A letter can pay even when a gift is unlikely.")
def more_likely_than_not(new_people):
    return chance(new_people) >= 0.5


q5 = sealed(
    Challenge(
        mail,
        points=9,
        data=tuple(map(appeal_trial, new_appeals)),
        score=list_profit,
        metric="Profit",
        levels=[10_000, 12_500, 15_000],
        ceiling=38_000,
        forbid=["coursekit.datasets"],
        form=[are_decisions],
        sound=[svm_and_ridge, defaults_and_last_gift, boosted],
        weak=[cheapest_addresses, one_cost_for_all, one_gift_for_all],
        mistakes=[rate_not_corrected, cents_kept, likely_donors, more_likely_than_not],
    )
)

# %% [markdown]
# ## q6. Forecast your score
#
# Forecast the score that your `mail` will get in q5, in dollars for the whole list of 100,000 and
# not per person. It is measured on just 1,500 grading rows, 750 of each kind, so this interval is
# wider than the range for the real list that your report gives the board.
#
# Your own estimate has a standard error (lesson 9.6). The grading score has one too, of the same
# size if it rests on as many rows. Independent errors add as squares: their difference has the
# standard error √(a² + b²). You may take your response rate as known.
#
# The "cost" below is a penalty on your interval, and no money that the client spends.

# %%
# BEGIN SOLUTION
from coursekit.decisions import profit_summary

postage = people["letter_cost"].to_numpy()
p_list = correct_base_rate(p_file, 0.5, response_rate)
mailed = p_list * gift_if_any >= postage
profit = profit_summary(mailed * (gifts - postage), gave, response_rate)
# The grading rows are as many as ours, so their error is as large as our estimate's.
margin = 1.645 * np.sqrt(2) * profit.standard_error
low, high = 100_000 * (profit.mean - margin), 100_000 * (profit.mean + margin)
forecast = known((round(low), round(high)))
# END SOLUTION


# %% tags=["grader"]
def around_estimate(error):
    return 100_000 * (profit.mean - 1.645 * error), 100_000 * (profit.mean + 1.645 * error)


def own_error_alone():
    return around_estimate(profit.standard_error)


def with_the_rates_error():
    earned = mailed * (gifts - postage)
    rate_error = response_rate * gifts[DONORS].std() / np.sqrt(DONORS.sum()) / mean_gift
    from_rate = rate_error * (earned[DONORS].mean() - earned[~DONORS].mean())
    return around_estimate(np.sqrt(2 * profit.standard_error**2 + from_rate**2))


@mistake("That is the profit on a list of which half give. Weight the rows to their true shares.")
def unweighted():
    middle = 100_000 * np.mean(mailed * (gifts - postage))
    return middle - 100_000 * margin, middle + 100_000 * margin


@mistake("That is what the gifts bring in. The letters have to be paid for.")
def before_costs():
    middle = 100_000 * profit_summary(mailed * gifts, gave, response_rate).mean
    return middle - 100_000 * margin, middle + 100_000 * margin


q6 = Forecast(
    "forecast",
    points=8,
    of=q5,
    full=15_000,
    none=72_000,
    coverage=0.9,
    sound=[own_error_alone, with_the_rates_error],
    mistakes=[unweighted, before_costs],
)

# %% [markdown]
# ## q7. What is at stake for the cable company?
#
# Set `break_even` to a number for each of the 4,500 rows of `customers`: the probability of leaving
# at which an offer and no offer have the same expected cost, to within 0.0005.
#
# Set `cost_nobody`, `cost_everybody` and `cost_foresight` to the mean cost per customer in this
# table, in dollars to the nearest cent, had the offer gone to nobody, to everybody, and to just
# those who went on to leave.

# %%
# BEGIN SOLUTION
left = customers["left"].to_numpy()


def threshold(rows):
    wasted = rows["cost_offer_stays"]
    return wasted / (wasted + rows["cost_no_offer_leaves"] - rows["cost_offer_leaves"])


break_even = threshold(customers)
with_offer = np.where(left, customers["cost_offer_leaves"], customers["cost_offer_stays"])
without = left * customers["cost_no_offer_leaves"].to_numpy()
cost_nobody, cost_everybody = without.mean(), with_offer.mean()
cost_foresight = (left * with_offer).mean()
# END SOLUTION


# %% tags=["grader"]
@mistake("An offer to a leaver has a cost too, so it saves less than all of the loss.", credit=0.75)
def free_rescue(customers):
    wasted = customers["cost_offer_stays"]
    return wasted / (wasted + customers["cost_no_offer_leaves"]), *YARDSTICKS


YARDSTICKS = cost_nobody, cost_everybody, cost_foresight
q7 = Variable(
    ["break_even", "cost_nobody", "cost_everybody", "cost_foresight"],
    points=4,
    atol=0.0005,
    rtol=0.001,
    mistakes=[free_rescue],
)

# %% [markdown]
# ## q8. The company's own idea
#
# The company has thought of making the offer wherever it is cheap: to each customer whose
# `cost_offer_stays` is under 65 dollars. It would try this on 5,000 further customers.
#
# Set `trial_saving = (low, high)` to a 90% interval for the **total** that the trial would save,
# against making no offers. A loss is a negative saving. Allow for the luck of those 5,000, and for
# your having only 4,500 to judge by. Each end may be off by 2,500 dollars, so a formula or a
# bootstrap will do.

# %%
# BEGIN SOLUTION
from coursekit.decisions import sum_interval

saved_by_offer = without - with_offer
cheap = profit_summary((customers["cost_offer_stays"] < 65) * saved_by_offer)
trial_saving = sum_interval(
    cheap.mean, cheap.variance, 5000, standard_error=cheap.standard_error, confidence=0.9
)
# END SOLUTION


# %% tags=["grader"]
@mistake("That allows for luck or for the error of your mean, but not both.", credit=0.4)
def luck_alone(cheap):
    return sum_interval(cheap.mean, cheap.variance, 5000, confidence=0.9)


@mistake("That is a 95% interval.", credit=0.6)
def ninety_five(cheap):
    return sum_interval(cheap.mean, cheap.variance, 5000, standard_error=cheap.standard_error)


q8 = Variable("trial_saving", points=4, atol=2500, mistakes=[luck_alone, ninety_five])

# %% [markdown]
# ## q9. Known in time?
#
# The company is wrong about two of the twelve `hours_` columns: they hold values that were recorded
# after the day of the offers. That is a leak (lesson 2.10). One was recorded late for every
# customer. The other was late for only some, and may go with leaving no more strongly than an
# honest column does.
#
# Set `late_columns` to a list of the two names, or of one if you find only one. The first earns a
# third of the points and the second two thirds. A list of more than two earns nothing. `check` does
# not say whether they are right.

# %%
# BEGIN SOLUTION
late_columns = known([LEAK, PARTLY])
# END SOLUTION


# %% tags=["grader"]
@must("`late_columns` is a list of one or two names of `hours_` columns.")
def hours_columns(late_columns):
    found = named(late_columns, "hours")
    return 1 <= len(found) <= 2 and found <= named(HOURS, "hours")


@must("One of at most two columns that you name was recorded late.")
def one_column(late_columns):
    found = named(late_columns, "hours")
    return len(found) <= 2 and bool(found & named([LEAK, PARTLY], "hours"))


@must("You name the column in which some leavers, and hardly any stayers, have next to no hours.")
def the_partly_late(late_columns):
    return named([PARTLY], "hours") <= named(late_columns, "hours")


@must("You name as well the column in which every leaver's hours all but vanish.")
def both_columns(late_columns):
    return named(late_columns, "hours") == named([LEAK, PARTLY], "hours")


@mistake("One is right. The other shows when you plot each column for leavers and for stayers.")
def the_glaring_one():
    return [LEAK]


q9 = sealed(
    Variable(
        "late_columns",
        points=9,
        properties=[one_column, the_partly_late, both_columns],
        form=[hours_columns],
        mistakes=[the_glaring_one],
    )
)

# %% [markdown]
# ## q10. Who gets an offer
#
# Write `offer(new_customers)`. It gets a table like `raw_data("customers")` without `left`, in
# which every column really is as it stood on the day. It returns a decision for each row, in the
# form of q5, and may use whatever your notebook has fitted.
#
# Grading has 4,500 other customers. Your score is the **saving in dollars per customer**, against
# making no offers to the same people. Making none scores 0, and making one to everybody about −24.
# The first level is beyond what luck gives a rule that knows little. A sound model clears all
# three.
#
# Only about one customer in twenty leaves. With so rare a class, a plain linear SVM learns next to
# nothing about who they are, and calibrating its scores cannot mend that: it reaches no level. If
# you use an SVM, give it `class_weight="balanced"` (lesson 7), and then calibrate it. Whatever you
# use, measure its saving on rows that it has not seen, since `check` gives no score.


# %%
# BEGIN SOLUTION
def account(rows, dropped=late_columns):
    inputs = rows.filter(regex="^(x|hours)").drop(columns=dropped)
    return inputs.astype({f"x{n}": str for n in range(42, 47)})


leaving = logistic(0.05).fit(account(customers), left)
# END SOLUTION


def offer(new_customers):
    # BEGIN SOLUTION
    return leaving.predict_proba(account(new_customers))[:, 1] >= threshold(new_customers)
    # END SOLUTION


# %% tags=["grader"]
def mean_saving(truth, decisions):
    chosen = np.asarray(decisions, dtype=float).reshape(len(truth))
    if not np.isin(chosen, [0, 1]).all():
        raise ValueError("each decision must be True or False, or 1 or 0")
    return np.mean(chosen * truth)


def offer_trial(rows):
    rescued = rows["cost_no_offer_leaves"] - rows["cost_offer_leaves"]
    saved = np.where(rows["left"], rescued, -rows["cost_offer_stays"])
    return Trial(case(rows.drop(columns="left")), saved)


def risk(new, model, dropped):
    inputs = sent_customers.drop(columns=["customer", "left", *dropped])
    model = make_pipeline(standard_recipe(), model).fit(inputs, sent_customers["left"])
    return model.predict_proba(new[inputs.columns])[:, 1]


def plain_logistic(new_customers):
    return risk(new_customers, LogisticRegression(), [LEAK, PARTLY]) >= threshold(new_customers)


def boosted_leaving(new_customers):
    return risk(new_customers, GradientBoosting(), [LEAK, PARTLY]) >= threshold(new_customers)


def weighted_svm(new_customers):
    model = CalibratedClassifier(LinearSVM(C=0.1, class_weight="balanced"), k=3)
    return risk(new_customers, model, [LEAK, PARTLY]) >= threshold(new_customers)


def partly_late_kept(new_customers):
    return risk(new_customers, LogisticRegression(), [LEAK]) >= threshold(new_customers)


def one_threshold(new_customers):
    return leaving.predict_proba(account(new_customers))[:, 1] >= break_even.mean()


def no_hours(new_customers):
    return risk(new_customers, LogisticRegression(C=0.1), HOURS) >= threshold(new_customers)


@mistake("Your model leans on a column that was recorded after the leavers had gone.")
def late_column_kept(new_customers):
    return risk(new_customers, LogisticRegression(), []) >= threshold(new_customers)


@mistake("Your scores hardly tell leavers from stayers. An SVM needs class weights for that.")
def unweighted_svm(new_customers):
    model = CalibratedClassifier(LinearSVM(C=0.1), k=3)
    return risk(new_customers, model, [LEAK, PARTLY]) >= threshold(new_customers)


@mistake("You make hardly any offers. One pays long before leaving is more likely than not.")
def likely_leavers(new_customers):
    return leaving.predict(account(new_customers))


q10 = sealed(
    Challenge(
        offer,
        points=12,
        data=tuple(map(offer_trial, new_offers)),
        score=mean_saving,
        metric="Saving",
        levels=[9, 11, 13],
        ceiling=38,
        forbid=["coursekit.datasets"],
        form=[are_decisions],
        sound=[plain_logistic, boosted_leaving, weighted_svm],
        weak=[partly_late_kept, one_threshold, no_hours],
        mistakes=[late_column_kept, unweighted_svm, likely_leavers],
    )
)

# %% [markdown]
# ## q11. The report
#
# Write to the agency's director, who knows what a percentage and a profit are, and has not taken
# this course. About two pages, with two or three figures.

# %% tags=["grader"]
q11 = Report(
    rubric={
        "opens with what each client should do, and what that is worth against contacting "
        "everyone and nobody": 4,
        "says what was wrong in each client's records, on what evidence, and what was "
        "done about it": 5,
        "shows how the response rate was worked out, and where it enters both the "
        "decisions and the profit": 4,
        "gives held-out evidence that the chances of a gift are calibrated for the file, and "
        "compares the gift model with a simple guess": 4,
        "derives the board's 90% range for the profit on the real list of 100,000, and "
        "separates the error of the estimate from luck": 5,
        "explains why customers have different thresholds, and says what the evidence "
        "shows about the company's own idea": 3,
        "has labelled figures that the text uses, in words that the director can follow": 3,
        "names an assumption of each campaign that these records cannot test": 2,
    }
)

# %% tags=["model-answer"]
from coursekit.decisions import profit_interval

is_donor, is_faulty = gave == 1, (people["batch"] == faulty_batches[0]).to_numpy()
is_halved = (people["batch"] == faulty_batches[1]).to_numpy()
of_last = (people["gift"] / people["last_gift"].clip(lower=1))[is_donor]
share_mailed = profit_summary(mailed, gave, response_rate).mean
mail_all = 100_000 * profit_summary(gifts - postage, gave, response_rate).mean
real_list = profit_interval(
    mailed * (gifts - postage), 100_000, gave, response_rate, confidence=0.9
)
gift_errors = [
    np.abs(guess - gifts)[is_donor].mean()
    for guess in (gift_if_any, mean_gift, people["last_gift"])
]

p_leave = cross_val_predict(logistic(0.05), account(customers), left, 5, "predict_proba")[:, 1]
offered = p_leave >= break_even
saving = profit_summary(offered * saved_by_offer)
late_hours = customers.groupby("left")[late_columns[0]].median()
next_to_none = customers[late_columns[1]] < customers[late_columns[1]].median() / 10

# %% [markdown] tags=["model-answer"]
# **To the director: what to tell the two clients**
#
# **The veterans organization should write to about {{ share_mailed:.0% }} of its list, and can
# expect to clear {{ round(100_000 * profit.mean, -3):,.0f }} dollars.** My 90% range is
# {{ round(real_list[0], -3):,.0f }} to {{ round(real_list[1], -3):,.0f }}. Writing to nobody earns
# nothing; writing to everyone loses about {{ round(-mail_all, -3):,.0f }}.
#
# **The cable company should make its offer to about {{ offered.mean():.0% }} of its customers.**
# That saves about {{ saving.mean:.0f }} dollars per customer, give or take
# {{ 1.645 * saving.standard_error:.0f }}, out of the {{ cost_nobody:.0f }} that doing nothing
# costs. An offer to everybody would raise the cost to {{ cost_everybody:.0f }}.
#
# **The appeal's records.** The largest gifts all came from batch {{ faulty_batches[0] }}. Its
# typical gift was {{ people["gift"][is_donor & is_faulty].median():,.0f }}, against
# {{ people["gift"][is_donor & ~is_faulty].median():.0f }} elsewhere, yet the ledger shows no such
# windfall. They were typed in cents, so I divided them by 100. In batch {{ faulty_batches[1] }} the
# typical donor seemed to give {{ of_last[is_halved[is_donor]].median():.0% }} of their last gift,
# against {{ of_last[~is_halved[is_donor]].median():.0% }} elsewhere, yet the ledger shows no such
# shortfall. I doubled those. The mean gift is then
# {{ mean_gift:.2f }} dollars. The ledger's {{ ledger["banked"].sum():, }} dollars therefore came
# from about {{ round(ledger["banked"].sum() / mean_gift, -1):,.0f }} donors, who are
# {{ response_rate:.1% }} of the {{ ledger["letters"].sum():, }} people who got a letter. The file
# is half donors. So I lowered every predicted chance to suit the real rate, and weighted donors and
# others back to their real shares whenever I added up a profit.
#
# **Whom to mail.** One model (logistic regression) gives the chance of a gift. Another predicts its
# size from earlier gifts. We write when chance times size covers that person's letter. I tested
# both on people from whom they had not learned. The chances can be taken at their word: in the
# diagram of q2, the predicted and observed shares differ by {{ 100 * curve.error:.1f }} percentage
# points on average. The size is off by {{ gift_errors[0]:.2f }} dollars on average, against
# {{ gift_errors[1]:.2f }} for guessing the mean gift. Guessing the last gift is off by
# {{ gift_errors[2]:.2f }}, so the model is no better than that. Figure 1 shows that the profit is
# flat near our choice.

# %% tags=["model-answer"]
order = np.argsort(-p_list * gift_if_any / postage)
weight = np.where(is_donor, response_rate, 1 - response_rate) / (len(people) / 2)
shares = 100 * weight[order].cumsum()
totals = 100_000 * (weight * (gifts - postage))[order].cumsum()

_, ax = plt.subplots(figsize=(6.5, 3.4), layout="constrained")
ax.plot(shares, totals)
ax.axhline(0, color="grey", linewidth=0.8)
ax.axvline(100 * share_mailed, color="black", linestyle=":", label="our rule")
ax.set(
    xlabel="Percentage of the list mailed, best return on a letter first", ylabel="Profit, dollars"
)
ax.set_title("Figure 1. Profit on a list of 100,000")
ax.legend()
plt.show()

# %% [markdown] tags=["model-answer"]
# **How sure is the profit?** There are two doubts. Our estimate rests on 1,500 people, and has a
# standard error (a typical miss) of {{ round(100_000 * profit.standard_error, -2):,.0f }} dollars.
# The luck of who gives among 100,000 adds one of only
# {{ round((100_000 * profit.variance) ** 0.5, -2):,.0f }}. The range above comes from redrawing
# both many times. Our own test is on just 1,500 further people, whose error is as large as the
# estimate's. For that test I allow 1.645 × √2 standard errors on each side, and forecast
# {{ round(forecast[0], -3):, }} to {{ round(forecast[1], -3):, }}.
#
# **The cable company's records.** My first model was too good to believe,
# and rested on `{{ late_columns[0] }}`. The typical leaver shows {{ late_hours[1]:.1f }}
# hours there, and the typical stayer {{ late_hours[0]:.1f }} (Figure 2). Plotting the other kinds
# of programme showed a smaller heap near zero in `{{ late_columns[1] }}`: of the
# {{ next_to_none.sum() }} customers with under a tenth of the usual hours,
# {{ left[next_to_none].sum() }} left. These values must have been read after the leavers were
# disconnected, so I left both columns out.

# %% tags=["model-answer"]
figure, panels = plt.subplots(1, 2, figsize=(8, 3.4), layout="constrained")
for ax, late_column in zip(panels, late_columns):
    for name, group in ("stayed", 0), ("left", 1):
        hours = customers.loc[left == group, late_column]
        each = np.full(len(hours), 100 / len(hours))
        ax.hist(hours.clip(upper=30), np.arange(32), weights=each, alpha=0.6, label=name)
    ax.set(xlabel=f"{late_column} (30 and over together)", ylabel="Percentage of the group")
    ax.legend()
figure.suptitle("Figure 2. Two columns that were recorded too late")
plt.show()

# %% [markdown] tags=["model-answer"]
# **Who gets an offer.** An offer pays when the chance of leaving passes a threshold, which is low
# where the offer is cheap and the customer valuable. Thresholds run from {{ break_even.min():.1% }}
# to {{ break_even.max():.1% }}. Among those chosen, the model expected
# {{ p_leave[offered].mean():.1% }} to leave and {{ left[offered].mean():.1% }} did, on rows that it
# had not seen. The company's idea of making only the cheap offers ignores who is likely to go. On
# 5,000 customers it could lose {{ round(-trial_saving[0], -3):,.0f }} dollars or save
# {{ round(trial_saving[1], -3):,.0f }}. Our rule should save about
# {{ round(5000 * saving.mean, -3):,.0f }}.
#
# **What the records cannot show.** I assume that the next appeal draws as well as the last, and
# that those who get no letter give nothing. No customer in the file got an offer, so its effect is
# the company's assumption, built into the costs. It should withhold the offer from a random few of
# those chosen, and measure it.
