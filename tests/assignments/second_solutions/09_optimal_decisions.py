import heapq
import math


def referral_band(costs):
    pay, refer, reject = [(honest, fraud - honest) for honest, fraud in costs]  # intercept, slope
    low = (refer[0] - pay[0]) / (pay[1] - refer[1])
    high = (reject[0] - refer[0]) / (refer[1] - reject[1])
    middle = (low + high) / 2
    if refer[0] + refer[1] * middle < min(start + slope * middle for start, slope in (pay, reject)):
        return [low, high]
    return None


def choose_contacts(p, amounts, costs, limit):
    worth = {i: p[i] * (amounts[i] - costs[i]) - (1 - p[i]) * costs[i] for i in range(len(p))}
    return sorted(heapq.nlargest(limit, [i for i in worth if worth[i] > 0], key=worth.get))


def value_of_knowing(probabilities, costs):
    """The least expected regret."""
    return min(
        sum(chance * (row[j] - min(costs[:, j])) for j, chance in enumerate(probabilities))
        for row in costs
    )


def campaign_interval(p, a, v, cost):
    total = variance = 0
    for chance, mean, spread in zip(p, a, v):
        if chance * mean >= cost:
            total += chance * mean - cost
            variance += chance * (spread + mean**2) - (chance * mean) ** 2
    return [total - 2 * math.sqrt(variance), total + 2 * math.sqrt(variance)]
