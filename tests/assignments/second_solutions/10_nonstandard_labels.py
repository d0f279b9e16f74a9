"""Assignment 10 by plain loops, and its challenge by scaling alone."""

import math
from collections import Counter

import numpy as np

from coursekit.linear import LogisticRegression


def repair_survey(group, y, ceiling):
    people = Counter(group)
    answers = [(name, value) for name, value in zip(group, y) if not math.isnan(value)]
    answered = Counter(name for name, _ in answers)
    total = weight = squares = 0
    for name, value in answers:
        w = min(people[name] / answered[name], ceiling)
        total, weight, squares = total + w * value, weight + w, squares + w * w
    return [total / weight, weight * weight / squares]


def precision_and_recall(y, predicted, p_new):
    cells = Counter()
    for truth, guess, p in zip(y, predicted, p_new):
        cells[truth, guess] += 1 / (1 - p) - 1
    tp, fp, fn = cells[1, 1], cells[0, 1], cells[1, 0]
    return (tp / (tp + fp), tp / (tp + fn)) if tp else (0, 0)


def effect_on_treated(y, treated, e):
    totals, weights = [0, 0], [0, 0]
    for outcome, t, chance in zip(y, treated, e):
        w = chance / (chance if t else 1 - chance)
        totals[int(t)] += w * outcome
        weights[int(t)] += w
    return totals[1] / weights[1] - totals[0] / weights[0]


def expected_confusion(flagged, s, g, c):
    counts = [0, 0, 0, 0]
    for flag, labelled, chance in zip(flagged, s, g):
        p = min(chance / c, 1)
        positive = 1 if labelled else p * (1 - c) / (p * (1 - c) + 1 - p)
        counts[0 if flag else 2] += positive
        counts[1 if flag else 3] += 1 - positive
    return counts


def predict_high_earner(X_train, s_train, X_test):
    X_train, X_test = (np.hstack([X, X**2]) for X in (X_train, X_test))
    g = LogisticRegression().fit(X_train, s_train).predict_proba(X_test)[:, 1]
    return np.minimum(g * 0.24 / s_train.mean(), 1)


class RateEstimator:
    def fit(self, scores, y):
        slope, self.m0_ = np.polyfit(y, scores, 1)
        self.m1_ = self.m0_ + slope

    def estimate(self, scores):
        rate = (self.m0_ - sum(scores) / len(scores)) / (self.m0_ - self.m1_)
        return min(max(rate, 0), 1)
