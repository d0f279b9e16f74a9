# %% [markdown]
# # Assignment 14. Social networks
#
# This goes with [lesson 14](../notebooks/14_social_networks.ipynb). Nodes are numbered from 0,
# links have no direction or weight, and no node links to itself. Except in the challenge, `A` is a
# dense numpy array of 0.0 and 1.0. A table of links is an integer array with a row `(x, y)` per
# link.

# %%
import numpy as np

# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    Function,
    Number,
    Trial,
    Written,
    case,
    mistake,
    right,
    wrong,
)


def dense(links, n):
    A = np.zeros((n, n))
    A[*np.transpose(links)] = 1
    return np.maximum(A, A.T)


def random_links(rng, n, count):
    """A ring, so that no node is alone, and further links; each once, either way round."""
    others = [(x, y) for x in range(n) for y in range(x + 2, n) if (x, y) != (0, n - 1)]
    ring = [(x, (x + 1) % n) for x in range(n)]
    links = np.vstack([ring, rng.permutation(others)[: count - n]])
    return rng.permuted(rng.permutation(links), axis=1)


KITE = np.array([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (2, 4)])

# %% [markdown]
# ## q1. Modularity by hand
#
# A network is split into two groups. `inside_first` links lie inside the first group,
# `inside_second` inside the second, and `across` links join the two. What is the modularity $Q$ of
# this split?


# %% tags=["grader"]
def split_modularity(inside_first, inside_second, across):
    inside, m = np.array([inside_first, inside_second]), inside_first + inside_second + across
    return np.sum(inside / m - ((2 * inside + across) / (2 * m)) ** 2)


@mistake("That is the share of links inside groups. Subtract the share expected from the degrees.")
def nothing_expected(inside_first, inside_second, across):
    return (inside_first + inside_second) / (inside_first + inside_second + across)


@mistake("A link across also has an end in each group, so it adds 1 to both sums of degrees.")
def across_left_out(inside_first, inside_second, across):
    inside, m = np.array([inside_first, inside_second]), inside_first + inside_second + across
    return np.sum(inside / m - (inside / m) ** 2)


@mistake("A link inside a group has both ends there, so it adds 2 to that group's sum of degrees.")
def one_end(inside_first, inside_second, across):
    inside, m = np.array([inside_first, inside_second]), inside_first + inside_second + across
    return np.sum(inside / m - ((inside + across) / (2 * m)) ** 2)


q1 = Number(
    split_modularity,
    points=1,
    draw=lambda rng: {
        "inside_first": int(rng.integers(15, 40)),
        "inside_second": int(rng.integers(8, 20)),
        "across": int(rng.integers(3, 9)),
    },
    tolerance=0.002,
    mistakes=[nothing_expected, across_left_out, one_end],
)

# %% [markdown]
# ## q2. Multiply by a matrix that you never build
#
# Write `modularity_times(links, v)`, which returns the vector $Bv$ for the modularity matrix $B$.
# `links` lists each link once, either way round, and has at least one row. `v` has a float for
# every node, including any that have no links.
#
# Work straight from the table of links, as you would have to on a large network. If you index with
# an array, note that `total[x] += values` counts a repeated index only once; a loop, `np.add.at`
# and `np.bincount` count them all. Do not use `coursekit.networks`.


# %%
def modularity_times(links, v):
    # BEGIN SOLUTION
    ends, others = links.ravel(), links[:, ::-1].ravel()
    degrees = np.bincount(ends, minlength=len(v))
    return np.bincount(ends, v[others], len(v)) - degrees * (degrees @ v) / len(ends)
    # END SOLUTION


# %% tags=["grader"]
@mistake("Each link is listed once but works both ways: x gets v[y], and y gets v[x].")
def one_way(links, v):
    d = dense(links, len(v)).sum(axis=1)
    return np.bincount(links[:, 0], v[links[:, 1]], len(v)) - d * (d @ v) / d.sum()


@mistake("You divided by the number of links. There are twice as many loose ends.")
def divided_by_m(links, v):
    A = dense(links, len(v))
    return A @ v - A.sum(axis=1) * (A.sum(axis=1) @ v) / len(links)


