# %% [markdown]
# # Exam questions: linear regression

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. A torn printout
#
# A line $\hat y = wx + b$ was fitted to four points by least squares, with no penalty. Their values
# of the feature are listed in `x`. A residual is $y - \hat y$. The list `residuals` gives those of
# the **first two** points; the rest of the printout is lost.
#
# What is the line's RMSE on the four points? Divide the sum of squared errors by $n = 4$.


# %% tags=["grader"]
def rmse_from_two_residuals(x, residuals):
    first, second = residuals
    # The residuals sum to zero, and so do their products with x - x[2].
    fourth = (first * (x[2] - x[0]) + second * (x[2] - x[1])) / (x[3] - x[2])
    third = -first - second - fourth
    return ((first**2 + second**2 + third**2 + fourth**2) / 4) ** 0.5


@mistake(
    "That is the RMSE of the first two points. The other two residuals follow from the "
    "fit's two equations."
)
def rmse_of_known_residuals(x, residuals):
    return ((residuals[0] ** 2 + residuals[1] ** 2) / 2) ** 0.5


@mistake(
    "The residuals do sum to zero, but the last two need not be equal. Their products "
    "with x also sum to zero.",
    credit=1 / 3,
)
def lost_residuals_shared_equally(x, residuals):
    return ((residuals[0] ** 2 + residuals[1] ** 2 + sum(residuals) ** 2 / 2) / 4) ** 0.5


@mistake("That is the mean squared error. Take its square root.", credit=2 / 3)
def recovered_error_not_rooted(x, residuals):
    return rmse_from_two_residuals(x, residuals) ** 2


def fourth_residual(x, residuals):
    return (residuals[0] * (x[2] - x[0]) + residuals[1] * (x[2] - x[1])) / (x[3] - x[2])


def draw_torn_printout(rng):
    while True:
        x = [int(each) for each in rng.integers(1, [4, 4, 4, 3]).cumsum()]
        residuals = [int(rng.integers(1, 7)), -int(rng.integers(1, 9))]
        results = [
            f(x, residuals) for f in (rmse_of_known_residuals, lost_residuals_shared_equally)
        ]
        rmse = rmse_from_two_residuals(x, residuals)
        if 1.5 < rmse < 9.5 and min(abs(rmse - other) for other in results) > 0.1:
            return {"x": x, "residuals": residuals}


q1 = Number(
    rmse_from_two_residuals,
    points=3,
    tolerance=0.02,
    draw=draw_torn_printout,
    mistakes=[rmse_of_known_residuals, lost_residuals_shared_equally, recovered_error_not_rooted],
)

# %% [markdown] tags=["model-answer"]
# At the least-squares fit the derivatives of the SSE for $b$ and for $w$ are zero. So the residuals
# $e_i$ satisfy $\sum_i e_i = 0$ and $\sum_i x_i e_i = 0$. Move the two known terms to the right of
# each:
#
# $$e_3 + e_4 = {{ -sum(residuals) }}, \qquad {{ x[2] }}\,e_3 + {{ x[3] }}\,e_4 =
# {{ -x[0] * residuals[0] - x[1] * residuals[1] }}.$$
#
# Subtracting {{ x[2] }} times the first equation from the second gives
# $e_4 = {{ fourth_residual(x, residuals):g }}$, and then $e_3 =
# {{ -sum(residuals) - fourth_residual(x, residuals):g }}$.
#
# The squares of the four residuals add up to {{ 4 * answer**2:g }}, so the RMSE is $\sqrt{
# {{ 4 * answer**2:g }} / 4} = {{ answer:.3f }}$.

# %% [markdown]
# ## q2. A stronger penalty
#
# A line $\hat y = wx + b$ is fitted to one feature by minimising $\text{SSE} + \alpha w^2$. The
# intercept is not penalised. With $\alpha = 0$ the slope is `plain_slope`. With $\alpha$ equal to
# `alpha` it is `ridge_slope`.
#
# What is the slope, on the same data, with $\alpha$ equal to `new_alpha`?


# %% tags=["grader"]
def ridge_slope_at_another_penalty(plain_slope, alpha, ridge_slope, new_alpha):
    spread = alpha * ridge_slope / (plain_slope - ridge_slope)
    return plain_slope * spread / (spread + new_alpha)


@mistake(
    "The slope is not inversely proportional to α. The penalty is added to the spread of "
    "x in the denominator."
)
def slope_inverse_to_penalty(plain_slope, alpha, ridge_slope, new_alpha):
    return ridge_slope * alpha / new_alpha


