# %% [markdown]
# # Assignment 16. Reinforcement learning
#
# You will add up rewards, plan in a known world, learn from recorded steps and allocate stock by
# linear programming. Everything you need is in
# [the lesson](../notebooks/16_reinforcement_learning.ipynb).
#
# Write the five functions with numpy, scipy or plain Python, without `coursekit.reinforcement`.
# Their array arguments arrive as numpy arrays. The challenge may use that package. As in the
# lesson, `P[s, a, s2]` is the probability that action `a` in state `s` leads to `s2`, and
# `R[s, a]` is its reward.

# %%
import numpy as np
from scipy.optimize import linprog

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

FORBIDDEN = ["coursekit.reinforcement"]
DONOR_P = np.array([[[1, 0], [0, 1]], [[0.5, 0.5], [0, 1]]])
DONOR_R = np.array([[0.0, 10], [0, 2]])


def arrays(*arguments):
    return case(*(np.array(each) if isinstance(each, list) else each for each in arguments))


def draw_mdp(rng):
    n, m = rng.integers(3, 7), rng.integers(2, 5)
    gamma = float(rng.choice([0.5, 0.8, 0.9]))
    return rng.dirichlet(np.ones(n), (n, m)), rng.normal(1, 3, (n, m)), gamma


# %% [markdown]
# ## q1. What each step led to
#
# A log holds several episodes, one after another. Step `t` paid `rewards[t]`, and `ended[t]` is
# `True` if it was the last step of its episode. The log's final step always ends an episode.
#
# Write `returns(rewards, ended, gamma)`. For each step, give the discounted sum of the rewards from
# that step to the end of its episode. The step's own reward is not discounted. `gamma` may be
# anything from 0 to 1, and rewards may be integers.
#
# For rewards `[1, 2, 8, 5]`, with episodes that end at the 8 and the 5, and γ = 0.5, the answer is
# `[4, 6, 8, 5]`.


# %%
def returns(rewards, ended, gamma):
    # BEGIN SOLUTION
    result, later = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        later = result[t] = rewards[t] + (0 if ended[t] else gamma * later)
    return result
    # END SOLUTION


# %% tags=["grader"]
@mistake("Your sums run on into the next episode. Nothing after an episode's last step counts.")
def one_episode(rewards, ended, gamma):
    return returns(rewards, np.zeros_like(ended), gamma)


@mistake("You discounted the step's own reward too. It arrives now, so its weight is γ⁰ = 1.")
def discounts_now(rewards, ended, gamma):
    return gamma * returns(rewards, ended, gamma)


@mistake(
    "You dropped the reward of each episode's last step. That reward counts; what follows does not."
)
def drops_last(rewards, ended, gamma):
    return returns(rewards * ~ended, ended, gamma)


@mistake(
    "Your results are cut to whole numbers. An array made like integer rewards holds integers."
)
def whole_numbers(rewards, ended, gamma):
    result, later = np.zeros_like(rewards), 0.0
    for t in reversed(range(len(rewards))):
        result[t] = rewards[t] + (0 if ended[t] else gamma * later)
        later = result[t]
    return result


@mistake("Your results are cut to whole numbers. Store them in an array of floats.")
def stored_as_integers(rewards, ended, gamma):
    return returns(rewards, ended, gamma).astype(rewards.dtype)


def draw_episodes(rng):
    n = rng.integers(8, 25)
    ended = np.append(rng.random(n - 1) < 0.25, True)
    return case(rng.integers(-5, 11, n), ended, float(rng.choice([0.5, 0.8, 0.9])))


q1 = Function(
    returns,
    points=2,
    visible=[
        arrays([1, 2, 8, 5], [False, False, True, True], 0.5),
        arrays([0, 0, 5], [False, False, True], 0.9),
        arrays([2, 6], [False, True], 0.0),
        arrays([1.5, 4], [False, True], 1.0),
    ],
    hidden={
        "γ of 0 and of 1": [
            arrays([3, -1, 4, 2], [False, True, False, True], gamma) for gamma in (0.0, 1.0)
        ],
        "episodes of one step": [arrays([2.5, 7, 1], [True] * 3, 0.9), arrays([4], [True], 0.5)],
    },
    draw=draw_episodes,
    mistakes=[one_episode, discounts_now, drops_last, whole_numbers, stored_as_integers],
    forbid=FORBIDDEN,
)

