"""Assignment 15 by plain loops, and its challenge by smoothing instead of a model."""

import math
import random

import numpy as np


def z_from_log(user, in_b, bought):
    groups = [{}, {}]
    for who, b, sale in zip(user, in_b, bought):
        groups[int(b)][who] = max(groups[int(b)].get(who, 0), int(sale))
    a, b = (list(group.values()) for group in groups)
    if len(set(a + b)) == 1:
        return 0
    return (np.mean(b) - np.mean(a)) / np.std(a + b) / math.sqrt(1 / len(a) + 1 / len(b))


def best_price(price, bought, cost):
    takings = {}
    for p, sale in zip(price, bought):
        takings.setdefault(p, []).append(p - cost if sale else 0)
    means = {p: sum(values) / len(values) for p, values in takings.items()}
    return max(means.items(), key=lambda item: (item[1], -item[0]))


def discoveries(p_values, alpha):
    m = len(p_values)
    kept = sorted(range(m), key=lambda i: p_values[i])
    while kept and p_values[kept[-1]] * m > alpha * len(kept):
        kept.pop()
    return sorted(kept)


def stopping_point(from_b, q, share_b, alpha):
    log_wealth = 0
    for seen, b in enumerate(from_b, 1):
        log_wealth += math.log(q / share_b if b else (1 - q) / (1 - share_b))
        if log_wealth >= -math.log(alpha):
            return seen
    return None


def replay_ucb(outcomes):
    history, arms = [[] for _ in outcomes[0]], []
    for row in outcomes:
        bounds = [
            sum(h) / len(h) + (2 * math.log(len(arms)) / len(h)) ** 0.5 if h else math.inf
            for h in history
        ]
        arms.append(bounds.index(max(bounds)))
        history[arms[-1]].append(row[arms[-1]])
    return arms


def choose_prices(prices, sold, cost):
    profit = np.pad((prices - cost[:, None]) * sold, [(0, 0), (1, 1)], mode="edge")
    smooth = profit[:, :-2] + 2 * profit[:, 1:-1] + profit[:, 2:]
    votes = (smooth / smooth.max(axis=1, keepdims=True)) ** 8
    return np.exp(np.sum(votes * np.log(prices), axis=1) / votes.sum(axis=1))


def assign(village):
    tickets = {}
    for name in set(village):
        tickets[name] = [True, False] * (list(village).count(name) // 2)
        random.shuffle(tickets[name])
    return [tickets[name].pop() for name in village]
