"""Amounts of money in words and on axes."""

import math


def money(amount: float, decimals: int | None = None) -> str:
    """Dollars, with cents only where they matter.

    >>> money(-1234.4), money(0.5), money(3), money(25e6)
    ('−$1,234', '$0.50', '$3', '$25M')
    """
    size = abs(amount)
    if decimals is None and (size >= 1e6 or 0 < size < 0.005):
        digits = compact(size)
    else:
        whole = size >= 100 or size == round(size)
        digits = f"{size:,.{(0 if whole else 2) if decimals is None else decimals}f}"
    return f"{'−' if amount < 0 and digits.strip('0.') else ''}${digits}"


def compact(value: float, _position: object = None) -> str:
    """A short tick label.

    >>> compact(-25_000), compact(0.5)
    ('−25k', '0.5')
    """
    for size, suffix in [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")]:
        if abs(value) >= size:
            return f"{value / size:.4g}{suffix}".replace("-", "−")
    return f"{value + 0:.4g}".replace("-", "−")


def round_up(value: float) -> float:
    """The next of 1, 2, 5, 10, 20, …, so that an axis limit seldom has to change."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)
