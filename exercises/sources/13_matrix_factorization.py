# %% [markdown]
# # Assignment 13. Matrix factorization
#
# This goes with [lesson 13](../notebooks/13_matrix_factorization.ipynb). Matrices and vectors
# arrive as numpy arrays of floats. You may use `np.linalg` throughout: `np.linalg.svd(A,
# full_matrices=False)` gives `U`, the singular values in falling order, and `Vt`, whose *rows* are
# the $v_j$.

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

# %% [markdown]
# ## q1. The error of an approximation
#
# A matrix has the singular values below, and no others. What is $\|A - A_k\|_F$, the square root of
# the sum of squared errors of its best approximation of rank `k`?


# %% tags=["grader"]
def frobenius_error(singular_values, k):
    return np.sqrt(np.sum(np.square(singular_values[k:])))


@mistake("That is the sum of squared errors. The question asks for its square root.")
def no_root(singular_values, k):
    return np.sum(np.square(singular_values[k:]))


@mistake("The layers are at right angles, so it is their squares that add up, not their sizes.")
def sizes_added(singular_values, k):
    return np.sum(singular_values[k:])


@mistake("That is the size of the approximation. The error is made of the layers left out.")
def layers_kept(singular_values, k):
    return np.sqrt(np.sum(np.square(singular_values[:k])))


q1 = Number(
    frobenius_error,
    points=1,
    draw=lambda rng: {
        "singular_values": sorted(rng.choice(range(2, 30), 6, replace=False).tolist())[::-1],
        "k": int(rng.integers(2, 4)),
    },
    tolerance=0.01,
    mistakes=[no_root, sizes_added, layers_kept],
)

# %% [markdown]
# ## q2. How many layers?
#
# Write `rank_needed(A, share)`: the smallest $k \ge 0$ for which $\|A - A_k\|_F^2$ is at most
# `share` times $\|A\|_F^2$. Here $0 <$ `share` $< 1$, and $A_0$ is all zeros, so a matrix of zeros
# needs rank 0. `A` may have any shape. No case lies exactly on the limit, apart from that matrix of
# zeros.
#
# Do not call `approximation_errors`.


# %%
def rank_needed(A, share):
    # BEGIN SOLUTION
    squares = np.linalg.svd(A, compute_uv=False) ** 2
    errors = np.cumsum(squares[::-1])[::-1]
    return int(np.sum(errors > share * squares.sum()))
    # END SOLUTION


# %% tags=["grader"]
def layers_above(sizes, share):
    return int(np.sum(np.cumsum(sizes[::-1]) > share * sizes.sum()))


@mistake("You added up the singular values. The squared error is made of their squares.")
def unsquared(A, share):
    return layers_above(np.linalg.svd(A).S, share)


@mistake("You are one short. Position 0 of a running sum already stands for one layer.")
def one_short(A, share):
    return max(layers_above(np.linalg.svd(A).S ** 2, share) - 1, 0)


@mistake("`share` is the part that may be lost, not the part that must be kept.")
def share_kept(A, share):
    return layers_above(np.linalg.svd(A).S ** 2, 1 - share)


def fading_matrix(rng, n, d):
    return rng.normal(size=(n, d)) * rng.uniform(0.6, 0.95) ** np.arange(d)


fixed = np.random.default_rng(13)
q2 = Function(
    rank_needed,
    points=3,
    visible=[
        case(np.array([[3.0, 0], [4, 5]]), 0.2),
        case(np.array([[3.0, 0], [4, 5]]), 0.05),
        case(np.diag([1.0, 4, 2, 3]), 0.25),
        case(np.array([[2.0, 0, 0], [0, 0, 1]]), 0.1),
        case(np.zeros((2, 2)), 0.5),
    ],
    hidden={
        "a matrix of zeros": [case(np.zeros((3, 2)), 0.1)],
        "wide matrices and low ranks": [
            case(fading_matrix(fixed, 9, 5).T, 0.1),
            case(np.outer([1.0, 2, 3], [4, 5, 6, 7]), 0.001),
            case(np.array([[1.0, 2, 3]]), 0.5),
        ],
    },
    draw=lambda rng: case(
        fading_matrix(rng, rng.integers(15, 25), rng.integers(6, 15)), rng.uniform(0.01, 0.2)
    ),
    mistakes=[unsquared, one_short, share_kept],
    forbid=["coursekit.decomposition.approximation_errors"],
)

