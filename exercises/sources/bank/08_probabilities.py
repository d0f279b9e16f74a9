# %% [markdown]
# # Exam questions: probabilities

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. Learning from one example
#
# A logistic regression with one feature predicts $p = \sigma(wx + b)$, where
# $\sigma(z) = 1/(1 + e^{-z})$. Its parameters are now `w` and `b`. It takes one step of stochastic
# gradient descent on the log loss (natural logarithm, no penalty) of a single example, whose
# feature is `x` and whose 0/1 label is `y`. The learning rate is `rate`, and both parameters are
# updated from their old values.
#
# After the step, what probability of the label 1 does the model give to that same example?


# %% tags=["grader"]
def probability_after_one_step(w, b, x, y, rate):
    from math import exp

    error = y - 1 / (1 + exp(-(w * x + b)))
    new_w, new_b = w + rate * error * x, b + rate * error
    return 1 / (1 + exp(-(new_w * x + new_b)))


def chance_from_score(score):
    from math import exp

    return 1 / (1 + exp(-score))


def error_before_step(w, b, x, y):
    return y - chance_from_score(w * x + b)


@mistake(
    "You updated w only. The intercept moves too, like the weight of a feature that is always 1.",
    credit=2 / 3,
)
def step_leaves_intercept(w, b, x, y, rate):
    return chance_from_score(w * x + b + rate * error_before_step(w, b, x, y) * x**2)


@mistake(
    "You stepped up the gradient. A step of descent moves the probability towards the label.",
    credit=1 / 3,
)
def step_taken_uphill(w, b, x, y, rate):
    return chance_from_score(w * x + b - rate * error_before_step(w, b, x, y) * (x**2 + 1))


@mistake(
    "The gradient for w is the error times the feature. You left the feature out.", credit=1 / 3
)
def step_without_feature(w, b, x, y, rate):
    return chance_from_score(w * x + b + rate * error_before_step(w, b, x, y) * (x + 1))


def draw_one_step(rng):
    y, x, w = int(rng.integers(2)), int(rng.choice([-2, 2, 3])), int(rng.integers(2, 9))
    score = (1 - 2 * y) * int(rng.integers(3, 16))  # in tenths, and on the wrong side
    return {
        "w": w / 10,
        "b": (score - w * x) / 10,
        "x": x,
        "y": y,
        "rate": int(rng.integers(3, 7)) / 20,
    }


q1 = Number(
    probability_after_one_step,
    points=3,
    tolerance=0.003,
    draw=draw_one_step,
    mistakes=[step_leaves_intercept, step_taken_uphill, step_without_feature],
)

# %% [markdown] tags=["model-answer"]
# Before the step the score is $wx + b = {{ w * x + b:g }}$, so
# $p = {{ chance_from_score(w * x + b):.4f }}$, and the error is $y - p =
# {{ error_before_step(w, b, x, y):.4f }}$.
#
# The log loss has the derivatives $(p - y)\,x$ for $w$ and $p - y$ for $b$. A step against them,
# with $\eta = {{ rate }}$, gives
#
# $$w' = w + \eta\,(y - p)\,x = {{ w + rate * error_before_step(w, b, x, y) * x:.4f }}, \qquad b' =
# b + \eta\,(y - p) = {{ b + rate * error_before_step(w, b, x, y):.4f }}.$$
#
# The new score is $w'x + b' =
# {{ w * x + b + rate * error_before_step(w, b, x, y) * (x**2 + 1):.4f }}$, and its sigmoid is
# {{ answer:.4f }}. The probability has moved towards the label, {{ y }}.

# %% [markdown]
# ## q2. From grades to probabilities
#
# A model gives each case one of five scores, 1 to 5. In a held-out set, the list `cases` gives the
# number of cases with each score, from 1 up, and `positives` gives how many of those are positive.
#
# Isotonic regression is fitted to these cases. It gives each score a probability, so that the
# squared error over all the cases is least and a higher score never has a lower probability. What
# probability does it give to the score 4? Give a number between 0 and 1.


# %% tags=["grader"]
def isotonic_value_of_fourth_score(cases, positives):
    blocks = []  # positives, cases and the number of scores pooled
    for block in zip(positives, cases, [1] * 5):
        while blocks and blocks[-1][0] / blocks[-1][1] > block[0] / block[1]:
            block = [left + own for left, own in zip(blocks.pop(), block)]
        blocks.append(block)
    return [hits / size for hits, size, scores in blocks for _ in range(scores)][3]


@mistake(
    "You pooled scores 3 and 4 and stopped. Their block is now below that of score 2, so "
    "look left again.",
    credit=1 / 3,
)
def pooled_without_looking_back(cases, positives):
    return sum(positives[2:4]) / sum(cases[2:4])


