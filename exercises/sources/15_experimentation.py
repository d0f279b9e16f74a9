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
    must,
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


@mistake("You kept one visit for each user. A purchase on any of their visits makes a success.")
def first_visit(user, in_b, bought):
    rows = np.unique(user, return_index=True)[1]
    return z_from_log(user[rows], in_b[rows], bought[rows])


@mistake("You kept each user's last visit. A purchase on any of their visits makes a success.")
def last_visit(user, in_b, bought):
    return first_visit.function(user[::-1], in_b[::-1], bought[::-1])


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
        visits([4, 6], [0, 1], [0, 0]),
        visits([3, 5, 8], [1, 0, 0], [1, 1, 1]),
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
    mistakes=[counts_visits, unpooled, mean_of_rates, first_visit, last_visit],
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


@mistake("Your search starts from a profit of 0. The best price may earn nothing, or lose money.")
def starts_from_zero(price, bought, cost):
    best, profit = best_price(price, bought, cost)
    return (best, profit) if profit > 0 else (None, 0)


def draw_shop(rng):
    price = rng.choice([8.0, 11.0, 15.0, 20.0], rng.integers(60, 120), p=[0.4, 0.3, 0.2, 0.1])
    return case(price, rng.lognormal(2.6, 0.5, len(price)) >= price, rng.uniform(2, 7))