# %% [markdown]
# ## q3. Unusual rows
#
# A row that the principal components cannot rebuild is unusual, even if each of its values is
# ordinary. Write `novelty(X_train, X_new, k)`. Find the mean and the first `k` principal components
# of `X_train`, without scaling the columns. For each row of `X_new`, subtract that mean, remove the
# part along each of those components, and take the *squared* length of what is left. Return one
# number per row. `k` may be 0, which removes nothing.
#
# Do not use `PCA`, `principal_components` or scikit-learn.


# %%
def novelty(X_train, X_new, k):
    # BEGIN SOLUTION
    mean = X_train.mean(axis=0)
    Vt = np.linalg.svd(X_train - mean, full_matrices=False).Vh[:k]
    B = X_new - mean
    return np.sum((B - B @ Vt.T @ Vt) ** 2, axis=1)
    # END SOLUTION


# %% tags=["grader"]
def left_over(B, Vt):
    return np.sum((B - B @ Vt.T @ Vt) ** 2, axis=1)


def directions(X):
    return np.linalg.svd(X - X.mean(axis=0)).Vh


@mistake("Nothing was centred, so your first direction mostly points from the origin to the data.")
def not_centred(X_train, X_new, k):
    return left_over(X_new, np.linalg.svd(X_train).Vh[:k])


@mistake("You centred the new rows on their own mean. Only the training rows say what is usual.")
def own_mean(X_train, X_new, k):
    return left_over(X_new - X_new.mean(axis=0), directions(X_train)[:k])


@mistake("You measured the part that the components keep. The question asks for what they miss.")
def part_kept(X_train, X_new, k):
    return np.sum(((X_new - X_train.mean(axis=0)) @ directions(X_train)[:k].T) ** 2, axis=1)


@mistake("You took columns of `Vt`. It is already transposed, so the components are its rows.")
def columns_of_vt(X_train, X_new, k):
    return left_over(X_new - X_train.mean(axis=0), directions(X_train)[:, :k].T)


def correlated_rows(rng, new=4, k=None):
    d = int(rng.integers(3, 7))
    X = rng.normal(size=(20 + new, d)) @ rng.normal(size=(d, d)) + rng.normal(0, 3, d)
    return case(X[:20], X[20:], int(rng.integers(1, d)) if k is None else k)


FOUR_ROWS = np.array([[0.0, 1], [8, 5], [3, 5], [5, 1]])
q3 = Function(
    novelty,
    points=3,
    # Full rank: rounding picks the sign of a null vector, and columns_of_vt depends on signs.
    visible=[
        case(FOUR_ROWS, np.array([[10.0, 6], [2, 7]]), 1),
        case(FOUR_ROWS, np.array([[7.0, 7]]), 0),
        case(FOUR_ROWS, np.array([[1.0, 4]]), 1),
    ],
    hidden={
        "a single new row": [correlated_rows(fixed, new=1)],
        "no components": [correlated_rows(fixed, k=0)],
    },
    draw=correlated_rows,
    mistakes=[not_centred, own_mean, part_kept, columns_of_vt],
    forbid=[
        "coursekit.decomposition.PCA",
        "coursekit.decomposition.principal_components",
        "sklearn",
    ],
)

# %% [markdown]
# ## q4. The weight of a word
#
# A collection has six documents, and `counts` gives how often one word occurs in each. What is that
# word's entropy weight $g_j$, as defined in section 13.4?


# %% tags=["grader"]
def entropy_weight(counts):
    p = np.array([count for count in counts if count]) / sum(counts)
    return 1 + p @ np.log(p) / np.log(len(counts))


@mistake("Divide the sum by log n, so that an evenly spread word gets exactly 0.")
def unscaled_entropy(counts):
    p = np.array([count for count in counts if count]) / sum(counts)
    return 1 + p @ np.log(p)


@mistake("n is the number of all documents, including those without the word.")
def only_documents_with_it(counts):
    p = np.array([count for count in counts if count]) / sum(counts)
    return 1 + p @ np.log(p) / np.log(len(p))


