# %% [markdown]
# # Assignment 1. Introduction
#
# This assignment follows [lesson 1](../notebooks/01_introduction.ipynb). For each question, write
# your answer, run its cell, and then run the `check` below it.
#
# Throughout, a yes brings in `value` dollars, and every call costs `cost` dollars whatever the
# answer.

# %%
import numpy as np

from coursekit.campaign import GroupRates

# %% [markdown]
# ## q1. The break-even probability
#
# Write `break_even(cost, value)`: the probability of a yes at which a call neither gains nor loses
# on average. If a call costs more than a yes brings in, no probability is high enough; return 1.
# `value` is above 0, and `cost` is 0 or more.
#
# Replace the line `raise NotImplementedError` with your code.


# %%
def break_even(cost, value):
    # BEGIN SOLUTION
    return min(cost / value, 1)
    # END SOLUTION


# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    Function,
    Number,
    Step,
    Variable,
    Written,
    case,
    holdout,
    mistake,
    right,
    wrong,
)


@mistake("Your ratio is upside down. A more valuable yes should make the bar lower, not higher.")
def upside_down(cost, value):
    return value / cost


@mistake("Your ratio is upside down, so an ordinary call gets 1, and a costly one gets less.")
def upside_down_and_capped(cost, value):
    return min(value / cost, 1)


@mistake("You charge only for calls that end in a no. Here a call that ends in a yes costs too.")
def free_when_successful(cost, value):
    return cost / (value + cost)


@mistake("The ratio is right, but it can pass 1. Read what to return when a call costs too much.")
def not_capped(cost, value):
    return cost / value


q1 = Function(
    break_even,
    points=2,
    visible=[case(8, 60), case(1, 4), case(30, 20)],
    hidden={"free calls, and calls that cannot pay": [case(0, 5), case(7, 7), case(90, 12.5)]},
    draw=lambda rng: case(int(rng.integers(1, 20)), int(rng.integers(25, 200))),
    mistakes=[upside_down, upside_down_and_capped, free_when_successful, not_capped],
)

# %% [markdown]
# ## q2. Pattern, prediction or decision?
#
# A gym studies its members. Which of these statements is a **prediction**?

# %% tags=["grader"]
q2 = Choice(
    points=1,
    options=[
        wrong(
            "Members who joined in January left sooner than the others did.",
            "That describes a pattern in the past. It says nothing about one unknown case.",
        ),
        wrong(
            "Member 2041 gets a free month.",
            "That is an action. It needs costs and benefits as well as a prediction.",
        ),
        right(
            "Member 2041 has a 30% chance of leaving by June.",
            "It estimates something unknown about one case, and leaves open what to do.",
        ),
        wrong(
            "Anyone whose chance of leaving is above 25% gets a phone call.",
            "That is a decision rule. It uses predictions, but it does not make one.",
        ),
    ],
)

# %% [markdown]
# ## q3. What is the model worth?
#
# A firm has `customers` customers, of whom `buyers` would say yes to a call. Without a model, it
# calls everyone. A model picks `picked` customers, of whom `picked_buyers` would say yes.
#
# By how many dollars does calling only the picked customers raise the profit?


# %% tags=["grader"]
def worth_of_model(customers, buyers, picked, picked_buyers, value, cost):
    return (picked_buyers * value - picked * cost) - (buyers * value - customers * cost)


@mistake("That is the profit with the model. Compare it with what the firm earns without one.")
def no_baseline(customers, buyers, picked, picked_buyers, value, cost):
    return picked_buyers * value - picked * cost


@mistake("That is the saving on calls. The model also misses some buyers, which has a price.")
def only_the_saving(customers, buyers, picked, picked_buyers, value, cost):
    return (customers - picked) * cost


@mistake("The sign is wrong. Take the profit without the model away from the profit with it.")
def reversed_difference(customers, buyers, picked, picked_buyers, value, cost):
    return (buyers * value - customers * cost) - (picked_buyers * value - picked * cost)


def draw_firm(rng):
    given = {
        "customers": 100 * int(rng.integers(40, 60)),
        "buyers": 10 * int(rng.integers(55, 70)),
        "picked": 100 * int(rng.integers(12, 20)),
        "picked_buyers": 10 * int(rng.integers(42, 52)),
        "value": int(rng.integers(50, 70)),
        "cost": int(rng.integers(6, 10)),
    }
    # The question says that the model raises the profit, which a few draws would not.
    return given if worth_of_model(**given) > 0 else draw_firm(rng)


