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


q3 = Function(
    novelty,
    points=3,
    # Full rank: rounding picks the sign of a null vector, and columns_of_vt depends on signs.
    visible=[case(np.array([[0.0, 1], [8, 5], [3, 5], [5, 1]]), np.array([[10.0, 6], [2, 7]]), 1)],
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
    visible=[case(pair, np.array([1.0, 0]), 0.5, 1), case(pair, np.array([1.0, 0]), 0.5, 2)],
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
from autograder import edition_seed
from coursekit.datasets import load_newsgroups
from coursekit.metrics import accuracy


def few_labels(posts):
    groups = posts["Category"].to_numpy(str)
    known = np.sort(np.concatenate([np.flatnonzero(groups == g)[:4] for g in np.unique(groups)]))
    texts = [" ".join(text.split()[:120]) for text in posts["Text"]]
    return Trial(case(texts, known, groups[known]), groups)


shuffled = load_newsgroups().iloc[np.random.default_rng(edition_seed()).permutation(2965)]
q8 = Challenge(
    label_posts,
    points=3,
    data=(few_labels(shuffled[:1000]), few_labels(shuffled[1000:2000])),
    score=accuracy,
    metric="accuracy",
    levels=[0.66, 0.76, 0.82],
    forbid=["coursekit.datasets"],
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
