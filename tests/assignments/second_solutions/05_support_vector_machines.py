import math

import numpy as np
from scipy.optimize import minimize_scalar


def objective(w, b, X, y, C_negative, C_positive):
    total = sum(weight**2 for weight in w) / 2
    for row, label in zip(X, y):
        score = b + sum(weight * value for weight, value in zip(w, row))
        total += C_positive * max(0, 1 - score) if label == 1 else C_negative * max(0, 1 + score)
    return total


def gradient(w, b, X, y, C):
    def J(point):
        shortfalls = [max(0, 1 - label * (point[:-1] @ x + point[-1])) for x, label in zip(X, y)]
        return point[:-1] @ point[:-1] / 2 + C * sum(each**2 for each in shortfalls)

    here, h = np.append(w, b), 1e-6
    return [(J(here + nudge) - J(here - nudge)) / (2 * h) for nudge in h * np.eye(len(here))]


def kernel_scores(X_new, X, y, alpha, b, width):
    def bump(x, row):
        return math.exp(-0.5 * (math.dist(x, row) / width) ** 2)

    return [b + sum(a * label * bump(x, row) for row, label, a in zip(X, y, alpha)) for x in X_new]


def smo_step(K, y, alpha, C, i, j):
    def with_alpha_j(value):
        changed = alpha.copy()
        changed[i], changed[j] = alpha[i] + y[i] * y[j] * (alpha[j] - value), value
        return changed

    def negative_dual(value):
        a = with_alpha_j(value)
        return (a * y) @ K @ (a * y) / 2 - a.sum()

    if y[i] == y[j]:
        ends = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
    else:
        ends = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
    return with_alpha_j(minimize_scalar(negative_dual, bounds=ends, options={"xatol": 1e-9}).x)


def distance_to_centre(kernel, X, X_new):
    """A quadratic form in the kernel matrix of the new row and the old ones."""
    weights = np.append(1, np.full(len(X), -1 / len(X)))
    tables = (np.vstack([x, X]) for x in X_new)
    return [weights @ kernel(rows, rows) @ weights for rows in tables]
