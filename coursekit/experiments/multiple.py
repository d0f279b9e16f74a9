"""Many tests at once. Each function adjusts p-values, in their given order, so that the tests
to believe are those whose adjusted value is at most alpha."""

import numpy as np

from coursekit.validation import Array, Data, as_vector


def bonferroni(p_values: Data) -> Array:
    """Keeps the chance of any false alarm at most alpha.

    >>> bonferroni([0.01, 0.04, 0.02]).round(2).tolist()
    [0.03, 0.12, 0.06]
    """
    p = _as_p_values(p_values)
    return np.minimum(len(p) * p, 1)


def holm(p_values: Data) -> Array:
    """Bonferroni's promise, with at least as many discoveries.

    >>> holm([0.01, 0.04, 0.02]).round(2).tolist()
    [0.03, 0.04, 0.04]
    """
    p = _as_p_values(p_values)
    m, order, adjusted = len(p), np.argsort(p), np.empty(len(p))
    # The smallest is multiplied by m, the next by m − 1, …, and none may overtake an earlier one
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(m, 0, -1))
    return np.minimum(adjusted, 1)


def benjamini_hochberg(p_values: Data) -> Array:
    """Keeps the expected share of false alarms among the discoveries at most alpha.

    The tests must be independent or positively dependent.

    >>> benjamini_hochberg([0.01, 0.04, 0.02]).round(2).tolist()
    [0.03, 0.04, 0.03]
    """
    p = _as_p_values(p_values)
    m, order, adjusted = len(p), np.argsort(p)[::-1], np.empty(len(p))
    # The i-th smallest is multiplied by m/i, and a discovery carries every smaller p-value with it
    adjusted[order] = np.minimum.accumulate(p[order] * m / np.arange(m, 0, -1))
    return adjusted


def _as_p_values(p_values: Data) -> Array:
    p = as_vector(p_values, "p_values")
    if p.min() < 0 or p.max() > 1:
        raise ValueError(
            f"p_values must be between 0 and 1, but run from {p.min():g} to {p.max():g}"
        )
    return p
