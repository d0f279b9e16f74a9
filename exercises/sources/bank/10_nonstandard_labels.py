# %% [markdown]
# # Exam questions: nonstandard labels

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. The applicants who were turned away
#
# A lender sorts its applicants into two bands, and records nothing else about them. For each band
# in turn, `applied` is the number of applicants, `approved` the number who got a loan, and `repaid`
# the number of those who repaid it. Approval also rested on an interview. So the lender assumes
# that, within a band, a rejected applicant's **odds** of repaying are `ratio` times those of an
# approved one.
#
# Under that assumption, what share of **all** the applicants would have repaid, had everyone got a
# loan? Give a proportion between 0 and 1.


# %% tags=["grader"]
def repayment_with_rejects(applied, approved, repaid, ratio):
    total = 0
    for n, loans, good in zip(applied, approved, repaid):
        odds = ratio * good / (loans - good)
        total += good + (n - loans) * odds / (1 + odds)
    return total / sum(applied)


@mistake("You multiplied the probability by the ratio. It applies to the odds.", credit=1 / 3)
def ratio_of_probabilities(applied, approved, repaid, ratio):
    bands = zip(applied, approved, repaid)
    return sum(good + (n - loans) * ratio * good / loans for n, loans, good in bands) / sum(applied)


@mistake("That takes the rejected to be like the approved of their band, which is a ratio of 1.")
def rejects_like_the_approved(applied, approved, repaid, ratio):
    return sum(n * good / loans for n, loans, good in zip(applied, approved, repaid)) / sum(applied)


