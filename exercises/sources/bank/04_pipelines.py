# %% [markdown]
# # Exam questions: pipelines

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. Two steps in a row
#
# A pipeline first fills the gaps in a column with the mean of its known training values, and then
# standardises the column. Each step is fitted on what the step before it gives. Every standard
# deviation here divides by the number of values, not by one less.
#
# The training column has `rows` rows, of which `gaps` are missing. The known values have the mean
# `mean` and the standard deviation `sd`. What does the fitted pipeline turn a new row's value,
# `value`, into?


# %% tags=["grader"]
def z_score_after_filling(rows, gaps, mean, sd, value):
    variance = (rows - gaps) * sd**2 / rows
    return (value - mean) / variance**0.5


@mistake(
    "That uses the spread of the known values. The second step is fitted on the filled column."
)
def scaled_before_filling(rows, gaps, mean, sd, value):
    return (value - mean) / sd


@mistake(
    "The share of known rows multiplies the variance, not the standard deviation.", credit=2 / 3
)
def known_share_applied_to_sd(rows, gaps, mean, sd, value):
    return (value - mean) / (sd * (rows - gaps) / rows)


@mistake(
    "Filling with the mean makes the spread smaller, not larger: the same sum of squares "
    "has more rows.",
    credit=1 / 3,
)
def filling_widens_the_column(rows, gaps, mean, sd, value):
    return (value - mean) / (sd * (rows / (rows - gaps)) ** 0.5)


def draw_column_with_gaps(rng):
    rows, mean, sd = (
        100 * int(rng.integers(2, 10)),
        5 * int(rng.integers(12, 20)),
        int(rng.integers(6, 16)),
    )
    return {
        "rows": rows,
        "gaps": rows * int(rng.integers(4, 10)) // 20,
        "mean": mean,
        "sd": sd,
        "value": mean + int(rng.choice([-1, 1]) * rng.integers(sd + 1, 2 * sd + 3)),
    }


q1 = Number(
    z_score_after_filling,
    points=3,
    tolerance=0.015,
    draw=draw_column_with_gaps,
    mistakes=[scaled_before_filling, known_share_applied_to_sd, filling_widens_the_column],
)

# %% [markdown] tags=["model-answer"]
# The first step puts {{ mean }} in every gap, which leaves the column's mean at {{ mean }}.
#
# The {{ rows - gaps }} known values have squared deviations that add up to ${{ rows - gaps }}
# \times {{ sd }}^2 = {{ (rows - gaps) * sd**2 }}$. The filled values add nothing to that sum, but
# the second step counts them as rows. It learns
#
# $$\sigma = \sqrt{ {{ (rows - gaps) * sd**2 }} / {{ rows }} } =
# {{ sd * (1 - gaps / rows) ** 0.5:.3f }}.$$
#
# The new value is not missing, so it passes the first step unchanged, and becomes
#
# $$({{ value }} - {{ mean }}) / {{ sd * (1 - gaps / rows) ** 0.5:.3f }} = {{ answer:.3f }}.$$

# %% [markdown]
# ## q2. Homes with a pool
#
# Of `homes` training homes, `pools` have a swimming pool. A pipeline standardises every column,
# including the 0/1 indicator of a pool; its standard deviation divides by $n$. The linear model
# that follows gives the standardised indicator the weight `weight`.
#
# The pipeline predicts a yearly water bill of `bill` dollars for a certain home without a pool.
# What bill, in dollars, does it predict for a home that has a pool and is the same in every other
# column?


# %% tags=["grader"]
def bill_with_standardised_pool(homes, pools, weight, bill):
    p = pools / homes
    return bill + weight / (p * (1 - p)) ** 0.5


@mistake(
    "That would hold for a 0/1 column. As z-scores, the indicator's two values are much "
    "more than 1 apart."
)
def pool_left_as_indicator(homes, pools, weight, bill):
    return bill + weight


@mistake(
    "You divided by the indicator's variance. A z-score divides by the square root of that.",
    credit=1 / 3,
)
def pool_scaled_by_variance(homes, pools, weight, bill):
    p = pools / homes
    return bill + weight / (p * (1 - p))


