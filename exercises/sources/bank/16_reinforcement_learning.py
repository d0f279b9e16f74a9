# %% [markdown]
# # Exam questions: reinforcement learning

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. One repair
#
# A machine is either *good* or *worn*. Running a good machine pays `good_pay` in this period, and
# leaves it worn in the next with probability `wear`; otherwise it stays good. Running a worn
# machine pays `worn_pay`, and it stays worn. Repairing a worn machine takes the period, has the
# reward minus `cost`, and makes it good in the next. The discount is `gamma`, the first reward is
# not discounted, and the process never ends.
#
# Let $\pi$ be the policy "always run". What is $Q^\pi(\text{worn}, \text{repair})$?


# %% tags=["grader"]
def value_of_one_repair(good_pay, worn_pay, wear, cost, gamma):
    worn = worn_pay / (1 - gamma)
    good = (good_pay + gamma * wear * worn) / (1 - gamma * (1 - wear))
    return -cost + gamma * good


@mistake("The good machine comes a period later, so discount its value.", credit=2 / 3)
def repair_not_discounted(good_pay, worn_pay, wear, cost, gamma):
    return -cost + (value_of_one_repair(good_pay, worn_pay, wear, cost, gamma) + cost) / gamma


@mistake("You let the repaired machine stay good for ever.", credit=1 / 3)
def repaired_for_ever(good_pay, worn_pay, wear, cost, gamma):
    return -cost + gamma * good_pay / (1 - gamma)


@mistake("The machine still pays after it has worn out again.", credit=1 / 3)
def worn_machine_worthless(good_pay, worn_pay, wear, cost, gamma):
    return value_of_one_repair(good_pay, 0, wear, cost, gamma)


q1 = Number(
    value_of_one_repair,
    points=3,
    tolerance=0.15,
    mistakes=[repair_not_discounted, repaired_for_ever, worn_machine_worthless],
    draw=lambda rng: {
        "good_pay": int(rng.integers(8, 15)),
        "worn_pay": int(rng.integers(2, 6)),
        "wear": float(rng.choice([0.1, 0.2, 0.25, 0.3, 0.4])),
        "cost": int(rng.integers(4, 16)),
        "gamma": float(rng.choice([0.8, 0.9])),
    },
    skip=[91],
)

# %% [markdown] tags=["model-answer"]
# $Q^\pi$ is the value of taking the action once and following $\pi$ afterwards. So first evaluate
# $\pi$. A worn machine that is always run stays worn:
#
# $$V^\pi(\text{worn}) = \frac{ {{ worn_pay }} }{ 1 - {{ gamma }} }
# = {{ worn_pay / (1 - gamma):.0f }}.$$
#
# The Bellman equation for a good one is
#
# $$V^\pi(\text{good}) = {{ good_pay }} + {{ gamma }}\,\big({{ 1 - wear:g }}\,V^\pi(\text{good}) +
# {{ wear }} \times {{ worn_pay / (1 - gamma):.0f }}\big),$$
#
# so $V^\pi(\text{good}) = {{ good_pay + gamma * wear * worn_pay / (1 - gamma):g }} /
# {{ 1 - gamma * (1 - wear):g }} = {{ (answer + cost) / gamma:.3f }}$. A repair costs now, and gives
# a good machine one period later:
#
# $$Q^\pi(\text{worn}, \text{repair}) = -{{ cost }} + {{ gamma }} \times
# {{ (answer + cost) / gamma:.3f }} = {{ answer:.2f }}.$$
#
# Policy iteration would switch to repairing if this exceeds $V^\pi(\text{worn})$.

# %% [markdown]
# ## q2. Three rounds on a log
#
# A service has logged five steps with its customers. Their `rewards` are given in the order of the
# rows.
#
# | Row | State | Action | What came next |
# |---|---|---|---|
# | 1 | new | sell | regular |
# | 2 | new | sell | the episode ended |
# | 3 | regular | sell | regular |
# | 4 | regular | sell | the episode ended |
# | 5 | regular | help | regular |
#
# Run fitted Q iteration with the discount `gamma`, starting from $Q_0 = 0$. The regressor is a
# table with one entry for each pair of a state and an action, fitted by least squares. What is
# $Q_3(\text{new}, \text{sell})$, the entry after three rounds?


# %% tags=["grader"]
def fitted_q_after_three_rounds(rewards, gamma):
    r1, r2, r3, r4, r5 = rewards
    regular = 0  # the better of the regular state's two entries
    for _ in range(2):
        regular = max((r3 + gamma * regular + r4) / 2, r5 + gamma * regular)
    return (r1 + gamma * regular + r2) / 2


