"""Checks of so many successes in n trials. What they return cannot overflow."""

import numpy as np

from coursekit.validation import Array, Data, check_count


def as_count(value: Data, name: str, low: int = 1, *, high: float = np.inf) -> int:
    """One whole number. It may be a float, as the sum of a column of 0.0 and 1.0 is."""
    value = (
        value.item() if isinstance(value, np.generic | np.ndarray) and value.ndim == 0 else value
    )
    is_whole = isinstance(value, float) and value.is_integer()
    return check_count(int(value) if is_whole else value, name, low, high)


def as_counts(successes: Data, n: Data, suffix: str = "") -> tuple[int, int]:
    """The successes and the trials of one group."""
    n = as_count(n, f"n{suffix}")
    return as_count(successes, f"successes{suffix}", 0, high=n), n


def as_count_array(values: Data, name: str) -> Array:
    """Counts in any shape, as floats."""
    try:
        counts = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold only numbers: {error}") from None
    if np.ma.is_masked(values) or not ((counts >= 0) & (counts < np.inf)).all():
        raise ValueError(f"{name} must hold counts, none missing, infinite or negative")
    return counts


def as_count_arrays(successes: Data, n: Data, name: str, n_name: str) -> tuple[Array, Array]:
    """The successes and the trials of many groups, of which some may be empty."""
    successes, n = as_count_array(successes, name), as_count_array(n, n_name)
    if (successes > n).any():
        raise ValueError(f"{name} cannot be more than {n_name}")
    return successes, n
