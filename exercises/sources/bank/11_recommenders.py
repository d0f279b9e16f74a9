# %% [markdown]
# # Exam questions: recommenders

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. Two more ratings
#
# An additive model predicts $\mu + b_i + c_j$ for user $i$ and film $j$, where $\mu$ is `mean`.
# With $\mu$ and the users' biases held fixed, a film's bias $c_j$ minimises the sum of its ratings'
# squared errors plus $\alpha c_j^2$, where $\alpha$ is `alpha`.
#
# One film has `count` ratings, and its bias is `bias`. Two more users now give it the `ratings`
# below. Their own biases are `user_biases`, in the same order. What is the film's new bias, if
# $\mu$ and all the users' biases stay as they are?


# %% tags=["grader"]
def updated_film_bias(mean, alpha, count, bias, ratings, user_biases):
    old = bias * (count + alpha)
    new = sum(ratings) - 2 * mean - sum(user_biases)
    return (old + new) / (count + 2 + alpha)


@mistake("The old bias was already shrunk: its sum was divided by count + alpha.", credit=1 / 3)
def old_bias_as_plain_mean(mean, alpha, count, bias, ratings, user_biases):
    return (bias * count + sum(ratings) - 2 * mean - sum(user_biases)) / (count + 2 + alpha)


@mistake("You left the two users' own biases in their ratings.", credit=2 / 3)
def raters_taken_as_average(mean, alpha, count, bias, ratings, user_biases):
    return (bias * (count + alpha) + sum(ratings) - 2 * mean) / (count + 2 + alpha)


q1 = Number(
    updated_film_bias,
    points=3,
    tolerance=0.002,
    mistakes=[old_bias_as_plain_mean, raters_taken_as_average],
    draw=lambda rng: {
        "mean": int(rng.integers(33, 38)) / 10,
        "alpha": int(rng.integers(3, 9)),
        "count": int(rng.integers(4, 13)),
        "bias": int(rng.integers(4, 9)) / 10,
        "ratings": rng.integers(1, 4, 2).tolist(),
        "user_biases": (-rng.integers(1, 8, 2) / 10).tolist(),
    },
)

# %% [markdown] tags=["model-answer"]
# Setting the derivative to zero gives $c_j = S/(n_j + \alpha)$, where $S$ is the sum of
# $x_{ij} - \mu - b_i$ over the film's $n_j$ ratings. So the old ratings have
#
# $$S = {{ bias }} \times ({{ count }} + {{ alpha }}) = {{ bias * (count + alpha):.1f }}.$$
#
# The two new ones add
#
# $$({{ ratings[0] }} - {{ mean }} + {{ -user_biases[0] }}) +
# ({{ ratings[1] }} - {{ mean }} + {{ -user_biases[1] }})
# = {{ round(sum(ratings) - 2 * mean - sum(user_biases), 1) + 0:.1f }}.$$
#
# Both users rate low in general, so a part of each low rating is theirs and not the film's. With
# {{ count + 2 }} ratings, the new bias is
#
# $$c_j = \frac{ {{ round(answer * (count + 2 + alpha), 1) + 0:.1f }} }
# { {{ count + 2 }} + {{ alpha }} } = {{ round(answer, 4) + 0:.4f }}.$$

# %% [markdown]
# ## q2. One sweep
#
# A model with one factor and no biases predicts $u_i v_j$ for user $i$ and film $j$. It minimises
# the sum of squared errors on the known ratings plus $\alpha(\sum_i u_i^2 + \sum_j v_j^2)$, where
# $\alpha$ is `alpha`. There are two users and two films. User A gave the two films `ratings_a`.
# User B gave the first film `rating_b`, and has not rated the second.
#
# The films' factors start at `start`. Do one sweep of alternating least squares: first solve for
# both users, and then for the films. What is the **first** film's new factor?


# %% tags=["grader"]
def film_factor_after_sweep(ratings_a, rating_b, start, alpha):
    (x1, x2), (v1, v2) = ratings_a, start
    a = (x1 * v1 + x2 * v2) / (v1**2 + v2**2 + alpha)
    b = rating_b * v1 / (v1**2 + alpha)
    return (x1 * a + rating_b * b) / (a**2 + b**2 + alpha)


@mistake("You counted B's missing rating as a 0. Sums run over known ratings only.", credit=1 / 3)
def hole_as_zero_rating(ratings_a, rating_b, start, alpha):
    (x1, x2), (v1, v2) = ratings_a, start
    a = (x1 * v1 + x2 * v2) / (v1**2 + v2**2 + alpha)
    b = rating_b * v1 / (v1**2 + v2**2 + alpha)
    return (x1 * a + rating_b * b) / (a**2 + b**2 + alpha)


