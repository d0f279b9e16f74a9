import numpy as np

from coursekit.datasets import load_motorcycle


def ridge_towards(X, y, v, alpha):
    """The penalty as d extra rows of an ordinary least-squares problem."""
    n, d = X.shape
    rows = np.block([[X, np.ones((n, 1))], [alpha**0.5 * np.eye(d), np.zeros((d, 1))]])
    *w, b = np.linalg.lstsq(rows, np.concatenate([y, alpha**0.5 * v]))[0]
    return w, b


def descent_step(X, y, w, b, alpha, rate):
    new_w, new_b = [weight * (1 - 2 * rate * alpha) for weight in w], b
    for row, target in zip(X, y):
        push = 2 * rate * (target - b - sum(row * w)) / len(y)
        new_w, new_b = [weight + push * value for weight, value in zip(new_w, row)], new_b + push
    return [new_w, new_b]


def original_units(w, b, means, scales):
    def predict(x):
        return b + sum(wj * (xj - m) / s for wj, xj, m, s in zip(w, x, means, scales) if s)

    at_zero = predict(np.zeros(len(w)))
    return [predict(unit) - at_zero for unit in np.eye(len(w))], at_zero


def tent_predict(x, y, q, h):
    near = abs(x - q) < h
    if len(set(x[near])) < 2:
        return np.mean(y[near] if near.any() else y)
    return np.polyfit(x[near] - q, y[near], 1, w=np.sqrt(1 - abs(x[near] - q) / h))[1]


def predict_value(X_train, y_train, X_test):
    """A quadratic model, and then a local average of its residuals on the map."""
    from coursekit.linear import PolynomialBasis, Ridge
    from coursekit.pipeline import make_pipeline
    from coursekit.preprocessing import Standardizer

    low, high = X_train.quantile(0.02), X_train.quantile(0.98)
    train, test = (X.clip(low, high, axis=1) for X in (X_train, X_test))
    model = make_pipeline(Standardizer(), PolynomialBasis(2), Ridge(1)).fit(train, y_train)
    residuals = y_train - model.predict(train)
    known, new = ((X["Latitude"] + 1j * X["Longitude"]).to_numpy() for X in (X_train, X_test))
    weights = (np.exp(-((abs(known - place) / 0.05) ** 2)) for place in new)
    return model.predict(test) + [s @ residuals / (s.sum() + 1) for s in weights]


class Bumps:
    """p1's model, from the formulas."""

    def __init__(self, times, accel):
        self.centres = np.linspace(min(times), max(times), 8)
        bumps = self.bumps(np.reshape(times, (-1, 1)))
        self.w, self.b = ridge_towards(bumps, accel, np.zeros(8), 0.1)

    def bumps(self, X):
        return np.exp(-((np.asarray(X) - self.centres) ** 2) / 32)

    def predict(self, X):
        return self.bumps(X) @ self.w + self.b


curve = Bumps(*load_motorcycle()[::6].to_numpy().T)
