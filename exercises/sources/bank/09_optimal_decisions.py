# %% [markdown]
# # Exam questions: optimal decisions

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. Sell it or strip it?
#
# A workshop has already paid `paid` dollars for a used laptop, which may have a hidden fault. It
# can strip the laptop for parts, which bring `parts` dollars whether or not it is faulty. Or it can
# sell the laptop for `price` dollars. A sound laptop stays sold. A faulty one always comes back:
# the workshop refunds the price, pays `handling` dollars for carriage and compensation, and then
# strips it for the same parts.
#
# Above what probability of a fault is stripping the better decision, by expected benefit? Give a
# number between 0 and 1.


# %% tags=["grader"]
def threshold_for_stripping(paid, parts, price, handling):
    return (price - parts) / (price - parts + handling)


@mistake(
    "You counted the refund as a loss, but not the sale that came before it. The two cancel.",
    credit=1 / 3,
)
def refund_without_the_sale(paid, parts, price, handling):
    return (price - parts) / (price - parts + handling + price)


@mistake("A laptop that comes back still yields its parts.", credit=2 / 3)
def returned_laptop_yields_nothing(paid, parts, price, handling):
    return (price - parts) / (price + handling)


@mistake(
    "You charged the purchase to selling only. It is spent whatever is decided, so keep "
    "one baseline.",
    credit=1 / 3,
)
def purchase_charged_to_one_row(paid, parts, price, handling):
    return (price - paid - parts) / (price - parts + handling)


def draw_used_laptop(rng):
    return {
        "paid": 5 * int(rng.integers(12, 20)),
        "parts": 5 * int(rng.integers(5, 11)),
        "price": 10 * int(rng.integers(16, 30)),
        "handling": 10 * int(rng.integers(5, 16)),
    }


q1 = Number(
    threshold_for_stripping,
    points=3,
    tolerance=0.002,
    draw=draw_used_laptop,
    mistakes=[refund_without_the_sale, returned_laptop_yields_nothing, purchase_charged_to_one_row],
    skip=[58, 60, 71],
)

# %% [markdown] tags=["model-answer"]
# Measure every benefit from the moment just before the decision. The {{ paid }} dollars are spent
# by then, and appear nowhere. For a faulty laptop that is sold, the price and the refund cancel,
# which leaves the parts less the handling.
#
# | Benefit | Truth: sound | Truth: faulty |
# |---|---|---|
# | **Decision: sell** | {{ price }} | {{ parts - handling }} |
# | **Decision: strip** | {{ parts }} | {{ parts }} |
#
# Stripping a sound laptop forgoes ${{ price }} - {{ parts }} = {{ price - parts }}$ dollars.
# Selling a faulty one is {{ handling }} dollars worse than stripping it. With the probability $p$
# of a fault, stripping is better when ${{ handling }}\,p > {{ price - parts }}\,(1 - p)$, that is,
# above
#
# $$p^* = \frac{ {{ price - parts }} }{ {{ price - parts }} + {{ handling }} } = {{ answer:.4f }}.$$

# %% [markdown]
# ## q2. A promise to the treasurer
#
# A fixed mailing rule was tried on a random sample of `tested` people. Its profit per person had
# the mean `mean` and the standard deviation `sd`, in dollars. It will now be used on `people`
# others from the same population. People act independently.
#
# Forecast the campaign's total profit with an interval of two standard deviations of the forecast's
# error on each side. Allow both for the luck of the campaign and for the error in the estimated
# mean, and take `sd` as exact. What is the interval's **lower** end, in dollars? A loss is
# negative.


# %% tags=["grader"]
def low_end_of_campaign_forecast(tested, mean, sd, people):
    luck, estimation = people * sd**2, people**2 * sd**2 / tested
    return people * mean - 2 * (luck + estimation) ** 0.5


@mistake(
    "That allows for luck only. The mean is an estimate, and its error is shared by the "
    "whole campaign.",
    credit=1 / 3,
)
def forecast_with_luck_alone(tested, mean, sd, people):
    return people * mean - 2 * sd * people**0.5


