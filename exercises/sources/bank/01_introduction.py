# %% [markdown]
# # Exam questions: introduction

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. A campaign in four regions
#
# A firm sells by telephone in four regions. A call costs `cost` dollars, and a yes brings in
# `value` dollars. A model estimates a customer's probability of a yes as the share of that region's
# training customers who said yes. The firm calls a customer when the model's expected profit is
# above zero.
#
# Each region has 200 training customers and 100 test customers. The lists `train_yes` and
# `test_yes` give, region by region, how many of them say yes when called. What total profit, in
# dollars, does the firm's policy make on the test customers? A loss is negative.


# %% tags=["grader"]
def regional_test_profit(cost, value, train_yes, test_yes):
    called = [test for train, test in zip(train_yes, test_yes) if train * value > 200 * cost]
    return value * sum(called) - 100 * cost * len(called)


@mistake("You chose the regions by their test answers, which are not known when the firm decides.")
def regions_by_hindsight(cost, value, train_yes, test_yes):
    return sum(max(0, value * yes - 100 * cost) for yes in test_yes)


@mistake("The regions are right, but that is the profit on their training customers.", credit=1 / 3)
def regions_on_training_rows(cost, value, train_yes, test_yes):
    return sum(max(0, value * yes - 200 * cost) for yes in train_yes)


@mistake(
    "You paid only for the calls that failed. A call that ends in a yes costs the same.",
    credit=2 / 3,
)
def regions_with_free_sales(cost, value, train_yes, test_yes):
    called = [test for train, test in zip(train_yes, test_yes) if train * value > 200 * cost]
    return sum(value * yes - (100 - yes) * cost for yes in called)


def regions_called(cost, value, train_yes):
    return [i for i in range(4) if train_yes[i] * value > 200 * cost]


def sales_in_called_regions(cost, value, train_yes, test_yes):
    return sum(test_yes[i] for i in regions_called(cost, value, train_yes))


def draw_regions(rng):
    cost, value = int(rng.integers(5, 10)), 5 * int(rng.integers(7, 13))
    even = round(100 * cost / value)
    # The second pair of regions falls on different sides of break-even in the two sets.
    train = [
        2 * even + rng.integers(18, 36),
        2 * even - rng.integers(8, 14),
        2 * even + rng.integers(3, 8),
        2 * even - rng.integers(3, 7),
    ]
    test = [
        even + rng.integers(7, 16),
        even - rng.integers(3, 7),
        even - rng.integers(1, 4),
        even + rng.integers(1, 4),
    ]
    order = rng.permutation(4)
    return {
        "cost": cost,
        "value": value,
        "train_yes": [int(train[i]) for i in order],
        "test_yes": [int(test[i]) for i in order],
    }


q1 = Number(
    regional_test_profit,
    points=3,
    tolerance=0.5,
    draw=draw_regions,
    mistakes=[regions_by_hindsight, regions_on_training_rows, regions_with_free_sales],
)

# %% [markdown] tags=["model-answer"]
# A call's expected profit is $p \times {{ value }} - {{ cost }}$, so it is worth making when $p$ is
# above ${{ cost }} / {{ value }} = {{ cost / value:.4f }}$. Among 200 training customers, that
# means more than {{ 200 * cost / value:.1f }} yeses.
#
# The decision uses the training counts alone. Two regions pass: numbers
# {{ regions_called(cost, value, train_yes)[0] + 1 }} and
# {{ regions_called(cost, value, train_yes)[1] + 1 }} in the lists.
#
# Only now do we look at the test customers. The 200 calls to those regions bring
# {{ sales_in_called_regions(cost, value, train_yes, test_yes) }} yeses, so the profit in dollars is
#
# $${{ sales_in_called_regions(cost, value, train_yes, test_yes) }} \times {{ value }} - 200 \times
# {{ cost }} = {{ answer:.0f }}.$$
#
# One of the two regions loses money on the test set. It still counts, since the firm could not have
# known that beforehand.

# %% [markdown]
# ## q2. What a report leaves out
#
# A test set has 1,000 customers, of whom `buyers` would say yes to a call. A policy calls `calls`
# of the 1,000. Its accuracy is `accuracy` percent: that is the share of all the customers for whom
# "call" matched a yes or "do not call" matched a no.
#
# Every call costs `cost` dollars, and a yes brings in `value` dollars. What profit, in dollars,
# does the policy make on the test set? A loss is negative.


