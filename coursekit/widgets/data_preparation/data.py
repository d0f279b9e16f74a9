"""The data that several of this chapter's explorers show."""

from typing import Any

import numpy as np

from coursekit.validation import Array, Data, as_vector, read_numerals
from coursekit.widgets.own_data import Labels, name_of


def read_target(y: Data, positive: Any, name: str) -> tuple[Array, str]:
    """The number to average, and its name. Two labels become 1 for the positive one, and 0."""
    if positive is None and not _is_words(y):
        return as_vector(y), name_of(y, name)
    labels = Labels.to_train(y, positive)  # either share shows the same, and the axis names it
    return labels.is_positive.astype(float), f"“{labels.names[1]}”"


def _is_words(y: Data) -> bool:
    cells = np.asarray(y, dtype=object).ravel()[:1000]
    numbers, is_other = read_numerals(cells)
    return bool(is_other.any() and np.isnan(numbers).all())
