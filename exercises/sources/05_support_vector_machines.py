# %% [markdown]
# # Assignment 5. Support vector machines
#
# This assignment follows [lesson 5](../notebooks/05_support_vector_machines.ipynb). Tables and
# vectors reach your functions as numpy arrays, with a row per example. Labels are −1 and +1 unless
# a question says otherwise.

# %%
import numpy as np

from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Standardizer
from coursekit.svm import KernelSVM

# %% [markdown]
# ## q1. An objective with two prices
#
# Missing a tumour is worse than a false alarm, so the two classes may get different values of C.
#
# Write `objective(w, b, X, y, C_negative, C_positive)`. It returns $\frac12\|w\|^2$ plus the sum of
# the examples' hinge losses, each multiplied by the C of its own class. The score is
# $f(x) = w \cdot x + b$. **Here the labels in `y` are 0 and 1**, as they often are in a file; 1 is
# the positive class, and one class may be absent. Do not call `coursekit.losses` or
# `coursekit.svm`.


# %%
def objective(w, b, X, y, C_negative, C_positive):
    # BEGIN SOLUTION
    hinge = np.maximum(0, 1 - (2 * y - 1) * (X @ w + b))
    return w @ w / 2 + np.where(y == 1, C_positive, C_negative) @ hinge
    # END SOLUTION


# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    Function,
    Number,
    Written,
    case,
    holdout,
    mistake,
    right,
    wrong,
)


def priced_losses(w, b, X, y, C_negative, C_positive):
    return np.where(y == 1, C_positive, C_negative) * np.maximum(0, 1 - (2 * y - 1) * (X @ w + b))


@mistake("With a label of 0, y·f(x) is 0 whatever the score. A margin needs labels of −1 and +1.")
def labels_left_alone(w, b, X, y, C_negative, C_positive):
    return w @ w / 2 + np.where(y == 1, C_positive, C_negative) @ np.maximum(0, 1 - y * (X @ w + b))


@mistake("Your penalty is twice too large. Look at the factor in front of ‖w‖².")
def no_half(w, b, X, y, C_negative, C_positive):
    return w @ w + priced_losses(w, b, X, y, C_negative, C_positive).sum()


@mistake("You averaged the losses. In this form of the objective, C multiplies their sum.")
def averaged(w, b, X, y, C_negative, C_positive):
    return w @ w / 2 + priced_losses(w, b, X, y, C_negative, C_positive).mean()


@mistake("A margin above 1 earns a negative loss in your code. The hinge stops at 0.")
def no_floor(w, b, X, y, C_negative, C_positive):
    return w @ w / 2 + np.where(y == 1, C_positive, C_negative) @ (1 - (2 * y - 1) * (X @ w + b))


def draw_line_and_points(rng):
    n, d = rng.integers(8, 25), rng.integers(2, 6)
    return rng.normal(size=d), rng.normal(), rng.normal(size=(n, d)), rng.permutation(n) % 2


LINE, W = np.array([[0.0], [1.0], [3.0], [6.0]]), np.array([0.5])
LABELS, SIGNS = np.array([0, 0, 1, 1]), np.array([-1.0, -1.0, 1.0, 1.0])

q1 = Function(
    objective,
    points=2,
    visible=[
        case(W, -1.0, LINE, LABELS, 1.0, 4.0),
        case(W, 0.25, LINE[:2], LABELS[2:], 3.0, 2.0),
        case(W, 0.25, LINE[:2], LABELS[:2], 3.0, 2.0),
    ],
    hidden={
        "no loss at all, or only one class": [
            case(4 * W, -4.0, LINE, LABELS, 2.0, 3.0),
            case(W, -1.0, LINE, np.zeros(4, dtype=int), 2.0, 5.0),
            case(W, -1.0, LINE, np.ones(4, dtype=int), 2.0, 5.0),
        ]
    },
    draw=lambda rng: case(*draw_line_and_points(rng), *rng.uniform(0.2, 5, 2).tolist()),
    mistakes=[labels_left_alone, no_half, averaged, no_floor],
    forbid=["coursekit.losses", "coursekit.svm"],
)

