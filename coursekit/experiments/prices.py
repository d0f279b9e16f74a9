"""Prices are compared by profit per visitor, not by the number sold."""

import numpy as np
import pandas as pd

from coursekit.experiments.counts import as_counts
from coursekit.experiments.significance import Comparison, welch_from_summary
from coursekit.intervals import wilson_interval
from coursekit.validation import Array, Data, as_vector, check_positive, same_length


def price_table(
    prices: Data, sold: Data, visitors: Data, cost: float = 0.0, *, confidence: float = 0.95
) -> pd.DataFrame:
    """A row per price: the share who bought, and the profit per visitor with its interval.

    The share estimates P(willingness to pay ≥ price). `cost` is that of one more unit.

    >>> price_table([10, 15], [120, 80], [1000, 1000], cost=6).profit.round(2).tolist()
    [0.48, 0.72]
    """
    prices, sold, visitors = _as_sales(prices, sold, visitors)
    margins = prices - check_positive(cost, "cost", zero=True)
    rates = np.array(wilson_interval(sold / visitors, visitors, confidence=confidence))
    low, high = np.sort(margins * rates, axis=0)  # a negative margin swaps the ends
    # profit per visitor = (price − cost) × P(buy at that price)
    columns = {"bought": sold / visitors, "profit": margins * sold / visitors}
    return pd.DataFrame(columns | {"low": low, "high": high}, index=pd.Index(prices, name="price"))


def compare_prices(
    prices: Data, sold: Data, visitors: Data, cost: float = 0.0, *, confidence: float = 0.95
) -> Comparison:
    """Welch's test of profit per visitor. Each argument but the cost is a pair: A, then B."""
    prices, sold, n = _as_sales(prices, sold, visitors)
    if len(prices) != 2 or n.min() < 2:
        raise ValueError("compare_prices needs two prices, each shown to at least two visitors")
    margin, p = prices - check_positive(cost, "cost", zero=True), sold / n
    # A visitor brings the margin m with probability p, or nothing: mean mp, variance m²p(1 − p)
    mean, variance = margin * p, margin**2 * p * (1 - p) * n / (n - 1)
    return welch_from_summary(
        mean[0], variance[0], n[0], mean[1], variance[1], n[1], confidence=confidence
    )


def _as_sales(prices: Data, sold: Data, visitors: Data) -> tuple[Array, Array, Array]:
    prices, sold = as_vector(prices, "prices"), as_vector(sold, "sold")
    visitors = as_vector(visitors, "visitors")
    same_length(prices=prices, sold=sold, visitors=visitors)
    for price, k, n in zip(prices, sold, visitors):
        try:
            as_counts(k, n)
        except ValueError:
            raise ValueError(
                f"At the price {price:g}, {k:g} sales to {n:g} visitors is not possible: "
                "both are counts, and each visitor buys at most once"
            ) from None
    return prices, sold, visitors
