"""The exam bank's calculations for chapters 10 to 17 agree with oracles that go another way."""

import itertools
from functools import cache

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import MultinomialNB

from autograder.keys.number import StableRandom
from autograder.source import load_source
from coursekit import experiments, networks, reinforcement
from coursekit.course import SOURCES

ORACLES = {}


def oracle(chapter, question):
    return lambda function: ORACLES.setdefault((chapter, question), function)


@cache
def questions_of(chapter):
    (path,) = (SOURCES / "bank").glob(f"{chapter}_*.py")
    return load_source(path).questions


def ridge_weight(features, targets, alpha):
    return Ridge(alpha, fit_intercept=False).fit(np.c_[features], targets).coef_[0]


def graph(links):
    A = np.zeros((np.max(links) + 1,) * 2)
    for x, y in links:
        A[x, y] = A[y, x] = 1
    return A


@oracle(10, "q1")
def shifted_log_odds(applied, approved, repaid, ratio):
    rate = np.divide(repaid, approved)
    rejected = special.expit(special.logit(rate) + np.log(ratio))
    return np.average([*rate, *rejected], weights=[*approved, *np.subtract(applied, approved)])


@oracle(10, "q2")
def every_mailing(customers, with_voucher, without_voucher, margin, cost):
    profits = [
        np.dot(customers, margin * np.where(sent, with_voucher, without_voucher) - cost * sent)
        for sent in map(np.array, itertools.product([0, 1], repeat=3))
    ]
    return max(profits) - profits[0]


@oracle(10, "q3")
def bayes_rule_for_the_unlisted(buildings, base_rate, listed, g):
    c = optimize.brentq(lambda c: buildings * base_rate * c - listed, 0, 1)
    p = optimize.brentq(lambda p: p * c - g, 0, 1)
    return p * (1 - c) / (p * (1 - c) + (1 - p))


@oracle(11, "q1")
def refitted_bias(mean, alpha, count, bias, ratings, user_biases):
    old = [bias / ridge_weight(np.ones(count), np.ones(count), alpha)] * count
    new = np.subtract(ratings, user_biases) - mean
    return ridge_weight(np.ones(count + 2), [*old, *new], alpha)


@oracle(11, "q2")
def three_ridge_regressions(ratings_a, rating_b, start, alpha):
    users = [ridge_weight(start, ratings_a, alpha), ridge_weight(start[:1], [rating_b], alpha)]
    return ridge_weight(users, [ratings_a[0], rating_b], alpha)


@oracle(11, "q3")
def listed_customers(shares, chances):
    customers = np.rint(np.multiply(shares, 100)).astype(int)
    raters = customers * np.rint(np.multiply(chances, 100)).astype(int)
    guess = np.repeat([1, 3, 5], raters).mean()
    return np.sqrt(np.mean((np.repeat([1, 3, 5], customers) - guess) ** 2))


@oracle(12, "q1")
def fitted_filter(vocabulary, spam_words, good_words, in_spam, in_good, before):
    X = np.zeros((3, vocabulary))
    X[:, :2] = [[in_good, good_words - in_good], [in_spam, spam_words - in_spam], [2, 0]]
    model = MultinomialNB(alpha=1, class_prior=[1 - before, before]).fit(X[:2], [0, 1])
    return model.predict_proba(X[2:])[0, 1]


@oracle(12, "q2")
def beta_binomial_tail(balls, comet_balls):
    return stats.betabinom.sf(1, 3, comet_balls, balls - comet_balls)


@oracle(12, "q3")
def weighted_naive_bayes(prior, goal_first, goal_second):
    X = np.array([[2, 0], [1, 2]])
    joint = stats.binom.pmf(X[:, :1], X.sum(axis=1)[:, None], [goal_first, goal_second])
    joint *= [prior, 1 - prior]
    shares = joint[:, 0] / joint.sum(axis=1)
    model = MultinomialNB(alpha=1e-10).fit(X, [0, 0], sample_weight=shares)
    return np.exp(model.feature_log_prob_[0, 0])


@oracle(13, "q1")
def iterated_matrix(singular_values, start, steps):
    rng = np.random.default_rng(0)
    U, V = (np.linalg.qr(rng.normal(size=(n, 2)))[0] for n in (5, 2))
    A, v = U * singular_values @ V.T, V @ start
    for _ in range(steps):
        v = A.T @ A @ v
        v /= np.linalg.norm(v)
    return v @ V[:, 0]


@oracle(13, "q2")
def inertia(values, centres):
    return KMeans(2, init=np.c_[centres], n_init=1, tol=0).fit(np.c_[values]).inertia_


@oracle(13, "q3")
def laplacian_ratio(weights):
    W = np.diag(weights, 1) + np.diag(weights, -1)
    d = W.sum(axis=1)
    sides = [np.arange(5) < size for size in range(1, 5)]
    vectors = [np.where(side, 1 / d[side].sum(), -1 / d[~side].sum()) for side in sides]
    return min(f @ (np.diag(d) - W) @ f / (d @ f**2) for f in vectors)


