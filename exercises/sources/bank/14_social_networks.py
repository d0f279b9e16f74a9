# %% [markdown]
# # Exam questions: social networks

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. Tutors and students
#
# A network has `tutors` tutors and `students` students. Every tutor is linked to every student, and
# there are no other links. Links have no direction. At each step a walker follows a random link of
# its node with probability `follow`. Otherwise it jumps to a node chosen evenly from all the nodes,
# its own included. A node's PageRank is the long-run share of time that the walker spends there.
#
# What is the PageRank of **one** tutor? Give a proportion between 0 and 1.


# %% tags=["grader"]
def pagerank_of_one_tutor(tutors, students, follow):
    all_tutors = (follow + (1 - follow) * tutors / (tutors + students)) / (1 + follow)
    return all_tutors / tutors


@mistake("That is the share of all the tutors together.", credit=2 / 3)
def pagerank_of_all_tutors(tutors, students, follow):
    return tutors * pagerank_of_one_tutor(tutors, students, follow)


@mistake("That is a tutor's share of the degrees, which is right only if the walker never jumps.")
def walker_never_jumps(tutors, students, follow):
    return 1 / (2 * tutors)


@mistake("That is one step from equal shares. The long run must solve the equation.", credit=1 / 3)
def one_pagerank_step(tutors, students, follow):
    return (1 - follow + follow * students / tutors) / (tutors + students)


q1 = Number(
    pagerank_of_one_tutor,
    points=3,
    tolerance=0.0005,
    mistakes=[pagerank_of_all_tutors, walker_never_jumps, one_pagerank_step],
    draw=lambda rng: {
        "tutors": int(rng.integers(2, 6)),
        "students": int(rng.integers(12, 31)),
        "follow": 5 * int(rng.integers(10, 18)) / 100,
    },
    skip=[4, 7, 19, 21, 40, 42, 52, 60, 63, 66, 68, 76, 84, 93, 94, 95, 99, 114],
)

# %% [markdown] tags=["model-answer"]
# Let $R$ be the share of time spent at the tutors together, so that the students have $1 - R$. The
# walker reaches a tutor in two ways: by following any link from a student, or by a jump, which
# lands on a tutor with probability ${{ tutors }}/{{ tutors + students }}$. So
#
# $$R = {{ follow }}\,(1 - R) + {{ 1 - follow:.2f }} \times
# \frac{ {{ tutors }} }{ {{ tutors + students }} }, \qquad
# R = \frac{ {{ answer * tutors * (1 + follow):.4f }} }{ {{ 1 + follow:.2f }} }
# = {{ answer * tutors:.4f }}.$$
#
# The tutors are all alike, so each has $R/{{ tutors }} = {{ answer:.4f }}$.

# %% [markdown]
# ## q2. Two friends of a hub
#
# A network is a star: one hub is linked to `leaves` other nodes, and there are no other links.
# Links have no direction. Katz's score for a pair of nodes is the sum, over all lengths $l \ge 1$,
# of $\beta^l$ times the number of walks of $l$ steps from one to the other. A walk may visit any
# node, including its two ends, more than once. Here $\beta$ is `beta`, and the sum converges.
#
# What is the score for a pair of different leaves? Sum the whole series.


# %% tags=["grader"]
def katz_between_leaves(leaves, beta):
    return beta**2 / (1 - leaves * beta**2)


@mistake("That is the shortest walk alone. Longer ones go out to a leaf and back on the way.")
def katz_shortest_walk_only(leaves, beta):
    return beta**2


@mistake("You stopped at four steps. The terms form a geometric series.", credit=1 / 3)
def katz_up_to_four_steps(leaves, beta):
    return beta**2 + leaves * beta**4


@mistake("A detour from the hub may go to any leaf, even the one just left.", credit=2 / 3)
def katz_one_leaf_fewer(leaves, beta):
    return katz_between_leaves(leaves - 1, beta)


def draw_katz_star(rng):
    while True:
        leaves, beta = int(rng.integers(5, 19)), int(rng.integers(20, 32)) / 100
        if 0.4 < leaves * beta**2 < 0.75:
            return {"leaves": leaves, "beta": beta}


q2 = Number(
    katz_between_leaves,
    points=3,
    tolerance=0.001,
    mistakes=[katz_shortest_walk_only, katz_up_to_four_steps, katz_one_leaf_fewer],
    draw=draw_katz_star,
)

# %% [markdown] tags=["model-answer"]
# A walk alternates between the leaves and the hub, so from leaf to leaf it has an even length.
# There is one walk of 2 steps. Each further pair of steps is a detour from the hub to any of the
# {{ leaves }} leaves and back. So there are {{ leaves }} walks of 4 steps, ${{ leaves }}^2$ of 6
# steps, and so on. The score is
#
# $$\beta^2 + {{ leaves }}\,\beta^4 + {{ leaves }}^2\beta^6 + \dots,$$
#
# a geometric series with the ratio ${{ leaves }}\,\beta^2 = {{ leaves * beta**2:.4f }}$. That is
# below 1, so the sum is
#
# $$\frac{ {{ beta**2:.4f }} }{ 1 - {{ leaves * beta**2:.4f }} } = {{ answer:.4f }}.$$

# %% [markdown]
# ## q3. Merging two groups
#
# A network has `links` links, with no directions or weights, and its nodes are divided into several
# groups. With $m$ for the number of links, the modularity is
#
# $$Q = \sum_{\text{groups}} \left[\frac{\text{links inside}}{m} -
# \Big(\frac{\text{sum of degrees}}{2m}\Big)^2\right].$$
#
# Consider two of the groups. For each in turn, `inside` gives the number of links within it, and
# `elsewhere` the number from it to the groups other than these two. A further `between` links join
# the two. By how much does $Q$ change if the two are merged? Give the new value less the old.