@mistake(
    "You took the z-score of a home without a pool to be 0. After centring it is negative.",
    credit=2 / 3,
)
def no_pool_taken_as_zero(homes, pools, weight, bill):
    p = pools / homes
    return bill + weight * ((1 - p) / p) ** 0.5


def draw_pools(rng):
    homes = 500 * int(rng.integers(1, 9))
    return {
        "homes": homes,
        "pools": homes * int(rng.integers(4, 16)) // 100,
        "weight": int(rng.integers(20, 46)),
        "bill": 10 * int(rng.integers(35, 70)),
    }


q2 = Number(
    bill_with_standardised_pool,
    points=3,
    tolerance=1,
    draw=draw_pools,
    mistakes=[pool_left_as_indicator, pool_scaled_by_variance, no_pool_taken_as_zero],
)

# %% [markdown] tags=["model-answer"]
# The indicator has the mean $p = {{ pools }} / {{ homes }} = {{ pools / homes:g }}$ and the
# standard deviation
#
# $$\sigma = \sqrt{p(1 - p)} = {{ (pools / homes * (1 - pools / homes)) ** 0.5:.4f }}.$$
#
# A home without a pool has the z-score $-p/\sigma$, and one with a pool $(1 - p)/\sigma$. They are
# $1/\sigma = {{ (answer - bill) / weight:.3f }}$ apart. Nothing else differs, so the prediction in
# dollars is
#
# $${{ bill }} + {{ weight }} \times {{ (answer - bill) / weight:.3f }} = {{ answer:.1f }}.$$
#
# The rarer the indicator, the larger the effect that a small weight can have. That is why a ridge
# penalty loses its grip on standardised indicators.

# %% [markdown]
# ## q3. The size of a prepared table
#
# A training table has three columns and no gaps. A pipeline prepares them as follows.
#
# - *Region* is text with five levels, whose numbers of rows are listed in `counts`. Each level gets
#   a 0/1 column. Then the commonest level's column is dropped, and so is that of any level with
#   fewer than 100 rows.
# - *Refunds* is 0 in `zeros` percent of the rows, and positive in the rest. It is replaced by
#   $\log(1 + x)$, and then divided by its standard deviation, without centring.
# - *Visits* is also 0 in `zeros` percent of the rows. It is turned into z-scores. No row's value
#   equals the mean.
#
# The result is kept as a sparse matrix, which stores only the entries that are not zero. How many
# entries does it store?


# %% tags=["grader"]
def entries_after_preparation(counts, zeros):
    rows = sum(counts)
    region = sum(count for count in counts if 100 <= count < max(counts))
    return region + rows * (100 - zeros) / 100 + rows


@mistake(
    "Subtracting the mean turns the zeros of Visits into another number, so all of its "
    "rows are stored.",
    credit=2 / 3,
)
def centring_keeps_zeros(counts, zeros):
    return entries_after_preparation(counts, zeros) - sum(counts) * zeros / 100


@mistake(
    "The zeros of Refunds stay zero: log(1 + 0) is 0, and dividing does not move it.", credit=2 / 3
)
def logarithm_fills_zeros(counts, zeros):
    return entries_after_preparation(counts, zeros) + sum(counts) * zeros / 100


@mistake(
    "You stored an entry for every row's region. A row whose level has no column stores none.",
    credit=2 / 3,
)
def every_region_stored(counts, zeros):
    return sum(counts) * (3 - zeros / 100)


def draw_sparse_table(rng):
    counts = [10 * int(count) for count in rng.integers([25, 11, 10, 2], [60, 25, 20, 10])]
    counts.append(100 * int(rng.integers(20, 41)) - sum(counts))
    return {
        "counts": [counts[i] for i in rng.permutation(5)],
        "zeros": 5 * int(rng.integers(12, 20)),
    }


