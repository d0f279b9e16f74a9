import math

import numpy as np


def weighted_vote(X, y, query, k):
    nearest = sorted((math.dist(row, query), label) for row, label in zip(X, y))[:k]
    twins = [label for distance, label in nearest if distance == 0]
    if twins:
        return sum(twins) / len(twins)
    return sum(label / gap for gap, label in nearest) / sum(1 / gap for gap, _ in nearest)


def best_gain(x, y):
    def total_bits(labels):
        counts = [labels.count(0), labels.count(1)]
        return sum(count * math.log2(len(labels) / count) for count in counts if count)

    values, labels = map(list, zip(*sorted(zip(x, y))))
    least = whole = total_bits(labels)
    for i in range(1, len(values)):
        if values[i - 1] < values[i]:
            least = min(least, total_bits(labels[:i]) + total_bits(labels[i:]))
    return (whole - least) / len(labels)


def boost_round(weights, y, h, rate):
    wrong = sum(w for w, label, vote in zip(weights, y, h) if label != vote)
    factor = ((1 - wrong) / wrong) ** rate
    raised = [w if label == vote else w * factor for w, label, vote in zip(weights, y, h)]
    return math.log(factor) / 2, [w / sum(raised) for w in raised]


def relu_gradient(X, y, W, c, v, b):
    d, m = len(W), len(c)
    gradient = [[0.0] * m for _ in range(d)]
    for x, label in zip(X, y):
        z = [c[j] + sum(x[k] * W[k][j] for k in range(d)) for j in range(m)]
        active = [j for j in range(m) if z[j] > 0]
        p = 1 / (1 + math.exp(-b - sum(v[j] * z[j] for j in active)))
        for j in active:
            for k in range(d):
                gradient[k][j] += (p - label) * v[j] * x[k] / len(y)
    return gradient


def league_scores(validation, test, baseline, lower_is_better):
    pick = min if lower_is_better else max
    best = pick(pick(row) for row in test)
    entered = [row[list(tried).index(pick(tried))] for tried, row in zip(validation, test)]
    return [(value - baseline) / (best - baseline) for value in entered]


class SharedVarianceNB:
    """As the logistic function of a straight line."""

    def fit(self, X, y):
        share = y.mean()
        low, high = self.means_ = [X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)]
        self.variances_ = X.var(axis=0) - share * (1 - share) * (high - low) ** 2
        self.w = (high - low) / self.variances_
        self.b = math.log(share / (1 - share)) - self.w @ (high + low) / 2

    def predict_proba(self, X):
        p = 1 / (1 + np.exp(-X @ self.w - self.b))
        return np.column_stack([1 - p, p])