q3 = Number(
    worth_of_model,
    points=2,
    draw=draw_firm,
    tolerance=0.5,
    mistakes=[no_baseline, only_the_saving, reversed_difference],
)

# %% [markdown]
# ## q4. Customers of different value
#
# In the lesson every yes was worth the same. Now customer `i` brings in `values[i]` dollars, if
# they are called and say yes.
#
# Write `profit(responded, called, values, cost)`. The first three arguments are numpy arrays with
# an entry per customer. `responded` is 1 for those who would say yes and 0 for the rest, and
# `called` is 1 for those who are called and 0 for the rest. Return the total profit in dollars.


# %%
def profit(responded, called, values, cost):
    # BEGIN SOLUTION
    return np.sum(called * (responded * values - cost))
    # END SOLUTION


# %% tags=["grader"]
@mistake("You count income from customers who were not called. They never hear the offer.")
def income_from_everyone(responded, called, values, cost):
    return np.sum(responded * values - called * cost)


@mistake("You pay for a call to every customer. Pay only for the calls that are made.")
def pays_for_everyone(responded, called, values, cost):
    return np.sum(called * responded * values - cost)


@mistake("You pay only for calls that end in a yes. A no takes the caller's time as well.")
def pays_for_successes(responded, called, values, cost):
    return np.sum(called * responded * (values - cost))


@mistake("You pay only for calls that end in a no. A yes takes the caller's time as well.")
def pays_for_failures(responded, called, values, cost):
    return np.sum(called * np.where(responded, values, -cost))


def customers(responded, called, values, cost):
    return case(np.array(responded), np.array(called), np.array(values), cost)


def draw_customers(rng):
    n = rng.integers(12, 40)
    return customers(*rng.integers(0, 2, (2, n)), rng.integers(10, 200, n), int(rng.integers(2, 9)))


q4 = Function(
    profit,
    points=3,
    visible=[
        customers([1, 0, 1, 0], [1, 1, 0, 0], [50, 80, 30, 20], 8),
        customers([1, 0], [1, 1], [2.5, 70], 4.5),
        customers([0, 1], [0, 0], [30, 90], 5),
    ],
    hidden={
        "nobody is called": [customers([1, 0, 1], [0, 0, 0], [40, 50, 60], 8)],
        "a campaign that loses money": [customers([0, 0, 1], [1, 1, 1], [90, 50, 6.5], 7.25)],
    },
    draw=draw_customers,
    mistakes=[income_from_everyone, pays_for_everyone, pays_for_successes, pays_for_failures],
)

# %% [markdown]
# ## q5. A limited number of calls
#
# The call centre can make at most `limit` calls. Customer `i` says yes with probability `p[i]`,
# and then brings in `values[i]` dollars; both arguments are numpy arrays.
#
# Write `best_expected_profit(p, values, cost, limit)`: the highest expected profit that any choice
# of at most `limit` customers gives. `limit` is a whole number, which may be 0 or more than the
# number of customers. Calling nobody is allowed.


# %%
def best_expected_profit(p, values, cost, limit):
    # BEGIN SOLUTION
    gains = np.sort(p * values - cost)[::-1][:limit]
    return gains[gains > 0].sum()
    # END SOLUTION


# %% tags=["grader"]
@mistake("You rank customers by probability. A less likely yes can be worth more, if it is large.")
def likeliest_first(p, values, cost, limit):
    gains = (p * values - cost)[np.argsort(-p)][:limit]
    return gains[gains > 0].sum()


@mistake("You use all the calls, even those that lose money on average. The limit is no quota.")
def fills_the_limit(p, values, cost, limit):
    return np.sort(p * values - cost)[::-1][:limit].sum()


@mistake("You call everyone who is worth calling, even when that is more than the limit allows.")
def ignores_the_limit(p, values, cost, limit):
    return np.maximum(p * values - cost, 0).sum()


@mistake("You take the smallest gains first. Sorting puts the largest values at the end.")
def worst_first(p, values, cost, limit):
    gains = np.sort(p * values - cost)
    return gains[gains > 0][:limit].sum()


@mistake("With a limit of 0 you call people all the same. The slice `[-0:]` is the whole array.")
def minus_zero_slice(p, values, cost, limit):
    gains = np.sort(p * values - cost)[-limit:]
    return gains[gains > 0].sum()