# %% [markdown]
# ## q2. A donor by hand
#
# Asking a *fresh* donor pays `gift` and always leaves the donor *tired*. Resting a tired donor pays
# nothing; in the next period the donor is fresh with probability `recovery`, and otherwise still
# tired. The policy is to ask when fresh and rest when tired, for ever. With the discount `gamma`,
# what is a fresh donor worth?


# %% tags=["grader"]
def fresh_value(gift, recovery, gamma):
    return gift / (1 - gamma * gamma * recovery / (1 - gamma * (1 - recovery)))


@mistake("That is the value of a tired donor. One more Bellman equation gives the fresh one's.")
def tired_value(gift, recovery, gamma):
    return (fresh_value(gift, recovery, gamma) - gift) / gamma


@mistake("A donor who does not recover this time is still tired, and that state has a value too.")
def lost_for_good(gift, recovery, gamma):
    return gift / (1 - gamma * gamma * recovery)


@mistake("That would be a gift in every period. This donor gives only when fresh.")
def always_fresh(gift, recovery, gamma):
    return gift / (1 - gamma)


q2 = Number(
    fresh_value,
    points=1,
    draw=lambda rng: {
        "gift": int(rng.integers(8, 40)),
        "recovery": int(rng.integers(2, 8)) / 10,
        "gamma": float(rng.choice([0.8, 0.85, 0.9, 0.95])),
    },
    tolerance=0.1,
    skip=[32, 80],
    mistakes=[tired_value, lost_for_good, always_fresh],
)

# %% [markdown]
# ## q3. A sweep that uses its own news
#
# The lesson's sweep computes every new value from the old ones. It often pays to use each new value
# at once. Write `sweep_in_order(P, R, gamma, V, order)`. Go through the states listed in `order`,
# and give each the Bellman optimality update, using the *latest* values of all states. A state may
# be listed several times or not at all. `V` holds floats. Return the values at the end.


# %%
def sweep_in_order(P, R, gamma, V, order):
    # BEGIN SOLUTION
    V = V.copy()
    for s in order:
        V[s] = np.max(R[s] + gamma * P[s] @ V)
    return V
    # END SOLUTION


# %% tags=["grader"]
def sweep_with(update, V, order):
    V = V.copy()
    for s in order:
        V[s] = update(s, V)
    return V


@mistake(
    "Every update of yours reads the old values. A later one must see the earlier ones' results."
)
def old_values(P, R, gamma, V, order):
    return sweep_with(lambda s, _: np.max(R[s] + gamma * P[s] @ V), V, order)


@mistake(
    "You took the best reward and the best future separately, but one action must supply both. "
    "Add first, then maximise."
)
def two_maxima(P, R, gamma, V, order):
    return sweep_with(lambda s, V: R[s].max() + gamma * np.max(P[s] @ V), V, order)


@mistake("You discounted the immediate reward too. Only the next state's value is multiplied by γ.")
def discounts_reward(P, R, gamma, V, order):
    return sweep_in_order(P, gamma * R, gamma, V, order)


@mistake("You went through the states as 0, 1, 2, …. Follow `order`.")
def ignores_order(P, R, gamma, V, order):
    return sweep_in_order(P, R, gamma, V, range(len(V)))


def draw_sweep(rng):
    P, R, gamma = draw_mdp(rng)
    return case(P, R, gamma, rng.normal(0, 5, len(R)), rng.permutation(len(R)))


q3 = Function(
    sweep_in_order,
    points=2,
    visible=[
        arrays(DONOR_P, DONOR_R, 0.9, [0.0, 0], [0, 1]),
        arrays(DONOR_P, DONOR_R, 0.5, [4.0, 0], [1, 0]),
        arrays(DONOR_P, DONOR_R - 12, 0.5, [0.0, -2], [1, 1]),
    ],
    hidden={
        "states repeated or left out": [
            arrays(DONOR_P, DONOR_R, 0.9, [1.0, 3], order) for order in ([0, 1, 0, 1, 1], [1])
        ],
        "only losses": [arrays(DONOR_P, DONOR_R - 20, 0.9, [-5.0, -9], [1, 0])],
    },
    draw=draw_sweep,
    mistakes=[old_values, two_maxima, discounts_reward, ignores_order],
    forbid=FORBIDDEN,
)

# %% [markdown]
# ## q4. The price of exploring
#
# An agent that explores does not always take the same action in a state. Let `chances[s, a]` be the
# probability that it takes action `a` in state `s`. Write `mixed_policy_values(P, R, gamma,
# chances)`, which returns the expected discounted reward from each state, over an endless future.
#
# Write down the Bellman equation for such an agent first. `gamma` is below 1, but may be as high as
# 0.9999, so solve the equations exactly.


