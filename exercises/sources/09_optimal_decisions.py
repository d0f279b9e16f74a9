# %% [markdown]
# # Assignment 9. Optimal decisions
#
# This assignment goes with [lesson 9](../notebooks/09_optimal_decisions.ipynb).
#
# A cost matrix has a row per decision and a column per true class, and a gain is a negative cost.
# Lists of numbers and matrices are passed as numpy arrays. Write q2 to q5 with numpy or plain
# Python, without `coursekit.decisions`.

# %%
import numpy as np

# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    Function,
    Number,
    Step,
    Trial,
    Variable,
    Written,
    case,
    mistake,
    right,
    wrong,
)

READY_MADE = ["coursekit.decisions"]


def arrays(*lists):
    return [np.array(values, dtype=float) for values in lists]


# %% [markdown]
# ## q1. Service the pump?
#
# A model gives the probability that a pump is about to fail. Sending an engineer costs `visit`
# dollars, whatever she finds. If the pump was about to fail, she also fits a part that costs
# `part`, and the failure is averted. If nobody is sent and the pump fails, the whole loss is
# `breakdown`. A sound pump that is left alone costs nothing.
#
# From what probability upward should the engineer be sent?


# %% tags=["grader"]
def service_threshold(visit, part, breakdown):
    return visit / (breakdown - part)


@mistake("The visit is paid for when the pump is failing, too. Check that entry of your matrix.")
def free_visit(visit, part, breakdown):
    return visit / (visit + breakdown - part)


@mistake("You left out the part. Averting a failure saves less than the whole breakdown.")
def free_part(visit, part, breakdown):
    return visit / breakdown


@mistake("You treated the right decisions as free. Each error counts only for its extra cost.")
def free_diagonal(visit, part, breakdown):
    return visit / (visit + breakdown)


@mistake("That is the threshold on the probability that the pump is sound.")
def other_class(visit, part, breakdown):
    return 1 - visit / (breakdown - part)


q1 = Number(
    service_threshold,
    points=1,
    draw=lambda rng: {
        "visit": 10 * int(rng.integers(15, 30)),
        "part": 50 * int(rng.integers(10, 17)),
        "breakdown": 100 * int(rng.integers(16, 26)),
    },
    tolerance=0.001,
    mistakes=[free_visit, free_part, free_diagonal, other_class],
)

# %% [markdown]
# ## q2. When to ask a person
#
# A claims system can pay (row 0), refer the claim to a person (row 1) or reject it (row 2). The
# columns of the 3 × 2 matrix `costs` are honest and fraudulent, and $p$ is the probability of
# fraud. Going down the rows, the first column strictly rises and the second strictly falls.
#
# Write `referral_band(costs)`. Return `(low, high)`, the ends of the range of $p$ in which
# referring has a lower expected cost than both other decisions. If there is no such range, return
# `None`. The three lines will never meet in a single point.


# %%
def referral_band(costs):
    # BEGIN SOLUTION
    false_alarm, miss = np.diff(costs[:, 0]), -np.diff(costs[:, 1])
    low, high = false_alarm / (false_alarm + miss)
    return (low, high) if low < high else None
    # END SOLUTION


# %% tags=["grader"]
def crossing(costs, i, j):
    false_alarm, miss = costs[j, 0] - costs[i, 0], costs[i, 1] - costs[j, 1]
    return false_alarm / (false_alarm + miss)


@mistake("Look at a band whose low end is above its high end. Is referring ever best there?")
def never_empty(costs):
    return crossing(costs, 0, 1), crossing(costs, 1, 2)


@mistake("You sorted the two crossings. Their order tells you whether there is a band at all.")
def sorted_crossings(costs):
    return sorted([crossing(costs, 0, 1), crossing(costs, 1, 2)])


@mistake("Your band is for the probability of honesty. It is the second column that p multiplies.")
def mirrored(costs):
    low, high = 1 - crossing(costs, 1, 2), 1 - crossing(costs, 0, 1)
    return (low, high) if low < high else None