@mistake(
    "You pooled the right scores, but averaged their shares. A score with more cases "
    "counts for more.",
    credit=2 / 3,
)
def pooled_shares_unweighted(cases, positives):
    return sum(positives[i] / cases[i] for i in (1, 2, 3)) / 3


@mistake(
    "That is the share of positives at score 4 alone. It is lower than that at score 3, "
    "which is not allowed."
)
def fourth_share_unpooled(cases, positives):
    return positives[3] / cases[3]


def shares_by_score(cases, positives):
    return ", ".join(f"{hits / size:.3f}" for hits, size in zip(positives, cases))


def draw_five_grades(rng):
    while True:
        cases = [10 * int(size) for size in rng.integers([2, 1, 1, 3, 1], [7, 4, 4, 7, 4])]
        level = rng.uniform(0.3, 0.6)
        aims = [
            level - 0.24,
            level + 0.04,
            level + 0.14,
            level - rng.uniform(0.08, 0.2),
            level + 0.28,
        ]
        positives = [round(size * aim) for size, aim in zip(cases, aims)]
        shares = [hits / size for hits, size in zip(positives, cases)]
        pair, three = (
            pooled_without_looking_back(cases, positives),
            sum(positives[1:4]) / sum(cases[1:4]),
        )
        apart = abs(pooled_shares_unweighted(cases, positives) - three)
        if (
            shares[0] < three
            and pair + 0.008 < three < shares[1] < shares[2] < shares[4]
            and apart > 0.008
        ):
            return {"cases": cases, "positives": positives}


q2 = Number(
    isotonic_value_of_fourth_score,
    points=3,
    tolerance=0.002,
    draw=draw_five_grades,
    mistakes=[pooled_without_looking_back, pooled_shares_unweighted, fourth_share_unpooled],
)

# %% [markdown] tags=["model-answer"]
# Cases with equal scores are pooled from the start. The five shares of positives are
# {{ shares_by_score(cases, positives) }}.
#
# Scores 3 and 4 are out of order, so pool their cases: ${{ positives[2] + positives[3] }} /
# {{ cases[2] + cases[3] }} = {{ pooled_without_looking_back(cases, positives):.3f }}$.
#
# Look left. That block is now below score 2, at {{ positives[1] / cases[1]:.3f }}, so pool again:
#
# $$\frac{ {{ positives[1] }} + {{ positives[2] }} + {{ positives[3] }} }{ {{ cases[1] }} +
# {{ cases[2] }} + {{ cases[3] }} } = {{ answer:.4f }}.$$
#
# This is above the share at score 1 and below that at score 5, so nothing is out of order. Scores
# 2, 3 and 4 all get {{ answer:.4f }}.

# %% [markdown]
# ## q3. What a repair would gain
#
# A model makes only three different predictions, the probabilities listed in `predicted`. In a set
# of parcels, `parcels` lists how many got each prediction, and `late` lists how many of those were
# late, the event that is predicted.
#
# Each prediction is now replaced by the share of its parcels that were late. By how much does the
# Brier score, the mean of $(p - y)^2$ over all these parcels, fall? Give a positive number, to four
# decimals.


# %% tags=["grader"]
def brier_gain_from_recalibration(predicted, parcels, late):
    gaps = [n * (p - hits / n) ** 2 for p, n, hits in zip(predicted, parcels, late)]
    return sum(gaps) / sum(parcels)


@mistake(
    "You gave the three groups equal weight. The Brier score is a mean over parcels.", credit=2 / 3
)
def calibration_gaps_unweighted(predicted, parcels, late):
    return sum((p - hits / n) ** 2 for p, n, hits in zip(predicted, parcels, late)) / 3


@mistake(
    "That is the Brier score after the change. The question asks how far it falls.", credit=1 / 3
)
def brier_after_recalibration(predicted, parcels, late):
    return sum(hits * (1 - hits / n) for n, hits in zip(parcels, late)) / sum(parcels)


@mistake(
    "That is the mean distance between prediction and share. The Brier score squares each"
    " distance.",
    credit=1 / 3,
)
def calibration_gaps_unsquared(predicted, parcels, late):
    return sum(abs(n * p - hits) for p, n, hits in zip(predicted, parcels, late)) / sum(parcels)


def late_shares(parcels, late):
    return ", ".join(f"{hits / n:g}" for n, hits in zip(parcels, late))


def weighted_gaps_written_out(predicted, parcels, late):
    return " + ".join(
        rf"{n} \times {abs(p - hits / n):g}^2" for p, n, hits in zip(predicted, parcels, late)
    )


