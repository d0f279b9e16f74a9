# %% [markdown]
# # Exam questions: experimentation

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. A test over two days
#
# A shop tested a new page B against its page A for two days. Visitors were assigned at random on
# each day, but B's share of them was raised on the second. For each day in turn, `visitors_a` and
# `visitors_b` give the sizes of the groups, and `buyers_a` and `buyers_b` the numbers who bought.
#
# Estimate B's buying rate less A's, stratified by day. Weight each day in inverse proportion to the
# variance of its difference, taking one visitor's outcome to have the same variance in all four
# groups. Answer in **percentage points**: 12% against 10% is 2.


# %% tags=["grader"]
def stratified_gap_in_points(visitors_a, visitors_b, buyers_a, buyers_b):
    total = weights = 0
    for n_a, n_b, k_a, k_b in zip(visitors_a, visitors_b, buyers_a, buyers_b):
        weight = n_a * n_b / (n_a + n_b)
        total += weight * (k_b / n_b - k_a / n_a)
        weights += weight
    return 100 * total / weights


def daily_gaps(visitors_a, visitors_b, buyers_a, buyers_b):
    days = zip(visitors_a, visitors_b, buyers_a, buyers_b)
    return [100 * (k_b / n_b - k_a / n_a) for n_a, n_b, k_a, k_b in days]


@mistake("You pooled the days. B has more of its visitors on the day when everyone bought less.")
def days_pooled(visitors_a, visitors_b, buyers_a, buyers_b):
    return 100 * (sum(buyers_b) / sum(visitors_b) - sum(buyers_a) / sum(visitors_a))


@mistake("You gave the two days equal weights, but one is measured better.", credit=1 / 3)
def days_weighted_equally(visitors_a, visitors_b, buyers_a, buyers_b):
    return sum(daily_gaps(visitors_a, visitors_b, buyers_a, buyers_b)) / 2


@mistake("You weighted by all of a day's visitors. An uneven split is worth less.", credit=1 / 3)
def days_weighted_by_size(visitors_a, visitors_b, buyers_a, buyers_b):
    sizes = [a + b for a, b in zip(visitors_a, visitors_b)]
    gaps = daily_gaps(visitors_a, visitors_b, buyers_a, buyers_b)
    return sum(size * gap for size, gap in zip(sizes, gaps)) / sum(sizes)


