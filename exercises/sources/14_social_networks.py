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
    Figure,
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
        case(np.array([(2, 0)]), np.array([1.0, 4, 3, 2])),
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
    visible=[
        case(dense(KITE, 5), left, np.array([True, True, False, False, False]), 2.0),
        case(dense([(0, 1)], 3), np.array([1, 1, 0]), np.array([True, False, True]), 1.0),
    ],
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
    visible=[
        case(dense(KITE, 5), 0),
        case(dense(KITE, 5), 4),
        *(case(dense([(0, 1), (1, 2)], 4), x) for x in (0, 3)),
    ],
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


@mistake("A link that is listed twice counts twice in your matrix. It is still one link.")
def repeats_added(links, hidden, n, beta):
    A = np.zeros((n, n))
    np.add.at(A, tuple(links.T), 1)
    return short_walks((A + A.T) * (1 - dense(hidden, n)), hidden, beta)


def records(rng):
    links = random_links(rng, 9, 21)
    return case(links, rng.permuted(links[:5], axis=1), 9, rng.uniform(0.1, 0.5))


q7 = Function(
    hidden_link_scores,
    points=3,
    visible=[
        case(KITE, np.array([(0, 1)]), 5, 0.1),
        case(KITE, np.array([(2, 1), (2, 3)]), 5, 0.5),
        case(
            np.array([(0, 1), (1, 0), (1, 2), (0, 2), (1, 2), (2, 0)]), np.array([(0, 2)]), 4, 0.5
        ),
    ],
    hidden={
        "links listed twice": [
            case(np.vstack([KITE, KITE[:4, ::-1], KITE[:2]]), np.array([(0, 1)]), 5, 0.2)
        ],
        "a node loses its only link": [case(KITE, np.array([(4, 2), (1, 3)]), 6, 0.3)],
    },
    draw=records,
    mistakes=[nothing_removed, half_removed, same_order_only, entrywise_powers, repeats_added],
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
from coursekit.linear import LogisticRegression
from coursekit.metrics import accuracy
from coursekit.multiclass import OneVsRest
from coursekit.networks import aggregate_neighbors, cora_network, neighbor_labels, social_dimensions


def few_labels(cora, rows):
    known, wanted = rows[:140], rows[140:]
    return Trial(case(cora.A, cora.words, known, cora.topics[known], wanted), cora.topics[wanted])


def classify(X_known, labels, X_wanted, C=1):
    return OneVsRest(LogisticRegression(C=C)).fit(X_known, labels).predict(X_wanted)


def averaged(A, X, steps):
    for _ in range(steps):
        X = aggregate_neighbors(A, X)
    return X


def one_and_two_steps(A, words, known, labels, wanted):
    X = averaged(A, words, 1) + averaged(A, words, 2)
    return classify(X[known], labels, X[wanted])


def nearest_topic(A, words, known, labels, wanted):
    X = averaged(A, words, 2).toarray() + averaged(A, words, 3).toarray()
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    topics = np.unique(labels)
    centres = np.array([X[known[labels == topic]].mean(axis=0) for topic in topics])
    return topics[(X[wanted] @ centres.T / np.linalg.norm(centres, axis=1)).argmax(axis=1)]


def one_step(A, words, known, labels, wanted):
    X = averaged(A, words, 1)
    return classify(X[known], labels, X[wanted])


def usual_share(run):
    """The share of the papers that get the answer's commonest topic."""
    return np.unique(run.result, return_counts=True)[1].max() / len(run.result)


def others_are_right(run):
    """Whether it is mostly right where it does not give its commonest topic."""
    topics, counts = np.unique(run.result, return_counts=True)
    return np.mean((run.result == run.truth)[run.result != topics[counts.argmax()]]) > 0.6


@mistake(
    "Your topics are in the order of the papers' numbers, as a mask gives them. They must be in "
    "the order of `wanted`.",
    sign=lambda run: np.mean(run.result == run.truth[np.argsort(run.arguments["wanted"])]) > 0.5,
    at="predict",
)
def wanted_as_a_mask(A, words, known, labels, wanted):
    X = averaged(A, words, 2)
    return classify(X[known], labels, X[np.isin(np.arange(A.shape[0]), wanted)])


@mistake(
    "Your training rows are not paired with their own topics, so the result is no better than "
    "chance. `labels[i]` is the topic of paper `known[i]`, and `known` is not in order.",
    sign=lambda run: (
        run.score < 0.33
        and usual_share(run) < 0.9
        and (
            "known" in run.unused
            or run.has(
                r"\[known\] = True|isin\(.*known|(sort\w*|unique)\(known|fit\(\w+\[:(len\(|140)"
            )
        )
    ),
    at=r"\.fit\(",
)
def known_as_a_mask(A, words, known, labels, wanted):
    X = averaged(A, words, 2)
    return classify(X[np.isin(np.arange(A.shape[0]), known)], labels, X[wanted])


@mistake(
    "You use no links. The words of 140 papers are too little to learn seven topics from.",
    sign=lambda run: (
        run.score > 0.4
        and (
            "A" in run.unused
            or (run.distance < 0.3 and run.lacks(r"dimensions|\beig|neighbor_labels"))
        )
    ),
)
def words_alone(A, words, known, labels, wanted):
    return classify(words[known], labels, words[wanted])


@mistake(
    "Your social dimensions have length 1, so their entries are tiny, and the penalty makes the "
    "classifier all but ignore them.",
    sign=lambda run: (
        run.has(r"social_dimensions|eigsh")
        and run.lacks(
            r"sqrt|\*\* 0\.5|Standard|std\(|norm|\* \d\d|\d\d \*|C=\d{3}|Neighbors|Forest"
        )
        and run.score < 0.63
    ),
    at="social_dimensions|eigsh",
)
def unscaled_dimensions(A, words, known, labels, wanted):
    X = np.hstack([words.toarray(), social_dimensions(A, 20)])
    return classify(X[known], labels, X[wanted])


@mistake(
    "You kept only some of the links, such as those among the known papers, and few papers have "
    "any of those. Every paper's links and words may be used; only the other topics may not.",
    sign=lambda run: run.has(r"A\[known\]\[:, known\]|ix_\(known, known") and run.score < 0.6,
    at=r"A\[known\]|ix_",
)
def links_among_the_known(A, words, known, labels, wanted):
    X_known = averaged(A[known][:, known], words[known], 1)
    return classify(X_known, labels, averaged(A[wanted][:, wanted], words[wanted], 1))


@mistake(
    "Most papers get one and the same topic. With 140 labels, few papers have a labelled "
    "neighbour, so the neighbours' labels say nothing about the rest.",
    sign=lambda run: (
        usual_share(run) > 0.55
        and ("words" in run.unused or run.resembles)
        and run.lacks(r"dimensions|\beig")
    ),
    at="neighbor_labels|@",
)
def labelled_neighbours_only(A, words, known, labels, wanted):
    y = np.full(A.shape[0], labels[0], dtype=labels.dtype)
    y[known] = labels
    X = neighbor_labels(A, y, known)
    return classify(X[known], labels, X[wanted])


@mistake(
    "You fit to one kind of feature and predict from another: one side has a paper's own words, "
    "and the other what was gathered from its neighbours.",
    sign=lambda run: (
        run.has(r"\bwords\[known\]") != run.has(r"\bwords\[wanted\]")
        and run.has(r"(fit|predict|classify)\(.*\bwords\[")
        and run.lacks(r"^words = ")
    ),
    at=r"\bwords\[",
)
def other_features_in_the_test(A, words, known, labels, wanted):
    return classify(averaged(A, words, 2)[known], labels, words[wanted])


@mistake(
    "You average over so many steps that papers far apart come to look alike, whatever their "
    "topics.",
    sign=lambda run: (
        "words" not in run.unused
        and run.has(r"^for \w+ in range\(([2-9]\d|\d{3})\)")
        and run.has(r"^(\w+) = (\S*aggregate_neighbors\(\w+, \1\b[^()]*\)|\w+ @ \1)$")
    ),
    at=r"range\(\d\d",
)
def too_many_steps(A, words, known, labels, wanted):
    X = words.toarray()
    for _ in range(25):
        X = aggregate_neighbors(A, X)
    return classify(X[known], labels, X[wanted])


@mistake(
    "You add up the neighbours' words over several steps. Sums grow with the degrees, so your "
    "features say more about how near a hub is than about the topic.",
    sign=lambda run: (
        "words" not in run.unused
        and (run.has(r"A @ \(?A @|^(\w+) = .*(A @ \1\b|\(A, \1, (how=)?'sum')"))
        and run.lacks(r"/|mean|norm|diags|TfIdf|log1?p?\(|> 0")
    ),
    at="A @|'sum'",
)
def sums_for_means(A, words, known, labels, wanted):
    X = A @ (A @ words.toarray())
    return classify(X[known], labels, X[wanted], C=0.01)


@mistake(
    "Your classifier gives the commonest topic unless the evidence is overwhelming. Its penalty "
    "is too strong for features as small as yours.",
    sign=lambda run: (
        usual_share(run) > 0.55
        and others_are_right(run)
        and run.has("LogisticRegression|SVM|Ridge")
        and run.lacks(r"dimensions|\beig")
    ),
    at="LogisticRegression|SVM|Ridge",
)
def penalty_too_strong(A, words, known, labels, wanted):
    X = averaged(A, words, 2)
    return OneVsRest(LogisticRegression(C=0.05)).fit(X[known], labels).predict(X[wanted])


halves = np.split(np.random.default_rng(edition_seed()).permutation(2708), 2)
q8 = Challenge(
    predict_topics,
    points=3,
    data=tuple(few_labels(cora_network(), rows) for rows in halves),
    score=accuracy,
    metric="accuracy",
    levels=[0.63, 0.7, 0.76],
    forbid=["coursekit.datasets"],
    mistakes=[
        wanted_as_a_mask,
        known_as_a_mask,
        words_alone,
        unscaled_dimensions,
        links_among_the_known,
        labelled_neighbours_only,
        other_features_in_the_test,
        too_many_steps,
        sums_for_means,
        penalty_too_strong,
    ],
    sound=[one_and_two_steps, nearest_topic],
    weak=[one_step],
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

# %% [markdown]
# The last question is for practice. It earns no points, and is checked like the others.
#
# ## p1. Draw the hubs
#
# Section 14.2 says that a power law is a straight line on logarithmic axes. Write
# `plot_degree_tail(A)`, which draws that picture. It has one point for each degree $k$ that some
# node has: $k$ across, and upwards the share of the nodes whose degree is **at least** $k$. Every
# node has a link. Make both axes logarithmic, and label them with the words "degree" and "share".
#
# Then try it on `grow_network(2000).toarray()`, from `coursekit.networks`. The slope should be
# near −2.

# %%
import matplotlib.pyplot as plt


def plot_degree_tail(A):
    # BEGIN SOLUTION
    degrees = A.sum(axis=1)
    ks = np.unique(degrees)
    plt.loglog(ks, [np.mean(degrees >= k) for k in ks], "o")
    plt.xlabel("Degree k")
    plt.ylabel("Share of nodes with degree at least k")
    # END SOLUTION


# %% tags=["grader"]
def plot_by_degree(A, height):
    degrees = A.sum(axis=1)
    plt.loglog(np.unique(degrees), [height(degrees, k) for k in np.unique(degrees)], "o")


@mistake("That is the share with a degree of exactly k. Count the nodes with more links too.")
def exactly_k(A):
    plot_by_degree(A, lambda degrees, k: np.mean(degrees == k))


@mistake("You left out the nodes whose degree is k itself. The first point must be at 1.")
def above_k(A):
    plot_by_degree(A, lambda degrees, k: np.mean(degrees > k))


@mistake("Your shares rise with k: they count the nodes with at most k links.")
def at_most_k(A):
    plot_by_degree(A, lambda degrees, k: np.mean(degrees <= k))


@mistake("Those are numbers of nodes. A share is at most 1.")
def numbers_of_nodes(A):
    plot_by_degree(A, lambda degrees, k: np.sum(degrees >= k))


@mistake("You plotted the logarithms. Plot the values themselves, and make the axes logarithmic.")
def logarithms_plotted(A):
    degrees = A.sum(axis=1)
    ks = np.unique(degrees)
    plt.plot(np.log(ks), np.log([np.mean(degrees >= k) for k in ks]), "o")


@mistake("You have a point for every whole number. Draw only the degrees that some node has.")
def every_whole_number(A):
    degrees = A.sum(axis=1)
    ks = np.arange(1, degrees.max() + 1)
    plt.loglog(ks, [np.mean(degrees >= k) for k in ks], "o")


p1 = Figure(
    plot_degree_tail,
    points=0,
    labels={"x": "degree", "y": "share|fraction|proportion"},
    visible=[case(dense(KITE, 5)), case(dense([(0, 1), (0, 2), (0, 3), (0, 4)], 5))],
    draw=lambda rng: case(dense(random_links(rng, 12, rng.integers(18, 30)), 12)),
    mistakes=[
        exactly_k,
        above_k,
        at_most_k,
        numbers_of_nodes,
        logarithms_plotted,
        every_whole_number,
    ],
)
