# %% [markdown]
# # Assignment 17. Comparing classifiers
#
# You will write a variant of four of the classifiers, score an entry in a league table, and enter a
# model of your own. Everything you need is in
# [the lesson](../notebooks/17_comparing_classifiers.ipynb).
#
# Write the five functions with numpy or plain Python, without scikit-learn, and q6 also without
# `coursekit.comparison`. Their array arguments arrive as numpy arrays. The challenge may use any
# model.

# %%
import numpy as np

from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Standardizer

# %% tags=["grader"]
# isort: split
from autograder import (
    Challenge,
    Choice,
    Estimator,
    Function,
    Number,
    Trial,
    Written,
    case,
    mistake,
    right,
    wrong,
)


def arrays(*values):
    return case(*(np.array(value) if isinstance(value, list) else value for value in values))


# %% [markdown]
# ## q1. Nearer neighbours count for more
#
# Write `weighted_vote(X, y, query, k)`. `X` has a row per training example, `y` holds 0s and 1s,
# and `query` is one new row. Find the `k` rows nearest to it by Euclidean distance, and give each a
# vote of 1/distance. Return class 1's share of the total vote.
#
# If any of the `k` are at distance 0, they alone vote, equally. No two rows tie for the last place.


# %%
def weighted_vote(X, y, query, k):
    # BEGIN SOLUTION
    distances = np.linalg.norm(X - query, axis=1)
    nearest = np.argsort(distances)[:k]
    distances = distances[nearest]
    votes = distances == 0 if distances[0] == 0 else 1 / distances
    return np.average(y[nearest], weights=votes)
    # END SOLUTION


# %% tags=["grader"]
def vote_by_power(X, y, query, k, power):
    distances = np.linalg.norm(X - query, axis=1) + 1e-30
    nearest = np.argsort(distances)[:k]
    return np.average(y[nearest], weights=distances[nearest] ** power)


@mistake("All your neighbours have the same vote. Here the nearer ones count for more.")
def equal_votes(X, y, query, k):
    return vote_by_power(X, y, query, k, 0)


@mistake("You used squared distances. They find the same neighbours, but give other votes.")
def squared_distances(X, y, query, k):
    return vote_by_power(X, y, query, k, -2)


@mistake("Your farther neighbours have the larger votes.")
def far_counts_more(X, y, query, k):
    return vote_by_power(X, y, query, k, 1)


@mistake("Every training row votes in your answer. Only the k nearest may.")
def everyone_votes(X, y, query, k):
    return vote_by_power(X, y, query, len(X), -1)


@mistake("Only one of the rows at distance 0 votes in your answer. All of them vote, equally.")
def first_twin(X, y, query, k):
    twins = y[(query == X).all(axis=1)]
    return twins[0] if len(twins) else weighted_vote(X, y, query, k)


@mistake("You divide by a distance of 0. When some rows are at distance 0, they alone vote.")
def divides_by_zero(X, y, query, k):
    return np.nan if (query == X).all(axis=1).any() else weighted_vote(X, y, query, k)


def draw_neighbours(rng):
    n, d = rng.integers(15, 30), rng.integers(2, 5)
    labels = rng.permutation(np.arange(n) % 2)
    return case(rng.normal(size=(n, d)), labels, rng.normal(size=d), int(rng.integers(5, 10)))


q1 = Function(
    weighted_vote,
    points=2,
    visible=[
        arrays([[1.0], [2], [4], [9]], [1, 0, 0, 1], [0.0], 3),
        arrays([[3.0, 4], [0, 1], [6, 8]], [1, 0, 1], [0.0, 0], 2),
        arrays([[4.0], [5], [4], [9]], [1, 1, 0, 0], [4.0], 3),
        arrays([[0.0, 3], [1, 3], [6, 0]], [1, 0, 0], [0.0, 3], 2),
        arrays([[1.0], [4]], [0, 1], [3.0], 1),
    ],
    hidden={
        "the query is a training row": [
            arrays([[1.0, 1], [2, 2], [5, 5]], [0, 1, 1], [1.0, 1], 2),
            arrays([[2.0], [2], [3], [2], [8]], [1, 0, 1, 0, 1], [2.0], 4),
        ],
        "one neighbour or all of them": [
            arrays([[1.0], [3], [7]], [0, 1, 0], [2.5], 1),
            arrays([[1.0], [3], [7]], [0, 1, 0], [2.5], 3),
        ],
    },
    draw=draw_neighbours,
    mistakes=[
        equal_votes,
        squared_distances,
        far_counts_more,
        everyone_votes,
        first_twin,
        divides_by_zero,
    ],
    forbid=["sklearn"],
)