@mistake("Your upper end is where rejecting beats paying. By then the rival is referring.")
def skips_a_row(costs):
    low, high = crossing(costs, 0, 1), crossing(costs, 0, 2)
    return (low, high) if low < high else None


def claims_matrix(rng):
    honest = np.cumsum(rng.uniform(5, 60, 3) * [-1, 1, 6])
    fraudulent = np.cumsum(rng.uniform(5, 60, 3) * [1, 1, 6])[::-1]
    return case(np.column_stack([honest, fraudulent]))


q2 = Function(
    referral_band,
    points=3,
    visible=[
        case(*arrays([[0, 100], [10, 10], [40, 0]])),
        case(*arrays([[0, 100], [35, 35], [40, 0]])),
    ],
    hidden={
        "referring is never best": [
            case(*arrays([[0, 10], [6, 6], [10, 0]])),
            case(*arrays([[-100, 500], [-10, 400], [0, 0]])),
        ],
        "gains, and very narrow bands": [
            case(*arrays([[-90, -10], [-80, -60], [-20, -70]])),
            case(*arrays([[0, 10], [4.9999, 4.9999], [10, 0]])),
        ],
    },
    draw=claims_matrix,
    mistakes=[never_empty, sorted_crossings, mirrored, skips_a_row],
    forbid=READY_MADE,
)

# %% [markdown]
# ## q3. A limited print run
#
# Person $i$ responds with probability `p[i]`, and then gives `amounts[i]`. Contacting them costs
# `costs[i]`, whether or not they respond. You have only `limit` brochures, which may be 0 or more
# than there are people.
#
# Write `choose_contacts(p, amounts, costs, limit)`, which returns the positions (from 0, in any
# order) of the people to contact for the greatest expected profit. Leave out anyone whose expected
# profit is exactly 0. No two people with a positive expected profit will tie.


# %%
def choose_contacts(p, amounts, costs, limit):
    # BEGIN SOLUTION
    profits = p * amounts - costs
    return [i for i in np.argsort(-profits)[:limit] if profits[i] > 0]
    # END SOLUTION


# %% tags=["grader"]
def best_by(merit, allowed, limit):
    return [i for i in np.argsort(-merit) if allowed[i]][:limit]


@mistake("You ranked by probability. A less likely donor can be worth more.")
def likeliest_first(p, amounts, costs, limit):
    return best_by(p, p * amounts > costs, limit)


@mistake("You used brochures on people who are expected to lose money. The limit is no target.")
def fills_the_limit(p, amounts, costs, limit):
    return best_by(p * amounts - costs, p >= 0, limit)


@mistake("You charged for a contact only when the person responds. It is paid for either way.")
def pays_on_success(p, amounts, costs, limit):
    return best_by(p * (amounts - costs), amounts > costs, limit)


@mistake("You ranked by the expected gift. People differ in what they cost to reach, too.")
def largest_gift_first(p, amounts, costs, limit):
    return best_by(p * amounts, p * amounts > costs, limit)


@mistake(
    "With no brochures you contacted people. A slice [-0:] is the whole array, not none of it."
)
def last_zero(p, amounts, costs, limit):
    return best_by(p * amounts - costs, p * amounts > costs, limit or None)


@mistake(
    "You dropped the unprofitable people first, so your positions are those of the shorter list. "
    "They must be positions in the arrays that you were given."
)
def filtered_positions(p, amounts, costs, limit):
    profits = p * amounts - costs
    return np.argsort(-profits[profits > 0])[:limit]


def prospects(rng):
    n = int(rng.integers(20, 40))
    p, amounts, costs = rng.uniform([0.01, 5, 0.5], [0.2, 40, 4], (n, 3)).T
    return case(p, amounts, costs, int(rng.integers(3, 18)))