# %%
def mixed_policy_values(P, R, gamma, chances):
    # BEGIN SOLUTION
    moves = (chances[:, :, None] * P).sum(axis=1)
    return np.linalg.solve(np.eye(len(R)) - gamma * moves, (chances * R).sum(axis=1))
    # END SOLUTION


# %% tags=["grader"]
@mistake("You followed only the likeliest action. Each action counts, in proportion to its chance.")
def likeliest(P, R, gamma, chances):
    return mixed_policy_values(P, R, gamma, np.eye(R.shape[1])[chances.argmax(axis=1)])


@mistake(
    "You averaged the values of 'always action 0', 'always action 1', …. This agent draws again at "
    "every step, so average the rewards and the transitions, and then solve once."
)
def draws_once(P, R, gamma, chances):
    always = [np.linalg.solve(np.eye(len(R)) - gamma * P[:, a], r) for a, r in enumerate(R.T)]
    return (chances * np.transpose(always)).sum(axis=1)


@mistake(
    "Your transition matrix is transposed. Row s must hold the chances of leaving s for each s′."
)
def transposed(P, R, gamma, chances):
    moves = (chances[:, :, None] * P).sum(axis=1)
    return np.linalg.solve(np.eye(len(R)) - gamma * moves.T, (chances * R).sum(axis=1))


@mistake("That is the expected reward of one step. Add the discounted value of where it leads.")
def one_step(P, R, gamma, chances):
    return (chances * R).sum(axis=1)


def draw_mixed(rng):
    P, R, gamma = draw_mdp(rng)
    return case(P, R, gamma, rng.dirichlet(np.ones(R.shape[1]), len(R)))


q4 = Function(
    mixed_policy_values,
    points=2,
    visible=[
        arrays(DONOR_P, DONOR_R, 0.9, [[0.0, 1], [0, 1]]),
        arrays(DONOR_P, DONOR_R, 0.9, [[0.2, 0.8], [0.9, 0.1]]),
        arrays(DONOR_P, DONOR_R, 0.9999, [[0.5, 0.5], [1, 0]]),
    ],
    hidden={
        "extreme discounts": [
            arrays(DONOR_P, DONOR_R, gamma, [[0.3, 0.7], [0.6, 0.4]]) for gamma in (0.0, 0.9999)
        ]
    },
    draw=draw_mixed,
    mistakes=[likeliest, draws_once, transposed, one_step],
    forbid=FORBIDDEN,
)

# %% [markdown]
# ## q5. Q-learning from a diary
#
# Write `replay(steps, n_states, n_actions, gamma)`. `steps` is a list of tuples
# `(s, a, r, s_next, ended)`, possibly empty. Start from a table of zeros with a row per state and a
# column per action, apply the Q-learning update to each step in order, and return the table.
#
# - The nth update of an *entry* `Q[s, a]` has the learning rate 1/n.
# - If `ended` is true, nothing follows the step and its target is just `r`. Its `s_next` is then
#   the start of the next episode.


# %%
def replay(steps, n_states, n_actions, gamma):
    # BEGIN SOLUTION
    Q, tries = np.zeros((2, n_states, n_actions))
    for s, a, r, s_next, ended in steps:
        tries[s, a] += 1
        target = r if ended else r + gamma * Q[s_next].max()
        Q[s, a] += (target - Q[s, a]) / tries[s, a]
    return Q
    # END SOLUTION


# %% tags=["grader"]
def replay_with(steps, shape, gamma, count=lambda n, s, a: n[s, a], future=lambda q, a: q.max()):
    Q, tries = np.zeros((2, *shape))
    for s, a, r, s_next, ended in steps:
        tries[s, a] += 1
        Q[s, a] += (r + (not ended) * gamma * future(Q[s_next], a) - Q[s, a]) / count(tries, s, a)
    return Q


@mistake(
    "Your learning rate counts all the steps so far. Each entry of Q needs a count of its own."
)
def one_clock(steps, n_states, n_actions, gamma):
    return replay_with(steps, (n_states, n_actions), gamma, count=lambda n, s, a: n.sum())


@mistake("You count the visits to a state. Count each action in that state separately.")
def clock_per_state(steps, n_states, n_actions, gamma):
    return replay_with(steps, (n_states, n_actions), gamma, count=lambda n, s, a: n[s].sum())