@mistake(
    "That allows for the error in the mean only. The campaign has its own luck as well.",
    credit=1 / 3,
)
def forecast_with_estimation_alone(tested, mean, sd, people):
    return people * mean - 2 * people * sd / tested**0.5


@mistake(
    "You added the two standard deviations. Add the variances, and then take the root.",
    credit=2 / 3,
)
def forecast_with_spreads_added(tested, mean, sd, people):
    return people * mean - 2 * sd * (people**0.5 + people / tested**0.5)


def draw_tested_rule(rng):
    tested = 500 * int(rng.integers(4, 11))
    return {
        "tested": tested,
        "mean": int(rng.integers(15, 46)) / 100,
        "sd": int(rng.integers(6, 13)) / 2,
        "people": tested * int(rng.integers(2, 5)),
    }


q2 = Number(
    low_end_of_campaign_forecast,
    points=3,
    tolerance=15,
    draw=draw_tested_rule,
    mistakes=[
        forecast_with_luck_alone,
        forecast_with_estimation_alone,
        forecast_with_spreads_added,
    ],
)

# %% [markdown] tags=["model-answer"]
# The forecast is ${{ people }} \times {{ mean }} = {{ people * mean:g }}$ dollars. Its error has
# two independent parts.
#
# - **Luck.** The variances of $n$ people add: $n s^2 = {{ people }} \times {{ sd:g }}^2 =
#   {{ people * sd**2:.0f }}$.
# - **Estimation.** The mean has $\text{se}^2 = s^2 / {{ tested }}$, and its error is repeated for
#   all $n$ people: $n^2\,\text{se}^2 = {{ people**2 * sd**2 / tested:.0f }}$.
#
# The standard deviation is the root of their sum, {{ (people * mean - answer) / 2:.1f }}. So the
# lower end, in dollars, is
#
# $${{ people * mean:g }} - 2 \times {{ (people * mean - answer) / 2:.1f }} \approx
# {{ answer:.0f }}.$$
#
# Estimation is the larger part, because the campaign is larger than the sample.

# %% [markdown]
# ## q3. Spot checks
#
# A depot can inspect a delivery or wave it through. An inspection costs `check` dollars, whatever
# it finds. A short delivery that is waved through costs the depot `loss` dollars. One that is
# inspected is made good, and the supplier also pays the depot a fine of `fine` dollars. A full
# delivery that is waved through costs nothing.
#
# The depot inspects each delivery at random, with a probability $r$. It assumes the worst: that the
# supplier learns $r$, and sends whichever kind of delivery has the higher expected cost to the
# depot. With the best $r$, what is that worst expected cost per delivery, in dollars?


# %% tags=["grader"]
def worst_cost_with_spot_checks(check, loss, fine):
    return check * loss / (loss + fine)


@mistake(
    "That is the best probability of inspecting. The question asks for the expected cost "
    "that it leads to.",
    credit=2 / 3,
)
def spot_check_rate_given(check, loss, fine):
    return loss / (loss + fine)


@mistake("That is the cost of inspecting everything. Inspecting at random does better.")
def every_delivery_inspected(check, loss, fine):
    return check


@mistake("An inspection that finds a short delivery must be paid for too.", credit=2 / 3)
def successful_inspection_free(check, loss, fine):
    return check * loss / (loss + fine + check)


q3 = Number(
    worst_cost_with_spot_checks,
    points=3,
    tolerance=0.1,
    draw=lambda rng: {
        "check": 5 * int(rng.integers(5, 13)),
        "loss": 20 * int(rng.integers(6, 16)),
        "fine": 50 * int(rng.integers(2, 7)),
    },
    mistakes=[spot_check_rate_given, every_delivery_inspected, successful_inspection_free],
)