@mistake(
    "That is the entry after two rounds. The first round's targets are the rewards.", credit=1 / 3
)
def fitted_q_one_round_short(rewards, gamma):
    r1, r2, r3, r4, r5 = rewards
    return (r1 + gamma * max((r3 + r4) / 2, r5) + r2) / 2


@mistake("You kept selling to a regular. Each round takes the best action afresh.", credit=2 / 3)
def fitted_q_always_selling(rewards, gamma):
    r1, r2, r3, r4, _ = rewards
    return (r1 + gamma * (r3 + r4) / 2 * (1 + gamma / 2) + r2) / 2


@mistake("When an episode ends, the target is the reward alone.", credit=1 / 3)
def fitted_q_past_the_end(rewards, gamma):
    r1, r2, r3, r4, r5 = rewards
    return (r1 + r2) / 2 + gamma * max((r3 + r4) / 2, r5) * (1 + gamma)


def draw_customer_log(rng):
    mean, spread = int(rng.integers(8, 21)), int(rng.integers(1, 5))
    regular = [mean + spread, mean - spread, mean - int(rng.integers(1, 3))]
    return {
        "rewards": rng.integers(1, 10, 2).tolist() + regular,
        "gamma": float(rng.choice([0.8, 0.9])),
    }


q2 = Number(
    fitted_q_after_three_rounds,
    points=3,
    tolerance=0.1,
    mistakes=[fitted_q_one_round_short, fitted_q_always_selling, fitted_q_past_the_end],
    draw=draw_customer_log,
)

# %% [markdown] tags=["model-answer"]
# A row's target is $r + \gamma \max_b Q(s', b)$, or just $r$ if the episode ended. Least squares
# sets each entry to the mean of its rows' targets. No row leads to *new*, so the first two rounds
# are needed only for *regular*.
#
# **Round 1.** The targets are the rewards. Selling gets
# $({{ rewards[2] }} + {{ rewards[3] }})/2 = {{ sum(rewards[2:4]) / 2:g }}$ and helping gets
# {{ rewards[4] }}, so the maximum is {{ sum(rewards[2:4]) / 2:g }}.
#
# **Round 2.** Rows 3 and 5 now add
# ${{ gamma }} \times {{ sum(rewards[2:4]) / 2:g }} = {{ gamma * sum(rewards[2:4]) / 2:g }}$.
# Selling gets $({{ rewards[2] + gamma * sum(rewards[2:4]) / 2:g }} + {{ rewards[3] }})/2 =
# {{ (1 + gamma / 2) * sum(rewards[2:4]) / 2:g }}$ and helping gets
# {{ rewards[4] + gamma * sum(rewards[2:4]) / 2:g }}. Helping is now better, as it keeps the
# customer.
#
# **Round 3.** Average the targets of rows 1 and 2:
#
# $$Q_3(\text{new}, \text{sell}) = \frac{ ({{ rewards[0] }} + {{ gamma }} \times
# {{ rewards[4] + gamma * sum(rewards[2:4]) / 2:g }}) + {{ rewards[1] }} }{2} = {{ answer:.3f }}.$$

# %% [markdown]
# ## q3. A line through the targets
#
# A process has one action and two states. State A has the feature $x = 1$, and state B has the
# feature $x$ = `feature`. A log has `rows_a` steps from A, each with the reward 1, and `rows_b`
# steps from B, each with the reward 0. Every step leads to B, and none ends an episode.
#
# Fitted Q iteration starts from $w = 0$. In each round it fits $Q = wx$ to the targets of all the
# rows, by least squares with no intercept and no penalty. The weight $w$ converges if the discount
# $\gamma$ is below a certain value, and grows without limit if it is above. What is that value?


# %% tags=["grader"]
def largest_stable_discount(feature, rows_a, rows_b):
    return (rows_a + rows_b * feature**2) / (feature * (rows_a + rows_b * feature))


@mistake("You counted each state once. Least squares counts every row of the log.", credit=1 / 3)
def one_row_for_each_state(feature, rows_a, rows_b):
    return largest_stable_discount(feature, 1, 1)


@mistake("That is the factor that multiplies γw. The limit on γ is its inverse.", credit=2 / 3)
def growth_factor_for_discount(feature, rows_a, rows_b):
    return 1 / largest_stable_discount(feature, rows_a, rows_b)


@mistake("Any discount below 1 is safe for a table, but a fitted line can enlarge an error.")
def as_stable_as_a_table(feature, rows_a, rows_b):
    return 1


q3 = Number(
    largest_stable_discount,
    points=3,
    tolerance=0.003,
    mistakes=[one_row_for_each_state, growth_factor_for_discount, as_stable_as_a_table],
    draw=lambda rng: {
        "feature": int(rng.integers(2, 6)),
        "rows_a": 10 * int(rng.integers(5, 21)),
        "rows_b": 10 * int(rng.integers(1, 4)),
    },
)

