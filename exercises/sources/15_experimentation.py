# %% [markdown]
# # Assignment 15. Experimentation
#
# Everything here can be solved from [lesson 15](../notebooks/15_experimentation.ipynb). All the
# data is simulated. The functions receive numpy arrays, and q1 to q6 may not call
# `coursekit.experiments`.

# %%
import numpy as np

from coursekit.linear import LogisticRegression

# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    Function,
    Number,
    Trial,
    Written,
    case,
    mistake,
    right,
    wrong,
)

LIBRARY = ["coursekit.experiments"]


def arrays(*lists, **options):
    return case(*map(np.array, lists), **options)


# %% [markdown]
# ## q1. From a log to a z
#
# A site assigned each **user** to A or B, but its log has a row for each **visit**: the `user`'s
# number, whether that user is `in_b`, and whether they `bought` on that visit. The last two are
# boolean. The rows are in no special order, and each group has at least one user.
#
# Write `z_from_log(user, in_b, bought)`. A user is a success if they bought at least once. Return
# the pooled z for B − A. If all the users succeed, or none does, return 0.


# %%
def z_from_log(user, in_b, bought):
    # BEGIN SOLUTION
    n_a, n_b = (len(set(user[group])) for group in (~in_b, in_b))
    k_a, k_b = (len(set(user[group & bought])) for group in (~in_b, in_b))
    p = (k_a + k_b) / (n_a + n_b)
    if p in (0, 1):
        return 0.0
    return (k_b / n_b - k_a / n_a) / np.sqrt(p * (1 - p) * (1 / n_a + 1 / n_b))
    # END SOLUTION


# %% tags=["grader"]
def per_user(user, in_b, bought):
    return [
        np.array([bought[user == one].any() for one in set(user[group])]) for group in (~in_b, in_b)
    ]


def ratio(a, b, variance):
    return (b.mean() - a.mean()) / np.sqrt(variance) if variance else 0.0


@mistake(
    "You counted visits. The coin was tossed once for each user, so each user is one observation."
)
def counts_visits(user, in_b, bought):
    a, b = bought[~in_b], bought[in_b]
    return ratio(a, b, bought.var() * (1 / len(a) + 1 / len(b)))


@mistake(
    "You gave each group its own variance, as the interval does. The test supposes one rate for "
    "both."
)
def unpooled(user, in_b, bought):
    a, b = per_user(user, in_b, bought)
    return ratio(a, b, a.var() / len(a) + b.var() / len(b))


@mistake("You pooled by averaging the two rates. The larger group should count for more.")
def mean_of_rates(user, in_b, bought):
    a, b = per_user(user, in_b, bought)
    p = (a.mean() + b.mean()) / 2
    return ratio(a, b, p * (1 - p) * (1 / len(a) + 1 / len(b)))


def visits(user, in_b, bought):
    return case(np.array(user), np.array(in_b, dtype=bool), np.array(bought, dtype=bool))


def draw_log(rng):
    user = rng.integers(40, size=rng.integers(60, 100))
    in_b = user % 3 == 0
    return visits(100 + user, in_b, rng.random(len(user)) < 0.15 + 0.2 * in_b)


