# %% [markdown]
# # Exam questions: matrix factorization

# %% tags=["grader"]
from autograder import Choice, Number, Written, mistake, right, wrong

# %% [markdown]
# ## q1. How far has it turned?
#
# A matrix $A$ has two columns. Its singular values are `singular_values`, and its right singular
# vectors are $v_1$ and $v_2$, in the same order. Power iteration starts from $c_1v_1 + c_2v_2$,
# where $c_1$ and $c_2$ are the numbers in `start`. Each step multiplies the vector by $A^\top A$
# and rescales it to length 1.
#
# What is the cosine of the angle between the vector and $v_1$ after `steps` steps?


# %% tags=["grader"]
def cosine_after_power_steps(singular_values, start, steps):
    ratio = start[1] / start[0] * (singular_values[1] / singular_values[0]) ** (2 * steps)
    return 1 / (1 + ratio**2) ** 0.5


def power_step_ratio(singular_values, start, steps):
    return start[1] / start[0] * (singular_values[1] / singular_values[0]) ** (2 * steps)


@mistake("Each step stretches a direction by the square of its singular value.", credit=2 / 3)
def stretched_by_sigma(singular_values, start, steps):
    return cosine_after_power_steps(singular_values, start, steps / 2)


@mistake("You divided by the sum of the two parts. A length is a root of squares.", credit=2 / 3)
def parts_scaled_to_sum_one(singular_values, start, steps):
    return 1 / (1 + power_step_ratio(singular_values, start, steps))


def draw_power_iteration(rng):
    first = int(rng.integers(6, 13))
    return {
        "singular_values": [first, first - 1],
        "start": [int(rng.integers(1, 3)), int(rng.choice([3, 5, 7, 9]))],
        "steps": int(rng.integers(3, 6)),
    }


q1 = Number(
    cosine_after_power_steps,
    points=3,
    tolerance=0.003,
    mistakes=[stretched_by_sigma, parts_scaled_to_sum_one],
    draw=draw_power_iteration,
    skip=[5, 6, 8, 11, 28, 41, 66, 73, 80, 97],
)

# %% [markdown] tags=["model-answer"]
# Since $A^\top A\,v_j = \sigma_j^2 v_j$, each step multiplies the part along $v_j$ by $\sigma_j^2$.
# Rescaling does not change the direction, so only the ratio of the two parts matters. After
# {{ steps }} steps it is
#
# $$\rho = \frac{c_2}{c_1} \left(\frac{\sigma_2}{\sigma_1}\right)^{ {{ 2 * steps }} }
# = \frac{ {{ start[1] }} }{ {{ start[0] }} }
# \left(\frac{ {{ singular_values[1] }} }{ {{ singular_values[0] }} }\right)^{ {{ 2 * steps }} }
# = {{ power_step_ratio(singular_values, start, steps):.4f }}.$$
#
# So the vector points along $v_1 + \rho v_2$. As $v_1$ and $v_2$ are orthonormal, that has the
# length $\sqrt{1 + \rho^2}$, and its dot product with $v_1$ is 1. The cosine is
# $1/\sqrt{1 + \rho^2} = {{ answer:.4f }}$. Close singular values make the turning slow.

# %% [markdown]
# ## q2. Six points on a line
#
# Run k-means (Lloyd's algorithm) with $k = 2$ on the six numbers in `values`. The two centres start
# at `centres`. Assign every point to its nearest centre, move both centres, and repeat until no
# point changes its cluster. No ties arise.
#
# What is the final **sum** of the squared distances from the points to their centres?


# %% tags=["grader"]
def final_kmeans_objective(values, centres):
    while True:
        border = sum(centres) / 2
        clusters = [x for x in values if x < border], [x for x in values if x > border]
        means = [sum(cluster) / len(cluster) for cluster in clusters]
        if means == centres:
            return sum((x - mean) ** 2 for cluster, mean in zip(clusters, means) for x in cluster)
        centres = means


def lloyd_rounds_on_a_line(values, centres):
    """Each round's border, clusters and new centres, until a round repeats the clusters."""
    rounds = []
    while len(rounds) < 2 or rounds[-1][1] != rounds[-2][1]:
        border = sum(centres) / 2
        clusters = [x for x in values if x <= border], [x for x in values if x > border]
        centres = [sum(cluster) / len(cluster) for cluster in clusters]
        rounds.append((border, clusters, centres))
    return rounds


