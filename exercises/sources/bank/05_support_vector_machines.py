# %% [markdown]
# # Exam questions: support vector machines

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. Two candidate models
#
# A linear SVM minimises
#
# $$P = \tfrac12\|w\|^2 + C \sum_i \max\bigl(0,\ 1 - y_i f(x_i)\bigr), \qquad f(x) = w \cdot x +
# b,$$
#
# with labels $y = \pm 1$. There are five training examples. Model A gives the three positive ones
# the scores $f(x)$ listed in `positives`, and the two negative ones those in `negatives`. Its
# margin, the distance between the lines $f = -1$ and $f = +1$, has the width `width`.
#
# Model B is model A with $w$ and $b$ both halved. At what value of $C$ do the two models have the
# same $P$?


# %% tags=["grader"]
def tie_with_halved_model(positives, negatives, width):
    margins = positives + [-score for score in negatives]
    extra_loss = sum(max(0, 1 - m / 2) - max(0, 1 - m) for m in margins)
    return 3 / 8 * (2 / width) ** 2 / extra_loss


@mistake("Halving w divides its penalty by four, not by two.", credit=2 / 3)
def penalty_only_halved(positives, negatives, width):
    return tie_with_halved_model(positives, negatives, width) * 2 / 3


@mistake("The width is 2 over the length of w, not 1 over it.", credit=2 / 3)
def width_without_its_two(positives, negatives, width):
    return tie_with_halved_model(positives, negatives, width) / 4


@mistake("You left out the ½ in the penalty.", credit=2 / 3)
def penalty_without_its_half(positives, negatives, width):
    return tie_with_halved_model(positives, negatives, width) * 2


def hinges_at_scale(positives, negatives, scale):
    margins = positives + [-score for score in negatives]
    return [round(max(0.0, 1 - scale * m), 6) for m in margins]


def hinge_sum_written_out(positives, negatives, scale):
    losses = hinges_at_scale(positives, negatives, scale)
    return " + ".join(f"{loss:g}" for loss in losses) + f" = {sum(losses):g}"


def draw_five_scores(rng):
    margins = [int(each) / 10 for each in rng.integers([21, 10, -4, 11, 5], [31, 16, 0, 17, 10])]
    return {
        "positives": margins[:3],
        "negatives": [-m for m in margins[3:]],
        "width": float(rng.choice([1, 1.25, 1.6])),
    }


q1 = Number(
    tie_with_halved_model,
    points=3,
    tolerance=0.01,
    draw=draw_five_scores,
    mistakes=[penalty_only_halved, width_without_its_two, penalty_without_its_half],
)

# %% [markdown] tags=["model-answer"]
# **Penalties.** The width is $2/\|w\|$, so model A has
# $\|w\| = 2 / {{ width:g }} = {{ 2 / width:g }}$ and the penalty
# $\frac12\|w\|^2 = {{ 2 / width**2:.4f }}$. Model B has a quarter of that,
# {{ 0.5 / width**2:.4f }}.
#
# **Losses.** An example's margin $y f(x)$ is its score, with the sign reversed for a negative
# example. Model B halves every margin. The hinge losses, positives first, are
#
# - for A, ${{ hinge_sum_written_out(positives, negatives, 1) }}$;
# - for B, ${{ hinge_sum_written_out(positives, negatives, 0.5) }}$.
#
# **The tie.** B saves {{ 1.5 / width**2:.4f }} in penalty, and pays $C$ times
# {{ 1.5 / width**2 / answer:g }} more in loss. These balance at
#
# $$C = {{ 1.5 / width**2:.4f }} / {{ 1.5 / width**2 / answer:g }} = {{ answer:.3f }}.$$
#
# For a smaller $C$, model B with its wider margin is the better of the two.

# %% [markdown]
# ## q2. Three support vectors
#
# A linear SVM in the plane, with an intercept, has been trained with the setting `C`, so each dual
# variable satisfies $0 \le \alpha_i \le C$. It has exactly three support vectors. The points
# `first` and `second` have the label $+1$. The point `third` has the label $-1$, and its margin
# $y f(x)$ is below 1. The dual variable of `first` is `alpha`.
#
# What score $f(x) = w \cdot x + b$ does the SVM give to the point `new`?


# %% tags=["grader"]
def score_from_three_support_vectors(C, first, second, third, alpha, new):
    w = [alpha * p + (C - alpha) * q - C * r for p, q, r in zip(first, second, third)]
    b = 1 - w[0] * first[0] - w[1] * first[1]
    return w[0] * new[0] + w[1] * new[1] + b


def three_vector_w(C, first, second, third, alpha):
    return [
        round(alpha * p + (C - alpha) * q - C * r, 9) + 0.0 for p, q, r in zip(first, second, third)
    ]


def three_vector_dot(C, first, second, third, alpha, point):
    w = three_vector_w(C, first, second, third, alpha)
    return round(w[0] * point[0] + w[1] * point[1], 9) + 0.0


@mistake(
    "That is w · x alone. A support vector on the edge of the margin gives the intercept.",
    credit=1 / 3,
)
def dual_score_without_intercept(C, first, second, third, alpha, new):
    return three_vector_dot(C, first, second, third, alpha, new)


