import math
import statistics
from collections import Counter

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