@mistake("You stopped after one round. With the new centres, a point changes sides.", credit=1 / 3)
def lloyd_stopped_early(values, centres):
    _, clusters, means = lloyd_rounds_on_a_line(values, centres)[0]
    return sum((x - mean) ** 2 for cluster, mean in zip(clusters, means) for x in cluster)


@mistake("You added the distances without squaring them.", credit=2 / 3)
def lloyd_plain_distances(values, centres):
    _, clusters, means = lloyd_rounds_on_a_line(values, centres)[-1]
    return sum(abs(x - mean) for cluster, mean in zip(clusters, means) for x in cluster)


def draw_points_on_a_line(rng):
    while True:
        values = sorted((1 + rng.permutation(24)[:6]).tolist())
        centres = [values[0], values[int(rng.integers(1, 3))]]
        rounds = lloyd_rounds_on_a_line(values, centres)
        is_clear = all(abs(x - border) > 0.2 for border, _, _ in rounds for x in values)
        if len(rounds) == 3 and is_clear:
            return {"values": values, "centres": centres}


def lloyd_working(values, centres):
    lines = ["| Border | Lower cluster | Upper cluster | New centres |", "|---|---|---|---|"]
    for border, clusters, means in lloyd_rounds_on_a_line(values, centres):
        lower, upper = (", ".join(map(str, cluster)) for cluster in clusters)
        lines.append(f"| {border:.4g} | {lower} | {upper} | {means[0]:.4g} and {means[1]:.4g} |")
    return "\n".join(lines)


def lloyd_squares(values, centres):
    _, clusters, means = lloyd_rounds_on_a_line(values, centres)[-1]
    return " + ".join(f"{(x - m) ** 2:.2f}" for cluster, m in zip(clusters, means) for x in cluster)


q2 = Number(
    final_kmeans_objective,
    points=3,
    tolerance=0.5,
    mistakes=[lloyd_stopped_early, lloyd_plain_distances],
    draw=draw_points_on_a_line,
)

# %% [markdown] tags=["model-answer"]
# On a line, the border between two clusters is halfway between their centres. Each centre then
# moves to the mean of its points.
#
# {{ lloyd_working(values, centres) }}
#
# The last round changes nothing, so the algorithm stops. The squared distances, from the lowest
# point to the highest, add up to
#
# $${{ lloyd_squares(values, centres) }} \approx {{ answer:.1f }}.$$

# %% [markdown]
# ## q3. Where to cut a chain
#
# Five nodes form a chain, 1–2–3–4–5. Its four links have the `weights` below, in that order.
# Cutting one link splits the nodes into two sides, $S$ and $T$. The normalised cut of that split is
#
# $$\frac{\text{cut}}{\operatorname{vol}(S)} + \frac{\text{cut}}{\operatorname{vol}(T)},$$
#
# where "cut" is the weight of the link, and a side's volume is the sum of its nodes' weighted
# degrees in the uncut chain. What is the smallest normalised cut among the four splits?


# %% tags=["grader"]
def least_normalised_chain_cut(weights):
    cuts = []
    for i, cut in enumerate(weights):
        left = 2 * sum(weights[:i]) + cut
        cuts.append(cut / left + cut / (2 * sum(weights) - left))
    return min(cuts)


def chain_splits(weights):
    """Each split's cut and its two volumes."""
    return [
        (w, 2 * sum(weights[:i]) + w, 2 * sum(weights[i + 1 :]) + w) for i, w in enumerate(weights)
    ]


@mistake("You cut the lightest link. That snips off one node, at a high price.", credit=1 / 3)
def lightest_link_cut(weights):
    cut, left, right_side = min(chain_splits(weights))
    return cut / left + cut / right_side


@mistake("A link inside a side adds to the degrees of both of its ends.", credit=1 / 3)
def inner_links_counted_once(weights):
    return min(w / sum(weights[: i + 1]) + w / sum(weights[i:]) for i, w in enumerate(weights))


@mistake("You divided by the numbers of nodes, and not by the volumes.")
def cut_by_node_counts(weights):
    return min(w / (i + 1) + w / (4 - i) for i, w in enumerate(weights))


def draw_weighted_chain(rng):
    weights = [int(rng.integers(1, 3)), *rng.integers(3, 10, 3).tolist()]
    return {"weights": weights[:: int(rng.choice([1, -1]))]}