@mistake("You left out the penalty. It adds alpha to every denominator.", credit=1 / 3)
def sweep_without_penalty(ratings_a, rating_b, start, alpha):
    return film_factor_after_sweep(ratings_a, rating_b, start, 0)


def sweep_user_factors(ratings_a, rating_b, start, alpha):
    (x1, x2), (v1, v2) = ratings_a, start
    return (x1 * v1 + x2 * v2) / (v1**2 + v2**2 + alpha), rating_b * v1 / (v1**2 + alpha)


q2 = Number(
    film_factor_after_sweep,
    points=3,
    tolerance=0.015,
    mistakes=[hole_as_zero_rating, sweep_without_penalty],
    draw=lambda rng: {
        "ratings_a": rng.integers(1, 6, 2).tolist(),
        "rating_b": int(rng.integers(2, 6)),
        "start": [int(rng.integers(1, 3)), int(rng.integers(2, 4))],
        "alpha": int(rng.integers(1, 4)),
    },
    skip=[0, 5, 6, 19, 21, 27, 30, 31, 34, 35, 53, 56, 58, 59, 65, 75, 76, 79, 102],
)

# %% [markdown] tags=["model-answer"]
# With the films frozen, each user is a ridge regression with one weight:
# $u_i = \sum_j x_{ij} v_j / (\sum_j v_j^2 + \alpha)$. Both sums run over the films that this user
# rated, so the second film does not enter B's.
#
# $$u_A = \frac{ {{ ratings_a[0] }} \times {{ start[0] }} + {{ ratings_a[1] }} \times
# {{ start[1] }} }{ {{ start[0] }}^2 + {{ start[1] }}^2 + {{ alpha }} }
# = {{ sweep_user_factors(ratings_a, rating_b, start, alpha)[0]:.4f }}, \qquad
# u_B = \frac{ {{ rating_b }} \times {{ start[0] }} }{ {{ start[0] }}^2 + {{ alpha }} }
# = {{ sweep_user_factors(ratings_a, rating_b, start, alpha)[1]:.4f }}.$$
#
# Now freeze the users at these values. Both rated the first film, so
#
# $$v_1 = \frac{ {{ ratings_a[0] }}\,u_A + {{ rating_b }}\,u_B }{ u_A^2 + u_B^2 + {{ alpha }} }
# = {{ answer:.3f }}.$$

# %% [markdown]
# ## q3. The silent customers
#
# Every customer of a service would give a certain film 1, 3 or 5 stars, and `shares` gives the
# proportions of the three kinds, in that order. Their probabilities of actually rating it are
# `chances`. A model predicts one number for everyone: the one with the least squared error on the
# ratings that were given. There are so many customers that sampling noise can be ignored.
#
# What is the root mean squared error of that prediction, in stars, over **all** the customers,
# whether or not they rated the film?


# %% tags=["grader"]
def rmse_over_all_customers(shares, chances):
    seen = [share * chance for share, chance in zip(shares, chances)]
    guess = (seen[0] + 3 * seen[1] + 5 * seen[2]) / sum(seen)
    return sum(share * (stars - guess) ** 2 for share, stars in zip(shares, (1, 3, 5))) ** 0.5


def shares_among_raters(shares, chances):
    seen = [share * chance for share, chance in zip(shares, chances)]
    return [each / sum(seen) for each in seen]


def mean_given_rating(shares, chances):
    return sum(p * stars for p, stars in zip(shares_among_raters(shares, chances), (1, 3, 5)))


@mistake("That is the error among those who rated, which a test set would show.", credit=1 / 3)
def rmse_among_raters(shares, chances):
    return rmse_over_all_customers(shares_among_raters(shares, chances), [1, 1, 1])


@mistake("You predicted the mean of all opinions. The model sees only the ratings that were given.")
def guess_from_all_opinions(shares, chances):
    return rmse_over_all_customers(shares, [1, 1, 1])


@mistake("That is the mean squared error. Take its root.", credit=2 / 3)
def mse_over_all_customers(shares, chances):
    return rmse_over_all_customers(shares, chances) ** 2


def draw_silent_customers(rng):
    low, high = 5 * int(rng.integers(4, 10)), 5 * int(rng.integers(3, 8))
    chances = [rng.integers(1, 4), rng.integers(4, 9), 5 * rng.integers(3, 7)]
    return {
        "shares": [low / 100, (100 - low - high) / 100, high / 100],
        "chances": [int(chance) / 100 for chance in chances],
    }