# %% [markdown]
# ## q2. A hinge without a corner
#
# Squaring the hinge makes it smooth:
#
# $$J(w, b) = \tfrac12\|w\|^2 + C \sum_i \max\bigl(0,\; 1 - y_i(w \cdot x_i + b)\bigr)^2 .$$
#
# Work out its gradient on paper. Then write `gradient(w, b, X, y, C)`, which returns one array of
# d + 1 numbers: the derivatives with respect to $w_1, \dots, w_d$, and last the derivative with
# respect to $b$.


# %%
def gradient(w, b, X, y, C):
    # BEGIN SOLUTION
    pull = 2 * C * y * np.maximum(0, 1 - y * (X @ w + b))
    return np.append(w - X.T @ pull, -pull.sum())
    # END SOLUTION


# %% tags=["grader"]
def from_pull(w, X, pull):
    return np.append(w - X.T @ pull, -pull.sum())


@mistake("That is the plain hinge's slope. With the square, a larger shortfall pulls harder.")
def plain_hinge(w, b, X, y, C):
    return from_pull(w, X, C * y * (y * (X @ w + b) < 1))


@mistake("The loss's part is half of what it should be. What is the derivative of u²?")
def no_two(w, b, X, y, C):
    return from_pull(w, X, C * y * np.maximum(0, 1 - y * (X @ w + b)))


@mistake("Points with a margin above 1 pull in your code. Their loss is flat, so they should not.")
def everyone_pulls(w, b, X, y, C):
    return from_pull(w, X, 2 * C * y * (1 - y * (X @ w + b)))


@mistake("The loss's part has the wrong sign. The shortfall 1 − y·f falls as the margin grows.")
def uphill(w, b, X, y, C):
    return from_pull(w, X, -2 * C * y * np.maximum(0, 1 - y * (X @ w + b)))


@mistake("Your last entry includes b itself. The penalty covers w only.")
def penalised_intercept(w, b, X, y, C):
    pull = 2 * C * y * np.maximum(0, 1 - y * (X @ w + b))
    return np.append(w - X.T @ pull, b - pull.sum())


def draw_for_gradient(rng):
    w, b, X, y = draw_line_and_points(rng)
    return case(w, b, X, 2.0 * y - 1, rng.uniform(0.2, 5))


q2 = Function(
    gradient,
    points=3,
    visible=[
        case(W, -1.25, LINE, SIGNS, 3.0),
        case(W, 0.0, LINE[3:], SIGNS[3:], 1.0),
        case(np.array([0.5, -1.0]), 0.0, np.array([[1.0, 0], [2, 1], [0, 3]]), SIGNS[1:], 1.0),
    ],
    hidden={
        "every margin is at least 1": [case(4 * W, -4.0, LINE, SIGNS, 2.0)],
        "a single example": [case(np.array([1.0, -2]), 0.5, np.array([[3.0, 1]]), SIGNS[:1], 2.0)],
    },
    draw=draw_for_gradient,
    mistakes=[plain_hinge, no_two, everyone_pulls, uphill, penalised_intercept],
    rtol=1e-5,
    atol=1e-5,
)

# %% [markdown]
# ## q3. From the dual to the margin
#
# A linear SVM in the plane has just two support vectors: `positive`, with label +1, and `negative`,
# with label −1. Neither is at the limit α = C, and both have the same α. What is that α?
#
# Use what you know about $w$ in terms of α, and about the width of the margin.


# %% tags=["grader"]
def shared_alpha(positive, negative):
    return 2 / np.sum(np.subtract(positive, negative) ** 2)


@mistake("That is ‖w‖. One more step: w is α times the difference between the two points.")
def length_of_w(positive, negative):
    return 2 / np.linalg.norm(np.subtract(positive, negative))


@mistake("You took the margin's width as 1/‖w‖. That is the distance to one edge only.")
def half_width(positive, negative):
    return 1 / np.sum(np.subtract(positive, negative) ** 2)


@mistake("That is the width of the margin. Get ‖w‖ from it, and then α from ‖w‖.")
def width(positive, negative):
    return np.linalg.norm(np.subtract(positive, negative))


