"""Values as an error message quotes them."""

from collections.abc import Collection
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def some(values: Collection[Any]) -> str:
    shown = [repr(plain(value)) for value in list(values)[:5]]
    return ", ".join(shown + ["…"] * (len(values) > 5))