# %% [markdown]
# ## q2. Naive Bayes by hand
#
# A share `prior` of patients are ill. There are two features. Among the healthy, each has mean 0
# and standard deviation 1. Among the ill, each has mean `mean` and standard deviation `sd`. What
# probability of illness does Gaussian naive Bayes give to a patient with the values `x1` and `x2`?


# %% tags=["grader"]
def probability_ill(prior, mean, sd, x1, x2):
    x = np.array([x1, x2])
    ill = prior * np.prod(np.exp(-((x - mean) ** 2) / (2 * sd**2)) / sd)
    return ill / (ill + (1 - prior) * np.prod(np.exp(-(x**2) / 2)))


@mistake("You compared the two likelihoods alone. Bayes' rule also needs the priors.")
def no_prior(prior, mean, sd, x1, x2):
    return probability_ill(0.5, mean, sd, x1, x2)


@mistake("A wider Gaussian is also lower. Its factor 1/σ differs between the classes, so keep it.")
def no_height(prior, mean, sd, x1, x2):
    p = probability_ill(prior, mean, sd, x1, x2)
    return p * sd**2 / (p * sd**2 + 1 - p)


@mistake("`sd` is the standard deviation. You used it as the variance.")
def sd_as_variance(prior, mean, sd, x1, x2):
    return probability_ill(prior, mean, np.sqrt(sd), x1, x2)


q2 = Number(
    probability_ill,
    points=1,
    draw=lambda rng: {
        "prior": int(rng.integers(10, 35)) / 100,
        "mean": int(rng.integers(2, 4)),
        "sd": float(rng.choice([1.5, 2, 2.5])),
        "x1": int(rng.integers(5, 15)) / 10,
        "x2": int(rng.integers(15, 25)) / 10,
    },
    tolerance=0.003,
    skip=[1, 15, 53, 68, 69, 82, 103, 104],
    mistakes=[no_prior, no_height, sd_as_variance],
)

# %% [markdown]
# ## q3. The most informative cut
#
# The library's trees use the Gini impurity. Write `best_gain(x, y)`, which uses entropy instead.
# `x` is one feature, in any order, and `y` holds 0s and 1s.
#
# The gain of a cut "x ≤ t" is the entropy of all the labels, minus the mean entropy of the two
# sides, weighted by their numbers of rows. Use bits, with 0 log 0 = 0. Return the largest gain of
# any cut. Rows with equal x cannot be parted, and if there is no cut at all, return 0.


# %%
def best_gain(x, y):
    # BEGIN SOLUTION
    def entropy(labels):
        return -sum(p * np.log2(p) for p in (labels.mean(), 1 - labels.mean()) if p > 0)

    gains = [
        entropy(y) - sum(side.mean() * entropy(y[side]) for side in (x <= t, x > t))
        for t in np.unique(x)[:-1]
    ]
    return max(gains, default=0.0)
    # END SOLUTION


# %% tags=["grader"]
def bits(labels):
    return -sum(p * np.log2(p) for p in (labels.mean(), 1 - labels.mean()) if p > 0)


def largest_fall(x, y, impurity=bits, share=np.mean):
    after = [sum(share(s) * impurity(y[s]) for s in (x <= t, x > t)) for t in np.unique(x)[:-1]]
    return impurity(y) - min(after, default=impurity(y))


@mistake(
    "Your two sides count equally, which rewards cutting off a single row. Weight each by its "
    "share of the rows."
)
def sides_count_alike(x, y):
    return largest_fall(x, y, share=lambda side: 0.5)