@mistake(
    "You rank customers by what a yes brings in. A large sum is worth little if it is unlikely."
)
def richest_first(p, values, cost, limit):
    gains = (p * values - cost)[np.argsort(-values)][:limit]
    return gains[gains > 0].sum()


@mistake("You multiply the cost by the probability too. A call is paid for whatever the answer.")
def cost_only_on_a_yes(p, values, cost, limit):
    return best_expected_profit(p, values - cost, 0, limit)


P, VALUES = np.array([0.5, 0.1, 0.3, 0.05]), np.array([20.0, 400.0, 50.0, 60.0])


def draw_prospects(rng):
    n = rng.integers(12, 30)
    return case(0.3 * rng.random(n), rng.uniform(10, 200, n), 8, int(rng.integers(2, n)))


q5 = Function(
    best_expected_profit,
    points=3,
    visible=[
        case(P, VALUES, 8, 2),
        case(P, VALUES, 8, 4),
        case(P, VALUES, 8, 0),
        case(P, VALUES, 2.75, 6),
        case(P, VALUES, 40.5, 2),
    ],
    hidden={
        "limits from 0 to more than everyone": [case(P, VALUES, 4, limit) for limit in (0, 1, 9)],
        "few or none are worth calling": [case(P, VALUES, 12, 1), case(P, VALUES, 45, 3)],
    },
    draw=draw_prospects,
    mistakes=[
        likeliest_first,
        fills_the_limit,
        ignores_the_limit,
        worst_first,
        minus_zero_slice,
        richest_first,
        cost_only_on_a_yes,
    ],
)

# %% [markdown]
# ## q6. Which projects fail?
#
# Each proposal below would train a model on the records described. Which of them clearly fail at
# least one of the seven questions?

# %% tags=["grader"]
q6 = Choice(
    points=2,
    options=[
        right(
            "A city will use its own records to predict whether its one bid for the Olympic Games "
            "would pay off.",
            "There is a single case, and no past cases with labels.",
        ),
        wrong(
            "A clinic will predict from five years of bookings who will miss an appointment, and "
            "phone them the day before.",
            "The clinic has many cases, labels, early clues and a cheap action.",
        ),
        wrong(
            "A factory will predict from sensor logs and past repairs which of its 4,000 pumps "
            "will fail next month, and service them first.",
            "The pumps are many, their failures are on record, and servicing changes the result.",
        ),
        right(
            "An airline will warn passengers a day ahead of late arrivals, with a model whose "
            "only useful feature is the flight's actual take-off time.",
            "That clue does not exist yet when the warning has to go out.",
        ),
    ],
)

# %% [markdown]
# ## q7. Accurate, and useless?
#
# Of a charity's members, 3% would answer an appeal. A model gives every member a probability
# between 0.5% and 20%, and those probabilities are right. A letter costs 1 dollar, and an answer
# brings in 25. What should the charity do?

# %% tags=["grader"]
q7 = Choice(
    points=1,
    options=[
        wrong(
            "Mail nobody, since every member is more likely to say no than yes.",
            "A letter need not be likely to succeed. Compare its expected income with its cost.",
        ),
        right(
            "Mail those above 4%.",
            "At 4% the expected income, 0.04 × 25 dollars, just pays for the letter.",
        ),
        wrong(
            "Mail those above 3%.",
            "Being above average is not enough. Work out the expected profit of a letter at 3.5%.",
        ),
        wrong(
            "Drop the model, since always saying no is just as accurate.",
            "The accuracy is indeed the same, but accuracy is not what the charity wants to raise.",
        ),
    ],
)

# %% [markdown]
# ## q8. Beat the lesson's campaign
#
# Write `choose_calls(X_train, y_train, X_test)`. The two tables describe the bank's customers, and
# `y_train` is 1 for the training customers who said yes and 0 for the rest. Return one entry per
# row of `X_test`: 1 (or `True`) to call that customer, and 0 (or `False`) not to.
#
# A yes brings in 60 dollars and a call costs 8. Your score is the profit per customer in `X_test`.
#
# `GroupRates` is all you need, though any method is allowed. The lesson did not try every column:
# look at the rates of the others, and remember what happens when groups get too small. Learn only
# from the arguments; do not use `coursekit.datasets`. Try to clear a level with some room to spare.