def draw_two_day_test(rng):
    visitors_a = [100 * int(rng.choice([16, 18, 24, 36])), 100 * int(rng.choice([6, 8, 10]))]
    visitors_b = [100 * int(rng.choice([2, 3, 4])), visitors_a[1]]
    percent_a = [int(rng.integers(16, 25)), int(rng.integers(5, 10))]
    gaps = [int(rng.integers(5, 9)), int(rng.integers(1, 4))]
    return {
        "visitors_a": visitors_a,
        "visitors_b": visitors_b,
        "buyers_a": [n * p // 100 for n, p in zip(visitors_a, percent_a)],
        "buyers_b": [n * (p + gap) // 100 for n, p, gap in zip(visitors_b, percent_a, gaps)],
    }


def stratified_working(visitors_a, visitors_b, buyers_a, buyers_b):
    lines = ["| Day | A's rate | B's rate | Gap in points | Weight |", "|---|---|---|---|---|"]
    for day, (a, b, k_a, k_b) in enumerate(zip(visitors_a, visitors_b, buyers_a, buyers_b), 1):
        rates = f"{k_a / a:.0%} | {k_b / b:.0%} | {100 * (k_b / b - k_a / a):.0f}"
        lines.append(rf"| {day} | {rates} | ${a} \times {b} / {a + b} = {a * b / (a + b):.1f}$ |")
    return "\n".join(lines)


q1 = Number(
    stratified_gap_in_points,
    points=3,
    tolerance=0.02,
    mistakes=[days_pooled, days_weighted_equally, days_weighted_by_size],
    draw=draw_two_day_test,
    skip=[8, 26, 31, 32, 58, 74, 92, 93, 96, 105],
)

# %% [markdown] tags=["model-answer"]
# Compare the pages within each day. The variance of a day's difference is proportional to
# $1/n_A + 1/n_B$, so its weight is the inverse, $n_An_B/(n_A + n_B)$.
#
# {{ stratified_working(visitors_a, visitors_b, buyers_a, buyers_b) }}
#
# Multiply each gap by its weight, add, and divide by the sum of the weights:
#
# $$\frac{ {{ answer * sum(a * b / (a + b) for a, b in zip(visitors_a, visitors_b)):.1f }} }
# { {{ sum(a * b / (a + b) for a, b in zip(visitors_a, visitors_b)):.1f }} } = {{ answer:.2f }}
# \text{ points.}$$
#
# Pooling the days would give ${{ days_pooled(visitors_a, visitors_b, buyers_a, buyers_b):.2f }}$,
# because most of B's visitors came on the day when everyone bought less.

# %% [markdown]
# ## q2. Two prices
#
# A unit costs a shop `cost` dollars. It shows each of the two `prices`, in dollars, to a separate
# random group of `visitors` visitors. Each visitor buys one unit or none, and `buyers` gives the
# number who bought at each price.
#
# The shop cares about **profit per visitor**. Find Welch's $t$ for its mean at the higher price
# less its mean at the lower one. The groups are large, so you may divide by $n$ in place of $n - 1$
# in a variance.


# %% tags=["grader"]
def welch_t_for_profit(cost, prices, visitors, buyers):
    margins, rates = [price - cost for price in prices], [k / visitors for k in buyers]
    variances = [m**2 * q * (1 - q) for m, q in zip(margins, rates)]
    return (margins[1] * rates[1] - margins[0] * rates[0]) / (sum(variances) / visitors) ** 0.5


@mistake("That compares revenue. Take the cost off each price.", credit=1 / 3)
def welch_t_for_revenue(cost, prices, visitors, buyers):
    return welch_t_for_profit(0, prices, visitors, buyers)


@mistake("That compares the buying rates. A sale is worth more at the higher price.")
def welch_t_for_rates(cost, prices, visitors, buyers):
    return welch_t_for_profit(0, [1, 1], visitors, buyers)


@mistake(
    "Multiplying an outcome by the margin multiplies its variance by the square.", credit=2 / 3
)
def margin_not_squared(cost, prices, visitors, buyers):
    margins, rates = [price - cost for price in prices], [k / visitors for k in buyers]
    variances = [m * q * (1 - q) for m, q in zip(margins, rates)]
    return (margins[1] * rates[1] - margins[0] * rates[0]) / (sum(variances) / visitors) ** 0.5


def draw_price_test(rng):
    cost, visitors = int(rng.integers(5, 13)), int(rng.choice([500, 800, 1000]))
    percent = [int(rng.integers(12, 17)), int(rng.integers(8, 12))]
    return {
        "cost": cost,
        "prices": [cost + int(rng.integers(3, 5)), cost + int(rng.integers(9, 12))],
        "visitors": visitors,
        "buyers": [visitors * p // 100 for p in percent],
    }


def price_working(cost, prices, visitors, buyers):
    lines = ["| Price | Margin | Rate | Mean | Variance |", "|---|---|---|---|---|"]
    for price, k in zip(prices, buyers):
        m, q = price - cost, k / visitors
        lines.append(f"| {price} | {m} | {q:.2f} | {m * q:.2f} | {m**2 * q * (1 - q):.4f} |")
    return "\n".join(lines)


def profit_gap(cost, prices, visitors, buyers):
    return ((prices[1] - cost) * buyers[1] - (prices[0] - cost) * buyers[0]) / visitors


q2 = Number(
    welch_t_for_profit,
    points=3,
    tolerance=0.03,
    mistakes=[welch_t_for_revenue, welch_t_for_rates, margin_not_squared],
    draw=draw_price_test,
)

# %% [markdown] tags=["model-answer"]
# A visitor brings the margin $m$, the price less the cost, with probability $q$, and otherwise
# nothing. So the profit from one visitor has the mean $mq$ and the variance $m^2q(1 - q)$.
#
# {{ price_working(cost, prices, visitors, buyers) }}
#
# The groups are independent, so the variances of their means add. Divide the sum of the last column
# by {{ visitors }} and take the root, to get the standard error of the difference. Then
#
# $$t = \frac{ {{ profit_gap(cost, prices, visitors, buyers):.2f }} }
# { {{ profit_gap(cost, prices, visitors, buyers) / answer:.4f }} } = {{ answer:.2f }}.$$
#
# In this sample the higher price sells less and earns more. The difference is
# {{ "significant" if answer >= 1.96 else "not significant" }} at the 5% level, whose bar is 1.96.

# %% [markdown]
# ## q3. Three discoveries
#
# A team made several comparisons, and `p_values` lists the p-values of all of them. It applies
# Holm's rule at the level $\alpha$. A p-value that equals its bar passes.
#
# What is the smallest $\alpha$ at which the rule accepts **at least three** of the comparisons as
# discoveries? Give a proportion, such as 0.05.


# %% tags=["grader"]
def holm_level_for_three(p_values):
    m = len(p_values)
    return max((m - i) * p for i, p in enumerate(sorted(p_values)[:3]))


@mistake("The third passes there, but the rule stops at an earlier failure.", credit=1 / 3)
def holm_third_bar_only(p_values):
    return (len(p_values) - 2) * sorted(p_values)[2]


@mistake("That is Bonferroni's rule. Holm's bar rises after each discovery.", credit=1 / 3)
def bonferroni_level_for_three(p_values):
    return len(p_values) * sorted(p_values)[2]


@mistake("That is the Benjamini–Hochberg rule, which limits the share of false discoveries.")
def false_discovery_level_for_three(p_values):
    return min(len(p_values) * p / i for i, p in enumerate(sorted(p_values), 1) if i >= 3)


def draw_holm_p_values(rng):
    m, second = int(rng.integers(5, 7)), int(rng.integers(9, 33))
    first = second - int(rng.integers(1, 7))
    third = second + int(rng.integers(1, 1 + (second - 1) // (m - 2)))
    others = 10 * (8 + rng.permutation(70)[: m - 3])
    return {"p_values": (rng.permutation([first, second, third, *others]) / 1000).tolist()}


def holm_working(p_values):
    lines = ["| p-value | Bar | Passes when the level is at least |", "|---|---|---|"]
    for i, p in enumerate(sorted(p_values)[:3]):
        left = len(p_values) - i
        lines.append(rf"| {p} | $\alpha/{left}$ | ${left} \times {p} = {left * p:.3f}$ |")
    return "\n".join(lines)


q3 = Number(
    holm_level_for_three,
    points=3,
    tolerance=0.0004,
    mistakes=[holm_third_bar_only, bonferroni_level_for_three, false_discovery_level_for_three],
    draw=draw_holm_p_values,
)

# %% [markdown] tags=["model-answer"]
# There are $m = {{ len(p_values) }}$ comparisons. Holm's rule takes the p-values from the smallest
# up, compares them with $\alpha/m$, $\alpha/(m - 1)$ and so on, and stops at the first failure.
#
# {{ holm_working(p_values) }}
#
# For three discoveries, all three must pass. So $\alpha$ must be at least the largest of these
# levels, which is {{ answer:.3f }}. The third p-value would pass its own bar at a lower level, but
# the rule would stop before reaching it.

# %% [markdown]
# ## q4. Alarms about nothing
#
# A company tries out teaching software by tossing a coin for each of 40 schools. It compares the
# pass rates of the two groups' 12,000 pupils by the usual z test for two proportions. As a check,
# it takes last year's results, when nobody had the software, and repeats the coin tosses and the
# test 1,000 times. The result is significant at the 5% level in 38% of them. What is the likeliest
# reason?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "The test has too little power with a sample of this size",
            "Low power means missing real effects. It does not raise the rate of false alarms.",
        ),
        right(
            "Pupils at one school tend to have similar results",
            "The test counts 12,000 independent outcomes, but only 40 coins were tossed.",
        ),
        wrong(
            "No correction was made for running 1,000 tests",
            "Many tests give many alarms, but a valid test still gives them only 5% of the time.",
        ),
        wrong(
            "Pupils in one group influence those in the other",
            "Interference spreads the effect of a treatment, and last year nobody was treated.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# This is an A/A test: the coin does nothing, so a valid test would raise an alarm about 5% of the
# time. The z test supposes one coin for each pupil. Here whole schools move together, and schools
# differ, so the gap between the groups varies far more than the formula thinks. Analyse the unit
# that was randomised: for example, compare the 40 schools' pass rates.

# %% [markdown]
# ## q5. The heavier page
#
# A site tosses a fair coin for each visitor, to choose between its old page A and a new page B with
# a large video. A visitor enters the log once the page has finished loading. The log shows:
#
# | Page | Visitors | Buyers | Rate |
# |---|---|---|---|
# | A | 10,300 | 1,030 | 10% |
# | B | 9,700 | 1,067 | 11% |
#
# The z test gives $p = 0.02$. The report says: "The groups were random and are nearly equal in
# size, so B raises the buying rate by a point."
#
# 1. Check by a calculation whether the groups' sizes are consistent with a fair coin.
# 2. Give a likely cause of what you find, and explain how it could produce B's lead even if B
#    persuades nobody.
# 3. Say how the experiment should be logged and analysed instead.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Finds a standard deviation of about 71 for one count (or 141 for the difference)": 1,
        "Finds the imbalance to be about 4 standard deviations, and rejects chance": 1,
        "Says that B loses visitors before logging, and that losing non-buyers lifts its rate": 1,
        "Logs visitors at the coin toss, and counts everyone assigned in the rates": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. With 20,000 fair tosses, the count in A has the mean 10,000 and the standard deviation
#    $\sqrt{20{,}000 \times \frac12 \times \frac12} = 71$. An excess of 300 is 4.2 standard
#    deviations, which is far too much for chance.
# 2. B loads slowly, so some of its visitors probably leave before they are logged. About 600 seem
#    to be missing. Impatient visitors are unlikely to have been buyers, so losing them shrinks the
#    denominator of B's rate and hardly its numerator. Put them back, and B's rate is about
#    $1{,}067/10{,}300 = 10.4\%$, a gap well within the noise. The logged groups are no longer
#    random, and the p-value does not allow for that.
# 3. Log each visitor when the coin is tossed, before either page loads. Divide the buyers by
#    everyone who was assigned, counting those who left as not buying, and check the sizes again.