q4 = Number(
    entropy_weight,
    points=1,
    draw=lambda rng: {"counts": rng.permutation([0, 0, 0, *rng.integers(1, 10, 3)]).tolist()},
    tolerance=0.002,
    mistakes=[unscaled_entropy, only_documents_with_it],
)

# %% [markdown]
# ## q5. Fill in one row
#
# Write `fill_row(row, V, alpha)`, for the model of section 13.6 without a mean or biases. `row` has
# $d$ entries, with NaN where one is unknown, and row $j$ of the $d \times k$ matrix `V` is $v_j$.
# Find the $u$ that minimises
#
# $$\sum_{j \text{ known}} (\text{row}_j - u \cdot v_j)^2 + \alpha\|u\|^2, \qquad \alpha > 0 .$$
#
# Return the row with each unknown entry replaced by $u \cdot v_j$, and the known entries as they
# were. A 0 is a known value. If nothing is known, $u$ is zero.
#
# Do not use `coursekit.recommenders`, directly or through `complete_matrix`.


# %%
def fill_row(row, V, alpha):
    # BEGIN SOLUTION
    known = ~np.isnan(row)
    u = np.linalg.solve(V[known].T @ V[known] + alpha * np.eye(V.shape[1]), V[known].T @ row[known])
    return np.where(known, row, V @ u)
    # END SOLUTION


# %% tags=["grader"]
def ridge(Z, target, penalty):
    return np.linalg.solve(Z.T @ Z + penalty, Z.T @ target)


@mistake("The holes were fitted as if they were zeros. Both sums run over known entries only.")
def holes_as_zeros(row, V, alpha):
    u = ridge(V, np.nan_to_num(row), alpha * np.eye(V.shape[1]))
    return np.where(np.isnan(row), V @ u, row)


@mistake("You added α to every entry of the k × k matrix. The penalty belongs on its diagonal.")
def alpha_everywhere(row, V, alpha):
    known = ~np.isnan(row)
    u = np.linalg.pinv(V[known].T @ V[known] + alpha) @ V[known].T @ row[known]
    return np.where(known, row, V @ u)


@mistake("You replaced the known entries by the model's values too. Fill only the holes.")
def overwrites(row, V, alpha):
    known = ~np.isnan(row)
    return V @ ridge(V[known], row[known], alpha * np.eye(V.shape[1]))


def row_with_holes(rng):
    row = rng.normal(size=10)
    row[rng.choice(10, rng.integers(2, 6), replace=False)] = np.nan
    return case(row, rng.normal(size=(10, rng.integers(2, 4))), rng.uniform(0.2, 3))


q5 = Function(
    fill_row,
    points=3,
    visible=[
        case(np.array([2, np.nan, 6]), np.array([[1.0], [2], [3]]), 10.0),
        case(np.array([4, 2, np.nan]), np.array([[1.0, 0], [0, 1], [1, 1]]), 1.0),
        case(np.array([0, np.nan, 6]), np.array([[1.0], [2], [3]]), 2.0),
        case(np.array([np.nan, np.nan]), np.array([[1.0], [2]]), 1.0),
        case(np.array([5.0, 1]), np.array([[1.0], [2]]), 1.0),
    ],
    hidden={
        "little or nothing is known": [
            case(np.full(3, np.nan), fixed.normal(size=(3, 2)), 1.0),
            case(np.array([np.nan, 2, np.nan, np.nan]), fixed.normal(size=(4, 3)), 0.5),
        ],
        "known zeros and full rows": [
            case(np.array([0, 3, np.nan, 0]), fixed.normal(size=(4, 2)), 0.5),
            case(np.array([1.0, 2, 3]), fixed.normal(size=(3, 2)), 2.0),
        ],
    },
    draw=row_with_holes,
    mistakes=[holes_as_zeros, alpha_everywhere, overwrites],
    forbid=["coursekit.recommenders"],
)

# %% [markdown]
# ## q6. Reading the eigenvalues
#
# You link each of 500 points to its nearest neighbours and solve $Lf = \mu Df$. The five smallest
# eigenvalues are 0, 0, 0.002, 0.31 and 0.35. What does the graph look like?