@mistake("Your target repeats the same action in the next state. Q-learning assumes the best one.")
def same_action(steps, n_states, n_actions, gamma):
    return replay_with(steps, (n_states, n_actions), gamma, future=lambda q, a: q[a])


@mistake("The last step of an episode is getting credit for the next episode. Look at `ended`.")
def never_ends(steps, n_states, n_actions, gamma):
    return replay([(*step[:4], False) for step in steps], n_states, n_actions, gamma)


def draw_diary(rng):
    n, m = int(rng.integers(2, 5)), int(rng.integers(2, 4))
    path = rng.integers(n, size=rng.integers(20, 50)).tolist()
    steps = [
        (s, int(rng.integers(m)), int(rng.integers(-3, 10)), s_next, bool(rng.random() < 0.2))
        for s, s_next in zip(path, path[1:])
    ]
    return case(steps, n, m, float(rng.choice([0.5, 0.9])))


q5 = Function(
    replay,
    points=3,
    visible=[
        case([(0, 1, 10, 1, False), (1, 0, 0, 0, False), (0, 1, 10, 1, False)], 2, 2, 0.5),
        case([(0, 0, 4, 0, False), (0, 1, 6, 0, True)], 1, 2, 0.5),
        case([(1, 0, -6, 1, False), (1, 0, -2, 1, False)], 3, 1, 0.5),
        case([], 1, 2, 0.5),
    ],
    hidden={
        "no steps, or states never seen": [
            case([], 2, 3, 0.9),
            case([(2, 1, 5, 0, False)], 4, 3, 0.9),
        ],
        "only losses": [
            case([(0, 0, -4, 0, False), (0, 1, -2, 0, False), (0, 0, -4, 0, False)], 1, 2, 0.9)
        ],
    },
    draw=draw_diary,
    mistakes=[one_clock, clock_per_state, same_action, never_ends],
    forbid=FORBIDDEN,
)

# %% [markdown]
# ## q6. Give it or keep it
#
# A bank has `stock[i]` units of product `i`, and patients of group `j` want `demand[j]` units.
# Product `i` may go to group `j` only if `allowed[i, j]` is `True`, and each unit so given earns
# `reward[i, j]`. Each unit of product `i` that is *not* given is worth `keep[i]`, which is already
# discounted and may be negative. Unmet demand costs nothing.
#
# Write `best_total(reward, allowed, stock, demand, keep)`. Return one number: the largest possible
# sum of the rewards earned and the worth of the stock that is left. The numbers of products and
# groups may differ, and it may be that no pair is allowed. `linprog` is imported above.


# %%
def best_total(reward, allowed, stock, demand, keep):
    # BEGIN SOLUTION
    n, m = reward.shape
    gains = np.where(allowed, reward - keep[:, None], 0)
    uses = np.vstack([np.repeat(np.eye(n), m, axis=1), np.tile(np.eye(m), n)])
    result = linprog(-gains.ravel(), A_ub=uses, b_ub=np.concatenate([stock, demand]))
    return keep @ stock - result.fun
    # END SOLUTION


# %% tags=["grader"]
@mistake("That is the gain over keeping everything. The total includes the worth of doing so.")
def only_the_gain(reward, allowed, stock, demand, keep):
    return best_total(reward, allowed, stock, demand, keep) - keep @ stock


@mistake(
    "You counted today's rewards alone. Stock that is left has a worth, and giving it costs that."
)
def myopic(reward, allowed, stock, demand, keep):
    return best_total(reward, allowed, stock, demand, 0 * keep)


@mistake("Some patients got a product that they cannot take. Use `allowed`.")
def anything_goes(reward, allowed, stock, demand, keep):
    return best_total(reward, np.ones_like(allowed), stock, demand, keep)


@mistake(
    "You filled the best pair first, then the next best. That can use up the only product that "
    "another group may take. Let one linear program choose all the amounts together."
)
def best_pair_first(reward, allowed, stock, demand, keep):
    gains, stock, demand = allowed * (reward - keep[:, None]), stock.copy(), demand.copy()
    total = keep @ stock
    for i, j in sorted(np.argwhere(gains > 0).tolist(), key=lambda pair: -gains[tuple(pair)]):
        units = min(stock[i], demand[j])
        stock[i], demand[j], total = (
            stock[i] - units,
            demand[j] - units,
            total + units * gains[i, j],
        )
    return total


@mistake("`linprog` minimises, so it found the worst allocation. Give it the negated gains.")
def minimises(reward, allowed, stock, demand, keep):
    return -best_total(-reward, allowed, stock, demand, -keep)