@mistake(
    "The slope does not fall in a straight line as α grows. The penalty enters its denominator."
)
def slope_linear_in_penalty(plain_slope, alpha, ridge_slope, new_alpha):
    return plain_slope - (plain_slope - ridge_slope) * new_alpha / alpha


@mistake(
    "You shrank the slope that was already shrunk. The new factor applies to the "
    "least-squares slope.",
    credit=2 / 3,
)
def slope_shrunk_twice(plain_slope, alpha, ridge_slope, new_alpha):
    spread = alpha * ridge_slope / (plain_slope - ridge_slope)
    return ridge_slope * spread / (spread + new_alpha)


def draw_two_ridge_fits(rng):
    plain, alpha = int(rng.integers(30, 80)), 5 * int(rng.integers(1, 7))
    return {
        "plain_slope": plain / 10,
        "alpha": alpha,
        "ridge_slope": (plain - int(rng.integers(5, plain // 4))) / 10,
        "new_alpha": alpha * int(rng.integers(3, 7)),
    }


q2 = Number(
    ridge_slope_at_another_penalty,
    points=3,
    tolerance=0.02,
    draw=draw_two_ridge_fits,
    mistakes=[slope_inverse_to_penalty, slope_linear_in_penalty, slope_shrunk_twice],
    skip=[22, 37, 38, 81, 86, 95],
)

# %% [markdown] tags=["model-answer"]
# Write $S = \sum_i (x_i - \bar x)^2$. Ridge adds $\alpha$ to the denominator of the least-squares
# slope, so
#
# $$w(\alpha) = \frac{\sum_i (x_i - \bar x)(y_i - \bar y)}{S + \alpha} = w(0)\,\frac{S}{S +
# \alpha}.$$
#
# The second fit reveals $S$. From ${{ ridge_slope }}\,(S + {{ alpha }}) = {{ plain_slope }}\,S$,
#
# $$S = \frac{ {{ ridge_slope }} \times {{ alpha }} }{ {{ plain_slope }} - {{ ridge_slope }} } =
# {{ alpha * ridge_slope / (plain_slope - ridge_slope):.2f }}.$$
#
# The new slope is ${{ plain_slope }} \times S / (S + {{ new_alpha }}) = {{ answer:.3f }}$.

# %% [markdown]
# ## q3. The price of a used van
#
# In a training set, the age of a van has the mean `mean_age` and the standard deviation `sd_age`
# (dividing by $n$), in years. The mean price is `mean_price`, in hundreds of dollars. The
# least-squares line of price on age has the slope `slope`, in hundreds of dollars a year.
#
# The age is now standardised to a z-score $u$, and the price is left as it is. The lasso fits
# $\hat y = wu + b$ by minimising
#
# $$\frac{\text{SSE}}{2n} + \alpha |w|,$$
#
# with $\alpha$ equal to `alpha`. What price, in hundreds of dollars, does it predict for a van that
# is `age` years old?


# %% tags=["grader"]
def lasso_price_of_van(mean_age, sd_age, mean_price, slope, alpha, age):
    plain = slope * sd_age
    w = max(plain - alpha, 0) + min(plain + alpha, 0)
    return mean_price + w * (age - mean_age) / sd_age


@mistake(
    "You shrank the slope per year. The penalty acts on the weight of the z-score.", credit=1 / 3
)
def lasso_on_raw_slope(mean_age, sd_age, mean_price, slope, alpha, age):
    return mean_price + min(slope + alpha, 0) * (age - mean_age)


@mistake(
    "You moved the weight away from zero. The lasso adds α to a negative weight.", credit=2 / 3
)
def lasso_pushed_outward(mean_age, sd_age, mean_price, slope, alpha, age):
    return mean_price + (slope * sd_age - alpha) * (age - mean_age) / sd_age


@mistake("That is the least-squares prediction, with no penalty.")
def van_price_unpenalised(mean_age, sd_age, mean_price, slope, alpha, age):
    return mean_price + slope * (age - mean_age)


def draw_vans(rng):
    mean_age = int(rng.integers(6, 9))
    return {
        "mean_age": mean_age,
        "sd_age": float(rng.choice([2, 2.5, 4])),
        "mean_price": 10 * int(rng.integers(12, 20)),
        "slope": -int(rng.integers(9, 17)),
        "alpha": int(rng.integers(3, 9)),
        "age": mean_age + int(rng.choice([-5, -3, 3, 5])),
    }


q3 = Number(
    lasso_price_of_van,
    points=3,
    tolerance=0.5,
    draw=draw_vans,
    mistakes=[lasso_on_raw_slope, lasso_pushed_outward, van_price_unpenalised],
)

# %% [markdown] tags=["model-answer"]
# One unit of $u$ is {{ sd_age:g }} years, so the least-squares weight of $u$ is $z = {{ slope }}
# \times {{ sd_age:g }} = {{ slope * sd_age:g }}$.
#
# For a standardised feature the objective is $\frac12 (w - z)^2 + \alpha |w|$, up to a constant.
# Its minimum moves $z$ towards zero by $\alpha$, and stops at zero. Here $|z|$ exceeds $\alpha$, so
# $w = {{ slope * sd_age:g }} + {{ alpha }} = {{ slope * sd_age + alpha:g }}$.
#
# The intercept is not penalised and $u$ has mean 0, so $b$ is the mean price. The van has $u =
# ({{ age }} - {{ mean_age }}) / {{ sd_age:g }} = {{ (age - mean_age) / sd_age:g }}$, and
#
# $$\hat y = {{ mean_price }} + ({{ slope * sd_age + alpha:g }}) \times
# ({{ (age - mean_age) / sd_age:g }}) = {{ answer:g }}.$$

# %% [markdown]
# ## q4. A second thermometer
#
# A least-squares model, trained on 5,000 days, predicts a building's use of power from one outdoor
# thermometer. A second thermometer beside the first is added as a feature. The two readings have a
# correlation of 0.999, and their small differences are noise. What should you expect on new days
# like the old ones?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        right(
            "Each weight is far less certain, and the predictions are about as good",
            "The data fix the sum of the two weights well, and the predictions depend on little "
            "else.",
        ),
        wrong(
            "Each weight is far less certain, and the predictions are therefore far worse",
            "The errors of the two weights cancel, as long as the readings go on agreeing.",
        ),
        wrong(
            "Each weight is close to half of the old one, and is known as precisely as before",
            "A ridge penalty would favour equal weights. Least squares has no such preference.",
        ),
        wrong(
            "The second weight is exactly zero, and the first one is just as it was",
            "The lasso can give exact zeros. Least squares uses the second reading to fit a "
            "little noise.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# Each reading predicts the other with $R^2 = 0.999^2 \approx 0.998$, so the variance of each weight
# is multiplied by about $1/(1 - 0.998) = 500$. Raising one weight and lowering the other by as much
# hardly changes any prediction, so the data cannot choose between such models.
#
# For the same reason it hardly matters which of them is chosen. **The weights are far less certain,
# and the predictions are about as good.**

# %% [markdown]
# ## q5. Three readings of one model
#
# A least-squares model of the price of a flat, in thousands of dollars, is
#
# $$\hat y = 40 + 3 \cdot \text{area} - 12 \cdot \text{bedrooms}.$$
#
# Area is in square metres. In the data, area has a standard deviation of 25 and bedrooms of 1.
# Flats with three bedrooms are on average 20 square metres larger than flats with two. An agent
# draws three conclusions:
#
# 1. "The model prices three-bedroom flats below two-bedroom flats, on average."
# 2. "Bedrooms matter four times as much as area, since 12 is four times 3."
# 3. "An owner who knocks two bedrooms into one will raise the flat's price by 12,000 dollars."
#
# Refute the first two with a calculation each, and say why the third does not follow. Then state
# what the weight of −12 does mean.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Finds that three-bedroom flats are predicted 3 × 20 − 12 = 48 thousand dollars "
        "higher on average": 1,
        "Compares the weights per standard deviation: 75 for area against 12 for bedrooms": 1,
        "Says that a weight is not a cause: flats that differ in bedrooms may differ in "
        "things that the model omits": 1,
        "States that −12 is the change in the prediction for one more bedroom at the same area": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. The two kinds of flat differ in area too. On average the predictions differ by
#    $3 \times 20 - 12 = 48$, so three-bedroom flats are priced 48,000 dollars *higher*.
# 2. A weight depends on its feature's units. One standard deviation of area moves the prediction by
#    $3 \times 25 = 75$, and one of bedrooms by $12 \times 1 = 12$. On that common scale area has
#    about six times the weight.
# 3. The model compares different flats; nobody changed one. Flats with few, large rooms may be
#    newer or in better streets, which removing a wall does not alter. A weight is not a cause.
#
# The weight says that, of two flats **with the same area**, the one with one more bedroom is
# *predicted* to cost 12,000 dollars less.