@mistake("You cut between rows with the same x. No threshold can do that.")
def parts_equal_values(x, y):
    return largest_fall(np.arange(len(x)), y[np.argsort(x, kind="stable")])


@mistake("You cut between rows with the same x, sorted by their labels. No threshold can do that.")
def parts_sorted_pairs(x, y):
    return largest_fall(np.arange(len(x)), y[np.lexsort([y, x])])


@mistake("You used natural logarithms. Bits need base 2.")
def natural_logs(x, y):
    return largest_fall(x, y) * np.log(2)


@mistake("That is the fall in Gini impurity. This question uses entropy.")
def gini_instead(x, y):
    return largest_fall(x, y, lambda labels: 2 * labels.var())


def draw_feature(rng):
    x = rng.integers(8, size=rng.integers(15, 40))
    return case(x.astype(float), (x + rng.normal(0, 3, len(x)) > 3.5).astype(int))


q3 = Function(
    best_gain,
    points=3,
    visible=[
        arrays([1.0, 2, 3, 4, 5, 6], [0, 0, 0, 1, 0, 1]),
        arrays([2.0, 1, 2, 3], [0, 0, 1, 1]),
        arrays([5.0, 5], [1, 0]),
        arrays([1.0, 2], [0, 0]),
    ],
    hidden={
        "nothing to cut": [arrays([4.0, 4, 4], [0, 1, 1]), arrays([7.0], [1])],
        "pure sides": [arrays([0.3, -0.2, 0.1, 0.2], [1, 0, 1, 1]), arrays([1.0, 2, 3], [1, 1, 1])],
    },
    draw=draw_feature,
    mistakes=[
        sides_count_alike,
        parts_equal_values,
        parts_sorted_pairs,
        natural_logs,
        gini_instead,
    ],
    forbid=["sklearn"],
)

# %% [markdown]
# ## q4. A gentler round of boosting
#
# Boosting often tests better when each tree gets only a share `rate` of its best say. Write
# `boost_round(weights, y, h, rate)`. The labels `y` and the new tree's votes `h` are −1 or +1, and
# the `weights` sum to 1. The tree's weighted error is strictly between 0 and 1.
#
# Return `(say, new_weights)`. The say is `rate` times the lesson's a. The weights are updated with
# that smaller say, and rescaled to sum to 1. The same formulas hold for a tree that is worse than a
# coin.


# %%
def boost_round(weights, y, h, rate):
    # BEGIN SOLUTION
    error = weights[h != y].sum()
    say = rate * 0.5 * np.log((1 - error) / error)
    new_weights = weights * np.exp(-say * y * h)
    return say, new_weights / new_weights.sum()
    # END SOLUTION


# %% tags=["grader"]
def best_say(error):
    return 0.5 * np.log((1 - error) / error)


def reweighted(weights, y, h, say):
    changed = weights * np.exp(-say * y * h)
    return changed / changed.sum()


@mistake("You counted the mistakes. The error ε is their total weight.")
def unweighted_error(weights, y, h, rate):
    say = rate * best_say(np.mean(h != y))
    return say, reweighted(weights, y, h, say)


@mistake("Your say is twice too large. Solve ε eᵃ = (1 − ε) e⁻ᵃ for a again.")
def no_half(weights, y, h, rate):
    say = 2 * rate * best_say(weights[h != y].sum())
    return say, reweighted(weights, y, h, say)


@mistake("Your say is right, but the weights were updated with the full say, before `rate`.")
def full_update(weights, y, h, rate):
    say = best_say(weights[h != y].sum())
    return rate * say, reweighted(weights, y, h, say)


@mistake("Your new weights do not sum to 1.")
def not_rescaled(weights, y, h, rate):
    say = rate * best_say(weights[h != y].sum())
    return say, weights * np.exp(-say * y * h)


def draw_round(rng):
    n = rng.integers(8, 20)
    y = rng.choice([-1, 1], n)
    h = y * np.where(rng.permutation(n) < rng.integers(1, 4), -1, 1)
    return case(rng.dirichlet(np.full(n, 3)), y, h, float(rng.choice([0.1, 0.3, 0.5])))