# %% tags=["grader"]
q6 = Choice(
    points=1,
    options=[
        wrong(
            "It has three separate pieces.",
            "Each separate piece gives an eigenvalue of exactly 0. Count those again.",
        ),
        wrong(
            "It is connected, and has two clusters that are joined by only a few links.",
            "In a connected graph only a constant f cuts nothing, so 0 appears once.",
        ),
        right(
            "It has two separate pieces, and one of them has a bottleneck.",
            "Two zeros mean two pieces, and a third value near zero means one more cheap cut.",
        ),
        wrong(
            "It has five clusters, of which the last two are the most clearly separated.",
            "An eigenvalue is the cost of a relaxed cut, so a large one means poor separation.",
        ),
    ],
)

# %% [markdown]
# ## q7. Smoothing without a solver
#
# Section 13.9 shows that each $f_i$ is a weighted average of $z_i$ and the neighbours' values. That
# gives a way to approach the solution on a huge graph. Write `sweep_labels(W, z, strength,
# sweeps)`. Start from $f = z$. In each sweep, compute that average for *all nodes at once*, from
# the values of the sweep before. Return $f$ after `sweeps` sweeps, which may be 0.
#
# `W` is a dense symmetric matrix of weights with a zero diagonal, in which a node may have no
# links, and `strength` is $\lambda$.


# %%
def sweep_labels(W, z, strength, sweeps):
    # BEGIN SOLUTION
    f = z
    for _ in range(sweeps):
        f = (z + 2 * strength * W @ f) / (1 + 2 * strength * W.sum(axis=1))
    return f
    # END SOLUTION


# %% tags=["grader"]
@mistake("The sum over i and j meets each link twice, so the neighbours' weight is 2λ, not λ.")
def single_lambda(W, z, strength, sweeps):
    f = z
    for _ in range(sweeps):
        f = (z + strength * W @ f) / (1 + strength * W.sum(axis=1))
    return f


@mistake("Each sweep must pull towards the original z. Yours forgets it, and would end up flat.")
def forgets_z(W, z, strength, sweeps):
    for _ in range(sweeps):
        z = (z + 2 * strength * W @ z) / (1 + 2 * strength * W.sum(axis=1))
    return z


@mistake("Later nodes saw values from the same sweep. Build the new f apart from the old one.")
def one_at_a_time(W, z, strength, sweeps):
    f = z.copy()
    for _ in range(sweeps):
        for i in range(len(z)):
            f[i] = (z[i] + 2 * strength * W[i] @ f) / (1 + 2 * strength * W[i].sum())
    return f


def noisy_graph(rng):
    upper = np.triu(rng.random((7, 7)) * (rng.random((7, 7)) < 0.6), 1)
    return case(upper + upper.T, rng.random(7), rng.uniform(0.3, 2), int(rng.integers(2, 6)))


pair = np.array([[0.0, 1], [1, 0]])
q7 = Function(
    sweep_labels,
    points=3,
    visible=[
        *(case(pair, np.array([1.0, 0]), 0.5, sweeps) for sweeps in (1, 2, 0)),
        case(np.pad(pair, (1, 0)), np.array([0.4, 1, 0]), 0.5, 1),
        case(pair, np.array([1.0, 0]), 0.0, 1),
    ],
    hidden={
        "a node without links": [case(np.pad(3 * pair, (0, 1)), np.array([1, 0, 0.7]), 1.0, 3)],
        "no sweeps, or no strength": [
            case(pair, np.array([0.2, 0.9]), 1.0, 0),
            case(pair, np.array([0.3, 0.8]), 0.0, 4),
        ],
    },
    draw=noisy_graph,
    mistakes=[single_lambda, forgets_z, one_at_a_time],
)

# %% [markdown]
# ## q8. Twenty labels
#
# Write `label_posts(texts, known, labels)`. `texts` is a list of 1,000 shortened posts from the
# five newsgroups. `known` holds the positions of 20 of them, four from each group, and the array
# `labels` holds the names of their groups. Return a group name for every one of the 1,000 posts, in
# order.
#
# Twenty posts are too few for a classifier on words alone. Make the other 980 work for you. You may
# use all of `coursekit` except `coursekit.datasets`.
#
# Grading keeps the same 20 labelled posts, among 980 new ones that are like the practice posts.