q3 = Number(
    shared_alpha,
    points=1,
    draw=lambda rng: {
        "positive": (rng.integers(12, 25, 2) / 10).tolist(),
        "negative": (rng.integers(-5, 8, 2) / 10).tolist(),
    },
    tolerance=0.002,
    mistakes=[length_of_w, half_width, width],
)

# %% [markdown]
# ## q4. Predict with a kernel
#
# A paper reports an SVM with the kernel $K(x, x') = \exp\bigl(-\|x - x'\|^2 / (2s^2)\bigr)$, where
# $s$ is its `width`. It lists the training rows `X`, their labels `y`, their dual variables `alpha`
# and the intercept `b`.
#
# Write `kernel_scores(X_new, X, y, alpha, b, width)`: an array with the score $f(x)$ of each row of
# `X_new`. Do not call `coursekit.kernels`, `coursekit.svm` or `sklearn`.


# %%
def kernel_scores(X_new, X, y, alpha, b, width):
    # BEGIN SOLUTION
    squared = ((X_new[:, None] - X) ** 2).sum(axis=2)
    return np.exp(-squared / (2 * width**2)) @ (alpha * y) + b
    # END SOLUTION


# %% tags=["grader"]
def squares(A, B):
    return ((A[:, None] - B) ** 2).sum(axis=2)


@mistake("All your bumps point upward. α is never negative, so the sign must come from elsewhere.")
def no_labels(X_new, X, y, alpha, b, width):
    return np.exp(-squares(X_new, X) / (2 * width**2)) @ alpha + b


@mistake("You used the distance itself. This kernel uses its square.")
def unsquared(X_new, X, y, alpha, b, width):
    return np.exp(-np.sqrt(squares(X_new, X)) / (2 * width**2)) @ (alpha * y) + b


@mistake("Your code multiplies by s² in the exponent. All of 2s² divides; check your brackets.")
def misplaced_brackets(X_new, X, y, alpha, b, width):
    return np.exp(-squares(X_new, X) / 2 * width**2) @ (alpha * y) + b


@mistake("You added b once for each training row. It is added once, outside the sum.")
def intercept_inside(X_new, X, y, alpha, b, width):
    return np.exp(-squares(X_new, X) / (2 * width**2)) @ (alpha * y) + b * len(y)


def draw_dual(rng, n, C):
    """Labels, and α inside the box with Σαy = 0."""
    y, alpha = 2.0 * (rng.permutation(n) % 2) - 1, rng.uniform(0, C, n)
    totals = np.where(y > 0, alpha[y > 0].sum(), alpha[y < 0].sum())
    return y, alpha * totals.min() / totals


def draw_model(rng):
    n, m, d = rng.integers(5, 15), rng.integers(2, 8), rng.integers(2, 5)
    tables = rng.normal(size=(m, d)), rng.normal(size=(n, d))
    return case(*tables, *draw_dual(rng, n, 3), rng.normal(), rng.uniform(1.2, 3))


ALPHA = np.array([0.0, 1.5, 1.0, 0.5])

q4 = Function(
    kernel_scores,
    points=3,
    visible=[
        case(np.array([[1.0], [4.0]]), LINE, SIGNS, ALPHA, 0.25, 2.0),
        case(np.array([[5.0]]), LINE, SIGNS, ALPHA, 1.0, 3.0),
    ],
    hidden={
        "a single new row": [case(np.array([[2.0]]), LINE, SIGNS, ALPHA, -0.5, 1.5)],
        "new rows far from all the training rows": [
            case(np.array([[-500.0], [900.0]]), LINE, SIGNS, ALPHA, -0.3, 0.5)
        ],
    },
    draw=draw_model,
    mistakes=[no_labels, unsquared, misplaced_brackets, intercept_inside],
    forbid=["coursekit.kernels", "coursekit.svm", "sklearn"],
)