# %% [markdown] tags=["model-answer"]
# | Cost | Truth: full | Truth: short |
# |---|---|---|
# | **Decision: wave through** | 0 | {{ loss }} |
# | **Decision: inspect** | {{ check }} | {{ check - fine }} |
#
# A full delivery has the expected cost ${{ check }}\,r$, which rises with $r$. A short one has
# ${{ loss }}\,(1 - r) - {{ fine - check }}\,r$, which falls. The higher of the two lines is least
# where they cross:
#
# $${{ check }}\,r = {{ loss }} - {{ loss + fine - check }}\,r, \qquad r = \frac{ {{ loss }} }{
# {{ loss + fine }} } = {{ loss / (loss + fine):.4f }}.$$
#
# Either kind of delivery then costs ${{ check }} \times {{ loss / (loss + fine):.4f }} =
# {{ answer:.2f }}$ dollars on average. That beats both fixed rules, whose worst cases are
# {{ check }} and {{ loss }} dollars.

# %% [markdown]
# ## q4. Cheaper letters
#
# A charity plans by the rule of thumb that the top share $q$ of its ranked list holds the share
# $\sqrt q$ of the responders. At present prices, the most profitable campaign mails 9% of the list.
# The cost of a letter is now halved, and nothing else changes. What happens to the most profitable
# campaign?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "It mails 18% of the list, and its profit doubles",
            "That keeps the spending as it was. The best share goes with the square of 1 over the"
            " cost.",
        ),
        wrong(
            "It mails 36% of the list, and its profit quadruples",
            "The best profit equals the spending, and four times the letters at half the cost is "
            "only double.",
        ),
        wrong(
            "It mails 9% of the list, and its profit rises by half",
            "That is what the old campaign would earn, but more people are now worth a letter.",
        ),
        right(
            "It mails 36% of the list, and its profit doubles",
            "The best share is four times as large, and the profit equals the spending, which "
            "doubles.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# With the base rate $\pi$, a response worth $a$ and a letter that costs $c$, the profit per person
# on the list is $\pi a \sqrt q - cq$. Its derivative is zero at $q = (\pi a / 2c)^2$, where the
# profit is $cq$.
#
# Halving $c$ multiplies the best $q$ by four, to **36%**. The profit $cq$ is multiplied by
# $\frac12 \times 4$, so it **doubles**.

# %% [markdown]
# ## q5. Two models with one ranking
#
# A grower can spray a field against blight for 10 dollars, which prevents all damage. An unsprayed
# field that gets blight loses 100 dollars, and a healthy one loses nothing. Model A gives
# calibrated probabilities of blight. Model B always gives **odds** that are four times A's. An
# adviser says: "The two rank the fields alike and have the same AUC. So spraying by least expected
# cost will cost the same with either."
#
# 1. Write down the cost matrix, with its axes labelled, and find the threshold $p^*$.
# 2. Both models' outputs are compared with $p^*$. For what range of true probabilities do the
#    decisions differ?
# 3. Is the adviser right? Support your answer with the expected costs of one field in that range.
# 4. What threshold on B's output would give the best decisions?

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Gives a labelled matrix (spray: 10 and 10; leave: 0 and 100), or an equivalent, and "
        "p* = 0.1": 1,
        "Finds that the decisions differ for true probabilities from 1/37 (about 0.027) to 0.1": 1,
        "Rejects the claim with a field in that range, where spraying costs 10 and leaving it"
        " costs 100p, which is less": 1,
        "Finds the threshold 4/13 (about 0.31) for B's output": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# | Cost | Truth: healthy | Truth: blight |
# |---|---|---|
# | **Decision: leave** | 0 | 100 |
# | **Decision: spray** | 10 | 10 |
#
# 1. With this matrix, spraying is at least as good when $10 \le 100p$. So $p^* = 0.1$, which is
#    odds of $1/9$.
# 2. B reaches odds of $1/9$ when the true odds are $1/36$, a probability of $1/37$. For true
#    probabilities from $1/37$ up to $0.1$, B sprays and A does not.
# 3. No. A field with $p = 0.05$ costs 5 dollars on average if it is left, and B spends 10 on it.
#    AUC sees only the order of the outputs, while a threshold from costs takes their values at
#    their word.
# 4. True odds of $1/9$ appear in B as $4/9$, so its threshold should be $4/13 \approx 0.31$.