q3 = Function(
    choose_contacts,
    points=3,
    visible=[
        case(*arrays([0.5, 0.1, 0.2], [4, 50, 2], [1, 1, 1]), 1),
        case(*arrays([0.5, 0.1, 0.2], [4, 50, 2], [1, 1, 1]), 3),
        case(*arrays([0.5, 0.5], [20, 12], [8, 1]), 1),
        case(*arrays([0.5, 0.5], [20, 12], [8, 1]), 0),
        case(*arrays([0.5, 0.5], [6, 10], [3, 1]), 2),
        case(*arrays([0.25], [4], [3]), 1),
        case(*arrays([0.5], [8], [1]), 3),
    ],
    hidden={
        "none, one or too many brochures": [
            case(*arrays([0.5, 0.25, 0.125], [8, 80, 96], [1, 15, 1]), 1),
            case(*arrays([0.5, 0.25], [10, 40], [1, 1]), 0),
            case(*arrays([0.5, 0.01, 0.25], [10, 10, 40], [1, 1, 1]), 10),
        ],
        "breaking even or worse": [
            case(*arrays([0.25, 0.5, 0.125], [8, 8, 8], [2, 2, 2]), 3),
            case(*arrays([0.01, 0.02], [10, 10], [1, 1]), 2),
        ],
    },
    draw=prospects,
    mistakes=[
        likeliest_first,
        fills_the_limit,
        pays_on_success,
        largest_gift_first,
        last_zero,
        filtered_positions,
    ],
    forbid=READY_MADE,
    up_to="order",
)

# %% [markdown]
# ## q4. The most that a test is worth
#
# Someone offers a perfect test, which reveals an example's true class before you decide. Without
# it, you take the decision with the least expected cost. With it, you take the cheapest decision
# for whichever class turns up.
#
# Write `value_of_knowing(probabilities, costs)`: by how much the test lowers the expected cost for
# one example. `probabilities` has an entry per class, and sums to 1. There may be any number of
# decisions and of classes.


# %%
def value_of_knowing(probabilities, costs):
    # BEGIN SOLUTION
    return np.min(costs @ probabilities) - costs.min(axis=0) @ probabilities
    # END SOLUTION


# %% tags=["grader"]
@mistake("That is the expected cost without the test. Even with it, the cost is not always 0.")
def knowing_is_free(probabilities, costs):
    return np.min(costs @ probabilities)


@mistake("Without the test, you acted as if the likeliest class were true. That is not optimal.")
def acts_on_likeliest(probabilities, costs):
    chosen = costs[:, probabilities.argmax()].argmin()
    return (costs[chosen] - costs.min(axis=0)) @ probabilities


@mistake("The test reveals the class but cannot choose it. Weigh each column's best by its chance.")
def picks_the_class(probabilities, costs):
    return np.min(costs @ probabilities) - costs.min()


def uncertain_case(rng):
    decisions, classes = rng.integers(3, 6, 2)
    return case(rng.dirichlet(np.full(classes, 3)), rng.uniform(-50, 100, (decisions, classes)))


q4 = Function(
    value_of_knowing,
    points=2,
    visible=[
        case(*arrays([0.75, 0.25], [[-100, 500], [0, 0]])),
        case(*arrays([0.5, 0.3, 0.2], [[0, 10, 50], [8, 4, 4]])),
    ],
    hidden={
        "nothing to learn": [
            case(*arrays([0, 1, 0], [[1, 5, 3], [4, 2, 9]])),
            case(*arrays([0.5, 0.5], [[1, 2], [3, 4], [5, 9]])),
            case(*arrays([0.25, 0.75], [[7, -3]])),
        ]
    },
    draw=uncertain_case,
    mistakes=[knowing_is_free, acts_on_likeliest, picks_the_class],
    forbid=READY_MADE,
)

# %% [markdown]
# ## q5. An interval from the models
#
# The lesson's formula took everyone to be alike. Now person $i$ gives with probability `p[i]`, and
# their gift, if there is one, has mean `a[i]` and variance `v[i]`. Take these as exact, and people
# as independent. A letter costs `cost`, and you mail those with `p[i] * a[i] >= cost`.
#
# Write `campaign_interval(p, a, v, cost)`, which returns `(low, high)`: the expected total profit,
# minus and plus two standard deviations. If nobody is mailed, both are 0.


