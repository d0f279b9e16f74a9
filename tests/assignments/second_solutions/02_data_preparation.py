import math
import statistics


def fill_by_group(train_groups, train_x, test_groups, test_x):
    known = {}
    for group, value in zip(train_groups, train_x):
        if not math.isnan(value):
            known.setdefault(group, []).append(value)
    everything = [value for values in known.values() for value in values]
    return [
        statistics.median(known.get(group, everything)) if math.isnan(value) else value
        for group, value in zip(test_groups, test_x)
    ]


def bin_counts(train, test, k):
    known = [value for value in train if not math.isnan(value)]
    width = (max(known) - min(known)) / k
    counts = [0] * k
    for value in test:
        if not math.isnan(value):
            counts[min(max(math.floor((value - min(known)) / width), 0), k - 1)] += 1
    return counts


def leave_one_out_means(levels, y, m):
    result = []
    for i, level in enumerate(levels):
        others = [j for j in range(len(y)) if j != i]
        alike = [y[j] for j in others if levels[j] == level]
        overall = statistics.mean(y[j] for j in others)
        result.append((sum(alike) + m * overall) / (len(alike) + m))
    return result


def income_scores(X_train, y_train, X_test):
    """Every number in bins, with the impossible values in a bin of their own."""
    from coursekit.linear import LogisticRegression
    from coursekit.pipeline import make_pipeline
    from coursekit.preprocessing import OneHotEncoder

    def binned(X):
        steps = {"age": 5, "school_years": 1, "hours_per_week": 10}
        bins = {name: "bin " + (X[name] // step).astype(str) for name, step in steps.items()}
        return X.drop(columns="record").assign(**bins)

    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(binned(X_train), y_train)
    return model.predict_proba(binned(X_test))[:, 1]