def draw_loan_bands(rng):
    approved = [100 * int(rng.integers(4, 9)), 100 * int(rng.integers(1, 4))]
    rejected = [100 * int(rng.integers(1, 4)), 100 * int(rng.integers(3, 9))]
    percent = [int(rng.choice([80, 85, 90, 95])), int(rng.choice([50, 60, 70, 75]))]
    return {
        "applied": [a + r for a, r in zip(approved, rejected)],
        "approved": approved,
        "repaid": [a * p // 100 for a, p in zip(approved, percent)],
        "ratio": float(rng.choice([0.2, 0.25, 0.4, 0.5])),
    }


def reject_band_working(band, applied, approved, repaid, ratio):
    good, bad, rejected = (
        repaid[band],
        approved[band] - repaid[band],
        applied[band] - approved[band],
    )
    odds = ratio * good / bad
    p = odds / (1 + odds)
    return (
        rf"the approved have the odds ${good}/{bad}$, so the rejected have the odds "
        rf"${ratio} \times {good}/{bad} = {odds:.4g}$ and the probability "
        rf"${odds:.4g}/{1 + odds:.5g} = {p:.4f}$. Of the {rejected} rejected, we expect "
        rf"{rejected * p:.1f} to repay"
    )


q1 = Number(
    repayment_with_rejects,
    points=3,
    tolerance=0.002,
    mistakes=[ratio_of_probabilities, rejects_like_the_approved],
    draw=draw_loan_bands,
)

# %% [markdown] tags=["model-answer"]
# The outcomes of the approved are known. For the rejected, go from the approved applicants' odds to
# theirs, and from odds to a probability by $p = \text{odds}/(1 + \text{odds})$.
#
# - In the first band {{ reject_band_working(0, applied, approved, repaid, ratio) }}.
# - In the second band {{ reject_band_working(1, applied, approved, repaid, ratio) }}.
#
# Add the {{ sum(repaid) }} who did repay, and divide by all the applicants:
# ${{ answer * sum(applied):.1f }} / {{ sum(applied) }} = {{ answer:.4f }}$.
#
# The records cannot check the ratio, so an honest report repeats this for several ratios.

# %% [markdown]
# ## q2. Who gets a voucher?
#
# A shop has three kinds of customer, and `customers` gives the number of each. A large randomised
# trial found the probability that each kind buys: `with_voucher` if sent a voucher, and
# `without_voucher` if not. A purchase earns the shop `margin` dollars either way. Every voucher
# sent costs it `cost` dollars, whether or not the customer buys.
#
# The shop may send vouchers to any of the kinds. With the best choice, by how many dollars does its
# expected profit exceed that of sending none?


# %% tags=["grader"]
def best_voucher_gain(customers, with_voucher, without_voucher, margin, cost):
    kinds = zip(customers, with_voucher, without_voucher)
    return sum(n * max(0, margin * (p1 - p0) - cost) for n, p1, p0 in kinds)


@mistake(
    "You sent to every kind with a positive uplift. It must also cover the cost.", credit=2 / 3
)
def any_positive_uplift(customers, with_voucher, without_voucher, margin, cost):
    kinds = zip(customers, with_voucher, without_voucher)
    return sum(n * (margin * (p1 - p0) - cost) for n, p1, p0 in kinds if p1 > p0)


@mistake("You credited the voucher with purchases that would have been made anyway.")
def outcome_for_uplift(customers, with_voucher, without_voucher, margin, cost):
    return sum(n * max(0, margin * p1 - cost) for n, p1 in zip(customers, with_voucher))


def draw_voucher_trial(rng):
    without = [rng.integers(5, 21), rng.integers(25, 41), rng.integers(60, 81)]
    uplift = [rng.integers(15, 26), rng.integers(11, 15), rng.integers(1, 4)]
    order = rng.permutation(3)
    return {
        "customers": (100 * rng.integers(2, 10, 3)).tolist(),
        "with_voucher": [int(without[i] + uplift[i]) / 100 for i in order],
        "without_voucher": [int(without[i]) / 100 for i in order],
        "margin": int(rng.choice([40, 50, 60])),
        "cost": int(rng.integers(2, 5)),
    }


def voucher_working(customers, with_voucher, without_voucher, margin, cost):
    lines = ["| Kind | Uplift | Gain per voucher | Send? | Gain in all |", "|---|---|---|---|---|"]
    for kind, (n, p1, p0) in enumerate(zip(customers, with_voucher, without_voucher), 1):
        gain = margin * (p1 - p0) - cost
        choice = rf"yes | ${n} \times {gain:.2f} = {n * gain:.0f}$" if gain > 0 else "no | 0"
        each = rf"${margin} \times {p1 - p0:.2f} - {cost} = {gain:.2f}$"
        lines.append(f"| {kind} | {p1 - p0:.2f} | {each} | {choice} |")
    return "\n".join(lines)


q2 = Number(
    best_voucher_gain,
    points=3,
    tolerance=10,
    mistakes=[any_positive_uplift, outcome_for_uplift],
    draw=draw_voucher_trial,
)

# %% [markdown] tags=["model-answer"]
# A voucher earns only the purchases that it causes. Their probability is the uplift: the chance of
# buying with a voucher less the chance without. Send one when the margin times the uplift exceeds
# the cost.
#
# {{ voucher_working(customers, with_voucher, without_voucher, margin, cost) }}
#
# The total gain is {{ answer:.0f }} dollars. The kind that is likeliest to buy gets no voucher,
# because nearly all of those buyers would have bought anyway.

# %% [markdown]
# ## q3. Not on the register
#
# A city has `buildings` buildings. A reliable survey says that a share `base_rate` of them have
# lead pipes. A register lists `listed` buildings, all of which have lead pipes. Assume that every
# building with lead pipes had the same chance of being listed, whatever its features.
#
# A perfectly accurate probability model, trained to predict from a building's features whether it
# is **listed**, gives one building the probability `g`. That building is not on the register. What
# is the probability that it has lead pipes? Give a number between 0 and 1.


# %% tags=["grader"]
def unlisted_positive_chance(buildings, base_rate, listed, g):
    c = listed / (buildings * base_rate)
    return (1 - c) / c * g / (1 - g)


@mistake("That is g/c, the probability before we learn that it is not listed.", credit=1 / 3)
def before_seeing_the_register(buildings, base_rate, listed, g):
    return g * buildings * base_rate / listed


@mistake("That is the chance of lead pipes and no listing. Divide by 1 − g.", credit=2 / 3)
def positive_and_unlisted(buildings, base_rate, listed, g):
    return g * buildings * base_rate / listed - g


def draw_pipe_register(rng):
    buildings, percent = 10000 * int(rng.integers(2, 9)), int(rng.choice([10, 15, 20, 25, 30]))
    c = int(rng.choice([25, 30, 40, 50, 60]))
    return {
        "buildings": buildings,
        "base_rate": percent / 100,
        "listed": buildings * percent * c // 10000,
        "g": int(rng.integers(c * 2 // 5, c * 17 // 20)) / 100,
    }


q3 = Number(
    unlisted_positive_chance,
    points=3,
    tolerance=0.002,
    mistakes=[before_seeing_the_register, positive_and_unlisted],
    draw=draw_pipe_register,
)

# %% [markdown] tags=["model-answer"]
# There are ${{ base_rate }} \times {{ buildings }} = {{ base_rate * buildings:.0f }}$ buildings
# with lead pipes, so the chance that one of them is listed is
# $c = {{ listed }} / {{ base_rate * buildings:.0f }} = {{ listed / base_rate / buildings:.2f }}$.
#
# To be listed, a building must have lead pipes and then be picked, so $g = cp$. Among buildings
# with these features, the share with lead pipes is therefore
# $p = g/c = {{ g * base_rate * buildings / listed:.4f }}$.
#
# Of such buildings, a share $1 - g$ are unlisted, and a share $p - g$ are unlisted and have lead
# pipes. So
#
# $$P(y = 1 \mid x, s = 0) = \frac{p - g}{1 - g}
# = \frac{ {{ answer * (1 - g):.4f }} }{ {{ 1 - g:.2f }} } = {{ answer:.4f }}.$$

# %% [markdown]
# ## q4. Weights for a new region
#
# A model of crop yield is trained on farms in one region, for use in a drier one. The two ranges of
# rainfall overlap, and yield depends on the features in the same way in both regions. That
# dependence is exactly linear, with noise of constant variance, and the model is a linear
# regression. Compared with an unweighted fit, what should you expect from giving the training rows
# their exact importance weights?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "Less bias in the new region, at the price of more variance",
            "That is the trade for a model that is too simple. This one has no bias to remove.",
        ),
        wrong(
            "Less variance in the new region, and no change in bias",
            "Unequal weights lower the effective sample size, so the variance rises.",
        ),
        right(
            "More variance, and no change in bias",
            "A correct model learns the same line from any mix of rows, and weights waste some.",
        ),
        wrong(
            "The very same fitted coefficients",
            "Both fits aim at the same line, but they weigh the sample's noise differently.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# This is covariate shift: $P(x)$ changes and $P(y \mid x)$ does not. Weights tell a model that must
# be wrong somewhere where to be right. Here the model can be right everywhere, so the unweighted
# fit is already unbiased in both regions. The weighted fit is unbiased too, but it leans on the few
# dry farms. Its effective sample size is smaller, so it has more variance and gains nothing.

# %% [markdown]
# ## q5. The alarm is silent
#
# A factory's model predicts from sensor readings $x$ whether a part is faulty ($y = 1$). Parts that
# it flags are scrapped untested. The others are shipped, and every fault among them is reported.
# Each month an engineer trains a classifier to tell this month's readings from those of the
# training set. Its AUC on held-out rows is always about 0.5. The engineer concludes: "Nothing has
# drifted, so the model is as accurate as ever."
#
# 1. What does the AUC support? Name a kind of change that it cannot detect, and give an example of
#    how that could happen in this factory.
# 2. Explain why the fault reports, even with importance weights, cannot give the model's precision.
# 3. Say what data the factory should collect to estimate it.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Says that the AUC is evidence only that the distribution of the readings is unchanged": 1,
        "Names a change in P(y given x), or concept drift, with an example that leaves x alone": 1,
        "Says that flagged parts have no chance of a label, so no weight can stand in for them": 1,
        "Proposes testing a random sample of the flagged parts (or all of them)": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. The classifier sees only $x$, so its failure suggests that $P(x)$ is unchanged. It says nothing
#    about $P(y \mid x)$, and a change in that is concept drift. For example, a new supplier's alloy
#    might give the same readings as the old one, and yet crack at readings that used to be safe.
#    The model would then be worse, and the AUC still 0.5.
# 2. Precision is the share of flagged parts that are faulty. The reports cover only parts that were
#    not flagged. A flagged part has a propensity of zero, so there is no overlap: no labelled part
#    has such readings, and no weight can make one stand for it.
# 3. Before scrapping, test a small share of the flagged parts, chosen at random. The share of those
#    that are faulty estimates the precision. Repeat it every month, since only fresh labels reveal
#    concept drift.