q3 = Number(
    entries_after_preparation,
    points=3,
    tolerance=0.5,
    draw=draw_sparse_table,
    mistakes=[centring_keeps_zeros, logarithm_fills_zeros, every_region_stored],
    skip=[42],
)

# %% [markdown] tags=["model-answer"]
# The counts add up to {{ sum(counts) }} rows.
#
# - *Region.* A row has a single 1, if its level keeps a column. The levels with {{ max(counts) }}
#   and {{ min(counts) }} rows lose theirs, which leaves
#   {{ sum(counts) - max(counts) - min(counts) }} entries.
# - *Refunds.* Since $\log(1 + 0) = 0$, and dividing leaves 0 alone, only the positive
#   {{ 100 - zeros }}% are stored: {{ sum(counts) * (100 - zeros) // 100 }} entries.
# - *Visits.* Subtracting the mean turns each 0 into $-\mu/\sigma$. No value becomes 0, so all
#   {{ sum(counts) }} are stored.
#
# The total is {{ answer:.0f }} entries.

# %% [markdown]
# ## q4. Two quotes for one customer
#
# A fitted pipeline with no random steps quotes a customer 410 dollars when that customer's record
# is sent alone. It quotes 465 dollars when the same record is sent in a file with 500 others.
# Nothing was refitted in between. Which step could be the cause?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "One that replaces a missing income by the median income of the training rows",
            "That median was fixed in training, and is the same whatever rows arrive.",
        ),
        wrong(
            "One that divides each row's debt by the income in the same row",
            "It looks at one row only, so the other rows cannot matter.",
        ),
        wrong(
            "One that keeps the columns most correlated with the target in training",
            "The columns were chosen once, in training. Predicting only applies that choice.",
        ),
        right(
            "One that replaces each income by its rank among the rows it is given",
            "A rank depends on the other rows in the batch, so this step learns while it "
            "transforms.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# A sound step learns its numbers when it is fitted, and afterwards treats each row by itself. A
# training median, a ratio within a row and a stored choice of columns all do so.
#
# **A rank among the rows that are given** does not. Alone, every customer has rank 1; in a file,
# the rank depends on who else is there. The repair is to store the training incomes, and rank each
# new income among those.

# %% [markdown]
# ## q5. One setting at a time
#
# A table's features are amounts of money, with standard deviations in the hundreds. An analyst
# cross-validates ridge regression on the raw features with five values of $\alpha$. The best is
# $\alpha = 10{,}000$, with an RMSE of 8.8. Keeping that $\alpha$, the analyst puts a standardising
# step in front, and the RMSE rises to 11.5. The report says: "Standardising harms this model, so we
# leave it out. Expect an RMSE of 8.8 on new data."
#
# 1. Ridge minimises $\text{SSE} + \alpha \|w\|^2$. A feature with a standard deviation of 100 is
#    standardised. To keep the same predictions, what must happen to its weight, and so to its
#    penalty? What does that do to the analyst's comparison?
# 2. Describe a search that would settle whether to standardise. Say on which rows the standardising
#    step is fitted.
# 3. How should the error on new data be estimated?

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Finds that the weight grows 100 times and its penalty 10,000 times, so the same α is"
        " far stronger": 1,
        "Searches the combinations of α with standardising on and off (or tunes α afresh for "
        "each)": 1,
        "Fits the standardising step inside each fold, on that fold's training rows only": 1,
        "Estimates the error on rows that the search never saw: a test set, or an outer "
        "cross-validation": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. The feature's values are divided by 100, so its weight must be multiplied by 100, and its
#    penalty $\alpha w^2$ by 10,000. The same $\alpha$ is now a far stronger penalty. The rise to
#    11.5 may be underfitting from that, and says nothing about standardising at a suitable
#    $\alpha$.
# 2. Cross-validate every combination of standardising, on or off, with a range of $\alpha$ wide
#    enough for both, on the same folds. In each round fit the whole pipeline, the standardising
#    step included, on the training folds alone. Refit the best combination on all the search's
#    rows.
# 3. The winner's score is a little too good, since it was used to choose. Set a test set aside
#    before the search, and score the final pipeline on it once.