# %%
def campaign_interval(p, a, v, cost):
    # BEGIN SOLUTION
    mailed = p * a >= cost
    mean = np.sum(p * a - cost, where=mailed)
    margin = 2 * np.sqrt(np.sum(p * v + p * (1 - p) * a**2, where=mailed))
    return mean - margin, mean + margin
    # END SOLUTION


# %% tags=["grader"]
def around(means, variances, mailed):
    mean, margin = means[mailed].sum(), 2 * np.sqrt(variances[mailed].sum())
    return mean - margin, mean + margin


@mistake("You added standard deviations. For independent people it is the variances that add.")
def adds_deviations(p, a, v, cost):
    mailed = p * a >= cost
    mean = np.sum((p * a - cost)[mailed])
    margin = 2 * np.sum(np.sqrt(p * v + p * (1 - p) * a**2)[mailed])
    return mean - margin, mean + margin


@mistake("Your variance depends on the cost. A sure payment moves the total but cannot spread it.")
def cost_in_variance(p, a, v, cost):
    return around(p * a - cost, p * (v + a**2) - (p * a - cost) ** 2, p * a >= cost)


@mistake("You allowed for doubt about a gift's size, but not about whether there is a gift.")
def only_size(p, a, v, cost):
    return around(p * a - cost, p * v, p * a >= cost)


@mistake("You allowed for doubt about whether there is a gift, but not about its size.")
def only_whether(p, a, v, cost):
    return around(p * a - cost, p * (1 - p) * a**2, p * a >= cost)


@mistake("You counted everyone. Those who get no letter bring neither profit nor doubt.")
def mails_everyone(p, a, v, cost):
    return around(p * a - cost, p * v + p * (1 - p) * a**2, p >= 0)


def donors(rng):
    p, a, v = rng.uniform([0.01, 5, 10], [0.15, 30, 200], (rng.integers(20, 60), 3)).T
    return case(p, a, v, rng.uniform(0.5, 1.2))


q5 = Function(
    campaign_interval,
    points=3,
    visible=[
        case(*arrays([0.5], [8], [18]), 1.0),
        case(*arrays([0.5, 0.25, 0.01], [8, 20, 10], [18, 100, 50]), 1.0),
        case(*arrays([0.5], [6], [14]), 3.0),
        case(*arrays([0.25], [6], [14]), 3.0),
    ],
    hidden={
        "nobody, or only just": [
            case(*arrays([0.01, 0.02], [10, 20], [5, 5]), 1.0),
            case(*arrays([0.25, 0.125], [8, 8], [4, 4]), 2.0),
        ],
        "sure gifts": [
            case(*arrays([1, 1], [10, 4], [0, 0]), 1.0),
            case(*arrays([1, 0, 1], [10, 50, 4], [9, 100, 16]), 1.0),
        ],
    },
    draw=donors,
    mistakes=[adds_deviations, cost_in_variance, only_size, only_whether, mails_everyone],
    forbid=READY_MADE,
)

# %% [markdown]
# ## q6. Harmless changes
#
# Which of these changes to a cost matrix can never alter the optimal decision, whatever the matrix
# and the probabilities?

# %% tags=["grader"]
q6 = Choice(
    points=1,
    options=[
        right("Converting from dollars to euros", "All expected costs are scaled alike."),
        wrong("Adding a fee of 10 to one row", "That makes one decision dearer than its rivals."),
        wrong(
            "Setting the cost of each correct decision to 0, and leaving the errors as they are",
            "It changes what each error costs beyond the right decision, which is what matters.",
        ),
        right(
            "Adding 10 to one column", "Every decision's expected cost rises by the same amount."
        ),
        wrong("Doubling one column", "It acts like doubling the odds of that class."),
    ],
)