@mistake(
    "You took b from the third point, but its score is not −1. Use a point whose α is "
    "strictly between 0 and C.",
    credit=2 / 3,
)
def intercept_from_the_intruder(C, first, second, third, alpha, new):
    return three_vector_dot(C, first, second, third, alpha, [p - q for p, q in zip(new, third)]) - 1


def draw_three_support_vectors(rng):
    """Points built so that the dual variables are the SVM's exact solution."""
    while True:
        along = [(1, 1), (1, -1), (1, 2), (2, 1), (2, -1), (1, -2)][rng.integers(6)]
        ahead, behind = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1)][rng.integers(5)]
        side, unit = int(rng.choice([-1, 1])), int(rng.integers(1, 7))
        third = [int(each) for each in rng.integers(-2, 4, 2)]
        foot = [third[0] - side * along[1], third[1] + side * along[0]]
        given = {
            "C": unit * (ahead + behind) / 20,
            "first": [f + ahead * a for f, a in zip(foot, along)],
            "second": [f - behind * a for f, a in zip(foot, along)],
            "third": third,
            "alpha": unit * behind / 20,
            "new": [int(each) for each in rng.integers(-4, 7, 2)],
        }
        rise = given["C"] * (along[0] ** 2 + along[1] ** 2)  # from the third point's score to 1
        results = [
            f(**given)
            for f in (
                score_from_three_support_vectors,
                dual_score_without_intercept,
                intercept_from_the_intruder,
            )
        ]
        low, middle, high = sorted(results)
        if rise < 1.9 and min(middle - low, high - middle) > 0.08 and abs(results[0] - 1) > 0.01:
            return given


q2 = Number(
    score_from_three_support_vectors,
    points=3,
    tolerance=0.01,
    draw=draw_three_support_vectors,
    mistakes=[dual_score_without_intercept, intercept_from_the_intruder],
)

# %% [markdown] tags=["model-answer"]
# **The dual variables.** A margin below 1 means $\alpha_3 = C = {{ C }}$. The constraint
# $\sum_i \alpha_i y_i = 0$ then gives $\alpha_2 = {{ C }} - {{ alpha }} = {{ C - alpha:g }}$.
#
# **The weights.** From $w = \sum_i \alpha_i y_i x_i$,
#
# $$w = {{ alpha }}\,{{ tuple(first) }} + {{ C - alpha:g }}\,{{ tuple(second) }} -
# {{ C }}\,{{ tuple(third) }} = {{ tuple(three_vector_w(C, first, second, third, alpha)) }}.$$
#
# **The intercept.** The first point has $0 < \alpha_1 < C$, so it lies on the edge of the margin,
# with the score $+1$. There $w \cdot x =
# {{ three_vector_dot(C, first, second, third, alpha, first):g }}$, so $b =
# {{ 1 - three_vector_dot(C, first, second, third, alpha, first):g }}$. The second point gives the
# same $b$.
#
# At the new point $w \cdot x = {{ three_vector_dot(C, first, second, third, alpha, new):g }}$, and
# adding $b$ gives the score {{ round(answer, 9) + 0.0:g }}.

# %% [markdown]
# ## q3. The smallest kernel machine
#
# An SVM with an intercept is trained on two examples with a single feature: one at `positive` with
# the label $+1$, and one at `negative` with the label $-1$. Its kernel is
# $K(x, x') = \exp\bigl(-\gamma (x - x')^2\bigr)$, with $\gamma$ equal to `gamma`. The setting $C$
# is so large that both examples have a margin $y f(x)$ of exactly 1.
#
# What score $f(x)$ does the SVM give at $x$ equal to `new`?


# %% tags=["grader"]
def two_point_rbf_score(positive, negative, gamma, new):
    from math import exp

    alpha = 1 / (1 - exp(-gamma * (positive - negative) ** 2))
    return alpha * (exp(-gamma * (new - positive) ** 2) - exp(-gamma * (new - negative) ** 2))


def bump_height(gamma, x, centre):
    from math import exp

    return exp(-gamma * (x - centre) ** 2)


@mistake(
    "You took α to be 1. Each example's bump also reaches the other, so α must be larger "
    "for a margin of 1.",
    credit=1 / 3,
)
def bumps_of_height_one(positive, negative, gamma, new):
    return bump_height(gamma, new, positive) - bump_height(gamma, new, negative)


@mistake(
    "The sign is reversed. The positive example's bump is added, and the negative one's "
    "is subtracted.",
    credit=2 / 3,
)
def bumps_upside_down(positive, negative, gamma, new):
    return -two_point_rbf_score(positive, negative, gamma, new)


@mistake("You did not square the distances in the kernel.", credit=1 / 3)
def bumps_of_plain_distance(positive, negative, gamma, new):
    from math import exp

    difference = exp(-gamma * abs(new - positive)) - exp(-gamma * abs(new - negative))
    return difference / (1 - exp(-gamma * abs(positive - negative)))


