import math

import numpy as np
import pandas as pd


def shrunken_predictions(known, wanted, alpha):
    table = pd.DataFrame(known, columns=["user", "item", "x"])
    mu = table["x"].mean()
    by_item = (table["x"] - mu).groupby(table["item"])
    c = by_item.sum() / (by_item.size() + alpha)
    by_user = (table["x"] - mu - table["item"].map(c)).groupby(table["user"])
    b = by_user.sum() / (by_user.size() + alpha)
    return np.array([mu + dict(b).get(user, 0) + dict(c).get(item, 0) for user, item in wanted])


def sgd_step(u, v, x, n_user, n_item, p, alpha, rate):
    error = sum(a * b for a, b in zip(u, v)) - x
    slope = 0 if error == 0 else p * math.pow(abs(error), p) / error
    return [
        [a * (1 - 2 * rate * alpha / n) - rate * slope * b for a, b in zip(own, other)]
        for own, other, n in [(u, v, n_user), (v, u, n_item)]
    ]


def fold_in_film(ratings, mu, b, U, alpha, bias_alpha):
    k = len(U[0])
    rows = list(np.diag(np.sqrt([alpha] * k + [bias_alpha])))
    targets = [0.0] * (k + 1)
    for i, rating in enumerate(ratings):
        if not math.isnan(rating):
            rows.append([*U[i], 1])
            targets.append(rating - mu - b[i])
    *v, c = np.linalg.lstsq(np.array(rows), np.array(targets))[0]
    return c, v


def recall_at_n(scores, rated, liked, n):
    recalls = []
    for own_scores, own_rated, own_liked in zip(scores, rated, liked):
        unrated = [j for j in range(len(own_scores)) if not own_rated[j]]
        listed = sorted(unrated, key=own_scores.__getitem__, reverse=True)[:n]
        if any(own_liked):
            recalls.append(sum(own_liked[j] for j in listed) / sum(own_liked))
    return sum(recalls) / len(recalls)


class BestGuess:
    def __init__(self, power):
        self.summary = {1: "median", 2: "mean"}[power]

    def fit(self, films, ratings):
        self.overall_ = pd.Series(ratings).agg(self.summary)
        self.table = pd.Series(ratings).groupby(films).agg(self.summary)

    def predict(self, films):
        return pd.Series(films).map(self.table).fillna(self.overall_)