# %% [markdown]
# ## q7. On the back of an envelope
#
# A list has `people` names, of whom `responders` would respond. A response brings `benefit`
# dollars, and a contact costs `cost`. If a model's lift follows the $\sqrt{1/q}$ rule, what total
# profit, in dollars, does the best campaign make? Do not round along the way.


# %% tags=["grader"]
def best_profit(people, responders, benefit, cost):
    k = responders / people * benefit / cost
    return people * cost * (k / 2) ** 2


@mistake("That is the revenue. The contacts still have to be paid for.")
def revenue_only(people, responders, benefit, cost):
    return 2 * best_profit(people, responders, benefit, cost)


@mistake("That is the profit from contacting everyone, with no model.")
def everyone(people, responders, benefit, cost):
    return responders * benefit - people * cost


@mistake("You took the best share to be k/2. That is its square root.")
def unsquared(people, responders, benefit, cost):
    return responders * benefit / 2


q7 = Number(
    best_profit,
    points=1,
    draw=lambda rng: {
        "people": 1000 * int(rng.integers(80, 120)),
        "responders": 100 * int(rng.integers(25, 40)),
        "benefit": int(rng.integers(30, 45)),
        "cost": int(rng.integers(24, 36)) / 20,
    },
    tolerance=10,
    mistakes=[revenue_only, everyone, unsquared],
)

# %% [markdown]
# ## q8. Run the bank's campaign
#
# Back to the bank of chapter 7, with prices that are made up for this exercise. A call costs **12
# dollars**. If the customer buys, the bank gains the amount in the column `value`, which is known
# beforehand and has no bearing on who buys.
#
# Write `choose_calls(train, y_train, test)`, which returns `True` or `False` for each row of the
# DataFrame `test`: whether to call. `y_train` is 1 for those who bought. **The training rows were
# sampled to be half buyers, but among the test customers 11.7% would buy.**
#
# The score is the profit in dollars per test customer. You may use all of `coursekit` except
# `coursekit.datasets`.

# %%
from coursekit.linear import LogisticRegression
from coursekit.pipeline import make_pipeline, standard_recipe


def choose_calls(train, y_train, test):
    # BEGIN SOLUTION
    model = make_pipeline(standard_recipe(), LogisticRegression(C=0.3))
    model.fit(train.drop(columns="value"), y_train)
    p = model.predict_proba(test.drop(columns="value"))[:, 1]
    buys, declines = 0.117 * p, 0.883 * (1 - p)
    return buys / (buys + declines) * test["value"].to_numpy() >= 12
    # END SOLUTION


# %% tags=["grader"]
from autograder import edition_seed
from coursekit.calibration import correct_base_rate
from coursekit.datasets import load_bank_marketing
from coursekit.imbalance import undersample


def profit_per_customer(profit_if_called, calls):
    calls = np.asarray(calls)
    if calls.shape != np.shape(profit_if_called) or not np.isin(calls, (0, 1)).all():
        raise ValueError("Return one True or False for each row of test")
    return float(np.mean(calls * profit_if_called))


def campaign_trials():
    bank = load_bank_marketing().sample(frac=1, random_state=0, ignore_index=True)
    bought = (bank["y"] == "yes").to_numpy().astype(int)
    value = np.random.default_rng(0).choice([20, 40, 80, 200], len(bank), p=[0.4, 0.3, 0.2, 0.1])
    table = bank.drop(columns=["y", "duration"]).assign(value=value)
    known, *tests = np.array_split(np.arange(len(bank)), 3)
    known = known[undersample(bought[known])]
    if seed := edition_seed():
        # On most fresh samples the solution misses the last level. So a term pairs test customers
        # of equal worth, and its secret says which of each pair is for grading.
        rng, pool = np.random.default_rng(seed), np.concatenate(tests)
        pairs = pool[np.argsort((bought * value)[pool], kind="stable")].reshape(-1, 2)
        tests = [rng.permutation(rows) for rows in rng.permuted(pairs, axis=1).T]
    return tuple(
        Trial(
            case(
                table.iloc[known].reset_index(drop=True),
                bought[known],
                table.iloc[rows].reset_index(drop=True),
            ),
            (bought * value - 12)[rows],
        )
        for rows in tests
    )