# %% [markdown]
# ## q5. One step of SMO, for any pair
#
# The library chooses its pair so that the step $t$ is always positive. Your version is given the
# pair, so the best step may be negative or zero.
#
# Write `smo_step(K, y, alpha, C, i, j)`. It returns the whole array α after changing $\alpha_i$ and
# $\alpha_j$ to make the dual objective as large as possible, while $0 \le \alpha \le C$ and
# $\sum_k \alpha_k y_k = 0$ still hold. The given `alpha` meets those constraints, `K` is the kernel
# matrix, `i` and `j` are different row numbers, and $K_{ii} + K_{jj} - 2K_{ij}$ is above 0. Do not
# call `coursekit.svm`.


# %%
def smo_step(K, y, alpha, C, i, j):
    # BEGIN SOLUTION
    beta = alpha * y
    residual = y - K @ beta
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    t = (residual[i] - residual[j]) / (K[i, i] + K[j, j] - 2 * K[i, j])
    t = min(t, high[i] - beta[i], beta[j] - low[j])
    t = max(t, low[i] - beta[i], beta[j] - high[j])
    beta[i] += t
    beta[j] -= t
    return beta * y
    # END SOLUTION


# %% tags=["grader"]
def step_and_room(K, y, alpha, C, i, j):
    """The best step without the box, and the least and greatest steps that the box allows."""
    beta, low, high = alpha * y, np.minimum(0, C * y), np.maximum(0, C * y)
    residual = y - K @ beta
    return (
        (residual[i] - residual[j]) / (K[i, i] + K[j, j] - 2 * K[i, j]),
        max(low[i] - beta[i], beta[j] - high[j]),
        min(high[i] - beta[i], beta[j] - low[j]),
    )


def moved(y, alpha, i, j, t):
    rows = np.arange(len(y))
    return alpha + t * y * (rows == i) - t * y * (rows == j)


@mistake("Your step can leave the box. Shorten it so that both α stay between 0 and C.")
def no_box(K, y, alpha, C, i, j):
    return moved(y, alpha, i, j, step_and_room(K, y, alpha, C, i, j)[0])


@mistake("You clip each α on its own, which breaks Σαy = 0. Limit the step that they share.")
def clipped_separately(K, y, alpha, C, i, j):
    return moved(y, alpha, i, j, step_and_room(K, y, alpha, C, i, j)[0]).clip(0, C)


@mistake("You limit a positive step, but not a negative one. The box has walls on both sides.")
def one_wall(K, y, alpha, C, i, j):
    t, _, most = step_and_room(K, y, alpha, C, i, j)
    return moved(y, alpha, i, j, min(t, most))


@mistake("You never take a negative step. For some pairs the dual rises in that direction.")
def only_forward(K, y, alpha, C, i, j):
    t, _, most = step_and_room(K, y, alpha, C, i, j)
    return moved(y, alpha, i, j, np.clip(t, 0, most))


@mistake("You returned β = αy, which is negative for the negative class. Convert it back to α.")
def returns_beta(K, y, alpha, C, i, j):
    return y * moved(y, alpha, i, j, np.clip(*step_and_room(K, y, alpha, C, i, j)))


def draw_pair(rng):
    n, C = rng.integers(5, 12), rng.uniform(1, 6)
    points = rng.normal(size=(n, 3))
    K = np.exp(-0.4 * squares(points, points))
    return case(K, *draw_dual(rng, n, C), C, *rng.permutation(n)[:2].tolist())


GRAM, ZEROS = LINE @ LINE.T, np.zeros(4)
SOME = np.array([0.1, 0.3, 0.3, 0.1])

