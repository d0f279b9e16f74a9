"""Probabilities for a population with another share of positives."""

from typing import Any

import numpy as np

from coursekit.validation import (
    Data,
    as_probabilities,
    check_between,
)


def correct_base_rate(p: Data, old_rate: float, new_rate: float) -> Any:
    """Probabilities learned where `old_rate` were positive, for where `new_rate` are.

    It is exact when only the mix of the classes differs, not what each class looks like. A single
    number gives a single number.

    >>> correct_base_rate([0.5, 0.9, 1.0], old_rate=0.5, new_rate=0.1).round(3)
    array([0.1, 0.5, 1. ])
    """
    old = check_between(old_rate, "old_rate", 0, 1, ends=False)
    new = check_between(new_rate, "new_rate", 0, 1, ends=False)
    p = as_probabilities(p) if np.ndim(p) else check_between(np.asarray(p).item(), "p", 0, 1)
    # Each class is reweighted by how much more common it has become.
    positive, negative = p * new / old, (1 - p) * (1 - new) / (1 - old)
    return positive / (positive + negative)
