# %% [markdown]
# # Exam questions: data preparation

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. Two groups drawn by lot
#
# Customers were assigned by lot to group A, of `n_a` people, or group B, of `n_b`. The standard
# deviations of their ages are `sd_a` and `sd_b` years. A report gives only the standardised
# difference in age, `difference`: B's mean less A's, divided by the square root of the plain
# average of the two variances.
#
# To judge whether chance could explain the gap, find $z$: B's mean less A's, divided by the
# standard error of that gap. The groups are independent. Use each group's own variance, and the
# standard deviations as they are given.


# %% tags=["grader"]
def z_from_standardised_gap(n_a, n_b, sd_a, sd_b, difference):
    gap = difference * ((sd_a**2 + sd_b**2) / 2) ** 0.5
    return gap / (sd_a**2 / n_a + sd_b**2 / n_b) ** 0.5


@mistake(
    "You took the standardised difference for the gap itself. Turn it back into years first.",
    credit=1 / 3,
)
def gap_left_standardised(n_a, n_b, sd_a, sd_b, difference):
    return difference / (sd_a**2 / n_a + sd_b**2 / n_b) ** 0.5


@mistake("You added the two means' standard errors. It is their variances that add.", credit=2 / 3)
def standard_errors_of_groups_added(n_a, n_b, sd_a, sd_b, difference):
    return difference * ((sd_a**2 + sd_b**2) / 2) ** 0.5 / (sd_a / n_a**0.5 + sd_b / n_b**0.5)


@mistake(
    "You divided by the total size. Each group's mean has its own variance, over its own size.",
    credit=1 / 3,
)
def groups_counted_as_one(n_a, n_b, sd_a, sd_b, difference):
    return difference * (n_a + n_b) ** 0.5


q1 = Number(
    z_from_standardised_gap,
    points=3,
    tolerance=0.02,
    draw=lambda rng: {
        "n_a": 100 * int(rng.integers(2, 6)),
        "n_b": 100 * int(rng.integers(6, 13)),
        "sd_a": int(rng.integers(8, 12)),
        "sd_b": int(rng.integers(12, 17)),
        "difference": int(rng.integers(6, 25)) / 100,
    },
    mistakes=[gap_left_standardised, standard_errors_of_groups_added, groups_counted_as_one],
)

# %% [markdown] tags=["model-answer"]
# First recover the gap in years. The variances are {{ sd_a**2 }} and {{ sd_b**2 }}, with the
# average {{ (sd_a**2 + sd_b**2) / 2:g }}, so
#
# $$\bar b - \bar a = {{ difference }} \times \sqrt{ {{ (sd_a**2 + sd_b**2) / 2:g }} } =
# {{ difference * ((sd_a**2 + sd_b**2) / 2) ** 0.5:.4f }}.$$
#
# A group's mean has the group's variance divided by its size, and the variances of independent
# means add. The gap's standard error is
#
# $$\sqrt{ {{ sd_a**2 }} / {{ n_a }} + {{ sd_b**2 }} / {{ n_b }} } =
# {{ (sd_a**2 / n_a + sd_b**2 / n_b) ** 0.5:.4f }}.$$
#
# The gap divided by its standard error is $z = {{ answer:.2f }}$. The standardised difference says
# whether the gap is large; only $z$ takes the sizes of the groups into account.

# %% [markdown]
# ## q2. A setting that nobody wrote down
#
# A column of shop names is target-encoded with smoothing. Each shop is treated as if it had,
# besides its own training rows, $m$ more rows at the overall training mean of the 0/1 label, which
# is `overall`. The shop's code is the mean label of all those rows. The same $m$ serves every shop,
# but its value has been lost.
#
# Shop A has `rows_a` training rows, none of them positive, and its code is `code_a`. Shop B has
# `rows_b` training rows, of which `positives_b` are positive. What code does a new row from shop B
# get? Give a number between 0 and 1.


# %% tags=["grader"]
def code_with_recovered_smoothing(overall, rows_a, code_a, rows_b, positives_b):
    m = rows_a * code_a / (overall - code_a)
    return (positives_b + m * overall) / (rows_b + m)