q3 = Function(
    best_price,
    points=2,
    visible=[
        arrays([10, 10, 10, 15, 15], [True, True, True, True, False], cost=6),
        arrays([20, 8, 20, 8, 20, 20], [False, True, True, True, False, False], cost=1),
        arrays([12, 7, 12], [False, True, True], cost=2),
        arrays([6, 2, 6], [True, True, False], cost=8),
        arrays([3, 12], [True, False], cost=7),
    ],
    hidden={
        "a tie": [arrays([14, 14, 10, 10], [True, False, True, True], cost=6)],
        "no price makes a profit": [
            arrays([9, 4, 9], [False, True, False], cost=5),
            arrays([3, 4, 3], [True, True, True], cost=5),
        ],
    },
    draw=draw_shop,
    mistakes=[revenue, total_profit, cost_for_everyone, starts_from_zero],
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


@mistake("You held every p-value to α/m, as Bonferroni does. Here the bar rises with the rank.")
def one_bar(p_values, alpha):
    return np.flatnonzero(p_values <= alpha / len(p_values)).tolist()


def draw_p_values(rng):
    p = np.append(rng.uniform(0.005, 0.04, rng.integers(3, 8)), rng.random(rng.integers(3, 8)))
    return case(rng.permutation(p), float(rng.choice([0.05, 0.1])))


q4 = Function(
    discoveries,
    points=2,
    visible=[
        arrays([0.6, 0.001, 0.04], alpha=0.05),
        arrays([0.035, 0.9, 0.001, 0.03], alpha=0.05),
        arrays([0.5, 0.08], alpha=0.1),
        arrays([0.25, 0.625, 0.25, 0.875], alpha=0.5),
        arrays([0.09, 0.06], alpha=0.1),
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
    mistakes=[stops_early, each_on_its_own, sorted_positions, one_bar],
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


@mistake(
    "Your gambler never reaches 1/α, even when every success is B's. Follow her wealth through "
    "the first few successes: does each one take the branch, and the payout, that you meant?"
)
def never_rich(from_b, q, share_b, alpha):
    return None


def draw_launch(rng):
    share_b = rng.uniform(0.1, 0.3)
    return case(rng.random(150) < share_b + 0.2, share_b + rng.uniform(0.1, 0.25), share_b, 0.05)


q5 = Function(
    stopping_point,
    points=3,
    visible=[
        arrays([True, True, True, True], q=0.5, share_b=0.25, alpha=0.2),
        arrays([True, False, True, True, False], q=0.6, share_b=0.2, alpha=0.1),
        arrays([True, False], q=0.4, share_b=0.2, alpha=0.1),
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
    mistakes=[doubles, from_zero, one_payout, never_rich],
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
    visible=[
        arrays([[0, 1]] * 8),
        arrays([[1, 0, 1], [1, 0, 0], [0, 1, 1]] * 3),
        arrays([[1, 0, 1]]),
    ],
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
    median, steepness = rng.uniform(10, 20, 150), rng.uniform(4, 6, 150)
    # Where the cost is a small part of the price, the best revenue is nearly the best profit.
    cost = (median / np.exp(rng.uniform(0.15, 1.05, 150))).round(2)
    prices = np.outer(cost, np.geomspace(1.1, 5, 9)).round(2)
    sold = rng.binomial(20, 1 / (1 + (prices / median[:, None]) ** steepness[:, None]))
    return Trial(case(prices, sold, cost), np.column_stack([cost, median, steepness]))


def grid_of(prices):
    return np.linspace(prices[:, 0], prices[:, -1], 100, axis=1)


def at_peak(prices, value):
    return prices[np.arange(len(prices)), value.argmax(axis=1)]


def most_profit(prices, demand, cost):
    return at_peak(prices, (prices - cost[:, None]) * demand)


curves = {}


def logistic_demand(prices, sold, feature):
    """By the default model, on the grid. Several answers share each fit."""
    key = sold.tobytes(), feature
    if key not in curves:
        curves[key] = [
            LogisticRegression()
            .fit(feature(np.tile(tested, 2), tested), np.repeat([1, 0], 9), np.r_[k, 20 - k])
            .predict_proba(feature(grid, tested))[:, 1]
            for tested, k, grid in zip(prices, sold, grid_of(prices))
        ]
    return np.array(curves[key])


def z_score(price, tested):
    return (price[:, None] - tested.mean()) / tested.std()


def logarithm(price, tested):
    return np.log(price[:, None])


def polynomial_prices(prices, sold, cost, degree):
    grid = grid_of(prices)
    demand = [np.polyval(np.polyfit(x, k, degree), at) for x, k, at in zip(prices, sold, grid)]
    return most_profit(grid, np.array(demand), cost)


def default_on_z_scores(prices, sold, cost):
    return most_profit(grid_of(prices), logistic_demand(prices, sold, z_score), cost)


def default_on_logarithms(prices, sold, cost):
    return most_profit(grid_of(prices), logistic_demand(prices, sold, logarithm), cost)


def moving_average(prices, sold, cost):
    padded = np.pad(sold, [(0, 0), (1, 1)], mode="edge")
    return most_profit(prices, padded[:, :-2] + sold + padded[:, 2:], cost)


def cubic_demand(prices, sold, cost):
    return polynomial_prices(prices, sold, cost, 3)


def share_at(run, column):
    """The share of the products that get about the tested price in this column."""
    return np.mean(abs(run.result / run.arguments["prices"][:, column] - 1) < 0.04)


def excess(run):
    """By what share the prices are typically above good ones."""
    return np.median(np.log(run.result / run.good))


def follows_demand(run):
    markups = np.log(np.array([run.result, run.good]) / run.arguments["cost"])
    return np.corrcoef(markups)[0, 1] > 0.4


def follows_profit(run):
    prices, sold, cost = run.arguments.values()
    return np.corrcoef(run.result, ((prices - cost[:, None]) * sold).max(axis=1))[0, 1] > 0.8


def is_best_observed(run):
    prices, sold, cost = run.arguments.values()
    return np.mean(abs(run.result / most_profit(prices, sold, cost) - 1) < 0.02) > 0.8


@mistake(
    "You return each best price's position among the nine, and not the price that stands there.",
    sign=lambda run: (
        np.isin(run.result, range(100)).all() and run.has("argmax") and run.score < 0.5
    ),
    at="argmax",
)
def positions(prices, sold, cost):
    return ((prices - cost[:, None]) * sold).argmax(axis=1)


@mistake(
    "You return the highest profit of each product, and not the price that earns it.",
    sign=lambda run: run.score < 0.5 and follows_profit(run),
    at=r"\bmax\(",
)
def profits_for_prices(prices, sold, cost):
    return ((prices - cost[:, None]) * sold / 20).max(axis=1)


@mistake(
    "You return the margin above the cost, and not the price that the visitor sees.",
    sign=lambda run: (
        np.median(abs((run.result + run.arguments["cost"]) / run.good - 1)) < 0.15
        and run.score < 0.3
    ),
    at="argmax",
)
def margins_for_prices(prices, sold, cost):
    return moving_average(prices, sold, cost) - cost


@mistake(
    "You choose the price with the lowest profit.",
    sign=lambda run: run.has(r"argmin\((?!-)|idxmin") and run.score < 0.3,
    at="argmin|idxmin",
)
def least_profit(prices, sold, cost):
    return prices[np.arange(len(cost)), ((prices - cost[:, None]) * sold).argmin(axis=1)]


@mistake(
    "You choose the price that sells most, which is nearly always the lowest. A sale is worth "
    "only what it brings in above the cost.",
    sign=lambda run: (
        share_at(run, 0) > 0.7
        and run.lacks(r"- \(?(\w*cost|c\b)|(price|grid)\S* \* |\* (price|grid)")
    ),
    at="argmax",
)
def most_sales(prices, sold, cost):
    return at_peak(prices, sold)


@mistake(
    "Nearly every product gets the lowest price, so your predicted demand collapses at once. "
    "Are the candidate prices transformed just as the prices were for fitting?",
    sign=lambda run: (
        share_at(run, 0) > 0.7 and run.has("predict|polyval") and run.has(r"log\(|std|Standard")
    ),
    at="predict|polyval",
)
def candidates_not_transformed(prices, sold, cost):
    grid = grid_of(prices)
    curve = [np.polyfit(np.log(x), np.log((k + 0.5) / (20.5 - k)), 1) for x, k in zip(prices, sold)]
    log_odds = np.array([np.polyval(line, at) for line, at in zip(curve, grid)])
    return most_profit(grid, 1 / (1 + np.exp(-log_odds)), cost)


@mistake(
    "Nearly every product gets the highest price, because your demand rises with the price. "
    "Is it the probability of not buying?",
    sign=lambda run: (
        share_at(run, -1) > 0.9 and run.has(r"proba.*\[:, 0\]|\(1 - \w*(demand|prob|p\b)")
    ),
    at=r"proba|1 - ",
)
def chance_of_no_sale(prices, sold, cost):
    demand = logistic_demand(prices, sold, z_score)
    return at_peak(grid_of(prices), (grid_of(prices) - cost[:, None]) * (1 - demand))


@mistake(
    "Most products get the highest price, because your demand does not fall as it should. "
    "Is each outcome paired with the price that its visitor saw, and can the penalty let a slope "
    "be learned?",
    sign=lambda run: share_at(run, -1) > 0.6,
    at=r"tile|\.fit\(",
)
def flat_demand(prices, sold, cost):
    return most_profit(prices, sold.mean(axis=1, keepdims=True), cost)


@mistake(
    "Every product gets the same multiple of its cost. Each has a demand of its own.",
    sign=lambda run: np.std(run.result / run.arguments["cost"]) < 0.02 and share_at(run, 0) < 0.7,
)
def one_markup(prices, sold, cost):
    return most_profit(prices, sold.mean(axis=0), cost)


@mistake(
    "You take the tested price that happened to earn most. With 20 visitors that is often luck, "
    "the winner's curse, and the sales at the other eight prices go unused.",
    sign=lambda run: is_best_observed(run) or (run.has(r"interp\(") and run.distance < 0.7),
    at="argmax",
)
def winners_curse(prices, sold, cost):
    return most_profit(prices, sold, cost)


@mistake(
    "Your prices are too low: they bring the most revenue, and not the most profit. The shop "
    "pays the cost for each unit that it sells, and only for those.",
    sign=lambda run: (
        excess(run) < -0.03
        and follows_demand(run)
        and run.lacks(r"- \w*(cost|\bc\b)[^()]*\) \*|\* \([^()]* - \w*(cost|\bc\b)|margin\w* = ")
    ),
    at="argmax",
)
def most_revenue(prices, sold, cost):
    grid = grid_of(prices)
    return at_peak(grid, grid * logistic_demand(prices, sold, z_score))


@mistake(
    "You reduced each count of sales to a yes or a no. Every one of the 20 visitors is an outcome.",
    sign=lambda run: run.has(r"\bsold(\[\w+\])? >=? \d") and abs(excess(run)) > 0.1,
    at=r"sold\S* >",
)
def any_sale(prices, sold, cost):
    return most_profit(prices, sold > 0, cost)


@mistake(
    "Your prices are too high. Demand falls steeply and then lies near 0, and your curve is too "
    "stiff to follow it, so it promises sales where there are none.",
    sign=lambda run: (
        excess(run) > 0.1 and run.score < 0.87 and run.has("polyfit|LinearRegression|Ridge|lstsq")
    ),
    at="polyfit|LinearRegression|Ridge|lstsq",
)
def straight_demand(prices, sold, cost):
    return polynomial_prices(prices, sold, cost, 1)


q8 = Challenge(
    choose_prices,
    points=3,
    data=(catalogue(1), catalogue(2)),
    score=share_of_best_profit,
    metric="share of the best profit",
    levels=[0.8, 0.89, 0.92],
    earlier_levels=[[0.89, 0.93, 0.96]],
    forbid=["coursekit.datasets"],
    mistakes=[
        positions,
        margins_for_prices,
        profits_for_prices,
        least_profit,
        most_sales,
        candidates_not_transformed,
        chance_of_no_sale,
        flat_demand,
        one_markup,
        winners_curse,
        most_revenue,
        any_sale,
        straight_demand,
    ],
    sound=[default_on_z_scores, default_on_logarithms, moving_average],
    weak=[cubic_demand],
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

# %% [markdown]
# The last question is for practice. It earns no points, and is checked like the others.
#
# ## p1. A draw within each village
#
# One coin for everyone can give B most of one village, and A most of another. A draw made
# separately in each village cannot.
#
# `village` has each person's village, as a number or a name, in no special order. Every village has
# an even number of people. Write `assign(village)`, which returns a boolean array that is `True`
# for the people in B. Exactly half of each village is in B, and any half is as likely as any other.
# Each call makes a new draw, so use `np.random.default_rng()` with no seed.


# %%
def assign(village):
    # BEGIN SOLUTION
    rng, in_b = np.random.default_rng(), np.zeros(len(village), dtype=bool)
    for name in np.unique(village):
        people = np.flatnonzero(village == name)
        in_b[rng.choice(people, len(people) // 2, replace=False)] = True
    return in_b
    # END SOLUTION


# %% tags=["grader"]
@must("There is one True or False for each person, and both groups have people.")
def two_groups(in_b, village):
    return np.shape(in_b) == village.shape and set(in_b) == {False, True}


@must("Exactly half of each village is in B.")
def halves(in_b, village):
    return all(np.mean(in_b[village == name]) == 0.5 for name in set(village))


@must("Each call makes a new draw, in which any half of a village can be chosen.", over_runs=True)
def drawn_afresh(runs, village):
    # Alternating from a random start gives a village two halves. Six people have twenty.
    large = [name for name in set(village) if np.sum(village == name) >= 6]
    return all(len({tuple(in_b[village == name]) for in_b in runs}) > 2 for name in large)


def places_in(village):
    return np.array([np.sum(village[:row] == name) for row, name in enumerate(village)])


@mistake(
    "B gets every second person of a village. Whatever ordered the list then forms the groups."
)
def alternates(village):
    return places_in(village) % 2 == 1


@mistake(
    "B gets the first half of each village. Those who are listed first may differ from the rest."
)
def first_half(village):
    return places_in(village) < (village == village[:, None]).sum(axis=1) / 2


def draw_villages(rng):
    return case(rng.permutation(np.repeat([3, 5, 8], 2 * rng.integers(3, 9, 3))))


p1 = Function(
    assign,
    points=0,
    visible=[arrays([1, 1, 1, 1, 1, 1, 2, 2]), arrays(["hill", "lake", "lake"] * 4)],
    draw=draw_villages,
    properties=[two_groups, halves, drawn_afresh],
    mistakes=[alternates, first_half],
)
