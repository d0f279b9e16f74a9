"""Each calculation in the exam bank's chapters 1 to 9 agrees with another route to its answer."""

from functools import cache

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.impute import SimpleImputer
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from autograder.keys.number import StableRandom
from autograder.source import load_source
from coursekit.course import SOURCES
from coursekit.decisions import optimal_threshold, sum_interval
from coursekit.model_selection import mcnemar_test
from coursekit.svm import primal_objective

DRAWS = 20
ORACLES = {}


def oracle(chapter, question, within=1e-6):
    def register(function):
        ORACLES[chapter, question] = function, within
        return function

    return register


@cache
def questions_of(chapter):
    (path,) = (SOURCES / "bank").glob(f"{chapter:02}_*.py")
    return load_source(path).questions


def sample(n, mean, sd, ddof=0):
    """n values with exactly this mean and standard deviation."""
    return mean + sd * stats.zscore(np.arange(n), ddof=ddof)


def labels(positives, n):
    return (np.arange(n) < positives).astype(int)


def column(values):
    return np.asarray(values, dtype=float).reshape(-1, 1)


@oracle(1, "q1")
def customer_by_customer(cost, value, train_yes, test_yes):
    profit = 0
    for train, test in zip(train_yes, test_yes):
        if np.mean(labels(train, 200) * value - cost) > 0:
            profit += np.sum(labels(test, 100) * value - cost)
    return profit


@oracle(1, "q2")
def every_overlap_of_calls_and_buyers(buyers, calls, accuracy, cost, value):
    y = labels(buyers, 1000)
    policies = (np.roll(labels(calls, 1000), shift) for shift in range(buyers + 1))
    (called,) = (policy for policy in policies if np.sum(policy == y) == 10 * accuracy)
    return called @ (y * value - cost)


@oracle(1, "q3")
def every_kind_of_new_customer(cost, value, rate, customers, matched):
    p, seen = rate / 100, matched / 100
    estimates = [(1, seen * p), (0, seen * (1 - p)), (p, 1 - seen)]
    return customers * sum(
        share * chance * gain
        for estimate, share in estimates
        for chance, gain in [(p, value - cost), (1 - p, -cost)]
        if estimate > cost / value
    )


@oracle(2, "q1")
def welch_statistic(n_a, n_b, sd_a, sd_b, difference):
    gap = difference * np.sqrt(np.mean(np.square([sd_a, sd_b])))
    a, b = sample(n_a, 40, sd_a, ddof=1), sample(n_b, 40 + gap, sd_b, ddof=1)
    return stats.ttest_ind(b, a, equal_var=False).statistic


@oracle(2, "q2")
def imaginary_rows(overall, rows_a, code_a, rows_b, positives_b):
    def code(positives, rows, m):
        return np.mean([*labels(positives, rows), *[overall] * m])

    (m,) = (m for m in range(40) if abs(code(0, rows_a, m) - code_a) < 1e-9)
    return code(positives_b, rows_b, m)


@oracle(2, "q3")
def refit_to_old_predictions(rows, gaps, mean, w, v):
    missing = labels(gaps, rows)
    x = np.where(missing, 0, np.linspace(20, 60, rows))
    x *= mean / x.mean()
    refilled = np.where(missing, x[missing == 0].mean(), x)
    return LinearRegression().fit(np.c_[refilled, missing], 7 + w * x + v * missing).coef_[1]


@oracle(3, "q1")
def targets_that_leave_those_residuals(x, residuals):
    A = np.c_[x, np.ones(4)]
    to_residuals = np.eye(4) - A @ np.linalg.pinv(A)
    y = np.linalg.lstsq(to_residuals[:2], residuals, rcond=None)[0]
    errors = y - np.polyval(np.polyfit(x, y, 1), x)
    assert errors[:2] == pytest.approx(residuals)
    return np.sqrt(np.mean(errors**2))


@oracle(3, "q2")
def data_with_those_ridge_slopes(plain_slope, alpha, ridge_slope, new_alpha):
    def slope(sd, penalty):  # ridge is least squares with one more row
        x = sample(4, 0, sd)
        A, y = column([*x, np.sqrt(penalty)]), [*plain_slope * x, 0]
        return np.linalg.lstsq(A, y, rcond=None)[0][0]

    x = sample(4, 3, optimize.brentq(lambda sd: slope(sd, alpha) - ridge_slope, 0.1, 100))
    return Ridge(alpha=new_alpha).fit(column(x), plain_slope * x).coef_[0]


@oracle(3, "q3")
def fitted_lasso(mean_age, sd_age, mean_price, slope, alpha, age):
    x = sample(10, mean_age, sd_age)
    model = make_pipeline(StandardScaler(), Lasso(alpha=alpha))
    return model.fit(column(x), mean_price + slope * (x - mean_age)).predict([[age]])[0]


@oracle(4, "q1")
def fitted_filler_and_scaler(rows, gaps, mean, sd, value):
    x = column([*sample(rows - gaps, mean, sd), *[np.nan] * gaps])
    return make_pipeline(SimpleImputer(), StandardScaler()).fit(x).transform([[value]])[0, 0]


@oracle(4, "q2")
def z_scores_of_an_indicator(homes, pools, weight, bill):
    z = stats.zscore(labels(pools, homes))
    return bill + weight * (z[0] - z[-1])