# %%
def label_posts(texts, known, labels):
    # BEGIN SOLUTION
    from coursekit.clustering import neighbor_graph, smooth_labels
    from coursekit.decomposition import LSA
    from coursekit.text import BagOfWords

    counts = BagOfWords(min_documents=2, stop_words="english").fit_transform(texts)
    graph = neighbor_graph(LSA(10).fit_transform(counts), 15, metric="cosine")
    names = np.unique(labels)
    z, trust = np.zeros((len(texts), len(names))), np.zeros(len(texts))
    z[known], trust[known] = labels[:, None] == names, 1
    f = smooth_labels(graph, z, 1.0, trust)
    return names[(f - f.mean(axis=0)).argmax(axis=1)]
    # END SOLUTION


# %% tags=["grader"]
from functools import cache

from scipy.optimize import linear_sum_assignment

from autograder import edition_seed
from coursekit.clustering import KMeans, neighbor_graph, smooth_labels
from coursekit.datasets import load_newsgroups
from coursekit.decomposition import LSA
from coursekit.metrics import accuracy
from coursekit.text import BagOfWords, MultinomialNB, TfIdf, unit_rows


def post_trials():
    """Between unrelated samples, one method's accuracy can move by 0.1. So grading keeps the 20
    labelled posts, and replaces each of the others by a similar unseen post of its group."""
    posts, rng = load_newsgroups(), np.random.default_rng(edition_seed())
    groups = posts["Category"].to_numpy(str)
    texts = [" ".join(text.split()[:120]) for text in posts["Text"]]
    words = TfIdf("binary").fit_transform(BagOfWords(2, stop_words="english").fit_transform(texts))
    practice, unseen = np.split(rng.permutation(len(posts)), [1000])
    known, twins = [], []
    for group in np.unique(groups):
        places, pool = np.flatnonzero(groups[practice] == group), unseen[groups[unseen] == group]
        cosines = (words[practice[places[4:]]] @ words[pool].T).toarray()
        whole = np.rint(1e6 * cosines)  # so that every machine breaks ties alike
        known.extend(places[:4])
        twins.extend(pool[linear_sum_assignment(whole, maximize=True)[1]])
    known, grading = np.sort(known), practice.copy()
    grading[np.delete(np.arange(1000), known)] = rng.permutation(twins)
    return tuple(
        Trial(case([texts[row] for row in rows], known, groups[rows][known]), groups[rows])
        for rows in (practice, grading)
    )


@cache
def counts_of(*texts):
    return BagOfWords(min_documents=2, stop_words="english").fit_transform(texts)


def concepts_of(texts):
    return unit_rows(LSA(30).fit_transform(counts_of(*texts)))


def guessed_by_words(texts, known, labels):
    weighted = TfIdf("log").fit_transform(counts_of(*texts))
    return MultinomialNB().fit(weighted[known], labels).predict(weighted)


def seeds_of(texts, known, labels):
    z = np.zeros((len(texts), 5))
    z[known] = labels[:, None] == np.unique(labels)
    return z


def likeness_to_groups(rows, known, labels):
    return (
        rows
        @ unit_rows(np.array([rows[known[labels == g]].sum(axis=0) for g in np.unique(labels)])).T
    )


def nearest_group(rows, known, labels):
    return np.unique(labels)[likeness_to_groups(rows, known, labels).argmax(axis=1)]


def lesson_recipe(texts, known, labels, min_documents=5, concepts=50):
    counts = BagOfWords(min_documents, stop_words="english").fit_transform(texts)
    lsa, names = LSA(concepts).fit(counts), np.unique(labels)
    weighted = unit_rows(lsa.weighting_.transform(counts))
    z = MultinomialNB().fit(weighted[known], labels).predict(weighted)[:, None] == names
    graph = neighbor_graph(lsa.documents_, 10, metric="cosine")
    return names[smooth_labels(graph, z, 1).argmax(axis=1)]


