# %% [markdown]
# # Exam questions: text mining

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. Padding a message
#
# A multinomial naive Bayes filter has a vocabulary of `vocabulary` words, and adds a pseudocount of
# 1 to every word's count in each class. In training, the spam had `spam_words` words in all, and
# the good mail had `good_words`. The word "agenda" occurred `in_spam` times in the spam and
# `in_good` times in the good mail.
#
# The filter gives a certain message the probability `before` of being spam. Its sender now adds the
# word "agenda" to it **twice**, and changes nothing else. What probability of spam does the filter
# give to the longer message? Give a number between 0 and 1.


# %% tags=["grader"]
def spam_chance_after_padding(vocabulary, spam_words, good_words, in_spam, in_good, before):
    spam = (in_spam + 1) / (spam_words + vocabulary)
    good = (in_good + 1) / (good_words + vocabulary)
    odds = before / (1 - before) * (spam / good) ** 2
    return odds / (1 + odds)


@mistake("You counted the word once. Each occurrence multiplies the odds again.", credit=2 / 3)
def padded_only_once(vocabulary, spam_words, good_words, in_spam, in_good, before):
    ratio = (in_spam + 1) / (spam_words + vocabulary) * (good_words + vocabulary) / (in_good + 1)
    return before * ratio / (before * ratio + 1 - before)


@mistake("Every word gets a pseudocount, so each total grows by the vocabulary.", credit=2 / 3)
def totals_left_unsmoothed(vocabulary, spam_words, good_words, in_spam, in_good, before):
    return spam_chance_after_padding(0, spam_words, good_words, in_spam, in_good, before)


@mistake("You left out the pseudocounts.", credit=1 / 3)
def padding_without_smoothing(vocabulary, spam_words, good_words, in_spam, in_good, before):
    return spam_chance_after_padding(0, spam_words, good_words, in_spam - 1, in_good - 1, before)


q1 = Number(
    spam_chance_after_padding,
    points=3,
    tolerance=0.004,
    mistakes=[padded_only_once, totals_left_unsmoothed, padding_without_smoothing],
    draw=lambda rng: {
        "vocabulary": 1000 * int(rng.integers(4, 7)),
        "spam_words": 1000 * int(rng.integers(10, 16)),
        "good_words": 1000 * int(rng.integers(20, 31)),
        "in_spam": int(rng.integers(2, 6)),
        "in_good": int(rng.integers(24, 50)),
        "before": float(rng.choice([0.8, 0.9, 0.95, 0.96])),
    },
    skip=[4, 8, 15, 24, 25, 29, 34, 38, 41, 42, 83, 86, 89, 96, 104, 105, 109],
)

# %% [markdown] tags=["model-answer"]
# The smoothed probabilities of "agenda" in the two classes are
#
# $$\theta_\text{spam} = \frac{ {{ in_spam }} + 1 }{ {{ spam_words }} + {{ vocabulary }} }, \qquad
# \theta_\text{good} = \frac{ {{ in_good }} + 1 }{ {{ good_words }} + {{ vocabulary }} },$$
#
# and their ratio is $\theta_\text{spam} / \theta_\text{good} =
# {{ (in_spam + 1) / (in_good + 1) * (good_words + vocabulary) / (spam_words + vocabulary):.4f }}$.
#
# The priors and the other words are already in the old odds, which are
# ${{ before }} / {{ 1 - before:.2f }} = {{ before / (1 - before):.0f }}$. Naive Bayes takes every
# occurrence as fresh evidence, so the two new words multiply the odds by the square of the ratio.
# That gives the odds {{ answer / (1 - answer):.4f }}, and the probability
# ${{ answer / (1 - answer):.4f }} / {{ 1 / (1 - answer):.4f }} = {{ answer:.4f }}$.

# %% [markdown]
# ## q2. Three words from an urn
#
# A document is written by Pólya's urn: draw a ball at random, write down its word, and put it back
# together with one more ball for the same word. The urn starts with `balls` balls, of which
# `comet_balls` are for the word "comet".
#
# What is the probability that a document of three words has "comet" **at least twice**? Give a
# number between 0 and 1.


# %% tags=["grader"]
def urn_at_least_twice(balls, comet_balls):
    s, b = balls, comet_balls
    return b * (b + 1) * (3 * (s - b) + b + 2) / (s * (s + 1) * (s + 2))


@mistake("That is the multinomial's answer. The urn changes after every draw.")
def urn_without_memory(balls, comet_balls):
    p = comet_balls / balls
    return 3 * p**2 * (1 - p) + p**3