@mistake("d·v is one number, a sum over all nodes. You multiplied entry by entry.")
def entry_by_entry(links, v):
    A = dense(links, len(v))
    return A @ v - A.sum(axis=1) ** 2 * v / A.sum()


q2 = Function(
    modularity_times,
    points=3,
    visible=[
        case(np.array([(0, 1), (1, 2)]), np.array([1.0, 0, 0])),
        case(KITE, np.array([1.0, 2, 0, -1, 3])),
    ],
    hidden={
        "nodes without links": [case(KITE + 1, np.arange(8.0) ** 2)],
        "a single link": [case(np.array([(1, 0)]), np.array([2.0, 5]))],
    },
    draw=lambda rng: case(random_links(rng, 9, rng.integers(11, 20)), rng.normal(size=9)),
    mistakes=[one_way, divided_by_m, entry_by_entry],
    forbid=["coursekit.networks"],
)

# %% [markdown]
# ## q3. How many of your friends have left?
#
# `y` is 1 for each subscriber who left and 0 for the others, but you may read it only where the
# boolean mask `known` is true. There is at least one such node. Write `neighbor_rate(A, y, known,
# weight)`, which gives for every node, known or not,
#
# $$\frac{\text{known neighbours who left} + w\pi}{\text{known neighbours} + w},$$
#
# where $\pi$ is the share of the known nodes that left, and $w > 0$ is `weight`. This pulls a node
# with few known neighbours towards the base rate, and gives $\pi$ to a node with none.


# %%
def neighbor_rate(A, y, known, weight):
    # BEGIN SOLUTION
    return (A[:, known] @ y[known] + weight * y[known].mean()) / (A[:, known].sum(axis=1) + weight)
    # END SOLUTION


# %% tags=["grader"]
@mistake("You counted neighbours whose labels are not known. That leaks the test labels.")
def all_neighbors(A, y, known, weight):
    return (A @ y + weight * y[known].mean()) / (A.sum(axis=1) + weight)


@mistake("Your base rate comes from all of y. That is a small leak, but it is one.")
def leaky_base_rate(A, y, known, weight):
    return (A[:, known] @ y[known] + weight * y.mean()) / (A[:, known].sum(axis=1) + weight)


@mistake("You divided by the whole degree, which treats an unknown neighbour as one who stayed.")
def whole_degree(A, y, known, weight):
    return (A[:, known] @ y[known] + weight * y[known].mean()) / (A.sum(axis=1) + weight)


def subscribers(rng):
    y, known = rng.permutation(12) < 5, rng.permutation(12) < 7
    return case(dense(random_links(rng, 12, 22), 12), y.astype(int), known, rng.uniform(0.5, 3))


left = np.array([1, 0, 1, 1, 1])
q3 = Function(
    neighbor_rate,
    points=3,
    visible=[case(dense(KITE, 5), left, np.array([True, True, False, False, False]), 2.0)],
    hidden={
        "no known neighbours": [case(dense(KITE, 6), np.append(left, 0), np.arange(6) >= 3, 1.0)],
        "every label is known": [case(dense(KITE, 5), left, np.ones(5, bool), 0.5)],
    },
    draw=subscribers,
    mistakes=[all_neighbors, leaky_base_rate, whole_degree],
)

# %% [markdown]
# ## q4. Adamic–Adar by hand
#
# Two people have exactly three friends in common, whose degrees are given below. What is the pair's
# Adamic–Adar score?


# %% tags=["grader"]
def adamic_adar_of(degrees):
    return np.sum(1 / np.log(degrees))


@mistake("Use the natural logarithm, not base 10.")
def base_ten(degrees):
    return np.sum(1 / np.log10(degrees))


@mistake("Take the reciprocal for each friend and then add, so that a further friend always helps.")
def one_reciprocal(degrees):
    return 1 / np.sum(np.log(degrees))


@mistake("Each friend is worth one over the logarithm of the degree, not one over the degree.")
def no_logarithm(degrees):
    return np.sum(1 / np.array(degrees))


q4 = Number(
    adamic_adar_of,
    points=1,
    draw=lambda rng: {"degrees": rng.integers([2, 6, 30], [6, 30, 300]).tolist()},
    tolerance=0.005,
    mistakes=[base_ten, one_reciprocal, no_logarithm],
)

