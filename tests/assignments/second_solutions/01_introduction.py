def break_even(cost, value):
    return 1.0 if cost >= value else cost / value


def profit(responded, called, values, cost):
    total = 0
    for says_yes, is_called, value in zip(responded, called, values):
        if is_called:
            total += value - cost if says_yes else -cost
    return total


def best_expected_profit(p, values, cost, limit):
    gains, total = [chance * value - cost for chance, value in zip(p, values)], 0
    for _ in range(limit):
        if gains and max(gains) > 0:
            total += max(gains)
            gains.remove(max(gains))
    return total


def choose_calls(X_train, y_train, X_test):
    def groups(X):
        return X["month"] + X["poutcome"] + X["housing"] + X["contact"] + X["loan"]

    rates = X_train.assign(yes=y_train).groupby(groups(X_train))["yes"].mean()
    return groups(X_test).map(rates).fillna(0) > 8 / 60
