import math

import numpy as np


def objective(X, y, w, b, strength):
    J, gradient_w, gradient_b = strength * sum(w**2), 2 * strength * w, 0
    for row, label in zip(X, y):
        score = sum(row * w) + b
        J += max(score, 0) + math.log1p(math.exp(-abs(score))) - label * score
        error = (1 + math.tanh(score / 2)) / 2 - label
        gradient_w, gradient_b = gradient_w + error * row, gradient_b + error
    return J, gradient_w, gradient_b


def falling_fit(prices, bought):
    """The min-max formula for a monotone fit, with no pooling at all."""
    levels = sorted(set(prices))

    def at(price):
        return min(
            max(bought[(prices >= low) & (prices <= top)].mean() for top in levels if top >= price)
            for low in levels
            if low <= price
        )

    fitted = {price: at(price) for price in levels}
    return [fitted[price] for price in prices]


def binned_probabilities(scores, y, edges, m, new_scores):
    answers = []
    for new in new_scores:
        labels = [c for s, c in zip(scores, y) if sum(edges <= s) == sum(edges <= new)]
        answers.append((sum(labels) + m * sum(y) / len(y)) / (len(labels) + m))
    return answers


def forecast(p, kept):
    true = [1 / (1 + (1 - each) / each / kept) if each else 0 for each in p]
    return sum(true), math.sqrt(sum(each - each**2 for each in true))


def predict_probability(X_train, y_train, X_test, base_rate):
    """Bumps for every number, and row weights in place of a correction."""
    from coursekit.linear import LogisticRegression, RBFBasis
    from coursekit.pipeline import standard_recipe

    recipe = standard_recipe().fit(X_train)
    bumps = {name: RBFBasis(8).fit(X_train[[name]]) for name in X_train.select_dtypes("number")}

    def columns(X):
        return np.hstack([recipe.transform(X), *(b.transform(X[[c]]) for c, b in bumps.items())])

    weights = np.where(y_train, base_rate, 1 - base_rate)
    model = LogisticRegression(C=10).fit(columns(X_train), y_train, weights)
    return model.predict_proba(columns(X_test))[:, 1]


def _calibrator():
    """By array, where the source goes by table."""
    from coursekit.calibration import PlattCalibrator
    from coursekit.datasets import load_breast_cancer_diagnostic
    from coursekit.svm import LinearSVM

    table = load_breast_cancer_diagnostic()
    y, X = (table.pop("diagnosis") == "malignant").to_numpy(), table.to_numpy()
    Z = (X - X[::2].mean(axis=0)) / X[::2].std(axis=0)
    scores = LinearSVM(C=1).fit(Z[::2], y[::2]).decision_function(Z[1::2])
    return PlattCalibrator().fit(scores, y[1::2])


calibrator = _calibrator()