q4 = Function(
    boost_round,
    points=2,
    visible=[
        arrays([0.25] * 4, [1, 1, -1, -1], [1, 1, -1, 1], 1.0),
        arrays([0.1, 0.3, 0.6], [1, -1, 1], [-1, -1, 1], 0.5),
        arrays([0.8, 0.2], [-1, 1], [1, 1], 0.25),
    ],
    hidden={
        "a coin, or worse": [
            arrays([0.5, 0.25, 0.25], [1, 1, -1], [-1, 1, -1], 0.5),
            arrays([0.7, 0.2, 0.1], [1, 1, -1], [-1, 1, -1], 0.5),
        ]
    },
    draw=draw_round,
    mistakes=[unweighted_error, no_half, full_update, not_rescaled],
    forbid=["sklearn"],
)

# %% [markdown]
# ## q5. Backpropagate through a ReLU
#
# Most modern networks use the unit h = max(0, z) in place of tanh z. Its slope is 1 where z > 0,
# and 0 elsewhere, including at z = 0. The network is otherwise the lesson's: `z = X @ W + c`, `f =
# h @ v + b` and p = σ(f).
#
# Write `relu_gradient(X, y, W, c, v, b)`: the gradient of the *mean* log loss with respect to `W`,
# with no penalty. `X` is n × d, `y` holds 0s and 1s, and `W` and your answer are d × m.


# %%
def relu_gradient(X, y, W, c, v, b):
    # BEGIN SOLUTION
    z = X @ W + c
    p = 1 / (1 + np.exp(-(np.maximum(z, 0) @ v + b)))
    return X.T @ (np.outer(p - y, v) * (z > 0)) / len(y)
    # END SOLUTION


# %% tags=["grader"]
def gradient_with(slope, X, y, W, c, v, b):
    hidden = np.maximum(X @ W + c, 0)
    p = 1 / (1 + np.exp(-(hidden @ v + b)))
    return X.T @ (np.outer(p - y, v) * slope(hidden)) / len(y)


@mistake(
    "Your error flows back through units that are switched off. Where z ≤ 0, a small change in W "
    "changes nothing. (Test z, or h > 0: h ≥ 0 is always true.)"
)
def every_unit_on(X, y, W, c, v, b):
    return gradient_with(np.ones_like, X, y, W, c, v, b)


@mistake("The factor 1 − h² is the slope of tanh. A ReLU has another slope.")
def tanh_slope(X, y, W, c, v, b):
    return gradient_with(lambda h: 1 - h**2, X, y, W, c, v, b)


@mistake("You multiplied by the unit's value. The chain rule needs its slope.")
def value_for_slope(X, y, W, c, v, b):
    return gradient_with(lambda h: h, X, y, W, c, v, b)


@mistake("That is the gradient of the summed loss. The question asks for the mean.")
def summed(X, y, W, c, v, b):
    return len(y) * gradient_with(np.sign, X, y, W, c, v, b)


@mistake(
    "You multiplied by the sigmoid's slope, p(1 − p). With the log loss that factor has already "
    "cancelled."
)
def sigmoid_slope_kept(X, y, W, c, v, b):
    z = X @ W + c
    p = 1 / (1 + np.exp(-(np.maximum(z, 0) @ v + b)))
    return X.T @ (np.outer((p - y) * p * (1 - p), v) * (z > 0)) / len(y)


def draw_network(rng):
    n, d, m = rng.integers(5, 12), rng.integers(2, 5), rng.integers(2, 6)
    W, c, v = rng.normal(0, 0.7, (d, m)), rng.normal(0, 0.5, m), rng.normal(size=m)
    return case(rng.normal(size=(n, d)), rng.integers(2, size=n), W, c, v, float(rng.normal()))


q5 = Function(
    relu_gradient,
    points=2,
    visible=[
        arrays([[2.0]], [1], [[1.0, -1]], [0.0, 0], [1.0, 3], -2.0),
        arrays([[1.0, 2], [-1, 1]], [0, 1], [[1.0], [0.5]], [0.0], [2.0], -1.0),
        arrays([[1.0]], [0], [[2.0, 1]], [-2.0, 0], [3.0, 1], -1.0),
    ],
    hidden={
        "a unit at exactly zero": [
            arrays([[1.0, 2], [3, 1]], [1, 0], [[2.0, 1], [-1, 1]], [0.0, -2], [1.0, -1], 0.5)
        ]
    },
    draw=draw_network,
    mistakes=[every_unit_on, tanh_slope, value_for_slope, summed, sigmoid_slope_kept],
    forbid=["sklearn"],
)