@mistake(
    "You negated the gains for `linprog`, so its `fun` is minus the best gain. Negate it back."
)
def sign_not_restored(reward, allowed, stock, demand, keep):
    return 2 * keep @ stock - best_total(reward, allowed, stock, demand, keep)


def draw_bank(rng):
    n, m = rng.integers(3, 7, 2)
    reward, allowed = rng.integers(20, 70, (n, m)), rng.random((n, m)) < 0.6
    return case(
        reward, allowed, rng.integers(1, 12, n), rng.integers(1, 12, m), rng.integers(-10, 45, n)
    )


TWO_TYPES = [[50, 40], [60, 50]], [[True, False], [True, True]]
q6 = Function(
    best_total,
    points=3,
    visible=[
        arrays(*TWO_TYPES, [3, 4], [5, 3], [0, 0]),
        arrays(*TWO_TYPES, [6, 4], [2, 5], [10, 55]),
        arrays([[7]], [[False]], [2], [1], [3]),
        arrays([[-1]], [[True]], [3], [2], [-6]),
    ],
    hidden={
        "nothing can or should be given": [
            arrays([[9, 9]], [[False, False]], [3], [2, 2], [-4]),
            arrays(*TWO_TYPES, [2, 1], [5, 5], [70, 80]),
            arrays(*TWO_TYPES, [2, 1], [0, 0], [3, 4]),
        ],
        "stock that costs to keep": [
            arrays([[-5], [8]], [[True], [True]], [4, 4], [6], [-20, 0]),
            arrays(*TWO_TYPES, [4, 3], [5, 4], [-15, -10]),
        ],
        "groups that compete for a product": [
            arrays(
                [[30, 25, 0], [28, 0, 5]],
                [[True, True, False], [True, False, True]],
                [5, 5],
                [5, 5, 1],
                [2, 1],
            ),
        ],
    },
    draw=draw_bank,
    mistakes=[only_the_gain, myopic, anything_goes, best_pair_first, minimises, sign_not_restored],
    forbid=FORBIDDEN,
)

# %% [markdown]
# ## q7. What can a log teach?
#
# You run fitted Q iteration on a charity's records, with γ = 0.9. Assume that the state has the
# Markov property. Which of these faults in the records can spoil the learned policy, however many
# records there are?

# %% tags=["grader"]
q7 = Choice(
    points=1,
    options=[
        wrong(
            "The rows were shuffled, so no donor's history can be pieced together.",
            "Each row ⟨s, a, r, s′⟩ makes its own target. The method never needs a trajectory.",
        ),
        right(
            "Tired donors were always asked again.",
            "No row shows what resting a tired donor does, so the regressor can only guess.",
        ),
        wrong(
            "The staff chose actions at random, and raised little money.",
            "The target takes the best next action, whatever the staff did. Random actions make "
            "an excellent log.",
        ),
        right(
            "Rows in which the donor went on to lapse were deleted.",
            "That selects on the next state, so risky actions look safer than they are.",
        ),
        wrong(
            "Nobody wrote down the probabilities with which the staff chose each action.",
            "The regression conditions on the state and the action, so it does not need them.",
        ),
    ],
)

# %% [markdown]
# ## q8. Challenge: a policy from a log
#
# A charity's simulated log has 3,000 steps. A state is a row of two whole numbers: the donor's
# warmth, from 0 to 20, and wealth, from 1 to 5. The actions are 0 (rest), 1 (ask) and 2 (thank).
# Rewards are noisy, episodes never end, and the discount is 0.9.
#
# Write `choose_actions(states, actions, rewards, next_states, new_states)`, which learns from the
# log and returns an action for each row of `new_states`. Your score is the mean **regret**: by how
# much the true Q* of your action falls short of the best action's. You may use anything in
# `coursekit`. Think about what shape Q has before you choose a regressor.


# %%
def choose_actions(states, actions, rewards, next_states, new_states):
    # BEGIN SOLUTION
    from coursekit.linear import Ridge
    from coursekit.reinforcement import Transitions, fitted_q_iteration

    def features(rows):
        warmth, wealth = rows[:, 0] / 10 - 1, (rows[:, 1] - 3) / 2
        return np.column_stack([warmth**i * wealth**j for i in range(3) for j in range(3)])

    log = Transitions(features(states), actions, rewards, features(next_states))
    return fitted_q_iteration(Ridge(0.1), log, 0.9, horizon=30).policy(features(new_states))
    # END SOLUTION