def draw_three_predictions(rng):
    parcels = [100 * int(n) for n in rng.integers([5, 2, 1], [9, 5, 3])]
    predicted = [5 * int(p) for p in rng.integers([1, 9, 17], [3, 13, 20])]
    shares = [int(p + gap) for p, gap in zip(predicted, rng.integers([4, -15, -32], [14, -4, -19]))]
    return {
        "predicted": [p / 100 for p in predicted],
        "parcels": parcels,
        "late": [n * share // 100 for n, share in zip(parcels, shares)],
    }


q3 = Number(
    brier_gain_from_recalibration,
    points=3,
    tolerance=0.0002,
    draw=draw_three_predictions,
    mistakes=[calibration_gaps_unweighted, brier_after_recalibration, calibration_gaps_unsquared],
)

# %% [markdown] tags=["model-answer"]
# In a group with the prediction $p$ and a share $q$ of late parcels, the mean squared error is
#
# $$q(1 - p)^2 + (1 - q)p^2 = (p - q)^2 + q(1 - q).$$
#
# Replacing $p$ by $q$ removes the first term and leaves the second. So the score falls by the mean
# of $(p - q)^2$ over the parcels, which is called the reliability.
#
# The three shares $q$ are {{ late_shares(parcels, late) }}. Weight each squared gap by its parcels:
#
# $$\frac{ {{ weighted_gaps_written_out(predicted, parcels, late) }} }{ {{ sum(parcels) }} } =
# {{ answer:.5f }}.$$

# %% [markdown]
# ## q4. A model for the whole population
#
# A logistic regression, $p = \sigma(w \cdot x + b)$, is calibrated for a sample that was drawn to
# be half positive. In the population 10% are positive, and each class looks as it does in the
# sample. Which change makes the model calibrated for the population? Logarithms are natural.

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "Divide each predicted probability by 5",
            "That gives the right mean, but it is the odds that change by a constant factor. A "
            "sure case stays sure.",
        ),
        wrong(
            "Subtract log 5 from the intercept",
            "The base rate falls by a factor of 5, but its odds fall from 1 to 1/9.",
        ),
        right(
            "Subtract log 9 from the intercept",
            "Every example's odds are multiplied by 1/9, which adds the same amount to all the "
            "log odds.",
        ),
        wrong(
            "Divide each of the weights by 9",
            "That weakens the evidence of the features, which has not changed.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# By Bayes' rule, an example's odds are the prior odds times a factor that depends only on how the
# two classes look. That factor is unchanged. The prior odds go from $0.5/0.5 = 1$ to
# $0.1/0.9 = 1/9$, so all the odds are divided by 9.
#
# The model's log odds are $w \cdot x + b$, so we **subtract $\log 9$ from the intercept**, and
# leave the weights alone.

# %% [markdown]
# ## q5. A harsher score
#
# A manager wants to punish large errors more than the Brier score does, and proposes to judge
# forecasters by the loss $|p - y|^3$. Here $p$ is the announced probability, and $y$ is the 0/1
# outcome. "The loss is zero only for a perfect forecast," the manager says, "so it pays to announce
# what you believe."
#
# 1. A forecaster knows that the true chance of $y = 1$ is $q$, with $0 < q < 1$. Write down the
#    expected loss of announcing $p$.
# 2. Find the condition on $p$ that minimises it, and simplify it to a relation between the odds of
#    $p$ and of $q$.
# 3. What will the forecaster announce when $q = 0.1$?
# 4. Is the loss proper? Say in which direction it distorts the forecasts.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Writes the expected loss q(1 − p)³ + (1 − q)p³": 1,
        "Sets the derivative to zero and reaches p / (1 − p) = √(q / (1 − q)), or an equivalent": 1,
        "Finds p = 0.25 for q = 0.1": 1,
        "Concludes that the loss is not proper, and that it pulls forecasts towards one half": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. The expected loss is $L(p) = q(1 - p)^3 + (1 - q)p^3$.
# 2. Its derivative is $-3q(1 - p)^2 + 3(1 - q)p^2$. That rises from negative at $p = 0$ to positive
#    at $p = 1$, so its zero is the minimum. There $p^2/(1 - p)^2 = q/(1 - q)$, or
#    $\frac{p}{1 - p} = \sqrt{\frac{q}{1 - q}}$.
# 3. The true odds are $1/9$, so the announced odds are $1/3$, and $p = 0.25$.
# 4. No. A proper loss is least at $p = q$ for every $q$, and here that holds only at $q = 1/2$. A
#    square root moves odds towards 1, so the loss rewards timid forecasts, too near to one half.
