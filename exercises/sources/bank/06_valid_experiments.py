# %% [markdown]
# # Exam questions: valid experiments

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. The third hospital
#
# A regression method is cross-validated with three folds, one for each of three hospitals. The list
# `sizes` gives the number of rows in each fold. The pooled RMSE, which is taken over the held-out
# errors of all the rows together, is `pooled`. The list `rmses` gives the RMSEs of the first two
# folds.
#
# What is the RMSE of the third fold? Every mean divides by its number of rows.


# %% tags=["grader"]
def rmse_of_remaining_fold(sizes, pooled, rmses):
    left = sum(sizes) * pooled**2 - sizes[0] * rmses[0] ** 2 - sizes[1] * rmses[1] ** 2
    return (left / sizes[2]) ** 0.5


@mistake(
    "The pooled RMSE is not the mean of the folds' RMSEs. It is the sums of squared "
    "errors that add."
)
def pooled_as_mean_of_folds(sizes, pooled, rmses):
    return 3 * pooled - sum(rmses)


@mistake(
    "You weighted by size, but averaged the RMSEs themselves. Square them first.", credit=1 / 3
)
def fold_roots_weighted(sizes, pooled, rmses):
    return (sum(sizes) * pooled - sizes[0] * rmses[0] - sizes[1] * rmses[1]) / sizes[2]


@mistake(
    "You averaged the squares as if the folds were of one size. A larger fold counts for more.",
    credit=1 / 3,
)
def folds_taken_as_equal(sizes, pooled, rmses):
    return (3 * pooled**2 - rmses[0] ** 2 - rmses[1] ** 2) ** 0.5


def draw_three_hospitals(rng):
    pooled = int(rng.integers(12, 21))
    return {
        "sizes": [10 * int(size) for size in rng.integers([9, 7, 2], [16, 12, 5])],
        "pooled": pooled / 2,
        "rmses": [(pooled - int(less)) / 2 for less in rng.integers([3, 1], [7, 4])],
    }


q1 = Number(
    rmse_of_remaining_fold,
    points=3,
    tolerance=0.15,
    draw=draw_three_hospitals,
    mistakes=[pooled_as_mean_of_folds, fold_roots_weighted, folds_taken_as_equal],
    skip=[7, 22, 29, 62, 65],
)

# %% [markdown] tags=["model-answer"]
# RMSEs do not add, but sums of squared errors do, and $\text{SSE} = n \times \text{RMSE}^2$.
#
# - All the rows: ${{ sum(sizes) }} \times {{ pooled:g }}^2 = {{ sum(sizes) * pooled**2:g }}$.
# - The first fold: ${{ sizes[0] }} \times {{ rmses[0]:g }}^2 = {{ sizes[0] * rmses[0] ** 2:g }}$.
# - The second fold: ${{ sizes[1] }} \times {{ rmses[1]:g }}^2 = {{ sizes[1] * rmses[1] ** 2:g }}$.
#
# That leaves {{ sizes[2] * answer**2:g }} for the third fold, whose RMSE is $\sqrt{
# {{ sizes[2] * answer**2:g }} / {{ sizes[2] }} } = {{ answer:.2f }}$.

# %% [markdown]
# ## q2. A close contest
#
# Two classifiers are tested on the same `rows` independent rows. A is right on `right_a` of them,
# and B on `right_b`. On `both_wrong` rows both are wrong.
#
# Find the two-sided p-value of McNemar's exact test: the chance, if the classifiers are equally
# good, that the rows on which just one of them is right divide at least this unevenly, in either
# direction. Give a number between 0 and 1.


# %% tags=["grader"]
def mcnemar_from_totals(rows, right_a, right_b, both_wrong):
    from math import comb

    only_a, only_b = rows - right_b - both_wrong, rows - right_a - both_wrong
    m = only_a + only_b
    return min(1, 2 * sum(comb(m, i) for i in range(min(only_a, only_b) + 1)) / 2**m)


@mistake(
    "That is one tail. A result as lopsided in the other classifier's favour counts too.",
    credit=2 / 3,
)
def mcnemar_one_tail(rows, right_a, right_b, both_wrong):
    return mcnemar_from_totals(rows, right_a, right_b, both_wrong) / 2


