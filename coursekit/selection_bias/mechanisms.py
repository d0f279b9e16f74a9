"""Why labels go missing. Hiding labels that we have lets a correction be checked against the truth.

s = 1 marks a row whose label was selected. Its propensity P(s = 1 given x, y) is a constant under
MCAR, depends on x alone under MAR, and depends on y as well under MNAR.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from coursekit.numerics import sigmoid
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_labels,
    as_vector,
    check_between,
    check_choice,
    same_length,
)

MECHANISMS = ("MCAR", "MAR", "MNAR")


class Selection(NamedTuple):
    """Whether each row keeps its label, and the chance that it had of doing so."""

    selected: Array
    propensity: Array


def simulate_selection(
    x: Data,
    y: Data,
    mechanism: str = "MAR",
    *,
    strength: float = 1.0,
    share: float = 0.3,
    seed: Seed = 0,
) -> Selection:
    """Select about `share` of the rows, by the z-scores of one feature x and of a numeric y.

    The log odds of selection are b (MCAR), b + strength·x (MAR) or b + strength·(x + y/2) (MNAR).
    """
    from scipy.optimize import brentq

    check_choice(mechanism, "mechanism", MECHANISMS)
    strength = check_between(strength, "strength", -100, 100)
    share = check_between(share, "share", 0, 1, ends=False)
    n = same_length(x=x, y=y)
    x, y = _z_scores(as_vector(x, "x")), _z_scores(as_vector(y))
    pull = strength * {"MCAR": np.zeros(n), "MAR": x, "MNAR": x + y / 2}[mechanism]
    reach = np.abs(pull).max() + 800  # σ is 0 or 1 at these ends
    b = brentq(lambda b: sigmoid(b + pull).mean() - share, -reach, reach)
    propensity = sigmoid(b + pull)
    return Selection(np.random.default_rng(seed).random(n) < propensity, propensity)


def known_labels(y: Data) -> tuple[Array, Array]:
    """Whether each row has a label, and the labels of those that do. NaN and None are missing.

    >>> known_labels(["good", None, "bad"])
    (array([ True, False,  True]), array(['good', 'bad'], dtype='<U4'))
    """
    same_length(y=y)
    values: Array = np.ma.filled(np.ma.array(y, dtype=object), np.nan)  # masked is missing
    selected = as_labels(pd.notna(values))
    if not selected.any():
        raise ValueError("Every label in y is missing, so there is nothing to learn from")
    return selected, as_labels(values[selected])


def mean_bounds(y: Data, *, low: float = 0.0, high: float = 1.0) -> tuple[float, float]:
    """The least and the greatest that the mean of y can be, whatever its missing values are.

    >>> mean_bounds([1, 1, 0, None])
    (0.5, 0.75)
    """
    selected, labels = known_labels(y)
    labels = as_vector(labels)
    low = check_between(low, "low", -np.inf, np.inf)
    high = check_between(high, "high", low, np.inf)
    if labels.min() < low or labels.max() > high:
        raise ValueError(
            f"y has values outside [{low:g}, {high:g}]; set low and high to its limits"
        )
    least, greatest = (np.append(labels, np.full(np.sum(~selected), end)) for end in (low, high))
    return float(least.mean()), float(greatest.mean())


def _z_scores(values: Array) -> Array:
    if not np.ptp(values):
        return np.zeros(len(values))
    unit = (values - values.min()) / np.ptp(values)  # from 0 to 1, so that no square overflows
    return (unit - unit.mean()) / unit.std()
