# %% [markdown]
# # Exam questions: rare classes

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. A larger budget
#
# In a list of customers, `base_rate` percent would buy. A model ranks the list. Calling the top
# `small` percent has the lift `small_lift`, and calling the top `large` percent has the lift
# `large_lift`. Lift is the share of the calls that succeed, divided by the base rate.
#
# The firm raises its budget from the smaller share to the larger. What percentage of the
# **additional** calls succeed?


# %% tags=["grader"]
def success_of_additional_calls(base_rate, small, small_lift, large, large_lift):
    return base_rate * (large * large_lift - small * small_lift) / (large - small)


@mistake(
    "That is the precision of all the calls in the larger budget, including the best ones"
    " at the top."
)
def precision_of_larger_budget(base_rate, small, small_lift, large, large_lift):
    return base_rate * large_lift


@mistake(
    "The additional sales are right, but you divided them by all the calls, not by the "
    "additional ones.",
    credit=2 / 3,
)
def additional_sales_over_all_calls(base_rate, small, small_lift, large, large_lift):
    return base_rate * (large * large_lift - small * small_lift) / large


@mistake("That is the lift of the additional calls. Multiply it by the base rate.", credit=2 / 3)
def lift_of_additional_calls(base_rate, small, small_lift, large, large_lift):
    return (large * large_lift - small * small_lift) / (large - small)


def draw_two_budgets(rng):
    small = int(rng.choice([5, 10]))
    large, small_lift = small + int(rng.choice([10, 15, 20])), int(rng.integers(35, 56)) / 10
    further = rng.uniform(1.1, 1.9)
    return {
        "base_rate": int(rng.integers(3, 10)),
        "small": small,
        "small_lift": small_lift,
        "large": large,
        "large_lift": round((small * small_lift + (large - small) * further) / large, 1),
    }


q1 = Number(
    success_of_additional_calls,
    points=3,
    tolerance=0.1,
    draw=draw_two_budgets,
    mistakes=[
        precision_of_larger_budget,
        additional_sales_over_all_calls,
        lift_of_additional_calls,
    ],
)

# %% [markdown] tags=["model-answer"]
# The length of the list does not matter, so take 10,000 customers. The precision of a budget is its
# lift times the base rate.
#
# - The smaller budget makes {{ 100 * small }} calls at a precision of
#   {{ base_rate * small_lift:g }}%, for {{ small * base_rate * small_lift:g }} sales.
# - The larger makes {{ 100 * large }} calls at a precision of {{ base_rate * large_lift:g }}%, for
#   {{ large * base_rate * large_lift:g }} sales.
#
# The larger budget includes the smaller. So the {{ 100 * (large - small) }} additional calls bring
# {{ answer * (large - small):g }} sales, and {{ answer:.2f }} percent of them succeed. That figure,
# and not the precision of the whole budget, says whether they pay.

# %% [markdown]
# ## q2. An alarm with no dial
#
# An alarm gives each machine a score of 1 or 0, and nothing in between. It is tested on `machines`
# machines, of which `faulty` are faulty; those are the positives. When a score of 1 is called
# positive, its recall is `recall` and its precision is `precision`, both as proportions.
#
# What is the AUC of its scores on this test set? A tied pair counts one half.


# %% tags=["grader"]
def auc_of_yes_no_alarm(machines, faulty, recall, precision):
    false_alarms = faulty * recall * (1 / precision - 1)
    fpr = false_alarms / (machines - faulty)
    return (1 + recall - fpr) / 2


@mistake(
    "You counted only the pairs that the faulty machine wins. Each tied pair adds one half.",
    credit=2 / 3,
)
def alarm_ties_dropped(machines, faulty, recall, precision):
    return recall * (1 - faulty * recall * (1 / precision - 1) / (machines - faulty))


@mistake(
    "The false-positive rate is not 1 less the precision. It divides the false alarms by "
    "the sound machines.",
    credit=1 / 3,
)
def fpr_as_rest_of_precision(machines, faulty, recall, precision):
    return (recall + precision) / 2