# %% tags=["grader"]
from autograder import edition_seed
from coursekit.linear import PolynomialBasis, Ridge
from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Standardizer
from coursekit.reinforcement import Transitions, fitted_q_iteration, policy_iteration


def donor_trial(seed):
    rng = np.random.default_rng(edition_seed(seed))
    states = np.array([(warmth, wealth) for wealth in range(1, 6) for warmth in range(21)])
    warmth, wealth = states.T
    aims = np.column_stack([warmth + 0.25 * (10 - warmth), 0.7 * warmth - 1, 0.6 * warmth + 8])
    P = np.exp(-0.5 * ((aims[:, :, None] - warmth) / 1.2) ** 2)
    P *= (wealth[:, None] == wealth)[:, None]
    P /= P.sum(axis=2, keepdims=True)
    R = np.column_stack([0 * warmth, warmth * wealth**2 / 12 - 1, np.full(len(states), -4)])
    s, a = rng.integers(len(states), size=3000), rng.choice(3, 3000, p=[0.25, 0.5, 0.25])
    s_next = (P[s, a].cumsum(axis=1)[:, :-1] <= rng.random((3000, 1))).sum(axis=1)
    rewards = (R[s, a] + (a == 1) * rng.normal(0, 3, 3000)).round(2)
    new = rng.permutation(len(states))
    log = case(states[s], a, rewards, states[s_next], states[new])
    return Trial(log, policy_iteration(P, R, 0.9).Q[new])


def mean_regret(Q, chosen):
    chosen = np.asarray(chosen)
    if chosen.shape != (len(Q),) or not np.isin(chosen, [0, 1, 2]).all():
        raise ValueError("Return one action, 0, 1 or 2, for each row of new_states")
    return np.mean(Q.max(axis=1) - Q[np.arange(len(Q)), chosen.astype(int)])


def cubic():
    return make_pipeline(Standardizer(), PolynomialBasis(3), Ridge())


def learned(model, *log, gamma=0.9, horizon=20):
    return fitted_q_iteration(model, Transitions(*log), gamma, horizon)


def table_of_q(states, actions, rewards, next_states, future):
    """Rounds of fitted Q iteration on a table. `future` picks from the next states' rows of Q."""
    Q, entries = np.zeros((21, 6, 3)), (*states.T, actions)
    tries = np.zeros_like(Q)
    np.add.at(tries, entries, 1)
    for _ in range(40):
        totals = np.zeros_like(Q)
        np.add.at(totals, entries, rewards + 0.9 * future(Q[*next_states.T]))
        Q = totals / tries.clip(1)
    return Q


def with_a_product(states, actions, rewards, next_states, new_states):
    now, later, new = (np.c_[s, s[:, 0] * s[:, 1]] for s in (states, next_states, new_states))
    return learned(Ridge(), now, actions, rewards, later).policy(new)


def cubic_regression(states, actions, rewards, next_states, new_states):
    return learned(cubic(), states, actions, rewards, next_states).policy(new_states)


def plain_table(states, actions, rewards, next_states, new_states):
    Q = table_of_q(states, actions, rewards, next_states, lambda rows: rows.max(axis=1))
    return Q[*new_states.T].argmax(axis=1)


def thanks(run):
    """How often it thanks, as a share of how often a good policy does."""
    return np.sum(run.result == 2) / np.sum(run.good == 2)


def is_myopic(run):
    return thanks(run) < 0.1 and 0.7 < np.mean(run.result == 1) < 0.95


def ignores_wealth(run):
    warmth = run.arguments["new_states"][:, 0]
    return len(set(zip(warmth, run.result))) == len(set(warmth)) and len(set(run.result)) > 1


@mistake(
    "You choose the action with the lowest Q. Q is a reward to come, so higher is better.",
    sign=lambda run: np.mean(run.result == run.truth.argmin(axis=1)) > 0.6 and run.has("argmin"),
    at="argmin",
)
def lowest_q(states, actions, rewards, next_states, new_states):
    return learned(cubic(), states, actions, rewards, next_states).Q(new_states).argmin(axis=1)


@mistake(
    "You copy what the staff did most, and never read `rewards`. The log's actions were not "
    "chosen well.",
    sign=lambda run: "rewards" in run.unused,
)
def copies_the_log(states, actions, rewards, next_states, new_states):
    return np.full(len(new_states), np.bincount(actions).argmax())


