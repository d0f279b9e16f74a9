"""The distinct values of a column, called its levels. None stands for a missing value."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from coursekit.validation import Array


def count_levels(column: pd.Series) -> dict[Any, int]:
    """The rows at each level that occurs, in sorted order, with None last.

    >>> count_levels(pd.Series(["b", None, "a", "b"]))
    {'a': 1, 'b': 2, None: 1}
    """
    codes, levels = pd.factorize(column)
    absent, *rows = np.bincount(codes + 1, minlength=1).tolist()
    pairs = sorted(zip(levels.tolist(), rows), key=lambda pair: (isinstance(pair[0], str), pair[0]))
    return dict(pairs) | ({None: absent} if absent else {})


def most_common(counts: dict[Any, int]) -> Any:
    """The level with the most rows; of tied levels, the first."""
    return max(counts, key=counts.__getitem__)


def level_positions(column: pd.Series, levels: Sequence[Any]) -> Array:
    """For each row, where its value stands in `levels`, or −1 if it is not there."""
    codes, found = pd.factorize(column)  # a missing value has the code −1
    position = {level: j for j, level in enumerate(levels)}
    return np.array([position.get(level, -1) for level in [*found.tolist(), None]])[codes]
