"""Checks of single numbers and choices. Use the number that comes back: it is Python's own, so
no result depends on the width of the caller's integers.
"""

from collections.abc import Collection
from math import inf, prod
from numbers import Integral, Real
from typing import Any

import numpy as np

from coursekit import validation
from coursekit.validation.wording import plain


def check_positive(value: Any, name: str, *, zero: bool = False, infinite: bool = False) -> float:
    """A number above 0. `zero` and `infinite` allow those ends."""
    number = float(value) if isinstance(value, Real) else np.nan
    if not (0 < number < inf or (zero and number == 0) or (infinite and number == inf)):
        wanted = "0 or more" if zero else "above 0"
        raise ValueError(f"{name} must be a number {wanted}, not {plain(value)!r}")
    return number


def check_between(value: Any, name: str, low: float, high: float, *, ends: bool = True) -> float:
    """A number from low to high. `ends=False` leaves out low and high themselves."""
    number = float(value) if isinstance(value, Real) else np.nan
    if not (low <= number <= high if ends else low < number < high):
        between = "between" if ends else "strictly between"
        raise ValueError(f"{name} must be {between} {low:g} and {high:g}, not {plain(value)!r}")
    return number


def check_count(value: Any, name: str, low: int = 1, high: float = inf) -> int:
    """A whole number from low to high."""
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        wanted = f"of at least {low}" if high == inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {wanted}, not {plain(value)!r}")
    return int(value)


def check_choice(value: Any, name: str, choices: Collection[Any]) -> None:
    """Refuse a value that is not one of the choices."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_memory(shape: tuple[int, ...], what: str, advice: str = "use fewer rows") -> None:
    """Refuse an array of floats that would pass MAX_ARRAY_BYTES, before it is allocated."""
    needed, limit = 8 * prod(map(int, shape)), validation.MAX_ARRAY_BYTES
    if needed > limit:
        raise MemoryError(
            f"{what} would be {' × '.join(f'{n:,}' for n in shape)} and take "
            f"{needed / 1024**3:,.1f} GiB, over the limit of {limit / 1024**3:g} GiB "
            f"(coursekit.validation.MAX_ARRAY_BYTES); {advice}"
        )