@oracle(14, "q1")
def library_pagerank(tutors, students, follow):
    links = list(itertools.product(range(tutors), range(tutors, tutors + students)))
    return networks.pagerank(graph(links), follow)[0]


@oracle(14, "q2")
def library_katz(leaves, beta):
    return networks.katz(graph([(0, leaf + 1) for leaf in range(leaves)]), [[1, 2]], beta)[0]


@oracle(14, "q3")
def library_modularity(links, inside, elsewhere, between):
    ends = [(0, 0), (1, 1), (0, 2), (1, 2), (0, 1), (2, 2)]
    counts = [*inside, *elsewhere, between]
    groups = np.repeat(ends, [*counts, links - sum(counts)], axis=0).ravel()
    A = graph(np.arange(2 * links).reshape(-1, 2))  # every link has two nodes of its own
    return networks.modularity(A, groups == 2) - networks.modularity(A, groups)


@oracle(15, "q1")
def library_stratified_test(visitors_a, visitors_b, buyers_a, buyers_b):
    sizes = visitors_a + visitors_b
    bought = np.concatenate([np.arange(n) < k for n, k in zip(sizes, buyers_a + buyers_b)])
    in_b, day = np.repeat([0, 0, 1, 1], sizes), np.repeat([0, 1, 0, 1], sizes)
    return 100 * experiments.stratified_test(bought, in_b, day).difference


@oracle(15, "q2")
def welch_on_each_visitor(cost, prices, visitors, buyers):
    low, high = ((price - cost) * (np.arange(visitors) < k) for price, k in zip(prices, buyers))
    t = stats.ttest_ind(high, low, equal_var=False).statistic
    return t * np.sqrt(visitors / (visitors - 1))  # the question divides by n


@oracle(15, "q3")
def third_adjusted_p_value(p_values):
    return np.sort(experiments.holm(p_values))[2]


@oracle(16, "q1")
def library_look_ahead(good_pay, worn_pay, wear, cost, gamma):
    P = np.array([[[1 - wear, wear], [1, 0]], [[0, 1], [1, 0]]])
    R = np.array([[good_pay, -cost], [worn_pay, -cost]], dtype=float)
    V = reinforcement.evaluate_policy(P, R, gamma, [0, 0])
    return reinforcement.look_ahead(P, R, gamma, V)[1, 1]


@oracle(16, "q2")
def regression_rounds(rewards, gamma):
    X = np.eye(3)[[0, 0, 1, 1, 2]]  # new and sell, regular and sell, regular and help
    goes_on, Q = np.array([1, 0, 1, 0, 1]), np.zeros(3)
    for _ in range(3):
        Q = np.linalg.lstsq(X, rewards + gamma * goes_on * Q[1:].max(), rcond=None)[0]
    return Q[0]


@oracle(16, "q3")
def where_the_steps_stop_shrinking(feature, rows_a, rows_b):
    x, rewards = np.repeat([[1, feature], [1, 0]], [rows_a, rows_b], axis=1)

    def growth(gamma):
        w = [0.0]
        for _ in range(3):
            targets = rewards + gamma * w[-1] * feature
            w.append(np.linalg.lstsq(x[:, None], targets, rcond=None)[0][0])
        return (w[3] - w[2]) / (w[2] - w[1])

    return optimize.brentq(lambda gamma: growth(gamma) - 1, 0.01, 1)


@oracle(17, "q1")
def mean_of_the_covariances(tree_variance, few, forest_variance, many):
    def variance(covariance, trees):
        return np.where(np.eye(trees), tree_variance, covariance).mean()

    covariance = optimize.brentq(lambda c: variance(c, few) - forest_variance, 0, tree_variance)
    return variance(covariance, many)


@oracle(17, "q2")
def least_exponential_loss(rows, first_wrong, wrong_again, newly_wrong):
    row, margins = np.arange(rows), np.zeros(rows)
    second = (row >= first_wrong - wrong_again) & (row < first_wrong + newly_wrong)
    for is_wrong in (row < first_wrong, second):
        votes = np.where(is_wrong, -1, 1)
        say = optimize.minimize_scalar(
            lambda a, margins, votes: np.exp(-margins - a * votes).sum(), args=(margins, votes)
        ).x
        margins = margins + say * votes
    return say


@oracle(17, "q3")
def central_difference(x, W, c, v, b):
    low, high = -special.log_expit(v * np.tanh((W + np.array([-1e-5, 1e-5])) * x + c) + b)
    return (high - low) / 2e-5


EVERY_NUMBER = list(itertools.product(range(10, 18), ["q1", "q2", "q3"]))


@pytest.mark.parametrize(("chapter", "name"), EVERY_NUMBER)
def test_the_solution_agrees_with_its_oracle(chapter, name):
    question, rng = questions_of(chapter)[name], StableRandom(0)
    for _ in range(20):
        given = question.draw(rng)
        expected = ORACLES[chapter, name](**given)
        assert question.solution(**given) == pytest.approx(expected, abs=1e-6), given
