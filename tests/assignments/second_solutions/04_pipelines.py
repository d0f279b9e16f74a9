import math
import statistics
from collections import Counter

import numpy as np
import pandas as pd


def run_chain(steps, train, test):
    values = [float(value) for value in [*train, *test]]
    for step in steps:
        known = [value for value in values[: len(train)] if not math.isnan(value)]
        mean, sd = statistics.mean(known), statistics.pstdev(known)
        for i, value in enumerate(values):
            if math.isnan(value):
                values[i] = mean if step == "fill" else value
            elif step == "log":
                values[i] = math.log(1 + value)
            elif step == "scale":
                values[i] = (value - mean) / (sd if sd > 0 else 1)
    return values[len(train) :]


def pooled_indicators(train, test, min_count):
    counts = Counter(train)
    baseline = min(counts, key=lambda level: (-counts[level], level))
    columns = sorted(level for level in counts if counts[level] >= min_count and level != baseline)
    return [[value == level for level in columns] + [counts[value] < min_count] for value in test]


def level_mean_rmse(levels, y, fold):
    table = pd.DataFrame({"level": levels, "y": y, "fold": fold})
    total = 0
    for number, held_out in table.groupby("fold"):
        training = table[table["fold"] != number]
        predicted = held_out["level"].map(training.groupby("level")["y"].mean())
        total += ((held_out["y"] - predicted.fillna(training["y"].mean())) ** 2).sum()
    return math.sqrt(total / len(table))


def humidity(X_train, y_train, X_test):
    """Least squares on how each reading differs from its day's mean."""

    def numbers(X):
        turn = pd.to_datetime(X["time_hour"]).dt.hour * math.pi / 12
        readings = X[["temp", "wind_speed", "precip", "visib"]].fillna(0)
        readings = readings.assign(sin=np.sin(turn), cos=np.cos(turn), jfk=X["origin"] == "JFK")
        return readings.astype(float), X["time_hour"].str[:10]

    (train, days), (test, test_days) = numbers(X_train), numbers(X_test)
    means = train.assign(y=y_train).groupby(days).mean()
    within = train.assign(y=y_train) - means.loc[days].to_numpy()
    w = np.linalg.lstsq(within[list(train)], within["y"])[0]
    levels = means["y"] - means[list(train)] @ w
    return test @ w + test_days.map(levels).fillna(levels.mean())


class Clipper:
    def __init__(self, share):
        self.share = share

    def fit(self, X, y=None):
        table = pd.DataFrame(X)
        self.low_, self.high_ = table.quantile(self.share), table.quantile(1 - self.share)
        return self

    def transform(self, X):
        return pd.DataFrame(X).clip(self.low_, self.high_, axis=1).to_numpy()
