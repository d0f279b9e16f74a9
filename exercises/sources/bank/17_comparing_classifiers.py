# %% [markdown]
# # Exam questions: comparing classifiers

# %% tags=["grader"]
import math

from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. A larger forest
#
# A random forest averages its trees' predictions for one test row. Over repeated training sets,
# every tree's prediction has the variance `tree_variance`, and any two trees' predictions have the
# same correlation. The average of `few` trees is found to have the variance `forest_variance`.
#
# What is the variance of the average of `many` trees, grown in the same way?


# %% tags=["grader"]
def variance_of_larger_forest(tree_variance, few, forest_variance, many):
    rho = (few * forest_variance / tree_variance - 1) / (few - 1)
    return tree_variance * (rho + (1 - rho) / many)


def correlation_of_trees(tree_variance, few, forest_variance):
    return (few * forest_variance / tree_variance - 1) / (few - 1)


@mistake("Variance falls in proportion to the number of trees only if they are uncorrelated.")
def trees_taken_as_independent(tree_variance, few, forest_variance, many):
    return forest_variance * few / many


@mistake("That is the limit for endless trees. A part of the other term remains.", credit=2 / 3)
def endless_forest(tree_variance, few, forest_variance, many):
    return tree_variance * correlation_of_trees(tree_variance, few, forest_variance)


@mistake("The ratio of the two variances is ρ + (1 − ρ)/T, and not ρ itself.", credit=1 / 3)
def variance_ratio_as_correlation(tree_variance, few, forest_variance, many):
    return forest_variance + (tree_variance - forest_variance) / many