q5 = Function(
    smo_step,
    points=3,
    visible=[
        case(GRAM, SIGNS, ZEROS, 10.0, 2, 1),
        case(GRAM, SIGNS, np.array([0.0, 0.1, 0.0, 0.1]), 0.2, 2, 1),
        case(GRAM, SIGNS, ZEROS, 0.25, 1, 2),
        case(GRAM, SIGNS, np.array([0.4, 0.05, 0.05, 0.4]), 0.42, 0, 1),
        case(GRAM, SIGNS, np.array([0.4, 0.05, 0.05, 0.4]), 0.42, 3, 2),
        case(GRAM, SIGNS, np.array([0.2, 0.2, 0.3, 0.1]), 0.32, 3, 2),
        case(GRAM, SIGNS, ZEROS, 0.5, 0, 1),
    ],
    hidden={
        "two points of the same class": [
            case(GRAM, SIGNS, SOME, C, i, j)
            for C in (0.35, 1.0)
            for i, j in [(0, 1), (1, 0), (2, 3), (3, 2)]
        ],
        "a pair that cannot move": [
            case(GRAM, SIGNS, ZEROS, 1.0, 2, 3),
            case(GRAM, SIGNS, np.array([0.0, 0.2, 0.2, 0.0]), 0.2, 1, 2),
        ],
    },
    draw=draw_pair,
    mistakes=[no_box, clipped_separately, one_wall, only_forward, returns_beta],
    forbid=["coursekit.svm"],
    atol=1e-5,
)

# %% [markdown]
# ## q6. Which points matter?
#
# A linear SVM has been trained with C = 2. Which of these statements must be true?

# %% tags=["grader"]
q6 = Choice(
    points=1,
    options=[
        right(
            "A training point that is misclassified has α = 2.",
            "Its margin is below 1, so it pulls with the full force C.",
        ),
        wrong(
            "A training point that is classified correctly has α = 0.",
            "A point can be on the right side of the boundary and still inside the margin.",
        ),
        wrong(
            "Every support vector lies exactly on an edge of the margin.",
            "That holds for a hard margin. With a soft one, think of the points with α = C.",
        ),
        right(
            "Deleting a point whose margin is 1.7 and training again gives the same w.",
            "Its α is 0, so it has no part in the solution.",
        ),
        wrong(
            "The two classes have the same number of support vectors.",
            "Σαy = 0 balances the classes' total α, which need not be shared among equally many.",
        ),
    ],
)

# %% [markdown]
# ## q7. Read the symptoms
#
# An RBF SVM on standardised features is right on 100% of its training rows and on 61% of held-out
# rows. Every training row is a support vector, and nearly every held-out row gets the same score.
# Which change is most likely to help?

# %% tags=["grader"]
q7 = Choice(
    points=1,
    options=[
        wrong(
            "Raise C", "The training rows are already all right; a higher C has nothing to mend."
        ),
        wrong("Raise γ", "The bumps would get narrower. Do they reach the held-out rows now?"),
        wrong(
            "Lower C",
            "That lowers the bumps, but does not make them reach any farther than they do now.",
        ),
        right(
            "Lower γ",
            "The bumps are too narrow to reach any other point, so a new row's score is just b.",
        ),
    ],
)

# %% [markdown]
# ## q8. The first half of the alphabet
#
# Each row has 16 measurements of a printed capital letter. The label is +1 for A to M, and −1 for
# N to Z. Write `classify_letters(X_train, y_train, X_test)`, which returns a label for each row of
# `X_test`. Here the two tables are DataFrames. It is scored by accuracy.
#
# Follow the lesson's procedure. Run your search, with `coursekit.svm.svm_grid` for example, in a
# cell of your own on the practice data; start with three or four values of each setting, since a
# full grid is slow here. Then write the settings that you chose into the function, so that it
# trains just one model. Do not use `coursekit.datasets`.


# %%
def classify_letters(X_train, y_train, X_test):
    # BEGIN SOLUTION
    model = make_pipeline(Standardizer(), KernelSVM(C=4, gamma=1 / 2))
    return model.fit(X_train, y_train).predict(X_test)
    # END SOLUTION


# %% tags=["grader"]
from coursekit.datasets import load_letter
from coursekit.metrics import accuracy
from coursekit.svm import LinearSVM

letters = load_letter().sample(2400, random_state=0)
SCALING = r"Standard|[Ss]cal(er|e\()|std\(|standard_recipe|[Nn]ormali|\bm(ax|in)\(|/ 1[56]\b"
KERNEL_SVM = r"\b(KernelSVM|SVC)\("
LARGE = r"([2-9]|[1-9]\d+)(\.\d+)?|2 \*\* [1-9]"
NO_SEARCH = r"Search|grid|coarse_to_fine|cross_val|\*\*[a-z]"