def chain_working(weights):
    lines = ["| Link cut | Volumes | Normalised cut |", "|---|---|---|"]
    for i, (w, s, t) in enumerate(chain_splits(weights), 1):
        lines.append(f"| {i}–{i + 1} | {s} and {t} | ${w}/{s} + {w}/{t} = {w / s + w / t:.4f}$ |")
    return "\n".join(lines)


q3 = Number(
    least_normalised_chain_cut,
    points=3,
    tolerance=0.002,
    mistakes=[lightest_link_cut, inner_links_counted_once, cut_by_node_counts],
    draw=draw_weighted_chain,
)

# %% [markdown] tags=["model-answer"]
# A node's degree is the sum of the weights of its links. So the degrees are {{ weights[0] }},
# {{ sum(weights[0:2]) }}, {{ sum(weights[1:3]) }}, {{ sum(weights[2:4]) }} and {{ weights[3] }}.
#
# {{ chain_working(weights) }}
#
# The smallest is {{ answer:.4f }}. The lightest link is at an end, but a lone node's volume equals
# its cut, so snipping it off always costs more than 1. That is how the normalised cut asks for
# balance.

# %% [markdown]
# ## q4. Two factorizations of one table
#
# A table of word counts has no missing entries. A report approximates it at rank 10 in two ways,
# and gives the sum of squared errors over that same table: 5,200 for the truncated SVD, and 4,900
# for non-negative matrix factorization (NMF). What should you conclude?

# %% tags=["grader"]
q4 = Choice(
    points=2,
    options=[
        wrong(
            "NMF suits counts better, because they are never negative",
            "That may make its factors easier to read. It cannot make its error lower.",
        ),
        right(
            "There is an error in the computation or the report",
            "No matrix of rank 10 has less squared error than the truncated SVD.",
        ),
        wrong(
            "The SVD stopped at a local minimum, and needs more starts",
            "It is NMF whose result depends on the start. The SVD gives the global minimum.",
        ),
        wrong(
            "NMF gained from not having to keep its factors at right angles",
            "Any product of rank 10 can be rewritten with its factors at right angles.",
        ),
    ],
)

# %% [markdown] tags=["model-answer"]
# The product $WH$ of an NMF with 10 factors is a matrix of rank at most 10. By the Eckart–Young
# theorem, the truncated SVD has the least sum of squared errors among all such matrices. So NMF can
# at best equal it, and the two figures cannot both be right.

# %% [markdown]
# ## q5. Smoothing away a bias
#
# A classifier gives each node $i$ of a connected graph a probability $z_i$. The links have
# symmetric weights $W_{ij} \ge 0$, the degrees are $d_i = \sum_j W_{ij}$, and $L = D - W$ is the
# Laplacian. The smoothed values $f$ solve $(I + 2\lambda L)f = z$, for some $\lambda > 0$.
#
# The $z_i$ average 0.4, although only 10% of the nodes are positive. A colleague says: "With a
# large enough $\lambda$, smoothing will bring the average down to the truth, and separate the
# classes better too."
#
# 1. Show that the entries of $Lf$ add up to 0, for any $f$.
# 2. Use this to find the average of the smoothed values.
# 3. Say what $f$ tends to as $\lambda$ grows without limit, and what a threshold of 0.5 then does.
# 4. Say how $\lambda$ should be chosen.

# %% tags=["grader"]
q5 = Written(
    rubric={
        "Shows that the entries of Lf add up to 0, using the symmetry of W or L's column sums": 1,
        "Adds up the equations, and finds that the average stays 0.4 for every lambda": 1,
        "Says that every value tends to 0.4, so that all the nodes are called negative": 1,
        "Chooses lambda by validation on nodes whose true labels were held out": 1,
    }
)

# %% [markdown] tags=["model-answer"]
# 1. Entry $i$ is $(Lf)_i = d_if_i - \sum_j W_{ij}f_j$. Since $W$ is symmetric, its column $j$ adds
#    up to $d_j$. So $\sum_i (Lf)_i = \sum_i d_if_i - \sum_j d_jf_j = 0$.
# 2. Add up all the equations: $\sum_i f_i + 2\lambda \times 0 = \sum_i z_i$. The average of $f$ is
#    0.4 for every $\lambda$. Smoothing moves probability between nodes, and removes none.
# 3. A huge $\lambda$ forces linked nodes to agree, and the graph is connected, so $f$ tends to a
#    constant. By part 2 that constant is 0.4. A threshold of 0.5 then calls every node negative, so
#    the classes are not separated at all.
# 4. Try several values, and keep the one that does best on nodes whose true labels were held out.
#    The wrong average is a matter for calibration.