# %% [markdown]
# ## q5. Share out the attention
#
# Here is a score that the lesson left out. Node $x$ gives one unit to each of its neighbours $z$,
# and each of them shares its unit equally among its own $d_z$ neighbours. So $y$ receives
# $\sum_{z \in \Gamma(x) \cap \Gamma(y)} 1/d_z$.
#
# Write `attention(A, x)`, which returns this score for every node $y$. Give 0 to $x$ itself and to
# the nodes that it is already linked to, since they are not candidates. Any node may have no links;
# the result must never hold NaN.


# %%
def attention(A, x):
    # BEGIN SOLUTION
    scores = (A[x] / np.maximum(A.sum(axis=1), 1)) @ A
    scores[A[x] > 0] = scores[x] = 0
    return scores
    # END SOLUTION


# %% tags=["grader"]
def candidates(A, x):
    return (A[x] == 0) & (np.arange(len(A)) != x)


@mistake("You divided by the degree of y. It is the friend in the middle who shares the unit out.")
def degree_of_y(A, x):
    return A[x] @ A / np.maximum(A.sum(axis=1), 1) * candidates(A, x)


@mistake("Nodes that are already linked to x still have scores. They are not candidates.")
def suggests_friends(A, x):
    return (A[x] / np.maximum(A.sum(axis=1), 1)) @ A * (np.arange(len(A)) != x)


@mistake("Node x receives some of its own attention back. It is not a candidate for itself.")
def suggests_itself(A, x):
    return (A[x] / np.maximum(A.sum(axis=1), 1)) @ A * (A[x] == 0)


q5 = Function(
    attention,
    points=3,
    visible=[case(dense(KITE, 5), 0), case(dense(KITE, 5), 4)],
    hidden={
        "nodes without links": [case(dense(KITE, 6), 3), case(dense(KITE, 6), 5)],
        "linked to everyone": [case(dense(KITE, 5), 2)],
    },
    draw=lambda rng: case(dense(random_links(rng, 10, 19), 10), int(rng.integers(10))),
    mistakes=[degree_of_y, suggests_friends, suggests_itself],
)

# %% [markdown]
# ## q6. What may be used?
#
# You will predict the topics of the test papers in a citation network, whose links and words are
# all known. Which of these may go into the features without making the test dishonest?

# %% tags=["grader"]
q6 = Choice(
    points=1,
    options=[
        right(
            "Eigenvectors of the whole graph's modularity matrix, test papers included",
            "They use links and no labels, and the links are known when we predict.",
        ),
        wrong(
            "The most common topic among all of a paper's neighbours, leaving out its own topic",
            "Some neighbours are test papers, whose topics are not known when we predict.",
        ),
        wrong(
            "The number of links to papers of the same topic",
            "To count those, you need the paper's own label.",
        ),
        right(
            "The mean of the words of a paper's neighbours, even if they are test papers",
            "In transduction the test examples' features are in view. Only their labels are not.",
        ),
    ],
)

# %% [markdown]
# ## q7. Score hidden links honestly
#
# Write `hidden_link_scores(links, hidden, n, beta)` for a network of `n` nodes. Remove the `hidden`
# links, and call the adjacency matrix of what is left $A$. Return, for each row $(x, y)$ of
# `hidden` in order, the start of Katz's sum: $\beta^2(A^2)_{xy} + \beta^3(A^3)_{xy}$.
#
# The tables come from real records. `links` may list a link more than once, and either way round;
# it is still one link. `hidden` has at least one row, and may write a link the other way round from
# `links`. Do not use `coursekit.networks`.


# %%
def hidden_link_scores(links, hidden, n, beta):
    # BEGIN SOLUTION
    A, (x, y) = np.zeros((n, n)), hidden.T
    A[links[:, 0], links[:, 1]] = A[links[:, 1], links[:, 0]] = 1
    A[x, y] = A[y, x] = 0
    return (beta**2 * A @ A + beta**3 * A @ A @ A)[x, y]
    # END SOLUTION