@mistake(
    "Every state gets the same action. If the action is just another column of a linear model, "
    "it adds the same amount in every state, so the best action cannot depend on the state.",
    sign=lambda run: (
        len(set(run.result)) == 1
        and run.has(r"(stack|c_|concatenate).*\b(actions|a)\b")
        and run.has("Ridge|LinearRegression|lstsq")
        and run.lacks("Polynomial")
    ),
    at=r"stack|c_|concatenate",
)
def action_as_a_column(states, actions, rewards, next_states, new_states):
    model = Ridge().fit(np.c_[states, actions], rewards)
    Q = [model.predict(np.c_[new_states, np.full(len(new_states), a)]) for a in range(3)]
    return np.argmax(Q, axis=0)


@mistake(
    "Your log runs backwards: `states` and `next_states` have changed places.",
    sign=lambda run: (
        run.has(r"(Transitions|learned)\(.*\bnext_states\b.*\bactions\b.*\bstates\b")
        and run.lacks("next_states=")
        and run.score > 0.5
    ),
    at="next_states",
)
def backwards(states, actions, rewards, next_states, new_states):
    return learned(cubic(), next_states, actions, rewards, states).policy(new_states)


@mistake(
    "You never read `next_states`, so your policy takes the best reward now. An action also "
    "changes the donor.",
    sign=lambda run: "next_states" in run.unused and thanks(run) < 0.3,
)
def next_states_unused(states, actions, rewards, next_states, new_states):
    return learned(cubic(), states, actions, rewards, states).policy(new_states)


@mistake(
    "Your policy gives the future too little weight, so it seldom pays for a thank-you. The "
    "question's discount is 0.9.",
    sign=lambda run: (
        thanks(run) < 0.6
        and run.has(
            r"(gamma|discount)\w* ?= ?0\.[0-6]|\+ 0\.[0-6]\d* \*|iteration\(.*, 0\.[0-6]\d*[,)]"
        )
        and run.lacks(r"(gamma|discount)\w* = 0\.9|0\.9 \*|, 0\.9[,)]")
    ),
    at=r"\b0\.[0-6]",
)
def heavy_discount(states, actions, rewards, next_states, new_states):
    return learned(cubic(), states, actions, rewards, next_states, gamma=0.5).policy(new_states)


@mistake(
    "Your policy takes the best reward now, and all but never thanks, which pays only later. The "
    "value of the next state is not reaching Q: that takes many rounds, each with targets from "
    "the round before.",
    sign=lambda run: is_myopic(run) or thanks(run) < 0.25 and run.resembles,
    at=r"horizon|iteration\(|range\(1\)",
)
def one_round(states, actions, rewards, next_states, new_states):
    return learned(cubic(), states, actions, rewards, next_states, horizon=1).policy(new_states)


@mistake(
    "Your action depends on warmth alone. What a donor gives, and so what a thank-you is worth, "
    "also depends on wealth.",
    sign=ignores_wealth,
    at=r"\[:, (0|:1|\[0\])\]",
)
def warmth_alone(states, actions, rewards, next_states, new_states):
    Q = learned(cubic(), states[:, :1], actions, rewards, next_states[:, :1])
    return Q.policy(new_states[:, :1])


@mistake(
    "Your Q adds a term for warmth to a term for wealth. It cannot say that warmth is worth more "
    "in a wealthy donor.",
    sign=lambda run: run.resembles and run.lacks("Polynomial|Tree|Forest|Boost|Neighbors"),
    at="Ridge|LinearRegression|lstsq",
)
def flat_q(states, actions, rewards, next_states, new_states):
    return learned(Ridge(), states, actions, rewards, next_states).policy(new_states)


@mistake(
    "Your target does not take the best action in the next state. It values a policy that goes "
    "on with the same action for ever.",
    sign=lambda run: run.distance < 0.7 and run.lacks(r"\b(max|maximum|amax)\(|fitted_q|q_update"),
    at="next_states",
)
def same_action_next(states, actions, rewards, next_states, new_states):
    Q = table_of_q(states, actions, rewards, next_states, lambda q: q[range(len(q)), actions])
    return Q[*new_states.T].argmax(axis=1)


@mistake(
    "Your target averages over the next actions, or takes the worst. That values a donor whom "
    "you go on to treat badly.",
    sign=lambda run: (
        run.has(r"\b(mean|min)\(.*axis") and run.lacks(r"\b(max|maximum|amax)\(|fitted_q|q_update")
    ),
    at=r"\b(mean|min)\(.*axis",
)
def worst_action_next(states, actions, rewards, next_states, new_states):
    Q = table_of_q(states, actions, rewards, next_states, lambda rows: rows.min(axis=1))
    return Q[*new_states.T].argmax(axis=1)