def lesson_recipe_for_fewer_posts(texts, known, labels):
    return lesson_recipe(texts, known, labels, min_documents=2, concepts=20)


def clusters_named_by_vote(texts, known, labels):
    clusters = KMeans(5, metric="cosine").fit_predict(concepts_of(texts))
    votes = np.eye(5)[clusters].T @ seeds_of(texts, known, labels)
    return np.unique(labels)[votes.argmax(axis=1)][clusters]


def nearest_in_fifty_concepts(texts, known, labels):
    return nearest_group(unit_rows(LSA(50).fit_transform(counts_of(*texts))), known, labels)


def largest_share(run):
    return np.unique(run.result, return_counts=True)[1].max() / len(run.result)


def renamed_score(run):
    """The accuracy if each of its groups had the name that suits it best."""
    groups = (run.truth[run.result == name] for name in np.unique(run.result))
    return sum(np.unique(g, return_counts=True)[1].max() for g in groups) / len(run.truth)


CLUSTERING = r"KMeans|Spectral|Mixture|lloyd"
FACTORS = r"LSA|svd|SVD|PCA|NMF|LDA|spectral_"
STRENGTH = r"(\b(strength|lam\w*)( = |=)|smooth_labels\(.*, )"
NEIGHBOURS = r"(neighbor_graph\(.*, |\w*neighbou?rs ?= ?)"
COMPONENTS = r"(LSA|PCA|NMF)\((n_components=)?"
ON_THE_KNOWN = (
    r"(BagOfWords|LSA|PCA|NMF)\([^)]*\)\.fit\w*\([^)]*known|\b(bag|lsa)\.fit\w*\([^)]*known"
)


@mistake(
    "You choose the group that fits each post worst. Is the best one the largest or the smallest "
    "of your numbers?",
    sign=lambda run: (
        run.score < 0.1
        and run.has(r"argmin|(dist|norm).*argmax|argmax.*dist")
        and renamed_score(run) < 0.6
    ),
    at="argm",
)
def worst_group(texts, known, labels):
    return np.unique(labels)[likeness_to_groups(concepts_of(texts), known, labels).argmin(axis=1)]


@mistake(
    "Your groups are good, but some have the wrong names. The number of a cluster or a column "
    "means nothing by itself: check it against the labelled posts.",
    sign=lambda run: renamed_score(run) > max(0.6, run.score + 0.15),
    at="^return",
)
def names_out_of_step(texts, known, labels):
    likeness = likeness_to_groups(concepts_of(texts), known, labels)
    return np.unique(labels)[[1, 0, 2, 3, 4]][likeness.argmax(axis=1)]


@mistake(
    "You never use `known`. The labels belong to the posts at those positions, which are not the "
    "first twenty.",
    sign=lambda run: "known" in run.unused and run.score < 0.66 and run.lacks(CLUSTERING),
)
def first_twenty(texts, known, labels):
    return nearest_group(concepts_of(texts), np.arange(20), labels)


@mistake(
    "You smooth the groups' numbers as if they were amounts, but halfway between groups 0 and 2 is "
    "not group 1. Each group needs a column of its own.",
    sign=lambda run: (
        run.has("smooth_labels")
        and run.has(r"round|rint")
        and run.lacks("argm")
        and run.score < 0.7
    ),
    at="smooth_labels",
)
def numbers_smoothed(texts, known, labels):
    names, codes = np.unique(guessed_by_words(texts, known, labels), return_inverse=True)
    f = smooth_labels(neighbor_graph(concepts_of(texts)), codes)
    return names[f.round().astype(int)]


def smoothed(texts, known, labels, strength, neighbours=10):
    z = guessed_by_words(texts, known, labels)[:, None] == np.unique(labels)
    f = smooth_labels(neighbor_graph(concepts_of(texts), neighbours), z, strength)
    return np.unique(labels)[f.argmax(axis=1)]


def is_washed_out(run):
    is_strong = run.has(STRENGTH + r"([5-9]|\d{2,})(\.\d+)?([,)]|$)")
    return run.has("smooth_labels") and is_strong and largest_share(run) > 0.33