@mistake(
    "That is the chance of exactly this division, either way. Add the more lopsided ones.",
    credit=1 / 3,
)
def mcnemar_one_term(rows, right_a, right_b, both_wrong):
    from math import comb

    only_a, only_b = rows - right_b - both_wrong, rows - right_a - both_wrong
    return 2 * comb(only_a + only_b, only_a) / 2 ** (only_a + only_b)


def lopsided_ways(rows, right_a, right_b, both_wrong):
    from math import comb

    only_a, only_b = rows - right_b - both_wrong, rows - right_a - both_wrong
    return " + ".join(str(comb(only_a + only_b, i)) for i in range(min(only_a, only_b) + 1))


def draw_close_contest(rng):
    while True:
        fewer = int(rng.integers(1, 6))
        only = [fewer, fewer + int(rng.integers(2, 11))]
        only_a, only_b = only if rng.integers(2) else only[::-1]
        rows, both_wrong = 50 * int(rng.integers(4, 11)), int(rng.integers(12, 40))
        given = {
            "rows": rows,
            "right_a": rows - both_wrong - only_b,
            "right_b": rows - both_wrong - only_a,
            "both_wrong": both_wrong,
        }
        results = [f(**given) for f in (mcnemar_from_totals, mcnemar_one_tail, mcnemar_one_term)]
        low, middle, high = sorted(results)
        if min(middle - low, high - middle) > 0.0035:
            return given


q2 = Number(
    mcnemar_from_totals,
    points=3,
    tolerance=0.0015,
    draw=draw_close_contest,
    mistakes=[mcnemar_one_tail, mcnemar_one_term],
)

# %% [markdown] tags=["model-answer"]
# B is wrong on {{ rows - right_b }} rows. On {{ both_wrong }} of them A is wrong too, so only A is
# right on $n_A = {{ rows - right_b - both_wrong }}$. Likewise A is wrong on {{ rows - right_a }}
# rows, so only B is right on $n_B = {{ rows - right_a - both_wrong }}$. The other rows say nothing
# about which is better.
#
# If the two are equally good, these $m = {{ 2 * rows - right_a - right_b - 2 * both_wrong }}$ rows
# are tosses of a fair coin. Count the ways for one side to get at most
# {{ rows - max(right_a, right_b) - both_wrong }} of them, and double for the other side:
#
# $$p = \frac{2}{2^m} \sum_{i=0}^{ {{ rows - max(right_a, right_b) - both_wrong }} } \binom{m}{i} =
# \frac{2\,({{ lopsided_ways(rows, right_a, right_b, both_wrong) }})}{
# {{ 2 ** (2 * rows - right_a - right_b - 2 * both_wrong) }} } = {{ answer:.4f }}.$$

# %% [markdown]
# ## q3. Records entered twice
#
# A large table describes `people` different people. Of them, `twice` were entered twice, as two
# identical rows, and the rest once. The rows are shuffled into `k` folds of equal size, with no
# regard to the copies. Cross-validation of a nearest-neighbour rule reports that `reported` percent
# of the rows are classified correctly.
#
# The rule is always right on a row whose copy is among its training rows. On any other row it has
# the accuracy that it would have on new people. Estimate that accuracy, in percent.


# %% tags=["grader"]
def accuracy_on_strangers(people, twice, k, reported):
    helped = 2 * twice / (people + twice) * (k - 1) / k
    return (reported - 100 * helped) / (1 - helped)


@mistake(
    "A copy does not always help. It may fall in the same fold, and is then held out too.",
    credit=2 / 3,
)
def copy_always_in_training(people, twice, k, reported):
    helped = 2 * twice / (people + twice)
    return (reported - 100 * helped) / (1 - helped)


@mistake(
    "You used the share of people who were entered twice. Accuracy counts rows, and each "
    "of them has two.",
    credit=2 / 3,
)
def copies_counted_by_people(people, twice, k, reported):
    helped = twice / people * (k - 1) / k
    return (reported - 100 * helped) / (1 - helped)


@mistake(
    "You counted one row of each pair. Both rows are tested, and each has a copy.", credit=2 / 3
)
def one_copy_of_each_pair(people, twice, k, reported):
    helped = twice / (people + twice) * (k - 1) / k
    return (reported - 100 * helped) / (1 - helped)


def draw_doubled_records(rng):
    people, k = 1000 * int(rng.integers(2, 9)), int(rng.choice([3, 4, 5]))
    twice = people * int(rng.integers(6, 13)) // 20
    helped = 2 * twice / (people + twice) * (k - 1) / k
    return {
        "people": people,
        "twice": twice,
        "k": k,
        "reported": round(100 * helped + (1 - helped) * int(rng.integers(52, 78))),
    }