def sets(run, name, number):
    """Whether the code gives the setting a value that is written like this."""
    place = r"C, gamma = \(" + ("" if name == "C" else "[^,]+, ")
    return run.has(rf"(\b(best_)?{name}'?( ?=|:) ?|{place})({number})(?![\d.e]| ?[*/])")


def fits_raw_rows(run):
    return run.has(r"\.fit\(X_train, y_train") and run.lacks(r"^X_train\b.*= |[Pp]ipeline")


def is_lopsided(run):
    """Half of the letters are in each class."""
    return abs(run.result.mean()) > 0.2


def standardised(model, X_train, y_train, X_test):
    return make_pipeline(Standardizer(), model).fit(X_train, y_train).predict(X_test)


def wider_bumps(X_train, y_train, X_test):
    return standardised(KernelSVM(C=8, gamma=1 / 4), X_train, y_train, X_test)


def searched_on_raw_columns(X_train, y_train, X_test):
    """The columns all run from 0 to 15, so scaling is not essential."""
    return KernelSVM(C=10, gamma=0.05).fit(X_train, y_train).predict(X_test)


@mistake(
    "Your model learns from standardised rows, and is then asked about raw ones. "
    "The test rows need the same transformation.",
    sign=lambda run: (
        run.score < 0.7
        and run.has(r"transform\(X_train|X_train.* - .*\) / ")
        and run.has(r"(predict|decision_function)\((np\.\w+\()?X_test")
        and run.lacks(r"transform\(X_test|^X_test\b.*= |X_test.* - |[Pp]ipeline")
    ),
    at=r"\(X_test",
)
def raw_test_rows(X_train, y_train, X_test):
    Z = Standardizer().fit_transform(X_train)
    return KernelSVM(C=4, gamma=1 / 2).fit(Z, y_train).predict(np.asarray(X_test))


@mistake(
    "Your model learns from raw rows, and is then asked about standardised ones. "
    "Both tables need the same transformation.",
    sign=lambda run: run.score < 0.7 and run.has(r"transform\(X_test") and fits_raw_rows(run),
    at=r"\.fit\(X_train, y",
)
def raw_training_rows(X_train, y_train, X_test):
    Z = Standardizer().fit(X_train).transform(X_test)
    return KernelSVM(C=4, gamma=1 / 2).fit(X_train, y_train).predict(Z)


@mistake(
    "Your boundary is flat, and no flat boundary parts thirteen letters from thirteen others. "
    "The lesson's procedure does not stop at the linear model.",
    sign=lambda run: (
        0.62 < run.score < 0.78
        and (
            run.has(r"kernel='linear'|linear_kernel")
            or (run.has(r"LinearSV|LogisticRegression|subgradient") and run.lacks(KERNEL_SVM))
        )
    ),
    at="[Ll]inear|Logistic",
)
def flat_boundary(X_train, y_train, X_test):
    return standardised(LinearSVM(C=0.1), X_train, y_train, X_test)


@mistake(
    "Your model learns from only a part of the training rows. A sample speeds up a search, "
    "but the last model should have them all.",
    sign=lambda run: (
        run.score > 0.62
        and run.has(r"\.fit\(.*(\[:[1-6]?\d\d\b|\.head\()|= X_train(\.iloc)?\[:[1-6]?\d\d\]")
        and run.lacks(NO_SEARCH)
    ),
    at=r"\[:\d|\.head\(",
)
def few_rows(X_train, y_train, X_test):
    model = make_pipeline(Standardizer(), KernelSVM(C=4, gamma=1 / 4))
    return model.fit(X_train[:300], y_train[:300]).predict(X_test)


@mistake(
    "Your SVM has the default C and γ, which are too stiff for these letters. "
    "Search for both, and write the winners into the function.",
    sign=lambda run: (
        run.score > 0.75
        and run.has(KERNEL_SVM)
        and run.lacks(rf"{NO_SEARCH}|poly|sigmoid|gamma(?!='scale')|\bC\b(?!=1(\.0)?[,)])")
        and run.lacks(rf"{KERNEL_SVM}(?!\)|kernel=|C=|gamma=|random_state=)")
    ),
    at=KERNEL_SVM,
)
def default_settings(X_train, y_train, X_test):
    return standardised(KernelSVM(), X_train, y_train, X_test)