@mistake(
    "Your smoothing is so strong that every post ends at the mean of z, and gets the same group.",
    sign=lambda run: is_washed_out(run) and largest_share(run) > 0.99,
    at="smooth_labels",
)
def smoothed_flat(texts, known, labels):
    return smoothed(texts, known, labels, strength=10000)


@mistake(
    "Your smoothing is too strong. Every post is pulled towards the mean of z, so the group that "
    "is commonest there swallows the others.",
    sign=is_washed_out,
    at="smooth_labels",
)
def smoothed_too_much(texts, known, labels):
    return smoothed(texts, known, labels, strength=30)


@mistake(
    "Your smoothing is so weak that the posts keep their first guesses. The neighbours need a "
    "real say.",
    sign=lambda run: (
        run.has("smooth_labels")
        and run.has(STRENGTH + r"(0|0\.0\d*|0\.1|1e-\d+)([,)]|$)")
        and 0.45 < run.score < 0.76
    ),
    at="smooth_labels",
)
def smoothed_too_little(texts, known, labels):
    return smoothed(texts, known, labels, strength=0.01)


@mistake(
    "Your graph links each post to so many others that most links cross between groups.",
    sign=lambda run: run.has(NEIGHBOURS + r"[1-9]\d{2}\b") and run.score < 0.74,
    at=NEIGHBOURS,
)
def too_many_neighbours(texts, known, labels):
    return smoothed(texts, known, labels, strength=0.3, neighbours=100)


@mistake(
    "You keep too few concepts to tell five groups apart. The first is little more than the "
    "average post.",
    sign=lambda run: run.has(COMPONENTS + r"[1-3][,)]") and run.score < 0.74,
    at=COMPONENTS,
)
def too_few_concepts(texts, known, labels):
    return nearest_group(unit_rows(LSA(2).fit_transform(counts_of(*texts))), known, labels)


@mistake(
    "You learn the vocabulary or the concepts from the 20 labelled posts. That step needs no "
    "labels, and it is where the other 980 can help.",
    sign=lambda run: run.has(ON_THE_KNOWN) and run.score < 0.7,
    at=ON_THE_KNOWN,
)
def concepts_from_twenty(texts, known, labels):
    counts = counts_of(*texts)
    return nearest_group(unit_rows(LSA(10).fit(counts[known]).transform(counts)), known, labels)


@mistake(
    "You compare the posts by raw counts, which mostly reflect their lengths and their commonest "
    "words. Section 13.4 weights them first.",
    sign=lambda run: (
        run.score < 0.7
        and run.has(f"{FACTORS}|{CLUSTERING}|neighbor_graph")
        and (
            run.has("weighting=None")
            and run.lacks("TfIdf|Entropy")
            or run.lacks(r"LSA|TfIdf|Tfidf|Entropy|log|Mixture|LDA")
        )
    ),
    at=f"{FACTORS}|{CLUSTERING}|neighbor_graph",
)
def raw_counts(texts, known, labels):
    rows = LSA(30, weighting=None).fit_transform(BagOfWords(min_documents=2).fit_transform(texts))
    return nearest_group(rows, known, labels)


@mistake(
    "Your classifier learns from the words of the 20 labelled posts alone, and most words are in "
    "none of them. The other 980 can show which posts resemble which.",
    sign=lambda run: (
        0.25 < run.score < 0.7
        and run.lacks(f"{FACTORS}|{CLUSTERING}|graph|smooth|solve|^while|^for .* range")
    ),
    at=r"\.fit\(",
)
def labelled_posts_alone(texts, known, labels):
    return guessed_by_words(texts, known, labels)


@mistake(
    "You keep so many concepts that they are little better than the words. It is leaving most of "
    "them out that brings posts on one subject together.",
    sign=lambda run: run.has(COMPONENTS + r"(1[5-9]|[2-9]\d)\d\b") and 0.4 < run.score < 0.76,
    at=COMPONENTS,
)
def too_many_concepts(texts, known, labels):
    return nearest_group(unit_rows(LSA(200).fit_transform(counts_of(*texts))), known, labels)


@mistake(
    "Most posts get one and the same group from you, as they do when the labels never reach them "
    "and all five scores tie.",
    sign=lambda run: run.score < 0.4 and largest_share(run) > 0.75 and run.has("argmax"),
    at="smooth_labels|argmax",
)
def labels_never_spread(texts, known, labels):
    return np.unique(labels)[seeds_of(texts, known, labels).argmax(axis=1)]


