import random
import statistics

import numpy as np


def deal_folds(y, k):
    folds, dealt = [None] * len(y), 0
    for label in sorted(set(y)):
        for row, value in enumerate(y):
            if value == label:
                folds[row], dealt = dealt % k, dealt + 1
    return folds


def line_cv_rmse(x, y, fold):
    squares = []
    for i in range(len(x)):
        others = [j for j in range(len(x)) if fold[j] != fold[i]]
        slope, intercept = statistics.linear_regression(x[others].tolist(), y[others].tolist())
        squares.append((y[i] - slope * x[i] - intercept) ** 2)
    return statistics.fmean(squares) ** 0.5


def nested_estimate(inner, outer):
    total = 0
    for searched, tested in zip(inner, outer):
        sums = [sum(losses) for losses in searched]
        total += tested[sums.index(min(sums))]
    return total / len(outer)


def difference_interval(loss_a, loss_b, resamples, level):
    gaps = [np.mean(loss_a[rows]) - np.mean(loss_b[rows]) for rows in resamples]
    tail = 50 * (1 - level)
    return [np.percentile(gaps, tail), np.percentile(gaps, 100 - tail)]


def split_by_patient(patient, n_test):
    chosen = random.sample(sorted(set(patient)), n_test)
    train, test = [], []
    for row, name in enumerate(patient):
        (test if name in chosen else train).append(row)
    return train, test