q1 = Function(
    z_from_log,
    points=3,
    visible=[
        visits([1, 2, 3, 4, 5], [0, 0, 0, 1, 1], [1, 0, 0, 1, 1]),
        visits([7, 8, 7, 9, 5, 9, 6], [0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 1, 1, 0]),
    ],
    hidden={
        "every user buys, or none": [
            visits([1, 2, 2], [0, 1, 1], [1, 0, 1]),
            visits([1, 2, 3], [0, 1, 1], [0, 0, 0]),
        ],
        "one user buys many times": [
            visits([1] * 6 + [2, 3, 4, 5], [0] * 7 + [1] * 3, [1] * 6 + [0, 0, 0, 1])
        ],
    },
    draw=draw_log,
    mistakes=[counts_visits, unpooled, mean_of_rates],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q2. How long will it take?
#
# A shop gets `visitors_a_day` new visitors, and splits them evenly. A share `rate` of them buy at
# present. It wants 80% power, at α = 0.05, for a relative `lift`: a lift of 0.2 takes 10% to 12%.
#
# By the rule $n \approx 16\,\bar p(1-\bar p)/\delta^2$, how many days must the test run? Do not
# round up to whole days.


# %% tags=["grader"]
def days(rate, lift, visitors_a_day):
    mean = rate * (1 + lift / 2)
    return 2 * 16 * mean * (1 - mean) / (rate * lift) ** 2 / visitors_a_day


@mistake("That fills one group. The rule's n is the size of each.")
def one_group(rate, lift, visitors_a_day):
    return days(rate, lift, visitors_a_day) / 2


@mistake("You used A's rate in the variance. The rule takes the mean of A's rate and B's.")
def rate_of_a(rate, lift, visitors_a_day):
    return 2 * 16 * rate * (1 - rate) / (rate * lift) ** 2 / visitors_a_day


@mistake("δ is the difference between the two rates, not the relative lift.")
def lift_as_difference(rate, lift, visitors_a_day):
    return days(rate, lift, visitors_a_day) * rate**2


q2 = Number(
    days,
    points=1,
    draw=lambda rng: {
        "rate": int(rng.integers(3, 10)) / 100,
        "lift": int(rng.integers(2, 6)) / 20,
        "visitors_a_day": 100 * int(rng.integers(6, 16)),
    },
    tolerance=0.1,
    mistakes=[one_group, rate_of_a, lift_as_difference],
)

# %% [markdown]
# ## q3. The price that earned most
#
# Each visitor saw a random `price`, and `bought` (boolean) one unit or none. Some prices were shown
# more often than others. A unit costs the shop `cost`.
#
# Write `best_price(price, bought, cost)`. Return a pair: the price with the highest profit per
# visitor who saw it, and that profit. If several tie, choose the lowest price.


# %%
def best_price(price, bought, cost):
    # BEGIN SOLUTION
    offered = np.unique(price)
    profits = [(p - cost) * bought[price == p].mean() for p in offered]
    return offered[np.argmax(profits)], max(profits)
    # END SOLUTION


# %% tags=["grader"]
def best_by(value, price, bought):
    offered = np.unique(price)
    values = [value(p, bought[price == p]) for p in offered]
    return offered[np.argmax(values)], max(values)


@mistake("That is revenue. Each unit sold also costs the shop something.")
def revenue(price, bought, cost):
    return best_by(lambda p, sales: p * sales.mean(), price, bought)


@mistake("You compared total profits, which favours the price that was shown most often.")
def total_profit(price, bought, cost):
    return best_by(lambda p, sales: (p - cost) * sales.sum(), price, bought)


@mistake("You charged the cost for every visitor. It is paid only when a unit is sold.")
def cost_for_everyone(price, bought, cost):
    return best_by(lambda p, sales: p * sales.mean() - cost, price, bought)


def draw_shop(rng):
    price = rng.choice([8.0, 11.0, 15.0, 20.0], rng.integers(60, 120), p=[0.4, 0.3, 0.2, 0.1])
    return case(price, rng.lognormal(2.6, 0.5, len(price)) >= price, rng.uniform(2, 7))


q3 = Function(
    best_price,
    points=2,
    visible=[
        arrays([10, 10, 10, 15, 15], [True, True, True, True, False], cost=6),
        arrays([20, 8, 20, 8, 20, 20], [False, True, True, True, False, False], cost=1),
    ],
    hidden={
        "a tie": [arrays([14, 14, 10, 10], [True, False, True, True], cost=6)],
        "no price makes a profit": [
            arrays([9, 4, 9], [False, True, False], cost=5),
            arrays([3, 4, 3], [True, True, True], cost=5),
        ],
    },
    draw=draw_shop,
    mistakes=[revenue, total_profit, cost_for_everyone],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q4. Which discoveries?
#
# Write `discoveries(p_values, alpha)`, the Benjamini–Hochberg rule of section 15.6. Return a list
# of the positions in `p_values`, counting from 0 and in increasing order, of the tests to believe.
# It may be empty. A p-value that equals its bar passes. Do not call `scipy.stats` or `statsmodels`.


# %%
def discoveries(p_values, alpha):
    # BEGIN SOLUTION
    p, m = np.sort(p_values), len(p_values)
    passing = p[p <= alpha * np.arange(1, m + 1) / m]
    return np.flatnonzero(p_values <= passing.max(initial=-1)).tolist()
    # END SOLUTION


# %% tags=["grader"]
def passes(p_values, alpha):
    return np.sort(p_values) <= alpha * np.arange(1, len(p_values) + 1) / len(p_values)


@mistake(
    "You stopped at the first failure, as Holm's rule does. This rule looks for the last pass."
)
def stops_early(p_values, alpha):
    return sorted(np.argsort(p_values)[np.logical_and.accumulate(passes(p_values, alpha))].tolist())


@mistake(
    "You kept only the p-values that pass their own bars. A pass carries every smaller p-value "
    "with it."
)
def each_on_its_own(p_values, alpha):
    return sorted(np.argsort(p_values)[passes(p_values, alpha)].tolist())


@mistake("The number of discoveries is right, but those are positions in the sorted list.")
def sorted_positions(p_values, alpha):
    return list(range(len(discoveries(p_values, alpha))))


def draw_p_values(rng):
    p = np.append(rng.uniform(0.005, 0.04, rng.integers(3, 8)), rng.random(rng.integers(3, 8)))
    return case(rng.permutation(p), float(rng.choice([0.05, 0.1])))


q4 = Function(
    discoveries,
    points=2,
    visible=[
        arrays([0.6, 0.001, 0.04], alpha=0.05),
        arrays([0.035, 0.9, 0.001, 0.03], alpha=0.05),
    ],
    hidden={
        "none pass, or all": [
            arrays([0.3, 0.04], alpha=0.05),
            arrays([0.04, 0.045, 0.03], alpha=0.05),
        ],
        "equal p-values, and one on its bar": [
            arrays([0.02, 0.7, 0.02, 0.4], alpha=0.05),
            arrays([0.75, 0.125, 0.5, 0.875], alpha=0.5),
        ],
    },
    draw=draw_p_values,
    mistakes=[stops_early, each_on_its_own, sorted_positions],
    forbid=[*LIBRARY, "scipy.stats", "statsmodels"],
)

# %% [markdown]
# ## q5. A gambler for a cautious launch
#
# A new design is shown to only a share `share_b` of the visitors. If it makes no difference, each
# success comes from B with that probability, so doubling the right stake is no longer fair. The
# fair rule divides the right stake by the probability of its side, and the other stake is lost.
#
# This gambler starts with 1, and always puts the same share `q` of her wealth on B and the rest on
# A. Write `stopping_point(from_b, q, share_b, alpha)`. `from_b` is a boolean array that says, for
# each success in order, whether it came from B. Return how many successes she has seen when her
# wealth is first at least 1/α, or `None` if it never is.


# %%
def stopping_point(from_b, q, share_b, alpha):
    # BEGIN SOLUTION
    wealth = np.cumprod(np.where(from_b, q / share_b, (1 - q) / (1 - share_b)))
    rich = np.flatnonzero(wealth >= 1 / alpha)
    return int(rich[0]) + 1 if len(rich) else None
    # END SOLUTION


# %% tags=["grader"]
@mistake(
    "You doubled the right stake. With an unequal coin, a gambler could get rich that way even "
    "if B changed nothing."
)
def doubles(from_b, q, share_b, alpha):
    return stopping_point(from_b, q, 0.5, alpha)


@mistake("You are one short: that is a position counted from 0, not the number of successes seen.")
def from_zero(from_b, q, share_b, alpha):
    seen = stopping_point(from_b, q, share_b, alpha)
    return seen and seen - 1


@mistake(
    "You divided both stakes by B's probability. A success from A has a probability of its own."
)
def one_payout(from_b, q, share_b, alpha):
    rich = np.flatnonzero(np.cumprod(np.where(from_b, q, 1 - q) / share_b) >= 1 / alpha)
    return int(rich[0]) + 1 if len(rich) else None


def draw_launch(rng):
    share_b = rng.uniform(0.1, 0.3)
    return case(rng.random(150) < share_b + 0.2, share_b + rng.uniform(0.1, 0.25), share_b, 0.05)


q5 = Function(
    stopping_point,
    points=3,
    visible=[
        arrays([True, True, True, True], q=0.5, share_b=0.25, alpha=0.2),
        arrays([True, False, True, True, False], q=0.6, share_b=0.2, alpha=0.1),
    ],
    hidden={
        "she never gets there": [
            arrays([False, True, False, False], q=0.5, share_b=0.25, alpha=0.05)
        ],
        "she gets there and then loses it all": [
            arrays([True] * 3 + [False] * 12, q=0.6, share_b=0.2, alpha=0.05)
        ],
    },
    draw=draw_launch,
    mistakes=[doubles, from_zero, one_payout],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q6. Replay an optimist
#
# `outcomes[i, j]` is 1 if person i would succeed on arm j, and otherwise 0. A policy sees only the
# entry for the arm that it pulls.
#
# Write `replay_ucb(outcomes)`, which returns the list of arms that UCB gives to the people, in
# order. While any arm is untried, pull the lowest-numbered such arm. After that, pull the arm with
# the highest $\hat p_j + \sqrt{2\log t / n_j}$, where $t$ is the number of pulls already made. Ties
# go to the lowest-numbered arm. Arms are numbered from 0. Compute each rate as successes / pulls,
# because the rounding in a running average can break a tie.


# %%
def replay_ucb(outcomes):
    # BEGIN SOLUTION
    successes, pulls = np.zeros((2, outcomes.shape[1]))
    arms = []
    for t, row in enumerate(outcomes):
        arm = t if t < len(row) else np.argmax(successes / pulls + np.sqrt(2 * np.log(t) / pulls))
        successes[arm] += row[arm]
        pulls[arm] += 1
        arms.append(int(arm))
    return arms
    # END SOLUTION


# %% tags=["grader"]
def replay(outcomes, score):
    successes, pulls = np.zeros((2, outcomes.shape[1]))
    arms = []
    for t, row in enumerate(outcomes):
        arms.append(t if t < len(row) else int(np.argmax(score(successes, pulls, t))))
        successes[arms[-1]] += row[arms[-1]]
        pulls[arms[-1]] += 1
    return arms


@mistake("Your policy is greedy: an arm that has been tried little gets no bonus.")
def no_bonus(outcomes):
    return replay(outcomes, lambda k, n, t: k / n)


@mistake("You added the bonus to the number of successes. It belongs to the rate.")
def totals(outcomes):
    return replay(outcomes, lambda k, n, t: k + np.sqrt(2 * np.log(t) / n))


@mistake("Your t includes the pull that is being chosen. Count only those already made.")
def one_ahead(outcomes):
    return replay(outcomes, lambda k, n, t: k / n + np.sqrt(2 * np.log(t + 1) / n))


@mistake("Your bonus is too small: check the 2 under the root.")
def narrow(outcomes):
    return replay(outcomes, lambda k, n, t: k / n + np.sqrt(np.log(t) / n))


def draw_outcomes(rng):
    rates = rng.uniform(0.1, 0.9, rng.integers(2, 5))
    return case((rng.random((rng.integers(30, 60), len(rates))) < rates).astype(int))


q6 = Function(
    replay_ucb,
    points=3,
    visible=[arrays([[0, 1]] * 8), arrays([[1, 0, 1], [1, 0, 0], [0, 1, 1]] * 3)],
    hidden={
        "arms that tie": [arrays([[1, 1, 1]] * 7), arrays([[0, 0]] * 5)],
        "fewer people than arms, or one arm": [arrays([[0, 1, 1, 0]] * 2), arrays([[1], [0], [1]])],
    },
    draw=draw_outcomes,
    mistakes=[no_bonus, totals, one_ahead, narrow],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q7. Reading a result
#
# A test ran to its planned size. B − A is 1.1 points, with a 95% interval from 0.1 to 2.1, and
# p = 0.03. Which statement follows?

# %% tags=["grader"]
q7 = Choice(
    points=1,
    options=[
        wrong(
            "The chance that B makes no difference is 3%.",
            "The p-value supposes that there is no difference. It cannot also give the chance "
            "of that.",
        ),
        wrong(
            "If the test were run again at the same size, it would be significant about 97% of "
            "the time.",
            "That is a claim about power. Even if the true effect is 1.1, a repeat is significant "
            "only a little more than half the time.",
        ),
        right(
            "If B made no difference, about 3% of such tests would show a gap this large.",
            "That is what a p-value means, counting gaps in both directions.",
        ),
        wrong(
            "B is worth launching.",
            "That depends on what B costs. The data fit an effect as small as 0.1 points.",
        ),
    ],
)

# %% [markdown]
# ## q8. Price a catalogue
#
# A shop tested 150 products. Product i costs it `cost[i]` a unit. Each of the nine rising prices in
# row i of `prices` was shown to 20 visitors, and `sold` says how many of them bought. Each
# product has its own demand, which falls smoothly as the price rises.
#
# Write `choose_prices(prices, sold, cost)`, which returns one price for each product. It need not
# be a price that was tested. The score is your true expected profit, as a share of the most that is
# possible. You may use any part of `coursekit` but `coursekit.datasets`.
#
# Twenty visitors are few. Remember the winner's curse, and that a price's neighbours say something
# about it.


# %%
def choose_prices(prices, sold, cost):
    # BEGIN SOLUTION
    chosen = []
    for tested, sales, unit_cost in zip(prices, sold, cost):
        x = np.log(np.tile(tested, 2))[:, None]
        demand = LogisticRegression(C=100).fit(
            x, np.repeat([1, 0], 9), np.append(sales, 20 - sales)
        )
        grid = np.linspace(tested[0], tested[-1], 100)
        profit = (grid - unit_cost) * demand.predict_proba(np.log(grid)[:, None])[:, 1]
        chosen.append(grid[profit.argmax()])
    return chosen
    # END SOLUTION


# %% tags=["grader"]
from autograder import edition_seed


def share_of_best_profit(truth, chosen):
    cost, median, steepness = np.transpose(truth)

    def profit(price):
        return (price - cost) / (1 + (np.maximum(price, 0) / median) ** steepness)

    best = profit(np.linspace(1, 12, 2000)[:, None] * cost).max(axis=0)
    return float(profit(np.reshape(np.asarray(chosen, dtype=float), len(cost))).sum() / best.sum())


def catalogue(seed):
    rng = np.random.default_rng(edition_seed(seed))
    cost = rng.uniform(5, 10, 150).round(2)
    median, steepness = cost * np.exp(rng.uniform(0.1, 1.6, 150)), rng.uniform(3, 5, 150)
    prices = np.outer(cost, np.geomspace(1.2, 7, 9)).round(2)
    sold = rng.binomial(20, 1 / (1 + (prices / median[:, None]) ** steepness[:, None]))
    return Trial(case(prices, sold, cost), np.column_stack([cost, median, steepness]))


q8 = Challenge(
    choose_prices,
    points=3,
    data=(catalogue(1), catalogue(2)),
    score=share_of_best_profit,
    metric="share of the best profit",
    levels=[0.89, 0.93, 0.96],
    forbid=["coursekit.datasets"],
)

# %% [markdown]
# ## q9. The green button
#
# A colleague writes: "We tried a green button with a new slogan against the old page. I checked
# every morning. Overall there was nothing, but on day 9 clicks were up 40% among tablet users in
# Canada, p = 0.04, so I stopped. Green buttons raise sales by 40%."
#
# In about 150 words, give three separate reasons to doubt this, and describe the test that you
# would run next.

# %% tags=["grader"]
q9 = Written(
    rubric={
        "Three of: peeking, many subgroups, two changes at once, clicks for sales, the winner's "
        "curse": 1,
        "A new random test of one change, with its outcome, its group and its size or "
        "sequential rule fixed beforehand": 1,
    }
)