# %% tags=["grader"]
def short_walks(A, hidden, beta):
    return (beta**2 * A @ A + beta**3 * A @ A @ A)[*hidden.T]


@mistake("The hidden links are still in your graph, so walks can use the very link to be found.")
def nothing_removed(links, hidden, n, beta):
    return short_walks(dense(links, n), hidden, beta)


@mistake("You cleared A[x, y] but left A[y, x]. A hidden link must go in both directions.")
def half_removed(links, hidden, n, beta):
    A = dense(links, n)
    A[*hidden.T] = 0
    return short_walks(A, hidden, beta)


@mistake("Hidden links written the other way round stayed in your graph. (x, y) is also (y, x).")
def same_order_only(links, hidden, n, beta):
    kept = [link for link in links.tolist() if link not in hidden.tolist()]
    return short_walks(dense(kept, n), hidden, beta)


@mistake("All your scores are 0. On an array, A**2 squares each entry; walks need matrix products.")
def entrywise_powers(links, hidden, n, beta):
    return np.zeros(len(hidden))


def records(rng):
    links = random_links(rng, 9, 21)
    return case(links, rng.permuted(links[:5], axis=1), 9, rng.uniform(0.1, 0.5))


q7 = Function(
    hidden_link_scores,
    points=3,
    visible=[
        case(KITE, np.array([(0, 1)]), 5, 0.1),
        case(KITE, np.array([(2, 1), (2, 3)]), 5, 0.5),
    ],
    hidden={
        "links listed twice": [
            case(np.vstack([KITE, KITE[:4, ::-1], KITE[:2]]), np.array([(0, 1)]), 5, 0.2)
        ],
        "a node loses its only link": [case(KITE, np.array([(4, 2), (1, 3)]), 6, 0.3)],
    },
    draw=records,
    mistakes=[nothing_removed, half_removed, same_order_only, entrywise_powers],
    forbid=["coursekit.networks"],
)

# %% [markdown]
# ## q8. Topics from few labels
#
# Write `predict_topics(A, words, known, labels, wanted)`. `A` and `words` are Cora's sparse
# matrices, with a row per paper. `known` holds the row numbers of 140 papers, and `labels` their
# topics. Return a topic for each row number in `wanted`, in order.
#
# Words alone will not reach the first level. Think about how far from a paper your features look.
# You may use all of `coursekit` except `coursekit.datasets` and `cora_network`, which calls it.


# %%
def predict_topics(A, words, known, labels, wanted):
    # BEGIN SOLUTION
    from coursekit.linear import LogisticRegression
    from coursekit.multiclass import OneVsRest
    from coursekit.networks import aggregate_neighbors

    X = words.toarray()
    for _ in range(6):
        X = (X + 2 * aggregate_neighbors(A, X)) / 3
    return OneVsRest(LogisticRegression(C=10)).fit(X[known], labels).predict(X[wanted])
    # END SOLUTION


# %% tags=["grader"]
from autograder import edition_seed
from coursekit.metrics import accuracy
from coursekit.networks import cora_network


def few_labels(cora, rows):
    known, wanted = rows[:140], rows[140:]
    return Trial(case(cora.A, cora.words, known, cora.topics[known], wanted), cora.topics[wanted])


halves = np.split(np.random.default_rng(edition_seed()).permutation(2708), 2)
q8 = Challenge(
    predict_topics,
    points=3,
    data=tuple(few_labels(cora_network(), rows) for rows in halves),
    score=accuracy,
    metric="accuracy",
    levels=[0.63, 0.7, 0.76],
    forbid=["coursekit.datasets"],
)

# %% [markdown]
# ## q9. Too good to be true
#
# A team computes 50 social dimensions from a whole friendship network. It draws as many unlinked
# pairs as there are links, describes each pair by the product of its nodes' dimensions, and splits
# the pairs at random into training and test sets. It reports a precision of 97%, and expects that
# 97 of 100 suggestions will be real friends. Name two separate faults, and say how you would test
# the method instead.

# %% tags=["grader"]
q9 = Written(
    rubric={
        "Test links shaped the eigenvectors; remove them before computing any feature": 1,
        "A balanced test set inflates precision; rank against all of a node's candidates": 1,
    }
)