# %% tags=["grader"]
def profit_behind_accuracy(buyers, calls, accuracy, cost, value):
    errors = 1000 - 10 * accuracy
    sales = (calls + buyers - errors) / 2
    return sales * value - calls * cost


@mistake(
    "Accuracy is not the share of calls that succeed. It also counts those rightly left alone."
)
def accuracy_as_success_rate(buyers, calls, accuracy, cost, value):
    return calls * accuracy / 100 * value - calls * cost


@mistake("Accuracy is not the share of buyers who are called. It is taken over all the customers.")
def accuracy_as_share_reached(buyers, calls, accuracy, cost, value):
    return buyers * accuracy / 100 * value - calls * cost


@mistake(
    "You took every error to be a wasted call. A buyer who is not called is an error too.",
    credit=1 / 3,
)
def every_error_a_wasted_call(buyers, calls, accuracy, cost, value):
    return (calls - (1000 - 10 * accuracy)) * value - calls * cost


def draw_accuracy_report(rng):
    buyers, calls = 20 * int(rng.integers(6, 10)), 20 * int(rng.integers(11, 17))
    sales = 5 * int(rng.integers(buyers // 10, buyers // 7))
    return {
        "buyers": buyers,
        "calls": calls,
        "accuracy": 100 - (calls + buyers - 2 * sales) // 10,
        "cost": int(rng.integers(4, 10)),
        "value": 10 * int(rng.integers(4, 9)),
    }


q2 = Number(
    profit_behind_accuracy,
    points=3,
    tolerance=0.5,
    draw=draw_accuracy_report,
    mistakes=[accuracy_as_success_rate, accuracy_as_share_reached, every_error_a_wasted_call],
)

# %% [markdown] tags=["model-answer"]
# The profit depends on the number $s$ of calls that end in a yes, so find that first.
#
# The policy is wrong about {{ 100 - accuracy }}% of the customers, or {{ 1000 - 10 * accuracy }}
# people. They are of two kinds: ${{ calls }} - s$ who were called and said no, and
# ${{ buyers }} - s$ buyers who were not called. So
#
# $$({{ calls }} - s) + ({{ buyers }} - s) = {{ 1000 - 10 * accuracy }}, \qquad s =
# {{ (calls + buyers - 1000 + 10 * accuracy) // 2 }}.$$
#
# Every call is paid for, so the profit in dollars is
#
# $${{ (calls + buyers - 1000 + 10 * accuracy) // 2 }} \times {{ value }} - {{ calls }} \times
# {{ cost }} = {{ answer:.0f }}.$$

# %% [markdown]
# ## q3. Very small groups
#
# A model groups customers by their features, and estimates the probability of a yes by the group's
# share of yeses in training. It uses so many features that every training customer is alone in a
# group. A new customer who matches no group gets the overall training rate. The firm calls when the
# model's expected profit is above zero. A call costs `cost` dollars, and a yes brings in `value`
# dollars.
#
# In truth the features say nothing about the answer: in every part of the population, `rate`
# percent say yes, and so did `rate` percent of the training customers. Of `customers` new
# customers, `matched` percent match a training group. What total profit, in dollars, should the
# firm expect from the new customers? A loss is negative.


# %% tags=["grader"]
def memorised_campaign_profit(cost, value, rate, customers, matched):
    # The overall rate is below break-even in every draw, so the unmatched are not called.
    calls = customers * matched / 100 * rate / 100
    return calls * (rate / 100 * value - cost)


@mistake(
    "The calls are right, but they do not all succeed. The features say nothing about a "
    "new customer.",
    credit=1 / 3,
)
def memory_taken_as_truth(cost, value, rate, customers, matched):
    return customers * matched / 100 * rate / 100 * (value - cost)


@mistake(
    "You called everyone who matches a group. A group whose one member said no has an "
    "estimate of 0.",
    credit=1 / 3,
)
def every_match_called(cost, value, rate, customers, matched):
    return customers * matched / 100 * (rate / 100 * value - cost)


@mistake(
    "You called the unmatched customers too. The overall rate is below break-even.", credit=2 / 3
)
def unmatched_called_too(cost, value, rate, customers, matched):
    return (
        customers * (matched / 100 * rate / 100 + 1 - matched / 100) * (rate / 100 * value - cost)
    )


q3 = Number(
    memorised_campaign_profit,
    points=3,
    tolerance=2,
    draw=lambda rng: {
        "cost": int(rng.integers(8, 13)),
        "value": int(rng.choice([30, 40, 50])),
        "rate": int(rng.choice([5, 8, 10, 12])),
        "customers": 5000 * int(rng.integers(2, 7)),
        "matched": 10 * int(rng.integers(2, 7)),
    },
    mistakes=[memory_taken_as_truth, every_match_called, unmatched_called_too],
)

# %% [markdown] tags=["model-answer"]
# **Who is called?** The break-even probability is ${{ cost }} / {{ value }} =
# {{ cost / value:.3f }}$. An unmatched customer gets the estimate {{ rate / 100 }}, which is lower,
# and is not called. A matched customer gets the answer of one training customer: an estimate of 1
# or of 0. It is 1 for {{ rate }}% of them, so the expected number of calls is
#
# $${{ customers }} \times {{ matched / 100 }} \times {{ rate / 100 }} =
# {{ customers * matched * rate // 10000 }}.$$
#
# **What does a call earn?** The features say nothing, so these people say yes as often as anyone
# else. A call earns ${{ rate / 100 }} \times {{ value }} - {{ cost }} =
# {{ rate / 100 * value - cost:g }}$ dollars on average.
#
# The expected profit is ${{ customers * matched * rate // 10000 }} \times
# ({{ rate / 100 * value - cost:g }}) = {{ answer:g }}$ dollars. On its training customers the same
# model was never wrong: it has memorised them.

# %% [markdown]
# ## q4. A proposal from a farm
#
# A poultry farm wants to predict each morning which birds will fall ill that week, so as to treat
# them early and lose fewer. Its 40,000 birds share one shed. Each wears a tag that reports its
# weight and movement every night, and the farm has years of records of which tagged birds fell ill.
# The illness arrives in rare outbreaks, and passes quickly from bird to bird.
#
# Which requirement of a predictive project is most in doubt?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "That the target is known for many past cases",
            "The farm has years of records of which birds fell ill.",
        ),
        wrong(
            "That an action on a case can change the result",
            "A bird can be treated early, which is the purpose of the prediction.",
        ),
        right(
            "That the cases are roughly independent",
            "One bird's illness causes another's, so an outbreak is more like one event than "
            "thousands.",
        ),
        wrong(
            "That clues can be seen by the time of acting",
            "The tags report every night, before the morning's decision.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# Take the requirements in turn. There are labels, in years of records. There is an action, early
# treatment. The features arrive the night before the decision.
#
# What fails is **independence**. One bird's outcome drives its neighbours', and treating one bird
# changes the risk of the others. Thousands of sick birds in one outbreak give far less evidence
# than thousands of separate cases would.

# %% [markdown]
# ## q5. A recommendation to the board
#
# A firm's test set has 5,000 customers, of whom 1,000 would say yes to a call. A call costs 4
# dollars, and a yes brings in 50. At present the firm calls everyone. A new policy calls only the
# 1,000 customers whom a model likes best, and 600 of them say yes. An analyst writes:
#
# "The new policy raises the share of successful calls from 20% to 60%, and makes a healthy profit
# on customers that the model never saw. We should adopt it."
#
# 1. Work out the profit of both policies, and say whether the conclusion follows.
# 2. Explain the result by comparing the customers who are no longer called with the break-even
#    probability.
# 3. Above what cost of a call would the new policy earn more than calling everyone?

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Finds profits of 26,000 dollars (new policy) and 30,000 (calling everyone)": 1,
        "Rejects the conclusion, because the new policy earns less than the present one": 1,
        "Shows that those left out say yes at 10%, above the break-even probability of 8%": 1,
        "Finds that the new policy wins when a call costs more than 5 dollars": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. The new policy earns $600 \times 50 - 1000 \times 4 = 26{,}000$ dollars. Calling everyone earns
#    $1000 \times 50 - 5000 \times 4 = 30{,}000$. The conclusion does not follow: a policy must be
#    judged beside the best that can be done without a model, and this one is 4,000 dollars worse.
# 2. The 4,000 customers who are left out include 400 buyers, a rate of 10%. The break-even
#    probability is $4/50 = 8\%$. They are poorer prospects than the rest, and still worth 1 dollar
#    a call.
# 3. Leaving them out saves $4000c$ at a cost of $c$ a call, and forgoes $400 \times 50 = 20{,}000$
#    dollars. That pays when $c$ is above 5 dollars.