# %%
def choose_calls(X_train, y_train, X_test):
    # BEGIN SOLUTION
    columns = ["poutcome", "month", "housing", "contact"]
    model = GroupRates().fit(X_train[columns], y_train)
    return model.predict_proba(X_test[columns])[:, 1] * 60 > 8
    # END SOLUTION


# %% tags=["grader"]
from coursekit.datasets import load_bank_marketing

bank = load_bank_marketing()
KNOWN = ["age", "job", "marital", "education", "housing", "loan", "contact", "month", "poutcome"]


def profit_per_customer(truth, calls):
    calls = np.asarray(calls, dtype=float).ravel()
    if calls.shape != np.shape(truth) or not np.isin(calls, [0, 1]).all():
        raise ValueError("return a decision, 0 or 1, for each row of X_test")
    return float(np.mean(calls * (60 * np.asarray(truth) - 8)))


def rates_by(columns, X_train, y_train, X_test):
    return GroupRates().fit(X_train[columns], y_train).predict_proba(X_test[columns])[:, 1]


THREE = ["poutcome", "month", "contact"]


def smoothed_rates(X_train, y_train, X_test):
    columns = [*THREE, "housing", "loan"]
    groups = X_train.assign(yes=y_train).groupby(columns)["yes"]
    rates = (groups.sum() + 5 * y_train.mean()) / (groups.size() + 5)
    return X_test.join(rates.rename("p"), on=columns)["p"] > 8 / 60


def two_columns(X_train, y_train, X_test):
    return rates_by(["poutcome", "month"], X_train, y_train, X_test) > 8 / 60


def deciding_columns(run):
    """The columns without which two test customers would look alike and get different calls."""
    table = run.arguments["X_test"].assign(call=run.result)
    columns = list(run.arguments["X_test"])
    for name in list(columns):
        others = [other for other in columns if other != name]
        if others and table.groupby(others)["call"].nunique().max() == 1:
            columns = others
    return columns


def rebuilt(run):
    """If the calls are plain group rates above a bar: the number of groups, and that bar."""
    X_train, y_train, X_test = run.arguments.values()
    columns = deciding_columns(run)
    rates = X_train.assign(rate=y_train).groupby(columns)["rate"].mean()
    p = X_test.join(rates, on=columns)["rate"].to_numpy()
    known, bars = ~np.isnan(p), np.arange(0, 0.9, 0.005)
    same = np.mean((p[known] > bars[:, None]) == run.result[known], axis=1)
    is_reversed = run.result[run.good == 1].mean() < run.result[run.good == 0].mean()
    if same.max() < 0.98 or is_reversed:
        return np.nan, np.nan
    fitting = bars[same == same.max()]
    return len(rates), fitting[np.abs(fitting - 8 / 60).argmin()]


def has_small_groups(run):
    columns = [name for name in deciding_columns(run) if name != "age"]  # ages may be in bands
    is_plain = columns and run.has("GroupRates") and run.score < 1.8
    is_fine = is_plain and run.arguments["X_train"].groupby(columns).ngroups > 800
    return is_fine or rebuilt(run)[0] > 800


@mistake(
    "You call only those who are more likely to say yes than no, as `predict` does. A call pays "
    "for itself at a much lower probability.",
    sign=lambda run: run.result.mean() < 0.07 and run.has(r"\.predict\(|> ?=? 0\.5\b|argmax"),
    at=r"\.predict\(|0\.5\b|argmax",
)
def only_likely_buyers(X_train, y_train, X_test):
    return rates_by(THREE, X_train, y_train, X_test) > 0.5


@mistake(
    "Your columns cut the customers into so many groups that most hold only a few people, whose "
    "rate is mostly luck. Each further column multiplies the groups, and exact ages most of all.",
    sign=has_small_groups,
    at=r"'age'|'job'|GroupRates|groupby",
)
def groups_too_small(X_train, y_train, X_test):
    return rates_by([*THREE, "job", "age"], X_train, y_train, X_test) > 8 / 60


@mistake(
    "Your bar is below the break-even probability, so many of your calls lose money on average.",
    sign=lambda run: rebuilt(run)[1] < 0.1,
    at="[<>]",
)
def bar_too_low(X_train, y_train, X_test):
    return rates_by(THREE, X_train, y_train, X_test) > 0.05