@mistake("That is shop B's own mean, with no smoothing.")
def shop_mean_unsmoothed(overall, rows_a, code_a, rows_b, positives_b):
    return positives_b / rows_b


@mistake(
    "You pulled B towards the overall mean by the same fraction as A. That fraction "
    "depends on a shop's rows.",
    credit=1 / 3,
)
def same_pull_for_both_shops(overall, rows_a, code_a, rows_b, positives_b):
    pull = code_a / overall
    return (1 - pull) * positives_b / rows_b + pull * overall


@mistake(
    "Your m is right, but the m extra rows add m times the overall mean to the sum of "
    "labels, not zero.",
    credit=1 / 3,
)
def extra_rows_all_negative(overall, rows_a, code_a, rows_b, positives_b):
    return positives_b / (rows_b + rows_a * code_a / (overall - code_a))


def draw_two_shops(rng):
    total = int(rng.choice([20, 25]))  # so that A's code has at most three decimals
    rows_a, overall, rows_b = (
        int(rng.integers(4, 11)),
        int(rng.choice([10, 20, 30])),
        int(rng.integers(20, 41)),
    )
    return {
        "overall": overall / 100,
        "rows_a": rows_a,
        "code_a": (total - rows_a) * overall / (100 * total),
        "rows_b": rows_b,
        "positives_b": int(rng.integers(rows_b // 2, rows_b - 3)),
    }


q2 = Number(
    code_with_recovered_smoothing,
    points=3,
    tolerance=0.002,
    draw=draw_two_shops,
    mistakes=[shop_mean_unsmoothed, same_pull_for_both_shops, extra_rows_all_negative],
    skip=[9, 15, 28],
)

# %% [markdown] tags=["model-answer"]
# A shop's code is $(\text{positives} + m \bar y) / (\text{rows} + m)$. Shop A reveals $m$:
#
# $$\frac{0 + {{ overall }}\,m}{ {{ rows_a }} + m} = {{ code_a }}, \qquad m = \frac{ {{ rows_a }}
# \times {{ code_a }} }{ {{ overall }} - {{ code_a }} } =
# {{ rows_a * code_a / (overall - code_a):g }}.$$
#
# So shop B's code is
#
# $$\frac{ {{ positives_b }} + {{ rows_a * code_a / (overall - code_a):g }} \times {{ overall }} }{
# {{ rows_b }} + {{ rows_a * code_a / (overall - code_a):g }} } = {{ answer:.4f }}.$$
#
# It lies between the shop's own mean, {{ positives_b / rows_b:.3f }}, and the overall mean, as it
# must.

# %% [markdown]
# ## q3. Another way to fill the gaps
#
# A training table has `rows` rows, and the age is missing in `gaps` of them. The gaps were filled
# with 0, after which the column's mean was `mean`. A model was then fitted:
#
# $$\hat y = b + w x + v m,$$
#
# where $x$ is the filled age, and the indicator $m$ is 1 where the age was missing and 0 elsewhere.
# Its weights are `w` and `v`.
#
# You now fill the gaps with the mean of the **known** training ages instead, and adjust the model
# so that every row's prediction stays as it was. What is the indicator's new weight?


# %% tags=["grader"]
def indicator_weight_after_refill(rows, gaps, mean, w, v):
    known_mean = mean * rows / (rows - gaps)
    return v - w * known_mean


@mistake(
    "That mean includes the zeros. The known ages have the same sum, over fewer rows.", credit=1 / 3
)
def refilled_with_diluted_mean(rows, gaps, mean, w, v):
    return v - w * mean


@mistake(
    "The new fill adds w times the mean to those rows, so the indicator must take it away.",
    credit=2 / 3,
)
def refill_added_twice(rows, gaps, mean, w, v):
    return v + w * mean * rows / (rows - gaps)


@mistake(
    "With the old weight, the filled rows' predictions would change, since their x has changed."
)
def indicator_weight_left_alone(rows, gaps, mean, w, v):
    return v


def draw_zero_filled_ages(rng):
    rows = 200 * int(rng.integers(2, 9))
    return {
        "rows": rows,
        "gaps": rows * int(rng.choice([10, 20, 25])) // 100,
        "mean": int(rng.integers(28, 43)),
        "w": int(rng.integers(2, 10)) / 10,
        "v": int(rng.integers(8, 40)),
    }


q3 = Number(
    indicator_weight_after_refill,
    points=3,
    tolerance=0.1,
    draw=draw_zero_filled_ages,
    mistakes=[refilled_with_diluted_mean, refill_added_twice, indicator_weight_left_alone],
)

# %% [markdown] tags=["model-answer"]
# The zeros add nothing to the column's sum, which is ${{ rows }} \times {{ mean }} =
# {{ rows * mean }}$. The {{ rows - gaps }} known ages therefore have the mean
#
# $$c = {{ rows * mean }} / {{ rows - gaps }} = {{ rows * mean / (rows - gaps):.3f }}.$$
#
# Rows with a known age have not changed, so $b$ and $w$ must stay as they are. A row with a gap was
# predicted $b + w \cdot 0 + v$, and is now predicted $b + wc + v'$. These are equal when
#
# $$v' = v - wc = {{ v }} - {{ w }} \times {{ rows * mean / (rows - gaps):.3f }} =
# {{ answer:.2f }}.$$
#
# With an indicator, the model can make up for any choice of the filling value.

# %% [markdown]
# ## q4. Counting rows after a join
#
# A table of 8,000 orders is joined to a table of customers by the customer's id. The join makes one
# row for every pair of an order and a customer record that have the same id, and no other rows. The
# result has exactly 8,000 rows. Neither table has been checked. Which statement must be true?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "Every order has a record in the table of customers, so no order is an orphan",
            "An orphan's lost row can be made up by an order that matches two records.",
        ),
        right(
            "If an order is an orphan, some id repeats in the table of customers",
            "The orphan gives no row, so another order must have given more than one.",
        ),
        wrong(
            "No id repeats in the table of customers, so the id is a key of that table",
            "A repeated id adds rows, but orphans may have removed just as many.",
        ),
        wrong(
            "If an id repeats in the table of orders, some order is an orphan",
            "A customer may place many orders. Each still gives one row if it matches one record.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# An order gives as many rows as there are customer records with its id: none if it is an orphan,
# and several if the id repeats among the customers. A total of 8,000 says only that the average is
# one.
#
# So **if an order is an orphan, some id must repeat in the table of customers**, to make up the
# loss. The two faults can hide each other, which is why orphans and repeated keys are counted
# separately, before the join.

# %% [markdown]
# ## q5. A very strong feature
#
# Every row of a table has a different invoice number, which says nothing about the 0/1 label $y$.
# The mean label $\bar y$ is strictly between 0 and 1. An analyst target-encodes the invoice number
# on the **whole** table. A level with $n_c$ rows and mean label $\bar y_c$ gets the code
#
# $$\frac{n_c \bar y_c + m \bar y}{n_c + m}.$$
#
# The analyst then splits the rows at random, and finds that a threshold on the code, learned from
# the training rows, classifies every test row correctly. "It cannot be overfitting," the analyst
# says, "because I smoothed with $m = 100$ and measured on a test set."
#
# 1. Simplify the code of a row in this table, and show whether any $m > 0$ would prevent the
#    perfect score.
# 2. What code does a future row with a new invoice number get, and what is the feature then worth?
# 3. How should the test rows and the training rows have been encoded?

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Simplifies the code to (y + m ȳ) / (1 + m), where y is the row's own label": 1,
        "Shows that positives get a higher code than negatives for every m, so smoothing "
        "cannot help": 1,
        "Says that every future row gets ȳ, so the feature tells none of them apart": 1,
        "Splits first, encodes test rows from training rows only, and each training row from "
        "other training rows": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. Each level has $n_c = 1$, and its mean is the row's own label. So the code is
#    $(y + m \bar y)/(1 + m)$. It takes just two values, and that of the positives is higher by
#    $1/(1 + m)$. The gap is above zero for every $m$, so a threshold inside it is always perfect.
#    The test rows do not expose this, because their labels are inside their codes too: it is a
#    leak.
# 2. A new level has $n_c = 0$, and gets $\bar y$. All future rows have the same code, so the
#    feature is worthless.
# 3. Split first. Encode the test rows from the training rows alone. Encode each training row from
#    *other* training rows, for instance from the other folds, so that no row's label enters its own
#    code.