# %% [markdown] tags=["model-answer"]
# Every step leads to B, whose present value is ${{ feature }}w$. So a row from A has the target
# $1 + {{ feature }}\gamma w$, and a row from B has the target ${{ feature }}\gamma w$. Least
# squares through the origin divides the sum of feature times target by the sum of squared features:
#
# $$w \leftarrow \frac{ {{ rows_a }}\,(1 + {{ feature }}\gamma w) +
# {{ rows_b }} \times {{ feature }} \times {{ feature }}\gamma w }
# { {{ rows_a }} + {{ rows_b }} \times {{ feature }}^2 }
# = \frac{ {{ rows_a }} + {{ feature * (rows_a + rows_b * feature) }}\,\gamma w }
# { {{ rows_a + rows_b * feature**2 }} }.$$
#
# Each round multiplies $w$ by a fixed factor and adds a constant. That converges when the factor is
# below 1, which is when
#
# $$\gamma < \frac{ {{ rows_a + rows_b * feature**2 }} }
# { {{ feature * (rows_a + rows_b * feature) }} } = {{ answer:.4f }}.$$
#
# The true values are 1 and 0 for every discount. The divergence comes from the regressor.

# %% [markdown]
# ## q4. Learning from coin tosses
#
# An agent in a small world chooses every action evenly at random, and never uses what it has
# learned. It keeps visiting every state. Meanwhile it updates a table by Q-learning, with a
# discount of 0.9 and learning rates that shrink suitably. What does $Q(s, a)$ converge to?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        right(
            "The expected return of taking $a$ in $s$, and then acting optimally",
            "The target takes the best next action, whichever one the agent really takes.",
        ),
        wrong(
            "The expected return of taking $a$ in $s$, and then acting at random",
            "That would need a target that averages over the next actions. This one maximises.",
        ),
        wrong(
            "The expected reward of the single step of taking $a$ in $s$",
            "That is so only with a discount of 0. The target includes the next state's value.",
        ),
        wrong(
            "Nothing, since an agent that never stops exploring keeps changing it",
            "Endless exploration is a condition for convergence. Shrinking rates calm the noise.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# Q-learning moves $Q(s, a)$ towards $r + \gamma \max_b Q(s', b)$. The reward and the next state
# depend only on $s$ and $a$, and the maximum ignores what the agent does next. So its behaviour
# decides how often each entry is updated, but not what the entry is moved towards: the method is
# off-policy. Every action keeps being tried in every state, so the table converges to $Q^*$, the
# value of taking $a$ and then acting optimally.

# %% [markdown]
# ## q5. Close enough?
#
# A planner runs value iteration with the discount $\gamma = 0.99$. In the last sweep, no state's
# value changed by more than 0.02. The planner stops, and reports: "Every value is within 0.02 of
# the optimal one."
#
# You may use this fact: the largest change in a sweep is at most $\gamma$ times the largest change
# in the sweep before.
#
# 1. Derive a correct bound on the distance from the present values to the optimal ones, and work it
#    out as a number.
# 2. Show that the report can be wrong, using a process with one state, one action and a constant
#    reward of your choice. Start from the value 0.
# 3. In one state, the Q values computed from the present values are 57 for one action and 52 for
#    the only other. Can you be sure that the first is optimal? Explain.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Bounds the error by the sum of all later changes, a geometric series with ratio gamma": 1,
        "Gets 0.99 × 0.02 / 0.01 = 1.98 (accept 2)": 1,
        "Gives a one-state example with a last change of at most 0.02 and an error above 0.02": 1,
        "Says yes, because each Q is off by at most about 2 and the gap of 5 exceeds twice that": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. Let $\delta = 0.02$. The next sweeps would change a value by at most $\gamma\delta$,
#    $\gamma^2\delta$ and so on, and they converge to $V^*$. So the distance is at most
#    $\gamma\delta + \gamma^2\delta + \dots = \gamma\delta/(1 - \gamma)$, which is
#    $0.99 \times 0.02/0.01 = 1.98$.
# 2. Let the one action pay 0.02 and return to the same state. The first sweep takes the value from
#    0 to 0.02, so the planner stops. But $V^* = 0.02/(1 - 0.99) = 2$. The error is 1.98, exactly
#    the bound, and 99 times what was reported.
# 3. Yes. A Q value is a known reward plus $\gamma$ times an average of values, so it is off by at
#    most $0.99 \times 1.98$, which is under 2. The first action is truly worth more than 55, and
#    the second less than 54. Choosing needs only the order, so a policy can be right while the
#    values are still inexact.