def alarm_fpr(machines, faulty, recall, precision):
    return faulty * recall * (1 / precision - 1) / (machines - faulty)


def draw_alarm_test(rng):
    while True:
        faulty, recall, precision = (
            20 * int(rng.integers(2, 7)),
            5 * int(rng.integers(9, 19)),
            int(rng.choice([20, 25, 30, 40])),
        )
        machines = 100 * int(rng.integers(8, 21))
        given = {
            "machines": machines,
            "faulty": faulty,
            "recall": recall / 100,
            "precision": precision / 100,
        }
        apart = abs(alarm_ties_dropped(**given) - fpr_as_rest_of_precision(**given))
        if faulty * recall % precision == 0 and alarm_fpr(**given) < 0.3 and apart > 0.01:
            return given


q2 = Number(
    auc_of_yes_no_alarm,
    points=3,
    tolerance=0.002,
    draw=draw_alarm_test,
    mistakes=[alarm_ties_dropped, fpr_as_rest_of_precision],
)

# %% [markdown] tags=["model-answer"]
# The alarm finds $tp = {{ recall }} \times {{ faulty }} = {{ recall * faulty:g }}$ faults. It
# sounds ${{ recall * faulty:g }} / {{ precision }} = {{ recall * faulty / precision:g }}$ times, so
# $fp = {{ recall * faulty * (1 / precision - 1):g }}$. Among the {{ machines - faulty }} sound
# machines, that is a false-positive rate of $u =
# {{ alarm_fpr(machines, faulty, recall, precision):.4f }}$.
#
# Write $r$ for the recall. A random faulty machine outranks a random sound one with the probability
# $r(1 - u)$, and ties with it with the probability $ru + (1 - r)(1 - u)$. So
#
# $$\text{AUC} = r(1 - u) + \tfrac12 \bigl(ru + (1 - r)(1 - u)\bigr) = \frac{1 + r - u}{2} =
# {{ answer:.4f }}.$$
#
# The same number is the area under the ROC curve, two straight lines that meet at $(u, r)$.

# %% [markdown]
# ## q3. Two remedies at once
#
# A table has `negatives` negative rows and far fewer positive ones. For training, every positive is
# kept, with a random `kept` of the negatives. An SVM then multiplies each positive's hinge loss by
# `C_positive`, and each negative's by `C_negative`. The labels are $\pm 1$.
#
# Consider a large group of identical customers, of whom a share $p$ are positive in the
# **original** table. The SVM is free to give this group any score between $-1$ and $+1$; ignore the
# penalty on $w$. Above what $p$ does the group get a positive score? Give a number between 0 and 1.


# %% tags=["grader"]
def turning_share_with_both_remedies(negatives, kept, C_positive, C_negative):
    against = C_negative * kept / negatives
    return against / (C_positive + against)


@mistake(
    "That allows for the class weights only. The group has also lost most of its negatives.",
    credit=1 / 3,
)
def turn_from_weights_alone(negatives, kept, C_positive, C_negative):
    return C_negative / (C_positive + C_negative)


@mistake(
    "That allows for the undersampling only. The two classes also have different weights.",
    credit=1 / 3,
)
def turn_from_sampling_alone(negatives, kept, C_positive, C_negative):
    return kept / (negatives + kept)


@mistake("Those are the odds p / (1 − p) at the turn. Convert them to a share.", credit=2 / 3)
def turn_left_as_odds(negatives, kept, C_positive, C_negative):
    return C_negative * kept / negatives / C_positive


def draw_both_remedies(rng):
    negatives, light = 10000 * int(rng.integers(2, 9)), int(rng.integers(2, 5))
    return {
        "negatives": negatives,
        "kept": negatives * int(rng.integers(4, 11)) // 20,
        "C_positive": light + int(rng.integers(2, 7)),
        "C_negative": light,
    }


q3 = Number(
    turning_share_with_both_remedies,
    points=3,
    tolerance=0.001,
    draw=draw_both_remedies,
    mistakes=[turn_from_weights_alone, turn_from_sampling_alone, turn_left_as_odds],
    skip=[19, 81],
)