RATE = r"0\.117|11\.7|0\.883|0\.234"


def called(run):
    """The share that is called among the customers of each value: 20, 40, 80 and 200."""
    value = run.arguments["test"]["value"].to_numpy()
    return np.array([run.result[value == each].mean() for each in np.unique(value)])


def prefers_the_unlikely(run):
    """Whether, among customers of one value, it calls those whom the solution leaves out."""
    value = run.arguments["test"]["value"].to_numpy()
    groups = [(run.result[value == each], run.good[value == each]) for each in np.unique(value)]
    gaps = [calls[good == 1].mean() - calls[good == 0].mean() for calls, good in groups]
    return max(gaps) < 0.02 and min(gaps) < -0.3


def chances(train, y_train, test, weights=None):
    recipe = standard_recipe().fit(train.drop(columns="value"))
    X, X_new = (recipe.transform(table.drop(columns="value")) for table in (train, test))
    return LogisticRegression().fit(X, y_train, weights).predict_proba(X_new)[:, 1]


def weighted_rows(train, y_train, test):
    weights = np.where(y_train == 1, 0.117, 0.883)
    return chances(train, y_train, test, weights) * test["value"] >= 12


def threshold_for_each(train, y_train, test):
    miss, false_alarm = 0.117 * (test["value"] - 12), 0.883 * 12
    return chances(train, y_train, test) >= false_alarm / (false_alarm + miss)


@mistake(
    "Among customers of the same value, you call those least likely to buy. Is it the other "
    "class's probability, or is a comparison reversed?",
    sign=prefers_the_unlikely,
    at=r"\[:, 0\]|<",
)
def other_column(train, y_train, test):
    return correct_base_rate(1 - chances(train, y_train, test), 0.5, 0.117) * test["value"] >= 12


@mistake(
    "Your calls depend on `value` alone, as if everyone were equally likely to buy. "
    "Each customer needs a probability of their own.",
    sign=lambda run: set(called(run)) == {0, 1} and run.lacks(r"\.predict\("),
)
def no_model(train, y_train, test):
    return 0.117 * test["value"] >= 12


@mistake(
    "You decide from the model's labels, which take everyone to be sure to buy or sure not to. "
    "An expected gain needs a probability.",
    sign=lambda run: (
        np.ptp(called(run)) < 0.6
        and 0 < called(run).mean() < 0.6
        and run.has(r"\.predict\(")
        and run.lacks("proba|decision_function|Calibrator|Ridge|Regressor|LinearRegression")
    ),
    at=r"\.predict\(",
)
def labels_for_probabilities(train, y_train, test):
    model = make_pipeline(standard_recipe(), LogisticRegression()).fit(train, y_train)
    return model.predict(test) * test["value"] >= 12


@mistake(
    "You call customers worth 20 dollars as readily as those worth 200. The probability at which "
    "a call pays depends on the customer's own `value`.",
    sign=lambda run: (
        called(run).min() > 0.55 * called(run).max()
        and np.ptp(called(run)) < 0.1
        and 0.005 < called(run).mean() < 0.8
        and run.result[run.good == 1].mean() > 1.2 * run.result[run.good == 0].mean()
    ),
    at="[<>]",
)
def one_threshold(train, y_train, test):
    p = correct_base_rate(chances(train, y_train, test), 0.5, 0.117)
    return p >= 12 / train["value"].mean()


@mistake(
    "You treat a score as a probability. A margin or a log odds can be any number, so times "
    "`value` it is no expected gain.",
    sign=lambda run: (
        called(run).any()
        and run.has("decision_function")
        and run.lacks(r"proba|sigmoid|exp|Calibrat|log\(|logit|Logistic.*score")
    ),
    at="decision_function",
)
def scores_for_probabilities(train, y_train, test):
    model = make_pipeline(standard_recipe(), LogisticRegression()).fit(train, y_train)
    return model.decision_function(test) * test["value"] >= 12