q3 = Number(
    accuracy_on_strangers,
    points=3,
    tolerance=0.25,
    draw=draw_doubled_records,
    mistakes=[copy_always_in_training, copies_counted_by_people, one_copy_of_each_pair],
)

# %% [markdown] tags=["model-answer"]
# The table has {{ people + twice }} rows, and {{ 2 * twice }} of them have a copy. When such a row
# is held out, its copy is in a training fold with a probability of about ${{ k - 1 }}/{{ k }}$. So
# the share of rows that are answered from a copy is
#
# $$h = \frac{ {{ 2 * twice }} }{ {{ people + twice }} } \times \frac{ {{ k - 1 }} }{ {{ k }} } =
# {{ 2 * twice / (people + twice) * (k - 1) / k:.4f }}.$$
#
# With the accuracy $a$ on the other rows, the report is $h \times 1 + (1 - h)\,a =
# {{ reported / 100 }}$. Hence
#
# $$a = \frac{ {{ reported / 100 }} - h}{1 - h} = {{ answer / 100:.4f }},$$
#
# or {{ answer:.2f }} percent. Keeping each person's rows in one fold would have measured this
# directly.

# %% [markdown]
# ## q4. Two folds and ten
#
# A learning method with fixed settings is cross-validated on 120 independent rows. Averaged over
# many shuffles, its accuracy is 71% with two folds and 80% with ten. The model to be delivered is
# trained on all 120 rows. What is the best reading of these figures?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "Ten folds reuse the training rows more often and overfit, so expect about 71%",
            "With any number of folds, each row is predicted by a model that never saw it.",
        ),
        wrong(
            "Both figures estimate the same quantity, so expect their average of about 75%",
            "They describe models trained on 60 rows and on 108, which are different quantities.",
        ),
        right(
            "Accuracy is still rising with more rows, so expect about 80% or a little more",
            "The two figures are points on a learning curve, and the delivered model has more "
            "rows than either.",
        ),
        wrong(
            "The test folds of 12 rows are too small to count, so only the 71% can be trusted",
            "The folds are pooled, so both figures rest on predictions for all 120 rows.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# Cross-validation with $k$ folds describes a model trained on $n(k - 1)/k$ rows: 60 with two folds,
# and 108 with ten. Both figures test all 120 rows fairly, and averaging over shuffles has removed
# the luck of the split.
#
# So they are two points on a learning curve that is still rising. The delivered model learns from
# 120 rows, and we should **expect about 80% or a little more**, give or take the luck of so small a
# sample.

# %% [markdown]
# ## q5. The best of sixty
#
# A firm's present classifier is known to have an accuracy of 80%. A team tries 60 new ones on the
# same test set of 400 independent rows. The best scores 84%. The team writes: "That is two standard
# errors above 80%, which chance would give only about one time in 40. So this classifier is better,
# and we expect 84% in use."
#
# 1. Check the standard error.
# 2. Suppose that all 60 truly have an accuracy of 80%, and that their scores are independent. Using
#    the team's "one time in 40", find the chance that at least one scores 84% or more. What follows
#    for the team's conclusion?
# 3. Is 84% a fair estimate of the winner's accuracy in use? Say why, and how to get one.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Finds the standard error √(0.8 × 0.2 / 400) = 0.02 (or 0.018, from 84%)": 1,
        "Finds 1 − (39/40)^60, about 0.78, and concludes that the result is no good evidence "
        "of a gain": 1,
        "Says that 84% is too high on average, since the winner was chosen partly for its "
        "luck on these rows": 1,
        "Scores the chosen classifier on fresh rows, or repeats the whole choice inside "
        "nested cross-validation": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. The standard error is $\sqrt{0.8 \times 0.2 / 400} = 0.02$, so 84% is indeed two standard
#    errors above 80%.
# 2. One time in 40 holds for one classifier named beforehand. All 60 stay below the mark with the
#    probability $(39/40)^{60} \approx 0.22$, so at least one reaches it with a probability of about
#    0.78. The result is just what we should expect if none is any better.
# 3. No. Each score is the true accuracy plus luck, and taking the maximum favours good luck, which
#    will not recur. The 400 rows were used to choose, so they were a validation set. Score the
#    winner once on fresh rows, or evaluate the whole search by nested cross-validation.