def draw_two_bumps(rng):
    while True:
        positive, side = int(rng.integers(3, 9)), int(rng.choice([-1, 1]))
        apart = int(rng.integers(2, 4))
        given = {
            "positive": positive,
            "negative": positive + side * apart,
            "gamma": int(rng.integers(2, 9)) / 20,
            "new": positive + side * int(rng.integers(-6, 2 * apart + 7)) / 2,
        }
        score = two_point_rbf_score(**given)
        others = [0, 1, -1, bumps_of_height_one(**given), bumps_of_plain_distance(**given)]
        if min(abs(score - other) for other in others) > 0.04 and abs(others[3] - others[4]) > 0.04:
            return given


q3 = Number(
    two_point_rbf_score,
    points=3,
    tolerance=0.01,
    draw=draw_two_bumps,
    mistakes=[bumps_of_height_one, bumps_upside_down, bumps_of_plain_distance],
)

# %% [markdown] tags=["model-answer"]
# The constraint $\sum_i \alpha_i y_i = 0$ gives both examples the same $\alpha$. So
#
# $$f(x) = \alpha\,\bigl(K({{ positive }}, x) - K({{ negative }}, x)\bigr) + b.$$
#
# The kernel between the two examples is $k = \exp(-{{ gamma }} \times
# {{ (positive - negative) ** 2 }}) = {{ bump_height(gamma, positive, negative):.4f }}$, and that of
# a point with itself is 1. Their scores are $\alpha(1 - k) + b = 1$ and $\alpha(k - 1) + b = -1$.
# Adding these gives $b = 0$, and then $\alpha = 1/(1 - k) =
# {{ 1 / (1 - bump_height(gamma, positive, negative)):.4f }}$.
#
# The new point's squared distances are {{ (new - positive) ** 2:g }} from the positive example and
# {{ (new - negative) ** 2:g }} from the negative one. Put them into the kernel:
#
# $$f({{ new:g }}) = {{ 1 / (1 - bump_height(gamma, positive, negative)):.4f }} \times
# ({{ bump_height(gamma, new, positive):.4f }} - {{ bump_height(gamma, new, negative):.4f }}) =
# {{ answer:.3f }}.$$

# %% [markdown]
# ## q4. A file that was loaded twice
#
# A linear SVM minimises $\frac12\|w\|^2 + C \sum_i \text{hinge}_i$, and was trained with $C = 4$ on
# classes that overlap. By accident, it is now retrained on a table in which every one of those rows
# appears twice. Which setting is sure to give the same $w$ as before?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "$C = 1$",
            "The sum of the losses is doubled, not multiplied by four. Only w is squared.",
        ),
        right(
            "$C = 2$", "The sum of the losses doubles, so halving C restores the same objective."
        ),
        wrong(
            "$C = 4$",
            "The copies bring no new information, but they double the loss while the penalty "
            "stays the same.",
        ),
        wrong(
            "$C = 8$",
            "C multiplies the loss, not the penalty, so raising it adds to the effect of the "
            "copies.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# For any $w$ and $b$, each hinge loss is now counted twice, and the penalty once. The new objective
# is $\frac12\|w\|^2 + 2C \sum_i \text{hinge}_i$, with the sum over the original rows. It is the old
# objective when $2C = 4$, so **$C = 2$**.
#
# At a fixed $C$, more rows mean a relatively weaker penalty.

# %% [markdown]
# ## q5. A safer classifier for nothing
#
# A linear SVM, with the score $f(x) = w \cdot x + b$ and labels $y = \pm 1$, separates its training
# examples. It has $\|w\| = 2$, and its smallest margin $y f(x)$ is exactly 1. An engineer
# multiplies $w$ and $b$ by 5, and writes:
#
# "Every example now has a margin of at least 5. So the examples are five times as far from the
# boundary, and the classifier will make fewer errors on noisy new data."
#
# 1. What happens to the predicted labels of new examples?
# 2. Derive the distance from the boundary of a point whose score is $f(x)$. Find that of the
#    nearest training example, before and after the change.
# 3. The SVM's objective is $\frac12\|w\|^2 + C \sum_i \max(0,\ 1 - y_i f(x_i))$. Find its value
#    before and after.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Says that no prediction changes, because every score keeps its sign": 1,
        "Derives the distance |f(x)| / ‖w‖, for instance from a step t along w changing the "
        "score by t‖w‖": 1,
        "Finds that the nearest example is at a distance of 0.5 both before and after": 1,
        "Finds that the objective rises from 2 to 50, with no hinge loss in either case": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. Nothing. Every score is multiplied by 5 and keeps its sign. The boundary $f(x) = 0$ is the
#    same, and so are the errors on any data.
# 2. The shortest way to the boundary is along the unit vector $w/\|w\|$. A step of length $t$ that
#    way changes the score by $w \cdot t\,w/\|w\| = t\,\|w\|$. To bring the score to 0 takes
#    $t = |f(x)|/\|w\|$. For the nearest example that is $1/2$ before, and $5/10 = 1/2$ after.
# 3. All margins are at least 1 in both models, so neither has any hinge loss. The objective rises
#    from $\frac12 \cdot 2^2 = 2$ to $\frac12 \cdot 10^2 = 50$. The penalty is there so that merely
#    stretching the scores does not count as progress.