def draw_forest_variances(rng):
    tree_variance = 10 * int(rng.integers(4, 11))
    return {
        "tree_variance": tree_variance,
        "few": int(rng.integers(4, 7)),
        "forest_variance": int(rng.integers(tree_variance * 2 // 5, tree_variance * 2 // 3)),
        "many": int(rng.choice([20, 25, 40, 50])),
    }


q1 = Number(
    variance_of_larger_forest,
    points=3,
    tolerance=0.15,
    mistakes=[trees_taken_as_independent, endless_forest, variance_ratio_as_correlation],
    draw=draw_forest_variances,
)

# %% [markdown] tags=["model-answer"]
# The mean of $T$ predictions with the variance $\sigma^2$ and the correlation $\rho$ has the
# variance $\sigma^2\,(\rho + (1 - \rho)/T)$. The small forest tells us $\rho$:
#
# $${{ forest_variance }} = {{ tree_variance }} \left(\rho + \frac{1 - \rho}{ {{ few }} }\right),
# \qquad \rho = \frac{ {{ few }} \times {{ forest_variance }}/{{ tree_variance }} - 1 }
# { {{ few - 1 }} } = {{ correlation_of_trees(tree_variance, few, forest_variance):.4f }}.$$
#
# With {{ many }} trees, the variance is
#
# $${{ tree_variance }} \left(\rho + \frac{1 - \rho}{ {{ many }} }\right) = {{ answer:.2f }}.$$
#
# No number of trees takes it below
# $\rho\sigma^2 = {{ endless_forest(tree_variance, few, forest_variance, many):.2f }}$. For that,
# the trees must be made less alike.

# %% [markdown]
# ## q2. The second stump
#
# AdaBoost starts with equal weights on `rows` training rows of two classes. A stump with the
# weighted error $\varepsilon$ gets the say $a = \frac12 \log\frac{1 - \varepsilon}{\varepsilon}$,
# with the natural logarithm, and the rows are then reweighted in the usual way.
#
# The first stump is wrong on `first_wrong` rows. The second stump is wrong on `wrong_again` of
# those rows, and on `newly_wrong` of the rows that the first got right. What is the **second**
# stump's say?


# %% tags=["grader"]
def say_of_second_stump(rows, first_wrong, wrong_again, newly_wrong):
    import math

    error = wrong_again / (2 * first_wrong) + newly_wrong / (2 * (rows - first_wrong))
    return math.log((1 - error) / error) / 2


@mistake("You counted the second stump's errors with equal weights.")
def stump_without_reweighting(rows, first_wrong, wrong_again, newly_wrong):
    return math.log(rows / (wrong_again + newly_wrong) - 1) / 2


@mistake("The wrong rows gain a factor exp(2a) on the others, and not exp(a).", credit=2 / 3)
def half_of_the_reweighting(rows, first_wrong, wrong_again, newly_wrong):
    gain = math.sqrt(rows / first_wrong - 1)
    error = (gain * wrong_again + newly_wrong) / (gain * first_wrong + rows - first_wrong)
    return math.log((1 - error) / error) / 2


@mistake("You used logarithms to base 10.", credit=2 / 3)
def say_in_base_ten(rows, first_wrong, wrong_again, newly_wrong):
    return say_of_second_stump(rows, first_wrong, wrong_again, newly_wrong) / math.log(10)


def draw_two_stumps(rng):
    first_wrong = int(rng.integers(10, 21))
    return {
        "rows": int(rng.choice([100, 120, 150])),
        "first_wrong": first_wrong,
        "wrong_again": int(rng.integers(first_wrong // 2 - 1, first_wrong // 2 + 2)),
        "newly_wrong": first_wrong + int(rng.integers(0, 6)),
    }


q2 = Number(
    say_of_second_stump,
    points=3,
    tolerance=0.004,
    mistakes=[stump_without_reweighting, half_of_the_reweighting, say_in_base_ten],
    draw=draw_two_stumps,
)

# %% [markdown] tags=["model-answer"]
# After the first round, a wrong row's weight is multiplied by $e^a$ and a right row's by $e^{-a}$.
# So a wrong row gains on a right one by the factor
# $e^{2a} = (1 - \varepsilon)/\varepsilon = {{ rows - first_wrong }}/{{ first_wrong }}$, which
# leaves the wrong rows with exactly half of the weight. Each of them has $1/{{ 2 * first_wrong }}$,
# and each of the {{ rows - first_wrong }} others has $1/{{ 2 * (rows - first_wrong) }}$.
#
# The second stump's weighted error is therefore
#
# $$\varepsilon = \frac{ {{ wrong_again }} }{ {{ 2 * first_wrong }} } +
# \frac{ {{ newly_wrong }} }{ {{ 2 * (rows - first_wrong) }} }
# = {{ wrong_again / first_wrong / 2 + newly_wrong / (rows - first_wrong) / 2:.4f }},$$
#
# and its say is $\frac12 \log\frac{1 - \varepsilon}{\varepsilon} = {{ answer:.3f }}$.

# %% [markdown]
# ## q3. The smallest network
#
# A network has one input and one hidden unit. It computes
#
# $$h = \tanh(Wx + c), \qquad p = \sigma(vh + b), \qquad \sigma(f) = \frac{1}{1 + e^{-f} }.$$
#
# Its parameters are `W`, `c`, `v` and `b`. A training row has the input `x` and the label $y = 1$,
# so its log loss is $L = -\log p$, with the natural logarithm. There is no penalty.
#
# What is $\partial L/\partial W$ for this row, with its sign? You may use $\tanh' = 1 - \tanh^2$.


# %% tags=["grader"]
def hidden_weight_gradient(x, W, c, v, b):
    import math

    h = math.tanh(W * x + c)
    p = 1 / (1 + math.exp(-(v * h + b)))
    return (p - 1) * v * (1 - h**2) * x


def tiny_network_pass(x, W, c, v, b):
    h = math.tanh(W * x + c)
    return {"h": h, "f": v * h + b, "p": 1 / (1 + math.exp(-(v * h + b))), "slope": 1 - h**2}


@mistake("You left out the slope of tanh, which the error passes through.", credit=1 / 3)
def without_the_tanh_slope(x, W, c, v, b):
    return (tiny_network_pass(x, W, c, v, b)["p"] - 1) * v * x


@mistake("That is the derivative for c. The last factor for W is the input.", credit=2 / 3)
def without_the_input(x, W, c, v, b):
    return hidden_weight_gradient(x, W, c, v, b) / x


@mistake("The sign is wrong: the loss has the slope p − y in the output score.", credit=2 / 3)
def gradient_upside_down(x, W, c, v, b):
    return -hidden_weight_gradient(x, W, c, v, b)


q3 = Number(
    hidden_weight_gradient,
    points=3,
    tolerance=0.01,
    mistakes=[without_the_tanh_slope, without_the_input, gradient_upside_down],
    draw=lambda rng: {
        "x": int(rng.integers(2, 4)),
        "W": int(rng.integers(1, 4)) / 10,
        "c": int(rng.integers(1, 4)) / 10,
        "v": float(rng.choice([-2, -1.5, -0.5, 0.5, 1.5, 2])),
        "b": int(rng.integers(1, 6)) / 10,
    },
)

# %% [markdown] tags=["model-answer"]
# **Forwards.** The unit gets $z = {{ W }} \times {{ x }} + {{ c }} = {{ W * x + c:.1f }}$, so
# $h = \tanh z = {{ tiny_network_pass(x, W, c, v, b)["h"]:.4f }}$. The output score is
# $f = vh + b = {{ tiny_network_pass(x, W, c, v, b)["f"]:.4f }}$, and
# $p = \sigma(f) = {{ tiny_network_pass(x, W, c, v, b)["p"]:.4f }}$.
#
# **Backwards.** $W$ acts on the loss through $z$, $h$ and $f$. The chain rule multiplies four
# slopes: $\partial L/\partial f = p - y$, $\partial f/\partial h = v$,
# $\partial h/\partial z = 1 - h^2$ and $\partial z/\partial W = x$. So
#
# $$\frac{\partial L}{\partial W} = ({{ tiny_network_pass(x, W, c, v, b)["p"] - 1:.4f }}) \times
# ({{ v:g }}) \times {{ tiny_network_pass(x, W, c, v, b)["slope"]:.4f }} \times {{ x }}
# = {{ answer:.3f }}.$$
#
# A step of gradient descent would {{ "raise" if answer < 0 else "lower" }} $W$, which raises $p$.

# %% [markdown]
# ## q4. A column entered twice
#
# Gaussian naive Bayes is trained on one feature, with two classes of equal size. It gives a certain
# test row the probability 0.75 of being positive. By accident the feature is then copied into a
# second column, in the training and the test rows alike, and the model is trained again. What
# probability does that row get now?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "About 0.75",
            "The copy adds no information, but naive Bayes takes it as independent evidence.",
        ),
        wrong(
            "About 0.56",
            "That squares one class's probability. Square the other's too, and rescale.",
        ),
        wrong(
            "About 0.86",
            "That doubles the odds. It is the log odds that double, so the odds are squared.",
        ),
        right(
            "About 0.90",
            "Each column multiplies the odds by 3, which makes them 9 to 1.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# The prior odds are 1, and the posterior odds were $0.75/0.25 = 3$. So at this row the positive
# class's density is 3 times the negative class's. The copy has the same means and variances, and
# naive Bayes multiplies in its ratio as if it were independent. The odds become $3 \times 3 = 9$,
# and the probability $9/10 = 0.90$. This is why correlated features make it overconfident.

# %% [markdown]
# ## q5. A league of two
#
# A report compares two learners by their test accuracy on two problems.
#
# | Problem | Always guessing the commoner class | Learner A | Learner B |
# |---|---|---|---|
# | 1 | 0.95 | 0.99 | 0.95 |
# | 2 | 0.50 | 0.80 | 0.90 |
#
# A was run once, with its default setting. B's figures are the highest test accuracies among 200
# settings. The report concludes: "B averages 0.925 and A only 0.895, so B is the learner to use on
# any new problem."
#
# 1. Put each problem on a scale on which the guess scores 0 and the best accuracy in its row scores
#    1. Find each learner's mean score, and explain why the plain average tells another story.
# 2. What is wrong with the way in which B's figures were obtained, and what should have been done?
# 3. Suppose that this is mended and that B then has the higher mean score. Why would the conclusion
#    still go too far?

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Finds the mean scores 0.875 for A and 0.5 for B": 1,
        "Says that the plain average is ruled by problem 2, where accuracy has a wider range": 1,
        "Says that choosing on the test rows flatters B, and chooses on validation rows instead": 1,
        "Says that a mean over two problems (or one metric) need not hold for a new problem": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. The score is (value − baseline)/(best − baseline). On problem 1, A scores 1 and B scores 0. On
#    problem 2, A scores $0.30/0.40 = 0.75$ and B scores 1. The means are 0.875 for A and 0.5 for B.
#    The plain average treats a point of accuracy alike everywhere, so it is ruled by problem 2,
#    whose range is ten times as wide. It hides that B does no better than a guess on problem 1.
# 2. The best of 200 test results is partly the luckiest, so B's figures are optimistic, while A had
#    no tuning at all. Give both a comparable search, choose each one's setting on validation rows,
#    and score only that setting on the test rows.
# 3. Two problems and one metric are a tiny sample, and an average hides reversals: in this very
#    table each learner wins once. A league table says what to try first. On a new problem, its own
#    validation rows should decide.