q3 = Number(
    rmse_over_all_customers,
    points=3,
    tolerance=0.01,
    mistakes=[rmse_among_raters, guess_from_all_opinions, mse_over_all_customers],
    draw=draw_silent_customers,
    skip=[86, 91],
)

# %% [markdown] tags=["model-answer"]
# Multiply each share by its chance. Of all the customers, the proportions who give 1, 3 and 5 stars
# are {{ shares[0] * chances[0]:.4f }}, {{ shares[1] * chances[1]:.4f }} and
# {{ shares[2] * chances[2]:.4f }}. Squared error is least at the mean of the given ratings:
#
# $$g = \frac{ 1 \times {{ shares[0] * chances[0]:.4f }} + 3 \times
# {{ shares[1] * chances[1]:.4f }} + 5 \times {{ shares[2] * chances[2]:.4f }} }
# { {{ sum(s * c for s, c in zip(shares, chances)):.4f }} }
# = {{ mean_given_rating(shares, chances):.3f }}.$$
#
# Over all the customers, the errors count by the original shares:
#
# $$\text{MSE} = {{ shares[0] }}\,(1 - g)^2 + {{ shares[1] }}\,(3 - g)^2 +
# {{ shares[2] }}\,(5 - g)^2 = {{ answer**2:.3f }}.$$
#
# The RMSE is its root, {{ answer:.3f }}. A test set of given ratings would show only
# {{ rmse_among_raters(shares, chances):.3f }}, because the ratings are missing not at random.

# %% [markdown]
# ## q4. A growing service
#
# A service fits a matrix factorization to its known ratings by alternating least squares. A year
# later it has three times the users, three times the films and three times the known ratings. The
# rank is the same. How does the arithmetic in one sweep compare with a year ago?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        right(
            "About 3 times as much",
            "The work is a fixed amount for each rating, each user and each film.",
        ),
        wrong(
            "About 9 times as much",
            "The full table has 9 times the cells, but a sweep never visits the empty ones.",
        ),
        wrong(
            "About 27 times as much",
            "Solving a system is cubic in its size, but that size is set by the rank.",
        ),
        wrong(
            "About the same amount",
            "Each small system keeps its size, but there are three times as many to build.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# A sweep solves one ridge regression for each user and each film. At rank $k$, building them costs
# about $k^2$ operations per known rating, and solving them about $k^3$ per user or film. All those
# counts have tripled and $k$ has not changed, so the work triples. The number of cells in the full
# table never enters.

# %% [markdown]
# ## q5. Half of the penalty
#
# A recommender predicts $u_i \cdot v_j$ for user $i$ and film $j$. Without a penalty it overfits
# badly. A colleague says: "Every prediction has a $u_i$ in it, so it is enough to keep those
# small", and proposes to minimise
#
# $$E = \sum_{(i,j) \in I} (x_{ij} - u_i \cdot v_j)^2 + \alpha \sum_i \|u_i\|^2,$$
#
# where $I$ is the set of known ratings and $\alpha > 0$.
#
# 1. Replace every $u_i$ by $u_i/t$ and every $v_j$ by $t\,v_j$, for some $t > 1$. What happens to
#    each of the two terms of $E$?
# 2. If $E$ is driven as low as it will go, does this penalty prevent overfitting? Explain.
# 3. Mend the objective, and say why the same replacement no longer defeats it.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Shows that the predictions, and so the squared errors, do not change": 1,
        "Shows that the penalty is divided by t squared": 1,
        "Concludes that a large t makes any fit's penalty vanish, so it overfits as before": 1,
        "Adds a penalty on the film vectors, and notes that it grows with t": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. Since $(u_i/t) \cdot (t\,v_j) = u_i \cdot v_j$, no prediction changes, and neither does the
#    first term. The second becomes $\alpha \sum_i \|u_i\|^2 / t^2$.
# 2. No. Take the overfitted model that has no penalty, and let $t$ grow. It keeps its predictions,
#    while its penalty falls towards 0. So $E$ comes as close as we like to the least unpenalised
#    error, whatever $\alpha$ is. The user vectors are small, but the film vectors make up for it.
# 3. Add $\alpha \sum_j \|v_j\|^2$. After the replacement the whole penalty is
#    $\alpha\,(\sum_i \|u_i\|^2 / t^2 + t^2 \sum_j \|v_j\|^2)$, which grows without limit when $t$
#    is very large or very small. Now large products have a price that rescaling cannot remove.