q8 = Challenge(
    label_posts,
    points=3,
    data=post_trials(),
    score=accuracy,
    metric="accuracy",
    levels=[0.66, 0.76, 0.82],
    ceiling=0.96,  # clustering does better than the solution
    forbid=["coursekit.datasets"],
    mistakes=[
        worst_group,
        names_out_of_step,
        first_twenty,
        numbers_smoothed,
        smoothed_flat,
        smoothed_too_much,
        smoothed_too_little,
        too_many_neighbours,
        too_few_concepts,
        concepts_from_twenty,
        raw_counts,
        labelled_posts_alone,
        too_many_concepts,
        labels_never_spread,
    ],
    sound=[lesson_recipe_for_fewer_posts, clusters_named_by_vote],
    weak=[lesson_recipe, nearest_in_fifty_concepts],
)

# %% [markdown]
# ## q9. One component is enough?
#
# A colleague predicts which customers will default from 40 columns, among them income in dollars
# and the number of late payments. They run PCA on the table as it is, and find that the first
# component keeps 99.8% of the variance. They propose to give the classifier that component alone.
# In a paragraph, say what the component probably is, why the classifier may do badly even if the
# columns are standardised first, and how you would choose the number of components.

# %% tags=["grader"]
q9 = Written(
    rubric={
        "Says that the component is about the column with the largest units, such as income": 1,
        "Says that PCA ignores the label, and chooses k by validation with PCA fitted per fold": 1,
    }
)

# %% [markdown]
# The last question is for practice. It earns no points, and is checked like the others.
#
# ## p1. Error by rank
#
# Write `plot_errors(A)`. For every rank $k$ from 0 to the number of singular values, it plots
# $\|A - A_k\|_F / \|A\|_F$ against $k$, on linear axes. So the curve falls from 1 to 0. `A` is not
# all zeros. Label the axes with the words "rank" and "error", and do not call
# `approximation_errors`.
#
# Then try it on a product of two thin random matrices, with and without a little noise. Where is
# the bend?


# %%
def plot_errors(A):
    import matplotlib.pyplot as plt

    # BEGIN SOLUTION
    squares = np.linalg.svd(A, compute_uv=False) ** 2
    ranks = range(len(squares) + 1)
    plt.plot(ranks, [np.sqrt(squares[k:].sum() / squares.sum()) for k in ranks], "o-")
    plt.xlabel("Rank")
    plt.ylabel("Relative error")
    # END SOLUTION


# %% tags=["grader"]
def draw_curve(errors):
    import matplotlib.pyplot as plt

    plt.plot(errors)


def shares_left(A, power):
    sizes = np.linalg.svd(A, compute_uv=False) ** power
    return np.array([sizes[k:].sum() for k in range(len(sizes) + 1)]) / sizes.sum()


@mistake("That is the share of the squared error. The norm is its square root.")
def squared_errors(A):
    draw_curve(shares_left(A, 2))


@mistake("You added up the singular values that are left out. It is their squares that add up.")
def values_added(A):
    draw_curve(shares_left(A, 1))


@mistake("Your errors are in the units of A. Divide by its norm, so that the curve starts at 1.")
def absolute_errors(A):
    draw_curve(np.sqrt(shares_left(A, 2)) * np.linalg.norm(A))


@mistake("Your curve stops one rank short. With every layer kept, the error is 0.")
def last_rank_missing(A):
    draw_curve(np.sqrt(shares_left(A, 2))[:-1])


p1 = Figure(
    plot_errors,
    points=0,
    labels={"x": "rank", "y": "error"},
    visible=[case(np.diag([3.0, 4])), case(np.array([[2.0, 0, 1], [0, 1, 0]]))],
    draw=lambda rng: case(fading_matrix(rng, 9, rng.integers(3, 7))),
    atol=1e-6,  # the root of a rounding error, at the last rank
    mistakes=[squared_errors, values_added, absolute_errors, last_rank_missing],
    forbid=["coursekit.decomposition.approximation_errors"],
)