@mistake(
    "Your γ is too large for the raw columns, whose distances are long. "
    "A γ that was chosen on standardised columns suits only those.",
    sign=lambda run: (
        run.has(KERNEL_SVM)
        and (run.lacks(SCALING) or fits_raw_rows(run))
        and sets(run, "gamma", r"0\.[2-9]\d*|1(\.0)?|1 / [2-5]|2 \*\* \(?-[12]\)?")
    ),
    at="gamma",
)
def not_standardised(X_train, y_train, X_test):
    return KernelSVM(C=4, gamma=1 / 2).fit(X_train, y_train).predict(X_test)


@mistake(
    "Your γ is too large: the bumps are so narrow that many test rows are reached by none, and "
    "all get one label. Was it chosen on held-out rows, and copied to the right place?",
    sign=lambda run: (
        is_lopsided(run)
        and (
            sets(run, "gamma", LARGE)
            or (run.has(r"(score|accuracy)\(.*y_train") and run.lacks("cross_val|[Ff]old|split"))
        )
    ),
    at="gamma",
)
def narrow_bumps(X_train, y_train, X_test):
    return standardised(KernelSVM(C=4, gamma=8), X_train, y_train, X_test)


@mistake(
    "Every test row gets one label. Your γ is so large that no bump reaches them, and your C is "
    "small. Have the two changed places?",
    sign=lambda run: (
        abs(run.result.mean()) == 1
        and sets(run, "gamma", LARGE)
        and sets(run, "C", r"0\.\d+|1 / \d+")
    ),
    at="gamma",
)
def settings_swapped(X_train, y_train, X_test):
    return standardised(KernelSVM(C=0.25, gamma=8), X_train, y_train, X_test)


@mistake(
    "Your C is so small that errors on the training rows cost almost nothing, and the model "
    "underfits. A small C is a strong penalty.",
    sign=lambda run: (
        run.has(KERNEL_SVM)
        and (
            sets(run, "C", r"0\.[0-2]\d*|1e-\d+|1 / ([4-9]|\d\d+)|2 \*\* \(?-[2-9]\)?")
            or run.has(rf"{KERNEL_SVM}0\.[0-2]")
        )
    ),
    at=rf"\bC\b|{KERNEL_SVM}",
)
def small_C(X_train, y_train, X_test):
    return standardised(KernelSVM(C=0.05, gamma=1 / 4), X_train, y_train, X_test)


@mistake(
    "Your γ is too small: the bumps are so wide that the boundary can hardly bend. "
    "If the best cell was on an edge of your grid, widen the grid.",
    sign=lambda run: (
        run.has(KERNEL_SVM)
        and (
            sets(run, "gamma", r"0\.00[0-4]\d*|1e-\d+|1 / [2-9]\d\d+")
            or (
                run.has(SCALING)
                and sets(run, "gamma", r"0\.0[0-3]\d*|1 / ([3-9]\d|1\d\d)|2 \*\* \(?-[5-9]\)?")
            )
        )
    ),
    at="gamma",
)
def wide_bumps(X_train, y_train, X_test):
    return standardised(KernelSVM(C=4, gamma=0.01), X_train, y_train, X_test)


q8 = Challenge(
    classify_letters,
    points=3,
    data=holdout(letters.drop(columns="lettr"), np.where(letters["lettr"] <= "M", 1, -1)),
    score=accuracy,
    metric="accuracy",
    levels=[0.79, 0.875],
    forbid=["coursekit.datasets"],
    mistakes=[
        raw_test_rows,
        raw_training_rows,
        flat_boundary,
        few_rows,
        default_settings,
        not_standardised,
        narrow_bumps,
        settings_swapped,
        small_C,
        wide_bumps,
    ],
    sound=[wider_bumps, searched_on_raw_columns],
)