@oracle(4, "q3")
def the_matrix_itself(counts, zeros):
    region = np.repeat(np.eye(5), counts, axis=0)
    region = np.delete(region, np.argmax(counts), axis=1)
    amount = 5.0 * (1 - labels(len(region) * zeros // 100, len(region)))
    logged = np.log1p(amount)
    kept = region[:, region.sum(axis=0) >= 100]
    return np.count_nonzero(np.c_[kept, logged / logged.std(), stats.zscore(amount)])


@oracle(5, "q1")
def root_of_the_two_objectives(positives, negatives, width):
    w, y = np.array([2 / width]), np.array([1, 1, 1, -1, -1])
    X = column(positives + negatives) / w
    return optimize.brentq(
        lambda C: primal_objective(w, 0, X, y, C) - primal_objective(w / 2, 0, X, y, C), 0.01, 99
    )


@oracle(5, "q2", within=1e-4)
def trained_linear_svm(C, first, second, third, alpha, new):
    model = SVC(kernel="linear", C=C, tol=1e-9).fit([third, first, second], [-1, 1, 1])
    assert model.dual_coef_[0, :2] == pytest.approx([-C, alpha], abs=1e-5)
    assert model.decision_function([third])[0] > -1
    return model.decision_function([new])[0]


@oracle(5, "q3", within=1e-4)
def trained_kernel_svm(positive, negative, gamma, new):
    model = SVC(gamma=gamma, C=1e4, tol=1e-9).fit([[positive], [negative]], [1, -1])
    return model.decision_function([[new]])[0]


@oracle(6, "q1")
def errors_that_pool_to_it(sizes, pooled, rmses):
    def excess(third):
        return np.sqrt(np.mean(np.repeat([*rmses, third], sizes) ** 2)) - pooled

    return optimize.brentq(excess, 0, 100)


@oracle(6, "q2")
def predictions_row_by_row(rows, right_a, right_b, both_wrong):
    a = 1 - labels(rows - right_a, rows)
    b = np.roll(1 - labels(rows - right_b, rows), rows - right_a - both_wrong)
    assert np.sum(a + b == 0) == both_wrong
    return mcnemar_test(np.ones(rows, dtype=int), a, b).p_value


@oracle(6, "q3", within=0.2)
def shuffled_folds(people, twice, k, reported):
    rows, rng = people + twice, np.random.default_rng(0)
    folds = np.array([rng.permutation(rows) % k for _ in range(100)])
    helped = 2 * np.sum(folds[:, :twice] != folds[:, people:]) / folds.size
    return optimize.brentq(lambda a: 100 * helped + a * (1 - helped) - reported, 0, 100)


@oracle(7, "q1")
def a_list_with_those_lifts(base_rate, small, small_lift, large, large_lift):
    y = np.zeros(100_000)  # in ranked order
    y[: round(10 * small * small_lift * base_rate)] = 1
    further = round(10 * large * large_lift * base_rate - y.sum())
    y[1000 * small : 1000 * small + further] = 1
    assert y[: 1000 * large].mean() / (base_rate / 100) == pytest.approx(large_lift)
    assert y.sum() <= 1000 * base_rate
    return 100 * y[1000 * small : 1000 * large].mean()


@oracle(7, "q2")
def area_under_the_alarms(machines, faulty, recall, precision):
    y, found = labels(faulty, machines), round(recall * faulty)
    scores = np.roll(labels(round(found / precision), machines), faulty - found)
    assert y[scores == 1].mean() == pytest.approx(precision)
    return roc_auc_score(y, scores)


@oracle(7, "q3")
def where_the_best_score_turns(negatives, kept, C_positive, C_negative):
    f = np.linspace(-1, 1, 21)
    losses = np.maximum(0, 1 - np.outer([1, -1], f))

    def best_score(p):
        return f[np.argmin([C_positive * p * negatives, C_negative * (1 - p) * kept] @ losses)]

    return optimize.bisect(best_score, 0, 1, xtol=1e-9)


@oracle(8, "q1")
def numerical_gradient_step(w, b, x, y, rate):
    def p(theta):
        return 1 / (1 + np.exp(-theta @ [x, 1]))

    theta = np.array([w, b])
    gradient = optimize.approx_fprime(theta, lambda t: -np.log(p(t) if y else 1 - p(t)))
    return p(theta - rate * gradient)


@oracle(8, "q2")
def fitted_isotonic_regression(cases, positives):
    y = np.concatenate([labels(*pair) for pair in zip(positives, cases)])
    return IsotonicRegression().fit(np.repeat([1.0, 2, 3, 4, 5], cases), y).predict([4])[0]


@oracle(8, "q3")
def two_brier_scores(predicted, parcels, late):
    y = np.concatenate([labels(*pair) for pair in zip(late, parcels)])
    before, after = np.repeat(predicted, parcels), np.repeat(np.divide(late, parcels), parcels)
    return brier_score_loss(y, before) - brier_score_loss(y, after)


@oracle(9, "q1")
def matrix_of_every_payment(paid, parts, price, handling):
    sell = [price - paid, price - paid - price - handling + parts]
    return optimal_threshold(-np.array([sell, [parts - paid] * 2]))


@oracle(9, "q2")
def library_interval(tested, mean, sd, people):
    se = stats.sem(sample(tested, mean, sd, ddof=1))
    two_sd = 2 * stats.norm.cdf(2) - 1
    return sum_interval(mean, sd**2, people, confidence=two_sd, standard_error=se)[0]


@oracle(9, "q3", within=0.01)
def every_inspection_rate(check, loss, fine):
    r = np.linspace(0, 1, 50_001)
    return (np.c_[1 - r, r] @ [[0, loss], [check, check - fine]]).max(axis=1).min()


@pytest.mark.parametrize("name", ["q1", "q2", "q3"])
@pytest.mark.parametrize("chapter", range(1, 10))
def test_solution_agrees_with_its_oracle(chapter, name):
    question, (other_route, within) = questions_of(chapter)[name], ORACLES[chapter, name]
    rng = StableRandom(0)
    for _ in range(DRAWS):
        given = question.draw(rng)
        assert question.solution(**given) == pytest.approx(other_route(**given), abs=within), given