# %% [markdown]
# ## q6. One column of a league table
#
# For one problem and one metric, `validation[i, s]` and `test[i, s]` hold the values of learner `i`
# with setting `s`. Write `league_scores(validation, test, baseline, lower_is_better)`, which
# returns each learner's normalised score.
#
# A learner enters its best setting by validation, and the first of equals. Its test value is put on
# the scale from `baseline` to the best test value of *any* setting of *any* learner, entered or
# not. That best value always beats the baseline. Scores may be negative.


# %%
def league_scores(validation, test, baseline, lower_is_better):
    # BEGIN SOLUTION
    sign = -1 if lower_is_better else 1
    entered = (sign * validation).argmax(axis=1)
    gains = sign * (test - baseline)
    return gains[np.arange(len(test)), entered] / gains.max()
    # END SOLUTION


# %% tags=["grader"]
@mistake("You chose each learner's setting on the test rows, which flatters those with many.")
def chosen_on_test(validation, test, baseline, lower_is_better):
    gains = (baseline - test) if lower_is_better else (test - baseline)
    return gains.max(axis=1) / gains.max()


@mistake("Your scale ends at the best entered setting. It should end at the best of all of them.")
def best_of_entered(validation, test, baseline, lower_is_better):
    sign = -1 if lower_is_better else 1
    gains = sign * (test[np.arange(len(test)), (sign * validation).argmax(axis=1)] - baseline)
    return gains / gains.max()


@mistake("For a loss, the best setting is the one with the lowest validation value.")
def enters_highest(validation, test, baseline, lower_is_better):
    gains = (baseline - test) if lower_is_better else (test - baseline)
    return gains[np.arange(len(test)), validation.argmax(axis=1)] / gains.max()


@mistake("For a loss you negated the tables, but not `baseline`. All three must be on one scale.")
def baseline_not_negated(validation, test, baseline, lower_is_better):
    sign = -1 if lower_is_better else 1
    entered = (sign * test)[np.arange(len(test)), (sign * validation).argmax(axis=1)]
    return (entered - baseline) / ((sign * test).max() - baseline)


def draw_league(rng):
    true = rng.uniform(0.3, 0.7, (rng.integers(3, 7), rng.integers(3, 6)))
    is_loss = bool(rng.integers(2))
    validation, test = true + rng.normal(0, 0.08, (2, *true.shape))
    return case(validation, test, 0.9 if is_loss else 0.1, is_loss)


q6 = Function(
    league_scores,
    points=2,
    visible=[
        arrays([[0.8, 0.7], [0.6, 0.9]], [[0.7, 0.9], [0.6, 0.8]], 0.5, False),
        arrays([[0.3, 0.2], [0.4, 0.5]], [[0.1, 0.2], [0.3, 0.4]], 0.5, True),
        arrays([[0.7, 0.7], [0.6, 0.5]], [[0.8, 0.9], [0.4, 0.6]], 0.5, False),
    ],
    hidden={
        "equal settings": [
            arrays([[0.5, 0.75, 0.75]], [[0.9, 0.6, 0.8]], 0.5, False),
            arrays([[0.25, 0.25, 0.5]], [[0.3, 0.1, 0.4]], 0.5, True),
        ],
        "worse than the baseline": [arrays([[0.9], [0.3]], [[1.1], [0.2]], 0.7, True)],
    },
    draw=draw_league,
    mistakes=[chosen_on_test, best_of_entered, enters_highest, baseline_not_negated],
    forbid=["sklearn", "coursekit.comparison"],
)

# %% [markdown]
# ## q7. What calibration can change
#
# Platt scaling replaces each p by σ(Ap + B), with A > 0. Which of these can it change?