@mistake(
    "Your bar is above the break-even probability, so you pass over customers worth a call.",
    sign=lambda run: rebuilt(run)[1] > 0.2,
    at="[<>]",
)
def bar_too_high(X_train, y_train, X_test):
    return rates_by(THREE, X_train, y_train, X_test) > 0.4


def groups_too_broad(X_train, y_train, X_test):
    return rates_by(["poutcome", "housing", "contact"], X_train, y_train, X_test) > 8 / 60


q8 = Challenge(
    choose_calls,
    points=3,
    data=holdout(bank[KNOWN], (bank["y"] == "yes").astype(int)),
    score=profit_per_customer,
    metric="profit per customer",
    levels=[1.4, 1.8, 2.0],
    forbid=["coursekit.datasets"],
    mistakes=[only_likely_buyers, groups_too_small, bar_too_low, bar_too_high],
    sound=[smoothed_rates],
    weak=[two_columns, groups_too_broad],
)
X_train, y_train, X_test = q8.data[0].call.args  # as the hand-out loads them, for p1

# %% [markdown]
# ## q9. Judge a proposal
#
# A university wants to predict which first-year students will drop out, so that tutors can offer
# them extra meetings. It has ten years of records. A colleague proposes to use each student's
# end-of-year marks as the main feature, and to judge the project by the model's accuracy.
#
# In about 150 words:
#
# 1. Say what the case, the target and the action are.
# 2. Name the one of the seven questions that the proposal is most likely to fail, and mend it.
# 3. Say what you would measure in place of accuracy, and why.

# %% tags=["grader"]
q9 = Written(
    rubric={
        "Names the case (a student), the target (dropping out) and the action (extra meetings)": 1,
        "Sees that end-of-year marks come too late, and proposes earlier features; or argues "
        "another question as well, with a remedy": 1,
        "Proposes a measure of outcomes, such as students kept per tutor hour, and says why "
        "accuracy misleads": 1,
    }
)

# %% [markdown]
# The last two questions are for practice. They earn no points, and are checked like the others.
#
# ## p1. Which jobs are worth a call?
#
# Use the `X_train` and `y_train` that q8 loaded. Set `jobs` to a DataFrame with a row for each
# `job`, which is its index, and just these three columns:
#
# - `people`: how many training customers have that job;
# - `rate`: the share of them who said yes, from 0 to 1;
# - `gain`: the expected profit of one call to such a customer, at q8's prices.
#
# `X_train.assign(yes=y_train).groupby("job")["yes"]` is a good start. Do not round.

# %%
# BEGIN SOLUTION
jobs = X_train.assign(yes=y_train).groupby("job")["yes"].agg(people="size", rate="mean")
jobs["gain"] = 60 * jobs["rate"] - 8
# END SOLUTION


# %% tags=["grader"]
@mistake("Your `gain` is the expected income. The call has to be paid for.")
def no_cost():
    return jobs.assign(gain=60 * jobs["rate"])


@mistake("Your `gain` charges for the call only after a yes. A no costs as much.")
def cost_of_a_yes():
    return jobs.assign(gain=52 * jobs["rate"])


@mistake("Your `gain` is for calling everyone with that job. Give it for one call.")
def whole_group():
    return jobs.assign(gain=jobs["gain"] * jobs["people"])


@mistake("Your `people` counts only those who said yes.")
def only_buyers():
    return jobs.assign(people=(jobs["people"] * jobs["rate"]).round())


p1 = Variable("jobs", points=0, mistakes=[no_cost, cost_of_a_yes, whole_group, only_buyers])

# %% [markdown]
# ## p2. What would that campaign earn?
#
# From your `jobs`, set `earned` to the total profit, in dollars, of calling every training customer
# whose job is worth a call, and nobody else.

# %%
# BEGIN SOLUTION
earned = (jobs["people"] * jobs["gain"].clip(lower=0)).sum()
# END SOLUTION


# %% tags=["grader"]
@mistake("You call every job, even those whose calls lose money.")
def every_job(jobs):
    return (jobs["people"] * jobs["gain"]).sum()


@mistake("You count one call for each job. Each job has many people.")
def one_call_a_job(jobs):
    return jobs["gain"].clip(lower=0).sum()


p2 = Step(
    "earned",
    lambda jobs: (jobs["people"] * jobs["gain"].clip(lower=0)).sum(),
    points=0,
    atol=0.5,
    mistakes=[every_job, one_call_a_job],
)