@mistake(
    "Your correction raises the probabilities, so you call nearly everyone. Buyers are rarer in "
    "the test than in training: have the two rates changed places?",
    sign=lambda run: (
        0.6 < called(run)[0] < 1 and called(run)[1] > 0.95 and run.has(RATE) and run.has(r"\b12\b")
    ),
    at=RATE,
)
def rates_swapped(train, y_train, test):
    return correct_base_rate(chances(train, y_train, test), 0.117, 0.5) * test["value"] >= 12


@mistake(
    "You decide with the probabilities of the training sample, where half are buyers. "
    "Far fewer of the test customers are, so many of your calls lose money.",
    sign=lambda run: (
        run.resembles
        or (run.lacks(RATE) and 0.08 < called(run)[0] < 0.4 and 0.5 < called(run)[1] < 0.9)
    ),
    at="predict_proba",
)
def no_base_rate_correction(train, y_train, test):
    return chances(train, y_train, test) * test["value"] >= 12


@mistake(
    "You scaled the probabilities themselves, so even a sure buyer looks unlikely, and nobody "
    "worth 20 or 40 dollars is called. A change of base rate multiplies the odds.",
    sign=lambda run: (
        not called(run)[:2].any()
        and 0.15 < called(run)[3] < 1
        and run.has(RATE)
        and run.lacks(r"correct_base_rate|odds|\(1 - [a-z]|log\(")
    ),
    at=RATE,
)
def probabilities_scaled(train, y_train, test):
    return chances(train, y_train, test) * 0.117 / 0.5 * test["value"] >= 12


@mistake(
    "You pay for a call only when the customer buys, so every call looks worth making. "
    "It costs 12 dollars either way.",
    sign=lambda run: (
        run.result.all()
        and run.has(r"\* \([^()]*(\(\))? - (12|cost)\)( >=? 0|$)")
        and run.lacks(r"\(1 - \w+\) \* \(?-?(12|cost)|(12|cost) \* \(1 - ")
    ),
    at="- (12|cost)",
)
def paid_only_for_a_sale(train, y_train, test):
    p = correct_base_rate(chances(train, y_train, test), 0.5, 0.117)
    return p * (test["value"] - 12) > 0


@mistake(
    "You take the cost from the expected gain, and then ask what is left to cover the cost again.",
    sign=lambda run: run.has("- (12|cost)") and run.has(r">=? (12|cost)$") and run.resembles,
    at=">=? (12|cost)",
)
def cost_counted_twice(train, y_train, test):
    p = correct_base_rate(chances(train, y_train, test), 0.5, 0.117)
    return p * test["value"] - 12 >= 12


@mistake(
    "You call too few, as happens when the base rate is allowed for twice: by weights or "
    "resampling, say, and again afterwards.",
    sign=lambda run: run.resembles and run.has(RATE) and called(run)[1] > 0,
    at=RATE,
)
def corrected_twice(train, y_train, test):
    p = chances(train, y_train, test, np.where(y_train == 1, 0.117, 0.883))
    return correct_base_rate(p, 0.5, 0.117) * test["value"] >= 12


q8 = Challenge(
    choose_calls,
    points=3,
    data=campaign_trials(),
    score=profit_per_customer,
    metric="profit per customer",
    levels=[1.3, 1.75, 1.95],
    ceiling=3.6,  # perfect foresight earns about 5.1
    forbid=["coursekit.datasets"],
    mistakes=[
        other_column,
        no_model,
        labels_for_probabilities,
        scores_for_probabilities,
        one_threshold,
        rates_swapped,
        no_base_rate_correction,
        probabilities_scaled,
        paid_only_for_a_sale,
        cost_counted_twice,
        corrected_twice,
    ],
    sound=[weighted_rows, threshold_for_each],
)