# %% [markdown]
# ## q9. Review a search
#
# A colleague has 400 rows, with features that range from fractions to tens of thousands. They try
# an RBF SVM on the raw features with C and γ each in {0.01, 0.1, 1}. The best cell is C = 1,
# γ = 0.01, with a cross-validated accuracy of 71%. They report: "The best possible SVM gets 71% on
# new data."
#
# Give three separate reasons to doubt that sentence. For each, say whether it suggests that 71% is
# too high or too low, and what you would do about it.

# %% tags=["grader"]
q9 = Written(
    rubric={
        "Unscaled features rule the distances, so the figure is probably too low; standardise "
        "inside each fold": 1,
        "The best cell is in a corner, so better settings may lie outside; widen the grid": 1,
        "The best of several noisy estimates is too high on average; confirm it on rows that "
        "played no part in the choice": 1,
    }
)

# %% [markdown]
# The next question is for practice. It earns no points, and is checked like the others.

# %% [markdown]
# ## p1. Distance without coordinates
#
# A kernel is a dot product of features, $K(x, x') = \phi(x) \cdot \phi(x')$, so it gives distances
# between them too. Let $m = \frac1n \sum_i \phi(x_i)$ be the centre of the n rows of `X`. A row
# that is far from it is unusual.
#
# Write `distance_to_centre(kernel, X, X_new)`: an array with the **squared** distance
# $\|\phi(x) - m\|^2$ for each row $x$ of `X_new`. Expand it as $\phi(x) \cdot \phi(x) -
# 2\,\phi(x) \cdot m + m \cdot m$, and write each term with $K$.
#
# `kernel` is a function, and may be any kernel. `kernel(A, B)` takes two tables, and returns a
# matrix with a row for each row of `A` and a column for each row of `B`. With
# `lambda A, B: A @ B.T` you should get the ordinary squared distance to the mean row.


# %%
def distance_to_centre(kernel, X, X_new):
    # BEGIN SOLUTION
    own = np.diag(kernel(X_new, X_new))
    return own - 2 * kernel(X_new, X).mean(axis=1) + kernel(X, X).mean()
    # END SOLUTION


# %% tags=["grader"]
@mistake("You took K(x, x) to be 1. That is true of the RBF kernel, but not of every kernel.")
def unit_length(kernel, X, X_new):
    return 1 - 2 * kernel(X_new, X).mean(axis=1) + kernel(X, X).mean()


@mistake("Your m·m pairs each row of X only with itself. A product of two sums has every pair.")
def diagonal_only(kernel, X, X_new):
    own = np.diag(kernel(X_new, X_new))
    return own - 2 * kernel(X_new, X).mean(axis=1) + np.diag(kernel(X, X)).mean()


@mistake("You averaged the rows, and then applied φ. The centre is the average of their features.")
def centre_of_the_rows(kernel, X, X_new):
    return distance_to_centre(kernel, X.mean(axis=0, keepdims=True), X_new)


@mistake("Your m·m is n times too large. Each of its two factors brings a 1/n.")
def divided_once(kernel, X, X_new):
    return distance_to_centre(kernel, X, X_new) + (len(X) - 1) * kernel(X, X).mean()


def dot_product(A, B):
    return A @ B.T


def quadratic(A, B):
    return (1 + A @ B.T) ** 2


def bump(A, B):
    return np.exp(-((A[:, None] - B) ** 2).sum(axis=2) / 2)


def draw_rows(rng):
    d = rng.integers(2, 5)
    X, X_new = (rng.normal(size=(rng.integers(3, 9), d)) for _ in range(2))
    return case([quadratic, bump][rng.integers(2)], X, X_new)


p1 = Function(
    distance_to_centre,
    points=0,
    visible=[
        case(dot_product, np.array([[0.0], [4.0]]), np.array([[2.0], [5.0], [0.0]])),
        case(quadratic, np.array([[0.0], [2.0]]), np.array([[1.0]])),
        case(bump, LINE, np.array([[1.0], [20.0]])),
    ],
    draw=draw_rows,
    mistakes=[unit_length, diagonal_only, centre_of_the_rows, divided_once],
)