# %% tags=["grader"]
q7 = Choice(
    points=2,
    options=[
        right("Accuracy at p ≥ 0.5", "Rows keep their order, but some may cross 0.5."),
        wrong("AUC", "AUC depends only on the order of the rows, which a rising function keeps."),
        wrong("Lift in the top 25%", "The same rows are in the top quarter afterwards."),
        right("Cross-entropy", "It depends on the probabilities themselves."),
        wrong(
            "The break-even point",
            "It takes as many top rows as there are positives, and those rows stay on top.",
        ),
    ],
)

# %% [markdown]
# ## q8. Challenge: good probabilities
#
# Write `predict_vowel(X_train, y_train, X_test)`. The tables hold 16 measurements of printed
# capitals, and the label is 1 for A, E, I, O and U. Return the probability of a vowel for each test
# row.
#
# The score is the log loss, so you need both a good ranking and honest probabilities. A wrong
# probability of exactly 0 or 1 is very costly. Use any model, or an average of several, and keep it
# to a few seconds. Do not use `coursekit.datasets`.


# %%
def predict_vowel(X_train, y_train, X_test):
    # BEGIN SOLUTION
    from coursekit.calibration import PlattCalibrator
    from coursekit.model_selection import cross_val_predict
    from coursekit.svm import KernelSVM

    model = make_pipeline(Standardizer(), KernelSVM(C=10, gamma=0.15))
    held_out = cross_val_predict(model, X_train, y_train, 3, "decision_function")
    platt = PlattCalibrator().fit(held_out, y_train)
    return platt.predict(model.fit(X_train, y_train).decision_function(X_test))
    # END SOLUTION


# %% tags=["grader"]
from autograder import edition_seed
from coursekit.calibration import CalibratedClassifier, PlattCalibrator
from coursekit.datasets import load_letter
from coursekit.ensembles import BoostedTrees, RandomForest
from coursekit.linear import LogisticRegression
from coursekit.metrics import log_loss
from coursekit.neural import NeuralNetwork
from coursekit.svm import KernelSVM

letters = load_letter()
is_vowel = letters.pop("lettr").isin(list("AEIOU")).to_numpy().astype(int)
measurements = letters.to_numpy()
train, practice, grading = np.split(
    np.random.default_rng(edition_seed()).permutation(20_000)[:8000], [2000, 5000]
)


def chance(model, X_train, y_train, X_test):
    return model.fit(X_train, y_train).predict_proba(X_test)[:, 1]


def calibrated_forest(X_train, y_train, X_test):
    return chance(CalibratedClassifier(RandomForest(), k=2), X_train, y_train, X_test)


def forest_and_network(X_train, y_train, X_test):
    models = RandomForest(30), make_pipeline(Standardizer(), NeuralNetwork())
    return sum(chance(model, X_train, y_train, X_test) for model in models) / 2


def plain_forest(X_train, y_train, X_test):
    return chance(RandomForest(50), X_train, y_train, X_test)


def straight_boundary(X_train, y_train, X_test):
    return chance(make_pipeline(Standardizer(), LogisticRegression()), X_train, y_train, X_test)


def scores_its_own_rows(run):
    """Whether a calibrator is used, and a model scores the very rows that it was fitted to."""
    import re

    code = "\n".join(text for _, text in run.code.statements)
    again = r"(?s)\.fit\(([^,\n]+), .*(decision_function|predict_proba)\(\1\)"
    return run.has("(Platt|Isotonic)") and bool(re.search(again, code))


def is_too_sure(run):
    softened = np.clip(run.result, 1e-3, 1 - 1e-3) ** 0.8
    return log_loss(run.truth, softened / (softened + (1 - run.result) ** 0.8)) < run.score - 0.005


def is_timid(run):
    """Whether even the clearest consonants get a fair chance of being vowels."""
    return np.quantile(run.result, 0.2) > 0.04 and run.result.mean() > 0.24