# %% [markdown]
# ## q9. Audit a cost matrix
#
# A shop decides whether to ship an order or cancel it as a suspected fraud. The goods cost the shop
# 80 dollars and sell for 100. A fraudster never pays, and a cancelled order has no further effect.
# An analyst proposes these costs:
#
# | Cost | Truth: honest | Truth: fraud |
# |---|---|---|
# | **Decision: ship** | −20 (the margin) | 100 (the price) |
# | **Decision: cancel** | 20 (the lost margin) | −80 (the goods saved) |
#
# In about 150 words, explain what is wrong, give a correct matrix with its threshold, and name one
# reason why the shop might still not follow that threshold.

# %% tags=["grader"]
q9 = Written(
    rubric={
        "Finds the mixed baselines: nothing happens after cancelling, so that row must be equal": 1,
        "Gives ship (−20, 80) and cancel (0, 0), or the same shifted, and p* = 0.2": 1,
        "Names a real limit, such as uncalibrated probabilities, fraudsters who adapt, or "
        "never learning the labels of cancelled orders": 1,
    }
)

# %% [markdown]
# The next two questions are for practice. They earn no points, and are checked like the others.

# %% [markdown]
# ## p1. Donors by income
#
# `appeal` is the lesson's sample of past donors. `TARGET_B` is 1 for those who gave this time, and
# `TARGET_D` is the gift in dollars, or 0. **Half of the sample gave, but in the population only the
# share `DONOR_RATE` do.**
#
# Set `bands` to a DataFrame with a row for each value of `INCOME`, which is its index, and two
# columns. Do not round them.
#
# - `p`: the probability that a person of that income gives, in the population (section 8.9);
# - `gift`: the mean gift of those in the band who gave.

# %%
import pandas as pd

from coursekit.datasets import DONOR_RATE, MAILING_COST, load_donations

appeal = load_donations()

# %%
# BEGIN SOLUTION
in_sample = appeal.groupby("INCOME")["TARGET_B"].mean()
gift = appeal[appeal["TARGET_B"] == 1].groupby("INCOME")["TARGET_D"].mean()
odds = in_sample / (1 - in_sample) * DONOR_RATE / (1 - DONOR_RATE)
bands = pd.DataFrame({"p": odds / (1 + odds), "gift": gift})
# END SOLUTION


# %% tags=["grader"]
@mistake("Your `p` is the share of donors in the sample, which has far too many of them.")
def sample_rates():
    return bands.assign(p=in_sample)


@mistake("You scaled the probabilities themselves. A change of base rate multiplies the odds.")
def scaled_rates():
    return bands.assign(p=in_sample * DONOR_RATE / 0.5)


@mistake("Your `gift` counts the zeros of those who gave nothing. `p` already allows for them.")
def zeros_counted():
    return bands.assign(gift=appeal.groupby("INCOME")["TARGET_D"].mean())


@mistake(
    "Those are plain means of the sample. It has far too many donors for `p`, and `gift` should "
    "leave out those who gave nothing."
)
def plain_means():
    return zeros_counted().assign(p=in_sample)


p1 = Variable("bands", points=0, mistakes=[sample_rates, scaled_rates, zeros_counted, plain_means])

# %% [markdown]
# ## p2. What a letter is worth
#
# A letter costs `MAILING_COST`. From your own `bands`, set `worth` to a Series with the expected
# profit of one letter to each band. Which bands would you mail? With so few people
# in each, how far would you trust the signs?

# %%
# BEGIN SOLUTION
worth = bands["p"] * bands["gift"] - MAILING_COST
# END SOLUTION


# %% tags=["grader"]
@mistake("You paid for the letter only when there is a gift. It is paid for either way.")
def paid_on_success(bands):
    return bands["p"] * (bands["gift"] - MAILING_COST)


@mistake("That is the expected gift. The letter still has to be paid for.")
def free_letter(bands):
    return bands["p"] * bands["gift"]


p2 = Step(
    "worth",
    lambda bands: bands["p"] * bands["gift"] - MAILING_COST,
    points=0,
    mistakes=[paid_on_success, free_letter],
)