@mistake("The one other word can stand in any of three places.", credit=1 / 3)
def urn_in_one_order(balls, comet_balls):
    return comet_balls * (comet_balls + 1) / (balls * (balls + 1))


@mistake("That is exactly twice. Add the document that has it three times.", credit=2 / 3)
def urn_exactly_twice(balls, comet_balls):
    s, b = balls, comet_balls
    return 3 * b * (b + 1) * (s - b) / (s * (s + 1) * (s + 2))


def draw_comet_urn(rng):
    balls = int(rng.integers(6, 31))
    return {"balls": balls, "comet_balls": int(rng.integers(1 + balls // 8, 1 + balls // 3))}


q2 = Number(
    urn_at_least_twice,
    points=3,
    tolerance=0.001,
    mistakes=[urn_without_memory, urn_in_one_order, urn_exactly_twice],
    draw=draw_comet_urn,
    skip=[11, 18, 34, 36, 37, 47, 51, 54, 56, 64, 70, 71, 73, 75, 85, 88, 95, 103, 106, 112],
)

# %% [markdown] tags=["model-answer"]
# The urn gains a ball at each draw, and a word's own count rises each time that it is drawn. So
# "comet", "comet" and then some other word has the probability
#
# $$\frac{ {{ comet_balls }} }{ {{ balls }} } \times
# \frac{ {{ comet_balls + 1 }} }{ {{ balls + 1 }} } \times
# \frac{ {{ balls - comet_balls }} }{ {{ balls + 2 }} }
# = {{ urn_exactly_twice(balls, comet_balls) / 3:.5f }}.$$
#
# The other word may also come first or second. That only reorders the numerators, so exactly twice
# has three times this probability, {{ urn_exactly_twice(balls, comet_balls):.5f }}. Three times has
#
# $$\frac{ {{ comet_balls }} }{ {{ balls }} } \times
# \frac{ {{ comet_balls + 1 }} }{ {{ balls + 1 }} } \times
# \frac{ {{ comet_balls + 2 }} }{ {{ balls + 2 }} }
# = {{ answer - urn_exactly_twice(balls, comet_balls):.5f }}.$$
#
# The sum is {{ answer:.4f }}. A multinomial with the same starting probabilities gives
# {{ urn_without_memory(balls, comet_balls):.4f }}: the urn makes repeats likelier.

# %% [markdown]
# ## q3. Two tiny documents
#
# A vocabulary has only the words "goal" and "vote". A corpus has two documents: "goal goal" and
# "goal vote vote". A mixture of two multinomials is being fitted to it by EM, with **no**
# pseudocounts. At present the first cluster has the prior probability `prior`. The probability of
# "goal" is `goal_first` in the first cluster and `goal_second` in the second.
#
# Do one E step and then one M step. What is the new probability of "goal" in the **first** cluster?
# Give a number between 0 and 1.


# %% tags=["grader"]
def goal_chance_after_em(prior, goal_first, goal_second):
    goals = words = 0
    for goal, vote in [(2, 0), (1, 2)]:
        first = prior * goal_first**goal * (1 - goal_first) ** vote
        second = (1 - prior) * goal_second**goal * (1 - goal_second) ** vote
        responsibility = first / (first + second)
        goals += responsibility * goal
        words += responsibility * (goal + vote)
    return goals / words


def em_joints(prior, goal_first, goal_second):
    """For each document, its joint probability with each cluster."""
    clusters = [(prior, goal_first), (1 - prior, goal_second)]
    return [
        [pi * p**goal * (1 - p) ** vote for pi, p in clusters] for goal, vote in [(2, 0), (1, 2)]
    ]


@mistake("You left the priors out of the responsibilities.", credit=2 / 3)
def em_without_priors(prior, goal_first, goal_second):
    return goal_chance_after_em(0.5, goal_first, goal_second)


@mistake("You averaged the documents' proportions. The M step pools their counts.", credit=2 / 3)
def em_averaging_documents(prior, goal_first, goal_second):
    r1, r2 = (a / (a + b) for a, b in em_joints(prior, goal_first, goal_second))
    return (r1 + r2 / 3) / (r1 + r2)


@mistake("A document's responsibilities must be scaled to add up to 1.", credit=1 / 3)
def em_without_scaling(prior, goal_first, goal_second):
    (r1, _), (r2, _) = em_joints(prior, goal_first, goal_second)
    return (2 * r1 + r2) / (2 * r1 + 3 * r2)


def em_working(document, prior, goal_first, goal_second):
    a, b = em_joints(prior, goal_first, goal_second)[document]
    first, second = (
        rf"{pi:g} \times {p}^2" if document == 0 else rf"{pi:g} \times {p} \times {1 - p:g}^2"
        for pi, p in [(prior, goal_first), (1 - prior, goal_second)]
    )
    return (
        f"${first} = {a:.5f}$ against ${second} = {b:.5f}$, so "
        f"$r_{document + 1} = {a:.5f} / {a + b:.5f} = {a / (a + b):.4f}$"
    )


q3 = Number(
    goal_chance_after_em,
    points=3,
    tolerance=0.002,
    mistakes=[em_without_priors, em_averaging_documents, em_without_scaling],
    draw=lambda rng: {
        "prior": float(rng.choice([0.2, 0.25, 0.3, 0.4, 0.6, 0.7, 0.75, 0.8])),
        "goal_first": 5 * int(rng.integers(12, 17)) / 100,
        "goal_second": 5 * int(rng.integers(2, 9)) / 100,
    },
    skip=[3, 5, 8, 10, 12, 37, 38, 49, 57, 62, 93, 103],
)

# %% [markdown] tags=["model-answer"]
# **E step.** For each cluster, multiply its prior by the probabilities of the document's words. The
# number of orders of the words is the same for both clusters, and cancels. The first cluster's
# responsibility is its share of the sum.
#
# - "goal goal": {{ em_working(0, prior, goal_first, goal_second) }}.
# - "goal vote vote": {{ em_working(1, prior, goal_first, goal_second) }}.
#
# **M step.** The first cluster counts the documents $r_1$ and $r_2$ times. So it has $2r_1 + r_2$
# occurrences of "goal" among $2r_1 + 3r_2$ words, and the new probability is
#
# $$\frac{2r_1 + r_2}{2r_1 + 3r_2} = {{ answer:.4f }}.$$

# %% [markdown]
# ## q4. Stretching one column
#
# A linear SVM with the penalty $\frac12\|w\|^2$ is trained on binary word features. You multiply
# the column of one useful word by 5, in the training and the test documents alike, and train again
# with the same $C$. What should you expect?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "The word's weight is divided by exactly 5, and every score stays the same",
            "That would give the same scores, but at a lower penalty, so the best fit moves.",
        ),
        wrong(
            "The word affects the scores less, since it is now penalised more",
            "The penalty is on the weight, and a larger feature needs a smaller weight.",
        ),
        wrong(
            "The word's weight stays the same, so its effect is exactly 5 times as large",
            "The weights are fitted again, and adapt to the new scale.",
        ),
        right(
            "The word affects the scores more, since its effect is now cheaper",
            "The same effect needs a fifth of the weight, at a twenty-fifth of the penalty.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# A word's effect on a score is its weight times its feature. After the change, the old effect needs
# the weight $w_j/5$, whose penalty is $\frac12 w_j^2/25$. The loss is as before, but relying on
# this word has become 25 times cheaper, so the best fit generally relies on it more. This is why
# weighting the words matters to a penalised linear model.

# %% [markdown]
# ## q5. Eighty kinds of complaint
#
# An analyst fits LDA topic models with 5, 10, 20, 40 and 80 topics to 3,000 complaints. For each
# model, the analyst finds the perplexity of the words of those same complaints, using the topic
# shares that were fitted to them. It is lowest at 80. The report says: "The model with 80 topics
# will predict new complaints best, and our customers have 80 distinct problems."
#
# 1. Why does this experiment not support the first claim?
# 2. Describe a sound way to measure the perplexity. Say which words are used to learn the topics,
#    which to infer a complaint's shares, and which are scored.
# 3. Suppose that 80 wins the sound test too. Give a reason why the second claim still does not
#    follow.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Says that the scored words were fitted, which favours more topics even if they overfit": 1,
        "Learns the topics on some complaints and scores others that were held out": 1,
        "Infers a held-out complaint's shares from some of its words, and scores only the rest": 1,
        "Gives one reason, such as: topics split subjects or are styles; 80 is the most tried": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. It is a training error. More topics mean more parameters, both in the topics and in each
#    complaint's shares, so the fit to these words tends to improve even when it is only noise that
#    is being fitted.
# 2. Learn the topics from, say, four fifths of the complaints. For each of the others, infer its
#    shares from a random half of its words, with the topics fixed. Then find the probability of
#    each word in the other half. The perplexity is $\exp(-\text{mean log probability})$ of those
#    hidden words, which have influenced neither the topics nor the shares.
# 3. Perplexity measures prediction, and often keeps falling well past the number of subjects that a
#    reader would name. Spare topics split one subject, or capture a manner of writing such as
#    politeness. Besides, 80 was the largest number tried, so 160 might do better still.