@mistake(
    "Your calibrator learns from the scores of the rows that the model was trained on. The model "
    "is nearly always right about those, so the probabilities come out too sure.",
    sign=lambda run: scores_its_own_rows(run) and is_too_sure(run),
    at=r"(Platt|Isotonic).*\.fit\(|Platt|Isotonic",
)
def calibrated_on_training_rows(X_train, y_train, X_test):
    forest = RandomForest(30).fit(X_train, y_train)
    platt = PlattCalibrator().fit(forest.predict_proba(X_train)[:, 1], y_train)
    return platt.predict(forest.predict_proba(X_test)[:, 1])


@mistake(
    "Your model was trained on standardised rows, and is then given `X_test` as it came.",
    sign=lambda run: (
        run.has(r"Standard|\.std\(")
        and run.has(r"(predict_proba|decision_function)\(X_test\)")
        and run.lacks(r"[pP]ipeline|^\(?(\w+, )?X_test\)? [-/]?= ")
        and run.score > 0.45
    ),
    at=r"\(X_test\)",
)
def test_rows_not_scaled(X_train, y_train, X_test):
    forest = RandomForest(10).fit(Standardizer().fit_transform(X_train), y_train)
    return forest.predict_proba(X_test)[:, 1]


@mistake(
    "Your probabilities do not add up to the number of vowels, because the weights of your "
    "average do not sum to 1. Check its brackets and its divisor.",
    sign=lambda run: (
        abs(np.log(run.result.mean() / run.truth.mean())) > 0.22
        and not is_timid(run)
        and run.has(r"\+ .* / [2-5]\b")
    ),
    at=r"\+ .* / [2-5]",
)
def average_without_brackets(X_train, y_train, X_test):
    first, second = (chance(RandomForest(15, seed=s), X_train, y_train, X_test) for s in (0, 1))
    return np.clip(first + second / 2, 0.001, 0.999)


@mistake(
    "You clip so hard that even the clearest case pays for a doubt. Most letters here are easy.",
    sign=lambda run: (
        run.has("clip|maximum")
        and run.result.min() >= 0.045
        and np.mean(run.result == run.result.min()) > 0.3
    ),
    at="clip|maximum",
)
def clipped_hard(X_train, y_train, X_test):
    return np.clip(chance(RandomForest(15), X_train, y_train, X_test), 0.1, 0.9)


@mistake(
    "Boosting's share of the vote is not a probability. It ranks the rows well, but stays near "
    "the middle even for the easy ones.",
    sign=lambda run: run.has("BoostedTrees|AdaBoost") and is_timid(run),
    at="BoostedTrees|AdaBoost",
)
def vote_share(X_train, y_train, X_test):
    return chance(BoostedTrees(40, max_depth=6), X_train, y_train, X_test)


@mistake(
    "Your kernel is so narrow that most test rows are near no training row, and get about the "
    "same score. A good gamma depends on the scale of the features.",
    sign=lambda run: (
        run.has(r"gamma=([1-9]|0\.[5-9])")
        and run.score > 0.24
        and np.ptp(np.quantile(run.result, [0.25, 0.75])) < 0.1
    ),
    at="gamma=",
)
def narrow_kernel(X_train, y_train, X_test):
    model = KernelSVM(C=10, gamma=2).fit(X_train[:1500], y_train[:1500])
    platt = PlattCalibrator().fit(model.decision_function(X_train[1500:]), y_train[1500:])
    return platt.predict(model.decision_function(X_test))


@mistake(
    "You squeezed scores between 0 and 1 by a fixed formula, which does not make them "
    "probabilities. How sure a score should make you has to be learned from held-out rows.",
    sign=lambda run: (
        run.has(r"decision_function")
        and run.has(r"exp\(|expit|sigmoid|\.min\(\)")
        and run.lacks("Calibrat|Logistic")
        and is_timid(run)
    ),
    at=r"exp\(|expit|sigmoid|\.min\(\)",
)
def squeezed_scores(X_train, y_train, X_test):
    model = make_pipeline(Standardizer(), KernelSVM(C=10, gamma=0.15)).fit(X_train, y_train)
    return 1 / (1 + np.exp(-model.decision_function(X_test)))