q8 = Challenge(
    choose_actions,
    points=3,
    data=(donor_trial(0), donor_trial(1)),
    score=mean_regret,
    metric="mean regret",
    levels=[0.5, 0.25, 0.1],
    lower_is_better=True,
    forbid=["coursekit.datasets"],
    mistakes=[
        lowest_q,
        copies_the_log,
        action_as_a_column,
        backwards,
        next_states_unused,
        heavy_discount,
        worst_action_next,
        same_action_next,
        one_round,
        warmth_alone,
        flat_q,
    ],
    sound=[with_a_product, cubic_regression],
    weak=[plain_table],
)

# %% [markdown]
# ## q9. Review a claim
#
# A consultant tells a hospital: "The old greedy policy was severely short of A+ blood in 12% of 50
# simulated periods. I changed the rewards, learned a policy by fitted Q iteration, and simulated 50
# more periods in one long run. It was never severely short of A+. Reinforcement learning has ended
# our shortages."
#
# Take the simulator to be realistic. In about 150 words, give three separate reasons why the claim
# still does not follow. For each, say what you would run or measure to settle it.

# %% tags=["grader"]
q9 = Written(
    rubric={
        "Reward and method changed together; test the greedy policy for the new rewards": 1,
        "The shortage may have moved to other types; report every type and all unmet demand": 1,
        "Few, dependent periods on different draws; use many trajectories, the same draws and "
        "a paired interval": 1,
    }
)

# %% [markdown]
# The last question is for practice. It earns no points, and is checked like the others.
#
# ## p1. Try a policy in a simulator
#
# Often there is no table `P`, but only a program that plays the world. Here the policy and the
# world are both functions: `policy(s)` returns an action, and `step(s, a)` returns
# `(r, s_next, ended)`.
#
# Write `rollout(policy, step, start, gamma, limit)`. Begin in the state `start`, and follow the
# policy until a step has `ended`, or for `limit` steps if that comes first. Return the discounted
# sum of the rewards. The first reward is not discounted, and the last step's reward counts.


# %%
def rollout(policy, step, start, gamma, limit):
    # BEGIN SOLUTION
    total, s = 0.0, start
    for t in range(limit):
        r, s, ended = step(s, policy(s))
        total += gamma**t * r
        if ended:
            break
    return total
    # END SOLUTION


# %% tags=["grader"]
@mistake("You ask the policy once, and keep that action. Each new state needs a choice of its own.")
def one_choice(policy, step, start, gamma, limit):
    return rollout(lambda s: policy(start), step, start, gamma, limit)


@mistake("Every step of yours begins in `start`. The next one begins where this one led.")
def never_moves(policy, step, start, gamma, limit):
    return rollout(policy, lambda s, a: step(start, policy(start)), start, gamma, limit)


@mistake("You play on after a step that has `ended`.")
def plays_on(policy, step, start, gamma, limit):
    return rollout(policy, lambda s, a: (*step(s, a)[:2], False), start, gamma, limit)


@mistake("You stop before adding the reward of the step that ends the episode. It counts.")
def last_reward_lost(policy, step, start, gamma, limit):
    def unpaid(s, a):
        r, s_next, ended = step(s, a)
        return 0 if ended else r, s_next, ended

    return rollout(policy, unpaid, start, gamma, limit)


@mistake("You discounted the first reward too. It arrives now, so its weight is γ⁰ = 1.")
def first_discounted(policy, step, start, gamma, limit):
    return gamma * rollout(policy, step, start, gamma, limit)


def donor(warmth, ask):
    """Asking brings the donor's warmth and cools it by 2. At 0 the donor leaves."""
    return (warmth, warmth - 2, warmth <= 2) if ask else (-1, warmth + 1, False)


def draw_rollout(rng):
    least, start, limit = rng.integers([1, 3, 4], [6, 10, 12]).tolist()
    return case(lambda warmth: int(warmth >= least), donor, start, rng.uniform(0.5, 0.95), limit)


p1 = Function(
    rollout,
    points=0,
    visible=[
        case(lambda warmth: 1, donor, 4, 0.5, 10),
        case(lambda warmth: int(warmth >= 4), donor, 4, 0.5, 4),
    ],
    draw=draw_rollout,
    mistakes=[one_choice, never_moves, plays_on, last_reward_lost, first_discounted],
)