# %% [markdown] tags=["model-answer"]
# Undersampling keeps the share $s = {{ kept }} / {{ negatives }} = {{ kept / negatives:g }}$ of the
# negatives. For each original member of the group, training therefore sees $p$ positives and
# $s(1 - p)$ negatives. At a score $f$ between $-1$ and $+1$, their weighted hinge loss is
#
# $$C_+\,p\,(1 - f) + C_-\,s\,(1 - p)(1 + f).$$
#
# This is a straight line in $f$. It falls as $f$ rises, so that the best score is $+1$, when
# $C_+\,p > C_-\,s\,(1 - p)$. Here $C_-\,s = {{ C_negative * kept / negatives:g }}$, so the
# condition is
#
# $$p > \frac{ {{ C_negative * kept / negatives:g }} }{ {{ C_positive }} +
# {{ C_negative * kept / negatives:g }} } = {{ answer:.4f }}.$$
#
# Keeping a share $s$ of the negatives acts like multiplying their weight by $s$.

# %% [markdown]
# ## q4. Matching people to jobs
#
# An agency predicts the rare event that an applicant is hired for a job. It describes a pair by the
# applicant's features followed by the job's features, and trains a linear SVM on a large sample of
# real pairs. For each applicant it then lists all the jobs, in order of score. What will it find?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        right(
            "Every applicant gets the jobs in the same order",
            "The applicant's part of the score is the same for all jobs, so it cannot affect "
            "their order.",
        ),
        wrong(
            "The order suits each applicant, if the classes were weighted",
            "Class weights change the fitted weights, but the score is still one part for each "
            "side.",
        ),
        wrong(
            "The order suits each applicant, if there were enough hires",
            "No amount of data helps when the model cannot represent a fit between the two.",
        ),
        wrong(
            "Every job gets the same score for any one applicant",
            "The job's features have weights of their own, so jobs can differ in score.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# With the applicant's features $x$ and the job's $x'$, the score is
# $w_1 \cdot x + w_2 \cdot x' + b$. For one applicant, $w_1 \cdot x + b$ is a constant. The jobs are
# therefore ordered by $w_2 \cdot x'$ alone, and **every applicant gets the same order**.
#
# The model can learn which jobs are easy to get, but not who suits which job. That needs features
# of the pair, such as products of an applicant's feature and a job's.

# %% [markdown]
# ## q5. Choosing a detector
#
# A test set has 100 false insurance claims, the positives, and 10,000 honest ones. Two detectors
# rank them, from the most suspicious down, with no ties.
#
# - Detector A puts 500 honest claims first, then all the false ones, and then the other honest
#   ones.
# - Detector B puts 60 false claims first, then all the honest ones, and then the other false ones.
#
# The insurer can investigate 100 claims from a set of this size. A manager says: "AUC covers every
# threshold, so the detector with the higher AUC is the better one at any budget."
#
# 1. Find each detector's AUC.
# 2. Find each one's precision at the insurer's budget, and choose between them.
# 3. What is wrong with the manager's argument?
# 4. Above what budget does the other detector find more false claims?

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Finds AUCs of 0.95 for A and 0.60 for B": 1,
        "Finds precisions of 0 for A and 0.60 for B at 100 claims, and chooses B": 1,
        "Says that AUC averages over thresholds (or that ROC curves can cross), so it need "
        "not hold at one budget": 1,
        "Finds that A is ahead above 560 investigations (561 or more)": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. AUC is the share of pairs of a false and an honest claim in which the false one ranks higher.
#    Under A, each false claim beats 9,500 of the 10,000 honest ones: 0.95. Under B, 60 beat them
#    all and 40 beat none: 0.60.
# 2. A's top 100 are all honest, a precision of 0. B's top 100 hold 60 false claims, a precision of
#    0.60. The insurer should choose B.
# 3. AUC is an *average* over all thresholds, most of which the insurer will never use. A higher
#    average does not mean a higher value everywhere, and these two ROC curves cross. With a known
#    budget, measure at that budget.
# 4. B stays at 60 until it has gone through every honest claim. A reaches 60 after $500 + 60 = 560$
#    investigations, and is ahead above that.