q8 = Challenge(
    predict_vowel,
    points=3,
    data=tuple(
        Trial(case(measurements[train], is_vowel[train], measurements[rows]), is_vowel[rows])
        for rows in (practice, grading)
    ),
    score=log_loss,
    metric="log loss",
    levels=[0.35, 0.24, 0.16],
    lower_is_better=True,
    forbid=["coursekit.datasets"],
    mistakes=[
        calibrated_on_training_rows,
        test_rows_not_scaled,
        average_without_brackets,
        clipped_hard,
        vote_share,
        narrow_kernel,
        squeezed_scores,
    ],
    sound=[calibrated_forest, forest_and_network],
    weak=[plain_forest, straight_boundary],
)

# %% [markdown]
# ## q9. Advise a colleague
#
# A colleague must estimate each customer's probability of leaving, so that offers can be priced by
# expected cost. The table has 20,000 rows and 300 columns, most of them probably irrelevant. They
# write: "Boosted trees won the published study, so I will use their vote share and skip the
# comparison."
#
# Reply in about 150 words. What is sound in this plan, what will go wrong, and what experiment
# should they run?

# %% tags=["grader"]
q9 = Written(
    rubric={
        "Trees suit many irrelevant columns, but an average over other problems is no guarantee": 1,
        "The vote share crowds around ½ and would misprice offers; calibrate on held-out rows": 1,
        "Compares with a baseline by a probability metric, tuned and tested on separate rows": 1,
    }
)

# %% [markdown]
# The last question is for practice. It earns no points, and is checked like the others.
#
# ## p1. Naive Bayes with a straight boundary
#
# Section 17.3 says that the boundary is straight if both classes have the same variances. Write the
# class `SharedVarianceNB`, for labels 0 and 1, of which both occur.
#
# - `fit` sets `means_`, with a row for each class and a column for each feature. It also sets
#   `variances_`, with one number for each feature: the mean, over all the rows, of the squared
#   difference from the mean of the row's own class. None of these is 0.
# - `predict_proba` gives each row the probabilities of class 0 and class 1, in two columns, by
#   Bayes' rule. The priors are the classes' shares of the training rows.


# %%
class SharedVarianceNB:
    def fit(self, X, y):
        # BEGIN SOLUTION
        self.priors_ = np.bincount(y) / len(y)
        self.means_ = np.array([X[y == c].mean(axis=0) for c in (0, 1)])
        self.variances_ = np.mean((X - self.means_[y]) ** 2, axis=0)
        return self
        # END SOLUTION

    def predict_proba(self, X):
        # BEGIN SOLUTION
        squares = np.sum((X[:, None] - self.means_) ** 2 / self.variances_, axis=2)
        joint = self.priors_ * np.exp(-(squares - squares.min(axis=1, keepdims=True)) / 2)
        return joint / joint.sum(axis=1, keepdims=True)
        # END SOLUTION


# %% tags=["grader"]
@mistake("Your variances are about the overall mean, so they include the gap between the classes.")
class OverallVariance(SharedVarianceNB):
    def fit(self, X, y):
        super().fit(X, y).variances_ = X.var(axis=0)


@mistake("You averaged the two classes' variances. The larger class should count for more.")
class ClassesCountAlike(SharedVarianceNB):
    def fit(self, X, y):
        super().fit(X, y).variances_ = (X[y == 0].var(axis=0) + X[y == 1].var(axis=0)) / 2


@mistake("You compared the two likelihoods alone. Bayes' rule also needs the priors.")
class NoPriors(SharedVarianceNB):
    def fit(self, X, y):
        super().fit(X, y).priors_ = np.ones(2)


def draw_classes(rng):
    y, d = rng.permutation(np.arange(20) < rng.integers(4, 9)).astype(int), rng.integers(2, 5)
    X = rng.normal(size=(20, d)) * rng.uniform(0.5, 2, d) + np.outer(y, rng.normal(size=d))
    return case(X, y, rng.normal(size=(4, d)))


p1 = Estimator(
    SharedVarianceNB,
    points=0,
    reads=["means_", "variances_", "predict_proba"],
    visible=[arrays([[0.0], [2], [1], [3], [7]], [0, 0, 0, 1, 1], [[3.0], [1]])],
    draw=draw_classes,
    mistakes=[OverallVariance, ClassesCountAlike, NoPriors],
    forbid=["sklearn"],
)