# %% tags=["grader"]
def modularity_gain_of_merging(links, inside, elsewhere, between):
    first, second = (2 * own + out + between for own, out in zip(inside, elsewhere))
    return between / links - 2 * first * second / (2 * links) ** 2


def merged_group_degrees(inside, elsewhere, between):
    return [2 * own + out + between for own, out in zip(inside, elsewhere)]


@mistake("A link inside a group adds 2 to its sum of degrees.", credit=2 / 3)
def inside_links_add_one(links, inside, elsewhere, between):
    return modularity_gain_of_merging(links, [own / 2 for own in inside], elsewhere, between)


@mistake("The links between the two groups also count in their degrees.", credit=2 / 3)
def degrees_without_between(links, inside, elsewhere, between):
    first, second = merged_group_degrees(inside, elsewhere, 0)
    return between / links - 2 * first * second / (2 * links) ** 2


@mistake("More links are now inside, but chance would also put more inside a larger group.")
def merging_without_chance(links, inside, elsewhere, between):
    return between / links


q3 = Number(
    modularity_gain_of_merging,
    points=3,
    tolerance=0.001,
    mistakes=[inside_links_add_one, degrees_without_between, merging_without_chance],
    draw=lambda rng: {
        "links": int(rng.choice([100, 120, 150])),
        "inside": rng.integers(10, 26, 2).tolist(),
        "elsewhere": rng.integers(2, 10, 2).tolist(),
        "between": int(rng.integers(4, 17)),
    },
    skip=[7, 13, 21, 24, 55, 68, 100],
)

# %% [markdown] tags=["model-answer"]
# A link inside a group adds 2 to its sum of degrees, and a link that leaves it adds 1. So the sums
# are
#
# $$D_1 = 2 \times {{ inside[0] }} + {{ elsewhere[0] }} + {{ between }}
# = {{ merged_group_degrees(inside, elsewhere, between)[0] }}, \qquad
# D_2 = 2 \times {{ inside[1] }} + {{ elsewhere[1] }} + {{ between }}
# = {{ merged_group_degrees(inside, elsewhere, between)[1] }}.$$
#
# The other groups' terms do not change. Merging brings {{ between }} more links inside, and turns
# $D_1^2 + D_2^2$ into $(D_1 + D_2)^2$, which is larger by $2D_1D_2$. So the change is
#
# $$\frac{ {{ between }} }{ {{ links }} } - \frac{ 2D_1D_2 }{ {{ 2 * links }}^2 }
# = {{ between / links:.4f }} - {{ between / links - answer:.4f }} = {{ answer:.4f }}.$$
#
# Merging raises $Q$ only if more links join the two groups than chance would give, which is
# $D_1D_2/2m = {{ between - answer * links:.1f }}$.

# %% [markdown]
# ## q4. Suggesting friends
#
# Each member $x$ of a network has a vector $z_x$ of social dimensions. A logistic regression is
# trained to predict whether $x$ and $y$ are linked, from the features $z_x + z_y$. It is then used
# to rank the possible friends of each member. Two members have very different vectors. How does it
# order the candidates that they have in common?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "Each gets the candidates with the most similar vectors first",
            "Similarity needs products of the two nodes' entries, and a sum has none.",
        ),
        wrong(
            "Differently, because the sigmoid lets the two vectors interact",
            "The sigmoid is increasing, so it keeps the order of the linear scores.",
        ),
        right(
            "In the same order for both members",
            "A member's own vector adds the same constant to the score of every candidate.",
        ),
        wrong(
            "In opposite orders, if their vectors point opposite ways",
            "That needs the pointwise product. In a sum, the member only shifts the scores.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# The score is $w \cdot (z_x + z_y) + b = (w \cdot z_x + b) + w \cdot z_y$. For a given member $x$
# the bracket is a constant, and the sigmoid keeps the order. So everyone's candidates are ranked by
# $w \cdot z_y$ alone. The model can learn who is sociable, but not who suits whom. For that it
# needs the pointwise product of the two vectors.

# %% [markdown]
# ## q5. Perfect in training
#
# A team wants to find unrecorded links in a network. It removes a tenth of the links for testing,
# and calls what is left $G$. Its positive training examples are all the links of $G$, and its
# negative ones are random unlinked pairs. Every pair's features are computed on $G$. One of them is
# *nearness*: 1 divided by the length of the shortest path between the two nodes.
#
# The classifier makes no training errors, yet it calls none of the removed links a link. A
# colleague says: "It has overfitted. We need more training pairs."
#
# 1. What values can nearness take on the positive training examples, on the negative ones, and on
#    the removed links? Use them to explain both results.
# 2. Would more pairs, made in the same way, help? Why?
# 3. Describe how to build the training set properly, still using nearness.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Nearness is 1 for training positives, and at most 1/2 for negatives and test links": 1,
        "So a rule such as 'nearness is 1' is perfect in training and rejects every test link": 1,
        "Says that more pairs do not help, because their features give away the label too": 1,
        "Hides some links of G as the positives, and computes the features without them": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. A positive training example is a link of $G$, so its shortest path has one step and its
#    nearness is 1. A negative example is not linked in $G$, so its nearness is at most ½. The rule
#    "a link if nearness is above ¾" therefore makes no training errors. But a removed link is not
#    in $G$ either. Its nearness is also at most ½, and the rule rejects it.
# 2. No. The fault is a leak, and not noise in a small sample: the feature reads off the label. Any
#    further pair made in this way obeys the same rule, and only confirms it.
# 3. Make training look like the test. Hide a random part of the links of $G$ as well, in both
#    directions. Compute every feature on the graph that remains, and use the newly hidden links as
#    the positive examples, against sampled unlinked pairs. The test links stay out throughout.
